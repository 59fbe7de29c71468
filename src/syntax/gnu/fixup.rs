//! Fills in what depends on symbols, or leaves it to the linker as a relocation.

use super::assembler::Assembler;
use super::chunk::{Position, StretchKind};
use super::cursor::Place;
use super::data::{check_fits, leb128};
use super::eval::{Address, Linear};
use super::expr::Value;
use super::layout::at;
use crate::emit::branch::widened;
use crate::error::{Result, error};
use crate::isa::{Inst, Operand};
use crate::module::{Binding, RelocKind, SectionId};

#[derive(Clone, Copy)]
pub(super) struct Fixup {
    pub(super) position: Position,
    pub(super) kind: FixupKind,
    pub(super) value: Value,
    pub(super) place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum FixupKind {
    /// An integer of so many bytes.
    Data(u8),
    Leb128 {
        is_signed: bool,
    },
    /// The instruction's operand of this index.
    Operand(u8),
    Branch,
    /// A branch whose offset is written as a number. It is only checked.
    NumericBranch,
    Relocation(RelocKind),
    /// `.reloc`. Its offset is the value of the fix-up before it, which has the kind `Offset`.
    Explicit(RelocKind),
    Offset,
}

/// Where something is in the finished output.
pub(super) type Site = (SectionId, u64);

impl Assembler<'_> {
    /// `offset, type[, expression]`
    pub(super) fn reloc(&mut self) -> Result<()> {
        let position = self.chunks.position();
        let place = self.cursor.place();
        let offset = self.expression()?;
        self.cursor.expect(b',')?;
        let before = self.cursor;
        let name = self.cursor.word();
        let value_place = self.cursor.place();
        let value =
            self.optional(|this| this.keeping_names(Self::expression))?.unwrap_or(Value::number(0));
        let short = match name {
            // With these, a linker would delete instructions from between a branch and its target.
            b"R_LARCH_RELAX" | b"R_LARCH_ALIGN" => return Ok(()),
            b"BFD_RELOC_NONE" | b"BFD_RELOC_32" | b"BFD_RELOC_64" => {
                name.strip_prefix(b"BFD_RELOC_")
            }
            _ => name.strip_prefix(b"R_LARCH_"),
        };
        let kind = RelocKind::all().find(|kind| Some(kind.short_name().as_bytes()) == short);
        let kind = kind.ok_or_else(|| before.expected("a relocation type such as `R_LARCH_64`"))?;
        self.fixups.push(Fixup { position, kind: FixupKind::Offset, value: offset, place });
        self.fixups.push(Fixup {
            position,
            kind: FixupKind::Explicit(kind),
            value,
            place: value_place,
        });
        Ok(())
    }

    pub(super) fn apply_fixups(&mut self) {
        let fixups = core::mem::take(&mut self.fixups);
        for (index, fixup) in fixups.iter().enumerate() {
            let previous = &fixups[index.saturating_sub(1)];
            if let Err(error) =
                self.evaluate(fixup.value).and_then(|linear| self.apply(fixup, linear, previous))
            {
                self.report(at(error, fixup.place));
            }
        }
        for (position, text) in core::mem::take(&mut self.comments) {
            let (section, offset) = self.chunks.address(position);
            self.module.section_mut(section).comments.push((offset, text.into()));
        }
    }

    pub(super) fn sort_relocations(&mut self) {
        for section in &mut self.module.sections {
            section.relocations.sort_by_key(|relocation| relocation.offset);
            section.comments.sort_by_key(|comment| comment.0);
        }
    }

    fn apply(&mut self, fixup: &Fixup, linear: Linear, previous: &Fixup) -> Result<()> {
        let site = self.chunks.address(fixup.position);
        let written = (fixup.value, fixup.place);
        match fixup.kind {
            FixupKind::Branch => self.branch(fixup, linear),
            FixupKind::Relocation(kind) => self.relocate_written(site, kind, written, linear),
            FixupKind::Data(size @ (4 | 8)) if self.is_weak_number(fixup.value, linear) => {
                let kind = if size == 4 { RelocKind::ABS32 } else { RelocKind::ABS64 };
                self.relocate_written(site, kind, written, linear)
            }
            FixupKind::Data(size) => self.data(site, size, linear),
            FixupKind::Leb128 { is_signed } => self.leb128(fixup.position, is_signed, linear),
            FixupKind::Operand(index) => {
                let number = linear.known().ok_or_else(|| self.not_a_number(linear))?;
                self.set_operand(site, index.into(), number)
            }
            FixupKind::NumericBranch => self.check_numeric_branch(fixup.position),
            FixupKind::Offset => Ok(()),
            FixupKind::Explicit(kind) => {
                let site =
                    self.explicit_site(previous).map_err(|error| at(error, previous.place))?;
                // A marker, such as R_LARCH_TLS_DESC_CALL, may be given without any operand.
                if fixup.value == Value::number(0) {
                    return self.relocate(site, kind, linear);
                }
                self.relocate_written(site, kind, written, linear)
            }
        }
    }

