//! `llvm.loongarch.*`. Nearly all are named after one instruction, whose row says what they take: an
//! argument for each operand that it reads, in the manual's order.

use super::{Call, Fault};
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Type, Value};
use crate::isa::{Feature, Field, Opcode as O, RegClass};

#[derive(Clone, Copy)]
pub(crate) enum Builtin {
    Instruction(O),
    /// `vrepli`: `vldi`, with the size of the lanes above the number in its immediate.
    Replicate(O, i128),
    /// `lasx.cast.128`, `concat.128`, `extract.128` and `insert.128`. The last two name a half.
    Widen,
    Concatenate,
    ExtractHalf(u32),
    InsertHalf(u32),
}

impl Builtin {
    /// `name` is what follows `llvm.loongarch.`.
    pub(super) fn find(name: &[u8]) -> Option<Self> {
        if let Some(name) = name.strip_prefix(b"lsx.") {
            return Self::of_vectors(name, Feature::Lsx, Some);
        }
        if let Some(name) = name.strip_prefix(b"lasx.") {
            let twin = || Self::of_vectors(name.strip_prefix(b"x")?, Feature::Lsx, O::lasx_twin);
            return Self::of_halves(name)
                .or_else(|| Self::of_vectors(name, Feature::Lasx, Some))
                .or_else(twin);
        }
        let opcode = match name {
            // These have no suffix in assembly, and work on whole registers.
            b"csrrd.w" | b"csrrd.d" => O::CSRRD,
            b"csrwr.w" | b"csrwr.d" => O::CSRWR,
            b"csrxchg.w" | b"csrxchg.d" => O::CSRXCHG,
            b"cacop.d" => O::CACOP,
            b"lddir.d" => O::LDDIR,
            b"ldpte.d" => O::LDPTE,
            _ => O::from_mnemonic(name).filter(|&opcode| has_scalar_builtin(opcode))?,
        };
        Some(Self::Instruction(opcode))
    }

    /// `name` is for an instruction that needs `feature`, and `resize` gives the one that is meant.
    fn of_vectors(name: &[u8], feature: Feature, resize: fn(O) -> Option<O>) -> Option<Self> {
        let opcode = match name {
            b"vrepli.b" => return Some(Self::Replicate(resize(O::VLDI)?, 0)),
            b"vrepli.h" => return Some(Self::Replicate(resize(O::VLDI)?, 1)),
            b"vrepli.w" => return Some(Self::Replicate(resize(O::VLDI)?, 2)),
            b"vrepli.d" => return Some(Self::Replicate(resize(O::VLDI)?, 3)),
            // These yield the flag that their instruction sets.
            b"bz.v" => O::VSETEQZ_V,
            b"bz.b" => O::VSETANYEQZ_B,
            b"bz.h" => O::VSETANYEQZ_H,
            b"bz.w" => O::VSETANYEQZ_W,
            b"bz.d" => O::VSETANYEQZ_D,
            b"bnz.v" => O::VSETNEZ_V,
            b"bnz.b" => O::VSETALLNEZ_B,
            b"bnz.h" => O::VSETALLNEZ_H,
            b"bnz.w" => O::VSETALLNEZ_W,
            b"bnz.d" => O::VSETALLNEZ_D,
            b"xvpickve.w.f" => O::XVPICKVE_W,
            b"xvpickve.d.f" => O::XVPICKVE_D,
            _ => O::from_mnemonic(name)?,
        };
        if !opcode.features().any(|needed| needed == feature) {
            return None;
        }
        resize(opcode).map(Self::Instruction)
    }

    fn of_halves(name: &[u8]) -> Option<Self> {
        let name = name.strip_suffix(b".s").or(name.strip_suffix(b".d")).unwrap_or(name);
        Some(match name {
            b"cast.128" => Self::Widen,
            b"concat.128" => Self::Concatenate,
            b"extract.128.lo" => Self::ExtractHalf(0),
            b"extract.128.hi" => Self::ExtractHalf(1),
            b"insert.128.lo" => Self::InsertHalf(0),
            b"insert.128.hi" => Self::InsertHalf(1),
            _ => return None,
        })
    }

