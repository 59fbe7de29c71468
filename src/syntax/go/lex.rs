//! Lines, comments and the extent of tokens.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use crate::error::{Error, Result, error};
use crate::text::{ByteSet, Scanner};

/// Names hold `·`, `∕` and the letters of any script.
static WORD: ByteSet = ByteSet::alphanumeric_and(b"_").and_non_ascii();

/// A line to parse, and to quote in errors.
pub(super) struct Line {
    pub(super) file: Rc<str>,
    pub(super) number: u32,
    /// Its place among the lines of all files, in the order that they were read.
    pub(super) serial: usize,
    /// The line with its macros expanded, and with blanks for its comments.
    pub(super) text: Vec<u8>,
}

impl Line {
    /// Puts an error on this line: at its own span if it has one, or else at `span`.
    pub(super) fn blame(&self, error: Error, span: Range<usize>) -> Error {
        // Macros can make a line of any length, and each error holds a copy.
        const CONTEXT: usize = 500;
        let span = error.span().unwrap_or(span);
        let start = span.start.min(self.text.len());
        let from = start.saturating_sub(CONTEXT);
        let to = self.text.len().min(start + CONTEXT);
        let span = start - from..span.end.clamp(start, to) - from;
        error.quoting(&self.file, self.number, &self.text[from..to], span)
    }

    /// The span of the line, less its indentation.
    pub(super) fn whole(&self) -> Range<usize> {
        self.text.len() - self.text.trim_ascii_start().len()..self.text.len()
    }
}

/// The source up to the next newline that is outside a comment.
#[derive(Default)]
pub(super) struct RawLine<'a> {
    /// Where `code` starts: after the lines that hold nothing but the start of a comment.
    pub(super) start: usize,
    /// The line, with a blank for each byte of a comment.
    pub(super) code: Vec<u8>,
    /// The text inside each comment.
    pub(super) comments: Vec<&'a [u8]>,
    /// Where the next line starts.
    pub(super) end: usize,
    has_open_comment: bool,
}

impl RawLine<'_> {
    pub(super) fn check(&self) -> Result<()> {
        if self.has_open_comment { Err(error!(Syntax, "this comment has no `*/`")) } else { Ok(()) }
    }
}

/// A carriage return ends a line only by itself. Before a newline it is a blank.
fn is_at_end_of_line(scanner: &Scanner<'_>) -> bool {
    match scanner.peek() {
        None | Some(b'\n') => true,
        Some(b'\r') => scanner.peek_at(1) != Some(b'\n'),
        Some(_) => false,
    }
}

/// Reads the line that begins at the offset `start`.
pub(super) fn raw_line(source: &[u8], start: usize) -> RawLine<'_> {
    let mut line = RawLine { start, ..RawLine::default() };
    let mut scanner = Scanner::starting_at(source, start);
    let mut is_blank_so_far = true;
    while !is_at_end_of_line(&scanner) {
        let offset = scanner.offset();
        if scanner.eat(b"//") {
            line.comments.push(scanner.take_line());
        } else if let Some(comment) = scanner.take_block_comment() {
            line.comments.push(&comment["/*".len()..comment.len() - "*/".len()]);
            // Code that follows a comment of several lines belongs to the last of them.
            if is_blank_so_far && let Some(newline) = comment.iter().rposition(|&b| b == b'\n') {
                line.start = offset + newline + 1;
                line.code.clear();
            }
            line.code.resize(scanner.offset() - line.start, b' ');
        } else if scanner.eat(b"/*") {
            line.code.extend(b"/*");
            return RawLine { end: source.len(), has_open_comment: true, ..line };
        } else {
            let token = take_token(&mut scanner);
            line.code.extend(token);
            is_blank_so_far &= token[0].is_ascii_whitespace();
        }
    }
    line.code.truncate(line.code.trim_ascii_end().len());
    line.end = source.len().min(scanner.offset() + 1);
    line
}

pub(super) fn is_in_word(byte: u8) -> bool {
    WORD.contains(byte)
}

/// The length of the word, the quoted text or the one other byte that comes first. It takes an
/// iterator, since the macro expander keeps its text backwards.
pub(super) fn token_len(mut bytes: impl Iterator<Item = u8>) -> usize {
    match bytes.next() {
        None => 0,
        Some(quote @ (b'"' | b'\'')) => {
            let mut len = 1;
            let mut is_escaped = false;
            for byte in bytes.take_while(|&byte| byte != b'\n') {
                len += 1;
                if byte == quote && !is_escaped {
                    break;
                }
                is_escaped = byte == b'\\' && !is_escaped;
            }
            len
        }
        Some(byte) if is_in_word(byte) => 1 + bytes.take_while(|&byte| is_in_word(byte)).count(),
        Some(_) => 1,
    }
}

/// Takes the next token, which may be a blank. It is empty only at the end of the text.
pub(super) fn take_token<'a>(scanner: &mut Scanner<'a>) -> &'a [u8] {
    let rest = scanner.rest();
    let token = &rest[..token_len(rest.iter().copied())];
    scanner.advance(token.len());
    token
}
