//! `loongasm fix`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use loongasm::check::{self, Severity};

use crate::audit::text::write_findings;
use crate::files;
use crate::findings::{count, printable};
use crate::report::{Failure, Report, Source};

/// Give each plain AM* instruction of a binary its `_db`, with which an LA664 loses no update
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm fix libc.so.6 -o fixed/libc.so.6
  loongasm fix libqueue.a -o libqueue-safe.a

No other byte changes. A word that may be data is left as it is and listed, and the exit status is then 1.")]
pub struct Arguments {
    /// An object, an archive, an executable or a shared library, or - for standard input
    file: PathBuf,

    /// The new file, which gets the same mode, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let Arguments { file, output } = arguments;
    files::check_distinct(file, output)?;
    let (name, contents) = files::read(file)?;
    let fix =
        check::fix(&contents).map_err(|error| report.error(Source::new(&name, &[]), &error))?;
    let original =
        fs::metadata(file).ok().filter(|metadata| metadata.is_file() && !files::is_standard(file));
    files::write_with_mode(output, fix.bytes(), original.map(|metadata| metadata.permissions()))?;

    let mut out: Box<dyn Write> =
        if files::is_standard(output) { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let mut left = 0;
    for audit in fix.left() {
        let place =
            printable(&audit.member().map_or(name.clone(), |member| format!("{name}({member})")));
        match audit.findings() {
            Err(error) => _ = report.error(Source::new(&place, &[]), error),
            Ok(findings) => {
                report.count(Severity::Error);
                left += findings.len();
                writeln!(
                    out,
                    "{place}: left as they were, since they may be data, or have operands that the manual forbids:"
                )?;
                write_findings(&mut out, findings.iter())?;
            }
        }
    }
    Ok(writeln!(out, "{} changed, {left} left", count(fix.changed(), "instruction"))?)
}
