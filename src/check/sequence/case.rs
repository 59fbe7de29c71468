//! One input to a function, and everything that the specification allows for it.

use alloc::string::String;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::location::Location;
use super::operands::Operands;
use super::origin::Base;
use super::shared::{Shared, USER_HEAP, VALID};
use super::spec::{Meaning, Spec};
use super::{Subject, entry};
use crate::atomic::AtomicKind;
use crate::ir::interpret::Request;
use crate::ir::{Interpreter, Type};
use crate::sim::Core;

/// How much of an undefined variable an index may reach.
pub(super) const UNKNOWN_SIZE: u64 = 4096;
const NOWHERE: Location = Location { address: USER_HEAP.end, bytes: 0 };

#[derive(Clone)]
pub(super) struct Inputs {
    pub(super) arguments: SmallVec<[u128; 4]>,
    /// What the location holds at first, and then what other cores may write there.
    pub(super) values: SmallVec<[u128; 4]>,
    /// The seed of the garbage in registers and around the location.
    pub(super) seed: u64,
}

impl Inputs {
    /// The inputs that differ from these in one number, as `vary` changes it: an argument other than
    /// the base, or what the location holds at first.
    pub(super) fn varied<I: Iterator<Item = u128>>(
        &self,
        spec: &Spec<'_>,
        vary: impl Fn(u128, Type) -> I,
    ) -> Vec<Self> {
        let params = spec.function.signature.params.iter().map(|param| param.ty);
        let types = params.chain([spec.value_type()]).enumerate();
        let mut varied = Vec::new();
        for (index, ty) in types.filter(|&(index, _)| spec.base != Some(Base::Param(index))) {
            for new in vary(*self.arguments.get(index).unwrap_or(&self.values[0]), ty) {
                let mut inputs = self.clone();
                *inputs.arguments.get_mut(index).unwrap_or(&mut inputs.values[0]) = new;
                varied.push(inputs);
            }
        }
        varied
    }
}

/// The operation's happening at an instant when the location holds `old`.
pub(super) struct Choice {
    pub(super) old: u128,
    pub(super) meaning: Meaning,
    /// Whether it is a weak compare-exchange that fails for no reason.
    pub(super) is_spurious: bool,
}

pub(super) struct Case {
    pub(super) inputs: Inputs,
    pub(super) location: Location,
    /// The 16 aligned bytes around the location.
    pub(super) block: u128,
    pub(super) entry: Core,
    pub(super) stack_arguments: Vec<u64>,
    /// What the specification allows for each of the input's values, in their order.
    pub(super) choices: Vec<Choice>,
    /// The values that another core may write: those that the specification has a meaning for.
    pub(super) written: SmallVec<[u128; 4]>,
    /// A routine has this in place of a location, its values and the choices.
    pub(super) shared: Option<Shared>,
}

impl Case {
    pub(super) fn of_routine(
        inputs: Inputs,
        entry: Core,
        stack_arguments: Vec<u64>,
        shared: Shared,
    ) -> Self {
        Self {
            inputs,
            location: NOWHERE,
            block: 0,
            entry,
            stack_arguments,
            choices: Vec::new(),
            written: SmallVec::new(),
            shared: Some(shared),
        }
    }

    /// Its inputs, but with the location holding what the operation compares it with.
    pub(super) fn tied(&self) -> Inputs {
        let mut inputs = self.inputs.clone();
        if let Some(request) = self.choices[0].meaning.request {
            inputs.values[0] =
                if request.atomic.is_cmpxchg() { request.expected } else { request.value };
        }
        inputs
    }
}

/// Makes the cases of one function.
pub(super) struct Cases<'a, 'm> {
    subject: &'a Subject<'a>,
    pub(super) interpreter: &'a mut Interpreter<'m>,
    pub(super) operands: Operands,
    /// The last arguments that the specification had a meaning for.
    meaningful: Option<SmallVec<[u128; 4]>>,
}

