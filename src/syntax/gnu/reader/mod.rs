//! The loop over statements. It decides which text is read, and leaves operands to the parser.

mod alternate;
mod conditional;
mod control;
mod include;
mod macros;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use bumpalo::Bump;
use hashbrown::HashMap;

use super::builder::Builder;
use super::builder::fragments::Position;
use super::comments::{self, OWN_LINE, Piece};
use super::cursor::Cursor;
use super::diagnostics::{Diagnostics, Place, at, span};
use super::parser::{Operation, Parser};
use super::sources::{Origin, Sources};
use super::word::Word;
use super::word_map::WordMap;
use super::{Purpose, preprocessor};
use crate::error::{Error, Result, error};
use crate::isa::Feature;
use crate::syntax::options::{GnuOption, Options};
use crate::syntax::unknown_mnemonic;
use crate::text;
use crate::text::limits::MAX_DEPTH;
use conditional::Conditional;
use control::{CONTROLS, Control};
use macros::Macros;

pub(super) struct Reader<'a> {
    parser: Parser<'a>,
    options: &'a Options,
    keeps_comments: bool,
    sources: Sources<'a>,
    /// What each word that has started a statement stands for, as it was spelled.
    keywords: WordMap<'a, Keyword>,
    /// By a keyword in lower case: its spellings in `keywords`.
    spellings: HashMap<Vec<u8>, Vec<Word<'a>>>,
    macros: Macros<'a>,
    /// The conditionals that are open in the current text.
    conditionals: Vec<Conditional>,
    /// How deep the current text is in macros and included files.
    depth: u32,
    stop: Option<Stop>,
    has_met_preprocessor_directive: bool,
}

#[derive(Clone, Copy)]
enum Keyword {
    Operation(Operation),
    Control(Control),
    /// Holds an index into the macros.
    Macro(u32),
}

/// Why the loop over statements ends early.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// `.exitm`
    Macro,
    /// `.end`, or a fatal error.
    File,
}

impl<'a> Reader<'a> {
    /// Reads the file `name`, after the symbols that `options` define.
    pub(super) fn read(
        arena: &'a Bump,
        name: &'a str,
        source: &'a [u8],
        options: &'a Options,
        purpose: Purpose,
    ) -> (Builder<'a>, Diagnostics, Sources<'a>) {
        let mut builder = Builder::new(source.len());
        builder.symbols.keeps_locals = options.has(GnuOption::KeepLocals);
        builder.address_size = if options.cpu.has(Feature::La64) { 8 } else { 4 };
        let mut reader = Self {
            parser: Parser::new(arena, builder, options),
            options,
            keeps_comments: purpose != Purpose::Object,
            sources: Sources::default(),
            keywords: WordMap::default(),
            spellings: HashMap::new(),
            macros: Macros::default(),
            conditionals: Vec::new(),
            depth: 0,
            stop: None,
            has_met_preprocessor_directive: false,
        };
        reader.macros.is_alternate = options.has(GnuOption::Alternate);
        let definitions = options.defines.iter().map(|(symbol, value)| {
            ("<command line>", arena.alloc_str(&format!(".set {symbol}, {value}")).as_bytes())
        });
        for (name, text) in definitions.chain([(name, source)]) {
            if let Err(error) = reader.read_file(name, text) {
                reader.report(error);
            }
        }
        if let Err(error) = reader.parser.finish(name) {
            reader.report(error);
        }
        (reader.parser.builder, reader.parser.diagnostics, reader.sources)
    }

    fn read_file(&mut self, name: &'a str, text: &'a [u8]) -> Result<()> {
        let cursor = self.sources.add(text, Origin::File(name))?;
        self.read_text(cursor)
    }

    /// Reads the statements of `text`, and then goes on where it was.
    fn read_text(&mut self, text: Cursor<'a>) -> Result<()> {
        if self.depth > MAX_DEPTH {
            return Err(error!(
                Limit,
                "macros, repetitions and included files nest more than {MAX_DEPTH} deep"
            )
            .with_help("does one of them contain itself?"));
        }
        self.parser.builder.check_size()?;
        let outer_cursor = core::mem::replace(&mut self.parser.cursor, text);
        let outer_conditionals = core::mem::take(&mut self.conditionals);
        self.depth += 1;
        self.statements();
        if let Some(unclosed) = self.conditionals.first()
            && self.stop.is_none()
        {
            self.report(unclosed.unclosed());
        }
        self.depth -= 1;
        self.conditionals = outer_conditionals;
        self.parser.cursor = outer_cursor;
        Ok(())
    }

