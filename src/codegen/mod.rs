//! Compiles an [`ir::Module`] to position-independent machine code for the LP64D ABI.
//!
//! ```
//! use loongasm::codegen::{self, Options};
//! use loongasm::isa::Cpu;
//!
//! let ir = loongasm::frontend::llvm::parse(
//!     "define i64 @next(ptr %p) { %old = atomicrmw add ptr %p, i64 1 monotonic \n ret i64 %old }",
//! )?;
//! let module = codegen::compile(&ir, Options::new().cpu(Cpu::LA664))?;
//! # Ok::<(), loongasm::Error>(())
//! ```

mod abi;
mod addressing;
mod allocate;
#[cfg(feature = "syntax")]
mod assembly;
mod data;
mod demand;
mod encode;
mod exceptions;
mod frame;
mod function;
mod jobs;
mod lines;
mod mir;
mod object;
mod options;
mod probe;
mod references;
mod schedule;
mod select;
mod statement;
mod symbols;
mod tables;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

pub use options::Options;

use crate::error::{Error, Result, require_la64};
use crate::frontend::llvm::{self, Notes};
use crate::ir;
use crate::ir::module::Body;
use crate::module::Module;
use function::{Compiled, Compiler};
use object::Object;

/// Compiles every function and variable of `source`.
pub fn compile(source: &ir::Module, options: Options) -> Result<Module> {
    compile_with_warnings(source, options).map(|(module, _)| module)
}

/// As [`compile`], and also returns the warnings: of attributes and metadata that are unknown, and those
/// that the source asks for.
pub fn compile_with_warnings(
    source: &ir::Module,
    options: Options,
) -> Result<(Module, Vec<Error>)> {
    let mut object = Object::new(source)?;
    require_la64(options.cpu.unwrap_or_default(), "the compiler")?;
    let new_worker = || {
        let mut compiler = Compiler::new(source, options);
        move |global, compiled: &mut Compiled| compiler.definition(global, compiled)
    };
    jobs::in_order(&source.definitions, options.threads, new_worker, |global, compiled| {
        object.add(global, compiled)
    })?;
    object.finish(source.debug.as_deref(), source.warnings.clone())
}

/// Does what [`llvm::parse`] and [`compile_with_warnings`] do, faster and in less memory: it compiles each function as
/// soon as it has read it.
pub fn compile_llvm(text: impl AsRef<[u8]>, options: Options) -> Result<(Module, Vec<Error>)> {
    compile_text(text.as_ref(), options)
}

fn compile_text(text: &[u8], options: Options) -> Result<(Module, Vec<Error>)> {
    let outline = llvm::Outline::read(text)?;
    let source = outline.module();
    let mut object = Object::new(source)?;
    require_la64(options.cpu.unwrap_or_default(), "the compiler")?;
    let new_worker = || {
        let mut reader = outline.reader();
        let mut compiler = Compiler::new(source, options);
        move |global, (notes, compiled): &mut (Notes, Compiled)| match reader.read(global, notes)? {
            Some(function) => compiler.function(global, function, compiled),
            None => Ok(()),
        }
    };
    let mut summary = outline.summary();
    jobs::in_order(
        &source.definitions,
        options.threads,
        new_worker,
        |global, (notes, compiled)| {
            if let Some(tables) = &mut compiled.tables {
                tables.shift_locations(summary.add(global, notes)?);
            }
            object.add(global, compiled)
        },
    )?;
    let (debug, warnings) = summary.finish();
    object.finish(debug.as_deref(), warnings)
}

/// Lists the barriers that [`compile`] gives each [`Graph`](ir::Graph), and the edges that each is for.
pub fn explain(source: &ir::Module, options: Options) -> Result<impl fmt::Display + use<>> {
    let mut text = String::new();
    for data in source.definitions.iter().map(|&global| source.data(global)) {
        let Body::Graph(body) = &data.body else { continue };
        let (_, reasons) = function::scheduled(source, body, options)
            .map_err(|error| error.in_function(&data.name))?;
        let plural = if reasons.len() == 1 { "" } else { "s" };
        writeln!(text, "{}: {} barrier{plural}", data.name.escape_debug(), reasons.len())
            .and_then(|()| {
                reasons.iter().try_for_each(|reason| reason.describe(&body.0, &mut text))
            })
            .expect("a string takes any text");
    }
    Ok(text)
}
