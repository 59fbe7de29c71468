//! Puts the nodes of a graph in an order that needs few barriers, and adds those.
//!
//! An effect is *free* if a barrier already lies between it and all that must precede it. All the free
//! effects go first. Only then comes a barrier, which frees all the others that are ready.
//! `docs/graphs.md` has the order of preference, and how close that comes to the minimum.

mod barriers;
mod replay;
mod traits;

use alloc::collections::{BinaryHeap, VecDeque};
use alloc::vec::Vec;
use core::cmp::Reverse;

pub(super) use barriers::Reason;
use barriers::{Barriers, Mark, Marks};
use replay::Replay;
use traits::{Classes, Fencing, Traits};

use crate::error::Result;
use crate::ir::function::Function;
use crate::ir::graph::{Edges, Effect, Graph, Role};
use crate::lower;

/// The graph as an ordinary function, and why it has each of its barriers.
pub(super) fn schedule(
    graph: &Graph,
    edges: &Edges,
    options: lower::Options,
) -> Result<(Function, Vec<Reason>)> {
    let mut scheduler = Scheduler {
        graph,
        edges,
        traits: traits::of_nodes(graph, edges, options)?,
        waiting: (0..graph.nodes.len() as u32)
            .map(|node| edges.before.of(node).len() as u32)
            .collect(),
        marks: alloc::vec![Marks::NONE; graph.nodes.len()],
        is_placed: alloc::vec![false; graph.nodes.len()],
        out: Replay::new(graph),
        reasons: Vec::new(),
        clock: 1,
    };
    let caller = Marks::NONE.with(Classes::BOTH, Mark { time: 1, node: None });
    scheduler.region(0, if graph.is_fenced { caller } else { Marks::NONE });
    let Scheduler { out, mut reasons, clock, .. } = scheduler;
    Ok((out.finish(graph.is_fenced && clock > 1, &mut reasons), reasons))
}

struct Scheduler<'a> {
    graph: &'a Graph,
    edges: &'a Edges,
    /// By node.
    traits: Vec<Traits>,
    /// By node: how many of its predecessors are not done.
    waiting: Vec<u32>,
    /// By node: the latest load and store that must precede it. Once it is placed, it counts itself.
    marks: Vec<Marks>,
    /// By node.
    is_placed: Vec<bool>,
    out: Replay<'a>,
    reasons: Vec<Reason>,
    /// The time of the latest effect.
    clock: u32,
}

/// The effects of one region that wait for nothing but their turn.
#[derive(Default)]
struct Ready {
    /// The free effects that cannot become a barrier.
    free: VecDeque<Effect>,
    /// The free effects that can become a barrier. They go last, where one would be of use.
    free_on_request: VecDeque<Effect>,
    /// The effects that are a barrier anyway, by the length of the longest chain of effects from them.
    fencing: BinaryHeap<(u32, Reverse<u32>)>,
    /// The effects that wait for a barrier.
    blocked: Vec<Effect>,
    barriers: Barriers,
    /// The effect just placed and its key instruction, if it can still become a barrier.
    last: Option<(Effect, u32)>,
}

