//! Runs each thread of a test alone, once for each guess at what its loads return.

use alloc::collections::BTreeSet;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::Test;
use super::condition::Observed;
use super::layout::Layout;
use crate::error::{Error, Result, error};
use crate::isa::{Gpr, Inst};
use crate::model::Model;
use crate::model::code::{self, Code, Live, Outside};
use crate::model::event::{Event, Loads, Place};
use crate::model::thread::{Data, Intent, Memory, Thread, Value};
use crate::semantics::Domain;
use crate::sim::Fault;

/// The address of each thread's first instruction.
const CODE_START: u64 = 0x1_0000;

/// How often a run may come to the head of one loop with a new load behind it, and a new state.
const MAX_TURNS: usize = 6;

const MAX_STEPS: usize = 100_000;

/// The most runs of one thread.
const MAX_RUNS: usize = 100_000;

/// One path through a thread.
#[derive(Debug)]
pub(super) struct Run {
    pub(super) events: Vec<Event>,
    pub(super) registers: [u64; 32],
    /// Why it ends before the end of its thread. That is no matter unless the model allows it.
    pub(super) error: Option<Error>,
}

/// Each place that some run writes, with each value.
type Writes = BTreeSet<(Place, u128)>;

/// The runs of each thread.
pub(super) fn all(test: &Test, model: Model) -> Result<Vec<Vec<Run>>> {
    let code: Vec<Code> = (0..test.threads.len()).map(|thread| code_of(test, thread)).collect();
    let mut writes = Writes::new();
    for round in 0.. {
        let of_thread = |(thread, code)| Runner { test, model, thread, code }.runs(&writes);
        let runs: Vec<Vec<Run>> = code.iter().enumerate().map(of_thread).collect::<Result<_>>()?;
        let known = writes.len();
        writes.extend(
            runs.iter().flatten().flat_map(written).map(|write| (write.place, write.value)),
        );
        // A value that takes more rounds to make than an execution has writes is in no execution.
        let most = |runs: &Vec<Run>| runs.iter().map(|run| written(run).count()).max();
        if writes.len() == known || round >= runs.iter().filter_map(most).sum::<usize>() {
            return Ok(runs);
        }
    }
    unreachable!("the rounds are bounded")
}

fn written(run: &Run) -> impl Iterator<Item = &Event> {
    run.events.iter().filter(|event| event.is_write)
}

fn code_of(test: &Test, thread: usize) -> Code {
    let reads = test.observed().fold(0, |all, observed| match observed {
        Observed::Register { thread: owner, register, .. } if owner == thread => {
            all | code::bit(register)
        }
        _ => all,
    });
    let parts = [(CODE_START, &test.threads[thread].code[..])];
    Code::new(parts.into_iter(), |_| Outside { reads, ..Outside::default() })
}

/// The instruction that an event of a test is from.
pub(super) fn instruction(test: &Test, event: &Event) -> Inst {
    let code = &test.threads[usize::from(event.thread)].code;
    code[((event.pc - CODE_START) / 4) as usize].expect("only an instruction makes an event")
}

struct Runner<'a> {
    test: &'a Test,
    model: Model,
    thread: usize,
    code: &'a Code,
}

/// A thread at the head of a loop.
struct Arrival {
    pc: u64,
    state: u64,
    events: usize,
}

impl Runner<'_> {
    fn runs(&self, writes: &Writes) -> Result<Vec<Run>> {
        let layout = &self.test.layout;
        let mut guesser =
            Guesser { layout, writes, guesses: Vec::new(), made: 0, events: Vec::new() };
        let mut runs = Vec::new();
        for _ in 0..MAX_RUNS {
            runs.extend(self.run(&mut guesser));
            if !guesser.next_guesses() {
                return Ok(runs);
            }
        }
        Err(too_large(format_args!("P{} has more than {MAX_RUNS} paths", self.thread)))
    }

    /// `None` if a turn of a loop changes nothing, since the run without that turn ends in the same way.
    fn run(&self, guesser: &mut Guesser<'_>) -> Option<Run> {
        let column = &self.test.threads[self.thread];
        let end = CODE_START + 4 * column.code.len() as u64;
        let mut thread = Thread::new(self.thread as u8, CODE_START, self.model.cpu);
        for &(register, bits) in &column.registers {
            thread.set(register, Value::constant(bits));
        }
        let mut arrivals = Vec::new();
        let mut steps = 0;
        let error = loop {
            if thread.pc == end {
                break None;
            }
            let Some((slot, Some(inst))) = self.code.slot(thread.pc).map(|slot| (slot, slot.inst))
            else {
                break Some(error!(
                    Fault,
                    "P{} comes to a word that is no instruction", self.thread
                ));
            };
            if slot.is_loop_head && is_idle(&thread, slot.live, &guesser.events, &mut arrivals) {
                return None;
            }
            steps += 1;
            if steps > MAX_STEPS
                || thread.history.accesses >= Loads::LIMIT
                || slot.is_loop_head && turns(&arrivals, thread.pc) > MAX_TURNS
            {
                break Some(too_large(format_args!(
                    "P{} goes on too long, at `{inst}`",
                    self.thread
                )));
            }
            if let Err(fault) = thread.step(inst, guesser) {
                let fault = match fault {
                    Fault::Unmapped(address) => {
                        alloc::format!("accesses {address:#x}, which is no location")
                    }
                    _ => fault.to_string(),
                };
                break Some(error!(Fault, "`{inst}` of P{} {fault}", self.thread));
            }
        };
        Some(Run {
            events: core::mem::take(&mut guesser.events),
            registers: registers(&thread),
            error,
        })
    }
}

