//! The sections that the file has named, and which of them is current.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::fragments::Fragments;
use crate::error::{Result, error};
use crate::module::section::{SectionKind, is_in_family};
use crate::module::{Section, SectionFlags, SectionId};
use crate::syntax::gnu::expression::Sym;

/// Comes after all that the file itself puts in a section.
pub(crate) const LAST_SUBSECTION: i64 = i64::MAX;

/// What tells sections apart.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey<'a> {
    pub(crate) name: &'a str,
    /// An index into `Sections::groups`.
    pub(crate) group: Option<usize>,
    /// The symbol whose section this one is ordered like.
    pub(crate) link: Option<Sym>,
    pub(crate) unique: Option<i64>,
    pub(crate) is_retained: bool,
}

/// What a `.section` says of a section, beyond its key.
#[derive(Default)]
pub(crate) struct Attributes {
    pub(crate) flags: Option<SectionFlags>,
    pub(crate) kind: Option<SectionKind>,
    pub(crate) entry_size: u64,
}

pub(crate) struct Group {
    pub(crate) signature: Sym,
    pub(crate) is_comdat: bool,
}

#[derive(Default)]
pub(crate) struct Sections<'a> {
    /// The sections get their bytes from the fragments, at layout.
    pub(crate) all: Vec<Section>,
    /// By section.
    pub(crate) keys: Vec<SectionKey<'a>>,
    ids: HashMap<SectionKey<'a>, SectionId>,
    /// By section and number: an index into `Fragments::subsections`.
    subsections: HashMap<(SectionId, i64), usize>,
    pub(crate) groups: Vec<Group>,
    group_indices: HashMap<Sym, usize>,
    /// The section of `.struct`, whose labels are numbers. It stays out of the object.
    pub(crate) structures: Option<SectionId>,
    /// The subsection that `.previous` goes back to.
    previous: Option<usize>,
    /// The current and the previous subsection at each `.pushsection`.
    stack: Vec<(usize, Option<usize>)>,
}

impl<'a> Sections<'a> {
    pub(crate) fn get_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.all[id.0 as usize]
    }

    /// The section with this name that is in no group. If it is new, it has `flags` too.
    pub(crate) fn plain(&mut self, name: &'a str, flags: SectionFlags) -> SectionId {
        let key = SectionKey { name, ..SectionKey::default() };
        self.get_or_add(key, &Attributes { flags: Some(flags), ..Attributes::default() })
    }

    pub(crate) fn find_plain(&self, name: &str) -> Option<SectionId> {
        let plain = SectionKey { name, ..SectionKey::default() };
        self.keys.iter().position(|key| *key == plain).map(|index| SectionId(index as u32))
    }

    pub(crate) fn get_or_add(&mut self, key: SectionKey<'a>, attributes: &Attributes) -> SectionId {
        *self.ids.entry(key).or_insert_with(|| {
            let flags = with_implied_flags(key.name, attributes.flags.unwrap_or_default());
            let mut section = Section::new(key.name, flags);
            // By convention this one is not a note, despite its name.
            if key.name == ".note.GNU-stack" {
                section.kind = SectionKind::PROG_BITS;
            }
            section.kind = attributes.kind.unwrap_or(section.kind);
            section.entry_size = attributes.entry_size;
            section.group = key.group;
            self.all.push(section);
            self.keys.push(key);
            SectionId(self.all.len() as u32 - 1)
        })
    }

    /// Fails if a later `.section` says something else of a section than the first did.
    pub(crate) fn check_agrees(&self, id: SectionId, attributes: &Attributes) -> Result<()> {
        let Section { ref name, flags, kind, entry_size, .. } = self.all[id.0 as usize];
        let none = SectionFlags::default();
        // Some flags may go unsaid if the name implies any, and all of them if none is given.
        let has_other_flags = |given: SectionFlags| {
            let is_complete = given != none && implied_flags(name) == none;
            if is_complete { given != flags } else { !flags.has(given) }
        };
        if attributes.flags.is_some_and(has_other_flags)
            || attributes.kind.is_some_and(|given| given != kind)
            || ![0, entry_size].contains(&attributes.entry_size)
        {
            return Err(error!(
                Operand,
                "the section `{name}` already has other flags, another type or another entry size"
            ));
        }
        Ok(())
    }

    /// The index of the group with this signature. It is a comdat if any of its sections says so.
    pub(crate) fn group(&mut self, signature: Sym, is_comdat: bool) -> usize {
        let index = *self.group_indices.entry(signature).or_insert_with(|| {
            self.groups.push(Group { signature, is_comdat });
            self.groups.len() - 1
        });
        self.groups[index].is_comdat |= is_comdat;
        index
    }

    /// Makes a subsection the current one.
    pub(crate) fn enter(&mut self, section: SectionId, number: i64, fragments: &mut Fragments) {
        if !fragments.subsections.is_empty() {
            self.previous = Some(fragments.current);
        }
        let has_contents = self.all[section.0 as usize].kind != SectionKind::NO_BITS;
        let known = self.subsections.entry((section, number));
        fragments.current =
            *known.or_insert_with(|| fragments.add_subsection(section, number, has_contents));
    }

    pub(crate) fn enter_previous(&mut self, fragments: &mut Fragments) -> Result<()> {
        let Some(previous) = &mut self.previous else {
            return Err(error!(Syntax, "no other section has been entered"));
        };
        core::mem::swap(previous, &mut fragments.current);
        Ok(())
    }

    pub(crate) fn push(&mut self, fragments: &Fragments) {
        self.stack.push((fragments.current, self.previous));
    }

    pub(crate) fn pop(&mut self, fragments: &mut Fragments) -> Result<()> {
        let Some((current, previous)) = self.stack.pop() else {
            return Err(error!(Syntax, "no `.pushsection` comes before this"));
        };
        fragments.current = current;
        self.previous = previous;
        Ok(())
    }
}

/// The flags that a section has by its name alone.
fn implied_flags(name: &str) -> SectionFlags {
    let is_in = |stems: &[&str]| stems.iter().any(|stem| is_in_family(name, stem));
    match name {
        ".init" | ".fini" => SectionFlags::TEXT,
        ".got" | ".data1" => SectionFlags::DATA,
        ".rodata1" => SectionFlags::ALLOC,
        _ if is_in(&[".text"]) => SectionFlags::TEXT,
        _ if is_in(&[".data", ".sdata", ".bss", ".sbss", ".noinit", ".gnu.linkonce.b"])
            || is_in(&[".init_array", ".fini_array", ".preinit_array"]) =>
        {
            SectionFlags::DATA
        }
        _ if is_in(&[".rodata", ".srodata", ".eh_frame"]) => SectionFlags::ALLOC,
        _ if is_in(&[".tdata", ".tbss"]) => SectionFlags::DATA | SectionFlags::TLS,
        _ => SectionFlags::default(),
    }
}

/// As in GNU as, flags that contradict the name stand alone, lest a section be both writable and code.
fn with_implied_flags(name: &str, given: SectionFlags) -> SectionFlags {
    let implied = implied_flags(name);
    let contradicts = [SectionFlags::WRITE, SectionFlags::EXECUTE]
        .into_iter()
        .any(|access| given.has(access) && !implied.has(access));
    if contradicts { given } else { given | implied }
}
