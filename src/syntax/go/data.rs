//! Variables: DATA, GLOBL and floating-point constants.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::errors::Origin;
use super::expression::term;
use super::flags::Flags;
use super::names::{NameId, Names, Scope};
use super::operand::{Arg, Base};
use super::{literal, parse};
use crate::error::{Result, error};
use crate::module::SectionFlags;

pub(super) enum Value {
    Integer(u64),
    /// A string, which zeros fill up to the width.
    Text(Vec<u8>),
    Address(NameId, i64),
}

/// One DATA.
pub(super) struct Datum {
    pub(super) offset: u64,
    pub(super) width: u64,
    pub(super) value: Value,
    pub(super) origin: Origin,
}

pub(super) struct Variable {
    pub(super) name: NameId,
    pub(super) flags: Flags,
    /// `None` until its GLOBL.
    size: Option<u64>,
    /// Its contents, in order of offset. The gaps are zeros.
    pub(super) data: Vec<Datum>,
    /// Its first DATA or GLOBL.
    pub(super) origin: Origin,
}

#[derive(Default)]
pub(super) struct Variables {
    pub(super) list: Vec<Variable>,
    indices: HashMap<NameId, usize>,
}

/// The bits of `value` in single precision.
pub(super) fn single(value: f64) -> Result<u32> {
    let single = value as f32;
    if !single.is_finite() {
        return Err(error!(Operand, "{value:e} is too large for 32 bits"));
    }
    Ok(single.to_bits())
}

impl Variable {
    pub(super) fn size(&self) -> u64 {
        self.size.unwrap_or(0)
    }

    /// The greatest power of two within its size, up to 32, which is what Go's linker gives it.
    pub(super) fn align(&self) -> u64 {
        1 << self.size().clamp(1, 32).ilog2()
    }

    pub(super) fn section(&self) -> (&'static str, SectionFlags) {
        let has_addresses = self.data.iter().any(|datum| matches!(datum.value, Value::Address(..)));
        let is_read_only = self.flags.has(Flags::RODATA);
        if self.flags.has(Flags::TLSBSS) {
            (".tbss", SectionFlags::DATA | SectionFlags::TLS)
        } else if is_read_only && has_addresses {
            (".data.rel.ro", SectionFlags::DATA)
        } else if is_read_only {
            (".rodata", SectionFlags::ALLOC)
        } else if self.data.is_empty() {
            (".bss", SectionFlags::DATA)
        } else {
            (".data", SectionFlags::DATA)
        }
    }

    /// Whether it takes no room in the object file.
    pub(super) fn is_only_reserved(&self) -> bool {
        self.section().0.ends_with("bss")
    }

    /// The offset after its last DATA.
    fn end(&self) -> u64 {
        self.data.last().map_or(0, |last| last.offset + last.width)
    }

    pub(super) fn check(&self, names: &Names) -> Result<()> {
        let name = names.name(self.name);
        let end = self.end();
        match self.size {
            None => Err(error!(Symbol, "`{name}` has DATA but no GLOBL")),
            Some(size) if size < end => {
                Err(error!(Operand, "`{name}` has {end} bytes of DATA, but its GLOBL says {size}"))
            }
            _ if self.flags.has(Flags::TLSBSS) && end > 0 => {
                Err(error!(Operand, "`{name}` is TLSBSS, so it cannot have DATA"))
            }
            _ => Ok(()),
        }
    }
}

impl Variables {
    /// The variable with this name, which is new if this is its first mention.
    fn entry(&mut self, name: NameId, origin: &Origin) -> &mut Variable {
        let index = *self.indices.entry(name).or_insert(self.list.len());
        if index == self.list.len() {
            let flags = Flags::default();
            let origin = origin.clone();
            self.list.push(Variable { name, flags, size: None, data: Vec::new(), origin });
        }
        &mut self.list[index]
    }

    pub(super) fn get(&self, name: NameId) -> Option<&Variable> {
        self.indices.get(&name).map(|&index| &self.list[index])
    }

