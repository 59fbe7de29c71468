//! An atomic instruction of x86-64, decoded.

use alloc::format;
use core::fmt;

use iced_x86::{Decoder, DecoderError, DecoderOptions, Mnemonic, OpKind};

use super::operand::{Address, Operand, memory_width};
use super::{Flags, listing};
use crate::atomic::Width;
use crate::error::{Result, error};
use crate::isa::Barrier;

// x86's fences order uncached and write-combining memory too, so each is a completion barrier.
const MFENCE: Barrier = Barrier::COMPLETION;
pub(super) const LFENCE: Barrier = Barrier::ACQUIRE.completing();
pub(super) const SFENCE: Barrier = Barrier::RELEASE.completing();

/// A locked instruction, an `xchg` with memory, or a fence. It prints in Intel's syntax.
#[derive(Clone, Copy)]
pub struct Instruction {
    decoded: iced_x86::Instruction,
    pub(super) operation: Operation,
    /// The size of the access. A fence has none, and its width means nothing.
    pub(super) width: Width,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Add,
    Adc,
    Sub,
    Sbb,
    And,
    Or,
    Xor,
    Inc,
    Dec,
    Neg,
    Not,
    Xadd,
    Xchg,
    Bts,
    Btr,
    Btc,
    Cmpxchg,
    Cmpxchg8b,
    Cmpxchg16b,
    Fence(Barrier),
}

impl Instruction {
    /// Decodes the instruction that `bytes` start with, which the guest has at the address `rip`.
    ///
    /// One that is valid but not atomic fails with [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn decode(bytes: &[u8], rip: u64) -> Result<Self> {
        let decoded = decode(bytes, rip)?;
        Self::of(&decoded).ok_or_else(|| {
            error!(Unsupported, "`{}` is not atomic", listing::text(&decoded)).with_help(
                "only LOCK instructions, `xchg` with memory and fences are translated alone; a run, as with `--tso`, also takes moves",
            )
        })
    }

    #[inline]
    pub(super) fn of(decoded: &iced_x86::Instruction) -> Option<Self> {
        let operation = match decoded.mnemonic() {
            Mnemonic::Mfence => Operation::Fence(MFENCE),
            Mnemonic::Lfence => Operation::Fence(LFENCE),
            Mnemonic::Sfence => Operation::Fence(SFENCE),
            Mnemonic::Xchg if decoded.op0_kind() == OpKind::Memory => Operation::Xchg,
            mnemonic if decoded.has_lock_prefix() => Operation::locked(mnemonic)?,
            _ => return None,
        };
        let width = memory_width(decoded).unwrap_or(Width::W64);
        Some(Self { decoded: *decoded, operation, width })
    }

    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.decoded.len()
    }

    /// Its address in the guest.
    pub fn rip(&self) -> u64 {
        self.decoded.ip()
    }

    /// The size of its access, or `None` for a fence.
    pub fn width(&self) -> Option<Width> {
        (!matches!(self.operation, Operation::Fence(_))).then_some(self.width)
    }

    /// The flags to which it gives a defined value.
    pub fn defined_flags(&self) -> Flags {
        use Operation::*;
        match self.operation {
            Add | Adc | Sub | Sbb | Neg | Xadd | Cmpxchg => Flags::ALL,
            And | Or | Xor => Flags::ALL.without(Flags::AF),
            Inc | Dec => Flags::ALL.without(Flags::CF),
            Bts | Btr | Btc => Flags::CF,
            Cmpxchg8b | Cmpxchg16b => Flags::ZF,
            Not | Xchg | Fence(_) => Flags::NONE,
        }
    }

    /// The flags that it reads, whichever are live afterwards: CF for `adc` and `sbb`.
    pub fn used_flags(&self) -> Flags {
        if matches!(self.operation, Operation::Adc | Operation::Sbb) {
            Flags::CF
        } else {
            Flags::NONE
        }
    }

    /// Its mnemonic and the kinds of its operands: `lock add m32, imm`.
    pub fn form(&self) -> impl fmt::Display + use<> {
        let Self { decoded, operation, width } = *self;
        let name = format!("{:?}", decoded.mnemonic()).to_lowercase();
        let bits = width.bits();
        let lock = if operation == Operation::Xchg { "" } else { "lock " };
        match (decoded.op_count(), decoded.op1_kind()) {
            (0, _) => name,
            (1, _) => format!("{lock}{name} m{bits}"),
            (_, OpKind::Register) => format!("{lock}{name} m{bits}, r{bits}"),
            _ => format!("{lock}{name} m{bits}, imm"),
        }
    }

    /// The second operand, or the constant that is implied: 1 for `inc` and `dec`, and all ones for
    /// `not`.
    pub(super) fn source(&self) -> Operand {
        if let Some(register) = Operand::register(self.decoded.op1_register()) {
            return register;
        }
        Operand::Immediate(match self.operation {
            Operation::Inc | Operation::Dec => 1,
            Operation::Not => -1,
            _ => {
                let bits = self.decoded.try_immediate(1).unwrap_or(0) as i64;
                // Shifting to the top and back sign-extends it from the operation's width.
                let unused = 64u32.saturating_sub(self.width.bits());
                bits << unused >> unused
            }
        })
    }

    pub(super) fn address(&self) -> Address {
        Address::of(&self.decoded)
    }
}

/// The instruction, of any kind, that `bytes` start with.
#[inline]
pub(super) fn decode(bytes: &[u8], rip: u64) -> Result<iced_x86::Instruction> {
    let mut decoder = Decoder::with_ip(64, bytes, rip, DecoderOptions::NONE);
    let decoded = decoder.decode();
    match decoder.last_error() {
        DecoderError::None => Ok(decoded),
        DecoderError::NoMoreBytes => Err(error!(Syntax, "the bytes end within an x86-64 instruction")),
        _ => Err(error!(Syntax, "the bytes are no x86-64 instruction").with_help(
            "one has at most 15 bytes, and takes LOCK only if it is of some kinds that write memory",
        )),
    }
}

impl Operation {
    fn locked(mnemonic: Mnemonic) -> Option<Self> {
        Some(match mnemonic {
            Mnemonic::Add => Self::Add,
            Mnemonic::Adc => Self::Adc,
            Mnemonic::Sub => Self::Sub,
            Mnemonic::Sbb => Self::Sbb,
            Mnemonic::And => Self::And,
            Mnemonic::Or => Self::Or,
            Mnemonic::Xor => Self::Xor,
            Mnemonic::Inc => Self::Inc,
            Mnemonic::Dec => Self::Dec,
            Mnemonic::Neg => Self::Neg,
            Mnemonic::Not => Self::Not,
            Mnemonic::Xadd => Self::Xadd,
            Mnemonic::Bts => Self::Bts,
            Mnemonic::Btr => Self::Btr,
            Mnemonic::Btc => Self::Btc,
            Mnemonic::Cmpxchg => Self::Cmpxchg,
            Mnemonic::Cmpxchg8b => Self::Cmpxchg8b,
            Mnemonic::Cmpxchg16b => Self::Cmpxchg16b,
            _ => return None,
        })
    }

    pub(super) fn is_on_bit(self) -> bool {
        matches!(self, Self::Bts | Self::Btr | Self::Btc)
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&listing::text(&self.decoded))
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
