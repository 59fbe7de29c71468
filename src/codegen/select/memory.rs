//! Plain loads and stores.

use regalloc2::Operand;

use super::Selector;
use super::insts::Src;
use super::value::{Known, ValueRegs, usual_extension};
use crate::atomic::{Extension, Width};
use crate::codegen::addressing;
use crate::codegen::demand::folded_address;
use crate::codegen::mir::{Area, Arg, InstKind, Remat};
use crate::ir::function::Def;
use crate::ir::{Access, BinOp, Op, Type, Value};
use crate::isa::{Feature, Opcode};
use crate::lower::opcodes;
use crate::module::SymbolId;

/// An address in a form that a load or a store can take.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// A register plus an offset.
    Pointer(Src, i32),
    Frame(Area, i32),
    /// The sum of two registers. It takes only one access.
    Indexed(Src, Src),
    /// A symbol that is near, plus an addend.
    Near(SymbolId, i32),
}

impl Place {
    fn plus(self, bytes: u32) -> Self {
        match self {
            Self::Pointer(base, offset) => Self::Pointer(base, offset + bytes as i32),
            Self::Frame(area, offset) => Self::Frame(area, offset + bytes as i32),
            Self::Near(symbol, addend) => Self::Near(symbol, addend + bytes as i32),
            Self::Indexed(..) if bytes == 0 => self,
            Self::Indexed(..) => unreachable!("an indexed place takes only one access"),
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
    /// Where a value of type `ty` at `address` is, for accesses of at most `most` bytes each.
    pub(super) fn place(&mut self, address: Value, ty: Type, most: u32) -> Place {
        let (base, offset) = folded_address(self.function, address);
        let is_single = ty.bytes().is_power_of_two() && ty.bytes() <= most;
        match (self.function.def(base), self.deferred(base)) {
            (Def::Slot(slot, at), _) => {
                if let Some(offset) =
                    self.slot_offset(slot, at.wrapping_add(offset.into()), ty.bytes())
                {
                    return Place::Frame(Area::Slots, offset);
                }
            }
            (Def::Global(global, at), _) => {
                let at = at.wrapping_add(offset.into());
                match (self.near_addend(global, at), i16::try_from(at)) {
                    (Some(addend), _) if is_single => {
                        return Place::Near(self.references.global(global), addend);
                    }
                    (None, Ok(at)) => {
                        return Place::Pointer(self.global_address(global, 0), at.into());
                    }
                    _ => {}
                }
            }
            (_, Some((Op::Binary(BinOp::Add), &[a, b])))
                if is_single && offset == 0 && self.scaled(b).is_none() =>
            {
                return Place::Indexed(self.src(a), self.src(b));
            }
            _ => {}
        }
        Place::Pointer(self.src(base), offset)
    }

    /// A load, or with `addi.d` the place's address.
    pub(super) fn read_from(&mut self, opcode: Opcode, place: Place) -> Src {
        let result = self.result_of(opcode);
        self.access(opcode, place, |this| this.mir.operand(Operand::reg_def(result)));
        Src::Reg(result)
    }

    pub(super) fn write_to(&mut self, opcode: Opcode, place: Place, value: Src) {
        self.access(opcode, place, |this| this.read(value, Operand::reg_use));
    }

    /// `register` adds the first operand, once whatever else is needed has been made.
    fn access(&mut self, opcode: Opcode, place: Place, register: impl FnOnce(&mut Self) -> Arg) {
        let used = Operand::reg_use;
        let kind = match place {
            Place::Pointer(base, offset) => match addressing::reaching(opcode, offset.into()) {
                Some(opcode) => InstKind::Op(
                    opcode,
                    [register(self), self.read(base, used), Arg::Imm(offset), Arg::Absent],
                ),
                None => {
                    let index = self.constant(offset.into());
                    return self.access(opcode, Place::Indexed(base, index), register);
                }
            },
            Place::Indexed(base, index) => InstKind::Op(
                addressing::indexed(opcode),
                [register(self), self.read(base, used), self.read(index, used), Arg::Absent],
            ),
            Place::Near(symbol, addend) => {
                let page = self.materialize(Remat::Page(symbol, addend));
                InstKind::InPage(opcode, [register(self), self.read(page, used)], symbol, addend)
            }
            Place::Frame(area, offset) => InstKind::Frame(opcode, register(self), area, offset),
        };
        self.mir.push(kind);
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

    pub(super) fn load(&mut self, result: Value, address: Value, access: Access) -> ValueRegs {
        let ty = self.function.ty(result);
        let most = self.widest(access);
        let place = self.place(address, ty, most);
        let width = if ty.bytes() <= most { Width::from_bits(ty.bits()) } else { None };
        match width {
            Some(_) if ty.is_float() => {
                let opcode = if ty == Type::F32 { Opcode::FLD_S } else { Opcode::FLD_D };
                ValueRegs::new(self.read_from(opcode, place), Known::NOTHING)
            }
            Some(width) => {
                let extension = self.load_extension(result);
                ValueRegs::new(
                    self.read_from(opcodes::load(width, extension), place),
                    extension.into(),
                )
            }
            None if ty.is_float() => {
                let bits = self.load_pieces(place, ty, most).low;
                ValueRegs::new(self.float_from_bits(bits, ty), Known::NOTHING)
            }
            None => self.load_pieces(place, ty, most),
        }
    }

    /// Loads the bits of a value by accesses of at most `most` bytes each.
    pub(super) fn load_pieces(&mut self, place: Place, ty: Type, most: u32) -> ValueRegs {
        let mut halves = [Src::Zero; 2];
        for (half, start) in halves.iter_mut().zip([0, 8]) {
            for (offset, width) in pieces(ty.bytes().saturating_sub(start).min(8), most) {
                let piece = self
                    .read_from(opcodes::load(width, Extension::Zero), place.plus(start + offset));
                let piece = self.shifted(Opcode::SLLI_D, piece, 8 * offset as i32);
                *half = self.or(*half, piece);
            }
        }
        ValueRegs::wide(halves[0], halves[1])
    }

    pub(super) fn store(&mut self, address: Value, value: Value, access: Access) {
        let ty = self.function.ty(value);
        if ty.is_vector() {
            let place = self.place(address, ty, ty.bytes());
            return self.store_vector(place, value);
        }
        let most = self.widest(access);
        if ty.bytes() <= most && self.store_lane(address, value) {
            return;
        }
        let place = self.place(address, ty, most);
        if ty.is_float() && ty.bytes() <= most && self.function.constant(value).is_none() {
            let float = self.src(value);
            let opcode = if ty == Type::F32 { Opcode::FST_S } else { Opcode::FST_D };
            return self.write_to(opcode, place, float);
        }
        let bits = if ty.is_float() {
            ValueRegs::new(self.bits_of_float(value), Known::SIGN)
        } else if ty.bits().is_multiple_of(8) {
            self.regs(value)
        } else {
            // Other compilers read a stored `i1` as a byte that is 0 or 1.
            self.extended(value, Extension::Zero)
        };
        self.store_pieces(place, ty, bits, most);
    }

    /// Stores the bits of a value by accesses of at most `most` bytes each.
    pub(super) fn store_pieces(&mut self, place: Place, ty: Type, value: ValueRegs, most: u32) {
        for (half, start) in value.halves(ty).zip([0, 8]) {
            for (offset, width) in pieces((ty.bytes() - start).min(8), most) {
                let piece = self.shifted(Opcode::SRLI_D, half, 8 * offset as i32);
                self.write_to(opcodes::store(width), place.plus(start + offset), piece);
            }
        }
    }
}
