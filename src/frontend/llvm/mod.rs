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
//! let error = loongasm::frontend::llvm::parse(text.replace("i8 0", "half 0.0")).unwrap_err();
//! assert_eq!((error.function(), error.line()), (Some("unlock"), Some(3)));
//! # Ok::<(), loongasm::Error>(())
//! ```

mod assembly;
mod atomic;
mod attribute;
mod body;
mod call;
mod constant;
mod contract;
mod control;
mod expand;
mod expression;
mod float;
mod frame;
mod function;
mod global;
mod instruction;
mod intrinsic;
mod lexer;
mod memory;
mod metadata;
mod parser;
mod passing;
mod protector;
mod settings;
mod treatment;
mod type_syntax;
mod types;
mod wide;

use crate::atomic::Atomic;
use crate::error::{Result, error};
use crate::{ir, text};
use parser::Parser;

/// Reads a module. Whatever `codegen` could not compile is refused here, by function and line. Warnings
/// come out of [`compile_with_warnings`](crate::codegen::compile_with_warnings).
pub fn parse(text: impl AsRef<[u8]>) -> Result<ir::Module> {
    read(text.as_ref(), Parser::module)
}

/// Reads a module of specifications for `check`. A function that [`parse`] would refuse is kept as one
/// that cannot be checked, so that the others still can.
pub fn parse_specification(text: impl AsRef<[u8]>) -> Result<ir::Module> {
    read(text.as_ref(), |mut parser| {
        parser.keeps_refused = true;
        parser.module()
    })
}

/// Reads an atomic instruction that is written without its operands, as [`Atomic`] prints it:
/// `atomicrmw add i8 seq_cst`, `cmpxchg weak i64 acq_rel acquire`, `load i32 acquire`, `fence release`.
pub fn parse_atomic(text: impl AsRef<[u8]>) -> Result<Atomic> {
    read(text.as_ref(), Parser::bare_atomic)
}

fn read<'a, T>(source: &'a [u8], parse: fn(Parser<'a>) -> Result<T>) -> Result<T> {
    text::check(source)?;
    if source.starts_with(b"BC\xc0\xde") {
        return Err(error!(Unsupported, "this is LLVM bitcode, not text")
            .with_help("pass `-S -emit-llvm` to clang, or run llvm-dis"));
    }
    parse(Parser::new(source)).map_err(|error| text::locate(error, source))
}
