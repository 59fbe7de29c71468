//! `loongasm compile`.

use std::path::PathBuf;

use loongasm::frontend::llvm;
use loongasm::{codegen, elf, syntax};

use crate::files;
use crate::options::{Erratum, Target};
use crate::report::{Failure, Report, Source};

/// Compile LLVM IR to an ELF object
#[derive(clap::Args)]
#[command(
    after_help = "Without --cpu, each function is compiled for the CPU and features that the IR gives it.

Examples:
  clang --target=loongarch64-linux-gnu -O2 -mno-lsx -S -emit-llvm queue.c
  loongasm compile queue.ll -o queue.o
  loongasm compile --cpu la664 queue.ll -S -o -"
)]
pub struct Arguments {
    /// LLVM IR as text, or - for standard input
    file: PathBuf,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Write assembly instead of an object
    #[arg(short = 'S')]
    assembly: bool,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    erratum: Erratum,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    files::check_distinct(&arguments.file, &arguments.output)?;
    let (name, text) = files::read(&arguments.file)?;
    let contents = compile(arguments, &text)
        .map_err(|error| report.error(Source::new(&name, &text), &error))?;
    files::write(&arguments.output, &contents)
}

fn compile(arguments: &Arguments, text: &[u8]) -> Result<Vec<u8>, loongasm::Error> {
    let options = codegen::Options::new()
        .features(arguments.target.changes())
        .erratum_workaround(arguments.erratum.has_workaround())
        .keep_comments(arguments.assembly);
    let options = arguments.target.cpu.map_or(options, |cpu| options.cpu(cpu));
    let module = codegen::compile(&llvm::parse(text)?, options)?;
    if arguments.assembly {
        Ok(syntax::module_listing(&module).to_string().into())
    } else {
        elf::write(&module)
    }
}
