//! Lays out the listing: titles, labels, and for each word a line with its remarks.

use alloc::vec::Vec;
use std::io::{self, Write};

use byteorder::{ByteOrder, LittleEndian};

use super::buffer::{Buffer, hex_digits};
use super::labels::{Kind, Label, Labels};
use super::text::GnuText;
use crate::elf::read::{self, Object, Place, Relocation, Section};
use crate::isa::{Barrier, Cpu, Inst, Opcode};
use crate::module::RelocKind;
use crate::syntax::{Syntax, go};

/// How much is written at once: what a pipe holds.
const CHUNK: usize = 1 << 16;

/// Remarks start this far after the start of the text, if that is shorter.
const TEXT_WIDTH: usize = 32;

pub(super) struct Listing<'w> {
    syntax: Syntax,
    cpu: Cpu,
    gnu: GnuText,
    relocation_names: [Option<&'static str>; 256],
    out: &'w mut dyn Write,
    buffer: Buffer,
    has_title: bool,
    /// Where in the buffer the text of this line starts, until the line has a remark.
    text_start: Option<usize>,
}

/// The section that is being listed.
struct Scope<'s> {
    object: &'s Object<'s>,
    labels: &'s Labels<'s>,
    index: usize,
    section: &'s Section<'s>,
    /// Whether some of its addresses need more than eight digits.
    is_wide: bool,
}

/// A word of code.
#[derive(Clone, Copy)]
struct Site<'s> {
    offset: u64,
    relocations: &'s [Relocation<'s>],
}

impl<'w> Listing<'w> {
    pub(super) fn new(syntax: Syntax, cpu: Cpu, out: &'w mut dyn Write) -> Self {
        Self {
            syntax,
            cpu,
            gnu: GnuText::new(),
            relocation_names: core::array::from_fn(|kind| read::relocation_name(kind as u32)),
            out,
            buffer: Buffer(Vec::with_capacity(2 * CHUNK)),
            has_title: false,
            text_start: None,
        }
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.out.write_all(&self.buffer.0)?;
        self.out.flush()
    }

    pub(super) fn title(&mut self, what: &str, name: &[u8]) -> io::Result<()> {
        self.buffer.push(if self.has_title { "\n" } else { "" });
        self.has_title = true;
        self.buffer.push(what);
        self.buffer.push(" ");
        self.buffer.name(name);
        self.buffer.push(":");
        self.end_line()
    }

    pub(super) fn object(&mut self, object: &Object<'_>) -> io::Result<()> {
        let labels = &Labels::new(object);
        let sections = object.sections.iter().enumerate();
        for (index, section) in sections.filter(|(_, section)| !section.code.is_empty()) {
            if !section.name.is_empty() {
                self.title("section", section.name)?;
            }
            let is_wide = section.address.saturating_add(section.code.len() as u64) > 1 << 32;
            self.section(&Scope { object, labels, index, section, is_wide })?;
        }
        Ok(())
    }

    fn section(&mut self, scope: &Scope<'_>) -> io::Result<()> {
        let mut labels = scope.labels.of(scope.index);
        let mut relocations = &scope.section.relocations[..];
        let mut offset = 0;
        for bytes in scope.section.code.chunks(4) {
            let end = offset + bytes.len() as u64;
            self.headings(scope, take_while(&mut labels, |label| label.offset < end))?;
            let relocations = take_while(&mut relocations, |relocation| relocation.offset < end);
            let site = Site { offset, relocations };
            self.address(scope, offset);
            match bytes.len() {
                4 => self.word(scope, site, LittleEndian::read_u32(bytes)),
                _ => self.trailing_bytes(bytes),
            }
            self.relocations(scope, site)?;
            self.end_line()?;
            offset = end;
        }
        self.headings(scope, labels)?;
        self.stray_relocations(scope, relocations)
    }

