//! Reads instructions in Go's syntax.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;

use super::lex::raw_line;
use super::names::{Names, Scope};
use super::operand::{Arg, Base, Lane, Target, class_with_prefix, general, register};
use super::scan::Scanner;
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
    pub(super) fn blame(&self, Fault(error, position): Fault) -> Error {
        match position.and_then(|position| self.spans.get(position)) {
            Some(span) => error.at(span.start as usize..span.end as usize),
            None => error,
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
        let mut scanner = Scanner::starting_at(&code, raw.start);
        while scanner.peek().is_some() {
            if !scanner.eat(";") {
                let start = scanner.place();
                lone_statement(&mut scanner, cpu, &mut words)
                    .map_err(|error| error.at(scanner.since(start)))?;
            }
        }
        at = raw.end;
    }
    Ok(words)
}

fn lone_statement(scanner: &mut Scanner<'_>, cpu: Cpu, words: &mut Vec<u32>) -> Result<()> {
    let needs_file = |what: &str| {
        error!(Unsupported, "{what} needs a whole file").with_help("assemble it with `as`")
    };
    let mnemonic = mnemonic(scanner)?;
    if !matches!(mnemonic, Mnemonic::Machine(_) | Mnemonic::Nothing) {
        return Err(needs_file("a directive"));
    }
    let operands = operands(scanner, &mut Names::default(), mnemonic)?;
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

pub(super) fn mnemonic(scanner: &mut Scanner<'_>) -> Result<Mnemonic> {
    let start = scanner.place();
    let name = scanner.word();
    if name.is_empty() {
        return Err(scanner.expected("a mnemonic"));
    }
    let portable =
        || PORTABLE.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()));
    let found = As::from_name(name).map(Mnemonic::Machine).or_else(|| Some(portable()?.1));
    found.ok_or_else(|| {
        let known = As::all().map(As::name).chain(PORTABLE.iter().map(|&(name, _)| name));
        unknown_mnemonic(name, known).at(scanner.since(start))
    })
}

/// Reads to the end of the statement.
pub(super) fn operands(
    scanner: &mut Scanner<'_>,
    names: &mut Names,
    mnemonic: Mnemonic,
) -> Result<Operands> {
    let is_branch = |opcode: &crate::isa::Opcode| {
        opcode.fields().last().is_some_and(|field| field.is_pc_relative())
    };
    let branches = matches!(mnemonic, Mnemonic::Machine(go) if go.opcodes().iter().any(is_branch));
    let mut operands = Operands::default();
    while !scanner.is_at_end_of_statement() {
        if operands.args.len() == MAX_OPERANDS || !operands.args.is_empty() && !scanner.eat(",") {
            let is_full = operands.args.len() == MAX_OPERANDS;
            let comma = if is_full { "" } else { "`,` or " };
            return Err(scanner.expected(format_args!("{comma}the end of the line")));
        }
        let start = scanner.place();
        let arg = if branches { label(scanner, names)? } else { None };
        let arg = arg.map_or_else(|| operand(scanner, names), Ok);
        let span = scanner.since(start);
        operands.args.push(arg.map_err(|error| error.at(span.clone()))?);
        operands.spans.push(span.start as u32..span.end as u32);
    }
    Ok(operands)
}

/// A name that ends a branch is a label, even one such as `x1` that could be a register.
fn label(scanner: &mut Scanner<'_>, names: &mut Names) -> Result<Option<Arg>> {
    let mut ahead = *scanner;
    ahead.word();
    if !scanner.is_at_name() || !ahead.is_at_end_of_statement() {
        return Ok(None);
    }
    let name = names.intern(scanner.name("a label")?.into(), Scope::Label);
    Ok(Some(Arg::Target(Target::Label(name))))
}

pub(super) fn operand(scanner: &mut Scanner<'_>, names: &mut Names) -> Result<Arg> {
    if scanner.eat("$") {
        return immediate(scanner, names);
    }
    if is_at_symbol(*scanner) {
        return symbolic(scanner, names).map(|(base, offset)| Arg::Memory(base, offset));
    }
    if scanner.is_at_name() {
        let reg = any_register(scanner)?;
        return if scanner.eat(".") { lanes(scanner, reg) } else { Ok(Arg::Reg(reg)) };
    }
    if scanner.is_at_end_of_statement() {
        return Err(scanner.expected("an operand"));
    }
    let offset = offset(scanner)?;
    let mut ahead = *scanner;
    if !ahead.eat("(") {
        // To Go, a bare number is an absolute address.
        return Ok(Arg::Memory(Base::Reg(Gpr::ZERO), offset));
    }
    if ahead.word().eq_ignore_ascii_case(b"PC") {
        *scanner = ahead;
        return scanner.expect(")").map(|()| Arg::Target(Target::Relative(offset)));
    }
    let base = base_register(scanner)?;
    match scanner.peek() {
        Some(b'(') if offset == 0 => Ok(Arg::Indexed(base, base_register(scanner)?)),
        Some(b'(') => Err(error!(Operand, "an address has an offset or an index, but not both")),
        _ => Ok(Arg::Memory(Base::Reg(base), offset)),
    }
}

