//! Rejects tables from which a wrong encoder or an ambiguous decoder would follow.

use std::collections::HashSet;

use crate::table::{Row, Table};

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

fn no_rows_overlap(table: &Table) -> Result<(), String> {
    let patterns = table.patterns();
    for (index, a) in patterns.iter().enumerate() {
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
