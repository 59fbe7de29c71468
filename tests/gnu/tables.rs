//! The tables that are encoded in several valid ways.

use crate::common::Folder;

/// The rows of the line table, and the unwinding rules at each address, as LLVM reads them.
pub fn tables(folder: &Folder, object: &str) -> Vec<String> {
    let dump = folder.run(&["llvm-dwarfdump", "--debug-line", "--eh-frame", object]);
    let rows = dump.lines().filter(|line| {
        line.starts_with("0x0") || line.starts_with("  0x") && line.contains("CFA=")
    });
    let mut rows: Vec<String> = rows.map(String::from).collect();
    rows.sort();
    rows
}
