//! Judges machine code against a specification, by running it many times in `sim`.

mod case;
mod convention;
mod coverage;
mod environment;
mod example;
mod explore;
mod garbage;
mod judge;
mod line;
mod location;
mod operands;
mod order;
mod origin;
mod report;
mod rules;
mod run;
mod spec;
mod stack;
mod trace;
mod wait;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use convention::Piece;
use explore::{Explorer, Stop};
use origin::Base;
pub use report::{Report, Verdict};
use spec::Spec;
pub use trace::Trace;

use super::Options;
use super::finding::Rule;
use crate::error::{Error, Result, error};
use crate::ir::function::Function;
use crate::ir::module::Body;
use crate::ir::{Interpreter, Module};
use crate::isa::Cpu;
use crate::sim::Image;

/// As many as C promises. Each bit of each is varied, so the work grows with their square.
const MAX_PARAMETERS: usize = 127;

/// Checks `code`, which starts with the function's first instruction, against the function `name` of
/// `spec`. The code takes its arguments and returns as a C function does.
///
/// So a sequence on other registers needs a wrapper: moves into its inputs, a move of its result, `ret`,
/// and saves of any register that a callee must keep.
///
/// ```
/// use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
/// use loongasm::isa::{Cpu, Gpr};
/// use loongasm::{check, emit::Assembler, frontend::llvm, lower};
///
/// let add = Atomic::rmw(RmwOp::Add, Width::W64, Ordering::SeqCst)?;
/// let regs = lower::Regs::new().address(Gpr::S0).value(Gpr::T5).result(Gpr::T6);
///
/// let mut asm = Assembler::new(Cpu::GENERIC);
/// asm.move_(Gpr::A7, Gpr::S0);
/// asm.move_(Gpr::S0, Gpr::A0);
/// asm.move_(Gpr::T5, Gpr::A1);
/// lower::Lowering::new(add, lower::Options::new(asm.cpu()))?.emit(&mut asm, &regs)?;
/// asm.move_(Gpr::A0, Gpr::T6);
/// asm.move_(Gpr::S0, Gpr::A7);
/// asm.ret();
///
/// let spec = llvm::parse("define i64 @f(ptr %p, i64 %v) { %old = atomicrmw add ptr %p, i64 %v seq_cst \n ret i64 %old }")?;
/// let report = check::code(&asm.finish()?.try_to_bytes()?, &spec, "f", check::Options::new())?;
/// assert_eq!(report.verdict(), check::Verdict::Ok, "{report}");
/// # Ok::<(), loongasm::Error>(())
/// ```
pub fn code(code: &[u8], spec: &Module, name: &str, options: Options) -> Result<Report> {
    let found = functions(spec).find(|&(defined, _)| defined == name);
    let (_, function) =
        found.ok_or_else(|| error!(Symbol, "the specification defines no function `{name}`"))?;
    let mut checker = Checker::new(Image::raw(code), spec, options)?;
    Ok(checker.check(name, function, Some(Image::RAW_START)))
}

/// Checks each function of `spec` against the one of the same name in an ELF file. Each is checked as
/// the iterator reaches it.
pub fn file<'m>(
    elf: &[u8],
    spec: &'m Module,
    options: Options,
) -> Result<impl ExactSizeIterator<Item = Report> + use<'m>> {
    let mut checker = Checker::new(Image::load_high(elf)?, spec, options)?;
    Ok(functions(spec).collect::<Vec<_>>().into_iter().map(move |(name, function)| {
        let start =
            checker.image.symbol(name).filter(|&start| checker.image.undefined_at(start).is_none());
        checker.check(name, function, start)
    }))
}

fn functions(module: &Module) -> impl Iterator<Item = (&str, Result<&Function, &Error>)> {
    module.definitions.iter().map(|&global| module.data(global)).filter_map(|data| {
        match &data.body {
            Body::Function(function) => Some((data.name.as_str(), Ok(&**function))),
            Body::Refused(refusal) => Some((data.name.as_str(), Err(refusal))),
            _ => None,
        }
    })
}

struct Checker<'m> {
    image: Image,
    module: &'m Module,
    interpreter: Interpreter<'m>,
    options: Options,
}

/// The code of one function, and what it is held to.
struct Subject<'a> {
    name: &'a str,
    image: &'a Image,
    start: u64,
    module: &'a Module,
    spec: Spec<'a>,
    arguments: Vec<Piece>,
    results: Vec<Piece>,
    cpu: Cpu,
    warns_of_erratum: bool,
}

