//! Cuts sections into Go's functions and variables.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashSet;

use super::names::{Names, global_name};
use crate::error::{Result, error};
use crate::isa::{Inst, Opcode};
use crate::module::section::{SectionKind, is_in_family, within};
use crate::module::{
    Binding, Module, Place, RelocKind, Relocation, Section, SectionFlags, Symbol, SymbolId,
    SymbolKind,
};
use crate::text::excerpt;

/// The part of a section that becomes one TEXT or one GLOBL.
pub(super) struct Definition<'a> {
    /// Its name in Go's spelling, with `<>` if it is local.
    pub(super) name: String,
    pub(super) is_weak: bool,
    /// Whether the file takes its address, and does not say that it is a function or an object. Other
    /// code may then jump into it by arithmetic.
    pub(super) may_be_indexed: bool,
    pub(super) range: Range<u64>,
    /// The other symbols in it, by offset.
    pub(super) labels: Vec<(u64, &'a str)>,
}

pub(super) struct Definitions<'a> {
    module: &'a Module,
    /// The definitions of each section, in order of offset.
    pub(super) by_section: Vec<Vec<Definition<'a>>>,
}

impl<'a> Definitions<'a> {
    pub(super) fn new(module: &'a Module) -> Result<Self> {
        let mut symbols: Vec<Vec<(u64, &Symbol)>> =
            module.sections.iter().map(|_| Vec::new()).collect();
        for symbol in &module.symbols {
            match symbol.place {
                Place::Section { section, offset } => {
                    symbols[section.0 as usize].push((offset, symbol))
                }
                Place::Common { .. } => {
                    return Err(error!(
                        Unsupported,
                        "Go has no common symbols such as `{}`", symbol.name
                    )
                    .with_help("define it in `.bss`"));
                }
                Place::Undefined | Place::Absolute(_) => {}
            }
        }
        let mut names = Names::default();
        let entries = entry_points(module);
        let taken = addresses_taken(module);
        let mut by_section = Vec::new();
        for ((section, symbols), entries) in module.sections.iter().zip(symbols).zip(&entries) {
            by_section.push(cut(section, symbols, entries, &taken, &mut names)?);
        }
        Ok(Self { module, by_section })
    }

    /// `name+offset(SB)` for what a relocation refers to.
    pub(super) fn reference(&self, relocation: &Relocation) -> Result<String> {
        if relocation.symbol == SymbolId::NONE {
            return Err(error!(Unsupported, "Go cannot refer to an absolute address"));
        }
        let symbol = &self.module.symbols[relocation.symbol.0 as usize];
        let (name, offset) = match symbol.place {
            Place::Section { section, offset } => {
                self.locate(symbol, section.0 as usize, offset, relocation.addend)?
            }
            Place::Absolute(_) => {
                let name = excerpt(symbol.name.as_bytes());
                return Err(error!(
                    Unsupported,
                    "Go cannot refer to `{name}`, an absolute address"
                ));
            }
            _ => (global_name(&symbol.name)?, relocation.addend),
        };
        Ok(if offset == 0 { format!("{name}(SB)") } else { format!("{name}{offset:+}(SB)") })
    }

    /// The definition that has `symbol`, which is at `offset` in a section, and how far into that
    /// definition `symbol + addend` is.
    fn locate(
        &self,
        symbol: &Symbol,
        section: usize,
        offset: u64,
        addend: i64,
    ) -> Result<(String, i64)> {
        let name = || excerpt(symbol.name.as_bytes());
        let definitions = &self.by_section[section];
        let started = definitions.partition_point(|definition| definition.range.start <= offset);
        let Some(definition) = definitions[..started].last() else {
            return Err(error!(
                Unsupported,
                "`{}` is in a section that Go does not load, or an empty one",
                name()
            ));
        };
        let distance = addend.wrapping_add((offset - definition.range.start) as i64);
        if distance != 0 && is_code(&self.module.sections[section]) {
            let error = error!(
                Unsupported,
                "Go cannot take the address of `{}`, which is inside a function",
                name()
            );
            return Err(error.with_help("for a compiler's output, pass `-fno-jump-tables`"));
        }
        Ok((definition.name.clone(), distance))
    }
}

fn loaded_relocations(module: &Module) -> impl Iterator<Item = &Relocation> {
    let loaded = module.sections.iter().filter(|section| section.flags.has(SectionFlags::ALLOC));
    loaded.flat_map(|section| &section.relocations)
}

pub(super) fn is_code(section: &Section) -> bool {
    section.flags.has(SectionFlags::EXECUTE)
}

/// The offsets that the `bl` instructions of a section call. One that has a relocation has no offset.
fn call_targets(section: &Section) -> HashSet<u64> {
    let mut targets = HashSet::new();
    if !is_code(section) {
        return targets;
    }
    for (at, &word) in (0_u64..).step_by(4).zip(section.bytes.as_chunks::<4>().0) {
        if let Some(inst) = Inst::decode(u32::from_le_bytes(word))
            && inst.opcode() == Opcode::BL
            && let Some(distance) = inst.target_offset()
            && distance != 0
        {
            targets.extend(at.checked_add_signed(distance));
        }
    }
    targets
}

