//! `loongasm convert`.

use std::path::PathBuf;

use loongasm::syntax::Syntax;

use crate::assembly::Reading;
use crate::files;
use crate::options::{SyntaxName, Target};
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

    #[command(flatten)]
    target: Target,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    files::check_distinct(&arguments.file, &arguments.output)?;
    let (name, text) = files::read(&arguments.file)?;
    let from = if Syntax::from(arguments.to) == Syntax::Go { Syntax::Gnu } else { Syntax::Go };
    let compiler_options = arguments.target.compiler_options();
    let input = arguments.reading.input(from, &arguments.file, &text, compiler_options, report)?;
    let options = input.options.cpu(arguments.target.or_everything());
    let converted = from.convert(&name, &input.text, &options, arguments.to.into());
    let converted =
        converted.map_err(|errors| report.errors(Source::new(&name, &text), &errors))?;
    if report.has_failed() {
        return Err(Failure::Reported);
    }
    files::write(&arguments.output, converted.as_bytes())
}
