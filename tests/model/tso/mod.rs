//! Translated x86 code under our model, against x86-TSO. `TSO=all` runs the exhaustive sets, of which CI has a sample.

mod machine;

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr, Inst};
use loongasm::lower::tso::{self, Access};
use loongasm::model::Model;
use loongasm::x86::{Options, Reg, RegisterMap, Run};

use crate::rng::Rng;
use crate::{parse, table};

const LOCATIONS: usize = 5;
const NAMES: [char; LOCATIONS] = ['x', 'y', 'z', 'w', 'v'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Op {
    Load(usize),
    Store(usize),
    /// A locked instruction.
    Exchange(usize),
    Mfence,
    Lfence,
    Sfence,
    /// One run ends here, and another starts.
    Cut,
}

impl Op {
    fn at(self, location: usize) -> Self {
        match self {
            Self::Load(_) => Self::Load(location),
            Self::Store(_) => Self::Store(location),
            Self::Exchange(_) => Self::Exchange(location),
            other => other,
        }
    }

    fn is_access(self) -> bool {
        self < Self::Mfence
    }

    fn reads(self) -> bool {
        matches!(self, Self::Load(_) | Self::Exchange(_))
    }
}

/// The operations of each thread.
#[derive(Clone, Debug)]
struct Shape(Vec<Vec<Op>>);

impl Shape {
    fn parse(text: &str) -> Self {
        let op = |word: &str| {
            let location = NAMES.iter().position(|&name| word.ends_with(name)).unwrap();
            [Op::Load, Op::Store, Op::Exchange]["RWX".find(&word[..1]).unwrap()](location)
        };
        Self(text.split('|').map(|thread| thread.split(' ').map(op).collect()).collect())
    }

    /// What the operation stores, which no other does.
    fn value(&self, thread: usize, index: usize) -> u8 {
        (1 + self.0[..thread].iter().map(Vec::len).sum::<usize>() + index) as u8
    }

    /// The lines of a thread. Its loads go to `r8` and on, which are `$s0` and on.
    fn translate(&self, thread: usize, cpu: Cpu) -> Vec<String> {
        /// The registers with the addresses: `rax`, `rcx`, `rdx`, `rbx` and `rsi`, in `$a0` and on.
        const BASES: [u8; LOCATIONS] = [0, 1, 2, 3, 6];
        let mut runs = vec![Vec::new()];
        let mut register = 0;
        for (index, &op) in self.0[thread].iter().enumerate() {
            let value = self.value(thread, index);
            let bytes = match op {
                Op::Load(at) => vec![0x44, 0x8b, register << 3 | BASES[at]],
                Op::Store(at) => vec![0xc7, BASES[at], value, 0, 0, 0],
                Op::Exchange(at) => vec![
                    0x41,
                    0xb8 + register,
                    value,
                    0,
                    0,
                    0,
                    0x44,
                    0x87,
                    register << 3 | BASES[at],
                ],
                Op::Mfence => vec![0x0f, 0xae, 0xf0],
                Op::Lfence => vec![0x0f, 0xae, 0xe8],
                Op::Sfence => vec![0x0f, 0xae, 0xf8],
                Op::Cut => {
                    runs.push(Vec::new());
                    continue;
                }
            };
            register += u8::from(op.reads());
            runs.last_mut().unwrap().extend(bytes);
        }
        let guests = BASES.into_iter().chain(8..16).map(|number| Reg::ALL[usize::from(number)]);
        let hosts = (4..9).chain(23..31).map(|number| Gpr::new(number).unwrap());
        let map =
            guests.zip(hosts).fold(RegisterMap::new(), |map, (guest, host)| map.guest(guest, host));
        let mut asm = Assembler::new(cpu);
        for bytes in runs {
            let run = Run::decode(&bytes, 0).unwrap();
            run.translate(&mut asm, &map.scratch(&[Gpr::T0, Gpr::T1]), |_| Options::new()).unwrap();
        }
        asm.finish()
            .unwrap()
            .words()
            .iter()
            .map(|&word| Inst::decode(word).unwrap().to_string())
            .collect()
    }

    fn code(&self) -> Vec<Vec<String>> {
        (0..self.0.len()).map(|thread| self.translate(thread, Cpu::LA464)).collect()
    }

    /// Whether the model allows `code` an outcome that x86-TSO forbids the shape.
    fn is_broken_by(&self, code: &[Vec<String>]) -> bool {
        let mut names = Vec::new();
        let mut initial = String::new();
        for (number, ops) in self.0.iter().enumerate() {
            names.extend(
                (0..ops.iter().filter(|op| op.reads()).count()).map(|n| format!("{number}:$s{n}")),
            );
            initial.extend(
                NAMES.iter().enumerate().map(|(n, name)| format!("{number}:$a{n}={name}; ")),
            );
        }
        names.extend(NAMES.map(String::from));
        let shown = names.join("; ");
        let test = parse(&format!(
            "LoongArch t\n{{ {initial} }}\n{}locations [{shown};]\nexists (x=0)",
            table(code)
        ));
        let report = test.run(Model::new(Cpu::GENERIC)).unwrap();
        let reported = report.names();
        let columns = Vec::from_iter(
            names.iter().map(|name| reported.iter().position(|it| it == name).unwrap()),
        );
        let state = |values: Vec<loongasm::model::litmus::FinalValue>| {
            Vec::from_iter(columns.iter().map(|&column| values[column].number().unwrap() as u8))
        };
        !report.states().map(state).collect::<BTreeSet<_>>().is_subset(&machine::outcomes(self))
    }

    #[track_caller]
    fn assert_kept(&self) {
        assert!(!self.is_broken_by(&self.code()), "{self:?}\n{}", table(&self.code()));
    }
}

/// Every sequence of one to `longest` of `items`.
fn sequences<T: Copy>(items: &[T], longest: usize) -> Vec<Vec<T>> {
    let mut all = vec![Vec::new()];
    let mut next = 0;
    while all[next].len() < longest {
        let longer = items.iter().map(|&item| [&all[next][..], &[item]].concat());
        all.extend(longer.collect::<Vec<_>>());
        next += 1;
    }
    all.split_off(1)
}

/// `ops`, cut into runs in each way.
fn cuts(ops: &[Op]) -> impl Iterator<Item = Vec<Op>> {
    (0..1_usize << (ops.len() - 1)).map(move |set| {
        let with_cut =
            |(index, &op)| [op].into_iter().chain((set >> index & 1_usize == 1).then_some(Op::Cut));
        ops.iter().enumerate().flat_map(with_cut).collect()
    })
}

/// Every `stride`th of `items`, or all of them.
fn sample<T>(items: impl Iterator<Item = T>, stride: usize) -> impl Iterator<Item = T> {
    items.step_by(if env::var("TSO").is_ok_and(|value| value == "all") { 1 } else { stride })
}

/// `thread` with the operations at `first` and `last` on x and y and its others on z, beside the thread that sees if
/// those two swap.
fn observed(thread: &[Op], first: usize, last: usize) -> Shape {
    let location = |index| [first, last].iter().position(|&it| it == index).unwrap_or(2);
    let thread = thread.iter().enumerate().map(|(index, op)| op.at(location(index)));
    Shape(vec![thread.collect(), vec![Op::Exchange(1), Op::Exchange(0)]])
}

/// Each pair of accesses of `thread`.
fn pairs(thread: &[Op]) -> impl Iterator<Item = (usize, usize)> {
    let accesses = (0..thread.len()).filter(|&index| thread[index].is_access());
    accesses.clone().flat_map(move |first| {
        accesses.clone().filter(move |&last| last > first).map(move |last| (first, last))
    })
}

const KINDS: [Op; 6] =
    [Op::Load(0), Op::Store(0), Op::Exchange(0), Op::Mfence, Op::Lfence, Op::Sfence];

/// Both models ask for one global order, and differ only in the pairs of a thread that it must keep. So this covers
/// any number of threads.
#[test]
fn each_pair_that_x86_keeps_is_kept_however_the_thread_is_cut() {
    let mut count = 0;
    for (longest, stride) in [(3, 1), (4, 11)] {
        let threads = sequences(&KINDS, longest);
        for thread in sample(threads.iter().flat_map(|ops| cuts(ops)), stride) {
            pairs(&thread).for_each(|(first, last)| observed(&thread, first, last).assert_kept());
            count += pairs(&thread).count();
        }
    }
    println!("{count} shapes");
}

#[test]
fn no_barrier_can_go() {
    let mut count = 0;
    for ops in sequences(&KINDS, 3).into_iter().chain(sample(sequences(&KINDS, 4).into_iter(), 7)) {
        let own_fences = ops.iter().filter(|op| !op.is_access()).count();
        let is_placed = |line: &String| {
            ["16", "18", "20", "21", "26"].iter().any(|hint| *line == format!("dbar {hint}"))
        };
        let lines = Shape(vec![ops.clone()]).translate(0, Cpu::LA464);
        let placed = lines.iter().filter(|line| is_placed(line)).count();
        assert_eq!(
            placed + own_fences,
            lines.iter().filter(|line| line.starts_with("dbar")).count()
        );
        for barrier in 0..placed {
            // The run before ends with a store, and has one barrier. The run after starts with a load.
            let thread = [&[Op::Store(0), Op::Cut], &ops[..], &[Op::Cut, Op::Load(0)]].concat();
            let breaks = |(first, last)| {
                let shape = observed(&thread, first, last);
                let mut code = shape.code();
                let (line, _) = code[0]
                    .iter()
                    .enumerate()
                    .filter(|(_, line)| is_placed(line))
                    .nth(1 + barrier)
                    .unwrap();
                code[0].remove(line);
                shape.is_broken_by(&code)
            };
            assert!(pairs(&thread).any(breaks), "barrier {barrier} of {ops:?}");
            count += 1;
        }
    }
    println!("{count} barriers");
}

/// Tries every smaller set of places, with a full barrier at each.
#[test]
fn no_placement_has_fewer_barriers() {
    use Access::{Load, LoadFence, Locked, Private, Store, StoreFence};
    for run in sequences(&[Load, Store, Private, Locked, LoadFence, StoreFence], 5) {
        // The agreement is as if a store came before the run, and a load after it.
        let all = [&[Store], &run[..], &[Load]].concat();
        let is_kept = |places: u32, first: usize, last: usize, later: Access| {
            let orders = |access: &Access| {
                matches!(
                    (access, all[first], later),
                    (Locked, ..) | (LoadFence, Load, _) | (StoreFence, _, Store)
                )
            };
            (all[first], later) == (Store, Load)
                || all[first + 1..last].iter().any(orders)
                || places >> first & ((1 << (last - first)) - 1) != 0
        };
        let is_enough = |places: u32| {
            let plain = (0..all.len()).filter(|&index| matches!(all[index], Load | Store));
            let mut pairs = plain.clone().flat_map(|first| {
                plain.clone().filter(move |&last| last > first).map(move |last| (first, last))
            });
            pairs.all(|(first, last)| is_kept(places, first, last, all[last]))
        };
        let fewest =
            (0..2_u32 << run.len()).filter(|&places| is_enough(places)).map(u32::count_ones).min();
        assert_eq!(Some(tso::place(&run).len() as u32), fewest, "{run:?}");
    }
}

#[test]
fn two_threads_of_three_accesses_have_no_new_outcome() {
    let ops = [0, 1].map(|at| [Op::Load(at), Op::Store(at), Op::Exchange(at)]);
    let threads = sequences(ops.as_flattened(), 3);
    let shapes = (0..threads.len()).flat_map(|a| (0..=a).map(move |b| [a, b]));
    let shapes =
        sample(shapes, 37).map(|pair| Shape(pair.map(|index| threads[index].clone()).into()));
    println!("{} shapes", shapes.map(|shape| shape.assert_kept()).count());
}

/// An outcome that x86-TSO forbids has a shortest cycle, which passes each thread once, from one access to another.
/// Of the threads of up to three accesses, it takes one for each two ends and each least set of barriers between them.
#[test]
fn no_cycle_through_three_or_four_threads_is_allowed() {
    let mut links = BTreeMap::new();
    for ops in sequences(&KINDS[..3], 3) {
        for thread in cuts(&ops) {
            let singles = (thread.len() == 1).then_some((0, 0));
            for (first, last) in pairs(&thread).chain(singles) {
                let lines = Shape(vec![thread.clone()]).translate(0, Cpu::LA464);
                let is_access =
                    |line: &String| ["ld.", "st.", "am"].iter().any(|stem| line.starts_with(stem));
                let accesses = Vec::from_iter((0..lines.len()).filter(|&at| is_access(&lines[at])));
                let [from, to] = [first, last].map(|index| {
                    accesses[thread[..index].iter().filter(|op| op.is_access()).count()]
                });
                let between = lines[from..to]
                    .iter()
                    .skip(1)
                    .filter(|line| line.starts_with("dbar") || line.starts_with("am"));
                let between = BTreeSet::from_iter(
                    between.map(|line| line.split('$').next().unwrap().to_owned()),
                );
                links.entry((thread[first], thread[last], first == last, between)).or_insert((
                    thread.clone(),
                    first,
                    last,
                ));
            }
        }
    }
    let is_least = |key: &&(Op, Op, bool, BTreeSet<String>)| {
        let is_weaker = |other: &(Op, Op, bool, BTreeSet<String>)| {
            (other.0, other.1, other.2) == (key.0, key.1, key.2) && other.3.is_subset(&key.3)
        };
        links.keys().filter(|other| is_weaker(other)).count() == 1
    };
    let links = Vec::from_iter(links.keys().filter(is_least).map(|key| links[key].clone()));
    let rings =
        sequences(&Vec::from_iter(0..links.len()), 4).into_iter().filter(|ring| ring.len() > 2);
    let is_least_rotation = |ring: &Vec<usize>| {
        (1..ring.len()).all(|by| ring[..] <= [&ring[by..], &ring[..by]].concat()[..])
    };
    let shapes = rings.filter(is_least_rotation).filter_map(|ring| {
        let count = ring.iter().filter(|&&link| links[link].1 != links[link].2).count();
        let mut location = 0;
        let mut threads = Vec::new();
        for (position, &link) in ring.iter().enumerate() {
            let (thread, first, last) = &links[link];
            let (next, next_first, _) = &links[ring[(position + 1) % ring.len()]];
            if count == 0 || [thread[*last], next[*next_first]] == [Op::Load(0); 2] {
                return None;
            }
            let from = location % count;
            location += usize::from(first != last);
            let at = |index| {
                if index == *first {
                    from
                } else if index == *last {
                    location % count
                } else {
                    LOCATIONS - 1
                }
            };
            threads.push(thread.iter().enumerate().map(|(index, op)| op.at(at(index))).collect());
        }
        Some(Shape(threads))
    });
    println!(
        "{} links, {} shapes",
        links.len(),
        sample(shapes, 101).map(|shape| shape.assert_kept()).count()
    );
}

#[test]
fn random_threads_of_three_accesses_have_no_new_outcome() {
    let check = |seed| {
        let mut rng = Rng::new(seed);
        let count = 3 + rng.below(2);
        let mut thread = || {
            let ops = [(); 3].map(|()| {
                rng.pick(&[KINDS[0], KINDS[0], KINDS[1], KINDS[1], KINDS[2]]).at(rng.below(count))
            });
            cuts(&ops).nth(rng.below(4)).unwrap()
        };
        Shape((0..count).map(|_| thread()).collect()).assert_kept();
    };
    println!("{} shapes", sample(0..200, 40).map(check).count());
}
