//! Applies one static relocation of the psABI.

use super::memory::Memory;
use crate::emit::constant::signed_bits;
use crate::isa::{Inst, Opcode};
use crate::module::RelocKind;

/// What a relocation may ask about its symbol.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(super) address: u64,
    /// The address of the symbol's entry in the GOT, which holds [`got_words`](Self::got_words).
    pub(super) got_entry: Option<u64>,
    /// Only a thread-local symbol has one.
    pub(super) tp_offset: Option<u64>,
}

/// Where a thread-local symbol's GOT entry has the word for the initial-exec model.
const GOT_TP_OFFSET: u64 = 8;

/// Where a thread-local symbol's GOT entry has its descriptor.
const GOT_DESCRIPTOR: u64 = 16;

impl Target {
    /// A symbol that has nothing but an address.
    pub(crate) fn at(address: u64) -> Self {
        Self { address, got_entry: None, tp_offset: None }
    }

    /// The contents of the GOT entry. For most symbols that is just the address.
    ///
    /// A thread-local symbol needs four words. The first two are the argument of `__tls_get_addr`: the
    /// number of the module, and the offset. The other two are a descriptor: a function, and the offset again.
    pub(super) fn got_words(self, descriptor_function: impl FnOnce() -> u64) -> [u64; 4] {
        match self.tp_offset {
            Some(offset) => [1, offset, descriptor_function(), offset],
            None => [self.address, 0, 0, 0],
        }
    }
}

/// A relocation whose place has its final address.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub(crate) kind: RelocKind,
    pub(crate) place: u64,
    pub(crate) addend: i64,
    /// Whether a `lu32i.d` and a `lu52i.d` follow, to supply the upper half.
    pub(crate) is_extended: bool,
}

/// The number that a relocation takes from its symbol.
#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Address,
    GotEntry,
    TpOffset,
    /// The offset from `$tp`, rounded so that a signed 12-bit immediate makes up the rest.
    RoundedTpOffset,
    /// The address of the GOT's word with the offset from `$tp`.
    TpOffsetEntry,
    /// The address of the argument of `__tls_get_addr`.
    TlsIndex,
    TlsDescriptor,
}

/// What a relocation writes that number into.
#[derive(Clone, Copy)]
enum Field {
    /// The last operand of an instruction.
    Operand(Piece),
    Data(Datum),
}

/// What an instruction gets of the number.
#[derive(Clone, Copy)]
enum Piece {
    /// The distance from the instruction, in bytes.
    Branch,
    /// The distance from the instruction, in words.
    Pcaddi,
    /// The distance from the instruction, split between it and the `jirl` after it.
    Call36,
    /// Bits 11:0.
    Low12,
    /// Bits 31:12.
    High20,
    /// Bits 51:32.
    Higher20,
    /// Bits 63:52.
    Highest12,
    /// Bits 31:12 of the distance from the page of the `pcalau12i`.
    Page20,
    /// Bits 51:32 of the distance from the page of the `pcalau12i`, which is two instructions back.
    PageHigher20,
    /// Bits 63:52 of the distance from the page of the `pcalau12i`, which is three instructions back.
    PageHighest12,
}

/// How data changes. The numbers are widths in bits.
#[derive(Clone, Copy)]
enum Datum {
    Absolute(u32),
    PcRelative(u32),
    Add(u32),
    Subtract(u32),
    AddUleb128,
    SubtractUleb128,
}

