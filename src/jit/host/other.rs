//! A host that cannot run LoongArch code. Everything is an error, so that portable callers build.

use core::convert::Infallible;
use core::ops::Range;
use std::env::consts::{ARCH, OS};

use crate::error::{Result, error};
use crate::jit::convention::{Registers, Returned};
use crate::link::Plan;

fn unsupported<T>() -> Result<T> {
    Err(error!(Unsupported, "the JIT needs a LoongArch Linux host, and this is {ARCH} {OS}")
        .with_help(
            "build for `loongarch64-unknown-linux-gnu` and use QEMU, or use `Arena::simulated`",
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

pub(super) fn page_size() -> Result<usize> {
    unsupported()
}

#[derive(Debug)]
pub(super) struct Memory(());

impl Memory {
    pub(super) fn new<T>(
        _: &Plan<'_>,
        _: impl FnOnce(u64, &mut [u8]) -> Result<T>,
    ) -> Result<(Self, T)> {
        unsupported()
    }
}

#[derive(Debug)]
pub(super) struct UnwindTable(());

impl UnwindTable {
    pub(super) unsafe fn register(_: u64) -> Self {
        Self(())
    }

    pub(super) fn can_cover(_: Range<u64>) -> bool {
        true
    }
}

/// There is never one.
#[derive(Debug)]
pub(super) struct MappedTwice(Infallible);

impl MappedTwice {
    pub(super) fn new(_: usize) -> Result<Self> {
        unsupported()
    }

    pub(super) fn views(&self) -> [usize; 2] {
        match self.0 {}
    }

    pub(super) fn check_owner(&self) -> Result<()> {
        match self.0 {}
    }

    pub(super) fn publish(&self, _: Range<usize>) -> Result<()> {
        match self.0 {}
    }

    pub(super) unsafe fn call(&self, _: u64, _: &Registers) -> Returned {
        match self.0 {}
    }
}
