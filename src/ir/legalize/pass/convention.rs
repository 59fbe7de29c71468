//! Parameters, arguments and results, where LLVM 22 puts them.
//!
//! The psABI does not speak of these types, since clang passes C's vectors as integers or in memory. They
//! are what the optimiser gives local functions, and what other languages use.

use alloc::vec::Vec;

use super::split::{LSX_BITS, Split, int, part_count, register_of};
use super::{Rewriter, Target};
use crate::error::{Result, error};
use crate::ir::function::Inst;
use crate::ir::legalize::{Parts, Sign};
use crate::ir::{Access, BinOp, Block, CallKind, Float16, Op, Param, Signature, Type, Value};

/// The most registers that results may take.
const RESULT_REGISTERS: u32 = 2;

/// How one parameter or result travels.
#[derive(Clone, Copy, PartialEq)]
enum Passing {
    /// A scalar, as it is.
    Itself,
    /// A `half`, as the low bits of a `float` that is a NaN.
    Boxed,
    /// A vector, in parts of this type.
    Parts(Type),
    /// Two lanes of 64 bits, as an `i128`.
    Pair,
    /// The address of a copy, in which each lane takes whole words.
    Indirect,
}

/// The results of a call, on their way to being the source's values.
pub(super) struct Arrival<'f> {
    call: &'f Inst,
    signature: &'f Signature,
    passed: Parts,
    /// Where they are instead, if they did not fit the registers.
    buffer: Option<Value>,
}

/// Whether a signature without vectors can stay as it is.
pub(super) fn is_legal(signature: &Signature, target: Target) -> bool {
    let mut all = signature.params.iter().chain(&signature.results);
    let registers: u32 = signature.results.iter().map(|result| result.ty.bits().div_ceil(64)).sum();
    matches!(target, Target::Interpreter)
        || registers <= RESULT_REGISTERS && all.all(|param| param.float16.is_none())
}

/// The offset of each result in memory, and the size of them all.
fn result_layout(signature: &Signature) -> (Vec<u64>, u64) {
    let mut offsets = Vec::new();
    let mut end = 0_u64;
    for (index, result) in signature.results.iter().enumerate() {
        let size = u64::from(result.ty.bytes().next_power_of_two());
        let stated = signature.result_offsets.as_ref().map(|offsets| offsets[index]);
        offsets.push(stated.unwrap_or(end.next_multiple_of(size)));
        end = offsets[index] + size;
    }
    (offsets, end)
}

/// An access to something of type `ty` at `offset` in a buffer, whose alignment another compiler chose.
fn access_at(ty: Type, offset: u64) -> Access {
    let natural = ty.lane().bytes().next_power_of_two().min(8);
    Access::new(natural, false).at_offset(offset)
}

/// The type that a lane has in a copy that is passed by address.
fn in_whole_words(lane: Type) -> Type {
    int(lane.bits().next_multiple_of(64))
}

impl<'f> Rewriter<'f> {
    fn passing(&self, param: Param) -> Passing {
        let ty = param.ty;
        let is_interpreted = matches!(self.target, Target::Interpreter);
        if !ty.is_vector() {
            let is_boxed = param.float16 == Some(Float16::Half) && !is_interpreted;
            return if is_boxed { Passing::Boxed } else { Passing::Itself };
        }
        if param.float16.is_none()
            && let Some(register) = self.register_for(ty)
        {
            return Passing::Parts(register);
        }
        match ty.lanes() * ty.lane_bits().div_ceil(64) {
            _ if ty.is_float() || is_interpreted => Passing::Parts(ty.lane()),
            2 if ty.lane() == Type::I64 => Passing::Pair,
            ..=2 => Passing::Parts(ty.lane()),
            _ => Passing::Indirect,
        }
    }

    /// The vector register that passes `ty`, in one or several of them.
    fn register_for(&self, ty: Type) -> Option<Type> {
        if ty.lanes() == 1 || self.register_bits == 0 {
            return None;
        }
        if ty.has_machine_lanes() {
            let fits = ty.bits() <= self.register_bits || ty.lanes().is_power_of_two();
            return fits.then(|| self.usual_part(ty));
        }
        // Other lanes are extended, if that can make them fill a register exactly.
        let mut lanes = [8, 16, 32, 64].into_iter().filter(|&bits| bits >= ty.lane_bits());
        let fills = |&bits: &u32| [LSX_BITS, self.register_bits].contains(&(bits * ty.lanes()));
        lanes.find(fills).map(|bits| register_of(int(bits), bits * ty.lanes()))
    }

