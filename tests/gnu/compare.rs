//! What an object means to a linker, in terms that do not depend on which assembler made it.

use std::collections::{BTreeMap, BTreeSet};

use object::read::elf::{ElfFile64, SectionHeader, Sym};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, elf,
};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// These are encoded in several valid ways, and are compared by what they say.
const DECODED: [&str; 4] = [".eh_frame", ".debug_frame", ".debug_line", ".debug_line_str"];
const MARKERS: [elf::RelocationType; 3] =
    [elf::R_LARCH_RELAX, elf::R_LARCH_ALIGN, elf::R_LARCH_MARK_LA];

#[derive(Default)]
struct Meaning {
    bytes: BTreeMap<String, Vec<u8>>,
    /// Sections, symbols and relocations, a line for each.
    facts: BTreeSet<String>,
}

fn meaning(object: &[u8]) -> Meaning {
    let file = Elf::parse(object).unwrap();
    let mut meaning = Meaning::default();
    for section in file.sections().filter(|section| section.size() > 0) {
        let name = section.name().unwrap();
        let header = section.elf_section_header();
        let kind = header.sh_type(LittleEndian);
        let flags = header.sh_flags(LittleEndian);
        if DECODED.contains(&name)
            || [elf::SHT_RELA, elf::SHT_SYMTAB, elf::SHT_STRTAB, elf::SHT_GROUP].contains(&kind)
            || name == ".llvm_addrsig"
        {
            continue;
        }
        // GNU as gives these arrays an entry size and LLVM does not. Linkers do not look.
        let is_array =
            [elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY, elf::SHT_PREINIT_ARRAY].contains(&kind);
        let unit = if is_array { 0 } else { header.sh_entsize(LittleEndian) };
        meaning.facts.insert(format!(
            "{name}: {kind:?} {flags:?}, {} bytes in units of {unit}",
            section.size()
        ));
        meaning.bytes.entry(name.into()).or_default().extend(section.data().unwrap());
        let mut sites = BTreeMap::<u64, (Vec<String>, i64)>::new();
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else { unreachable!() };
            if !MARKERS.contains(&r_type) {
                let (target, addend) = target(&file, relocation.target(), relocation.addend());
                // GNU as 2.44 adds the symbol's own offset to the addend of `.dtpreldword x+n`, and
                // leaves a value in the bytes that the linker overwrites.
                let addend = if r_type == elf::R_LARCH_TLS_DTPREL64 {
                    meaning.bytes.get_mut(name).unwrap()[offset as usize..][..8].fill(0);
                    0
                } else {
                    addend
                };
                // "Less this place" is a pair of relocations to one assembler, and a single one to another.
                let (kind, subtracts_own_place) = match r_type {
                    elf::R_LARCH_32_PCREL => (elf::R_LARCH_ADD32, Some(elf::R_LARCH_SUB32)),
                    elf::R_LARCH_64_PCREL => (elf::R_LARCH_ADD64, Some(elf::R_LARCH_SUB64)),
                    _ => (r_type, None),
                };
                let own = subtracts_own_place.map(|kind| (kind, name.to_owned(), offset as i64));
                let (targets, sum) = sites.entry(offset).or_default();
                for (kind, target, addend) in [(kind, target, addend)].into_iter().chain(own) {
                    targets.push(format!("{kind:?} {target}"));
                    *sum += if [elf::R_LARCH_SUB32, elf::R_LARCH_SUB64].contains(&kind) {
                        -addend
                    } else {
                        addend
                    };
                }
            }
        }
        meaning.facts.extend(
            sites.iter().map(|(offset, (targets, sum))| {
                format!("{name}+{offset:#x}: {targets:?} + {sum:#x}")
            }),
        );
    }
    for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
        let raw = symbol.elf_symbol();
        let section = symbol
            .section_index()
            .map(|index| file.section_by_index(index).unwrap().name().unwrap());
        let name = symbol.name().unwrap();
        let at = symbol.address();
        let size = symbol.size();
        meaning.facts.insert(format!(
            "{name} = {section:?}+{at:#x}, {size} bytes, {:?} {:?}",
            raw.st_info(),
            raw.st_other()
        ));
    }
    meaning
}

/// A local symbol counts as its place.
fn target(file: &Elf<'_>, target: RelocationTarget, addend: i64) -> (String, i64) {
    let RelocationTarget::Symbol(index) = target else { return (String::new(), addend) };
    let symbol = file.symbol_by_index(index).unwrap();
    match symbol.section_index() {
        Some(section) if symbol.is_local() => (
            file.section_by_index(section).unwrap().name().unwrap().into(),
            symbol.address() as i64 + addend,
        ),
        _ => (symbol.name().unwrap().into(), addend),
    }
}

#[track_caller]
pub fn assert_same_object(what: &str, ours: &[u8], theirs: &[u8]) {
    let ours = meaning(ours);
    let theirs = meaning(theirs);
    let only = |a: &Meaning, b: &Meaning| {
        a.facts.difference(&b.facts).take(8).cloned().collect::<Vec<_>>()
    };
    assert!(
        ours.facts == theirs.facts,
        "{what}: only ours has {:#?}, and only theirs {:#?}",
        only(&ours, &theirs),
        only(&theirs, &ours)
    );
    for ((name, ours), theirs) in ours.bytes.iter().zip(theirs.bytes.values()) {
        if let Some(at) = ours.iter().zip(theirs).position(|(a, b)| a != b) {
            let around = at & !3..ours.len().min((at & !3) + 8);
            panic!(
                "{what}: {name}+{:#x} has {:02x?}, not {:02x?}",
                at & !3,
                &ours[around.clone()],
                &theirs[around]
            );
        }
    }
}

/// The contents of the first section with this name.
pub fn section(object: &[u8], name: &str) -> Vec<u8> {
    Elf::parse(object).unwrap().section_by_name(name).unwrap().data().unwrap().into()
}

pub fn has_relaxation_markers(object: &[u8]) -> bool {
    let file = Elf::parse(object).unwrap();
    let mut relocations = file.sections().flat_map(|section| section.relocations());
    relocations.any(|(_, relocation)| matches!(relocation.flags(), RelocationFlags::Elf { r_type } if MARKERS.contains(&r_type)))
}
