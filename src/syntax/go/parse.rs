//! Reads instructions in Go's syntax.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::expression::{expression, term};
use super::form::takes_target;
use super::lex::raw_line;
use super::literal;
use super::names::{Names, Scope};
use super::operand::{Arg, Base, Lane, Target, class_with_prefix, general, register};
use super::select::{Fault, Role, Selector, with_offset};
use crate::error::{Error, Result, error};
use crate::isa::go::As;
use crate::isa::{Cpu, Gpr, Reg, RegClass};
use crate::syntax::unknown_mnemonic;
use crate::text::{self, excerpt};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mnemonic {
    Machine(As),
    /// Makes no code, but counts in `n(PC)`.
    Nothing,
    Align,
    Text,
    Data,
    Global,
}

/// The names that Go's assemblers have for every architecture.
const PORTABLE: [(&str, Mnemonic); 9] = [
    ("CALL", Mnemonic::Machine(As::AJAL)),
    ("UNDEF", Mnemonic::Machine(As::ABREAK)),
    ("NOP", Mnemonic::Nothing),
    ("PCDATA", Mnemonic::Nothing),
    ("FUNCDATA", Mnemonic::Nothing),
    ("PCALIGN", Mnemonic::Align),
    ("TEXT", Mnemonic::Text),
    ("DATA", Mnemonic::Data),
    ("GLOBL", Mnemonic::Global),
];

const MAX_OPERANDS: usize = 4;

#[derive(Default)]
pub(super) struct Operands {
    pub(super) args: SmallVec<[Arg; 3]>,
    spans: SmallVec<[Range<u32>; 3]>,
}

impl Operands {
    /// Puts the error on the operand that it is about, if there is one.
    pub(super) fn blame(&self, fault: Fault) -> Error {
        match fault.operand.and_then(|position| self.spans.get(position)) {
            Some(span) => fault.error.at(span.start as usize..span.end as usize),
            None => fault.error,
        }
    }
}

/// The words of instructions that need no symbols. They are read as in a function with no frame,
/// except that `n(PC)` counts words.
pub(in crate::syntax) fn line(line: &[u8], cpu: Cpu) -> Result<Vec<u32>> {
    let mut words = Vec::new();
    let mut code = Vec::new();
    let mut at = text::start(line);
    while at < line.len() {
        let raw = raw_line(line, at);
        raw.check().map_err(|error| error.at(raw.start..raw.start + raw.code.len()))?;
        // With blanks in front, a place in the code is the same place in the line.
        code.resize(raw.start, b' ');
        code.extend(&raw.code);
        let mut cursor = Cursor::starting_at(&code, raw.start);
        while cursor.peek().is_some() {
            if !cursor.eat(";") {
                let start = cursor.token_start();
                lone_statement(&mut cursor, cpu, &mut words)
                    .map_err(|error| error.at(cursor.span_since(start)))?;
            }
        }
        at = raw.end;
    }
    Ok(words)
}

fn lone_statement(cursor: &mut Cursor<'_>, cpu: Cpu, words: &mut Vec<u32>) -> Result<()> {
    let needs_file = |what: &str| {
        error!(Unsupported, "{what} needs a whole file").with_help("assemble it with `as`")
    };
    let mnemonic = mnemonic(cursor)?;
    if !matches!(mnemonic, Mnemonic::Machine(_) | Mnemonic::Nothing) {
        return Err(needs_file("a directive"));
    }
    let operands = operands(cursor, &mut Names::default(), mnemonic)?;
    let Mnemonic::Machine(go) = mnemonic else { return Ok(()) };
    if operands.args.iter().any(|arg| matches!(arg, Arg::Float(value) if value.to_bits() != 0)) {
        return Err(needs_file("a floating-point constant"));
    }
    let mut selector = Selector::new(cpu);
    selector.instruction(go, &operands.args).map_err(|fault| operands.blame(fault))?;
    for piece in selector.code {
        words.push(match piece.role {
            Role::Instruction | Role::Data => piece.word,
            Role::Branch(Target::Relative(count)) => {
                with_offset(piece.word, count.saturating_mul(4))?
            }
            Role::Branch(_) | Role::Relocated(..) => return Err(needs_file("a label or a symbol")),
        });
    }
    Ok(())
}

