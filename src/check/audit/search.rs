//! Tells code from data, by following control from wherever it is known to enter.
//!
//! That misses what only a table points to, such as the cases of a `switch` and landing pads. So each
//! run of words that is left over counts too if it is shaped like code, but less surely.

use alloc::vec::Vec;
use core::ops::Range;

use super::code::{Code, Flow};
use super::reach::{Mark, Reach, Word};
use super::role::Roles;
use crate::elf::program::Program;
use crate::elf::read::Place;

pub(super) fn find_code(code: &Code<'_>, roles: &mut Roles) -> Reach {
    let mut search = Search {
        code,
        reach: Reach::new(code, roles),
        pending: Vec::new(),
        switches: Vec::new(),
        doubtful: Vec::new(),
    };
    let program = Program::read(code.object.file);
    let functions = functions(code, &program);
    search.mark_data();
    search.follow_functions(&functions);
    search.follow_labels();
    search.follow_switches(&functions);
    search.follow_the_rest(&program);
    search.reach
}

/// How a straight run of words ends.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// In a jump, a call, a return or a trap.
    Transfer,
    /// By falling into known code of the same function, or as the only run of its section.
    Open,
    /// In an undefined word, in data, in the next function or at the end of the section.
    Nowhere,
}

fn extent(start: Place, size: u64) -> Range<Place> {
    start..Place { offset: start.offset.saturating_add(size), ..start }
}

/// What the symbols, the unwind table and the header call functions, in order.
fn functions(code: &Code<'_>, program: &Program) -> Vec<Range<Place>> {
    let symbols = code.object.symbols.iter().filter(|symbol| symbol.is_function);
    let addresses = program.functions.iter().cloned().chain(program.entry.map(|at| at..at));
    let unnamed = addresses.filter_map(|range| {
        Some(extent(code.object.place_of(range.start)?, range.end - range.start))
    });
    let mut functions: Vec<_> =
        symbols.map(|symbol| extent(symbol.place, symbol.size)).chain(unnamed).collect();
    functions.sort_unstable_by_key(|function| (function.start, function.end));
    functions
}

struct Search<'a> {
    code: &'a Code<'a>,
    reach: Reach,
    pending: Vec<Place>,
    /// The jumps through a register that have been met.
    switches: Vec<Place>,
    /// The words after calls where data often is.
    doubtful: Vec<Place>,
}

