//! `llvm.masked.*`.

use super::{Call, Fault};
use crate::ir::legalize::{Parts, Spread};
use crate::ir::{Builder, Type, Value};

#[derive(Clone, Copy)]
pub(crate) struct Masked {
    spread: fn(Value) -> Spread,
    is_store: bool,
}

impl Masked {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        let (spread, is_store): (fn(Value) -> Spread, bool) = match stem.strip_prefix(b"masked.")? {
            b"load" => (Spread::Consecutive, false),
            b"store" => (Spread::Consecutive, true),
            b"expandload" => (Spread::Compressed, false),
            b"compressstore" => (Spread::Compressed, true),
            b"gather" => (Spread::Scattered, false),
            b"scatter" => (Spread::Scattered, true),
            _ => return None,
        };
        Some(Self { spread, is_store })
    }

    /// A load takes the address, the mask and the other lanes, and a store the vector, the address and the
    /// mask. The alignment is the address's attribute, or in IR before LLVM 22 an argument after it.
    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Result<Parts, Fault> {
        let (vector, address, stated_align, mask) = match (self.is_store, call.arguments) {
            (false, &[address, mask, vector]) | (true, &[vector, address, mask]) => {
                (vector, address, None, mask)
            }
            (false, &[address, align, mask, vector]) | (true, &[vector, address, align, mask]) => {
                (vector, address, builder.function.constant(align), mask)
            }
            _ => return Err(Fault::WrongArguments),
        };
        let ty = builder.ty(vector);
        let spread = (self.spread)(address);
        let address_type =
            if let Spread::Scattered(_) = spread { ty.with_lane(Type::PTR) } else { Type::PTR };
        if !ty.is_vector()
            || call.params.len() != call.arguments.len()
            || !builder.are_of_types(&[address, mask], [address_type, ty.with_lane(Type::I1)])
        {
            return Err(Fault::WrongArguments);
        }
        if !ty.lane_bits().is_multiple_of(8) {
            return Err(Fault::PartialBytes);
        }
        let align = match stated_align {
            Some(align) => 1 << align.max(1).trailing_zeros().min(4),
            // The address is the first argument of a load, and the second of a store.
            None => 1 << call.params[usize::from(self.is_store)].align_log2,
        };
        if self.is_store {
            builder.masked_store(spread, align, mask, vector);
            return Ok(Parts::new());
        }
        Ok(Parts::from_slice(&[builder.masked_load(spread, align, mask, vector)]))
    }
}
