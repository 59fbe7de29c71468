//! `loongasm lower` for LoongArch.

use loongasm::atomic::{Atomic, Width};
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Fcc, Fpr, Gpr, RegClass};
use loongasm::lower::{Location, Lowering, Options, Regs};
use loongasm::module::Module;
use loongasm::syntax;

use super::Heading;
use crate::findings;

const SCRATCH: [Gpr; 8] = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6, Gpr::T7];

/// The sequence, after comment lines that say which register is what.
pub fn lower(
    atomic: Atomic,
    cpu: Cpu,
    options: Options,
    given: Option<&str>,
) -> Result<String, loongasm::Error> {
    let lowering = Lowering::new(atomic, options)?;
    let mut roles =
        Roles { atomic, next_gpr: Gpr::A0.number(), next_fpr: 0, heading: Heading::new(atomic) };
    let mut scratch = Vec::new();
    let regs = if let Some(text) = given {
        let regs = Regs::parse(text, &mut scratch)?;
        roles.heading.note("regs", regs);
        regs
    } else {
        let regs = roles.scratch(&lowering);
        roles.operands(regs)
    };
    let mut asm = Assembler::new(cpu);
    asm.keep_comments();
    lowering.emit(&mut asm, &regs)?;
    Ok(format!("{}{}", roles.heading.0, syntax::try_code_listing(&asm.finish()?, &Module::new())?))
}

/// Hands out the argument registers in turn.
struct Roles {
    atomic: Atomic,
    next_gpr: u8,
    next_fpr: u8,
    heading: Heading,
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

    fn scratch(&mut self, lowering: &Lowering) -> Regs<'static> {
        let counts = [RegClass::Gpr, RegClass::Fpr, RegClass::Fcc]
            .map(|class| (class, lowering.scratch_count(class)));
        let needs = counts.iter().filter(|&&(_, count)| count > 0);
        let needs: Vec<String> =
            needs.map(|&(class, count)| findings::count(count, &class.to_string())).collect();
        let most =
            if needs.is_empty() { "none".into() } else { format!("at most {}", needs.join(", ")) };
        self.heading.note("scratch", most);
        Regs::new()
            .scratch(&SCRATCH[..lowering.scratch_count(RegClass::Gpr)])
            .float_scratch(Fpr::FT0)
            .flag_scratch(Fcc::FCC0)
    }

    fn location(&mut self, role: &str) -> Location {
        if self.atomic.is_float() {
            let register = Fpr::new(self.next_fpr).expect("an operation has two floats");
            self.next_fpr += 1;
            self.heading.noted(role, register).into()
        } else if self.atomic.width() == Some(Width::W128) {
            let pair = [self.take_gpr(), self.take_gpr()];
            self.heading.noted_pair(role, pair).into()
        } else {
            self.gpr(role).into()
        }
    }

    fn gpr(&mut self, role: &str) -> Gpr {
        let register = self.take_gpr();
        self.heading.noted(role, register)
    }

    fn take_gpr(&mut self) -> Gpr {
        let register = Gpr::new(self.next_gpr);
        self.next_gpr += 1;
        register.expect("an operation has at most eight operands and results")
    }
}
