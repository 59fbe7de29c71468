//! Directives that choose the section.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::assembler::{Assembler, utf8};
use super::chunk::{Chunk, Position};
use super::symbol::{Definition, Sym};
use crate::error::{Result, error};
use crate::module::section::{SectionKind, is_in_family};
use crate::module::{Section, SectionFlags, SectionId};

/// Comes after all that the file itself puts in a section.
pub(super) const LAST_SUBSECTION: i64 = i64::MAX;

/// What tells sections apart.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Key<'a> {
    name: &'a str,
    /// An index into `Sections::groups`.
    group: Option<usize>,
    link: Option<Sym>,
    unique: Option<i64>,
    is_retained: bool,
}

/// What a `.section` says of a section.
#[derive(Default)]
struct Attributes {
    flags: Option<SectionFlags>,
    kind: Option<SectionKind>,
    entry_size: u64,
}

#[derive(Default)]
pub(super) struct Sections<'a> {
    ids: HashMap<Key<'a>, SectionId>,
    chunk_indices: HashMap<(SectionId, i64), usize>,
    /// Each group's signature, and whether it is a comdat.
    pub(super) groups: Vec<(Sym, bool)>,
    group_indices: HashMap<Sym, usize>,
    /// The sections that are ordered like that of a symbol.
    pub(super) links: Vec<(SectionId, Sym)>,
    starts: Vec<Position>,
    previous: Option<usize>,
    /// The current and the previous chunk at each `.pushsection`.
    stack: Vec<(usize, Option<usize>)>,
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

impl<'a> Assembler<'a> {
    /// The section with this name that is in no group. If it is new, it has `flags` too.
    pub(super) fn plain_section(&mut self, name: &'a str, flags: SectionFlags) -> SectionId {
        let key = Key { name, ..Key::default() };
        self.sections.ids.get(&key).copied().unwrap_or_else(|| {
            self.new_section(key, &Attributes { flags: Some(flags), ..Attributes::default() })
        })
    }

    pub(super) fn enter_standard_section(&mut self, name: &'a str, subsection: i64) {
        let section = self.plain_section(name, SectionFlags::default());
        self.enter(section, subsection);
    }

    /// Emits something in another section, and leaves no trace of the visit.
    pub(super) fn in_section(
        &mut self,
        name: &'a str,
        flags: SectionFlags,
        subsection: i64,
        emit: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let section = self.plain_section(name, flags);
        let state = (self.chunks.current, self.sections.previous);
        self.enter(section, subsection);
        let outcome = emit(self);
        (self.chunks.current, self.sections.previous) = state;
        outcome
    }

    fn enter(&mut self, section: SectionId, subsection: i64) {
        let chunks = &mut self.chunks.all;
        self.sections.previous = (!chunks.is_empty()).then_some(self.chunks.current);
        let count = chunks.len();
        self.chunks.current =
            *self.sections.chunk_indices.entry((section, subsection)).or_insert_with(|| {
                let reserved =
                    (self.module.section_mut(section).kind == SectionKind::NO_BITS).then_some(0);
                chunks.push(Chunk {
                    section,
                    subsection,
                    bytes: Vec::new(),
                    reserved,
                    stretches: Vec::new(),
                    base: 0,
                });
                chunks.len() - 1
            });
        if self.chunks.current == count && subsection == 0 {
            self.sections.starts.push(self.chunks.position());
        }
    }

