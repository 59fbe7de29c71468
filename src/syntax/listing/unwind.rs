//! A module's unwind rules as `.cfi_` directives.

use alloc::collections::BTreeMap;
use core::fmt;

use crate::module::unwind::Rule;
use crate::module::{Module, Place, SectionId};

/// By the place of a function: its rules, each with the offset in the function from which it holds.
pub(super) type Functions<'m> = BTreeMap<(SectionId, u64), &'m [(u32, Rule)]>;

pub(super) fn functions(module: &Module) -> Functions<'_> {
    let mut functions = Functions::new();
    for (frame, rules) in module.unwind.frames() {
        if let Place::Section { section, offset } = module.symbols[frame.start.0 as usize].place {
            functions.insert((section, offset.wrapping_add_signed(frame.addend)), rules);
        }
    }
    functions
}

pub(super) fn directive(rule: &Rule) -> impl fmt::Display {
    fmt::from_fn(move |out| match *rule {
        Rule::Cfa(register, offset) => write!(out, ".cfi_def_cfa {}, {offset}", register.0),
        Rule::Offset(register, offset) => write!(out, ".cfi_offset {}, {offset}", register.0),
        Rule::Restore(register) => write!(out, ".cfi_restore {}", register.0),
        Rule::RememberState => out.write_str(".cfi_remember_state"),
        Rule::RestoreState => out.write_str(".cfi_restore_state"),
        // The code generator makes no other rule. Should it come to, the listing must not assemble.
        _ => out.write_str(".error \"this unwind rule has no directive\""),
    })
}
