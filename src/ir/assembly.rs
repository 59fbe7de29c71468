//! Inline assembly, with its constraints resolved.

use alloc::vec::Vec;

use super::Global;
use crate::isa::Reg;

/// One statement. Its instruction has an operand for each input, and a result for each output.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assembly {
    pub(crate) template: Vec<Piece>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) inputs: Vec<Input>,
    /// The indices of the inputs whose value is undefined. In a named register, such an input asks for
    /// whatever is there: `register long tp asm("$tp")`.
    pub(crate) undefined_inputs: Vec<usize>,
    pub(crate) clobbers: Vec<Reg>,
}

impl Assembly {
    /// Where an input may be, by its own constraint or by that of the output that it is tied to.
    pub(crate) fn choice_of(&self, input: usize) -> Choice {
        match self.inputs[input] {
            Input::Register(choice) => choice,
            Input::Tied(output) => self.outputs[output].choice,
        }
    }

    /// The register that must be given the value of an input, if that names one.
    pub(crate) fn register_set_by(&self, input: usize) -> Option<Reg> {
        if self.undefined_inputs.contains(&input) { None } else { self.choice_of(input).named() }
    }

    /// Whether the template has no instruction, and so writes nothing.
    pub(crate) fn is_blank(&self) -> bool {
        self.template
            .iter()
            .all(|piece| matches!(piece, Piece::Text(text) if text.trim_ascii().is_empty()))
    }
}

/// A part of a template.
#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(Vec<u8>),
    /// The register of the output with this index.
    Output(usize, View),
    /// The register of the input with this index.
    Input(usize, View),
    /// A global, and an offset from it.
    Address(Global, i64),
    /// The label with this index, among those that the statement may jump to.
    Label(usize),
    /// A number that no other statement has.
    Serial,
}

/// The name by which a template wants a floating-point register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum View {
    /// Whichever suits the operand's type.
    Own,
    Lsx,
    Lasx,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    pub(crate) choice: Choice,
    /// Whether it is written before the last input is read.
    pub(crate) is_early: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    Register(Choice),
    /// In the register of the output with this index.
    Tied(usize),
}

/// Which register an operand may be in. Its type says of which class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Choice {
    Any,
    Named(Reg),
}

impl Choice {
    pub(crate) fn named(self) -> Option<Reg> {
        if let Self::Named(register) = self { Some(register) } else { None }
    }
}
