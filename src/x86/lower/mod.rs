//! An atomic operation as x86-64 code.
//!
//! x86 keeps every order but that of a store before a load, and a locked instruction keeps that too.
//! So only a seq_cst store and a seq_cst fence cost anything for their ordering.

mod compute;
mod encode;
mod regs;
mod sequence;

use alloc::vec::Vec;

pub use regs::{Location, Regs};

use super::Reg;
use crate::atomic::{Atomic, AtomicKind, Extension, Ordering, RmwOp, Width};
use crate::error::Result;
use encode::Family;
use sequence::Sequence;

/// The x86-64 sequence for one atomic operation, not yet given its registers.
///
/// It is to x86-64 what [`lower::Lowering`](crate::lower::Lowering) is to LoongArch. 128 bits need
/// `cmpxchg16b`, with which even a load writes, and so faults on read-only memory.
///
/// ```
/// use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
/// use loongasm::x86::{Lowering, Reg, Regs};
///
/// let add = Atomic::rmw(RmwOp::Add, Width::W32, Ordering::SeqCst)?;
/// let regs = Regs::new().address(Reg::RDI).value(Reg::RAX).result(Reg::RAX);
///
/// let mut code = Vec::new();
/// Lowering::new(add).emit(&mut code, &regs)?;
/// assert_eq!(code, [0xf0, 0x0f, 0xc1, 0x07]); // lock xadd [rdi], eax
/// # Ok::<(), loongasm::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Lowering {
    atomic: Atomic,
    result_extension: Extension,
}

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    Fence,
    Load,
    Store,
    /// One locked instruction that yields nothing.
    Locked(Family),
    /// `xchg` or `xadd`.
    Exchange(RmwOp),
    CmpXchg,
    /// A compare-exchange that stores what it expects.
    QuadLoad,
    /// A load, and then `cmpxchg` until the contents are still what was loaded.
    Loop(RmwOp),
}

impl Lowering {
    /// Chooses the sequence. x86-64 has one for every operation.
    pub fn new(atomic: Atomic) -> Self {
        Self { atomic, result_extension: Extension::Any }
    }

    /// Asks for the result to be extended to 64 bits. By default its upper bits may be anything.
    #[must_use]
    pub fn result_extension(self, wanted: Extension) -> Self {
        Self { result_extension: wanted, ..self }
    }

    /// How many general scratch registers are enough: none or one. Floating-point arithmetic needs
    /// an [`Xmm`](super::Xmm) too.
    pub fn scratch_count(&self) -> usize {
        let needs_one = matches!(self.strategy(true), Strategy::Exchange(_) | Strategy::Loop(_));
        usize::from(needs_one && self.atomic.width != Width::W128)
    }

    /// The registers that `cmpxchg` ties the sequence to, and that it may overwrite: none, `rax`, or
    /// for 128 bits `rax`, `rdx`, `rbx` and `rcx`.
    ///
    /// They may hold outputs and the expected value, but no other input. The exception is a value
    /// that `cmpxchg16b` stores unchanged, which may be in `[rbx, rcx]`.
    pub fn fixed(&self) -> &'static [Reg] {
        self.strategy(true).fixed(self.atomic.width)
    }

    /// Appends the sequence. If `regs` does not suit the operation, it fails and appends nothing.
    ///
    /// The sequence writes only its outputs, its scratch and [`fixed`](Self::fixed) registers, and the
    /// flags. The object must be aligned to its size.
    pub fn emit(&self, code: &mut Vec<u8>, regs: &Regs<'_>) -> Result<()> {
        let regs = regs.checked(self)?;
        let start = code.len();
        Sequence::new(code, self, regs).emit().inspect_err(|_| code.truncate(start))
    }

    fn strategy(&self, has_result: bool) -> Strategy {
        use RmwOp::*;
        let Atomic { kind, width, ordering } = self.atomic;
        match kind {
            AtomicKind::Fence => Strategy::Fence,
            AtomicKind::CmpXchg { .. } => Strategy::CmpXchg,
            AtomicKind::Load if width == Width::W128 => Strategy::QuadLoad,
            AtomicKind::Load => Strategy::Load,
            AtomicKind::Store if width == Width::W128 => Strategy::Loop(Xchg),
            AtomicKind::Store if ordering == Ordering::SeqCst => Strategy::Exchange(Xchg),
            AtomicKind::Store => Strategy::Store,
            AtomicKind::Rmw(op) if width == Width::W128 => Strategy::Loop(op),
            AtomicKind::Rmw(op) if !has_result && let Some(family) = encode::family(op) => {
                Strategy::Locked(family)
            }
            AtomicKind::Rmw(op @ (Add | Sub | Xchg)) => Strategy::Exchange(op),
            AtomicKind::Rmw(op) => Strategy::Loop(op),
        }
    }
}

/// Where `cmpxchg16b` has the old value. A narrower `cmpxchg` uses only the first.
const ACCUMULATOR: [Reg; 2] = [Reg::RAX, Reg::RDX];
/// Where `cmpxchg16b` has the new value.
const NEW_PAIR: [Reg; 2] = [Reg::RBX, Reg::RCX];

impl Strategy {
    fn fixed(self, width: Width) -> &'static [Reg] {
        match self {
            Self::CmpXchg | Self::QuadLoad | Self::Loop(_) if width == Width::W128 => {
                &[Reg::RAX, Reg::RDX, Reg::RBX, Reg::RCX]
            }
            Self::CmpXchg | Self::Loop(_) => &[Reg::RAX],
            _ => &[],
        }
    }
}
