//! Writes instructions in Go's syntax.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{G, Slot, form};
use crate::isa::Inst;
use crate::isa::go::As;

/// The instruction in Go's syntax, if that has it. `target` names where a branch goes.
pub(in crate::syntax) fn inst(inst: Inst, _target: Option<&str>) -> Option<String> {
    let register =
        |index| if inst.value(index) == G { "g".into() } else { format!("R{}", inst.value(index)) };
    let operand = |&slot: &Slot| match slot {
        Slot::Register(index) => register(index),
        Slot::Displaced(index) if inst.value(index + 1) != 0 => {
            format!("{}({})", inst.value(index + 1), register(index))
        }
        Slot::Address(index) | Slot::Displaced(index) => format!("({})", register(index)),
        Slot::Immediate(index) => format!("${}", inst.value(index)),
    };
    let operands: Vec<String> = form(inst.opcode())?.iter().map(operand).collect();
    Some(format!("{} {}", As::from_opcode(inst.opcode())?, operands.join(", ")))
}
