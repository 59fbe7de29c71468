//! The instructions that compute a general register from general registers and immediates.

use super::{Core, immediate, rd, rj, rk, signed, unsigned};
use crate::isa::{Inst, Opcode as Op, cpucfg};

/// The polynomials of IEEE 802.3 and of Castagnoli, reflected.
const CRC32: u32 = 0xedb8_8320;
const CRC32C: u32 = 0x82f6_3b78;

impl Core {
    /// The value for `rd`, if `inst` is such an instruction.
    #[inline]
    pub(super) fn integer(&self, inst: Inst) -> Option<u64> {
        let j = self.gpr[rj(inst)];
        let k = self.gpr[rk(inst)];
        let jw = j as u32;
        let kw = k as u32;
        let imm = || immediate(inst);
        Some(match inst.opcode() {
            Op::ADD_W => word(jw.wrapping_add(kw)),
            Op::ADD_D => j.wrapping_add(k),
            Op::SUB_W => word(jw.wrapping_sub(kw)),
            Op::SUB_D => j.wrapping_sub(k),
            Op::ADDI_W => word(jw.wrapping_add(imm() as u32)),
            Op::ADDI_D => j.wrapping_add(imm()),
            Op::ADDU16I_D => j.wrapping_add(imm() << 16),
            Op::ALSL_W => word((jw << imm()).wrapping_add(kw)),
            Op::ALSL_WU => (jw << imm()).wrapping_add(kw).into(),
            Op::ALSL_D => (j << imm()).wrapping_add(k),

            Op::LU12I_W => imm() << 12,
            Op::LU32I_D => imm() << 32 | unsigned(self.gpr[rd(inst)], 32),
            Op::LU52I_D => imm() << 52 | unsigned(j, 52),
            Op::PCADDI => self.pc.wrapping_add(imm() << 2),
            Op::PCADDU12I => self.pc.wrapping_add(imm() << 12),
            Op::PCADDU18I => self.pc.wrapping_add(imm() << 18),
            Op::PCALAU12I => self.pc.wrapping_add(imm() << 12) & !0xfff,

            Op::SLT => ((j as i64) < k as i64).into(),
            Op::SLTU => (j < k).into(),
            Op::SLTI => ((j as i64) < imm() as i64).into(),
            Op::SLTUI => (j < imm()).into(),
            Op::MASKEQZ if k == 0 => 0,
            Op::MASKNEZ if k != 0 => 0,
            Op::MASKEQZ | Op::MASKNEZ => j,

            Op::AND => j & k,
            Op::OR => j | k,
            Op::XOR => j ^ k,
            Op::NOR => !(j | k),
            Op::ANDN => j & !k,
            Op::ORN => j | !k,
            Op::ANDI => j & imm(),
            Op::ORI => j | imm(),
            Op::XORI => j ^ imm(),

            Op::SLL_W => word(jw.wrapping_shl(kw)),
            Op::SRL_W => word(jw.wrapping_shr(kw)),
            Op::SRA_W => (jw as i32).wrapping_shr(kw) as u64,
            Op::ROTR_W => word(jw.rotate_right(kw)),
            Op::SLL_D => j.wrapping_shl(kw),
            Op::SRL_D => j.wrapping_shr(kw),
            Op::SRA_D => (j as i64).wrapping_shr(kw) as u64,
            Op::ROTR_D => j.rotate_right(kw),
            Op::SLLI_W => word(jw << imm()),
            Op::SRLI_W => word(jw >> imm()),
            Op::SRAI_W => (jw as i32 >> imm()) as u64,
            Op::ROTRI_W => word(jw.rotate_right(imm() as u32)),
            Op::SLLI_D => j << imm(),
            Op::SRLI_D => j >> imm(),
            Op::SRAI_D => (j as i64 >> imm()) as u64,
            Op::ROTRI_D => j.rotate_right(imm() as u32),

            Op::EXT_W_B => j as i8 as u64,
            Op::EXT_W_H => j as i16 as u64,
            Op::BSTRPICK_W => word(pick(inst, j) as u32),
            Op::BSTRPICK_D => pick(inst, j),
            Op::BSTRINS_W => word(insert(inst, self.gpr[rd(inst)], j) as u32),
            Op::BSTRINS_D => insert(inst, self.gpr[rd(inst)], j),
            Op::BYTEPICK_W => word(((k << 32 | u64::from(jw)) << (8 * imm()) >> 32) as u32),
            Op::BYTEPICK_D => ((u128::from(k) << 64 | u128::from(j)) << (8 * imm()) >> 64) as u64,

            Op::CPUCFG => cpucfg::word(self.cpu, j).into(),
            opcode => return product(opcode, j, k).or_else(|| bits(opcode, j, k)),
        })
    }
}

