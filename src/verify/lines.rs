//! What adapter and baseline files share: a version, comments, words, and patterns of mnemonics.

use alloc::vec::Vec;
use core::ops::Range;

use crate::error::{Result, error};
use crate::isa::Opcode;
use crate::text::{self, Scanner};

/// The version of both the adapter's and the baseline's format.
pub(super) const VERSION: &str = "1";

/// A word of a line, and where it is in the file.
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) span: Range<usize>,
}

/// Calls `take` on the words of each line after the version's.
pub(super) fn read<'a>(
    source: &'a [u8],
    take: impl FnMut(&[Word<'a>]) -> Result<()>,
) -> Result<()> {
    text::check(source)?;
    read_lines(Scanner::new(source), take).map_err(|error| text::locate(error, source))
}

fn read_lines<'a>(
    mut scanner: Scanner<'a>,
    mut take: impl FnMut(&[Word<'a>]) -> Result<()>,
) -> Result<()> {
    let mut has_version = false;
    while !scanner.is_at_end() {
        let words = take_words(&mut scanner)?;
        let Some(first) = words.first() else { continue };
        if has_version {
            take(&words).map_err(|error| error.at(first.span.clone()))?;
        } else {
            check_version(&words)?;
            has_version = true;
        }
    }
    if !has_version {
        return Err(error!(Syntax, "the file has no line `version {VERSION}`"));
    }
    Ok(())
}

/// Takes a line, and returns its words. A comment after them may be in any encoding.
fn take_words<'a>(scanner: &mut Scanner<'a>) -> Result<Vec<Word<'a>>> {
    let is_line_end = |byte| byte == b'\n' || byte == b'\r';
    let mut words = Vec::new();
    loop {
        scanner.take_while(|byte| byte.is_ascii_whitespace() && !is_line_end(byte));
        let start = scanner.offset();
        let bytes = scanner.take_while(|byte| !byte.is_ascii_whitespace() && byte != b'#');
        if bytes.is_empty() {
            break;
        }
        let span = start..scanner.offset();
        let Ok(text) = str::from_utf8(bytes) else {
            return Err(error!(Syntax, "this is not UTF-8").at(span));
        };
        words.push(Word { text, span });
    }
    scanner.take_line();
    scanner.take_while(is_line_end);
    Ok(words)
}

fn check_version(words: &[Word<'_>]) -> Result<()> {
    match words {
        [Word { text: "version", .. }, Word { text: VERSION, .. }] => Ok(()),
        [Word { text: "version", .. }, other] => {
            Err(error!(Unsupported, "this loongasm reads only version {VERSION}")
                .at(other.span.clone()))
        }
        _ => Err(error!(Syntax, "the file must start with `version {VERSION}`")
            .at(words[0].span.clone())),
    }
}

/// The opcodes whose mnemonics fit a list of patterns, such as `amcas*,ll.?`, in either letter case.
/// Each pattern must fit some.
pub fn opcodes_matching(patterns: &str) -> Result<Vec<Opcode>> {
    let mut chosen = alloc::vec![false; Opcode::all().len()];
    for pattern in patterns.split(',').map(str::to_ascii_lowercase) {
        let wildcard = wildmatch::WildMatch::new(&pattern);
        let mut fits_any = false;
        for opcode in Opcode::all().filter(|opcode| wildcard.matches(opcode.mnemonic())) {
            chosen[opcode.index()] = true;
            fits_any = true;
        }
        if !fits_any {
            return Err(crate::syntax::unknown_mnemonic(
                pattern.as_bytes(),
                Opcode::all().map(Opcode::mnemonic),
            ));
        }
    }
    Ok(Opcode::all().filter(|opcode| chosen[opcode.index()]).collect())
}

impl Word<'_> {
    pub(super) fn opcodes(&self) -> Result<Vec<Opcode>> {
        opcodes_matching(self.text).map_err(|error| error.at(self.span.clone()))
    }
}
