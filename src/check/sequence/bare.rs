//! A sequence that is no function, as a JIT emits it. Its specification is made from the operation's name,
//! and its calling convention from the roles of its registers.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::Display;

use super::convention::{Convention, Home, Piece};
use super::prove::Solver;
use super::{Report, Subject};
use crate::atomic::{Atomic, Extension, Ordering};
use crate::check::Options;
use crate::error::{Result, error};
use crate::frontend::llvm;
use crate::ir::module::Body;
use crate::ir::{
    BinOp, Builder, Cast, Interpreter, Module, Param, Signature, Type, Value, value_type,
};
use crate::isa::{Barrier, Fpr, Gpr, Pairs, Reg, RegClass};
use crate::module::Binding;
use crate::roles::{Assignment, Shape};
use crate::sim::Image;

pub(super) fn check(
    code: &Image,
    operation: impl Display,
    registers: impl Display,
    options: Options,
    solver: Option<&mut Solver>,
) -> Result<Report> {
    let name = operation.to_string();
    let fence = partial_fence(&name)?;
    let atomic = match fence {
        Some(_) => Atomic::fence(Ordering::SeqCst)?,
        None => llvm::parse_atomic(&name).map_err(|error| error.about(format_args!("`{name}`")))?,
    };
    let assignment = Assignment::parse(&registers.to_string())?;
    assignment.roles.check(atomic)?;
    let mut parts = code.code().filter(|(_, instructions)| !instructions.is_empty());
    // A fence that a CPU does not need is an empty sequence.
    let (start, instructions) = parts.next().unwrap_or((Image::RAW_START, &[]));
    if parts.next().is_some() {
        return Err(error!(
            Unsupported,
            "a bare sequence is one section of code, and this has several"
        ));
    }

    let interface = Interface::new(atomic, &assignment)?;
    let module = interface.specification(atomic, &assignment)?;
    let Body::Function(function) = &module.data(module.definitions[0]).body else {
        unreachable!("the specification is one function");
    };
    let subject = match Subject::new(&name, code, start, &module, function, options) {
        Ok(subject) => subject,
        Err(reason) => return Ok(Report::unsupported(&name, reason)),
    };
    let outputs = interface.outputs.iter().flat_map(|output| output.shape.registers());
    let changed = outputs.chain(assignment.scratch.iter().copied()).collect();
    let subject = Subject {
        arguments: pieces(&interface.inputs),
        results: pieces(&interface.outputs),
        convention: Convention::Bare { end: start + 4 * instructions.len() as u64, changed },
        fence,
        ..subject
    };
    Ok(subject.check(&mut Interpreter::placing(&module, |_| None)?, solver))
}

/// What `fence load-store` and its like must order.
fn partial_fence(text: &str) -> Result<Option<Pairs>> {
    let sides = text.trim().strip_prefix("fence ").and_then(|rest| rest.trim().split_once('-'));
    let Some((earlier, later)) = sides else { return Ok(None) };
    let classes = |side| match side {
        "load" => Ok([true, false]),
        "store" => Ok([false, true]),
        "any" => Ok([true, true]),
        _ => Err(error!(Syntax, "each side of a partial fence is `load`, `store` or `any`")),
    };
    Ok(Some(Barrier::between(classes(earlier)?, classes(later)?).orders()))
}

/// A parameter or a result of the specification, and where the sequence has it.
#[derive(Clone, Copy, PartialEq)]
struct Operand {
    param: Param,
    shape: Shape<Gpr, Fpr>,
}

struct Interface {
    /// No register is in two of them.
    inputs: Vec<Operand>,
    /// The old contents and then the flag, as far as they are wanted.
    outputs: Vec<Operand>,
}

