//! Builds a function, one block after another.

use core::ops::Deref;

use smallvec::SmallVec;

use super::debug::LocationId;
use super::function::{BlockData, Def, Edge, Function, Inst, Slot, ValueData};
use super::{
    Access, BinOp, Block, CallKind, Cast, Cond, Conversion, FloatCond, FloatOp, Global, Op,
    Promises, Signature, Span, Type, Value,
};
use crate::atomic::Atomic;
use crate::error::{Result, error};

/// The results of an operation that may have several. It derefs to a slice.
#[derive(Clone, Debug)]
pub struct Values(SmallVec<[Value; 2]>);

impl Deref for Values {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

/// Builds one function for [`Module::define_function`](super::Module::define_function), which
/// verifies it and reports any misuse.
///
/// Instructions go to the end of the current block, at first the entry. Each block is filled in one
/// go, and ends with `jump`, `branch`, `switch`, `ret`, `tail_call`, `trap` or `unreachable`. Arithmetic,
/// comparisons and conversions take vectors too, and then work lane by lane.
///
/// ```
/// use loongasm::ir::{BinOp, Builder, Cast, Cond, Interpreter, Module, Signature, Type};
/// use loongasm::module::Binding;
///
/// // Sums the numbers from `n` down to 1, in a variable of the frame.
/// let mut b = Builder::new(Signature::new().param(Type::I8.zeroext()).result(Type::I64));
/// let n = b.params(b.entry())[0];
/// let total = b.stack_slot(8, 8);
/// let round = b.block(&[Type::I64]);
/// let done = b.block(&[]);
/// let n = b.cast(Cast::ZExt, n, Type::I64);
/// let zero = b.constant(Type::I64, 0);
/// let one = b.constant(Type::I64, 1);
/// b.store(total, zero, 8);
/// b.jump(round, &[n]);
///
/// b.switch_to(round);
/// let n = b.params(round)[0];
/// let so_far = b.load(Type::I64, total, 8);
/// let sum = b.binary(BinOp::Add, so_far, n);
/// let next = b.binary(BinOp::Sub, n, one);
/// let goes_on = b.compare(Cond::Ugt, n, one);
/// b.store(total, sum, 8);
/// b.branch(goes_on, (round, &[next]), (done, &[]));
///
/// b.switch_to(done);
/// b.ret(&[sum]);
///
/// let mut module = Module::new();
/// let triangle = module.global("triangle");
/// module.define_function(triangle, Binding::Global, b)?;
/// assert_eq!(Interpreter::new(&module)?.call("triangle", &[100])?, [5050]);
/// # Ok::<(), loongasm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Builder {
    pub(crate) function: Function,
    current: Block,
    /// The line of the IR's text that instructions come from.
    pub(crate) line: u32,
    pub(crate) location: Option<LocationId>,
    /// A fault that the function itself will not show.
    pub(super) misuse: Option<&'static str>,
}

impl Builder {
    /// Starts a function. The entry block's parameters are the function's.
    pub fn new(signature: Signature) -> Self {
        let mut function = Function::declared(signature);
        function.values.reserve(8);
        function.operands.reserve(8);
        Self::filling(function)
    }

    /// Starts on a function that has a signature, and no blocks.
    pub(crate) fn filling(function: Function) -> Self {
        let mut builder =
            Self { function, current: Block::ENTRY, line: 0, location: None, misuse: None };
        builder.block(&[]);
        let signature = core::mem::take(&mut builder.function.signature);
        builder.set_params(Block::ENTRY, signature.params.iter().map(|param| param.ty));
        builder.function.signature = signature;
        builder
    }

    /// The function, not yet verified, unless the builder has been misused.
    pub(crate) fn into_function(self) -> Result<Function> {
        self.check_use()?;
        Ok(self.function)
    }

    /// Fails if the builder has been misused.
    pub(super) fn check_use(&self) -> Result<()> {
        match self.misuse {
            Some(misuse) => Err(error!(InvalidIr, "{misuse}")),
            None => Ok(()),
        }
    }

    /// The first block. Nothing may branch to it.
    pub fn entry(&self) -> Block {
        Block(Block::ENTRY.0, self.function.block_stamps.of(Block::ENTRY.0))
    }

    /// A new block, with parameters of these types.
    pub fn block(&mut self, params: &[Type]) -> Block {
        let index = self.function.blocks.len() as u32;
        let block = Block(index, self.function.block_stamps.issue(index));
        self.function.blocks.push(BlockData::default());
        self.set_params(block, params.iter().copied());
        block
    }

