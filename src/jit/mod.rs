//! Loads finished code into this process, to be called.
//!
//! This builds everywhere, but works only on LoongArch Linux: on any other host, loading and
//! [`Cpu::host`](crate::isa::Cpu::host) fail with [`Unsupported`](crate::ErrorKind::Unsupported).
//! It is tested under QEMU, and has never run on LoongArch hardware. `docs/jit.md` has the details.
//!
//! ```
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Cpu, Gpr};
//! use loongasm::jit::Executable;
//!
//! fn add(a: u64, b: u64) -> Result<u64, loongasm::Error> {
//!     let mut asm = Assembler::new(Cpu::host()?);
//!     asm.add_d(Gpr::A0, Gpr::A0, Gpr::A1);
//!     asm.ret();
//!
//!     let executable = Executable::from_code("add", &asm.finish()?)?;
//!     let add = executable.function::<extern "C" fn(u64, u64) -> u64>("add")?;
//!     // SAFETY: The code has this signature, and touches no memory.
//!     Ok(unsafe { add.call(a, b) })
//! }
//!
//! match add(40, 2) {
//!     Ok(sum) => assert_eq!(sum, 42),
//!     Err(error) => assert!(error.message().contains("needs a LoongArch Linux host")),
//! }
//! ```

#![allow(unsafe_code, reason = "running generated code is beyond what the compiler can check")]
#![deny(clippy::undocumented_unsafe_blocks)]

mod cpu;
mod function;
#[cfg_attr(all(target_arch = "loongarch64", target_os = "linux"), path = "host/linux.rs")]
#[cfg_attr(not(all(target_arch = "loongarch64", target_os = "linux")), path = "host/other.rs")]
mod host;
mod linked;
mod refuse;
#[cfg(all(test, feature = "sim"))]
mod tests;

use core::ptr;

pub use function::Function;

use crate::emit::Code;
use crate::error::{Result, error};
use crate::link::Packed;
use crate::link::memory::Buffer;
use crate::module::{Binding, Module};
use linked::{Export, Linked};

/// Code and its data, in memory that is freed on drop.
///
/// No page of it is ever writable and executable at once. Any thread may call it.
#[derive(Debug)]
pub struct Executable {
    linked: Linked,
    _memory: host::Memory,
}

impl Executable {
    /// Loads code that refers to no symbols, as the one function `name`.
    pub fn from_code(name: &str, code: &Code) -> Result<Self> {
        if !code.relocations().is_empty() {
            return Err(error!(Symbol, "`{name}` refers to symbols, which only a module can name")
                .with_help("add it to that module with `Code::define`, and load the module"));
        }
        let mut module = Module::new();
        let symbol = module.symbol(name);
        code.define(&mut module, symbol, Binding::Global)?;
        // SAFETY: The module has neither constructors nor destructors.
        unsafe { Self::load(&module, |_| None) }
    }

    /// Loads `module` and runs its constructors. Its destructors run on drop.
    ///
    /// `resolve` is asked once for the address of each function or variable that the module uses and
    /// does not define. That may be at any distance. `None` makes a weak symbol null, and is an
    /// error for any other.
    ///
    /// # Safety
    ///
    /// It must be sound to run the module's constructors now, and its destructors on whichever thread
    /// drops the result. For a module with no `.init_array` or `.fini_array`, that asks nothing.
    pub unsafe fn load(
        module: &Module,
        mut resolve: impl FnMut(&str) -> Option<*const ()>,
    ) -> Result<Self> {
        let page = host::page_size()?;
        refuse::unsupported(module)?;
        let layout = Packed::new(module, page)?;
        let resolve = |name: &str| resolve(name).map(|address| address.expose_provenance() as u64);
        let (memory, linked) = host::Memory::new(&layout, |base, bytes| {
            Linked::new(&layout, Buffer { base, bytes }, resolve)
        })?;
        // SAFETY: The caller vouches for the constructors.
        unsafe { run(&linked.constructors) };
        Ok(Self { linked, _memory: memory })
    }

    /// The function `name`, which must not be local. `F` is its type, such as
    /// `extern "C" fn(*const u8, usize) -> u32`.
    pub fn function<F>(&self, name: &str) -> Result<Function<'_, F>> {
        match self.export(name)? {
            Export { address, is_code: true } => Ok(Function::new(address)),
            _ => Err(error!(Symbol, "`{name}` is not code").with_help("use `Executable::address`")),
        }
    }

    /// The address of the variable or function `name`, which must not be local. It dangles once
    /// `self` is dropped.
    pub fn address(&self, name: &str) -> Result<*mut ()> {
        Ok(ptr::with_exposed_provenance_mut(self.export(name)?.address as usize))
    }

    fn export(&self, name: &str) -> Result<Export> {
        self.linked.exports.get(name).copied().ok_or_else(|| {
            error!(Symbol, "the module does not export `{name}`")
                .with_help("it exports the symbols that it defines, except local ones")
        })
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: The caller of `load` vouched for the destructors, and the memory is still mapped.
        unsafe { run(&self.linked.destructors) };
    }
}

/// # Safety
///
/// It must be sound to call each of `functions`, with no arguments.
unsafe fn run(functions: &[u64]) {
    for &address in functions {
        // SAFETY: The caller vouches for it.
        unsafe { Function::<extern "C" fn()>::new(address).call() };
    }
}
