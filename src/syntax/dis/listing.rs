//! Lays out the listing: titles, labels, and for each word a line with its remarks.

use std::io::{self, Write};

use byteorder::{ByteOrder, LittleEndian};

use super::buffer::{Buffer, Window};
use super::labels::{Label, Labels, Rank};
use super::memo::Memo;
use super::scope::{self, Scope};
use super::text::GnuText;
use crate::elf::read::{self, Object, Relocation};
use crate::isa::{Cpu, Inst};
use crate::syntax::{Syntax, go};

/// How much is written at once: what a pipe holds.
const CHUNK: usize = 1 << 16;

/// Remarks start this far after the start of the text, if that is shorter.
const TEXT_WIDTH: usize = 32;

pub(super) struct Listing<'w> {
    syntax: Syntax,
    cpu: Cpu,
    gnu: GnuText,
    memo: Memo,
    relocation_names: [Option<&'static str>; 256],
    out: &'w mut dyn Write,
    buffer: Buffer,
    has_title: bool,
    /// Where in the buffer the text of this line starts, until the line has a remark.
    text_start: Option<usize>,
}

impl<'w> Listing<'w> {
    pub(super) fn new(syntax: Syntax, cpu: Cpu, out: &'w mut dyn Write) -> Self {
        Self {
            syntax,
            cpu,
            gnu: GnuText::new(),
            memo: Memo::new(),
            relocation_names: core::array::from_fn(|kind| read::relocation_name(kind as u32)),
            out,
            buffer: Buffer::default(),
            has_title: false,
            text_start: None,
        }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.out.write_all(self.buffer.take())?;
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
        let labels = Labels::new(object);
        let sections = object.sections.iter().enumerate();
        for (index, section) in sections.filter(|(_, section)| !section.code.is_empty()) {
            if !section.name.is_empty() {
                self.title("section", section.name)?;
            }
            self.section(&Scope::new(object, &labels, index))?;
        }
        Ok(())
    }

    /// Goes in runs of words, of which only the first has labels and only the last relocations.
    fn section(&mut self, scope: &Scope<'_>) -> io::Result<()> {
        let mut labels = scope.labels.of(scope.index);
        let mut relocations = &scope.section.relocations[..];
        let mut start = 0;
        let size = scope.section.code.len() as u64;
        while start < size {
            let here = take_while(&mut labels, |label| label.offset < start + 4);
            self.headings(scope, here)?;
            // A run ends before the word that has the next label, or after the one with the next relocation.
            let label = labels.first().map_or(size, |label| label.offset & !3);
            if let Some(last) = here.last() {
                scope.enter(last.offset, label);
            }
            let relocation =
                relocations.first().map_or(size, |next| (next.offset.min(size) | 3) + 1);
            let end = label.min(relocation).min(size);
            self.run(scope, start, &scope.section.code[start as usize..end as usize])?;
            let last = take_while(&mut relocations, |relocation| relocation.offset < end);
            self.relocations(scope, last)?;
            self.end_line()?;
            start = end;
        }
        self.headings(scope, labels)?;
        self.stray_relocations(scope, relocations)
    }

    /// Lists a run of words, and leaves its last line open for relocations.
    #[inline(never)]
    fn run(&mut self, scope: &Scope<'_>, start: u64, code: &[u8]) -> io::Result<()> {
        let mut offset = start;
        let mut rest = code;
        while rest.len() > 4 {
            self.word::<true>(scope, offset, LittleEndian::read_u32(rest));
            self.drain()?;
            offset += 4;
            rest = &rest[4..];
        }
        match rest.len() {
            4 => self.word::<false>(scope, offset, LittleEndian::read_u32(rest)),
            _ => self.trailing_bytes(scope, offset, rest),
        }
        Ok(())
    }

