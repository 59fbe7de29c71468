//! What `.altmacro` adds: parameters without a backslash, `LOCAL`, `%expression` and `<text>`.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Reader;
use crate::error::{Result, error};
use crate::syntax::gnu::word::IN_NAME;

impl<'a> Reader<'a> {
    /// `None` if the next argument is of the usual kind.
    pub(super) fn alternate_argument(&mut self) -> Result<Option<&'a [u8]>> {
        let text = match self.parser.cursor.peek() {
            b'%' => {
                self.parser.cursor.advance(1);
                format!("{}", self.parser.absolute()?).into_bytes()
            }
            b'<' => {
                let unclosed = || error!(Syntax, "this `<` has no `>`");
                let (text, len) = bracketed(self.parser.cursor.rest()).ok_or_else(unclosed)?;
                self.parser.cursor.advance(len);
                text
            }
            _ => return Ok(None),
        };
        Ok(Some(self.parser.arena.alloc_slice_copy(&text)))
    }

    /// `body` as it would be written without `.altmacro`.
    pub(super) fn with_backslashes(
        &mut self,
        body: &[u8],
        parameters: &HashMap<&[u8], &[u8]>,
    ) -> Result<&'a [u8]> {
        let mut locals = HashMap::new();
        let mut text = Vec::new();
        for line in body.split_inclusive(|&byte| byte == b'\n') {
            let Some(names) = local_names(line) else {
                rewrite(line, parameters, &locals, &mut text);
                continue;
            };
            for name in names {
                self.macros.locals += 1;
                locals.insert(name, self.macros.locals);
            }
            // Errors go by the number of the line.
            text.push(b'\n');
        }
        self.charge(text.len() as u64)?;
        Ok(self.parser.arena.alloc_slice_copy(&text))
    }
}

/// What is between the `<` at the start and its `>`, and the length with both. `!` takes the next character as it is.
fn bracketed(source: &[u8]) -> Option<(Vec<u8>, usize)> {
    let mut text = Vec::new();
    let mut depth = 0;
    let mut bytes = source.iter().copied().zip(1..).skip(1).take_while(|&(byte, _)| byte != b'\n');
    loop {
        let (mut byte, len) = bytes.next()?;
        match byte {
            b'!' => byte = bytes.next()?.0,
            b'>' if depth == 0 => return Some((text, len)),
            b'>' => depth -= 1,
            b'<' => depth += 1,
            _ => {}
        }
        text.push(byte);
    }
}

/// The names, if the line is `LOCAL name, …`.
fn local_names(line: &[u8]) -> Option<impl Iterator<Item = &[u8]>> {
    let (keyword, rest) = line.trim_ascii_start().split_at_checked("LOCAL".len())?;
    let is_local = keyword.eq_ignore_ascii_case(b"LOCAL") && matches!(rest, [b' ' | b'\t', ..]);
    is_local
        .then(|| rest.split(|&byte| byte == b',').map(|item| leading_name(item.trim_ascii_start())))
}

fn leading_name(text: &[u8]) -> &[u8] {
    if text.first().is_some_and(u8::is_ascii_digit) {
        return &[];
    }
    &text[..text.iter().take_while(|&&byte| IN_NAME.contains(byte)).count()]
}

/// An `&` on either side of a parameter only marks where it starts or ends.
fn rewrite(
    mut line: &[u8],
    parameters: &HashMap<&[u8], &[u8]>,
    locals: &HashMap<&[u8], u64>,
    text: &mut Vec<u8>,
) {
    while let Some(&first) = line.first() {
        let mark = usize::from(matches!(first, b'&' | b'\\'));
        let name = leading_name(&line[mark..]);
        let (whole, rest) = line.split_at((mark + name.len()).max(1));
        line = rest;
        match locals.get(name) {
            Some(number) if !name.is_empty() => text.extend(format!(".LL{number:04x}").bytes()),
            _ if parameters.contains_key(name) => text.extend([b"\\", name, b"\\()"].concat()),
            _ => {
                text.extend(whole);
                continue;
            }
        }
        line = line.strip_prefix(if first == b'\\' { b"'" } else { b"&" }).unwrap_or(line);
    }
}
