//! Links a module, and finds the addresses that matter afterwards.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::error::{Result, error};
use crate::link::Packed;
use crate::link::memory::{Buffer, Memory};
use crate::module::Binding;
use crate::module::section::SectionKind;

/// The ways into a module that is linked.
#[derive(Debug)]
pub(super) struct Linked {
    pub(super) exports: BTreeMap<String, Export>,
    /// In the order of running.
    pub(super) constructors: Vec<u64>,
    /// In the order of running.
    pub(super) destructors: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Export {
    pub(super) address: u64,
    pub(super) is_code: bool,
}

impl Linked {
    /// Links as [`Packed::link`] does.
    pub(super) fn new(
        packed: &Packed<'_>,
        mut buffer: Buffer<'_>,
        resolve: impl FnMut(&str) -> Option<u64>,
    ) -> Result<Self> {
        packed.link(&mut buffer, resolve)?;
        let mut destructors = functions_in(SectionKind::FINI_ARRAY, packed, &buffer)?;
        destructors.reverse();
        let constructors = functions_in(SectionKind::INIT_ARRAY, packed, &buffer)?;
        Ok(Self { exports: exports(packed, buffer.base), constructors, destructors })
    }
}

/// The entries of the sections of one kind, by rising priority number.
fn functions_in(kind: SectionKind, packed: &Packed<'_>, buffer: &Buffer<'_>) -> Result<Vec<u64>> {
    let mut arrays: Vec<_> =
        packed.layout.sections().filter(|(section, ..)| section.kind == kind).collect();
    arrays.sort_by_key(|(section, ..)| priority(&section.name));
    let mut functions = Vec::new();
    for (section, offset, _) in arrays {
        if !section.size().is_multiple_of(8) {
            return Err(error!(Operand, "`{}` is not an array of addresses", section.name));
        }
        let start = buffer.base + offset;
        let entries = (start..start + section.size()).step_by(8);
        // A weak function that is absent leaves a null.
        functions.extend(entries.filter_map(|at| buffer.get(at, 8)).filter(|&to| to != 0));
    }
    Ok(functions)
}

/// The 101 of `.init_array.00101`. A section with no number comes after all that have one.
fn priority(section: &str) -> u32 {
    section.rsplit('.').next().and_then(|number| number.parse().ok()).unwrap_or(u32::MAX)
}

fn exports(packed: &Packed<'_>, base: u64) -> BTreeMap<String, Export> {
    let code = base..base + packed.code_end;
    let symbols = packed.layout.module.symbols.iter().enumerate();
    symbols
        .filter(|(_, symbol)| symbol.binding != Binding::Local)
        .filter_map(|(index, symbol)| {
            let address = packed.layout.address_of(index, base)?;
            Some((symbol.name.clone(), Export { address, is_code: code.contains(&address) }))
        })
        .collect()
}