/// For each section, the offsets in its code that are called, or that a relocation names.
fn entry_points(module: &Module) -> Vec<HashSet<u64>> {
    let mut entries: Vec<HashSet<u64>> = module.sections.iter().map(call_targets).collect();
    for relocation in loaded_relocations(module) {
        if let Some(Symbol { name, place: Place::Section { section, offset }, .. }) =
            module.symbols.get(relocation.symbol.0 as usize)
            && !name.starts_with(".L")
            && is_code(&module.sections[section.0 as usize])
        {
            entries[section.0 as usize].insert(*offset);
        }
    }
    entries
}

/// The names of the untyped symbols that are referred to by something other than a branch.
fn addresses_taken(module: &Module) -> HashSet<&str> {
    let branches = [RelocKind::B16, RelocKind::B21, RelocKind::B26, RelocKind::CALL36];
    let taken: HashSet<SymbolId> = loaded_relocations(module)
        .filter(|relocation| !branches.contains(&relocation.kind))
        .map(|relocation| relocation.symbol)
        .collect();
    taken
        .into_iter()
        .filter_map(|id| module.symbols.get(id.0 as usize))
        .filter(|symbol| symbol.kind == SymbolKind::Unknown)
        .map(|symbol| symbol.name.as_str())
        .collect()
}

/// Cuts one section, given its symbols with their offsets.
fn cut<'a>(
    section: &Section,
    mut symbols: Vec<(u64, &'a Symbol)>,
    entries: &HashSet<u64>,
    taken: &HashSet<&str>,
    names: &mut Names,
) -> Result<Vec<Definition<'a>>> {
    if !section.flags.has(SectionFlags::ALLOC) || section.size() == 0 {
        return Ok(Vec::new());
    }
    check_plain(section)?;
    // Among the symbols at one offset, the best name for a definition comes first.
    symbols.sort_by_key(|&(offset, symbol)| {
        (offset, symbol.binding == Binding::Local, symbol.name.starts_with(".L"))
    });
    let starts = starts(section, &symbols, entries)?;
    let ends = starts.keys().skip(1).copied().chain([section.size()]);
    let mut definitions = Vec::new();
    for ((&start, &head), end) in starts.iter().zip(ends) {
        let name = match head {
            Some(symbol) if symbol.binding != Binding::Local => global_name(&symbol.name)?,
            Some(symbol) => names.unique(&symbol.name) + "<>",
            None => names.unique(&section.name) + "<>",
        };
        // A label at the very end of the section belongs to the last definition.
        let limit = if end == section.size() { end + 1 } else { end };
        let inside = within(&symbols, start..limit, |&(offset, _)| offset);
        let mut labels = Vec::new();
        let mut may_be_indexed = false;
        for &(offset, symbol) in inside {
            may_be_indexed |= offset == start && taken.contains(symbol.name.as_str());
            if !head.is_some_and(|head| core::ptr::eq(head, symbol)) {
                labels.push((offset, symbol.name.as_str()));
            }
        }
        let is_weak = head.is_some_and(|symbol| symbol.binding == Binding::Weak);
        definitions.push(Definition { name, is_weak, may_be_indexed, range: start..end, labels });
    }
    Ok(definitions)
}

/// Refuses a section that means something to the linker or the loader beyond its contents.
fn check_plain(section: &Section) -> Result<()> {
    let is_plain = [SectionKind::PROG_BITS, SectionKind::NO_BITS].contains(&section.kind)
        && !section.flags.has(SectionFlags::TLS)
        && ![".ctors", ".dtors"].iter().any(|stem| is_in_family(&section.name, stem))
        && ![".init", ".fini"].contains(&section.name.as_str());
    if is_plain {
        return Ok(());
    }
    Err(error!(Unsupported, "Go has nothing like the section `{}`", section.name))
}

/// The offsets at which definitions start, each with the symbol that names it, if it has one.
///
/// A plain local label starts none, since code may count on its distance from its neighbours.
fn starts<'a>(
    section: &Section,
    symbols: &[(u64, &'a Symbol)],
    entries: &HashSet<u64>,
) -> Result<BTreeMap<u64, Option<&'a Symbol>>> {
    let mut starts = BTreeMap::from([(0, None)]);
    // Backwards, so that the best name for an offset replaces the others.
    for &(offset, symbol) in symbols.iter().rev() {
        let is_plain_label = symbol.binding == Binding::Local && symbol.kind == SymbolKind::Unknown;
        if is_plain_label && offset != 0 && !entries.contains(&offset) {
            continue;
        }
        let name = &symbol.name;
        if offset >= section.size() {
            let error = error!(
                Unsupported,
                "Go cannot keep `{name}` beyond the contents of `{}`", section.name
            );
            let help = "Go places each symbol on its own; write an end marker as `start + size`";
            return Err(error.with_help(help));
        }
        if let Some(Some(alias)) = starts.insert(offset, Some(symbol))
            && alias.binding != Binding::Local
        {
            return Err(error!(
                Unsupported,
                "Go cannot give `{name}` the second name `{}`", alias.name
            ));
        }
    }
    // GCC reaches several variables from one anchor, by their distances.
    if starts.len() > 1 && symbols.iter().any(|(_, symbol)| symbol.name.starts_with(".LANCHOR")) {
        let error =
            error!(Unsupported, "Go does not keep the variables of `{}` together", section.name);
        return Err(error.with_help("pass `-fno-section-anchors` to GCC"));
    }
    Ok(starts)
}
