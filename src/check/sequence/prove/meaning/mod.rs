//! A specification of one operation, as formulas of its arguments and of what the operation finds.
//!
//! `undef` counts as zero. That is one of the things that it may be, so a proof stays sound.

mod operation;
mod pure;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub(super) use operation::Request;
use pure::Datum;

use super::term::{MAX_DEPTH, Term};
use crate::atomic::Atomic;
use crate::check::sequence::Subject;
use crate::check::sequence::origin::{Base, Origins};
use crate::check::sequence::spec::MAX_STEPS;
use crate::ir::function::{Def, Function, Inst};
use crate::ir::legalize::pass::{self, Target};
use crate::ir::{Block, Interpreter, Op, Value, value_type};
use crate::semantics::Domain;

const MAX_PATHS: usize = 256;
/// The entries of a constant table that is read at a computed index.
const MAX_TABLE: u64 = 512;
/// Where the first stack slot is taken to be. Each has 4 GiB to itself.
const SLOTS: u64 = 0x5000_0000_0000;

pub(super) struct Meaning {
    pub(super) is_defined: Term,
    /// Whether the call comes to the operation.
    pub(super) reaches: Term,
    /// `None` if no call does.
    pub(super) request: Option<Request>,
    pub(super) has_stored: Term,
    pub(super) results: Vec<Datum>,
}

/// With `fails`, a compare-exchange fails whatever it finds.
pub(super) fn of(
    subject: &Subject<'_>,
    interpreter: &Interpreter<'_>,
    arguments: &[Term],
    old: &Term,
    fails: bool,
) -> Result<Meaning, String> {
    let function = &*pass::run(subject.spec.function, Target::Interpreter)
        .map_err(|error| String::from(error.message()))?;
    let results = function
        .signature
        .results
        .iter()
        .map(|result| Datum::known(Term::number(result.ty.bits(), 0)));
    let no = Term::truth(false);
    let meaning = Meaning {
        is_defined: no.clone(),
        reaches: no.clone(),
        request: None,
        has_stored: no,
        results: results.collect(),
    };
    let mut evaluator = Evaluator {
        subject,
        interpreter,
        function,
        old,
        fails,
        meaning,
        pending: Vec::new(),
        steps: 0,
    };
    let mut first = Path {
        block: Block::ENTRY,
        holds: Term::truth(true),
        values: BTreeMap::new(),
        slots: BTreeMap::new(),
    };
    for (param, argument) in function.params(Block::ENTRY).iter().zip(arguments) {
        first.values.insert(param.0, Datum::known(argument.clone()));
    }
    function.expressions.iter().try_for_each(|inst| evaluator.step(&mut first, inst))?;
    evaluator.pending.push(first);
    while let Some(mut path) = evaluator.pending.pop() {
        function
            .insts_of(path.block)
            .iter()
            .try_for_each(|inst| evaluator.step(&mut path, inst))?;
    }
    Ok(evaluator.meaning)
}

#[derive(Clone)]
struct Path {
    block: Block,
    /// That the call takes this path, and has done nothing undefined so far.
    holds: Term,
    /// By the number of the value.
    values: BTreeMap<u32, Datum>,
    /// The bytes of the stack slots, by their addresses.
    slots: BTreeMap<u64, Term>,
}

impl Path {
    fn assume(&mut self, fact: &Term) {
        self.holds = self.holds.both(fact);
    }
}

struct Evaluator<'a> {
    subject: &'a Subject<'a>,
    interpreter: &'a Interpreter<'a>,
    function: &'a Function,
    old: &'a Term,
    fails: bool,
    /// The meaning of the paths that have been followed so far.
    meaning: Meaning,
    pending: Vec<Path>,
    steps: u64,
}

