//! Chooses for each operand of inline assembly one of the things that its constraint allows.

use alloc::vec::Vec;

use super::constraint::{Allowed, Constraint, Constraints};
use super::template::{self, Operand};
use crate::error::{Result, error};
use crate::ir::assembly::{Assembly, Choice, Input, Output};
use crate::ir::function::Def;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Op, Type, Value};
use crate::isa::RegClass;

/// The value that an operand has in the call, and the type of the operand itself.
#[derive(Clone, Copy)]
pub(super) struct Given {
    /// An input, or the address of an operand that is indirect.
    pub(super) argument: Option<Value>,
    /// `None` for an indirect operand that is no scalar or vector.
    pub(super) ty: Option<Type>,
}

/// An output in a register, as it comes out of the statement.
#[derive(Clone, Copy)]
pub(super) struct Produced {
    pub(super) value: Value,
    /// The type that the call wants of it. That is another if an integer was in a float's register, or
    /// the reverse.
    pub(super) wanted: Type,
    /// Where to store it, if it is no result of the call.
    pub(super) address: Option<Value>,
}

struct Chooser<'b> {
    builder: &'b mut Builder,
    assembly: Assembly,
    inputs: Parts,
    /// By output: the type in its register, and the operand that it is.
    outputs: Vec<(Type, Given)>,
    operands: Vec<Operand>,
}

/// Adds the statement. `given` has an entry for each operand.
pub(super) fn add(
    builder: &mut Builder,
    template: &[u8],
    constraints: &Constraints<'_>,
    given: &[Given],
) -> Result<Vec<Produced>> {
    let assembly = Assembly { clobbers: constraints.clobbers.clone(), ..Assembly::default() };
    let mut chooser = Chooser {
        builder,
        assembly,
        inputs: Parts::new(),
        outputs: Vec::new(),
        operands: Vec::new(),
    };
    for (constraint, &given) in constraints.operands.iter().zip(given) {
        let operand = chooser.operand(constraint, given);
        chooser
            .operands
            .push(operand.ok_or_else(|| constraint.fault("does not allow its operand"))?);
    }
    let Chooser { builder, mut assembly, inputs, outputs, mut operands } = chooser;
    operands.extend((0..constraints.label_count).map(Operand::Label));
    assembly.template = template::fill(template, &operands)?;
    let tied_to = |index: usize| {
        assembly.inputs.iter().filter(move |input| matches!(input, Input::Tied(to) if *to == index))
    };
    if (0..outputs.len()).any(|index| tied_to(index).count() > 1) {
        return Err(error!(InvalidIr, "two inputs are tied to one output"));
    }
    let op = Op::Assembly(builder.function.assemblies.len() as u32);
    builder.function.assemblies.push(assembly);
    let results = builder.push(op, inputs, outputs.iter().map(|&(ty, _)| ty)).results();
    let produced = |(value, (ty, given)): (Value, (Type, Given))| Produced {
        value,
        wanted: given.ty.unwrap_or(ty),
        address: given.argument,
    };
    Ok(results.zip(outputs).map(produced).collect())
}

impl Chooser<'_> {
    /// `None` if nothing that `constraint` allows will do.
    fn operand(&mut self, constraint: &Constraint<'_>, given: Given) -> Option<Operand> {
        let memory = constraint.allowed.iter().find_map(|code| match code {
            Allowed::Memory => Some(", 0"),
            Allowed::IndexedMemory => Some(", $zero"),
            _ => None,
        });
        if constraint.is_indirect
            && let Some(offset) = memory
        {
            return Some(Operand::Memory(
                self.input(given.argument?, Input::Register(Choice::Any)),
                offset,
            ));
        }
        let ty = given.ty?;
        if constraint.is_output {
            let (in_register, choice) = register_for(constraint, ty)?;
            self.assembly.outputs.push(Output { choice, is_early: constraint.is_early });
            self.outputs.push((in_register, given));
            return Some(Operand::Output(self.outputs.len() - 1));
        }
        let mut value = given.argument?;
        if constraint.is_indirect {
            value = self.builder.load(ty, value, 1);
        }
        if let Some(number) = constraint.tied_to() {
            return self.tied(value, *self.operands.get(number)?);
        }
        if let Some(immediate) =
            constraint.allowed.iter().find_map(|&code| self.immediate(code, value))
        {
            return Some(immediate);
        }
        if let Some((in_register, choice)) = register_for(constraint, ty) {
            let value = self.builder.reinterpret(value, in_register);
            return Some(Operand::Input(self.input(value, Input::Register(choice))));
        }
        let offset = memory?;
        let copy = self.builder.stack_slot(ty.bytes().into(), 16);
        self.builder.store(copy, value, 16);
        Some(Operand::Memory(self.input(copy, Input::Register(Choice::Any)), offset))
    }

    fn input(&mut self, value: Value, input: Input) -> usize {
        if self.builder.function.def(value) == Def::Undefined {
            self.assembly.undefined_inputs.push(self.inputs.len());
        }
        self.inputs.push(value);
        self.assembly.inputs.push(input);
        self.inputs.len() - 1
    }

    /// Adds an input that gives `output` its initial value.
    fn tied(&mut self, value: Value, output: Operand) -> Option<Operand> {
        match output {
            Operand::Output(index) => {
                let (in_register, _) = self.outputs[index];
                let ty = self.builder.ty(value);
                let value = if ty.bits() == in_register.bits() {
                    self.builder.reinterpret(value, in_register)
                } else if is_general(ty) && is_general(in_register) {
                    value
                } else {
                    return None;
                };
                self.input(value, Input::Tied(index));
            }
            Operand::Memory(index, _) => self.builder.store(self.inputs[index], value, 1),
            _ => return None,
        }
        Some(output)
    }

    fn immediate(&self, code: Allowed, value: Value) -> Option<Operand> {
        let function = &self.builder.function;
        let ty = function.ty(value);
        match (code, function.def(value)) {
            (Allowed::Symbol, Def::Global(global, offset)) => {
                Some(Operand::Address(global, offset))
            }
            (Allowed::Number(least, most), _) if is_general(ty) => {
                let bits = function.constant(value)?;
                // A truth value counts as unsigned, and so does a number for a field that is.
                let number =
                    if ty == Type::I1 || least == 0 { bits as i64 } else { ty.signed(bits) as i64 };
                (least..=most).contains(&number).then_some(Operand::Number(number))
            }
            _ => None,
        }
    }
}

fn is_general(ty: Type) -> bool {
    !ty.is_float() && !ty.is_vector() && ty.bits() <= 64
}

/// The register for an operand of type `ty`, and the type as which it goes there.
fn register_for(constraint: &Constraint<'_>, ty: Type) -> Option<(Type, Choice)> {
    let as_integer = Type::int(ty.bits()).filter(|integer| integer.bits() <= 64);
    let as_float = match ty.bits() {
        128 | 256 if ty.is_vector() => Some(ty),
        32 => Some(Type::F32),
        64 => Some(Type::F64),
        _ => None,
    };
    if let Some(register) = constraint.named() {
        let in_register = match register.class() {
            RegClass::Gpr => as_integer,
            RegClass::Fpr | RegClass::Vr | RegClass::Xr => as_float,
            _ => None,
        };
        return Some((in_register?, Choice::Named(register)));
    }
    let general = if constraint.allowed.contains(&Allowed::General) { as_integer } else { None };
    let float = if constraint.allowed.contains(&Allowed::Float) { as_float } else { None };
    let in_register = if is_general(ty) { general.or(float) } else { float.or(general) };
    Some((in_register?, Choice::Any))
}
