//! Finds a word's opcode, in the tree that `build/decoder.rs` generates.

use super::Opcode;
use super::opcode::ROWS;

include!(concat!(env!("OUT_DIR"), "/decoder.rs"));

#[inline]
pub(super) fn opcode_of(word: u32) -> Option<Opcode> {
    let mut entry = NODE;
    for (lsb, mask) in LEVELS {
        entry = TREE[usize::from(entry - NODE) + ((word & mask) >> lsb) as usize];
        if entry < NODE {
            break;
        }
    }
    // The tree stops at the only candidate, whose remaining fixed bits may still differ.
    let row = ROWS.get(usize::from(entry))?;
    (word & row.mask == row.bits).then_some(Opcode(entry))
}
