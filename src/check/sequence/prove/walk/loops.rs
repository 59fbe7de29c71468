//! Loops of any number of turns, by an invariant at the head.
//!
//! The invariant says: no turn has changed memory, the cells that no turn writes are as they were, and the
//! state is either that on entry or the outcome of one turn from some such state. So a path forks at a
//! head. One way goes on as it is. The other forgets the cells that a turn may write, and *assumes* one
//! turn. Both then have duties for one more turn, which leaves the loop or keeps the invariant.
//!
//! The turns that are left out take no barrier away, so an order that a path has, every run has.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::{End, Reservation, Walk};
use crate::check::sequence::prove::claim::{Progress, Rank};
use crate::check::sequence::prove::entry::{Cell, Cells};
use crate::check::sequence::prove::term::Term;
use crate::isa::Inst;
use crate::semantics::{Domain, Registers};

/// A loop that decides nothing is simply run, for up to so many turns.
const MAX_FIXED_TURNS: usize = 64;

/// An instruction, and the calls that lead to it.
pub(super) type Context = (u64, Vec<u64>);

/// What a turn may write, by the head of its loop.
pub(super) type Loops = BTreeMap<Context, Writes>;

#[derive(Default)]
pub(super) struct Writes {
    cells: BTreeSet<Cell>,
    has_reservation: bool,
}

/// A path's passing the head of a loop.
pub(super) struct Mark {
    head: Context,
    is_assumed: bool,
    /// The state at the start of this turn.
    cells: Cells,
    reservation: Reservation,
    /// How many visits came before this turn.
    visits: usize,
    turn: Turn,
    /// The one that was assumed before it.
    previous: Option<Turn>,
}

struct Turn {
    /// How many contacts came before it.
    first_contact: usize,
    /// The two sides of each of its branches, by their addresses.
    compared: Vec<(u64, [Term; 2])>,
}

impl Walk<'_, '_> {
    pub(super) fn is_assuming(&self) -> bool {
        self.marks.iter().any(|mark| mark.is_assumed)
    }

    /// Comes before each instruction. Every cycle has a jump back, so a head is the target of one.
    pub(super) fn arrive(&mut self, is_back: bool) -> Result<(), End> {
        let context = (self.pc, self.calls.clone());
        if let Some(depth) = self.marks.iter().position(|mark| mark.head == context) {
            return self.end_turn(depth);
        }
        if self.survey.loops.contains_key(&context) {
            return self.enter_loop(context);
        }
        let decisions = self.survey.decisions.count;
        if is_back {
            let earlier =
                Vec::from_iter(self.visits.iter().filter(|(visited, _)| *visited == context));
            if earlier.len() > MAX_FIXED_TURNS || earlier.iter().any(|&&(_, then)| then < decisions)
            {
                self.survey.loops.insert(context, Writes::default());
                return Err(End::Restart);
            }
        }
        self.visits.push((context, decisions));
        Ok(())
    }

    fn enter_loop(&mut self, head: Context) -> Result<(), End> {
        let is_assumed = self.toss()?;
        if is_assumed {
            // The paths that go on as they are have these duties.
            self.facts.extend(self.duties.drain(..).map(|duty| duty.holds));
            let writes = &self.survey.loops[&head];
            for &cell in &writes.cells {
                let unknown = cell.unknown();
                self.as_entered.extend(
                    self.cells.insert(cell, unknown.clone()).map(|entered| entered.is(&unknown)),
                );
            }
            if writes.has_reservation {
                self.reservation = Reservation::Unknown;
            }
        }
        self.begin_turn(head, is_assumed, None);
        Ok(())
    }

    fn begin_turn(&mut self, head: Context, is_assumed: bool, previous: Option<Turn>) {
        self.marks.push(Mark {
            head,
            is_assumed,
            cells: self.cells.clone(),
            reservation: self.reservation.clone(),
            visits: self.visits.len(),
            turn: Turn { first_contact: self.contacts.len(), compared: Vec::new() },
            previous,
        });
    }

