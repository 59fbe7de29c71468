//! The inputs of a routine, and the changes to them that are likeliest to take it somewhere new.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;

use super::branches::Turn;
use crate::check::sequence::case::{Case, Inputs};
use crate::check::sequence::coverage::moved;
use crate::check::sequence::environment::IFUNC_ARGUMENT_OFFSET;
use crate::check::sequence::location::Location;
use crate::check::sequence::operands::Operands;
use crate::check::sequence::run::Disturbance;
use crate::check::sequence::shared::{self, Invented, Shared, VALID};
use crate::check::sequence::stack::STACK_SIZE;
use crate::check::sequence::{Subject, entry};
use crate::ir::Type;
use crate::ir::module::Body;
use crate::isa::Gpr;

/// All that decides one run.
#[derive(Clone)]
pub(super) struct Trial {
    arguments: SmallVec<[u128; 4]>,
    memory: Invented,
    /// The seed of the garbage in registers.
    seed: u64,
    pub(super) schedule: Vec<(usize, Disturbance)>,
}

/// An access of the code that another core may come before.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    pub(super) access: usize,
    pub(super) place: Location,
    pub(super) value: u128,
    /// What the specification compares the location with, or combines with it.
    pub(super) operand: u128,
    pub(super) is_sc: bool,
    /// A byte that the instruction accesses too, and the operation does not, with its value.
    pub(super) neighbour: Option<(Location, u128)>,
}

/// A trial, and what is known from running it.
pub(super) struct Sample {
    pub(super) trial: Trial,
    pub(super) reads: Vec<Location>,
    /// The openings after its last disturbance.
    pub(super) openings: Vec<Opening>,
    pub(super) turns: Vec<Turn>,
}

/// One number of a trial.
#[derive(Clone, Copy)]
enum Knob {
    Argument(usize),
    Memory(Location),
    /// Holds an index into the schedule, and what is written there.
    Disturbance(usize, Location),
}

pub(super) struct Trials<'a> {
    subject: &'a Subject<'a>,
    variables: Rc<[Range<u64>]>,
    pub(super) operands: Operands,
}

fn type_of(place: Location) -> Type {
    Type::int(8 * place.bytes).expect("a location has from 1 to 16 bytes")
}

