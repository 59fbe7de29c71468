//! LoongArch's memory model, and two ways to run code under it.
//!
//! | to | use |
//! |---|---|
//! | list the outcomes of a few instructions on each of a few threads | [`litmus`] |
//! | run a whole program in every way that the model allows | [`explore`] |
//!
//! The model is our own, and has never been compared with hardware. `docs/model.md` states it, with the
//! source of each assumption.

mod axioms;
mod choices;
mod code;
mod event;
mod execution;
pub mod explore;
pub mod litmus;
mod program_order;
mod relation;
mod thread;

use crate::isa::{Cpu, Feature};

/// The memory model, with a setting for each doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model {
    cpu: Cpu,
    is_multi_copy_atomic: bool,
}

impl Model {
    /// The model of a CPU, which keeps loads of one address in order if it has [`Feature::LdSeqSa`].
    ///
    /// [`Cpu::GENERIC`] stands for any core: it runs every instruction, and promises the least order.
    pub fn new(cpu: Cpu) -> Self {
        let cpu = match cpu.without(Feature::LdSeqSa) {
            Cpu::GENERIC if cpu.has(Feature::LdSeqSa) => Cpu::LA664,
            Cpu::GENERIC => Cpu::LA664.without(Feature::LdSeqSa),
            _ => cpu,
        };
        Self { cpu, is_multi_copy_atomic: true }
    }

    /// Whether a store reaches all other cores at once. By default it does.
    #[must_use]
    pub fn multi_copy_atomicity(self, is_multi_copy_atomic: bool) -> Self {
        Self { is_multi_copy_atomic, ..self }
    }
}
