//! Plain loads and stores, and the slots in the frame.

use regalloc2::Operand;

use super::Selector;
use super::insts::{In, Src};
use super::value::{Held, Known, usual_extension};
use crate::atomic::{Extension, Width};
use crate::codegen::demand::folded_address;
use crate::codegen::frame;
use crate::codegen::mir::{Area, Kind};
use crate::error::Result;
use crate::ir::function::{Def, Slot};
use crate::ir::{Access, Type, Value};
use crate::isa::{Feature, Opcode};
use crate::lower::opcodes;

/// The alignment of `$sp`, and so the most that a slot gets for nothing.
const STACK_ALIGN: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Pointer(Src, i32),
    Frame(Area, i32),
}

impl Place {
    fn plus(self, bytes: u32) -> Self {
        match self {
            Self::Pointer(base, offset) => Self::Pointer(base, offset + bytes as i32),
            Self::Frame(area, offset) => Self::Frame(area, offset + bytes as i32),
        }
    }
}

/// Splits `len` bytes, at most 8, into accesses of at most `most`: each as its offset and width.
fn pieces(len: u32, most: u32) -> impl Iterator<Item = (u32, Width)> {
    let mut offset = 0;
    core::iter::from_fn(move || {
        let size = 1 << (len - offset).min(most).checked_ilog2()?;
        offset += size;
        Some((offset - size, Width::from_bits(8 * size)?))
    })
}

impl Selector<'_, '_> {
    pub(super) fn place_slots(&mut self) -> Result<()> {
        self.slot_offsets.clear();
        for &slot in &self.function.slots {
            let offset = self.reserve(slot)?;
            self.slot_offsets.push(offset);
        }
        Ok(())
    }

    /// A slot that is more aligned than the stack gets room to find its alignment in at run time.
    pub(super) fn reserve(&mut self, Slot { size, align }: Slot) -> Result<i32> {
        let offset = (self.mir.sizes.slots as u64).next_multiple_of(align.min(STACK_ALIGN).into());
        let end = size.max(1).saturating_add(offset + u64::from(align.saturating_sub(STACK_ALIGN)));
        self.mir.sizes.slots = i64::try_from(end)
            .ok()
            .filter(|&end| end <= frame::MAX_SIZE)
            .ok_or_else(frame::too_large)?;
        Ok(offset as i32)
    }

    /// The place `offset` bytes into a slot, if it is a fixed distance from `$sp`, and if `len` bytes
    /// there are inside the slot. The frame makes sure of reaching only such places.
    fn slot_place(&self, slot: u32, offset: i64, len: u32) -> Option<Place> {
        let Slot { size, align } = self.function.slots[slot as usize];
        let is_inside = offset >= 0 && offset as u64 + u64::from(len) <= size;
        (align <= STACK_ALIGN && is_inside)
            .then(|| Place::Frame(Area::Slots, self.slot_offsets[slot as usize] + offset as i32))
    }

    pub(super) fn slot_address(&mut self, slot: u32, offset: i64) -> Src {
        if let Some(place) = self.slot_place(slot, offset, 0) {
            return self.read_from(Opcode::ADDI_D, place);
        }
        let align = self.function.slots[slot as usize].align;
        let slack = align.saturating_sub(STACK_ALIGN);
        let mut base = self.read_from(
            Opcode::ADDI_D,
            Place::Frame(Area::Slots, self.slot_offsets[slot as usize] + slack as i32),
        );
        if slack > 0 {
            let mask = self.constant(-i64::from(align));
            base = self.rr(Opcode::AND, base, mask);
        }
        self.displaced(base, offset)
    }

    fn place(&mut self, address: Value, ty: Type) -> Place {
        let (base, offset) = folded_address(self.function, address);
        let in_frame = match self.function.def(base) {
            Def::Slot(slot, at) => {
                self.slot_place(slot, at.wrapping_add(offset.into()), ty.bytes())
            }
            _ => None,
        };
        in_frame.unwrap_or_else(|| Place::Pointer(self.src(base), offset))
    }

