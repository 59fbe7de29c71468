//! `loongasm lower`.

mod loongarch;
mod x86;

use std::fmt::Display;
use std::io::{self, Write};

use loongasm::atomic::Atomic;
use loongasm::frontend::llvm;
use loongasm::lower::Options;

use crate::options::{AnyTarget, Erratum};
use crate::report::{Failure, Report, Source};

/// Print the sequence for one atomic operation, with comments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm lower 'atomicrmw add i8 seq_cst'
  loongasm lower --cpu la664 'cmpxchg i128 acq_rel acquire'
  loongasm lower 'load i32 monotonic'
  loongasm lower --target x86_64 'atomicrmw nand i32 acquire'")]
pub struct Arguments {
    /// The instruction set
    #[arg(long = "target", id = "isa", value_name = "ISA", value_enum, default_value_t)]
    isa: Isa,

    #[command(flatten)]
    target: AnyTarget,

    #[command(flatten)]
    erratum: Erratum,

    /// The registers: address=$s1,value=$s2,expected=…,result=…,success=…,scratch=$t4+$t5
    #[arg(long, value_name = "ROLES")]
    regs: Option<String>,

    /// An atomic instruction of LLVM IR, without its operands
    #[arg(required = true)]
    operation: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Isa {
    #[default]
    Loongarch64,
    #[value(name = "x86_64", alias = "x86-64")]
    X86_64,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    if arguments.isa == Isa::X86_64
        && (arguments.target.is_given()
            || !arguments.erratum.has_workaround()
            || arguments.regs.is_some())
    {
        crate::options::wrong_usage(
            "`--cpu`, `--features`, `--regs` and the erratum are for LoongArch, not for x86-64",
        );
    }
    let text = arguments.operation.join(" ");
    let cpu = arguments.target.or_generic();
    let options = Options::new(cpu).erratum_workaround(arguments.erratum.has_workaround());
    let listing = llvm::parse_atomic(&text).and_then(|atomic| match arguments.isa {
        Isa::Loongarch64 => loongarch::lower(atomic, cpu, options, arguments.regs.as_deref()),
        Isa::X86_64 => x86::lower(atomic),
    });
    let listing = listing
        .map_err(|error| report.error(Source::new("<argument>", text.as_bytes()), &error))?;
    Ok(io::stdout().lock().write_all(listing.as_bytes())?)
}

/// The comment lines that say which register is what.
struct Heading(String);

impl Heading {
    fn new(atomic: Atomic) -> Self {
        Self(format!("# {atomic}\n"))
    }

    fn note(&mut self, role: &str, text: impl Display) {
        self.0 += &format!("#   {role:<9}{text}\n");
    }

    /// Notes the register's role, and gives the register back.
    fn noted<R: Display>(&mut self, role: &str, register: R) -> R {
        self.note(role, &register);
        register
    }

    fn noted_pair<R: Display>(&mut self, role: &str, [low, high]: [R; 2]) -> [R; 2] {
        self.note(role, format_args!("{low} (low), {high} (high)"));
        [low, high]
    }
}
