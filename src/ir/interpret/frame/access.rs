//! Loads, stores and atomic operations: in the interpreter's own memory, or outside it.

use super::{Frame, known};
use crate::atomic::{Atomic, AtomicKind};
use crate::error::{Result, error};
use crate::ir::function::Inst;
use crate::ir::interpret::memory::Storage;
use crate::ir::interpret::{Contents, Datum, Request};
use crate::ir::{Access, Value};

impl Frame<'_, '_, '_> {
    fn is_private(&self, address: u64) -> bool {
        let storage = self.interpreter.memory.storage_at(address);
        matches!(storage, Some(Storage::Slot | Storage::Constant))
    }

    /// Fails if the code cannot be known to have the same variable at `address`.
    fn check_placed(&self, address: u64) -> Result<()> {
        match self.interpreter.unplaced_at(address) {
            Some(global) => Err(error!(
                Unsupported,
                "it uses `{}`, for which the file has no symbol of that size", global.name
            )),
            None => Ok(()),
        }
    }

    pub(super) fn load(&mut self, address: u64, len: u32, access: Access) -> Result<Datum> {
        if self.outside.is_none() || self.is_private(address) {
            return self.interpreter.memory.load(address, len);
        }
        self.check_placed(address)?;
        self.outside.as_mut().expect("it is set").load(address, len, access)
    }

    pub(super) fn store(
        &mut self,
        address: u64,
        len: u32,
        datum: Datum,
        access: Access,
    ) -> Result<()> {
        if self.outside.is_none() || self.is_private(address) {
            return self.interpreter.memory.store(address, len, datum);
        }
        self.check_placed(address)?;
        self.outside.as_mut().expect("it is set").store(address, len, datum, access)
    }

    pub(super) fn atomic(
        &mut self,
        atomic: Atomic,
        inst: &Inst,
        operands: &[Value],
    ) -> Result<Contents> {
        let request = Request::new(atomic, &self.all(operands)?);
        let len = atomic.width().map_or(0, |width| width.bits() / 8);
        let align = inst.promises.alignment(len);
        let is_on_slot = self.interpreter.memory.storage_at(request.address) == Some(Storage::Slot);
        if self.outside.is_some() && !is_on_slot {
            self.check_placed(request.address)?;
        }
        let (old, has_stored) = match &mut self.outside {
            Some(outside) if !is_on_slot => outside.atomic(request, align)?,
            _ if atomic.kind == AtomicKind::Fence => (0, false),
            _ => self.own_atomic(request, len, align)?,
        };
        Ok(known(&[old, has_stored.into()]))
    }

    fn own_atomic(&mut self, request: Request, len: u32, align: u32) -> Result<(u128, bool)> {
        let memory = &mut self.interpreter.memory;
        let old = memory.load(aligned(request.address.into(), align)?, len)?;
        let new = request.stores(old.bits);
        if old.open != 0 && request.atomic.kind != AtomicKind::Store {
            return Err(error!(Undefined, "an atomic operation reads what nothing has written"));
        }
        if let Some(new) = new {
            memory.store(request.address, len, Datum::known(new))?;
        }
        Ok((old.bits, new.is_some()))
    }
}

pub(super) fn aligned(address: u128, align: u32) -> Result<u64> {
    if address.is_multiple_of(align.into()) {
        Ok(address as u64)
    } else {
        Err(error!(Undefined, "{address:#x} is not a multiple of {align}"))
    }
}
