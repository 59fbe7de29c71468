//! What a path can access: the block around the location, its stack, and the file's own data.

use alloc::vec::Vec;

use super::{End, Reservation, Survey, Walk};
use crate::check::sequence::environment::{STACK_GUARD, THREAD_AREA};
use crate::check::sequence::globals::{Globals, with_every_instruction};
use crate::check::sequence::location::Location;
use crate::check::sequence::prove::claim::Contact;
use crate::check::sequence::prove::entry::{Cell, lane, with_lane};
use crate::check::sequence::prove::meaning;
use crate::check::sequence::prove::smt;
use crate::check::sequence::prove::term::Term;
use crate::check::sequence::run::{Event, Touch};
use crate::isa::{Gpr, Inst};
use crate::semantics::{Access, Domain, Update};

impl Walk<'_, '_> {
    pub(super) fn read(&mut self, access: &Access<Term>) -> Result<Term, End> {
        let Access { address, effect } = access;
        let bytes = effect.bytes();
        if effect.kind().is_plain() {
            if let Some(offset) = self.stack_offset(access)? {
                return Ok(self.read_stack(offset, bytes));
            }
            if address
                .offset_from(self.survey.entry.gpr(Gpr::TP))
                .is_some_and(|it| THREAD_AREA.contains(&it))
            {
                return Ok(Term::variable(8 * bytes as u32));
            }
            if let Some(value) = self.read_file(address, bytes)? {
                return Ok(value);
            }
        }
        self.check_is_in_block(access)?;
        let block = self.touch(access, None)?;
        Ok(lane(&block, address, bytes as u32))
    }

    pub(super) fn write_plain(&mut self, access: &Access<Term>, value: &Term) -> Result<(), End> {
        let Some(offset) = self.stack_offset(access)? else {
            self.check_is_in_block(access)?;
            self.touch(access, None)?;
            self.store_in_block(access, value);
            return Ok(());
        };
        let bytes = (offset..).zip(0..value.bits() / 8);
        self.cells
            .extend(bytes.map(|(offset, byte)| (Cell::Stack(offset), value.slice(8 * byte, 8))));
        Ok(())
    }

    /// `None` unless the address is plainly on the stack.
    fn stack_offset(&mut self, access: &Access<Term>) -> Result<Option<i64>, End> {
        let entry = self.survey.entry;
        let Some(offset) = access.address.offset_from(entry.gpr(Gpr::SP)) else { return Ok(None) };
        let end = match entry.cells.last_key_value() {
            Some((Cell::Stack(last), _)) => (last | 7) + 1,
            _ => 0,
        };
        let is_inside =
            offset.checked_add(access.effect.bytes() as i64).is_some_and(|last| last <= end);
        if !is_inside || Some(offset) < self.stack_pointer() {
            return Err(self.give_up("it accesses the stack outside its frame".into()));
        }
        Ok(Some(offset))
    }

    fn read_stack(&mut self, offset: i64, bytes: usize) -> Term {
        let cells = (offset..).take(bytes).map(Cell::Stack);
        Term::joined(
            cells.map(|cell| self.cells.entry(cell).or_insert_with(|| cell.unknown()).clone()),
        )
    }

    /// `None` if the load is not from a table or a variable, and so had better be from the block.
    fn read_file(&mut self, address: &Term, bytes: usize) -> Result<Option<Term>, End> {
        let Survey { subject, entry, .. } = *self.survey;
        let image = subject.image;
        let is_readable = |address: u64| {
            let variable = entry.place.as_ref().and_then(|place| place.variable.as_ref());
            let may_be_location = variable.is_some_and(|it| {
                address < it.end && it.start < address.saturating_add(bytes as u64)
            });
            !may_be_location
                && (image.read(address, bytes).is_ok() || image.undefined_at(address).is_some())
        };
        if address.value().is_none() && self.is_surely_in_block(address)? {
            return Ok(None);
        }
        let Some(address) =
            self.settle(address, is_readable)?.filter(|&address| is_readable(address))
        else {
            return Ok(None);
        };
        let bits = 8 * bytes as u32;
        let globals = Globals::new(subject);
        let setting = if bytes <= 8 { globals.setting_at(address) } else { None };
        let value = match (setting, image.read(address, bytes)) {
            (Some(value), _) => Term::number(bits, value.into()),
            (None, Ok(contents)) if globals.variable_at(address).is_none() => {
                return Ok(Some(Term::number(bits, contents)));
            }
            _ if let Some((_, known)) =
                self.variables.iter().find(|(place, _)| *place == (address, bytes)) =>
            {
                return Ok(Some(known.clone()));
            }
            _ => Term::variable(bits),
        };
        self.variables.push(((address, bytes), value.clone()));
        let is_flag = bytes <= 8
            && globals
                .flag_at(address, bytes, u64::MAX >> (64 - bits))
                .is_some_and(|it| it != STACK_GUARD);
        // What a flag promises is not known, so behind one that is set any instruction may run.
        if (is_flag || setting.is_some()) && self.decide(&value.is_nonzero())? {
            self.cpu = with_every_instruction(self.cpu);
        }
        Ok(Some(value))
    }

    /// A turn with duties shows that an access is to the block, if it is to nothing else. An assumed turn may
    /// have forgotten that its address is on the stack or in a table.
    fn check_is_in_block(&mut self, access: &Access<Term>) -> Result<(), End> {
        if self.is_assuming()
            && access.effect.kind().is_plain()
            && !self.is_surely_in_block(&access.address)?
        {
            return Err(
                self.give_up("a loop accesses memory through a pointer that it changes".into())
            );
        }
        Ok(())
    }

