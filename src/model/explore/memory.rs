//! A program's address space, and the contents of its private blocks.
//!
//! Most accesses are to memory that no other thread cares about, and those need not be events. So a block
//! is taken to be private until two threads are seen to use it, one of them writing. The search then
//! starts again with that block shared. Before the second thread starts, everything is private.

use alloc::boxed::Box;
use alloc::vec::Vec;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hashbrown::{HashMap, HashSet};

use super::failure::{Cause, Obstacle, Pause};
use crate::model::event::{BLOCK, Loads, Place};
use crate::model::thread::{Data, Intent};
use crate::sim::{Fault, Image};

pub(super) const MAX_THREADS: usize = 64;

/// The bytes of a stack, and the most of an allocation. Each has a slot of twice that to itself.
pub(super) const MAX_SIZE: u64 = 8 << 20;
const SLOT: u64 = 2 * MAX_SIZE;

/// The most allocations of one thread in one execution. An address is never used again.
const MAX_ALLOCATIONS: u64 = 4096;

const HEAP: u64 = 0x7000_0000_0000;
const STACKS: u64 = HEAP + MAX_THREADS as u64 * MAX_ALLOCATIONS * SLOT;
const END: u64 = STACKS + MAX_THREADS as u64 * SLOT;

/// Where `main` has its list of arguments. The one argument is the empty string, which the null pointer
/// after it spells.
pub(super) const ARGV: u64 = stack_top(0) - BLOCK;

/// What new stacks and allocations hold. With zeros, a read that misses an initialisation could pass.
const GARBAGE: u128 = u128::MAX / 0xff * 0xa5;

/// What an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Region {
    /// The object's own sections, or nothing.
    Image,
    Allocation {
        thread: u64,
        number: u64,
        offset: u64,
    },
    /// `depth` is how far it is below the top.
    Stack {
        thread: u64,
        depth: u64,
    },
    ThreadLocals {
        thread: u64,
        offset: u64,
    },
}

impl Region {
    pub(super) fn of(address: u64) -> Self {
        let offset = address % SLOT;
        match address {
            HEAP..STACKS => {
                let slot = (address - HEAP) / SLOT;
                Self::Allocation {
                    thread: slot / MAX_ALLOCATIONS,
                    number: slot % MAX_ALLOCATIONS,
                    offset,
                }
            }
            STACKS..END => {
                let thread = (address - STACKS) / SLOT;
                match offset.checked_sub(MAX_SIZE) {
                    Some(offset) => Self::ThreadLocals { thread, offset },
                    None => Self::Stack { thread, depth: MAX_SIZE - offset },
                }
            }
            _ => Self::Image,
        }
    }
}

/// Where a thread's stack ends and its thread-local variables begin.
pub(super) const fn stack_top(thread: u8) -> u64 {
    STACKS + thread as u64 * SLOT + MAX_SIZE
}

/// Who has used a block since the second thread started, in any execution.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Users {
    Reader(u8),
    Readers,
    Writer(u8),
    Shared,
}

#[derive(Clone)]
struct Block {
    bits: u128,
    /// What each byte depends on, unless none depends on anything.
    loads: Option<Box<[Loads; BLOCK as usize]>>,
    is_freed: bool,
    /// The epoch in which its earlier contents were last put on the trail.
    epoch: u64,
}

/// A block of the object's own, as it was loaded. A section may end within it.
#[derive(Clone, Copy, Default)]
struct ImageBlock {
    bits: u128,
    /// A bit for each byte.
    readable: u16,
    writable: u16,
}

impl ImageBlock {
    fn read(image: &Image, address: u64) -> Self {
        let mut block = Self::default();
        for offset in 0..BLOCK {
            if let Ok(byte) = image.read(address + offset, 1) {
                block.bits |= byte << (8 * offset);
                block.readable |= 1 << offset;
            }
            block.writable |=
                u16::from(image.check_writable(address + offset, 1).is_ok()) << offset;
        }
        block
    }
}