    #[inline]
    fn headings(&mut self, scope: &Scope<'_>, labels: &[Label<'_>]) -> io::Result<()> {
        for (index, label) in labels.iter().enumerate() {
            self.buffer.push_prefix(b"\n", usize::from(index == 0));
            self.address(scope, label.offset);
            self.buffer.push(" <");
            self.label(label);
            self.buffer.push(">:");
            self.end_line()?;
        }
        Ok(())
    }

    #[inline]
    fn label(&mut self, label: &Label<'_>) {
        self.buffer.name(label.name);
        if label.kind == Kind::Stub {
            self.buffer.push("@plt");
        }
    }

    #[inline]
    fn address(&mut self, scope: &Scope<'_>, offset: u64) {
        let address = scope.address(offset);
        if scope.is_wide {
            self.buffer.push(hex_digits((address >> 32) as u32));
        }
        self.buffer.push(hex_digits(address as u32));
    }

    /// The column between the address and the text.
    #[inline]
    fn encoding(&mut self, digits: [u8; 8]) {
        let mut column = *b":  ........  ";
        column[3..11].copy_from_slice(&digits);
        self.buffer.push(column);
        self.text_start = Some(self.buffer.len());
    }

    #[inline]
    fn word(&mut self, scope: &Scope<'_>, site: Site<'_>, word: u32) {
        self.encoding(hex_digits(word));
        let Some(inst) = Inst::decode(word) else { return self.data(word) };
        if let Err(missing) = inst.opcode().require(self.cpu) {
            self.data(word);
            return self.remark().display(missing);
        }
        match self.syntax {
            Syntax::Gnu => self.gnu.write(inst, &mut self.buffer),
            Syntax::Go => self.go_text(inst),
        }
        if let Some(address) = scope.target(site, inst) {
            self.target(scope, address);
        } else if let Some(barrier) = barrier(inst) {
            self.remark().display(barrier);
        } else if let Some(rule) = inst.opcode().rule().filter(|_| inst.validate().is_err()) {
            self.remark().display(format_args!("invalid: {rule}"));
        }
    }

    #[inline(never)]
    fn go_text(&mut self, inst: Inst) {
        if let Some(text) = go::print::inst(inst, None) {
            return self.buffer.push(text);
        }
        self.data(inst.word());
        self.remark();
        self.gnu.write(inst, &mut self.buffer);
    }

    fn data(&mut self, word: u32) {
        self.buffer.push(self.either(".word 0x", "WORD $0x"));
        self.buffer.push(hex_digits(word));
    }

    #[cold]
    fn trailing_bytes(&mut self, bytes: &[u8]) {
        let mut digits = hex_digits(LittleEndian::read_uint(bytes, bytes.len()) as u32);
        digits[..8 - 2 * bytes.len()].fill(b' ');
        self.encoding(digits);
        let (mut before, between) =
            (self.either(".byte ", "BYTE $"), self.either(", ", "; BYTE $"));
        for byte in bytes {
            self.buffer.display(format_args!("{before}{byte:#04x}"));
            before = between;
        }
    }

    fn target(&mut self, scope: &Scope<'_>, address: u64) {
        self.remark().hex(address);
        let Some(place) = scope.place_of(address) else { return };
        let (label, section) = (scope.labels.nearest(place), &scope.object.sections[place.section]);
        if label.is_none() && section.name.is_empty() {
            return;
        }
        self.buffer.push(" <");
        match label {
            Some(label) => self.label(label),
            None => self.buffer.name(section.name),
        }
        self.buffer.addend((place.offset - label.map_or(0, |label| label.offset)) as i64);
        self.buffer.push(">");
    }

    #[inline]
    fn relocations(&mut self, scope: &Scope<'_>, site: Site<'_>) -> io::Result<()> {
        for relocation in site.relocations {
            self.relocation(relocation);
            if relocation.offset != site.offset {
                self.buffer.push(" at ");
                self.buffer.hex(scope.address(relocation.offset));
            }
            self.drain()?;
        }
        Ok(())
    }

    fn relocation(&mut self, relocation: &Relocation<'_>) {
        match self.relocation_names.get(relocation.kind as usize).copied().flatten() {
            Some(name) => self.remark().push(name),
            None => self.remark().display(format_args!("R_LARCH_<{}>", relocation.kind)),
        }
        if !relocation.symbol.is_empty() || relocation.addend != 0 {
            self.buffer.push(" ");
            self.buffer.name(relocation.symbol);
            self.buffer.addend(relocation.addend);
        }
    }

    /// Those at or past the end of the section have no word to stand beside.
    fn stray_relocations(
        &mut self,
        scope: &Scope<'_>,
        strays: &[Relocation<'_>],
    ) -> io::Result<()> {
        for relocation in strays {
            self.address(scope, relocation.offset);
            self.encoding([b' '; 8]);
            self.relocation(relocation);
            self.end_line()?;
        }
        Ok(())
    }

    /// Starts the line's comment, or the next part of it.
    #[inline]
    fn remark(&mut self) -> &mut Buffer {
        if let Some(start) = self.text_start.take() {
            let padding = TEXT_WIDTH.saturating_sub(self.buffer.len() - start).max(1);
            self.buffer.push_prefix(&[b' '; TEXT_WIDTH], padding);
            match self.syntax {
                Syntax::Gnu => self.buffer.push("# "),
                Syntax::Go => self.buffer.push("// "),
            }
        } else {
            self.buffer.push("; ");
        }
        &mut self.buffer
    }

    fn either(&self, gnu: &'static str, go: &'static str) -> &'static str {
        match self.syntax {
            Syntax::Gnu => gnu,
            Syntax::Go => go,
        }
    }

    #[inline]
    fn end_line(&mut self) -> io::Result<()> {
        self.buffer.push("\n");
        self.drain()
    }

    #[inline]
    fn drain(&mut self) -> io::Result<()> {
        if self.buffer.len() >= CHUNK {
            self.out.write_all(&self.buffer.0)?;
            self.buffer.0.clear();
        }
        Ok(())
    }
}

