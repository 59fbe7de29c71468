//! Judges machine code against a specification, by running it many times in `sim`.

mod bare;
mod case;
mod checker;
mod conduct;
mod convention;
mod coverage;
mod entry;
mod environment;
mod example;
mod explore;
mod garbage;
mod globals;
mod judge;
mod line;
mod location;
mod log;
mod operands;
mod order;
mod origin;
mod prove;
mod report;
mod routine;
mod rules;
mod run;
mod shared;
mod spec;
mod stack;
mod trace;
mod wait;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub use checker::{Checker, code, file, operation};
use convention::{Convention, Piece};
use explore::Explorer;
use globals::Setting;
use log::{Log, Stop};
use origin::Base;
use prove::Solver;
pub use report::{Report, Verdict};
pub(super) use rules::RULES;
use spec::Spec;
pub use trace::Trace;

use super::Options;
use super::finding::Rule;
use crate::ir::function::Function;
use crate::ir::{Interpreter, Module};
use crate::isa::{Cpu, Inst, Pairs};
use crate::sim::Image;

/// As many as C promises. Each bit of each is varied, so the work grows with their square.
const MAX_PARAMETERS: usize = 127;

/// The code of one function, and what it is held to.
struct Subject<'a> {
    name: &'a str,
    image: &'a Image,
    start: u64,
    module: &'a Module,
    spec: Spec<'a>,
    /// Whether the specification is more than one operation with pure code around it.
    is_routine: bool,
    arguments: Vec<Piece>,
    results: Vec<Piece>,
    convention: Convention,
    /// What a fence must order, if no ordering of the specification's can say that.
    fence: Option<Pairs>,
    cpu: Cpu,
    options: Options,
    settings: &'a [Setting],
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
        let single = Spec::new(module, function);
        let is_routine = single.is_none();
        let spec = single.unwrap_or_else(|| Spec::of_routine(function));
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
        crate::error::require_la64(cpu, "the checker")
            .map_err(|error| String::from(error.message()))?;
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
            is_routine,
            arguments,
            results,
            convention,
            fence: None,
            cpu,
            options,
            settings: &[],
        })
    }

    fn check(&self, interpreter: &mut Interpreter<'_>, solver: Option<&mut Solver>) -> Report {
        if self.is_routine {
            let (log, outcome) = routine::search(self, interpreter);
            let mut report = self.report(log, outcome);
            if solver.is_some() && report.verdict() == Verdict::Ok {
                report.proof = Some(Err(
                    "a proof needs a specification of one operation, and this is a routine".into(),
                ));
            }
            return report;
        }
        let mut explorer = Explorer::new(self, interpreter);
        let mut outcome = explorer.search();
        let mut proof = None;
        if let (Ok(()), Some(solver)) = (&outcome, solver)
            && !explorer.log.has_error()
        {
            match prove::prove(self, &mut explorer, solver) {
                Ok(_) if explorer.log.has_error() => {}
                Ok(result) => proof = Some(result),
                Err(stop) => outcome = Err(stop),
            }
        }
        // A proof covers the ways that no run has taken.
        let is_proved = proof == Some(Ok(()));
        let unjudged = if is_proved { Vec::new() } else { explorer.coverage.one_sided().collect() };
        Report { proof, ..self.report(explorer.log, outcome.map(|()| unjudged)) }
    }

    /// A search that has come to its end gives the branches that have gone only one way.
    fn report(&self, log: Log, outcome: Result<Vec<(u64, Inst, bool)>, Stop>) -> Report {
        let report = Report {
            name: self.name.into(),
            findings: log.findings,
            runs: log.runs,
            ..Report::default()
        };
        match outcome {
            Ok(branches) => {
                Report { notes: branches.into_iter().map(|it| self.note(it)).collect(), ..report }
            }
            Err(Stop::Spoiled) => report,
            Err(Stop::Unsupported(reason)) => Report { obstacle: Some(reason), ..report },
        }
    }

    /// The bits of a result that must be right.
    fn judged_bits(&self) -> fn(Piece) -> u64 {
        if self.options.allows(rules::WRONG_EXTENSION) {
            Piece::value_mask
        } else {
            Piece::fixed_mask
        }
    }

    fn note(&self, (pc, inst, is_taken): (u64, Inst, bool)) -> String {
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
            Rule::LOAD_WRITES => "only reads",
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
