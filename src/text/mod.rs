//! What every reader of text shares: a scanner, how a file may begin, and where an error is.
//!
//! Readers work on bytes, so comments may be in any encoding.

pub(crate) mod limits;
pub(crate) mod run;
mod scanner;

use alloc::string::String;

pub(crate) use scanner::{ByteSet, Scanner};

use crate::error::{Error, Result, error};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Refuses a text that no reader takes.
pub(crate) fn check(source: &[u8]) -> Result<()> {
    match source {
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..0x80, 0, 1..0x80, 0, ..]
        | [0, 1..0x80, 0, 1..0x80, ..] => {
            Err(error!(Syntax, "the text is in UTF-16").with_help("save it as UTF-8").on_line(1))
        }
        _ if source.len() > limits::MAX_TEXT => Err(error!(Limit, "the text is longer than 2 GiB")),
        _ => Ok(()),
    }
}

/// Where the text proper starts.
pub(crate) fn start(source: &[u8]) -> usize {
    if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// Gives an error that has a span its line too.
pub(crate) fn locate(error: Error, source: &[u8]) -> Error {
    let Some(span) = error.span() else { return error };
    let newlines = source.iter().take(span.start).filter(|&&byte| byte == b'\n').count();
    error.on_line(newlines as u32 + 1)
}

/// The byte that two hex digits stand for.
pub(crate) fn hex_byte(digits: [u8; 2]) -> Option<u8> {
    let [high, low] = digits.map(|digit| char::from(digit).to_digit(16));
    Some((high? << 4 | low?) as u8)
}

/// A piece of the source, fit to stand in a message.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const MAX_BYTES: usize = 60;
    let mut excerpt = String::new();
    for c in String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_BYTES)]).chars() {
        // Invisible characters are the usual reason why something that looks right is refused.
        if c.is_ascii_graphic() || c == ' ' || c.is_alphanumeric() {
            excerpt.push(c);
        } else {
            excerpt.extend(c.escape_default());
        }
    }
    excerpt + if bytes.len() > MAX_BYTES { "…" } else { "" }
}
