//! Test vectors: operands for an opcode, which may or may not be valid.

use alloc::vec::Vec;
use core::fmt;

use smallvec::SmallVec;

use super::effect;
use crate::isa::alias::UD;
use crate::isa::{EncodeError, Field, Inst, Opcode, Operand};

/// How many vectors of each opcode have random operands.
const RANDOM: usize = 16;

/// An opcode with operands that an encoder must encode, or must refuse.
///
/// It prints as a request to an encoder: `amadd_db.w 4 5 6`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    pub(super) opcode: Opcode,
    /// A register's number is always one that its class has.
    pub(super) numbers: SmallVec<[i64; 4]>,
}

/// The vectors of one opcode, the valid ones first. Most differ from the very first in one operand: each
/// register in each field, each immediate at its limits and with each bit set alone, and values beyond.
/// The seed chooses the few that are random.
pub fn vectors(opcode: Opcode, seed: u64) -> Vec<Vector> {
    let mut all = fixed(opcode);
    let mut rng = rng_for(opcode, seed);
    let mut random = |field: &Field| rng.i64(field.range()) / field.step() * field.step();
    all.extend(
        (0..RANDOM)
            .map(|_| Vector { opcode, numbers: opcode.fields().iter().map(&mut random).collect() }),
    );
    let mut seen = hashbrown::HashSet::new();
    // An encoder may take the deliberate trap `ud` for the overlap that it is made of, or not.
    let is_trap = |vector: &Vector| vector.inst().is_ok_and(|inst| UD.matches(inst));
    all.retain(|vector| !is_trap(vector) && seen.insert(vector.numbers.clone()));
    // An encoder that asserts on its operands has then answered all the rest before it stops.
    all.sort_by_cached_key(|vector| vector.inst().is_err());
    all
}

/// Those that every seed gives.
pub(super) fn fixed(opcode: Opcode) -> Vec<Vector> {
    let plain = Vector::plain(opcode);
    let mut all = alloc::vec![plain.clone()];
    for (index, field) in opcode.fields().iter().enumerate() {
        all.extend(values(field).into_iter().map(|value| plain.with(index, value)));
    }
    // `$zero` is exempt from the AM* rule.
    all.extend([0, 31].map(|number| plain.with_all_registers(number)));
    all.extend(expansions(&plain));
    all
}

/// For an immediate that an encoder may reach with several instructions: the values at which such code
/// goes wrong, and one of them with each register, which may be the one that it uses as scratch.
fn expansions(plain: &Vector) -> Vec<Vector> {
    let fields = plain.opcode.fields();
    let Some((last, field)) = fields.iter().enumerate().next_back() else { return Vec::new() };
    let far = plain.with(last, 2 * (field.range().end() + field.step()) + plain.numbers[last]);
    if field.class().is_some() || !effect::has_meaning(&far) {
        return Vec::new();
    }
    // A low part is signed, so the high part must round up when bit 11 or bit 15 is set.
    let carries = [0x1_0800, 0x1_8000, 0x7fff_7ffc, 0x7fff_8000, 0x7fff_f7fc, 0x7fff_f800];
    let sizes = (11..34).chain([51, 52]).map(|bit| 1 << bit).chain(carries);
    let mut all: Vec<_> =
        sizes.flat_map(|size: i64| [size, -size]).map(|value| plain.with(last, value)).collect();
    for (index, field) in fields[..last].iter().enumerate() {
        all.extend(values(field).into_iter().map(|number| far.with(index, number)));
    }
    all
}

/// From the mnemonic, so that an opcode's vectors do not depend on which others are chosen or exist.
fn rng_for(opcode: Opcode, seed: u64) -> fastrand::Rng {
    let mix = |seed: u64, byte: u8| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
    fastrand::Rng::with_seed(opcode.mnemonic().bytes().fold(seed, mix))
}

