//! Intrinsics that stand for particular instructions: `llvm.loongarch.*`, and the rounding mode.

use super::one;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Type, Value};
use crate::isa::Opcode as O;

#[derive(Clone, Copy)]
pub(crate) enum Machine {
    Builtin { opcode: O, inputs: &'static [Type], result: Option<Type> },
    Breakpoint,
    ClearCache,
    GetRounding,
    SetRounding,
}

impl Machine {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        Some(match stem {
            b"debugtrap" => Self::Breakpoint,
            b"clear_cache" => Self::ClearCache,
            b"get.rounding" => Self::GetRounding,
            b"set.rounding" => Self::SetRounding,
            _ => Self::builtin(O::from_mnemonic(stem.strip_prefix(b"loongarch.")?)?)?,
        })
    }

    /// The builtins that touch no register but their operands, and that a user's program may run.
    #[rustfmt::skip]
    fn builtin(opcode: O) -> Option<Self> {
        const INT: Type = Type::I32;
        let (inputs, result): (&[Type], _) = match opcode {
            O::DBAR | O::IBAR | O::BREAK => (&[INT], None),
            O::CPUCFG | O::MOVFCSR2GR => (&[INT], Some(INT)),
            O::MOVGR2FCSR => (&[INT, INT], None),
            O::ASRTLE_D | O::ASRTGT_D => (&[Type::I64, Type::I64], None),
            O::CRC_W_B_W | O::CRC_W_H_W | O::CRC_W_W_W
            | O::CRCC_W_B_W | O::CRCC_W_H_W | O::CRCC_W_W_W => (&[INT, INT], Some(INT)),
            O::CRC_W_D_W | O::CRCC_W_D_W => (&[Type::I64, INT], Some(INT)),
            O::FRECIPE_S | O::FRSQRTE_S => (&[Type::F32], Some(Type::F32)),
            O::FRECIPE_D | O::FRSQRTE_D => (&[Type::F64], Some(Type::F64)),
            _ => return None,
        };
        Some(Self::Builtin { opcode, inputs, result })
    }

    /// `None` if the arguments are wrong.
    pub(super) fn expand(self, builder: &mut Builder, arguments: &[Value]) -> Option<Parts> {
        let inputs: &[Type] = match self {
            Self::Builtin { inputs, .. } => inputs,
            Self::Breakpoint | Self::GetRounding => &[],
            Self::ClearCache => &[Type::PTR, Type::PTR],
            Self::SetRounding => &[Type::I32],
        };
        if !builder.are_of_types(arguments, inputs.iter().copied()) {
            return None;
        }
        match self {
            Self::Builtin { opcode, result, .. } => {
                return Some(builder.machine_op(opcode, arguments, result));
            }
            Self::GetRounding => return one(builder.rounding_mode()),
            Self::SetRounding => builder.set_rounding_mode(arguments[0]),
            Self::Breakpoint => builder.breakpoint(),
            Self::ClearCache => builder.clear_cache(arguments[0], arguments[1]),
        }
        Some(Parts::new())
    }
}
