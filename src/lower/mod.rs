//! Chooses the instructions for an atomic operation, on the caller's registers.
//!
//! A [`Lowering`] is made before registers are chosen, and says how many scratch registers it needs, which
//! operands may share a register, and how long it can be.
//! `docs/atomics.md` lists the sequences and the hardware facts behind them. What they mean is
//! promised; their exact instructions are not.
//!
//! ```
//! use loongasm::atomic::{Atomic, Extension, Ordering, RmwOp, Width};
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Cpu, Gpr, RegClass};
//! use loongasm::lower::{Lowering, Options, Regs};
//!
//! // uint8_t fetch_add(_Atomic uint8_t *p, uint8_t value)
//! let add = Atomic::rmw(RmwOp::Add, Width::W8, Ordering::SeqCst)?;
//! let lowering = Lowering::new(add, Options::new(Cpu::LA464))?
//!     .operand_extension(Extension::Zero)
//!     .result_extension(Extension::Zero)
//!     .clobber_address();
//!
//! let free = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6];
//! let scratch = &free[..lowering.scratch_count(RegClass::Gpr)];
//! let regs = Regs::new().address(Gpr::A0).value(Gpr::A1).result(Gpr::A0).scratch(scratch);
//!
//! let mut asm = Assembler::new(Cpu::LA464);
//! let start = asm.here();
//! lowering.emit(&mut asm, &regs)?;
//! let end = asm.here();
//! asm.ret();
//! let code = asm.finish()?;
//! assert!(code.offset(end) <= Some(lowering.max_size()));
//! // The `ll` and the `sc`.
//! assert_eq!(code.fault_offsets(start, end).unwrap().count(), 2);
//! # Ok::<(), loongasm::Error>(())
//! ```

mod access;
mod allocation;
mod cmpxchg;
mod compute;
mod la32;
pub(crate) mod opcodes;
mod quad;
mod regs;
mod rmw;
mod sequence;
mod strategy;
pub mod tso;

pub use allocation::{Role, Sharing};
pub use regs::{Location, Regs};
pub(crate) use sequence::extend;
pub(crate) use strategy::{Overlap, Variant};

use crate::atomic::{Atomic, Extension};
use crate::emit::Assembler;
use crate::error::{Result, error, require_la64};
use crate::isa::{Cpu, Feature, RegClass};
use sequence::Sequence;
use strategy::Strategy;

/// What the choice of sequences depends on, apart from the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    cpu: Cpu,
    erratum_workaround: bool,
}

impl Options {
    /// Sequences for `cpu`. They stay correct on later CPUs of the same width.
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, erratum_workaround: true }
    }

    /// Whether even relaxed operations use the `_db` forms of AM*, as they do by default. An LA664
    /// without the firmware fix can lose updates that the plain forms make.
    #[must_use]
    pub fn erratum_workaround(self, on: bool) -> Self {
        Self { erratum_workaround: on, ..self }
    }
}

/// The sequence for one atomic operation, not yet given its registers.
#[derive(Clone, Copy, Debug)]
pub struct Lowering {
    atomic: Atomic,
    options: Options,
    variant: Variant,
    strategy: Strategy,
    operand_extension: Extension,
    result_extension: Extension,
    may_clobber_address: bool,
}

impl Lowering {
    /// Chooses the sequence.
    ///
    /// A 128-bit operation on a CPU without both SCQ and LSX fails with
    /// [`NeedsLibraryCall`](crate::ErrorKind::NeedsLibraryCall). Call libatomic then, for every
    /// access to the object, loads too: it takes a lock that inline code would not see. On LA32 that
    /// holds for 64 bits too.
    pub fn new(atomic: Atomic, options: Options) -> Result<Self> {
        Self::choose(atomic, options, Variant::default())
    }

    pub(crate) fn varied(atomic: Atomic, options: Options, variant: Variant) -> Result<Self> {
        require_la64(options.cpu, "translation")?;
        Self::choose(atomic, options, variant)
    }

    fn choose(atomic: Atomic, options: Options, variant: Variant) -> Result<Self> {
        Ok(Self {
            atomic,
            options,
            variant,
            strategy: Strategy::choose(atomic, options.cpu, variant)?,
            operand_extension: Extension::Any,
            result_extension: Extension::Any,
            may_clobber_address: false,
        })
    }

    /// Promises what lies above the width in the value of a read-modify-write, or in the expected
    /// value of a compare-exchange. That can save an instruction. By default it may be anything.
    #[must_use]
    pub fn operand_extension(self, promised: Extension) -> Self {
        Self { operand_extension: promised, ..self }
    }

    /// Asks for the result to be extended to 64 bits. By default its upper bits may be anything.
    #[must_use]
    pub fn result_extension(self, wanted: Extension) -> Self {
        Self { result_extension: wanted, ..self }
    }

    /// Lets the sequence overwrite the address register, which must then hold no other input. That
    /// saves an instruction and a scratch register where a byte is reached through its word.
    #[must_use]
    pub fn clobber_address(self) -> Self {
        Self { may_clobber_address: true, ..self }
    }

    /// How many scratch registers of `class` are enough, however the outputs overlap the inputs.
    /// Only general and floating-point registers and condition flags are ever needed.
    pub fn scratch_count(&self, class: RegClass) -> usize {
        let for_old = if class == RegClass::Gpr { self.scratch_for_old() } else { 0 };
        self.temporaries(class) + for_old
    }

    /// Appends the sequence. If `regs` does not suit the operation, or the assembler's CPU lacks what
    /// the sequence was chosen for, it fails and appends nothing.
    ///
    /// The sequence writes only its outputs and scratch registers. The object must be aligned to
    /// its size. [`Code::fault_offsets`](crate::emit::Code::fault_offsets) lists the instructions that can fault.
    /// At each, the inputs are as they were, but for an address that may be clobbered.
    pub fn emit(&self, asm: &mut Assembler, regs: &Regs<'_>) -> Result<()> {
        self.check_cpu(asm.cpu())?;
        let regs = regs.checked(self)?;
        Sequence::new(asm, self, regs).emit();
        Ok(())
    }

    /// Refuses an assembler whose CPU lacks a feature that the choice relied on. The assembler could
    /// not tell by itself: without `ld-seq-sa` every instruction would be valid, and a barrier silently
    /// missing.
    fn check_cpu(&self, cpu: Cpu) -> Result<()> {
        if self.has(Feature::La64) != cpu.has(Feature::La64) {
            return Err(error!(
                MissingFeature,
                "`{}` was lowered for a CPU of another width than the assembler's", self.atomic
            ));
        }
        let relied_on = [Feature::LamBh, Feature::Lamcas, Feature::Scq, Feature::LdSeqSa];
        match relied_on.into_iter().find(|&feature| self.has(feature) && !cpu.has(feature)) {
            None => Ok(()),
            Some(feature) => Err(error!(
                MissingFeature,
                "`{}` was lowered for a CPU with `{feature}`, which the assembler's lacks",
                self.atomic
            )),
        }
    }
}
