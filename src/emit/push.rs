//! Appending to a vector, for the assembler's hot paths.

use alloc::vec::Vec;

/// `Vec::push`, but the vector goes to the slow path by value. Its address then never escapes, and the
/// caller can keep its length and capacity in registers from one instruction to the next.
#[inline(always)]
pub(super) fn push<T>(items: &mut Vec<T>, item: T) {
    if items.len() < items.capacity() {
        items.push(item);
    } else {
        // What this replaces is empty, and has nothing to drop.
        let grown = grown(core::mem::take(items), item);
        core::mem::forget(core::mem::replace(items, grown));
    }
}

#[cold]
#[inline(never)]
fn grown<T>(mut items: Vec<T>, item: T) -> Vec<T> {
    items.reserve(items.len().max(64));
    items.push(item);
    items
}
