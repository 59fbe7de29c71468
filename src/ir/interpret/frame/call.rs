//! Calls: of the module's functions, and of those of the runtime that `legalize` uses.

use alloc::vec::Vec;

use super::{Frame, known};
use crate::error::{Result, error};
use crate::ir::function::Def;
use crate::ir::interpret::{Contents, Datum, numeric};
use crate::ir::legalize::pass::{self, Target};
use crate::ir::module::Body;
use crate::ir::{Access, Signature, Value};

/// No function is this close to null.
const NULL_PAGE: u64 = 4096;

impl Frame<'_, '_, '_> {
    pub(super) fn call(&mut self, signature: &Signature, operands: &[Value]) -> Result<Contents> {
        let module = self.interpreter.module;
        let (name, callee) = match self.function.def(operands[0]) {
            Def::Runtime(name) => (name, module.find(name).map(|global| module.data(global))),
            Def::Global(global, 0) if let Some((target, 0)) = module.resolved(global) => {
                (module.data(target).name.as_str(), Some(module.data(target)))
            }
            _ => {
                let address = self.get(operands[0])? as u64;
                let callee = self.interpreter.global_at(address).ok_or_else(|| {
                    if self.outside.is_some() && address >= NULL_PAGE {
                        error!(Symbol, "it calls through a pointer that it is given")
                    } else {
                        error!(Undefined, "it calls what is no function")
                    }
                })?;
                (callee.name.as_str(), Some(callee))
            }
        };
        let function = match callee.map(|callee| &callee.body) {
            Some(Body::Function(function)) => function,
            Some(Body::Refused(refusal)) => {
                return Err(error!(Unsupported, "it calls `{name}`, where {}", refusal.message()));
            }
            _ => {
                let arguments = self.all(&operands[1..])?;
                return self.library_call(name, &arguments).map(|bits| known(&[bits]));
            }
        };
        let function = &*pass::run(function, Target::Interpreter)?;
        if !signature.suits(&function.signature) {
            return Err(error!(Undefined, "it calls `{name}` with other types than its own"));
        }
        let arguments = self.contents(&operands[1..]).into_iter();
        Frame::run(self.interpreter, function, arguments, self.outside.as_deref_mut())
            .map_err(|error| error.in_function(name))
    }

    fn library_call(&mut self, name: &str, arguments: &[u128]) -> Result<u128> {
        match (name, arguments) {
            ("memcpy" | "memmove" | "memset", &[to, _, 0]) => Ok(to),
            ("memcpy" | "memmove", &[to, from, len]) => {
                self.copy(to as u64, from as u64, len as u64)?;
                Ok(to)
            }
            ("memset", &[to, byte, len]) => {
                self.fill(to as u64, byte as u8, len as u64)?;
                Ok(to)
            }
            _ => numeric::exact_function(name, arguments)
                .or_else(|| self.outside.as_mut()?.call(name))
                .ok_or_else(|| {
                    error!(Symbol, "it calls `{name}`, which the module does not define")
                }),
        }
    }

    fn copy(&mut self, to: u64, from: u64, len: u64) -> Result<()> {
        if self.outside.is_none() {
            return self.interpreter.memory.copy(to, from, len as usize);
        }
        let mut data = Vec::new();
        for (offset, bytes) in self.pieces(len)? {
            data.push((
                offset,
                bytes,
                self.load(from.wrapping_add(offset), bytes, Access::new(1, false))?,
            ));
        }
        data.into_iter().try_for_each(|(offset, bytes, datum)| {
            self.store(to.wrapping_add(offset), bytes, datum, Access::new(1, false))
        })
    }

    fn fill(&mut self, to: u64, byte: u8, len: u64) -> Result<()> {
        if self.outside.is_none() {
            let [bytes, open] = self.interpreter.memory.part_mut(to, len as usize)?;
            bytes.fill(byte);
            open.fill(0);
            return Ok(());
        }
        let datum = Datum::known(u128::from_le_bytes([byte; 16]));
        self.pieces(len)?.try_for_each(|(offset, bytes)| {
            self.store(to.wrapping_add(offset), bytes, datum, Access::new(1, false))
        })
    }

    /// The offset and the size of each access that goes through `len` bytes. Each byte counts as a step.
    fn pieces(&mut self, len: u64) -> Result<impl Iterator<Item = (u64, u32)> + use<>> {
        self.spend(len)?;
        Ok((0..len).step_by(16).map(move |offset| (offset, (len - offset).min(16) as u32)))
    }
}
