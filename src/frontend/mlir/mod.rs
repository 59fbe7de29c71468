//! TensorFlow's MLIR, as [`Graph`](crate::ir::Graph)s of atomic operations. `docs/graphs.md` says what is
//! accepted, and how C calls the result.
//!
//! ```
//! use loongasm::frontend::mlir::{self, Options};
//!
//! let text = r#"
//!     func.func @count(%k: tensor<i32>, %bins: tensor<*x!tf_type.resource>) {
//!       %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
//!       "tf.ResourceScatterAdd"(%bins, %k, %one) : (tensor<*x!tf_type.resource>, tensor<i32>, tensor<i32>) -> ()
//!       return
//!     }"#;
//! let program = mlir::parse(text, &Options::new().resource(1, "8xi32".parse()?))?;
//! assert!(program.header().contains("int32_t count(int32_t arg0, int32_t arg1[8]);"));
//! let object = loongasm::codegen::compile(program.module(), Default::default())?;
//! # Ok::<(), loongasm::Error>(())
//! ```

mod expand;
mod header;
mod ops;
mod syntax;
mod types;

use alloc::string::String;
use alloc::vec::Vec;

pub use types::TensorType;

use crate::error::{Error, Result, error};
use crate::{ir, text};
use syntax::{File, Function};

/// How to read a module.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    entry: Option<String>,
    resources: Vec<(usize, TensorType)>,
    externals: Vec<String>,
    is_elementwise: bool,
    derives_edges: bool,
    has_relaxed_boundary: bool,
}

impl Options {
    /// Plain blocks keep the order of their text, and each function is fenced against its caller.
    pub fn new() -> Self {
        Self::default()
    }

    /// The symbol of the public function. Among several, it chooses the one that has this name.
    pub fn entry(self, symbol: &str) -> Self {
        Self { entry: Some(symbol.into()), ..self }
    }

    /// The type of the variable behind an argument, counting from 0, where the file leaves that open.
    pub fn resource(mut self, argument: usize, ty: TensorType) -> Self {
        self.resources.push((argument, ty));
        self
    }

    /// Makes an op such as `tf.OpA` a call of the C function `tf_OpA`.
    pub fn external(mut self, op: &str) -> Self {
        self.externals.push(op.into());
        self
    }

    /// Allows reads and updates of several elements at once. TensorFlow makes those indivisible, but
    /// here only each element is.
    pub fn elementwise(self, on: bool) -> Self {
        Self { is_elementwise: on, ..self }
    }

    /// Orders only the ops that conflict, as TensorFlow's side-effect analysis does.
    pub fn derive_edges(self, on: bool) -> Self {
        Self { derives_edges: on, ..self }
    }

    /// See [`Graph::relax_boundary`](ir::Graph::relax_boundary).
    pub fn relax_boundary(self, on: bool) -> Self {
        Self { has_relaxed_boundary: on, ..self }
    }
}

/// What a module comes to.
#[derive(Clone, Debug)]
pub struct Program {
    module: ir::Module,
    header: String,
    warnings: Vec<Error>,
}

impl Program {
    /// A graph for each public function that no other uses.
    pub fn module(&self) -> &ir::Module {
        &self.module
    }

    /// The C declarations of those functions, and of what they need from elsewhere.
    pub fn header(&self) -> &str {
        &self.header
    }

    /// The effects that nothing fetches, which are dropped, and the updates that can be lost.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }
}

/// Reads a module. Whatever `codegen` could not compile is refused here, by function and line.
pub fn parse(text: impl AsRef<[u8]>, options: &Options) -> Result<Program> {
    let source = text.as_ref();
    text::check(source)?;
    if source.starts_with(b"ML\xefR") {
        return Err(error!(Unsupported, "this is MLIR bytecode, not text"));
    }
    let program = File::parse(source).and_then(|file| program(&file, options));
    program.map_err(|error| text::locate(error, source))
}

fn program(file: &File<'_>, options: &Options) -> Result<Program> {
    let mut unit = expand::Unit::new(file, options);
    for (function, symbol) in entries(file, options.entry.as_deref())? {
        unit.define(function, &symbol).map_err(|error| error.in_function(&function.name))?;
    }
    Ok(Program { module: unit.module, header: unit.header.text(), warnings: unit.warnings })
}

/// The functions to compile, with their symbols. Old files mark no function as private.
fn entries<'f>(file: &'f File<'_>, entry: Option<&str>) -> Result<Vec<(&'f Function, String)>> {
    let used = file.used_functions();
    let name =
        |function: &Function| file.exported_name(function).unwrap_or_else(|| function.name.clone());
    let mut all = Vec::from_iter(file.functions.iter().filter(|function| function.is_public));
    // If each is called, one calls itself, which is an error with a better place.
    if all.iter().any(|function| !used.contains(&function.name)) {
        all.retain(|function| !used.contains(&function.name));
    }
    match (entry, &all[..]) {
        (_, []) => Err(error!(Symbol, "the module has no public function")),
        (None, _) => Ok(all
            .iter()
            .map(|&function| (function, header::identifier(&name(function))))
            .collect()),
        (Some(entry), &[only]) => Ok(alloc::vec![(only, entry.into())]),
        (Some(entry), _) => {
            if let Some(&chosen) =
                all.iter().find(|function| function.name == entry || name(function) == entry)
            {
                return Ok(alloc::vec![(chosen, header::identifier(entry))]);
            }
            let names = Vec::from_iter(
                all.iter().take(8).map(|function| text::excerpt(name(function).as_bytes())),
            );
            Err(error!(Symbol, "the module has several public functions, and none is `{entry}`")
                .with_help(alloc::format!("choose one of {}", names.join(", "))))
        }
    }
}
