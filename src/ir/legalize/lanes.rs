//! Vectors: taking them apart and putting them together.

use crate::ir::function::Def;
use crate::ir::{Builder, LaneOp, MAX_LANES, Op, Pick, Span, Type, Value, VectorOp};

use super::Parts;

impl Builder {
    /// The vector that has these scalars as its lanes.
    ///
    /// ```
    /// use loongasm::ir::{BinOp, Builder, Interpreter, Module, Reduction, Signature, Type};
    /// use loongasm::module::Binding;
    ///
    /// // The sum of `x * (p[3], p[2], p[1], p[0])`, and of 1 to 4.
    /// let mut b = Builder::new(Signature::new().param(Type::PTR).param(Type::I32).result(Type::I32));
    /// let &[p, x] = b.params(b.entry()) else { unreachable!() };
    /// let words = b.load(Type::I32.vector(4).unwrap(), p, 4);
    /// let reversed = b.shuffle(words, words, &[3, 2, 1, 0]);
    /// let factors = b.splat(x, 4);
    /// let products = b.binary(BinOp::Mul, reversed, factors);
    /// let steps = [1, 2, 3, 4].map(|step| b.constant(Type::I32, step));
    /// let steps = b.vector(&steps);
    /// let terms = b.binary(BinOp::Add, products, steps);
    /// let sum = b.reduce(Reduction::Add, terms);
    /// b.ret(&[sum]);
    ///
    /// let mut module = Module::new();
    /// let f = module.global("f");
    /// module.define_function(f, Binding::Global, b)?;
    /// let mut interpreter = Interpreter::new(&module)?;
    /// let p = interpreter.allocate(&[1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0])?;
    /// assert_eq!(interpreter.call("f", &[p.into(), 100])?, [1010]);
    /// # Ok::<(), loongasm::Error>(())
    /// ```
    pub fn vector(&mut self, lanes: &[Value]) -> Value {
        let lane = lanes.first().map_or(Type::I64, |&first| self.ty(first));
        let ty = u32::try_from(lanes.len()).ok().and_then(|count| lane.vector(count));
        let are_valid = |this: &Self| ty.is_some() && lanes.iter().all(|&it| this.ty(it) == lane);
        let is_accepted =
            self.accepts(lanes, are_valid, "a vector needs from 1 to 1,024 scalars of one type");
        match ty {
            Some(ty) if is_accepted && lanes.iter().all(|&it| self.function.is_blockless(it)) => {
                self.constant_vector(ty, lanes.iter().copied())
            }
            Some(ty) => self.compute(Op::Vector(VectorOp::Build), lanes.iter().copied(), ty),
            None => self.undefined(lane),
        }
    }

    /// The vector that has `scalar` in each of its lanes.
    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        // One lane too many is as wrong as any more.
        self.vector(&Parts::from_elem(scalar, lanes.min(MAX_LANES + 1) as usize))
    }

    /// The lane whose number is the integer `index`. One that is out of range gives some value.
    pub fn extract_lane(&mut self, vector: Value, index: Value) -> Value {
        self.compute(Op::Vector(VectorOp::Extract), [vector, index], self.ty(vector).lane())
    }

    /// `vector` with `scalar` in the lane whose number is `index`. One that is out of range gives some value.
    pub fn insert_lane(&mut self, vector: Value, scalar: Value, index: Value) -> Value {
        self.compute(Op::Vector(VectorOp::Insert), [vector, scalar, index], self.ty(vector))
    }

    /// The vector of the lanes that `picks` number. The numbers count on from `a`'s lanes into `b`'s.
    pub fn shuffle(&mut self, a: Value, b: Value, picks: &[u32]) -> Value {
        let ty = self.ty(a);
        let are_valid = |this: &Self| {
            ty.is_vector()
                && this.ty(b) == ty
                && (1..=MAX_LANES as usize).contains(&picks.len())
                && picks.iter().all(|&pick| pick < 2 * ty.lanes())
        };
        if !self.accepts(&[a, b], are_valid, "a shuffle picks lanes of two vectors of one type") {
            return a;
        }
        self.pick_lanes(a, b, picks.iter().map(|&pick| Some(pick as u16)))
    }

    /// As [`shuffle`](Self::shuffle), for a caller that has checked the picks.
    pub(crate) fn pick_lanes(
        &mut self,
        a: Value,
        b: Value,
        picks: impl IntoIterator<Item = Pick>,
    ) -> Value {
        let picks = Span::append(&mut self.function.picks, picks);
        self.compute(Op::Shuffle(picks), [a, b], self.ty(a).with_lanes(picks.len() as u32))
    }

    /// `count` lanes of `vector`, from the lane `first` on. Those beyond its end may be anything.
    pub(crate) fn slice(&mut self, vector: Value, first: u32, count: u32) -> Value {
        let end = self.ty(vector).lanes();
        let picks = (first..first + count).map(|lane| (lane < end).then_some(lane as u16));
        self.pick_lanes(vector, vector, picks)
    }

    pub(crate) fn undefined(&mut self, ty: Type) -> Value {
        self.value(ty, Def::Undefined)
    }

    /// One lane of a vector. A scalar stands for itself in every lane.
    pub(crate) fn lane(&mut self, value: Value, index: u32) -> Value {
        match self.function.def(value) {
            _ if !self.ty(value).is_vector() => value,
            Def::Lanes(lanes) => self.function.lanes[(lanes.start + index) as usize],
            _ => {
                let index = self.constant(Type::I32, index.into());
                self.extract_lane(value, index)
            }
        }
    }

    /// `value` in the shape of `ty`: a scalar is repeated if that is a vector.
    pub(crate) fn spread_like(&mut self, value: Value, ty: Type) -> Value {
        if ty.is_vector() && !self.ty(value).is_vector() {
            self.splat(value, ty.lanes())
        } else {
            value
        }
    }

    /// The vector 0, 1, 2 and so on.
    pub(crate) fn lane_numbers(&mut self, ty: Type) -> Value {
        let numbers: Parts =
            (0..ty.lanes()).map(|lane| self.constant(ty.lane(), lane.into())).collect();
        self.vector(&numbers)
    }

    /// What `compute` makes of each lane of `operands`. If those are all scalars, so is the result.
    pub(crate) fn each_lane(
        &mut self,
        operands: &[Value],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        self.each_lane_of_many(operands, |this, lanes| Parts::from_slice(&[compute(this, lanes)]))
            [0]
    }

    /// As [`each_lane`](Self::each_lane), for an operation with any number of results.
    pub(crate) fn each_lane_of_many(
        &mut self,
        operands: &[Value],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Parts,
    ) -> Parts {
        let Some(ty) = operands.iter().map(|&operand| self.ty(operand)).find(|ty| ty.is_vector())
        else {
            return compute(self, operands);
        };
        let mut by_result = alloc::vec::Vec::new();
        for index in 0..ty.lanes() {
            let lanes: Parts = operands.iter().map(|&operand| self.lane(operand, index)).collect();
            let results = compute(self, &lanes);
            by_result.resize(results.len(), Parts::new());
            by_result.iter_mut().zip(results).for_each(|(lanes, result)| lanes.push(result));
        }
        by_result.iter().map(|lanes| self.vector(lanes)).collect()
    }

    pub(super) fn lane_op(&mut self, op: LaneOp, operands: &[Value]) -> Value {
        let op = Op::Vector(VectorOp::Lanewise(op));
        self.compute(op, operands.iter().copied(), self.ty(operands[0]))
    }
}
