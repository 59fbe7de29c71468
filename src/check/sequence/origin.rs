//! The IR has no pointer type, so an address is followed back to where it comes from.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use crate::ir::function::{Def, Function, Inst};
use crate::ir::{BinOp, Block, Global, Op, Value};

/// What an address is reckoned from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Base {
    /// Holds the parameter's index.
    Param(usize),
    Global(Global),
    Slot,
    Unknown,
}

/// The ways by which addresses flow through one function. Each is followed only once.
pub(super) struct Origins<'m> {
    function: &'m Function,
    /// What the branches pass to each parameter of a block.
    passed: HashMap<Value, Vec<Value>>,
    /// What is stored in each slot, by its index and the offset. Unoptimised code keeps parameters there.
    stored: HashMap<(u32, i64), Vec<Value>>,
    seen: HashSet<Value>,
}

impl<'m> Origins<'m> {
    pub(super) fn new(function: &'m Function) -> Self {
        let mut passed = HashMap::<_, Vec<_>>::new();
        for edge in &function.edges {
            for (&param, &value) in
                function.params(edge.target).iter().zip(function.list(edge.args))
            {
                passed.entry(param).or_default().push(value);
            }
        }
        let mut stored = HashMap::<_, Vec<_>>::new();
        for inst in &function.insts {
            if let Op::Store(_) = inst.op
                && let &[to, value] = function.list(inst.operands)
                && let Def::Slot(slot, offset) = function.def(to)
            {
                stored.entry((slot, offset)).or_default().push(value);
            }
        }
        Self { function, passed, stored, seen: HashSet::new() }
    }

    /// The bases of `address`. It may leave out those that an earlier call has given.
    pub(super) fn follow(&mut self, address: Value) -> Vec<Base> {
        let function = self.function;
        let mut found = HashSet::new();
        let mut pending = alloc::vec![address];
        while let Some(value) = pending.pop() {
            if !self.seen.insert(value) {
                continue;
            }
            found.extend(match function.def(value) {
                Def::Param(block) if block == Block::ENTRY => {
                    let params = function.params(Block::ENTRY);
                    params.iter().position(|&param| param == value).map(Base::Param)
                }
                Def::Param(_) => {
                    pending.extend(self.passed.remove(&value).unwrap_or_default());
                    None
                }
                Def::Result(index) => match self.sources(&function.insts[index as usize]) {
                    Some(sources) => {
                        pending.extend(sources);
                        None
                    }
                    None => Some(Base::Unknown),
                },
                Def::Global(global, _) => Some(Base::Global(global)),
                Def::Slot(..) => Some(Base::Slot),
                Def::Constant(_)
                | Def::Undefined
                | Def::Lanes(_)
                | Def::Runtime(_)
                | Def::Expression(_)
                | Def::Forward(_) => Some(Base::Unknown),
            });
        }
        found.into_iter().collect()
    }

    /// The values that an instruction's result may be, or be an offset from, if they are known.
    fn sources(&mut self, inst: &Inst) -> Option<Vec<Value>> {
        let function = self.function;
        match (inst.op, function.list(inst.operands)) {
            (Op::Binary(BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or), &[a, b]) => {
                let is_scaled = |(_, inst): (_, &Inst)| {
                    matches!(inst.op, Op::Cast(_) | Op::Binary(BinOp::Mul | BinOp::Shl))
                };
                let is_offset =
                    function.constant(a).is_some() || function.producer(a).is_some_and(is_scaled);
                Some(alloc::vec![if is_offset { b } else { a }])
            }
            (Op::Select, &[_, a, b]) => Some(alloc::vec![a, b]),
            (Op::Load(_), &[from]) if let Def::Slot(slot, offset) = function.def(from) => {
                self.stored.get_mut(&(slot, offset)).map(core::mem::take)
            }
            _ => None,
        }
    }
}
