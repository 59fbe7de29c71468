//! A function whose effects are ordered only by edges.
//!
//! Each node is a run of ordinary instructions, kept in the order of their making. The code
//! generator chooses another order, and only then puts them into blocks.

mod edges;
mod nested;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

pub(crate) use edges::Edges;

use super::{Block, Builder, Flag, Op, Signature, Span, Value, Values};
use crate::atomic::{Atomic, Ordering, Width};
use crate::module::{Lineage, Owner};

/// Builds a function for [`Module::define_graph`](super::Module::define_graph) out of atomic operations
/// and of edges that say which must precede which. The code generator finds the barriers.
///
/// An operation also follows those whose results it uses, and edges are transitive. Other threads see
/// every edge, even that from a store to a load. By default the caller's earlier accesses precede
/// every operation, and its later ones follow.
///
/// ```
/// use loongasm::atomic::{Atomic, Ordering::Relaxed, Width};
/// use loongasm::ir::{Graph, Module, Signature, Type};
/// use loongasm::module::Binding;
///
/// // Reads a flag, and then two words in either order.
/// let signature = Signature::new().param(Type::PTR).param(Type::PTR).param(Type::PTR);
/// let mut graph = Graph::new(signature.result(Type::I64));
/// graph.relax_boundary();
/// let load = Atomic::load(Width::W64, Relaxed)?;
/// let [(flag, _), (first, a), (second, b)] = [0, 1, 2].map(|n| graph.atomic(load, &[graph.params()[n]]));
/// graph.name(flag, "flag");
/// graph.must_precede(flag, first);
/// graph.must_precede(flag, second);
/// let sum = graph.compute(|builder| builder.binary(loongasm::ir::BinOp::Add, a[0], b[0]));
/// graph.ret(&[sum]);
///
/// let mut module = Module::new();
/// let consume = module.global("consume");
/// module.define_graph(consume, Binding::Global, graph)?;
/// let explained = loongasm::codegen::explain(&module, Default::default())?.to_string();
/// assert!(explained.contains("1 barrier") && explained.contains("dbar 0x15"));
/// # Ok::<(), loongasm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) builder: Builder,
    pub(crate) nodes: Vec<Node>,
    /// The first is the function's body.
    pub(crate) regions: Vec<Region>,
    /// The blocks that start within nodes, each paired with the index of its first instruction.
    pub(crate) switches: Vec<(u32, Block)>,
    /// Where new nodes go.
    pub(crate) region: u32,
    /// The block that returns its parameter, for an early exit.
    pub(crate) failure: Option<Block>,
    /// Whether the operations are ordered against the caller's accesses.
    pub(crate) is_fenced: bool,
    /// The edges that `must_precede` has added, until `Edges::new` takes them.
    written_edges: Vec<[u32; 2]>,
    /// By value: the node that makes it.
    makers: Vec<Option<Effect>>,
    lineage: Lineage,
}

/// A node of one [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effect(pub(crate) u32, Owner);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) role: Role,
    pub(crate) insts: Span,
    pub(crate) switches: Span,
    pub(crate) region: u32,
    line: u32,
    name: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    /// It touches no memory that another thread may.
    Private,
    /// What follows it runs after what precedes it, though other threads need not see that.
    Turn,
    /// It takes effect in the instruction `key`. If it `retries`, that is a compare-exchange that succeeds.
    Access { atomic: Atomic, key: u32, retries: bool },
    /// It may load and store anything.
    Call,
    /// Its two regions are the arms of a choice, or the condition and the body of a loop.
    Nested { first: u32, is_loop: bool, after: Block },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    /// Meaningless for the function's body.
    owner: Effect,
    pub(crate) start: Block,
    /// The node that leaves it, after all the others.
    pub(crate) tail: Option<Effect>,
}

impl Graph {
    /// Starts a function.
    pub fn new(signature: Signature) -> Self {
        let lineage = Lineage::default();
        let body =
            Region { owner: Effect(0, lineage.owner_of(0)), start: Block::ENTRY, tail: None };
        Self {
            builder: Builder::new(signature),
            nodes: Vec::new(),
            regions: alloc::vec![body],
            switches: Vec::new(),
            region: 0,
            failure: None,
            is_fenced: true,
            written_edges: Vec::new(),
            makers: Vec::new(),
            lineage,
        }
    }

    /// The function's parameters.
    pub fn params(&self) -> &[Value] {
        self.builder.params(Block::ENTRY)
    }

    /// Leaves the operations unordered against the caller's accesses, even those of the same address.
    pub fn relax_boundary(&mut self) {
        self.is_fenced = false;
    }

    /// Makes values out of others. `build` must not store, call, return or add an atomic operation.
    pub fn compute<T>(&mut self, build: impl FnOnce(&mut Builder) -> T) -> T {
        let (node, made) = self.node(Role::Private, build);
        let insts = &self.builder.function.insts[self.nodes[node.index()].insts.range()];
        // A terminator without edges is a return, or `unreachable`.
        let is_branch = |op: Op| op.edges().is_some_and(|edges| edges.len() != 0);
        if !insts.iter().all(|inst| inst.op.is_pure() || is_branch(inst.op)) {
            self.builder.misuse = Some("what a graph computes must have no effect");
        }
        made
    }

