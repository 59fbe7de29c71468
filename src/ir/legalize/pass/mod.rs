//! Rewrites a finished function so that it has only what one CPU's registers hold.
//!
//! Afterwards a vector has 128 or 256 bits, in lanes of 8 to 64. A longer one has been split, a shorter one
//! widened with lanes that mean nothing, and any other taken apart into scalars. A vector of `i1` has become
//! lanes of all ones or all zeros: comparisons yield such lanes, and `Select` takes them.
//!
//! Signatures have only what registers and the stack pass, by LLVM's rules.

mod bits;
mod convention;
mod convert;
mod elementwise;
mod memory;
mod shuffle;
mod split;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Parts;
use crate::error::{Result, error};
use crate::ir::cfg::Order;
use crate::ir::function::{BlockData, Edge, Function, Inst};
use crate::ir::{Block, Builder, Op, Signature, Span, Value};
use crate::isa::{Cpu, Feature};
use convention::Arrival;
use split::Split;

/// What a function is rewritten for.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Machine(Cpu),
    /// The interpreter has only scalars, and passes a vector as its lanes.
    Interpreter,
}

struct Rewriter<'f> {
    source: &'f Function,
    target: Target,
    /// The size of the largest vector register, or 0.
    register_bits: u32,
    /// It starts with all the values of `source`, so that constants and addresses carry over.
    builder: Builder,
    /// By scalar of `source`: the value that stands for it.
    scalars: Vec<Value>,
    vectors: HashMap<Value, Split>,
    /// Where the results go, if the caller has passed a place for them.
    result_address: Option<Value>,
    /// By the block that a call returns to through an `Invoke`: the results that it has yet to take.
    arrivals: HashMap<Block, Arrival<'f>>,
}

/// `function` itself if it needs no rewriting.
pub(crate) fn run(function: &Function, target: Target) -> Result<Cow<'_, Function>> {
    let mut signatures = function.call_signatures.iter().chain([&function.signature]);
    let is_legal = !function.values.iter().any(|value| value.ty.is_vector())
        && signatures.all(|signature| convention::is_legal(signature, target));
    if is_legal {
        return Ok(Cow::Borrowed(function));
    }
    let mut rewriter = Rewriter::new(function, target);
    rewriter.rewrite()?;
    Ok(Cow::Owned(rewriter.builder.function))
}

impl<'f> Rewriter<'f> {
    fn new(source: &'f Function, target: Target) -> Self {
        let mut builder = Builder::new(Signature::new());
        builder.function = source.clone();
        let function = &mut builder.function;
        function.insts.clear();
        function.operands.clear();
        function.edges.clear();
        function.picks.clear();
        function.call_signatures.clear();
        function.blocks.fill(BlockData::default());
        for inst in &mut function.expressions {
            let operands = source.list(inst.operands).iter().copied();
            inst.operands = Span::append(&mut function.operands, operands);
        }
        let register_bits = match target {
            Target::Machine(cpu) if cpu.has(Feature::Lasx) => 256,
            Target::Machine(cpu) if cpu.has(Feature::Lsx) => 128,
            _ => 0,
        };
        Self {
            source,
            target,
            register_bits,
            builder,
            scalars: (0..source.values.len() as u32).map(Value::at).collect(),
            vectors: HashMap::new(),
            result_address: None,
            arrivals: HashMap::new(),
        }
    }

    /// Blocks keep their numbers. Those that cannot be reached are left empty.
    fn rewrite(&mut self) -> Result<()> {
        let source = self.source;
        for block in Order::new(source).layout(source) {
            self.builder.switch_to(block);
            if block == Block::ENTRY {
                self.enter();
            } else {
                self.take_parameters(block);
            }
            if let Some(arrival) = self.arrivals.remove(&block) {
                self.arrive(arrival);
            }
            for (position, inst) in source.insts_of(block).iter().enumerate() {
                self.builder.line = inst.line;
                self.builder.location = inst.location;
                let next = source.insts_of(block).get(position + 1);
                self.inst(inst, next).map_err(|error| error.on_line(inst.line))?;
            }
        }
        Ok(())
    }

