//! One call of a function, step by step.

mod access;
mod call;

use alloc::vec::Vec;

use smallvec::{SmallVec, smallvec};

use super::{Contents, Datum, Interpreter, Outside, integer, numeric, open};
use crate::error::{ErrorKind, Result, error};
use crate::ir::function::{Def, Function, Inst, ValueData};
use crate::ir::{Block, FrameOp, Op, Value};
use crate::isa::{Gpr, Opcode};
use crate::text::limits::MAX_DEPTH;

/// After so many jumps, and after each doubling of that, the state is noted to see whether it comes back.
const FIRST_MILESTONE: u64 = 16;

pub(super) struct Frame<'a, 'm, 'o> {
    interpreter: &'a mut Interpreter<'m>,
    function: &'a Function,
    /// Set while a specification runs.
    outside: Option<&'a mut (dyn Outside + 'o)>,
    /// By value. `None` is poison.
    values: Vec<Option<u128>>,
    /// By value: its open bits.
    open: Vec<u128>,
    /// The addresses of the slots.
    slots: Vec<u64>,
}

/// All that the rest of a call depends on.
struct Milestone {
    block: Block,
    version: u64,
    values: Vec<Option<u128>>,
    slots: Vec<u8>,
}

enum Next {
    Inst,
    /// Holds the index of the edge.
    Edge(u32),
    Return(Contents),
}