    /// A relaxed atomic operation of up to 64 bits, with the operands and results of
    /// [`Builder::atomic`].
    pub fn atomic(&mut self, atomic: Atomic, operands: &[Value]) -> (Effect, Values) {
        let is_relaxed = match atomic.kind {
            crate::atomic::AtomicKind::CmpXchg { failure, .. } => failure == Ordering::Relaxed,
            _ => true,
        };
        if !is_relaxed || atomic.ordering != Ordering::Relaxed || atomic.width == Width::W128 {
            self.builder.misuse =
                Some("a graph's operations must be relaxed, and of up to 64 bits");
        }
        let key = self.builder.function.insts.len() as u32;
        self.node(Role::Access { atomic, key, retries: false }, |builder| {
            without_barrier(builder, atomic, operands)
        })
    }

    /// A node that does nothing. Edges into and out of it order many operations against many.
    pub fn join(&mut self) -> Effect {
        self.node(Role::Private, |_| ()).0
    }

    pub(crate) fn turn_after(&mut self, earlier: Effect) -> Effect {
        let (turn, ()) = self.node(Role::Turn, |_| ());
        self.must_precede(earlier, turn);
        turn
    }

    /// Adds an edge.
    pub fn must_precede(&mut self, earlier: Effect, later: Effect) {
        if self.check_own(earlier) && self.check_own(later) {
            self.written_edges.push([earlier.0, later.0]);
        }
    }

    /// Gives a node the name under which errors, explanations and drawings show it.
    pub fn name(&mut self, effect: Effect, name: &str) {
        if self.check_own(effect) {
            self.nodes[effect.index()].name = Some(name.into());
        }
    }

    /// The node with this number.
    pub(crate) fn effect(&self, number: u32) -> Effect {
        Effect(number, self.lineage.owner_of(number))
    }

    /// Whether the node is one of this graph's. If not, defining the graph will fail.
    fn check_own(&mut self, effect: Effect) -> bool {
        let is_own = effect.index() < self.nodes.len() && effect == self.effect(effect.0);
        if !is_own {
            self.builder.misuse = Some("an effect belongs to another graph");
        }
        is_own
    }

    /// Says what the function returns, once every operation is done.
    pub fn ret(&mut self, results: &[Value]) {
        self.leave(0, |builder| builder.ret(results));
    }

    /// Makes what `build` adds the end of a region.
    pub(crate) fn leave(&mut self, region: u32, build: impl FnOnce(&mut Builder)) {
        let (tail, ()) = self.within(region, |graph| graph.node(Role::Private, build));
        if self.regions[region as usize].tail.replace(tail).is_some() {
            self.builder.misuse = Some("a graph returns twice");
        }
    }

    pub(crate) fn within<T>(&mut self, region: u32, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = core::mem::replace(&mut self.region, region);
        let added = add(self);
        self.region = outer;
        added
    }

    /// Makes one node of what `build` adds. Blocks that it fills must be its own.
    pub(crate) fn node<T>(
        &mut self,
        role: Role,
        build: impl FnOnce(&mut Builder) -> T,
    ) -> (Effect, T) {
        let number = self.nodes.len() as u32;
        let effect = Effect(number, self.lineage.claim(number));
        let function = &self.builder.function;
        let start = function.insts.len() as u32;
        let first_block = function.blocks.len();
        self.makers.resize(function.values.len(), None);
        let made = build(&mut self.builder);
        let function = &self.builder.function;
        self.makers.resize(function.values.len(), Some(effect));
        let blocks = function.blocks[first_block..].iter().zip(first_block as u32..);
        // A block that starts with the node, or that is still empty, is no switch within it.
        let filled = blocks.map(|(data, block)| (data.insts.start, Block::at(block)));
        let switches = Span::append(&mut self.switches, filled.filter(|&(at, _)| at > start));
        self.switches[switches.range()].sort_unstable_by_key(|&(at, _)| at);
        let insts = Span { start, end: function.insts.len() as u32 };
        let line = self.builder.line;
        self.nodes.push(Node { role, insts, switches, region: self.region, line, name: None });
        (effect, made)
    }

    /// What to call a node: `` `write_a` (line 3) ``.
    pub(crate) fn label(&self, effect: Effect) -> impl fmt::Display {
        let node = &self.nodes[effect.index()];
        fmt::from_fn(move |f| {
            write!(f, "`{}`", self.title(effect).escape_debug())?;
            if node.line == 0 { Ok(()) } else { write!(f, " (line {})", node.line) }
        })
    }

    pub(super) fn title(&self, effect: Effect) -> alloc::string::String {
        match &self.nodes[effect.index()] {
            Node { name: Some(name), .. } => (**name).into(),
            Node { role: Role::Access { atomic, .. }, .. } => {
                alloc::format!("#{} {atomic}", effect.0)
            }
            _ => alloc::format!("#{}", effect.0),
        }
    }
}

impl Effect {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An atomic operation with no barrier of its own.
fn without_barrier(builder: &mut Builder, atomic: Atomic, operands: &[Value]) -> Values {
    let results = builder.atomic(atomic, operands);
    let promises = builder.promises();
    *promises = promises.with(Flag::Unordered);
    results
}

/// The values that an instruction reads.
fn uses<'a>(builder: &'a Builder, op: Op, operands: Span) -> impl Iterator<Item = Value> + 'a {
    let function = &builder.function;
    let edges = &function.edges[op.edges().unwrap_or_default().range()];
    let arguments = edges.iter().flat_map(|edge| function.list(edge.args));
    function.list(operands).iter().chain(arguments).copied()
}
