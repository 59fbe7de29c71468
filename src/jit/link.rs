//! Writes a module's bytes as they must be at one address. Nothing here depends on the host.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

use super::layout::Layout;
use super::refuse::name_of;
use super::stubs::{self, Stubs};
use crate::error::{Error, Result, error};
use crate::module::patch::{Memory, Site, Target};
use crate::module::section::SectionKind;
use crate::module::{Binding, Module, Place, RelocKind, Relocation, Section, SymbolId};

/// The addresses that matter once the bytes are written.
#[derive(Debug)]
pub(super) struct Linked {
    pub(super) exports: BTreeMap<String, Export>,
    /// In the order of running, like the destructors.
    pub(super) constructors: Vec<u64>,
    pub(super) destructors: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Export {
    pub(super) address: u64,
    pub(super) is_code: bool,
}

/// `bytes` are `layout.size` zeros that will run at `base`.
pub(super) fn link(
    module: &Module,
    layout: &Layout,
    base: u64,
    bytes: &mut [u8],
    resolve: impl FnMut(&str) -> Option<u64>,
) -> Result<Linked> {
    let image = Image { base, bytes };
    let stubs = Stubs::at(base + layout.stubs);
    let mut linker = Linker { module, layout, image, stubs, resolve, imports: BTreeMap::new() };
    for (section, start) in linker.loaded() {
        linker.image.write(start, &section.bytes);
        linker.relocate(section, start)?;
    }
    linker.fill_got()?;
    let mut destructors = linker.functions_in(SectionKind::FINI_ARRAY)?;
    destructors.reverse();
    let constructors = linker.functions_in(SectionKind::INIT_ARRAY)?;
    Ok(Linked { exports: linker.exports(), constructors, destructors })
}

struct Linker<'a, R> {
    module: &'a Module,
    layout: &'a Layout,
    image: Image<'a>,
    stubs: Stubs,
    resolve: R,
    /// What `resolve` has said so far.
    imports: BTreeMap<SymbolId, u64>,
}

