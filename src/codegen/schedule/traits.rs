//! What each node does to memory, and whether its instructions are or can be a barrier.

use alloc::vec::Vec;
use core::ops::BitOr;

use crate::atomic::{Atomic, AtomicKind, Ordering, RmwOp};
use crate::error::Result;
use crate::ir::graph::{Edges, Graph, Role};
use crate::lower::{Lowering, Options};

/// A set of the two classes of accesses that `dbar` tells apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Classes(pub(super) u8);

impl Classes {
    pub(super) const NONE: Self = Self(0);
    pub(super) const STORES: Self = Self(1);
    pub(super) const LOADS: Self = Self(2);
    pub(super) const BOTH: Self = Self(3);

    /// Each class as an index: 0 for stores and 1 for loads.
    pub(super) fn indices(self) -> impl Iterator<Item = usize> {
        (0..2).filter(move |index| self.0 >> index & 1 != 0)
    }
}

impl BitOr for Classes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Fencing {
    #[default]
    Never,
    /// It has a form that is a full barrier on both sides: AM*_DB.
    OnRequest,
    /// It is one anyway: an LL/SC loop, or an AM* under the erratum workaround.
    Always,
    /// A compare-exchange by LL/SC. It has a barrier before it, but after a failure only on request.
    Before,
    /// Its regions get barriers of their own.
    Within,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub(super) classes: Classes,
    pub(super) fencing: Fencing,
    /// The length of the longest chain of effects that starts with it.
    pub(super) height: u32,
}

pub(super) fn of_nodes(graph: &Graph, edges: &Edges, options: Options) -> Result<Vec<Traits>> {
    let mut all = alloc::vec![Traits::default(); graph.nodes.len()];
    // A region is made after the one around it.
    for &node in
        (0..graph.regions.len() as u32).rev().flat_map(|region| edges.order.of(region).iter().rev())
    {
        let (classes, fencing) = match graph.nodes[node.index()].role {
            Role::Private | Role::Turn => (Classes::NONE, Fencing::Never),
            Role::Call => (Classes::BOTH, Fencing::Never),
            Role::Access { atomic, retries, .. } => of_access(atomic, retries, options)?,
            Role::Nested { first, .. } => {
                let inner = (first..first + 2).flat_map(|region| edges.order.of(region));
                (
                    inner.fold(Classes::NONE, |classes, node| classes | all[node.index()].classes),
                    Fencing::Within,
                )
            }
        };
        let below = edges.after.of(node.0).iter().map(|later| all[later.index()].height).max();
        let height = below.unwrap_or(0) + u32::from(classes != Classes::NONE);
        all[node.index()] = Traits { classes, fencing, height };
    }
    Ok(all)
}

fn of_access(atomic: Atomic, retries: bool, options: Options) -> Result<(Classes, Fencing)> {
    Ok(match atomic.kind {
        AtomicKind::Load | AtomicKind::Fence => (Classes::LOADS, Fencing::Never),
        AtomicKind::Store => {
            let swap =
                Lowering::new(Atomic::rmw(RmwOp::Xchg, atomic.width, Ordering::SeqCst)?, options)?;
            // A store becomes a barrier as an exchange.
            let fencing = if swap.is_one_access() { Fencing::OnRequest } else { Fencing::Never };
            (Classes::STORES, fencing)
        }
        AtomicKind::Rmw(_) | AtomicKind::CmpXchg { .. } => {
            let lowering = Lowering::new(atomic, options)?;
            let fencing = if lowering.uses_ll_sc() {
                if atomic.is_cmpxchg() && !retries { Fencing::Before } else { Fencing::Always }
            } else if lowering.needs_db() {
                Fencing::Always
            } else {
                Fencing::OnRequest
            };
            (Classes::BOTH, fencing)
        }
    })
}
