//! The table of directives, and those that belong to no larger family.

use alloc::string::String;

use super::assembler::{Assembler, Stop};
use super::cursor::Place;
use super::sources::Origin;
use crate::error::{Result, error};
use crate::module::Binding;
use crate::module::symbol::Visibility;
use crate::module::{RelocKind, SectionFlags};
use crate::syntax::{Syntax, unknown_mnemonic};
use crate::text;

macro_rules! directives {
    ($this:ident, $start:ident; $($($name:literal)|+ => $action:expr,)*) => {
        const NAMES: &[&str] = &[$($($name,)+)*];

        impl Assembler<'_> {
            /// `None` if there is no such directive.
            fn dispatch(&mut self, name: &str, $start: Place) -> Option<Result<()>> {
                let $this = self;
                Some(match name {
                    $($($name)|+ => $action,)*
                    _ => return None,
                })
            }
        }
    };
}

directives! {
    this, start;
    ".loc" => this.loc(),
    ".byte" | ".dc.b" => this.integers(1),
    ".2byte" | ".half" | ".hword" | ".short" | ".dc.w" => this.integers(2),
    ".4byte" | ".word" | ".long" | ".int" | ".dc.l" => this.integers(4),
    ".8byte" | ".dword" | ".quad" | ".dc.a" => this.integers(8),
    ".uleb128" => this.leb128s(false),
    ".sleb128" => this.leb128s(true),
    ".octa" => this.octas(),
    ".float" | ".single" => this.floats(4),
    ".double" => this.floats(8),
    ".dtprelword" => this.relocated_data(RelocKind::TLS_DTPREL32, 4),
    ".dtpreldword" => this.relocated_data(RelocKind::TLS_DTPREL64, 8),
    ".ascii" => this.strings(b""),
    ".asciz" | ".string" => this.strings(b"\0"),
    ".base64" => this.base64(),
    ".zero" | ".space" | ".skip" => this.space(),
    ".fill" => this.fill(),
    ".org" => this.org(),
    ".incbin" => this.incbin(),
    ".align" | ".p2align" => this.align(false, 1),
    ".p2alignw" => this.align(false, 2),
    ".p2alignl" => this.align(false, 4),
    ".balign" => this.align(true, 1),
    ".balignw" => this.align(true, 2),
    ".balignl" => this.align(true, 4),

    ".text" => this.standard_section(".text"),
    ".data" => this.standard_section(".data"),
    ".bss" => this.standard_section(".bss"),
    ".section" => this.section(false),
    ".pushsection" => this.section(true),
    ".popsection" => this.pop_section(),
    ".previous" => this.previous_section(),
    ".subsection" => this.subsection(),

    ".globl" | ".global" => this.bind(Binding::Global),
    ".weak" => this.bind(Binding::Weak),
    ".local" => this.bind(Binding::Local),
    ".hidden" => this.hide(Visibility::Hidden),
    ".protected" => this.hide(Visibility::Protected),
    ".internal" => this.hide(Visibility::Internal),
    ".type" => this.symbol_type(),
    ".size" => this.size(),
    ".set" | ".equ" => this.set(true),
    ".equiv" => this.set(false),
    ".comm" | ".common" => this.common(false),
    ".lcomm" => this.common(true),
    ".symver" => this.symver(),
    ".weakref" => this.weakref(),
    ".reloc" => this.reloc(),

    ".macro" => this.define_macro(start),
    ".purgem" => this.purge_macro(),
    ".exitm" => this.exit_macro(),
    ".rept" | ".rep" => this.rept(start),
    ".irp" => this.irp(start, false),
    ".irpc" => this.irp(start, true),
    ".endm" | ".endr" => Err(error!(Syntax, "this ends nothing")),
    ".else" => this.else_branch(true),
    ".elseif" => this.else_branch(false),
    ".endif" => this.end_conditional(),
    ".include" => this.include(),
    ".end" => this.end(),

    ".file" => this.file_directive(),
    ".ident" => this.ident(),
    ".option" => this.option(),
    ".err" | ".error" | ".abort" => this.message().and_then(Err),
    ".warning" => this.message().map(|warning| this.warn(warning.at(this.cursor.since(start)))),
    // These only inform a linker's optimisations or a listing, and an undefined symbol is external anyway.
    ".addrsig" | ".list" | ".nolist" | ".noaltmacro" => Ok(()),
    ".addrsig_sym" => this.name().map(drop),
    ".cg_profile" => this.call_graph_edge(),
    ".extern" => this.ignore(),
    ".altmacro" | ".eqv" | ".struct" | ".stabs" | ".stabn" | ".tls_common" | ".attach_to_group" | ".gnu_attribute" => {
        Err(error!(Unsupported, "this directive is not supported"))
    },
}

