//! The texts that one run reads, and the way from a place in them back to a file and line.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::cursor::Cursor;
use super::diagnostics::Place;
use super::preprocessor::line_marker;
use crate::error::{Error, Result, error};
use crate::text::limits::MAX_TEXT;

/// A file's text or an expansion.
struct Text<'a> {
    /// The place of its first byte.
    base: Place,
    text: &'a [u8],
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    File(&'a str),
    /// A copy of the text at `body`, line for line, made by the statement at `call`.
    Expansion {
        body: Place,
        call: Place,
    },
}

#[derive(Default)]
pub(super) struct Sources<'a> {
    texts: Vec<Text<'a>>,
    end: Place,
}

/// What is known of the line that holds a byte of a source.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// The offset of that byte.
    at: usize,
    start: usize,
    number: u32,
    /// From the last `# 12 "file"` of the C preprocessor.
    file: Option<&'a str>,
}

impl<'a> Sources<'a> {
    pub(super) fn add(&mut self, text: &'a [u8], origin: Origin<'a>) -> Result<Cursor<'a>> {
        let base = self.end;
        if base as usize + text.len() > MAX_TEXT {
            return Err(error!(
                Limit,
                "the text, with all that it includes and expands, is longer than 2 GiB"
            ));
        }
        // One more, so that the place after its last byte is its own.
        self.end += text.len() as Place + 1;
        self.texts.push(Text { base, text, origin });
        Ok(Cursor::new(text, base))
    }

    fn index_of(&self, place: Place) -> usize {
        self.texts.partition_point(|source| source.base <= place).saturating_sub(1)
    }

    /// The file whose text `place` is, or is a copy of.
    pub(super) fn file_of(&self, mut place: Place) -> &'a str {
        loop {
            match self.texts[self.index_of(place)].origin {
                Origin::File(name) => return name,
                Origin::Expansion { body, .. } => place = body,
            }
        }
    }

    /// The place in a file of the statement that, perhaps through macros, leads to `place`.
    fn outermost(&self, mut place: Place) -> Place {
        while let Origin::Expansion { call, .. } = self.texts[self.index_of(place)].origin {
            place = call;
        }
        place
    }

    /// Turns each error's span of places into a file, a line and a quote, and sorts the errors by them.
    pub(super) fn locate(&self, mut errors: Vec<Error>) -> Vec<Error> {
        errors.sort_by_cached_key(|error| {
            error.span().map_or(Place::MAX, |span| self.outermost(span.start as Place))
        });
        let mut locator = Locator { sources: self, checkpoints: hashbrown::HashMap::new() };
        errors.into_iter().map(|error| locator.locate(error)).collect()
    }
}

/// A line is noted about this often, so that finding one does not mean reading its file from the top.
const CHECKPOINT_BYTES: usize = 4096;

/// How much of a long line is quoted on either side of an error, each of which holds its own copy.
const CONTEXT_BYTES: usize = 500;

struct Locator<'s, 'a> {
    sources: &'s Sources<'a>,
    /// By index into `Sources::texts`: the line at every `CHECKPOINT_BYTES` of that text, as far as it is read.
    checkpoints: hashbrown::HashMap<usize, Vec<Line<'a>>>,
}

impl<'a> Locator<'_, 'a> {
    fn locate(&mut self, error: Error) -> Error {
        let Some(span) = error.span() else { return error };
        let place = span.start as Place;
        let index = self.sources.index_of(place);
        let source = &self.sources.texts[index];
        let offset = (place - source.base) as usize;
        let start = self.line(index, place).start.max(crate::text::start(source.text));
        let start = start.max(offset.saturating_sub(CONTEXT_BYTES));
        let near = &source.text[start..source.text.len().min(offset + CONTEXT_BYTES)];
        let len = (0..near.len()).find(|&at| ends_line(&source.text[start + at..]));
        let text = &near[..len.unwrap_or(near.len())];
        let [from, to] = [span.start, span.end]
            .map(|at| at.saturating_sub(source.base as usize + start).min(text.len()));
        let (file, line) = self.file_and_line(place);
        let error = error.quoting(file, line, text, from..to);
        let call = self.sources.outermost(place);
        if call == place {
            return error;
        }
        let (file, line) = self.file_and_line(call);
        let help = error.help().map_or(String::new(), |help| format!("{help}; "));
        error.with_help(format!("{help}this is expanded from {file}:{line}"))
    }

    fn file_and_line(&mut self, mut place: Place) -> (&'a str, u32) {
        let mut lines_below = 0_u32;
        loop {
            let index = self.sources.index_of(place);
            let line = self.line(index, place);
            match self.sources.texts[index].origin {
                Origin::File(name) => {
                    return (line.file.unwrap_or(name), line.number.saturating_add(lines_below));
                }
                Origin::Expansion { body, .. } => {
                    place = body;
                    lines_below = lines_below.saturating_add(line.number.saturating_sub(1));
                }
            }
        }
    }

    fn line(&mut self, index: usize, place: Place) -> Line<'a> {
        let Text { base, text, origin } = self.sources.texts[index];
        let first = Line { at: 0, start: 0, number: 1, file: None };
        let checkpoints = self.checkpoints.entry(index).or_insert_with(|| alloc::vec![first]);
        let offset = (place - base) as usize;
        let mut line = checkpoints[(offset / CHECKPOINT_BYTES).min(checkpoints.len() - 1)];
        while line.at < offset {
            if ends_line(&text[line.at..]) {
                line.number = line.number.saturating_add(1);
                // GCC also marks inline assembly so, with the line of the C statement, and never
                // marks the way back.
                if let Origin::File(_) = origin
                    && let Some((number, file)) = line_marker(&text[line.start..line.at])
                    && !file.is_empty()
                    && !file.ends_with(".c")
                {
                    line.number = number;
                    line.file = Some(file);
                }
                line.start = line.at + 1;
            }
            line.at += 1;
            if line.at == checkpoints.len() * CHECKPOINT_BYTES {
                checkpoints.push(line);
            }
        }
        line
    }
}

/// A carriage return ends a line only if no newline follows it.
fn ends_line(rest: &[u8]) -> bool {
    rest.starts_with(b"\n") || rest.starts_with(b"\r") && !rest.starts_with(b"\r\n")
}
