//! An address space.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use super::Fault;

/// How many bytes of the host's memory the contents of one address space may grow to.
pub(super) const MAX_RESIDENT: u64 = 1 << 30;

/// Whether simulated code may write to some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protection {
    /// Loads and stores are allowed.
    Writable,
    /// A store faults, and so does any `sc` or AM* instruction.
    ReadOnly,
}

#[derive(Clone)]
pub(super) struct Region {
    pub(super) range: Range<u64>,
    /// The first bytes. The rest are zeros, which take no room until they are written.
    pub(super) bytes: Vec<u8>,
    pub(super) protection: Protection,
}

#[derive(Clone, Default)]
pub(super) struct Memory {
    /// In order, and disjoint. No access spans two.
    regions: Vec<Region>,
    /// The places of relocations that were not applied: their ends and types, by their starts.
    unrelocated: BTreeMap<u64, (u64, u32)>,
    /// What stores have added to the regions' bytes.
    grown: u64,
}

impl Memory {
    /// Adds a region, unless it would overlap another.
    #[must_use]
    pub(super) fn map(&mut self, region: Region) -> bool {
        let index = self.regions.partition_point(|other| other.range.end <= region.range.start);
        let is_free =
            self.regions.get(index).is_none_or(|next| region.range.end <= next.range.start);
        if is_free && !region.range.is_empty() {
            self.regions.insert(index, region);
        }
        is_free
    }

    /// Makes reading these bytes a fault that names the relocation type.
    pub(super) fn leave_unrelocated(&mut self, address: u64, bytes: u64, kind: u32) {
        self.unrelocated.insert(address, (address.saturating_add(bytes), kind));
    }

    pub(super) fn unrelocated_count(&self) -> usize {
        self.unrelocated.len()
    }

    /// Copies the start of `range` to a buffer of zeros. Those stay where nothing is mapped.
    pub(super) fn read_mapped(&self, range: Range<u64>, buffer: &mut [u8]) -> Result<(), Fault> {
        let end = range.end.min(range.start.saturating_add(buffer.len() as u64));
        let first = self.regions.partition_point(|region| region.range.end <= range.start);
        for region in self.regions[first..].iter().take_while(|region| region.range.start < end) {
            let from = region.range.start.max(range.start);
            let to = (region.range.start + region.bytes.len() as u64).min(end);
            if from < to {
                let part = (from - range.start) as usize..(to - range.start) as usize;
                self.read(from, &mut buffer[part])?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn load(&self, address: u64, bytes: usize) -> Result<u128, Fault> {
        let mut value = [0; 16];
        self.read(address, &mut value[..bytes])?;
        Ok(u128::from_le_bytes(value))
    }

    #[inline]
    pub(super) fn read(&self, address: u64, buffer: &mut [u8]) -> Result<(), Fault> {
        let region = &self.regions[self.find(address, buffer.len())?];
        if let Some((_, &(end, kind))) =
            self.unrelocated.range(..address + buffer.len() as u64).next_back()
            && end > address
        {
            return Err(Fault::Unrelocated(kind));
        }
        let offset = usize::try_from(address - region.range.start).unwrap_or(usize::MAX);
        let present = region.bytes.get(offset..).unwrap_or_default();
        let (copied, zeros) = buffer.split_at_mut(present.len().min(buffer.len()));
        copied.copy_from_slice(&present[..copied.len()]);
        zeros.fill(0);
        Ok(())
    }

    pub(super) fn check_writable(&self, address: u64, bytes: usize) -> Result<(), Fault> {
        match self.regions[self.find(address, bytes)?].protection {
            Protection::Writable => Ok(()),
            Protection::ReadOnly => Err(Fault::ReadOnly(address)),
        }
    }

    /// Writes whatever the protection, as a loader or a debugger may.
    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let index = self.find(address, bytes.len())?;
        let region = &mut self.regions[index];
        let end = address - region.range.start + bytes.len() as u64;
        if let Some(growth @ 1..) = end.checked_sub(region.bytes.len() as u64) {
            if growth > MAX_RESIDENT - self.grown
                || region.bytes.try_reserve(growth as usize).is_err()
            {
                return Err(Fault::OutOfMemory);
            }
            self.grown += growth;
            region.bytes.resize(end as usize, 0);
        }
        region.bytes[end as usize - bytes.len()..end as usize].copy_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn find(&self, address: u64, bytes: usize) -> Result<usize, Fault> {
        let index = self.regions.partition_point(|region| region.range.end <= address);
        match self.regions.get(index).map(|region| &region.range) {
            Some(range) if range.start <= address && bytes as u64 <= range.end - address => {
                Ok(index)
            }
            _ => Err(Fault::Unmapped(address)),
        }
    }
}
