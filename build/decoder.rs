//! Generates the decoder's tree, which `src/isa/decode.rs` walks.

use std::collections::HashMap;

use crate::table::{Pattern, Span, Table};

/// The bits that each level of the tree looks at, cut where opcodes usually end.
const LEVELS: [Span; 5] = [
    Span { lsb: 22, len: 10 },
    Span { lsb: 15, len: 7 },
    Span { lsb: 10, len: 5 },
    Span { lsb: 5, len: 5 },
    Span { lsb: 0, len: 5 },
];

/// Marks an entry as the start of a node rather than the number of a row.
const NODE: u16 = 0x8000;
const NO_ROW: u16 = NODE - 1;

pub fn source(table: &Table) -> String {
    let mut tree = Tree::default();
    tree.entry(table.patterns(), 0);
    let tree = tree.entries;
    let levels: Vec<(u32, u32)> = LEVELS.iter().map(|level| (level.lsb, level.mask())).collect();
    format!(
        "const NODE: u16 = {NODE};
        const LEVELS: [(u32, u32); {}] = {levels:?};
        static TREE: [u16; {}] = {tree:?};",
        levels.len(),
        tree.len(),
    )
}

#[derive(Default)]
struct Tree {
    entries: Vec<u16>,
    /// Paths that differ only in operand bits lead to the same patterns, and share a node.
    nodes: HashMap<(usize, Vec<Pattern>), u16>,
}

impl Tree {
    /// The entry that tells `patterns` apart from level `depth` on, with whatever nodes that takes.
    fn entry(&mut self, patterns: Vec<Pattern>, depth: usize) -> u16 {
        match patterns[..] {
            [] => return NO_ROW,
            [only] => return only.row as u16,
            _ => {}
        }
        let key = (depth, patterns);
        if let Some(&node) = self.nodes.get(&key) {
            return node;
        }
        let node = self.node(&key.1, depth);
        self.nodes.insert(key, node);
        node
    }

    fn node(&mut self, patterns: &[Pattern], depth: usize) -> u16 {
        let level = LEVELS[depth];
        let start = self.entries.len();
        assert!(start < NODE.into(), "the tree has outgrown its 15-bit links");
        self.entries.resize(start + (1 << level.len), NO_ROW);
        for value in 0..1_u32 << level.len {
            // A pattern stays a candidate if it agrees with `value` in the bits of this level that it fixes.
            let agrees = |p: &&Pattern| (p.bits ^ value << level.lsb) & p.mask & level.mask() == 0;
            let remaining = patterns.iter().filter(agrees).copied().collect();
            self.entries[start + value as usize] = self.entry(remaining, depth + 1);
        }
        NODE | start as u16
    }
}