/// The psABI's table. It gives `None` for a type that only marks a place, or that we cannot apply.
fn formula(kind: RelocKind) -> Option<(Quantity, Field)> {
    use Piece::*;
    use Quantity::*;
    use RelocKind as R;

    let operand = |quantity, piece| Some((quantity, Field::Operand(piece)));
    let data = |datum| Some((Address, Field::Data(datum)));
    match kind {
        R::B16 | R::B21 | R::B26 => operand(Address, Branch),
        R::CALL36 => operand(Address, Call36),
        R::PCREL20_S2 => operand(Address, Pcaddi),
        R::ABS_LO12 | R::PCALA_LO12 => operand(Address, Low12),
        R::ABS_HI20 => operand(Address, High20),
        R::ABS64_LO20 => operand(Address, Higher20),
        R::ABS64_HI12 => operand(Address, Highest12),
        R::PCALA_HI20 => operand(Address, Page20),
        R::PCALA64_LO20 => operand(Address, PageHigher20),
        R::PCALA64_HI12 => operand(Address, PageHighest12),

        R::GOT_LO12 | R::GOT_PC_LO12 => operand(GotEntry, Low12),
        R::GOT_HI20 => operand(GotEntry, High20),
        R::GOT64_LO20 => operand(GotEntry, Higher20),
        R::GOT64_HI12 => operand(GotEntry, Highest12),
        R::GOT_PC_HI20 => operand(GotEntry, Page20),
        R::GOT64_PC_LO20 => operand(GotEntry, PageHigher20),
        R::GOT64_PC_HI12 => operand(GotEntry, PageHighest12),

        R::TLS_LE_LO12 | R::TLS_LE_LO12_R => operand(TpOffset, Low12),
        R::TLS_LE_HI20 => operand(TpOffset, High20),
        R::TLS_LE_HI20_R => operand(RoundedTpOffset, High20),
        R::TLS_LE64_LO20 => operand(TpOffset, Higher20),
        R::TLS_LE64_HI12 => operand(TpOffset, Highest12),

        R::TLS_IE_LO12 | R::TLS_IE_PC_LO12 => operand(TpOffsetEntry, Low12),
        R::TLS_IE_HI20 => operand(TpOffsetEntry, High20),
        R::TLS_IE64_LO20 => operand(TpOffsetEntry, Higher20),
        R::TLS_IE64_HI12 => operand(TpOffsetEntry, Highest12),
        R::TLS_IE_PC_HI20 => operand(TpOffsetEntry, Page20),
        R::TLS_IE64_PC_LO20 => operand(TpOffsetEntry, PageHigher20),
        R::TLS_IE64_PC_HI12 => operand(TpOffsetEntry, PageHighest12),

        R::TLS_GD_HI20 | R::TLS_LD_HI20 => operand(TlsIndex, High20),
        R::TLS_GD_PC_HI20 | R::TLS_LD_PC_HI20 => operand(TlsIndex, Page20),
        R::TLS_GD_PCREL20_S2 | R::TLS_LD_PCREL20_S2 => operand(TlsIndex, Pcaddi),

        R::TLS_DESC_LO12 | R::TLS_DESC_PC_LO12 => operand(TlsDescriptor, Low12),
        R::TLS_DESC_HI20 => operand(TlsDescriptor, High20),
        R::TLS_DESC64_LO20 => operand(TlsDescriptor, Higher20),
        R::TLS_DESC64_HI12 => operand(TlsDescriptor, Highest12),
        R::TLS_DESC_PC_HI20 => operand(TlsDescriptor, Page20),
        R::TLS_DESC64_PC_LO20 => operand(TlsDescriptor, PageHigher20),
        R::TLS_DESC64_PC_HI12 => operand(TlsDescriptor, PageHighest12),
        R::TLS_DESC_PCREL20_S2 => operand(TlsDescriptor, Pcaddi),

        R::ABS32 => data(Datum::Absolute(32)),
        R::ABS64 => data(Datum::Absolute(64)),
        R::PCREL32 => data(Datum::PcRelative(32)),
        R::PCREL64 => data(Datum::PcRelative(64)),
        R::ADD6 => data(Datum::Add(6)),
        R::ADD8 => data(Datum::Add(8)),
        R::ADD16 => data(Datum::Add(16)),
        R::ADD24 => data(Datum::Add(24)),
        R::ADD32 => data(Datum::Add(32)),
        R::ADD64 => data(Datum::Add(64)),
        R::ADD_ULEB128 => data(Datum::AddUleb128),
        R::SUB6 => data(Datum::Subtract(6)),
        R::SUB8 => data(Datum::Subtract(8)),
        R::SUB16 => data(Datum::Subtract(16)),
        R::SUB24 => data(Datum::Subtract(24)),
        R::SUB32 => data(Datum::Subtract(32)),
        R::SUB64 => data(Datum::Subtract(64)),
        R::SUB_ULEB128 => data(Datum::SubtractUleb128),
        _ => None,
    }
}

