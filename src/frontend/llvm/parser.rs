//! The parser's state, and the steps that every construct takes over tokens.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use super::attribute::Groups;
use super::body::Locals;
use super::expression::{BlockAddresses, Expression};
use super::global::Mention;
use super::lexer::{Kind, Lexer, Token};
use super::types::Types;
use crate::error::{Error, Result, error};
use crate::module::check_alignment;
use crate::text::limits::MAX_DEPTH;
use crate::{ir, text};

pub(super) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    /// The next token.
    pub(super) token: Token<'a>,
    pub(super) types: Types<'a>,
    pub(super) module: ir::Module,
    /// By global.
    pub(super) mentions: Vec<Mention>,
    pub(super) groups: Groups<'a>,
    /// Kept from one function to the next for its memory.
    pub(super) locals: Locals<'a>,
    /// The bytes of all initializers so far.
    pub(super) data_len: u64,
    /// The constants that no number or address stands for.
    pub(super) expressions: Vec<Expression>,
    pub(super) block_addresses: BlockAddresses<'a>,
    /// The variable whose initializer is being read.
    pub(super) variable: Option<ir::Global>,
    /// Whether to go on after a function that is valid but unsupported.
    pub(super) keeps_refused: bool,
    depth: u32,
}

impl<'a> Parser<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        let mut lexer = Lexer::new(source);
        Self {
            token: lexer.next(),
            lexer,
            types: Types::new(),
            module: ir::Module::new(),
            mentions: Vec::new(),
            groups: Groups::default(),
            locals: Locals::default(),
            data_len: 0,
            expressions: Vec::new(),
            block_addresses: BlockAddresses::default(),
            variable: None,
            keeps_refused: false,
            depth: 0,
        }
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        core::mem::replace(&mut self.token, self.lexer.next())
    }

    /// The token after the next one.
    pub(super) fn peek(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    /// The next token if it is a word, and else nothing.
    pub(super) fn word(&self) -> &'a [u8] {
        if self.token.kind == Kind::Word { self.token.text } else { &[] }
    }

    pub(super) fn is_at(&self, punct: u8) -> bool {
        self.token.kind == Kind::Punct(punct)
    }

    pub(super) fn eat(&mut self, punct: u8) -> bool {
        self.is_at(punct).then(|| self.advance()).is_some()
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word.as_bytes()).then(|| self.advance()).is_some()
    }

    pub(super) fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) {
            Ok(())
        } else {
            Err(self.expected(format_args!("`{}`", char::from(punct))))
        }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// The token as it is written.
    pub(super) fn spelling(&self, token: Token<'_>) -> String {
        text::excerpt(&self.lexer.source[token.span()])
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Error {
        let error = match self.token.kind {
            Kind::End => error!(Syntax, "expected {what}, but the text ends"),
            Kind::UnterminatedString => error!(Syntax, "this string has no closing quote"),
            _ => error!(Syntax, "expected {what}, found `{}`", self.spelling(self.token)),
        };
        error.at(self.token.span())
    }

    /// Refuses the construct that `token` starts. `what` ends with the verb: "vectors are".
    #[cold]
    pub(super) fn unsupported(&self, token: Token<'_>, what: impl Display) -> Error {
        error!(Unsupported, "`{}`: {what} not supported", self.spelling(token)).at(token.span())
    }

    /// A decimal number that is not negative.
    pub(super) fn number(&mut self) -> Result<u64> {
        let number = decimal(self.word()).and_then(|number| u64::try_from(number).ok());
        number.ok_or_else(|| self.expected("a number")).inspect(|_| _ = self.advance())
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<u32> {
        let (span, align) = (self.token.span(), self.number()?);
        check_alignment(align).map(|()| align as u32).map_err(|error| error.at(span))
    }

    /// Reads items with commas between them, up to and including `close`.
    pub(super) fn list(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    /// Reads something that may contain its own kind.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(error!(Limit, "types and constants nest at most {MAX_DEPTH} deep")
                .at(self.token.span()));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Skips from an opening bracket, if one is next, to the one that closes it.
    pub(super) fn skip_brackets(&mut self) -> Result<()> {
        let mut open = 0_usize;
        loop {
            match self.token.kind {
                Kind::Punct(b'(' | b'[' | b'{') => open += 1,
                _ if open == 0 => return Ok(()),
                Kind::Punct(b')' | b']' | b'}') => open -= 1,
                Kind::End | Kind::UnterminatedString => {
                    return Err(self.expected("a closing bracket"));
                }
                _ => {}
            }
            self.advance();
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Skips `!name !node`.
    pub(super) fn skip_attachment(&mut self) -> Result<()> {
        self.expect_kind(Kind::Metadata, "metadata")?;
        self.skip_metadata()
    }

    /// Skips `!0`, `!{…}` or `!DILocation(…)`.
    pub(super) fn skip_metadata(&mut self) -> Result<()> {
        let node = self.expect_kind(Kind::Metadata, "metadata")?;
        if self.is_at(if node.text.is_empty() { b'{' } else { b'(' }) {
            self.skip_brackets()
        } else {
            Ok(())
        }
    }

    /// Eats a comma that leads to another operand, rather than to metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.is_at(b',') && self.peek().kind != Kind::Metadata && self.eat(b',')
    }
}

pub(super) fn decimal(digits: &[u8]) -> Option<u128> {
    let step = |number: u128, &byte: &u8| {
        number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into())
    };
    digits.iter().try_fold(0, step).filter(|_| !digits.is_empty())
}