pub(super) struct Memory<'a> {
    image: &'a Image,
    /// The image's blocks that have been used.
    image_blocks: HashMap<u64, ImageBlock>,
    users: HashMap<u64, Users>,
    /// The blocks that have been written privately.
    blocks: HashMap<u64, Block>,
    /// The size of each allocation. A path only asks for those that it has made, so nothing is undone.
    sizes: HashMap<u64, u64>,
    /// What blocks held before they were changed.
    trail: Vec<(u64, Option<Block>)>,
    /// It changes whenever the present contents might be wanted back.
    epoch: u64,
}

impl<'a> Memory<'a> {
    pub(super) fn new(image: &'a Image, shared: &HashSet<u64>) -> Self {
        let users = shared.iter().map(|&block| (block, Users::Shared)).collect();
        Self {
            image,
            image_blocks: HashMap::new(),
            users,
            blocks: HashMap::new(),
            sizes: HashMap::new(),
            trail: Vec::new(),
            epoch: 0,
        }
    }

    /// What [`undo`](Self::undo) takes to come back to the present contents.
    pub(super) fn mark(&mut self) -> usize {
        self.epoch += 1;
        self.trail.len()
    }

    #[inline]
    pub(super) fn undo(&mut self, mark: usize) {
        self.epoch += 1;
        while self.trail.len() > mark {
            match self.trail.pop().expect("the trail is longer than the mark") {
                (address, Some(block)) => self.blocks.insert(address, block),
                (address, None) => self.blocks.remove(&address),
            };
        }
    }

    /// The address of a thread's allocation that has so many `earlier` ones.
    pub(super) fn allocate(
        &mut self,
        thread: u8,
        earlier: u64,
        size: u64,
    ) -> Result<u64, Obstacle> {
        if earlier == MAX_ALLOCATIONS {
            return Err(Obstacle::Limit(MAX_ALLOCATIONS, "allocations in one thread"));
        }
        if size > MAX_SIZE {
            return Err(Obstacle::Limit(MAX_SIZE, "bytes in one allocation"));
        }
        let address = HEAP + (u64::from(thread) * MAX_ALLOCATIONS + earlier) * SLOT;
        self.sizes.insert(address, size);
        Ok(address)
    }

    /// The size of the allocation that starts at `address`.
    pub(super) fn size_of(&self, address: u64) -> Option<u64> {
        self.sizes.get(&address).copied()
    }

    /// Fails unless there is memory at `place`, and it allows such an access.
    #[inline]
    pub(super) fn check_bounds(&mut self, place: Place, intent: Intent) -> Result<(), Pause> {
        let Place { address, bytes } = place;
        let is_mapped = match Region::of(address) {
            Region::Image => {
                let block = self.image_block(place.block());
                let allowed = if intent.is_load() { block.readable } else { block.writable };
                return if place.mask() & !allowed == 0 {
                    Ok(())
                } else {
                    self.refuse(place, intent)
                };
            }
            // An atomic operation on a last byte accesses the whole word around it.
            Region::Allocation { offset, .. } => {
                self.size_of(address - offset).is_some_and(|size| {
                    let end = offset + u64::from(bytes);
                    intent == Intent::Free || offset < size && end <= size.next_multiple_of(4)
                })
            }
            Region::Stack { .. } => true,
            Region::ThreadLocals { offset, .. } => {
                self.image.read_thread_local(offset, 1).is_some()
            }
        };
        if is_mapped { Ok(()) } else { Err(Fault::Unmapped(address).into()) }
    }

    /// Says why the image does not allow an access.
    #[cold]
    fn refuse(&self, Place { address, bytes }: Place, intent: Intent) -> Result<(), Pause> {
        match self.image.undefined_at(address) {
            // Zero will do for each of these.
            Some("stdout" | "stderr" | "__libc_single_threaded" | "__stack_chk_guard")
                if intent.is_load() =>
            {
                Ok(())
            }
            Some(_) => Err(Obstacle::Undefined(address).into()),
            None if intent.is_load() => Ok(self.image.read(address, bytes.into()).map(drop)?),
            None => Ok(self.image.check_writable(address, bytes.into())?),
        }
    }

