//! Chooses the vectors of an opcode.

use alloc::vec::Vec;

use super::effect;
use super::vector::Vector;
use crate::isa::alias::UD;
use crate::isa::{Field, Opcode};

/// How many vectors of each opcode have random operands.
const RANDOM: usize = 16;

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

/// The vectors that every seed gives.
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

/// A generator that is seeded from the mnemonic, so that an opcode's vectors do not depend on which
/// other opcodes are chosen or exist.
fn rng_for(opcode: Opcode, seed: u64) -> fastrand::Rng {
    let mix = |seed: u64, byte: u8| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
    fastrand::Rng::with_seed(opcode.mnemonic().bytes().fold(seed, mix))
}

/// The values to try in one field: every register, or an immediate's single bits, its limits, values
/// that are off its step, and values beyond it.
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
    let misaligned = (0..step.ilog2()).map(|bit| step + (1 << bit));
    bits.chain(edges).chain(misaligned).chain(beyond).collect()
}
