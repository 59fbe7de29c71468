//! Turns a function, with all that it calls, into one graph.
//!
//! Each op has an entry and an exit node, and TensorFlow's dependencies run between those. Effects and
//! checks lie between the two. Arithmetic hangs on its data alone, since nothing can see when it runs.
//!
//! Ops are expanded after those that they depend on. So an effect can precede an op only if its node has
//! a lower number than the op's entry.

mod arithmetic;
mod block;
mod conflicts;
mod control;
mod device;
mod entry;
mod executor;
mod external;
mod memory;
mod pure;
mod resource;
mod slice;
mod tensor;
mod value;
mod variable;

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::Options;
use super::header::Header;
use super::ops::OpKind;
use super::syntax::{File, Function, Op};
use super::types::Dtype;
use crate::error::{Error, Result, error};
use crate::ir::{self, Builder, Effect, Graph, Span, Type, Value};
use crate::text::{self, limits};
use conflicts::Access;
use tensor::Tensor;
use value::{Item, Origin, Val};

/// The limit on the nodes, the values and the other work of expanding all the functions of a module.
const MAX_SIZE: usize = 1 << (22 - limits::FUZZING_DISCOUNT);

/// The limit on the instructions of all the graphs of a module. Where thousands of values are live, each
/// costs the code generator over a kilobyte and some twenty microseconds.
const MAX_INSTRUCTIONS: usize = 1 << (18 - limits::FUZZING_DISCOUNT);

/// Every access has a copy of its op's name, so that is cut after so many bytes.
const MAX_TITLE: usize = 256;

/// Reading so many bytes of a name, or looking through so many attributes, is one unit of work.
const READ_PER_UNIT: usize = 16;

/// What the functions of a module share.
pub(super) struct Unit<'a> {
    file: &'a File<'a>,
    options: &'a Options,
    pub(super) module: ir::Module,
    pub(super) header: Header,
    pub(super) warnings: Vec<Error>,
    /// The places of the ops that have a warning. One op may be inlined many times.
    warned: HashSet<u32>,
    symbols: variable::Symbols,
    /// What earlier expansions have used of `MAX_SIZE`.
    size: usize,
    /// The instructions of the functions that are defined.
    instructions: usize,
}

struct Expander<'u, 'a> {
    unit: &'u mut Unit<'a>,
    file: &'a File<'a>,
    graph: Graph,
    variables: variable::Variables,
    snapshots: Vec<resource::Snapshot>,
    /// What the ops so far do to variables, in order.
    accesses: Vec<Access>,
    /// The node that the current op has come to.
    last: Effect,
    op: Option<&'a Op>,
    /// The `name` of the current op, or of the nearest around it that has one.
    name: Option<Rc<str>>,
    /// What the current op's results follow from, so far.
    origin: Origin,
    /// How many effects and checks `step` has added so far.
    steps: u32,
    depth: u32,
    /// The work that makes no node or value.
    work: usize,
    /// Whether the expansion has failed for an op that we lack.
    lacks_op: bool,
}

/// The values of one call of a function.
struct Frame<'a> {
    function: &'a Function,
    values: Vec<Option<Val>>,
}

/// An op that has been expanded.
struct Expanded {
    entry: Effect,
    exit: Effect,
    /// Its part of `Expander::accesses`.
    accesses: core::ops::Range<usize>,
    /// Whether it has an effect, or can fail.
    is_observable: bool,
}

/// TensorFlow's status codes.
#[derive(Clone, Copy)]
enum Status {
    InvalidArgument = 3,
    OutOfRange = 11,
}

