//! A graph's edges, those of data too, each between two nodes of one region.

use alloc::vec::Vec;

use super::{Effect, Graph, uses};
use crate::error::{Error, Result, error};
use crate::ir::function::Def;

#[derive(Clone, Debug)]
pub(crate) struct Edges {
    pub(crate) before: Lists,
    pub(crate) after: Lists,
    /// By region: its nodes, each after those that precede it.
    pub(crate) order: Lists,
}

/// A list of nodes for each of some numbers.
#[derive(Clone, Debug)]
pub(crate) struct Lists {
    starts: Vec<u32>,
    items: Vec<Effect>,
}

impl Lists {
    /// Each list keeps the order of `pairs`.
    fn new(
        graph: &Graph,
        count: usize,
        pairs: impl DoubleEndedIterator<Item = [u32; 2]> + Clone,
    ) -> Self {
        let mut starts = alloc::vec![0; count + 1];
        // A counting sort. Each entry of `starts` is first where its list ends, and moves down to its start as
        // the list is filled from the back.
        for [key, _] in pairs.clone() {
            starts[key as usize] += 1;
        }
        for key in 1..=count {
            starts[key] += starts[key - 1];
        }
        let mut items = alloc::vec![graph.effect(0); starts[count] as usize];
        for [key, item] in pairs.rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = graph.effect(item);
        }
        Self { starts, items }
    }

    pub(crate) fn of(&self, key: u32) -> &[Effect] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

impl Edges {
    /// Takes the graph's own list of edges. Fails on a cycle.
    pub(crate) fn new(graph: &mut Graph) -> Result<Self> {
        let mut pairs = core::mem::take(&mut graph.written_edges);
        graph.add_data_edges(&mut pairs);
        for pair in &mut pairs {
            pair[1] = graph.holder_beside(graph.effect(pair[1]), graph.effect(pair[0]))?.0;
        }
        let after = Lists::new(graph, graph.nodes.len(), pairs.iter().copied());
        let before =
            Lists::new(graph, graph.nodes.len(), pairs.iter().map(|&[from, to]| [to, from]));
        let order = topological(graph, &before, &after)?;
        let by_region = order.iter().map(|node| [graph.nodes[node.index()].region, node.0]);
        Ok(Self { before, after, order: Lists::new(graph, graph.regions.len(), by_region) })
    }
}

impl Graph {
    fn add_data_edges(&self, pairs: &mut Vec<[u32; 2]>) {
        let function = &self.builder.function;
        for (node, user) in self.nodes.iter().zip(0..) {
            let insts = function.insts[node.insts.range()].iter();
            for value in insts.flat_map(|inst| uses(&self.builder, inst.op, inst.operands)) {
                // Constants and addresses belong to no node.
                if matches!(function.def(value), Def::Result(_) | Def::Param(_))
                    && let Some(&Some(maker)) = self.makers.get(value.index())
                    && maker.0 != user
                    && pairs.last() != Some(&[maker.0, user])
                {
                    pairs.push([maker.0, user]);
                }
            }
        }
    }

    /// `node`, or the one that holds it, in the region of `other`.
    fn holder_beside(&self, mut node: Effect, other: Effect) -> Result<Effect> {
        loop {
            match self.nodes[node.index()].region {
                region if region == self.nodes[other.index()].region => return Ok(node),
                0 => return Err(error!(Internal, "an edge leaves its region")),
                region => node = self.regions[region as usize].owner,
            }
        }
    }
}

/// Kahn's algorithm: a node is placed once it waits for no other.
fn topological(graph: &Graph, before: &Lists, after: &Lists) -> Result<Vec<Effect>> {
    let nodes = (0..graph.nodes.len() as u32).map(|number| graph.effect(number));
    let mut waiting = Vec::from_iter(nodes.clone().map(|node| before.of(node.0).len()));
    let mut order = Vec::from_iter(nodes.clone().filter(|node| waiting[node.index()] == 0));
    let mut done = 0;
    while let Some(&node) = order.get(done) {
        done += 1;
        for &later in after.of(node.0) {
            waiting[later.index()] -= 1;
            if waiting[later.index()] == 0 {
                order.push(later);
            }
        }
    }
    match nodes.into_iter().find(|node| waiting[node.index()] != 0) {
        None => Ok(order),
        Some(stuck) => Err(cycle(graph, before, &waiting, stuck)),
    }
}

/// Each node that is stuck waits for another, so going back from one comes round to a cycle.
fn cycle(graph: &Graph, before: &Lists, waiting: &[usize], mut node: Effect) -> Error {
    let mut is_seen = alloc::vec![false; waiting.len()];
    while !core::mem::replace(&mut is_seen[node.index()], true) {
        node = *before
            .of(node.0)
            .iter()
            .find(|earlier| waiting[earlier.index()] != 0)
            .unwrap_or(&node);
    }
    error!(InvalidIr, "the edges form a cycle: {} must precede itself", graph.label(node))
}
