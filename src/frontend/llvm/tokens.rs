//! A place in the text, and the steps that every construct takes over tokens.

use alloc::string::String;
use core::fmt::Display;

use super::lexer::{Lexer, Token, TokenKind, decimal};
use crate::error::{Error, Result, error};
use crate::module::check_alignment;
use crate::text;
use crate::text::limits::MAX_DEPTH;

/// The tokens from some place on. A clone is a bookmark, from which reading can go on later.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    next: Token<'a>,
    /// It stands after `next`.
    lexer: Lexer<'a>,
    /// How many types and constants are open.
    depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Mark {
    offset: u32,
    line: u32,
}

impl Token<'_> {
    /// Where it is, in less memory than it takes itself.
    pub(super) fn mark(&self) -> Mark {
        Mark { offset: self.start, line: self.line }
    }
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        let mut lexer = Lexer::new(source);
        let next = lexer.next();
        Self { next, lexer, depth: 0 }
    }

    /// Where the next token is, in less memory than a clone takes.
    pub(super) fn mark(&self) -> Mark {
        self.next.mark()
    }

    /// The tokens of the same text from `mark` on.
    pub(super) fn at(&self, mark: Mark) -> Self {
        self.starting_at(mark.offset as usize, mark.line)
    }

    /// The tokens of the same text from `offset` on, which is on this line.
    pub(super) fn starting_at(&self, offset: usize, line: u32) -> Self {
        let mut lexer = Lexer::starting_at(self.source(), offset, line);
        let next = lexer.next();
        Self { next, lexer, depth: 0 }
    }

    /// The whole text.
    pub(super) fn source(&self) -> &'a [u8] {
        self.lexer.source()
    }

    #[inline]
    pub(super) fn peek(&self) -> Token<'a> {
        self.next
    }

    /// The token after the next one.
    pub(super) fn peek_second(&self) -> Token<'a> {
        let mut ahead = self.lexer;
        ahead.next()
    }

    #[inline(always)]
    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.next;
        self.lexer.read(&mut self.next);
        token
    }

    /// The text of the next token if it is a word, and else nothing.
    pub(super) fn word(&self) -> &'a [u8] {
        if self.is_at_kind(TokenKind::Word) { self.next.text } else { &[] }
    }

    pub(super) fn is_at_kind(&self, kind: TokenKind) -> bool {
        self.next.kind == kind
    }

    pub(super) fn is_at(&self, punct: u8) -> bool {
        self.is_at_kind(TokenKind::Punct(punct))
    }

    /// Takes the next token if it is of this kind.
    #[inline]
    pub(super) fn take(&mut self, kind: TokenKind) -> Option<Token<'a>> {
        if self.is_at_kind(kind) { Some(self.advance()) } else { None }
    }

    pub(super) fn eat(&mut self, punct: u8) -> bool {
        self.take(TokenKind::Punct(punct)).is_some()
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.word() == word.as_bytes();
        if is_next {
            self.advance();
        }
        is_next
    }

    /// Eats a comma and then `words`, if they are spaced just as LLVM prints them. That is quicker than by tokens.
    /// `words` starts and ends with a blank.
    #[inline(always)]
    pub(super) fn eat_comma_and(&mut self, words: &[u8]) -> bool {
        let is_next = self.is_at(b',') && self.lexer.eat(words);
        if is_next {
            self.advance();
        }
        is_next
    }

    /// `%name =`, if such a name is next.
    #[inline]
    pub(super) fn assigned_name(&mut self) -> Result<Option<Token<'a>>> {
        if !self.is_at_kind(TokenKind::Local) {
            return Ok(None);
        }
        let has_sign = self.lexer.eat(b" =");
        let name = self.advance();
        if !has_sign {
            self.expect(b'=')?;
        }
        Ok(Some(name))
    }

    /// Eats a comma that leads to another operand, rather than to metadata.
    #[inline]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.is_at(b',') && !self.lexer.is_before_metadata() && self.eat(b',')
    }

    #[inline]
    pub(super) fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected_text(&[punct])) }
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_text(word.as_bytes())) }
    }

    #[inline]
    pub(super) fn expect_kind(&mut self, kind: TokenKind, what: &str) -> Result<Token<'a>> {
        self.take(kind).ok_or_else(|| self.expected(what))
    }

    /// After an item of a list, reads a comma or the bracket `close`. Tells whether another item follows.
    pub(super) fn list_goes_on(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',') {
            return Ok(true);
        }
        self.expect(close)?;
        Ok(false)
    }

    /// A decimal number that is not negative.
    pub(super) fn number(&mut self) -> Result<u64> {
        let number = decimal(self.word()).and_then(|number| u64::try_from(number).ok());
        let number = number.ok_or_else(|| self.expected("a number"))?;
        self.advance();
        Ok(number)
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<u32> {
        let span = self.next.span();
        let align = self.number()?;
        check_alignment(align).map_err(|error| error.at(span))?;
        Ok(align as u32)
    }

    /// `, align N`, if that is next.
    pub(super) fn optional_alignment(&mut self) -> Result<Option<u32>> {
        if !self.eat_comma_and(b" align ") {
            if !self.eat_operand_comma() {
                return Ok(None);
            }
            self.expect_word("align")?;
        }
        self.alignment().map(Some)
    }

    /// Begins something that may contain its own kind, so that the recursion has a bound.
    ///
    /// [`leave`](Self::leave) ends it. An error need not, since reading goes on after one only from a
    /// bookmark, which has its own depth.
    pub(super) fn enter(&mut self) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(error!(Limit, "types and constants nest at most {MAX_DEPTH} deep")
                .at(self.next.span()));
        }
        self.depth += 1;
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Skips from an opening bracket, if one is next, to the one that closes it.
    pub(super) fn skip_brackets(&mut self) -> Result<()> {
        let mut open = 0_usize;
        loop {
            match self.next.kind {
                TokenKind::Punct(b'(' | b'[' | b'{') => open += 1,
                _ if open == 0 => return Ok(()),
                TokenKind::Punct(b')' | b']' | b'}') => open -= 1,
                TokenKind::End | TokenKind::UnterminatedString => {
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

    /// Skips until a token of this kind is next, or the text ends.
    pub(super) fn skip_to(&mut self, kind: TokenKind) {
        while !self.is_at_kind(kind) && !self.is_at_kind(TokenKind::End) {
            self.advance();
        }
    }

    /// A token as it is written.
    pub(super) fn spelling(&self, token: Token<'_>) -> String {
        text::excerpt(&self.source()[token.span()])
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Error {
        let error = match self.next.kind {
            TokenKind::End => error!(Syntax, "expected {what}, but the text ends"),
            TokenKind::UnterminatedString => error!(Syntax, "this string has no closing quote"),
            _ => error!(Syntax, "expected {what}, found `{}`", self.spelling(self.next)),
        };
        error.at(self.next.span())
    }

    #[cold]
    fn expected_text(&self, text: &[u8]) -> Error {
        self.expected(format_args!("`{}`", text.escape_ascii()))
    }

    /// Refuses the construct that `token` starts. `what` ends with the verb: "vectors are".
    #[cold]
    pub(super) fn unsupported(&self, token: Token<'_>, what: impl Display) -> Error {
        error!(Unsupported, "`{}`: {what} not supported", self.spelling(token)).at(token.span())
    }

    /// Refuses the construct that the next token starts.
    #[cold]
    pub(super) fn next_unsupported(&self, what: &str) -> Error {
        self.unsupported(self.next, what)
    }
}
