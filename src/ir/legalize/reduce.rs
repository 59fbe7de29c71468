//! Reductions: one scalar from all the lanes of a vector.

use super::{Extremum, Sign};
use crate::ir::{BinOp, Builder, Cast, Cond, Type, Value};

/// How [`Builder::reduce`] combines integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduction {
    /// Their sum, which wraps around.
    Add,
    /// Their product, which wraps around.
    Mul,
    /// The bits that all have.
    And,
    /// The bits that any has.
    Or,
    /// The bits that an odd number have.
    Xor,
    /// The least or the greatest.
    Extremum(Extremum, Sign),
}

impl Builder {
    /// Combines all the lanes of a vector of integers.
    pub fn reduce(&mut self, how: Reduction, vector: Value) -> Value {
        if !self.accepts_integers(&[vector]) {
            return vector;
        }
        let ty = self.ty(vector);
        if ty.lane() == Type::I1
            && let Some(bits) = Type::int(ty.lanes())
            && matches!(how, Reduction::And | Reduction::Or)
        {
            let bits = self.cast(Cast::Bitcast, vector, bits);
            return match how {
                Reduction::And => self.compare_with(Cond::Eq, bits, -1),
                _ => self.compare_with(Cond::Ne, bits, 0),
            };
        }
        self.reduce_by_halves(vector, &|this, a, b| match how {
            Reduction::Add => this.binary(BinOp::Add, a, b),
            Reduction::Mul => this.binary(BinOp::Mul, a, b),
            Reduction::And => this.binary(BinOp::And, a, b),
            Reduction::Or => this.binary(BinOp::Or, a, b),
            Reduction::Xor => this.binary(BinOp::Xor, a, b),
            Reduction::Extremum(which, sign) => this.extremum(which, sign, a, b),
        })
    }

    /// Combines the upper half of the lanes with the lower until one is left. `combine` takes vectors and
    /// scalars, and its order makes no difference.
    pub(crate) fn reduce_by_halves(
        &mut self,
        vector: Value,
        combine: &dyn Fn(&mut Self, Value, Value) -> Value,
    ) -> Value {
        let count = self.ty(vector).lanes();
        if count == 1 {
            return self.lane(vector, 0);
        }
        let lower = self.slice(vector, 0, count / 2);
        let upper = self.slice(vector, count / 2, count / 2);
        let halved = combine(self, lower, upper);
        let result = self.reduce_by_halves(halved, combine);
        if count.is_multiple_of(2) {
            return result;
        }
        let odd_lane = self.lane(vector, count - 1);
        combine(self, result, odd_lane)
    }

    /// Combines `start` with each lane in turn, as the rounding of floats demands.
    pub(crate) fn reduce_in_order(
        &mut self,
        start: Value,
        vector: Value,
        combine: impl Fn(&mut Self, Value, Value) -> Value,
    ) -> Value {
        (0..self.ty(vector).lanes()).fold(start, |so_far, index| {
            let lane = self.lane(vector, index);
            combine(self, so_far, lane)
        })
    }
}
