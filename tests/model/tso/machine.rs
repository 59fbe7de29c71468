//! x86-TSO as the abstract machine of Sewell, Sarkar, Owens, Zappa Nardelli and Myreen (CACM, 2010): a buffer of
//! stores for each thread, and one memory. It shares nothing with the library.

use std::collections::{BTreeSet, HashSet};

use super::{LOCATIONS, Op, Shape};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    memory: [u8; LOCATIONS],
    threads: Vec<Thread>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Thread {
    done: usize,
    /// Each location and value, with the oldest first.
    buffer: Vec<(usize, u8)>,
    loaded: Vec<u8>,
}

/// Every final state: what each load and exchange has read, thread by thread, and then the memory.
pub fn outcomes(shape: &Shape) -> BTreeSet<Vec<u8>> {
    let mut outcomes = BTreeSet::new();
    let mut seen = HashSet::new();
    let mut pending =
        vec![State { threads: vec![Thread::default(); shape.0.len()], ..State::default() }];
    while let Some(state) = pending.pop() {
        let numbers = 0..shape.0.len();
        let next = numbers.flat_map(|n| [drain(&state, n), execute(&state, shape, n)]);
        let next: Vec<_> = next.flatten().collect();
        if next.is_empty() {
            let loaded = state.threads.iter().flat_map(|thread| &thread.loaded);
            outcomes.insert(loaded.chain(&state.memory).copied().collect());
        }
        pending.extend(next.into_iter().filter(|state| seen.insert(state.clone())));
    }
    outcomes
}

fn drain(state: &State, number: usize) -> Option<State> {
    let &(location, value) = state.threads[number].buffer.first()?;
    let mut state = state.clone();
    state.threads[number].buffer.remove(0);
    state.memory[location] = value;
    Some(state)
}

fn execute(state: &State, shape: &Shape, number: usize) -> Option<State> {
    let done = state.threads[number].done;
    let op = *shape.0[number].get(done)?;
    let mut state = state.clone();
    let thread = &mut state.threads[number];
    thread.done += 1;
    match op {
        Op::Load(location) => {
            let buffered = thread.buffer.iter().rfind(|store| store.0 == location);
            thread.loaded.push(buffered.map_or(state.memory[location], |store| store.1));
        }
        Op::Store(location) => thread.buffer.push((location, shape.value(number, done))),
        Op::Exchange(_) | Op::Mfence if !thread.buffer.is_empty() => return None,
        Op::Exchange(location) => {
            thread.loaded.push(state.memory[location]);
            state.memory[location] = shape.value(number, done);
        }
        Op::Mfence | Op::Lfence | Op::Sfence | Op::Cut => {}
    }
    Some(state)
}

/// Examples 8-1 to 8-10 of Intel's manual, volume 3A, section 8.2.3 (numbered 9 or 10 in later editions).
#[test]
fn it_agrees_with_intels_examples() {
    let examples = [
        ("Wx Wy|Ry Rx", "10", false),
        ("Rx Wy|Ry Wx", "11", false),
        ("Wx Ry|Wy Rx", "00", true),
        ("Wx Rx", "0", false),
        ("Wx Rx Ry|Wy Ry Rx", "1010", true),
        ("Wx|Rx Wy|Ry Rx", "110", false),
        ("Wx|Wy|Rx Ry|Ry Rx", "1010", false),
        ("Xx|Xy|Rx Ry|Ry Rx", "001010", false),
        ("Xx Ry|Xy Rx", "0000", false),
        ("Xx Wy|Ry Rx", "010", false),
    ];
    for (text, loaded, is_allowed) in examples {
        let shows = |state: &Vec<u8>| {
            loaded.bytes().zip(state).all(|(digit, &value)| (digit == b'0') == (value == 0))
        };
        assert_eq!(outcomes(&Shape::parse(text)).iter().any(shows), is_allowed, "{text}");
    }
}
