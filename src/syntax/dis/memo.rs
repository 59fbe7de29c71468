//! Remembers the text of recent words. Compiled code repeats itself, and to copy a text costs a
//! fraction of decoding and printing it again.

use alloc::boxed::Box;

use super::buffer::Padded;

/// 256 KiB in all, which stays in the second-level cache.
const SLOTS: usize = 8192;

/// What is left of half a cache line. Few instructions need more.
type Text = Padded<27>;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Entry {
    word: u32,
    text: Text,
}

pub(super) struct Memo(Box<[Entry]>);

impl Memo {
    pub(super) fn new() -> Self {
        // An entry is empty if its word belongs in another slot.
        let mut entries = alloc::vec![Entry { word: 0, text: Text::new(&[]) }; SLOTS];
        entries[slot(0)].word = 1;
        Self(entries.into())
    }

    #[inline(always)]
    pub(super) fn get(&self, word: u32) -> Option<&Text> {
        let entry = &self.0[slot(word)];
        (entry.word == word).then_some(&entry.text)
    }

    /// `text` must depend on nothing but the word.
    #[inline(always)]
    pub(super) fn insert(&mut self, word: u32, text: Text) {
        self.0[slot(word)] = Entry { word, text };
    }
}

/// Fibonacci hashing.
#[inline(always)]
fn slot(word: u32) -> usize {
    (word.wrapping_mul(0x9e37_79b9) >> (32 - SLOTS.ilog2())) as usize
}
