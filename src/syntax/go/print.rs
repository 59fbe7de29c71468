//! Writes instructions in Go's syntax.

use alloc::string::String;
use core::fmt::Write;

use smallvec::SmallVec;

use super::expand::NEAR_OFFSETS;
use super::form::{Form, Rank, forms};
use super::layout::reach;
use super::operand::{Arg, Base};
use super::select::{Selector, with_offset};
use crate::isa::go::As;
use crate::isa::{Cpu, Gpr, Inst, Operand, Rule};

/// The instruction in Go's syntax, if some text assembles to this very word. `target` names where a
/// branch goes.
pub(in crate::syntax) fn inst(inst: Inst, target: Option<&str>) -> Option<String> {
    let (go, args) = spelling(inst)?;
    line(go, &args, target)
}

/// The line that Go has for `model`, but with other operands, which need not be valid.
pub(crate) fn line_like(model: Inst, operands: &[Operand]) -> Option<String> {
    let names = As::all_for(model.opcode()).iter().filter(|go| !go.is_extension());
    let mut forms =
        names.flat_map(|&go| forms(go, model.opcode()).iter().map(move |form| (go, form)));
    let fits = |(go, form): &(As, &Form)| {
        form.rank == Rank::Usual
            && form.write(model).is_some_and(|args| assembles_to(*go, &args, model))
    };
    let (go, form) = forms.find(fits)?;
    line(go, &form.arguments(model.opcode(), operands)?, None)
}

fn line(go: As, args: &[Arg], target: Option<&str>) -> Option<String> {
    let mut text = String::with_capacity(40);
    text.push_str(go.name());
    for (position, arg) in args.iter().enumerate() {
        text.push_str(if position == 0 { " " } else { ", " });
        match (arg, target) {
            (Arg::Target(_), Some(target)) => text.push_str(target),
            _ => write!(text, "{arg}").ok()?,
        }
    }
    Some(text)
}

/// Whether Go 1.26's own assembler makes this word of the text that [`inst`] gives, in a function
/// that has no frame.
pub(in crate::syntax) fn is_right_in_go(inst: Inst) -> bool {
    use As::*;
    let Some((go, args)) = spelling(inst) else { return false };
    let offset = args.iter().find_map(|arg| match arg {
        Arg::Memory(_, offset) => Some(*offset),
        _ => None,
    });
    match go {
        _ if go.is_extension() => false,
        // Go has these names, but no operands for them.
        ALU12IW | ALU32ID | ALU52ID | APCALAU12I | APCADDU12I | AJIRL => false,
        // Go encodes another instruction.
        AXVSADDHU | AVADDWEVWHU => false,
        AVMOVQ | AXVMOVQ | APRELD => offset.is_none_or(|offset| NEAR_OFFSETS.contains(&offset)),
        AMOVWP | AMOVVP | ALL | ALLV | ASC | ASCV => offset != Some(i16::MIN.into()),
        // Go allows neither R0 twice nor the deliberate trap.
        _ if inst.opcode().rule() == Some(Rule::DistinctResult) => {
            inst.value(0) != inst.value(1) && inst.value(0) != inst.value(2)
        }
        _ => inst.target_offset().is_none_or(|offset| reach(inst.opcode()).contains(&offset)),
    }
}

/// The name and the operands to print: those of the best form that assembles back to `inst`.
fn spelling(inst: Inst) -> Option<(As, SmallVec<[Arg; 4]>)> {
    let opcode = inst.opcode();
    for rank in [Rank::Idiom, Rank::Usual, Rank::Spare] {
        for &go in As::all_for(opcode) {
            let forms = forms(go, opcode).iter().filter(|form| form.rank == rank);
            let mut candidates = forms.filter_map(|form| form.write(inst));
            match candidates.find(|args| assembles_to(go, args, inst)) {
                Some(args) if is_return(go, &args) => return Some((As::ARET, SmallVec::new())),
                Some(args) => return Some((go, args)),
                None => {}
            }
        }
    }
    None
}

fn is_return(go: As, args: &[Arg]) -> bool {
    go == As::AJMP && args == [Arg::Memory(Base::Reg(Gpr::RA), 0)]
}

/// Whether Go's instruction is this very word. A form may fit and still be read as something else:
/// `ADDV $0, R4` is `add.d`, not `addi.d`.
fn assembles_to(go: As, args: &[Arg], inst: Inst) -> bool {
    let mut selector = Selector::new(Cpu::LA664);
    let Ok(()) = selector.instruction(go, args) else { return false };
    let [piece] = selector.code[..] else { return false };
    match inst.target_offset() {
        Some(offset) => with_offset(piece.word, offset) == Ok(inst.word()),
        None => piece.word == inst.word(),
    }
}