    /// The parameters of `block`. A block of another builder has none here.
    pub fn params(&self, block: Block) -> &[Value] {
        match self.function.blocks.get(block.index()) {
            Some(data) if self.function.block_stamps.accepts(block.0, block.1) => {
                self.function.list(data.params)
            }
            _ => &[],
        }
    }

    /// Makes `block`, which must still be empty, the current one.
    pub fn switch_to(&mut self, block: Block) {
        let next = self.function.insts.len() as u32;
        let is_ours = self.function.block_stamps.accepts(block.0, block.1);
        match self.function.blocks.get_mut(block.index()) {
            Some(data) if is_ours && data.insts.len() == 0 => {
                data.insts = Span { start: next, end: next };
                self.current = block;
            }
            Some(_) if is_ours => self.misuse = Some("a block is filled twice"),
            _ => self.misuse = Some("a block belongs to another function"),
        }
    }

    /// A constant: the low bits of `bits`. For a float they are its encoding. A vector has them in each lane.
    pub fn constant(&mut self, ty: Type, bits: i128) -> Value {
        if ty.is_vector() {
            let lane = self.constant(ty.lane(), bits);
            return self.constant_vector(ty, core::iter::repeat_n(lane, ty.lanes() as usize));
        }
        let bits = ty.truncate(bits as u128);
        self.value(ty, Def::Constant([bits as u64, (bits >> 64) as u64]))
    }

    /// A vector of constants and addresses.
    pub(crate) fn constant_vector(
        &mut self,
        ty: Type,
        lanes: impl Iterator<Item = Value>,
    ) -> Value {
        let lanes = Span::append(&mut self.function.lanes, lanes);
        self.value(ty, Def::Lanes(lanes))
    }

    /// The address of a function or variable.
    pub fn address_of(&mut self, global: Global) -> Value {
        self.value(Type::PTR, Def::Global(global, 0))
    }

    /// The address of new storage in the function's frame.
    pub fn stack_slot(&mut self, size: u64, align: u32) -> Value {
        self.function.slots.push(Slot::new(size, align));
        self.value(Type::PTR, Def::Slot(self.function.slots.len() as u32 - 1, 0))
    }

