//! The intrinsics that copy and fill memory.

use super::{Call, Fault};
use crate::ir::legalize::{Area, Inlining, Transfer};
use crate::ir::{Access, Builder, Type};

#[derive(Clone, Copy)]
pub(crate) enum Memory {
    Copy(Inlining),
    Move,
    Set(Inlining),
}

impl Memory {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        Some(match stem {
            b"memcpy" => Self::Copy(Inlining::IfShort),
            b"memcpy.inline" => Self::Copy(Inlining::Always),
            b"memmove" => Self::Move,
            b"memset" => Self::Set(Inlining::IfShort),
            b"memset.inline" => Self::Set(Inlining::Always),
            _ => return None,
        })
    }

    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Result<(), Fault> {
        let &[to, from, len, is_volatile] = call.arguments else {
            return Err(Fault::WrongArguments);
        };
        let [to_param, from_param, ..] = call.params else { return Err(Fault::WrongArguments) };
        let from_type = if let Self::Set(_) = self { Type::I8 } else { Type::PTR };
        if !builder.are_of_types(&[to, from], [Type::PTR, from_type])
            || builder.ty(len) != builder.ty(len).lane().as_int()
        {
            return Err(Fault::WrongArguments);
        }
        let is_volatile = builder.function.constant(is_volatile) != Some(0);
        let area = |address, align_log2: u8| Area {
            address,
            access: Access::new(1 << align_log2, is_volatile),
        };
        let (transfer, inlining) = match self {
            Self::Copy(inlining) => (Transfer::Copy(area(from, from_param.align_log2)), inlining),
            Self::Move => (Transfer::Move(area(from, from_param.align_log2)), Inlining::IfShort),
            Self::Set(inlining) => (Transfer::Set(from), inlining),
        };
        builder
            .transfer(area(to, to_param.align_log2), transfer, len, inlining)
            .map_err(|_| Fault::CannotInline)
    }
}