    pub(super) fn expand(self, builder: &mut Builder, call: Call<'_>) -> Result<Parts, Fault> {
        let result = call.result.single();
        let last = call.arguments.last().map_or(Type::I1, |&last| builder.ty(last));
        let count = last.lanes();
        let value = match (self, call.arguments) {
            (Self::Instruction(opcode), all) => return instruction(builder, opcode, all, result),
            (Self::Replicate(opcode, size), &[number]) => {
                let number = signed_constant(builder, number).filter(|it| (-512..512).contains(it));
                let immediate =
                    size << 10 | i128::from(number.ok_or(Fault::WrongArguments)?) & 0x3ff;
                let immediate = builder.constant(Type::I32, immediate);
                return instruction(builder, opcode, &[immediate], result);
            }
            (Self::ExtractHalf(half), &[whole]) if is_register(last, 256) => {
                builder.slice(whole, half * count / 2, count / 2)
            }
            _ if !is_register(last, 128) => return Err(Fault::WrongArguments),
            (Self::Widen, &[low]) => builder.slice(low, 0, 2 * count),
            (Self::Concatenate, &[low, high]) if builder.ty(low) == last => {
                builder.pick_lanes(low, high, (0..2 * count as u16).map(Some))
            }
            (Self::InsertHalf(half), &[whole, part])
                if builder.ty(whole) == last.with_lanes(2 * count) =>
            {
                let padded = builder.slice(part, 0, 2 * count);
                let pick =
                    |lane: u32| if lane / count == half { 2 * count + lane % count } else { lane };
                builder.pick_lanes(
                    whole,
                    padded,
                    (0..2 * count).map(|lane| Some(pick(lane) as u16)),
                )
            }
            _ => return Err(Fault::WrongArguments),
        };
        Ok(Parts::from_slice(&[value]))
    }
}

#[rustfmt::skip]
fn has_scalar_builtin(opcode: O) -> bool {
    matches!(opcode,
        O::DBAR | O::IBAR | O::BREAK | O::SYSCALL | O::CPUCFG | O::MOVFCSR2GR | O::MOVGR2FCSR
        | O::ASRTLE_D | O::ASRTGT_D | O::FRECIPE_S | O::FRECIPE_D | O::FRSQRTE_S | O::FRSQRTE_D
        | O::CRC_W_B_W | O::CRC_W_H_W | O::CRC_W_W_W | O::CRC_W_D_W
        | O::CRCC_W_B_W | O::CRCC_W_H_W | O::CRCC_W_W_W | O::CRCC_W_D_W
        | O::IOCSRRD_B | O::IOCSRRD_H | O::IOCSRRD_W | O::IOCSRRD_D
        | O::IOCSRWR_B | O::IOCSRWR_H | O::IOCSRWR_W | O::IOCSRWR_D)
}

fn is_register(ty: Type, bits: u32) -> bool {
    ty.is_vector() && ty.bits() == bits && ty.has_machine_lanes()
}

fn signed_constant(builder: &Builder, value: Value) -> Option<i64> {
    let ty @ (Type::I32 | Type::I64) = builder.ty(value) else { return None };
    Some(ty.signed(builder.function.constant(value)?) as i64)
}

/// Whether a register of this class can be given a value of type `ty`, or yield one.
fn holds(class: RegClass, ty: Type) -> bool {
    match class {
        RegClass::Vr => is_register(ty, 128),
        RegClass::Xr => is_register(ty, 256),
        RegClass::Fpr => ty == Type::F32 || ty == Type::F64,
        _ => ty == Type::I32 || ty == Type::I64,
    }
}

fn instruction(
    builder: &mut Builder,
    opcode: O,
    arguments: &[Value],
    result: Option<Type>,
) -> Result<Parts, Fault> {
    // An `$fcsr` is named by its number, even where it is written.
    let is_numbered = |field: &Field| matches!(field.class(), None | Some(RegClass::Fcsr));
    let inputs = opcode.fields().iter().filter(|field| field.is_read() || is_numbered(field));
    let output = opcode.fields().first().filter(|field| field.is_written() && !is_numbered(field));
    let is_result_right = match (output.and_then(Field::class), result) {
        (Some(class), Some(ty)) => holds(class, ty),
        (class, ty) => class.is_none() && ty.is_none(),
    };
    if !is_result_right || inputs.clone().count() != arguments.len() {
        return Err(Fault::WrongArguments);
    }
    for (field, &argument) in inputs.zip(arguments) {
        let fits = |number: i64| field.range().contains(&number) && number % field.step() == 0;
        match field.class() {
            _ if is_numbered(field) && signed_constant(builder, argument).is_some_and(fits) => {}
            _ if is_numbered(field) => return Err(Fault::OutOfRange(opcode, field)),
            Some(class) if holds(class, builder.ty(argument)) => {}
            _ => return Err(Fault::WrongArguments),
        }
    }
    Ok(builder.machine_op(opcode, arguments, result))
}