    /// `a op b`.
    pub fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.compute(Op::Binary(op), [a, b], self.ty(a))
    }

    /// Whether `a cond b` holds, as an `i1`.
    pub fn compare(&mut self, cond: Cond, a: Value, b: Value) -> Value {
        self.compute(Op::Compare(cond), [a, b], self.ty(a).with_lane(Type::I1))
    }

    /// `value` as type `to`.
    pub fn cast(&mut self, cast: Cast, value: Value, to: Type) -> Value {
        self.compute(Op::Cast(cast), [value], to)
    }

    /// `op` on the one, two or three floats that it takes.
    ///
    /// ```
    /// use loongasm::ir::{Builder, Conversion, FloatCond, FloatOp, Interpreter, Module, Signature, Type};
    /// use loongasm::module::Binding;
    ///
    /// // bool exceeds_root(double x, int n) { return x > sqrt(n); }
    /// let signature = Signature::new().param(Type::F64).param(Type::I32.signext());
    /// let mut builder = Builder::new(signature.result(Type::I1.zeroext()));
    /// let x = builder.params(builder.entry())[0];
    /// let n = builder.params(builder.entry())[1];
    /// let n = builder.convert(Conversion::FromSigned, n, Type::F64);
    /// let root = builder.float(FloatOp::Sqrt, &[n]);
    /// let exceeds = builder.compare_floats(FloatCond::Ogt, x, root);
    /// builder.ret(&[exceeds]);
    ///
    /// let mut module = Module::new();
    /// let function = module.global("exceeds_root");
    /// module.define_function(function, Binding::Global, builder)?;
    /// let arguments = [1.5_f64.to_bits().into(), 2];
    /// assert_eq!(Interpreter::new(&module)?.call("exceeds_root", &arguments)?, [1]);
    /// # Ok::<(), loongasm::Error>(())
    /// ```
    pub fn float(&mut self, op: FloatOp, operands: &[Value]) -> Value {
        let ty = operands.first().map_or(Type::F64, |&first| self.ty(first));
        self.compute(Op::Float(op), operands.iter().copied(), ty)
    }

    /// Whether `a cond b` holds of two floats, as an `i1`.
    pub fn compare_floats(&mut self, cond: FloatCond, a: Value, b: Value) -> Value {
        self.compute(Op::FloatCompare(cond), [a, b], self.ty(a).with_lane(Type::I1))
    }

    /// The number that `value` stands for, as type `to`.
    pub fn convert(&mut self, conversion: Conversion, value: Value, to: Type) -> Value {
        self.compute(Op::Convert(conversion), [value], to)
    }

    /// `if condition { a } else { b }`. A vector of conditions chooses lane by lane.
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.compute(Op::Select, [condition, a, b], self.ty(a))
    }

    /// A plain load from an address that is a multiple of `align`.
    pub fn load(&mut self, ty: Type, address: Value, align: u32) -> Value {
        self.compute(Op::Load(Access::new(align, false)), [address], ty)
    }

    /// A plain store to an address that is a multiple of `align`.
    pub fn store(&mut self, address: Value, value: Value, align: u32) {
        self.push(Op::Store(Access::new(align, false)), [address, value], []);
    }

    /// An atomic operation.
    ///
    /// | operation | operands | results |
    /// |---|---|---|
    /// | load | address | value |
    /// | store | address, value | |
    /// | read-modify-write | address, value | old value |
    /// | compare-exchange | address, expected, new | old value, success |
    /// | fence | | |
    ///
    /// Values are integers of the operation's width, except in floating-point arithmetic.
    pub fn atomic(&mut self, atomic: Atomic, operands: &[Value]) -> Values {
        let results = [
            atomic.has_result().then(|| value_type(atomic)),
            atomic.is_cmpxchg().then_some(Type::I1),
        ];
        let inst =
            self.push(Op::Atomic(atomic), operands.iter().copied(), results.into_iter().flatten());
        self.results_of(inst)
    }

    /// Calls the function at the address `callee`, under the C calling convention.
    pub fn call(&mut self, callee: Value, signature: Signature, args: &[Value]) -> Values {
        self.call_as(CallKind::Plain, callee, signature, args)
    }

    /// Ends the block with a call that takes this function's place, and so returns to its caller. The
    /// callee must not use this function's slots. If it cannot take the place, as when it has more
    /// arguments on the stack or other results, compiling fails.
    pub fn tail_call(&mut self, callee: Value, signature: Signature, args: &[Value]) {
        let results = self.call_as(CallKind::MustTail, callee, signature, args);
        self.ret(&results);
    }

    pub(crate) fn call_as(
        &mut self,
        kind: CallKind,
        callee: Value,
        signature: Signature,
        args: &[Value],
    ) -> Values {
        let op = Op::Call(self.function.call_signatures.len() as u32, kind);
        let operands = [callee].into_iter().chain(args.iter().copied());
        let inst = self.push(op, operands, signature.results.iter().map(|result| result.ty));
        self.function.call_signatures.push(signature);
        self.results_of(inst)
    }

    /// Ends the block by going to `target`, with arguments for its parameters.
    pub fn jump(&mut self, target: Block, args: &[Value]) {
        let edges = self.edges([(target, args)]);
        self.push(Op::Jump(edges), [], []);
    }

    /// Ends the block by going to `then` if `condition` holds, and else to `otherwise`.
    pub fn branch(
        &mut self,
        condition: Value,
        then: (Block, &[Value]),
        otherwise: (Block, &[Value]),
    ) {
        let edges = self.edges([then, otherwise]);
        self.push(Op::Branch(edges), [condition], []);
    }

    /// Ends the block by going to the block paired with `value`, or to `default` if none is. These
    /// blocks have no parameters.
    pub fn switch(&mut self, value: Value, cases: &[(i128, Block)], default: Block) {
        let ty = self.ty(value);
        let constants: SmallVec<[Value; 8]> =
            cases.iter().map(|&(case, _)| self.constant(ty, case)).collect();
        let targets = [default].into_iter().chain(cases.iter().map(|&(_, target)| target));
        let edges = self.edges(targets.map(|target| (target, &[][..])));
        self.push(Op::Switch(edges), [value].into_iter().chain(constants), []);
    }

    /// Ends the block by returning.
    pub fn ret(&mut self, results: &[Value]) {
        self.push(Op::Return, results.iter().copied(), []);
    }

    /// Ends the block with an instruction that raises `SIGILL`.
    pub fn trap(&mut self) {
        self.push(Op::Trap, [], []);
        self.unreachable();
    }

    /// Ends a block whose end is never reached.
    pub fn unreachable(&mut self) {
        self.push(Op::Unreachable, [], []);
    }

    pub(crate) fn current(&self) -> Block {
        self.current
    }

    /// An operation on constants and addresses, which like them belongs to no block.
    pub(crate) fn expression(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        let operands = Span::append(&mut self.function.operands, operands.iter().copied());
        let value = self.value(ty, Def::Expression(self.function.expressions.len() as u32));
        let results = Span { start: value.0, end: value.0 + 1 };
        let promises = Promises::default();
        let inst = Inst { op, operands, results, line: self.line, location: None, promises };
        self.function.expressions.push(inst);
        value
    }

    /// The promises of the last instruction.
    pub(crate) fn promises(&mut self) -> &mut Promises {
        &mut self.function.insts.last_mut().expect("an instruction has been added").promises
    }

    pub(crate) fn value(&mut self, ty: Type, def: Def) -> Value {
        self.function.values.push(ValueData { ty, def });
        self.stamped(self.function.values.len() as u32 - 1)
    }

    /// The handle of the newest value.
    fn stamped(&mut self, index: u32) -> Value {
        Value(index, self.function.value_stamps.issue(index))
    }

    pub(super) fn set_params(&mut self, block: Block, types: impl Iterator<Item = Type>) {
        let params = Span::append(
            &mut self.function.values,
            types.map(|ty| ValueData { ty, def: Def::Param(block) }),
        );
        let stamps = &mut self.function.value_stamps;
        let params = (params.start..params.end).map(|index| Value(index, stamps.issue(index)));
        self.function.blocks[block.index()].params =
            Span::append(&mut self.function.operands, params);
    }

    /// Adds an instruction that has one result, of type `ty`.
    pub(super) fn compute(
        &mut self,
        op: Op,
        operands: impl IntoIterator<Item = Value>,
        ty: Type,
    ) -> Value {
        let result = self.push(op, operands, [ty]).result();
        self.stamped(result.0)
    }

    fn results_of(&mut self, inst: Inst) -> Values {
        Values(inst.results().map(|result| self.stamped(result.0)).collect())
    }

    pub(crate) fn push(
        &mut self,
        op: Op,
        operands: impl IntoIterator<Item = Value>,
        results: impl IntoIterator<Item = Type>,
    ) -> Inst {
        let function = &mut self.function;
        let def = Def::Result(function.insts.len() as u32);
        let inst = Inst {
            op,
            operands: Span::append(&mut function.operands, operands),
            results: Span::append(
                &mut function.values,
                results.into_iter().map(|ty| ValueData { ty, def }),
            ),
            line: self.line,
            location: self.location,
            promises: Promises::default(),
        };
        function.insts.push(inst);
        function.blocks[self.current.index()].insts.end = function.insts.len() as u32;
        inst
    }

    pub(crate) fn edges<'a>(
        &mut self,
        edges: impl IntoIterator<Item = (Block, &'a [Value])>,
    ) -> Span {
        let Function { operands, edges: pool, .. } = &mut self.function;
        let edge = |(target, args): (Block, &[Value])| Edge {
            target,
            args: Span::append(operands, args.iter().copied()),
        };
        Span::append(pool, edges.into_iter().map(edge))
    }

    /// The type of `value`. Any will do for another function's value, since the verifier refuses that.
    pub(crate) fn ty(&self, value: Value) -> Type {
        self.function.values.get(value.index()).map_or(Type::I64, |data| data.ty)
    }

    /// Whether `values` are this builder's and `are_valid` holds of them. If not, it notes `misuse`.
    pub(super) fn accepts(
        &mut self,
        values: &[Value],
        are_valid: impl FnOnce(&Self) -> bool,
        misuse: &'static str,
    ) -> bool {
        if !values.iter().all(|&value| self.function.has_value(value)) {
            self.misuse = Some("a value belongs to another function");
            return false;
        }
        let is_accepted = are_valid(self);
        if !is_accepted {
            self.misuse = Some(misuse);
        }
        is_accepted
    }

    /// Whether `values` have just these types.
    pub(crate) fn are_of_types(
        &self,
        values: &[Value],
        types: impl IntoIterator<Item = Type>,
    ) -> bool {
        values.iter().map(|&value| self.ty(value)).eq(types)
    }
}

/// The type of what `atomic` loads or stores.
pub(crate) fn value_type(atomic: Atomic) -> Type {
    match (atomic.is_float(), atomic.width.bits()) {
        (true, 32) => Type::F32,
        (true, _) => Type::F64,
        (false, bits) => Type::int(bits).expect("no width exceeds 128 bits"),
    }
}
