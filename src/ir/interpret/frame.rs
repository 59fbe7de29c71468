//! One call of a function, step by step.

use alloc::vec::Vec;

use smallvec::{SmallVec, smallvec};

use super::{AtomicHook, Contents, Datum, Interpreter, Request, integer, numeric, open};
use crate::atomic::{Atomic, AtomicKind};
use crate::error::{Result, error};
use crate::ir::function::{Def, Function, Inst, ValueData};
use crate::ir::legalize::pass::{self, Target};
use crate::ir::module::Body;
use crate::ir::{Block, FrameOp, Op, Signature, Value};
use crate::text::limits::MAX_DEPTH;

pub(super) struct Frame<'a, 'm> {
    interpreter: &'a mut Interpreter<'m>,
    function: &'a Function,
    atomic_hook: Option<&'a mut AtomicHook<'a>>,
    /// By value. `None` is poison.
    values: Vec<Option<u128>>,
    /// By value: its open bits.
    open: Vec<u128>,
    /// The addresses of the slots.
    slots: Vec<u64>,
}

enum Next {
    Inst,
    /// Holds the index of the edge.
    Edge(u32),
    Return(Contents),
}

impl<'a, 'm> Frame<'a, 'm> {
    pub(super) fn run(
        interpreter: &'a mut Interpreter<'m>,
        function: &'a Function,
        arguments: impl Iterator<Item = Option<Datum>>,
        atomic_hook: Option<&'a mut AtomicHook<'a>>,
    ) -> Result<Contents> {
        if interpreter.depth == MAX_DEPTH {
            return Err(error!(Limit, "interpreted calls nest at most {MAX_DEPTH} deep"));
        }
        interpreter.depth += 1;
        let mut frame = Self {
            interpreter,
            function,
            atomic_hook,
            values: Vec::new(),
            open: Vec::new(),
            slots: Vec::new(),
        };
        let results = frame.enter(arguments).and_then(|()| frame.blocks());
        // The slots go after an error too, since the interpreter may be used again.
        for &slot in &frame.slots {
            frame.interpreter.memory.unmap(slot);
        }
        frame.interpreter.depth -= 1;
        results
    }

    fn enter(&mut self, arguments: impl Iterator<Item = Option<Datum>>) -> Result<()> {
        let function = self.function;
        for slot in &function.slots {
            self.allocate(slot.size, slot.align)?;
        }
        let values = (0..function.values.len() as u32).map(|value| self.at_entry(Value::at(value)));
        self.values = values.collect();
        let open = |data: &ValueData| {
            if data.def == Def::Undefined { data.ty.truncate(u128::MAX) } else { 0 }
        };
        self.open = function.values.iter().map(open).collect();
        for inst in &function.expressions {
            self.values[inst.result().index()] =
                self.computed(inst, function.list(inst.operands))?;
        }
        let params = function.params(Block::ENTRY).iter().zip(&function.signature.params);
        for ((value, param), argument) in params.zip(arguments) {
            let is_aligned = |datum: &Datum| datum.bits.trailing_zeros() >= param.align_log2.into();
            self.set([*value].into_iter(), smallvec![argument.filter(is_aligned)]);
        }
        Ok(())
    }

    fn allocate(&mut self, size: u64, align: u32) -> Result<u64> {
        let start = self.interpreter.memory.reserve(size, align.into());
        self.interpreter.memory.map_open(start, size)?;
        self.slots.push(start);
        Ok(start)
    }

    /// What `Save` yields is opaque, and here the number of slots.
    fn frame_op(&mut self, op: FrameOp, operands: &[Value]) -> Result<u64> {
        match op {
            FrameOp::Allocate(align) => self.allocate(self.get(operands[0])? as u64, align),
            FrameOp::Save => Ok(self.slots.len() as u64),
            FrameOp::Restore => {
                let kept = (self.get(operands[0])? as usize).min(self.slots.len());
                self.slots.drain(kept..).for_each(|slot| self.interpreter.memory.unmap(slot));
                Ok(0)
            }
            _ => Err(error!(Unsupported, "the interpreter has no machine frame for {op:?}")),
        }
    }

    fn at_entry(&self, value: Value) -> Option<u128> {
        let (start, offset) = match self.function.def(value) {
            Def::Global(global, offset) => (self.interpreter.address_of(global), offset),
            Def::Slot(slot, offset) => (self.slots[slot as usize], offset),
            _ => return self.function.constant(value),
        };
        Some(start.wrapping_add_signed(offset).into())
    }