/// What follows a `$`.
fn immediate(scanner: &mut Scanner<'_>, names: &mut Names) -> Result<Arg> {
    if is_at_symbol(*scanner) {
        return symbolic(scanner, names).map(|(base, offset)| Arg::Address(base, offset));
    }
    if let Some(value) = scanner.float() {
        return value.map(Arg::Float);
    }
    let value = offset(scanner)?;
    match scanner.peek() {
        Some(b'(') => Ok(Arg::Address(Base::Reg(base_register(scanner)?), value)),
        _ => Ok(Arg::Const(value)),
    }
}

/// An expression, or nothing before `(R4)`.
fn offset(scanner: &mut Scanner<'_>) -> Result<i64> {
    let mut ahead = *scanner;
    if ahead.eat("(") && ahead.is_at_name() { Ok(0) } else { scanner.expression() }
}

/// Arguments are often called `r1` or `x0`, so it is what follows a name that tells.
fn is_at_symbol(mut ahead: Scanner<'_>) -> bool {
    let (is_name, _) = (ahead.is_at_name(), ahead.word());
    if !is_name || matches!(ahead.peek(), Some(b'<')) {
        return is_name;
    }
    if ahead.eat("(") {
        return ahead.is_at_name();
    }
    matches!(ahead.peek(), Some(b'+' | b'-'))
}

/// `name<>+8(SB)`, `name+8(FP)` or `name-8(SP)`.
pub(super) fn symbolic(scanner: &mut Scanner<'_>, names: &mut Names) -> Result<(Base, i64)> {
    let start = scanner.place();
    let name = scanner.name("a symbol")?;
    let span = scanner.since(start);
    let mut is_static = false;
    if scanner.eat("<") {
        // ELF has one symbol for a name, whatever its calling convention.
        is_static = !(scanner.eat("ABIInternal") || scanner.eat("ABI0"));
        scanner.expect(">")?;
    }
    let offset =
        if matches!(scanner.peek(), Some(b'+' | b'-')) { scanner.expression()? } else { 0 };
    if !scanner.eat("(") {
        return Err(scanner.expected("`(SB)`, `(FP)` or `(SP)`").with_help(needs_define(name)));
    }
    let mut before = *scanner;
    let base = match &scanner.word().to_ascii_uppercase()[..] {
        b"SB" => Base::Symbol(names.symbol(name, is_static).map_err(|error| error.at(span))?),
        b"FP" => Base::Arguments,
        b"SP" => Base::Locals,
        _ => return Err(before.expected("SB, FP or SP").with_help(needs_define(name))),
    };
    scanner.expect(")").map(|()| (base, offset))
}

fn needs_define(name: &str) -> alloc::string::String {
    format!("if `{}` is a constant, it needs a #define", excerpt(name.as_bytes()))
}

/// `R4` or `R(4)`.
fn any_register(scanner: &mut Scanner<'_>) -> Result<Reg> {
    let start = scanner.place();
    let name = scanner.word();
    let reg = match class_with_prefix(name) {
        _ if name.is_empty() => return Err(scanner.expected("a register")),
        Some(class) if scanner.peek() == Some(b'(') => {
            u8::try_from(scanner.term()?).ok().and_then(|number| Reg::new(class, number))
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
            .at(scanner.since(start))
    })
}

/// `(R4)`
fn base_register(scanner: &mut Scanner<'_>) -> Result<Gpr> {
    scanner.expect("(")?;
    let start = scanner.place();
    let reg = any_register(scanner)?;
    let base = general(reg).ok_or_else(|| {
        error!(Operand, "`{}` is not a general register", Arg::Reg(reg))
            .with_help("an address is in R0 to R31, or g")
            .at(scanner.since(start))
    })?;
    scanner.expect(")").map(|()| base)
}

/// What follows the dot of `V1.W4` or `V1.W[2]`.
fn lanes(scanner: &mut Scanner<'_>, reg: Reg) -> Result<Arg> {
    let word = scanner.word();
    let (name, count) = word.split_at(word.iter().take_while(|b| b.is_ascii_alphabetic()).count());
    let is_whole = |lane: Lane| count == format!("{}", lane.count_in(reg.class())).as_bytes();
    match Lane::named(name).filter(|_| matches!(reg.class(), RegClass::Vr | RegClass::Xr)) {
        Some(lane) if is_whole(lane) => Ok(Arg::Lanes(reg, lane)),
        Some(lane) if count.is_empty() && scanner.eat("[") => {
            let index = scanner.expression()?;
            scanner.expect("]").map(|()| Arg::Element(reg, lane, index))
        }
        _ => Err(error!(Operand, "`{}` has no lanes `{}`", Arg::Reg(reg), excerpt(word)).with_help(
            "V has B16, H8, W4 and V2; X has B32, H16, W8, V4 and Q2; one lane is as in `V1.W[2]`",
        )),
    }
}