    #[inline(never)]
    fn statements(&mut self) {
        let mut start = self.parser.cursor.place();
        let mut position = self.parser.builder.fragments.position();
        self.parser.cursor.skip_blanks();
        loop {
            if self.keeps_comments {
                self.keep_comments(start, position);
                position = self.parser.builder.fragments.position();
            }
            if self.parser.cursor.is_at_end() || self.stop.is_some() {
                return;
            }
            start = self.parser.cursor.place();
            match self.statement() {
                Ok(()) if self.parser.cursor.eat_newline() => continue,
                Ok(()) if self.parser.cursor.is_at_end_of_statement() => {}
                outcome => self.recover(outcome, start),
            }
            self.parser.cursor.next_statement();
        }
    }

    /// Reports the statement at `start`, which has failed or has not ended, and goes to its end.
    #[cold]
    fn recover(&mut self, outcome: Result<()>, start: Place) {
        if let Err(error) = outcome.and_then(|()| self.parser.cursor.expect_end("statement")) {
            self.parser.cursor.skip_statement();
            self.report(error.at(self.parser.cursor.since(start)));
        }
    }

    /// Any labels, and then an assignment, a directive, an instruction or nothing.
    #[inline(always)]
    fn statement(&mut self) -> Result<()> {
        loop {
            self.parser.builder.tick()?;
            let start = self.parser.cursor.place();
            let mut name = self.parser.cursor.word();
            let is_bare = !name.text.is_empty();
            if !is_bare {
                match self.quoted_name()? {
                    Some(quoted) => name = quoted,
                    None => return Ok(()),
                }
            }
            let is_numbered = || is_bare && name.text[0].is_ascii_digit();
            match self.parser.cursor.peek() {
                b':' => self.label(name, is_numbered(), start),
                b'=' if is_numbered() => {
                    return Err(error!(Syntax, "a symbol's name cannot start with a digit"));
                }
                b'=' => {
                    self.parser.cursor.advance(1);
                    return self.parser.assignment(name, start);
                }
                _ if is_bare => return self.operation(name, start),
                _ => return Err(self.parser.cursor.expected("`:` or `=`")),
            }
            if self.parser.cursor.peek() == b'\n' {
                return Ok(());
            }
        }
    }

