//! The [`Assembler`]: machine code from a typed method per instruction.
//!
//! ```
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Barrier, Cpu, Gpr};
//!
//! // Takes the spin lock at $a0.
//! let mut asm = Assembler::new(Cpu::GENERIC);
//! let retry = asm.here();
//! asm.li(Gpr::T0, 1);
//! asm.amswap_db_w(Gpr::T1, Gpr::T0, Gpr::A0);
//! asm.bnez(Gpr::T1, retry);
//! asm.ret();
//! let code = asm.finish()?;
//! assert_eq!(code.try_words()?, [0x0380_040c, 0x3869_308d, 0x47ff_f9bf, 0x4c00_0020]);
//!
//! // The next function reuses the buffers.
//! let mut asm = code.recycle(Cpu::GENERIC);
//! asm.dbar(Barrier::RELEASE);
//! asm.st_w(Gpr::ZERO, Gpr::A0, 4096);
//! assert!(asm.finish().unwrap_err().to_string().contains("from -2048 to 2047"));
//! # Ok::<(), loongasm::Error>(())
//! ```

mod assembler;
pub(crate) mod branch;
#[cfg(feature = "unwind")]
mod cfi;
mod code;
mod complete;
pub(crate) mod constant;
mod data;
mod deferred;
mod label;
mod numeric;
mod pool;
mod pseudo;
mod push;
pub(crate) mod relax;
mod site;

pub use assembler::Assembler;
pub use code::Code;
pub use label::Label;
pub use site::{LiteralSite, Site};