    fn blocks(&mut self) -> Result<Contents> {
        let function = self.function;
        let mut insts = function.insts_of(Block::ENTRY).iter();
        loop {
            let inst = insts.next().expect("a verified block ends in a branch or a return");
            match self.step(inst).map_err(|error| error.on_line(inst.line))? {
                Next::Inst => {}
                Next::Return(results) => return Ok(results),
                Next::Edge(edge) => {
                    let edge = function.edges[edge as usize];
                    let arguments = self.contents(function.list(edge.args));
                    self.set(function.params(edge.target).iter().copied(), arguments);
                    insts = function.insts_of(edge.target).iter();
                }
            }
        }
    }

    fn step(&mut self, inst: &Inst) -> Result<Next> {
        let left = self.interpreter.steps_left.checked_sub(1);
        self.interpreter.steps_left =
            left.ok_or_else(|| error!(Limit, "it takes too many steps"))?;
        let operands = self.function.list(inst.operands);
        match inst.op {
            // Nothing that the interpreter calls can throw.
            Op::Jump(edges) | Op::Invoke(edges) => Ok(Next::Edge(edges.start)),
            Op::Branch(edges) => {
                let holds = self.get(operands[0])? != 0;
                Ok(Next::Edge(if holds { edges.start } else { edges.start + 1 }))
            }
            Op::Switch(edges) => {
                let value = Some(self.get(operands[0])?);
                let case = operands[1..].iter().position(|case| self.values[case.index()] == value);
                Ok(Next::Edge(edges.start + case.map_or(0, |case| case as u32 + 1)))
            }
            Op::Return => Ok(Next::Return(self.contents(operands))),
            Op::Trap => Err(error!(Undefined, "it traps")),
            Op::Unreachable => Err(error!(Undefined, "it reaches `unreachable`")),
            _ => {
                let results = self.results(inst, operands)?;
                self.set(inst.results(), results);
                Ok(Next::Inst)
            }
        }
    }

    fn results(&mut self, inst: &Inst, operands: &[Value]) -> Result<Contents> {
        let function = self.function;
        match inst.op {
            Op::Load(access) => {
                let address = self.get(operands[0])?;
                let ty = function.ty(inst.result());
                Ok(smallvec![Some(
                    self.interpreter.memory.load(aligned(address, access.align)?, ty.bytes())?
                )])
            }
            Op::Store(access) => {
                let address = self.get(operands[0])?;
                let value = self.datum(operands[1]).unwrap_or(Datum::OPEN);
                let len = function.ty(operands[1]).bytes();
                self.interpreter.memory.store(aligned(address, access.align)?, len, value)?;
                Ok(Contents::new())
            }
            Op::Atomic(atomic) => self.atomic(atomic, inst, operands),
            Op::Machine(opcode) => {
                Err(error!(Unsupported, "the interpreter has no machine to run `{opcode}` on"))
            }
            Op::Assembly(_) => Err(error!(Unsupported, "the interpreter cannot run assembly")),
            Op::Frame(op) => self.frame_op(op, operands).map(|address| known(&[address.into()])),
            Op::Call(index, _) => self.call(&function.call_signatures[index as usize], operands),
            _ => {
                let data: SmallVec<[Datum; 3]> =
                    operands.iter().map(|&value| self.datum(value).unwrap_or_default()).collect();
                let open = open::of_result(inst.op, function.ty(operands[0]), &data);
                // A specification must allow every machine's choice. A plain run makes the host's.
                let is_specification = self.atomic_hook.is_some();
                let to = function.ty(inst.result());
                let chosen = |bits| {
                    if is_specification { open::of_float(inst.op, to, &data, bits) } else { 0 }
                };
                Ok(smallvec![
                    self.computed(inst, operands)?
                        .map(|bits| Datum { bits, open: open | chosen(bits) })
                ])
            }
        }
    }

    /// The result of an instruction that only computes. `None` is poison.
    fn computed(&self, inst: &Inst, operands: &[Value]) -> Result<Option<u128>> {
        let operand = |index: usize| self.values[operands[index].index()];
        let ty = self.function.ty(operands[0]);
        let promises = inst.promises;
        Ok(match (inst.op, operand(0)) {
            (_, None) => None,
            (Op::Binary(op), Some(a)) => match operand(1) {
                Some(b) if integer::division_faults(op, ty, a, b) => {
                    return Err(error!(Undefined, "a division is by zero, or overflows"));
                }
                b => b.and_then(|b| integer::binary(op, promises, ty, a, b)),
            },
            (Op::Compare(cond), Some(a)) => {
                operand(1).and_then(|b| integer::compare(cond, promises, ty, a, b))
            }
            (Op::Cast(cast), Some(a)) => {
                integer::cast(cast, promises, ty, self.function.ty(inst.result()), a)
            }
            (Op::Select, Some(condition)) => operand(if condition != 0 { 1 } else { 2 }),
            (op, _) => {
                let to = self.function.ty(inst.result());
                numeric::compute(op, ty, to, (0..operands.len()).map(operand))
            }
        })
    }

