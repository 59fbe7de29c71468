//! Rejects tables from which a wrong encoder, an ambiguous decoder or a wrong meaning would follow.

use std::collections::HashSet;

use crate::table::{FieldKind, Row, Table};

pub fn table(table: &Table) -> Result<(), String> {
    let mut go_names = HashSet::new();
    if let Some(twice) = table.go_names.iter().find(|go| !go_names.insert(&go.name)) {
        return Err(format!("Go name `{}` is listed twice", twice.name));
    }
    let mut mnemonics = HashSet::new();
    for row in &table.rows {
        let complain = |why: String| format!("{}: `{}`: {why}", row.place, row.mnemonic);
        if !mnemonics.insert(&row.mnemonic) {
            return Err(complain("the mnemonic has a row already".into()));
        }
        if let Some(name) = row.go.iter().find(|name| !go_names.contains(name)) {
            return Err(complain(format!("`{name}` is not in the list of Go names")));
        }
        every_bit_has_one_owner(row).map_err(complain)?;
        columns_agree(row).map_err(|why| complain(why.into()))?;
    }
    no_rows_overlap(table)
}

fn every_bit_has_one_owner(row: &Row) -> Result<(), String> {
    if row.bits & !row.mask != 0 {
        return Err(format!("bits {:#010x} are set outside the mask", row.bits & !row.mask));
    }
    let mut owned = row.mask;
    for span in row.fields().flat_map(|field| &field.spans) {
        if owned & span.mask() != 0 {
            return Err(format!("bits {:#010x} are claimed twice", owned & span.mask()));
        }
        owned |= span.mask();
    }
    match !owned {
        0 => Ok(()),
        rest => Err(format!("bits {rest:#010x} are neither fixed nor in an operand")),
    }
}

/// Holds the columns to what their readers take for granted.
fn columns_agree(row: &Row) -> Result<(), &'static str> {
    let behaviour = &row.behaviour;
    let accesses_bytes = matches!(row.memory, Some((_, 1..)));
    if accesses_bytes != behaviour.addressing.is_some() {
        return Err("a row has an address if, and only if, it loads or stores");
    }
    let has = |name: &str| row.fields().any(|field| field.name() == name);
    let has_offset = row.fields().nth(2).is_some_and(|field| field.kind == FieldKind::Signed);
    let has_operands = match behaviour.addressing {
        None => true,
        Some("Base") => has("rj"),
        Some("Offset") => has("rj") && has_offset,
        Some(_) => has("rj") && has("rk"),
    };
    if !has_operands {
        return Err("the address needs an operand that the row lacks");
    }
    let has_label = row.fields().last().is_some_and(|field| field.is_label);
    if matches!(behaviour.flow, Some("Branch" | "Jump" | "Call")) && !has_label {
        return Err("the flow needs a label as the last operand");
    }
    if behaviour.flow == Some("Branch") && behaviour.condition.is_none() {
        return Err("a branch needs a condition");
    }
    Ok(())
}

fn no_rows_overlap(table: &Table) -> Result<(), String> {
    let patterns = table.patterns();
    for (index, a) in patterns.iter().enumerate() {
        // Two patterns share a word unless they differ in a bit that both fix.
        if let Some(b) = patterns[..index].iter().find(|b| (a.bits ^ b.bits) & a.mask & b.mask == 0)
        {
            let word = a.bits | b.bits;
            let a = &table.rows[a.row];
            let b = &table.rows[b.row];
            return Err(format!(
                "{}: `{}` overlaps `{}` ({}): {word:#010x} matches both",
                a.place, a.mnemonic, b.mnemonic, b.place
            ));
        }
    }
    Ok(())
}