    /// A load, or with `addi.d` the place's address.
    pub(super) fn read_from(&mut self, opcode: Opcode, place: Place) -> Src {
        match place {
            Place::Pointer(base, offset) => self.ri(opcode, base, offset),
            Place::Frame(area, offset) => {
                let result = self.result_of(opcode);
                let register = self.mir.operand(Operand::reg_def(result));
                self.mir.push(Kind::Frame(opcode, register, area, offset));
                Src::Reg(result)
            }
        }
    }

    pub(super) fn write_to(&mut self, opcode: Opcode, place: Place, value: Src) {
        match place {
            Place::Pointer(base, offset) => {
                self.op_without_result(opcode, &[value.into(), base.into(), In::Imm(offset)])
            }
            Place::Frame(area, offset) => {
                let register = self.read(value, Operand::reg_use);
                self.mir.push(Kind::Frame(opcode, register, area, offset));
            }
        }
    }

    /// The most bytes that one instruction may access.
    fn widest(&self, access: Access) -> u32 {
        if self.cpu.has(Feature::Ual) { 8 } else { access.align.min(8) }
    }

    /// The extension in which to load `value`.
    pub(super) fn load_extension(&self, value: Value) -> Extension {
        match self.demand.wish(value) {
            Extension::Any => usual_extension(self.function.ty(value)),
            wish => wish,
        }
    }

    pub(super) fn load(&mut self, result: Value, address: Value, access: Access) -> Held {
        let ty = self.function.ty(result);
        let (place, most) = (self.place(address, ty), self.widest(access));
        match Width::from_bits(ty.bits()).filter(|_| ty.bytes() <= most) {
            Some(Width::W32) if ty.is_float() => {
                Held::new(self.read_from(Opcode::FLD_S, place), Known::NOTHING)
            }
            Some(_) if ty.is_float() => {
                Held::new(self.read_from(Opcode::FLD_D, place), Known::NOTHING)
            }
            Some(width) => {
                let extension = self.load_extension(result);
                Held::new(self.read_from(opcodes::load(width, extension), place), extension.into())
            }
            None => {
                let held = self.load_pieces(place, ty, most);
                if ty.is_float() {
                    Held::new(self.float_from_bits(held.low, ty), Known::NOTHING)
                } else {
                    held
                }
            }
        }
    }

    pub(super) fn load_pieces(&mut self, place: Place, ty: Type, most: u32) -> Held {
        let [low, high] = [0, 8].map(|start| {
            pieces(ty.bytes().saturating_sub(start).min(8), most).fold(
                Src::Zero,
                |bits, (offset, width)| {
                    let piece = self.read_from(
                        opcodes::load(width, Extension::Zero),
                        place.plus(start + offset),
                    );
                    let piece = if offset == 0 {
                        piece
                    } else {
                        self.ri(Opcode::SLLI_D, piece, 8 * offset as i32)
                    };
                    self.or(bits, piece)
                },
            )
        });
        Held::wide(low, high)
    }

    pub(super) fn store(&mut self, address: Value, value: Value, access: Access) {
        let ty = self.function.ty(value);
        let (place, most) = (self.place(address, ty), self.widest(access));
        if ty.is_float() && ty.bytes() <= most && self.function.constant(value).is_none() {
            let float = self.src(value);
            return self.write_to(
                if ty.bits() == 32 { Opcode::FST_S } else { Opcode::FST_D },
                place,
                float,
            );
        }
        let bits = match ty.bits() % 8 {
            _ if ty.is_float() => Held::new(self.bits_of_float(value), Known::SIGN),
            0 => self.held(value),
            // Other compilers read a stored `i1` as a byte that is 0 or 1.
            _ => self.extended(value, Extension::Zero),
        };
        self.store_pieces(place, ty, bits, most);
    }

    pub(super) fn store_pieces(&mut self, place: Place, ty: Type, value: Held, most: u32) {
        for (half, start) in value.halves(ty).zip([0, 8]) {
            for (offset, width) in pieces((ty.bytes() - start).min(8), most) {
                let piece = if offset == 0 || half == Src::Zero {
                    half
                } else {
                    self.ri(Opcode::SRLI_D, half, 8 * offset as i32)
                };
                self.write_to(opcodes::store(width), place.plus(start + offset), piece);
            }
        }
    }
}
