//! The verifier. The code generator relies on everything that it checks.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::builder::value_type;
use super::cfg::{Dominators, Order};
use super::function::{Def, Function, Inst};
use super::{Block, Cast, Conversion, FrameOp, Global, Op, Span, Type, Value, VectorOp};
use crate::error::{Error, Result, error};
use crate::module::check_alignment;

/// Checks the blocks, the types, and that definitions dominate their uses. [`handles`] must come first, unless a
/// front end has made all the handles itself.
pub(crate) fn structure(function: &Function) -> Result<()> {
    function.slots.iter().try_for_each(|slot| check_alignment(slot.align.into()))?;
    for block in 0..function.blocks.len() as u32 {
        block_shape(function, Block::at(block))?;
    }
    for inst in function.insts.iter().chain(&function.expressions) {
        types(function, inst).map_err(|error| error.on_line(inst.line))?;
    }
    definitions_dominate_uses(function)
}

/// Checks that every value, block and global that the function names is its own, or its module's.
pub(super) fn handles(function: &Function, is_in_module: impl Fn(Global) -> bool) -> Result<()> {
    let has_block = |block: Block| {
        block.index() < function.blocks.len() && function.block_stamps.accepts(block.0, block.1)
    };
    let is_foreign = |def| matches!(def, Def::Global(global, _) if !is_in_module(global));
    if !function.operands.iter().all(|&value| function.has_value(value))
        || !function.edges.iter().all(|edge| has_block(edge.target))
        || function.values.iter().any(|value| is_foreign(value.def))
    {
        return Err(error!(
            InvalidIr,
            "a value, block or global belongs to another function or module"
        ));
    }
    Ok(())
}

fn block_shape(function: &Function, block: Block) -> Result<()> {
    let insts = function.insts_of(block);
    match insts.iter().position(|inst| inst.op.edges().is_some()) {
        Some(end) if end + 1 == insts.len() => Ok(()),
        Some(end) => Err(error!(InvalidIr, "block {} goes on after its end", block.0)
            .on_line(insts[end + 1].line)),
        None => {
            let error = error!(InvalidIr, "block {} does not end in a branch or a return", block.0);
            Err(error.on_line(insts.last().map_or(0, |last| last.line)))
        }
    }
}

fn types(function: &Function, inst: &Inst) -> Result<()> {
    let operands = function.list(inst.operands);
    let expect = |wanted: &[Type]| expect_types(function, operands, wanted.iter().copied());
    let operand = |index: usize| function.ty(operands[index]);
    match inst.op {
        Op::Binary(_) | Op::Compare(_) => expect(&[operand(0).as_int(); 2]),
        Op::Cast(cast) => check_cast(cast, operand(0), function.ty(inst.result())),
        Op::Bits(op) if op.takes(operand(0)) => expect(&[operand(0); 2][..op.operand_count()]),
        Op::Bits(op) => Err(error!(InvalidIr, "{op:?} does not take {}", operand(0))),
        Op::Float(op) => expect(&[float(function.ty(inst.result())); 3][..op.operand_count()]),
        Op::FloatCompare(_) | Op::SignalingCompare(_) => expect(&[float(operand(0)); 2]),
        Op::IsClass(_) => expect(&[float(operand(0))]),
        Op::Convert(conversion) => {
            check_conversion(conversion, operand(0), function.ty(inst.result()))
        }
        Op::Vector(VectorOp::Extract) => expect(&[vector(operand(0)), operand(1).lane().as_int()]),
        Op::Vector(VectorOp::Insert) => {
            expect(&[vector(operand(0)), operand(0).lane(), operand(2).lane().as_int()])
        }
        // Whatever adds one of these has checked it.
        Op::Vector(_) | Op::Shuffle(_) | Op::Machine(_) | Op::Assembly(_) | Op::Catch(_) => Ok(()),
        Op::Select if operand(0).is_vector() => {
            expect(&[operand(1).with_lane(Type::I1), operand(1), operand(1)])
        }
        Op::Select => expect(&[Type::I1, operand(1), operand(1)]),
        Op::Load(access) => {
            check_alignment(access.align.into())?;
            expect(&[Type::PTR])
        }
        Op::Store(access) => {
            check_alignment(access.align.into())?;
            expect(&[Type::PTR, operand(1)])
        }
        Op::Atomic(atomic) => {
            let count = usize::from(atomic.width().is_some())
                + usize::from(atomic.takes_value())
                + usize::from(atomic.is_cmpxchg());
            expect(&[Type::PTR, value_type(atomic), value_type(atomic)][..count])
        }
        Op::Call(signature, _) => {
            let params =
                function.call_signatures[signature as usize].params.iter().map(|param| param.ty);
            expect_types(function, operands, [Type::PTR].into_iter().chain(params))
        }
        Op::Return => expect_types(
            function,
            operands,
            function.signature.results.iter().map(|result| result.ty),
        ),
        Op::Frame(FrameOp::Allocate(_) | FrameOp::Restore | FrameOp::Write(_)) => {
            expect(&[Type::I64])
        }
        Op::Frame(FrameOp::VariadicArguments) if function.signature.named.is_none() => {
            Err(error!(InvalidIr, "`va_start` is in a function that is not variadic"))
        }
        Op::Frame(_) | Op::InRange(_) | Op::Trap | Op::Unreachable => Ok(()),
        Op::Jump(edges) | Op::Invoke(edges) | Op::AssemblyGoto(edges) => {
            check_edges(function, edges)
        }
        Op::Branch(edges) => {
            expect(&[Type::I1])?;
            check_edges(function, edges)
        }
        Op::Switch(edges) => {
            check_cases(function, operands)?;
            check_edges(function, edges)
        }
    }
}

