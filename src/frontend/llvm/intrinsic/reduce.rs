//! `llvm.vector.reduce.*`.

use super::{Call, one};
use crate::frontend::llvm::float;
use crate::ir::legalize::Extremum::{Max, Min};
use crate::ir::legalize::Sign::{Signed, Unsigned};
use crate::ir::legalize::{Extremum, Parts};
use crate::ir::{Builder, FloatOp, Reduction};

#[derive(Clone, Copy)]
pub(crate) enum Reduce {
    Integers(Reduction),
    /// From a first value on, lane after lane.
    InOrder(FloatOp),
    /// A NaN loses.
    Number(FloatOp),
    /// A NaN wins.
    Extremum(Extremum),
}

impl Reduce {
    pub(super) fn find(stem: &[u8]) -> Option<Self> {
        Some(match stem.strip_prefix(b"vector.reduce.")? {
            b"add" => Self::Integers(Reduction::Add),
            b"mul" => Self::Integers(Reduction::Mul),
            b"and" => Self::Integers(Reduction::And),
            b"or" => Self::Integers(Reduction::Or),
            b"xor" => Self::Integers(Reduction::Xor),
            b"smax" => Self::Integers(Reduction::Extremum(Max, Signed)),
            b"smin" => Self::Integers(Reduction::Extremum(Min, Signed)),
            b"umax" => Self::Integers(Reduction::Extremum(Max, Unsigned)),
            b"umin" => Self::Integers(Reduction::Extremum(Min, Unsigned)),
            b"fadd" => Self::InOrder(FloatOp::Add),
            b"fmul" => Self::InOrder(FloatOp::Mul),
            b"fmax" => Self::Number(FloatOp::MaxNum),
            b"fmin" => Self::Number(FloatOp::MinNum),
            b"fmaximum" => Self::Extremum(Max),
            b"fminimum" => Self::Extremum(Min),
            _ => return None,
        })
    }

    /// `None` if the arguments are wrong.
    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Option<Parts> {
        let ty = *call.types.last().filter(|ty| ty.is_vector())?;
        let lane = ty.lane();
        one(match (self, call.arguments) {
            (Self::Integers(how), &[vector]) if lane.is_int() => builder.reduce(how, vector),
            _ if !lane.is_float() => return None,
            (Self::InOrder(op), &[start, vector]) if call.types[0] == lane => builder
                .reduce_in_order(start, vector, |it, a, b| {
                    float::arithmetic(it, op, lane, &[a, b])
                }),
            (Self::Number(op), &[vector]) => builder
                .reduce_by_halves(vector, &|it, a, b| float::arithmetic(it, op, lane, &[a, b])),
            (Self::Extremum(which), &[vector]) => {
                builder.reduce_by_halves(vector, &|builder, a, b| {
                    builder.in_wider_float(lane.float16(), &[a, b], |builder, pair| {
                        builder.each_lane(pair, |builder, it| {
                            builder.float_extremum(which, it[0], it[1])
                        })
                    })
                })
            }
            _ => return None,
        })
    }
}
