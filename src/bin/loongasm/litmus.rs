//! `loongasm litmus`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use loongasm::model::litmus::{self, FinalValue, Test};
use serde_json::{Map, Number, Value};

use crate::files;
use crate::findings::{self, Format};
use crate::options::Doubts;
use crate::report::{Failure, Report, Source};

/// List the final states that the memory model allows of litmus tests
#[derive(clap::Args)]
#[command(
    after_help = "A test is in herd7's format, with LoongArch instructions. As with herd7, the exit status does not say
whether a condition holds.

Examples:
  loongasm litmus litmus/MP.litmus
  loongasm litmus --without multi-copy-atomicity litmus/IRIW+addr.litmus
  loongasm litmus --emit dot litmus/SB.litmus | dot -Tsvg -o SB.svg
  loongasm litmus --cpu la664 --emit c litmus/*.litmus > litmus.c"
)]
pub struct Arguments {
    /// The tests, or - for standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    doubts: Doubts,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Print this in place of the report
    #[arg(long, value_enum, conflicts_with = "format")]
    emit: Option<Emit>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// For Graphviz: an execution that shows the `exists`, or refutes the `~exists` or `forall`
    Dot,
    /// A program that runs the tests on hardware, and flags the states that the model forbids
    C,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let mut tests = Vec::new();
    for file in &arguments.files {
        let (name, contents) = files::read(file)?;
        match Test::parse(&contents) {
            Ok(test) => tests.push((name, test)),
            Err(error) => drop(report.error(Source::new(&name, &contents), &error)),
        }
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut objects = Vec::new();
    let mut outcomes = Vec::new();
    for (name, test) in findings::progress(tests.len()).wrap_iter(tests.iter()) {
        let source = Source::new(name, b"");
        let Ok(outcome) =
            test.run(arguments.doubts.model()).map_err(|error| report.error(source, &error))
        else {
            continue;
        };
        if outcome.executions() == 0 {
            report.plain_warning(&format!("{name}: no execution both ends and passes the filter"));
        }
        match (arguments.emit, arguments.format) {
            (None, Format::Text) => writeln!(out, "{outcome}\n")?,
            (None, Format::Json) => objects.push(to_json(test, &outcome)),
            (Some(Emit::C), _) => outcomes.push(outcome),
            (Some(Emit::Dot), _) => match outcome.drawing() {
                Some(drawing) => out.write_all(drawing.as_bytes())?,
                None => {
                    let message =
                        "the model allows no execution of the kind that the condition looks for";
                    report.error_in(source, message, "name an allowed state after `exists`");
                }
            },
        }
    }
    if matches!(arguments.emit, Some(Emit::C)) && !report.has_failed() {
        match litmus::hardware_program(&outcomes) {
            Ok(program) => out.write_all(program.as_bytes())?,
            Err(error) => drop(report.plain_error(&error.to_string())),
        }
    }
    out.flush()?;
    if arguments.format == Format::Json {
        findings::print_json(&findings::object([("tests", objects.into())]))?;
    }
    Ok(())
}

fn to_json(test: &Test, outcome: &litmus::Report<'_>) -> Value {
    // An address, or a number too wide for JSON's readers, is a string.
    let value = |value: &FinalValue| match value.number().and_then(Number::from_i128) {
        Some(number) => Value::from(number),
        None => value.to_string().into(),
    };
    let names = outcome.names();
    let state = |values: Vec<FinalValue>| {
        Value::from(names.iter().cloned().zip(values.iter().map(value)).collect::<Map<_, _>>())
    };
    findings::object([
        ("name", test.name().into()),
        ("holds", outcome.holds().into()),
        ("executions", outcome.executions().into()),
        ("states", outcome.states().map(state).collect()),
    ])
}