    fn is_surely_in_block(&mut self, address: &Term) -> Result<bool, End> {
        let Survey { entry, solver, decisions, .. } = &mut *self.survey;
        let Some(place) = &entry.place else { return Ok(false) };
        // If it is not, the access has a duty that fails.
        if address.offset_from(&place.address).is_some() {
            return Ok(true);
        }
        let answer = decisions.take(|| {
            let facts = Vec::from_iter(
                self.facts.iter().cloned().chain([place.shares_block_with(address).not()]),
            );
            let is_inside = smt::solve(*solver, &facts, &[]).map_err(End::Failed)?.is_none();
            Ok(alloc::vec![Some(is_inside.into())])
        })?;
        Ok(answer == Some(1))
    }

    /// Begins an access to the block, and returns what that holds: anything, unless it is `known`.
    fn touch(&mut self, access: &Access<Term>, known: Option<Term>) -> Result<Term, End> {
        let Survey { subject, interpreter, entry, .. } = *self.survey;
        let Access { address, effect } = access;
        let bytes = effect.bytes() as u32;
        let place = match &entry.place {
            Some(place) if bytes <= 16 => place,
            _ => return Err(self.rule_out("makes a stray access")),
        };
        let is_aligned = address.masked(u64::from(bytes) - 1).is_nonzero().not();
        self.require(
            Term::all([place.shares_block_with(address), is_aligned, place.is_valid()]),
            "makes a stray or misaligned access",
        );
        let block = match known {
            Some(block) => block,
            None if self.contacts.is_empty() => entry.block.clone(),
            None => {
                // Other cores write only what the specification has a meaning for.
                let block = Term::variable(128);
                let meaning = meaning::of(
                    subject,
                    interpreter,
                    &entry.arguments,
                    &place.value_in(&block),
                    false,
                );
                self.facts.push(meaning.map_err(End::Failed)?.is_defined);
                block
            }
        };
        let touch = Touch {
            place: Location { address: 0, bytes },
            before: 0,
            after: 0,
            is_on_location: true,
            has_stored: false,
        };
        let inst = self.inst.expect("an instruction makes the access");
        self.contacts.push(Contact {
            event: self.events.len(),
            before: block.clone(),
            after: block.clone(),
            is_on_location: place.overlaps(address, bytes),
            has_lost_reservation: false,
        });
        self.events.push(Event { pc: self.pc, inst, kind: effect.kind(), touch: Some(touch) });
        Ok(block)
    }

    /// Makes the last contact a store.
    fn store_in_block(&mut self, access: &Access<Term>, value: &Term) {
        let contact = self.contacts.last_mut().expect("the access has begun");
        contact.after = with_lane(&contact.before, &access.address, value);
        self.events[contact.event].touch.as_mut().expect("a contact has a touch").has_stored = true;
    }

    /// Adds the event of an instruction that has made no contact, if it is one such as a barrier.
    pub(super) fn record_event(&mut self, inst: Inst) {
        let kind = inst.opcode().memory().map(|effect| effect.kind());
        if let Some(kind) = kind.filter(|kind| !kind.is_plain()) {
            self.events.push(Event { pc: self.pc, inst, kind, touch: None });
        }
    }

    /// Returns whether it stores.
    pub(super) fn write_conditional(
        &mut self,
        access: &Access<Term>,
        value: &Term,
    ) -> Result<bool, End> {
        let reservation = core::mem::replace(&mut self.reservation, Reservation::None);
        let linked = match reservation {
            Reservation::Held(contact, address, bytes) => {
                let is_paired = address
                    .is(&access.address)
                    .both(&Term::truth(bytes == access.effect.linked_bytes()));
                self.require(is_paired, "has an `sc` unlike its `ll`");
                Some(contact)
            }
            Reservation::Unknown if !self.is_assuming() => {
                return Err(self.give_up(
                    "its `sc` may pair with an `ll` of an earlier turn of a loop".into(),
                ));
            }
            Reservation::Unknown => None,
            Reservation::None => {
                self.require(
                    Term::truth(self.events.iter().any(Event::is_ll)),
                    "has an `sc` before any `ll`",
                );
                self.touch(access, None)?;
                return Ok(false);
            }
        };
        if !self.toss()? {
            self.touch(access, None)?;
            // If an earlier turn has ended the reservation, this fails with no disturbance.
            self.contacts.last_mut().expect("the access has begun").has_lost_reservation =
                linked.is_some();
            return Ok(false);
        }
        // No other core has written the block since the `ll`.
        let since = linked.map_or(&[][..], |contact| &self.contacts[contact..]);
        self.facts.extend(since.windows(2).map(|pair| pair[0].after.is(&pair[1].before)));
        let known = since.last().map(|contact| contact.after.clone());
        self.touch(access, known)?;
        self.store_in_block(access, value);
        Ok(true)
    }

    /// Returns the old value.
    pub(super) fn update(
        &mut self,
        access: &Access<Term>,
        update: impl Fn(&Term) -> Update<Term>,
    ) -> Result<Term, End> {
        let bytes = access.effect.bytes() as u32;
        let old = lane(&self.touch(access, None)?, &access.address, bytes).resized(64, false);
        let Update { value, condition } = update(&old);
        if condition.map_or(Ok(true), |condition| self.decide(&condition.is_nonzero()))? {
            self.store_in_block(access, &value.slice(0, 8 * bytes));
        }
        Ok(old)
    }
}
