//! Go's syntax, for the atomics and `dbar`. Data flows from left to right.

pub(super) mod parse;
pub(super) mod print;

use crate::isa::{MemoryKind, Opcode};

/// One operand in Go's order, with the positions in the manual's order that it stands for.
#[derive(Clone, Copy)]
enum Slot {
    /// `R4`
    Register(usize),
    /// `(R4)`
    Address(usize),
    /// `8(R4)`, whose offset follows its base.
    Displaced(usize),
    /// `$8`
    Immediate(usize),
}

fn form(opcode: Opcode) -> Option<&'static [Slot]> {
    use Slot::*;
    Some(match opcode.memory()?.kind() {
        MemoryKind::Rmw | MemoryKind::RmwDb => &[Register(1), Address(2), Register(0)],
        MemoryKind::LoadLinked => &[Displaced(1), Register(0)],
        MemoryKind::LoadLinkedAcquire => &[Address(1), Register(0)],
        MemoryKind::StoreConditional if opcode == Opcode::SC_Q => {
            &[Register(0), Register(1), Address(2)]
        }
        MemoryKind::StoreConditional => &[Register(0), Displaced(1)],
        MemoryKind::StoreConditionalRelease => &[Register(0), Address(1)],
        MemoryKind::DataBarrier => &[Immediate(0)],
        _ => return None,
    })
}

/// Go keeps the goroutine in R22, and calls it only `g`.
const G: i64 = 22;

pub(super) fn assemble(_: &str, _: &[u8], _: &super::Options) -> super::options::Outcome {
    unimplemented!()
}