impl Scope<'_> {
    #[inline]
    fn address(&self, offset: u64) -> u64 {
        self.section.address.wrapping_add(offset)
    }

    /// Before linking, an address means something only within its own section.
    fn place_of(&self, address: u64) -> Option<Place> {
        let offset = address.wrapping_sub(self.section.address);
        match offset < self.section.code.len() as u64 {
            true => Some(Place { section: self.index, offset }),
            false => self.object.place_of(address),
        }
    }

    /// The address that a branch, a `pcaddi` or the `jirl` of a `call36` refers to.
    #[inline]
    fn target(&self, site: Site<'_>, inst: Inst) -> Option<u64> {
        let distance = match inst.opcode() {
            Opcode::JIRL => self.far_distance(site.offset, inst)?,
            _ => inst.target_offset()?,
        };
        match site.relocations.first().filter(|_| !self.object.is_linked) {
            Some(relocation) => self.relocated_target(relocation),
            None => Some(self.address(site.offset).wrapping_add_signed(distance)),
        }
    }

    /// Until the linker applies a relocation, the instruction's own offset means nothing.
    fn relocated_target(&self, relocation: &Relocation<'_>) -> Option<u64> {
        let direct = [RelocKind::B16, RelocKind::B21, RelocKind::B26, RelocKind::PCREL20_S2];
        let place = relocation.definition.filter(|place| place.section == self.index)?;
        let is_direct = direct.iter().any(|kind| kind.number() == relocation.kind);
        is_direct.then(|| self.address(place.offset).wrapping_add_signed(relocation.addend))
    }

    /// How far a `jirl` jumps, if the `pcaddu18i` before it makes its base.
    fn far_distance(&self, offset: u64, jirl: Inst) -> Option<i64> {
        let offset = offset.checked_sub(4)?;
        let high = Inst::decode(LittleEndian::read_u32(&self.section.code[offset as usize..]))?;
        let is_pair = high.opcode() == Opcode::PCADDU18I && high.value(0) == jirl.value(1);
        let is_final = || {
            let relocations = &self.section.relocations;
            self.object.is_linked
                || relocations.binary_search_by_key(&offset, |r| r.offset).is_err()
        };
        (is_pair && high.value(0) != 0 && is_final())
            .then(|| (high.value(1) << 18) + jirl.value(2) - 4)
    }
}

#[inline]
fn barrier(inst: Inst) -> Option<Barrier> {
    if inst.opcode() == Opcode::DBAR { Barrier::from_hint(inst.value(0)) } else { None }
}

/// Removes the items at the front that pass a test.
#[inline]
fn take_while<'s, T>(items: &mut &'s [T], test: impl Fn(&T) -> bool) -> &'s [T] {
    let (taken, rest) = items.split_at(items.iter().take_while(|item| test(item)).count());
    *items = rest;
    taken
}
