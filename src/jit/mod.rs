//! Loads finished code into this process, to be called.
//!
//! An [`Executable`] has one module for good. An [`Arena`] has many functions, which come, go and are patched.
//!
//! This builds everywhere, but only [`Arena::simulated`] works on every host. On any but LoongArch Linux, the
//! rest and [`Cpu::host`](crate::isa::Cpu::host) fail with [`Unsupported`](crate::ErrorKind::Unsupported).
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

mod arena;
mod convention;
mod cpu;
mod function;
#[cfg_attr(all(target_arch = "loongarch64", target_os = "linux"), path = "host/linux/mod.rs")]
#[cfg_attr(not(all(target_arch = "loongarch64", target_os = "linux")), path = "host/other.rs")]
mod host;

use core::ptr;

pub use arena::{Arena, Block};
pub use convention::{Arguments, HostFunction, Value};
pub use function::Function;

use crate::emit::Code;
use crate::error::{Result, error};
use crate::link::memory::Buffer;
use crate::link::{Export, Linked, Plan};
use crate::module::{Binding, Module};

/// Code and its data, in memory that is freed on drop.
///
/// No page of it is ever writable and executable at once. Any thread may call it, and panics and exceptions
/// pass through the functions that have unwind tables.
#[derive(Debug)]
pub struct Executable {
    linked: Linked,
    /// It comes before the memory, and so is dropped first.
    _unwind_table: Option<host::UnwindTable>,
    _memory: host::Memory,
}

impl Executable {
    /// Loads code that refers to no symbols, as the one function `name`.
    pub fn from_code(name: &str, code: &Code) -> Result<Self> {
        let help = "add it to that module with `Code::define`, and load the module";
        let module = module_of(name, code, help)?;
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
        let plan = Plan::new(module, host::page_size()?)?;
        let mut resolve =
            |_, name: &str| resolve(name).map(|address| address.expose_provenance() as u64);
        // Linking in place leaves the pages of zeros untouched.
        let (memory, linked) = host::Memory::new(&plan, |base, bytes| {
            plan.link_into(&mut Buffer { base, bytes }, base, &mut resolve)
        })?;
        // SAFETY: The table is linked, and stays in `memory` until after this is dropped.
        let table = linked.unwind_table().map(|at| unsafe { host::UnwindTable::register(at) });
        // SAFETY: The caller vouches for the constructors.
        unsafe { run(linked.constructors()) };
        Ok(Self { linked, _unwind_table: table, _memory: memory })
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
        unsafe { run(self.linked.destructors()) };
    }
}

/// A module that has only `code`, as the function `name`. Code that refers to symbols is refused with `help`.
fn module_of(name: &str, code: &Code, help: &str) -> Result<Module> {
    if code.refers_to_symbols() {
        let error = error!(Symbol, "`{name}` refers to symbols, which only a module can name");
        return Err(error.with_help(help));
    }
    let mut module = Module::new();
    let symbol = module.symbol(name);
    code.define(&mut module, symbol, Binding::Global)?;
    Ok(module)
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