impl Scheduler<'_> {
    /// Places a region, whose effects must all follow `incoming`.
    fn region(&mut self, region: u32, incoming: Marks) -> Barriers {
        let nodes = self.edges.order.of(region);
        let mut ready = Ready::default();
        for &root in nodes.iter().filter(|node| self.edges.before.of(node.0).is_empty()) {
            self.marks[root.index()] = incoming;
            if self.traits[root.index()].classes == Classes::NONE {
                self.release(root, &mut ready)
            } else {
                self.enqueue(root, &mut ready)
            }
        }
        while self.step(&mut ready) {}
        let tail = self.graph.regions[region as usize].tail;
        for &node in nodes {
            if Some(node) != tail {
                self.place_private(node);
            }
        }
        if region == 0 && self.graph.is_fenced {
            let everything = ready.barriers.latest;
            if !ready.barriers.lie_after(everything) {
                self.add_barrier(&mut ready, everything, None);
            }
            ready.barriers.require(everything, Classes::BOTH, None, &mut self.reasons);
        }
        if let Some(tail) = tail {
            self.place_private(tail);
        }
        ready.barriers
    }

    /// Places an effect or a barrier. Returns whether there was any left.
    fn step(&mut self, ready: &mut Ready) -> bool {
        if let Some(node) = ready.free.pop_front().or_else(|| ready.free_on_request.pop_front()) {
            let earlier = self.marks[node.index()];
            let classes = self.traits[node.index()].classes;
            ready.barriers.require(earlier, classes, Some(node), &mut self.reasons);
            self.place(node, ready, Marks::NONE);
        } else if let Some((_, Reverse(node))) = ready.fencing.pop() {
            self.place(self.graph.effect(node), ready, Marks::NONE);
        } else if let Some(node) =
            self.take_blocked(ready, |traits| traits.fencing == Fencing::OnRequest)
        {
            self.traits[node.index()].fencing = Fencing::Always;
            let key = self.place(node, ready, Marks::NONE);
            self.out.strengthen(key);
        } else if let [node] = ready.blocked[..]
            && self.traits[node.index()].fencing == Fencing::Within
        {
            ready.blocked.clear();
            self.place(node, ready, self.marks[node.index()]);
        } else if let Some(&node) = ready.blocked.first() {
            self.add_barrier(ready, self.marks[node.index()], Some(node));
            self.unblock(ready);
        } else {
            return false;
        }
        true
    }

    /// Takes the blocked effect that suits, and from which the longest chain of effects starts.
    fn take_blocked(&self, ready: &mut Ready, suits: impl Fn(Traits) -> bool) -> Option<Effect> {
        let suitable =
            ready.blocked.iter().enumerate().filter(|(_, node)| suits(self.traits[node.index()]));
        let (index, _) =
            suitable.min_by_key(|(_, node)| Reverse(self.traits[node.index()].height))?;
        Some(ready.blocked.remove(index))
    }

    /// Adds a barrier after `earlier`, for the sake of `later`.
    fn add_barrier(&mut self, ready: &mut Ready, earlier: Marks, later: Option<Effect>) {
        match ready.last.take() {
            Some((node, key)) => {
                self.out.strengthen(key);
                self.reasons.push(Reason::served_by(node, earlier, later));
                ready.barriers.add_full(self.clock);
            }
            None => {
                self.reasons.push(Reason::of_dbar(self.out.dbar()));
                ready.barriers.add_dbar(self.clock, self.reasons.len() - 1);
            }
        }
    }

    /// Places an effect, and returns where its key instruction went. A nested one orders itself after `incoming`.
    fn place(&mut self, node: Effect, ready: &mut Ready, incoming: Marks) -> u32 {
        let Traits { mut classes, fencing, .. } = self.traits[node.index()];
        let earlier = self.marks[node.index()];
        let start = self.clock;
        for &predecessor in self.edges.before.of(node.0) {
            self.place_private(predecessor);
        }
        self.is_placed[node.index()] = true;
        let key = self.out.node(node);
        let mut opens_with_barrier = matches!(fencing, Fencing::Always | Fencing::Before);
        if opens_with_barrier && !ready.barriers.order(earlier, classes) {
            self.reasons.push(Reason::served_by(node, earlier, Some(node)));
        }
        match fencing {
            Fencing::Within => (opens_with_barrier, classes) = self.nested(node, incoming),
            // Whenever it stores, it has the barrier of `sc` after it.
            Fencing::Before => classes = Classes::LOADS,
            _ => {}
        }
        self.clock += 1;
        let mark = Mark { time: self.clock, node: Some(node) };
        self.marks[node.index()] = earlier.with(classes, mark);
        ready.barriers.latest = ready.barriers.latest.with(classes, mark);
        ready.last = matches!(fencing, Fencing::OnRequest | Fencing::Before).then_some((node, key));
        if opens_with_barrier {
            ready.barriers.add_full(if fencing == Fencing::Always { self.clock } else { start });
            self.unblock(ready);
        }
        self.release(node, ready);
        key
    }

    /// Places the regions of a node. Returns whether every path through them has a full barrier, and
    /// the classes of the accesses that none follows.
    fn nested(&mut self, node: Effect, incoming: Marks) -> (bool, Classes) {
        let Role::Nested { first, is_loop, after } = self.graph.nodes[node.index()].role else {
            return (false, Classes::NONE);
        };
        let repeated = if is_loop { self.traits[node.index()].classes } else { Classes::NONE };
        let incoming = incoming.with(repeated, Mark { time: self.clock, node: Some(node) });
        let [a, b] = [first, first + 1].map(|region| {
            self.out.enter(self.graph.regions[region as usize].start);
            self.region(region, incoming)
        });
        self.out.enter(after);
        (a.has_full() && (is_loop || b.has_full()), a.pending() | b.pending())
    }

    /// Places a node that has no effect, after those of its kind that must precede it. They wait until
    /// they are needed, so that their values take up registers only briefly.
    fn place_private(&mut self, node: Effect) {
        let mut path = smallvec::SmallVec::<[(Effect, usize); 8]>::from_slice(&[(node, 0)]);
        while let Some((node, next)) = path.pop().filter(|(node, _)| !self.is_placed[node.index()])
        {
            let before = &self.edges.before.of(node.0)[next..];
            match before.iter().position(|earlier| !self.is_placed[earlier.index()]) {
                Some(index) => path.extend([(node, next + index + 1), (before[index], 0)]),
                None => {
                    self.is_placed[node.index()] = true;
                    self.out.node(node);
                    self.nested(node, Marks::NONE);
                }
            }
        }
    }

    /// Tells the successors of a node, and through those with no effect their own, that it is done.
    fn release(&mut self, node: Effect, ready: &mut Ready) {
        let mut done = smallvec::SmallVec::<[Effect; 8]>::from_slice(&[node]);
        while let Some(node) = done.pop() {
            if matches!(self.graph.nodes[node.index()].role, Role::Turn) {
                self.marks[node.index()] = Marks::NONE;
            }
            for &later in self.edges.after.of(node.0) {
                self.marks[later.index()] =
                    self.marks[later.index()].latest(self.marks[node.index()]);
                self.waiting[later.index()] -= 1;
                match self.waiting[later.index()] {
                    0 if self.traits[later.index()].classes == Classes::NONE => done.push(later),
                    0 => self.enqueue(later, ready),
                    _ => {}
                }
            }
        }
    }

    fn enqueue(&self, node: Effect, ready: &mut Ready) {
        let Traits { fencing, height, .. } = self.traits[node.index()];
        match fencing {
            Fencing::Always | Fencing::Before => ready.fencing.push((height, Reverse(node.0))),
            _ if !ready.barriers.lie_after(self.marks[node.index()]) => ready.blocked.push(node),
            Fencing::OnRequest => ready.free_on_request.push_back(node),
            Fencing::Never | Fencing::Within => ready.free.push_back(node),
        }
    }

    fn unblock(&self, ready: &mut Ready) {
        for node in core::mem::take(&mut ready.blocked) {
            self.enqueue(node, ready);
        }
    }
}
