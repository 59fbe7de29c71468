//! The hash of the index by mnemonic. The build script fills that index, and includes this file.

pub(crate) const SLOTS: usize = 1 << 13;

/// Where the search for `mnemonic` starts, in either letter case.
pub(crate) fn first_slot(mnemonic: &[u8]) -> usize {
    // Bit 5 is all that tells the letter cases apart.
    let mix = |hash: u32, byte: &u8| hash.wrapping_mul(33) ^ u32::from(byte | 0x20);
    // Fibonacci hashing: the product with 2^32 over the golden ratio has its best bits at the top.
    let hash = mnemonic.iter().fold(0, mix).wrapping_mul(0x9e37_79b1);
    (hash >> (32 - SLOTS.ilog2())) as usize
}
