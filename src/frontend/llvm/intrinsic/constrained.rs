//! `llvm.experimental.constrained.*`: floating point whose exceptions and rounding mode the program sees.
//!
//! We never fold or move an operation, and instructions obey the mode in force. So these differ from the
//! ordinary ones only in that none is dropped, and that no spare lane raises an exception.

use super::float::Float;
use super::{Call, have_one_type};
use crate::frontend::llvm::float::{self, FloatCast};
use crate::frontend::llvm::keyword::float_condition;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Flag, FloatOp};

#[derive(Clone, Copy)]
pub(crate) enum Constrained {
    Arithmetic(FloatOp),
    Remainder,
    Compare { signals: bool },
    Convert(FloatCast),
    Function(Float),
}

impl Constrained {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        Some(match stem.strip_prefix(b"experimental.constrained.")? {
            b"fadd" => Self::Arithmetic(FloatOp::Add),
            b"fsub" => Self::Arithmetic(FloatOp::Sub),
            b"fmul" => Self::Arithmetic(FloatOp::Mul),
            b"fdiv" => Self::Arithmetic(FloatOp::Div),
            b"frem" => Self::Remainder,
            b"fcmp" => Self::Compare { signals: false },
            b"fcmps" => Self::Compare { signals: true },
            name if let Some(conversion) = FloatCast::named(name) => Self::Convert(conversion),
            name => Self::Function(Float::find(name)?),
        })
    }

    /// `None` if the arguments are wrong.
    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Option<Parts> {
        if !call.is_lanewise(*call.types.first()?) {
            return None;
        }
        let types = alloc::vec::Vec::from_iter(call.types.iter().map(|ty| ty.lane()));
        let first_inst = builder.function.insts.len();
        // Wrong arguments give no results, which the caller refuses.
        let results = builder.each_lane_of_many(call.arguments, |builder, arguments| {
            let call = Call { arguments, types: &types, result: call.result.lane(), ..call };
            self.on_scalars(builder, call).unwrap_or_default()
        });
        for inst in &mut builder.function.insts[first_inst..] {
            inst.promises = inst.promises.with(Flag::Strict);
        }
        Some(results)
    }

    fn on_scalars(self, builder: &mut Builder, call: Call<'_>) -> Option<Parts> {
        let ty = call.types[0];
        let are_floats = ty.is_float() && have_one_type(builder, call.arguments);
        super::one(match (self, call.arguments) {
            (Self::Function(function), _) => return function.expand(builder, call),
            (Self::Convert(conversion), &[value]) if conversion.takes(ty, call.result) => {
                let result = call.result.scalar()?;
                match conversion {
                    FloatCast::ToInteger(sign) => {
                        let value = float::computable(builder, ty, value);
                        builder.strict_float_to_integer(sign, value, result)
                    }
                    _ => conversion.apply(builder, value, [ty, call.result], result),
                }
            }
            _ if !are_floats => return None,
            (Self::Arithmetic(op), pair @ [_, _]) => float::arithmetic(builder, op, ty, pair),
            (Self::Remainder, pair @ [_, _]) => float::remainder(builder, ty, pair),
            (Self::Compare { signals: false }, &[a, b]) => {
                float::comparison(builder, float_condition(call.note)?, ty, [a, b])
            }
            (Self::Compare { signals: true }, &[a, b]) => {
                let [a, b] = [a, b].map(|operand| float::computable(builder, ty, operand));
                builder.signaling_comparison(float_condition(call.note)?, a, b)
            }
            _ => return None,
        })
    }
}
