//! Directives that choose the section.

use super::Parser;
use crate::error::{Result, error};
use crate::module::section::SectionKind;
use crate::module::{SectionFlags, SectionId};
use crate::syntax::gnu::builder::fragments::Pattern;
use crate::syntax::gnu::builder::sections::{Attributes, SectionKey};
use crate::syntax::gnu::diagnostics::utf8;
use crate::text::limits::MAX_RESERVED;

impl<'a> Parser<'a> {
    fn enter(&mut self, section: SectionId, subsection: i64) {
        self.builder.sections.enter(section, subsection, &mut self.builder.fragments);
    }

    fn optional_subsection(&mut self) -> Result<i64> {
        if self.cursor.is_at_end_of_statement() {
            return Ok(0);
        }
        self.bounded("a subsection", 0..=i32::MAX.into())
    }

    /// `.text` or the like: `[subsection]`
    pub(super) fn standard_section(&mut self, name: &'static str) -> Result<()> {
        let subsection = self.optional_subsection()?;
        let section = self.builder.sections.plain(name, SectionFlags::default());
        self.enter(section, subsection);
        Ok(())
    }

    pub(super) fn subsection(&mut self) -> Result<()> {
        let subsection = self.optional_subsection()?;
        self.enter(self.builder.fragments.current().section, subsection);
        Ok(())
    }

    /// `offset`. Until the next section, labels are numbers that count from there.
    pub(super) fn structure(&mut self) -> Result<()> {
        let offset = self.bounded("the offset", 0..=MAX_RESERVED as i64)?;
        // No file can spell a name with a NUL.
        let key = SectionKey { name: "\0", ..SectionKey::default() };
        let attributes = Attributes { kind: Some(SectionKind::NO_BITS), ..Attributes::default() };
        let section = self.builder.sections.get_or_add(key, &attributes);
        self.builder.sections.structures = Some(section);
        self.enter(section, self.builder.fragments.subsections.len() as i64);
        self.builder.fragments.fill(Pattern::ZERO, offset as u64)
    }

    /// `signature`
    pub(super) fn attach_to_group(&mut self) -> Result<()> {
        let signature = self.symbol()?;
        let current = self.builder.fragments.current().section;
        let sections = &mut self.builder.sections;
        if sections.get_mut(current).group.is_some() || sections.structures == Some(current) {
            return Err(error!(
                Operand,
                "the section has a group already, or is that of `.struct`"
            ));
        }
        sections.get_mut(current).group = Some(sections.group(signature, false));
        sections.get_mut(current).flags |= SectionFlags::GROUP;
        Ok(())
    }

    /// `name[, "flags"[, @type[, entry size][, link][, group[, comdat]][, unique, id]]]`. In a
    /// `.pushsection`, a subsection may come before the flags.
    pub(super) fn section(&mut self, is_push: bool) -> Result<()> {
        let before = self.cursor;
        let name =
            if self.cursor.peek() == b'"' { self.text()? } else { utf8(self.cursor.field())? };
        if name.is_empty() {
            return Err(before.expected("a section's name"));
        }
        let mut key = SectionKey { name, ..SectionKey::default() };
        let mut subsection = 0;
        let mut has_more = self.cursor.eat(b',');
        if has_more && is_push && self.cursor.peek() != b'"' {
            subsection = self.optional_subsection()?;
            has_more = self.cursor.eat(b',');
        }
        let attributes = if has_more { self.attributes(&mut key)? } else { Attributes::default() };
        let section = self.builder.sections.get_or_add(key, &attributes);
        if is_push {
            self.builder.sections.push(&self.builder.fragments);
        }
        self.enter(section, subsection);
        self.builder.sections.check_agrees(section, &attributes)
    }

    /// Reads from the flags on. What tells sections apart goes into `key`.
    fn attributes(&mut self, key: &mut SectionKey<'a>) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        let (mut flags, joins_current_group) = self.section_flags()?;
        if self.cursor.eat(b',') {
            attributes.kind = Some(self.section_kind()?);
        }
        if flags.has(SectionFlags::MERGE) {
            self.cursor.expect(b',')?;
            attributes.entry_size = self.bounded("the entry size", 1..=i32::MAX.into())? as u64;
        }
        if flags.has(SectionFlags::LINK_ORDER) {
            self.cursor.expect(b',')?;
            if !self.cursor.eat_word("0") {
                key.link = Some(self.symbol()?);
            }
        }
        if flags.has(SectionFlags::GROUP) {
            key.group = Some(self.group()?);
        } else if joins_current_group {
            let current = self.builder.fragments.current().section;
            key.group = self.builder.sections.get_mut(current).group;
        }
        if key.group.is_some() {
            flags |= SectionFlags::GROUP;
        }
        if self.cursor.eat(b',') {
            key.unique = Some(self.unique_id()?);
        }
        key.is_retained = flags.has(SectionFlags::RETAIN);
        attributes.flags = Some(flags);
        Ok(attributes)
    }

    /// The flags, and whether `?` is among their letters.
    fn section_flags(&mut self) -> Result<(SectionFlags, bool)> {
        let place = self.cursor.place();
        self.string.clear();
        self.cursor.append_string(&mut self.string)?;
        let mut flags = SectionFlags::default();
        for &letter in self.string.iter().filter(|&&letter| letter != b'?') {
            let row = SectionFlags::LETTERS.into_iter().find(|&(_, known)| known == letter);
            let Some((flag, _)) = row else {
                let error = error!(Syntax, "`{}` is not a section flag", letter.escape_ascii())
                    .with_help("the flags are a, w, x, M, S, o, G, T, R, e and ?");
                return Err(self.spanning(error, place));
            };
            flags |= flag;
        }
        Ok((flags, self.string.contains(&b'?')))
    }

    fn section_kind(&mut self) -> Result<SectionKind> {
        let before = self.cursor;
        let unknown = || before.expected("a section type such as `@progbits` or `@nobits`");
        if !(self.cursor.eat(b'@') || self.cursor.eat(b'%') || self.cursor.peek() == b'"') {
            return Err(unknown());
        }
        if self.cursor.peek().is_ascii_digit() {
            return Ok(SectionKind(self.bounded("the type", 0..=u32::MAX.into())? as u32));
        }
        let name = self.name()?.text;
        let row = SectionKind::NAMES.into_iter().find(|(_, known)| known.as_bytes() == name);
        row.map(|(kind, _)| kind).ok_or_else(unknown)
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
        Ok(self.builder.sections.group(signature, is_comdat))
    }

    /// `unique, id`
    fn unique_id(&mut self) -> Result<i64> {
        if !self.cursor.eat_word("unique") {
            return Err(self.cursor.expected("`unique`"));
        }
        self.cursor.expect(b',')?;
        self.bounded("the number", 0..=u32::MAX.into())
    }
}
