//! The assembler's symbols, and labels.

use alloc::vec::Vec;
use core::cell::Cell;
use core::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::assembler::Assembler;
use super::chunk::Position;
use super::cursor::Place;
use super::eval::Linear;
use super::expr::Value;
use crate::error::{Error, Result, error};
use crate::module::symbol::Visibility;
use crate::module::{Binding, SymbolId, SymbolKind};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sym(pub(super) u32);

pub(super) struct Symbol<'a> {
    /// Empty for a `.`, and the digits for a numbered label.
    pub(super) name: &'a [u8],
    pub(super) definition: Definition,
    /// Where it is first mentioned.
    pub(super) place: Place,
    pub(super) binding: Option<Binding>,
    pub(super) visibility: Visibility,
    pub(super) kind: SymbolKind,
    /// Whether nothing can refer to it by name any more.
    pub(super) is_anonymous: bool,
    /// Whether an expression mentions it.
    pub(super) is_used: bool,
    pub(super) exported: Option<SymbolId>,
}

#[derive(Clone, Copy)]
pub(super) enum Definition {
    None,
    Label(Position),
    /// Holds an index into `Symbols::equates`.
    Equate(u32),
    Common {
        size: u64,
        log2_align: u8,
    },
    /// The view number of this row of the line table.
    View(u32),
}

pub(super) struct Equate {
    pub(super) value: Value,
    pub(super) place: Place,
    /// Whether it has been a number from the moment its symbol took over a name. Every mention has then
    /// been replaced by the number, and the next `.set` can simply overwrite it.
    pub(super) is_superseding: bool,
    /// Whether it comes from `.equiv` or `.weakref`, which no `.set` may replace.
    pub(super) is_final: bool,
    /// What it last came to, and in which round. Without this, `a = b + b` and so on would take
    /// exponential time.
    pub(super) cached: Cell<Option<(u64, Linear)>>,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    pub(super) all: Vec<Symbol<'a>>,
    /// Each with its name's hash, so that the table stays small and grows without reading the names.
    by_name: HashTable<(u32, Sym)>,
    hasher: DefaultHashBuilder,
    /// By number: the last label that has it, and the next.
    numbered: HashMap<u64, [Option<Sym>; 2]>,
    pub(super) equates: Vec<Equate>,
    /// What `.size` has said.
    pub(super) sizes: Vec<(Sym, Value, Place)>,
    /// What `.symver` has said.
    pub(super) versions: Vec<(Sym, &'a str)>,
    /// What `.weakref` has said: each alias, and its target.
    pub(super) weak_references: Vec<(Sym, Sym)>,
    pub(super) file: Option<&'a str>,
    /// Whether the expression that is being read is a relocation's, in which a symbol that stands for
    /// a number must stay a symbol.
    pub(super) keeps_names: bool,
    /// Changes whenever what an equate comes to may have changed.
    pub(super) round: u64,
}

impl<'a> core::ops::Index<Sym> for Symbols<'a> {
    type Output = Symbol<'a>;

    fn index(&self, sym: Sym) -> &Symbol<'a> {
        &self.all[sym.0 as usize]
    }
}

impl core::ops::IndexMut<Sym> for Symbols<'_> {
    fn index_mut(&mut self, sym: Sym) -> &mut Self::Output {
        &mut self.all[sym.0 as usize]
    }
}

impl<'a> Symbol<'a> {
    fn new(name: &'a [u8], place: Place, is_anonymous: bool) -> Self {
        let definition = Definition::None;
        let visibility = Visibility::Default;
        let kind = SymbolKind::Unknown;
        Self {
            name,
            definition,
            place,
            binding: None,
            visibility,
            kind,
            is_anonymous,
            is_used: false,
            exported: None,
        }
    }

    pub(super) fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::None)
    }

    pub(super) fn is_local(&self) -> bool {
        matches!(self.binding, None | Some(Binding::Local))
    }

    /// Whether it stays out of the object unless a relocation needs it.
    pub(super) fn is_temporary(&self) -> bool {
        self.is_anonymous || self.name.starts_with(b".L") && self.is_local()
    }

    /// An error about it, at its first mention.
    pub(super) fn error(&self, fault: &str) -> Error {
        error!(Symbol, "`{}` {fault}", text::excerpt(self.name))
            .at(self.place as usize..self.place as usize + self.name.len())
    }
}

