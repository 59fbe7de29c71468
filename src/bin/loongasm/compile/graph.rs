//! `loongasm compile` of MLIR.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use loongasm::codegen;
use loongasm::frontend::mlir::{self, Options, TensorType};

use crate::files;
use crate::report::{Failure, Report, Source};

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "mlir")]
pub struct Arguments {
    /// The symbol of the public function, or which of several to compile
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// The type of the variable behind argument N, counting from 0: 1=i32 or 1=8xi32
    #[arg(long, value_name = "N=TYPE", value_parser = resource, value_delimiter = ',')]
    resource: Vec<(usize, TensorType)>,

    /// Allow reads and updates of several elements, of which only each one is atomic
    #[arg(long)]
    elementwise: bool,

    /// Order only the ops that conflict, as TensorFlow's analysis does, and not the whole text
    #[arg(long)]
    derive_edges: bool,

    /// Whether effects are ordered against the caller's accesses
    #[arg(long, value_enum, default_value_t)]
    boundary: Boundary,

    /// Make an op such as tf.OpA a call of the C function tf_OpA
    #[arg(long = "extern", value_name = "OP", value_delimiter = ',')]
    external: Vec<String>,

    /// Write the C declarations to this file
    #[arg(long, value_name = "FILE")]
    header: Option<PathBuf>,

    /// Print each barrier, and the edges that it is for
    #[arg(long)]
    explain: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Boundary {
    #[default]
    Fenced,
    Relaxed,
}

fn resource(text: &str) -> Result<(usize, TensorType), String> {
    let parts = text.split_once('=').and_then(|(number, ty)| Some((number.parse().ok()?, ty)));
    let (number, ty) =
        parts.ok_or("write the number of an argument and a type, such as 1=8xi32")?;
    Ok((number, ty.parse().map_err(|error: loongasm::Error| error.to_string())?))
}

impl Arguments {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    fn options(&self) -> Options {
        let mut options = Options::new()
            .elementwise(self.elementwise)
            .derive_edges(self.derive_edges)
            .relax_boundary(self.boundary == Boundary::Relaxed);
        if let Some(name) = &self.entry {
            options = options.entry(name);
        }
        for op in &self.external {
            options = options.external(op);
        }
        for (number, ty) in &self.resource {
            options = options.resource(*number, ty.clone());
        }
        options
    }
}

/// Whether the file is MLIR and not LLVM IR: by its name or, failing that, by how it starts.
pub fn is_mlir(path: &Path, text: &[u8]) -> bool {
    let text = files::without_mark(text).trim_ascii_start();
    let starts = ["//", "module attributes", "module {", "module @", "func", "builtin.", "#"];
    let has_type_alias = matches!(text, [b'!', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..])
        && !text.starts_with(b"!llvm.");
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "mlir" || extension == "ll" => extension == "mlir",
        _ => has_type_alias || starts.iter().any(|start| text.starts_with(start.as_bytes())),
    }
}

pub fn run(
    arguments: &super::Arguments,
    source: Source<'_>,
    report: &mut Report,
) -> Result<(), Failure> {
    let header = arguments.graph.header.as_deref();
    if let Some(header) = header {
        files::check_distinct(&arguments.file, header)?;
        if header == arguments.output || files::is_same(header, &arguments.output) {
            crate::options::wrong_usage("the header and the output are the same file");
        }
    }
    let program = mlir::parse(source.text, &arguments.graph.options())
        .map_err(|error| report.error(source, &error))?;
    report.warnings(source, program.warnings());
    let (contents, warnings) =
        arguments.contents(program.module()).map_err(|error| report.error(source, &error))?;
    report.warnings(source, &warnings);
    if report.has_failed() {
        return Err(Failure::Reported);
    }
    if let Some(path) = header {
        files::write(path, program.header().as_bytes())?;
    }
    files::write(&arguments.output, &contents)?;
    if !arguments.graph.explain {
        return Ok(());
    }
    let explanation = codegen::explain(program.module(), arguments.options())
        .map_err(|error| report.error(source, &error))?;
    let is_stdout_taken =
        files::is_standard(&arguments.output) || header.is_some_and(files::is_standard);
    if is_stdout_taken {
        write!(io::stderr(), "{explanation}")?;
    } else {
        write!(io::stdout(), "{explanation}")?;
    }
    Ok(())
}
