//! The operands of an x86-64 instruction.

use iced_x86::Register;

use super::Reg;
use crate::atomic::Width;

/// The operand beside the one in memory.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// A constant, sign-extended from the operation's width.
    Immediate(i64),
    /// As many of a register's low bits as the operation has.
    Low(Reg),
    /// `ah`, `ch`, `dh` or `bh`.
    HighByte(Reg),
}

#[derive(Clone, Copy)]
pub(super) enum Segment {
    Fs,
    Gs,
}

/// `segment + (base + (index << scale) + displacement)`. The displacement includes any `rip`.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) segment: Option<Segment>,
    pub(super) base: Option<Reg>,
    pub(super) index: Option<(Reg, u32)>,
    pub(super) displacement: i64,
    /// Whether the sum in brackets is cut to 32 bits.
    pub(super) is_short: bool,
}

/// The size of the memory operand, if there is one and it is an integer's.
#[inline]
pub(super) fn memory_width(decoded: &iced_x86::Instruction) -> Option<Width> {
    Width::from_bits(decoded.memory_size().size() as u32 * 8)
}

impl Operand {
    /// `None` unless `part` is of a general register.
    pub(super) fn register(part: Register) -> Option<Self> {
        let register = Reg::around(part)?;
        let is_high_byte = (Register::AH..=Register::BH).contains(&part);
        Some(if is_high_byte { Self::HighByte(register) } else { Self::Low(register) })
    }
}

impl Address {
    /// The address of the memory operand.
    pub(super) fn of(decoded: &iced_x86::Instruction) -> Self {
        let base = decoded.memory_base();
        let index = decoded.memory_index();
        let is_32_bits = |register| (Register::EAX..=Register::R15D).contains(&register);
        let has_32_bit_register = is_32_bits(base) || is_32_bits(index);
        Self {
            segment: match decoded.segment_prefix() {
                Register::FS => Some(Segment::Fs),
                Register::GS => Some(Segment::Gs),
                _ => None,
            },
            base: Reg::around(base),
            index: Reg::around(index).map(|index| (index, decoded.memory_index_scale().ilog2())),
            displacement: if has_32_bit_register {
                (decoded.memory_displacement32() as i32).into()
            } else {
                decoded.memory_displacement64() as i64
            },
            // iced gives a displacement of four bytes the size of the address.
            is_short: has_32_bit_register || decoded.memory_displ_size() == 4,
        }
    }

    /// The address, if it depends on no register.
    pub(super) fn constant(&self) -> Option<u64> {
        let is_constant = self.segment.is_none() && self.base.is_none() && self.index.is_none();
        is_constant.then_some(self.displacement as u64)
    }
}
