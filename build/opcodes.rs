//! Generates the rows, the `Opcode` constants and the index by mnemonic.

use std::collections::BTreeMap;

use crate::name_hash::{SLOTS, first_slot};
use crate::table::{FieldKind, Operand, Row, Span, Table};

pub fn source(table: &Table) -> String {
    let formats: BTreeMap<String, &Row> =
        table.rows.iter().map(|row| (format_name(row), row)).collect();
    let format_names: Vec<&String> = formats.keys().collect();
    let format_list: String = format_names.iter().map(|name| format!("&{name}, ")).collect();
    let mut mnemonics = String::new();
    let mut rows = String::new();
    for entry in &table.rows {
        let format = format_names.binary_search(&&format_name(entry)).expect("it is listed");
        rows += &row(entry, mnemonics.len(), format);
        mnemonics += &entry.mnemonic;
    }
    let format_count = formats.len();
    let formats: String = formats.iter().map(|(name, row)| format(name, row)).collect();
    let constants: String = table.rows.iter().enumerate().map(constant).collect();
    format!(
        "{formats}
        static FORMATS: [&[Field]; {format_count}] = [{format_list}];
        static MNEMONICS: &str = {mnemonics:?};
        pub(super) static ROWS: [Row; {}] = [\n{rows}];
        pub(super) static BY_MNEMONIC: [u16; {SLOTS}] = {:?};
        impl Opcode {{\n{constants}}}",
        table.rows.len(),
        by_mnemonic(table),
    )
}

/// Names a row's list of operands, so that rows with the same list share it.
fn format_name(row: &Row) -> String {
    let operands = row.operands.iter().map(|operand| {
        let read = if operand.read { "R" } else { "" };
        let written = if operand.written { "W" } else { "" };
        format!("_{}{read}{written}", operand.field.id.replace('.', "").to_uppercase())
    });
    format!("FORMAT{}", operands.collect::<String>())
}

fn format(name: &str, row: &Row) -> String {
    let fields: String = row.operands.iter().map(field).collect();
    format!("static {name}: [Field; {}] = [{fields}];\n", row.operands.len())
}

fn field(Operand { field, read, written }: &Operand) -> String {
    let class = match field.kind {
        FieldKind::Register(class) => format!("Some(RegClass::{class})"),
        FieldKind::Signed | FieldKind::Unsigned => "None".into(),
    };
    let mut spans = field.spans.iter().rev().copied().chain([Span { lsb: 0, len: 0 }]);
    let [low, high] = [spans.next(), spans.next()].map(|span| {
        let Span { lsb, len } = span.expect("a field has bits");
        format!("Span {{ lsb: {lsb}, len: {len} }}")
    });
    format!(
        "Field {{ name: {:?}, class: {class}, read: {read}, written: {written}, low: {low}, high: {high}, \
         min: {}, max: {}, shift: {}, bias: {}, is_label: {} }},",
        field.name(),
        field.range().start(),
        field.range().end(),
        field.scale.ilog2(),
        field.bias,
        field.is_label,
    )
}

fn row(row: &Row, mnemonic_start: usize, format: usize) -> String {
    let mut features: String =
        row.features.iter().map(|name| format!(" | Feature::{name}.bit()")).collect();
    features += match row.isa {
        "LA64" => " | Feature::La64.bit()",
        "LA32S" => " | Feature::La32s.bit()",
        _ => "",
    };
    let memory = row.memory.map_or("None".into(), |(kind, bytes)| {
        format!("Some(MemoryEffect {{ kind: MemoryKind::{kind}, bytes: {bytes} }})")
    });
    let rule = if row.is_am() {
        "Some(Rule::DistinctResult)"
    } else if row.fields().any(|field| field.is_msb) {
        "Some(Rule::MsbNotBelowLsb)"
    } else {
        "None"
    };
    format!(
        "Row {{ mnemonic_start: {mnemonic_start}, mnemonic_len: {}, bits: {:#x}, mask: {:#x}, \
         format: {format}, features: {}, memory: {memory}, rule: {rule} }},\n",
        row.mnemonic.len(),
        row.bits,
        row.mask,
        features.strip_prefix(" | ").unwrap_or("0"),
    )
}

fn constant((index, row): (usize, &Row)) -> String {
    let documentation = format!("`{}`. The smallest ISA that has it is {}.", row.syntax(), row.isa);
    format!("/// {documentation}\npub const {}: Self = Self({index});\n", row.constant())
}

/// A hash table with linear probing. `u16::MAX` marks an empty slot.
fn by_mnemonic(table: &Table) -> Vec<u16> {
    assert!(table.rows.len() <= SLOTS / 2, "the index by mnemonic needs more slots");
    let mut slots = vec![u16::MAX; SLOTS];
    for (row, index) in table.rows.iter().zip(0..) {
        let mut slot = first_slot(row.mnemonic.as_bytes());
        while slots[slot] != u16::MAX {
            slot = (slot + 1) % SLOTS;
        }
        slots[slot] = index;
    }
    slots
}
