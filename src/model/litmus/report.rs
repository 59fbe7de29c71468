//! The final states of a test, and herd7's way of printing them.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::condition::{Observed, Quantifier};
use super::layout::{Layout, Type};
use super::runs::Run;
use super::{Test, drawing};
use crate::model::event::Place;
use crate::model::execution::Execution;

/// What a register or a location holds at the end. It prints as a number, or as the name of the location
/// whose address it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FinalValue(Shown);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Shown {
    Number(i128),
    /// Of 128 bits, with the highest set.
    Unsigned(u128),
    Address(String),
}

impl FinalValue {
    fn new(number: i128, ty: Type, layout: &Layout) -> Self {
        Self(match u64::try_from(number).ok().and_then(|address| layout.name_of(address)) {
            Some(name) => Shown::Address(name),
            None if number < 0 && !ty.is_signed => Shown::Unsigned(number.cast_unsigned()),
            None => Shown::Number(number),
        })
    }

    /// The number, unless it is an address or does not fit.
    pub fn number(&self) -> Option<i128> {
        match self.0 {
            Shown::Number(number) => Some(number),
            _ => None,
        }
    }
}

impl fmt::Display for FinalValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Shown::Number(number) => number.fmt(f),
            Shown::Unsigned(number) => number.fmt(f),
            Shown::Address(name) => name.fmt(f),
        }
    }
}

/// What the model allows of a test. It prints as herd7's report.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    pub(super) test: &'a Test,
    /// Each final state, with whether some execution that ends so passes the filter.
    pub(super) states: BTreeMap<Vec<i128>, bool>,
    /// How many executions end with the proposition true, and how many with it false.
    positive: u64,
    negative: u64,
    /// An execution that the condition looks for: one that shows `exists`, or refutes the other two.
    witness: Option<Execution>,
    /// The type of each location.
    types: Vec<Type>,
}

impl<'a> Report<'a> {
    /// `runs` has those of each thread.
    pub(super) fn new(test: &'a Test, runs: &[Vec<Run>]) -> Self {
        let type_of = |number: usize| {
            let places = runs.iter().flatten().flat_map(|run| &run.events).map(|event| event.place);
            let own = places.filter(|place| place.block() == Layout::address(number));
            let end = own.map(|place| place.offset() as u8 + place.bytes).max().unwrap_or(8);
            Type { bytes: end.next_power_of_two(), is_signed: true }
        };
        let locations = test.layout.locations.iter().enumerate();
        let types =
            locations.map(|(number, location)| location.ty.unwrap_or_else(|| type_of(number)));
        let types = types.collect();
        Self { test, states: BTreeMap::new(), positive: 0, negative: 0, witness: None, types }
    }

    pub(super) fn type_of(&self, observed: Observed) -> Type {
        match observed {
            Observed::Register { ty, .. } => ty,
            Observed::Memory { location, .. } => self.types[location],
        }
    }

    pub(super) fn place(&self, location: usize, element: u64) -> Place {
        let bytes = self.types[location].bytes;
        Place { address: Layout::address(location) + element * u64::from(bytes), bytes }
    }

    pub(super) fn add(&mut self, execution: &Execution, runs: &[&Run]) {
        let test = self.test;
        let value_of = |observed| {
            let bits = match observed {
                Observed::Register { thread, register, .. } => {
                    runs[thread].registers[usize::from(register.number())].into()
                }
                Observed::Memory { location, element } => {
                    let place = self.place(location, element);
                    execution.final_value(place, test.layout.initial(place))
                }
            };
            (bits, self.type_of(observed))
        };
        let passes = test.filter.holds(&value_of);
        let is_true = test.condition.proposition.holds(&value_of);
        let state = test.shown.iter().map(|&observed| value_of(observed));
        let state = state.map(|(bits, ty)| ty.number(bits)).collect();
        *self.states.entry(state).or_default() |= passes;
        if !passes {
            return;
        }
        if is_true {
            self.positive += 1;
        } else {
            self.negative += 1;
        }
        if is_true != (test.condition.quantifier == Quantifier::ForAll) {
            self.witness.get_or_insert_with(|| execution.clone());
        }
    }

    /// Whether the condition holds, for which herd7 prints `Ok`.
    pub fn holds(&self) -> bool {
        self.witness.is_some() == (self.test.condition.quantifier == Quantifier::Exists)
    }

    /// How many executions the model allows, less those that the test's filter drops.
    pub fn executions(&self) -> u64 {
        self.positive + self.negative
    }

    /// What a state gives values for, such as `1:$t0` and `x`.
    pub fn names(&self) -> Vec<String> {
        let name = |observed: &Observed| match *observed {
            Observed::Register { thread, register, .. } => format!("{thread}:{register}"),
            Observed::Memory { location, element } => {
                let location = &self.test.layout.locations[location];
                match location.elements {
                    Some(_) => format!("{}[{element}]", location.name),
                    None => location.name.clone(),
                }
            }
        };
        self.test.shown.iter().map(name).collect()
    }

    /// Each allowed final state, with a value for each of the [`names`](Self::names).
    pub fn states(&self) -> impl Iterator<Item = Vec<FinalValue>> {
        let value = |(&number, &observed): (&i128, &Observed)| {
            FinalValue::new(number, self.type_of(observed), &self.test.layout)
        };
        let states = self.states.iter().filter(|(_, passes)| **passes);
        states.map(move |(state, _)| state.iter().zip(&self.test.shown).map(value).collect())
    }

    /// A Graphviz drawing of an allowed execution that shows an `exists`, or refutes a `~exists` or a
    /// `forall`, if there is one.
    pub fn drawing(&self) -> Option<String> {
        self.witness.as_ref().map(|execution| drawing::of(self.test, execution))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Test { name, condition, shown, .. } = self.test;
        let (claim, agreeing, others) = match condition.quantifier {
            Quantifier::Exists => ("Allowed", self.positive, self.negative),
            Quantifier::NotExists => ("Forbidden", self.negative, self.positive),
            Quantifier::ForAll => ("Required", self.positive, self.negative),
        };
        writeln!(f, "Test {name} {claim}")?;
        writeln!(f, "States {}", self.states.values().filter(|passes| **passes).count())?;
        let names = self.names();
        for state in self.states() {
            for (index, (name, value)) in names.iter().zip(state).enumerate() {
                f.write_str(if index == 0 { "" } else { " " })?;
                match shown[index] {
                    Observed::Register { .. } => write!(f, "{name}={value};")?,
                    Observed::Memory { .. } => write!(f, "[{name}]={value};")?,
                }
            }
            writeln!(f)?;
        }
        writeln!(f, "{}\nWitnesses", if self.holds() { "Ok" } else { "No" })?;
        writeln!(f, "Positive: {agreeing} Negative: {others}\nCondition {}", condition.text)?;
        let frequency = match (self.positive, self.negative) {
            (0, _) => "Never",
            (_, 0) => "Always",
            _ => "Sometimes",
        };
        write!(f, "Observation {name} {frequency} {} {}", self.positive, self.negative)
    }
}
