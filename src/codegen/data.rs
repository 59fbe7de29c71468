//! Variables and aliases, and the data that goes with a function: its prefix, jump tables and patchable entry.

use alloc::vec::Vec;

use super::symbols::Symbols;
use crate::error::{Result, error};
use crate::ir::Global;
use crate::ir::module::{Body, Variable};
use crate::module::section::SectionKind;
use crate::module::{
    Place, RelocKind, Relocation, Section, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind,
};

/// The most that a section of zeros may reserve.
const MAX_RESERVED: u64 = 1 << 47;

pub(super) fn variable(
    symbols: &mut Symbols<'_>,
    global: Global,
    variable: &Variable,
) -> Result<()> {
    let data = symbols.source.data(global);
    let is_zero = variable.pointers.is_empty()
        && variable.distances.is_empty()
        && variable.bytes.iter().all(|&byte| byte == 0);
    let is_thread_local = data.linkage.tls_model.is_some();
    let (usual, flags) = if is_thread_local {
        (if is_zero { ".tbss" } else { ".tdata" }, SectionFlags::DATA | SectionFlags::TLS)
    } else if !variable.is_constant {
        (if is_zero { ".bss" } else { ".data" }, SectionFlags::DATA)
    } else if variable.pointers.is_empty() {
        (".rodata", SectionFlags::ALLOC)
    } else {
        // The dynamic linker writes the addresses, and then protects the section.
        (".data.rel.ro", SectionFlags::DATA)
    };
    let id = symbols.section(global, usual, flags);
    let section = symbols.module.section_mut(id);
    if data.is_section_reserved && section.size() == 0 {
        section.kind = SectionKind::NO_BITS;
    }
    let is_reserved = section.kind == SectionKind::NO_BITS;
    if is_reserved && !is_zero {
        return Err(error!(
            InvalidIr,
            "`{}` is not all zeros, so it cannot be in `{}`", data.name, section.name
        ));
    }
    let growth = section.size().next_multiple_of(data.align) + variable.size - section.size();
    if !is_reserved {
        symbols.account_for(growth)?;
    }
    let section = symbols.module.section_mut(id);
    if section.size() + growth > MAX_RESERVED {
        return Err(error!(
            Limit,
            "`{}` makes `{}` larger than {} GiB",
            data.name,
            section.name,
            MAX_RESERVED >> 30
        ));
    }
    let offset = section.align_to(data.align);
    if !is_zero {
        section.bytes.extend_from_slice(&variable.bytes);
    }
    section.grow_to(offset + variable.size);
    symbols.place(
        global,
        if is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Object },
        id,
        offset,
    );
    let pointers = variable.pointers.iter().map(|&pointer| (RelocKind::ABS64, pointer));
    // The relocation counts from its own place.
    let distances = variable.distances.iter().map(|&(at, target, addend)| {
        (RelocKind::PCREL32, (at, target, addend.wrapping_add(at as i64)))
    });
    let relocation = |(kind, (at, target, addend))| Relocation {
        offset: offset + at,
        kind,
        symbol: if kind == RelocKind::ABS64 {
            symbols.of(target)
        } else {
            symbols.for_code(target)
        },
        addend,
    };
    let mut relocations: Vec<Relocation> = pointers.chain(distances).map(relocation).collect();
    relocations.sort_by_key(|relocation| relocation.offset);
    symbols.module.section_mut(id).relocations.append(&mut relocations);
    Ok(())
}

