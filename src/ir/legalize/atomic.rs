//! Atomics on floats. The machine moves only integers, and computes only with `float` and `double`.

use super::Extremum;
use crate::atomic::{Atomic, Ordering, RmwOp, Width};
use crate::error::{Result, error};
use crate::ir::{Builder, Flag, Float16, FloatOp, Type, Value, Values, value_type};

impl Builder {
    /// As [`atomic`](Self::atomic), at an address that is a multiple of `align`. That is less than the
    /// operation's size only in a specification, which is never compiled.
    pub(crate) fn aligned_atomic(
        &mut self,
        atomic: Atomic,
        operands: &[Value],
        align: u32,
    ) -> Values {
        let results = self.atomic(atomic, operands);
        let promises = self.promises();
        promises.align_log2 = align.ilog2() as u8;
        if align < atomic.width.bits() / 8 {
            *promises = promises.with(Flag::Underaligned);
        }
        results
    }

    /// Loads an integer or a float of the operation's width.
    pub(crate) fn atomic_load(
        &mut self,
        load: Atomic,
        ty: Type,
        address: Value,
        align: u32,
    ) -> Value {
        let bits = self.aligned_atomic(load, &[address], align)[0];
        self.reinterpret(bits, ty)
    }

    /// Stores an integer or a float of the operation's width.
    pub(crate) fn atomic_store(&mut self, store: Atomic, address: Value, value: Value, align: u32) {
        let bits = self.reinterpret(value, value_type(store));
        self.aligned_atomic(store, &[address, bits], align);
    }

    /// A read-modify-write with an integer, or a float or vector of any precision. It yields the old
    /// value. `float16` tells what an `i16` stands for. With arithmetic that the machine lacks it is a loop.
    pub(crate) fn atomic_rmw(
        &mut self,
        (op, ordering): (RmwOp, Ordering),
        address: Value,
        (value, float16): (Value, Option<Float16>),
        align: u32,
    ) -> Result<Value> {
        let ty = self.ty(value);
        let width = Width::from_bits(ty.bits())
            .ok_or_else(|| error!(InvalidIr, "no atomic works on `{ty}`"))?;
        if op.is_float() && ty != Type::F32 && ty != Type::F64 {
            return self.rmw_loop(width, ordering, (address, align), |this, old| {
                let old = this.reinterpret(old, ty);
                this.in_wider_float(float16, &[old, value], |this, pair| this.float_rmw(op, pair))
            });
        }
        let rmw = Atomic::rmw(op, width, ordering)?;
        let operand = self.reinterpret(value, value_type(rmw));
        let old = self.aligned_atomic(rmw, &[address, operand], align)[0];
        Ok(self.reinterpret(old, ty))
    }

    /// Arithmetic on `fp128` is a call, which no LL/SC loop may hold, and that on other such floats is
    /// long. So `update` goes in a loop of compare-exchanges. The result has the type of what it yields.
    fn rmw_loop(
        &mut self,
        width: Width,
        ordering: Ordering,
        (address, align): (Value, u32),
        update: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Result<Value> {
        let first_load = Atomic::load(width, Ordering::Relaxed)?;
        let exchange = Atomic::cmpxchg(width, ordering, Ordering::Relaxed)?;
        let bits = value_type(exchange);
        let guess = self.stack_slot(16, 16);
        let retry = self.block(&[]);
        let done = self.block(&[]);
        let first_guess = self.atomic_load(first_load, bits, address, align);
        self.store(guess, first_guess, 16);
        self.jump(retry, &[]);

        self.switch_to(retry);
        let old = self.load(bits, guess, 16);
        let new = update(self, old);
        let new_bits = self.reinterpret(new, bits);
        let outcome = self.atomic(exchange, &[address, old, new_bits]);
        let found = outcome[0];
        let has_succeeded = outcome[1];
        self.store(guess, found, 16);
        self.branch(has_succeeded, (done, &[]), (retry, &[]));

        self.switch_to(done);
        Ok(self.reinterpret(old, self.ty(new)))
    }

    /// What an operation on floats makes of the old value and its operand.
    fn float_rmw(&mut self, op: RmwOp, pair: &[Value]) -> Value {
        match op {
            RmwOp::FAdd => self.float_arithmetic(FloatOp::Add, pair),
            RmwOp::FSub => self.float_arithmetic(FloatOp::Sub, pair),
            RmwOp::FMax => self.float_arithmetic(FloatOp::MaxNum, pair),
            RmwOp::FMin => self.float_arithmetic(FloatOp::MinNum, pair),
            RmwOp::FMaximum => self.float_extremum(Extremum::Max, pair[0], pair[1]),
            RmwOp::FMinimum => self.float_extremum(Extremum::Min, pair[0], pair[1]),
            _ => unreachable!("`{}` is no operation on floats", op.name()),
        }
    }
}