impl<'a> Expander<'_, 'a> {
    /// Expands an op after `start`, and defines its results.
    fn op(&mut self, frame: &mut Frame<'a>, index: u32, start: Effect) -> Result<Expanded> {
        let op = &self.file.ops[index as usize];
        let outer_op = self.op.replace(op);
        let outer_name = self.name.clone();
        let outer_line = core::mem::replace(&mut self.graph.builder.line, op.line);
        let outer_origin = core::mem::take(&mut self.origin);

        self.work += op.operands.len() + op.attributes.len() / READ_PER_UNIT;
        if let Ok(Some(name)) = self.file.string(op.attributes, "name") {
            self.work += name.len() / READ_PER_UNIT;
            self.name = Some(name[..name.floor_char_boundary(MAX_TITLE)].into());
        }
        let expanded = self.placed_op(frame, op, start);
        self.op = outer_op;
        self.name = outer_name;
        self.graph.builder.line = outer_line;
        self.origin = outer_origin;
        expanded.map_err(|error| error.at(op.name.range()).in_function(&frame.function.name))
    }

    /// Expands the current op between an entry node of its own and its exit.
    fn placed_op(&mut self, frame: &mut Frame<'a>, op: &'a Op, start: Effect) -> Result<Expanded> {
        self.check_size()?;
        let operands = frame.get(self.file, op.operands)?;
        let steps = self.steps;
        let first_access = self.accesses.len();
        let entry = self.graph.join();
        for earlier in operands.iter().filter_map(|operand| operand.origin.node).chain([start]) {
            self.graph.must_precede(earlier, entry);
        }
        for operand in &operands {
            self.origin.absorb(&operand.origin);
        }
        self.last = entry;
        let mut results = self.results(frame, op, &operands)?;
        let is_observable = self.steps != steps || self.accesses.len() != first_access;
        for result in &mut results {
            result.origin.node = Some(self.last);
            if is_observable {
                result.origin.since = result.origin.since.max(self.last.0);
            }
        }
        self.check_results(op, &results)?;
        frame.set(op.results, results);
        Ok(Expanded {
            entry,
            exit: self.last,
            accesses: first_access..self.accesses.len(),
            is_observable,
        })
    }

    fn results(&mut self, frame: &mut Frame<'a>, op: &'a Op, operands: &[Val]) -> Result<Vec<Val>> {
        if self.unit.options.externals.iter().any(|name| name.as_bytes() == self.file.text(op.name))
        {
            return self.external(op, operands).map(|items| self.made(items));
        }
        match op.kind {
            OpKind::Identity => Ok(operands.into()),
            OpKind::Call => {
                self.call(&self.file.symbol(op.attributes, &["f", "callee", "func", ""])?, operands)
            }
            OpKind::If | OpKind::IfRegion => self.choice(frame, op, operands),
            OpKind::While | OpKind::WhileRegion => self.repetition(frame, op, operands),
            OpKind::Graph => self.executor_graph(frame, op),
            OpKind::Island | OpKind::Wrapper => {
                let mut results = self.block(frame, only_region(op)?, &[])?;
                if op.kind == OpKind::Island {
                    results.push(Val::token());
                }
                Ok(results)
            }
            OpKind::Parallel => self.parallel_execute(frame, op),
            OpKind::Replicate => self.replicate(frame, op, operands),
            _ => self.primitive(op, operands).map(|item| self.made(item)),
        }
    }

    /// Expands an op that has no region, calls nothing, and has at most one result.
    fn primitive(&mut self, op: &'a Op, operands: &[Val]) -> Result<Option<Item>> {
        let tensor = match op.kind {
            OpKind::NoOp => return Ok(None),
            OpKind::Trigger => return Ok(Some(Item::Token)),
            OpKind::VarHandle => return self.var_handle(op).map(Some),
            OpKind::Cast => return self.cast(op, exactly(operands)?).map(Some),
            OpKind::Read => return self.read(op, exactly(operands)?).map(Some),
            OpKind::Assign(update) => {
                self.assign(update, exactly(operands)?)?;
                return Ok(None);
            }
            OpKind::SliceAssign => {
                self.slice_assign(op, exactly(operands)?)?;
                return Ok(None);
            }
            OpKind::Scatter(update) => {
                self.scatter(update, exactly(operands)?)?;
                return Ok(None);
            }
            OpKind::Gather => self.gather(op, exactly(operands)?),
            OpKind::CountUpTo => self.count_up_to(op, exactly(operands)?),
            OpKind::IsInitialized => self.is_initialized(exactly(operands)?),
            OpKind::ToBool => {
                let [operand] = exactly(operands)?;
                Ok(Tensor::new(Dtype::BOOL, &[], [self.truth(operand)?]))
            }
            OpKind::Const => self.constant(op),
            OpKind::Unary(unary) => self.unary(unary, exactly(operands)?),
            OpKind::Binary(binary) => self.binary(binary, exactly(operands)?),
            OpKind::Select => self.select(exactly(operands)?),
            OpKind::Pack => self.pack(op, operands),
            OpKind::Reshape => self.reshape(exactly(operands)?),
            OpKind::StridedSlice => self.strided_slice(op, exactly(operands)?),
            _ => Err(self.lacking_op()),
        };
        tensor.map(|tensor| Some(Item::Tensor(tensor)))
    }

    fn lacking_op(&mut self) -> Error {
        self.lacks_op = true;
        let name = self.op_name();
        error!(Unsupported, "the op `{name}` is not supported")
            .with_help(alloc::format!("`--extern {name}` makes it a call of a C function"))
    }

    /// Makes results of the current op.
    fn made(&self, items: impl IntoIterator<Item = Item>) -> Vec<Val> {
        items.into_iter().map(|item| Val { item, origin: self.origin.clone() }).collect()
    }

    fn size(&self) -> usize {
        self.graph.nodes.len() + self.graph.builder.function.values.len() + self.work
    }

    fn check_size(&self) -> Result<()> {
        let excess = if self.unit.instructions + self.graph.builder.function.insts.len()
            > MAX_INSTRUCTIONS
        {
            error!(Limit, "the module expands to over {MAX_INSTRUCTIONS} instructions")
        } else if self.unit.size + self.size() > MAX_SIZE {
            error!(Limit, "the module expands to over {MAX_SIZE} nodes and values")
        } else {
            return Ok(());
        };
        Err(excess.with_help("each call is inlined, and each op is repeated for every element"))
    }

    fn deeper<T>(&mut self, expand: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::MAX_DEPTH {
            return Err(error!(
                Limit,
                "calls and regions nest over {} deep, or a function calls itself",
                limits::MAX_DEPTH
            ));
        }
        self.depth += 1;
        let expanded = expand(self)?;
        self.depth -= 1;
        Ok(expanded)
    }

    fn op_name(&self) -> String {
        self.op.map_or_else(String::new, |op| text::excerpt(self.file.text(op.name)))
    }

    /// What explanations call the current op: its `name`, that of an op around it, or else its kind.
    fn title(&self) -> String {
        self.name.as_deref().map_or_else(|| self.op_name(), String::from)
    }

    /// Makes `node` the next step of the current op.
    fn step(&mut self, node: Effect) {
        self.graph.must_precede(self.last, node);
        self.last = node;
        self.steps += 1;
    }

    /// Runs `each` from the same node for every item, and goes on when all are done.
    fn side_by_side<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut each: impl FnMut(&mut Self, I) -> Result<T>,
    ) -> Result<Vec<T>> {
        let start = self.last;
        let mut ends = smallvec::SmallVec::<[Effect; 1]>::new();
        let mut outcomes = Vec::new();
        for item in items {
            self.last = start;
            outcomes.push(each(self, item)?);
            ends.push(self.last);
        }
        self.go_on_after(&ends);
        Ok(outcomes)
    }

    /// Makes the next step of the current op follow all of `ends`.
    fn go_on_after(&mut self, ends: &[Effect]) {
        match *ends {
            [] => {}
            [only] => self.last = only,
            _ => {
                self.last = self.graph.join();
                ends.iter().for_each(|&end| self.graph.must_precede(end, self.last));
            }
        }
    }

    fn compute<T>(&mut self, build: impl FnOnce(&mut Builder) -> T) -> T {
        self.graph.compute(build)
    }

    /// Makes a node for each item. Each is placed only when it is needed, so the elements of a large
    /// tensor are not all in registers at once.
    fn compute_each<I>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        build: impl Fn(&mut Builder, I) -> Value,
    ) -> Vec<Value> {
        items.into_iter().map(|item| self.compute(|b| build(b, item))).collect()
    }

    fn fail_if(&mut self, has_failed: Value, status: Status) {
        if self.graph.builder.function.constant(has_failed) != Some(0) {
            let status = self.graph.builder.constant(Type::I32, status as i128);
            let check = self.graph.fail_if(has_failed, status);
            self.step(check);
        }
    }

    fn warn(&mut self, op: &Op, warning: Error) {
        if self.unit.warned.insert(op.name.start) {
            self.unit.warnings.push(warning.at(op.name.range()).on_line(op.line));
        }
    }
}

impl Frame<'_> {
    /// The values of some uses.
    fn get(&self, file: &File<'_>, uses: Span) -> Result<Vec<Val>> {
        let values =
            file.uses[uses.range()].iter().map(|&value| self.values[value as usize].clone());
        values
            .collect::<Option<_>>()
            .ok_or_else(|| error!(InvalidIr, "a value is used before it is defined"))
    }

    fn set(&mut self, numbers: Span, values: impl IntoIterator<Item = Val>) {
        for (slot, value) in self.values[numbers.range()].iter_mut().zip(values) {
            *slot = Some(value);
        }
    }
}

fn exactly<const N: usize>(operands: &[Val]) -> Result<&[Val; N]> {
    operands
        .try_into()
        .map_err(|_| error!(InvalidIr, "the op takes {N} operands, not {}", operands.len()))
}

fn only_region(op: &Op) -> Result<&super::syntax::Region> {
    match &op.regions[..] {
        [region] => Ok(region),
        regions => Err(error!(InvalidIr, "the op takes one region, not {}", regions.len())),
    }
}
