//! An instruction that names registers, overwrites some, or needs its operands apart: a call, an atomic sequence or
//! inline assembly.
//!
//! All the moves before it happen at once, and read each value where it was as the instruction was reached.

use core::ops::Range;

use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos};

use super::registers::Class;
use super::{Allocator, NOWHERE, TooDemanding};
use crate::codegen::allocate::assignment::{Location, Move, members};

/// What the instruction does with the registers, as far as that is decided.
#[derive(Default)]
struct Claims {
    /// Its clobbers, and the outputs that it names.
    written: u64,
    /// The inputs that it names.
    named: u64,
    /// Those of them that hold their value already.
    in_place: u64,
    /// What must hold a certain value as it starts.
    read: u64,
    /// What no other output may have: inputs that are read to the end, and the outputs so far.
    held_to_end: u64,
}

fn fixed(operand: &Operand) -> Option<Location> {
    match operand.constraint() {
        OperandConstraint::FixedReg(register) => Some(Location::of(register)),
        _ => None,
    }
}

impl Allocator<'_> {
    /// `range` has the positions of its operands.
    pub(super) fn constrained(
        &mut self,
        index: u32,
        range: Range<usize>,
        ends_block: bool,
    ) -> Result<(), TooDemanding> {
        let mir = self.mir;
        let of_kind =
            |kind| range.clone().filter(move |&position| mir.operands[position].kind() == kind);
        let inputs = || of_kind(OperandKind::Use);
        let outputs = || of_kind(OperandKind::Def);

        let mut claims = self.claim_named(index, range.clone());
        self.clear_claimed(index, &mut claims);
        let tied_input = |position: usize| match mir.operands[position].constraint() {
            OperandConstraint::Reuse(input) => Some(range.start + input),
            _ => None,
        };
        for position in inputs().filter(|&position| fixed(&mir.operands[position]).is_none()) {
            if !outputs().any(|output| tied_input(output) == Some(position)) {
                self.place_input(position, &mut claims)?;
            }
        }
        for input in outputs().filter_map(tied_input) {
            self.place_tied_input(input, index, &mut claims)?;
        }
        self.parallel.flush(index, self.moves, self.spills);

        let is_early = |position: &usize| mir.operands[*position].pos() == OperandPos::Early;
        for position in outputs().filter(is_early) {
            self.place_output(position, index, claims.read, &mut claims)?;
        }
        for position in inputs() {
            let value = self.values[mir.operands[position].vreg().vreg()];
            if value.last_use == index && value.register != NOWHERE {
                self.release(value.register);
            }
        }
        for position in outputs().filter(|position| !is_early(position)) {
            match fixed(&mir.operands[position])
                .or(tied_input(position).map(|input| self.operands[input]))
            {
                Some(register) => self.define(position, register, index),
                None => self.place_output(position, index, 0, &mut claims)?,
            }
        }
        for position in outputs() {
            if self.values[mir.operands[position].vreg().vreg()].last_use == index {
                self.release(self.operands[position]);
            }
        }
        if !ends_block {
            outputs().for_each(|position| self.keep_from_calls(position, index));
        }
        Ok(())
    }

    /// Notes in each input's operand where its value is, and moves those that have a register named.
    fn claim_named(&mut self, index: u32, range: Range<usize>) -> Claims {
        let mut claims = Claims::default();
        for position in range {
            let operand = self.mir.operands[position];
            let named = fixed(&operand);
            if operand.kind() == OperandKind::Def {
                claims.written |= named.map_or(0, Location::set);
                continue;
            }
            let source = self.location(operand.vreg().vreg() as u32);
            self.operands[position] = named.unwrap_or(source);
            let Some(register) = named else { continue };
            if claims.named & register.set() == 0 {
                self.parallel.add(source, register, Class::of_register(register));
            }
            claims.named |= register.set();
            claims.in_place |= source.set() & register.set();
            if operand.pos() == OperandPos::Late {
                claims.held_to_end |= register.set();
            }
        }
        claims.read = claims.named;
        claims.written |= self.convention.clobbers(self.mir, &self.mir.insts[index as usize].kind);
        claims
    }

    /// Takes the values out of the registers that the instruction needs.
    fn clear_claimed(&mut self, index: u32, claims: &mut Claims) {
        let for_others = claims.named & !claims.in_place;
        for register in members(self.occupied & (claims.written | for_others)) {
            let value = self.holder(register);
            if self.values[value as usize].last_use == index {
                // It can be read where it is, unless another input moves there.
                self.release_all(register.set() & for_others);
                continue;
            }
            self.release(register);
            let class = Class::of_register(register);
            let free = self.allocatable
                & class.registers()
                & !(self.occupied | claims.written | claims.read);
            if free == 0 || self.is_spilled(value) {
                self.spill(value);
                continue;
            }
            let refuge = self.best_of(free, value);
            self.parallel.add(register, refuge, class);
            self.assign(value, refuge);
            claims.read |= refuge.set();
        }
    }

    fn place_input(&mut self, position: usize, claims: &mut Claims) -> Result<(), TooDemanding> {
        let operand = self.mir.operands[position];
        let value = operand.vreg().vreg() as u32;
        let is_late = operand.pos() == OperandPos::Late;
        let forbidden = if is_late { claims.written } else { 0 };
        let own = self.values[value as usize].register;
        let mut register = own;
        if own.set() & !forbidden == 0 {
            register = self.copy_input(position, claims.read | forbidden)?;
            if own == NOWHERE && register.set() & claims.written == 0 {
                self.assign(value, register);
            }
        }
        self.operands[position] = register;
        claims.read |= register.set();
        if is_late {
            claims.held_to_end |= register.set();
        }
        Ok(())
    }

    /// An input that an output overwrites needs a copy, unless nothing else wants its register.
    fn place_tied_input(
        &mut self,
        position: usize,
        index: u32,
        claims: &mut Claims,
    ) -> Result<(), TooDemanding> {
        let value = self.values[self.mir.operands[position].vreg().vreg()];
        let is_spare = value.last_use == index
            && value.register.set() & !(claims.written | claims.held_to_end) != 0;
        let register = if is_spare {
            value.register
        } else {
            self.copy_input(position, claims.read | claims.written)?
        };
        self.operands[position] = register;
        claims.read |= register.set();
        claims.held_to_end |= register.set();
        Ok(())
    }

    /// Moves an input, from where its operand says that it was, to a register that is not in `avoided`.
    fn copy_input(&mut self, position: usize, avoided: u64) -> Result<Location, TooDemanding> {
        let value = self.mir.operands[position].vreg();
        let register = self.take(value.vreg() as u32, Class::of(value), avoided)?;
        self.parallel.add(self.operands[position], register, Class::of(value));
        Ok(register)
    }

    fn place_output(
        &mut self,
        position: usize,
        index: u32,
        avoided: u64,
        claims: &mut Claims,
    ) -> Result<(), TooDemanding> {
        let value = self.mir.operands[position].vreg();
        let avoided = avoided | claims.written | claims.held_to_end;
        let register = self.take(value.vreg() as u32, Class::of(value), avoided)?;
        self.define(position, register, index);
        claims.held_to_end |= register.set();
        Ok(())
    }

    /// Moves a parameter or a call's result that outlives a call at once, and so not again on each path.
    fn keep_from_calls(&mut self, position: usize, index: u32) {
        let value = self.mir.operands[position].vreg();
        let number = value.vreg() as u32;
        let from = self.values[value.vreg()].register;
        let free = self.allocatable & self.kept & Class::of(value).registers() & !self.occupied;
        let is_exposed = from.set() & !self.kept != 0 && !self.is_spilled(number);
        if self.liveness.facts[value.vreg()].outlives_call && is_exposed && free != 0 {
            let to = self.best_of(free, number);
            self.release(from);
            self.assign(number, to);
            self.moves.push(Move { before: index + 1, from, to });
        }
    }
}
