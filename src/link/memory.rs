//! The bytes that are being linked.

/// Bytes, by the addresses that they will run at. An access that leaves them gives `None`.
pub(crate) trait Memory {
    /// Up to 8 bytes, as a little-endian number.
    fn get(&self, address: u64, bytes: usize) -> Option<u64>;

    fn set(&mut self, address: u64, bytes: &[u8]) -> Option<()>;
}

/// Memory that is one slice, which need not lie where it will run.
pub(crate) struct Buffer<'a> {
    /// The address that the first byte will run at.
    pub(crate) base: u64,
    pub(crate) bytes: &'a mut [u8],
}

impl Buffer<'_> {
    fn index_of(&self, address: u64) -> Option<usize> {
        usize::try_from(address.checked_sub(self.base)?).ok()
    }
}

impl Memory for Buffer<'_> {
    fn get(&self, address: u64, bytes: usize) -> Option<u64> {
        let rest = self.bytes.get(self.index_of(address)?..)?;
        let mut value = [0; 8];
        value[..bytes].copy_from_slice(rest.get(..bytes)?);
        Some(u64::from_le_bytes(value))
    }

    fn set(&mut self, address: u64, bytes: &[u8]) -> Option<()> {
        let index = self.index_of(address)?;
        self.bytes.get_mut(index..)?.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(())
    }
}

/// Two buffers, of which the second is the higher.
impl Memory for [Buffer<'_>; 2] {
    fn get(&self, address: u64, bytes: usize) -> Option<u64> {
        self[usize::from(address >= self[1].base)].get(address, bytes)
    }

    fn set(&mut self, address: u64, bytes: &[u8]) -> Option<()> {
        self[usize::from(address >= self[1].base)].set(address, bytes)
    }
}