    fn atomic(&mut self, atomic: Atomic, inst: &Inst, operands: &[Value]) -> Result<Contents> {
        let request = Request::new(atomic, &self.all(operands)?);
        let (old, has_stored) = match (&mut self.atomic_hook, atomic.width()) {
            (Some(atomic_hook), _) => atomic_hook(request),
            (None, None) => (0, false),
            (None, Some(width)) => {
                let memory = &mut self.interpreter.memory;
                let len = width.bits() / 8;
                let align = inst.promises.alignment(len);
                let old = memory.load(aligned(request.address.into(), align)?, len)?;
                let new = request.stores(old.bits);
                if old.open != 0 && !matches!(atomic.kind, AtomicKind::Store) {
                    return Err(error!(
                        Undefined,
                        "an atomic operation reads what nothing has written"
                    ));
                }
                if let Some(new) = new {
                    memory.store(request.address, len, Datum::known(new))?;
                }
                (old.bits, new.is_some())
            }
        };
        Ok(known(&[old, has_stored.into()]))
    }

    fn call(&mut self, signature: &Signature, operands: &[Value]) -> Result<Contents> {
        let module = self.interpreter.module;
        let (name, callee) = match self.function.def(operands[0]) {
            Def::Runtime(name) => (name, module.find(name).map(|global| module.data(global))),
            _ => {
                let callee = self.interpreter.global_at(self.get(operands[0])? as u64);
                let callee =
                    callee.ok_or_else(|| error!(Undefined, "it calls what is no function"))?;
                (callee.name.as_str(), Some(callee))
            }
        };
        let Some(Body::Function(function)) = callee.map(|callee| &callee.body) else {
            let arguments = self.all(&operands[1..])?;
            return self.library_call(name, &arguments).map(|bits| known(&[bits]));
        };
        let function = &*pass::run(function, Target::Interpreter)?;
        if !signature.suits(&function.signature) {
            return Err(error!(Undefined, "it calls `{name}` with other types than its own"));
        }
        let arguments = self.contents(&operands[1..]).into_iter();
        Frame::run(self.interpreter, function, arguments, None)
            .map_err(|error| error.in_function(name))
    }

    /// Runs one of the functions of the runtime that `legalize` calls.
    fn library_call(&mut self, name: &str, arguments: &[u128]) -> Result<u128> {
        let memory = &mut self.interpreter.memory;
        match (name, arguments) {
            ("memcpy" | "memmove" | "memset", &[to, _, 0]) => Ok(to),
            ("memcpy" | "memmove", &[to, from, len]) => {
                memory.copy(to as u64, from as u64, len as usize)?;
                Ok(to)
            }
            ("memset", &[to, byte, len]) => {
                let [bytes, open] = memory.part_mut(to as u64, len as usize)?;
                bytes.fill(byte as u8);
                open.fill(0);
                Ok(to)
            }
            _ => numeric::exact_function(name, arguments).ok_or_else(|| {
                error!(Symbol, "it calls `{name}`, which the module does not define")
            }),
        }
    }

    fn datum(&self, value: Value) -> Option<Datum> {
        self.values[value.index()].map(|bits| Datum { bits, open: self.open[value.index()] })
    }

    /// The bits of a value, all of which must be defined.
    fn get(&self, value: Value) -> Result<u128> {
        let known = self.datum(value).filter(|datum| datum.open == 0).map(|datum| datum.bits);
        known.ok_or_else(|| error!(Undefined, "it depends on `poison` or `undef`"))
    }

    fn all(&self, values: &[Value]) -> Result<SmallVec<[u128; 3]>> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn contents(&self, values: &[Value]) -> Contents {
        values.iter().map(|&value| self.datum(value)).collect()
    }

    fn set(&mut self, values: impl Iterator<Item = Value>, contents: Contents) {
        for (value, datum) in values.zip(contents) {
            let ty = self.function.ty(value);
            self.values[value.index()] = datum.map(|datum| ty.truncate(datum.bits));
            self.open[value.index()] = datum.map_or(0, |datum| ty.truncate(datum.open));
        }
    }
}

fn known(values: &[u128]) -> Contents {
    values.iter().map(|&bits| Some(Datum::known(bits))).collect()
}

fn aligned(address: u128, align: u32) -> Result<u64> {
    if address.is_multiple_of(align.into()) {
        Ok(address as u64)
    } else {
        Err(error!(Undefined, "{address:#x} is not a multiple of {align}"))
    }
}
