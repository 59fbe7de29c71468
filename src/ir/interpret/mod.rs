//! Runs IR directly. This is the meaning that compiled code is held to, so it shares no logic with
//! `lower` or `codegen`.

mod atomic;
mod float;
mod frame;
mod integer;
mod memory;
mod numeric;
mod open;
mod outside;

use alloc::vec::Vec;

pub(crate) use atomic::Request;
use frame::Frame;
use memory::Memory;
pub(crate) use open::Datum;
pub(crate) use outside::{Outside, no_object};
use smallvec::SmallVec;

use super::function::Function;
use super::legalize::pass::{self, Target};
use super::module::{Body, GlobalData};
use super::{Global, Module};
use crate::error::{Result, error};

/// How many instructions one call may take.
const MAX_STEPS: u64 = 100_000_000;

/// Runs the functions of a [`Module`], on one thread.
///
/// Arguments and results are the bits of their types, zero-extended, and a vector is its lanes. Whatever LLVM leaves undefined,
/// such as a division by zero, a stray access or a use of poison, is an error. Bits of a result
/// that are `undef` come back as zeros.
///
/// ```
/// use loongasm::ir::Interpreter;
///
/// let module = loongasm::frontend::llvm::parse(
///     "define i8 @f(ptr %p, i8 %v) { %old = atomicrmw nand ptr %p, i8 %v seq_cst \n ret i8 %old }",
/// )?;
/// let mut interpreter = Interpreter::new(&module)?;
/// let byte = interpreter.allocate(&[0x3c])?;
/// assert_eq!(interpreter.call("f", &[byte.into(), 0x0f])?, [0x3c]);
/// assert_eq!(interpreter.read(byte, 1)?, [0xf3]);
/// # Ok::<(), loongasm::Error>(())
/// ```
#[derive(Debug)]
pub struct Interpreter<'m> {
    module: &'m Module,
    memory: Memory,
    /// By global.
    addresses: Vec<u64>,
    steps_left: u64,
    depth: u32,
}

/// Some values. `None` is poison.
pub(crate) type Contents = SmallVec<[Option<Datum>; 2]>;

impl<'m> Interpreter<'m> {
    /// Gives the module's variables their first values.
    pub fn new(module: &'m Module) -> Result<Self> {
        Self::placing(module, |_| None)
    }

    /// Like `new`, but globals are where `place` says, if it says.
    pub(crate) fn placing(
        module: &'m Module,
        place: impl Fn(&GlobalData) -> Option<u64>,
    ) -> Result<Self> {
        let mut memory = Memory::new();
        let address = |data: &GlobalData| {
            place(data).unwrap_or_else(|| memory.reserve(data.size().unwrap_or(0), data.align))
        };
        let mut addresses: Vec<u64> = module.globals.iter().map(address).collect();
        // An alias is where its target is.
        for index in 0..addresses.len() {
            if let Some((target, offset)) = module.resolved(Global::at(index as u32)) {
                addresses[index] = addresses[target.0 as usize].wrapping_add_signed(offset);
            }
        }
        let mut interpreter = Self { module, memory, addresses, steps_left: 0, depth: 0 };
        for &global in &module.definitions {
            interpreter.initialize(global)?;
        }
        Ok(interpreter)
    }

    fn initialize(&mut self, global: Global) -> Result<()> {
        let start = self.address_of(global);
        match &self.module.data(global).body {
            Body::Variable(variable) => {
                self.memory.map(start, variable.size, &variable.bytes)?;
                for &(offset, target, addend) in &variable.pointers {
                    let pointer = self.address_of(target).wrapping_add_signed(addend);
                    self.memory.store(start + offset, 8, Datum::known(pointer.into()))?;
                }
                for &(offset, target, addend) in &variable.distances {
                    let distance =
                        self.address_of(target).wrapping_add_signed(addend).wrapping_sub(start);
                    self.memory.store(start + offset, 4, Datum::known(distance.into()))?;
                }
                if variable.is_constant {
                    self.memory.freeze(start);
                }
                Ok(())
            }
            &Body::Common(size) => self.memory.map(start, size, &[]),
            _ => Ok(()),
        }
    }

    /// The address of a new variable that holds `bytes`. It is a multiple of 16.
    pub fn allocate(&mut self, bytes: &[u8]) -> Result<u64> {
        let start = self.memory.reserve(bytes.len() as u64, 16);
        self.memory.map(start, bytes.len() as u64, bytes)?;
        Ok(start)
    }

    /// What memory holds.
    pub fn read(&self, address: u64, len: usize) -> Result<&[u8]> {
        self.memory.part(address, len).map(|[bytes, _]| bytes)
    }

    /// The results of the function with this name. It may take up to 100 million steps.
    pub fn call(&mut self, name: &str, arguments: &[u128]) -> Result<Vec<u128>> {
        let body = self.module.find(name).map(|global| &self.module.data(global).body);
        let Some(Body::Function(function)) = body else {
            return Err(error!(Symbol, "the module defines no function `{name}`"));
        };
        let function = &*pass::run(function, Target::Interpreter)?;
        let wanted = function.signature.params.len();
        if arguments.len() != wanted {
            return Err(error!(
                Operand,
                "`{name}` takes {wanted} arguments, not {}",
                arguments.len()
            ));
        }
        let results = self.evaluate(function, arguments, MAX_STEPS, None);
        let defined = |result: Option<Datum>| result.map(|datum| datum.bits & !datum.open);
        let results = results.and_then(|results| {
            let results: Option<_> = results.into_iter().map(defined).collect();
            results.ok_or_else(|| error!(Undefined, "the result is poison"))
        });
        results.map_err(|error| error.in_function(name))
    }

    pub(crate) fn evaluate(
        &mut self,
        function: &Function,
        arguments: &[u128],
        max_steps: u64,
        outside: Option<&mut dyn Outside>,
    ) -> Result<Contents> {
        let function = &*pass::run(function, Target::Interpreter)?;
        self.steps_left = max_steps;
        let arguments = arguments.iter().map(|&bits| Some(Datum::known(bits)));
        Frame::run(self, function, arguments, outside)
    }

    /// What the last evaluation has left of its steps.
    pub(crate) fn steps_left(&self) -> u64 {
        self.steps_left
    }

    /// The global that has been given a place of the interpreter's own choice, and holds `address` or ends there.
    pub(crate) fn unplaced_at(&self, address: u64) -> Option<&'m GlobalData> {
        if !Memory::is_own_address(address) {
            return None;
        }
        let mut globals = self.module.globals.iter().zip(&self.addresses);
        let holds =
            |data: &GlobalData, start: u64| address.wrapping_sub(start) <= data.size().unwrap_or(0);
        globals.find(|&(data, &start)| holds(data, start)).map(|(data, _)| data)
    }

    /// The address of a global. For a thread-local variable it is the offset from the thread pointer.
    pub(crate) fn address_of(&self, global: Global) -> u64 {
        self.addresses[global.0 as usize]
    }

    fn global_at(&self, address: u64) -> Option<&'m GlobalData> {
        let index = self.addresses.iter().position(|&at| at == address)?;
        Some(self.module.data(self.module.resolved(Global::at(index as u32))?.0))
    }
}