    fn take_parameters(&mut self, block: Block) {
        let params = self.source.params(block);
        let mut types = Vec::new();
        for &param in params {
            let ty = self.source.ty(param);
            let part = self.usual_part(ty);
            types.extend(core::iter::repeat_n(part, split::part_count(ty, part)));
        }
        self.builder.set_params(block, types.into_iter());
        let mut arrived = Parts::from_slice(self.builder.params(block)).into_iter();
        for &param in params {
            let ty = self.source.ty(param);
            let count = split::part_count(ty, self.usual_part(ty));
            self.define_parts(param, arrived.by_ref().take(count).collect());
        }
    }

    fn inst(&mut self, inst: &'f Inst, next: Option<&Inst>) -> Result<()> {
        let source = self.source;
        let operands = source.list(inst.operands);
        let has_vector = operands
            .iter()
            .copied()
            .chain(inst.results())
            .any(|value| source.ty(value).is_vector());
        match inst.op {
            Op::Call(signature, kind) => self.call(inst, signature, kind, next)?,
            Op::Return => self.ret(operands),
            op if op.edges().is_some() => self.terminator(inst),
            _ if !has_vector => self.copy(inst, inst.op),
            Op::Machine(_) | Op::Assembly(_) => {
                self.check_registers(inst)?;
                self.copy(inst, inst.op);
            }
            Op::Store(access) => {
                let vector = self.split(operands[1]);
                self.store(self.scalar(operands[0]), &vector, access);
            }
            _ => {
                let result = self.vector_op(inst, operands);
                self.define_parts(inst.result(), result);
            }
        }
        Ok(())
    }

    /// Adds an instruction whose every operand and result is one part.
    fn copy(&mut self, inst: &Inst, op: Op) {
        let source = self.source;
        let operands: Parts = source
            .list(inst.operands)
            .iter()
            .map(|&operand| self.usual_parts(operand)[0])
            .collect();
        let copy = self.builder.push(op, operands, inst.results().map(|result| source.ty(result)));
        *self.builder.promises() = inst.promises;
        for (result, new) in inst.results().zip(copy.results()) {
            self.define_parts(result, Parts::from_slice(&[new]));
        }
    }

    /// Refuses a particular instruction, or assembly, whose vectors are not registers of this CPU.
    fn check_registers(&self, inst: &Inst) -> Result<()> {
        let Target::Machine(cpu) = self.target else {
            return Err(error!(Unsupported, "the interpreter has no vector registers"));
        };
        if let Op::Machine(opcode) = inst.op {
            opcode.require(cpu)?;
        }
        let values = self.source.list(inst.operands).iter().copied().chain(inst.results());
        match values.map(|value| self.source.ty(value)).find(|&ty| self.usual_part(ty) != ty) {
            Some(ty) => Err(error!(MissingFeature, "no register of this CPU holds `{ty}`")),
            None => Ok(()),
        }
    }

    fn terminator(&mut self, inst: &Inst) {
        let source = self.source;
        let mut edges = Vec::new();
        for edge in &source.edges[inst.op.edges().unwrap_or_default().range()] {
            let arguments = source.list(edge.args).iter();
            let parts: Parts = arguments.flat_map(|&argument| self.usual_parts(argument)).collect();
            let args = Span::append(&mut self.builder.function.operands, parts);
            edges.push(Edge { target: edge.target, args });
        }
        let edges = Span::append(&mut self.builder.function.edges, edges);
        let op = match inst.op {
            Op::Jump(_) => Op::Jump(edges),
            Op::Branch(_) => Op::Branch(edges),
            Op::Switch(_) => Op::Switch(edges),
            Op::Invoke(_) => Op::Invoke(edges),
            Op::AssemblyGoto(_) => Op::AssemblyGoto(edges),
            other => other,
        };
        self.copy(inst, op);
    }
}
