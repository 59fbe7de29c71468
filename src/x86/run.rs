//! Several instructions, translated together so that they keep x86's order.

use alloc::vec::Vec;
use core::fmt;

use super::instruction::{self, Instruction, LFENCE, Operation, SFENCE};
use super::operand::Address;
use super::plain::{Plain, Source};
use super::{Flags, Options, Reg, RegisterMap, Translation, listing, translate};
use crate::emit::Assembler;
use crate::error::{Result, error};
use crate::lower::tso::{self, Access};

/// Instructions with no jump among them: atomics, and the moves between general registers, constants and memory.
///
/// Its translation has the barriers of [`tso::place`], so any run or atomic may come before it and after it.
///
/// ```
/// use loongasm::emit::Assembler;
/// use loongasm::isa::{Cpu, Gpr};
/// use loongasm::x86::{Options, Reg, RegisterMap, Run};
///
/// // push rbx; mov eax, [rdi]; mov [rsi], eax
/// let run = Run::decode(&[0x53, 0x8b, 0x07, 0x89, 0x06], 0x40_1000)?.private(Reg::RSP);
/// let guest = [Reg::RAX, Reg::RBX, Reg::RSP, Reg::RSI, Reg::RDI];
/// let host = [Gpr::S0, Gpr::S1, Gpr::S2, Gpr::S3, Gpr::S4];
/// let map = guest.into_iter().zip(host).fold(RegisterMap::new(), |map, (guest, host)| map.guest(guest, host));
///
/// let mut asm = Assembler::new(Cpu::LA664);
/// let translations = run.translate(&mut asm, &map.scratch(&[Gpr::T0, Gpr::T1]), |_| Options::new())?;
/// let code = asm.finish()?;
/// // Two instructions for `push`, one for each move, and one barrier.
/// assert_eq!(code.words().len(), 5);
/// assert!(translations.iter().map(|it| it.rip()).eq([0x40_1000, 0x40_1001, 0x40_1003]));
/// # Ok::<(), loongasm::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Run {
    steps: Vec<(iced_x86::Instruction, Step)>,
    /// A bit for each base register of private memory.
    private: u16,
}

#[derive(Clone, Copy)]
enum Step {
    Atomic(Instruction),
    Plain(Plain),
}