impl RelocKind {
    /// Whether it only marks a place, so that there is no field to fill in.
    pub(crate) fn is_marker(self) -> bool {
        matches!(
            self,
            Self::NONE | Self::ALIGN | Self::TLS_LE_ADD_R | Self::TLS_DESC_LD | Self::TLS_DESC_CALL
        )
    }

    /// Whether it is for the `lu32i.d` of a sequence of four instructions.
    pub(super) fn extends_reach(self) -> bool {
        matches!(formula(self), Some((_, Field::Operand(Piece::Higher20 | Piece::PageHigher20))))
    }

    /// Whether it refers to the GOT entry that holds a symbol's address.
    pub(crate) fn uses_got(self) -> bool {
        matches!(formula(self), Some((Quantity::GotEntry, _)))
    }

    /// Whether [`Patch::apply`] knows it, for a symbol that is not thread-local.
    pub(crate) fn is_applicable(self) -> bool {
        matches!(formula(self), Some((Quantity::Address | Quantity::GotEntry, _)))
    }
}

impl Patch {
    /// Gives `None` for an unknown type, a target out of reach or an unfit instruction.
    pub(crate) fn apply(self, target: Target, memory: &mut impl Memory) -> Option<()> {
        let (quantity, field) = formula(self.kind)?;
        let value = self.value(quantity, target)?;
        match field {
            Field::Operand(piece) => self.patch_code(piece, value, memory),
            Field::Data(datum) => self.patch_data(datum, value, memory),
        }
    }

    fn value(self, quantity: Quantity, target: Target) -> Option<u64> {
        let tp_offset = target.tp_offset.map(|offset| offset.wrapping_add_signed(self.addend));
        // With an addend, the entry would have to hold another address than the symbol's.
        let got_entry = if self.addend == 0 { target.got_entry } else { None };
        let thread_local_entry = tp_offset.and(got_entry);
        Some(match quantity {
            Quantity::Address => target.address.wrapping_add_signed(self.addend),
            Quantity::GotEntry => got_entry?,
            Quantity::TpOffset => tp_offset?,
            Quantity::RoundedTpOffset => tp_offset?.wrapping_add(0x800),
            Quantity::TpOffsetEntry => thread_local_entry? + GOT_TP_OFFSET,
            Quantity::TlsIndex => thread_local_entry?,
            Quantity::TlsDescriptor => thread_local_entry? + GOT_DESCRIPTOR,
        })
    }

    fn patch_code(self, piece: Piece, value: u64, memory: &mut impl Memory) -> Option<()> {
        let distance = value.wrapping_sub(self.place) as i64;
        let inst = instruction_at(self.place, memory)?;
        let operand = match piece {
            Piece::Branch => distance,
            Piece::Pcaddi if distance % 4 != 0 => return None,
            Piece::Pcaddi => distance / 4,
            Piece::Call36 => {
                // The `jirl` adds 18 bits with their sign, and the `pcaddu18i` makes up the rest.
                let low = signed_bits(distance, 0, 18);
                let jirl = self.place + 4;
                set_operand(instruction_at(jirl, memory)?, low, jirl, memory)?;
                distance.checked_sub(low)? >> 18
            }
            Piece::Low12 if has_unsigned_immediate(inst.opcode()) => value as i64 & 0xfff,
            Piece::Low12 => signed_bits(value as i64, 0, 12),
            Piece::High20 => self.high20(value)?,
            Piece::Higher20 => signed_bits(value as i64, 32, 20),
            Piece::Highest12 => signed_bits(value as i64, 52, 12),
            Piece::Page20 => self.high20(page_for(value).wrapping_sub(self.place & !0xfff))?,
            Piece::PageHigher20 => {
                signed_bits(extreme_distance(value, self.place.wrapping_sub(8)), 32, 20)
            }
            Piece::PageHighest12 => {
                signed_bits(extreme_distance(value, self.place.wrapping_sub(12)), 52, 12)
            }
        };
        set_operand(inst, operand, self.place, memory)
    }

