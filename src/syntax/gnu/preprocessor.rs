//! Recognises what is meant for the C preprocessor, or comes from it. To an assembler both are comments.

use crate::error::{Error, error};

/// No path is longer than this, so a longer line need not be searched for one.
const MAX_MARKER: usize = 4200;

/// `# 12 "file" 1`, which says what the next line is. Returns the number and the file.
pub(super) fn line_marker(line: &[u8]) -> Option<(u32, &str)> {
    if line.len() > MAX_MARKER {
        return None;
    }
    let (number, rest) = str::from_utf8(line.strip_prefix(b"# ")?).ok()?.split_once(" \"")?;
    let (file, flags) = rest.rsplit_once('"')?;
    let are_flags = flags.trim().bytes().all(|byte| byte == b' ' || byte.is_ascii_digit());
    are_flags.then_some((number.parse().ok()?, file))
}

/// The name of the directive that starts `text`, unless the line reads better as prose, as
/// `# if it is free` and `# define the frame` do.
///
/// This asks whether a line looks meant for the preprocessor, and so spares what may be a comment. The
/// command's `has_directive` asks whether the preprocessor would obey a line, whatever was meant.
pub(in crate::syntax) fn directive_name(text: &[u8]) -> Option<&str> {
    let after_hash = text.strip_prefix(b"#")?;
    let rest = after_blanks(after_hash);
    // Every comment that has a line to itself comes here.
    if !matches!(rest.first()?, b'd' | b'e' | b'i' | b'u') {
        return None;
    }
    let len = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    let (name, operand) = rest.split_at(len);
    let touches_hash = rest.len() == after_hash.len();
    let is_directive = match (name, after_blanks(operand)) {
        (b"ifdef" | b"ifndef" | b"elif" | b"endif" | b"undef", _) => true,
        (b"include", [b'<' | b'"', ..]) => true,
        (b"define", [b'A'..=b'Z' | b'_', ..]) => true,
        (b"if" | b"else" | b"define" | b"include" | b"error", _) => touches_hash,
        _ => false,
    };
    if is_directive { str::from_utf8(name).ok() } else { None }
}

fn after_blanks(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| b" \t".contains(byte)).count()..]
}

pub(super) fn not_preprocessed(name: &str) -> Error {
    error!(Syntax, "`#{name}` is only a comment here, since this text is not preprocessed")
        .with_help("the command puts a file through the C preprocessor if its name ends in `.S`")
}
