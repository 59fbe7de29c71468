//! Applies the static relocations of the psABI, for the loaders of `sim` and `jit`.

use super::RelocKind as Kind;
use crate::isa::{Inst, Opcode};

/// The bytes that are being relocated, by their final addresses.
pub(crate) trait Memory {
    /// Up to 8 bytes, as a little-endian number.
    fn get(&self, address: u64, bytes: usize) -> Option<u64>;

    fn set(&mut self, address: u64, bytes: &[u8]) -> Option<()>;
}

/// What a relocation may ask about a symbol.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) address: u64,
    pub(crate) got_entry: u64,
    /// Only a thread-local symbol has one. Its GOT entry has four words: the module and this offset, and
    /// then a descriptor, which is a function and this offset again.
    pub(crate) tp_offset: Option<u64>,
}

pub(crate) struct Site {
    pub(crate) kind: Kind,
    pub(crate) place: u64,
    pub(crate) addend: i64,
    /// Whether a `lu32i.d` and a `lu52i.d` follow, to supply the upper half.
    pub(crate) is_extended: bool,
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

/// Stands in for a symbol where only the type of a relocation matters.
const ANYWHERE: Target = Target { address: 0, got_entry: 1, tp_offset: None };

impl Kind {
    /// Whether it is for the `lu32i.d` of a sequence of four instructions.
    pub(crate) fn extends_reach(self) -> bool {
        let target = Target { tp_offset: Some(0), ..ANYWHERE };
        matches!(Site::bare(self).piece(target), Some((Piece::Higher20 | Piece::PageHigher20, _)))
    }

    /// Whether it refers to the GOT entry that holds a symbol's address.
    pub(crate) fn uses_got(self) -> bool {
        Site::bare(self).piece(ANYWHERE).is_some_and(|(_, value)| value == ANYWHERE.got_entry)
    }

    /// Whether [`Site::apply`] knows it, for a symbol that is not thread-local.
    pub(crate) fn is_applicable(self) -> bool {
        let site = Site::bare(self);
        site.piece(ANYWHERE).is_some() || site.datum(0).is_some() || site.uleb128_term(0).is_some()
    }
}

impl Site {
    fn bare(kind: Kind) -> Self {
        Self { kind, place: 0, addend: 0, is_extended: false }
    }

    /// Gives `None` for an unknown type, a target out of reach or an unfit instruction.
    pub(crate) fn apply(&self, target: Target, memory: &mut impl Memory) -> Option<()> {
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
        let descriptor = tls_got.map(|entry| entry + 16);
        Some(match self.kind {
            Kind::B16 | Kind::B21 | Kind::B26 => (Piece::Branch, address),
            Kind::CALL36 => (Piece::Call36, address),
            Kind::PCREL20_S2 => (Piece::Pcaddi, address),
            Kind::ABS_LO12 | Kind::PCALA_LO12 => (Piece::Low12, address),
            Kind::ABS_HI20 => (Piece::High20, address),
            Kind::ABS64_LO20 => (Piece::Higher20, address),
            Kind::ABS64_HI12 => (Piece::Highest12, address),
            Kind::PCALA_HI20 => (Piece::Page20, address),
            Kind::PCALA64_LO20 => (Piece::PageHigher20, address),
            Kind::PCALA64_HI12 => (Piece::PageHighest12, address),

            Kind::GOT_LO12 | Kind::GOT_PC_LO12 => (Piece::Low12, got?),
            Kind::GOT_HI20 => (Piece::High20, got?),
            Kind::GOT64_LO20 => (Piece::Higher20, got?),
            Kind::GOT64_HI12 => (Piece::Highest12, got?),
            Kind::GOT_PC_HI20 => (Piece::Page20, got?),
            Kind::GOT64_PC_LO20 => (Piece::PageHigher20, got?),
            Kind::GOT64_PC_HI12 => (Piece::PageHighest12, got?),

            Kind::TLS_LE_LO12 | Kind::TLS_LE_LO12_R => (Piece::Low12, tp_offset?),
            Kind::TLS_LE_HI20 => (Piece::High20, tp_offset?),
            Kind::TLS_LE_HI20_R => (Piece::High20, tp_offset?.wrapping_add(0x800)),
            Kind::TLS_LE64_LO20 => (Piece::Higher20, tp_offset?),
            Kind::TLS_LE64_HI12 => (Piece::Highest12, tp_offset?),

            Kind::TLS_IE_LO12 | Kind::TLS_IE_PC_LO12 => (Piece::Low12, ie?),
            Kind::TLS_IE_HI20 => (Piece::High20, ie?),
            Kind::TLS_IE64_LO20 => (Piece::Higher20, ie?),
            Kind::TLS_IE64_HI12 => (Piece::Highest12, ie?),
            Kind::TLS_IE_PC_HI20 => (Piece::Page20, ie?),
            Kind::TLS_IE64_PC_LO20 => (Piece::PageHigher20, ie?),
            Kind::TLS_IE64_PC_HI12 => (Piece::PageHighest12, ie?),

            Kind::TLS_GD_HI20 | Kind::TLS_LD_HI20 => (Piece::High20, tls_got?),
            Kind::TLS_GD_PC_HI20 | Kind::TLS_LD_PC_HI20 => (Piece::Page20, tls_got?),
            Kind::TLS_GD_PCREL20_S2 | Kind::TLS_LD_PCREL20_S2 => (Piece::Pcaddi, tls_got?),

            Kind::TLS_DESC_LO12 | Kind::TLS_DESC_PC_LO12 => (Piece::Low12, descriptor?),
            Kind::TLS_DESC_HI20 => (Piece::High20, descriptor?),
            Kind::TLS_DESC64_LO20 => (Piece::Higher20, descriptor?),
            Kind::TLS_DESC64_HI12 => (Piece::Highest12, descriptor?),
            Kind::TLS_DESC_PC_HI20 => (Piece::Page20, descriptor?),
            Kind::TLS_DESC64_PC_LO20 => (Piece::PageHigher20, descriptor?),
            Kind::TLS_DESC64_PC_HI12 => (Piece::PageHighest12, descriptor?),
            Kind::TLS_DESC_PCREL20_S2 => (Piece::Pcaddi, descriptor?),
            _ => return None,
        })
    }

