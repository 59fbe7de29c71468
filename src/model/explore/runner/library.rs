//! What each built-in function does.
//!
//! Any access may stop a call, which then starts again. So a function changes its thread's context only
//! after its last access.

use alloc::vec::Vec;

use super::{Call, offset, threads};
use crate::isa::Gpr;
use crate::model::event::Place;
use crate::model::explore::builtin::Builtin;
use crate::model::explore::failure::{Cause, Obstacle, Pause};
use crate::model::explore::memory::MAX_SIZE;
use crate::model::thread::{Data, Manner, Value};
use crate::semantics::Domain;

/// What `pthread_mutex_trylock` and `mtx_trylock` return for a mutex that is locked.
const EBUSY: u64 = 16;
const THRD_BUSY: u64 = 1;

/// The accesses that go through some bytes. A C library need not make wider ones.
fn doublewords(address: u64, bytes: u64) -> impl Iterator<Item = Place> {
    Place::pieces(address, bytes).flat_map(|Place { address, bytes }| {
        let half = move |at: u8| Place { address: address + u64::from(at), bytes: bytes.min(8) };
        (0..bytes).step_by(8).map(half)
    })
}

impl Call<'_, '_, '_> {
    /// Returns the function's result.
    pub(super) fn call(&mut self, builtin: Builtin) -> Result<Value, Pause> {
        let [a0, a1, a2, a3] = [Gpr::A0, Gpr::A1, Gpr::A2, Gpr::A3].map(|it| self.thread.get(it));
        let number = |number: u64| Ok(Value::constant(number));
        match builtin {
            Builtin::Nothing => {}
            Builtin::FailAssertion => return Err(Cause::Assertion(a0.bits).into()),
            Builtin::Abort => return Err(Cause::Abort.into()),
            Builtin::Exit => return Err(threads::exit(a0.bits)),
            Builtin::ExitThread => return Err(Pause::Ended(a0.bits)),
            Builtin::CreateThread => self.create_thread(a0, &[a2.bits], a3.bits)?,
            Builtin::CreateC11Thread => self.create_thread(a0, &[a1.bits], a2.bits)?,
            Builtin::StartCxxThread => self.start_cxx_thread(a0, a1)?,
            Builtin::Join => self.join(a0, a1, 8)?,
            Builtin::JoinC11Thread => self.join(a0, a1, 4)?,
            Builtin::JoinCxxThread => self.join_cxx_thread(a0)?,
            Builtin::DetachCxxThread => self.store(a0, 8, Value::constant(0))?,
            Builtin::CurrentThread => return number(threads::id(self.thread.number.into())),
            Builtin::EqualThreads => return Ok(a0.equals(&a1)),
            Builtin::InitMutex | Builtin::InitC11Mutex => self.init_mutex(a0, a1)?,
            Builtin::Lock => self.lock(a0)?,
            Builtin::TryLock => return number(if self.try_lock(a0)? { 0 } else { EBUSY }),
            Builtin::TryLockC11 => return number(if self.try_lock(a0)? { 0 } else { THRD_BUSY }),
            Builtin::Unlock => self.unlock(a0)?,
            Builtin::AcquireGuard => return number(self.acquire_guard(a0)?.into()),
            Builtin::ReleaseGuard => self.release_guard(a0)?,
            Builtin::Malloc => return self.allocate(a0, |_, _| Ok(())),
            Builtin::AlignedAlloc => return self.allocate(a1, |_, _| Ok(())),
            Builtin::Calloc => return self.allocate_zeros(a0, a1),
            Builtin::Realloc => return self.reallocate(a0, a1),
            Builtin::RustAllocZeroed => return self.allocate_zeros(a0, Value::constant(1)),
            Builtin::RustRealloc => return self.reallocate(a0, a3),
            Builtin::PosixMemalign => drop(self.allocate(a2, |call, new| call.store(a0, 8, new))?),
            Builtin::Free => self.free(a0)?,
            Builtin::Memmove => return self.copy(a0, a1, a2).and(Ok(a0)),
            Builtin::Memset => return self.fill(a0, a1, a2).and(Ok(a0)),
            Builtin::Memcmp => return self.compare(a0, a1, a2),
            Builtin::Memchr => return self.find(a0, a1, a2),
            // There is one module, and the argument's second word is an offset into its variables.
            Builtin::TlsOffset => return self.load(offset(a0, 8), 8),
            Builtin::TlsAddress => {
                return Ok(self.load(offset(a0, 8), 8)?.add(&self.thread.get(Gpr::TP)));
            }
        }
        number(0)
    }

    pub(super) fn load(&mut self, address: Value, bytes: usize) -> Result<Value, Pause> {
        Ok(self.read(address, bytes, Manner::LOAD)?.low())
    }

    pub(super) fn store(
        &mut self,
        address: Value,
        bytes: usize,
        value: Value,
    ) -> Result<(), Pause> {
        self.write(address, bytes, value.into(), Manner::STORE)
    }

    fn length(&mut self, count: Value) -> Result<u64, Pause> {
        match self.decide(count)? {
            count @ ..=MAX_SIZE => Ok(count),
            _ => Err(Obstacle::Limit(MAX_SIZE, "bytes in one call").into()),
        }
    }

    /// It reads all before it writes any, so the two may overlap.
    pub(super) fn copy(&mut self, to: Value, from: Value, count: Value) -> Result<(), Pause> {
        let mut pieces = Vec::new();
        for Place { address, bytes } in doublewords(from.bits, self.length(count)?) {
            let at = address.wrapping_sub(from.bits);
            pieces.push((at, bytes, self.read(offset(from, at), bytes.into(), Manner::LOAD)?));
        }
        let mut pieces = pieces.into_iter();
        pieces.try_for_each(|(at, bytes, data)| {
            self.write(offset(to, at), bytes.into(), data, Manner::STORE)
        })
    }

    pub(super) fn fill(&mut self, to: Value, byte: Value, count: Value) -> Result<(), Pause> {
        let bits = u128::from_le_bytes([byte.bits as u8; 16]);
        let data = Data { bits, loads: byte.loads };
        doublewords(to.bits, self.length(count)?).try_for_each(|Place { address, bytes }| {
            self.write(Value { bits: address, ..to }, bytes.into(), data, Manner::STORE)
        })
    }

    fn compare(&mut self, a: Value, b: Value, count: Value) -> Result<Value, Pause> {
        for Place { address, bytes } in doublewords(a.bits, self.length(count)?) {
            let at = address.wrapping_sub(a.bits);
            let left = self.read(offset(a, at), bytes.into(), Manner::LOAD)?;
            let right = self.read(offset(b, at), bytes.into(), Manner::LOAD)?;
            let order = left.bits.to_le_bytes().cmp(&right.bits.to_le_bytes());
            let result = Value { bits: order as i64 as u64, loads: left.loads | right.loads };
            if self.decide(result)? != 0 {
                return Ok(result);
            }
        }
        Ok(Value::constant(0))
    }

    fn find(&mut self, start: Value, byte: Value, count: Value) -> Result<Value, Pause> {
        for at in 0..self.length(count)? {
            let is_found = self.load(offset(start, at), 1)?.equals(&byte.masked(0xff));
            if self.decide(is_found)? == 1 {
                return Ok(offset(start, at));
            }
        }
        Ok(Value::constant(0))
    }
}