pub(super) fn too_large(reason: core::fmt::Arguments<'_>) -> Error {
    error!(Limit, "the test is too large to enumerate: {reason}")
        .with_help("`explore` runs larger programs")
}

fn registers(thread: &Thread) -> [u64; 32] {
    core::array::from_fn(|number| thread.get(Gpr(number as u8)).bits)
}

/// Whether `thread` has been in this state before, and has since stored only values that it read in the
/// same atomic operation. Otherwise it joins the `arrivals`, if it has made an access since the last.
fn is_idle(thread: &Thread, live: Live, events: &[Event], arrivals: &mut Vec<Arrival>) -> bool {
    let state = thread.state(live, Loads::NONE);
    let restores = |write: &Event| {
        let is_partner =
            |read: &&Event| Some(read.index) == write.reservation && read.place == write.place;
        events.iter().find(is_partner).is_some_and(|read| read.value == write.value)
    };
    if let Some(earlier) = arrivals.iter().rfind(|arrival| arrival.state == state)
        && events[earlier.events..].iter().all(|event| !event.is_write || restores(event))
    {
        return true;
    }
    if !arrivals.iter().any(|arrival| arrival.pc == thread.pc && arrival.events == events.len()) {
        arrivals.push(Arrival { pc: thread.pc, state, events: events.len() });
    }
    false
}

fn turns(arrivals: &[Arrival], pc: u64) -> usize {
    arrivals.iter().filter(|arrival| arrival.pc == pc).count()
}

/// A memory whose reads return whatever some write could have left there.
struct Guesser<'a> {
    layout: &'a Layout,
    writes: &'a Writes,
    /// For each guess of the run: which it takes, and of how many.
    guesses: Vec<(usize, usize)>,
    made: usize,
    events: Vec<Event>,
}

impl Guesser<'_> {
    fn guess(&mut self, count: usize) -> usize {
        if self.made == self.guesses.len() {
            self.guesses.push((0, count));
        }
        self.made += 1;
        self.guesses[self.made - 1].0
    }

    /// Moves on as an odometer does. Says whether there is another run.
    fn next_guesses(&mut self) -> bool {
        self.made = 0;
        self.events.clear();
        while let Some((taken, count)) = self.guesses.pop() {
            if taken + 1 < count {
                self.guesses.push((taken + 1, count));
                return true;
            }
        }
        false
    }

    /// What `place` holds after any of the writes, in any order.
    fn values(&self, place: Place) -> Vec<u128> {
        let mut values = alloc::vec![place.extract(self.layout.initial(place))];
        let mut next = 0;
        while next < values.len() && next < MAX_RUNS {
            let block = place.insert(values[next], 0);
            for &(written, bits) in
                self.writes.iter().filter(|(written, _)| written.overlaps(place))
            {
                let value = place.extract(written.insert(bits, block));
                if !values.contains(&value) {
                    values.push(value);
                }
            }
            next += 1;
        }
        values
    }
}

impl Memory for Guesser<'_> {
    type Stop = Fault;

    fn is_shared(&mut self, place: Place, _: Intent) -> Result<bool, Fault> {
        if self.layout.contains(place) { Ok(true) } else { Err(Fault::Unmapped(place.address)) }
    }

    fn load_private(&mut self, _: Place) -> Data {
        unreachable!("every location is shared")
    }

    fn store_private(&mut self, _: Place, _: Data, _: Intent) {
        unreachable!("every location is shared")
    }

    fn read(&mut self, read: &Event) -> Result<u128, Fault> {
        let values = self.values(read.place);
        let value = values[self.guess(values.len())];
        self.events.push(Event { value, ..*read });
        Ok(value)
    }

    fn write(&mut self, write: &Event) -> Result<(), Fault> {
        self.events.push(*write);
        Ok(())
    }

    fn lets_store(&mut self, _: u16) -> Result<bool, Fault> {
        Ok(self.guess(2) == 0)
    }
}
