//! `loongasm as`, which also stands in for `as` under a compiler driver.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use loongasm::module::Abi;
use loongasm::syntax::{Options, Syntax};

use crate::assembly::Reading;
use crate::files;
use crate::options::{SyntaxName, Target};
use crate::report::{Failure, Report, Source};

/// Assemble a file to an ELF object
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    version,
    after_help = "It also takes the options that GCC and clang pass to an assembler, and runs as \
`loongasm as` when it is called through a link named `as`.

Examples:
  loongasm as queue.s -o queue.o
  loongasm as -I include -D DEBUG entry.S -o entry.o
  loongasm as --syntax go -I \"$(go env GOROOT)/pkg/include\" add_loong64.s -o add_loong64.syso"
)]
pub struct Arguments {
    /// Assembly text, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "a.out")]
    output: PathBuf,

    /// The assembly syntax
    #[arg(long, value_enum, default_value_t)]
    syntax: SyntaxName,

    /// The ABI to mark the object with
    #[arg(long, value_enum, default_value_t)]
    abi: AbiName,

    /// Give each plain AM* instruction its `_db`, with which an LA664 loses no update
    #[arg(long)]
    fix_erratum: bool,

    /// Show no warnings
    #[arg(short = 'W', long)]
    no_warn: bool,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum AbiName {
    Lp64s,
    Lp64f,
    #[default]
    Lp64d,
}

/// Drivers pass these to any assembler, and they change nothing here: we never relax, take every
/// instruction, write only the debug information that the file spells out, and always mark the stack as
/// not executable unless the file says otherwise.
const IGNORED: [&str; 14] = [
    "-mrelax",
    "-mno-relax",
    "-mthin-add-sub",
    "-mignore-start-align",
    "-mlsx",
    "-mlasx",
    "-mlbt",
    "-mlvz",
    "--noexecstack",
    "--traditional-format",
    "--nocompress-debug-sections",
    "-g",
    "-v",
    "-EL",
];
const IGNORED_PREFIXES: [&str; 8] = [
    "--gdwarf",
    "-gdwarf",
    "--compress-debug-sections",
    "--debug-prefix-map=",
    "-march=",
    "-mtune=",
    "-mfpu=",
    "-msimd=",
];

/// The program's arguments, with those of a compiler driver put in our terms.
pub fn without_driver_dialect(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let program = arguments
        .first()
        .and_then(|program| Path::new(program).file_stem()?.to_str())
        .unwrap_or("");
    if program == "as" || program.ends_with("-as") {
        arguments.splice(..1, ["loongasm".into(), "as".into()]);
    }
    if arguments.get(1).is_none_or(|command| command != "as") {
        return arguments;
    }
    let mut ours = Vec::new();
    let mut given = arguments.into_iter();
    while let Some(argument) = given.next() {
        match argument.to_str().unwrap_or("") {
            // The value that follows must stay as it is, even if it looks like an option.
            "-o" | "-I" | "-D" | "--cflags" => {
                ours.push(argument);
                ours.extend(given.next());
            }
            "--debug-prefix-map" => {
                given.next();
            }
            "--fatal-warnings" => ours.push("--deny-warnings".into()),
            "-defsym" => ours.push("--defsym".into()),
            flag if flag.starts_with("-mabi=") => ours.push(flag.replacen("-m", "--", 1).into()),
            flag if IGNORED.contains(&flag)
                || IGNORED_PREFIXES.iter().any(|prefix| flag.starts_with(prefix)) => {}
            // With one dash, the error would name only `-m`.
            flag if flag.starts_with("-m") => ours.push(format!("-{flag}").into()),
            _ => ours.push(argument),
        }
    }
    ours
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    files::check_distinct(&arguments.file, &arguments.output)?;
    let (name, text) = files::read(&arguments.file)?;
    let source = Source::new(&name, &text);
    let syntax = Syntax::from(arguments.syntax);
    let input = arguments.reading.input(
        syntax,
        &arguments.file,
        &text,
        arguments.compiler_options(),
        report,
    )?;
    let assembled = syntax.assemble(&name, &input.text, &arguments.for_output(input.options));

    let assembled = assembled.map_err(|errors| match arguments.syntax {
        SyntaxName::Gnu if looks_like_go(&text) => {
            report.error_in(source, "this is Go's assembly", "pass `--syntax go`")
        }
        _ => report.errors(source, &errors),
    })?;
    if !arguments.no_warn {
        report.warnings(source, assembled.warnings());
    }
    if report.has_failed() {
        return Err(Failure::Reported);
    }
    files::write(&arguments.output, assembled.object())
}

/// Whether some line starts a function as Go's assembly does.
fn looks_like_go(text: &[u8]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n');
    lines.any(|line| line.starts_with(b"TEXT") && line.windows(4).any(|part| part == b"(SB)"))
}

impl Arguments {
    fn compiler_options(&self) -> Vec<OsString> {
        let mut options = self.target.compiler_options();
        match self.abi {
            AbiName::Lp64s => options.push("-mabi=lp64s".into()),
            AbiName::Lp64f => options.push("-mabi=lp64f".into()),
            AbiName::Lp64d => {}
        }
        if self.no_warn {
            options.push("-w".into());
        }
        options
    }

    fn for_output(&self, options: Options) -> Options {
        let abi = match self.abi {
            AbiName::Lp64s => Abi::Lp64s,
            AbiName::Lp64f => Abi::Lp64f,
            AbiName::Lp64d => Abi::Lp64d,
        };
        let is_syso = self.output.extension().is_some_and(|extension| extension == "syso");
        options
            .cpu(self.target.or_everything())
            .abi(abi)
            .syso(is_syso)
            .fix_erratum(self.fix_erratum)
    }
}
