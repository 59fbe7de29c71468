//! Which family of sequences serves an operation, and what that family needs.

use super::{Lowering, opcodes};
use crate::atomic::{Atomic, AtomicKind, Domain, Extension, Ordering, RmwOp, Width};
use crate::error::{Result, error};
use crate::isa::{Cpu, Feature, RegClass};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    Fence,
    Load,
    Store,
    /// One AM* instruction of the object's width.
    Am(RmwOp),
    /// A bitwise AM* on the word around a byte or halfword.
    AmOnWord(RmwOp),
    /// A load, and then AMCAS until the contents are still what was loaded.
    AmcasLoop(RmwOp),
    /// LL/SC on an object of 32 or 64 bits.
    LlScLoop(RmwOp),
    /// LL/SC on the word around a byte or halfword.
    MaskedLoop(RmwOp),
    /// A compare-exchange by one AMCAS instruction.
    Amcas,
    /// A compare-exchange by LL/SC on an object of 32 or 64 bits.
    LlScCas,
    /// A compare-exchange by LL/SC on the word around a byte or halfword.
    MaskedCas,
    /// 128 bits by one `vld`.
    VectorLoad,
    /// 128 bits by one `vst`.
    VectorStore,
    /// A read-modify-write of 128 bits, by `ll.d` and `sc.q`.
    QuadLoop(RmwOp),
    /// A compare-exchange of 128 bits, by `ll.d` and `sc.q`.
    QuadCas,
    /// A read-modify-write on LA32: LL/SC between barriers.
    FencedLoop(RmwOp),
    /// A compare-exchange on LA32, likewise.
    FencedCas,
}

/// Which inputs the result can share a register with, without the need for a scratch register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Overlap {
    /// Any input, since the result is written last.
    Free,
    /// Only the expected value, and sharing with that saves a move.
    Expected,
    /// No input.
    None,
}

/// What x86's locked instructions, and graphs, ask beyond LLVM's operations.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Variant {
    /// A halfword or word may be anywhere within an aligned doubleword.
    pub(crate) is_unaligned: bool,
    /// `Sub` stores `value - old`.
    pub(crate) is_reversed: bool,
    /// A halfword at an odd address must fault, and not be taken for a lane of its word.
    pub(crate) checks_alignment: bool,
    /// A compare-exchange by LL/SC that fails writes back what it found. So it is still a full barrier,
    /// and faults on read-only memory, as an AMCAS is taken to.
    pub(crate) always_writes: bool,
    /// A relaxed read may pass later ones of its address.
    pub(crate) is_unordered: bool,
}

impl Strategy {
    pub(super) fn choose(atomic: Atomic, cpu: Cpu, variant: Variant) -> Result<Self> {
        let is_la32 = !cpu.has(Feature::La64);
        if is_la32 && atomic.width().is_some_and(|width| width > Width::W32) {
            let error = error!(NeedsLibraryCall, "`{atomic}` needs a library call on this CPU");
            return Err(error.with_help("LA32 has no atomic access of more than 32 bits"));
        }
        if atomic.width == Width::W128 {
            return Self::choose_quad(atomic, cpu);
        }
        let fpu = if atomic.width == Width::W32 { Feature::F } else { Feature::D };
        if atomic.is_float() && !cpu.has(fpu) {
            return Err(error!(
                MissingFeature,
                "`{atomic}` needs the feature `{fpu}`, which the chosen CPU lacks"
            ));
        }
        let is_partial = atomic.width < variant.container();
        let has_amcas = cpu.has(Feature::Lamcas) && !variant.is_unaligned;
        let has_am = |op| {
            opcodes::has_am(op, atomic.width, cpu) && !variant.is_unaligned && !variant.is_reversed
        };
        Ok(match atomic.kind {
            AtomicKind::Fence => Self::Fence,
            AtomicKind::Load => Self::Load,
            AtomicKind::Store => Self::Store,
            AtomicKind::CmpXchg { .. } if is_la32 => Self::FencedCas,
            AtomicKind::Rmw(op) if is_la32 => Self::FencedLoop(op),
            AtomicKind::CmpXchg { .. } if has_amcas => Self::Amcas,
            AtomicKind::CmpXchg { .. } if is_partial => Self::MaskedCas,
            AtomicKind::CmpXchg { .. } => Self::LlScCas,
            AtomicKind::Rmw(op) if has_am(op) => Self::Am(op),
            AtomicKind::Rmw(op @ (RmwOp::And | RmwOp::Or | RmwOp::Xor)) => Self::AmOnWord(op),
            AtomicKind::Rmw(op) if has_amcas => Self::AmcasLoop(op),
            AtomicKind::Rmw(op) if is_partial => Self::MaskedLoop(op),
            AtomicKind::Rmw(op) => Self::LlScLoop(op),
        })
    }

