//! One function or module in an arena.

use alloc::boxed::Box;
use core::ops::Range;

use crate::emit::Label;
use crate::error::{Result, error};
use crate::link::Linked;
use crate::module::Owner;

/// What one call of [`Arena::add`](super::Arena::add) or [`add_module`](super::Arena::add_module) has placed.
///
/// It stays in place until it is given to [`free`](super::Arena::free), or the arena is dropped.
#[derive(Debug)]
pub struct Block {
    pub(super) arena: Owner,
    pub(super) code: Range<u64>,
    /// Its variables and its unwind table.
    pub(super) data: Range<u64>,
    /// The offsets of each patchable site, in the order of the labels' bits.
    pub(super) sites: Box<[(Label, Range<usize>)]>,
    pub(super) linked: Option<Box<Linked>>,
}

impl Block {
    /// The address of its first instruction.
    pub fn address(&self) -> u64 {
        self.code.start
    }

    /// How many bytes of code and constants it has from there on, with any padding at their end.
    pub fn size(&self) -> usize {
        (self.code.end - self.code.start) as usize
    }

    /// The address of a function or a variable of its module, unless that is local.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        self.linked.as_ref()?.address(name)
    }

    pub(super) fn site(&self, label: Label) -> Result<Range<u64>> {
        let found = self.sites.binary_search_by_key(&label.to_bits(), |(site, _)| site.to_bits());
        let index = found.map_err(|_| {
            error!(Label, "the block has no such site")
                .with_help("only the code that `Arena::add` has placed in it has sites")
        })?;
        let Range { start, end } = self.sites[index].1;
        Ok(self.code.start + start as u64..self.code.start + end as u64)
    }
}
