//! Intrinsics on the state of the processor: breakpoints, the instruction cache and the rounding mode.

use super::one;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Type, Value};

#[derive(Clone, Copy)]
pub(crate) enum Machine {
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
            b"get.rounding" | b"flt.rounds" => Self::GetRounding,
            b"set.rounding" => Self::SetRounding,
            _ => return None,
        })
    }

    /// `None` if the arguments are wrong.
    pub(super) fn expand(self, builder: &mut Builder, arguments: &[Value]) -> Option<Parts> {
        let inputs: &[Type] = match self {
            Self::Breakpoint | Self::GetRounding => &[],
            Self::ClearCache => &[Type::PTR, Type::PTR],
            Self::SetRounding => &[Type::I32],
        };
        if !builder.are_of_types(arguments, inputs.iter().copied()) {
            return None;
        }
        match self {
            Self::GetRounding => return one(builder.rounding_mode()),
            Self::SetRounding => builder.set_rounding_mode(arguments[0]),
            Self::Breakpoint => builder.breakpoint(),
            Self::ClearCache => builder.clear_cache(arguments[0], arguments[1]),
        }
        Some(Parts::new())
    }
}
