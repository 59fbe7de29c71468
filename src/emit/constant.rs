//! The instructions that load a constant.

use crate::isa::{Gpr, Inst, Opcode, Operand};

/// One to four instructions that set `rd` to `value`.
pub(crate) fn load(rd: Gpr, value: i64) -> impl Iterator<Item = Inst> {
    let lo12 = value & 0xfff;
    let hi20 = signed(value, 12, 20);
    let higher20 = signed(value, 32, 20);
    let highest12 = signed(value, 52, 12);
    let rd = Operand::from(rd);
    let zero = Operand::from(Gpr::ZERO);
    let steps = if value != 0 && value << 12 == 0 {
        [Some(inst(Opcode::LU52I_D, &[rd, zero, highest12.into()])), None, None, None]
    } else {
        let (first, second) = match hi20 {
            0 => (inst(Opcode::ORI, &[rd, zero, lo12.into()]), None),
            -1 if lo12 >= 0x800 => {
                (inst(Opcode::ADDI_W, &[rd, zero, (lo12 - 0x1000).into()]), None)
            }
            _ => (
                inst(Opcode::LU12I_W, &[rd, hi20.into()]),
                (lo12 != 0).then(|| inst(Opcode::ORI, &[rd, rd, lo12.into()])),
            ),
        };
        // Each step sign-extends what it sets, so the next is needed only if its bits differ.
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
fn signed(value: i64, lsb: u32, len: u32) -> i64 {
    value << (64 - lsb - len) >> (64 - len)
}

fn inst(opcode: Opcode, operands: &[Operand]) -> Inst {
    Inst::new(opcode, operands).expect("each part of a constant is cut to fit its field")
}
