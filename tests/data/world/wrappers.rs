//! A function for each method of Rust's atomic integers. With the feature `portable`, they are portable-atomic's.

#![no_std]

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
#[cfg(not(feature = "portable"))]
use core::sync::atomic::*;

#[cfg(feature = "portable")]
use portable_atomic::*;

macro_rules! function {
    ($atomic:ident $name:ident $ty:ty, |$cell:ident, $a:ident, $b:ident| $body:expr) => {
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($atomic), ".", stringify!($name)))]
            #[allow(unused_variables)]
            extern "C" fn wrapper($cell: &$atomic, $a: $ty, $b: $ty) -> $ty {
                $body
            }
        };
    };
}

macro_rules! methods {
    ($($atomic:ident $ty:ty),*) => {$(
        function!($atomic load $ty, |cell, a, b| cell.load(Acquire));
        function!($atomic store $ty, |cell, a, b| { cell.store(a, Release); b });
        function!($atomic swap $ty, |cell, a, b| cell.swap(a, AcqRel));
        function!($atomic add $ty, |cell, a, b| cell.fetch_add(a, SeqCst));
        function!($atomic sub $ty, |cell, a, b| cell.fetch_sub(a, Release));
        function!($atomic nand $ty, |cell, a, b| cell.fetch_nand(a, SeqCst));
        function!($atomic xor $ty, |cell, a, b| cell.fetch_xor(a, Relaxed));
        function!($atomic max $ty, |cell, a, b| cell.fetch_max(a, SeqCst));
        function!($atomic min $ty, |cell, a, b| cell.fetch_min(a, Acquire));
        function!($atomic replace $ty, |cell, a, b| cell.compare_exchange(a, b, SeqCst, Acquire).unwrap_or_else(|found| !found));
        function!($atomic try_replace $ty, |cell, a, b| cell.compare_exchange_weak(a, b, Release, Relaxed).unwrap_or(b));
        function!($atomic update $ty, |cell, a, b| cell.fetch_update(AcqRel, Acquire, |old| old.checked_add(a)).unwrap_or(b));
        function!($atomic drop_reference $ty, |cell, a, b| {
            if cell.fetch_sub(1, Release) != 1 {
                return a;
            }
            fence(Acquire);
            b
        });
    )*};
}

methods!(AtomicI8 i8, AtomicU8 u8, AtomicI16 i16, AtomicU16 u16, AtomicI32 i32, AtomicU32 u32, AtomicI64 i64, AtomicU64 u64);
#[cfg(feature = "portable")]
methods!(AtomicU128 u128);
