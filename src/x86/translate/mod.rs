//! An x86-64 instruction as LoongArch code.
//!
//! Every translation computes its operands in scratch registers, makes its access, and only then
//! writes the flags and the guest's registers. So a fault finds the guest as it was.

mod access;
mod address;
mod cmpxchg;
mod flags;
mod map;
mod plain;
mod rmw;

pub(super) use access::require_atomic;
pub use map::RegisterMap;
pub(super) use plain::plain;

use super::instruction::{Instruction, Operation};
use super::operand::Operand;
use super::{Flags, Reg};
use crate::atomic::{Extension, Width};
use crate::emit::{Assembler, Code, Label};
use crate::error::{Error, Result, error};
use crate::isa::Gpr;
use crate::lower;

/// How to translate one instruction. By default every flag is live, and the access is aligned.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    live: Flags,
    deferred: Option<(Gpr, Extension)>,
    address: Option<Gpr>,
    crossing: Option<Label>,
}

impl Default for Options {
    fn default() -> Self {
        Self { live: Flags::ALL, deferred: None, address: None, crossing: None }
    }
}

impl Options {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Computes only these flags. The others, and those that x86 leaves undefined, keep their bits.
    /// It undoes [`defer_flags`](Self::defer_flags).
    pub fn live_flags(self, live: Flags) -> Self {
        Self { live, deferred: None, ..self }
    }

    /// Computes no flag, and leaves the old contents of memory in `old`, from which the caller can
    /// work them out later. Of `cmpxchg16b` that is the low half; the high half ends up in `rdx`.
    ///
    /// The flags also depend on a register that some instructions overwrite, and that the caller must
    /// copy first: the source of `xadd`, and the accumulator of a `cmpxchg`. The
    /// [`used_flags`](Instruction::used_flags) must still be up to date in their register.
    ///
    /// `old` counts as guest state, and must have no other role.
    pub fn defer_flags(self, old: Gpr, extension: Extension) -> Self {
        Self { live: Flags::NONE, deferred: Some((old, extension)), ..self }
    }

    /// Takes the memory operand's address from a register, which must not be a scratch one. It is not
    /// changed. `bts`, `btr` and `btc` still add the offset in their second operand, and so are
    /// refused if that sum would be cut to 32 bits.
    pub fn address(self, register: Gpr) -> Self {
        Self { address: Some(register), ..self }
    }

    /// Handles any access within one aligned 8 bytes, and branches to `crossing` for one that is not,
    /// with the guest as it was. A `cmpxchg16b` that is not aligned goes there too: x86 raises #GP.
    ///
    /// Without this, an access that is not aligned to its size raises an alignment exception.
    pub fn unaligned(self, crossing: Label) -> Self {
        Self { crossing: Some(crossing), ..self }
    }

    /// Computes `flags` too, which a later instruction of the run reads.
    pub(super) fn also_live(self, flags: Flags) -> Result<Self> {
        if self.deferred.is_some() && flags != Flags::NONE {
            return Err(error!(
                Operand,
                "its flags cannot be deferred: the run reads {}",
                flags.name()
            ));
        }
        Ok(Self { live: self.live | flags, ..self })
    }
}

/// The code that [`Instruction::translate`] appended.
#[derive(Clone, Copy, Debug)]
pub struct Translation {
    rip: u64,
    start: Label,
    end: Label,
    can_cross: bool,
}

impl Translation {
    /// The address of the guest's instruction.
    pub fn rip(&self) -> u64 {
        self.rip
    }

    /// Where its code starts, and where it ends.
    pub fn labels(&self) -> [Label; 2] {
        [self.start, self.end]
    }

    pub(super) fn spanning(self, start: Label, end: Label) -> Self {
        Self { start, end, ..self }
    }

    /// Whether it has a branch to the label of [`Options::unaligned`].
    pub fn can_cross(&self) -> bool {
        self.can_cross
    }

    /// The offsets in `code` of its instructions that can fault. At each, only scratch registers have
    /// changed.
    ///
    /// # Panics
    ///
    /// If `code` is not from the assembler that it was appended to.
    pub fn fault_offsets<'a>(&self, code: &'a Code) -> impl Iterator<Item = usize> + use<'a> {
        code.fault_offsets(self.start, self.end).expect("the translation is part of this code")
    }
}