    /// Whether `value` comes to a number only as long as no other object defines its symbol.
    fn is_weak_number(&self, value: Value, linear: Linear) -> bool {
        let is_weak = |sym| self.symbols[sym].binding == Some(Binding::Weak);
        linear.known().is_some() && self.leading_equate(value).is_some_and(is_weak)
    }

    fn explicit_site(&mut self, offset: &Fixup) -> Result<Site> {
        let linear = self.evaluate(offset.value)?;
        let (section, start, bytes) = match (linear.site(), linear.known()) {
            (Some((position, bytes)), _) => {
                (self.chunks.address(position).0, self.chunks.address(position).1, bytes)
            }
            (_, Some(bytes)) => (self.chunks.address(offset.position).0, 0, bytes),
            _ => return Err(self.not_a_number(linear)),
        };
        let offset = start
            .checked_add_signed(bytes)
            .filter(|&offset| offset <= self.module.section_mut(section).bytes.len() as u64);
        Ok((section, offset.ok_or_else(|| error!(Operand, "this offset is outside the section"))?))
    }

    /// The bytes from `position` to `target`, if that is an address which no linker can move away.
    pub(super) fn distance_to(&self, target: Linear, position: Position) -> Option<i64> {
        let (to, bytes) =
            target.site().filter(|&(to, _)| self.chunks.are_comparable(to, position))?;
        let is_weak =
            target.plus.is_some_and(|plus| self.symbols[plus.sym].binding == Some(Binding::Weak));
        (!is_weak).then(|| {
            (self.chunks.address(to).1.wrapping_sub(self.chunks.address(position).1) as i64)
                .wrapping_add(bytes)
        })
    }

    fn bytes_at(&mut self, (section, offset): Site, len: usize) -> &mut [u8] {
        &mut self.module.section_mut(section).bytes[offset as usize..][..len]
    }

    fn inst_at(&mut self, site: Site) -> Inst {
        let word = self.bytes_at(site, 4).first_chunk().map(|&bytes| u32::from_le_bytes(bytes));
        word.and_then(Inst::decode).expect("the fix-up was made with this instruction")
    }

    fn set_operand(&mut self, site: Site, index: usize, number: i64) -> Result<()> {
        let inst = self.inst_at(site);
        let mut operands = [Operand::Imm(number); 4];
        inst.operands()
            .enumerate()
            .filter(|&(at, _)| at != index)
            .for_each(|(at, operand)| operands[at] = operand);
        let word = Inst::new(inst.opcode(), &operands[..inst.operands().len()])?.word();
        self.bytes_at(site, 4).copy_from_slice(&word.to_le_bytes());
        Ok(())
    }

    /// The length of the stretch that starts at `position`, if that is one of this kind.
    fn stretch_len(
        &self,
        position: Position,
        is_kind: impl Fn(StretchKind) -> bool,
    ) -> Option<u64> {
        let stretch =
            self.chunks.all[position.chunk as usize].stretches.get(position.stretches as usize)?;
        (stretch.offset == position.offset && is_kind(stretch.kind)).then_some(stretch.len)
    }

