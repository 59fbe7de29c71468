//! Which words are code, and how surely.

use alloc::vec::Vec;
use core::ops::Range;

use super::code::Code;
use super::role::{Role, Roles};
use crate::elf::read::Place;

/// What is known of a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Unseen,
    /// The run from here is not shaped like code.
    Stray,
    /// A symbol says that it is data.
    Data,
    /// Shaped like code, but nothing is seen to reach it.
    Likely,
    /// Shaped like code, and where code usually is: at a global label, or in a function with a `switch`.
    Presumed,
    Reached,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) mark: Mark,
    pub(super) role: Role,
    pub(super) starts_function: bool,
    /// Whether a function of known size ends just before it.
    pub(super) follows_function: bool,
}

/// The words of each section.
pub(super) struct Reach(Vec<Vec<Word>>);

impl Reach {
    /// The words of `code`, all unseen.
    pub(super) fn new(code: &Code<'_>, roles: &mut Roles) -> Self {
        let sections = code.object.sections.iter().enumerate().map(|(section, header)| {
            let words = header.code.as_chunks().0.iter().enumerate().map(|(index, &bytes)| {
                let place = Place { section, offset: index as u64 * 4 };
                let role = roles.of(u32::from_le_bytes(bytes), code, place);
                Word { mark: Mark::Unseen, role, starts_function: false, follows_function: false }
            });
            words.collect()
        });
        Self(sections.collect())
    }

    /// How many words are, or are likely to be, code.
    pub(super) fn instructions(&self) -> usize {
        self.0.iter().flatten().filter(|word| word.is_code()).count()
    }

    /// The places of the instructions that a rule may be about, in order.
    pub(super) fn notable(&self) -> impl Iterator<Item = Place> {
        self.code_where(|word| word.role == Role::Notable)
    }

    /// The places of all words that are, or are likely to be, code. In order.
    pub(super) fn all_code(&self) -> impl Iterator<Item = Place> {
        self.places(Word::is_code)
    }

    /// The part of [`all_code`](Self::all_code) that is wanted.
    pub(super) fn code_where(
        &self,
        is_wanted: impl Fn(Word) -> bool + Copy,
    ) -> impl Iterator<Item = Place> {
        self.places(move |word| is_wanted(word) && word.is_code())
    }

    pub(super) fn is_code(&self, place: Place) -> bool {
        self.word(place).is_some_and(Word::is_code)
    }

    /// The places of the words that a rule would be about, but that are neither taken for code nor said to be data.
    pub(super) fn strays(&self) -> impl Iterator<Item = Place> {
        self.places(|word| {
            word.role == Role::Notable && matches!(word.mark, Mark::Unseen | Mark::Stray)
        })
    }

    fn places(&self, is_wanted: impl Fn(Word) -> bool + Copy) -> impl Iterator<Item = Place> {
        self.0.iter().enumerate().flat_map(move |(section, words)| {
            let wanted = words.iter().enumerate().filter(move |&(_, &word)| is_wanted(word));
            wanted.map(move |(index, _)| Place { section, offset: index as u64 * 4 })
        })
    }

    /// Whether a fault here counts as an error.
    pub(super) fn is_trusted(&self, place: Place) -> bool {
        self.word(place).is_some_and(|word| matches!(word.mark, Mark::Presumed | Mark::Reached))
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

    /// Passes the words from `start` on that are as wanted, and returns the place after them.
    #[inline]
    pub(super) fn pass(
        &mut self,
        start: Place,
        mut is_wanted: impl FnMut(&mut Word) -> bool,
    ) -> Place {
        let words = self.words_mut(start..self.end_of(start.section));
        let passed = words.iter_mut().position(|word| !is_wanted(word)).unwrap_or(words.len());
        start.plus(passed as i64 * 4)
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
    pub(super) fn is_plain_and_unseen(self) -> bool {
        self.role == Role::Plain && self.mark == Mark::Unseen && !self.starts_function
    }

    fn is_code(self) -> bool {
        matches!(self.mark, Mark::Likely | Mark::Presumed | Mark::Reached)
    }
}
