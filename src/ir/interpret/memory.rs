//! The interpreter's memory: separate objects, so that an access beyond one is caught.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::error::{Result, error};

/// Where objects go unless they are given a place.
const FIRST_ADDRESS: u64 = 0x6000_0000_0000;
/// The bytes that all objects together may take.
const MAX_BYTES: u64 = 1 << 28;

#[derive(Debug)]
struct Object {
    bytes: Vec<u8>,
    is_constant: bool,
}

#[derive(Debug)]
pub(super) struct Memory {
    objects: BTreeMap<u64, Object>,
    next: u64,
    taken: u64,
}

impl Memory {
    pub(super) fn new() -> Self {
        Self { objects: BTreeMap::new(), next: FIRST_ADDRESS, taken: 0 }
    }

    /// Addresses that nothing has had yet, with a gap after them.
    pub(super) fn reserve(&mut self, size: u64, align: u64) -> u64 {
        let start = self.next.next_multiple_of(align.max(16));
        self.next = start + size.min(MAX_BYTES) + 16;
        start
    }

    /// Makes an object of `size` bytes that starts with `first`.
    pub(super) fn map(&mut self, start: u64, size: u64, first: &[u8]) -> Result<()> {
        if size > MAX_BYTES - self.taken {
            return Err(error!(Limit, "the interpreter has only {} MiB", MAX_BYTES >> 20));
        }
        self.taken += size;
        let mut bytes = first.to_vec();
        bytes.resize(size as usize, 0);
        self.objects.insert(start, Object { bytes, is_constant: false });
        Ok(())
    }

    pub(super) fn freeze(&mut self, start: u64) {
        self.objects.entry(start).and_modify(|object| object.is_constant = true);
    }

    pub(super) fn unmap(&mut self, start: u64) {
        self.taken -= self.objects.remove(&start).map_or(0, |object| object.bytes.len() as u64);
    }

    pub(super) fn bytes(&self, address: u64, len: usize) -> Result<&[u8]> {
        let found = self.objects.range(..=address).next_back();
        found
            .and_then(|(start, object)| object.bytes.get((address - start) as usize..)?.get(..len))
            .ok_or_else(|| error!(Undefined, "no object has {len} bytes at {address:#x}"))
    }

    pub(super) fn bytes_mut(&mut self, address: u64, len: usize) -> Result<&mut [u8]> {
        let found = self.objects.range_mut(..=address).next_back();
        found
            .filter(|(_, object)| !object.is_constant)
            .and_then(|(start, object)| {
                object.bytes.get_mut((address - start) as usize..)?.get_mut(..len)
            })
            .ok_or_else(|| error!(Undefined, "no variable has {len} bytes at {address:#x}"))
    }

    pub(super) fn load(&self, address: u64, len: u32) -> Result<u128> {
        let bytes = self.bytes(address, len as usize)?;
        Ok(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte)))
    }

    pub(super) fn store(&mut self, address: u64, len: u32, bits: u128) -> Result<()> {
        let len = len as usize;
        self.bytes_mut(address, len).map(|bytes| bytes.copy_from_slice(&bits.to_le_bytes()[..len]))
    }
}