    fn branch(&mut self, fixup: &Fixup, target: Linear) -> Result<()> {
        let position = fixup.position;
        let mut site = self.chunks.address(position);
        let mut distance = self.distance_to(target, position);
        if self.stretch_len(position, |kind| matches!(kind, StretchKind::Branch(_))) == Some(8) {
            let pair =
                widened(self.inst_at(site).word(), 0).expect("only conditional branches stretch");
            self.bytes_at(site, 8).copy_from_slice(pair.map(u32::to_le_bytes).as_flattened());
            site.1 += 4;
            distance = distance.map(|distance| distance.wrapping_sub(4));
        }
        let inst = self.inst_at(site);
        let fields = inst.opcode().fields();
        let index = fields.len() - 1;
        let field = &fields[fields.len() - 1];
        let is_fixed = |plus: Address| self.is_fixed(plus.sym);
        match distance.filter(|_| target.plus.is_some_and(is_fixed)) {
            Some(distance) if distance % 4 != 0 => Err(error!(
                Operand,
                "the target is {distance} bytes away, which is not a multiple of 4"
            )),
            Some(distance) => match field.encode(Operand::Imm(distance / 4 * field.step())) {
                Ok(bits) => {
                    self.bytes_at(site, 4).copy_from_slice(&(inst.word() | bits).to_le_bytes());
                    Ok(())
                }
                // For its wording of the error.
                Err(_) => self.set_operand(site, index, distance / 4 * field.step()),
            },
            None if target.plus.is_none() && self.leading_equate(fixup.value).is_none() => Err(
                error!(Operand, "a branch needs a label, or an offset that is defined before it"),
            ),
            None => {
                let kinds = [
                    ("offs16", RelocKind::B16),
                    ("offs21", RelocKind::B21),
                    ("offs26", RelocKind::B26),
                ];
                self.relocate_written(
                    site,
                    kinds
                        .into_iter()
                        .find(|(name, _)| *name == field.name())
                        .map_or(RelocKind::PCREL20_S2, |(_, kind)| kind),
                    (fixup.value, fixup.place),
                    target,
                )
            }
        }
    }

    fn check_numeric_branch(&mut self, position: Position) -> Result<()> {
        let offset = self.inst_at(self.chunks.address(position)).target_offset().unwrap_or(0);
        let chunk = &self.chunks.all[position.chunk as usize];
        let target = position.offset.saturating_add_signed(offset);
        let before_target =
            chunk.stretches.partition_point(|stretch| stretch.offset < target) as u32;
        if chunk.shift(before_target) == chunk.shift(position.stretches) {
            return Ok(());
        }
        Err(error!(
            Label,
            "what this offset spans has changed its size, since a branch had to be widened"
        )
        .with_help("branch to a label instead"))
    }

    fn data(&mut self, site: Site, size: u8, linear: Linear) -> Result<()> {
        use RelocKind as R;
        let own_offset = |minus: Address| {
            let (position, bytes) =
                minus.site.filter(|&(position, _)| self.chunks.address(position).0 == site.0)?;
            Some((site.1.wrapping_sub(self.chunks.address(position).1) as i64).wrapping_sub(bytes))
        };
        match (linear.plus, linear.minus.map(own_offset), size) {
            (None, None, _) => check_fits(linear.number, size).map(|()| {
                self.bytes_at(site, size.into())
                    .copy_from_slice(&linear.number.to_le_bytes()[..size.into()])
            }),
            (Some(_), None, 4 | 8) => {
                self.relocate(site, if size == 4 { R::ABS32 } else { R::ABS64 }, linear)
            }
            (Some(_), None, _) => Err(error!(Operand, "an address needs 4 or 8 bytes, not {size}")),
            // Either form would do at either size. These are what clang's and GCC's jump tables get
            // from their own assemblers.
            (Some(_), Some(Some(bytes)), 4) => self.relocate(
                site,
                R::PCREL32,
                Linear { minus: None, number: linear.number.wrapping_add(bytes), ..linear },
            ),
            _ => {
                let pairs = [
                    (R::ADD8, R::SUB8),
                    (R::ADD16, R::SUB16),
                    (R::ADD32, R::SUB32),
                    (R::ADD64, R::SUB64),
                ];
                self.relocate_difference(site, pairs[size.ilog2() as usize], linear)
            }
        }
    }

    fn leb128(&mut self, position: Position, is_signed: bool, linear: Linear) -> Result<()> {
        let number = linear.known().ok_or_else(|| self.not_a_number(linear))?;
        let len = self.stretch_len(position, |_| true).unwrap_or(1);
        let site = self.chunks.address(position);
        self.bytes_at(site, len as usize).copy_from_slice(&leb128(number, is_signed, len));
        Ok(())
    }

    fn relocate_difference(
        &mut self,
        site: Site,
        (add, sub): (RelocKind, RelocKind),
        linear: Linear,
    ) -> Result<()> {
        self.relocate(site, add, Linear { minus: None, ..linear })?;
        self.relocate(site, sub, Linear { plus: linear.minus, minus: None, number: 0 })
    }
}