    /// The name that starts a statement without being a word. `None` if the statement is empty.
    #[inline(never)]
    fn quoted_name(&mut self) -> Result<Option<Word<'a>>> {
        let cursor = &self.parser.cursor;
        if cursor.is_at_end_of_statement() {
            self.notice_preprocessor_directive();
            return Ok(None);
        }
        if cursor.peek() != b'"' {
            return Err(cursor.expected("a label, a directive or an instruction"));
        }
        self.parser.name().map(Some)
    }

    /// From the colon on. What follows a faulty label is still read.
    #[inline(always)]
    fn label(&mut self, name: Word<'a>, is_numbered: bool, start: Place) {
        self.parser.cursor.advance(1);
        let outcome = if is_numbered {
            self.parser.numbered_label(name.text, start)
        } else {
            self.parser.label(name, start)
        };
        if let Err(error) = outcome {
            self.report(error.at(span(start, name.text.len())));
        }
    }

    #[inline(always)]
    fn operation(&mut self, name: Word<'a>, start: Place) -> Result<()> {
        match self.keywords.get(name).or_else(|| self.learn_keyword(name)) {
            Some(Keyword::Operation(operation)) => self.parser.operands(operation, start),
            Some(Keyword::Control(control)) => self.control(control, start),
            Some(Keyword::Macro(index)) => self.call_macro(index, start),
            None => Err(unknown_keyword(name.text).at(span(start, name.text.len()))),
        }
    }

    /// What `spelling` stands for, in either letter case. A macro hides anything else of its name.
    #[cold]
    fn learn_keyword(&mut self, spelling: Word<'a>) -> Option<Keyword> {
        let name = spelling.text.to_ascii_lowercase();
        let keyword = (self.macros.named(&name).map(Keyword::Macro))
            .or_else(|| Operation::named(&name).map(Keyword::Operation))
            .or_else(|| Control::named(&name).map(Keyword::Control))?;
        self.keywords.insert(spelling, keyword);
        self.spellings.entry(name).or_default().push(spelling);
        Some(keyword)
    }

    /// Reads the operands of a directive whose name is at `start`.
    #[inline(never)]
    fn control(&mut self, control: Control, start: Place) -> Result<()> {
        match control {
            Control::If(test) => self.conditional(test, true, start),
            Control::Unless(test) => self.conditional(test, false, start),
            Control::ElseIf | Control::Else => self.end_taken_branch(control),
            Control::EndIf => self.end_conditional(),
            Control::Macro => self.define_macro(start),
            Control::ExitMacro => self.exit_macro(),
            Control::PurgeMacro => self.purge_macro(),
            Control::Alternate(is_on) => {
                self.macros.is_alternate = is_on;
                Ok(())
            }
            Control::Repeat => self.repeat(start),
            Control::ForEachValue => self.for_each(start, false),
            Control::ForEachCharacter => self.for_each(start, true),
            Control::EndMacro | Control::EndRepeat => Err(error!(Syntax, "this ends nothing")),
            Control::Include => self.include(),
            Control::IncludeBytes => self.include_bytes(),
            Control::End => {
                self.stop = Some(Stop::File);
                Ok(())
            }
        }
    }

    /// The text from `start` to the cursor, with a blank for each comment in it and none at its ends.
    fn bare_text_since(&self, start: Place) -> &'a [u8] {
        let text = self.parser.cursor.text_since(start);
        if !text.contains(&b'*') {
            return text;
        }
        self.parser.arena.alloc_slice_copy(comments::blanked(text).trim_ascii())
    }

    fn rest_of_statement(&mut self) -> &'a [u8] {
        let start = self.parser.cursor.place();
        self.parser.cursor.skip_statement();
        self.bare_text_since(start)
    }

    /// Assemblers pass over `#if` and its kin, and so take both arms. One message in a file is enough.
    fn notice_preprocessor_directive(&mut self) {
        let cursor = &self.parser.cursor;
        if !self.has_met_preprocessor_directive
            && let Some(name) = preprocessor::directive_name(cursor.rest())
            && cursor.is_first_on_line()
        {
            self.has_met_preprocessor_directive = true;
            let error = at(preprocessor::not_preprocessed(name), cursor.place());
            // Comments are kept for a conversion, which has no way to return a warning.
            if self.keeps_comments {
                self.report(error)
            } else {
                self.parser.diagnostics.warn(error)
            }
        }
    }

    /// Notes the comments of the statement that has just been read. It began at `start` in the text, and
    /// at `position` in the output.
    #[cold]
    fn keep_comments(&mut self, start: Place, mut position: Position) {
        let statement = self.parser.cursor.back_at(start);
        // A repetition has read its body, comments and all, by now: look only at the first line.
        let mut first_line = statement.up_to(self.parser.cursor.place());
        first_line.skip_blanks();
        first_line.skip_statement();
        first_line.next_statement();
        let builder = &mut self.parser.builder;
        let next = builder.fragments.position();
        for piece in comments::pieces(statement.up_to(first_line.place()).rest()) {
            let comment = match piece {
                Piece::Comment(comment) => String::from_utf8_lossy(comment),
                Piece::Code(b"\n" | b"\r") => {
                    position = next;
                    continue;
                }
                Piece::Code(_) => continue,
            };
            let mark = if position == next { OWN_LINE } else { "" };
            for line in comment.lines() {
                builder.comments.push((position, format!("{mark}{}", comments::printable(line))));
                if let Err(error) = builder.tick() {
                    return self.report(error.at(self.parser.cursor.since(start)));
                }
            }
        }
    }

    #[cold]
    fn report(&mut self, error: Error) {
        self.parser.diagnostics.report(error);
        if self.parser.diagnostics.is_fatal {
            self.stop = Some(Stop::File);
        }
    }
}

#[cold]
fn unknown_keyword(name: &[u8]) -> Error {
    if !name.starts_with(b".") {
        return unknown_mnemonic(name, Operation::mnemonics());
    }
    let known = Operation::directive_names().chain(CONTROLS.iter().map(|&(name, _)| name));
    let error = error!(Syntax, "unknown directive `{}`", text::excerpt(name));
    match unknown_mnemonic(name, known).help() {
        Some(nearest) => error.with_help(nearest),
        None => error,
    }
}
