//! The instruction set: opcodes, registers, CPUs, and the encoder and decoder.
//!
//! Everything here is generated from, or reads, the tables in the crate's `isa` folder, and nothing
//! here allocates.
//!
//! ```
//! use loongasm::isa::{Gpr, Inst, Opcode};
//!
//! let operands = [Gpr::T0.into(), Gpr::A1.into(), Gpr::A0.into()];
//! let inst = Inst::new(Opcode::AMADD_DB_W, &operands)?;
//! assert_eq!(inst.word(), 0x386a_148c);
//! assert_eq!(Inst::decode(0x386a_148c), Some(inst));
//! assert_eq!(inst.to_string(), "amadd_db.w $t0, $a1, $a0");
//!
//! // This word would trap. It still decodes, so that a disassembler can show it.
//! let overlapping = Inst::decode(0x386a_1484).unwrap();
//! assert!(overlapping.validate().is_err());
//! # Ok::<(), loongasm::isa::EncodeError>(())
//! ```

mod barrier;
mod behaviour;
mod cpu;
pub(crate) mod cpucfg;
mod decode;
mod diagram;
mod error;
mod error_kind;
mod field;
pub mod go;
mod inst;
mod memory;
mod name_hash;
mod opcode;
mod operand;
mod reg;
mod unknown_name;

pub use barrier::Barrier;
pub(crate) use barrier::Pairs;
pub(crate) use behaviour::{
    AcrossOperation, Addressing, AtomicOperation, Condition, DataType, FloatOperation, Implicit,
    IntegerOperation, LaneOperation, NarrowOperation, Operation, Transfer, VectorOperation,
};
pub use cpu::{Cpu, Feature, FeatureChanges};
pub use error::EncodeError;
pub use error_kind::EncodeErrorKind;
pub use field::Field;
pub use inst::Inst;
pub(crate) use inst::alias;
pub use memory::{MemoryEffect, MemoryKind};
pub use opcode::{Opcode, Rule};
pub use operand::Operand;
pub use reg::{Fcc, Fcsr, Fpr, Gpr, Reg, RegClass, Scr, Vr, Xr};
pub use unknown_name::UnknownName;
