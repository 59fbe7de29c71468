//! What adapter and baseline files share: a version, comments, words, and patterns of mnemonics.

use alloc::vec::Vec;
use core::ops::Range;

use crate::error::{Result, error};
use crate::isa::Opcode;
use crate::text;

/// Of both formats.
pub(super) const VERSION: &str = "1";

/// A word of a line, and where it is in the file.
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) span: Range<usize>,
}

/// Calls `take` on the words of each line after the version's.
pub(super) fn read<'a>(
    source: &'a [u8],
    mut take: impl FnMut(&[Word<'a>]) -> Result<()>,
) -> Result<()> {
    text::check(source)?;
    let mut at = text::start(source);
    let mut has_version = false;
    for line in source[at..].split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
        let outcome = words(line, at).and_then(|words| match (&words[..], has_version) {
            ([], _) => Ok(()),
            (words, true) => take(words).map_err(|error| error.at(words[0].span.clone())),
            (words, false) => version(words).map(|()| has_version = true),
        });
        outcome.map_err(|error| text::locate(error, source))?;
        at += line.len();
    }
    if has_version {
        Ok(())
    } else {
        Err(error!(Syntax, "the file has no line `version {VERSION}`"))
    }
}

/// A comment may be in any encoding.
fn words(line: &[u8], mut at: usize) -> Result<Vec<Word<'_>>> {
    let mut words = Vec::new();
    for bytes in
        line.split(|&byte| byte == b'#').next().unwrap_or_default().split(u8::is_ascii_whitespace)
    {
        let span = at..at + bytes.len();
        at = span.end + 1;
        let text = core::str::from_utf8(bytes)
            .map_err(|_| error!(Syntax, "this is not UTF-8").at(span.clone()))?;
        words.extend((!text.is_empty()).then_some(Word { text, span }));
    }
    Ok(words)
}

fn version(words: &[Word<'_>]) -> Result<()> {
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
        let fitting = Opcode::all().filter(|opcode| wildcard.matches(opcode.mnemonic()));
        if fitting.map(|opcode| chosen[opcode.index()] = true).count() == 0 {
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
