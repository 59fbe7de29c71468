//! Graphs in the language of Graphviz.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::graph::{Edges, Effect, Graph, Role};
use super::module::{Body, Module};

impl Module {
    /// A drawing of the module's graphs, for Graphviz's `dot`. It shows the effects, and a point where
    /// edges meet. A choice or a loop is a box, with dashed lines to its two regions.
    pub fn dot(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            writeln!(f, "digraph {{")?;
            for (data, number) in self.definitions.iter().map(|&global| self.data(global)).zip(0..)
            {
                let Body::Graph(body) = &data.body else { continue };
                let (graph, edges) = &**body;
                writeln!(f, "  subgraph cluster_{number} {{")?;
                writeln!(f, "    label = {};", quoted(&data.name))?;
                let shown = alloc::vec![None; graph.nodes.len()];
                Drawing { graph, edges, number, shown, f }.region(0)?;
                writeln!(f, "  }}")?;
            }
            writeln!(f, "}}")
        })
    }
}

struct Drawing<'a, 'f> {
    graph: &'a Graph,
    edges: &'a Edges,
    /// The graph's place among the module's definitions, which keeps its nodes' names apart.
    number: u32,
    /// By node: the drawn one that its edges come from.
    shown: Vec<Option<Effect>>,
    f: &'a mut fmt::Formatter<'f>,
}

impl Drawing<'_, '_> {
    /// Returns the drawn nodes that no edge leads to.
    fn region(&mut self, region: u32) -> Result<Vec<Effect>, fmt::Error> {
        let mut roots = Vec::new();
        let is_drawn = |node: &&Effect| !matches!(self.graph.nodes[node.index()].role, Role::Turn);
        for node in Vec::from_iter(self.edges.order.of(region).iter().filter(is_drawn).copied()) {
            let before = self.edges.before.of(node.0).iter();
            let mut sources =
                Vec::from_iter(before.filter_map(|earlier| self.shown[earlier.index()]));
            sources.sort_unstable_by_key(|source| source.0);
            sources.dedup();
            let is_private = matches!(self.graph.nodes[node.index()].role, Role::Private);
            // A private node is drawn only where edges meet and then go on.
            if is_private && (sources.len() < 2 || self.edges.after.of(node.0).is_empty()) {
                self.shown[node.index()] = sources.first().copied();
                continue;
            }
            self.shown[node.index()] = Some(node);
            self.node(node)?;
            sources.iter().try_for_each(|&source| self.edge(source, node, ""))?;
            if sources.is_empty() {
                roots.push(node);
            }
        }
        Ok(roots)
    }

    fn node(&mut self, node: Effect) -> fmt::Result {
        let id = self.id(node);
        let label = quoted(&self.graph.title(node));
        match self.graph.nodes[node.index()].role {
            Role::Private | Role::Turn => writeln!(self.f, "    {id} [shape = point];"),
            Role::Access { .. } | Role::Call => writeln!(self.f, "    {id} [label = {label}];"),
            Role::Nested { first, is_loop, .. } => {
                writeln!(self.f, "    {id} [label = {label}, shape = box];")?;
                let names = if is_loop { ["condition", "body"] } else { ["then", "else"] };
                for (region, name) in (first..).zip(names) {
                    let style = alloc::format!(" [style = dashed, label = {name}]");
                    self.region(region)?
                        .into_iter()
                        .try_for_each(|root| self.edge(node, root, &style))?;
                }
                Ok(())
            }
        }
    }

    fn edge(&mut self, from: Effect, to: Effect, style: &str) -> fmt::Result {
        let [from, to] = [from, to].map(|node| self.id(node));
        writeln!(self.f, "    {from} -> {to}{style};")
    }

    fn id(&self, node: Effect) -> String {
        alloc::format!("n{}_{}", self.number, node.0)
    }
}

fn quoted(text: &str) -> String {
    alloc::format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
    )
}