    /// What stands for `param` in a legal signature.
    fn legal_params(&self, param: Param) -> impl Iterator<Item = Param> + use<> {
        let (legal, count) = match self.passing(param) {
            Passing::Itself => (Param { float16: None, ..param }, 1),
            Passing::Boxed => (Type::F32.into(), 1),
            Passing::Parts(part) => (part.into(), part_count(param.ty, part)),
            Passing::Pair => (Type::I128.into(), 1),
            Passing::Indirect => (Type::PTR.into(), 1),
        };
        core::iter::repeat_n(legal, count)
    }

    fn returns_in_memory(&self, signature: &Signature) -> bool {
        let registers =
            |legal: Param| if legal.ty.is_vector() { 1 } else { legal.ty.bits().div_ceil(64) };
        let results = signature.results.iter().copied();
        let total: u32 = results.clone().flat_map(|it| self.legal_params(it)).map(registers).sum();
        matches!(self.target, Target::Machine(_))
            && (total > RESULT_REGISTERS
                || results.clone().any(|result| self.passing(result) == Passing::Indirect))
    }

    fn legal_signature(&self, signature: &Signature) -> Signature {
        let mut legal = Signature::new();
        if self.returns_in_memory(signature) {
            legal.params.push(Type::PTR.into());
        } else {
            legal.results.extend(signature.results.iter().flat_map(|&it| self.legal_params(it)));
        }
        let named = signature.named.map_or(usize::MAX, |named| named as usize);
        let (fixed, variadic) = signature.params.split_at(named.min(signature.params.len()));
        legal.params.extend(fixed.iter().flat_map(|&param| self.legal_params(param)));
        legal.named = signature.named.and(Some(legal.params.len() as u32));
        legal.params.extend(variadic.iter().flat_map(|&param| self.legal_params(param)));
        legal
    }

    /// The values that pass `value`.
    fn send(&mut self, value: Value, param: Param) -> Parts {
        let passed = match self.passing(param) {
            Passing::Itself => self.scalar(value),
            Passing::Boxed => {
                let bits = self.builder.resize(self.scalar(value), Type::I32, Sign::Unsigned);
                let boxed = self.builder.with_constant(BinOp::Or, bits, 0xffff_0000_u32);
                self.builder.reinterpret(boxed, Type::F32)
            }
            Passing::Parts(part) => return self.split_as(value, part).parts,
            Passing::Pair => return self.bitcast(value, Type::I128),
            Passing::Indirect => {
                let ty = in_whole_words(param.ty.lane());
                let copy = self.builder.stack_slot((param.ty.lanes() * ty.bytes()).into(), 16);
                let lanes = self.split_as(value, param.ty.lane()).parts;
                for (lane, offset) in lanes.into_iter().zip((0..).step_by(ty.bytes() as usize)) {
                    let lane = self.builder.resize(lane, ty, Sign::Unsigned);
                    self.builder.store_part(copy, offset, lane, access_at(ty, offset));
                }
                copy
            }
        };
        Parts::from_slice(&[passed])
    }

    /// Defines `value` by the next of the values that have been passed.
    fn receive(&mut self, value: Value, param: Param, passed: &mut impl Iterator<Item = Value>) {
        let ty = param.ty;
        let passed: Parts = passed.take(self.legal_params(param).count()).collect();
        let usual = self.usual_part(ty);
        let parts = match self.passing(param) {
            Passing::Itself => passed,
            Passing::Boxed => {
                let bits = self.builder.reinterpret(passed[0], Type::I32);
                Parts::from_slice(&[self.builder.resize(bits, Type::I16, Sign::Unsigned)])
            }
            // Only the lowest bit of each lane of a mask is passed.
            Passing::Parts(part) if part.is_vector() && ty.lane() == Type::I1 => {
                self.mask_of_lowest_bits(passed, part)
            }
            Passing::Parts(part) => self.in_parts_of(&Split { ty, part, parts: passed }, usual),
            Passing::Pair => {
                let words = self.pack(&passed);
                self.of_words(&words, ty)
            }
            Passing::Indirect => {
                let word = in_whole_words(ty.lane());
                let load = |index: u32| {
                    let offset = u64::from(index * word.bytes());
                    let lane =
                        self.builder.load_part(word, passed[0], offset, access_at(word, offset));
                    self.builder.resize(lane, ty.lane(), Sign::Unsigned)
                };
                let lanes: Parts = (0..ty.lanes()).map(load).collect();
                self.assemble(&lanes, usual)
            }
        };
        self.define_parts(value, parts);
    }