/// Gives an alias or an indirect function its place, once everything else has one.
pub(super) fn alias(symbols: &mut Symbols<'_>, global: Global) -> Result<()> {
    let source = symbols.source;
    if !matches!(source.data(global).body, Body::Alias { .. } | Body::Indirect(_)) {
        return Ok(());
    }
    let undefined = || {
        error!(InvalidIr, "`{}` stands for nothing that is defined here", source.data(global).name)
    };
    let (mut target, mut addend) = source.resolved(global).ok_or_else(undefined)?;
    let is_indirect = matches!(source.data(target).body, Body::Indirect(_));
    if let Body::Indirect(resolver) = source.data(target).body {
        (target, addend) = source.resolved(resolver).ok_or_else(undefined)?;
    }
    let [alias, target] = [global, target].map(|global| symbols.of(global).0 as usize);
    let &Symbol { place: Place::Section { section, offset }, kind, size, .. } =
        &symbols.module.symbols[target]
    else {
        return Err(undefined());
    };
    let rest = u64::try_from(addend).ok().and_then(|addend| size.checked_sub(addend));
    let rest = rest.ok_or_else(|| {
        error!(Unsupported, "an alias of a place outside its global is not supported")
    })?;
    let symbol = &mut symbols.module.symbols[alias];
    symbol.place = Place::Section { section, offset: offset + addend as u64 };
    symbol.kind = if is_indirect { SymbolKind::Indirect } else { kind };
    symbol.size = source.data(global).size().filter(|&size| size != 0).unwrap_or(rest).min(rest);
    Ok(())
}

/// Pads a section of code, and adds `words`, so that a function's entry after them is aligned.
pub(super) fn function_prefix(symbols: &mut Symbols<'_>, id: SectionId, words: &[u32], align: u64) {
    let section = symbols.module.section_mut(id);
    let len = 4 * words.len() as u64;
    section.align = section.align.max(align);
    let start = (section.size() + len).next_multiple_of(align) - len;
    section.grow_to(start);
    if !words.is_empty() {
        section.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        // As an object, they are not taken for instructions.
        let prefix = symbols.local("prefix");
        symbols.module.place(prefix, SymbolKind::Object, id, start);
    }
}

/// Defines `table` as the distances from its entries to places that are counted from `start`.
pub(super) fn jump_table(
    symbols: &mut Symbols<'_>,
    function: Global,
    table: SymbolId,
    start: SymbolId,
    places: impl Iterator<Item = i64>,
) {
    let id = symbols.section_beside(function, ".rodata", SectionFlags::ALLOC);
    let module = &mut symbols.module;
    let section = module.section_mut(id);
    let first = section.align_to(4);
    for addend in places {
        section.append_distance(start, addend);
    }
    module.place(table, SymbolKind::Object, id, first);
}

pub(super) fn common(symbols: &mut Symbols<'_>, global: Global, size: u64) -> Result<()> {
    let data = symbols.source.data(global);
    if data.linkage.tls_model.is_some() {
        return Err(error!(Unsupported, "`{}` is both common and thread-local", data.name));
    }
    if size > MAX_RESERVED {
        return Err(error!(Limit, "`{}` is larger than {} GiB", data.name, MAX_RESERVED >> 30));
    }
    let id = symbols.of(global);
    let symbol = &mut symbols.module.symbols[id.0 as usize];
    symbol.kind = SymbolKind::Object;
    symbol.place = Place::Common { align: data.align };
    symbol.size = size.max(1);
    Ok(())
}

/// Lists the `nop`s at `offset` in `code` for a tracer, in a section that the linker keeps with that one.
pub(super) fn patchable_entry(symbols: &mut Symbols<'_>, code: SectionId, offset: u64) {
    const NAME: &str = "__patchable_function_entries";
    let symbol = symbols.start_of(code);
    let entry = symbols.local("patch");
    let module = &mut symbols.module;
    // A section's list is made with its first function, and so follows it closely.
    let is_list = |section: &Section| section.link == Some(code) && section.name == NAME;
    let index = module.sections[code.0 as usize..]
        .iter()
        .position(is_list)
        .map(|after| code.0 as usize + after);
    let id = SectionId(index.unwrap_or(module.sections.len()) as u32);
    if index.is_none() {
        let group = module.section_mut(code).group;
        let mut flags = SectionFlags::DATA | SectionFlags::LINK_ORDER;
        if group.is_some() {
            flags |= SectionFlags::GROUP;
        }
        module.sections.push(Section { group, link: Some(code), ..Section::new(NAME, flags) });
    }
    let section = module.section_mut(id);
    let at = section.align_to(8);
    section.append_address(symbol, offset as i64);
    module.place(entry, SymbolKind::Object, id, at);
}
