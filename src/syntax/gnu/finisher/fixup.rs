//! Fills in what depends on symbols, or leaves it to the linker as a relocation.

use super::layout::WIDE_BRANCH;
use super::{Finisher, Location};
use crate::emit::branch::widened;
use crate::error::{Result, error};
use crate::isa::{Inst, Opcode, Operand};
use crate::module::RelocKind;
use crate::syntax::gnu::builder::fragments::{Position, Tail};
use crate::syntax::gnu::builder::numbers::{check_fits, write_leb128};
use crate::syntax::gnu::builder::symbols::{Address, Linear};
use crate::syntax::gnu::builder::{Fixup, FixupKind};
use crate::syntax::gnu::diagnostics::at;
use crate::syntax::gnu::expression::Value;

impl Finisher<'_> {
    pub(super) fn apply_fixups(&mut self) {
        let fixups = core::mem::take(&mut self.object.fixups);
        for (index, fixup) in fixups.iter().enumerate() {
            if let Err(error) = self.apply(fixup, &fixups[..index]) {
                self.diagnostics.report(at(error, fixup.place));
            }
        }
    }

    #[inline]
    fn apply(&mut self, fixup: &Fixup, earlier: &[Fixup]) -> Result<()> {
        let location = self.locate(fixup.position);
        match fixup.kind {
            FixupKind::Data(size) => self.data(fixup, location, size),
            FixupKind::Leb128 { is_signed } => {
                let number = self.object.number_of(fixup.value)?;
                let len = self.object.fragments.fragment(fixup.position).tail_len;
                write_leb128(self.bytes_at(location, len as usize), number, is_signed);
                Ok(())
            }
            FixupKind::Operand(index) => {
                let number = self.object.number_of(fixup.value)?;
                self.set_operand(location, index.into(), number)
            }
            FixupKind::Branch(opcode) => self.branch(fixup, location, opcode),
            FixupKind::NumericBranch => self.check_numeric_branch(fixup.position),
            FixupKind::Relocation(kind) => {
                let target = self.object.evaluate(fixup.value)?;
                self.relocate_as_written(location, kind, fixup, target)
            }
            FixupKind::ExplicitOffset => self.object.evaluate(fixup.value).map(drop),
            FixupKind::Explicit(kind) => {
                let target = self.object.evaluate(fixup.value)?;
                let offset = earlier.last().expect("`.reloc` adds its offset first");
                let location =
                    self.explicit_location(offset).map_err(|error| at(error, offset.place))?;
                // A marker, such as R_LARCH_TLS_DESC_CALL, may be given without any operand.
                if fixup.value == Value::number(0) {
                    return self.relocate(location, kind, target);
                }
                self.relocate_as_written(location, kind, fixup, target)
            }
        }
    }

    #[inline]
    fn bytes_at(&mut self, location: Location, len: usize) -> &mut [u8] {
        &mut self.module.section_mut(location.section).bytes[location.offset as usize..][..len]
    }

    #[inline]
    fn word_at(&mut self, location: Location) -> &mut [u8; 4] {
        self.bytes_at(location, 4).try_into().expect("four bytes were taken")
    }

    fn inst_at(&mut self, location: Location) -> Inst {
        let word = u32::from_le_bytes(*self.word_at(location));
        Inst::decode(word).expect("the fix-up was made with this instruction")
    }

    fn set_operand(&mut self, location: Location, index: usize, number: i64) -> Result<()> {
        let inst = self.inst_at(location);
        let mut operands = smallvec::SmallVec::<[Operand; 4]>::from_iter(inst.operands());
        operands[index] = Operand::Imm(number);
        *self.word_at(location) = Inst::new(inst.opcode(), &operands)?.word().to_le_bytes();
        Ok(())
    }

    /// The place that the first operand of a `.reloc` names: an address, or an offset in its own section.
    fn explicit_location(&mut self, offset: &Fixup) -> Result<Location> {
        let linear = self.object.evaluate(offset.value)?;
        let (base, bytes) = match (linear.anchor(), linear.known()) {
            (Some((position, bytes)), _) => (self.locate(position), bytes),
            (_, Some(bytes)) => (Location { offset: 0, ..self.locate(offset.position) }, bytes),
            _ => return Err(self.object.not_a_number(linear)),
        };
        let size = self.module.section_mut(base.section).bytes.len() as u64;
        match base.offset.checked_add_signed(bytes) {
            Some(offset) if offset <= size => Ok(Location { offset, ..base }),
            _ => Err(error!(Operand, "this offset is outside the section")),
        }
    }

    fn branch(&mut self, fixup: &Fixup, mut location: Location, mut opcode: Opcode) -> Result<()> {
        let target = self.object.evaluate(fixup.value)?;
        let mut distance = self.object.distance_to(target, fixup.position);
        if self.is_widened(fixup.position) {
            let branch = u32::from_le_bytes(*self.word_at(location));
            let pair = widened(branch, 0).expect("only conditional branches grow");
            self.bytes_at(location, 8).copy_from_slice(pair.map(u32::to_le_bytes).as_flattened());
            // From here on it is the `b` that needs the target.
            opcode = Opcode::B;
            location.offset += 4;
            distance = distance.map(|distance| distance.wrapping_sub(4));
        }
        if let Some(distance) = distance
            && target.plus.is_some_and(|plus| self.is_fixed(plus.sym))
        {
            return self.set_offset(location, opcode, distance);
        }
        if target.plus.is_none() && self.object.leading_equate(fixup.value).is_none() {
            return Err(error!(
                Operand,
                "a branch needs a label, or an offset that is defined before it"
            ));
        }
        let kinds = [RelocKind::B26, RelocKind::B21, RelocKind::B16];
        let kind =
            kinds.into_iter().find(|kind| kind.fits(opcode)).unwrap_or(RelocKind::PCREL20_S2);
        self.relocate_as_written(location, kind, fixup, target)
    }

    fn is_widened(&self, branch: Position) -> bool {
        let fragment = self.object.fragments.fragment(branch);
        matches!(fragment.tail, Tail::Branch(_))
            && branch.offset == fragment.fixed_len
            && fragment.tail_len == WIDE_BRANCH
    }

    /// Fills in the last operand, which is still zero, for a target `distance` bytes away.
    fn set_offset(&mut self, location: Location, opcode: Opcode, distance: i64) -> Result<()> {
        if distance % 4 != 0 {
            return Err(error!(
                Operand,
                "the target is {distance} bytes away, which is not a multiple of 4"
            ));
        }
        let index = opcode.fields().len() - 1;
        let field = &opcode.fields()[index];
        // A branch's operand is in bytes, and that of `pcaddi` in words.
        let operand = distance / 4 * field.step();
        let Ok(bits) = field.encode(Operand::Imm(operand)) else {
            // `set_operand` fails too, and its error names the operand and its range.
            return self.set_operand(location, index, operand);
        };
        let word = self.word_at(location);
        *word = (u32::from_le_bytes(*word) | bits).to_le_bytes();
        Ok(())
    }

    /// Fails if layout has moved the target of a branch whose offset is a number, but not the branch.
    fn check_numeric_branch(&mut self, branch: Position) -> Result<()> {
        let offset = self.inst_at(self.locate(branch)).target_offset().unwrap_or(0);
        let fragments = &self.object.fragments;
        let own = fragments.fragment(branch);
        let target = (own.start + u64::from(branch.offset)).saturating_add_signed(offset);
        // The target is in the first fragment whose tail does not start before it.
        let order = self.fragment_order.get_or_insert_with(|| fragments.by_subsection());
        let order = &order[own.subsection as usize];
        let is_before = |&index: &u32| {
            let fragment = &fragments.all[index as usize];
            fragment.start + u64::from(fragment.fixed_len) < target
        };
        let of_target = order.partition_point(is_before).min(order.len() - 1);
        let of_target = &fragments.all[order[of_target] as usize];
        if of_target.address.wrapping_sub(of_target.start) == own.address.wrapping_sub(own.start) {
            return Ok(());
        }
        Err(error!(
            Label,
            "what this offset spans has changed its size, since a branch had to be widened"
        )
        .with_help("branch to a label instead"))
    }

    fn data(&mut self, fixup: &Fixup, location: Location, size: u8) -> Result<()> {
        if let Some(number) = self.object.simple_number(fixup.value) {
            return self.write_integer(location, size, number);
        }
        let linear = self.object.evaluate(fixup.value)?;
        let absolute = match size {
            4 => Some(RelocKind::ABS32),
            8 => Some(RelocKind::ABS64),
            _ => None,
        };
        match (linear.plus, linear.minus, absolute) {
            (None, None, Some(kind)) if self.leads_with_weak_equate(fixup.value) => {
                self.relocate_as_written(location, kind, fixup, linear)
            }
            (None, None, _) => self.write_integer(location, size, linear.number),
            (Some(_), None, Some(kind)) => self.relocate(location, kind, linear),
            (Some(_), None, None) => {
                Err(error!(Operand, "an address needs 4 or 8 bytes, not {size}"))
            }
            (_, Some(minus), _) => self.difference(location, size, linear, minus),
        }
    }

    /// Such a value comes to a number only as long as no other object defines its symbol.
    fn leads_with_weak_equate(&self, value: Value) -> bool {
        self.object.leading_equate(value).is_some_and(|sym| self.object.symbols[sym].is_weak())
    }

    fn write_integer(&mut self, location: Location, size: u8, number: i64) -> Result<()> {
        check_fits(number, size)?;
        let size = usize::from(size);
        self.bytes_at(location, size).copy_from_slice(&number.to_le_bytes()[..size]);
        Ok(())
    }

    /// Relocates data that is `linear`, from which the address `minus` is subtracted.
    fn difference(
        &mut self,
        location: Location,
        size: u8,
        linear: Linear,
        minus: Address,
    ) -> Result<()> {
        use RelocKind as R;
        let added = Linear { minus: None, ..linear };
        // Either form would do at either size. These are what clang's and GCC's jump tables get from their
        // own assemblers.
        if size == 4
            && added.plus.is_some()
            && let Some((position, bytes)) = minus.anchor
            && self.locate(position).section == location.section
        {
            let from_minus = location.offset.wrapping_sub(self.locate(position).offset) as i64;
            let number = linear.number.wrapping_add(from_minus.wrapping_sub(bytes));
            return self.relocate(location, R::PCREL32, Linear { number, ..added });
        }
        let (add, subtract) = match size {
            1 => (R::ADD8, R::SUB8),
            2 => (R::ADD16, R::SUB16),
            4 => (R::ADD32, R::SUB32),
            _ => (R::ADD64, R::SUB64),
        };
        self.relocate(location, add, added)?;
        self.relocate(location, subtract, Linear { plus: Some(minus), ..Linear::default() })
    }
}
