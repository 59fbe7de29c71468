//! `loongasm dis`.

use std::io;
use std::path::PathBuf;

use loongasm::syntax::Syntax;

use crate::files;
use crate::options::{AnyTarget, SyntaxName};
use crate::report::{Failure, Report, Source};

/// Disassemble an ELF file, an archive or raw bytes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm dis libc.so.6
  loongasm dis --syntax go atomics.o
  loongasm dis --address 0x1c000000 firmware.bin")]
pub struct Arguments {
    /// The assembly syntax
    #[arg(long, value_enum, default_value_t)]
    syntax: SyntaxName,

    #[command(flatten)]
    target: AnyTarget,

    /// Read little-endian words, even if the file starts like an ELF file or an archive
    #[arg(long)]
    raw: bool,

    /// The address of the first byte, in decimal or after 0x. Implies --raw
    #[arg(long, value_parser = crate::options::address)]
    address: Option<u64>,

    /// The file, or - for standard input
    file: PathBuf,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let (name, file) = files::read(&arguments.file)?;
    let syntax = Syntax::from(arguments.syntax);
    let cpu = arguments.target.or_everything();
    let raw_address = arguments.address.or(arguments.raw.then_some(0));
    let errors = syntax.disassemble(&file, raw_address, cpu, &mut io::stdout().lock())?;
    if errors.is_empty() { Ok(()) } else { Err(report.errors(Source::new(&name, &[]), &errors)) }
}
