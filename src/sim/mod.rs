//! Runs LoongArch code without the hardware.
//!
//! A [`Machine`] executes the integer, floating-point, atomic and vector instructions. Its threads take
//! turns by a seeded schedule, so it shows a lost update, and shows it again on request. It is
//! sequentially consistent, so it never shows a missing barrier.
//!
//! ```
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Cpu, Gpr};
//! use loongasm::sim::{Image, Machine, Protection};
//!
//! let mut asm = Assembler::new(Cpu::LA464);
//! let retry = asm.here();
//! asm.ll_d(Gpr::T0, Gpr::A0, 0);
//! asm.addi_d(Gpr::T0, Gpr::T0, 1);
//! asm.sc_d(Gpr::T0, Gpr::A0, 0);
//! asm.beqz(Gpr::T0, retry);
//! asm.ret();
//! let image = Image::raw(&asm.finish()?.try_to_bytes()?);
//! let increment = Image::RAW_START;
//!
//! let mut machine = Machine::new(image, Cpu::LA464).seed(7);
//! let counter = machine.allocate(&[0; 8], Protection::Writable)?;
//! for _ in 0..4 {
//!     machine.spawn(increment)?.set_gpr(Gpr::A0, counter);
//! }
//! machine.run()?;
//!
//! let mut total = [0; 8];
//! machine.read(counter, &mut total)?;
//! assert_eq!(u64::from_le_bytes(total), 4);
//! # Ok::<(), loongasm::Error>(())
//! ```

mod bus;
mod execute;
mod explain;
mod fault;
mod image;
#[cfg(any(feature = "check", feature = "model"))]
pub(crate) mod lines;
mod machine;
mod memory;
pub(crate) mod runtime;
mod step;
mod thread;

pub(crate) use execute::{Bus, Core};
pub(crate) use fault::Fault;
pub use image::Image;
pub use machine::Machine;
pub use memory::Protection;
pub use step::Step;
pub use thread::Thread;