impl<'a, R: FnMut(&str) -> Option<u64>> Linker<'a, R> {
    /// The sections that are loaded, with their addresses.
    fn loaded(&self) -> impl Iterator<Item = (&'a Section, u64)> + use<'a, R> {
        let sections = self.module.sections.iter();
        let base = self.image.base;
        sections
            .zip(&self.layout.sections)
            .filter_map(move |(section, &at)| Some((section, base + at?)))
    }

    /// The address of the symbol with this index, if the module itself gives it one.
    fn definition(&self, index: usize) -> Option<u64> {
        match self.module.symbols[index].place {
            Place::Undefined => None,
            Place::Absolute(address) => Some(address),
            Place::Common { .. } => Some(self.image.base + self.layout.commons[&index]),
            Place::Section { section, offset } => {
                let start = self.image.base + self.layout.sections[section.0 as usize]?;
                Some(start.wrapping_add(offset))
            }
        }
    }

    fn address_of(&mut self, id: SymbolId) -> Result<u64> {
        if id == SymbolId::NONE {
            return Ok(0);
        }
        let known = self.definition(id.0 as usize).or_else(|| self.imports.get(&id).copied());
        known.map_or_else(|| self.import(id), Ok)
    }

    fn import(&mut self, id: SymbolId) -> Result<u64> {
        let symbol = self.module.checked_symbol(id)?;
        let name = &symbol.name;
        if symbol.place != Place::Undefined {
            return Err(error!(Symbol, "`{name}` is in a section that is not loaded"));
        }
        let null = (symbol.binding == Binding::Weak).then_some(0);
        let address = (self.resolve)(name).or(null).ok_or_else(|| {
            error!(Symbol, "`{name}` is undefined")
                .with_help("define it in the module, or have the resolver give its address")
        })?;
        self.imports.insert(id, address);
        Ok(address)
    }

    fn fill_got(&mut self) -> Result<()> {
        for (&symbol, entry) in &self.layout.got {
            let address = self.address_of(symbol)?;
            self.image.write(self.image.base + entry, &address.to_le_bytes());
        }
        Ok(())
    }

    fn relocate(&mut self, section: &Section, start: u64) -> Result<()> {
        let relocations = section.relocations.iter().filter(|entry| entry.kind != RelocKind::NONE);
        let extensions: BTreeSet<_> = (relocations.clone())
            .filter(|entry| entry.kind.extends_reach())
            .map(|entry| (entry.offset, entry.symbol))
            .collect();
        for relocation in relocations {
            let Relocation { offset, kind, symbol, addend } = *relocation;
            let is_extended = extensions.contains(&(offset + 8, symbol));
            let site = Site { kind, place: start + offset, addend, is_extended };
            let address = self.address_of(symbol)?;
            (self.patch(site, symbol, address))
                .ok_or_else(|| self.out_of_reach(section, relocation, address))?;
        }
        Ok(())
    }

    fn patch(&mut self, site: Site, symbol: SymbolId, address: u64) -> Option<()> {
        let got_entry = self.layout.got.get(&symbol).map_or(0, |entry| self.image.base + entry);
        match site.apply(Target { address, got_entry, tp_offset: None }, &mut self.image) {
            None if stubs::is_outside(self.module, symbol) => {
                self.stubs.reach(site, address, &mut self.image)
            }
            outcome => outcome,
        }
    }

    fn out_of_reach(&self, section: &Section, relocation: &Relocation, address: u64) -> Error {
        let Relocation { offset, kind, symbol, .. } = *relocation;
        let name = name_of(self.module, symbol);
        let section = &section.name;
        error!(Limit, "{kind} at `{section}`+{offset:#x} cannot reach `{name}` at {address:#x}")
            .with_help("an address from the GOT, as `la_global` loads it, may be anywhere")
    }

    /// The entries of the sections of one kind, by rising priority number.
    fn functions_in(&self, kind: SectionKind) -> Result<Vec<u64>> {
        let mut arrays: Vec<_> =
            self.loaded().filter(|(section, _)| section.kind == kind).collect();
        arrays.sort_by_key(|(section, _)| priority(&section.name));
        let mut functions = Vec::new();
        for (section, start) in arrays {
            if !section.size().is_multiple_of(8) {
                return Err(error!(Operand, "`{}` is not an array of addresses", section.name));
            }
            let entries = (start..start + section.size()).step_by(8);
            // A weak function that is absent leaves a null.
            functions.extend(entries.filter_map(|at| self.image.get(at, 8)).filter(|&to| to != 0));
        }
        Ok(functions)
    }

    fn exports(&self) -> BTreeMap<String, Export> {
        let code = self.image.base..self.image.base + self.layout.stubs;
        let symbols = self.module.symbols.iter().enumerate();
        let exported = symbols.filter(|(_, symbol)| symbol.binding != Binding::Local);
        exported
            .filter_map(|(index, symbol)| {
                let address = self.definition(index)?;
                Some((symbol.name.clone(), Export { address, is_code: code.contains(&address) }))
            })
            .collect()
    }
}

/// The 101 of `.init_array.00101`. A section with no number comes after all that have one.
fn priority(section: &str) -> u32 {
    section.rsplit('.').next().and_then(|number| number.parse().ok()).unwrap_or(u32::MAX)
}

/// Bytes, by the addresses that they will run at.
struct Image<'a> {
    base: u64,
    bytes: &'a mut [u8],
}

impl Image<'_> {
    fn write(&mut self, address: u64, bytes: &[u8]) {
        self.set(address, bytes).expect("the layout has room for all that it placed");
    }
}

impl Memory for Image<'_> {
    fn get(&self, address: u64, bytes: usize) -> Option<u64> {
        let mut value = [0; 8];
        let rest = self.bytes.get((address - self.base) as usize..)?;
        value[..bytes].copy_from_slice(rest.get(..bytes)?);
        Some(u64::from_le_bytes(value))
    }

    fn set(&mut self, address: u64, bytes: &[u8]) -> Option<()> {
        let rest = self.bytes.get_mut((address - self.base) as usize..)?;
        rest.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(())
    }
}
