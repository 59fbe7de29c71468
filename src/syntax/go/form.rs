//! How Go's operands stand for an instruction's fields. The parser reads these forms from left to
//! right, and the printer from right to left.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::operand::{Arg, Base, Lane, Target, general, prefix};
use crate::isa::go::As;
use crate::isa::{Gpr, Inst, MemoryKind, Opcode, Operand, Reg, RegClass};
use Slot::*;

/// One operand in Go's order, with the position in the manual's order that it stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    /// `R4` or `$8`, whichever the field holds.
    Plain(usize),
    /// `R4`, as both a source and the destination, which is the first field.
    Tied(usize),
    /// `$65536`, of which the field holds the bits from this one up.
    Upper(usize, u32),
    /// `(R4)`
    Indirect(usize),
    /// `8(R4)`, for the second and third fields.
    Displaced,
    /// `$8(R4)`, for the second and third fields.
    Pointer,
    /// `(R4)(R5)`, for the second and third fields.
    Indexed,
    /// `V1.W[2]`, whose index is the third field.
    Element(usize),
    /// `V1.W4`, the first field.
    Lanes,
    /// A label or `2(PC)`.
    Branch(usize),
}

/// How much the printer likes a form. The parser takes them all alike.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rank {
    /// For particular operands only, as `MOVV R4, R5` is an `or` with `$zero`. It is tried first.
    Idiom,
    /// For any operands.
    Usual,
    /// A shorthand that Go accepts too. It is tried last.
    Spare,
}

/// One way to write an opcode's operands.
pub(super) struct Form {
    pub(super) slots: &'static [Slot],
    pub(super) rank: Rank,
    /// The index and the value of a field that no slot stands for. Any other such field is zero.
    fixed: Option<(usize, i64)>,
}

/// The fields of an instruction, each with the position of the operand that it came from.
pub(super) type Fields = SmallVec<[(Operand, Option<usize>); 4]>;

/// A list of forms. Each is its rank, its slots in brackets, and perhaps `index = value` for a fixed
/// field.
macro_rules! forms {
    ($($rank:ident [$($slot:expr),*] $($field:literal = $value:literal)?),*) => {
        &[$(Form {
            slots: &[$($slot),*],
            rank: Rank::$rank,
            fixed: forms!(@fixed $($field $value)?),
        }),*]
    };
    (@fixed) => { None };
    (@fixed $field:literal $value:literal) => { Some(($field, $value)) };
}

/// Every way to write `opcode` under the name `go`.
pub(super) fn forms(go: As, opcode: Opcode) -> &'static [Form] {
    use As::*;
    match (go, opcode) {
        (ANOOP, _) => forms![Idiom []],
        (ASYSCALL | ABREAK, _) => forms![Idiom [], Usual [Plain(0)]],
        (ADBAR, _) => forms![Usual [Plain(0)], Spare []],
        (ANEGW | ANEGV, _) => forms![Idiom [Plain(2), Plain(0)]],
        (AMOVV, Opcode::OR) | (AMOVW, Opcode::SLL_W) => forms![Idiom [Plain(1), Plain(0)]],
        (_, Opcode::VSLLI_D | Opcode::XVSLLI_D) if matches!(go, AVMOVQ | AXVMOVQ) => {
            forms![Idiom [Plain(1), Plain(0)]]
        }
        (AMOVBU, Opcode::ANDI) => forms![Idiom [Plain(1), Plain(0)] 2 = 0xff],
        (AMOVHU, Opcode::BSTRPICK_D) => forms![Idiom [Plain(1), Plain(0)] 2 = 15],
        (AMOVWU, Opcode::BSTRPICK_D) => forms![Idiom [Plain(1), Plain(0)] 2 = 31],
        (AMOVV | AMOVW, Opcode::ADDI_D) => {
            forms![Idiom [Plain(2), Plain(0)], Spare [Pointer, Plain(0)]]
        }
        (AMOVV | AMOVW, Opcode::ORI) => forms![Idiom [Plain(2), Plain(0)]],
        (AMOVV | AMOVW, Opcode::LU12I_W) => forms![Idiom [Upper(1, 12), Plain(0)]],
        (AMOVV, Opcode::LU52I_D) => forms![Idiom [Upper(2, 52), Plain(0)]],
        // These negate their constant, and are read as additions.
        (ASUB | ASUBW | ASUBV | ASUBVU, Opcode::ADDI_W | Opcode::ADDI_D) | (APRELDX, _) => &[],
        (AADDV16, _) => {
            forms![Usual [Upper(2, 16), Plain(1), Plain(0)], Spare [Upper(2, 16), Tied(1)]]
        }
        (AALSLW | AALSLWU | AALSLV, _) => forms![Usual [Plain(3), Plain(1), Plain(2), Plain(0)]],
        (ABSTRINSW | ABSTRINSV | ABSTRPICKW | ABSTRPICKV, _) => {
            forms![Usual [Plain(2), Plain(1), Plain(3), Plain(0)]]
        }
        (AJMP, Opcode::JIRL) => forms![Idiom[Indirect(1)]],
        (AJAL, Opcode::JIRL) => forms![Idiom [Indirect(1)] 0 = 1],
        (AJIRL | APRELD, _) => forms![Usual [Displaced, Plain(0)]],
        _ if takes_target(opcode) => branch_forms(go, opcode),
        _ => memory_forms(opcode).or_else(|| lane_forms(opcode)).unwrap_or(reversed(opcode)),
    }
}

