//! The symbol that a place is in.

use alloc::string::String;
use alloc::vec::Vec;

use crate::elf::read::{Object, Place, Symbol};

/// Each finding has its own copy of a name, so one long name could make a small file fill the memory.
const LONGEST_NAME: usize = 1024;

pub(super) fn text(name: &[u8]) -> String {
    match name.split_at_checked(LONGEST_NAME) {
        Some((start, [_, ..])) => String::from_utf8_lossy(start).into_owned() + "...",
        _ => String::from_utf8_lossy(name).into_owned(),
    }
}

/// Symbols in order, and only the best one at each place.
pub(super) struct Names<'a> {
    sized: Vec<&'a Symbol<'a>>,
    all: Vec<&'a Symbol<'a>>,
    is_stripped: bool,
}

impl<'a> Names<'a> {
    pub(super) fn new(object: &'a Object<'a>) -> Self {
        let mut all: Vec<_> =
            object.symbols.iter().filter(|symbol| !symbol.is_temporary()).collect();
        all.sort_by_key(|symbol| {
            // Of a library's aliases, callers use `read` rather than `__read`.
            let underscores = symbol.name.iter().take(4).take_while(|&&byte| byte == b'_').count();
            (symbol.place, symbol.size == 0, !symbol.is_function, symbol.is_local, underscores)
        });
        all.dedup_by_key(|symbol| symbol.place);
        let sized = all.iter().copied().filter(|symbol| symbol.size != 0).collect();
        Self { sized, all, is_stripped: object.is_stripped }
    }

    /// A symbol with no size lasts until the next one, unless that may have been stripped, but no
    /// longer than a symbol around it.
    pub(super) fn of(&self, place: Place) -> Option<String> {
        let sized = last_before(&self.sized, place);
        let around = |place: Place| sized.filter(|it| place.offset - it.place.offset < it.size);
        let label = last_before(&self.all, place)
            .filter(|label| !self.is_stripped || label.place == place)
            .filter(|label| around(label.place).is_none());
        around(place).or(label).map(|symbol| text(symbol.name))
    }
}

fn last_before<'a>(symbols: &[&'a Symbol<'a>], place: Place) -> Option<&'a Symbol<'a>> {
    let before = &symbols[..symbols.partition_point(|symbol| symbol.place <= place)];
    before.last().copied().filter(|symbol| symbol.place.section == place.section)
}
