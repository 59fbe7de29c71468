//! Cuts sections into Go's functions and variables, and names them.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashSet;

use crate::error::{Result, error};
use crate::isa::{Inst, Opcode};
use crate::module::section::{SectionKind, is_in_family};
use crate::module::{
    Binding, Module, Place, RelocKind, Relocation, Section, SectionFlags, Symbol, SymbolId,
    SymbolKind,
};
use crate::text::excerpt;

pub(super) struct Piece<'a> {
    /// In Go's spelling, with `<>` if it is local.
    pub(super) name: String,
    pub(super) is_weak: bool,
    /// Whether the file takes its address, and does not say that it is a function or an object.
    pub(super) may_be_indexed: bool,
    pub(super) range: Range<u64>,
    /// The other symbols in it, by offset.
    pub(super) labels: Vec<(u64, &'a str)>,
}

pub(super) struct Pieces<'a> {
    module: &'a Module,
    pub(super) by_section: Vec<Vec<Piece<'a>>>,
}

impl<'a> Pieces<'a> {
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
        let entries = entries(module);
        let taken = addresses_taken(module);
        let cut =
            |((section, symbols), entries)| cut(section, symbols, entries, &taken, &mut names);
        Ok(Self {
            module,
            by_section: module
                .sections
                .iter()
                .zip(symbols)
                .zip(&entries)
                .map(cut)
                .collect::<Result<_>>()?,
        })
    }

    /// `name+offset(SB)` for what a relocation refers to.
    pub(super) fn reference(&self, relocation: &Relocation) -> Result<String> {
        let symbol = Some(relocation.symbol)
            .filter(|&id| id != SymbolId::NONE)
            .map(|id| &self.module.symbols[id.0 as usize]);
        let symbol =
            symbol.ok_or_else(|| error!(Unsupported, "Go cannot refer to an absolute address"))?;
        let (name, offset) = match symbol.place {
            Place::Section { section, offset } => {
                let pieces = &self.by_section[section.0 as usize];
                let piece =
                    pieces[..pieces.partition_point(|piece| piece.range.start <= offset)].last();
                let piece = piece.ok_or_else(|| {
                    error!(
                        Unsupported,
                        "`{}` is in a section that Go does not load, or an empty one",
                        excerpt(symbol.name.as_bytes())
                    )
                })?;
                (
                    piece.name.clone(),
                    relocation.addend.wrapping_add((offset - piece.range.start) as i64),
                )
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
        let is_code = matches!(symbol.place, Place::Section { section, .. } if self.module.sections[section.0 as usize].flags.has(SectionFlags::EXECUTE));
        if is_code && offset != 0 {
            return Err(error!(
                Unsupported,
                "Go cannot take the address of `{}`, which is inside a function",
                excerpt(symbol.name.as_bytes())
            )
            .with_help("for a compiler's output, pass `-fno-jump-tables`"));
        }
        Ok(if offset == 0 { format!("{name}(SB)") } else { format!("{name}{offset:+}(SB)") })
    }
}

fn loaded_relocations(module: &Module) -> impl Iterator<Item = &Relocation> {
    let loaded = module.sections.iter().filter(|section| section.flags.has(SectionFlags::ALLOC));
    loaded.flat_map(|section| &section.relocations)
}

/// By section: the offsets that are called, or that another section branches to or takes the address of.
fn entries(module: &Module) -> Vec<HashSet<u64>> {
    let called = |section: &Section| {
        let words = (0_u64..)
            .step_by(4)
            .zip(section.bytes.as_chunks::<4>().0)
            .filter(|_| section.flags.has(SectionFlags::EXECUTE));
        let calls = words.filter_map(|(at, &word)| {
            Some((
                at,
                Inst::decode(u32::from_le_bytes(word))
                    .filter(|inst| inst.opcode() == Opcode::BL)?,
            ))
        });
        calls
            .filter_map(|(at, call)| {
                at.checked_add_signed(call.target_offset().filter(|&offset| offset != 0)?)
            })
            .collect()
    };
    let mut entries: Vec<HashSet<u64>> = module.sections.iter().map(called).collect();
    for relocation in loaded_relocations(module) {
        if let Some(Symbol { name, place: Place::Section { section, offset }, .. }) =
            module.symbols.get(relocation.symbol.0 as usize)
            && !name.starts_with(".L")
            && module.sections[section.0 as usize].flags.has(SectionFlags::EXECUTE)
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

/// A piece starts at each symbol that stands on its own. A plain local label stays inside one, since
/// code may count on its distance from its neighbours.
fn cut<'a>(
    section: &Section,
    mut symbols: Vec<(u64, &'a Symbol)>,
    entries: &HashSet<u64>,
    taken: &HashSet<&str>,
    names: &mut Names,
) -> Result<Vec<Piece<'a>>> {
    if !section.flags.has(SectionFlags::ALLOC) || section.size() == 0 {
        return Ok(Vec::new());
    }
    let is_plain = [SectionKind::PROG_BITS, SectionKind::NO_BITS].contains(&section.kind)
        && !section.flags.has(SectionFlags::TLS)
        && ![".ctors", ".dtors"].iter().any(|stem| is_in_family(&section.name, stem))
        && ![".init", ".fini"].contains(&section.name.as_str());
    if !is_plain {
        return Err(error!(Unsupported, "Go has nothing like the section `{}`", section.name));
    }
    symbols.sort_by_key(|&(offset, symbol)| {
        (offset, symbol.binding == Binding::Local, symbol.name.starts_with(".L"))
    });
    let mut starts = BTreeMap::from([(0, None)]);
    for &(offset, symbol) in symbols.iter().rev() {
        if offset == 0
            || symbol.binding != Binding::Local
            || symbol.kind != SymbolKind::Unknown
            || entries.contains(&offset)
        {
            if offset >= section.size() {
                return Err(error!(
                    Unsupported,
                    "Go cannot keep `{}` beyond the contents of `{}`", symbol.name, section.name
                )
                .with_help(
                    "Go places each symbol on its own; write an end marker as `start + size`",
                ));
            }
            let replaced = starts.insert(offset, Some(symbol)).flatten();
            if let Some(alias) = replaced.filter(|alias| alias.binding != Binding::Local) {
                return Err(error!(
                    Unsupported,
                    "Go cannot give `{}` the second name `{}`", symbol.name, alias.name
                ));
            }
        }
    }
    if starts.len() > 1 && symbols.iter().any(|(_, symbol)| symbol.name.starts_with(".LANCHOR")) {
        return Err(error!(
            Unsupported,
            "Go does not keep the variables of `{}` together", section.name
        )
        .with_help("pass `-fno-section-anchors` to GCC"));
    }
    let ends = starts.keys().skip(1).copied().chain([section.size()]);
    let piece = |((&start, &head), end): ((&u64, &Option<&'a Symbol>), u64)| {
        let name = match head {
            Some(symbol) if symbol.binding != Binding::Local => global_name(&symbol.name)?,
            _ => names.unique(head.map_or(&section.name, |symbol| &symbol.name)) + "<>",
        };
        let inside = crate::module::section::within(
            &symbols,
            start..end + u64::from(end == section.size()),
            |&(offset, _)| offset,
        );
        let labels = inside
            .iter()
            .filter(|&&(_, symbol)| !head.is_some_and(|head| core::ptr::eq(head, symbol)));
        let labels = labels.map(|&(offset, symbol)| (offset, symbol.name.as_str())).collect();
        Ok(Piece {
            name,
            is_weak: head.is_some_and(|symbol| symbol.binding == Binding::Weak),
            may_be_indexed: inside
                .iter()
                .any(|&(offset, symbol)| offset == start && taken.contains(symbol.name.as_str())),
            range: start..end,
            labels,
        })
    };
    starts.iter().zip(ends).map(piece).collect()
}

/// Go writes the `.` and `/` of a symbol's name as other characters.
fn global_name(name: &str) -> Result<String> {
    let is_writable = name.chars().all(|c| c.is_alphanumeric() || "_./".contains(c))
        && !name.starts_with(|c: char| c.is_numeric() || c == '.');
    if !is_writable || is_reserved(name) {
        let name = excerpt(name.as_bytes());
        return Err(error!(Unsupported, "Go's assembler cannot spell the symbol `{name}`"));
    }
    Ok(name.replace('.', "·").replace('/', "∕"))
}

/// Whether Go would read the name as a register, or its preprocessor as a flag.
fn is_reserved(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let words = [
        "g", "SB", "FP", "SP", "PC", "NOPROF", "DUPOK", "NOSPLIT", "RODATA", "NOPTR", "WRAPPER",
        "NEEDCTXT", "TLSBSS", "NOFRAME", "TOPFRAME",
    ];
    words.contains(&name)
        || stem.len() < name.len() && ["R", "F", "V", "X", "FCC", "FCSR"].contains(&stem)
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
            || is_reserved(&plain.to_uppercase())
            || plain.eq_ignore_ascii_case("g");
        let mut name = if needs_prefix { format!("L{plain}") } else { plain };
        while !self.0.insert(name.clone()) {
            name = format!("{name}_{}", self.0.len());
        }
        name
    }
}