/// Whether the last operand is a place in the code, which Go writes as a label or as `n(PC)`.
pub(super) fn takes_target(opcode: Opcode) -> bool {
    opcode.fields().last().is_some_and(|field| field.is_pc_relative())
}

fn branch_forms(go: As, opcode: Opcode) -> &'static [Form] {
    match (go, opcode.fields().len()) {
        (As::ABLTZ | As::ABGEZ, _) => forms![Idiom [Plain(0), Branch(2)]],
        (As::ABGTZ | As::ABLEZ, _) => forms![Idiom [Plain(1), Branch(2)]],
        (As::ABFPT | As::ABFPF, _) => forms![Usual [Plain(0), Branch(1)], Spare [Branch(1)]],
        (_, 1) => forms![Usual[Branch(0)]],
        (_, 2) => forms![Usual [Plain(0), Branch(1)]],
        _ => forms![Usual [Plain(0), Plain(1), Branch(2)], Spare [Plain(0), Branch(2)]],
    }
}

fn memory_forms(opcode: Opcode) -> Option<&'static [Form]> {
    let is_indexed = opcode.fields().last()?.class().is_some();
    Some(match opcode.memory()?.kind() {
        MemoryKind::Rmw | MemoryKind::RmwDb => forms![Usual [Plain(1), Indirect(2), Plain(0)]],
        MemoryKind::LoadLinkedAcquire => forms![Usual [Indirect(1), Plain(0)]],
        MemoryKind::StoreConditionalRelease => forms![Usual [Plain(0), Indirect(1)]],
        _ if opcode == Opcode::SC_Q => forms![Usual [Plain(0), Plain(1), Indirect(2)]],
        _ if opcode.mnemonic().contains("ldrepl") => forms![Usual [Displaced, Lanes]],
        MemoryKind::Load if is_indexed => forms![Usual [Indexed, Plain(0)]],
        MemoryKind::Store if is_indexed => forms![Usual [Plain(0), Indexed]],
        MemoryKind::Load | MemoryKind::LoadLinked => forms![Usual [Displaced, Plain(0)]],
        _ => forms![Usual [Plain(0), Displaced]],
    })
}

fn lane_forms(opcode: Opcode) -> Option<&'static [Form]> {
    let (stem, _) = opcode.mnemonic().trim_start_matches('x').strip_prefix('v')?.split_once('.')?;
    Some(match stem {
        "insgr2vr" | "insve0" => forms![Usual [Plain(1), Element(0)]],
        "pickve2gr" | "pickve" => forms![Usual [Element(1), Plain(0)]],
        "replgr2vr" | "replve0" => forms![Usual [Plain(1), Lanes]],
        "replvei" => forms![Usual [Element(1), Lanes]],
        _ => return None,
    })
}

/// The forms of most instructions: the manual's operands backwards, so that data flows from left to
/// right. A first source that is the destination may be left out.
fn reversed(opcode: Opcode) -> &'static [Form] {
    match opcode.fields().len() {
        2 => forms![Usual [Plain(1), Plain(0)]],
        3 => forms![Usual [Plain(2), Plain(1), Plain(0)], Spare [Plain(2), Tied(1)]],
        _ => forms![
            Usual [Plain(3), Plain(2), Plain(1), Plain(0)],
            Spare [Plain(3), Plain(2), Tied(1)]
        ],
    }
}

