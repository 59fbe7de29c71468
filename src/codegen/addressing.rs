//! The forms in which an access, or `addi.d`, can add to its base.

use crate::isa::Opcode as O;

/// The form of `opcode` that has `offset` as an immediate, if there is one.
pub(super) fn reaching(opcode: O, offset: i64) -> Option<O> {
    match opcode {
        _ if (-0x800..0x800).contains(&offset) => Some(opcode),
        _ if !(-0x8000..0x8000).contains(&offset) || offset % 4 != 0 => None,
        // These four have forms with 14 bits that count words.
        O::LD_W => Some(O::LDPTR_W),
        O::LD_D => Some(O::LDPTR_D),
        O::ST_W => Some(O::STPTR_W),
        O::ST_D => Some(O::STPTR_D),
        _ => None,
    }
}

/// The form of `opcode` that adds a register.
pub(super) fn indexed(opcode: O) -> O {
    match opcode {
        O::LD_B => O::LDX_B,
        O::LD_BU => O::LDX_BU,
        O::LD_H => O::LDX_H,
        O::LD_HU => O::LDX_HU,
        O::LD_W => O::LDX_W,
        O::LD_WU => O::LDX_WU,
        O::LD_D => O::LDX_D,
        O::ST_B => O::STX_B,
        O::ST_H => O::STX_H,
        O::ST_W => O::STX_W,
        O::ST_D => O::STX_D,
        O::FLD_S => O::FLDX_S,
        O::FLD_D => O::FLDX_D,
        O::FST_S => O::FSTX_S,
        O::FST_D => O::FSTX_D,
        O::VLD => O::VLDX,
        O::VST => O::VSTX,
        O::XVLD => O::XVLDX,
        O::XVST => O::XVSTX,
        O::ADDI_D => O::ADD_D,
        _ => unreachable!("{opcode} has no base and offset"),
    }
}

/// The load and the store of a floating-point or vector register that has 8, 16 or 32 bytes.
pub(super) fn of_float_register(bytes: u32) -> [O; 2] {
    match bytes {
        32 => [O::XVLD, O::XVST],
        16 => [O::VLD, O::VST],
        _ => [O::FLD_D, O::FST_D],
    }
}
