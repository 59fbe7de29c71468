//! Fits the runs of a test's threads together in every way that the axioms allow.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::Test;
use super::runs::{Run, too_large};
use crate::error::Result;
use crate::model::event::Event;
use crate::model::execution::{Execution, Source, Sources};
use crate::model::relation::{MAX_EVENTS, Set};
use crate::model::{Model, axioms, choices};

/// How many runs and events may be tried for one test, which takes some seconds.
const MAX_ATTEMPTS: u64 = 50_000_000;

/// Is shown each execution, with the run of each thread.
type Visitor<'a> = dyn FnMut(&Execution, &[&Run]) + 'a;

pub(super) fn executions(
    test: &Test,
    model: Model,
    runs: &[Vec<Run>],
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let execution = Execution::new(model);
    Enumerator { test, execution, chosen: Vec::new(), attempts: 0, visit }.choose_runs(runs)
}

struct Enumerator<'a, 'v> {
    test: &'a Test,
    execution: Execution,
    /// A run for each of the first threads.
    chosen: Vec<&'a Run>,
    attempts: u64,
    visit: &'a mut Visitor<'v>,
}

impl<'a> Enumerator<'a, '_> {
    fn choose_runs(&mut self, threads: &'a [Vec<Run>]) -> Result<()> {
        self.count_attempt()?;
        let Some((runs, later_threads)) = threads.split_first() else {
            let events = self.chosen.iter().flat_map(|run| &run.events);
            if !events.clone().all(|event| event.is_write || self.may_be_supplied(event)) {
                return Ok(());
            }
            let mut events: SmallVec<[&Event; 32]> = events.collect();
            if events.len() > MAX_EVENTS {
                return Err(too_large(format_args!("it has more than {MAX_EVENTS} accesses")));
            }
            // A read can only be added after the writes that it reads. Most wrong guesses show in one block.
            events.sort_by_key(|event| (event.place.block(), !event.is_write));
            return self.add(&events);
        };
        for run in runs {
            self.chosen.push(run);
            self.choose_runs(later_threads)?;
            self.chosen.pop();
        }
        Ok(())
    }

    /// A quick look at whether the chosen runs write each byte that `read` has guessed.
    fn may_be_supplied(&self, read: &Event) -> bool {
        let guessed = read.place.insert(read.value, 0).to_le_bytes();
        let agreeing = |block: u128| {
            let bytes = block.to_le_bytes().into_iter().zip(guessed).enumerate();
            bytes.fold(0u16, |mask, (index, (a, b))| mask | u16::from(a == b) << index)
        };
        let events = self.chosen.iter().flat_map(|run| &run.events);
        let writes =
            events.filter(|it| it.is_write && it.place.overlaps(read.place) && !read.precedes(it));
        let supplied =
            writes.map(|write| write.place.mask() & agreeing(write.place.insert(write.value, 0)));
        let supplied =
            supplied.fold(agreeing(self.test.layout.initial(read.place)), |all, it| all | it);
        read.place.mask() & !supplied == 0
    }

    fn add(&mut self, events: &[&Event]) -> Result<()> {
        let Some((&event, rest)) = events.split_first() else {
            if let Some(error) = self.chosen.iter().find_map(|run| run.error.as_ref()) {
                return Err(error.clone());
            }
            (self.visit)(&self.execution, &self.chosen);
            return Ok(());
        };
        if !event.is_write {
            return self.choose_sources(event, Sources::new(), event.place.mask(), rest);
        }
        for earlier in choices::of_write(&self.execution, event, &Set::EMPTY) {
            self.execution.push_write(*event, &earlier, &Set::EMPTY);
            self.go_on_if_allowed(rest)?;
        }
        Ok(())
    }

    /// Tries each source that has the guessed value for the `missing` bytes of `read`.
    fn choose_sources(
        &mut self,
        read: &Event,
        sources: Sources,
        missing: u16,
        rest: &[&Event],
    ) -> Result<()> {
        if missing == 0 {
            self.execution.push_read(*read, sources, &Set::EMPTY);
            return self.go_on_if_allowed(rest);
        }
        // The first missing byte, and those that exactly the same writes cover.
        let first = 1 << missing.trailing_zeros();
        let mut mask = missing;
        let mut candidates = SmallVec::<[Option<u16>; 8]>::from_slice(&[None]);
        for (number, write) in self.execution.at(read.place).filter(|(_, event)| event.is_write) {
            if write.place.mask() & first == 0 {
                mask &= !write.place.mask();
            } else {
                mask &= write.place.mask();
                candidates.push(Some(number as u16));
            }
        }
        let initial = self.test.layout.initial(read.place);
        for write in candidates {
            let source = Source { write, mask };
            let supplied =
                read.place.insert(self.execution.value(read.place, &[source], initial), 0);
            if read.written_over(supplied, mask) == supplied {
                let sources = sources.iter().copied().chain([source]).collect();
                self.choose_sources(read, sources, missing & !mask, rest)?;
            }
        }
        Ok(())
    }

    /// Also removes the newest event.
    fn go_on_if_allowed(&mut self, rest: &[&Event]) -> Result<()> {
        self.count_attempt()?;
        if axioms::allows_newest(&self.execution) {
            self.add(rest)?;
        }
        self.execution.pop();
        Ok(())
    }

    fn count_attempt(&mut self) -> Result<()> {
        self.attempts += 1;
        if self.attempts > MAX_ATTEMPTS {
            return Err(too_large(format_args!("it has more than {MAX_ATTEMPTS} candidates")));
        }
        Ok(())
    }
}
