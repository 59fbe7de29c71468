//! What each `@llvm.…` stands for. The file for a family has its names, checks the arguments, and leaves
//! the expansion to `ir::legalize`. A name here is what follows `llvm.`.

mod builtin;
mod constrained;
mod float;
mod frame;
mod integer;
mod machine;
mod masked;
mod memory;
mod reduce;
mod vector;

pub(super) use frame::FrameIntrinsic;
pub(super) use integer::with_overflow;
pub(super) use machine::Machine;

use super::types::Ty;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Op, Param, Type, Value};
use crate::isa::{Field, Opcode};
use builtin::Builtin;
use constrained::Constrained;
use float::Float;
use integer::Integer;
use masked::Masked;
use memory::Memory;
use reduce::Reduce;
use vector::Vector;

#[derive(Clone, Copy)]
pub(super) enum Intrinsic {
    /// Only informs an optimiser or a debugger.
    Hint,
    /// Yields its first argument.
    Identity,
    /// Yields a handle that only a hint takes.
    Invariant,
    /// Asks whether to make a check. Unless the optimiser has decided otherwise, the answer is yes.
    Allow,
    IsConstant,
    ObjectSize,
    Trap,
    Memory(Memory),
    Integer(Integer),
    Float(Float),
    Constrained(Constrained),
    Vector(Vector),
    Reduce(Reduce),
    Masked(Masked),
    Machine(Machine),
    Builtin(Builtin),
}

/// One call of an intrinsic.
#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    pub(super) arguments: &'c [Value],
    /// The attributes of the arguments.
    pub(super) params: &'c [Param],
    /// The types of the arguments, as the text has them.
    pub(super) types: &'c [Ty],
    /// The text of the first argument that is metadata, such as the condition of a comparison, or nothing.
    pub(super) note: &'c [u8],
    pub(super) result: Ty,
    /// How many scalars and vectors the result consists of.
    pub(super) result_count: usize,
}

impl Call<'_> {
    /// Whether each argument is one value, and each vector among them has as many lanes as `ty`.
    fn is_lanewise(&self, ty: Ty) -> bool {
        let suits = |&other: &Ty| !other.is_vector() || other == ty.with_lane(other.lane());
        self.types.len() == self.arguments.len() && self.types.iter().all(suits)
    }

    /// The type of the result, if that is an integer or a vector of them.
    fn integer_result(&self) -> Option<Type> {
        if self.result.lane().is_int() { self.result.single() } else { None }
    }
}

/// Why a call has no expansion.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    WrongArguments,
    /// A transfer that must not become a call has a length that is unknown or too great.
    CannotInline,
    OuterReturnAddress,
    OutOfRange(Opcode, &'static Field),
    /// A masked access has lanes that share bytes.
    PartialBytes,
}

impl Intrinsic {
    pub(super) fn find(name: &[u8]) -> Option<Self> {
        if let Some(builtin) = name.strip_prefix(b"loongarch.") {
            return Builtin::find(builtin).map(Self::Builtin);
        }
        let stem = without_types(name);
        Self::general(stem)
            .or_else(|| Memory::find(stem).map(Self::Memory))
            .or_else(|| Integer::find(stem).map(Self::Integer))
            .or_else(|| Float::find(stem).map(Self::Float))
            .or_else(|| Machine::find(stem).map(Self::Machine))
            .or_else(|| Constrained::find(stem).map(Self::Constrained))
            .or_else(|| Vector::find(stem).map(Self::Vector))
            .or_else(|| Reduce::find(stem).map(Self::Reduce))
            .or_else(|| Masked::find(stem).map(Self::Masked))
    }

    #[rustfmt::skip]
    fn general(stem: &[u8]) -> Option<Self> {
        Some(match stem {
            b"lifetime.start" | b"lifetime.end" | b"invariant.end" | b"assume" | b"donothing"
            | b"sideeffect" | b"prefetch" | b"fake.use" | b"var.annotation" | b"pseudoprobe"
            | b"dbg.value" | b"dbg.declare" | b"dbg.assign" | b"dbg.label"
            | b"experimental.noalias.scope.decl" => Self::Hint,
            b"expect" | b"expect.with.probability" | b"annotation" | b"ptr.annotation"
            | b"launder.invariant.group" | b"strip.invariant.group" | b"arithmetic.fence" | b"ssa.copy" => {
                Self::Identity
            }
            b"invariant.start" => Self::Invariant,
            b"allow.ubsan.check" | b"allow.runtime.check" => Self::Allow,
            b"is.constant" => Self::IsConstant,
            b"objectsize" => Self::ObjectSize,
            b"trap" | b"ubsantrap" => Self::Trap,
            _ => return None,
        })
    }

    /// Adds what the call does, and returns its results. Whether those have the right types is for the
    /// caller to check.
    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Result<Parts, Fault> {
        let parts = match (self, call.arguments) {
            (Self::Memory(op), _) => {
                op.expand(builder, call)?;
                Some(Parts::new())
            }
            (Self::Integer(op), _) => op.expand(builder, call),
            (Self::Float(op), _) => op.expand(builder, call),
            (Self::Constrained(op), _) => op.expand(builder, call),
            (Self::Vector(op), _) => op.expand(builder, call),
            (Self::Reduce(op), _) => op.expand(builder, call),
            (Self::Masked(op), _) => return op.expand(builder, call),
            (Self::Builtin(op), _) => return op.expand(builder, call),
            (Self::Machine(op), arguments) => op.expand(builder, arguments),
            (Self::Hint, _) => Some(Parts::new()),
            (Self::Trap, code) if code.is_empty() || builder.are_of_types(code, [Type::I8]) => {
                builder.push(Op::Trap, code.iter().copied(), []);
                Some(Parts::new())
            }
            (Self::Identity, &[value, ..]) | (Self::Invariant, &[.., value]) => one(value),
            (Self::Allow, _) => one(builder.constant(Type::I1, 1)),
            (Self::IsConstant, parts) => {
                let is_known =
                    parts.iter().all(|&part| builder.function.splat_constant(part).is_some());
                one(builder.constant(Type::I1, is_known.into()))
            }
            (Self::ObjectSize, &[_, wants_minimum, _, _]) => {
                unknown_size(builder, wants_minimum, call.integer_result())
            }
            _ => None,
        };
        parts.ok_or(Fault::WrongArguments)
    }
}

/// A name without the types at its end, such as `.p0.i64`.
fn without_types(mut name: &[u8]) -> &[u8] {
    while let Some(dot) = name.iter().rposition(|&byte| byte == b'.')
        && let [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..] | b"bf16" = &name[dot + 1..]
    {
        name = &name[..dot];
    }
    name
}

/// An object whose size the optimiser could not find has at least nothing, and at most everything.
fn unknown_size(builder: &mut Builder, wants_minimum: Value, ty: Option<Type>) -> Option<Parts> {
    let size = if builder.function.constant(wants_minimum)? == 0 { -1 } else { 0 };
    one(builder.constant(ty?, size))
}

/// The outcome of an expansion with one result.
fn one(value: Value) -> Option<Parts> {
    Some(Parts::from_slice(&[value]))
}

/// Whether all of `values` have the same type.
fn have_one_type(builder: &Builder, values: &[Value]) -> bool {
    values.windows(2).all(|pair| builder.ty(pair[0]) == builder.ty(pair[1]))
}