impl<'a, 'm> Cases<'a, 'm> {
    pub(super) fn new(subject: &'a Subject<'a>, interpreter: &'a mut Interpreter<'m>) -> Self {
        Self {
            subject,
            interpreter,
            operands: Operands::new(subject.spec.constants()),
            meaningful: None,
        }
    }

    /// `Ok(None)` if the specification has no meaning for what was drawn.
    pub(super) fn draw(&mut self, is_contended: bool) -> Result<Option<Case>, String> {
        let mut arguments = self.arguments();
        let ty = self.subject.spec.value_type();
        let probe = self.operands.draw(ty, &[]);
        let mut meaning = self.meaning(&arguments, probe, false);
        // A specification may have a meaning for only one value of some argument, such as an ordering.
        if let (None, Some(known)) = (&meaning, &self.meaningful) {
            for (argument, &old) in arguments.iter_mut().zip(known) {
                if self.operands.rng.bool() {
                    *argument = old;
                }
            }
            meaning = self.meaning(&arguments, probe, false);
        }
        let Some(meaning) = meaning else { return Ok(None) };
        self.meaningful = Some(arguments.clone());
        let mut related = SmallVec::<[u128; 3]>::new();
        if let Some(request) = meaning.request.filter(|request| request.atomic.width().is_some()) {
            self.aim(&mut arguments, request.address);
            related.extend(request.atomic.is_cmpxchg().then_some(request.expected));
            related.extend(request.atomic.takes_value().then_some(request.value));
        }
        let mut values = SmallVec::<[u128; 4]>::from_slice(&[self.operands.draw(ty, &related)]);
        if self.subject.spec.atomic.is_some_and(|atomic| atomic.is_cmpxchg())
            && self.operands.rng.bool()
        {
            values[0] = related.first().copied().unwrap_or(probe);
        }
        if is_contended {
            values.extend([ty.truncate(!values[0]), related.first().copied().unwrap_or(probe)]);
            related.push(values[0]);
            values.push(self.operands.draw(ty, &related));
        }
        let seed = self.operands.rng.u64(..);
        self.complete(Inputs { arguments, values, seed })
    }

    fn arguments(&mut self) -> SmallVec<[u128; 4]> {
        let mut arguments = SmallVec::new();
        let mut related = SmallVec::<[u128; 4]>::new();
        for (index, param) in self.subject.spec.function.signature.params.iter().enumerate() {
            let is_base = self.subject.spec.base == Some(Base::Param(index));
            let drawn = if !is_base {
                self.operands.draw(param.ty, &related)
            } else if self.operands.rng.u8(..32) == 0 {
                // The specification may test for null. If it does not, the case is dropped.
                0
            } else {
                self.address().into()
            };
            if !is_base {
                related.push(drawn);
            }
            // Clear the bits that the parameter's alignment promises to be zero.
            arguments.push(drawn >> param.align_log2 << param.align_log2);
        }
        arguments
    }

    /// Some addresses have a half that is zero, which shows a test for null that looks only at that half.
    fn address(&mut self) -> u64 {
        let rng = &mut self.operands.rng;
        if self.operands.is_tame {
            return rng.u64(USER_HEAP);
        }
        match rng.u8(..16) {
            0 => rng.u64(1 << 30..1 << 32),
            1 => rng.u64(VALID) & u64::MAX << 32,
            // The kernel's own mappings.
            2 => rng.u64(0xffff_0000_0000_0000..VALID.end),
            _ => rng.u64(VALID),
        }
    }

    /// Moves the base so that the address, whatever is added to it, is aligned and out of the way.
    fn aim(&self, arguments: &mut [u128], address: u64) {
        if let Some(Base::Param(index)) = self.subject.spec.base
            && arguments[index] != 0
        {
            let base = arguments[index] as u64;
            let align = self.subject.spec.align;
            // A multiple of the greatest alignment, so that the base keeps its own.
            let far = base.wrapping_sub(address).wrapping_add(1 << 23) & !0xff_ffff;
            arguments[index] = base.wrapping_sub(address % align).wrapping_add(far).into();
        }
    }

