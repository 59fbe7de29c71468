//! A statement of inline assembly, once its operands have their registers.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::abi;
use crate::emit::Label;
use crate::ir::assembly::{Assembly, Choice, Piece, View};
use crate::isa::{Reg, RegClass};

pub(super) struct Statement {
    /// The `nop` that stands for it.
    pub(super) place: Label,
    /// The line of the IR's text.
    pub(super) line: u32,
    /// It names no input or output any more.
    pub(super) template: Vec<Piece>,
    /// Where it may jump to.
    pub(super) labels: Vec<Label>,
}

/// The register that `choice` names, if the allocator has given the operand another.
fn unallocated(choice: Choice) -> Option<Reg> {
    choice.named().filter(|&register| abi::allocated(register).is_none())
}

/// The template of `assembly`, with these registers for its inputs and outputs.
pub(super) fn with_registers(assembly: &Assembly, inputs: &[Reg], outputs: &[Reg]) -> Vec<Piece> {
    let text = |text: String| Piece::Text(text.into());
    let of_output = |index: usize| unallocated(assembly.outputs[index].choice);
    let of_input = |index: usize| unallocated(assembly.choice_of(index));
    // The copies are part of the text, so that no spill can come between them and it.
    let copies_in = (0..inputs.len())
        .filter(|&index| assembly.register_set_by(index).is_some())
        .filter_map(|index| Some(text(format!("move {}, {}; ", of_input(index)?, inputs[index]))));
    let copies_out = (0..outputs.len()).filter_map(|index| {
        Some(text(format!("\nmove {}, {}", outputs[index], of_output(index)?)))
    });
    let filled = assembly.template.iter().map(|piece| {
        let (register, view) = match *piece {
            Piece::Input(index, view) => (of_input(index).unwrap_or(inputs[index]), view),
            Piece::Output(index, view) => (of_output(index).unwrap_or(outputs[index]), view),
            _ => return piece.clone(),
        };
        let class = match view {
            _ if register.class() == RegClass::Gpr => RegClass::Gpr,
            View::Own => register.class(),
            View::Lsx => RegClass::Vr,
            View::Lasx => RegClass::Xr,
        };
        text(format!("{}", Reg::new(class, register.number()).unwrap_or(register)))
    });
    copies_in.chain(filled).chain(copies_out).collect()
}