impl<'a> Assembler<'a> {
    pub(super) fn directive(&mut self, written: &'a [u8], start: Place) -> Result<()> {
        let mut buffer = [0; 32];
        let name = lower_case(written, &mut buffer);
        let outcome = match name.as_bytes() {
            [b'.', b'c', b'f', b'i', b'_', ..] => self.cfi(&name[".cfi_".len()..], start),
            [b'.', b'i', b'f', ..] => self.conditional(&name[".if".len()..], start),
            _ => self.dispatch(name, start),
        };
        outcome.unwrap_or_else(|| {
            let nearest = unknown_mnemonic(written, NAMES.iter().copied());
            let error = error!(Syntax, "unknown directive `{}`", text::excerpt(written))
                .at(start as usize..start as usize + written.len());
            Err(nearest.help().into_iter().fold(error, |error, help| error.with_help(help)))
        })
    }

    /// Reads items with commas between them.
    pub(super) fn each(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut has_more = !self.cursor.is_at_end_of_statement();
        while has_more {
            self.tick()?;
            item(self)?;
            has_more = self.cursor.eat(b',');
        }
        Ok(())
    }

    /// Reads `, item`, where the item may be left out, or the comma too.
    pub(super) fn optional<T>(
        &mut self,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let is_given = self.cursor.eat(b',')
            && self.cursor.peek() != b','
            && !self.cursor.is_at_end_of_statement();
        is_given.then(|| item(self)).transpose()
    }

    fn ignore(&mut self) -> Result<()> {
        self.cursor.skip_statement();
        Ok(())
    }

    /// `caller, callee, count`
    fn call_graph_edge(&mut self) -> Result<()> {
        for _ in 0..2 {
            self.name()?;
            self.cursor.expect(b',')?;
        }
        self.absolute().map(drop)
    }

    fn end(&mut self) -> Result<()> {
        self.stop = Some(Stop::File);
        Ok(())
    }

    /// Reads the name of a file, and then that file.
    pub(super) fn included_file(&mut self) -> Result<(String, alloc::vec::Vec<u8>)> {
        let place = self.cursor.place();
        let name = self.text()?;
        self.options
            .read_included(name, self.sources.file_of(place), Syntax::Gnu)
            .map_err(|error| error.at(self.cursor.since(place)))
    }

    fn include(&mut self) -> Result<()> {
        /// What opening a file counts as, in bytes of text.
        const OPENING: u64 = 2048;
        let (path, contents) = self.included_file()?;
        text::check(&contents)?;
        self.charge(OPENING + contents.len() as u64)?;
        let cursor = self.sources.add(
            self.arena.alloc_slice_copy(&contents),
            Origin::File(self.arena.alloc_str(&path)),
        )?;
        self.run(cursor)
    }

    fn ident(&mut self) -> Result<()> {
        let text = self.cursor.string()?;
        self.in_section(
            ".comment",
            SectionFlags::MERGE | SectionFlags::STRINGS,
            super::section::LAST_SUBSECTION,
            |this| {
                let section = this.chunks.current().section;
                this.module.section_mut(section).entry_size = 1;
                let leading_nul = &b"\0"[..usize::from(this.chunks.current().len() == 0)];
                this.chunks.append(&[leading_nul, &text, b"\0"].concat())
            },
        )
    }

    /// These switch linker relaxation, which we never ask for.
    fn option(&mut self) -> Result<()> {
        let before = self.cursor;
        match self.cursor.word() {
            b"relax" | b"norelax" => {}
            b"push" => self.pushed_options += 1,
            b"pop" if self.pushed_options > 0 => self.pushed_options -= 1,
            b"pop" => return Err(error!(Syntax, "no `.option push` comes before this")),
            _ => return Err(before.expected("`push`, `pop`, `relax` or `norelax`")),
        }
        Ok(())
    }

    fn message(&mut self) -> Result<crate::Error> {
        let text = if self.cursor.is_at_end_of_statement() {
            "the file asks to report this line".into()
        } else {
            self.cursor.string()?
        };
        Ok(error!(Syntax, "{}", String::from_utf8_lossy(&text)))
    }
}

/// Empty if the word is too long to be a directive, or not ASCII.
pub(super) fn lower_case<'b>(word: &[u8], buffer: &'b mut [u8; 32]) -> &'b str {
    let Some(lower) = buffer.get_mut(..word.len()) else { return "" };
    lower.copy_from_slice(word);
    lower.make_ascii_lowercase();
    str::from_utf8(lower).unwrap_or("")
}
