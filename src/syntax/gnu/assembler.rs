//! The assembler's state, and its loop over statements.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use bumpalo::Bump;

use super::budget::Budget;
use super::cfi::Frames;
use super::chunk::{Chunks, Position};
use super::conditional::Conditional;
use super::cursor::{Cursor, Place, block_comment_len};
use super::expr::{Node, Value};
use super::fast::Tokens;
use super::fixup::Fixup;
use super::line::Lines;
use super::macros::Macros;
use super::preprocessor;
use super::section::Sections;
use super::sources::{Origin, Sources};
use super::symbol::Symbols;
use crate::error::{Error, ErrorKind, Result, error};
use crate::module::Module;
use crate::syntax::options::{Options, Outcome};
use crate::text::limits::{MAX_DEPTH, MAX_ERRORS};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Object,
    /// Keeps every label and comment.
    Conversion,
    /// Leaves each error's span in terms of the one line.
    Words,
}

/// Why the loop over statements ends early.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// `.exitm`
    Macro,
    /// `.end`
    File,
    /// A limit is passed. Going on could take for ever, and would only find errors that follow from it.
    Fatal,
}

pub(super) struct Assembler<'a> {
    pub(super) arena: &'a Bump,
    pub(super) options: &'a Options,
    pub(super) purpose: Purpose,
    pub(super) cursor: Cursor<'a>,
    pub(super) sources: Sources<'a>,
    pub(super) module: Module,
    pub(super) sections: Sections<'a>,
    pub(super) chunks: Chunks,
    pub(super) symbols: Symbols<'a>,
    pub(super) nodes: Vec<Node>,
    pub(super) fixups: Vec<Fixup>,
    /// Distances between labels that were needed at once, with what they were taken to be.
    pub(super) assumptions: Vec<(Value, i64, Place)>,
    pub(super) macros: Macros<'a>,
    pub(super) conditionals: Vec<Conditional>,
    pub(super) frames: Frames,
    pub(super) lines: Lines,
    pub(super) comments: Vec<(Position, String)>,
    pub(super) tokens: Option<Box<Tokens>>,
    pub(super) stop: Option<Stop>,
    pub(super) warnings: Vec<Error>,
    errors: Vec<Error>,
    /// How deep the current text is in macros and included files.
    depth: u32,
    pub(super) budget: Budget,
    /// How many `.option push` are still open.
    pub(super) pushed_options: u32,
    has_met_preprocessor_directive: bool,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(arena: &'a Bump, options: &'a Options, purpose: Purpose) -> Self {
        let mut assembler = Self {
            arena,
            options,
            purpose,
            cursor: Cursor::default(),
            sources: Sources::default(),
            module: Module::new(),
            sections: Sections::default(),
            chunks: Chunks::default(),
            symbols: Symbols::default(),
            nodes: Vec::new(),
            fixups: Vec::new(),
            assumptions: Vec::new(),
            macros: Macros::default(),
            conditionals: Vec::new(),
            frames: Frames::default(),
            lines: Lines::default(),
            comments: Vec::new(),
            tokens: None,
            stop: None,
            warnings: Vec::new(),
            errors: Vec::new(),
            depth: 0,
            budget: Budget::default(),
            pushed_options: 0,
            has_met_preprocessor_directive: false,
        };
        assembler.enter_standard_section(".text", 0);
        assembler
    }

    pub(super) fn file(mut self, name: &'a str, source: &'a [u8]) -> Outcome {
        self.budget = Budget::new(source.len());
        for (symbol, value) in &self.options.defines {
            self.read(
                "<command line>",
                self.arena.alloc_str(&format!(".set {symbol}, {value}")).as_bytes(),
            );
        }
        self.read(name, source);
        if self.stop != Some(Stop::Fatal) {
            self.finish();
        }
        let Self { sources, module, mut errors, warnings, .. } = self;
        if self.purpose == Purpose::Words {
            errors.extend(warnings);
            return Outcome { module, errors, warnings: Vec::new() };
        }
        Outcome { module, errors: sources.locate(errors), warnings: sources.locate(warnings) }
    }

    fn read(&mut self, name: &'a str, text: &'a [u8]) {
        if let Err(error) =
            self.sources.add(text, Origin::File(name)).and_then(|cursor| self.run(cursor))
        {
            self.report(error);
        }
    }

    fn finish(&mut self) {
        self.check_frames_closed();
        self.check_file_numbers();
        self.define_section_names();
        if let Err(error) = self.lay_out() {
            return self.report(error);
        }
        self.export_symbols();
        self.apply_fixups();
        // Go makes its own tables.
        if self.purpose != Purpose::Conversion {
            self.write_frames()
                .and_then(|()| self.write_lines())
                .unwrap_or_else(|error| self.report(error));
        }
        self.sort_relocations();
        // Some users of an expression pass over its errors.
        self.budget.check_steps().unwrap_or_else(|error| self.report(error));
    }

    /// Reads the statements of `cursor`, and then goes on where it was.
    pub(super) fn run(&mut self, cursor: Cursor<'a>) -> Result<()> {
        if self.depth > MAX_DEPTH {
            let error = error!(
                Limit,
                "macros, repetitions and included files nest more than {MAX_DEPTH} deep"
            );
            return Err(error.with_help("does one of them contain itself?"));
        }
        self.check_records()?;
        let outer = core::mem::replace(&mut self.cursor, cursor);
        let outer_conditionals = core::mem::take(&mut self.conditionals);
        self.depth += 1;
        let first = self.cursor;
        self.cursor.skip_blanks();
        self.keep_comments(first, self.chunks.position());
        while !self.cursor.is_at_end() && self.stop.is_none() {
            self.step();
            self.fast_lane();
        }
        if let Some(open) = core::mem::replace(&mut self.conditionals, outer_conditionals)
            .first()
            .filter(|_| self.stop.is_none())
        {
            self.report(open.unclosed());
        }
        self.cursor = outer;
        self.depth -= 1;
        Ok(())
    }

    #[inline]
    fn step(&mut self) {
        let start = self.cursor;
        let position = self.chunks.position();
        let outcome = self.statement().and_then(|()| {
            if self.cursor.is_at_end_of_statement() {
                Ok(())
            } else {
                Err(self.cursor.expected("the end of the statement"))
            }
        });
        if let Err(error) = outcome {
            self.cursor.skip_statement();
            self.report(error.at(self.cursor.since(start.place())));
        }
        self.cursor.next_statement();
        self.keep_comments(start, position);
    }

    #[inline]
    fn statement(&mut self) -> Result<()> {
        loop {
            self.tick()?;
            let start = self.cursor.place();
            let mut name = self.cursor.word();
            if name.is_empty() && self.cursor.is_at_end_of_statement() {
                self.notice_preprocessor_directive();
                return Ok(());
            }
            let is_quoted = name.is_empty() && self.cursor.peek() == b'"';
            if is_quoted {
                name = self.name()?;
            }
            match self.cursor.peek() {
                _ if name.is_empty() => {
                    return Err(self.cursor.expected("a label, a directive or an instruction"));
                }
                b':' => {
                    self.cursor.advance(1);
                    self.label(name, is_quoted, start).unwrap_or_else(|error| {
                        self.report(error.at(start as usize..start as usize + name.len()))
                    });
                }
                b'=' if !is_quoted && name[0].is_ascii_digit() => {
                    return Err(error!(Syntax, "a symbol's name cannot start with a digit"));
                }
                b'=' => return self.assignment(name, start),
                _ if is_quoted => return Err(self.cursor.expected("`:` or `=`")),
                _ if !self.macros.is_empty() && self.try_macro(name, start)? => return Ok(()),
                _ if name[0] == b'.' => return self.directive(name, start),
                _ => return self.instruction(name, start),
            }
        }
    }

    /// Assemblers pass over `#if` and its kin, and so take both arms. One message in a file is enough.
    fn notice_preprocessor_directive(&mut self) {
        if !self.has_met_preprocessor_directive
            && let Some(name) = preprocessor::directive_name(self.cursor.rest())
            && self.cursor.is_first_on_line()
        {
            self.has_met_preprocessor_directive = true;
            let place = self.cursor.place() as usize;
            let error = preprocessor::not_preprocessed(name).at(place..place + 1);
            // A conversion has no way to return a warning.
            if self.purpose == Purpose::Conversion { self.report(error) } else { self.warn(error) }
        }
    }

    /// A symbol's name, plain or quoted.
    pub(super) fn name(&mut self) -> Result<&'a [u8]> {
        let (before, name) = match self.cursor.peek() {
            b'"' => (self.cursor, &*self.arena.alloc_slice_copy(&self.cursor.string()?)),
            b'0'..=b'9' => (self.cursor, &[][..]),
            _ => (self.cursor, self.cursor.word()),
        };
        if name.is_empty() { Err(before.expected("a symbol")) } else { Ok(name) }
    }

    /// A string that must be UTF-8, and that a NUL cannot cut short.
    pub(super) fn text(&mut self) -> Result<&'a str> {
        let start = self.cursor.place();
        let bytes = self.cursor.string()?;
        Ok(self.arena.alloc_str(utf8(&bytes).map_err(|error| error.at(self.cursor.since(start)))?))
    }

    /// A piece of a statement, with a blank for each comment in it and none at its ends.
    pub(super) fn without_comments(&self, text: &'a [u8]) -> &'a [u8] {
        if !text.contains(&b'*') {
            return text;
        }
        let mut kept = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let len = match block_comment_len(rest) {
                Some(len) => {
                    kept.push(b' ');
                    len
                }
                None => {
                    let len = Cursor::token_len(rest);
                    kept.extend_from_slice(&rest[..len]);
                    len
                }
            };
            rest = &rest[len..];
        }
        self.arena.alloc_slice_copy(kept.trim_ascii())
    }

    #[cold]
    pub(super) fn report(&mut self, error: Error) {
        if self.stop == Some(Stop::Fatal) {
            return;
        }
        let is_fatal = error.kind() == ErrorKind::Limit;
        self.errors.push(error);
        if self.errors.len() == MAX_ERRORS {
            self.errors.push(error!(Limit, "stopping after {MAX_ERRORS} errors"));
        }
        if is_fatal || self.errors.len() > MAX_ERRORS {
            self.stop = Some(Stop::Fatal);
        }
    }

    pub(super) fn warn(&mut self, warning: Error) {
        if self.warnings.len() < MAX_ERRORS {
            self.warnings.push(warning);
        }
    }
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| {
        error!(Syntax, "the name `{}` has a NUL or is not UTF-8", crate::text::excerpt(bytes))
    })
}
