//! Runs each path of the code on formulas.
//!
//! A path starts afresh each time, and repeats the decisions of the one before but for the last. No solver is
//! asked whether a branch can be taken: a path that cannot has contradictory facts, and so a true claim.

mod decisions;
mod ending;
mod loops;
mod memory;
mod processor;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use decisions::Decisions;
use loops::{Context, Loops, Mark};

use super::claim::{Claim, Contact, Duty, Progress};
use super::entry::{Cell, Cells, Entry};
use super::smt::{self, Solver};
use super::term::{MAX_DEPTH, Term};
use crate::check::sequence::Subject;
use crate::check::sequence::convention::Convention;
use crate::check::sequence::run::Event;
use crate::check::sequence::stack::STACK_SIZE;
use crate::ir::Interpreter;
use crate::isa::{Cpu, Gpr, Inst};
use crate::semantics::{self, Domain, Next, Registers};

const MAX_PATHS: usize = 4000;
/// The instructions of one path, in which a loop has at most two turns.
const MAX_STEPS: usize = 5000;
/// The targets of a computed jump, or the entries of a table.
const MAX_VALUES: usize = 256;

/// Fails with the reason why the paths cannot be listed.
pub(super) fn all(
    subject: &Subject<'_>,
    interpreter: &Interpreter<'_>,
    entry: &Entry,
    solver: &mut Solver,
) -> Result<(Vec<Claim>, Vec<Progress>), String> {
    if subject.image.resolved_by(subject.start).is_some() {
        return Err(
            "it is an indirect function; prove each of its choices under its own name".into()
        );
    }
    let mut survey = Survey {
        subject,
        interpreter,
        entry,
        solver,
        loops: Loops::new(),
        decisions: Decisions::default(),
        progress: Vec::new(),
    };
    let mut claims = Vec::new();
    for _ in 0..MAX_PATHS {
        let mut walk = Walk::new(&mut survey);
        match walk.run() {
            End::Failed(reason) => return Err(reason),
            End::Restart => {
                claims.clear();
                survey.progress.clear();
                survey.decisions = Decisions::default();
                continue;
            }
            End::Finished if !walk.is_assuming() => {
                let Walk { facts, duties, contacts, as_entered, .. } = walk;
                claims.push(Claim { facts, duties, contacts, as_entered });
            }
            End::Finished | End::Dropped => {}
        }
        if !survey.decisions.advance() {
            return Ok((claims, survey.progress));
        }
    }
    Err(format!("it has more than {MAX_PATHS} paths"))
}

/// What all paths share.
struct Survey<'a> {
    subject: &'a Subject<'a>,
    interpreter: &'a Interpreter<'a>,
    entry: &'a Entry,
    solver: &'a mut Solver,
    loops: Loops,
    decisions: Decisions,
    progress: Vec<Progress>,
}

/// Why a path ends.
enum End {
    /// It has all its duties.
    Finished,
    /// It stands for no run that another path does not stand for.
    Dropped,
    /// More is known of the loops, so the paths so far are out of date.
    Restart,
    /// Holds why there can be no proof.
    Failed(String),
}

#[derive(Clone)]
enum Reservation {
    None,
    /// The index of the contact of an `ll`, its address and its size.
    Held(usize, Term, usize),
    /// An earlier turn of a loop may have left one.
    Unknown,
}

struct Walk<'s, 'a> {
    survey: &'s mut Survey<'a>,
    cpu: Cpu,
    pc: u64,
    /// The instruction that is being executed.
    inst: Option<Inst>,
    cells: Cells,
    reservation: Reservation,
    /// The return addresses of the calls that have not returned.
    calls: Vec<u64>,
    /// The variables that have been read, each with its address and its size.
    variables: Vec<((u64, usize), Term)>,

    facts: Vec<Term>,
    duties: Vec<Duty>,
    events: Vec<Event>,
    contacts: Vec<Contact>,
    as_entered: Vec<Term>,