impl Instruction {
    /// Appends LoongArch code that does the same, for the assembler's CPU. It allocates nothing but
    /// room in the assembler. On an error it appends nothing.
    ///
    /// What the CPU cannot do atomically fails with
    /// [`MissingFeature`](crate::ErrorKind::MissingFeature).
    pub fn translate(
        &self,
        asm: &mut Assembler,
        map: &RegisterMap<'_>,
        options: Options,
    ) -> Result<Translation> {
        let translation = asm.all_or_nothing(|asm| {
            map.check(&options)?;
            let start = asm.here();
            let live = options.live & self.defined_flags();
            let free = map.scratch;
            let width = self.width;
            let mut translator =
                Translator { asm, guest: self, map, options, free, width, live, can_cross: false };
            translator.run()?;
            Ok(Translation {
                rip: self.rip(),
                start,
                can_cross: translator.can_cross,
                end: asm.here(),
            })
        });
        translation.map_err(|error| error.about(format_args!("`{self}`")))
    }
}

/// One translation in the making. `G` is the guest's instruction: an atomic one, or a plain move.
struct Translator<'a, G = Instruction> {
    asm: &'a mut Assembler,
    guest: &'a G,
    map: &'a RegisterMap<'a>,
    options: Options,
    /// The scratch registers that hold nothing.
    free: &'a [Gpr],
    width: Width,
    /// The flags to compute.
    live: Flags,
    can_cross: bool,
}

impl Translator<'_> {
    fn run(&mut self) -> Result<()> {
        match self.guest.operation {
            Operation::Fence(barrier) => {
                self.asm.dbar(barrier);
                Ok(())
            }
            Operation::Cmpxchg => self.cmpxchg(),
            Operation::Cmpxchg8b => self.cmpxchg8b(),
            Operation::Cmpxchg16b => self.cmpxchg16b(),
            _ => self.rmw(),
        }
    }
}

impl<G> Translator<'_, G> {
    fn temp(&mut self) -> Result<Gpr> {
        self.free.split_off_first().copied().ok_or_else(|| self.too_few_scratch())
    }

    #[cold]
    fn too_few_scratch(&self) -> Error {
        error!(Operand, "{} scratch registers are too few", self.map.scratch.len())
            .with_help("seven are enough for any instruction")
    }

    /// Runs `step`, and then frees the scratch registers that it has taken.
    fn with_temps<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let free = self.free;
        let outcome = step(self);
        self.free = free;
        outcome
    }

    fn host(&self, register: Reg) -> Result<Gpr> {
        self.map.host(register)
    }

    /// A register with `source` in its low bits.
    fn fetch(&mut self, source: Operand) -> Result<Gpr> {
        match source {
            Operand::Low(register) => self.host(register),
            Operand::Immediate(0) => Ok(Gpr::ZERO),
            Operand::Immediate(value) => {
                let constant = self.temp()?;
                self.asm.li(constant, value);
                Ok(constant)
            }
            Operand::HighByte(register) => {
                let whole = self.host(register)?;
                let byte = self.temp()?;
                self.asm.srli_d(byte, whole, 8);
                Ok(byte)
            }
        }
    }

    /// Sets `rd` to `rj + value`.
    fn add_constant(&mut self, rd: Gpr, rj: Gpr, value: i64) -> Result<()> {
        if (-2048..2048).contains(&value) {
            self.asm.addi_d(rd, rj, value);
            return Ok(());
        }
        let constant = if rd == rj { self.with_temps(Self::temp)? } else { rd };
        self.asm.li(constant, value);
        if rj != Gpr::ZERO {
            self.asm.add_d(rd, rj, constant);
        }
        Ok(())
    }

    fn extend(&mut self, rd: Gpr, rj: Gpr, extension: Extension) {
        lower::extend(self.asm, rd, rj, self.width, extension);
    }

    /// Writes a part of a guest register, as x86 does: 32 bits clear the rest, and fewer keep it.
    fn write_back(&mut self, destination: Operand, value: Gpr) -> Result<()> {
        let (host, lsb) = match destination {
            Operand::Low(register) => (self.host(register)?, 0),
            Operand::HighByte(register) => (self.host(register)?, 8),
            Operand::Immediate(_) => {
                return Err(error!(Internal, "an immediate cannot be written"));
            }
        };
        match self.width {
            Width::W8 | Width::W16 => {
                self.asm.bstrins_d(host, value, lsb + self.width.bits() - 1, lsb)
            }
            _ => self.extend(host, value, Extension::Zero),
        }
        Ok(())
    }

    /// If the flags are deferred, copies `old` to the caller's register. It is already extended as
    /// asked.
    fn keep_old_for_deferred_flags(&mut self, old: Gpr) {
        if let Some((register, _)) = self.options.deferred {
            self.extend(register, old, Extension::Any);
        }
    }
}
