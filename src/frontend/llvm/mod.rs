//! LLVM IR, as LLVM 22 prints it. `docs/compile.md` lists what is accepted.
//!
//! ```
//! let text = "
//!     define void @unlock(ptr %lock) {
//!       store atomic i8 0, ptr %lock release, align 1
//!       ret void
//!     }";
//! let module = loongasm::frontend::llvm::parse(text)?;
//!
//! let error = loongasm::frontend::llvm::parse(text.replace("i8 0", "x86_fp80 0.0")).unwrap_err();
//! assert_eq!((error.function(), error.line()), (Some("unlock"), Some(3)));
//! # Ok::<(), loongasm::Error>(())
//! ```

// The stages, each of which uses only those before it. Whatever is not about LLVM's syntax or its
// rules for types is in `ir::legalize`.
//
// 1. Tokens: `lexer`, `tokens`, `keyword`, and `diagnostics` for what does not stop the reading.
// 2. Types: `types`.
// 3. Attributes and metadata: `attribute`, `flags` and `metadata`, by the rows of `treatment`.
// 4. The module's names and constants: `globals`, `constant`. `context` bundles the stages up to here.
// 5. A function's body: `body`, with `signature`, `atomic`, `float`, `intrinsic` and `protector`.
// 6. The module: `module`. It reads all but the bodies first, so that each body can then be read on its own.
mod atomic;
mod attribute;
mod body;
mod constant;
mod context;
mod diagnostics;
mod flags;
mod float;
mod globals;
mod intrinsic;
mod keyword;
mod lexer;
mod metadata;
mod module;
mod protector;
mod signature;
mod tokens;
mod treatment;
mod types;

use crate::atomic::Atomic;
use crate::error::{Result, error};
use crate::{ir, text};
use diagnostics::Purpose;
pub(crate) use module::{Notes, Outline};

/// Reads a module. Whatever `codegen` could not compile is refused here, by function and line. Warnings
/// come out of [`compile_with_warnings`](crate::codegen::compile_with_warnings).
pub fn parse(text: impl AsRef<[u8]>) -> Result<ir::Module> {
    Outline::read(text.as_ref())?.into_module()
}

/// Reads a module of specifications for `check`. A function that [`parse`] would refuse is kept as one
/// that cannot be checked, so that the others still can.
pub fn parse_specification(text: impl AsRef<[u8]>) -> Result<ir::Module> {
    read(text.as_ref(), |source| module::outline(source, Purpose::Specification))?.into_module()
}

/// Reads an atomic instruction that is written without its operands, as [`Atomic`] prints it:
/// `atomicrmw add i8 seq_cst`, `cmpxchg weak i64 acq_rel acquire`, `load i32 acquire`, `fence release`.
pub fn parse_atomic(text: impl AsRef<[u8]>) -> Result<Atomic> {
    read(text.as_ref(), atomic::read_bare)
}

impl<'a> Outline<'a> {
    pub(crate) fn read(text: &'a [u8]) -> Result<Self> {
        read(text, |source| module::outline(source, Purpose::Compilation))
    }
}

fn read<'a, T>(source: &'a [u8], parse: fn(&'a [u8]) -> Result<T>) -> Result<T> {
    text::check(source)?;
    if source.starts_with(b"BC\xc0\xde") {
        return Err(error!(Unsupported, "this is LLVM bitcode, not text")
            .with_help("pass `-S -emit-llvm` to clang, or run llvm-dis"));
    }
    parse(source).map_err(|error| text::locate(error, source))
}