    /// The loops that the path has entered, from the outermost.
    marks: Vec<Mark>,
    /// The instructions since the entry, less those of earlier turns, each with the decisions before it.
    visits: Vec<(Context, usize)>,
}

impl<'s, 'a> Walk<'s, 'a> {
    fn new(survey: &'s mut Survey<'a>) -> Self {
        let Survey { subject, entry, .. } = *survey;
        Self {
            survey,
            cpu: subject.cpu,
            pc: subject.start,
            inst: None,
            cells: entry.cells.clone(),
            reservation: Reservation::None,
            calls: Vec::new(),
            variables: Vec::new(),
            facts: entry.facts.clone(),
            duties: Vec::new(),
            events: Vec::new(),
            contacts: Vec::new(),
            as_entered: Vec::new(),
            marks: Vec::new(),
            visits: Vec::new(),
        }
    }

    fn run(&mut self) -> End {
        let mut previous = 0;
        for _ in 0..MAX_STEPS {
            let is_back = self.pc <= previous;
            previous = self.pc;
            if let Err(end) = self.arrive(is_back).and_then(|()| self.step()) {
                return end;
            }
        }
        End::Failed(format!("a path has more than {MAX_STEPS} instructions"))
    }

    fn step(&mut self) -> Result<(), End> {
        let subject = self.survey.subject;
        if matches!(subject.convention, Convention::Bare { end, .. } if end == self.pc) {
            return Err(self.finish());
        }
        let inst = match (subject.image.fetch(self.pc), subject.image.undefined_at(self.pc)) {
            (Ok(inst), _) => inst,
            (_, Some(name)) => {
                return Err(
                    self.give_up(format!("it calls `{name}`, whose code is not in the file"))
                );
            }
            (Err(_), None) => return Err(self.rule_out("jumps to no code")),
        };
        self.inst = Some(inst);
        let earlier_contacts = self.contacts.len();
        let next = semantics::execute(inst, self)?;
        // A contact comes with its event.
        if self.contacts.len() == earlier_contacts {
            self.record_event(inst);
        }
        self.check_reserved_registers(inst)?;
        let following = self.pc.wrapping_add(4);
        self.pc = match next {
            Next::Following => following,
            Next::Branch { is_taken, target } => {
                self.note_comparison(inst);
                if self.decide(&is_taken.is_nonzero())? {
                    self.settle_target(&target)?
                } else {
                    following
                }
            }
            Next::Jump(target)
                if target.is_same(self.survey.entry.gpr(Gpr::RA))
                    && !matches!(subject.convention, Convention::Bare { .. }) =>
            {
                return Err(self.finish());
            }
            Next::Jump(target) => self.settle_target(&target)?,
        };
        if inst.link().is_some() {
            self.calls.push(following);
        } else if self.calls.last() == Some(&self.pc) {
            self.calls.pop();
        }
        Ok(())
    }

    fn settle_target(&mut self, target: &Term) -> Result<u64, End> {
        let image = self.survey.subject.image;
        match self.settle(target, |address| image.fetch(address).is_ok())? {
            Some(address) => Ok(address),
            None => {
                Err(self.give_up("nothing shows that a computed jump stays within the code".into()))
            }
        }
    }

    /// Holds `$sp`, `$tp` and `$r21` to the psABI, and forgets what is now below `$sp`.
    fn check_reserved_registers(&mut self, inst: Inst) -> Result<(), End> {
        let Survey { subject, entry, .. } = *self.survey;
        let align = if inst.link().is_some() && !matches!(subject.convention, Convention::Go) {
            16
        } else {
            8
        };
        let depth = self
            .stack_pointer()
            .filter(|offset| (-(STACK_SIZE as i64)..=0).contains(offset) && offset % align == 0);
        let Some(pointer) = depth else {
            return Err(self.give_up("it moves $sp by other than a constant multiple of 16".into()));
        };
        if [Gpr::TP, Gpr::R21]
            .into_iter()
            .any(|register| !self.gpr(register).is_same(entry.gpr(register)))
        {
            return Err(self.give_up("it writes $tp or $r21".into()));
        }
        let lost = Vec::from_iter(
            self.cells.range(Cell::Stack(i64::MIN)..Cell::Stack(pointer)).map(|(&cell, _)| cell),
        );
        lost.iter().for_each(|cell| _ = self.cells.remove(cell));
        if self.cells.values().any(|term| term.depth() > MAX_DEPTH) {
            return Err(End::Failed("a value comes of too long a computation".into()));
        }
        Ok(())
    }

