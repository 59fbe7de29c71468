//! Generates what each row does, and the enums of the `operation` column.

use std::collections::BTreeMap;

use crate::table::{Behaviour, Condition, DataType, Operation, Row, Table, capitalised};

/// The type of an operand that fills a general register, and so of a row that lists no type.
const DOUBLEWORD: DataType = DataType { class: "Signed", bits: 64 };

pub fn source(table: &Table) -> String {
    let indices: BTreeMap<&str, usize> =
        table.rows.iter().enumerate().map(|(index, row)| (row.mnemonic.as_str(), index)).collect();
    // The manual names each instruction of LASX after the one of LSX that it does twice.
    let twin = |row: &Row| indices.get(format!("x{}", row.mnemonic).as_str()).copied();
    let entries: String = table.rows.iter().map(|row| entry(&row.behaviour, twin(row))).collect();
    format!(
        "{}static BEHAVIOURS: [Behaviour; {}] = [\n{entries}];",
        operation_enums(&table.rows),
        table.rows.len()
    )
}

/// `Operation`, and an enum for each group in it. Their users match them without a wildcard, so a new
/// name in the table is a compile error at the place where its meaning belongs.
fn operation_enums(rows: &[Row]) -> String {
    let mut groups: BTreeMap<Option<&str>, BTreeMap<&str, Vec<&str>>> = BTreeMap::new();
    for row in rows {
        if let Some(Operation { group, name }) = &row.behaviour.operation {
            let operations = groups.entry(group.as_deref()).or_default();
            operations.entry(name).or_default().push(&row.mnemonic);
        }
    }
    let mut enums = String::new();
    let mut outer_variants = String::new();
    for (group, operations) in groups {
        let variants: String = operations.iter().map(|(name, rows)| variant(name, rows)).collect();
        if let Some(group) = group.map(capitalised) {
            enums += &declaration(&format!("{group}Operation"), &variants);
            outer_variants += &format!("{group}({group}Operation),\n");
        } else {
            outer_variants += &variants;
        }
    }
    enums + &declaration("Operation", &outer_variants)
}

fn variant(name: &str, mnemonics: &[&str]) -> String {
    format!("/// `{}`\n{},\n", mnemonics.join("`, `"), capitalised(name))
}

fn declaration(name: &str, variants: &str) -> String {
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub(crate) enum {name} {{\n{variants}}}\n"
    )
}

fn entry(behaviour: &Behaviour, lasx_twin: Option<usize>) -> String {
    let result = behaviour.types.first().unwrap_or(&DOUBLEWORD);
    let source = behaviour.types.get(1).unwrap_or(result);
    let second_source = behaviour.types.get(2).unwrap_or(source);
    let written = behaviour.implicit.filter(|implicit| implicit.written);
    format!(
        "Behaviour {{ operation: {}, result_type: {}, source_type: {}, second_source_type: {}, \
         source_lanes: SourceLanes::{}, condition: {}, flow: {}, \
         addressing: {}, implicit_write: {}, lasx_twin: {} }},\n",
        optional(behaviour.operation.as_ref().map(operation)),
        data_type(result),
        data_type(source),
        data_type(second_source),
        behaviour.lanes.unwrap_or("All"),
        optional(behaviour.condition.as_ref().map(condition)),
        optional(behaviour.flow.map(|flow| format!("Transfer::{flow}"))),
        optional(behaviour.addressing.map(|addressing| format!("Addressing::{addressing}"))),
        optional(written.map(|implicit| format!("Implicit::{}", capitalised(implicit.register)))),
        optional(lasx_twin.map(|index| format!("Opcode({index})"))),
    )
}

fn operation(Operation { group, name }: &Operation) -> String {
    let name = capitalised(name);
    match group.as_deref().map(capitalised) {
        Some(group) => format!("Operation::{group}({group}Operation::{name})"),
        None => format!("Operation::{name}"),
    }
}

fn data_type(DataType { class, bits }: &DataType) -> String {
    format!("DataType {{ class: DataClass::{class}, bits: {bits} }}")
}

fn condition(Condition { less, equal, greater, unordered, signals }: &Condition) -> String {
    format!(
        "Condition {{ less: {less}, equal: {equal}, greater: {greater}, unordered: {unordered}, \
         signals: {signals} }}"
    )
}

fn optional(value: Option<String>) -> String {
    value.map_or("None".into(), |value| format!("Some({value})"))
}
