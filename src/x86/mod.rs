//! x86-64's atomics: translated to LoongArch, and emitted from an [`Atomic`](crate::atomic::Atomic).
//!
//! A [`Run`] has plain moves among them, and keeps x86's order. `docs/x86.md` lists the instructions, and what a translation promises.
//!
//! ```
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Cpu, Gpr};
//! use loongasm::x86::{Flags, Instruction, Options, Reg, RegisterMap};
//!
//! let guest = Instruction::decode(&[0xf0, 0xff, 0x4f, 0x08], 0x40_1000)?;
//! assert_eq!(guest.to_string(), "lock dec dword ptr [rdi+8]");
//!
//! let scratch = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6];
//! let map = RegisterMap::new().guest(Reg::RDI, Gpr::S0).flags(Gpr::S8).scratch(&scratch);
//!
//! let mut asm = Assembler::new(Cpu::LA664);
//! let split = asm.label();
//! let options = Options::new().live_flags(Flags::ZF).unaligned(split);
//! let translation = guest.translate(&mut asm, &map, options)?;
//! asm.ret();
//! if translation.can_cross() {
//!     // A translator would stop the other threads here, and interpret the instruction.
//!     asm.bind(split);
//!     asm.ud(0);
//! }
//!
//! let code = asm.finish()?;
//! // An AM* for an aligned address, and `ll` and `sc` for any other.
//! assert_eq!(translation.fault_offsets(&code).count(), 3);
//! # Ok::<(), loongasm::Error>(())
//! ```

mod flags;
mod instruction;
mod listing;
mod lower;
mod operand;
mod plain;
mod reg;
mod run;
mod sites;
mod translate;

pub use flags::Flags;
pub use instruction::Instruction;
pub use listing::listing;
pub use lower::{Location, Lowering, Regs};
pub use reg::{Reg, Xmm};
pub use run::Run;
pub use sites::{Site, sites};
pub use translate::{Options, RegisterMap, Translation};