    /// The path has come back to the head of the loop at this depth.
    fn end_turn(&mut self, depth: usize) -> Result<(), End> {
        // An inner turn that was assumed to come back to its own head has not.
        if self.marks.drain(depth + 1..).any(|inner| inner.is_assumed) {
            return Err(End::Dropped);
        }
        self.check_writes(depth)?;
        let contacts = &self.contacts[self.marks[depth].turn.first_contact..];
        let has_changed_nothing =
            Term::all(contacts.iter().map(|contact| contact.before.is(&contact.after)));
        self.require(has_changed_nothing, "changes memory and then tries again");
        self.require_lawful_accesses();
        let mark = self.marks.pop().expect("it is at that depth");
        if mark.is_assumed {
            self.visits.truncate(mark.visits);
            self.begin_turn(mark.head, false, Some(mark.turn));
            return Ok(());
        }
        if !self.is_assuming() {
            self.note_progress(mark);
        }
        Err(End::Finished)
    }

    /// Starts again if this turn has written more than turns were known to.
    fn check_writes(&mut self, depth: usize) -> Result<(), End> {
        let mark = &self.marks[depth];
        let writes = self.survey.loops.get_mut(&mark.head).expect("a mark is of a known loop");
        let known = (writes.cells.len(), writes.has_reservation);
        let is_kept = |cell: &Cell| matches!((mark.cells.get(cell), self.cells.get(cell)), (Some(a), Some(b)) if a.is_same(b));
        writes
            .cells
            .extend(mark.cells.keys().chain(self.cells.keys()).filter(|cell| !is_kept(cell)));
        writes.has_reservation |= match (&mark.reservation, &self.reservation) {
            (Reservation::Held(first, ..), Reservation::Held(second, ..)) => first != second,
            (Reservation::None, Reservation::None)
            | (Reservation::Unknown, Reservation::Unknown) => false,
            _ => true,
        };
        if known == (writes.cells.len(), writes.has_reservation) {
            Ok(())
        } else {
            Err(End::Restart)
        }
    }

    pub(super) fn note_comparison(&mut self, branch: Inst) {
        let sides =
            branch.compared().map(|sides| (self.pc, sides.map(|register| self.gpr(register))));
        if let Some(mark) = self.marks.last_mut() {
            mark.turn.compared.extend(sides);
        }
    }

    /// That nothing has disturbed the path from the contact with this index on.
    pub(super) fn is_calm_since(&self, first: usize) -> Term {
        let contacts = &self.contacts[first..];
        let has_kept_reservations =
            Term::truth(contacts.iter().all(|contact| !contact.has_lost_reservation));
        has_kept_reservations
            .both(&Term::all(contacts.windows(2).map(|pair| pair[0].after.is(&pair[1].before))))
    }

    fn note_progress(&mut self, mark: Mark) {
        let Some(Turn { first_contact, compared: earlier }) = mark.previous else { return };
        let mut shrinks = Vec::new();
        for &(branch, _) in &earlier {
            // A branch that a turn passes twice counts by its first time, in every turn alike.
            let [Some((_, old)), Some((_, new))] = [&earlier, &mark.turn.compared]
                .map(|turn| turn.iter().find(|(pc, _)| *pc == branch))
            else {
                continue;
            };
            for is_reversed in [false, true] {
                let distance = |[a, b]: &[Term; 2]| if is_reversed { b.sub(a) } else { a.sub(b) };
                shrinks.push((
                    Rank { branch, is_reversed },
                    distance(new).is_below(&distance(old), false),
                ));
            }
        }
        let duties = self.duties.iter().map(|duty| duty.holds.clone());
        let facts = self
            .facts
            .iter()
            .cloned()
            .chain(duties)
            .chain([self.is_calm_since(first_contact)])
            .collect();
        self.survey.progress.push(Progress { head: mark.head.0, facts, shrinks });
    }
}
