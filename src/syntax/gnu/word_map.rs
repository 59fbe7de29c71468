//! What each word that has been met means.

use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashMap;

use super::word::{Packed, Word};

/// Every token of a file is looked up, so short words have a table of their own, which takes a third of the
/// instructions that a general one does: one multiplication, and as a rule one comparison.
pub(super) struct WordMap<'a, T> {
    /// Empty or a power of two long, and at most half full. A word is in the first free slot from its hash on.
    slots: Vec<(Packed, Option<T>)>,
    short_count: usize,
    /// Random, so that no file can be made to collide.
    seed: Packed,
    long: HashMap<&'a [u8], T>,
}

impl<T> Default for WordMap<'_, T> {
    fn default() -> Self {
        let long = HashMap::new();
        // The top bit keeps each factor of the hash from being zero or small.
        let seed = Packed(long.hasher().hash_one(0), long.hasher().hash_one(1) | 1 << 63);
        Self { slots: Vec::new(), short_count: 0, seed, long }
    }
}

impl<'a, T: Copy> WordMap<'a, T> {
    #[inline(always)]
    pub(super) fn get(&self, word: Word<'_>) -> Option<T> {
        if word.packed.is_none() { self.get_long(word.text) } else { self.get_short(word.packed) }
    }

    #[inline(always)]
    pub(super) fn get_short(&self, key: Packed) -> Option<T> {
        self.slots.get(self.slot_for(key)?)?.1
    }

    #[inline(never)]
    fn get_long(&self, text: &[u8]) -> Option<T> {
        self.long.get(text).copied()
    }

    /// The slot that has `key`, or else the free one where it belongs. `None` if there are no slots.
    #[inline(always)]
    fn slot_for(&self, key: Packed) -> Option<usize> {
        // Both halves of the product count, so that every bit of the key reaches the low bits.
        let product = u128::from(key.0 ^ self.seed.0) * u128::from(key.1 ^ self.seed.1);
        let mut index = (product as u64 ^ (product >> 64) as u64) as usize;
        loop {
            index &= self.slots.len().checked_sub(1)?;
            let occupant = self.slots[index].0;
            if occupant == key || occupant.is_none() {
                return Some(index);
            }
            index += 1;
        }
    }

    /// `word` must have no meaning yet.
    pub(super) fn insert(&mut self, word: Word<'a>, meaning: T) {
        if word.packed.is_none() {
            self.long.insert(word.text, meaning);
        } else {
            self.insert_short(word.packed, meaning);
        }
    }

    #[inline(never)]
    pub(super) fn insert_short(&mut self, key: Packed, meaning: T) {
        // A word that was removed has kept its slot, lest the words after it be lost.
        if let Some(index) = self.slot_for(key).filter(|&index| self.slots[index].0 == key) {
            self.slots[index].1 = Some(meaning);
            return;
        }
        self.short_count += 1;
        // While the table is small it stays emptier still, since each collision is a mispredicted branch.
        let slots_per_word = if self.short_count < 256 { 8 } else { 2 };
        if self.short_count * slots_per_word > self.slots.len() {
            let larger = alloc::vec![(Packed::NONE, None); (2 * self.slots.len()).max(16)];
            for (key, meaning) in core::mem::replace(&mut self.slots, larger) {
                if let Some(meaning) = meaning {
                    self.occupy(key, meaning);
                }
            }
        }
        self.occupy(key, meaning);
    }

    pub(super) fn remove(&mut self, word: Word<'_>) {
        if word.packed.is_none() {
            self.long.remove(word.text);
        } else if let Some(index) = self.slot_for(word.packed) {
            self.slots[index].1 = None;
        }
    }

    fn occupy(&mut self, key: Packed, meaning: T) {
        let index = self.slot_for(key).expect("the table has grown to hold it");
        self.slots[index] = (key, Some(meaning));
    }

    /// The meaning of `word`. Only the first time does `look_up` have to find it.
    #[inline(always)]
    pub(super) fn get_or_look_up(
        &mut self,
        word: Word<'a>,
        look_up: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        if let Some(meaning) = self.get(word) {
            return Some(meaning);
        }
        core::hint::cold_path();
        let meaning = look_up(word.text)?;
        self.insert(word, meaning);
        Some(meaning)
    }
}
