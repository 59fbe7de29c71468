//! Reads what follows the first word of a statement, and tells the builder.

mod data;
mod directive;
mod escape;
mod expression;
mod frame;
mod instruction;
mod la32;
mod line;
mod notes;
mod pseudo;
mod section;
mod stabs;
mod symbol;

use alloc::vec::Vec;

use bumpalo::Bump;
use hashbrown::HashMap;

pub(in crate::syntax) use instruction::alias;

use super::builder::Builder;
use super::cursor::Cursor;
use super::diagnostics::{Diagnostics, Place, span, utf8};
use super::expression::Sym;
use super::word::{Word, register_key};
use super::word_map::WordMap;
use crate::error::{Result, error};
use crate::isa::alias::{Alias, PRINTED, UNPRINTED};
use crate::isa::{Cpu, Fpr, Gpr, Opcode, Reg};
use crate::module::RelocKind;
use crate::syntax::Options;
use directive::DIRECTIVES;
use pseudo::{PSEUDOS, Pseudo};

pub(super) struct Parser<'a> {
    pub(super) cursor: Cursor<'a>,
    pub(super) builder: Builder<'a>,
    pub(super) diagnostics: Diagnostics,
    pub(super) arena: &'a Bump,
    cpu: Cpu,
    fixes_erratum: bool,
    /// By `register_key`.
    registers: WordMap<'a, Reg>,
    /// The names after `%`.
    relocation_operators: WordMap<'a, RelocKind>,
    /// Whether the expression that is being read is a relocation's, in which a symbol that stands for
    /// a number must stay a symbol.
    keeps_names: bool,
    /// How many `.option push` are still open.
    pushed_options: u32,
    /// The bytes of the last string, kept for its memory.
    string: Vec<u8>,
    options: &'a Options,
    /// The text of what `.eqv` has defined, which is read again at each mention.
    formulas: HashMap<Sym, Cursor<'a>>,
    /// How many formulas are being read, one within another.
    formula_depth: u32,
    stabs: Option<stabs::Table>,
    attributes: notes::Attributes,
}

/// What the first word of a statement can stand for.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Instruction(Opcode),
    Alias(&'static Alias),
    Pseudo(&'static Pseudo),
    /// Takes the place of the directive's name.
    Directive(fn(&mut Parser<'_>, Place) -> Result<()>),
}

impl Operation {
    /// `name` is in lower case.
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        if name.starts_with(b".") {
            let row = DIRECTIVES.iter().find(|(known, _)| known.as_bytes() == name);
            return row.map(|&(_, read)| Self::Directive(read));
        }
        let pseudo = || PSEUDOS.iter().find(|(known, _)| known.as_bytes() == name);
        Opcode::from_mnemonic(name)
            .map(Self::Instruction)
            .or_else(|| alias(name).map(Self::Alias))
            .or_else(|| pseudo().map(|(_, pseudo)| Self::Pseudo(pseudo)))
    }

    pub(super) fn directive_names() -> impl Iterator<Item = &'static str> {
        DIRECTIVES.iter().map(|&(name, _)| name)
    }

    pub(super) fn mnemonics() -> impl Iterator<Item = &'static str> {
        let aliases = PRINTED.iter().chain(&UNPRINTED).map(|alias| alias.mnemonic);
        let pseudos = PSEUDOS.iter().map(|&(mnemonic, _)| mnemonic);
        Opcode::all().map(Opcode::mnemonic).chain(aliases).chain(pseudos)
    }
}

impl<'a> Parser<'a> {
    pub(super) fn new(arena: &'a Bump, builder: Builder<'a>, options: &'a Options) -> Self {
        Self {
            cursor: Cursor::default(),
            builder,
            diagnostics: Diagnostics::default(),
            arena,
            cpu: options.cpu,
            fixes_erratum: options.fixes_erratum,
            registers: WordMap::default(),
            relocation_operators: WordMap::default(),
            keeps_names: false,
            pushed_options: 0,
            string: Vec::new(),
            options,
            formulas: HashMap::new(),
            formula_depth: 0,
            stabs: None,
            attributes: notes::Attributes::new(),
        }
    }

