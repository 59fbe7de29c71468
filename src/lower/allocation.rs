//! What a register allocator needs to know of a sequence before it chooses registers.

use super::{Location, Lowering, Overlap, Regs};
use crate::atomic::Width;
use crate::emit::Assembler;
use crate::isa::{Fcc, Fpr, Gpr, RegClass};

/// An input or an output of an operation, as [`Regs`] names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// See [`Regs::address`].
    Address,
    /// See [`Regs::value`].
    Value,
    /// See [`Regs::expected`].
    Expected,
    /// See [`Regs::result`].
    Result,
    /// See [`Regs::success`].
    Success,
}

/// What comes of giving two roles one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sharing {
    /// It costs nothing.
    Free,
    /// It saves a move. With a [`success`](Regs::success) register it is [`Costly`](Self::Costly) instead.
    Preferred,
    /// It takes a scratch register for each half of the result, and may take moves. To avoid that, treat the
    /// result as written before the input is read.
    Costly,
    /// [`Lowering::emit`] refuses it.
    Forbidden,
}

impl Lowering {
    /// Whether two roles of the operation may share a register. An input that shares one with an output is lost.
    pub fn sharing(&self, a: Role, b: Role) -> Sharing {
        match (a.min(b), a.max(b)) {
            _ if a == b => Sharing::Free,
            (Role::Result, Role::Success) => Sharing::Forbidden,
            (Role::Address, Role::Value | Role::Expected) if self.overwrites_address() => {
                Sharing::Forbidden
            }
            (input, Role::Result) => match self.overlap() {
                Overlap::Free => Sharing::Free,
                Overlap::Expected if input == Role::Expected => Sharing::Preferred,
                _ => Sharing::Costly,
            },
            _ => Sharing::Free,
        }
    }

    /// As [`scratch_count`](Self::scratch_count), for an allocator that gives the result a register, and avoids
    /// [`Costly`](Sharing::Costly) sharing.
    pub fn least_scratch_count(&self, class: RegClass) -> usize {
        self.temporaries(class)
    }

    /// The most bytes that [`emit`](Self::emit) appends, whatever the registers.
    pub fn max_size(&self) -> usize {
        // The sequence is longest with every output, and the result either apart or on an input.
        [Gpr::S5, Gpr::S0].map(|result| self.size_with(result)).into_iter().max().unwrap_or(0)
    }

    pub(super) fn overwrites_address(&self) -> bool {
        self.may_clobber_address && self.realigns_address()
    }

    /// The size with the address in `$s0`, and the low half of the result in `result`.
    fn size_with(&self, result: Gpr) -> usize {
        let atomic = self.atomic;
        let location = |low: Gpr, high: Gpr| match atomic.width {
            _ if atomic.is_float() => Location::from(Fpr(low.number())),
            Width::W128 => [low, high].into(),
            _ => low.into(),
        };
        let scratch =
            [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6, Gpr::T7, Gpr::T8];
        let mut regs =
            Regs::new().scratch(&scratch).float_scratch(Fpr::FT0).flag_scratch(Fcc::FCC0);
        if atomic.width().is_some() {
            regs = regs.address(Gpr::S0);
        }
        if atomic.takes_value() {
            regs = regs.value(location(Gpr::S1, Gpr::S2));
        }
        if atomic.is_cmpxchg() {
            regs = regs.expected(location(Gpr::S3, Gpr::S4)).success(Gpr::S7);
        }
        if atomic.has_result() {
            regs = regs.result(location(result, Gpr::S6));
        }
        let mut asm = Assembler::new(self.options.cpu);
        self.emit(&mut asm, &regs).expect("these registers suit every operation");
        asm.offset()
    }
}