    /// Bits 31:12 of `value`. Their instruction extends the sign, so the value must fit 32 bits unless
    /// later instructions replace the upper half.
    fn high20(self, value: u64) -> Option<i64> {
        let is_in_reach = self.is_extended || i32::try_from(value as i64).is_ok();
        is_in_reach.then_some(signed_bits(value as i64, 12, 20))
    }

    fn patch_data(self, datum: Datum, value: u64, memory: &mut impl Memory) -> Option<()> {
        let distance = value.wrapping_sub(self.place);
        match datum {
            Datum::Absolute(32) if u32::try_from(value).is_err() => None,
            Datum::PcRelative(32) if i32::try_from(distance as i64).is_err() => None,
            Datum::Absolute(width) => self.update(width, |_| value, memory),
            Datum::PcRelative(width) => self.update(width, |_| distance, memory),
            Datum::Add(width) => self.update(width, |old| old.wrapping_add(value), memory),
            Datum::Subtract(width) => self.update(width, |old| old.wrapping_sub(value), memory),
            Datum::AddUleb128 => self.add_to_uleb128(value, memory),
            Datum::SubtractUleb128 => self.add_to_uleb128(value.wrapping_neg(), memory),
        }
    }

    /// Changes the low `width` bits at the place, and keeps the other bits of their last byte.
    fn update(
        self,
        width: u32,
        change: impl FnOnce(u64) -> u64,
        memory: &mut impl Memory,
    ) -> Option<()> {
        let bytes = width.div_ceil(8) as usize;
        let mask = u64::MAX >> (64 - width);
        let old = memory.get(self.place, bytes)?;
        let new = old & !mask | change(old) & mask;
        memory.set(self.place, &new.to_le_bytes()[..bytes])
    }

    /// The number keeps its length, and the sum wraps around within that.
    fn add_to_uleb128(self, term: u64, memory: &mut impl Memory) -> Option<()> {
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
}

/// What a `pcalau12i` must yield for a signed 12-bit offset from it to reach `address`.
pub(super) fn page_for(address: u64) -> u64 {
    address.wrapping_add(0x800) & !0xfff
}

/// A number whose upper half is what the `lu32i.d` and the `lu52i.d` of an extreme sequence must set.
fn extreme_distance(target: u64, pcalau12i: u64) -> i64 {
    // The `addi.d` leaves the low 12 bits extended with their sign, up to bit 31.
    let low = u64::from(signed_bits(target as i64, 0, 12) as u32);
    let rest = target.wrapping_sub(low).wrapping_sub(pcalau12i & !0xfff) as i64;
    // The `pcalau12i` adds bits 31:12 of the rest, extended with their sign.
    rest.wrapping_sub(signed_bits(rest, 12, 20) << 12)
}

fn has_unsigned_immediate(opcode: Opcode) -> bool {
    opcode.fields().last().is_some_and(|field| *field.range().start() == 0)
}

pub(super) fn instruction_at(place: u64, memory: &impl Memory) -> Option<Inst> {
    Inst::decode(memory.get(place, 4)? as u32)
}

/// Replaces the last operand, if the field can hold `value`.
fn set_operand(inst: Inst, value: i64, place: u64, memory: &mut impl Memory) -> Option<()> {
    let field = inst.opcode().fields().last()?;
    let old_bits = field.encode(field.decode(inst.word())).ok()?;
    let new_bits = field.encode(value.into()).ok()?;
    memory.set(place, &(inst.word() & !old_bits | new_bits).to_le_bytes())
}
