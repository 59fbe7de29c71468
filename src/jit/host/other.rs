//! A host that cannot run LoongArch code. Everything is an error, so that portable callers build.

use std::env::consts::{ARCH, OS};

use crate::error::{Result, error};
use crate::link::Packed;

fn unsupported<T>() -> Result<T> {
    Err(error!(Unsupported, "the JIT needs a LoongArch Linux host, and this is {ARCH} {OS}")
        .with_help(
            "build for `loongarch64-unknown-linux-gnu` and use QEMU, or use `loongasm::sim`",
        ))
}

pub(super) fn cpucfg() -> Result<[u32; 3]> {
    unsupported()
}

pub(super) fn hwcap() -> Result<u64> {
    unsupported()
}

pub(super) fn store_quad(_: u128) -> Option<u128> {
    None
}

pub(super) fn page_size() -> Result<u64> {
    unsupported()
}

#[derive(Debug)]
pub(super) struct Memory(());

impl Memory {
    pub(super) fn new<T>(
        _: &Packed<'_>,
        _: impl FnOnce(u64, &mut [u8]) -> Result<T>,
    ) -> Result<(Self, T)> {
        unsupported()
    }
}
