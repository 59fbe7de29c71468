//! The atomic instructions.
//!
//! `volatile` needs no record, since atomics are never dropped or merged. An operation whose scope is
//! narrower than the system's, or that is `unordered`, is treated as the stronger ordinary one.

use core::fmt;

use super::body::{Body, Typed};
use super::float::QUAD;
use super::lexer::Kind;
use super::parser::Parser;
use super::types::Ty;
use crate::atomic::{Atomic, Ordering, RmwOp, Width};
use crate::error::{Result, error};
use crate::ir::{Flag, FloatOp, Type, Value, Values};

impl Parser<'_> {
    /// An atomic instruction without operands, and nothing after it.
    pub(super) fn bare_atomic(mut self) -> Result<Atomic> {
        let keyword = self.word();
        if !matches!(keyword, b"atomicrmw" | b"cmpxchg" | b"load" | b"store" | b"fence") {
            return Err(self.expected("`atomicrmw`, `cmpxchg`, `load`, `store` or `fence`"));
        }
        let span = self.advance().span();
        let is_weak = keyword == b"cmpxchg" && self.eat_word("weak");
        let _ = (self.eat_word("atomic"), self.eat_word("volatile"));
        let atomic = match keyword {
            b"atomicrmw" => {
                let op = self.rmw_op()?;
                Atomic::rmw(op, self.rmw_type(op)?.2, self.ordering()?)
            }
            b"cmpxchg" => Atomic::any_cmpxchg(
                self.atomic_type()?.2,
                self.ordering()?,
                self.ordering()?,
                is_weak,
            ),
            b"load" => Atomic::load(self.atomic_type()?.2, self.access_ordering()?),
            b"store" => Atomic::store(self.atomic_type()?.2, self.access_ordering()?),
            _ => Atomic::fence(self.ordering()?),
        };
        self.expect_kind(Kind::End, "nothing more")?;
        atomic.map_err(|error| crate::Error::from(error).at(span))
    }

    fn rmw_op(&mut self) -> Result<RmwOp> {
        let found = RmwOp::ALL.iter().find(|op| op.name().as_bytes() == self.word());
        let op = *found.ok_or_else(|| {
            // Not `join`: on a list of constants, that takes LLVM's constraint elimination minutes.
            let names =
                fmt::from_fn(|f| RmwOp::ALL.iter().try_for_each(|op| write!(f, " {}", op.name())));
            self.expected("an operation").with_help(alloc::format!("the operations are:{names}"))
        })?;
        self.advance();
        Ok(op)
    }

    fn atomic_type(&mut self) -> Result<(Ty, Type, Width)> {
        let token = self.token;
        let (ty, scalar) = self.scalar_type()?;
        let width = Width::from_bits(scalar.bits());
        Ok((
            ty,
            scalar,
            width.ok_or_else(|| {
                self.unsupported(token, "atomics of other than 8, 16, 32, 64 or 128 bits are")
            })?,
        ))
    }

    fn rmw_type(&mut self, op: RmwOp) -> Result<(Ty, Type, Width)> {
        let span = self.token.span();
        let (ty, scalar, width) = self.atomic_type()?;
        if op != RmwOp::Xchg && op.is_float() != ty.is_float() {
            let wanted = if op.is_float() { "a floating-point type" } else { "an integer" };
            return Err(error!(InvalidIr, "`atomicrmw {}` works on {wanted}", op.name()).at(span));
        }
        Ok((ty, scalar, width))
    }

    /// Reads `syncscope("…")`, if it is next, and tells whether that is `singlethread`.
    fn is_single_threaded(&mut self) -> Result<bool> {
        if !self.eat_word("syncscope") {
            return Ok(false);
        }
        self.expect(b'(')?;
        let scope = self.expect_kind(Kind::String, "a scope")?;
        self.expect(b')').map(|()| scope.text == b"singlethread")
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.is_single_threaded()?;
        let ordering = match self.word() {
            b"monotonic" | b"relaxed" => Ordering::Relaxed,
            b"acquire" => Ordering::Acquire,
            b"release" => Ordering::Release,
            b"acq_rel" => Ordering::AcqRel,
            b"seq_cst" => Ordering::SeqCst,
            _ => {
                return Err(
                    self.expected("`monotonic`, `acquire`, `release`, `acq_rel` or `seq_cst`")
                );
            }
        };
        self.advance();
        Ok(ordering)
    }

    fn access_ordering(&mut self) -> Result<Ordering> {
        self.is_single_threaded()?;
        if self.eat_word("unordered") { Ok(Ordering::Relaxed) } else { self.ordering() }
    }
}

impl Body<'_, '_> {
    pub(super) fn atomic_load(&mut self) -> Result<Typed> {
        let (ty, scalar, width) = self.p.atomic_type()?;
        let address = self.next_address()?;
        let load = Atomic::load(width, self.p.access_ordering()?)?;
        let bits = self.access(load, &[address])?[0];
        Ok(Typed::scalar(ty, self.reinterpreted(bits, scalar)))
    }

