//! A routine's run as a counter-example, with what the specification does on the same inputs.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::step::{Call, Ending, Form, Step};
use crate::check::sequence::conduct::Conduct;
use crate::check::sequence::example;
use crate::check::sequence::rules::Flaw;
use crate::check::sequence::run::Schedule;

/// Of a longer call, the last steps are shown.
const MAX_STEPS: usize = 24;

pub(super) fn describe(
    conduct: Conduct<'_>,
    schedule: &Schedule,
    call: &Call,
    flaw: &Flaw,
) -> String {
    let Conduct { subject, run, .. } = conduct;
    let left_out = call.steps.len().saturating_sub(MAX_STEPS);
    let mut expected =
        Vec::from_iter((left_out > 0).then(|| format!("{left_out} accesses, and then")));
    expected.extend(call.steps[left_out..].iter().map(describe_step));
    match &call.ending {
        Ending::Returned(results) => {
            expected.extend(subject.results.iter().map(|&piece| example::wanted(piece, results)))
        }
        _ => expected.push("and so on, until another core ends the wait".into()),
    }
    let results =
        subject.results.iter().map(|&piece| format!("{} = {:#x}", piece.home, run.read(piece)));
    let actual = match example::mishap(run.end) {
        Some(mishap) => mishap.into(),
        None if flaw.spoils_run => Vec::from_iter(results.chain([flaw.message.clone()])).join(", "),
        None => flaw.message.clone(),
    };
    let mut lines = example::steps(conduct, schedule, flaw);
    for (index, line) in expected.into_iter().enumerate() {
        lines.push(format!("{:10}{line}", if index == 0 { "expected:" } else { "" }));
    }
    lines.push(format!("actual:   {actual}"));
    lines.join("\n")
}

fn describe_step(step: &Step) -> String {
    let (name, address, old, new) = match *step {
        Step::Fence(ordering) => return format!("`fence {}`", ordering.name()),
        Step::Plain(plain) if plain.is_store => {
            ("a store".into(), plain.place.address, None, Some(plain.datum.bits))
        }
        Step::Plain(plain) => ("a load".into(), plain.place.address, Some(plain.datum.bits), None),
        Step::Operation(operation) => {
            let name = match operation.form {
                Form::Atomic => format!("`{}`", operation.atomic),
                _ if operation.reads() => "a load".into(),
                _ => "a store".into(),
            };
            (
                name,
                operation.place.address,
                operation.reads().then_some(operation.old),
                operation.new,
            )
        }
    };
    let found = old.map(|old| format!("finds {old:#x}"));
    let effects =
        Vec::from_iter(found.into_iter().chain(new.map(|new| format!("leaves {new:#x}"))));
    format!("{name} at [{address:#x}] {}", effects.join(" and "))
}
