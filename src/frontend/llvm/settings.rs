//! What a module says of itself: its target, flags and comdats.

use super::lexer::{Kind, Token};
use super::parser::Parser;
use crate::error::Result;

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
                _ => !value
                    .text
                    .split(|&byte| byte == b'-')
                    .any(|part| part == b"E" || part.starts_with(b"p:32")),
            };
        if is_ours {
            return Ok(());
        }
        Err(self
            .unsupported(value, "targets other than LoongArch's LP64D are")
            .with_help("pass `--target=loongarch64-linux-gnu` to clang"))
    }

    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        self.advance();
        self.expect(b'=')?;
        self.eat_word("distinct");
        // A module flag is `!{i32 1, !"target-abi", !"lp64d"}`.
        let mut ahead = self.lexer.clone();
        let [_, _, _, _, key, _, abi] = core::array::from_fn(|_| ahead.next());
        if key.text == b"target-abi" && abi.kind == Kind::Metadata && abi.text != b"lp64d" {
            return Err(self.unsupported(abi, "ABIs other than lp64d are"));
        }
        // `!{i32 1, !"Code Model", i32 4}`. The linkers do not notice when our shorter reach fails.
        if key.kind == Kind::Metadata && key.text == b"Code Model" && ahead.next().text == b"4" {
            return Err(self.unsupported(key, "`-mcmodel=extreme` is"));
        }
        self.module.is_for_executable |= key.kind == Kind::Metadata && key.text == b"PIE Level";
        self.skip_metadata()
    }

    /// Members of an `any` group are weak symbols, which the linker also takes only once.
    pub(super) fn comdat(&mut self) -> Result<()> {
        self.advance();
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        if self.eat_word("any") {
            Ok(())
        } else {
            Err(self.unsupported(self.token, "this kind of comdat is"))
        }
    }
}
