//! Remembers the lines of recent words. Compiled code repeats itself, and to copy a line costs a
//! fraction of decoding and printing it again.

use alloc::boxed::Box;

use super::buffer::Padded;

/// 256 KiB in all, which stays in the second-level cache.
const SLOTS: usize = 4096;
const MAX_LEN: usize = 56;

pub(super) struct Memo(Box<[Option<(u32, Padded<MAX_LEN>)>]>);

impl Memo {
    pub(super) fn new() -> Self {
        Self(alloc::vec![None; SLOTS].into())
    }

    #[inline(always)]
    pub(super) fn get(&self, word: u32) -> Option<&Padded<MAX_LEN>> {
        self.0[slot(word)].as_ref().filter(|(key, _)| *key == word).map(|(_, line)| line)
    }

    /// `line` must depend on nothing but the word.
    #[inline]
    pub(super) fn insert(&mut self, word: u32, line: &[u8]) {
        if line.len() <= MAX_LEN {
            self.0[slot(word)] = Some((word, Padded::new(line)));
        }
    }
}

/// Fibonacci hashing.
#[inline(always)]
fn slot(word: u32) -> usize {
    (word.wrapping_mul(0x9e37_79b9) >> (32 - SLOTS.ilog2())) as usize
}