    fn patch_code(&self, piece: Piece, value: u64, memory: &mut impl Memory) -> Option<()> {
        let distance = value.wrapping_sub(self.place) as i64;
        let pages = |behind| page_distance(value, self.place.wrapping_sub(behind));
        let is_near = |distance: u64| self.is_extended || i32::try_from(distance as i64).is_ok();
        let inst = instruction_at(self.place, memory)?;
        let operand = match piece {
            Piece::Branch => distance,
            Piece::Pcaddi => (distance % 4 == 0).then_some(distance / 4)?,
            Piece::Call36 => {
                let next = self.place + 4;
                let low = distance << 46 >> 46;
                set_operand(instruction_at(next, memory)?, low, next, memory)?;
                distance.checked_sub(low)? >> 18
            }
            Piece::Low12 if is_logical(inst.opcode()) => value as i64 & 0xfff,
            Piece::Low12 => bits(value, 0, 12),
            Piece::High20 => is_near(value).then_some(bits(value, 12, 20))?,
            Piece::Higher20 => bits(value, 32, 20),
            Piece::Highest12 => bits(value, 52, 12),
            Piece::Page20 => {
                let near = page_for(value).wrapping_sub(self.place & !0xfff);
                is_near(near).then_some(bits(near, 12, 20))?
            }
            Piece::PageHigher20 => bits(pages(8), 32, 20),
            Piece::PageHighest12 => bits(pages(12), 52, 12),
        };
        set_operand(inst, operand, self.place, memory)
    }

    /// The width in bits, whether the term is added to what is there, and the term.
    fn datum(&self, value: u64) -> Option<(usize, bool, u64)> {
        let distance = value.wrapping_sub(self.place);
        Some(match self.kind {
            Kind::ABS64 => (64, false, value),
            Kind::ABS32 => (32, false, u32::try_from(value).ok()?.into()),
            Kind::PCREL64 => (64, false, distance),
            Kind::PCREL32 => (32, false, i32::try_from(distance as i64).ok()? as u64),
            Kind::ADD6 => (6, true, value),
            Kind::ADD8 => (8, true, value),
            Kind::ADD16 => (16, true, value),
            Kind::ADD24 => (24, true, value),
            Kind::ADD32 => (32, true, value),
            Kind::ADD64 => (64, true, value),
            Kind::SUB6 => (6, true, value.wrapping_neg()),
            Kind::SUB8 => (8, true, value.wrapping_neg()),
            Kind::SUB16 => (16, true, value.wrapping_neg()),
            Kind::SUB24 => (24, true, value.wrapping_neg()),
            Kind::SUB32 => (32, true, value.wrapping_neg()),
            Kind::SUB64 => (64, true, value.wrapping_neg()),
            _ => return None,
        })
    }

    /// What is added to the ULEB128 number at the place, if the relocation is for one.
    fn uleb128_term(&self, value: u64) -> Option<u64> {
        match self.kind {
            Kind::ADD_ULEB128 => Some(value),
            Kind::SUB_ULEB128 => Some(value.wrapping_neg()),
            _ => None,
        }
    }

    /// The number keeps its length, and the sum wraps around within that.
    fn add_to_uleb128(&self, term: u64, memory: &mut impl Memory) -> Option<()> {
        const MORE: u64 = 0x80;
        let mut carried = term;
        for place in (self.place..).take(u64::BITS.div_ceil(7) as usize) {
            let old = memory.get(place, 1)?;
            let sum = carried.wrapping_add(old & !MORE);
            // The tenth byte has only one of the 64 bits.
            let digit = if place - self.place == 9 { sum & 1 } else { sum % MORE };
            memory.set(place, &[(old & MORE | digit) as u8])?;
            if old & MORE == 0 {
                return Some(());
            }
            carried = sum >> 7;
        }
        None
    }

    fn patch_data(&self, value: u64, memory: &mut impl Memory) -> Option<()> {
        if let Some(term) = self.uleb128_term(value) {
            return self.add_to_uleb128(term, memory);
        }
        let (width, is_sum, term) = self.datum(value)?;
        let bytes = usize::div_ceil(width, 8);
        let mask = u64::MAX >> (64 - width);
        let old = memory.get(self.place, bytes)?;
        let new = if is_sum { old.wrapping_add(term) } else { term };
        memory.set(self.place, &(old & !mask | new & mask).to_le_bytes()[..bytes])
    }
}

/// What a `pcalau12i` must yield for a signed 12-bit offset from it to reach `address`.
pub(crate) fn page_for(address: u64) -> u64 {
    address.wrapping_add(0x800) & !0xfff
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

pub(crate) fn instruction_at(place: u64, memory: &impl Memory) -> Option<Inst> {
    Inst::decode(memory.get(place, 4)? as u32)
}

/// Replaces the last operand, if the field can hold `value`.
fn set_operand(inst: Inst, value: i64, place: u64, memory: &mut impl Memory) -> Option<()> {
    let field = inst.opcode().fields().last()?;
    let old = field.encode(field.decode(inst.word())).ok()?;
    let word = inst.word() ^ old | field.encode(value.into()).ok()?;
    memory.set(place, &word.to_le_bytes())
}