/// Multiplication and division. To divide by zero is to divide by one.
#[inline]
fn product(opcode: Op, j: u64, k: u64) -> Option<u64> {
    let jw = j as u32;
    let kw = k as u32;
    let divisor_w = kw.max(1);
    let divisor_d = k.max(1);
    Some(match opcode {
        Op::MUL_W => word(jw.wrapping_mul(kw)),
        Op::MUL_D => j.wrapping_mul(k),
        Op::MULW_D_W => (signed(j, 32) * signed(k, 32)) as u64,
        Op::MULW_D_WU => u64::from(jw) * u64::from(kw),
        Op::MULH_W => ((signed(j, 32) * signed(k, 32)) >> 32) as u64,
        Op::MULH_WU => word(((u64::from(jw) * u64::from(kw)) >> 32) as u32),
        Op::MULH_D => ((i128::from(j as i64) * i128::from(k as i64)) >> 64) as u64,
        Op::MULH_DU => ((u128::from(j) * u128::from(k)) >> 64) as u64,
        Op::DIV_W => (jw as i32).wrapping_div(divisor_w as i32) as u64,
        Op::MOD_W => (jw as i32).wrapping_rem(divisor_w as i32) as u64,
        Op::DIV_WU => word(jw / divisor_w),
        Op::MOD_WU => word(jw % divisor_w),
        Op::DIV_D => (j as i64).wrapping_div(divisor_d as i64) as u64,
        Op::MOD_D => (j as i64).wrapping_rem(divisor_d as i64) as u64,
        Op::DIV_DU => j / divisor_d,
        Op::MOD_DU => j % divisor_d,
        _ => return None,
    })
}

/// Counts, reversals and checksums.
#[inline]
fn bits(opcode: Op, j: u64, k: u64) -> Option<u64> {
    let jw = j as u32;
    Some(match opcode {
        Op::CLO_W => jw.leading_ones().into(),
        Op::CLZ_W => jw.leading_zeros().into(),
        Op::CTO_W => jw.trailing_ones().into(),
        Op::CTZ_W => jw.trailing_zeros().into(),
        Op::CLO_D => j.leading_ones().into(),
        Op::CLZ_D => j.leading_zeros().into(),
        Op::CTO_D => j.trailing_ones().into(),
        Op::CTZ_D => j.trailing_zeros().into(),

        Op::REVB_2H => word(swap_bytes_in_halfwords(j) as u32),
        Op::REVB_4H => swap_bytes_in_halfwords(j),
        Op::REVB_2W => j.swap_bytes().rotate_left(32),
        Op::REVB_D => j.swap_bytes(),
        Op::REVH_2W => swap_bytes_in_halfwords(j.swap_bytes()).rotate_left(32),
        Op::REVH_D => swap_bytes_in_halfwords(j.swap_bytes()),
        Op::BITREV_4B => word(jw.reverse_bits().swap_bytes()),
        Op::BITREV_8B => j.reverse_bits().swap_bytes(),
        Op::BITREV_W => word(jw.reverse_bits()),
        Op::BITREV_D => j.reverse_bits(),

        Op::CRC_W_B_W => crc(CRC32, k, j, 8),
        Op::CRC_W_H_W => crc(CRC32, k, j, 16),
        Op::CRC_W_W_W => crc(CRC32, k, j, 32),
        Op::CRC_W_D_W => crc(CRC32, k, j, 64),
        Op::CRCC_W_B_W => crc(CRC32C, k, j, 8),
        Op::CRCC_W_H_W => crc(CRC32C, k, j, 16),
        Op::CRCC_W_W_W => crc(CRC32C, k, j, 32),
        Op::CRCC_W_D_W => crc(CRC32C, k, j, 64),
        _ => return None,
    })
}

/// A 32-bit result as a register holds it.
#[inline]
fn word(value: u32) -> u64 {
    value as i32 as u64
}

/// The first bit of a bit string, and a mask of its length.
#[inline]
fn bit_string(inst: Inst) -> (i64, u64) {
    let msb = inst.value(2);
    let lsb = inst.value(3);
    (lsb, u64::MAX >> (63 - (msb - lsb)))
}

#[inline]
fn pick(inst: Inst, source: u64) -> u64 {
    let (lsb, mask) = bit_string(inst);
    source >> lsb & mask
}

#[inline]
fn insert(inst: Inst, target: u64, source: u64) -> u64 {
    let (lsb, mask) = bit_string(inst);
    target & !(mask << lsb) | (source & mask) << lsb
}

fn swap_bytes_in_halfwords(value: u64) -> u64 {
    const LOW_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    (value & LOW_BYTES) << 8 | value >> 8 & LOW_BYTES
}

fn crc(polynomial: u32, checksum: u64, message: u64, bits: u32) -> u64 {
    word((0..bits).fold(checksum as u32, |checksum, bit| {
        let carry = (checksum ^ (message >> bit) as u32) & 1;
        (checksum >> 1) ^ (carry * polynomial)
    }))
}