impl Search<'_> {
    /// Data of no stated size lasts until the next symbol.
    fn mark_data(&mut self) {
        let object = self.code.object;
        let in_code = object.symbols.iter().filter(|symbol| {
            !object.sections[symbol.place.section].code.is_empty() && !symbol.is_temporary()
        });
        let mut symbols: Vec<_> = in_code.collect();
        symbols.sort_unstable_by_key(|symbol| symbol.place);
        let mut done = Place { section: 0, offset: 0 };
        for data in symbols.iter().filter(|symbol| symbol.is_data) {
            let next = symbols.get(symbols.partition_point(|other| other.place <= data.place));
            let section_end = self.reach.end_of(data.place.section);
            let end = match data.size {
                0 if object.is_stripped => data.place,
                0 => next.map_or(section_end, |next| next.place.min(section_end)),
                size => extent(data.place, size).end,
            };
            let words = self.reach.words_mut(data.place.max(done)..end);
            words.iter_mut().for_each(|word| word.mark = Mark::Data);
            done = done.max(end);
        }
    }

    fn follow_functions(&mut self, functions: &[Range<Place>]) {
        for function in functions {
            if let Some(word) = self.reach.word_mut(function.start) {
                word.starts_function = true;
            }
            if !function.is_empty()
                && let Some(word) = self.reach.word_mut(function.end)
            {
                word.follows_function = true;
            }
        }
        functions.iter().for_each(|function| self.follow(function.start, Mark::Reached));
        for place in core::mem::take(&mut self.doubtful) {
            self.follow(place, Mark::Presumed);
        }
    }

    /// Hand-written assembly often gives its functions no type, nor its tables. A snippet may have no
    /// label at all.
    fn follow_labels(&mut self) {
        let object = self.code.object;
        let labels = object.symbols.iter().filter(|symbol| !symbol.is_local);
        let sections = if object.is_linked { 0..0 } else { 0..object.sections.len() };
        let starts = sections.map(|section| Place { section, offset: 0 });
        let mut places: Vec<_> = labels.map(|symbol| symbol.place).chain(starts).collect();
        places.retain(|place| place.offset.is_multiple_of(4));
        places.sort_unstable();
        // Backwards, so that a table does not borrow the `ret` of the code after it.
        places.into_iter().rev().for_each(|place| self.follow_if_code(place, Mark::Presumed));
    }

    /// What is left over in a function that jumps through a register are the cases of its `switch`.
    fn follow_switches(&mut self, functions: &[Range<Place>]) {
        let mut switches = core::mem::take(&mut self.switches);
        switches.sort_unstable();
        let mut done = Place { section: 0, offset: 0 };
        for switch in switches {
            let before = &functions[..functions.partition_point(|next| next.start <= switch)];
            if let Some(function) = before.last().filter(|function| function.contains(&switch)) {
                self.sweep(function.start.max(done)..function.end, Mark::Presumed);
                done = done.max(function.end);
            }
        }
    }

    fn follow_the_rest(&mut self, program: &Program) {
        // A segment has constants and tables on both sides of its code, and text often decodes.
        let described = program.functions.first().zip(program.functions.last());
        let limits = if program.has_section_headers { None } else { described };
        for (section, header) in self.code.object.sections.iter().enumerate() {
            let place = |at: u64| Place { section, offset: at.saturating_sub(header.address) & !3 };
            let range = match limits {
                Some((first, last)) => place(first.start)..place(last.end),
                None => place(0)..self.reach.end_of(section),
            };
            self.sweep(range, Mark::Likely);
        }
    }

    /// Follows each run in the range that is unseen and shaped like code.
    fn sweep(&mut self, range: Range<Place>, mark: Mark) {
        let mut place = range.start;
        while place < range.end
            && let Some(word) = self.reach.word(place)
        {
            if word.mark == Mark::Unseen {
                self.follow_if_code(place, mark);
            }
            place = place.next();
        }
    }

    fn follow_if_code(&mut self, place: Place, mark: Mark) {
        match self.ending(place) {
            Ending::Transfer => self.follow(place, mark),
            // Data that the code jumps over looks the same.
            Ending::Open => self.follow(place, Mark::Likely),
            Ending::Nowhere => {}
        }
    }

    /// Marks all that control reaches from `start`.
    fn follow(&mut self, start: Place, mark: Mark) {
        let mark_plain = |word: &mut Word| {
            let is_plain = word.is_plain_and_unseen();
            if is_plain {
                word.mark = mark;
            }
            is_plain
        };
        if start.offset.is_multiple_of(4) {
            self.pending.push(start);
        }
        while let Some(place) = self.pending.pop() {
            let place = self.reach.pass(place, mark_plain);
            if self.enter(place, mark) {
                self.pending.push(place.next());
            }
        }
    }

    /// Marks one word, and says whether to go on to the next.
    fn enter(&mut self, place: Place, mark: Mark) -> bool {
        let Some(word) = self.reach.word_mut(place) else { return false };
        if word.mark == mark || matches!(word.mark, Mark::Presumed | Mark::Reached | Mark::Data) {
            return false;
        }
        let Some(site) = self.code.at(place) else { return false };
        word.mark = mark;
        let flow = self.code.flow(site);
        match flow {
            Flow::Branch(target) | Flow::Jump(target) | Flow::Call(target) => {
                self.pending.extend(target);
            }
            Flow::Switch => {
                self.pending.extend(self.code.cases(site).into_iter().flatten());
                self.switches.push(place);
            }
            Flow::Indirect => self.switches.push(place),
            _ => {}
        }
        match flow {
            Flow::Next | Flow::Branch(_) => true,
            // After a call that does not return there may be anything.
            Flow::Call(callee) => {
                let next = place.next();
                let returns =
                    !self.reach.starts_function(next) && self.ending(next) != Ending::Nowhere;
                if returns && mark == Mark::Reached && self.may_be_table(next, callee) {
                    self.doubtful.push(next);
                    return false;
                }
                returns
            }
            _ => false,
        }
    }

    /// Whether the word after a call is past its function, or is what the call jumps over to learn its address.
    fn may_be_table(&self, next: Place, callee: Option<Place>) -> bool {
        let is_just_ahead = |callee: Place| {
            next < callee && callee < next.plus(4096) && !self.reach.starts_function(callee)
        };
        self.reach.word(next).is_some_and(|word| word.follows_function)
            || callee.is_some_and(is_just_ahead)
    }

    /// Looks ahead. It remembers a run that leads nowhere, so as not to read that again.
    fn ending(&mut self, start: Place) -> Ending {
        let mut place = start;
        while let Some(word) = self.reach.word(place) {
            let flow = match word.mark {
                _ if word.starts_function && place != start => break,
                Mark::Stray | Mark::Data => break,
                Mark::Likely | Mark::Presumed | Mark::Reached => return Ending::Open,
                Mark::Unseen => self.code.at(place).map(|site| self.code.flow(site)),
            };
            match flow {
                Some(Flow::Branch(None) | Flow::Jump(None)) if self.is_wild(place) => break,
                Some(Flow::Next | Flow::Branch(_)) => {
                    place = self.reach.pass(place.next(), |word| word.is_plain_and_unseen());
                }
                Some(_) => return Ending::Transfer,
                None => break,
            }
        }
        if start.offset == 0 && place == self.reach.end_of(start.section) {
            return Ending::Open;
        }
        self.reach.words_mut(start..place).iter_mut().for_each(|word| word.mark = Mark::Stray);
        Ending::Nowhere
    }

    /// Whether a branch that leaves the code does so with no relocation to explain it.
    fn is_wild(&self, place: Place) -> bool {
        let is_direct = self.code.at(place).is_some_and(|at| at.inst.target_offset().is_some());
        is_direct && self.code.relocation(place).is_none()
    }
}
