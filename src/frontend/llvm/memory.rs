//! `alloca`, `load`, `store` and `getelementptr`.

use super::body::{Body, Parts, Typed};
use super::constant::Walk;
use super::protector::{Alloca, Arrays};
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::function::Def;
use crate::ir::{Access, BinOp, Block, Cast, FrameOp, Op, Type, Value};

impl Body<'_, '_> {
    pub(super) fn alloca(&mut self) -> Result<Typed> {
        let ty = self.p.ty()?;
        let layout = self.p.types.layout(ty)?;
        let mut count = None;
        if self.p.is_at(b',') && self.p.peek().text != b"align" && self.p.eat_operand_comma() {
            count = Some(self.typed_value()?.1);
        }
        let align = self.optional_alignment()?.unwrap_or(layout.align.min(1 << 24) as u32);
        let known = count.map_or(Some(1), |count| self.b.function.constant(count));
        let size =
            known.map(|count| u64::try_from(count).unwrap_or(u64::MAX).saturating_mul(layout.size));
        // Outside the entry block, each execution must yield fresh storage.
        let is_slot = size.is_some() && self.b.current() == Block::ENTRY;
        let arrays = match known {
            Some(1) => self.p.types.arrays(ty),
            Some(count) => Arrays::of_count(u64::try_from(count).unwrap_or(u64::MAX)),
            None => Arrays::of_count(u64::MAX),
        };
        let slot = is_slot.then_some(self.b.function.slots.len() as u32);
        self.p.allocas.add(self.global, Alloca { slot, arrays });
        let size = match (size, count) {
            (Some(size), _) if is_slot => {
                return Ok(Typed::scalar(Ty::PTR, self.b.stack_slot(size, align)));
            }
            (None, Some(count)) => self.scaled(count, Cast::ZExt, layout.size),
            _ => self.b.constant(Type::I64, size.unwrap_or(0).into()),
        };
        Ok(Typed::scalar(Ty::PTR, self.frame_op(FrameOp::Allocate(align), &[size])))
    }

    pub(super) fn load(&mut self) -> Result<Typed> {
        let is_atomic = self.p.eat_word("atomic");
        let is_volatile = self.p.eat_word("volatile");
        if is_atomic {
            return self.atomic_load();
        }
        let span = self.p.token.span();
        let ty = self.p.ty()?;
        let leaves = self.p.types.leaves(ty).map_err(|error| error.at(span))?;
        let address = self.next_address()?;
        let align = self.access_alignment(ty)?;
        let load = |&(leaf, offset): &(Type, u64)| {
            let (address, access) =
                self.member_access(address, offset, Access { align, is_volatile });
            self.b.push(Op::Load(access), [address], [leaf]).result()
        };
        Ok(Typed(ty, leaves.iter().map(load).collect::<Parts>()))
    }

    pub(super) fn store(&mut self) -> Result<Typed> {
        let is_atomic = self.p.eat_word("atomic");
        let is_volatile = self.p.eat_word("volatile");
        if is_atomic {
            return self.atomic_store();
        }
        let Typed(ty, parts) = self.typed_parts()?;
        let address = self.next_address()?;
        let align = self.access_alignment(ty)?;
        for (part, (_, offset)) in parts.into_iter().zip(self.p.types.leaves(ty)?) {
            let (address, access) =
                self.member_access(address, offset, Access { align, is_volatile });
            self.b.push(Op::Store(access), [address, part], []);
        }
        Ok(Typed::void())
    }

    fn member_access(&mut self, address: Value, offset: u64, whole: Access) -> (Value, Access) {
        let align = 1 << (u64::from(whole.align) | offset).trailing_zeros();
        (self.displaced(address, offset as i64), Access { align, ..whole })
    }

    /// `, ptr ADDRESS`
    pub(super) fn next_address(&mut self) -> Result<Value> {
        self.p.expect(b',')?;
        self.value_of_type(Ty::PTR)
    }

    fn access_alignment(&mut self, ty: Ty) -> Result<u32> {
        self.optional_alignment()?.map_or_else(|| Ok(self.p.types.layout(ty)?.align as u32), Ok)
    }

    /// `, align N`
    pub(super) fn optional_alignment(&mut self) -> Result<Option<u32>> {
        if !self.p.eat_operand_comma() {
            return Ok(None);
        }
        self.p.expect_word("align")?;
        self.p.alignment().map(Some)
    }

    pub(super) fn element_address(&mut self) -> Result<Typed> {
        let mut walk = Walk::new(self.p.ty()?);
        let mut address = self.next_address()?;
        while self.p.eat_operand_comma() {
            let span = self.p.token.span();
            let (ty, index) = self.typed_value()?;
            if !ty.is_int() {
                return Err(error!(InvalidIr, "an index must be an integer").at(span));
            }
            let known = self
                .b
                .function
                .constant(index)
                .map(|bits| self.b.function.ty(index).signed(bits) as i64);
            let stride = self.p.step(&mut walk, known).map_err(|error| error.at(span))?;
            if known.is_none() {
                let offset = self.scaled(index, Cast::SExt, stride);
                address = self.b.binary(BinOp::Add, address, offset);
            }
        }
        Ok(Typed::scalar(Ty::PTR, self.displaced(address, walk.offset)))
    }

    fn scaled(&mut self, index: Value, extend: Cast, stride: u64) -> Value {
        let index = self.resized(index, Type::PTR, extend);
        if stride == 1 {
            return index;
        }
        let stride = self.b.constant(Type::PTR, stride.into());
        self.b.binary(BinOp::Mul, index, stride)
    }

    /// `address + offset`. The address of a global or a slot stays a constant.
    pub(super) fn displaced(&mut self, address: Value, offset: i64) -> Value {
        match self.b.function.def(address) {
            _ if offset == 0 => address,
            Def::Global(global, base) => {
                self.b.value(Type::PTR, Def::Global(global, base.wrapping_add(offset)))
            }
            Def::Slot(slot, base) => {
                self.b.value(Type::PTR, Def::Slot(slot, base.wrapping_add(offset)))
            }
            _ => {
                let offset = self.b.constant(Type::PTR, offset.into());
                self.b.binary(BinOp::Add, address, offset)
            }
        }
    }
}
