//! The literals that wait for a place in the code.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::Label;

/// No access has more bytes than one of LASX.
const MAX_ALIGNMENT: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Pool {
    /// The constants, which all who ask for the same bytes share.
    pub(super) shared: BTreeMap<Box<[u8]>, Label>,
    /// The literals that may be patched, each of which has one user.
    pub(super) patchable: Vec<(u64, Label)>,
}

pub(super) struct Literal {
    pub(super) label: Label,
    /// A multiple of the alignment.
    pub(super) bytes: Vec<u8>,
    pub(super) alignment: usize,
}

impl Pool {
    /// The literals, in an order in which only the first needs padding before it.
    pub(super) fn into_literals(self) -> Vec<Literal> {
        let shared = self.shared.into_iter().map(|(bytes, label)| (bytes.into_vec(), label));
        let patchable =
            self.patchable.into_iter().map(|(value, label)| (value.to_le_bytes().into(), label));
        let mut literals: Vec<_> = shared.chain(patchable).map(Literal::new).collect();
        literals.sort_unstable_by_key(|it| (Reverse(it.alignment), it.label.to_bits()));
        literals
    }
}

impl Literal {
    fn new((mut bytes, label): (Vec<u8>, Label)) -> Self {
        let alignment = bytes.len().next_power_of_two().clamp(4, MAX_ALIGNMENT);
        bytes.resize(bytes.len().next_multiple_of(alignment), 0);
        Self { label, bytes, alignment }
    }
}
