//! Finds the comments in a piece of text.

use alloc::string::String;
use alloc::vec::Vec;

use super::cursor::token_len;
use super::preprocessor::line_marker;
use crate::text::Scanner;

/// Leads a comment that has a line to itself, rather than following an instruction.
pub(in crate::syntax) const OWN_LINE: &str = "\n";

pub(super) enum Piece<'a> {
    /// Without the marks that make it one.
    Comment(&'a [u8]),
    /// A byte, a string or a character constant.
    Code(&'a [u8]),
}

/// Cuts `text` into comments and the code between them. The preprocessor's line markers are neither.
pub(super) fn pieces(text: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    let mut scanner = Scanner::starting_at(text, 0);
    core::iter::from_fn(move || {
        let rest = scanner.rest();
        Some(match rest {
            [] => return None,
            [b'#', ..] => match scanner.take_line() {
                line if line_marker(line).is_some() => Piece::Code(b""),
                line => Piece::Comment(&line["#".len()..]),
            },
            [b'/', b'/', ..] => Piece::Comment(&scanner.take_line()["//".len()..]),
            [b'/', b'*', unclosed @ ..] => match scanner.take_block_comment() {
                Some(comment) => Piece::Comment(&comment["/*".len()..comment.len() - "*/".len()]),
                None => {
                    scanner.advance(rest.len());
                    Piece::Comment(unclosed)
                }
            },
            _ => {
                let token = &rest[..token_len(rest)];
                scanner.advance(token.len());
                Piece::Code(token)
            }
        })
    })
}

/// A part of a statement, with a blank for each comment in it.
pub(super) fn blanked(text: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    for piece in pieces(text) {
        match piece {
            Piece::Comment(_) => kept.push(b' '),
            Piece::Code(code) => kept.extend_from_slice(code),
        }
    }
    kept
}

/// A line of a comment as either syntax can hold it. Go's reader refuses some control characters, and to
/// ours a carriage return ends the comment.
pub(super) fn printable(line: &str) -> String {
    let is_unsafe = |c: char| c.is_control() && c != '\t' || c == '\u{feff}';
    line.trim_end().replace(is_unsafe, " ")
}
