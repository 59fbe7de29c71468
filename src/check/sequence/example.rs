//! A run as a counter-example: its inputs, its steps, and what should have come of it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::Subject;
use super::case::{Case, Choice};
use super::conduct::Conduct;
use super::convention::{self, Piece};
use super::rules::Flaw;
use super::run::{Disturbance, End, Observer, Run, Schedule, Touch};
use crate::ir::interpret::Contents;
use crate::isa::{Inst, Reg, RegClass};
use crate::sim::Core;

/// A longer run is shown by its two ends.
const FIRST_STEPS: u64 = 48;
const LAST_STEPS: u64 = 16;

struct Narrator<'a> {
    subject: &'a Subject<'a>,
    case: &'a Case,
    site: Option<u64>,
    block: u128,
    /// The values that the location has held before the code changed it.
    old_values: Vec<u128>,
    steps: Vec<String>,
    /// The number of instructions so far.
    count: u64,
    /// The numbers of the instructions that are not shown.
    left_out: Range<u64>,
    /// What to say of the instruction that is being executed.
    remark: Option<&'static str>,
    /// What that instruction has done to a routine's memory.
    touches: Vec<String>,
}

/// The run of `conduct`, which had this schedule.
pub(super) fn describe(conduct: Conduct<'_>, schedule: &Schedule, flaw: &Flaw) -> String {
    let Conduct { subject, run, .. } = conduct;
    let narrator = narrate(conduct, schedule, flaw);
    let mut lines = narrator.inputs();
    lines.extend_from_slice(&narrator.steps);
    if flaw.spoils_run {
        lines.extend(narrator.expected().chain([narrator.actual(run)]))
    } else {
        lines.extend([
            format!("expected: {}", subject.demand(flaw.rule)),
            format!("actual:   {}", flaw.message),
        ])
    }
    lines.join("\n")
}

/// The lines for the inputs and for the steps alone.
pub(super) fn steps(conduct: Conduct<'_>, schedule: &Schedule, flaw: &Flaw) -> Vec<String> {
    let narrator = narrate(conduct, schedule, flaw);
    [narrator.inputs(), narrator.steps].concat()
}

/// What one result must be.
pub(super) fn wanted(piece: Piece, results: &Contents) -> String {
    let (bits, defined) = piece.wanted(results);
    match defined & piece.fixed_mask() {
        u64::MAX => format!("{} = {bits:#x}", piece.home),
        mask => format!("{} & {mask:#x} = {:#x}", piece.home, bits & mask),
    }
}

/// What came of a run, if it did not return.
pub(super) fn mishap(end: End) -> Option<&'static str> {
    match end {
        End::Returned => None,
        End::Fault(_) => Some("a fault"),
        End::WrongCall(_) => Some("a call that is not for the location"),
        End::Misuse(_) => Some("a signal or an interrupt here goes wrong"),
        End::Endless | End::Undecided => Some("no end"),
    }
}

fn narrate<'a>(conduct: Conduct<'a>, schedule: &Schedule, flaw: &Flaw) -> Narrator<'a> {
    let Conduct { subject, case, .. } = conduct;
    let length = conduct.run.steps;
    let is_long = length > FIRST_STEPS + LAST_STEPS + 1;
    let mut narrator = Narrator {
        subject,
        case,
        site: flaw.site.map(|(pc, _)| pc),
        block: case.block,
        old_values: case.inputs.values.iter().copied().take(1).collect(),
        steps: Vec::new(),
        count: 0,
        left_out: if is_long { FIRST_STEPS..length - LAST_STEPS } else { 0..0 },
        remark: None,
        touches: Vec::new(),
    };
    let mut run = Run::new(subject);
    run.max_steps = conduct.run.max_steps;
    run.perform(case, schedule, &mut narrator);
    if let End::Fault(_) = run.end
        && let Some((pc, inst)) = run.last
        && pc == run.core.pc
    {
        narrator.step(pc, inst, "faults");
    }
    narrator
}

impl Observer for Narrator<'_> {
    fn executed(&mut self, pc: u64, inst: Inst, core: &Core, block: u128) {
        let number = self.count;
        self.count += 1;
        let note = self.remark.take().map(String::from);
        let touches = core::mem::take(&mut self.touches);
        if self.left_out.contains(&number) {
            self.block = block;
            if number == self.left_out.start {
                self.steps.push(format!("{:10}-- {} more steps", "", self.left_out.end - number));
            }
            return;
        }
        let registers = inst
            .written()
            .filter(|&register| is_shown(register))
            .map(|register| format!("{register} = {:#x}", convention::contents(core, register)));
        let remark = match inst.hint() {
            Some(barrier) => Some(format!("{:#x} {barrier}", inst.value(0))),
            None if core.pc != pc + 4 && inst.target_offset().is_some() => Some("taken".into()),
            None => None,
        };
        let effects: Vec<String> =
            registers.chain(touches).chain(self.change(block)).chain(remark).chain(note).collect();
        self.step(pc, inst, &effects.join(", "));
    }

    fn disturbed(&mut self, disturbance: Disturbance, block: u128) {
        let what = match disturbance {
            Disturbance::Write(value) => {
                self.old_values.push(value);
                format!("another core writes {value:#x} to the location")
            }
            Disturbance::Store(place, value) if self.case.shared.is_some() => {
                format!("another core writes {value:#x} to [{:#x}]", place.address)
            }
            Disturbance::Store(..) => {
                self.old_values.push(self.case.location.value_in(block));
                format!("another core writes {}", self.bytes(block))
            }
            Disturbance::Neighbours => {
                format!("another core writes the neighbours: {}", self.bytes(block))
            }
            Disturbance::Preemption => "any reservation is lost, as on an interrupt".into(),
        };
        self.block = block;
        self.aside(&what);
    }

    fn remark(&mut self, remark: &'static str) {
        self.remark = Some(remark);
    }

    fn touched(&mut self, Touch { place, after, has_stored, .. }: Touch) {
        // A call of `memcpy` makes many.
        if self.touches.len() < 2 {
            self.touches.push(if has_stored {
                format!("[{:#x}] = {:#x}", place.address, place.value_in(after))
            } else {
                format!("at [{:#x}]", place.address)
            });
        }
    }

    fn called(&mut self, name: &str, block: u128) {
        let change = self.change(block).map(|change| format!(": {change}"));
        self.aside(&format!("`{name}` does its operation{}", change.unwrap_or_default()));
    }

    fn skipped(&mut self, iterations: u64) {
        if iterations == u64::MAX {
            self.aside("the loop goes on like this for ever");
        } else {
            self.aside(&format!("the loop goes round {iterations} more times"));
        }
    }
}

