//! What a module says of itself: its target and its comdats.

use alloc::string::String;

use super::lexer::{Kind, Token};
use super::parser::Parser;
use crate::error::{Result, error};
use crate::ir::module::Comdat;

impl<'a> Parser<'a> {
    pub(super) fn module_assembly(&mut self) -> Result<()> {
        let keyword = self.advance();
        self.expect_word("asm")?;
        match self.expect_kind(Kind::String, "the assembly")?.unescaped().trim_ascii() {
            [] => Ok(()),
            _ => Err(self.unsupported(keyword, "module-level assembly is")),
        }
    }

    /// `key = "value"`
    pub(super) fn setting(&mut self) -> Result<Token<'a>> {
        self.advance();
        self.expect(b'=')?;
        self.expect_kind(Kind::String, "a string")
    }

    /// Another target's IR has that target's calling convention and layout built in.
    pub(super) fn target(&mut self) -> Result<()> {
        self.advance();
        let key = self.word();
        if !matches!(key, b"triple" | b"datalayout") {
            return Err(self.expected("`triple` or `datalayout`"));
        }
        let value = self.setting()?;
        let is_ours = value.text.is_empty()
            || match key {
                b"triple" => {
                    value.text.starts_with(b"loongarch64")
                        && !value.text.ends_with(b"sf")
                        && !value.text.ends_with(b"f32")
                }
                _ => value.text.split(|&byte| byte == b'-').all(is_our_layout),
            };
        if is_ours {
            return Ok(());
        }
        Err(self
            .unsupported(value, "targets other than LoongArch's LP64D are")
            .with_help("pass `--target=loongarch64-linux-gnu` to clang"))
    }

    /// `$name = comdat any`
    pub(super) fn comdat_definition(&mut self) -> Result<()> {
        let name = self.advance();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        if !self.eat_word("any") {
            return Err(self.unsupported(self.token, "this kind of comdat is"));
        }
        let name = self.symbol_name(name)?;
        self.comdat(name, None);
        Ok(())
    }

    /// The comdat with this name. `used_at` is `None` where it is defined.
    pub(super) fn comdat(&mut self, name: String, used_at: Option<Token<'a>>) -> Comdat {
        let names = &mut self.module.comdats;
        let (comdat, first_use) = self.comdats.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            (Comdat(names.len() as u32 - 1), used_at)
        });
        *first_use = used_at.and(*first_use);
        *comdat
    }

    pub(super) fn check_comdats_defined(&self) -> Result<()> {
        let uses = self.comdats.iter().filter_map(|(name, (_, used_at))| Some((name, (*used_at)?)));
        match uses.min_by_key(|(_, token)| token.start) {
            Some((name, token)) => {
                Err(error!(Symbol, "the comdat `${name}` is not defined").at(token.span()))
            }
            None => Ok(()),
        }
    }
}

/// Whether one part of a data layout agrees with LoongArch's in all that we use.
fn is_our_layout(part: &[u8]) -> bool {
    let mut fields = part.split(|&byte| byte == b':');
    let key = fields.next().unwrap_or_default();
    let next = fields.next().unwrap_or_default();
    match key {
        b"E" => false,
        b"m" => next == b"e",
        b"p" | b"p0" => next == b"64" && fields.all(|field| field == b"64"),
        b"a" | b"a0" => next == b"0" || next == b"8",
        // Each of these is aligned to its size.
        b"i8" | b"i16" | b"i32" | b"i64" | b"i128" | b"f32" | b"f64" | b"f128" => next == &key[1..],
        // The address spaces of the stack, of code and of variables.
        [b'A' | b'P' | b'G', space @ ..] => space == b"0",
        _ => true,
    }
}
