//! The symbols that one function's code needs, before the module has made them.
//!
//! Functions may be compiled in any order, on any thread. The module then makes the symbols of each in the order of
//! the source, so its bytes depend on neither.

use alloc::vec::Vec;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::Global;
use crate::module::SymbolId;

/// The 16 or 32 bytes of a constant vector.
pub(super) type VectorBits = SmallVec<[u8; 32]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Reference {
    /// A function or a variable of the source.
    Global(Global),
    /// One of libgcc, libatomic or libc.
    Helper(&'static str),
    /// A constant that has these bytes.
    Vector(VectorBits),
    /// The function's jump table with this number.
    Table(usize),
}

#[derive(Default)]
pub(super) struct References {
    /// In the order of their first use. Until they are resolved, a symbol is an index into this.
    pub(super) list: Vec<Reference>,
    indices: HashMap<Reference, u32>,
}

impl References {
    pub(super) fn clear(&mut self) {
        // Clearing takes time in proportion to the capacity, which one huge function may have raised.
        self.indices.clear();
        self.indices.shrink_to(2 * self.list.len().max(16));
        self.list.clear();
    }

    pub(super) fn symbol(&mut self, reference: Reference) -> SymbolId {
        let index = self.indices.entry(reference).or_insert_with_key(|reference| {
            self.list.push(reference.clone());
            self.list.len() as u32 - 1
        });
        SymbolId::provisional(*index)
    }

    pub(super) fn global(&mut self, global: Global) -> SymbolId {
        self.symbol(Reference::Global(global))
    }

    pub(super) fn helper(&mut self, name: &'static str) -> SymbolId {
        self.symbol(Reference::Helper(name))
    }
}
