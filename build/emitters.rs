//! Generates a typed `Assembler` method for each row.
//!
//! A method tests its operands inline, against constants. When a test fails it takes the cold,
//! general path through `Inst::new`, which words the error. Nothing follows that call, so a method
//! that is not inlined, as in the C library, saves no registers for it.

use std::collections::BTreeMap;

use crate::table::{Field, FieldKind, Row, Table, capitalised};

pub fn source(table: &Table) -> String {
    format!(
        "#[allow(clippy::nonminimal_bool, clippy::double_parens)]\nimpl Assembler {{\n{}}}",
        table.rows.iter().map(method).collect::<String>()
    )
}

/// The encoder of each field that refers to a label.
pub fn reach_source(table: &Table) -> String {
    let labels = table.rows.iter().flat_map(Row::fields).filter(|field| field.is_label);
    let labels: BTreeMap<String, &Field> = labels.map(|field| (reach(field), field)).collect();
    let mut names = String::new();
    let mut encoders = String::new();
    for (variant, field) in labels {
        let in_words = Field { id: "words".into(), scale: 1, ..field.clone() };
        let range = in_words.range();
        let bits = &placed(&in_words)[" | ".len()..];
        names += &format!("{:?} => Some(Self::{variant}),\n", field.name());
        encoders += &format!("Self::{variant} if ({range:?}).contains(&words) => Some({bits}),\n");
    }
    format!(
        "#[allow(unused_parens, clippy::double_parens)]
        impl Reach {{
            fn named(field: &str) -> Option<Self> {{ match field {{ {names} _ => None }} }}
            /// The field's bits for a distance in words, if it reaches that far.
            #[inline]
            pub(super) fn bits(self, words: i64) -> Option<u32> {{ match self {{ {encoders} _ => None }} }}
        }}"
    )
}

fn method(row: &Row) -> String {
    let name = match row.constant().to_lowercase() {
        keyword if keyword == "break" => keyword + "_",
        name => name,
    };
    let parameters: String = row.fields().map(parameter).collect();
    format!(
        "{}#[inline]\npub fn {name}(&mut self{parameters}) {{\n{}\n}}\n",
        documentation(row),
        body(row)
    )
}

fn documentation(row: &Row) -> String {
    let mut text = format!("/// `{}`.", row.syntax());
    for field in row.fields().filter(|field| is_immediate(field)) {
        text += &format!(" `{}` is in `{:?}`", field.name(), field.range());
        if field.scale > 1 {
            text += &format!(", a multiple of {}", field.scale);
        }
        text += ".";
    }
    if row.is_am() {
        text += " `rd` is `$zero` or differs from `rj` and `rk`.";
    }
    if let Some(implicit) = row.behaviour.implicit {
        let verb = match (implicit.read, implicit.written) {
            (true, true) => "reads and writes",
            (true, false) => "reads",
            (false, _) => "writes",
        };
        text += &format!(" Also {verb} {}.", implicit.description);
    }
    for feature in &row.features {
        text += &format!(" Needs [`Feature::{feature}`].");
    }
    text + "\n"
}

fn parameter(field: &Field) -> String {
    match field.kind {
        _ if field.is_label => ", target: Label".into(),
        FieldKind::Register(class) => format!(", {}: {class}", field.name()),
        FieldKind::Signed | FieldKind::Unsigned => format!(", {}: impl Into<i64>", field.name()),
    }
}

fn body(row: &Row) -> String {
    let conversions: String = (row.fields().filter(|field| is_immediate(field)))
        .map(|field| format!("let {0}: i64 = {0}.into();\n", field.name()))
        .collect();
    let parts: String = row.fields().filter(|field| !field.is_label).map(placed).collect();
    let word = format!("{:#x}{parts}", row.bits);
    let emit = match row.fields().find(|field| field.is_label) {
        Some(field) => format!("self.branch({word}, Reach::{}, target);", reach(field)),
        None => format!("self.word({word});"),
    };
    let tests = tests(row);
    if tests.is_empty() {
        return conversions + &emit;
    }
    let registers: String = row
        .fields()
        .filter(|field| matches!(field.kind, FieldKind::Register(_)))
        .map(placed)
        .collect();
    let immediates = row.fields().filter(|field| is_immediate(field)).map(Field::name);
    let immediates: Vec<&str> = immediates.chain(["0"; 2]).take(2).collect();
    format!(
        "{conversions}if !({}) {{ cold_path(); return self.refuse(Opcode::{}, {:#x}{registers}, {}); }}\n{emit}",
        tests.join(" && "),
        row.constant(),
        row.bits,
        immediates.join(", "),
    )
}

fn tests(row: &Row) -> Vec<String> {
    let mut tests: Vec<String> =
        row.features.iter().map(|name| format!("self.cpu.has(Feature::{name})")).collect();
    for (index, field) in row.fields().enumerate() {
        let name = field.name();
        if is_immediate(field) {
            tests.push(format!("({:?}).contains(&{name})", field.range()));
            if field.scale > 1 {
                tests.push(format!("{name} % {} == 0", field.scale));
            }
        }
        if field.lowest_register > 0 {
            tests.push(format!("{name}.number() >= {}", field.lowest_register));
        }
        if field.is_msb {
            tests.push(format!("{name} >= {}", row.operands[index + 1].field.name()));
        }
    }
    if row.is_am() {
        tests.push("is_distinct(rd, rj, rk)".into());
    }
    tests
}

/// ` | (…)` for each part of the field.
fn placed(field: &Field) -> String {
    let name = field.name();
    let value = match field.kind {
        FieldKind::Register(_) => {
            return format!(
                " | {}",
                shifted(format!("u32::from({name}.number())"), "<<", field.spans[0].lsb)
            );
        }
        _ if field.bias != 0 => format!("({name} as u32).wrapping_sub({})", field.bias),
        _ => format!("({name} as u32)"),
    };
    let mut consumed = field.scale.ilog2();
    let mut parts = String::new();
    for span in field.spans.iter().rev() {
        let part = format!(
            "({} & {:#x})",
            shifted(value.clone(), ">>", consumed),
            span.mask() >> span.lsb
        );
        parts += &format!(" | {}", shifted(part, "<<", span.lsb));
        consumed += span.len;
    }
    parts
}

fn shifted(value: String, operator: &str, amount: u32) -> String {
    if amount == 0 { value } else { format!("({value} {operator} {amount})") }
}

fn reach(field: &Field) -> String {
    capitalised(field.name())
}

fn is_immediate(field: &Field) -> bool {
    !field.is_label && !matches!(field.kind, FieldKind::Register(_))
}
