//! An execution as Graphviz: a column for each thread, and the edges between the events.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Test, runs};
use crate::model::event::Event;
use crate::model::execution::Execution;
use crate::model::relation::Relation;

pub(super) fn of(test: &Test, x: &Execution) -> String {
    let mut lines = Vec::from([
        format!("digraph {} {{", quoted(&test.name)),
        format!("  label={}; labelloc=t; newrank=true;", quoted(&test.condition.text)),
        "  node [shape=box, fontname=monospace];".into(),
    ]);
    for thread in 0..test.threads.len() {
        let mut events: Vec<usize> = x.of_thread(thread as u8).iter().collect();
        events.sort_by_key(|&event| x.events[event].index);
        lines.push(format!("  subgraph cluster_{thread} {{ label=P{thread};"));
        for &event in &events {
            lines.push(format!("    e{event} [label={}];", quoted(&label(test, &x.events[event]))));
        }
        for &[a, b] in events.array_windows() {
            let look =
                if x.kept.has(a, b) { "label=\" kept\"" } else { "label=\" po\", style=dotted" };
            lines.push(format!("    e{a} -> e{b} [{look}];"));
        }
        lines.push("  }".into());
    }
    let rf = Relation::of(x.len(), |write, read| x.reads_from(read, write));
    // An edge that follows from two others would only clutter the drawing.
    let direct = |relation: &Relation| {
        let indirect = relation.then(&x.co);
        relation.filtered(|a, b| !indirect.has(a, b) && !x.pair.has(a, b))
    };
    for (name, colour, relation) in
        [("rf", "red", rf), ("co", "blue", direct(&x.co)), ("fr", "darkorange", direct(&x.fr))]
    {
        for (a, b) in (0..x.len()).flat_map(|b| relation.before(b).iter().map(move |a| (a, b))) {
            let look =
                format!("xlabel={name}, color={colour}, fontcolor={colour}, constraint=false");
            lines.push(format!("  e{a} -> e{b} [{look}];"));
        }
    }
    lines.join("\n") + "\n}\n"
}

fn label(test: &Test, event: &Event) -> String {
    let name =
        |bits: u128| u64::try_from(bits).ok().and_then(|address| test.layout.name_of(address));
    let direction = if event.is_write { 'W' } else { 'R' };
    let place = name(event.place.address.into()).unwrap_or_default();
    let value = name(event.value).unwrap_or_else(|| event.shown_value());
    format!("{direction} {place} = {value}\n{}", runs::instruction(test, event))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
