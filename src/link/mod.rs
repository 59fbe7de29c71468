//! Links [`Code`](crate::emit::Code) or a [`Module`](crate::module::Module) into a buffer, to run at any
//! address. Nothing here depends on the host, and the buffer need not lie where the code will run.
//!
//! For one function, use [`Code::link`](crate::emit::Code::link). A module has a [`Plan`]:
//!
//! ```
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Cpu, Gpr};
//! use loongasm::link::Plan;
//! use loongasm::module::{Binding, Module};
//!
//! let mut module = Module::new();
//! let mut asm = Assembler::new(Cpu::GENERIC);
//! asm.tail_call(Gpr::T0, module.symbol("puts"));
//! let greet = module.symbol("greet");
//! asm.finish()?.define(&mut module, greet, Binding::Global)?;
//!
//! let plan = Plan::new(&module, 16 << 10)?;
//! let mut buffer = vec![0; plan.size()];
//! let linked = plan.link(&mut buffer, 0x1_2000_0000, |name| (name == "puts").then_some(0x7fff_f000_1000))?;
//! assert_eq!(linked.address("greet"), Some(0x1_2000_0000));
//! # Ok::<(), loongasm::Error>(())
//! ```

// There are two steps. A `Layout` gives each section, common symbol and GOT entry its offset. Then `link` hands
// those parts to a `Loader`, resolves the symbols and applies the relocations. The loader owns the memory,
// supplies the symbols that the module lacks, and decides whether a relocation that cannot be applied is an
// error. `Plan` has the layout and the loader for code that is to run. The simulator has its own of each,
// which keep the parts far apart so that a stray access faults.

mod code;
pub(crate) mod layout;
mod linked;
mod linker;
pub(crate) mod memory;
pub(crate) mod padding;
pub(crate) mod patch;
mod plan;
mod refuse;
mod stubs;
#[cfg(all(test, feature = "sim"))]
mod tests;

pub(crate) use layout::Layout;
pub(crate) use linked::Export;
pub use linked::Linked;
pub(crate) use linker::{Import, Loader, link};
pub use plan::Plan;
