//! The interpreter's memory: separate objects, so that an access beyond one is caught.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use super::open::Datum;
use crate::error::{Result, error};

/// Where objects go unless they are given a place.
const FIRST_ADDRESS: u64 = 0x6000_0000_0000;
/// The bytes that all objects together may take.
const MAX_BYTES: u64 = 1 << 28;

#[derive(Debug)]
struct Object {
    bytes: Vec<u8>,
    /// By byte: its open bits.
    open: Vec<u8>,
    storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    Variable,
    Constant,
    Slot,
}

#[derive(Debug)]
pub(super) struct Memory {
    objects: BTreeMap<u64, Object>,
    next: u64,
    first_slot: Option<u64>,
    taken: u64,
}

impl Memory {
    pub(super) fn new() -> Self {
        Self { objects: BTreeMap::new(), next: FIRST_ADDRESS, first_slot: None, taken: 0 }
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
        self.objects.insert(
            start,
            Object { open: alloc::vec![0; bytes.len()], bytes, storage: Storage::Variable },
        );
        Ok(())
    }

    /// Makes a stack slot, whose every bit is open.
    pub(super) fn map_slot(&mut self, start: u64, size: u64) -> Result<()> {
        self.map(start, size, &[])?;
        self.first_slot.get_or_insert(start);
        self.objects.entry(start).and_modify(|object| object.storage = Storage::Slot);
        let [_, open] = self.part_mut(start, size as usize)?;
        open.fill(0xff);
        Ok(())
    }

    pub(super) fn freeze(&mut self, start: u64) {
        self.objects.entry(start).and_modify(|object| object.storage = Storage::Constant);
    }

    /// Whether [`reserve`](Self::reserve) might give `address` out.
    pub(super) fn is_own_address(address: u64) -> bool {
        (FIRST_ADDRESS..FIRST_ADDRESS + (1 << 44)).contains(&address)
    }

    /// What kind of object holds `address`.
    pub(super) fn storage_at(&self, address: u64) -> Option<Storage> {
        let (start, object) = self.objects.range(..=address).next_back()?;
        object.range(address - start, 1).map(|_| object.storage)
    }

    /// The contents of all stack slots.
    pub(super) fn slots(&self) -> Vec<u8> {
        let objects = self.objects.range(self.first_slot.unwrap_or(self.next)..self.next);
        objects.flat_map(|(_, slot)| &slot.bytes).copied().collect()
    }

    pub(super) fn unmap(&mut self, start: u64) {
        self.taken -= self.objects.remove(&start).map_or(0, |object| object.bytes.len() as u64);
    }

    /// Some bytes, and their open bits.
    pub(super) fn part(&self, address: u64, len: usize) -> Result<[&[u8]; 2]> {
        let found = self.objects.range(..=address).next_back();
        let part = found.and_then(|(start, object)| {
            let range = object.range(address - start, len)?;
            Some([&object.bytes[range.clone()], &object.open[range]])
        });
        part.ok_or_else(|| error!(Undefined, "no object has {len} bytes at {address:#x}"))
    }

    pub(super) fn part_mut(&mut self, address: u64, len: usize) -> Result<[&mut [u8]; 2]> {
        let found = self.objects.range_mut(..=address).next_back();
        let part = found.filter(|(_, object)| object.storage != Storage::Constant).and_then(
            |(start, object)| {
                let range = object.range(address - start, len)?;
                Some([&mut object.bytes[range.clone()], &mut object.open[range]])
            },
        );
        part.ok_or_else(|| error!(Undefined, "no variable has {len} bytes at {address:#x}"))
    }

    pub(super) fn load(&self, address: u64, len: u32) -> Result<Datum> {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let [bits, open] = self.part(address, len as usize)?.map(number);
        Ok(Datum { bits, open })
    }

    pub(super) fn store(&mut self, address: u64, len: u32, datum: Datum) -> Result<()> {
        for (bytes, number) in
            self.part_mut(address, len as usize)?.into_iter().zip([datum.bits, datum.open])
        {
            bytes.copy_from_slice(&number.to_le_bytes()[..len as usize]);
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, to: u64, from: u64, len: usize) -> Result<()> {
        let copies = self.part(from, len)?.map(<[u8]>::to_vec);
        for (part, copy) in self.part_mut(to, len)?.into_iter().zip(copies) {
            part.copy_from_slice(&copy);
        }
        Ok(())
    }
}

impl Object {
    fn range(&self, offset: u64, len: usize) -> Option<Range<usize>> {
        let start = usize::try_from(offset).ok()?;
        let end = start.checked_add(len)?;
        (end <= self.bytes.len()).then_some(start..end)
    }
}
