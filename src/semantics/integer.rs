//! The instructions that compute a general register from general registers and immediates (manual
//! volume 1, sections 2.2.1 to 2.2.3, and 2.2.9).
//!
//! Each operation works on 64 bits and may leave anything above the width of its result, which is
//! then extended as the row's type says. So `add.w`, `add.d`, `addi.w` and `addi.d` are one line.

use super::control::compare;
use super::domain::{Binary, Domain, Unary};
use super::open::{Open, above};
use super::processor::Registers;
use crate::isa::{Feature, Inst, IntegerOperation as Operation};

/// The polynomials of IEEE 802.3 and of Castagnoli, reflected.
const CRC32: u64 = 0xedb8_8320;
const CRC32C: u64 = 0x82f6_3b78;

/// The lower block of each pair of neighbouring blocks, for blocks of 1, 2, 4, 8, 16 and 32 bits.
const LOWER_BLOCKS: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// The value for `rd`. The operands of `inst` must keep its opcode's rule.
#[inline]
pub(super) fn result<R: Registers>(
    operation: Operation,
    inst: Inst,
    registers: &mut R,
) -> R::Value {
    let opcode = inst.opcode();
    let bits = opcode.result_type().bits();
    let source = opcode.source_type();

    let constant = R::Value::constant;
    let rd = || registers.gpr(inst.rd());
    let rj = || registers.gpr(inst.rj());
    let rk = || registers.gpr(inst.rk());
    let immediate = |shift: u32| constant(inst.immediate().cast_unsigned() << shift);
    // The second source, of the operations that have a form with `rk` and one with an immediate.
    let operand = || match &opcode.fields()[2] {
        field if field.class().is_some() => rk(),
        field => constant(field.value(inst.word()).cast_unsigned()),
    };
    let shift_amount = || operand().masked(u64::from(bits - 1));

    let value = match operation {
        Operation::Add => rj().add(&operand()),
        Operation::Sub => rj().sub(&rk()),
        Operation::Addu16i => rj().add(&immediate(16)),
        Operation::Alsl => rj().shift_left(inst.immediate() as u32).add(&rk()),

        Operation::Lu12i => immediate(12),
        Operation::Lu32i => immediate(32).or(&rd().zero_extend(32)),
        Operation::Lu52i => immediate(52).or(&rj().zero_extend(52)),
        Operation::Pcaddi => registers.pc().add(&immediate(2)),
        Operation::Pcaddu12i => registers.pc().add(&immediate(12)),
        Operation::Pcaddu18i => registers.pc().add(&immediate(18)),
        Operation::Pcalau12i => registers.pc().add(&immediate(12)).masked(above(12)),

        Operation::Compare => compare(opcode, &rj(), &operand()),
        Operation::Maskeqz => rk().is_zero().select(&constant(0), &rj()),
        Operation::Masknez => rk().is_zero().select(&rj(), &constant(0)),

        Operation::And => rj().and(&operand()),
        Operation::Or => rj().or(&operand()),
        Operation::Xor => rj().xor(&operand()),
        Operation::Nor => rj().or(&rk()).complement(),
        Operation::Andn => rj().and(&rk().complement()),
        Operation::Orn => rj().or(&rk().complement()),

        Operation::Mul => rj().extend(source).mul(&rk().extend(source)),
        Operation::Mulh if bits < 64 => {
            rj().extend(source).mul(&rk().extend(source)).shift_right(bits)
        }
        Operation::Mulh if source.is_signed() => rj().binary(Binary::MulHighSigned, &rk()),
        Operation::Mulh => rj().binary(Binary::MulHighUnsigned, &rk()),
        Operation::Div if source.is_signed() => return divide(Binary::DivSigned, inst, registers),
        Operation::Div => return divide(Binary::DivUnsigned, inst, registers),
        Operation::Mod if source.is_signed() => return divide(Binary::RemSigned, inst, registers),
        Operation::Mod => return divide(Binary::RemUnsigned, inst, registers),

        Operation::Sll => rj().binary(Binary::ShiftLeft, &shift_amount()),
        Operation::Srl => {
            rj().zero_extend(bits).binary(Binary::ShiftRightUnsigned, &shift_amount())
        }
        Operation::Sra => rj().sign_extend(bits).binary(Binary::ShiftRightSigned, &shift_amount()),
        Operation::Rotr => rotate_right(&rj(), &shift_amount(), bits),

        Operation::Ext => rj().extend(source),
        Operation::Clz => leading_zeros(&rj(), bits),
        Operation::Clo => leading_zeros(&rj().complement(), bits),
        Operation::Ctz => trailing_zeros(&rj(), bits),
        Operation::Cto => trailing_zeros(&rj().complement(), bits),
        Operation::Bitrev => reverse(rj(), 1, source.bits()),
        Operation::Revb => reverse(rj(), 8, source.bits()),
        Operation::Revh => reverse(rj(), 16, source.bits()),
        Operation::Bytepick => match 8 * inst.immediate() as u32 {
            0 => rk(),
            picked => {
                rk().shift_left(picked).or(&rj().zero_extend(bits).shift_right(bits - picked))
            }
        },
        Operation::Bstrpick => {
            let (lsb, length) = bit_string(inst);
            rj().shift_right(lsb).zero_extend(length)
        }
        Operation::Bstrins => {
            let (lsb, length) = bit_string(inst);
            let replaced = !above(length) << lsb;
            rd().masked(!replaced).or(&rj().zero_extend(length).shift_left(lsb))
        }

        Operation::Crc => crc(CRC32, &rk(), &rj(), source.bits()),
        Operation::Crcc => crc(CRC32C, &rk(), &rj(), source.bits()),
    };
    value.extend(opcode.result_type())
}