    /// A section's name stands for its start, so the file cannot give the name another meaning.
    pub(super) fn define_section_names(&mut self) {
        let plain =
            self.sections.ids.keys().filter(|key| key.group.is_none() && key.unique.is_none());
        let mut names: Vec<&str> = plain.map(|key| key.name).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            if let Some(symbol) = self.symbols.find_mut(name.as_bytes())
                && symbol.is_defined()
            {
                let error = symbol.error("is defined, but is also the name of a section");
                self.report(error);
            }
        }
        for start in core::mem::take(&mut self.sections.starts) {
            let name = &self.module.sections[self.chunks.address(start).0.0 as usize].name;
            if let Some(symbol) = self
                .symbols
                .find_mut(name.as_bytes())
                .filter(|symbol| symbol.is_used && !symbol.is_defined() && symbol.is_local())
            {
                symbol.definition = Definition::Label(start);
                symbol.is_anonymous = true;
            }
        }
    }

    fn new_section(&mut self, key: Key<'a>, attributes: &Attributes) -> SectionId {
        let id = SectionId(self.module.sections.len() as u32);
        let usual = Section::new(
            key.name,
            with_implied_flags(key.name, attributes.flags.unwrap_or_default()),
        );
        // By convention this one is not a note, despite its name.
        let usual_kind =
            if key.name == ".note.GNU-stack" { SectionKind::PROG_BITS } else { usual.kind };
        self.module.sections.push(Section {
            kind: attributes.kind.unwrap_or(usual_kind),
            entry_size: attributes.entry_size,
            group: key.group,
            ..usual
        });
        self.sections.links.extend(key.link.map(|link| (id, link)));
        self.sections.ids.insert(key, id);
        id
    }

    fn optional_subsection(&mut self) -> Result<i64> {
        if self.cursor.is_at_end_of_statement() {
            Ok(0)
        } else {
            self.bounded("a subsection", 0..=i32::MAX.into())
        }
    }

    pub(super) fn standard_section(&mut self, name: &'a str) -> Result<()> {
        self.optional_subsection().map(|subsection| self.enter_standard_section(name, subsection))
    }

    pub(super) fn subsection(&mut self) -> Result<()> {
        let section = self.chunks.current().section;
        let subsection = self.optional_subsection()?;
        self.enter(section, subsection);
        Ok(())
    }

    pub(super) fn previous_section(&mut self) -> Result<()> {
        let previous = self
            .sections
            .previous
            .as_mut()
            .ok_or_else(|| error!(Syntax, "no other section has been entered"))?;
        core::mem::swap(previous, &mut self.chunks.current);
        Ok(())
    }

    pub(super) fn pop_section(&mut self) -> Result<()> {
        (self.chunks.current, self.sections.previous) = self
            .sections
            .stack
            .pop()
            .ok_or_else(|| error!(Syntax, "no `.pushsection` comes before this"))?;
        Ok(())
    }

    /// `name[, "flags"[, @type[, entry size][, link][, group[, comdat]][, unique, id]]]`
    pub(super) fn section(&mut self, is_push: bool) -> Result<()> {
        let before = self.cursor;
        let name =
            if self.cursor.peek() == b'"' { self.text()? } else { utf8(self.cursor.field())? };
        if name.is_empty() {
            return Err(before.expected("a section's name"));
        }
        let mut key = Key { name, ..Key::default() };
        let mut attributes = Attributes::default();
        let mut subsection = 0;
        let mut has_more = self.cursor.eat(b',');
        if has_more && is_push && self.cursor.peek() != b'"' {
            subsection = self.optional_subsection()?;
            has_more = self.cursor.eat(b',');
        }
        if has_more {
            self.attributes(&mut key, &mut attributes)?;
        }
        let known = self.sections.ids.get(&key).copied();
        let section = known.unwrap_or_else(|| self.new_section(key, &attributes));
        self.sections
            .stack
            .extend(is_push.then_some((self.chunks.current, self.sections.previous)));
        self.enter(section, subsection);
        let Section { flags, kind, entry_size, .. } = *self.module.section_mut(section);
        // Some flags may go unsaid if the name implies any, and all of them if none is given.
        let differs = |given: SectionFlags| {
            let is_complete =
                implied_flags(name) == SectionFlags::default() && given != SectionFlags::default();
            if is_complete { given != flags } else { !flags.has(given) }
        };
        if attributes.flags.is_some_and(differs)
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

    fn attributes(&mut self, key: &mut Key<'a>, attributes: &mut Attributes) -> Result<()> {
        let place = self.cursor.place();
        let letters = self.cursor.string()?;
        let mut flags = SectionFlags::default();
        for &letter in letters.iter().filter(|&&letter| letter != b'?') {
            let known = SectionFlags::LETTERS.into_iter().find(|&(_, known)| known == letter);
            let unknown = || {
                error!(Syntax, "`{}` is not a section flag", letter.escape_ascii())
                    .with_help("the flags are a, w, x, M, S, o, G, T, R, e and ?")
            };
            flags |= known.ok_or_else(|| unknown().at(self.cursor.since(place)))?.0;
        }
        attributes.kind = self.cursor.eat(b',').then(|| self.section_kind()).transpose()?;
        if flags.has(SectionFlags::MERGE) {
            self.cursor.expect(b',')?;
            attributes.entry_size = self.bounded("the entry size", 1..=i32::MAX.into())? as u64;
        }
        if flags.has(SectionFlags::LINK_ORDER) {
            self.cursor.expect(b',')?;
            key.link = (!self.cursor.eat_word("0")).then(|| self.symbol()).transpose()?;
        }
        let current = self.chunks.current().section;
        key.group = if flags.has(SectionFlags::GROUP) {
            Some(self.group()?)
        } else {
            self.module.section_mut(current).group.filter(|_| letters.contains(&b'?'))
        };
        key.unique = self.cursor.eat(b',').then(|| self.unique_id()).transpose()?;
        key.is_retained = flags.has(SectionFlags::RETAIN);
        attributes.flags =
            Some(if key.group.is_some() { flags | SectionFlags::GROUP } else { flags });
        Ok(())
    }

    fn section_kind(&mut self) -> Result<SectionKind> {
        let before = self.cursor;
        let unknown = || before.expected("a section type such as `@progbits` or `@nobits`");
        if !(self.cursor.eat(b'@') || self.cursor.eat(b'%') || self.cursor.peek() == b'"') {
            return Err(unknown());
        }
        if self.cursor.peek().is_ascii_digit() {
            return self
                .bounded("the type", 0..=u32::MAX.into())
                .map(|number| SectionKind(number as u32));
        }
        let name = self.name()?;
        let known = SectionKind::NAMES.into_iter().find(|(_, known)| known.as_bytes() == name);
        known.map(|(kind, _)| kind).ok_or_else(unknown)
    }

    /// `, signature[, comdat]`
    fn group(&mut self) -> Result<usize> {
        self.cursor.expect(b',')?;
        let signature = self.symbol()?;
        let mut ahead = self.cursor;
        let is_comdat = ahead.eat(b',') && ahead.eat_word("comdat");
        if is_comdat {
            self.cursor = ahead;
        }
        let groups = &mut self.sections.groups;
        let index = *self.sections.group_indices.entry(signature).or_insert(groups.len());
        groups.resize(groups.len().max(index + 1), (signature, false));
        groups[index].1 |= is_comdat;
        Ok(index)
    }

    fn unique_id(&mut self) -> Result<i64> {
        if !self.cursor.eat_word("unique") {
            return Err(self.cursor.expected("`unique`"));
        }
        self.cursor.expect(b',').and_then(|()| self.bounded("the number", 0..=u32::MAX.into()))
    }
}
