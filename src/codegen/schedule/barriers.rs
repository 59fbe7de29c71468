//! What the barriers so far keep in order, and the edges that they are there for.

use core::fmt;

use smallvec::SmallVec;

use super::traits::Classes;
use crate::ir::Value;
use crate::ir::graph::{Effect, Graph};
use crate::isa::Barrier;

/// An access. The time counts effects, and is 0 for none.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub(super) time: u32,
    /// `None` stands for the caller.
    pub(super) node: Option<Effect>,
}

/// The latest of some accesses, by class. A barrier that follows these follows them all.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks([Mark; 2]);

impl Marks {
    pub(super) const NONE: Self = Self([Mark { time: 0, node: None }; 2]);

    pub(super) fn with(mut self, classes: Classes, mark: Mark) -> Self {
        classes.indices().for_each(|class| self.0[class] = mark);
        self
    }

    pub(super) fn latest(self, other: Self) -> Self {
        Self([0, 1].map(|class| later(self.0[class], other.0[class])))
    }

    fn last(self) -> Mark {
        later(self.0[0], self.0[1])
    }
}

fn later(a: Mark, b: Mark) -> Mark {
    if a.time < b.time { b } else { a }
}

/// What the barriers of one region keep in order. The time of a barrier is that of the last access that
/// it follows.
#[derive(Default)]
pub(super) struct Barriers {
    /// The latest load and store of the region so far.
    pub(super) latest: Marks,
    /// By earlier and later class: the time of the last barrier that orders the two.
    ordered: [[u32; 2]; 2],
    /// The time of the last barrier.
    time: u32,
    /// The time of the last full barrier.
    full_time: u32,
    /// If the last barrier is a `dbar`, the index of its reason.
    dbar: Option<usize>,
}

impl Barriers {
    pub(super) fn add_full(&mut self, time: u32) {
        *self = Self {
            latest: self.latest,
            ordered: [[time; 2]; 2],
            time,
            full_time: time,
            dbar: None,
        };
    }

    /// A new `dbar` orders nothing until that is required of it.
    pub(super) fn add_dbar(&mut self, time: u32, reason: usize) {
        self.time = time;
        self.dbar = Some(reason);
    }

    /// Whether a barrier of any kind follows these accesses.
    pub(super) fn lie_after(&self, marks: Marks) -> bool {
        marks.last().time <= self.time
    }

    /// Whether accesses of these classes would, from here on, stay after `marks`.
    pub(super) fn order(&self, marks: Marks, classes: Classes) -> bool {
        self.missing(marks, classes).is_none()
    }

    /// An earlier and a later class that are not yet in order, if there are such.
    fn missing(&self, marks: Marks, classes: Classes) -> Option<[usize; 2]> {
        let mut pairs = classes.indices().flat_map(|later| [[0, later], [1, later]]);
        pairs.find(|&[earlier, later]| marks.0[earlier].time > self.ordered[earlier][later])
    }

    /// Widens the last barrier, which must lie after `marks`, until it keeps `node` after them.
    pub(super) fn require(
        &mut self,
        marks: Marks,
        classes: Classes,
        node: Option<Effect>,
        reasons: &mut [Reason],
    ) {
        while let Some([earlier, later]) = self.missing(marks, classes) {
            let reason = &mut reasons[self.dbar.expect("a full barrier leaves nothing missing")];
            reason.sides =
                [reason.sides[0] | Classes(1 << earlier), reason.sides[1] | Classes(1 << later)];
            let edge = [marks.0[earlier].node, node];
            if !reason.edges.contains(&edge) {
                reason.edges.push(edge);
            }
            for earlier in reason.sides[0].indices() {
                for later in reason.sides[1].indices() {
                    self.ordered[earlier][later] = self.time;
                }
            }
        }
    }

    pub(super) fn has_full(&self) -> bool {
        self.full_time != 0
    }

    /// The classes of the accesses that no full barrier follows.
    pub(super) fn pending(&self) -> Classes {
        let classes =
            Classes::BOTH.indices().filter(|&class| self.latest.0[class].time > self.full_time);
        Classes(classes.map(|class| 1 << class).sum())
    }
}

/// A barrier, and the edges that made it what it is. `None` stands for the caller.
pub(in crate::codegen) struct Reason {
    pub(super) means: Means,
    /// The earlier and the later classes that a `dbar` orders.
    sides: [Classes; 2],
    edges: SmallVec<[[Option<Effect>; 2]; 2]>,
}

#[derive(Clone, Copy)]
pub(super) enum Means {
    /// Holds its hint, which is filled in last.
    Dbar(Value),
    Effect(Effect),
    /// The `dbar` of the early exit.
    Failure,
}

impl Reason {
    pub(super) fn of_dbar(hint: Value) -> Self {
        Self { means: Means::Dbar(hint), sides: [Classes::NONE; 2], edges: SmallVec::new() }
    }

    pub(super) fn of_failure() -> Self {
        Self { means: Means::Failure, sides: [Classes::BOTH; 2], edges: SmallVec::new() }
    }

    pub(super) fn served_by(effect: Effect, earlier: Marks, later: Option<Effect>) -> Self {
        let edges = smallvec::smallvec![[earlier.last().node, later]];
        Self { means: Means::Effect(effect), sides: [Classes::BOTH; 2], edges }
    }

    /// The weakest barrier that orders its sides.
    pub(super) fn barrier(&self) -> Barrier {
        let [earlier, later] = self
            .sides
            .map(|side| [Classes::LOADS, Classes::STORES].map(|class| side.0 & class.0 != 0));
        Barrier::between(earlier, later)
    }

    pub(in crate::codegen) fn describe(
        &self,
        graph: &Graph,
        f: &mut impl fmt::Write,
    ) -> fmt::Result {
        let barrier = self.barrier();
        let hint = i64::from(barrier);
        match self.means {
            Means::Dbar(_) => writeln!(f, "  dbar {hint:#x} {barrier}")?,
            Means::Failure => writeln!(f, "  dbar {hint:#x} before a failure returns")?,
            Means::Effect(effect) => {
                writeln!(f, "  {} serves as a full barrier", graph.label(effect))?
            }
        }
        for edge in &self.edges {
            let [from, to] = edge.map(|end| {
                end.map_or("the caller".into(), |node| alloc::format!("{}", graph.label(node)))
            });
            writeln!(f, "    for {from} -> {to}")?;
        }
        Ok(())
    }
}
