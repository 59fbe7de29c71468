//! Which words are code, and how surely.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::code::Code;
use crate::elf::read::Place;

/// What is known of a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Unseen,
    /// The run from here is not shaped like code.
    Stray,
    /// A symbol says so.
    Data,
    /// Shaped like code, but nothing is seen to reach it.
    Likely,
    Reached,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) mark: Mark,
    pub(super) starts_function: bool,
}

/// The words of each section.
pub(super) struct Reach(Vec<Vec<Word>>);

impl Reach {
    /// With every word unseen.
    pub(super) fn new(code: &Code<'_>) -> Self {
        let unseen = Word { mark: Mark::Unseen, starts_function: false };
        let sections = code.object.sections.iter();
        Self(sections.map(|section| vec![unseen; section.code.len() / 4]).collect())
    }

    /// The places of all that is, or is likely to be, code, in order.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.0.iter().enumerate().flat_map(|(section, words)| {
            let code = words.iter().zip((0..).step_by(4)).filter(|(word, _)| word.is_code());
            code.map(move |(_, offset)| Place { section, offset })
        })
    }

    pub(super) fn is_code(&self, place: Place) -> bool {
        self.word(place).is_some_and(Word::is_code)
    }

    pub(super) fn is_certain(&self, place: Place) -> bool {
        self.word(place).is_some_and(|word| word.mark == Mark::Reached)
    }

    pub(super) fn starts_function(&self, place: Place) -> bool {
        self.word(place).is_some_and(|word| word.starts_function)
    }

    pub(super) fn word(&self, place: Place) -> Option<Word> {
        self.0[place.section].get(usize::try_from(place.offset / 4).ok()?).copied()
    }

    pub(super) fn word_mut(&mut self, place: Place) -> Option<&mut Word> {
        self.0[place.section].get_mut(usize::try_from(place.offset / 4).ok()?)
    }

    /// The words that a range touches, as far as its section has them.
    pub(super) fn words_mut(&mut self, range: Range<Place>) -> &mut [Word] {
        let words = &mut self.0[range.start.section];
        let end = range.end.offset.div_ceil(4).min(words.len() as u64);
        &mut words[(range.start.offset / 4).min(end) as usize..end as usize]
    }

    pub(super) fn end_of(&self, section: usize) -> Place {
        Place { section, offset: self.0[section].len() as u64 * 4 }
    }
}

impl Word {
    fn is_code(self) -> bool {
        matches!(self.mark, Mark::Likely | Mark::Reached)
    }
}