    /// Fails if `place` was freed while its block was private. It must still be private to the same
    /// thread, or have been freed before the second thread started.
    #[inline]
    pub(super) fn check_not_freed(&self, place: Place, intent: Intent) -> Result<(), Cause> {
        let address = place.address;
        let is_freed = |block: &Block| block.is_freed;
        if !(HEAP..STACKS).contains(&address)
            || !self.blocks.get(&place.block()).is_some_and(is_freed)
        {
            return Ok(());
        }
        Err(if intent == Intent::Free {
            Cause::DoubleFree { address }
        } else {
            Cause::UseAfterFree { address }
        })
    }

    #[inline]
    fn image_block(&mut self, address: u64) -> ImageBlock {
        *self.image_blocks.entry(address).or_insert_with(|| ImageBlock::read(self.image, address))
    }

    /// Notes that one of several threads uses the block of `place`, and says whether that is shared.
    #[inline]
    pub(super) fn is_shared(
        &mut self,
        thread: u8,
        place: Place,
        intent: Intent,
    ) -> Result<bool, Pause> {
        let users = self.users.entry(place.block()).or_insert(Users::Reader(thread));
        *users = match (*users, intent) {
            (Users::Shared, _) => return Ok(true),
            // Only an `sc` on shared memory can fail.
            (_, Intent::Link) => return Err(Pause::NewlyShared(place.block())),
            (Users::Writer(writer), _) if writer == thread => return Ok(false),
            (Users::Reader(reader), Intent::Load) if reader == thread => return Ok(false),
            (Users::Reader(reader), _) if reader == thread => Users::Writer(thread),
            (Users::Reader(_) | Users::Readers, Intent::Load) => Users::Readers,
            _ => return Err(Pause::NewlyShared(place.block())),
        };
        Ok(false)
    }

    /// What the block of `place` holds. For a shared one, that is what it held when the second thread
    /// started.
    pub(super) fn contents(&self, place: Place) -> u128 {
        self.blocks
            .get(&place.block())
            .map_or_else(|| self.untouched(place.block()), |block| block.bits)
    }

    fn untouched(&self, block: u64) -> u128 {
        match Region::of(block) {
            Region::Image => match self.image_blocks.get(&block) {
                Some(block) => block.bits,
                None => ImageBlock::read(self.image, block).bits,
            },
            Region::ThreadLocals { offset, .. } => self
                .image
                .read_thread_local(offset, BLOCK as usize)
                .and_then(Result::ok)
                .unwrap_or(0),
            Region::Allocation { .. } | Region::Stack { .. } => GARBAGE,
        }
    }

    pub(super) fn load(&self, place: Place) -> Data {
        let Some(block) = self.blocks.get(&place.block()) else {
            return Data::constant(place.extract(self.untouched(place.block())));
        };
        let loads =
            block.loads.iter().flat_map(|loads| &loads[place.offset()..][..place.bytes.into()]);
        Data {
            bits: place.extract(block.bits),
            loads: loads.fold(Loads::NONE, |all, &it| all | it),
        }
    }

    /// Returns what to XOR into a hash of the contents. That is zero if they are the same as before.
    pub(super) fn store(&mut self, place: Place, data: Data, intent: Intent) -> u64 {
        let address = place.block();
        let old = self.blocks.get(&address);
        if old.is_none_or(|old| old.epoch != self.epoch) {
            self.trail.push((address, old.cloned()));
        }
        if old.is_none() {
            let block =
                Block { bits: self.untouched(address), loads: None, is_freed: false, epoch: 0 };
            self.blocks.insert(address, block);
        }
        let block = self.blocks.get_mut(&address).expect("the block has just been made");
        let before = (block.bits, block.is_freed);
        block.epoch = self.epoch;
        block.bits = place.insert(data.bits, block.bits);
        block.is_freed = intent == Intent::Free;
        if data.loads != Loads::NONE || block.loads.is_some() {
            block.loads.get_or_insert_default()[place.offset()..][..place.bytes.into()]
                .fill(data.loads);
        }
        let after = (block.bits, block.is_freed);
        let hash =
            |contents| BuildHasherDefault::<DefaultHasher>::new().hash_one((address, contents));
        if before == after { 0 } else { hash(before) ^ hash(after) }
    }
}
