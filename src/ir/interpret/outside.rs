//! What stands for the rest of the program while a specification runs.

use super::atomic::Request;
use super::open::Datum;
use crate::error::{Error, Result, error};
use crate::ir::Access;

/// Takes the place of all memory but the stack slots and the constants.
pub(crate) trait Outside {
    /// Returns the old value, and whether the operation stored. The source promises that the address is
    /// a multiple of `align`.
    fn atomic(&mut self, request: Request, align: u32) -> Result<(u128, bool)>;

    fn load(&mut self, address: u64, _len: u32, _: Access) -> Result<Datum> {
        Err(no_object(address))
    }

    fn store(&mut self, address: u64, _len: u32, _: Datum, _: Access) -> Result<()> {
        Err(no_object(address))
    }

    /// What a function that the module does not define returns, if that is all that it does.
    fn call(&mut self, _name: &str) -> Option<u128> {
        None
    }

    fn thread_pointer(&self) -> u64 {
        0
    }

    /// A number that changes whenever a later answer might differ from an earlier one.
    fn version(&self) -> u64 {
        0
    }

    /// The run has come back to the same state and the same version, and is about to be ended with an error.
    fn note_endless(&mut self) {}
}

pub(crate) fn no_object(address: u64) -> Error {
    error!(Undefined, "no object is at {address:#x}")
}
