//! Atomics on floats. The machine moves only integers, and has no arithmetic on `fp128`.

use super::Extremum;
use super::format::QUAD;
use crate::atomic::{Atomic, Ordering, RmwOp, Width};
use crate::error::{Result, error};
use crate::ir::{Builder, Flag, FloatOp, Type, Value, Values};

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
        let bits = self.reinterpret(value, self.ty(value).as_int());
        self.aligned_atomic(store, &[address, bits], align);
    }

    /// A read-modify-write with an integer or a float of any precision. It yields the old value. With
    /// arithmetic on `fp128` it is a loop.
    pub(crate) fn atomic_rmw(
        &mut self,
        op: RmwOp,
        ordering: Ordering,
        address: Value,
        value: Value,
        align: u32,
    ) -> Result<Value> {
        let ty = self.ty(value);
        if op.is_float() && ty == QUAD {
            return self.quad_rmw(op, ordering, address, value, align);
        }
        let width = Width::from_bits(ty.bits())
            .ok_or_else(|| error!(InvalidIr, "no atomic works on `{ty}`"))?;
        let rmw = Atomic::rmw(op, width, ordering)?;
        let operand = if op.is_float() { value } else { self.reinterpret(value, ty.as_int()) };
        let old = self.aligned_atomic(rmw, &[address, operand], align)[0];
        Ok(self.reinterpret(old, ty))
    }

    /// Arithmetic on `fp128` is a call, which no LL/SC loop may hold. So it goes in a loop of
    /// compare-exchanges.
    fn quad_rmw(
        &mut self,
        op: RmwOp,
        ordering: Ordering,
        address: Value,
        value: Value,
        align: u32,
    ) -> Result<Value> {
        let first_load = Atomic::load(Width::W128, Ordering::Relaxed)?;
        let exchange = Atomic::cmpxchg(Width::W128, ordering, Ordering::Relaxed)?;
        let guess = self.stack_slot(16, 16);
        let retry = self.block(&[]);
        let done = self.block(&[]);
        let first_guess = self.atomic_load(first_load, QUAD, address, align);
        self.store(guess, first_guess, 16);
        self.jump(retry, &[]);

        self.switch_to(retry);
        let old = self.load(QUAD, guess, 16);
        let new = match op {
            RmwOp::FAdd => self.float_arithmetic(FloatOp::Add, &[old, value]),
            RmwOp::FSub => self.float_arithmetic(FloatOp::Sub, &[old, value]),
            RmwOp::FMax => self.float_arithmetic(FloatOp::MaxNum, &[old, value]),
            RmwOp::FMin => self.float_arithmetic(FloatOp::MinNum, &[old, value]),
            RmwOp::FMaximum => self.float_extremum(Extremum::Max, old, value),
            RmwOp::FMinimum => self.float_extremum(Extremum::Min, old, value),
            _ => {
                return Err(error!(
                    Unsupported,
                    "`atomicrmw {}` on `fp128` is not supported",
                    op.name()
                ));
            }
        };
        let outcome = self.atomic(exchange, &[address, old, new]);
        let found = outcome[0];
        let has_succeeded = outcome[1];
        self.store(guess, found, 16);
        self.branch(has_succeeded, (done, &[]), (retry, &[]));

        self.switch_to(done);
        Ok(old)
    }
}
