//! `loongasm lower`.

use std::io::{self, Write};

use loongasm::atomic::{Atomic, Width};
use loongasm::emit::{Assembler, Code};
use loongasm::frontend::llvm;
use loongasm::isa::{Cpu, Fcc, Fpr, Gpr, RegClass};
use loongasm::lower::{Location, Lowering, Options, Regs};
use loongasm::module::Module;
use loongasm::syntax;

use crate::options::{Erratum, Target};
use crate::report::{Failure, Report, Source};

/// Print the sequence for one atomic operation, with comments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm lower 'atomicrmw add i8 seq_cst'
  loongasm lower --cpu la664 'cmpxchg i128 acq_rel acquire'
  loongasm lower 'load i32 monotonic'
  loongasm lower 'fence release'")]
pub struct Arguments {
    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    erratum: Erratum,

    /// An atomic instruction of LLVM IR, without its operands
    #[arg(required = true)]
    operation: Vec<String>,
}

const SCRATCH: [Gpr; 8] = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6, Gpr::T7];

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let (text, cpu) = (arguments.operation.join(" "), arguments.target.or_generic());
    let options = Options::new(cpu).erratum_workaround(arguments.erratum.has_workaround());
    let lowered = llvm::parse_atomic(&text).and_then(|atomic| lower(atomic, cpu, options));
    let (heading, code) = lowered
        .map_err(|error| report.error(Source::new("<argument>", text.as_bytes()), &error))?;
    Ok(write!(io::stdout().lock(), "{heading}{}", syntax::code_listing(&code, &Module::new()))?)
}

/// The sequence, after comment lines that say which register is what.
fn lower(atomic: Atomic, cpu: Cpu, options: Options) -> Result<(String, Code), loongasm::Error> {
    let lowering = Lowering::new(atomic, options)?;
    let mut roles =
        Roles { atomic, next_gpr: Gpr::A0.number(), next_fpr: 0, heading: format!("# {atomic}\n") };
    let regs = roles.scratch(&lowering, Regs::new());
    let regs = roles.operands(regs);
    let mut asm = Assembler::new(cpu);
    asm.keep_comments();
    lowering.emit(&mut asm, &regs)?;
    Ok((roles.heading, asm.finish()?))
}

/// Hands out the argument registers in turn.
struct Roles {
    atomic: Atomic,
    next_gpr: u8,
    next_fpr: u8,
    heading: String,
}

impl Roles {
    fn operands<'a>(&mut self, mut regs: Regs<'a>) -> Regs<'a> {
        let atomic = self.atomic;
        if atomic.width().is_some() {
            regs = regs.address(self.gpr("address"));
        }
        if atomic.is_cmpxchg() {
            regs = regs.expected(self.location("expected"));
        }
        if atomic.takes_value() {
            regs = regs.value(self.location("value"));
        }
        if atomic.has_result() {
            regs = regs.result(self.location("result"));
        }
        if atomic.is_cmpxchg() { regs.success(self.gpr("success")) } else { regs }
    }

    fn scratch(&mut self, lowering: &Lowering, regs: Regs<'static>) -> Regs<'static> {
        let counts = [RegClass::Gpr, RegClass::Fpr, RegClass::Fcc]
            .map(|class| (class, lowering.scratch(class)));
        let needs = counts.iter().filter(|&&(_, count)| count > 0);
        let needs: Vec<String> = needs
            .map(|(class, count)| format!("{count} {class}{}", if *count == 1 { "" } else { "s" }))
            .collect();
        self.note(
            "scratch",
            if needs.is_empty() { "none".into() } else { format!("at most {}", needs.join(", ")) },
        );
        regs.scratch(&SCRATCH[..lowering.scratch(RegClass::Gpr)])
            .float_scratch(Fpr::FT0)
            .flag_scratch(Fcc::FCC0)
    }

    fn location(&mut self, role: &str) -> Location {
        if self.atomic.is_float() {
            let register = Fpr::new(self.next_fpr).expect("an operation has two floats");
            self.next_fpr += 1;
            self.note(role, register.to_string());
            register.into()
        } else if self.atomic.width() == Some(Width::W128) {
            let [low, high] = [self.take_gpr(), self.take_gpr()];
            self.note(role, format!("{low} (low), {high} (high)"));
            [low, high].into()
        } else {
            self.gpr(role).into()
        }
    }

    fn gpr(&mut self, role: &str) -> Gpr {
        let register = self.take_gpr();
        self.note(role, register.to_string());
        register
    }

    fn take_gpr(&mut self) -> Gpr {
        self.next_gpr += 1;
        Gpr::new(self.next_gpr - 1).expect("an operation has at most eight operands and results")
    }

    fn note(&mut self, role: &str, text: String) {
        self.heading += &format!("#   {role:<9}{text}\n");
    }
}
