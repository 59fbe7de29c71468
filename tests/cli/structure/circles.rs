//! Circles of imports among the children of one module.
//!
//! Each child is one node, with all that is below it. So an import between a parent and its own
//! descendant is no edge at all.

use std::collections::{BTreeMap, BTreeSet};

use super::imports::{self, Import};
use super::source::Crate;

type Node<'a> = &'a [String];

/// For each node, the siblings that it imports, each with one import that shows it.
type Graph<'a> = BTreeMap<Node<'a>, BTreeMap<Node<'a>, &'a Import>>;

/// A description of each circle, which names the files of its imports.
pub fn of(source: &Crate) -> Vec<String> {
    let imports = imports::of(source);
    let mut graph = Graph::new();
    for import in &imports {
        if let Some((from, to)) = siblings(import) {
            graph.entry(from).or_default().entry(to).or_insert(import);
        }
    }
    let mut circles = BTreeSet::new();
    for &node in graph.keys() {
        let mut members = reachable(&graph, node);
        members.retain(|&other| reachable(&graph, other).contains(node));
        if !members.is_empty() {
            circles.insert(members);
        }
    }
    circles.iter().map(|members| describe(members, &graph, source)).collect()
}

/// The two children of one module that an import goes between, unless one end contains the other.
fn siblings(import: &Import) -> Option<(Node<'_>, Node<'_>)> {
    let depth = import.from.iter().zip(&import.to).position(|(from, to)| from != to)?;
    Some((&import.from[..=depth], &import.to[..=depth]))
}

/// The nodes that one or more edges lead to from `start`.
fn reachable<'a>(graph: &Graph<'a>, start: Node<'a>) -> BTreeSet<Node<'a>> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(node) = pending.pop() {
        for &next in graph.get(node).into_iter().flat_map(BTreeMap::keys) {
            if reached.insert(next) {
                pending.push(next);
            }
        }
    }
    reached
}

fn describe(members: &BTreeSet<Node<'_>>, graph: &Graph<'_>, source: &Crate) -> String {
    let mut text = String::from("a circle:");
    for member in members {
        for (next, import) in &graph[member] {
            if members.contains(next) {
                text += &format!("\n  {}", import.describe(source));
            }
        }
    }
    text
}
