//! The stack of the code under test. The psABI has no red zone: a signal handler may overwrite whatever lies
//! below `$sp`, between any two instructions.

use alloc::collections::BTreeMap;
use core::ops::Range;

use super::garbage::Garbage;

/// How far `$sp` may go down.
pub(super) const STACK_SIZE: u64 = 8 << 20;

/// The contents of a stack, by the addresses of its doublewords.
pub(super) type Doublewords = BTreeMap<u64, u64>;

#[derive(Default)]
pub(super) struct Stack {
    /// The function's frames, and then its arguments.
    range: Range<u64>,
    /// `$sp`, which is a multiple of 8.
    pointer: u64,
    /// No doubleword is below `pointer`. One that is missing holds garbage.
    pub(super) doublewords: Doublewords,
    /// A range that covers every doubleword that was written, and then or later lay below `pointer`.
    lost: Range<u64>,
    /// Whether a load has needed a lost doubleword since this was last cleared.
    pub(super) has_read_lost: bool,
}

impl Stack {
    pub(super) fn reset(&mut self, pointer: u64, arguments: &[u64]) {
        self.range = pointer - STACK_SIZE..pointer + 8 * arguments.len() as u64;
        self.pointer = pointer;
        self.doublewords.clear();
        self.doublewords.extend((pointer..).step_by(8).zip(arguments.iter().copied()));
        self.lost = 0..0;
        self.has_read_lost = false;
    }

    pub(super) fn holds(&self, address: u64, bytes: usize) -> bool {
        self.range.contains(&address) && bytes as u64 <= self.range.end - address
    }

    /// The doubleword with this number above where `$sp` began.
    pub(super) fn above_entry(&self, number: usize) -> u64 {
        let address = self.range.start + STACK_SIZE + 8 * number as u64;
        self.doublewords.get(&address).copied().unwrap_or_default()
    }

    pub(super) fn pointer(&self) -> u64 {
        self.pointer
    }

    pub(super) fn move_pointer(&mut self, pointer: u64) {
        self.pointer = pointer;
        while let Some(lowest) = self.doublewords.first_entry()
            && *lowest.key() < pointer
        {
            let (address, _) = lowest.remove_entry();
            self.lose(address);
        }
    }

    pub(super) fn load(&mut self, address: u64, bytes: usize, garbage: &mut Garbage) -> u128 {
        let mut window = Window::new(address, bytes);
        for (start, doubleword) in window.doublewords() {
            *doubleword = match self.doublewords.get(&start) {
                Some(bits) => bits.to_le_bytes(),
                None => self.unwritten(start, garbage).to_le_bytes(),
            };
        }
        let mut value = [0; 16];
        value[..bytes].copy_from_slice(window.accessed());
        u128::from_le_bytes(value)
    }

    pub(super) fn store(&mut self, address: u64, bytes: usize, value: u128, garbage: &mut Garbage) {
        let mut window = Window::new(address, bytes);
        for (start, doubleword) in window.doublewords() {
            let old = self.doublewords.get(&start).copied();
            *doubleword = old.unwrap_or_else(|| garbage.bits()).to_le_bytes();
        }
        window.accessed().copy_from_slice(&value.to_le_bytes()[..bytes]);
        for (start, doubleword) in window.doublewords() {
            if start < self.pointer {
                self.lose(start);
            } else {
                self.doublewords.insert(start, u64::from_le_bytes(*doubleword));
            }
        }
    }

    /// What a load finds in a doubleword that is missing. Within a frame, the next load finds the same.
    fn unwritten(&mut self, start: u64, garbage: &mut Garbage) -> u64 {
        self.has_read_lost |= self.lost.contains(&start);
        let bits = garbage.bits();
        if start >= self.pointer {
            self.doublewords.insert(start, bits);
        }
        bits
    }

    fn lose(&mut self, start: u64) {
        let Range { start: low, end: high } = self.lost;
        self.lost =
            if low == high { start..start + 8 } else { low.min(start)..high.max(start + 8) };
    }
}

/// The aligned doublewords around one access of up to 16 bytes.
struct Window {
    start: u64,
    accessed: Range<usize>,
    bytes: [[u8; 8]; 3],
}

impl Window {
    fn new(address: u64, bytes: usize) -> Self {
        let offset = address as usize % 8;
        Self { start: address & !7, accessed: offset..offset + bytes, bytes: [[0; 8]; 3] }
    }

    /// The doublewords that the access touches, with their addresses.
    fn doublewords(&mut self) -> impl Iterator<Item = (u64, &mut [u8; 8])> {
        (self.start..).step_by(8).zip(&mut self.bytes[..self.accessed.end.div_ceil(8)])
    }

    fn accessed(&mut self) -> &mut [u8] {
        &mut self.bytes.as_flattened_mut()[self.accessed.clone()]
    }
}
