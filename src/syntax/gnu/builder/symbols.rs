//! The assembler's symbols: labels, equates and what the file says of each.

use alloc::vec::Vec;
use core::cell::Cell;

use hashbrown::HashMap;

use super::fragments::Position;
use crate::error::{Error, Result, error};
use crate::module::symbol::Visibility;
use crate::module::{Binding, SymbolKind};
use crate::syntax::gnu::diagnostics::{Place, span};
use crate::syntax::gnu::expression::{Sym, Term, Value};
use crate::syntax::gnu::word::Word;
use crate::syntax::gnu::word_map::WordMap;
use crate::text;

pub(crate) struct Symbol<'a> {
    /// Empty for a `.`, and the digits for a numbered label.
    pub(crate) name: &'a [u8],
    pub(crate) definition: Definition,
    /// Where it is first mentioned.
    pub(crate) place: Place,
    pub(crate) binding: Option<Binding>,
    pub(crate) visibility: Visibility,
    pub(crate) kind: SymbolKind,
    /// Whether nothing can refer to it by name any more.
    pub(crate) is_anonymous: bool,
    /// Whether an expression mentions it.
    pub(crate) is_used: bool,
    /// Whether `.set` or `=` has defined it, and so may define it again.
    pub(crate) is_variable: bool,
    /// Whether its name starts with `.L`. The text of the name is long out of the cache when this is asked.
    has_temporary_name: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    None,
    Label(Position),
    /// Holds an index into `Symbols::equates`.
    Equate(u32),
    /// Holds an index into `Symbols::commons`.
    Common(u32),
    /// The view number of this row of the line table.
    View(u32),
}

pub(crate) struct Equate {
    pub(crate) value: Value,
    pub(crate) place: Place,
    /// Whether it has been a number from the moment its symbol took over a name. Every mention has then
    /// been replaced by the number, and the next `.set` can simply overwrite it.
    is_overwritable: bool,
    /// What it last came to, and in which generation. Without this, `a = b + b` and so on would take
    /// exponential time.
    pub(super) cached: Cell<Option<(u64, Linear)>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Common {
    pub(crate) size: u64,
    pub(crate) log2_align: u8,
}

/// What becomes of a symbol that `.symver` gives a twin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Original {
    Kept,
    Local,
    Hidden,
    Removed,
}

/// `plus - minus + number`: the most that relocations can express.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Linear {
    pub(crate) plus: Option<Address>,
    pub(crate) minus: Option<Address>,
    pub(crate) number: i64,
}

/// A symbol that stands for an address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub(crate) sym: Sym,
    /// Where it is, if in this file: so many bytes after a position.
    pub(crate) anchor: Option<(Position, i64)>,
}

/// The symbols whose names differ only in a last digit, by that digit, and then the one with no such digit.
///
/// Compilers number their labels. With one entry for ten of those, the table of names stays in the cache.
type Family = [Sym; 11];
const NO_DIGIT: usize = 10;
const NO_MEMBER: Sym = Sym(u32::MAX);

#[derive(Default)]
pub(crate) struct Symbols<'a> {
    all: Vec<Symbol<'a>>,
    families: Vec<Family>,
    /// By a name less its last digit: an index into `families`.
    stems: WordMap<'a, u32>,
    numbered: HashMap<u64, NumberedLabel>,
    equates: Vec<Equate>,
    pub(crate) commons: Vec<Common>,
    /// What `.size` has said.
    pub(crate) sizes: Vec<(Sym, Value, Place)>,
    /// What `.symver` has said.
    pub(crate) versions: Vec<(Sym, &'a str, Original)>,
    /// What `.weakref` has said: each alias, and its target.
    pub(crate) weak_references: Vec<(Sym, Sym)>,
    /// What the first `.file` without a number has said.
    pub(crate) file: Option<&'a str>,
    /// Whether labels that start with `.L` are like any other.
    pub(crate) keeps_locals: bool,
    /// Changes whenever what an equate comes to may have changed.
    pub(super) generation: u64,
}

/// What `1b` and `1f` stand for.
#[derive(Default)]
struct NumberedLabel {
    last: Option<Sym>,
    next: Option<Sym>,
}

impl<'a> core::ops::Index<Sym> for Symbols<'a> {
    type Output = Symbol<'a>;

    #[inline(always)]
    fn index(&self, sym: Sym) -> &Symbol<'a> {
        &self.all[sym.0 as usize]
    }
}

