//! Copies the instructions of a graph's nodes into blocks, in the order that is chosen.

use alloc::vec::Vec;

use super::barriers::{Means, Reason};
use crate::atomic::{Atomic, AtomicKind, Ordering, RmwOp};
use crate::ir::function::{Def, Function, Inst, ValueData};
use crate::ir::graph::{Effect, Graph, Role};
use crate::ir::{Block, Builder, Op, Span, Type, Value, value_type};
use crate::isa::{Barrier, Opcode};

pub(super) struct Replay<'a> {
    graph: &'a Graph,
    builder: Builder,
}

impl<'a> Replay<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        let mut builder = graph.builder.clone();
        builder.function.insts.clear();
        builder.function.blocks.iter_mut().for_each(|block| block.insts = Span::default());
        builder.switch_to(Block::ENTRY);
        Self { graph, builder }
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.builder.switch_to(block);
    }

    /// Copies a node, and returns the new index of its key instruction, if it has one.
    pub(super) fn node(&mut self, effect: Effect) -> u32 {
        let node = &self.graph.nodes[effect.index()];
        let start = self.builder.function.insts.len() as u32;
        let mut switches = self.graph.switches[node.switches.range()].iter().peekable();
        for index in node.insts.start..node.insts.end {
            self.copy(self.graph.builder.function.insts[index as usize]);
            if let Some(&(_, block)) = switches.next_if(|&&(at, _)| at == index + 1) {
                self.enter(block);
            }
        }
        match node.role {
            Role::Access { key, .. } => start + key - node.insts.start,
            _ => start,
        }
    }

    fn copy(&mut self, inst: Inst) {
        let current = self.builder.current();
        let function = &mut self.builder.function;
        let index = function.insts.len() as u32;
        for value in &mut function.values[inst.results.range()] {
            value.def = Def::Result(index);
        }
        function.insts.push(inst);
        function.blocks[current.index()].insts.end = index + 1;
    }

    /// Makes the atomic operation at `key` a full barrier on both sides. A store becomes an exchange.
    pub(super) fn strengthen(&mut self, key: u32) {
        let Function { insts, values, .. } = &mut self.builder.function;
        let inst = &mut insts[key as usize];
        let Op::Atomic(atomic) = inst.op else { unreachable!("the key of an access is atomic") };
        let kind = match atomic.kind {
            AtomicKind::CmpXchg { weak, .. } => {
                AtomicKind::CmpXchg { failure: Ordering::SeqCst, weak }
            }
            AtomicKind::Store => {
                inst.results = Span::append(
                    values,
                    [ValueData { ty: value_type(atomic), def: Def::Result(key) }],
                );
                AtomicKind::Rmw(RmwOp::Xchg)
            }
            other => other,
        };
        inst.op = Op::Atomic(Atomic { kind, ordering: Ordering::SeqCst, ..atomic });
    }

    /// Adds a full `dbar`, and returns its hint, which `finish` may still weaken.
    pub(super) fn dbar(&mut self) -> Value {
        let hint = self.builder.constant(Type::I32, i64::from(Barrier::FULL).into());
        self.builder.push(Op::Machine(Opcode::DBAR), [hint], []);
        hint
    }

    pub(super) fn finish(mut self, fences_failure: bool, reasons: &mut Vec<Reason>) -> Function {
        if let Some(failure) = self.graph.failure {
            self.enter(failure);
            if fences_failure {
                self.dbar();
                reasons.push(Reason::of_failure());
            }
            self.builder.ret(&[self.builder.params(failure)[0]]);
        }
        for reason in reasons {
            if let Means::Dbar(hint) = reason.means {
                self.builder.function.values[hint.index()].def =
                    Def::Constant([i64::from(reason.barrier()) as u64, 0]);
            }
        }
        self.builder.function
    }
}