impl<'m> Checker<'m> {
    fn new(image: Image, module: &'m Module, options: Options) -> Result<Self> {
        let interpreter = Interpreter::placing(module, |global| image.symbol(&global.name))?;
        Ok(Self { image, module, interpreter, options })
    }

    fn check(
        &mut self,
        name: &str,
        function: Result<&Function, &Error>,
        start: Option<u64>,
    ) -> Report {
        let report = Report { name: name.into(), ..Report::default() };
        let function = function.map_err(|refusal| {
            format!(
                "on line {} of the specification, {}",
                refusal.line().unwrap_or(0),
                refusal.message()
            )
        });
        let subject = function.and_then(|function| {
            let start = start.ok_or("the file defines no such symbol")?;
            Subject::new(name, &self.image, start, self.module, function, self.options)
        });
        match subject {
            Ok(subject) => subject.check(&mut self.interpreter, report),
            Err(reason) => Report { obstacle: Some(reason), ..report },
        }
    }
}

impl<'a> Subject<'a> {
    fn new(
        name: &'a str,
        image: &'a Image,
        start: u64,
        module: &'a Module,
        function: &'a Function,
        options: Options,
    ) -> Result<Self, String> {
        if function.signature.params.len() > MAX_PARAMETERS {
            return Err(format!("it has more than {MAX_PARAMETERS} parameters"));
        }
        let mut passed = function.signature.params.iter().chain(&function.signature.results);
        if passed.any(|param| param.ty.is_vector() || param.float16.is_some()) {
            return Err("it takes or returns a vector, or a float of 16 bits".into());
        }
        let spec = Spec::new(module, function)?;
        let [arguments, results] =
            [&function.signature.params[..], &function.signature.results].map(convention::pieces);
        if results.len() > 2 {
            return Err("its results need more than two registers".into());
        }
        if let Some(Base::Global(global)) = spec.base
            && image.symbol(&module.data(global).name).is_none()
        {
            return Err(format!("the file has no symbol `{}`", module.data(global).name));
        }
        let cpu = options.cpu.or(function.cpu).unwrap_or_default().changed(options.features);
        let warns_of_erratum = options.warns_of_erratum;
        Ok(Self { name, image, start, module, spec, arguments, results, cpu, warns_of_erratum })
    }

    fn check(&self, interpreter: &mut Interpreter<'_>, mut report: Report) -> Report {
        let mut explorer = Explorer::new(self, interpreter);
        match explorer.search() {
            Ok(()) => {
                report.notes =
                    explorer.coverage.one_sided().map(|branch| self.note(branch)).collect()
            }
            Err(Stop::Spoiled) => {}
            Err(Stop::Unsupported(reason)) => report.obstacle = Some(reason),
        }
        Report { findings: explorer.findings, runs: explorer.runs, ..report }
    }

    fn note(&self, (pc, inst, is_taken): (u64, crate::isa::Inst, bool)) -> String {
        let (_, address) = self.image.locate(pc);
        let way = if is_taken { "always" } else { "never" };
        format!("`{inst}` at {address:#x} was {way} taken, so its other way is not judged")
    }

    /// A symbol that the code needs and the file lacks. The specification's own location is none.
    fn undefined_at(&self, address: u64) -> Option<&str> {
        let is_location = |name: &&str| matches!(self.spec.base, Some(Base::Global(global)) if self.module.data(global).name == *name);
        self.image.undefined_at(address).filter(|name| !is_location(name))
    }

    /// What the operation promises that a run without wrong values can still break.
    fn demand(&self, rule: Rule) -> String {
        let promise = match rule {
            rules::MISSING_ACQUIRE => "reads before the caller's later accesses",
            rules::MISSING_RELEASE => "writes after the caller's earlier accesses",
            rules::MISSING_STORE_LOAD => "writes before the caller's later seq_cst loads",
            rules::SAME_ADDRESS_ORDER => "reads before later loads of its location",
            rules::WEAK_FENCE => "orders the caller's accesses around it",
            Rule::UNORDERED_HALVES => "reads both halves under one reservation",
            rules::ODD_FRAME => "keeps the stack aligned",
            rules::LOAD_WRITES => "only reads",
            _ => "is right on every core",
        };
        self.spec
            .atomic
            .map_or_else(|| format!("it {promise}"), |atomic| format!("`{atomic}` {promise}"))
    }
}