    pub(super) fn atomic_store(&mut self) -> Result<Typed> {
        let (ty, scalar, width) = self.p.atomic_type()?;
        let value = self.value(ty)?;
        let address = self.next_address()?;
        let store = Atomic::store(width, self.p.access_ordering()?)?;
        let bits = self.reinterpreted(value, scalar.as_int());
        self.access(store, &[address, bits])?;
        Ok(Typed::void())
    }

    pub(super) fn atomicrmw(&mut self) -> Result<Typed> {
        self.p.eat_word("volatile");
        let op = self.p.rmw_op()?;
        let address = self.value_of_type(Ty::PTR)?;
        self.p.expect(b',')?;
        let (ty, scalar, width) = self.p.rmw_type(op)?;
        let value = self.value(ty)?;
        if op.is_float() && scalar == QUAD {
            return self.quad_loop(op, address, value).map(|old| Typed::scalar(ty, old));
        }
        let rmw = Atomic::rmw(op, width, self.p.ordering()?)?;
        let value = self.reinterpreted(value, if op.is_float() { scalar } else { scalar.as_int() });
        let old = self.access(rmw, &[address, value])?[0];
        Ok(Typed::scalar(ty, self.reinterpreted(old, scalar)))
    }

    /// The arithmetic of `fp128` is a call, which no LL/SC loop may hold. So it goes in a loop of
    /// compare-exchanges, and the rest of the block after that.
    fn quad_loop(&mut self, op: RmwOp, address: Value, value: Value) -> Result<Value> {
        let exchange = Atomic::cmpxchg(Width::W128, self.p.ordering()?, Ordering::Relaxed)?;
        let guess = self.b.stack_slot(16, 16);
        let [retry, done] = [(); 2].map(|()| self.b.block(&[]));
        let first = self.access(Atomic::load(Width::W128, Ordering::Relaxed)?, &[address])?[0];
        self.b.store(guess, first, 16);
        self.b.jump(retry, &[]);
        self.continue_in(retry);
        let old = self.b.load(QUAD, guess, 16);
        let new = match op {
            RmwOp::FAdd => self.arithmetic(FloatOp::Add, &[old, value]),
            RmwOp::FSub => self.arithmetic(FloatOp::Sub, &[old, value]),
            RmwOp::FMax => self.arithmetic(FloatOp::MaxNum, &[old, value]),
            RmwOp::FMin => self.arithmetic(FloatOp::MinNum, &[old, value]),
            RmwOp::FMaximum => self.extremum(FloatOp::MaxNum, old, value),
            _ => self.extremum(FloatOp::MinNum, old, value),
        };
        let outcome = self.b.atomic(exchange, &[address, old, new]);
        self.b.store(guess, outcome[0], 16);
        self.b.branch(outcome[1], (done, &[]), (retry, &[]));
        self.continue_in(done);
        Ok(old)
    }

    pub(super) fn cmpxchg(&mut self) -> Result<Typed> {
        let (is_weak, _) = (self.p.eat_word("weak"), self.p.eat_word("volatile"));
        let address = self.value_of_type(Ty::PTR)?;
        self.p.expect(b',')?;
        let (ty, _, width) = self.p.atomic_type()?;
        let expected = self.value(ty)?;
        self.p.expect(b',')?;
        let new = self.value_of_type(ty)?;
        let cmpxchg = Atomic::any_cmpxchg(width, self.p.ordering()?, self.p.ordering()?, is_weak)?;
        Ok(Typed(
            self.p.types.with_flag(ty),
            self.access(cmpxchg, &[address, expected, new])?[..].into(),
        ))
    }

    /// A single-threaded fence only stops a compiler from moving accesses, and we never move one.
    pub(super) fn fence(&mut self) -> Result<Typed> {
        let is_single_threaded = self.p.is_single_threaded()?;
        let fence = Atomic::fence(self.p.ordering()?)?;
        if !is_single_threaded {
            self.b.atomic(fence, &[]);
        }
        Ok(Typed::void())
    }

    /// Reads the alignment, and adds the operation.
    fn access(&mut self, atomic: Atomic, operands: &[Value]) -> Result<Values> {
        let bytes = atomic.width.bits() / 8;
        let align = self.optional_alignment()?.unwrap_or(bytes);
        if align < bytes && !self.p.keeps_refused {
            let error = error!(
                Unsupported,
                "`align {align}`: an atomic that is less aligned than its size is not supported"
            );
            return Err(error.with_help(alloc::format!("the hardware needs `align {bytes}`")));
        }
        let results = self.b.atomic(atomic, operands);
        let promises = self.b.promises();
        promises.align_log2 = align.ilog2() as u8;
        if align < bytes {
            *promises = promises.with(Flag::Underaligned);
        }
        Ok(results)
    }
}
