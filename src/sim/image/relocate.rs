//! The static relocations of the psABI.

use object::elf::{self, RelocationType};

use super::Memory;
use crate::isa::{Inst, Opcode};

/// What a relocation may ask about a symbol.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) address: u64,
    pub(super) got_entry: u64,
    /// Only a thread-local symbol has one. It is also the second word of the GOT entry.
    pub(super) tp_offset: Option<u64>,
}

pub(super) struct Site {
    pub(super) kind: RelocationType,
    pub(super) place: u64,
    pub(super) addend: i64,
    /// Whether a `lu32i.d` and a `lu52i.d` follow, to supply the upper half.
    pub(super) is_extended: bool,
}

/// The piece of a value that goes into an instruction.
#[derive(Clone, Copy)]
enum Piece {
    Branch,
    Pcaddi,
    Call36,
    Low12,
    /// Bits 31:12, 51:32 and 63:52 of the value.
    High20,
    Higher20,
    Highest12,
    /// The same bits of the distance between the pages of the `pcalau12i` and the value.
    Page20,
    PageHigher20,
    PageHighest12,
}

/// Whether it only tells a linker what it may relax.
pub(super) fn is_hint(kind: RelocationType) -> bool {
    matches!(
        kind,
        elf::R_LARCH_NONE
            | elf::R_LARCH_RELAX
            | elf::R_LARCH_ALIGN
            | elf::R_LARCH_MARK_LA
            | elf::R_LARCH_MARK_PCREL
            | elf::R_LARCH_TLS_LE_ADD_R
    )
}

/// Whether it is for the `lu32i.d` of a sequence of four instructions.
pub(super) fn extends_reach(kind: RelocationType) -> bool {
    let anywhere = Target { address: 0, got_entry: 0, tp_offset: Some(0) };
    let site = Site { kind, place: 0, addend: 0, is_extended: false };
    matches!(site.piece(anywhere), Some((Piece::Higher20 | Piece::PageHigher20, _)))
}

impl Site {
    /// Gives `None` for an unknown type, a target out of reach or an unfit instruction.
    pub(super) fn apply(&self, target: Target, memory: &mut Memory) -> Option<()> {
        match self.piece(target) {
            Some((piece, value)) => self.patch_code(piece, value, memory),
            None => self.patch_data(target.address.wrapping_add_signed(self.addend), memory),
        }
    }

    fn piece(&self, target: Target) -> Option<(Piece, u64)> {
        let address = target.address.wrapping_add_signed(self.addend);
        let tp_offset = target.tp_offset.map(|offset| offset.wrapping_add_signed(self.addend));
        // With an addend, the entry would have to hold another address than the symbol's.
        let got = (self.addend == 0).then_some(target.got_entry);
        let tls_got = tp_offset.and(got);
        let ie = tls_got.map(|entry| entry + 8);
        Some(match self.kind {
            elf::R_LARCH_B16 | elf::R_LARCH_B21 | elf::R_LARCH_B26 => (Piece::Branch, address),
            elf::R_LARCH_CALL36 => (Piece::Call36, address),
            elf::R_LARCH_PCREL20_S2 => (Piece::Pcaddi, address),
            elf::R_LARCH_ABS_LO12 | elf::R_LARCH_PCALA_LO12 => (Piece::Low12, address),
            elf::R_LARCH_ABS_HI20 => (Piece::High20, address),
            elf::R_LARCH_ABS64_LO20 => (Piece::Higher20, address),
            elf::R_LARCH_ABS64_HI12 => (Piece::Highest12, address),
            elf::R_LARCH_PCALA_HI20 => (Piece::Page20, address),
            elf::R_LARCH_PCALA64_LO20 => (Piece::PageHigher20, address),
            elf::R_LARCH_PCALA64_HI12 => (Piece::PageHighest12, address),

            elf::R_LARCH_GOT_LO12 | elf::R_LARCH_GOT_PC_LO12 => (Piece::Low12, got?),
            elf::R_LARCH_GOT_HI20 => (Piece::High20, got?),
            elf::R_LARCH_GOT64_LO20 => (Piece::Higher20, got?),
            elf::R_LARCH_GOT64_HI12 => (Piece::Highest12, got?),
            elf::R_LARCH_GOT_PC_HI20 => (Piece::Page20, got?),
            elf::R_LARCH_GOT64_PC_LO20 => (Piece::PageHigher20, got?),
            elf::R_LARCH_GOT64_PC_HI12 => (Piece::PageHighest12, got?),

            elf::R_LARCH_TLS_LE_LO12 | elf::R_LARCH_TLS_LE_LO12_R => (Piece::Low12, tp_offset?),
            elf::R_LARCH_TLS_LE_HI20 => (Piece::High20, tp_offset?),
            elf::R_LARCH_TLS_LE_HI20_R => (Piece::High20, tp_offset?.wrapping_add(0x800)),
            elf::R_LARCH_TLS_LE64_LO20 => (Piece::Higher20, tp_offset?),
            elf::R_LARCH_TLS_LE64_HI12 => (Piece::Highest12, tp_offset?),

            elf::R_LARCH_TLS_IE_LO12 | elf::R_LARCH_TLS_IE_PC_LO12 => (Piece::Low12, ie?),
            elf::R_LARCH_TLS_IE_HI20 => (Piece::High20, ie?),
            elf::R_LARCH_TLS_IE64_LO20 => (Piece::Higher20, ie?),
            elf::R_LARCH_TLS_IE64_HI12 => (Piece::Highest12, ie?),
            elf::R_LARCH_TLS_IE_PC_HI20 => (Piece::Page20, ie?),
            elf::R_LARCH_TLS_IE64_PC_LO20 => (Piece::PageHigher20, ie?),
            elf::R_LARCH_TLS_IE64_PC_HI12 => (Piece::PageHighest12, ie?),

            elf::R_LARCH_TLS_GD_HI20 | elf::R_LARCH_TLS_LD_HI20 => (Piece::High20, tls_got?),
            elf::R_LARCH_TLS_GD_PC_HI20 | elf::R_LARCH_TLS_LD_PC_HI20 => (Piece::Page20, tls_got?),
            elf::R_LARCH_TLS_GD_PCREL20_S2 | elf::R_LARCH_TLS_LD_PCREL20_S2 => {
                (Piece::Pcaddi, tls_got?)
            }
            _ => return None,
        })
    }

