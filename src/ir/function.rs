//! A function as data. Lists are spans of a few shared vectors, which keeps small functions cheap.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::assembly::Assembly;
use super::debug::LocationId;
use super::exceptions::Exceptions;
use super::stamp::{Stamp, Stamps};
use super::{Flag, Global, Op, Pick, Promises, Signature, Span, Type};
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
    /// The scalars of constant vectors.
    pub(crate) lanes: Vec<Value>,
    pub(crate) picks: Vec<Pick>,
    pub(crate) assemblies: Vec<Assembly>,
    pub(crate) ranges: Vec<Ranges>,
    /// Whether the source has a `freeze`, which on a scalar leaves no instruction.
    pub(crate) has_freeze: bool,
    /// Set if it has a personality.
    pub(crate) exceptions: Option<Box<Exceptions>>,
    /// Where the source has its opening brace.
    pub(crate) location: Option<LocationId>,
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
    /// Whether a `CallKind::Tail` must stay a plain call. This does not bear on `CallKind::MustTail`.
    pub(crate) forbids_tail_calls: bool,
    /// Whether float and vector registers may serve only operations on floats.
    pub(crate) forbids_implicit_float: bool,
    /// A frame that is larger than this gets a warning.
    pub(crate) warned_frame_size: Option<u64>,
    /// The most that `$sp` may move without touching the stack, so that it cannot pass a guard page.
    pub(crate) probe_interval: Option<u32>,
    /// Whether it gets no prologue, and consists of assembly alone.
    pub(crate) is_naked: bool,
    /// The words that stand before the entry, and before any `nop`s there.
    pub(crate) prefix: Vec<u32>,
    /// How many `nop`s stand before the entry, and how many after it, for a tracer to patch.
    pub(crate) patchable: [u16; 2],
}

/// The values that an integer may have. Each range is its first value and the one after its last, and may
/// wrap around. An empty list promises nothing.
pub(crate) type Ranges = Vec<[u128; 2]>;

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
    /// A vector. Holds a span of `Function::lanes`, of scalars that belong to no block either.
    Lanes(Span),
    Global(Global, i64),
    /// The function of libc, libm or libgcc that has this name. It can only be called.
    Runtime(&'static str),
    /// Holds an index into `Function::slots`, and an offset.
    Slot(u32, i64),
    /// Holds an index into `Function::expressions`.
    Expression(u32),
    /// A placeholder for a value that a front end has yet to read, and later that value. None is left as
    /// an operand of a module's function.
    Forward(Option<Value>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub(crate) op: Op,
    pub(crate) operands: Span,
    /// A span of `Function::values`.
    pub(crate) results: Span,
    /// The line of the IR's text, or 0.
    pub(crate) line: u32,
    pub(crate) location: Option<LocationId>,
    pub(crate) promises: Promises,
}

impl Inst {
    pub(crate) fn results(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (self.results.start..self.results.end).map(Value::at)
    }

    pub(crate) fn result(&self) -> Value {
        Value::at(self.results.start)
    }

    /// Whether it can be dropped when nothing uses its result, or be done later.
    pub(crate) fn is_pure(&self) -> bool {
        self.op.is_pure() && !self.promises.has(Flag::Strict)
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
    /// A function that has no blocks yet.
    pub(crate) fn declared(signature: Signature) -> Self {
        Self { signature, ..Self::default() }
    }

    /// Becomes a copy of `declared`, which has no blocks yet, and keeps the memory of its own lists.
    pub(crate) fn restart_as(&mut self, declared: &Self) {
        fn emptied<T>(list: &mut Vec<T>) -> Vec<T> {
            list.clear();
            core::mem::take(list)
        }
        *self = Self {
            value_stamps: Stamps::default(),
            block_stamps: Stamps::default(),
            values: emptied(&mut self.values),
            insts: emptied(&mut self.insts),
            blocks: emptied(&mut self.blocks),
            operands: emptied(&mut self.operands),
            edges: emptied(&mut self.edges),
            slots: emptied(&mut self.slots),
            call_signatures: emptied(&mut self.call_signatures),
            ..declared.clone()
        };
    }

    /// Makes its own locations the module's, where they come after `count` others.
    pub(crate) fn shift_locations(&mut self, count: usize) {
        let of_insts =
            self.insts.iter_mut().chain(&mut self.expressions).map(|inst| &mut inst.location);
        for location in of_insts.chain([&mut self.location]).flatten() {
            *location = location.shifted(count);
        }
    }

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

    pub(super) fn has_value(&self, value: Value) -> bool {
        value.index() < self.values.len() && self.value_stamps.accepts(value.0, value.1)
    }

    #[inline]
    pub(crate) fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    #[inline]
    pub(crate) fn def(&self, value: Value) -> Def {
        self.values[value.index()].def
    }

    /// The bits of a constant, zero-extended.
    #[inline]
    pub(crate) fn constant(&self, value: Value) -> Option<u128> {
        match self.def(value) {
            Def::Constant([low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
            Def::Undefined => Some(0),
            _ => None,
        }
    }

    /// The bits of a constant scalar, or of every defined lane of a constant vector.
    pub(crate) fn splat_constant(&self, value: Value) -> Option<u128> {
        let Def::Lanes(span) = self.def(value) else { return self.constant(value) };
        let lanes = self.lanes[span.range()].iter();
        let mut defined = lanes.filter(|&&lane| self.def(lane) != Def::Undefined);
        let first = self.constant(*defined.next()?)?;
        defined.all(|&lane| self.constant(lane) == Some(first)).then_some(first)
    }

    /// Whether `value` is a constant or an address, and so can be used anywhere.
    pub(crate) fn is_blockless(&self, value: Value) -> bool {
        !matches!(self.def(value), Def::Param(_) | Def::Result(_) | Def::Forward(_))
    }

    /// The instruction that yields `value`, and its index.
    #[inline]
    pub(crate) fn producer(&self, value: Value) -> Option<(usize, &Inst)> {
        match self.def(value) {
            Def::Result(index) => Some((index as usize, &self.insts[index as usize])),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn list(&self, span: Span) -> &[Value] {
        &self.operands[span.range()]
    }

    pub(crate) fn params(&self, block: Block) -> &[Value] {
        self.list(self.blocks[block.index()].params)
    }

    #[inline]
    pub(crate) fn insts_of(&self, block: Block) -> &[Inst] {
        &self.insts[self.blocks[block.index()].insts.range()]
    }

    #[inline]
    pub(crate) fn edges_of(&self, block: Block) -> &[Edge] {
        let edges = self.insts_of(block).last().and_then(|last| last.op.edges());
        &self.edges[edges.unwrap_or_default().range()]
    }
}
