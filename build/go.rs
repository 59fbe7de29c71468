//! Generates `go::As` and its tables.

use std::collections::HashMap;

use crate::table::{GoName, Row, Table};

pub fn source(table: &Table) -> String {
    let mut rows_named: HashMap<&str, Vec<&Row>> = HashMap::new();
    for row in &table.rows {
        row.go.iter().for_each(|name| rows_named.entry(name).or_default().push(row));
    }
    let rows_of = |go: &GoName| rows_named.get(go.name.as_str()).map_or(&[][..], Vec::as_slice);
    let variants: String = table.go_names.iter().map(|go| variant(go, rows_of(go))).collect();
    let entries: String = table.go_names.iter().map(|go| entry(go, rows_of(go))).collect();
    let mut sorted: Vec<String> =
        table.go_names.iter().map(|go| format!("As::A{}", go.name)).collect();
    sorted.sort();
    let by_opcode: String = table.rows.iter().map(names_of).collect();
    format!(
        "/// A mnemonic of Go's loong64 assembler, named and ordered as in Go 1.26's `a.out.go`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum As {{\n{variants}}}
        static ENTRIES: [Entry; {count}] = [\n{entries}];
        static BY_NAME: [As; {count}] = [{}];
        static BY_OPCODE: [&[As]; {}] = [\n{by_opcode}];",
        sorted.join(","),
        table.rows.len(),
        count = sorted.len(),
    )
}

fn names_of(row: &Row) -> String {
    let names: String = row.go.iter().map(|name| format!("As::A{name},")).collect();
    format!("&[{names}],\n")
}

fn variant(go: &GoName, rows: &[&Row]) -> String {
    let mnemonics: Vec<String> = rows.iter().map(|row| format!("`{}`", row.mnemonic)).collect();
    let meaning = if rows.is_empty() { "Not one instruction".into() } else { mnemonics.join(", ") };
    let origin = if go.is_ours { " The name is ours: Go 1.26 has none." } else { "" };
    format!("/// {meaning}.{origin}\nA{},\n", go.name)
}

fn entry(GoName { name, is_ours }: &GoName, rows: &[&Row]) -> String {
    let opcodes: String = rows.iter().map(|row| format!("Opcode::{},", row.constant())).collect();
    format!(
        "Entry {{ variant: As::A{name}, name: {name:?}, is_ours: {is_ours}, opcodes: &[{opcodes}] }},\n"
    )
}
