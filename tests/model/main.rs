//! The memory model, `loongasm litmus` and `loongasm explore`.

mod agreement;
mod c11;
#[path = "../common/mod.rs"]
mod common;
mod explore;
mod hardware;
mod herd;
mod litmus;
#[path = "../common/rng.rs"]
#[allow(dead_code, reason = "each test program uses a part")]
mod rng;
mod tso;

use std::collections::BTreeSet;

use loongasm::isa::Cpu;
use loongasm::model::Model;
use loongasm::model::litmus::{Report, Test};

/// The settings that herd7's outcomes are recorded for, in their order.
fn models() -> [Model; 3] {
    let generic = Model::new(Cpu::GENERIC);
    [generic, Model::new(Cpu::LA664), generic.multi_copy_atomicity(false)]
}

fn parse(text: &str) -> Test {
    Test::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Each state as `scripts/herd` records it: its values in the order of their names, run together.
fn digits(report: &Report<'_>) -> BTreeSet<String> {
    let state = |values: Vec<_>| {
        let mut pairs: Vec<_> = report.names().into_iter().zip(values).collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.iter().map(|(_, value)| format!("{value}")).collect()
    };
    report.states().map(state).collect()
}

/// The table of a test, given the lines of each thread.
fn table(threads: &[Vec<String>]) -> String {
    let row = |cells: Vec<&str>| cells.join(" | ") + " ;\n";
    let names: Vec<String> = (0..threads.len()).map(|thread| format!("P{thread}")).collect();
    let cells =
        |index: usize| threads.iter().map(|lines| lines.get(index).map_or("", |it| it)).collect();
    let rows = (0..threads.iter().map(Vec::len).max().unwrap()).map(|index| row(cells(index)));
    row(names.iter().map(String::as_str).collect()) + &rows.collect::<String>()
}
