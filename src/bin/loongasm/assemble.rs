//! `loongasm as`, which also stands in for `as` under a compiler driver.

mod driver;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use loongasm::isa::{Cpu, Feature};
use loongasm::module::Abi;
use loongasm::syntax::{GnuOption, Options, Syntax};

pub use driver::without_driver_dialect;

use crate::assembly::Reading;
use crate::files;
use crate::options::{AnyTarget, SyntaxName};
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

    /// The ABI to mark the object with. By default lp64d, or for LA32 what the CPU allows
    #[arg(long, value_enum)]
    abi: Option<AbiName>,

    /// Give each plain AM* instruction its `_db`, with which an LA664 loses no update
    #[arg(long)]
    fix_erratum: bool,

    /// Show no warnings
    #[arg(short = 'W', long)]
    no_warn: bool,

    /// Undo an earlier -W
    #[arg(long, overrides_with = "no_warn")]
    warn: bool,

    /// Keep the labels that start with .L in the object
    #[arg(short = 'L', long)]
    keep_locals: bool,

    /// Start as after .altmacro
    #[arg(long)]
    alternate: bool,

    // Drivers spell these three with one dash.
    #[arg(long, hide = true)]
    mla_global_with_pcrel: bool,
    #[arg(long, hide = true)]
    mla_global_with_abs: bool,
    #[arg(long, hide = true)]
    mla_local_with_abs: bool,

    #[arg(long, hide = true)]
    version_as_gnu: bool,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    target: AnyTarget,
}

#[derive(Clone, Copy, ValueEnum)]
enum AbiName {
    Lp64s,
    Lp64f,
    Lp64d,
    Ilp32s,
    Ilp32f,
    Ilp32d,
}

impl From<AbiName> for Abi {
    fn from(name: AbiName) -> Self {
        match name {
            AbiName::Lp64s => Self::Lp64s,
            AbiName::Lp64f => Self::Lp64f,
            AbiName::Lp64d => Self::Lp64d,
            AbiName::Ilp32s => Self::Ilp32s,
            AbiName::Ilp32f => Self::Ilp32f,
            AbiName::Ilp32d => Self::Ilp32d,
        }
    }
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    if arguments.version_as_gnu {
        return Ok(writeln!(io::stdout(), "{}", driver::VERSION_LINE)?);
    }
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
        let unusual_abi = self.abi.filter(|abi| !matches!(abi, AbiName::Lp64d));
        if let Some(abi) = unusual_abi.and_then(|abi| abi.to_possible_value()) {
            options.push(format!("-mabi={}", abi.get_name()).into());
        }
        if self.has_32_bit_abi() {
            options.push("--target=loongarch32-linux-gnu".into());
        }
        if self.no_warn {
            options.push("-w".into());
        }
        options
    }

    fn has_32_bit_abi(&self) -> bool {
        matches!(self.abi, Some(AbiName::Ilp32s | AbiName::Ilp32f | AbiName::Ilp32d))
    }

    /// A driver names only the ABI.
    fn cpu(&self) -> Cpu {
        let cpu = self.target.or_everything();
        if self.has_32_bit_abi() && self.target.cpu.is_none() {
            cpu.without(Feature::La64)
        } else {
            cpu
        }
    }

    fn for_output(&self, mut options: Options) -> Options {
        let switches = [
            (self.mla_global_with_pcrel, GnuOption::GlobalWithPcrel),
            (self.mla_global_with_abs, GnuOption::GlobalWithAbs),
            (self.mla_local_with_abs, GnuOption::LocalWithAbs),
            (self.keep_locals, GnuOption::KeepLocals),
            (self.alternate, GnuOption::Alternate),
        ];
        for (_, option) in switches.into_iter().filter(|&(is_given, _)| is_given) {
            options = options.gnu(option);
        }
        if let Some(abi) = self.abi {
            options = options.abi(abi.into());
        }
        let is_syso = self.output.extension().is_some_and(|extension| extension == "syso");
        options.cpu(self.cpu()).syso(is_syso).fix_erratum(self.fix_erratum)
    }
}