impl Evaluator<'_> {
    fn datum(&self, path: &Path, value: Value) -> Datum {
        let bits = match self.function.def(value) {
            Def::Global(global, offset) => {
                self.interpreter.address_of(global).wrapping_add_signed(offset).into()
            }
            Def::Slot(slot, offset) => {
                (SLOTS + (u64::from(slot) << 32)).wrapping_add_signed(offset).into()
            }
            _ if let Some(bits) = self.function.constant(value) => bits,
            _ => return path.values[&value.0].clone(),
        };
        Datum::known(Term::number(self.function.ty(value).bits(), bits))
    }

    /// A value that the call is undefined without.
    fn needed(&self, path: &mut Path, value: Value) -> Term {
        let Datum { bits, is_poison } = self.datum(path, value);
        path.assume(&is_poison.not());
        bits
    }

    fn step(&mut self, path: &mut Path, inst: &Inst) -> Result<(), String> {
        self.steps += 1;
        if self.steps > MAX_STEPS
            || self.pending.len() > MAX_PATHS
            || path.holds.depth() > MAX_DEPTH
        {
            return Err("the specification has too many paths, or a loop whose length depends on its inputs".into());
        }
        let function = self.function;
        let operands = function.list(inst.operands);
        match inst.op {
            Op::Jump(edges) => self.follow(path, edges.start, &Term::truth(true)),
            Op::Branch(edges) => {
                let holds = self.needed(path, operands[0]).is_nonzero();
                self.follow(path, edges.start, &holds);
                self.follow(path, edges.start + 1, &holds.not());
            }
            Op::Switch(edges) => {
                let value = self.needed(path, operands[0]);
                let cases = Vec::from_iter(
                    operands[1..].iter().map(|&case| value.is(&self.datum(path, case).bits)),
                );
                self.follow(path, edges.start, &Term::any(cases.iter().cloned()).not());
                (edges.start + 1..)
                    .zip(&cases)
                    .for_each(|(edge, holds)| self.follow(path, edge, holds));
            }
            Op::Return => {
                let returned =
                    Vec::from_iter(operands.iter().map(|&value| self.datum(path, value)));
                self.meaning.is_defined = self.meaning.is_defined.either(&path.holds);
                for (result, returned) in self.meaning.results.iter_mut().zip(returned) {
                    *result = Datum::choice(&path.holds, &returned, result);
                }
            }
            Op::Trap | Op::Unreachable => path.holds = Term::truth(false),
            Op::InRange(index) => {
                let Datum { bits, is_poison } = self.datum(path, operands[0]);
                path.assume(
                    &is_poison.either(&pure::is_in(&function.ranges[index as usize], &bits)),
                );
            }
            Op::Atomic(atomic) => self.operate(path, inst, atomic, operands),
            Op::Load(access) => {
                let loaded =
                    self.load(path, operands[0], function.ty(inst.result()).bytes(), access.align)?;
                path.values.insert(
                    inst.result().0,
                    Datum::known(loaded.slice(0, function.ty(inst.result()).bits())),
                );
            }
            Op::Store(_) => {
                let address =
                    self.datum(path, operands[0]).bits.value().ok_or(COMPUTED_SLOT)? as u64;
                let bytes = function.ty(operands[1]).bytes();
                let stored = self.datum(path, operands[1]).bits.resized(8 * bytes, false);
                path.slots
                    .extend((0..bytes).map(|byte| {
                        (address.wrapping_add(byte.into()), stored.slice(8 * byte, 8))
                    }));
            }
            _ => {
                let data = Vec::from_iter(operands.iter().map(|&value| self.datum(path, value)));
                let computed = pure::compute(inst, function.ty(inst.result()), &data)
                    .filter(|it| it.0.bits.depth() < MAX_DEPTH);
                let (mut result, is_defined) = computed.ok_or_else(|| {
                    format!("line {} of the specification has no symbolic meaning", inst.line)
                })?;
                path.assume(&is_defined);
                // `freeze` would stop poison, and has left no instruction to do that.
                if function.has_freeze {
                    result.is_poison = Term::truth(false);
                }
                path.values.insert(inst.result().0, result);
            }
        }
        Ok(())
    }

    fn follow(&mut self, path: &Path, edge: u32, condition: &Term) {
        let edge = self.function.edges[edge as usize];
        let mut next = Path { block: edge.target, ..path.clone() };
        next.assume(condition);
        for (param, &value) in
            self.function.params(edge.target).iter().zip(self.function.list(edge.args))
        {
            next.values.insert(param.0, self.datum(path, value));
        }
        if next.holds.value() != Some(0) {
            self.pending.push(next);
        }
    }

    fn operate(&mut self, path: &mut Path, inst: &Inst, atomic: Atomic, operands: &[Value]) {
        let operands = Vec::from_iter(operands.iter().map(|&value| self.needed(path, value)));
        let request = Request::new(atomic, &operands, value_type(atomic).bits());
        let has_stored = request.stores(self.old).both(&Term::truth(!self.fails));
        for (result, bits) in inst.results().zip([self.old.clone(), has_stored.to_number(1)]) {
            path.values.insert(result.0, Datum::known(bits));
        }
        let meaning = &mut self.meaning;
        meaning.reaches = meaning.reaches.either(&path.holds);
        meaning.has_stored = meaning.has_stored.either(&path.holds.both(&has_stored));
        meaning.request = Some(match &meaning.request {
            Some(other) => Request::choice(&path.holds, &request, other),
            None => request,
        });
    }

    /// From a stack slot or a constant, which are all that such a specification may load from.
    fn load(
        &self,
        path: &mut Path,
        pointer: Value,
        bytes: u32,
        align: u32,
    ) -> Result<Term, String> {
        let address = self.needed(path, pointer);
        let constant_at = |address| {
            let bytes = self.interpreter.read(address, bytes as usize).ok()?;
            Some(Term::joined(bytes.iter().map(|&byte| Term::number(8, byte.into()))))
        };
        if let Some(start) = address.value().map(|address| address as u64) {
            let byte = |offset: u32| {
                path.slots
                    .get(&start.wrapping_add(offset.into()))
                    .cloned()
                    .unwrap_or(Term::number(8, 0))
            };
            return Ok(constant_at(start).unwrap_or_else(|| Term::joined((0..bytes).map(byte))));
        }
        let [Base::Global(table)] = Origins::new(self.function).follow(pointer)[..] else {
            return Err(COMPUTED_SLOT.into());
        };
        let start = self.interpreter.address_of(table);
        let size = self
            .subject
            .module
            .data(table)
            .size()
            .filter(|size| size / u64::from(align) <= MAX_TABLE);
        let size = size.ok_or("the specification reads too large a table")?;
        let addresses =
            (start.next_multiple_of(align.into())..start + size).step_by(align as usize);
        let mut loaded = Term::number(8 * bytes, 0);
        let mut is_inside = Term::truth(false);
        for (at, entry) in addresses.filter_map(|at| Some((at, constant_at(at)?))) {
            let is_here = address.is(&Term::constant(at));
            loaded = is_here.choice(&entry, &loaded);
            is_inside = is_inside.either(&is_here);
        }
        path.assume(&is_inside);
        Ok(loaded)
    }
}

const COMPUTED_SLOT: &str = "the specification accesses its frame at a computed address";
