//! Three threads share an `Arc`, and whichever drops it last checks what they wrote and frees it.

#![no_std]

extern crate alloc;

use alloc::sync::Arc;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Marks([AtomicUsize; 3]);

impl Drop for Marks {
    fn drop(&mut self) {
        assert!(self.0.iter_mut().all(|mark| *mark.get_mut() == 1));
    }
}

type Start = extern "C" fn(*const Marks) -> usize;

unsafe extern "C" {
    fn pthread_create(id: &mut usize, attributes: usize, start: Start, marks: *const Marks) -> i32;
}

extern "C" fn mark<const INDEX: usize>(marks: *const Marks) -> usize {
    // SAFETY: each call gets a reference of its own from `Arc::into_raw`.
    let marks = unsafe { Arc::from_raw(marks) };
    marks.0[INDEX].store(1, Relaxed);
    0
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let marks = Arc::new(Marks(Default::default()));
    for start in [mark::<1>, mark::<2>] {
        // SAFETY: the arguments are as POSIX has them.
        unsafe { pthread_create(&mut 0, 0, start, Arc::into_raw(marks.clone())) };
    }
    mark::<0>(Arc::into_raw(marks));
    0
}