    pub(super) fn is_thread_local(&self, name: NameId) -> bool {
        self.get(name).is_some_and(|variable| variable.flags.has(Flags::TLSBSS))
    }

    /// Each symbol whose address a DATA holds, with where that DATA is.
    pub(super) fn addresses(&self) -> impl Iterator<Item = (NameId, &Origin)> {
        let data = self.list.iter().flat_map(|variable| &variable.data);
        data.filter_map(|datum| match datum.value {
            Value::Address(name, _) => Some((name, &datum.origin)),
            _ => None,
        })
    }

    pub(super) fn declare(&mut self, name: NameId, flags: Flags, size: u64, origin: &Origin) {
        let variable = self.entry(name, origin);
        variable.flags = flags;
        variable.size = Some(size);
    }

    /// The constant that holds these bits.
    pub(super) fn literal(
        &mut self,
        bits: u64,
        width: u64,
        names: &mut Names,
        origin: &Origin,
    ) -> NameId {
        let name = names.intern(format!("f{}${bits:x}", width * 8), Scope::Literal);
        self.declare(name, Flags::RODATA, width, origin);
        let datum = Datum { offset: 0, width, value: Value::Integer(bits), origin: origin.clone() };
        self.entry(name, origin).data = alloc::vec![datum];
        name
    }

    /// Reads what follows DATA: `name+offset(SB)/width, $value`.
    pub(super) fn data(
        &mut self,
        cursor: &mut Cursor<'_>,
        names: &mut Names,
        origin: &Origin,
    ) -> Result<()> {
        let (Base::Symbol(name), offset @ 0..) = parse::symbolic(cursor, names)? else {
            return Err(error!(Syntax, "expected `name+offset(SB)`, with no negative offset"));
        };
        cursor.expect("/")?;
        let width =
            u64::try_from(term(cursor)?).map_err(|_| error!(Operand, "the width is negative"))?;
        cursor.expect(",")?;
        let start = cursor.token_start();
        let value =
            value(cursor, names, width).map_err(|error| error.at(cursor.span_since(start)))?;
        let variable = self.entry(name, origin);
        let offset = offset as u64;
        if offset < variable.end() {
            return Err(error!(
                Operand,
                "the DATA before this one reaches offset {}",
                variable.end()
            )
            .with_help("a symbol's DATA come in order, and do not overlap"));
        }
        variable.data.push(Datum { offset, width, value, origin: origin.clone() });
        Ok(())
    }
}

fn value(cursor: &mut Cursor<'_>, names: &mut Names, width: u64) -> Result<Value> {
    let mut ahead = *cursor;
    if ahead.eat("$") && ahead.peek() == Some(b'"') {
        *cursor = ahead;
        let text = literal::string(cursor)?;
        let len = text.len();
        if len as u64 > width {
            return Err(error!(Operand, "the string has {len} bytes, but the width is {width}"));
        }
        return Ok(Value::Text(text));
    }
    match (parse::operand(cursor, names)?, width) {
        (Arg::Const(value), 8) => Ok(Value::Integer(value as u64)),
        (Arg::Const(value), 1 | 2 | 4) => {
            let bits = width * 8;
            // The value may be meant as signed or as unsigned.
            if !(-1 << (bits - 1)..1 << bits).contains(&value) {
                return Err(error!(Operand, "{value} does not fit {bits} bits"));
            }
            let mask = (1 << bits) - 1;
            Ok(Value::Integer(value as u64 & mask))
        }
        (Arg::Float(value), 4) => Ok(Value::Integer(single(value)?.into())),
        (Arg::Float(value), 8) => Ok(Value::Integer(value.to_bits())),
        (Arg::Address(Base::Symbol(name), addend), 8) => Ok(Value::Address(name, addend)),
        _ => Err(error!(Operand, "this is not a value of {width} bytes").with_help(
            "an integer has 1, 2, 4 or 8, a float 4 or 8, and `$name(SB)` 8; each starts with `$`",
        )),
    }
}
