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
    pub(crate) clobbers: Vec<Reg>,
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
