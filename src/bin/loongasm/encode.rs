//! `loongasm encode`.

use std::ffi::OsString;
use std::io::Write;

use loongasm::syntax::Syntax;

use crate::files;
use crate::options::{AnyTarget, SyntaxName};
use crate::report::{Failure, Report};

/// Print the words of instructions, a line for each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm encode 'amadd_db.w $t0, $a1, $a0' 'li.d $a0, 0x123456789'
  loongasm encode --syntax go 'AMADDDBW R5, (R4), R12'")]
pub struct Arguments {
    /// The assembly syntax
    #[arg(long, value_enum, default_value_t)]
    syntax: SyntaxName,

    #[command(flatten)]
    target: AnyTarget,

    /// Without any, each line of standard input is one
    #[arg(value_name = "INSTRUCTION")]
    instructions: Vec<OsString>,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let syntax = Syntax::from(arguments.syntax);
    let cpu = arguments.target.or_everything();
    files::each_item(&arguments.instructions, report, |source, out, report| {
        match syntax.encode(source.text, cpu) {
            Ok(words) => {
                let words = Vec::from_iter(words.iter().map(|word| format!("{word:#010x}")));
                writeln!(out, "{}", words.join(" "))
            }
            Err(error) => {
                // The words so far must come out before the complaint.
                out.flush()?;
                report.error(source, &error);
                Ok(())
            }
        }
    })
}
