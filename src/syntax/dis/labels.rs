//! The names that head code and stand for the targets of branches.

use alloc::vec::Vec;

use super::{buffer, plt};
use crate::elf::read::{Object, Place, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label<'a> {
    pub(super) offset: u64,
    pub(super) rank: Rank,
    /// Of a library's aliases, the one that callers use has the fewest leading underscores: `read`, not `__read`.
    underscores: usize,
    pub(super) name: &'a [u8],
    /// Whether the name needs no escapes, which is too slow to ask at every branch.
    pub(super) is_plain: bool,
}

/// Of the labels at one place, the first in this order names it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Stub,
    GlobalFunction,
    LocalFunction,
    Other,
}

/// For each section, its labels in order.
pub(super) struct Labels<'a>(Vec<Table<'a>>);

#[derive(Clone, Default)]
struct Table<'a> {
    labels: Vec<Label<'a>>,
    /// The labels' offsets again, which a search reaches with fewer cache misses.
    offsets: Vec<u64>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(object: &Object<'a>) -> Self {
        let mut labels = Self(alloc::vec![Table::default(); object.sections.len()]);
        let symbols = object.symbols.iter().filter(|symbol| !symbol.is_temporary());
        labels.add(symbols.map(|symbol| (symbol.place, rank_of(symbol), symbol.name)));
        let stubs = plt::stubs(object).map(|(place, slot)| match slot.symbol {
            [] => (place, Rank::Stub, labels.resolver(object, slot.addend).unwrap_or(b"*ABS*")),
            name => (place, Rank::Stub, name),
        });
        let stubs: Vec<_> = stubs.collect();
        labels.add(stubs.into_iter());
        labels
    }

    fn add(&mut self, labels: impl Iterator<Item = (Place, Rank, &'a [u8])>) {
        for (Place { section, offset }, rank, name) in labels {
            let underscores = name.iter().take_while(|&&byte| byte == b'_').count();
            self.0[section].labels.push(Label {
                offset,
                rank,
                underscores,
                name,
                is_plain: buffer::is_plain(name),
            });
        }
        for Table { labels, offsets } in &mut self.0 {
            labels.sort_unstable();
            // Each version of a dynamic symbol has an entry of its own.
            labels.dedup();
            *offsets = labels.iter().map(|label| label.offset).collect();
        }
    }

    /// The stub of an indirect function has no symbol to go by, only its resolver's address.
    fn resolver(&self, object: &Object<'a>, address: i64) -> Option<&'a [u8]> {
        let place = object.place_of(address as u64)?;
        self.nearest(place).filter(|label| label.offset == place.offset).map(|label| label.name)
    }

    pub(super) fn of(&self, section: usize) -> &[Label<'a>] {
        &self.0[section].labels
    }

    /// The best label at the place, or else at the nearest one before it that has any.
    pub(super) fn nearest(&self, place: Place) -> Option<&Label<'a>> {
        let Table { labels, offsets } = &self.0[place.section];
        let before = &offsets[..offsets.partition_point(|&offset| offset <= place.offset)];
        match *before {
            [] => None,
            [.., alias, last] if alias == last => {
                labels.get(before.partition_point(|&offset| offset < last))
            }
            _ => labels.get(before.len() - 1),
        }
    }
}

fn rank_of(symbol: &Symbol<'_>) -> Rank {
    if !symbol.is_function {
        Rank::Other
    } else if symbol.is_local {
        Rank::LocalFunction
    } else {
        Rank::GlobalFunction
    }
}
