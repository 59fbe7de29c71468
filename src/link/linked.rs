//! The addresses that matter once a module is linked.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::layout::Layout;
use super::memory::Memory;
use crate::error::{Result, error};
use crate::module::Binding;
use crate::module::section::SectionKind;

/// The ways into a module that is linked.
#[derive(Clone, Debug)]
pub struct Linked {
    pub(crate) exports: BTreeMap<String, Export>,
    constructors: Vec<u64>,
    destructors: Vec<u64>,
    unwind_table: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Export {
    pub(crate) address: u64,
    pub(crate) is_code: bool,
}

impl Linked {
    /// The module lies at `base`, and its code ends at `code_end`.
    pub(super) fn new(
        layout: &Layout<'_>,
        base: u64,
        code_end: u64,
        unwind_table: Option<u64>,
        memory: &impl Memory,
    ) -> Result<Self> {
        let mut destructors = functions_in(SectionKind::FINI_ARRAY, layout, base, memory)?;
        destructors.reverse();
        Ok(Self {
            exports: exports(layout, base..code_end),
            constructors: functions_in(SectionKind::INIT_ARRAY, layout, base, memory)?,
            destructors,
            unwind_table,
        })
    }

    /// The address of a function or a variable that the module defines, unless it is local.
    pub fn address(&self, name: &str) -> Option<u64> {
        Some(self.exports.get(name)?.address)
    }

    /// The functions to call, in this order, before any other.
    pub fn constructors(&self) -> &[u64] {
        &self.constructors
    }

    /// The functions to call, in this order, before the memory is freed.
    pub fn destructors(&self) -> &[u64] {
        &self.destructors
    }

    /// The address of `.eh_frame`, which ends as libgcc's `__register_frame` needs.
    pub(crate) fn unwind_table(&self) -> Option<u64> {
        self.unwind_table
    }
}

/// The entries of the sections of one kind, by rising priority number.
fn functions_in(
    kind: SectionKind,
    layout: &Layout<'_>,
    base: u64,
    memory: &impl Memory,
) -> Result<Vec<u64>> {
    let mut arrays: Vec<_> =
        layout.sections().filter(|(section, ..)| section.kind == kind).collect();
    arrays.sort_by_key(|(section, ..)| priority(&section.name));
    let mut functions = Vec::new();
    for (section, offset, _) in arrays {
        if !section.size().is_multiple_of(8) {
            return Err(error!(Operand, "`{}` is not an array of addresses", section.name));
        }
        let start = base + offset;
        let entries = (start..start + section.size()).step_by(8);
        // A weak function that is absent leaves a null.
        functions.extend(entries.filter_map(|at| memory.get(at, 8)).filter(|&to| to != 0));
    }
    Ok(functions)
}

/// The 101 of `.init_array.00101`. A section with no number comes after all that have one.
fn priority(section: &str) -> u32 {
    section.rsplit('.').next().and_then(|number| number.parse().ok()).unwrap_or(u32::MAX)
}

fn exports(layout: &Layout<'_>, code: Range<u64>) -> BTreeMap<String, Export> {
    let symbols = layout.module.symbols.iter().enumerate();
    symbols
        .filter(|(_, symbol)| symbol.binding != Binding::Local)
        .filter_map(|(index, symbol)| {
            let address = layout.address_of(index, code.start)?;
            Some((symbol.name.clone(), Export { address, is_code: code.contains(&address) }))
        })
        .collect()
}