pub(super) fn mnemonic(cursor: &mut Cursor<'_>) -> Result<Mnemonic> {
    let start = cursor.token_start();
    let name = cursor.word();
    if name.is_empty() {
        return Err(cursor.expected("a mnemonic"));
    }
    if let Some(go) = As::from_name(name) {
        return Ok(Mnemonic::Machine(go));
    }
    for (known, mnemonic) in PORTABLE {
        if name.eq_ignore_ascii_case(known.as_bytes()) {
            return Ok(mnemonic);
        }
    }
    let known = As::all().map(As::name).chain(PORTABLE.iter().map(|&(name, _)| name));
    Err(unknown_mnemonic(name, known).at(cursor.span_since(start)))
}

/// Reads to the end of the statement.
pub(super) fn operands(
    cursor: &mut Cursor<'_>,
    names: &mut Names,
    mnemonic: Mnemonic,
) -> Result<Operands> {
    let branches =
        matches!(mnemonic, Mnemonic::Machine(go) if go.opcodes().iter().copied().any(takes_target));
    let mut operands = Operands::default();
    while !cursor.is_at_end_of_statement() {
        if operands.args.len() == MAX_OPERANDS {
            return Err(cursor.expected("the end of the line"));
        }
        if !operands.args.is_empty() && !cursor.eat(",") {
            return Err(cursor.expected("`,` or the end of the line"));
        }
        let start = cursor.token_start();
        let arg = if branches && is_at_label(*cursor) {
            label(cursor, names)
        } else {
            operand(cursor, names)
        };
        let span = cursor.span_since(start);
        operands.args.push(arg.map_err(|error| error.at(span.clone()))?);
        operands.spans.push(span.start as u32..span.end as u32);
    }
    Ok(operands)
}

/// A name that ends a branch is a label, even one such as `x1` that could be a register.
fn is_at_label(mut ahead: Cursor<'_>) -> bool {
    if !ahead.is_at_name() {
        return false;
    }
    ahead.word();
    ahead.is_at_end_of_statement()
}

fn label(cursor: &mut Cursor<'_>, names: &mut Names) -> Result<Arg> {
    let name = names.intern(cursor.name("a label")?.into(), Scope::Label);
    Ok(Arg::Target(Target::Label(name)))
}

pub(super) fn operand(cursor: &mut Cursor<'_>, names: &mut Names) -> Result<Arg> {
    if cursor.eat("$") {
        return immediate(cursor, names);
    }
    if is_at_symbol(*cursor) {
        return symbolic(cursor, names).map(|(base, offset)| Arg::Memory(base, offset));
    }
    if cursor.is_at_name() {
        let reg = any_register(cursor)?;
        return if cursor.eat(".") { lanes(cursor, reg) } else { Ok(Arg::Reg(reg)) };
    }
    if cursor.is_at_end_of_statement() {
        return Err(cursor.expected("an operand"));
    }
    let offset = offset(cursor)?;
    let mut ahead = *cursor;
    if !ahead.eat("(") {
        // To Go, a bare number is an absolute address.
        return Ok(Arg::Memory(Base::Reg(Gpr::ZERO), offset));
    }
    if ahead.word().eq_ignore_ascii_case(b"PC") {
        *cursor = ahead;
        cursor.expect(")")?;
        return Ok(Arg::Target(Target::Relative(offset)));
    }
    let base = base_register(cursor)?;
    match cursor.peek() {
        Some(b'(') if offset == 0 => Ok(Arg::Indexed(base, base_register(cursor)?)),
        Some(b'(') => Err(error!(Operand, "an address has an offset or an index, but not both")),
        _ => Ok(Arg::Memory(Base::Reg(base), offset)),
    }
}

/// What follows a `$`.
fn immediate(cursor: &mut Cursor<'_>, names: &mut Names) -> Result<Arg> {
    if is_at_symbol(*cursor) {
        return symbolic(cursor, names).map(|(base, offset)| Arg::Address(base, offset));
    }
    if let Some(value) = literal::float(cursor)? {
        return Ok(Arg::Float(value));
    }
    let value = offset(cursor)?;
    match cursor.peek() {
        Some(b'(') => Ok(Arg::Address(Base::Reg(base_register(cursor)?), value)),
        _ => Ok(Arg::Const(value)),
    }
}

/// An expression, or nothing before `(R4)`.
fn offset(cursor: &mut Cursor<'_>) -> Result<i64> {
    let mut ahead = *cursor;
    if ahead.eat("(") && ahead.is_at_name() { Ok(0) } else { expression(cursor) }
}