    fn patch_code(&self, piece: Piece, value: u64, memory: &mut Memory) -> Option<()> {
        let distance = value.wrapping_sub(self.place) as i64;
        let pages = |behind| page_distance(value, self.place.wrapping_sub(behind));
        let is_near = |distance: u64| self.is_extended || i32::try_from(distance as i64).is_ok();
        let inst = instruction_at(self.place, memory)?;
        let operand = match piece {
            Piece::Branch => distance,
            Piece::Pcaddi => (distance % 4 == 0).then_some(distance / 4)?,
            Piece::Call36 => {
                let (next, low) = (self.place + 4, distance << 46 >> 46);
                set_operand(instruction_at(next, memory)?, low, next, memory)?;
                distance.checked_sub(low)? >> 18
            }
            Piece::Low12 if is_logical(inst.opcode()) => value as i64 & 0xfff,
            Piece::Low12 => bits(value, 0, 12),
            Piece::High20 => is_near(value).then_some(bits(value, 12, 20))?,
            Piece::Higher20 => bits(value, 32, 20),
            Piece::Highest12 => bits(value, 52, 12),
            Piece::Page20 => {
                let near = (value.wrapping_add(0x800) & !0xfff).wrapping_sub(self.place & !0xfff);
                is_near(near).then_some(bits(near, 12, 20))?
            }
            Piece::PageHigher20 => bits(pages(8), 32, 20),
            Piece::PageHighest12 => bits(pages(12), 52, 12),
        };
        set_operand(inst, operand, self.place, memory)
    }

    fn patch_data(&self, value: u64, memory: &mut Memory) -> Option<()> {
        let distance = value.wrapping_sub(self.place);
        let (width, is_sum, term) = match self.kind {
            elf::R_LARCH_64 => (64, false, value),
            elf::R_LARCH_32 => (32, false, u32::try_from(value).ok()?.into()),
            elf::R_LARCH_64_PCREL => (64, false, distance),
            elf::R_LARCH_32_PCREL => (32, false, i32::try_from(distance as i64).ok()? as u64),
            elf::R_LARCH_ADD6 => (6, true, value),
            elf::R_LARCH_ADD8 => (8, true, value),
            elf::R_LARCH_ADD16 => (16, true, value),
            elf::R_LARCH_ADD24 => (24, true, value),
            elf::R_LARCH_ADD32 => (32, true, value),
            elf::R_LARCH_ADD64 => (64, true, value),
            elf::R_LARCH_SUB6 => (6, true, value.wrapping_neg()),
            elf::R_LARCH_SUB8 => (8, true, value.wrapping_neg()),
            elf::R_LARCH_SUB16 => (16, true, value.wrapping_neg()),
            elf::R_LARCH_SUB24 => (24, true, value.wrapping_neg()),
            elf::R_LARCH_SUB32 => (32, true, value.wrapping_neg()),
            elf::R_LARCH_SUB64 => (64, true, value.wrapping_neg()),
            _ => return None,
        };
        let (bytes, mask) = (usize::div_ceil(width, 8), u64::MAX >> (64 - width));
        let old = memory.load(self.place, bytes).ok()? as u64;
        let new = if is_sum { old.wrapping_add(term) } else { term };
        memory.write(self.place, &(old & !mask | new & mask).to_le_bytes()[..bytes]).ok()
    }
}

/// What the upper half of an extreme sequence must hold. It undoes the sign extensions of the
/// `addi.d` and the `pcalau12i`.
fn page_distance(target: u64, pcalau12i: u64) -> u64 {
    let low = u64::from(bits(target, 0, 12) as u32);
    let rest = target.wrapping_sub(low).wrapping_sub(pcalau12i & !0xfff);
    rest.wrapping_sub((bits(rest, 12, 20) << 12) as u64)
}

/// `count` bits from `lsb` up, as a signed number.
fn bits(value: u64, lsb: u32, count: u32) -> i64 {
    (value << (64 - lsb - count)) as i64 >> (64 - count)
}

fn is_logical(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::ORI | Opcode::ANDI | Opcode::XORI)
}

fn instruction_at(place: u64, memory: &Memory) -> Option<Inst> {
    Inst::decode(memory.load(place, 4).ok()? as u32)
}

/// Replaces the last operand, if the field can hold `value`.
fn set_operand(inst: Inst, value: i64, place: u64, memory: &mut Memory) -> Option<()> {
    let field = inst.opcode().fields().last()?;
    let old = field.encode(field.decode(inst.word())).ok()?;
    let word = inst.word() ^ old | field.encode(value.into()).ok()?;
    memory.write(place, &word.to_le_bytes()).ok()
}