#[inline]
fn expect_types(
    function: &Function,
    values: &[Value],
    wanted: impl Iterator<Item = Type> + Clone,
) -> Result<()> {
    let mut rest = wanted.clone();
    if values.iter().all(|&value| rest.next() == Some(function.ty(value))) && rest.next().is_none()
    {
        return Ok(());
    }
    Err(wrong_types(function, values, &Vec::from_iter(wanted)))
}

#[cold]
fn wrong_types(function: &Function, values: &[Value], wanted: &[Type]) -> Error {
    let found = Vec::from_iter(values.iter().map(|&value| function.ty(value)));
    error!(InvalidIr, "expected operands of the types {wanted:?}, found {found:?}")
}

fn check_cast(cast: Cast, from: Type, to: Type) -> Result<()> {
    let are_integers = !from.is_float() && to == from.with_lane(to.lane().as_int());
    let is_valid = match cast {
        Cast::Trunc => are_integers && to.bits() < from.bits(),
        Cast::ZExt | Cast::SExt => are_integers && to.bits() > from.bits(),
        Cast::Bitcast => to.bits() == from.bits(),
    };
    if is_valid { Ok(()) } else { Err(error!(InvalidIr, "{cast:?} cannot turn {from} into {to}")) }
}

/// `ty` if the machine computes with such floats, and else the type to ask for instead.
fn float(ty: Type) -> Type {
    if ty.lane() == Type::F32 { ty } else { ty.with_lane(Type::F64) }
}

/// `ty` if it is a vector, and else the type to ask for instead.
fn vector(ty: Type) -> Type {
    ty.with_lanes(ty.lanes())
}

fn check_conversion(conversion: Conversion, from: Type, to: Type) -> Result<()> {
    let is_valid = match conversion {
        Conversion::Precision => from == float(from) && to == float(to) && from != to,
        Conversion::FromSigned | Conversion::FromUnsigned => !from.is_float() && to == float(to),
        Conversion::ToSigned | Conversion::ToUnsigned => from == float(from) && !to.is_float(),
    };
    if is_valid && to == from.with_lane(to.lane()) {
        Ok(())
    } else {
        Err(error!(InvalidIr, "{conversion:?} cannot turn {from} into {to}"))
    }
}

fn check_edges(function: &Function, edges: Span) -> Result<()> {
    for edge in &function.edges[edges.range()] {
        if edge.target == Block::ENTRY {
            return Err(error!(InvalidIr, "the entry block cannot be the target of a branch"));
        }
        let params = function.params(edge.target).iter().map(|&param| function.ty(param));
        expect_types(function, function.list(edge.args), params)?;
    }
    Ok(())
}

fn check_cases(function: &Function, operands: &[Value]) -> Result<()> {
    let ty = function.ty(operands[0]);
    expect_types(function, &operands[..1], [ty.lane().as_int()].into_iter())?;
    let mut cases: SmallVec<[u128; 8]> =
        operands[1..].iter().filter_map(|&case| function.constant(case)).collect();
    cases.sort_unstable();
    match cases.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(error!(InvalidIr, "the switch has two cases for {}", ty.signed(pair[0]))),
        None => Ok(()),
    }
}

fn definitions_dominate_uses(function: &Function) -> Result<()> {
    if function.blocks.len() == 1 {
        return check_uses(function, Block::ENTRY, |_| false, |_| true);
    }
    let order = Order::new(function);
    let dominators = Dominators::new(function, &order);
    let mut homes = alloc::vec![Block::ENTRY; function.insts.len()];
    for (data, block) in function.blocks.iter().zip(0..) {
        homes[data.insts.range()].fill(Block::at(block));
    }
    order.blocks().iter().try_for_each(|&block| {
        let is_above = |home| dominators.dominates(home, block);
        check_uses(function, block, |inst| homes[inst] != block && is_above(homes[inst]), is_above)
    })
}

/// `is_inst_above` tells whether an instruction is in another block that dominates `block`.
fn check_uses(
    function: &Function,
    block: Block,
    is_inst_above: impl Fn(usize) -> bool,
    is_block_above: impl Fn(Block) -> bool,
) -> Result<()> {
    let range = function.blocks[block.index()].insts.range();
    for (index, inst) in range.clone().zip(function.insts_of(block)) {
        let is_available = |&value: &Value| match function.def(value) {
            Def::Result(producer) => {
                (range.start..index).contains(&(producer as usize))
                    || is_inst_above(producer as usize)
            }
            Def::Param(home) => is_block_above(home),
            Def::Forward(_) => false,
            Def::Constant(_)
            | Def::Undefined
            | Def::Lanes(_)
            | Def::Global(..)
            | Def::Runtime(_)
            | Def::Slot(..)
            | Def::Expression(_) => true,
        };
        let are_available = |values: Span| function.list(values).iter().all(is_available);
        let are_passed =
            |edges: Span| function.edges[edges.range()].iter().all(|edge| are_available(edge.args));
        if !(are_available(inst.operands) && inst.op.edges().is_none_or(are_passed)) {
            return Err(error!(
                InvalidIr,
                "a value is used on a path that does not pass its definition"
            )
            .on_line(inst.line));
        }
    }
    Ok(())
}
