//! The `loongasm` command. Each subcommand's file has its arguments, its files and its printing.

mod assemble;
mod assembly;
mod audit;
mod cc;
mod check;
mod compile;
mod completions;
mod convert;
mod decode;
mod dis;
mod encode;
mod explore;
mod files;
mod findings;
mod fix;
mod info;
mod litmus;
mod lower;
mod options;
mod report;
mod run;
mod sarif;
mod solver;
mod translate;
mod vectors;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use report::{Failure, Report};

/// An assembler back end for LoongArch, built around its atomics.
///
/// Exits with 0 on success, 1 if the input is refused, and 2 on wrong usage.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  loongasm lower 'atomicrmw add i8 seq_cst'
  loongasm compile queue.ll -o queue.o
  loongasm audit libqueue.so
  loongasm help verify"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Exit with 1 on a warning too
    #[arg(long, global = true)]
    deny_warnings: bool,
}

#[derive(Subcommand)]
enum Command {
    Encode(encode::Arguments),
    Decode(decode::Arguments),
    Dis(dis::Arguments),
    Info(info::Arguments),
    Lower(lower::Arguments),
    Compile(compile::Arguments),
    As(assemble::Arguments),
    Convert(convert::Arguments),
    Check(check::Arguments),
    Litmus(litmus::Arguments),
    Explore(explore::Arguments),
    Vectors(vectors::Arguments),
    Verify(verify::Arguments),
    Audit(audit::Arguments),
    Fix(fix::Arguments),
    Run(run::Arguments),
    Translate(translate::Arguments),
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    let arguments = assemble::without_driver_dialect(std::env::args_os().collect());
    let arguments = Arguments::parse_from(run::with_negative_values_marked(arguments));
    let mut report = Report::new(arguments.deny_warnings);
    let outcome: Result<(), Failure> = match &arguments.command {
        Command::Encode(arguments) => encode::run(arguments, &mut report),
        Command::Decode(arguments) => decode::run(arguments, &mut report),
        Command::Dis(arguments) => dis::run(arguments, &mut report),
        Command::Info(arguments) => info::run(arguments, &mut report),
        Command::Lower(arguments) => lower::run(arguments, &mut report),
        Command::Convert(arguments) => convert::run(arguments, &mut report),
        Command::Check(arguments) => check::run(arguments, &mut report),
        Command::Litmus(arguments) => litmus::run(arguments, &mut report),
        Command::Explore(arguments) => explore::run(arguments, &mut report),
        Command::Audit(arguments) => audit::run(arguments, &mut report),
        Command::Fix(arguments) => fix::run(arguments, &mut report),
        Command::Vectors(arguments) => vectors::run(arguments, &mut report),
        Command::Verify(arguments) => verify::run(arguments, &mut report),
        Command::As(arguments) => assemble::run(arguments, &mut report),
        Command::Compile(arguments) => compile::run(arguments, &mut report),
        Command::Run(arguments) => run::run(arguments, &mut report),
        Command::Translate(arguments) => translate::run(arguments, &mut report),
        Command::Completions(arguments) => completions::run(arguments),
    };
    report.finish(outcome)
}