impl<'a> Symbols<'a> {
    #[inline]
    pub(super) fn named(&mut self, name: &'a [u8], place: Place) -> Sym {
        let new = Sym(self.all.len() as u32);
        let (hash, entry) = self.entry(name);
        let sym = entry.or_insert((hash, new)).get().1;
        if sym == new {
            self.all.push(Symbol::new(name, place, false));
        }
        sym
    }

    #[inline]
    fn entry(&mut self, name: &[u8]) -> (u32, Entry<'_, (u32, Sym)>) {
        let (hash, wide) =
            (self.hasher.hash_one(name) as u32, |hash| u64::from(hash) * 0x1_0000_0001);
        let is_named =
            |&(other, sym): &(u32, Sym)| other == hash && self.all[sym.0 as usize].name == name;
        (hash, self.by_name.entry(wide(hash), is_named, |&(hash, _)| wide(hash)))
    }

    pub(super) fn find_mut(&mut self, name: &[u8]) -> Option<&mut Symbol<'a>> {
        let Entry::Occupied(entry) = self.entry(name).1 else { return None };
        let sym = entry.get().1;
        Some(&mut self[sym])
    }

    pub(super) fn anonymous(
        &mut self,
        name: &'a [u8],
        place: Place,
        definition: Definition,
    ) -> Sym {
        self.all.push(Symbol { definition, ..Symbol::new(name, place, true) });
        Sym(self.all.len() as u32 - 1)
    }

    /// Gives the name of `old` to a new symbol. What refers to `old` keeps its value.
    pub(super) fn supersede(&mut self, old: Sym) -> Sym {
        let Symbol { name, place, binding, visibility, kind, .. } = self[old];
        self[old].is_anonymous = true;
        self[old].binding = None;
        self.all.push(Symbol { binding, visibility, kind, ..Symbol::new(name, place, false) });
        let new = Sym(self.all.len() as u32 - 1);
        let (hash, entry) = self.entry(name);
        entry.insert((hash, new));
        new
    }

    pub(super) fn equate(&self, sym: Sym) -> Option<&Equate> {
        match self[sym].definition {
            Definition::Equate(index) => Some(&self.equates[index as usize]),
            _ => None,
        }
    }

    /// `1b`, or with `is_forward` `1f`. `spelling` is all of that.
    pub(super) fn numbered(
        &mut self,
        number: u64,
        is_forward: bool,
        spelling: &'a [u8],
        place: Place,
    ) -> Result<Sym> {
        if let Some(known) =
            self.numbered.get(&number).and_then(|both| both[usize::from(is_forward)])
        {
            return Ok(known);
        }
        if !is_forward {
            return Err(error!(Symbol, "no label `{number}:` comes before this")
                .at(place as usize..place as usize + spelling.len()));
        }
        let next = self.anonymous(spelling, place, Definition::None);
        self.numbered.entry(number).or_default()[1] = Some(next);
        Ok(next)
    }

    pub(super) fn define(&mut self, sym: Sym, definition: Definition) -> Result<()> {
        if self[sym].is_defined() {
            return Err(error!(Symbol, "`{}` is already defined", text::excerpt(self[sym].name)));
        }
        self[sym].definition = definition;
        Ok(())
    }
}

impl<'a> Assembler<'a> {
    pub(super) fn label(&mut self, name: &'a [u8], is_quoted: bool, place: Place) -> Result<()> {
        let definition = Definition::Label(self.chunks.position());
        if is_quoted || !name[0].is_ascii_digit() {
            let sym = self.symbols.named(name, place);
            return self.symbols.define(sym, definition);
        }
        let number = str::from_utf8(name).ok().and_then(|digits| digits.parse().ok());
        let number = number.ok_or_else(|| {
            error!(Syntax, "a label that starts with a digit must be a decimal number")
        })?;
        let sym = self.symbols.numbered(number, true, name, place)?;
        self.symbols.numbered.insert(number, [Some(sym), None]);
        self.symbols[sym].name = name;
        self.symbols[sym].definition = definition;
        Ok(())
    }

    /// A symbol for the place where the next byte goes.
    pub(super) fn here(&mut self) -> Sym {
        self.symbols.anonymous(b"", self.cursor.place(), Definition::Label(self.chunks.position()))
    }

    /// Reads a symbol's name.
    pub(super) fn symbol(&mut self) -> Result<Sym> {
        let place = self.cursor.place();
        let name = self.name()?;
        Ok(self.symbols.named(name, place))
    }
}
