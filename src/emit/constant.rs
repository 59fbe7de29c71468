//! The instructions that load a constant.

use crate::isa::{Gpr, Inst, Opcode, Operand};

/// One to four instructions that set `rd` to `value`.
pub(crate) fn load(rd: Gpr, value: i64) -> impl Iterator<Item = Inst> {
    let lo12 = value & 0xfff;
    let hi20 = signed_bits(value, 12, 20);
    let higher20 = signed_bits(value, 32, 20);
    let highest12 = signed_bits(value, 52, 12);
    let rd = Operand::from(rd);
    let zero = Operand::from(Gpr::ZERO);
    let has_only_highest12 = value != 0 && value << 12 == 0;
    let steps = if has_only_highest12 {
        [Some(inst(Opcode::LU52I_D, &[rd, zero, highest12.into()])), None, None, None]
    } else {
        let (first, second) = match hi20 {
            0 => (inst(Opcode::ORI, &[rd, zero, lo12.into()]), None),
            // The low word is a negative number of 12 bits.
            -1 if lo12 >= 0x800 => {
                (inst(Opcode::ADDI_W, &[rd, zero, (lo12 - 0x1000).into()]), None)
            }
            _ => (
                inst(Opcode::LU12I_W, &[rd, hi20.into()]),
                (lo12 != 0).then(|| inst(Opcode::ORI, &[rd, rd, lo12.into()])),
            ),
        };
        // Each step sign-extends what it sets, so the next is needed only if its bits are not all
        // copies of that sign, which `>> 63` gives.
        [
            Some(first),
            second,
            (higher20 != hi20 >> 63).then(|| inst(Opcode::LU32I_D, &[rd, higher20.into()])),
            (highest12 != higher20 >> 63)
                .then(|| inst(Opcode::LU52I_D, &[rd, rd, highest12.into()])),
        ]
    };
    steps.into_iter().flatten()
}

pub(crate) fn nop() -> Inst {
    inst(Opcode::ANDI, &[Gpr::ZERO.into(), Gpr::ZERO.into(), 0.into()])
}

/// `len` bits of `value` from bit `lsb` up, as a signed number.
pub(crate) fn signed_bits(value: i64, lsb: u32, len: u32) -> i64 {
    // The first shift brings the field to the top, and the second brings it down with its sign.
    value << (64 - lsb - len) >> (64 - len)
}

fn inst(opcode: Opcode, operands: &[Operand]) -> Inst {
    Inst::new(opcode, operands).expect("each part of a constant is cut to fit its field")
}