impl Interface {
    fn new(atomic: Atomic, assignment: &Assignment) -> Result<Self> {
        let roles = &assignment.roles;
        let data = Param::from(value_type(atomic));
        let operand = |param| move |shape| Operand { param, shape };
        let address = roles.address.map(Shape::One).map(operand(Type::I64.into()));
        let given: Vec<Operand> = address
            .into_iter()
            .chain([roles.expected, roles.value].into_iter().flatten().map(operand(data)))
            .collect();
        let flag = Param { extension: Extension::Zero, ..Type::I1.into() };
        let outputs = roles
            .result
            .map(operand(data))
            .into_iter()
            .chain(roles.success.map(Shape::One).map(operand(flag)));
        let outputs: Vec<Operand> =
            outputs.filter(|output| output.shape != Shape::One(Gpr::ZERO)).collect();

        let registers = |operands: &[Operand]| {
            Vec::from_iter(operands.iter().flat_map(|it| it.shape.registers()))
        };
        let read = registers(&given);
        let written = registers(&outputs);
        let is_fixed = |register: &&Reg| [Gpr::SP.into(), Gpr::TP.into()].contains(*register);
        if let Some(register) =
            read.iter().chain(&written).chain(&assignment.scratch).find(is_fixed)
        {
            return Err(error!(Operand, "{register} cannot have a role"));
        }
        let is_repeated =
            |register: &Reg, all: &[Reg]| all.iter().filter(|it| *it == register).count() > 1;
        if let Some(register) =
            written.iter().find(|&it| is_repeated(it, &written) || *it == Gpr::ZERO.into())
        {
            return Err(error!(Operand, "{register} cannot hold that output"));
        }
        if roles.address == Some(Gpr::ZERO) {
            return Err(error!(Operand, "$zero is no address"));
        }

        // An input that shares a register, or has `$zero`, is put together from whole registers.
        let mut inputs = Vec::new();
        for input in given {
            let own = input.shape.registers();
            if own.iter().all(|it| !is_repeated(it, &read) && *it != Gpr::ZERO.into()) {
                inputs.push(input);
                continue;
            }
            for register in
                own.into_iter().filter(|it| it.class() == RegClass::Gpr && it.number() != 0)
            {
                let whole =
                    Operand { param: Type::I64.into(), shape: Shape::One(Gpr(register.number())) };
                if !inputs.contains(&whole) {
                    inputs.push(whole);
                }
            }
        }
        Ok(Self { inputs, outputs })
    }

    fn specification(&self, atomic: Atomic, assignment: &Assignment) -> Result<Module> {
        let signature = self.inputs.iter().fold(Signature::new(), |all, it| all.param(it.param));
        let mut builder =
            Builder::new(self.outputs.iter().fold(signature, |all, it| all.result(it.param)));
        let roles = &assignment.roles;
        let address = roles.address.map(|register| (Shape::One(register), Type::I64));
        let data =
            [roles.expected, roles.value].into_iter().flatten().map(|it| (it, value_type(atomic)));
        let operands: Vec<Value> = address
            .into_iter()
            .chain(data)
            .map(|(shape, ty)| self.input(&mut builder, shape, ty))
            .collect();
        let results = builder.atomic(atomic, &operands);
        let result = |output: &Operand| results[usize::from(output.param.ty == Type::I1)];
        builder.ret(&Vec::from_iter(self.outputs.iter().map(result)));
        let mut module = Module::new();
        let global = module.global("operation");
        module.define_function(global, Binding::Global, builder)?;
        Ok(module)
    }

    /// The value of type `ty` that is in the registers of `shape`.
    fn input(&self, builder: &mut Builder, shape: Shape<Gpr, Fpr>, ty: Type) -> Value {
        let position = self.inputs.iter().position(|input| input.shape == shape);
        match (position, shape) {
            (Some(index), _) => {
                let param = builder.params(builder.entry())[index];
                if self.inputs[index].param.ty == ty {
                    param
                } else {
                    builder.cast(Cast::Trunc, param, ty)
                }
            }
            (None, Shape::Pair(halves)) => {
                let [low, high] = halves.map(|half| {
                    let half = self.input(builder, Shape::One(half), Type::I64);
                    builder.cast(Cast::ZExt, half, ty)
                });
                let shift = builder.constant(ty, 64);
                let high = builder.binary(BinOp::Shl, high, shift);
                builder.binary(BinOp::Or, low, high)
            }
            // It is `$zero`.
            (None, _) => builder.constant(ty, 0),
        }
    }
}

fn pieces(operands: &[Operand]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (index, &Operand { param, shape }) in operands.iter().enumerate() {
        let piece = |home, is_high| Piece { index, home, param, is_high };
        match shape {
            Shape::One(register) => pieces.push(piece(Home::Gpr(register), false)),
            Shape::Pair([low, high]) => {
                pieces.extend([piece(Home::Gpr(low), false), piece(Home::Gpr(high), true)])
            }
            Shape::Float(register) => pieces.push(piece(Home::Fpr(register), false)),
        }
    }
    pieces
}