    /// Either every 128-bit operation is inline or none is: a store under libatomic's lock would tear an
    /// inline load, and the reverse.
    fn choose_quad(atomic: Atomic, cpu: Cpu) -> Result<Self> {
        if !(cpu.has(Feature::Scq) && cpu.has(Feature::Lsx)) {
            let error = error!(NeedsLibraryCall, "`{atomic}` needs a library call on this CPU");
            return Err(error.with_help("128-bit operations are inline only with both `scq` and `lsx`; otherwise all of them, loads too, go to libatomic"));
        }
        Ok(match atomic.kind {
            AtomicKind::Fence => Self::Fence,
            AtomicKind::Load => Self::VectorLoad,
            AtomicKind::Store => Self::VectorStore,
            AtomicKind::Rmw(op) => Self::QuadLoop(op),
            AtomicKind::CmpXchg { .. } => Self::QuadCas,
        })
    }
}

impl Variant {
    /// The aligned unit through which a narrower object is reached.
    pub(super) fn container(self) -> Width {
        if self.is_unaligned { Width::W64 } else { Width::W32 }
    }
}

impl Lowering {
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.options.cpu.has(feature)
    }

    fn register_width(&self) -> Width {
        if self.has(Feature::La64) { Width::W64 } else { Width::W32 }
    }

    /// Whether an AM* instruction must be the `_db` form.
    pub(crate) fn needs_db(&self) -> bool {
        self.options.erratum_workaround
            || self.atomic.ordering != Ordering::Relaxed
            || self.orders_on_failure()
    }

    /// Whether it is a compare-exchange that orders other accesses even when it fails.
    pub(super) fn orders_on_failure(&self) -> bool {
        self.failure_ordering() != Ordering::Relaxed
    }

    pub(super) fn failure_ordering(&self) -> Ordering {
        match self.atomic.kind {
            AtomicKind::CmpXchg { failure, .. } => failure,
            _ => Ordering::Relaxed,
        }
    }

    /// Whether the sequence works on the word that contains the object.
    pub(crate) fn realigns_address(&self) -> bool {
        matches!(
            self.strategy,
            Strategy::AmOnWord(_) | Strategy::MaskedLoop(_) | Strategy::MaskedCas
        )
    }

    /// Whether the sequence has one access, before which it writes no output. For an AMCAS that
    /// holds only if the result is in the expected value's register.
    pub(crate) fn is_one_access(&self) -> bool {
        matches!(self.strategy, Strategy::Am(_) | Strategy::AmOnWord(_) | Strategy::Amcas)
    }

    pub(crate) fn uses_ll_sc(&self) -> bool {
        use Strategy::*;
        matches!(
            self.strategy,
            LlScLoop(_)
                | MaskedLoop(_)
                | QuadLoop(_)
                | LlScCas
                | MaskedCas
                | QuadCas
                | FencedLoop(_)
                | FencedCas
        )
    }

    pub(crate) fn overlap(&self) -> Overlap {
        match self.strategy {
            Strategy::Fence | Strategy::Load | Strategy::Store => Overlap::Free,
            Strategy::VectorLoad | Strategy::VectorStore => Overlap::Free,
            _ if self.atomic.is_float() => Overlap::Free,
            Strategy::Amcas => Overlap::Expected,
            _ => Overlap::None,
        }
    }

    /// The extension in which the sequence holds the old contents.
    ///
    /// Sign extension keeps the unsigned order too, so it serves every comparison. Where we cut the
    /// value out of a word ourselves, we choose whichever spares an instruction.
    pub(crate) fn old_extension(&self) -> Extension {
        // The first of two wishes that is for a particular extension.
        let first_of =
            |a, b| [a, b].into_iter().find(|&e| e != Extension::Any).unwrap_or(Extension::Zero);
        match self.strategy {
            Strategy::AmOnWord(_) => Extension::Any,
            _ if self.atomic.width == Width::W32 && !self.has(Feature::La64) => Extension::Sign,
            Strategy::Load if self.result_extension == Extension::Zero => Extension::Zero,
            Strategy::MaskedLoop(op) | Strategy::FencedLoop(op)
                if op.domain() == Domain::Signed =>
            {
                Extension::Sign
            }
            Strategy::MaskedLoop(op) | Strategy::FencedLoop(op) if !op.compares() => {
                first_of(self.result_extension, Extension::Any)
            }
            Strategy::MaskedLoop(_)
            | Strategy::MaskedCas
            | Strategy::FencedLoop(_)
            | Strategy::FencedCas => first_of(self.operand_extension, self.result_extension),
            _ => Extension::Sign,
        }
    }

    /// Whether the compared operand must first be copied, extended as the old contents are.
    pub(super) fn extends_operand(&self) -> bool {
        let is_compared = match self.strategy {
            Strategy::AmcasLoop(op)
            | Strategy::LlScLoop(op)
            | Strategy::MaskedLoop(op)
            | Strategy::FencedLoop(op) => op.compares(),
            Strategy::LlScCas | Strategy::MaskedCas | Strategy::FencedCas => true,
            _ => false,
        };
        is_compared
            && self.atomic.width < self.register_width()
            && self.operand_extension != self.old_extension()
    }

    /// The scratch registers needed when the result has a register that [`Overlap`] favours.
    pub(crate) fn temporaries(&self, class: RegClass) -> usize {
        let through_vector = matches!(self.strategy, Strategy::VectorLoad | Strategy::VectorStore);
        match class {
            RegClass::Gpr => self.gpr_temporaries(),
            RegClass::Fpr => (self.atomic.is_float() || through_vector).into(),
            RegClass::Fcc => {
                matches!(self.atomic.kind, AtomicKind::Rmw(RmwOp::FMaximum | RmwOp::FMinimum))
                    .into()
            }
            _ => 0,
        }
    }

    fn gpr_temporaries(&self) -> usize {
        // An exchange stores its value as it is. Any other operation computes one in a register.
        let new = |op| usize::from(op != RmwOp::Xchg);
        let own = match self.strategy {
            // The negated value.
            Strategy::Am(op) => (op == RmwOp::Sub).into(),
            // The lane's shift, and the value in its lane.
            Strategy::AmOnWord(_) => 2,
            // The guess to compare with, or the low half that `sc.q` overwrites.
            Strategy::AmcasLoop(op) | Strategy::QuadLoop(op) => 1 + new(op),
            // The word, and the rotations there and back.
            Strategy::MaskedLoop(op) => 3 + new(op),
            Strategy::MaskedCas => 3,
            // The register that `sc` stores and overwrites.
            Strategy::LlScLoop(_) | Strategy::LlScCas | Strategy::QuadCas => 1,
            Strategy::FencedLoop(_) | Strategy::FencedCas if self.atomic.width == Width::W32 => 1,
            // That register, the word, its address, and the lane's shift and mask.
            Strategy::FencedLoop(_) | Strategy::FencedCas => 5,
            _ => 0,
        };
        let copies_address = self.realigns_address() && !self.may_clobber_address;
        let holds_float_bits = self.atomic.is_float();
        own + usize::from(copies_address)
            + usize::from(self.extends_operand())
            + usize::from(holds_float_bits)
    }

    /// How many general scratch registers hold the old contents, when the result's own cannot.
    pub(super) fn scratch_for_old(&self) -> usize {
        match self.overlap() {
            Overlap::Free => 0,
            _ if self.atomic.width == Width::W128 => 2,
            _ => 1,
        }
    }

    /// Whether the sequence needs the old contents in a register even if the caller does not.
    pub(crate) fn reads_old(&self) -> bool {
        match self.strategy {
            Strategy::Am(_) | Strategy::AmOnWord(_) => false,
            Strategy::MaskedLoop(op) => op.compares(),
            _ => self.overlap() != Overlap::Free,
        }
    }
}
