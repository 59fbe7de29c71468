//! Judges machine code against a specification, by running it many times in `sim`.

mod bare;
mod case;
mod convention;
mod coverage;
mod environment;
mod example;
mod explore;
mod garbage;
mod globals;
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

pub use bare::operation;
use convention::{Convention, Piece};
use explore::{Explorer, Stop};
use globals::Setting;
use origin::Base;
pub use report::{Report, Verdict};
pub(super) use rules::RULES;
use spec::Spec;
pub use trace::Trace;

use super::Options;
use super::finding::Rule;
use crate::error::{Error, Result, error};
use crate::ir::function::Function;
use crate::ir::module::Body;
use crate::ir::{Interpreter, Module};
use crate::isa::{Cpu, Pairs};
use crate::sim::Image;

/// As many as C promises. Each bit of each is varied, so the work grows with their square.
const MAX_PARAMETERS: usize = 127;

/// Checks `code`, which starts with the function's first instruction, against the function `name` of
/// `spec`. The code takes its arguments and returns as a C function does.
///
/// [`operation`] checks a sequence on other registers.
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
    file_given(elf, spec, options, &[])
}

/// Like [`file()`], but each of `settings` gives a variable a value, or an indirect function its choice. The
/// first of a pair is `SYMBOL` or `SYMBOL+OFFSET`, and the second a number or a symbol.
pub fn file_given<'m>(
    elf: &[u8],
    spec: &'m Module,
    options: Options,
    settings: &[(&str, &str)],
) -> Result<impl ExactSizeIterator<Item = Report> + use<'m>> {
    let mut checker = Checker::new(Image::load_high(elf)?, spec, options)?;
    checker.settings = Setting::all(&checker.image, settings)?;
    Ok(functions(spec).collect::<Vec<_>>().into_iter().map(move |(name, function)| {
        let start = checker.start_of(name);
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
    settings: Vec<Setting>,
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
    convention: Convention,
    /// What a fence must order, if no ordering of the specification's can say that.
    fence: Option<Pairs>,
    cpu: Cpu,
    options: Options,
    settings: &'a [Setting],
}

impl<'m> Checker<'m> {
    fn new(image: Image, module: &'m Module, options: Options) -> Result<Self> {
        let interpreter = Interpreter::placing(module, |global| image.symbol(&global.name))?;
        Ok(Self { image, module, interpreter, options, settings: Vec::new() })
    }

    /// Where a function starts, or its resolver does.
    fn start_of(&self, name: &str) -> Option<u64> {
        let image = &self.image;
        let defined =
            |name| image.symbol(name).filter(|&start| image.undefined_at(start).is_none());
        // Go's linker puts the package before a name, and marks a routine that has its arguments on the stack.
        let in_go = || {
            let is_named = |full: &&str| {
                full.strip_suffix(name)
                    .is_some_and(|package| package.is_empty() || package.ends_with('.'))
            };
            let marked = image
                .functions()
                .filter(|full| full.strip_suffix(".abi0").as_ref().is_some_and(is_named));
            let mut found: Vec<&str> = marked.collect();
            if found.is_empty() {
                found.extend(image.functions().filter(is_named));
            }
            if let [only] = found[..] { defined(only) } else { None }
        };
        let go = if self.options.follows_go { in_go() } else { None };
        go.or_else(|| image.resolver(name)).or_else(|| defined(name))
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
            let subject =
                Subject::new(name, &self.image, start, self.module, function, self.options)?;
            if subject.results.len() > 2 && !self.options.follows_go {
                return Err("its results need more than two registers".into());
            }
            Ok(subject)
        });
        match subject {
            Ok(subject) => {
                Subject { settings: &self.settings, ..subject }.check(&mut self.interpreter, report)
            }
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
        let lists = [&function.signature.params[..], &function.signature.results];
        let (convention, [arguments, results]) = if options.follows_go {
            (Convention::Go, convention::go_pieces(lists))
        } else {
            (Convention::C, lists.map(convention::pieces))
        };
        if let Some(Base::Global(global)) = spec.base
            && image.symbol(&module.data(global).name).is_none()
        {
            return Err(format!("the file has no symbol `{}`", module.data(global).name));
        }
        let cpu = options.cpu.or(function.cpu).unwrap_or_default().changed(options.features);
        // Code that may use what the CPU lacks must still be right with that.
        let cpu = if options.allows(Rule::MISSING_FEATURE) {
            globals::with_every_instruction(cpu)
        } else {
            cpu
        };
        Ok(Self {
            name,
            image,
            start,
            module,
            spec,
            arguments,
            results,
            convention,
            fence: None,
            cpu,
            options,
            settings: &[],
        })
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
        if self.fence.is_some() {
            return format!("`{}` {promise}", self.name);
        }
        self.spec
            .atomic
            .map_or_else(|| format!("it {promise}"), |atomic| format!("`{atomic}` {promise}"))
    }
}
