//! One input to a function, and everything that the specification allows for it.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;

use super::Subject;
use super::convention::{Convention, GOROUTINE, GOROUTINE_OFFSET, Home};
use super::location::Location;
use super::operands::Operands;
use super::origin::Base;
use super::spec::{Meaning, Spec};
use crate::atomic::AtomicKind;
use crate::ir::{Interpreter, Type, value_type};
use crate::isa::Gpr;
use crate::sim::Core;

/// How much of an undefined variable an index may reach.
const UNKNOWN_SIZE: u64 = 4096;
/// Where the first locations are put, for a counter-example that looks like a user's program.
const USER_HEAP: Range<u64> = 0x7100_0000_0000..0x7e00_0000_0000;
/// Where a location may be: anywhere but next to null.
const VALID: Range<u64> = 1 << 16..u64::MAX << 16;
/// Where `$ra`, `$sp` and `$tp` may point, with room on both sides.
const THREADS: Range<u64> = 1 << 40..u64::MAX << 40;
/// The flags and the causes in the FCSR, which earlier code may have left in any state.
const FLOAT_HISTORY: u32 = 0x1f1f_0000;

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
        let types = params.chain([spec.atomic.map_or(Type::I1, value_type)]).enumerate();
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
}

impl Case {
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
    interpreter: &'a mut Interpreter<'m>,
    pub(super) operands: Operands,
}

impl<'a, 'm> Cases<'a, 'm> {
    pub(super) fn new(subject: &'a Subject<'a>, interpreter: &'a mut Interpreter<'m>) -> Self {
        Self { subject, interpreter, operands: Operands::new(subject.spec.constants()) }
    }

    /// `Ok(None)` if the specification has no meaning for what was drawn.
    pub(super) fn draw(&mut self, is_contended: bool) -> Result<Option<Case>, String> {
        let mut arguments = self.arguments();
        let ty = self.subject.spec.atomic.map_or(Type::I1, value_type);
        let probe = self.operands.draw(ty, &[]);
        let Some(meaning) = self.meaning(&arguments, probe, false)? else { return Ok(None) };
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

    fn meaning(
        &mut self,
        arguments: &[u128],
        old: u128,
        fails: bool,
    ) -> Result<Option<Meaning>, String> {
        self.subject.spec.meaning(self.interpreter, arguments, old, fails)
    }

    /// `Ok(None)` if the specification has no meaning for the inputs.
    pub(super) fn complete(&mut self, inputs: Inputs) -> Result<Option<Case>, String> {
        let choices = self.choices(&inputs)?;
        let first = choices.first().filter(|first| first.old == inputs.values[0]);
        let Some(location) = first.and_then(|first| self.location(&first.meaning, &inputs)) else {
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
        let (entry, stack_arguments) = self.entry(&inputs.arguments, echo, &mut garbage);
        let written =
            choices.iter().filter(|choice| !choice.is_spurious).map(|choice| choice.old).collect();
        Ok(Some(Case { inputs, location, block, entry, stack_arguments, choices, written }))
    }

    fn choices(&mut self, inputs: &Inputs) -> Result<Vec<Choice>, String> {
        let kind = self.subject.spec.atomic.map(|atomic| atomic.kind);
        let is_weak = matches!(kind, Some(AtomicKind::CmpXchg { weak: true, .. }));
        let mut choices = Vec::<Choice>::new();
        for &old in &inputs.values {
            if choices.iter().all(|choice| choice.old != old) {
                for &is_spurious in &[false, true][..if is_weak { 2 } else { 1 }] {
                    let meaning = self.meaning(&inputs.arguments, old, is_spurious)?;
                    choices.extend(meaning.map(|meaning| Choice { old, meaning, is_spurious }));
                }
            }
        }
        Ok(choices)
    }

    /// `None` if the address is one that no caller may pass.
    fn location(&self, meaning: &Meaning, inputs: &Inputs) -> Option<Location> {
        let spec = &self.subject.spec;
        let bytes = self.subject.spec.bytes();
        let is_free = |address| VALID.contains(&address) && !self.subject.image.spans(address);
        let asked = meaning.request.map(|request| request.address);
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
                let address = inputs.arguments[index] as u64 & !u64::from(bytes - 1);
                let address = if is_free(address) { address } else { USER_HEAP.start };
                return Some(Location { address, bytes });
            }
            // No object lies at an offset from null.
            (Some(Base::Param(index)), _) if inputs.arguments[index] == 0 => return None,
            (Some(_), _) => asked.filter(|&address| is_free(address))?,
            (None, _) => return Some(Location { address: USER_HEAP.end, bytes }),
        };
        address.is_multiple_of(spec.align).then_some(Location { address, bytes })
    }

    /// The registers and the stack at the call. Whatever the signature leaves open is garbage.
    ///
    /// Under `mask`, that garbage is `echo`: a register that is never set may by chance match memory.
    fn entry(
        &self,
        arguments: &[u128],
        (echo, mask): (u64, u64),
        garbage: &mut fastrand::Rng,
    ) -> (Core, Vec<u64>) {
        let mut core = Core::new(self.subject.cpu);
        let mut stack = Vec::new();
        core.gpr[1..].fill_with(|| echo | garbage.u64(..) & !mask);
        core.vr.fill_with(|| garbage.u128(..));
        // Garbage too, and cheaper than more of it.
        core.xr_high = core.vr.map(u128::swap_bytes);
        core.fcc.fill_with(|| garbage.bool());
        core.pc = self.subject.start;
        core.gpr[usize::from(Gpr::RA.0)] = garbage.u64(THREADS) & !3;
        core.gpr[usize::from(Gpr::SP.0)] = garbage.u64(THREADS) & !0xf;
        core.gpr[usize::from(Gpr::TP.0)] = garbage.u64(THREADS) & !0x3f;
        core.fcsr = garbage.u32(..) & FLOAT_HISTORY;
        if let Convention::Go = self.subject.convention {
            core.set(GOROUTINE, core.get(Gpr::TP).wrapping_add_signed(GOROUTINE_OFFSET));
        }
        for piece in self.subject.arguments.iter().chain(&self.subject.results) {
            if let Home::Packed(offset) = piece.home {
                stack.resize_with(offset / 8 + 1, || garbage.u64(..));
            }
        }
        for piece in &self.subject.arguments {
            // Zeros above a negative number are garbage too, and the kind that real callers leave.
            let open = [0, u64::MAX, garbage.u64(..), garbage.u64(..)][garbage.usize(..4)];
            let bits = piece.bits(arguments[piece.index]) | open & !piece.fixed_mask();
            match piece.home {
                Home::Gpr(gpr) => core.gpr[usize::from(gpr.0)] = bits,
                Home::Fpr(fpr) => {
                    core.vr[usize::from(fpr.0)] = garbage.u128(..) << 64 | u128::from(bits)
                }
                Home::Stack(number) => {
                    stack.resize(number, garbage.u64(..));
                    stack.push(bits);
                }
                Home::Packed(offset) => {
                    let shift = 8 * (offset % 8);
                    let mask = piece.fixed_mask() << shift;
                    stack[offset / 8] = stack[offset / 8] & !mask | bits << shift & mask;
                }
            }
        }
        (core, stack)
    }
}
