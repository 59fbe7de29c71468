//! A module's unwind rules as `.cfi_` directives.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use core::fmt;

use crate::module::unwind::{Frame, Rule};
use crate::module::{Module, Place, SectionId, SymbolId};

/// By the place of a function: its frame, and its rules, each with the offset in the function from which it holds.
pub(super) type Functions<'m> =
    BTreeMap<(SectionId, u64), (&'m Frame<SymbolId>, &'m [(u32, Rule)])>;

pub(super) fn functions(module: &Module) -> Functions<'_> {
    let mut functions = Functions::new();
    for (frame, rules) in module.unwind.frames() {
        if let Place::Section { section, offset } = module.symbols[frame.start.0 as usize].place {
            functions.insert((section, offset.wrapping_add_signed(frame.addend)), (frame, rules));
        }
    }
    functions
}

/// The lines that name a frame's personality and its data area, if it has them.
pub(crate) fn handling(frame: &Frame<SymbolId>, name: impl Fn(SymbolId) -> String) -> String {
    let line = |(directive, pointer): (&str, Option<(gimli::DwEhPe, SymbolId)>)| {
        pointer.map(|(encoding, symbol)| {
            format!("\t.cfi_{directive} {:#x}, {}\n", encoding.0, name(symbol))
        })
    };
    [("personality", frame.personality), ("lsda", frame.lsda)]
        .into_iter()
        .filter_map(line)
        .collect()
}

pub(crate) fn rule_directive(rule: &Rule) -> impl fmt::Display {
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