    fn headings(&mut self, scope: &Scope<'_>, labels: &[Label<'_>]) -> io::Result<()> {
        if !labels.is_empty() {
            self.end_line()?;
        }
        for label in labels {
            address(&mut self.buffer.window(), scope, label.offset);
            self.buffer.push(" <");
            self.label(label);
            self.buffer.push(">:");
            self.end_line()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn label(&mut self, label: &Label<'_>) {
        if label.is_plain {
            self.buffer.push(label.name)
        } else {
            self.buffer.name(label.name)
        }
        if label.rank == Rank::Stub {
            self.buffer.push("@plt");
        }
    }

    /// The columns before the text, on a line that has no word.
    fn start_line(&mut self, scope: &Scope<'_>, offset: u64) {
        address(&mut self.buffer.window(), scope, offset);
        self.buffer.push(":            ");
        self.text_start = Some(self.buffer.len());
    }

    #[inline(always)]
    fn word<const ENDS_LINE: bool>(&mut self, scope: &Scope<'_>, offset: u64, word: u32) {
        let mut window = self.buffer.window();
        address(&mut window, scope, offset);
        window.push(b":  ");
        window.word(word);
        window.push(b"  ");
        if ENDS_LINE && let Some(text) = self.memo.get(word) {
            window.padded(text);
            return window.push(b"\n");
        }
        drop(window);
        self.text(scope, offset, word);
        if ENDS_LINE {
            self.buffer.push("\n");
        }
    }

    /// The text of a word and its remarks, where the memo does not serve.
    #[inline(never)]
    fn text(&mut self, scope: &Scope<'_>, offset: u64, word: u32) {
        let start = self.buffer.len();
        let inst = Inst::decode(word);
        self.text_start = Some(start);
        match inst {
            Some(inst) => self.inst(scope, offset, inst),
            None => self.data(word),
        }
        if self.text_start.is_some()
            && !inst.is_some_and(scope::may_have_target)
            && let Some(text) = self.buffer.since(start)
        {
            self.memo.insert(word, text);
        }
    }

    #[inline(always)]
    fn inst(&mut self, scope: &Scope<'_>, offset: u64, inst: Inst) {
        if let Err(missing) = inst.opcode().require(self.cpu) {
            self.data(inst.word());
            return self.remark().display(missing);
        }
        match self.syntax {
            Syntax::Gnu => self.gnu.write(inst, &mut self.buffer.window()),
            Syntax::Go => self.go_text(inst),
        }
        if let Some(address) = scope.target(offset, inst) {
            self.target(scope, address);
        } else if let Some(barrier) = inst.hint() {
            self.remark().display(barrier);
        } else if let Some(rule) = inst.opcode().rule()
            && inst.validate().is_err()
        {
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
        self.gnu.write(inst, &mut self.buffer.window());
    }

    fn data(&mut self, word: u32) {
        self.buffer.push(self.either(".word 0x", "WORD $0x"));
        self.buffer.window().word(word);
    }

    #[cold]
    fn trailing_bytes(&mut self, scope: &Scope<'_>, offset: u64, bytes: &[u8]) {
        self.start_line(scope, offset);
        let mut before = self.either(".byte ", "BYTE $");
        let between = self.either(", ", "; BYTE $");
        for byte in bytes {
            self.buffer.display(format_args!("{before}{byte:#04x}"));
            before = between;
        }
    }

    #[inline(never)]
    fn target(&mut self, scope: &Scope<'_>, address: u64) {
        self.remark().window().hex(address);
        let Some(place) = scope.place_of(address) else { return };
        let label = scope.nearest(place);
        let section = &scope.object.sections[place.section];
        if label.is_none() && section.name.is_empty() {
            return;
        }
        self.buffer.push(" <");
        match label {
            Some(label) => self.label(label),
            None => self.buffer.name(section.name),
        }
        let mut window = self.buffer.window();
        window.addend((place.offset - label.map_or(0, |label| label.offset)) as i64);
        window.push(b">");
    }

    fn relocations(&mut self, scope: &Scope<'_>, relocations: &[Relocation<'_>]) -> io::Result<()> {
        for relocation in relocations {
            self.relocation(relocation);
            if !relocation.offset.is_multiple_of(4) {
                self.buffer.push(" at ");
                self.buffer.window().hex(scope.address(relocation.offset));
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
            self.buffer.window().addend(relocation.addend);
        }
    }

    /// Relocations at or past the end of the section have no word to stand beside.
    fn stray_relocations(
        &mut self,
        scope: &Scope<'_>,
        strays: &[Relocation<'_>],
    ) -> io::Result<()> {
        for relocation in strays {
            self.start_line(scope, relocation.offset);
            self.relocation(relocation);
            self.end_line()?;
        }
        Ok(())
    }

    /// Starts the line's comment, or the next part of it.
    #[inline(always)]
    fn remark(&mut self) -> &mut Buffer {
        let text_len = self.text_start.take().map(|start| self.buffer.len() - start);
        let mut window = self.buffer.window();
        if let Some(text_len) = text_len {
            window.prefix(&[b' '; TEXT_WIDTH], TEXT_WIDTH.saturating_sub(text_len).max(1) as u8);
        }
        match (text_len, self.syntax) {
            (None, _) => window.push(b"; "),
            (_, Syntax::Gnu) => window.push(b"# "),
            (_, Syntax::Go) => window.push(b"// "),
        }
        drop(window);
        &mut self.buffer
    }

    fn either(&self, gnu: &'static str, go: &'static str) -> &'static str {
        match self.syntax {
            Syntax::Gnu => gnu,
            Syntax::Go => go,
        }
    }

    #[inline(always)]
    fn end_line(&mut self) -> io::Result<()> {
        self.buffer.push("\n");
        self.drain()
    }

    #[inline(always)]
    fn drain(&mut self) -> io::Result<()> {
        if self.buffer.len() < CHUNK { Ok(()) } else { self.out.write_all(self.buffer.take()) }
    }
}

#[inline(always)]
fn address(window: &mut Window<'_>, scope: &Scope<'_>, offset: u64) {
    let address = scope.address(offset);
    if scope.is_wide {
        window.word((address >> 32) as u32);
    }
    window.word(address as u32);
}

/// Removes the items at the front that pass a test.
fn take_while<'s, T>(items: &mut &'s [T], test: impl Fn(&T) -> bool) -> &'s [T] {
    let (taken, rest) = items.split_at(items.iter().take_while(|item| test(item)).count());
    *items = rest;
    taken
}
