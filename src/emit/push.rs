//! Appending to a vector, for the assembler's hot paths.

use alloc::vec::Vec;

/// `Vec::push`, with the growth marked cold. The caller then keeps its own values in registers from
/// one instruction to the next, rather than saving them around a call that hardly ever happens.
#[inline(always)]
pub(super) fn push<T>(items: &mut Vec<T>, item: T) {
    if items.len() < items.capacity() {
        items.push(item);
    } else {
        core::hint::cold_path();
        grow_and_push(items, item);
    }
}

#[cold]
#[inline(never)]
fn grow_and_push<T>(items: &mut Vec<T>, item: T) {
    // Growing fourfold, and not twofold, copies less of a long function.
    items.reserve(3 * items.len().max(32));
    items.push(item);
}
