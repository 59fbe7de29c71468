//! The parser's state, and the steps that every construct takes over tokens.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use hashbrown::{HashMap, HashSet};

use super::attribute::Groups;
use super::body::Locals;
use super::expression::{BlockAddresses, Expression};
use super::global::Mention;
use super::lexer::{Kind, Lexer, Token};
use super::metadata::Metadata;
use super::protector::Allocas;
use super::types::Types;
use crate::error::{Error, Result, error};
use crate::module::check_alignment;
use crate::text::limits::{FUZZING_DISCOUNT, MAX_DEPTH};
use crate::{ir, text};

/// How many values and operands a module may expand to, besides one for each byte of its text. Clang's
/// IR has about one for ten bytes, but one line that multiplies two `i4096` has 35,000.
const MAX_EXPANSION: usize = 1 << (22 - FUZZING_DISCOUNT);

pub(super) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    /// The next token.
    pub(super) token: Token<'a>,
    pub(super) types: Types<'a>,
    pub(super) module: ir::Module,
    /// By global.
    pub(super) mentions: Vec<Mention>,
    pub(super) groups: Groups<'a>,
    pub(super) metadata: Metadata<'a>,
    pub(super) allocas: Allocas,
    /// The comdats by name, each with its first use while it has no definition.
    pub(super) comdats: HashMap<String, (ir::module::Comdat, Option<Token<'a>>)>,
    /// Each entry of the lists of constructors and destructors that goes with another global, and that one.
    pub(super) startup_keys: Vec<(ir::Global, ir::Global)>,
    /// The names that a warning has called unknown.
    unknown_names: HashSet<&'a [u8]>,
    /// How many values and operands the functions so far have left for the others.
    pub(super) expansion_left: usize,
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
            metadata: Metadata::default(),
            allocas: Allocas::default(),
            comdats: HashMap::new(),
            startup_keys: Vec::new(),
            unknown_names: HashSet::new(),
            expansion_left: MAX_EXPANSION + source.len(),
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

    /// Refuses what bears only on the code that is generated. A specification is never compiled, so
    /// there the refusal is kept for whoever tries.
    pub(super) fn refuse_to_compile(&mut self, refusal: Error, token: Token<'_>) -> Result<()> {
        if !self.keeps_refused {
            return Err(refusal);
        }
        self.module.refusal.get_or_insert(refusal.on_line(token.line));
        Ok(())
    }

    /// Warns, once for each name, of a string attribute or metadata that has no row in the table.
    #[cold]
    pub(super) fn warn_of_unknown(&mut self, what: &str, name: Token<'a>) {
        if self.unknown_names.insert(name.text) {
            let warning =
                error!(Unsupported, "the {what} `{}` is unknown, and ignored", self.spelling(name));
            self.module.warnings.push(warning.at(name.span()).on_line(name.line));
        }
    }

    #[cold]
    pub(super) fn too_much_expansion() -> Error {
        error!(Limit, "the module expands to too many operations")
            .with_help(alloc::format!(
                "the limit is {MAX_EXPANSION} values and operands, and one more for each byte of the text"
            ))
    }

    /// A decimal number that is not negative.
    pub(super) fn number(&mut self) -> Result<u64> {
        let number = decimal(self.word()).and_then(|number| u64::try_from(number).ok());
        number.ok_or_else(|| self.expected("a number")).inspect(|_| _ = self.advance())
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<u32> {
        let span = self.token.span();
        let align = self.number()?;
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
