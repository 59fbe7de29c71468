//! Keeps a file's comments, for conversion.

use alloc::format;
use alloc::string::String;

use super::assembler::{Assembler, Purpose};
use super::chunk::Position;
use super::cursor::Cursor;
use super::preprocessor::line_marker;

/// Leads a comment that has a line to itself, rather than following an instruction.
pub(in crate::syntax) const OWN_LINE: &str = "\n";

impl<'a> Assembler<'a> {
    /// Notes the comments from `start` to the cursor: those of one statement, which began at `position`.
    #[inline]
    pub(super) fn keep_comments(&mut self, start: Cursor<'a>, position: Position) {
        if self.purpose == Purpose::Conversion {
            self.collect_comments(start, position);
        }
    }

    #[cold]
    fn collect_comments(&mut self, start: Cursor<'a>, position: Position) {
        // A repetition has read its body, comments and all, by now: look only at the first line.
        let mut first = start.up_to(self.cursor.place());
        first.skip_blanks();
        first.skip_statement();
        first.next_statement();
        let mut rest = start.up_to(first.place()).rest();
        let mut position = position;
        let next = self.chunks.position();
        while let [byte, after @ ..] = rest {
            let line_end =
                |text: &[u8]| text.iter().take_while(|byte| !b"\r\n".contains(byte)).count();
            let (comment, len) = match (byte, after) {
                (b'#', _) if line_marker(&rest[..line_end(rest)]).is_some() => {
                    (None, line_end(rest))
                }
                (b'#', _) => (Some(&after[..line_end(after)]), line_end(rest)),
                (b'/', [b'/', text @ ..]) => (Some(&text[..line_end(text)]), line_end(rest)),
                (b'/', [b'*', text @ ..]) => {
                    let len = text.windows(2).position(|pair| pair == b"*/").unwrap_or(text.len());
                    (Some(&text[..len]), len + 4)
                }
                (b'"' | b'\'', _) => (None, Cursor::token_len(rest)),
                _ => (None, 1),
            };
            if matches!(byte, b'\n' | b'\r') {
                position = next;
            }
            let mark = if position == next { OWN_LINE } else { "" };
            let text = comment.map(String::from_utf8_lossy).unwrap_or_default();
            for line in text.lines() {
                // Go's reader refuses some of these, and to ours a carriage return ends the comment.
                let is_unsafe = |c: char| c.is_control() && c != '\t' || c == '\u{feff}';
                let line = line.trim_end().replace(is_unsafe, " ");
                self.comments.push((position, format!("{mark}{line}")));
                if let Err(error) = self.tick() {
                    return self.report(error.at(self.cursor.since(start.place())));
                }
            }
            rest = rest.get(len..).unwrap_or_default();
        }
    }
}
