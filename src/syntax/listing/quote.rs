//! Names and strings, as assembly must spell them.

use alloc::format;
use alloc::string::String;
use core::fmt::Write;

/// Whether a name needs no quotes.
pub(crate) fn is_plain(name: &str) -> bool {
    let is_start = |byte: &u8| byte.is_ascii_alphabetic() || b"_.".contains(byte);
    let [first, rest @ ..] = name.as_bytes() else { return false };
    let looks_like_a_number = *first == b'.' && rest.first().is_none_or(u8::is_ascii_digit);
    is_start(first)
        && rest.iter().all(|byte| is_start(byte) || byte.is_ascii_digit() || *byte == b'$')
        && !looks_like_a_number
}

pub(crate) fn quoted(name: &str) -> String {
    if is_plain(name) { name.into() } else { format!("\"{}\"", escaped(name.as_bytes())) }
}

pub(super) fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for c in String::from_utf8_lossy(bytes).chars() {
        let _ = match c {
            '"' | '\\' => write!(text, "\\{c}"),
            '\n' => text.write_str("\\n"),
            '\t' => text.write_str("\\t"),
            _ if c.is_ascii_control() => write!(text, "\\{:03o}", c as u32),
            _ => text.write_char(c),
        };
    }
    text
}
