//! Other IRs, as text, into [`ir`](crate::ir).
//!
//! ```
//! use loongasm::frontend::{llvm, mlir};
//!
//! let from_llvm = llvm::parse("define void @f() { ret void }")?;
//! let from_mlir = mlir::parse("func.func @f() { return }", &mlir::Options::new())?;
//! assert!(from_llvm.signature_of("f").is_some() && from_mlir.module().signature_of("f").is_some());
//! # Ok::<(), loongasm::Error>(())
//! ```

pub mod llvm;
pub mod mlir;