impl Run {
    /// Decodes all of `bytes`, which the guest has at the address `rip`. An instruction of another kind fails
    /// with [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn decode(bytes: &[u8], rip: u64) -> Result<Self> {
        let mut steps = Vec::new();
        let mut offset = 0;
        while offset < bytes.len() {
            let decoded = instruction::decode(&bytes[offset..], rip.wrapping_add(offset as u64));
            let step = decoded.and_then(|decoded| Ok((decoded, Step::of(&decoded)?)));
            let step = step.map_err(|error| error.about(format_args!("at byte {offset}")))?;
            offset += step.0.len();
            steps.push(step);
        }
        Ok(Self { steps, private: 0 })
    }

    /// Promises that no other thread accesses what plain moves reach from `base`, so that they need no barriers.
    /// With `rsp` that covers `push` and `pop` too. It is wrong for a local whose address goes to another thread.
    /// The promise is for the whole run, even after an instruction that changes `base`.
    pub fn private(self, base: Reg) -> Self {
        Self { private: self.private | 1 << base.number(), ..self }
    }

    /// How many instructions it has.
    pub fn instruction_count(&self) -> usize {
        self.steps.len()
    }

    /// Its locked instructions and fences.
    pub fn atomics(&self) -> impl Iterator<Item = &Instruction> {
        self.steps.iter().filter_map(|(_, step)| match step {
            Step::Atomic(atomic) => Some(atomic),
            Step::Plain(_) => None,
        })
    }

    /// Appends code that does the same, and returns the translation of each instruction. On an error it appends
    /// nothing.
    ///
    /// `options` is asked about each of the [`atomics`](Self::atomics). A flag that a later one reads is always
    /// computed.
    ///
    /// The translations' [labels](Translation::labels) cover all of the code, barriers too, but only the first is a
    /// way in. Whatever handles a fault, or an access that [crosses](Options::unaligned), leaves the run in its
    /// middle. So it must start with `dbar 0x10`, and have another after any access that it makes for the guest.
    pub fn translate(
        &self,
        asm: &mut Assembler,
        map: &RegisterMap<'_>,
        mut options: impl FnMut(&Instruction) -> Options,
    ) -> Result<Vec<Translation>> {
        let accesses = Vec::from_iter(self.steps.iter().map(|&(_, step)| self.access(step)));
        let mut barriers = tso::place(&accesses).into_iter().peekable();
        let mut fence_before = |asm: &mut Assembler, index: usize| {
            if let Some((_, barrier)) = barriers.next_if(|&(place, _)| place == index) {
                asm.dbar(barrier);
            }
        };
        let read_later = self.flags_read_later();
        asm.all_or_nothing(|asm| {
            let mut translations = Vec::with_capacity(self.steps.len());
            for (index, (decoded, step)) in self.steps.iter().enumerate() {
                let start = asm.here();
                fence_before(asm, index);
                if asm.keeps_comments() && !matches!(step, Step::Plain(Plain::Nothing)) {
                    asm.comment(listing::text(decoded));
                }
                let translation = match step {
                    Step::Atomic(atomic) => {
                        let options = options(atomic)
                            .also_live(read_later[index] & atomic.defined_flags())
                            .map_err(|error| error.about(format_args!("`{atomic}`")))?;
                        atomic.translate(asm, map, options)?
                    }
                    &Step::Plain(plain) => translate::plain(plain, decoded.ip(), asm, map)
                        .map_err(|error| {
                            error.about(format_args!("`{}`", listing::text(decoded)))
                        })?,
                };
                if index + 1 == self.steps.len() {
                    fence_before(asm, self.steps.len());
                }
                translations.push(translation.spanning(start, asm.here()));
            }
            Ok(translations)
        })
    }

    /// For each instruction, the flags that later ones of the run read from it.
    fn flags_read_later(&self) -> Vec<Flags> {
        let mut read = Flags::NONE;
        let mut by_step = alloc::vec![Flags::NONE; self.steps.len()];
        for (flags, (_, step)) in by_step.iter_mut().zip(&self.steps).rev() {
            *flags = read;
            if let Step::Atomic(atomic) = step {
                read = read.without(atomic.defined_flags()) | atomic.used_flags();
            }
        }
        by_step
    }

    fn access(&self, step: Step) -> Access {
        let is_private = |base: Reg| self.private >> base.number() & 1 == 1;
        let at = |address: Address, access| match address.base {
            Some(base) if address.segment.is_none() && is_private(base) => Access::Private,
            _ => access,
        };
        match step {
            Step::Atomic(atomic) => match atomic.operation {
                Operation::Fence(LFENCE) => Access::LoadFence,
                Operation::Fence(SFENCE) => Access::StoreFence,
                _ => Access::Locked,
            },
            Step::Plain(Plain::Copy { from: (Source::Memory(address), _), .. }) => {
                at(address, Access::Load)
            }
            Step::Plain(Plain::Store { to, .. }) => at(to, Access::Store),
            Step::Plain(Plain::Push(_)) if !is_private(Reg::RSP) => Access::Store,
            Step::Plain(Plain::Pop(_)) if !is_private(Reg::RSP) => Access::Load,
            Step::Plain(_) => Access::Private,
        }
    }
}

impl Step {
    fn of(decoded: &iced_x86::Instruction) -> Result<Self> {
        let step = Instruction::of(decoded).map(Self::Atomic);
        step.or_else(|| Plain::of(decoded).map(Self::Plain)).ok_or_else(|| {
            error!(Unsupported, "`{}` is neither atomic nor a plain move", listing::text(decoded)).with_help(
                "a run has atomics, fences, `nop`, `lea`, and `mov`, `movzx`, `movsx`, `push` and `pop` of general registers and constants, with one access at most",
            )
        })
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.steps.iter().map(|(decoded, _)| listing::text(decoded)))
            .finish()
    }
}
