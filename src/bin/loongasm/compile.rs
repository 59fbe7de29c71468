//! `loongasm compile`.

mod graph;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use loongasm::module::Module;
use loongasm::{Error, codegen, elf, ir, syntax};

use crate::cc::{self, Compiler};
use crate::files;
use crate::options::{Erratum, Target};
use crate::report::{Failure, Report, Source};

/// Compile C, C++, LLVM IR or TensorFlow's MLIR to an ELF object
#[derive(clap::Args)]
#[command(
    after_help = "Without --cpu, each function is compiled for the CPU and features that the IR gives it.
clang finds the target's headers through --cflags --sysroot=DIR.

Examples:
  loongasm compile queue.c -o queue.o
  loongasm compile --cflags '-O3 -g -DNDEBUG' queue.cpp -o queue.o
  loongasm compile queue.ll -o queue.o
  loongasm compile -O0 -j 4 program.ll -o program.o
  loongasm compile --cpu la664 queue.ll -S -o -
  loongasm compile histogram.mlir --entry histogram --resource 1=8xi32 --header histogram.h -o histogram.o
  loongasm compile publish.mlir --emit dot | dot -Tsvg >publish.svg"
)]
pub struct Arguments {
    /// LLVM IR or MLIR as text, C or C++ for clang to turn into IR, or - for standard input
    file: PathBuf,

    /// The file to write, or - for standard output, where a drawing goes by default
    #[arg(short, long, value_name = "OUT", required = false, required_unless_present = "emit")]
    #[arg(default_value_if("emit", "dot", "-"))]
    output: PathBuf,

    /// Write assembly instead of an object
    #[arg(short = 'S', conflicts_with = "emit")]
    assembly: bool,

    /// What to write
    #[arg(long, value_enum, default_value_t)]
    emit: Emit,

    /// 0 is the quickest way to code. Any other level is the default
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", overrides_with = "level")]
    #[arg(value_parser = ["0", "1", "2", "3"])]
    level: String,

    /// How many threads compile functions. The output is the same for any number
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    erratum: Erratum,

    /// For C and C++: a folder to look for included files in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,

    /// For C and C++: a macro to define. V is 1 unless given
    #[arg(short = 'D', value_name = "NAME[=V]")]
    define: Vec<String>,

    #[command(flatten)]
    compiler: Compiler,

    #[command(flatten, next_help_heading = "Options for MLIR")]
    graph: graph::Arguments,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Emit {
    /// An ELF object
    #[default]
    Obj,
    /// Assembly, as with -S
    Asm,
    /// A drawing of MLIR's effects and edges, for Graphviz
    Dot,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    files::check_distinct(&arguments.file, &arguments.output)?;
    let mut options = arguments.target.compiler_options();
    options.extend(cc::preprocessor_options(&arguments.include, &arguments.define));
    let (name, text) = arguments.compiler.ir(&arguments.file, options, report)?;
    let source = Source::new(&name, &text);
    if graph::is_mlir(&arguments.file, &text) {
        return graph::run(arguments, source, report);
    }
    if arguments.graph.is_given() || arguments.emit == Emit::Dot {
        crate::options::wrong_usage(
            "the options for MLIR, and `--emit dot`, do not apply to LLVM IR",
        );
    }
    let compiled =
        codegen::compile_llvm(&**text, arguments.options()).and_then(|it| arguments.written(it));
    let (contents, warnings) = compiled.map_err(|error| report.error(source, &error))?;
    report.warnings(source, &warnings);
    if report.has_failed() {
        return Err(Failure::Reported);
    }
    files::write(&arguments.output, &contents)
}

impl Arguments {
    fn emit(&self) -> Emit {
        if self.assembly { Emit::Asm } else { self.emit }
    }

    fn options(&self) -> codegen::Options {
        let options = codegen::Options::new()
            .features(self.target.changes())
            .erratum_workaround(self.erratum.has_workaround())
            .quick(self.level == "0")
            .threads(self.jobs)
            .keep_comments(self.emit() == Emit::Asm);
        self.target.cpu.map_or(options, |cpu| options.cpu(cpu))
    }

    /// What `--emit` asks for of a module of IR, and the warnings.
    fn contents(&self, source: &ir::Module) -> Result<(Vec<u8>, Vec<Error>), Error> {
        if self.emit() == Emit::Dot {
            return Ok((source.dot().to_string().into(), Vec::new()));
        }
        self.written(codegen::compile_with_warnings(source, self.options())?)
    }

    /// A compiled module as assembly or as an object, with its warnings.
    fn written(
        &self,
        (module, warnings): (Module, Vec<Error>),
    ) -> Result<(Vec<u8>, Vec<Error>), Error> {
        if self.emit() == Emit::Asm {
            return Ok((syntax::module_listing(&module).to_string().into(), warnings));
        }
        Ok((elf::write(&module)?, warnings))
    }
}