impl Form {
    /// The fields that `args` stand for, if they are of the right kinds. Values are not checked,
    /// and a branch's offset is left zero.
    pub(super) fn read(&self, opcode: Opcode, args: &[Arg]) -> Option<Fields> {
        if args.len() != self.slots.len() {
            return None;
        }
        let mut fields = self.defaults(opcode)?;
        let has = |lane| Lane::of(opcode.mnemonic()) == Some(lane);
        for (position, (&slot, &arg)) in self.slots.iter().zip(args).enumerate() {
            // Gives `None` if the field does not hold this kind of operand.
            let mut set = |index: usize, operand: Operand| {
                let class = if let Operand::Reg(reg) = operand { Some(reg.class()) } else { None };
                fields[index] = (operand, Some(position));
                (opcode.fields()[index].class() == class).then_some(())
            };
            match (slot, arg) {
                (Plain(index), Arg::Reg(reg)) => set(index, reg.into()),
                (Plain(index), Arg::Const(value)) => set(index, value.into()),
                (Tied(index), Arg::Reg(reg)) => set(index, reg.into()).and(set(0, reg.into())),
                (Upper(index, shift), Arg::Const(value)) if value.trailing_zeros() >= shift => {
                    set(index, (value >> shift).into())
                }
                (Indirect(index), Arg::Memory(Base::Reg(base), 0)) => set(index, base.into()),
                (Displaced, Arg::Memory(Base::Reg(base), offset))
                | (Pointer, Arg::Address(Base::Reg(base), offset)) => {
                    set(1, base.into()).and(set(2, offset.into()))
                }
                (Indexed, Arg::Indexed(base, index)) => {
                    set(1, base.into()).and(set(2, index.into()))
                }
                (Element(index), Arg::Element(reg, lane, number)) if has(lane) => {
                    set(index, reg.into()).and(set(2, number.into()))
                }
                (Lanes, Arg::Lanes(reg, lane)) if has(lane) => set(0, reg.into()),
                (Branch(index), Arg::Target(_)) => set(index, 0.into()),
                _ => None,
            }?;
        }
        Some(fields)
    }

    /// The fields before any slot has set them.
    fn defaults(&self, opcode: Opcode) -> Option<Fields> {
        let default = |(index, field): (usize, &crate::isa::Field)| {
            let value = self.fixed.filter(|&(fixed, _)| fixed == index).map_or(0, |(_, n)| n);
            match field.class() {
                Some(class) => Some((Reg::new(class, value as u8)?.into(), None)),
                None => Some((value.into(), None)),
            }
        };
        opcode.fields().iter().enumerate().map(default).collect()
    }

    /// The operands of `inst`, if this form can express it.
    pub(super) fn write(&self, inst: Inst) -> Option<SmallVec<[Arg; 4]>> {
        self.arguments(inst.opcode(), &inst.operands().collect::<SmallVec<[_; 4]>>())
    }

    /// Go's operands for these, if this form can express them.
    pub(super) fn arguments(
        &self,
        opcode: Opcode,
        operands: &[Operand],
    ) -> Option<SmallVec<[Arg; 4]>> {
        let reg =
            |index: usize| if let Operand::Reg(reg) = operands[index] { Some(reg) } else { None };
        let value =
            |index: usize| if let Operand::Imm(value) = operands[index] { value } else { 0 };
        let gpr = |index| -> Option<Gpr> { general(reg(index)?) };
        let lane = || Lane::of(opcode.mnemonic());
        let arg = |&slot: &Slot| {
            Some(match slot {
                Plain(index) | Tied(index) => reg(index).map_or(Arg::Const(value(index)), Arg::Reg),
                Upper(index, shift) => Arg::Const(value(index) << shift),
                Indirect(index) => Arg::Memory(Base::Reg(gpr(index)?), 0),
                Displaced => Arg::Memory(Base::Reg(gpr(1)?), value(2)),
                Pointer => Arg::Address(Base::Reg(gpr(1)?), value(2)),
                Indexed => Arg::Indexed(gpr(1)?, gpr(2)?),
                Element(index) => Arg::Element(reg(index)?, lane()?, value(2)),
                Lanes => Arg::Lanes(reg(0)?, lane()?),
                Branch(index) => Arg::Target(Target::Relative(value(index) / 4)),
            })
        };
        let args: SmallVec<[Arg; 4]> = self.slots.iter().map(arg).collect::<Option<_>>()?;
        // The form expresses the operands if reading its arguments gives them back. Reading leaves a
        // branch's offset zero, so that one is not compared.
        let is_kept = |(index, (operand, _)): (usize, &(Operand, _))| {
            *operand == operands[index] || self.slots.last() == Some(&Branch(index))
        };
        self.read(opcode, &args)?.iter().enumerate().all(is_kept).then_some(args)
    }

    /// The form as a pattern for a message: `$n, R, R`.
    pub(super) fn describe(&self, opcode: Opcode) -> String {
        let class = |index: usize| opcode.fields()[index].class();
        let name = |index| class(index).map_or("$n", prefix);
        let lane = Lane::of(opcode.mnemonic());
        let describe = |&slot: &Slot| match (slot, lane) {
            (Element(index), Some(lane)) => format!("{}.{}[n]", name(index), lane.name),
            (Lanes, Some(lane)) => {
                let count = lane.count_in(class(0).unwrap_or(RegClass::Vr));
                format!("{}.{}{count}", name(0), lane.name)
            }
            (Plain(index) | Tied(index) | Upper(index, _), _) => name(index).into(),
            (Indirect(_), _) => "(R)".into(),
            (Displaced, _) => "n(R)".into(),
            (Pointer, _) => "$n(R)".into(),
            (Indexed, _) => "(R)(R)".into(),
            _ => "label".into(),
        };
        self.slots.iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}