fn values(field: &Field) -> Vec<i64> {
    if let Some(class) = field.class() {
        return (0..class.count().into()).collect();
    }
    let (min, max) = field.range().into_inner();
    let step = field.step();
    let bits = (0..32).map(|bit| step << bit).take_while(|&value| value <= max);
    let edges = [0, -step, min, min + step, max - step, max];
    let span = max - min + step;
    // The last few are in range once they are cut to the field, or to 32 bits.
    let beyond = [
        max + step,
        min - step,
        span - step,
        span + step,
        max + span,
        min - span,
        (1 << 32) + step,
    ];
    bits.chain(edges).chain((0..step.ilog2()).map(|bit| step + (1 << bit))).chain(beyond).collect()
}

impl Vector {
    /// Valid, with operands that all differ and are not zero, so that a swap shows.
    pub(super) fn plain(opcode: Opcode) -> Self {
        let value = |(field, index): (&Field, i64)| match (field.class(), *field.range().end()) {
            (Some(_), 31) => 4 + index,
            (Some(_), max) => (1 + index).min(max),
            // Falling, since a bit string's end comes before its start.
            (None, max) => ((12 - index) * field.step()).min(max),
        };
        Self { opcode, numbers: opcode.fields().iter().zip(0..).map(value).collect() }
    }

    pub(super) fn with(&self, index: usize, value: i64) -> Self {
        let mut changed = self.clone();
        changed.numbers[index] = value;
        changed
    }

    fn with_all_registers(&self, number: i64) -> Self {
        let same = |(field, &other): (&Field, &i64)| {
            field.class().map_or(other, |_| number.min(*field.range().end()))
        };
        Self {
            numbers: self.opcode.fields().iter().zip(&self.numbers).map(same).collect(),
            ..*self
        }
    }

    /// The indices of the operands in which it differs from the plain vector.
    pub(super) fn changed(&self) -> SmallVec<[usize; 4]> {
        let plain = Self::plain(self.opcode);
        (0..self.numbers.len())
            .filter(|&index| self.numbers[index] != plain.numbers[index])
            .collect()
    }

    /// The vectors in which one operand is put back as in the plain vector.
    pub(super) fn simpler(&self) -> Vec<Self> {
        let plain = Self::plain(self.opcode);
        self.changed().into_iter().map(|index| self.with(index, plain.numbers[index])).collect()
    }

    /// The bits of the register fields in which it differs from the plain vector.
    pub(super) fn special_registers(&self) -> u32 {
        let plain = Self::plain(self.opcode);
        let fields = self.opcode.fields().iter().zip(self.numbers.iter().zip(&plain.numbers));
        let special =
            fields.filter(|(field, (own, plain))| field.class().is_some() && own != plain);
        special.fold(0, |bits, (field, _)| bits | field.mask())
    }

    /// The opcode.
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The operands, in the manual's order. Offsets are in bytes.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let fields = self.opcode.fields().iter().zip(&self.numbers);
        fields.map(|(field, &number)| field.operand(number).unwrap_or(Operand::Imm(number)))
    }

    /// The same as numbers: a register's is the one that instructions encode.
    pub fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    /// The instruction, or why there is none.
    pub fn inst(&self) -> Result<Inst, EncodeError> {
        Inst::new(self.opcode, &self.operands().collect::<SmallVec<[_; 4]>>())
    }

    /// As GNU assembly with numbered registers, which every assembler takes.
    pub(super) fn assembly(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            f.write_str(self.opcode.mnemonic())?;
            self.operands().enumerate().try_for_each(|(index, operand)| {
                f.write_str(if index == 0 { " " } else { ", " })?;
                match operand {
                    Operand::Reg(register) => {
                        write!(f, "${}{}", register.class().prefix(), register.number())
                    }
                    Operand::Imm(value) => write!(f, "{value}"),
                }
            })
        })
    }

    /// Less for a vector that is closer to the plain one, and has smaller numbers.
    pub(super) fn complexity(&self) -> (usize, u128) {
        let plain = Self::plain(self.opcode);
        let changed = self.numbers.iter().zip(&plain.numbers).filter(|(own, plain)| own != plain);
        changed.fold((0, 0), |(count, size), (own, _)| {
            (count + 1, size + u128::from(own.unsigned_abs()))
        })
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.opcode.mnemonic())?;
        self.numbers.iter().try_for_each(|number| write!(f, " {number}"))
    }
}