    fn meaning(&mut self, arguments: &[u128], old: u128, fails: bool) -> Option<Meaning> {
        self.subject.spec.meaning(self.interpreter, arguments, old, fails)
    }

    /// `Ok(None)` if the specification has no meaning for the inputs.
    pub(super) fn complete(&mut self, inputs: Inputs) -> Result<Option<Case>, String> {
        let choices = self.choices(&inputs);
        let first = choices.first().filter(|first| first.old == inputs.values[0]);
        let Some(location) =
            first.and_then(|first| self.location(first.meaning.request, &inputs.arguments))
        else {
            return Ok(None);
        };
        if location.address % 16 + u64::from(location.bytes) > 16 {
            return Err("the specification lets its location cross a multiple of 16 bytes".into());
        }
        let mut garbage = fastrand::Rng::with_seed(inputs.seed);
        let block = location.replaced(garbage.u128(..), inputs.values[0]);
        let word = Location { address: location.address & !3, bytes: 4 };
        let echo = garbage.choice([None, None, Some(location), Some(word)]).flatten();
        let echo = echo
            .map_or((0, 0), |part| (part.value_in(block) as u64, part.value_in(u128::MAX) as u64));
        let (entry, stack_arguments) =
            entry::state(self.subject, &inputs.arguments, echo, &mut garbage);
        let written =
            choices.iter().filter(|choice| !choice.is_spurious).map(|choice| choice.old).collect();
        Ok(Some(Case {
            inputs,
            location,
            block,
            entry,
            stack_arguments,
            choices,
            written,
            shared: None,
        }))
    }

    /// Where the location is for these arguments. What it holds does not matter to that.
    pub(super) fn location_for(&mut self, arguments: &[u128]) -> Option<Location> {
        let request = self.subject.spec.request(self.interpreter, arguments);
        self.location(request, arguments)
    }

    fn choices(&mut self, inputs: &Inputs) -> Vec<Choice> {
        let kind = self.subject.spec.atomic.map(|atomic| atomic.kind);
        let is_weak = matches!(kind, Some(AtomicKind::CmpXchg { weak: true, .. }));
        let spurious_or_not: &[bool] = if is_weak { &[false, true] } else { &[false] };
        let mut choices = Vec::<Choice>::new();
        for &old in &inputs.values {
            if choices.iter().all(|choice| choice.old != old) {
                for &is_spurious in spurious_or_not {
                    let meaning = self.meaning(&inputs.arguments, old, is_spurious);
                    choices.extend(meaning.map(|meaning| Choice { old, meaning, is_spurious }));
                }
            }
        }
        choices
    }

    /// `None` if the address is one that no caller may pass.
    fn location(&self, request: Option<Request>, arguments: &[u128]) -> Option<Location> {
        let spec = &self.subject.spec;
        let bytes = spec.bytes();
        let is_free = |address| VALID.contains(&address) && !self.subject.image.spans(address);
        let asked = request.map(|request| request.address);
        let address = match (spec.base, asked) {
            (Some(Base::Global(global)), _) => {
                let size = self.subject.module.data(global).size().unwrap_or(UNKNOWN_SIZE);
                let start = self.interpreter.address_of(global);
                let last = size.checked_sub(bytes.into())?;
                Some(asked.unwrap_or(start))
                    .filter(|address| address.wrapping_sub(start) <= last)?
            }
            // A call that skips the operation has a location all the same, which it must leave alone.
            (Some(Base::Param(index)), None) => {
                let address = arguments[index] as u64 & !u64::from(bytes - 1);
                let address = if is_free(address) { address } else { USER_HEAP.start };
                return Some(Location { address, bytes });
            }
            // No object lies at an offset from null.
            (Some(Base::Param(index)), _) if arguments[index] == 0 => return None,
            (Some(_), _) => asked.filter(|&address| is_free(address))?,
            (None, _) => return Some(NOWHERE),
        };
        address.is_multiple_of(spec.align).then_some(Location { address, bytes })
    }
}