    /// Writes what needs the whole file, whose name is `name`.
    pub(super) fn finish(&mut self, name: &str) -> Result<()> {
        self.finish_stabs(name)?;
        self.finish_attributes()
    }

    /// Reads the operands of `operation`, whose name is at `start`.
    #[inline(always)]
    pub(super) fn operands(&mut self, operation: Operation, start: Place) -> Result<()> {
        match operation {
            Operation::Instruction(opcode) => self.instruction(opcode, start),
            Operation::Alias(alias) => self.aliased(alias, start),
            Operation::Pseudo(pseudo) => self.pseudo(pseudo),
            Operation::Directive(read) => read(self, start),
        }
    }

    /// A symbol's name, plain or quoted.
    pub(super) fn name(&mut self) -> Result<Word<'a>> {
        let start = self.cursor.place();
        let name = match self.cursor.peek() {
            b'"' => Word::new(self.arena.alloc_slice_copy(&self.cursor.string()?)),
            b'0'..=b'9' => Word::new(b""),
            _ => self.cursor.word(),
        };
        if name.text.is_empty() {
            return Err(self.cursor.back_at(start).expected("a symbol"));
        }
        Ok(name)
    }

    fn symbol(&mut self) -> Result<Sym> {
        let place = self.cursor.place();
        let name = self.name()?;
        Ok(self.builder.symbols.named(name, place))
    }

    /// A string that must be UTF-8, and that a NUL cannot cut short.
    pub(super) fn text(&mut self) -> Result<&'a str> {
        let start = self.cursor.place();
        let bytes = self.cursor.string()?;
        let text = utf8(&bytes).map_err(|error| error.at(self.cursor.since(start)))?;
        Ok(self.arena.alloc_str(text))
    }

    /// Passes a register, if one is next. Where only a register can stand, it needs no `$`.
    #[inline(always)]
    fn register(&mut self) -> Option<Reg> {
        if let Some((key, len)) = register_key(self.cursor.rest())
            && let Some(register) = self.registers.get_short(key)
        {
            self.cursor.advance(len);
            return Some(register);
        }
        self.new_register()
    }

    #[cold]
    fn new_register(&mut self) -> Option<Reg> {
        let name = self.cursor.peek_word().text;
        let Some(register) = Reg::from_bare_name(name.strip_prefix(b"$").unwrap_or(name)) else {
            return self.deprecated_register(name);
        };
        if let Some((key, len)) = register_key(self.cursor.rest())
            && len == name.len()
        {
            self.registers.insert_short(key, register);
        }
        self.cursor.advance(name.len());
        Some(register)
    }

    /// Older code calls the registers of results by names of their own.
    fn deprecated_register(&mut self, name: &[u8]) -> Option<Reg> {
        let register = match name {
            b"$v0" => Reg::from(Gpr::A0),
            b"$v1" => Gpr::A1.into(),
            b"$fv0" => Fpr::FA0.into(),
            b"$fv1" => Fpr::FA1.into(),
            _ => return None,
        };
        let warning =
            error!(Syntax, "this name is deprecated").with_help(alloc::format!("write {register}"));
        self.diagnostics.warn(warning.at(span(self.cursor.place(), name.len())));
        self.cursor.advance(name.len());
        Some(register)
    }

    /// Reads items with commas between them.
    #[inline(always)]
    fn each(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.cursor.is_at_end_of_statement() {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.cursor.eat(b',') {
                return Ok(());
            }
            self.builder.tick()?;
        }
    }

    /// Reads `, item`, where the item may be left out, or the comma too.
    pub(super) fn optional<T>(
        &mut self,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let is_given = self.cursor.eat(b',')
            && self.cursor.peek() != b','
            && !self.cursor.is_at_end_of_statement();
        if is_given { item(self).map(Some) } else { Ok(None) }
    }
}
