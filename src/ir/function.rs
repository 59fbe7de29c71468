//! A function as data. Lists are spans of a few shared vectors, which keeps small functions cheap.

use alloc::vec::Vec;

use super::stamp::{Stamp, Stamps};
use super::{Global, Op, Promises, Signature, Span, Type};
use crate::isa::{Cpu, FeatureChanges};

/// A value of the function that one [`Builder`](super::Builder) builds. Any other refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) u32, pub(super) Stamp);

/// A basic block of the function that one [`Builder`](super::Builder) builds. Any other refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(crate) u32, pub(super) Stamp);

impl Value {
    pub(crate) fn at(index: u32) -> Self {
        Self(index, Stamp::TRUSTED)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Block {
    pub(crate) const ENTRY: Self = Self::at(0);

    pub(crate) const fn at(index: u32) -> Self {
        Self(index, Stamp::TRUSTED)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub(super) value_stamps: Stamps,
    pub(super) block_stamps: Stamps,
    pub(crate) signature: Signature,
    pub(crate) values: Vec<ValueData>,
    pub(crate) insts: Vec<Inst>,
    pub(crate) blocks: Vec<BlockData>,
    /// Instructions on constants and addresses that only the running program can work out.
    pub(crate) expressions: Vec<Inst>,
    /// The operands of instructions, the arguments of edges and the parameters of blocks.
    pub(crate) operands: Vec<Value>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) call_signatures: Vec<Signature>,
    /// The CPU that the source asks for.
    pub(crate) cpu: Option<Cpu>,
    /// The features that the source adds or removes by name. They are part of `cpu` already.
    pub(crate) features: FeatureChanges,
    pub(crate) frame_pointer: FramePointer,
    /// Whether it checks, as it returns, that nothing has overrun its slots.
    pub(crate) protects_stack: bool,
    pub(crate) forbids_jump_tables: bool,
    /// It does not forbid a `CallKind::MustTail`.
    pub(crate) forbids_tail_calls: bool,
    /// Whether float and vector registers may serve only operations on floats.
    pub(crate) forbids_implicit_float: bool,
    /// A frame that is larger than this gets a warning.
    pub(crate) warned_frame_size: Option<u64>,
    /// The words that stand just before the entry.
    pub(crate) prefix: Vec<u32>,
}

/// When `$fp` must link the frames, for profilers and debuggers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum FramePointer {
    #[default]
    Never,
    /// It need not link this frame, but then keeps the caller's value throughout.
    Reserved,
    /// As `Reserved` in a function that makes no call.
    WithCalls,
    Always,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueData {
    pub(crate) ty: Type,
    pub(crate) def: Def,
}

/// Where a value comes from. Constants and addresses belong to no block, and are usable anywhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Def {
    Param(Block),
    /// Holds the index of the instruction.
    Result(u32),
    /// The low and the high half of the bits, zero-extended.
    Constant([u64; 2]),
    /// `undef` or `poison`. It counts as the constant zero.
    Undefined,
    Global(Global, i64),
    /// Holds an index into `Function::slots`, and an offset.
    Slot(u32, i64),
    /// Holds an index into `Function::expressions`.
    Expression(u32),
    /// A placeholder: for a value that a front end has yet to read, and later that value, or for the
    /// address of an import. None is left as an operand of a module's function.
    Forward(Option<Value>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub(crate) op: Op,
    pub(crate) operands: Span,
    /// A span of `Function::values`.
    pub(crate) results: Span,
    /// The line of the source, or 0.
    pub(crate) line: u32,
    pub(crate) promises: Promises,
}

impl Inst {
    pub(crate) fn results(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (self.results.start..self.results.end).map(Value::at)
    }

    pub(crate) fn result(&self) -> Value {
        Value::at(self.results.start)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockData {
    pub(crate) params: Span,
    pub(crate) insts: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) target: Block,
    pub(crate) args: Span,
}

/// Storage in the function's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) size: u64,
    pub(crate) align: u32,
    pub(crate) exposure: Exposure,
    /// Whether the source gives its address to a call, even one that has become other instructions.
    pub(crate) is_passed_on: bool,
}

/// How likely a slot is to be overrun. The likeliest lie next to the stack protector's guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exposure {
    LargeArray,
    SmallArray,
    AddressTaken,
    None,
}

impl Slot {
    pub(crate) fn new(size: u64, align: u32) -> Self {
        Self { size, align, exposure: Exposure::None, is_passed_on: false }
    }
}

impl Function {
    pub(crate) fn add_value(&mut self, data: ValueData) -> Value {
        self.values.push(data);
        Value::at(self.values.len() as u32 - 1)
    }

    /// The function that a call names, unless it calls through a pointer.
    pub(crate) fn direct_callee(&self, call: &Inst) -> Option<Global> {
        match self.def(self.list(call.operands)[0]) {
            Def::Global(global, 0) => Some(global),
            _ => None,
        }
    }

    pub(crate) fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    pub(crate) fn def(&self, value: Value) -> Def {
        self.values[value.index()].def
    }

    /// The bits of a constant, zero-extended.
    pub(crate) fn constant(&self, value: Value) -> Option<u128> {
        match self.def(value) {
            Def::Constant([low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
            Def::Undefined => Some(0),
            _ => None,
        }
    }

    /// The instruction that yields `value`, and its index.
    pub(crate) fn producer(&self, value: Value) -> Option<(usize, &Inst)> {
        match self.def(value) {
            Def::Result(index) => Some((index as usize, &self.insts[index as usize])),
            _ => None,
        }
    }

    pub(crate) fn list(&self, span: Span) -> &[Value] {
        &self.operands[span.range()]
    }

    pub(crate) fn params(&self, block: Block) -> &[Value] {
        self.list(self.blocks[block.index()].params)
    }

    pub(crate) fn insts_of(&self, block: Block) -> &[Inst] {
        &self.insts[self.blocks[block.index()].insts.range()]
    }

    pub(crate) fn edges_of(&self, block: Block) -> &[Edge] {
        let edges = self.insts_of(block).last().and_then(|last| last.op.edges());
        &self.edges[edges.unwrap_or_default().range()]
    }
}