impl<'a, 'm, 'o> Frame<'a, 'm, 'o> {
    pub(super) fn run(
        interpreter: &'a mut Interpreter<'m>,
        function: &'a Function,
        arguments: impl Iterator<Item = Option<Datum>>,
        outside: Option<&'a mut (dyn Outside + 'o)>,
    ) -> Result<Contents> {
        if interpreter.depth == MAX_DEPTH {
            return Err(error!(Limit, "interpreted calls nest at most {MAX_DEPTH} deep"));
        }
        interpreter.depth += 1;
        let mut frame = Self {
            interpreter,
            function,
            outside,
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
        self.interpreter.memory.map_slot(start, size)?;
        self.slots.push(start);
        Ok(start)
    }

    /// The result of `op`. That of `Save` is opaque, so the number of slots can serve as it.
    fn frame_op(&mut self, op: FrameOp, operands: &[Value]) -> Result<u64> {
        match op {
            FrameOp::Allocate(align) => self.allocate(self.get(operands[0])? as u64, align),
            FrameOp::Save => Ok(self.slots.len() as u64),
            FrameOp::Restore => {
                let kept = (self.get(operands[0])? as usize).min(self.slots.len());
                self.slots.drain(kept..).for_each(|slot| self.interpreter.memory.unmap(slot));
                Ok(0)
            }
            FrameOp::Read(Gpr::TP) if let Some(outside) = &self.outside => {
                Ok(outside.thread_pointer())
            }
            FrameOp::VariadicArguments => Err(error!(
                Unsupported,
                "it reads variadic arguments, which the interpreter cannot"
            )),
            _ => Err(error!(Unsupported, "the interpreter has no machine frame for {op:?}")),
        }
    }

    fn at_entry(&self, value: Value) -> Option<u128> {
        let (start, offset) = match self.function.def(value) {
            Def::Global(global, offset) => {
                let is_thread_local =
                    self.interpreter.module.data(global).linkage.tls_model.is_some();
                let base = match &self.outside {
                    Some(outside) if is_thread_local => outside.thread_pointer(),
                    _ => 0,
                };
                (base.wrapping_add(self.interpreter.address_of(global)), offset)
            }
            Def::Slot(slot, offset) => (self.slots[slot as usize], offset),
            _ => return self.function.constant(value),
        };
        Some(start.wrapping_add_signed(offset).into())
    }

    fn blocks(&mut self) -> Result<Contents> {
        let function = self.function;
        let mut insts = function.insts_of(Block::ENTRY).iter();
        let mut jumps = 0_u64;
        let mut milestone = None;
        loop {
            let inst = insts.next().expect("a verified block ends in a branch or a return");
            let next = self.step(inst).map_err(|error| {
                // A call that never returns, such as a panic, is to a specification what a trap is.
                let is_dead_end =
                    matches!(insts.as_slice().last(), Some(Inst { op: Op::Unreachable, .. }));
                if is_dead_end && self.outside.is_some() && error.kind() == ErrorKind::Symbol {
                    return error!(Undefined, "it calls what never returns");
                }
                error.on_line(inst.line)
            });
            match next? {
                Next::Inst => {}
                Next::Return(results) => return Ok(results),
                Next::Edge(edge) => {
                    let edge = function.edges[edge as usize];
                    let arguments = self.contents(function.list(edge.args));
                    self.set(function.params(edge.target).iter().copied(), arguments);
                    insts = function.insts_of(edge.target).iter();
                    jumps += 1;
                    if jumps >= FIRST_MILESTONE {
                        self.watch_for_cycle(edge.target, jumps, &mut milestone)?;
                    }
                }
            }
        }
    }

    /// Ends a specification that is sure to go round for ever. This is Brent's way to find a cycle.
    fn watch_for_cycle(
        &mut self,
        block: Block,
        jumps: u64,
        last: &mut Option<Milestone>,
    ) -> Result<()> {
        let Some(outside) = &mut self.outside else { return Ok(()) };
        let version = outside.version();
        let memory = &self.interpreter.memory;
        if let Some(last) = last
            && last.block == block
            && last.version == version
            && last.values == self.values
            && last.slots == memory.slots()
        {
            outside.note_endless();
            return Err(error!(Limit, "it never ends"));
        }
        if jumps.is_power_of_two() {
            *last = Some(Milestone {
                block,
                version,
                values: self.values.clone(),
                slots: memory.slots(),
            });
        }
        Ok(())
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        let left = self.interpreter.steps_left.checked_sub(steps);
        self.interpreter.steps_left =
            left.ok_or_else(|| error!(Limit, "it takes too many steps"))?;
        Ok(())
    }

    fn step(&mut self, inst: &Inst) -> Result<Next> {
        self.spend(1)?;
        let operands = self.function.list(inst.operands);
        match inst.op {
            // Nothing that the interpreter calls can throw, and the only assembly that it runs is blank.
            Op::Jump(edges) | Op::Invoke(edges) | Op::AssemblyGoto(edges) => {
                Ok(Next::Edge(edges.start))
            }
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
                let address = access::aligned(self.get(operands[0])?, access.align)?;
                let ty = function.ty(inst.result());
                let loaded = self.load(address, ty.bytes(), access)?;
                // Only a store of the same type may have written an `i1`, and that has left zeros above it.
                let defined = loaded.bits & !loaded.open;
                if self.outside.is_some() && defined != ty.truncate(defined) {
                    return Err(error!(Undefined, "{:#x} is no {ty}", loaded.bits));
                }
                Ok(smallvec![Some(loaded)])
            }
            Op::Store(access) => {
                let address = access::aligned(self.get(operands[0])?, access.align)?;
                let value = self.datum(operands[1]).unwrap_or(Datum::OPEN);
                self.store(address, function.ty(operands[1]).bytes(), value, access)?;
                Ok(Contents::new())
            }
            Op::InRange(index) => {
                let ranges = &function.ranges[index as usize];
                let ty = function.ty(operands[0]);
                match self.get(operands[0]) {
                    Ok(value) if !integer::is_in(ranges, ty, value) => {
                        Err(error!(Undefined, "{value:#x} is outside its `range`"))
                    }
                    _ => Ok(Contents::new()),
                }
            }
            // Spin loops have these two, as a pause and as a barrier to the compiler.
            Op::Machine(Opcode::IBAR) if self.outside.is_some() => Ok(Contents::new()),
            Op::Assembly(index)
                if self.outside.is_some()
                    && inst.results().len() == 0
                    && function.assemblies[index as usize].is_blank() =>
            {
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
                let is_specification = self.outside.is_some();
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