    /// Where `$sp` is, from where it began.
    fn stack_pointer(&self) -> Option<i64> {
        self.gpr(Gpr::SP).offset_from(self.survey.entry.gpr(Gpr::SP))
    }

    /// In a turn that is only assumed to have happened, a duty is a fact: an earlier claim has it as a duty.
    fn require(&mut self, holds: Term, fault: &str) {
        self.add_duty(holds, || {
            format!("the solver cannot rule out that it {fault}, but no run shows that")
        });
    }

    fn add_duty(&mut self, holds: Term, doubt: impl FnOnce() -> String) {
        if self.is_assuming() {
            self.facts.push(holds);
        } else if holds.value() != Some(1) {
            self.duties.push(Duty { holds, doubt: doubt() });
        }
    }

    /// Ends a path that cannot be followed further, which is harmless only if no run takes it.
    fn give_up(&mut self, doubt: String) -> End {
        if !self.is_assuming() {
            self.add_duty(Term::truth(false), || doubt);
            return End::Finished;
        }
        // This is no fault that another claim has ruled out. It may come of what the loop's head has forgotten.
        match smt::solve(self.survey.solver, &self.facts, &[]) {
            Ok(None) => End::Dropped,
            Ok(Some(_)) => End::Failed(doubt),
            Err(reason) => End::Failed(reason),
        }
    }

    /// Ends a path that is sure to go wrong, with the duty that no run takes it.
    fn rule_out(&mut self, fault: &str) -> End {
        self.require(Term::truth(false), fault);
        End::Finished
    }

    /// Goes one way on this path, and the other on another.
    fn decide(&mut self, condition: &Term) -> Result<bool, End> {
        if let Some(value) = condition.value() {
            return Ok(value != 0);
        }
        let holds = self.toss()?;
        self.facts.push(if holds { condition.clone() } else { condition.not() });
        Ok(holds)
    }

    /// A decision that nothing constrains.
    fn toss(&mut self) -> Result<bool, End> {
        Ok(self.survey.decisions.take(|| Ok(alloc::vec![Some(0), Some(1)]))? == Some(1))
    }

    /// Gives `number` each value that it can have, on a path of its own. After one that is not acceptable, or
    /// too many, `None` stands for all that are left.
    fn settle(
        &mut self,
        number: &Term,
        is_acceptable: impl Fn(u64) -> bool,
    ) -> Result<Option<u64>, End> {
        if let Some(value) = number.value() {
            return Ok(Some(value as u64));
        }
        let Survey { solver, decisions, .. } = &mut *self.survey;
        let value = decisions.take(|| {
            let mut facts = self.facts.clone();
            let mut values = Vec::new();
            while let Some(found) =
                smt::solve(*solver, &facts, core::slice::from_ref(number)).map_err(End::Failed)?
            {
                let value = found[0] as u64;
                if values.len() == MAX_VALUES || !is_acceptable(value) {
                    values.push(None);
                    break;
                }
                values.push(Some(value));
                facts.push(number.is(&Term::constant(value)).not());
            }
            Ok(values)
        })?;
        match value {
            Some(value) => self.facts.push(number.is(&Term::constant(value))),
            None => {
                let others = self.survey.decisions.last_alternatives().iter().flatten();
                self.facts.extend(others.map(|&other| number.is(&Term::constant(other)).not()));
            }
        }
        Ok(value)
    }
}