impl core::ops::IndexMut<Sym> for Symbols<'_> {
    #[inline(always)]
    fn index_mut(&mut self, sym: Sym) -> &mut Self::Output {
        &mut self.all[sym.0 as usize]
    }
}

impl Linear {
    pub(crate) fn known(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.number)
    }

    /// The position and the bytes after it, if this is just one address in this file.
    pub(crate) fn anchor(self) -> Option<(Position, i64)> {
        if self.minus.is_some() {
            return None;
        }
        let (position, bytes) = self.plus?.anchor?;
        Some((position, bytes.wrapping_add(self.number)))
    }
}

impl<'a> Symbol<'a> {
    #[inline]
    fn new(name: &'a [u8], place: Place) -> Self {
        Self {
            name,
            definition: Definition::None,
            place,
            binding: None,
            visibility: Visibility::Default,
            kind: SymbolKind::Unknown,
            is_anonymous: false,
            is_used: false,
            is_variable: false,
            has_temporary_name: name.starts_with(b".L"),
        }
    }

    #[inline]
    pub(crate) fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::None)
    }

    #[inline]
    pub(crate) fn is_local(&self) -> bool {
        matches!(self.binding, None | Some(Binding::Local))
    }

    /// Whether another object may put it elsewhere.
    #[inline]
    pub(crate) fn is_weak(&self) -> bool {
        self.binding == Some(Binding::Weak)
    }

    /// Whether it stays out of the object unless a relocation needs it.
    #[inline]
    pub(crate) fn is_temporary(&self) -> bool {
        self.is_anonymous || self.has_temporary_name && self.is_local()
    }

    /// An error about it, at its first mention.
    #[cold]
    pub(crate) fn error(&self, fault: &str) -> Error {
        error!(Symbol, "`{}` {fault}", text::excerpt(self.name))
            .at(span(self.place, self.name.len()))
    }
}

