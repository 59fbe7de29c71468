//! Other IRs, as text, into [`ir`](crate::ir).

pub mod llvm;
pub mod mlir;
