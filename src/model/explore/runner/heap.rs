//! `malloc` and `free`.
//!
//! `free` overwrites what it frees, as a real allocator may, and brings no barrier. An access that reads
//! from that write, or comes after it, is a use after free.

use super::{Call, offset};
use crate::isa::MemoryKind;
use crate::model::event::{BLOCK, Role};
use crate::model::explore::failure::{Cause, Pause};
use crate::model::thread::{Data, Manner, Value};
use crate::semantics::Domain;

impl Call<'_, '_, '_> {
    /// Returns the address of new memory, which is aligned to megabytes, after `prepare` has had it.
    pub(super) fn allocate(
        &mut self,
        size: Value,
        prepare: impl FnOnce(&mut Self, Value) -> Result<(), Pause>,
    ) -> Result<Value, Pause> {
        let size = self.decide(size)?;
        let earlier = self.memory.context.allocations;
        let address = self.memory.world.memory.allocate(self.thread.number, earlier, size)?;
        prepare(self, Value::constant(address))?;
        self.memory.context.allocations += 1;
        Ok(Value::constant(address))
    }

    pub(super) fn allocate_zeros(&mut self, count: Value, each: Value) -> Result<Value, Pause> {
        let size = Value { bits: count.bits.saturating_mul(each.bits), ..count.mul(&each) };
        self.allocate(size, |call, new| call.fill(new, Value::constant(0), size))
    }

    pub(super) fn reallocate(&mut self, old: Value, size: Value) -> Result<Value, Pause> {
        self.allocate(size, |call, new| {
            let kept = call.size_of(old)?.unwrap_or(0).min(size.bits);
            call.copy(new, old, Value::constant(kept))?;
            call.free(old)
        })
    }

    pub(super) fn free(&mut self, address: Value) -> Result<(), Pause> {
        let Some(size) = self.size_of(address)? else { return Ok(()) };
        let manner = Manner::new(MemoryKind::Store, Role::Free);
        // Even an empty allocation can be freed only once.
        let mut offsets = (0..size.max(1)).step_by(BLOCK as usize);
        offsets.try_for_each(|at| {
            self.write(offset(address, at), BLOCK as usize, Data::default(), manner)
        })
    }

    /// The size of the allocation that is to be freed. `None` for a null pointer.
    fn size_of(&mut self, address: Value) -> Result<Option<u64>, Pause> {
        let address = self.decide(address)?;
        match self.memory.world.memory.size_of(address) {
            None if address != 0 => Err(Cause::InvalidFree { address }.into()),
            size => Ok(size),
        }
    }
}
