//! Adds the assembler's module to the code generator's.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use hashbrown::{HashMap, HashSet};

use crate::codegen::symbols::Symbols;
use crate::error::{Result, error};
use crate::ir::module::Body;
use crate::module::section::Group;
use crate::module::symbol::Visibility;
use crate::module::{
    Binding, Module, Place, Relocation, Section, SectionId, Symbol, SymbolId, SymbolKind,
};

/// A place in a function, by its offset before the statements were put in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Marker {
    pub(super) function: usize,
    pub(super) offset: u32,
}

/// A name that we make up for the text. None reaches the object.
#[derive(Clone, Copy)]
pub(super) enum Name {
    /// Our symbol with this index, or the section that stands for its place.
    Symbol(u32),
    Marker(Marker),
}

const PREFIX: &str = "__loongasm.";

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol(index) => write!(f, "{PREFIX}{index}"),
            Self::Marker(Marker { function, offset }) => write!(f, "{PREFIX}{function}.{offset}"),
        }
    }
}

impl Name {
    fn parse(name: &str) -> Option<Self> {
        let numbers = name.strip_prefix(PREFIX)?;
        Some(match numbers.split_once('.') {
            Some((function, offset)) => Self::Marker(Marker {
                function: function.parse().ok()?,
                offset: offset.parse().ok()?,
            }),
            None => Self::Symbol(numbers.parse().ok()?),
        })
    }
}

/// Where something is in the merged module.
type Location = (SectionId, u64);

/// Returns where each marker has ended up.
pub(super) fn merge(
    mut theirs: Module,
    symbols: &mut Symbols<'_>,
) -> Result<HashMap<Marker, Location>> {
    let own_groups = symbols.module.groups.len();
    let groups = merge_groups(&theirs, &mut symbols.module);
    let starts = merge_sections(&mut theirs, &groups, symbols)?;
    let mut markers = HashMap::new();
    let ids = merge_symbols(&mut theirs, &starts, &mut markers, symbols)?;
    for (group, &merged) in
        theirs.groups.iter().zip(&groups).filter(|&(_, &merged)| merged >= own_groups)
    {
        symbols.module.groups[merged].signature = ids[group.signature.0 as usize];
    }
    for (section, (id, start)) in theirs.sections.into_iter().zip(starts) {
        let moved = |relocation: Relocation| Relocation {
            offset: start + relocation.offset,
            symbol: ids.get(relocation.symbol.0 as usize).copied().unwrap_or(SymbolId::NONE),
            ..relocation
        };
        symbols
            .module
            .section_mut(id)
            .relocations
            .extend(section.relocations.into_iter().map(moved));
    }
    Ok(markers)
}

/// Returns where each of their sections starts. `groups` has our index for each of their groups.
fn merge_sections(
    theirs: &mut Module,
    groups: &[usize],
    symbols: &mut Symbols<'_>,
) -> Result<Vec<Location>> {
    let mut starts = Vec::new();
    for section in &mut theirs.sections {
        symbols.account_for(section.bytes.len() as u64 + section.align)?;
        section.group = section.group.map(|group| groups[group]);
        starts.push(append(section, &mut symbols.module));
    }
    for (section, &(id, _)) in theirs.sections.iter().zip(&starts) {
        if let Some(link) = section.link {
            symbols.module.section_mut(id).link = Some(starts[link.0 as usize].0);
        }
    }
    Ok(starts)
}