impl<'a> Trials<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Self {
        let variables = subject.module.globals.iter().filter(|global| match &global.body {
            _ if global.linkage.tls_model.is_some() => false,
            Body::Variable(variable) => !variable.is_constant,
            body => matches!(body, Body::Common(_) | Body::External(None)),
        });
        let ranges = variables.filter_map(|global| {
            let start = subject.image.symbol(&global.name)?;
            Some(global.size().map_or_else(
                || subject.image.extent(start),
                |size| start..start.saturating_add(size),
            ))
        });
        Self {
            subject,
            variables: ranges.collect(),
            operands: Operands::new(subject.spec.constants()),
        }
    }

    pub(super) fn case(&self, trial: &Trial) -> Case {
        let mut garbage = fastrand::Rng::with_seed(trial.seed);
        let (mut core, stack) = entry::state(self.subject, &trial.arguments, (0, 0), &mut garbage);
        // The thread's variables must stay where they are while the garbage changes.
        let thread_pointer =
            shared::pointer(&mut fastrand::Rng::with_seed(!trial.memory.seed), false);
        entry::move_thread(self.subject, &mut core, thread_pointer);
        let stack_pointer = core.get(Gpr::SP);
        let record = thread_pointer.wrapping_add_signed(IFUNC_ARGUMENT_OFFSET);
        let private =
            [stack_pointer - 2 * STACK_SIZE..stack_pointer + STACK_SIZE, record..record + 1024];
        let shared = Shared::new(trial.memory.clone(), self.variables.clone(), private);
        let inputs = Inputs {
            arguments: trial.arguments.clone(),
            values: SmallVec::new(),
            seed: trial.seed,
        };
        Case::of_routine(inputs, core, stack, shared)
    }

    /// Each trial has its own share of pointers, since one routine needs many and another none.
    pub(super) fn draw(&mut self) -> Trial {
        let is_tame = self.operands.is_tame;
        let rng = &mut self.operands.rng;
        let pointer_share = [0, 30, 60, 90][rng.usize(..4)];
        let memory =
            Invented { seed: rng.u64(..), pointer_share, is_tame, chosen: BTreeMap::new() };
        let mut arguments = SmallVec::new();
        for param in &self.subject.spec.function.signature.params {
            let is_pointer = param.align_log2 > 0 || param.is_unaliased || self.operands.rng.bool();
            let value = if param.ty == Type::PTR && is_pointer {
                self.pointer()
            } else {
                self.operands.draw(param.ty, &[])
            };
            arguments.push(if param.is_to_object { self.pointer() } else { value });
        }
        Trial { arguments, memory, seed: self.operands.rng.u64(..), schedule: Vec::new() }
    }

    fn pointer(&mut self) -> u128 {
        shared::pointer(&mut self.operands.rng, self.operands.is_tame).into()
    }

    fn knobs(&self, trial: &Trial, reads: &[Location]) -> Vec<Knob> {
        let arguments = (0..trial.arguments.len()).map(Knob::Argument);
        let disturbances =
            trial.schedule.iter().enumerate().filter_map(|(index, (_, disturbance))| {
                match disturbance {
                    Disturbance::Store(place, _) => Some(Knob::Disturbance(index, *place)),
                    _ => None,
                }
            });
        arguments.chain(reads.iter().copied().map(Knob::Memory)).chain(disturbances).collect()
    }

    fn get(&self, trial: &Trial, knob: Knob) -> (u128, Type) {
        match knob {
            Knob::Argument(index) => {
                (trial.arguments[index], self.subject.spec.function.signature.params[index].ty)
            }
            Knob::Memory(place) => (place.value_in(trial.memory.block(place)), type_of(place)),
            Knob::Disturbance(index, place) => match trial.schedule[index].1 {
                Disturbance::Store(_, value) => (value, type_of(place)),
                _ => unreachable!("only a store has a knob"),
            },
        }
    }

    fn set(&self, trial: &mut Trial, knob: Knob, value: u128) {
        let value = self.get(trial, knob).1.truncate(value);
        match knob {
            Knob::Argument(index) => {
                let param = self.subject.spec.function.signature.params[index];
                if !param.is_to_object || VALID.contains(&(value as u64)) {
                    trial.arguments[index] = value;
                }
            }
            Knob::Memory(place) => trial.memory.set(place, value),
            Knob::Disturbance(index, place) => {
                trial.schedule[index].1 = Disturbance::Store(place, value)
            }
        }
    }

    /// A trial for which the specification has no meaning, with one number changed. The cause is most often
    /// one that it has just read: a pointer that is none, a flag that is not 0 or 1, or a huge count.
    pub(super) fn mended(&mut self, trial: &Trial, reads: &[Location]) -> Trial {
        let mut mended = trial.clone();
        let knobs = self.knobs(trial, reads);
        let rng = &mut self.operands.rng;
        let recent = if rng.u8(..3) == 0 { knobs.len() } else { 3 };
        if let Some(&knob) = rng.choice(&knobs[knobs.len().saturating_sub(recent)..]) {
            let (old, ty) = self.get(trial, knob);
            // A small number is the likelier to have been taken for a pointer.
            let chances_in_four = if old >> 32 == 0 { 3 } else { 1 };
            let wants_pointer = ty == Type::PTR && self.operands.rng.u8(..4) < chances_in_four;
            let value = match self.operands.rng.u8(..3) {
                _ if wants_pointer => self.pointer(),
                0 => self.operands.constant(),
                _ => self.operands.rng.u128(..2),
            };
            self.set(&mut mended, knob, value);
        }
        mended
    }

    /// The sample's trial with a change. That aims at a branch, if `compared` is what one has compared.
    pub(super) fn varied(&mut self, sample: &Sample, compared: Option<[u64; 2]>) -> Trial {
        let mut trial = Trial { seed: self.operands.rng.u64(..), ..sample.trial.clone() };
        if self.operands.rng.u8(..4) == 0
            && let Some(&opening) = self.operands.rng.choice(&sample.openings)
        {
            let mut disturbances = self.disturbances(opening);
            let sides = compared.into_iter().flatten();
            disturbances.extend(sides.map(|side| {
                Disturbance::Store(opening.place, type_of(opening.place).truncate(side.into()))
            }));
            trial
                .schedule
                .extend(self.operands.rng.choice(disturbances).map(|it| (opening.access, it)));
            return trial;
        }
        let knobs = self.knobs(&trial, &sample.reads);
        for _ in 0..[1, 1, 1, 2, 3][self.operands.rng.usize(..5)] {
            if let Some((knob, value)) = compared
                .and_then(|it| self.aimed(&trial, &knobs, it))
                .or_else(|| self.any(&trial, &knobs))
            {
                self.set(&mut trial, knob, value);
            }
        }
        trial
    }

    /// What a branch compares is often an input, or one plus or xor a constant.
    fn aimed(&mut self, trial: &Trial, knobs: &[Knob], [a, b]: [u64; 2]) -> Option<(Knob, u128)> {
        let is_side = |&&knob: &&Knob| {
            let (value, ty) = self.get(trial, knob);
            [a, b].into_iter().any(|side| ty.truncate(side.into()) == value)
        };
        let sides = Vec::from_iter(knobs.iter().filter(is_side).copied());
        let candidates = match self.operands.rng.u8(..4) {
            0 => return None,
            1 | 2 if !sides.is_empty() => &sides,
            _ => knobs,
        };
        let knob = *self.operands.rng.choice(candidates)?;
        let (old, ty) = self.get(trial, knob);
        if a == b && ty == Type::PTR && self.operands.rng.bool() {
            return Some((knob, self.pointer()));
        }
        let values = Vec::from_iter(moved(old, ty, a, b));
        Some((knob, self.operands.rng.choice(values)?))
    }

    fn any(&mut self, trial: &Trial, knobs: &[Knob]) -> Option<(Knob, u128)> {
        let knob = *self.operands.rng.choice(knobs)?;
        let other = *self.operands.rng.choice(knobs)?;
        let (old, ty) = self.get(trial, knob);
        let value = match self.operands.rng.u8(..8) {
            0 if ty == Type::PTR => self.pointer(),
            1 => self.operands.rng.u128(..3),
            2 => old ^ 1 << self.operands.rng.u32(..ty.bits()),
            3 => self.get(trial, other).0,
            _ => self.operands.draw(ty, &[old, self.get(trial, other).0]),
        };
        Some((knob, value))
    }

    /// What another core may do at an opening.
    pub(super) fn disturbances(&mut self, opening: Opening) -> Vec<Disturbance> {
        let Opening { place, value, operand, .. } = opening;
        let ty = type_of(place);
        let other = if ty == Type::PTR { self.pointer() } else { !value };
        let drawn = self.operands.draw(ty, &[value, operand]);
        let mut values = Vec::from_iter(
            [value.wrapping_add(1), 0, operand, other, drawn].map(|it| ty.truncate(it)),
        );
        values.sort_unstable();
        values.dedup();
        let stores = values
            .into_iter()
            .filter(|&new| new != value)
            .map(|new| Disturbance::Store(place, new));
        let neighbour = opening.neighbour.map(|(byte, old)| Disturbance::Store(byte, old ^ 0xff));
        opening
            .is_sc
            .then_some(Disturbance::Preemption)
            .into_iter()
            .chain(stores)
            .chain(neighbour)
            .collect()
    }
}
