//! `loongasm convert`.

use std::path::PathBuf;

use loongasm::syntax::Syntax;

use crate::files;
use crate::options::{Reading, SyntaxName};
use crate::report::{Failure, Report, Source};

/// Convert assembly from GNU syntax to Go's, or the other way
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm convert --to go add.s -o add_loong64.s
  loongasm convert --to gnu atomic_loong64.s")]
pub struct Arguments {
    /// The syntax to write. The file is in the other one
    #[arg(long, value_enum)]
    to: SyntaxName,

    /// Assembly text, or - for standard input
    file: PathBuf,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    files::check_distinct(&arguments.file, &arguments.output)?;
    let (name, text) = files::read(&arguments.file)?;
    let from = if Syntax::from(arguments.to) == Syntax::Go { Syntax::Gnu } else { Syntax::Go };
    let converted = from.convert(&name, &text, &arguments.reading.options(), arguments.to.into());
    let converted =
        converted.map_err(|errors| report.errors(Source::new(&name, &text), &errors))?;
    files::write(&arguments.output, converted.as_bytes())
}
