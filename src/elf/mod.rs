//! ELF files: a [`Module`](crate::module::Module) as a relocatable object.
//!
//! ```
//! use loongasm::module::{Binding, Module};
//!
//! let mut module = Module::new();
//! let counter = module.symbol("counter");
//! module.define_variable(counter, Binding::Global, &[0; 8], 8)?;
//! assert!(loongasm::elf::write(&module)?.starts_with(b"\x7fELF"));
//! # Ok::<(), loongasm::Error>(())
//! ```

#[cfg(any(feature = "check", feature = "x86"))]
pub(crate) mod container;
#[cfg(feature = "check")]
pub(crate) mod efi;
#[cfg(feature = "check")]
pub(crate) mod program;
#[cfg(any(feature = "syntax", feature = "sim", feature = "x86"))]
pub(crate) mod read;
mod write;

pub use write::write;
#[cfg(feature = "gdb")]
pub(crate) use write::write_placed;