/// Whether a symbol is next, and not a register. Arguments are often called `r1` or `x0`, so only what
/// follows the name can tell.
fn is_at_symbol(mut ahead: Cursor<'_>) -> bool {
    if !ahead.is_at_name() {
        return false;
    }
    ahead.word();
    if ahead.eat("(") {
        // `x(FP)` is a symbol, but `R(4)` is a register.
        return ahead.is_at_name();
    }
    matches!(ahead.peek(), Some(b'<' | b'+' | b'-'))
}

/// `name<>+8(SB)`, `name+8(FP)` or `name-8(SP)`.
pub(super) fn symbolic(cursor: &mut Cursor<'_>, names: &mut Names) -> Result<(Base, i64)> {
    let start = cursor.token_start();
    let name = cursor.name("a symbol")?;
    let span = cursor.span_since(start);
    let mut is_static = false;
    if cursor.eat("<") {
        // ELF has one symbol for a name, whatever its calling convention.
        is_static = !(cursor.eat("ABIInternal") || cursor.eat("ABI0"));
        cursor.expect(">")?;
    }
    let offset = if matches!(cursor.peek(), Some(b'+' | b'-')) { expression(cursor)? } else { 0 };
    if !cursor.eat("(") {
        return Err(cursor.expected("`(SB)`, `(FP)` or `(SP)`").with_help(needs_define(name)));
    }
    let mut before = *cursor;
    let base = match &cursor.word().to_ascii_uppercase()[..] {
        b"SB" => Base::Symbol(names.symbol(name, is_static).map_err(|error| error.at(span))?),
        b"FP" => Base::Arguments,
        b"SP" => Base::Locals,
        _ => return Err(before.expected("SB, FP or SP").with_help(needs_define(name))),
    };
    cursor.expect(")")?;
    Ok((base, offset))
}

fn needs_define(name: &str) -> alloc::string::String {
    format!("if `{}` is a constant, it needs a #define", excerpt(name.as_bytes()))
}

/// `R4` or `R(4)`.
fn any_register(cursor: &mut Cursor<'_>) -> Result<Reg> {
    let start = cursor.token_start();
    let name = cursor.word();
    if name.is_empty() {
        return Err(cursor.expected("a register"));
    }
    let reg = match class_with_prefix(name) {
        Some(class) if cursor.peek() == Some(b'(') => {
            u8::try_from(term(cursor)?).ok().and_then(|number| Reg::new(class, number))
        }
        _ => register(name),
    };
    reg.ok_or_else(|| {
        let help = match &name.to_ascii_uppercase()[..] {
            b"FP" | b"SP" | b"SB" => "FP, SP and SB need a name, as in `x+8(FP)`; the stack is at R3",
            _ => "they are R0 to R31, g, F0 to F31, V0 to V31, X0 to X31, FCC0 to FCC7 and FCSR0 to FCSR3",
        };
        error!(Operand, "`{}` is not a register", excerpt(name))
            .with_help(help)
            .at(cursor.span_since(start))
    })
}

/// `(R4)`
fn base_register(cursor: &mut Cursor<'_>) -> Result<Gpr> {
    cursor.expect("(")?;
    let start = cursor.token_start();
    let reg = any_register(cursor)?;
    let base = general(reg).ok_or_else(|| {
        error!(Operand, "`{}` is not a general register", Arg::Reg(reg))
            .with_help("an address is in R0 to R31, or g")
            .at(cursor.span_since(start))
    })?;
    cursor.expect(")")?;
    Ok(base)
}

/// What follows the dot of `V1.W4` or `V1.W[2]`.
fn lanes(cursor: &mut Cursor<'_>, reg: Reg) -> Result<Arg> {
    let word = cursor.word();
    let (name, count) = word.split_at(word.iter().take_while(|b| b.is_ascii_alphabetic()).count());
    let is_whole = |lane: Lane| count == format!("{}", lane.count_in(reg.class())).as_bytes();
    let is_vector = matches!(reg.class(), RegClass::Vr | RegClass::Xr);
    let lane = if is_vector { Lane::named(name) } else { None };
    match lane {
        Some(lane) if is_whole(lane) => Ok(Arg::Lanes(reg, lane)),
        Some(lane) if count.is_empty() && cursor.eat("[") => {
            let index = expression(cursor)?;
            cursor.expect("]")?;
            Ok(Arg::Element(reg, lane, index))
        }
        _ => Err(error!(Operand, "`{}` has no lanes `{}`", Arg::Reg(reg), excerpt(word)).with_help(
            "V has B16, H8, W4 and V2; X has B32, H16, W8, V4 and Q2; one lane is as in `V1.W[2]`",
        )),
    }
}