impl Narrator<'_> {
    fn step(&mut self, pc: u64, inst: Inst, effects: &str) {
        let mark = if self.site == Some(pc) { '>' } else { ' ' };
        let (_, address) = self.subject.image.locate(pc);
        let line =
            format!("{mark}{:>7}  {:<34}{effects}", format!("{address:#x}"), format!("{inst} "));
        self.steps.push(line.trim_end().into());
    }

    fn change(&mut self, block: u128) -> Option<String> {
        let location = self.case.location;
        match core::mem::replace(&mut self.block, block) ^ block {
            0 => None,
            _ if self.case.shared.is_some() => None,
            changed if changed & !location.mask() == 0 => {
                Some(format!("location = {:#x}", location.value_in(block)))
            }
            _ => Some(format!("memory = {}", self.bytes(block))),
        }
    }

    /// The block in order of address, with the location in brackets.
    fn bytes(&self, block: u128) -> String {
        let start = self.case.location.address as usize % 16;
        let end = start + self.case.location.bytes as usize;
        let byte = |(offset, byte): (usize, u8)| {
            let open = if offset == start { "[" } else { "" };
            let close = if offset + 1 == end { "]" } else { "" };
            format!("{open}{byte:02x}{close}")
        };
        block.to_le_bytes().into_iter().enumerate().map(byte).collect::<Vec<_>>().join(" ")
    }

    fn inputs(&self) -> Vec<String> {
        let Case { location, entry, stack_arguments, .. } = self.case;
        let read = |piece: &Piece| piece.read(entry, |number| stack_arguments[number]);
        let arguments =
            self.subject.arguments.iter().map(|it| format!("{} = {:#x}", it.home, read(it)));
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let memory = || {
            let value = self.case.inputs.values[0];
            let bytes = self.bytes(self.case.block);
            format!("location: {value:#x} at {:#x}, among {bytes}", location.address)
        };
        let inputs = (!arguments.is_empty()).then(|| format!("inputs:   {arguments}"));
        inputs.into_iter().chain((location.bytes > 0).then(memory)).collect()
    }

    /// Adds a line that is no instruction.
    fn aside(&mut self, text: &str) {
        if !self.left_out.contains(&self.count) {
            self.steps.push(format!("{:10}-- {text}", ""));
        }
    }

    fn expected(&self) -> impl Iterator<Item = String> {
        let is_possible = |choice: &&Choice| {
            self.old_values.contains(&choice.old)
                && (!choice.is_spurious || self.old_values.len() > 1)
        };
        self.case.choices.iter().filter(is_possible).enumerate().map(|(index, choice)| {
            let Choice { old, meaning, .. } = choice;
            let results = self.subject.results.iter().map(|&piece| wanted(piece, &meaning.results));
            let new = match meaning.request {
                Some(request) if meaning.has_stored => request.stores(*old),
                _ => None,
            };
            let memory = match new {
                Some(new) => format!("the location goes from {old:#x} to {new:#x}"),
                None => format!("the location stays {old:#x}"),
            };
            self.outcome(if index == 0 { "expected:" } else { "      or:" }, results, memory)
        })
    }

    fn actual(&self, run: &Run<'_>) -> String {
        let location = self.case.location;
        let changes = run
            .touches()
            .map(|(_, touch)| [touch.before, touch.after])
            .filter(|[old, new]| old != new);
        let changes: Vec<String> = changes
            .take(4)
            .map(|[old, new]| match (old ^ new) & !location.mask() {
                0 => format!(
                    "the location goes from {:#x} to {:#x}",
                    location.value_in(old),
                    location.value_in(new)
                ),
                _ => format!("memory becomes {}", self.bytes(new)),
            })
            .collect();
        let memory = if changes.is_empty() {
            format!("the location stays {:#x}", location.value_in(run.block()))
        } else {
            changes.join(", then ")
        };
        let results = self
            .subject
            .results
            .iter()
            .map(|piece| format!("{} = {:#x}", piece.home, run.read(*piece)));
        match mishap(run.end) {
            None => self.outcome("actual:  ", results, memory),
            Some(mishap) => format!("actual:   {mishap}"),
        }
    }

    fn outcome(
        &self,
        title: &str,
        results: impl Iterator<Item = String>,
        memory: String,
    ) -> String {
        let parts: Vec<String> =
            results.chain((self.case.location.bytes > 0).then_some(memory)).collect();
        format!("{title} {}", if parts.is_empty() { "a return".into() } else { parts.join(", ") })
    }
}

/// Whether a step that writes this register shows its new value.
fn is_shown(register: Reg) -> bool {
    match register.class() {
        RegClass::Gpr => register.number() != 0,
        RegClass::Fpr | RegClass::Vr | RegClass::Fcc => true,
        _ => false,
    }
}