    pub(super) fn enter(&mut self) {
        let source = self.source;
        let legal = self.legal_signature(&source.signature);
        self.builder.set_params(Block::ENTRY, legal.params.iter().map(|param| param.ty));
        self.builder.function.signature = legal;
        let mut passed = Parts::from_slice(self.builder.params(Block::ENTRY)).into_iter();
        if self.returns_in_memory(&source.signature) {
            self.result_address = passed.next();
        }
        for (&value, &param) in source.params(Block::ENTRY).iter().zip(&source.signature.params) {
            self.receive(value, param, &mut passed);
        }
    }

    pub(super) fn ret(&mut self, values: &[Value]) {
        let signature = &self.source.signature;
        let Some(address) = self.result_address else {
            let results = values.iter().zip(&signature.results);
            let passed: Parts =
                results.flat_map(|(&value, &param)| self.send(value, param)).collect();
            return self.builder.ret(&passed);
        };
        for (&value, offset) in values.iter().zip(result_layout(signature).0) {
            let ty = self.source.ty(value);
            let place = self.builder.displace(address, offset as i64);
            if ty.is_vector() {
                let vector = self.split(value);
                self.store(place, &vector, access_at(ty, offset));
            } else {
                self.builder.store_part(place, 0, self.scalar(value), access_at(ty, offset));
            }
        }
        self.builder.ret(&[]);
    }

    /// `next` is the instruction after the call.
    pub(super) fn call(
        &mut self,
        call: &'f Inst,
        signature: u32,
        mut kind: CallKind,
        next: Option<&Inst>,
    ) -> Result<()> {
        let source = self.source;
        let signature = &source.call_signatures[signature as usize];
        let operands = source.list(call.operands);
        let slots_before = self.builder.function.slots.len();
        let buffer = self.returns_in_memory(signature).then(|| {
            // The callee may count on the alignment of the largest result.
            let sizes =
                signature.results.iter().map(|result| result.ty.bytes().next_power_of_two());
            self.builder.stack_slot(result_layout(signature).1, sizes.fold(16, u32::max))
        });
        let mut arguments = Parts::from_iter(buffer);
        for (&value, &param) in operands[1..].iter().zip(&signature.params) {
            arguments.extend(self.send(value, param));
        }
        // What is in our frame must outlive the call.
        let uses_frame = self.builder.function.slots.len() != slots_before;
        if uses_frame && kind == CallKind::MustTail {
            return Err(error!(
                Unsupported,
                "`musttail` with an argument or a result that goes through memory is not supported"
            ));
        }
        if uses_frame && kind == CallKind::Tail {
            kind = CallKind::Plain;
        }
        let legal = self.legal_signature(signature);
        let passed =
            self.builder.call_as(kind, self.scalar(operands[0]), legal, &arguments)[..].into();
        let arrival = Arrival { call, signature, passed, buffer };
        match next.map(|next| next.op) {
            Some(Op::Invoke(edges)) => {
                self.arrivals.insert(source.edges[edges.start as usize].target, arrival);
            }
            _ => self.arrive(arrival),
        }
        Ok(())
    }

    pub(super) fn arrive(&mut self, Arrival { call, signature, passed, buffer }: Arrival<'_>) {
        let Some(buffer) = buffer else {
            let mut passed = passed.into_iter();
            for (value, &param) in call.results().zip(&signature.results) {
                self.receive(value, param, &mut passed);
            }
            return;
        };
        for (value, offset) in call.results().zip(result_layout(signature).0) {
            let ty = self.source.ty(value);
            let place = self.builder.displace(buffer, offset as i64);
            let parts = if ty.is_vector() {
                self.load(ty, place, access_at(ty, offset))
            } else {
                Parts::from_slice(&[self.builder.load_part(ty, place, 0, access_at(ty, offset))])
            };
            self.define_parts(value, parts);
        }
    }
}