/// Returns our symbol for each of theirs, and notes where the markers are.
fn merge_symbols(
    theirs: &mut Module,
    starts: &[Location],
    markers: &mut HashMap<Marker, Location>,
    symbols: &mut Symbols<'_>,
) -> Result<Vec<SymbolId>> {
    let own_count = symbols.module.symbols.len() as u32;
    let relocations = theirs.sections.iter().flat_map(|section| &section.relocations);
    let used: HashSet<u32> = relocations.map(|relocation| relocation.symbol.0).collect();
    let mut ids = Vec::new();
    for (mut symbol, index) in theirs.symbols.drain(..).zip(0..) {
        if let Place::Section { section, offset } = &mut symbol.place {
            let (merged, start) = starts[section.0 as usize];
            *section = merged;
            *offset = offset.wrapping_add(start);
        }
        ids.push(match (Name::parse(&symbol.name), symbol.place) {
            (Some(Name::Symbol(own)), Place::Undefined) if own < own_count => {
                symbols.module.symbol_id(own as usize)
            }
            (Some(Name::Marker(marker)), Place::Section { section, offset }) => {
                markers.insert(marker, (section, offset));
                if !used.contains(&index) {
                    ids.push(SymbolId::NONE);
                    continue;
                }
                let label = symbols.local("label");
                symbols.module.symbols[label.0 as usize].place = symbol.place;
                label
            }
            _ if symbol.kind == SymbolKind::File => SymbolId::NONE,
            _ => adopt(symbol, symbols)?,
        });
    }
    Ok(ids)
}

/// By their group: its index among ours. One that is new has yet to get its signature.
fn merge_groups(theirs: &Module, ours: &mut Module) -> Vec<usize> {
    let name =
        |module: &Module, group: &Group| module.symbols[group.signature.0 as usize].name.clone();
    let known: HashMap<String, usize> =
        ours.groups.iter().map(|group| name(ours, group)).zip(0..).collect();
    let merge = |group: &Group| {
        known.get(&name(theirs, group)).copied().unwrap_or_else(|| {
            ours.groups.push(*group);
            ours.groups.len() - 1
        })
    };
    theirs.groups.iter().map(merge).collect()
}

/// Moves the contents of `section` to the end of ours that is like it, or to a new one. Returns where they start.
fn append(section: &mut Section, ours: &mut Module) -> Location {
    if let Some(Name::Symbol(own)) = Name::parse(&section.name)
        && let Some(&Symbol { place: Place::Section { section, offset }, .. }) =
            ours.symbols.get(own as usize)
    {
        return (section, offset);
    }
    let is_alike = |&id: &SectionId| {
        let own = &ours.sections[id.0 as usize];
        own.kind == section.kind
            && own.flags == section.flags
            && own.entry_size == section.entry_size
    };
    let is_plain = section.group.is_none() && section.link.is_none();
    let id = match ours.find_section(&section.name).filter(is_alike) {
        Some(id) if is_plain => id,
        _ => {
            let Section { kind, entry_size, group, .. } = *section;
            ours.sections.push(Section {
                kind,
                entry_size,
                group,
                ..Section::new(&section.name, section.flags)
            });
            SectionId(ours.sections.len() as u32 - 1)
        }
    };
    let own = ours.section_mut(id);
    let end = own.size();
    own.verbatim_from.get_or_insert(end);
    // A gap in `.eh_frame` would read as its end, and its entries need no more than words.
    let start = own.align_to(if section.name == ".eh_frame" { 4 } else { section.align });
    own.bytes.append(&mut section.bytes);
    own.reserved += section.reserved;
    (id, start)
}

/// Our symbol for one of theirs, which learns what the text has said of it.
fn adopt(symbol: Symbol, symbols: &mut Symbols<'_>) -> Result<SymbolId> {
    let global = symbols.source.find(&symbol.name);
    let Some(id) =
        global.map(|global| symbols.of(global)).or_else(|| symbols.known_helper(&symbol.name))
    else {
        return Ok(symbols.module.add_symbol(symbol));
    };
    let is_alias = global.is_some_and(|it| {
        matches!(symbols.source.data(it).body, Body::Alias { .. } | Body::Indirect(_))
    });
    let own = &mut symbols.module.symbols[id.0 as usize];
    if symbol.visibility != Visibility::Default {
        own.visibility = symbol.visibility;
    }
    if symbol.place == Place::Undefined {
        if symbol.binding == Binding::Weak {
            own.binding = Binding::Weak;
        }
        return Ok(id);
    }
    if is_alias || own.place != Place::Undefined && own.place != symbol.place {
        return Err(error!(
            Symbol,
            "`{}` is defined both by the IR and by its assembly", symbol.name
        ));
    }
    *own = Symbol { visibility: own.visibility, ..symbol };
    Ok(id)
}
