//! The order of a function's blocks, and which dominate which.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::function::Function;
use super::{Block, Op};

const UNREACHABLE: u32 = u32::MAX;

/// The reachable blocks in reverse postorder, where each comes after all that dominate it.
pub(crate) struct Order {
    blocks: Vec<Block>,
    /// Each block's index in `blocks`.
    ranks: Vec<u32>,
}

impl Order {
    pub(crate) fn new(function: &Function) -> Self {
        let mut ranks = vec![UNREACHABLE; function.blocks.len()];
        let mut blocks = Vec::with_capacity(ranks.len());
        let mut path = Vec::with_capacity(ranks.len());
        path.push((Block::ENTRY, function.edges_of(Block::ENTRY).iter()));
        // During the search, a rank of 0 only marks a block as seen.
        ranks[0] = 0;
        while let Some((block, edges)) = path.last_mut() {
            match edges.find(|edge| ranks[edge.target.index()] == UNREACHABLE) {
                Some(edge) => {
                    ranks[edge.target.index()] = 0;
                    path.push((edge.target, function.edges_of(edge.target).iter()));
                }
                None => {
                    blocks.push(*block);
                    path.pop();
                }
            }
        }
        blocks.reverse();
        for (block, rank) in blocks.iter().zip(0..) {
            ranks[block.index()] = rank;
        }
        Self { blocks, ranks }
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Another order in which dominators come first, as close to the source's as that allows. Blocks
    /// that end in `unreachable`, as after a failed assertion, come last, and so do landing pads.
    pub(crate) fn layout(&self, function: &Function) -> Vec<Block> {
        let forward = |from: Block| {
            let targets = function.edges_of(from).iter().map(|edge| edge.target);
            targets.filter(move |to| self.ranks[to.index()] > self.ranks[from.index()])
        };
        let mut waiting_for = vec![0_u32; function.blocks.len()];
        for to in self.blocks.iter().flat_map(|&block| forward(block)) {
            waiting_for[to.index()] += 1;
        }
        let in_source_order = |block: Block| {
            let insts = function.insts_of(block);
            let is_cold = insts.last().is_some_and(|last| matches!(last.op, Op::Unreachable))
                || insts.first().is_some_and(|first| matches!(first.op, Op::Catch(_)));
            Reverse((is_cold, function.blocks[block.index()].insts.start, block.0))
        };
        let mut ready = BinaryHeap::from([in_source_order(Block::ENTRY)]);
        let mut layout = Vec::with_capacity(self.blocks.len());
        while let Some(Reverse((.., block))) = ready.pop() {
            layout.push(Block::at(block));
            for to in forward(Block::at(block)) {
                waiting_for[to.index()] -= 1;
                if waiting_for[to.index()] == 0 {
                    ready.push(in_source_order(to));
                }
            }
        }
        layout
    }
}

/// The dominator tree, numbered so that each subtree is a range.
pub(super) struct Dominators<'a> {
    order: &'a Order,
    /// By rank.
    subtrees: Vec<Subtree>,
}

/// A block has the first number of its subtree.
#[derive(Clone, Copy)]
struct Subtree {
    first: u32,
    len: u32,
}

impl<'a> Dominators<'a> {
    pub(super) fn new(function: &Function, order: &'a Order) -> Self {
        let edges = edges_by_target(function, order);
        let mut parents = vec![UNREACHABLE; order.blocks.len()];
        parents[0] = 0;
        refine(&mut parents, &edges);
        let first = Self::of_tree(order, &parents);
        // The first round has seen no edge that leads back. One that leads to a dominator changes nothing, and nearly
        // all do. Following them would take quadratic time in a deep nest of loops.
        let is_harmless = |&(to, Reverse(from)): &RankedEdge| {
            from < to || first.dominates(order.blocks[to as usize], order.blocks[from as usize])
        };
        if edges.iter().all(is_harmless) {
            return first;
        }
        while refine(&mut parents, &edges) {}
        Self::of_tree(order, &parents)
    }

    /// `parents` has the rank of each block's immediate dominator, by rank.
    fn of_tree(order: &'a Order, parents: &[u32]) -> Self {
        // A parent has a lower rank than its children, so sizes add up backwards and numbers go forwards.
        let mut subtrees = vec![Subtree { first: 0, len: 1 }; parents.len()];
        for rank in (1..parents.len()).rev() {
            subtrees[parents[rank] as usize].len += subtrees[rank].len;
        }
        let mut next_free = vec![1; parents.len()];
        for rank in 1..parents.len() {
            let number = next_free[parents[rank] as usize];
            next_free[parents[rank] as usize] += subtrees[rank].len;
            subtrees[rank].first = number;
            next_free[rank] = number + 1;
        }
        Self { order, subtrees }
    }

    /// Whether every path to the reachable block `b` passes through `a`.
    pub(super) fn dominates(&self, a: Block, b: Block) -> bool {
        let subtree = |block: Block| self.subtrees.get(self.order.ranks[block.index()] as usize);
        match (subtree(a), subtree(b)) {
            (Some(a), Some(b)) => (a.first..a.first + a.len).contains(&b.first),
            _ => false,
        }
    }
}

/// The ranks of an edge's target and of its source.
type RankedEdge = (u32, Reverse<u32>);

fn edges_by_target(function: &Function, order: &Order) -> Vec<RankedEdge> {
    let mut edges = Vec::with_capacity(function.edges.len());
    for (&block, from) in order.blocks.iter().zip(0..) {
        edges.extend(
            function
                .edges_of(block)
                .iter()
                .map(|edge| (order.ranks[edge.target.index()], Reverse(from))),
        );
    }
    // The deepest predecessor first, so that a ladder of early exits is climbed only once.
    edges.sort_unstable();
    edges
}

/// One round of Cooper, Harvey and Kennedy's iteration. Tells whether it has changed any immediate dominator.
fn refine(parents: &mut [u32], edges: &[RankedEdge]) -> bool {
    let mut has_changed = false;
    for incoming in edges.chunk_by(|a, b| a.0 == b.0) {
        let known = incoming
            .iter()
            .map(|&(_, Reverse(from))| from)
            .filter(|&from| parents[from as usize] != UNREACHABLE);
        let parent = known.reduce(|a, b| common_ancestor(parents, a, b)).unwrap_or(UNREACHABLE);
        let (to, _) = incoming[0];
        has_changed |= parents[to as usize] != parent;
        parents[to as usize] = parent;
    }
    has_changed
}

fn common_ancestor(parents: &[u32], mut a: u32, mut b: u32) -> u32 {
    while a != b {
        let deeper = if a > b { &mut a } else { &mut b };
        *deeper = parents[*deeper as usize];
    }
    a
}
