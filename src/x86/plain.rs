//! The moves that stand among the atomics of a run.

use iced_x86::{Code, Mnemonic, OpKind};

use super::Reg;
use super::operand::{Address, Operand, memory_width};
use crate::atomic::{Extension, Width};

/// An instruction that only copies, and so changes no flag.
#[derive(Clone, Copy)]
pub(super) enum Plain {
    /// Reads `from.1` bits, extends them, and writes `to.1` bits to a register.
    Copy {
        to: (Operand, Width),
        from: (Source, Width),
        extension: Extension,
    },
    Store {
        to: Address,
        from: Operand,
        width: Width,
    },
    Push(Operand),
    Pop(Reg),
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Operand(Operand),
    Memory(Address),
    /// The address itself, as in `lea`.
    Address(Address),
}

impl Plain {
    pub(super) fn of(decoded: &iced_x86::Instruction) -> Option<Self> {
        match decoded.mnemonic() {
            // With a REX prefix it may be `xchg r8, rax`, on which the decoders and the CPUs differ.
            Mnemonic::Pause if decoded.len() == 2 => Some(Self::Nothing),
            Mnemonic::Nop | Mnemonic::Endbr64 => Some(Self::Nothing),
            // `movnti` asks for less order than a plain store has.
            Mnemonic::Mov | Mnemonic::Movnti if decoded.op0_kind() == OpKind::Memory => {
                let width = memory_width(decoded)?;
                Some(Self::Store { to: Address::of(decoded), from: operand(decoded, 1)?, width })
            }
            Mnemonic::Mov | Mnemonic::Movzx | Mnemonic::Lea => copy(decoded, Extension::Zero),
            Mnemonic::Movsx | Mnemonic::Movsxd => copy(decoded, Extension::Sign),
            _ => match decoded.code() {
                Code::Push_r64 | Code::Pushq_imm8 | Code::Pushq_imm32 => {
                    operand(decoded, 0).map(Self::Push)
                }
                Code::Pop_r64 => Reg::around(decoded.op0_register()).map(Self::Pop),
                _ => None,
            },
        }
    }
}

fn copy(decoded: &iced_x86::Instruction, extension: Extension) -> Option<Plain> {
    let width = register_width(decoded, 0)?;
    let from = match decoded.op1_kind() {
        OpKind::Memory if decoded.mnemonic() == Mnemonic::Lea => {
            (Source::Address(Address { segment: None, ..Address::of(decoded) }), width)
        }
        OpKind::Memory => (Source::Memory(Address::of(decoded)), memory_width(decoded)?),
        OpKind::Register => (Source::Operand(operand(decoded, 1)?), register_width(decoded, 1)?),
        _ => (Source::Operand(operand(decoded, 1)?), width),
    };
    Some(Plain::Copy { to: (operand(decoded, 0)?, width), from, extension })
}

/// A general register or a constant.
fn operand(decoded: &iced_x86::Instruction, index: u32) -> Option<Operand> {
    match decoded.op_kind(index) {
        OpKind::Register => Operand::register(decoded.op_register(index)),
        _ => decoded.try_immediate(index).ok().map(|bits| Operand::Immediate(bits as i64)),
    }
}

fn register_width(decoded: &iced_x86::Instruction, index: u32) -> Option<Width> {
    let part = decoded.op_register(index);
    let register = Reg::around(part)?;
    let wider = [Width::W16, Width::W32, Width::W64];
    Some(wider.into_iter().find(|&width| register.part(width) == part).unwrap_or(Width::W8))
}