/// The extended quotient or remainder of `rj` by `rk`. No division traps.
fn divide<R: Registers>(operator: Binary, inst: Inst, registers: &mut R) -> R::Value {
    let constant = R::Value::constant;
    let all_bits_if = |condition: &R::Value| condition.select(&constant(u64::MAX), &constant(0));
    let source = inst.opcode().source_type();
    let rj = registers.gpr(inst.rj());
    let rk = registers.gpr(inst.rk());

    let is_by_zero = rk.extend(source).is_zero();
    let divisor = is_by_zero.select(&constant(1), &rk.extend(source));
    let usual = rj.extend(source).binary(operator, &divisor).extend(inst.opcode().result_type());
    let result = registers.choose(Open::DivisionByZero, all_bits_if(&is_by_zero), usual);
    if source.bits() == 64 || registers.cpu().has(Feature::Div32) {
        return result;
    }
    // The unsigned forms want sign-extended operands too.
    let are_extended = rj.equals(&rj.sign_extend(32)).and(&rk.equals(&rk.sign_extend(32)));
    let is_open = are_extended.or(&is_by_zero).is_zero();
    registers.choose(Open::UnextendedDivision, all_bits_if(&is_open), result)
}

/// Rotates the low `bits` by an `amount` that is less than `bits`.
fn rotate_right<V: Domain>(value: &V, amount: &V, bits: u32) -> V {
    let value = value.zero_extend(bits);
    // `bits - amount` modulo `bits`, so that a rotation by zero does not shift by the whole width.
    let rest = V::constant(0).sub(amount).masked(u64::from(bits - 1));
    value.binary(Binary::ShiftRightUnsigned, amount).or(&value.binary(Binary::ShiftLeft, &rest))
}

/// Counts within the low `bits`.
fn leading_zeros<V: Domain>(value: &V, bits: u32) -> V {
    value.zero_extend(bits).unary(Unary::LeadingZeros).sub(&V::constant(u64::from(64 - bits)))
}

/// Counts within the low `bits`: ones above them stop the count.
fn trailing_zeros<V: Domain>(value: &V, bits: u32) -> V {
    value.or(&V::constant(above(bits))).unary(Unary::TrailingZeros)
}

/// Reverses the order of the units in each group. To swap neighbouring units, then neighbouring pairs
/// of them, and so on up to the halves of a group, does that.
fn reverse<V: Domain>(mut value: V, unit_bits: u32, group_bits: u32) -> V {
    for level in unit_bits.ilog2()..group_bits.ilog2() {
        let block_bits = 1 << level;
        let lower = LOWER_BLOCKS[level as usize];
        let raised = value.masked(lower).shift_left(block_bits);
        let lowered = value.shift_right(block_bits).masked(lower);
        value = raised.or(&lowered);
    }
    value
}

/// The first bit of a bit string, and its length.
#[inline]
fn bit_string(inst: Inst) -> (u32, u32) {
    let msb = inst.value(2) as u32;
    let lsb = inst.value(3) as u32;
    (lsb, msb - lsb + 1)
}

/// Feeds the low `bits` of `message` to a checksum, the lowest first.
fn crc<V: Domain>(polynomial: u64, checksum: &V, message: &V, bits: u32) -> V {
    let mut checksum = checksum.zero_extend(32);
    for bit in 0..bits {
        let carry = checksum.xor(&message.shift_right(bit)).masked(1);
        let feedback = carry.select(&V::constant(polynomial), &V::constant(0));
        checksum = checksum.shift_right(1).xor(&feedback);
    }
    checksum
}
