//! The constraints of inline assembly, as LLVM writes them.

use alloc::vec::Vec;

use crate::error::{Error, Result, error};
use crate::frontend::llvm::lexer::decimal;
use crate::isa::Reg;
use crate::text;

/// All that a statement says of its operands.
#[derive(Default)]
pub(super) struct Constraints<'c> {
    /// In the order by which the template numbers them. Its labels follow.
    pub(super) operands: Vec<Constraint<'c>>,
    pub(super) label_count: usize,
    pub(super) clobbers: Vec<Reg>,
}

pub(super) struct Constraint<'c> {
    pub(super) text: &'c [u8],
    pub(super) is_output: bool,
    pub(super) is_early: bool,
    /// Whether the argument is the operand's address.
    pub(super) is_indirect: bool,
    /// What the operand may be, in any of the alternatives.
    pub(super) allowed: Vec<Allowed>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Allowed {
    General,
    Float,
    Named(Reg),
    /// The same as the output with this number.
    Tied(usize),
    /// A base and an offset.
    Memory,
    /// A base and an index.
    IndexedMemory,
    /// A number from the first to the second.
    Number(i64, i64),
    Symbol,
}

const ANY_NUMBER: Allowed = Allowed::Number(i64::MIN, i64::MAX);

/// A statement has at most this many operands. GCC allows 30, and Rust names each register that a call clobbers.
const MAX_OPERANDS: usize = 200;

impl<'c> Constraints<'c> {
    pub(super) fn parse(text: &'c [u8]) -> Result<Self> {
        let mut all = Self::default();
        for one in text.split(|&byte| byte == b',') {
            match one {
                [] => {}
                b"~{memory}" | b"~{cc}" | b"~{dirflag}" | b"~{fpsr}" | b"~{flags}" => {}
                [b'~', b'{', name @ .., b'}'] => all.clobbers.push(register(name)?),
                b"!i" => all.label_count += 1,
                _ => all.operands.push(Constraint::parse(one)?),
            }
        }
        if all.operands.len() > MAX_OPERANDS {
            return Err(error!(Limit, "inline assembly has at most {MAX_OPERANDS} operands"));
        }
        Ok(all)
    }
}

impl<'c> Constraint<'c> {
    fn parse(text: &'c [u8]) -> Result<Self> {
        let mut found = Self {
            text,
            is_output: false,
            is_early: false,
            is_indirect: false,
            allowed: Vec::new(),
        };
        let mut rest = text;
        while let Some(&first) = rest.first() {
            let len = match first {
                b'{' => {
                    rest.iter().position(|&byte| byte == b'}').map_or(rest.len(), |end| end + 1)
                }
                b'^' => rest.len().min(3),
                b'0'..=b'9' => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
                _ => 1,
            };
            found.add(rest.split_off(..len).unwrap_or_default())?;
        }
        Ok(found)
    }

    fn add(&mut self, word: &[u8]) -> Result<()> {
        match word {
            b"=" => self.is_output = true,
            b"&" => self.is_early = true,
            b"*" => self.is_indirect = true,
            // We take each operand's alternatives as one list, and never exchange operands.
            b"|" | b"%" => {}
            // `q` is any but `$zero` and `$ra`, which are never allocated.
            b"r" | b"q" | b"p" => self.allowed.push(Allowed::General),
            b"f" => self.allowed.push(Allowed::Float),
            b"m" | b"o" | b"^ZB" | b"^ZC" => self.allowed.push(Allowed::Memory),
            b"k" => self.allowed.push(Allowed::IndexedMemory),
            b"l" => self.allowed.push(Allowed::Number(-0x8000, 0x7fff)),
            b"I" => self.allowed.push(Allowed::Number(-0x800, 0x7ff)),
            b"J" => self.allowed.push(Allowed::Number(0, 0)),
            b"K" => self.allowed.push(Allowed::Number(0, 0xfff)),
            b"n" => self.allowed.push(ANY_NUMBER),
            b"s" => self.allowed.push(Allowed::Symbol),
            b"i" => self.allowed.extend([ANY_NUMBER, Allowed::Symbol]),
            b"g" | b"X" => self.allowed.extend([
                ANY_NUMBER,
                Allowed::Symbol,
                Allowed::General,
                Allowed::Float,
                Allowed::Memory,
            ]),
            [b'{', name @ .., b'}'] => self.allowed.push(Allowed::Named(register(name)?)),
            _ if let Some(number @ ..1024) = decimal(word) => {
                self.allowed.push(Allowed::Tied(number as usize))
            }
            _ => return Err(self.fault("is not one that LoongArch has")),
        }
        Ok(())
    }

    pub(super) fn takes_argument(&self) -> bool {
        !self.is_output || self.is_indirect
    }

    pub(super) fn tied_to(&self) -> Option<usize> {
        self.allowed
            .iter()
            .find_map(|&code| if let Allowed::Tied(number) = code { Some(number) } else { None })
    }

    pub(super) fn named(&self) -> Option<Reg> {
        self.allowed.iter().find_map(|&code| {
            if let Allowed::Named(register) = code { Some(register) } else { None }
        })
    }

    pub(super) fn fault(&self, what: &str) -> Error {
        error!(InvalidIr, "the constraint `{}` {what}", text::excerpt(self.text))
    }
}

fn register(name: &[u8]) -> Result<Reg> {
    Reg::from_bare_name(name.strip_prefix(b"$").unwrap_or(name))
        .ok_or_else(|| error!(InvalidIr, "`{}` is not a register", text::excerpt(name)))
}