impl<'a> Symbols<'a> {
    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn reserve(&mut self, count: usize) {
        self.all.reserve(count);
        self.families.reserve(count / 4);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Sym> + use<> {
        (0..self.all.len() as u32).map(Sym)
    }

    #[inline]
    fn add(&mut self, symbol: Symbol<'a>) -> Sym {
        self.all.push(symbol);
        Sym(self.all.len() as u32 - 1)
    }

    /// The symbol that has this name now. It is made if need be, with its first mention at `place`.
    #[inline(always)]
    pub(crate) fn named(&mut self, name: Word<'a>, place: Place) -> Sym {
        let new = Sym(self.all.len() as u32);
        let member = self.member(name);
        if *member != NO_MEMBER {
            return *member;
        }
        *member = new;
        self.add(Symbol::new(name.text, place))
    }

    #[inline(always)]
    fn member(&mut self, name: Word<'a>) -> &mut Sym {
        let (stem, digit) = name.split_last_digit().unwrap_or((name, NO_DIGIT));
        let family = self.stems.get(stem).unwrap_or_else(|| {
            let new = self.families.len() as u32;
            self.families.push([NO_MEMBER; _]);
            self.stems.insert(stem, new);
            new
        });
        &mut self.families[family as usize][digit]
    }

    pub(crate) fn find(&self, name: &[u8]) -> Option<Sym> {
        let name = Word::new(name);
        let (stem, digit) = name.split_last_digit().unwrap_or((name, NO_DIGIT));
        let member = self.families[self.stems.get(stem)? as usize][digit];
        (member != NO_MEMBER).then_some(member)
    }

    pub(crate) fn anonymous(
        &mut self,
        name: &'a [u8],
        place: Place,
        definition: Definition,
    ) -> Sym {
        self.add(Symbol { definition, is_anonymous: true, ..Symbol::new(name, place) })
    }

    /// Gives the name of `old` to a new symbol. What refers to `old` keeps its value.
    fn supersede(&mut self, old: Sym) -> Sym {
        let Symbol { name, place, binding, visibility, kind, .. } = self[old];
        self[old].is_anonymous = true;
        self[old].binding = None;
        let new = self.add(Symbol { binding, visibility, kind, ..Symbol::new(name, place) });
        *self.member(Word::new(name)) = new;
        new
    }

    #[inline]
    pub(crate) fn define(&mut self, sym: Sym, definition: Definition) -> Result<()> {
        if self[sym].is_defined() {
            return Err(already_defined(self[sym].name));
        }
        self[sym].definition = definition;
        Ok(())
    }

    /// `1b`. `spelling` is all of that.
    pub(crate) fn last_numbered(&self, number: u64, spelling: &[u8], place: Place) -> Result<Sym> {
        self.numbered.get(&number).and_then(|label| label.last).ok_or_else(|| {
            error!(Symbol, "no label `{number}:` comes before this").at(span(place, spelling.len()))
        })
    }

    /// `1f`. `spelling` is all of that.
    pub(crate) fn next_numbered(&mut self, number: u64, spelling: &'a [u8], place: Place) -> Sym {
        if let Some(next) = self.numbered.get(&number).and_then(|label| label.next) {
            return next;
        }
        let next = self.anonymous(spelling, place, Definition::None);
        self.numbered.entry(number).or_default().next = Some(next);
        next
    }

    /// `1:`
    pub(crate) fn define_numbered(
        &mut self,
        number: u64,
        digits: &'a [u8],
        place: Place,
        label: Definition,
    ) {
        let sym = self.next_numbered(number, digits, place);
        self.numbered.insert(number, NumberedLabel { last: Some(sym), next: None });
        self[sym].name = digits;
        self[sym].definition = label;
    }

    #[inline]
    pub(crate) fn equate(&self, sym: Sym) -> Option<&Equate> {
        match self[sym].definition {
            Definition::Equate(index) => Some(&self.equates[index as usize]),
            _ => None,
        }
    }

    /// What a mention of `sym` stands for. With `keeps_name`, that is never a bare number.
    #[inline(always)]
    pub(crate) fn mention(&mut self, sym: Sym, keeps_name: bool) -> Value {
        let symbol = &mut self[sym];
        symbol.is_used = true;
        if let Definition::Equate(index) = symbol.definition {
            let equate = &mut self.equates[index as usize];
            if equate.value.known().is_some() && !keeps_name {
                return equate.value;
            }
            // This mention must keep its value if the symbol is set again.
            equate.is_overwritable = false;
        }
        Value::symbol(sym)
    }

    /// `.set`, which may give a symbol one value after another.
    pub(crate) fn set(&mut self, mut sym: Sym, mut value: Value, place: Place) -> Result<()> {
        let is_redefined = self[sym].is_variable;
        if is_redefined {
            if let Definition::Equate(index) = self[sym].definition {
                let old = &mut self.equates[index as usize];
                // So that a counter, stepped a million times, is neither a million symbols nor a chain.
                if value.term == Term::Symbol(sym) {
                    value = old.value.plus(value.addend);
                }
                if old.is_overwritable {
                    old.value = value;
                    old.place = place;
                    old.is_overwritable = value.known().is_some();
                    return Ok(());
                }
            }
            sym = self.supersede(sym);
        }
        self.define_equate(sym, value, place, is_redefined && value.known().is_some())?;
        self[sym].is_variable = true;
        Ok(())
    }

    /// `.equiv`, which no `.set` may follow.
    pub(crate) fn set_once(&mut self, sym: Sym, value: Value, place: Place) -> Result<()> {
        self.define_equate(sym, value, place, false)
    }

    fn define_equate(
        &mut self,
        sym: Sym,
        value: Value,
        place: Place,
        is_overwritable: bool,
    ) -> Result<()> {
        self.define(sym, Definition::Equate(self.equates.len() as u32))?;
        self.equates.push(Equate { value, place, is_overwritable, cached: Cell::new(None) });
        Ok(())
    }

    /// The definition of a label that is a number.
    pub(super) fn number(&mut self, number: i64) -> Definition {
        let value = Value::number(number);
        self.equates.push(Equate {
            value,
            place: 0,
            is_overwritable: false,
            cached: Cell::new(None),
        });
        Definition::Equate(self.equates.len() as u32 - 1)
    }

    /// A file may repeat a `.comm` with the same size.
    pub(crate) fn define_common(&mut self, sym: Sym, common: Common) -> Result<()> {
        if let Definition::Common(index) = self[sym].definition
            && self.commons[index as usize].size == common.size
        {
            let known = &mut self.commons[index as usize];
            known.log2_align = known.log2_align.max(common.log2_align);
            return Ok(());
        }
        self.define(sym, Definition::Common(self.commons.len() as u32))?;
        self.commons.push(common);
        Ok(())
    }

    /// Comes before evaluating whenever symbols may have been defined or moved since the last time.
    pub(crate) fn forget_equated_values(&mut self) {
        self.generation += 1;
    }
}

#[cold]
fn already_defined(name: &[u8]) -> Error {
    error!(Symbol, "`{}` is already defined", text::excerpt(name))
}
