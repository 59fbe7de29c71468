//! Names that Go's assembler can read.

use alloc::format;
use alloc::string::String;

use hashbrown::HashSet;

use crate::error::{Result, error};
use crate::syntax::go::is_usual_macro;
use crate::text::excerpt;

/// A symbol's name in Go's spelling, which has other characters for `.` and `/`.
pub(super) fn global_name(name: &str) -> Result<String> {
    let is_writable = name.chars().all(|c| c.is_alphanumeric() || "_./".contains(c))
        && !name.starts_with(|c: char| c.is_numeric() || c == '.');
    if !is_writable || is_reserved(name) {
        let name = excerpt(name.as_bytes());
        return Err(error!(Unsupported, "Go's assembler cannot spell the symbol `{name}`"));
    }
    Ok(name.replace('.', "·").replace('/', "∕"))
}

/// Whether Go would read the name as a register, or its preprocessor as a macro.
fn is_reserved(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_register =
        stem.len() < name.len() && ["R", "F", "V", "X", "FCC", "FCSR"].contains(&stem);
    is_register || ["g", "SB", "FP", "SP", "PC"].contains(&name) || is_usual_macro(name)
}

/// Makes names that Go can read, each different from the others.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn unique(&mut self, wanted: &str) -> String {
        let plain: String = wanted
            .trim_start_matches('.')
            .chars()
            .map(|c| if c.is_alphanumeric() { c } else { '_' })
            .collect();
        let needs_prefix = plain.is_empty()
            || plain.starts_with(char::is_numeric)
            || is_reserved(&plain)
            || is_reserved(&plain.to_uppercase())
            || plain.eq_ignore_ascii_case("g");
        let mut name = if needs_prefix { format!("L{plain}") } else { plain };
        while !self.0.insert(name.clone()) {
            name = format!("{name}_{}", self.0.len());
        }
        name
    }
}
