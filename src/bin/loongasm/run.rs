//! `loongasm run`.

mod argument;
mod call;
mod program;
mod scalar;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::error::ErrorKind;
use loongasm::sim::Machine;

use crate::assembly::Reading;
use crate::files::{self, Output};
use crate::options::Target;
use crate::report::{Failure, Report, Source};
use argument::Argument;
use call::Call;
use program::Program;
use scalar::Scalar;

/// Run a function in the built-in simulator
#[derive(clap::Args)]
#[command(after_help = "Arguments:
  42  -1  0xff  1.5     a number: as the IR's signature says, or else an i64 or an f64
  f32:1.5  i128:-1      a number of a type: i8 to i128, u8 to u128, f32 or f64
  mem:i32=1,2,3         the address of memory, which is printed afterwards
  mem:u8x64             the same, with 64 zeros
  mem:str=hello         the same, with text and a zero
  ro:i64=7              the address of read-only memory
  tid                   the number of the thread

Examples:
  loongasm run add.s --call add 2 3
  loongasm run norm.o --call norm --returns f64 mem:f64=3,4 2
  loongasm run queue.ll --call push mem:i64x16 7 --trace
  loongasm run counter.ll --call increment mem:i32 --threads 4 --seed 1")]
pub struct Arguments {
    /// LLVM IR, GNU assembly, an ELF file, C or C++, or - for standard input
    file: PathBuf,

    /// The function's arguments
    #[arg(value_name = "ARG")]
    values: Vec<Argument>,

    /// The function to call
    #[arg(long, value_name = "NAME")]
    call: String,

    /// The result's type, or void [default: as the IR says, or else i64]
    #[arg(long, value_name = "TYPE", value_parser = result_types)]
    returns: Option<Box<[Scalar]>>,

    /// Print results and memory in hexadecimal
    #[arg(long)]
    hex: bool,

    /// Print each instruction, with what it wrote
    #[arg(long)]
    trace: bool,

    /// How many threads make the call, all on the same memory
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,

    /// Chooses when the threads take turns
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Give up after this many instructions, in all threads together
    #[arg(long, value_name = "N", default_value_t = 100_000_000)]
    max_steps: u64,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    reading: Reading,
}

fn result_types(name: &str) -> Result<Box<[Scalar]>, String> {
    Ok(if name == "void" { Box::new([]) } else { Box::new([name.parse()?]) })
}

/// The program's arguments, with a blank before each negative value for `run`. Clap would take
/// `-0x10` and `-inf` for options.
pub fn with_negative_values_marked(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let command = arguments.iter().skip(1).find(|argument| *argument != "--deny-warnings");
    if command.is_none_or(|command| command != "run") {
        return arguments;
    }
    for argument in &mut arguments {
        let magnitude = argument.to_str().and_then(|text| text.strip_prefix('-')).unwrap_or("");
        if magnitude.starts_with(|c: char| c.is_ascii_digit())
            || !magnitude.starts_with('-') && magnitude.parse::<f64>().is_ok()
        {
            *argument = format!(" -{magnitude}").into();
        }
    }
    arguments
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let (name, contents) = files::read(&arguments.file)?;
    let source = Source::new(&name, &contents);
    let Program { image, entry, signature } = Program::load(arguments, source, report)?;
    let mut call = Call::new(arguments, signature.as_ref())
        .unwrap_or_else(|message| clap::Error::raw(ErrorKind::InvalidValue, message + "\n").exit());

    let cpu = arguments.target.or_everything();
    let mut machine = Machine::new(image, cpu).seed(arguments.seed).step_limit(arguments.max_steps);
    call.start(&mut machine, entry).map_err(|error| report.error(source, &error))?;

    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = if arguments.trace { trace(&mut machine, &mut out)? } else { machine.run() };
    let outcome = outcome.and_then(|()| call.outcome(&machine));
    let lines = outcome.map_err(|error| report.error(source, &error))?;
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(out.flush()?)
}

fn trace(machine: &mut Machine, out: &mut Output) -> io::Result<Result<(), loongasm::Error>> {
    let has_threads = machine.threads().len() > 1;
    let mut printed = Ok(());
    let outcome = machine.trace(|step| {
        printed = if has_threads {
            writeln!(out, "[{}] {step}", step.thread())
        } else {
            writeln!(out, "{step}")
        };
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    printed?;
    out.flush()?;
    Ok(outcome)
}
