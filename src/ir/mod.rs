//! A small SSA form with side-effect operations, which [`codegen`](crate::codegen) compiles.
//!
//! Values are integers of 1 to 128 bits, floats, doubles, and vectors of those. A pointer is a 64-bit integer, and front
//! ends split aggregates into their members. Blocks take parameters where LLVM has `phi`. Operations
//! with effects happen in the order given, except in a [`Graph`]. The meanings are those of LLVM's operations.
//!
//! ```
//! use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
//! use loongasm::ir::{Builder, Cond, Module, Signature, Type};
//! use loongasm::module::Binding;
//!
//! // bool release(_Atomic uint32_t *count) { return (*count)-- == 1; }
//! let mut builder = Builder::new(Signature::new().param(Type::PTR).result(Type::I1.zeroext()));
//! let count = builder.params(builder.entry())[0];
//! let one = builder.constant(Type::I32, 1);
//! let old = builder.atomic(Atomic::rmw(RmwOp::Sub, Width::W32, Ordering::AcqRel)?, &[count, one])[0];
//! let was_last = builder.compare(Cond::Eq, old, one);
//! builder.ret(&[was_last]);
//!
//! let mut module = Module::new();
//! let release = module.global("release");
//! module.define_function(release, Binding::Global, builder)?;
//! let object = loongasm::codegen::compile(&module, Default::default())?;
//! # Ok::<(), loongasm::Error>(())
//! ```

pub(crate) mod assembly;
mod builder;
pub(crate) mod cfg;
pub(crate) mod debug;
mod dot;
pub(crate) mod exceptions;
pub(crate) mod function;
mod global;
pub(crate) mod graph;
mod inspect;
pub(crate) mod interpret;
pub(crate) mod legalize;
pub(crate) mod module;
mod numeric;
mod op;
mod sign;
mod span;
mod stamp;
mod types;
mod vector;
pub(crate) mod verify;

pub(crate) use builder::value_type;
pub use builder::{Builder, Values};
pub use function::{Block, Value};
pub use global::Global;
pub use graph::{Effect, Graph};
pub use interpret::Interpreter;
pub use legalize::{CheckedOp, Direction, Reduction};
pub use module::Module;
pub(crate) use numeric::{BitOp, Classes};
pub use numeric::{Conversion, FloatCond, FloatOp};
pub(crate) use op::{Access, CallKind, Flag, FrameOp, Op, Promises};
pub use op::{BinOp, Cast, Cond};
pub use sign::{Extremum, Sign};
pub(crate) use span::Span;
pub(crate) use types::{Float16, MAX_LANES};
pub use types::{Param, Signature, Type};
pub(crate) use vector::{LaneOp, Pick, VectorOp};
