//! Parameters, calls and returns.

use regalloc2::{Operand, PReg, RegClass, VReg};
use smallvec::SmallVec;

use super::Selector;
use super::insts::Src;
use super::memory::Place;
use super::value::{Held, Known};
use crate::atomic::Extension;
use crate::codegen::abi::{self, Home, Homes};
use crate::codegen::mir::{Area, CALL_TARGET, Callee, Kind, Source};
use crate::error::{Result, error};
use crate::ir::function::{Inst, Span};
use crate::ir::{Block, CallKind, FrameOp, Op, Param, Signature, Type, Value};
use crate::isa::{Feature, Gpr, Opcode};
use crate::module::SymbolId;

/// What a call or a return puts in particular registers.
struct Passing {
    allocated: SmallVec<[(VReg, PReg); 8]>,
    /// Constants and addresses are made in place, where they cost the allocator nothing.
    presets: SmallVec<[(Gpr, Source); 8]>,
    /// Where the arguments on the stack go.
    area: Area,
}

impl Passing {
    fn new(area: Area) -> Self {
        Self { allocated: SmallVec::new(), presets: SmallVec::new(), area }
    }

    /// How to call a symbol that may be anywhere.
    fn callee(&mut self, symbol: SymbolId, avoids_plt: bool) -> Callee {
        if !avoids_plt {
            return Callee::Symbol(symbol);
        }
        self.presets.push((CALL_TARGET, Source::Far(symbol)));
        Callee::Indirect
    }
}

fn is_fpr(home: Home) -> bool {
    matches!(home, Home::Reg(register) if register.class() == RegClass::Float)
}

fn homes_of(signature: &Signature) -> impl Iterator<Item = (Param, bool)> {
    let is_variadic = |index: usize| signature.named.is_some_and(|named| index >= named as usize);
    signature.params.iter().enumerate().map(move |(index, &param)| (param, is_variadic(index)))
}

impl Selector<'_, '_> {
    /// Takes the function's parameters.
    pub(super) fn enter(&mut self) {
        let function = self.function;
        let mut homes = Homes::new();
        let params = function.params(Block::ENTRY).iter().zip(&function.signature.params);
        let mut elsewhere = SmallVec::<[_; 2]>::new();
        for (&value, &param) in params {
            let (low, high) = homes.next(param.ty, false);
            if self.demand.is_needed(value) {
                let held = self.arriving(low, high, param);
                self.define(value, held);
                if matches!(high.unwrap_or(low), Home::Stack(_))
                    || param.ty.is_float() && !is_fpr(low)
                {
                    elsewhere.push((value, param, held, low, high));
                }
            }
        }
        self.mir.push(Kind::Enter);
        self.mir.needs.incoming = homes.stack_size;
        self.free_gprs = homes.free_gprs();
        for (value, param, mut held, low, high) in elsewhere {
            held.low = self.fetched(low, held.low);
            held.high = high.map_or(Src::Zero, |high| self.fetched(high, held.high));
            if param.ty.is_float() {
                held.low = self.float_from_bits(held.low, param.ty);
            }
            self.define(value, held);
        }
    }

    /// Makes the next instruction define those halves of a value that come in registers.
    fn arriving(&mut self, low: Home, high: Option<Home>, param: Param) -> Held {
        let [low, high] = [Some(low), high].map(|home| match home {
            Some(Home::Reg(register)) => {
                let vreg = self.vreg(register.class());
                self.mir.operand(Operand::reg_fixed_def(vreg, register));
                Src::Reg(vreg)
            }
            _ => Src::Zero,
        });
        Held { low, high, known: param.extension.into() }
    }

    fn fetched(&mut self, home: Home, in_register: Src) -> Src {
        match home {
            Home::Reg(_) => in_register,
            Home::Stack(offset) => {
                self.read_from(Opcode::LD_D, Place::Frame(Area::Incoming, offset as i32))
            }
        }
    }

    /// Stores the halves of an argument that go on the stack, and notes where the others go.
    fn pass(&mut self, held: Held, (low, high): (Home, Option<Home>), passing: &mut Passing) {
        for (half, home) in [(held.low, Some(low)), (held.high, high)] {
            match (home, half) {
                (Some(Home::Reg(register)), Src::Reg(vreg)) => {
                    passing.allocated.push((vreg, register))
                }
                (Some(Home::Reg(register)), Src::Zero) => {
                    passing.presets.push((Gpr(register.hw_enc() as u8), Source::Constant(0)))
                }
                (Some(Home::Stack(offset)), _) => {
                    self.write_to(Opcode::ST_D, Place::Frame(passing.area, offset as i32), half)
                }
                (None, _) => {}
            }
        }
    }

    fn pass_value(
        &mut self,
        value: Value,
        extension: Extension,
        homes: (Home, Option<Home>),
        passing: &mut Passing,
    ) {
        if let (Home::Reg(register), None) = homes
            && let Some(source) = self.source_of(value, extension)
        {
            return passing.presets.push((Gpr(register.hw_enc() as u8), source));
        }
        let held = if self.function.ty(value).is_float() && !is_fpr(homes.0) {
            Held::new(self.bits_of_float(value), Known::SIGN)
        } else {
            self.extended(value, extension)
        };
        self.pass(held, homes, passing);
    }

    /// Makes the registers operands of the next instruction, and returns its presets.
    fn hand_over(&mut self, passing: Passing) -> Span {
        for (vreg, register) in passing.allocated {
            self.mir.operand(Operand::reg_fixed_use(vreg, register));
        }
        Span::append(&mut self.mir.presets, passing.presets)
    }

    pub(super) fn ret(&mut self, values: &[Value]) -> Result<()> {
        self.check_stack_guard();
        let signature = &self.function.signature;
        let mut homes = Homes::for_results(signature)?;
        let mut passing = Passing::new(Area::Outgoing);
        for (&value, result) in values.iter().zip(&signature.results) {
            self.untie(value, result.extension);
            self.pass_value(value, result.extension, homes.next(result.ty, false), &mut passing);
        }
        let presets = self.hand_over(passing);
        self.end_block(Kind::Leave(None, presets), &[]);
        Ok(())
    }

    /// `amcas` leaves its result where the expected value was. Asked for that very value in `$a0`,
    /// which tends to hold the address, the allocator swaps the two in three moves. A copy is one.
    fn untie(&mut self, value: Value, extension: Extension) {
        let is_old_value = |inst: &Inst| {
            inst.result() == value && matches!(inst.op, Op::Atomic(atomic) if atomic.is_cmpxchg())
        };
        let is_tied = self
            .function
            .producer(value)
            .is_some_and(|(index, inst)| is_old_value(inst) && self.is_in_block(index));
        if is_tied
            && self.cpu.has(Feature::Lamcas)
            && self.function.ty(value).bits() <= 64
            && self.is_extended(value, extension)
        {
            let held = self.extended(value, extension);
            let copy = self.rr(Opcode::OR, held.low, Src::Zero);
            self.define(value, Held { low: copy, ..held });
        }
    }

    fn is_in_block(&self, inst: usize) -> bool {
        self.function.blocks[self.block.index()].insts.range().contains(&inst)
    }

    /// Passes the arguments. Returns the callee, and the presets of the instruction that comes next.
    fn prepare_call(&mut self, inst: &Inst, signature: &Signature, area: Area) -> (Callee, Span) {
        let operands = self.function.list(inst.operands);
        let source = self.symbols.source;
        let direct = self.function.direct_callee(inst);
        let declared = direct
            .and_then(|global| source.data(global).signature())
            .map_or(&[][..], |callee| &callee.params);
        let mut homes = Homes::new();
        let mut passing = Passing::new(area);
        for (index, (&value, (param, is_variadic))) in
            operands[1..].iter().zip(homes_of(signature)).enumerate()
        {
            // As in LLVM, an extension counts whether the call or the callee's declaration states it.
            let declared = declared
                .get(index)
                .filter(|declared| declared.ty == param.ty && param.extension == Extension::Any);
            let extension = declared.unwrap_or(&param).extension;
            self.pass_value(value, extension, homes.next(param.ty, is_variadic), &mut passing);
        }
        if area == Area::Outgoing {
            self.mir.needs.outgoing = self.mir.needs.outgoing.max(homes.stack_size);
        }
        let callee = match direct {
            Some(global) if self.symbols.is_neighbour(self.global, global) => {
                Callee::Neighbour(self.symbols.for_code(global))
            }
            Some(global) => {
                let data = source.data(global);
                let avoids_plt = data.is_called_through_got || source.calls_through_got;
                let symbol = self.symbols.for_code(global);
                passing.callee(symbol, avoids_plt && !data.is_near())
            }
            None => {
                self.pass_value(
                    operands[0],
                    Extension::Any,
                    (Home::Reg(abi::gpr(CALL_TARGET)), None),
                    &mut passing,
                );
                Callee::Indirect
            }
        };
        (callee, self.hand_over(passing))
    }

    fn returns_twice(&self, inst: &Inst, kind: CallKind) -> bool {
        let callee = self.function.direct_callee(inst);
        kind == CallKind::ReturnsTwice
            || callee.is_some_and(|global| self.symbols.source.data(global).returns_twice)
    }

    pub(super) fn call(
        &mut self,
        inst: &Inst,
        signature: &Signature,
        kind: CallKind,
    ) -> Result<()> {
        if kind == CallKind::MustTail {
            let error = error!(Unsupported, "this `musttail` call cannot take its caller's place");
            return Err(error
                .with_help("it must come just before `ret`, in a function that is not variadic"));
        }
        let mut result_homes = Homes::for_results(signature)?;
        let (callee, presets) = self.prepare_call(inst, signature, Area::Outgoing);
        for (value, &result) in inst.results().zip(&signature.results) {
            let (low, high) = result_homes.next(result.ty, false);
            let held = self.arriving(low, high, result);
            self.define(value, held);
        }
        if self.returns_twice(inst, kind) {
            // The allocator may reuse a spill's place once the first return is done with it. So the
            // spills are copied before the call, and copied back after each return.
            self.push_call(Kind::CallTwice(callee, presets, self.mir.needs.snapshots));
            self.mir.needs.snapshots += 1;
        } else {
            self.push_call(Kind::Call(callee, presets));
        }
        Ok(())
    }

    /// Ends the block with `inst` in place of `last`, if that is a call whose results `last` returns.
    pub(super) fn tail_call(&mut self, inst: &Inst, last: &Inst) -> bool {
        let Op::Call(signature, kind @ (CallKind::Tail | CallKind::MustTail)) = inst.op else {
            return false;
        };
        let function = self.function;
        let mut homes = Homes::new();
        let signature = &function.call_signatures[signature as usize];
        homes_of(signature).for_each(|(param, is_variadic)| _ = homes.next(param.ty, is_variadic));
        let is_extended = |(ours, theirs): (&Param, &Param)| {
            [Extension::Any, theirs.extension].contains(&ours.extension)
        };
        let is_possible = homes.stack_size <= self.mir.needs.incoming
            && self.is_returned(inst, last)
            && function.signature.results.iter().zip(&signature.results).all(is_extended)
            && Homes::for_results(signature).is_ok()
            && !self.returns_twice(inst, kind)
            && match kind {
                CallKind::MustTail => function.signature.named.is_none(),
                _ => !function.forbids_tail_calls && !self.is_frame_exposed(),
            };
        if is_possible {
            last.op
                .edges()
                .unwrap_or_default()
                .range()
                .for_each(|edge| self.drop_edge(edge as u32));
            self.check_stack_guard();
            let (callee, presets) = self.prepare_call(inst, signature, Area::Incoming);
            self.end_block(Kind::Leave(Some(callee), presets), &[]);
        }
        is_possible
    }

    /// Whether anything may point into the frame other than at a slot. A `tail` marker speaks only for
    /// the slots, but a `va_list` points at the saved arguments, and a `jmp_buf` holds `$sp`.
    fn is_frame_exposed(&mut self) -> bool {
        let exposes = |inst: &Inst| match inst.op {
            Op::Frame(op) => matches!(
                op,
                FrameOp::VariadicArguments
                    | FrameOp::FrameAddress
                    | FrameOp::CallersStack
                    | FrameOp::Save
                    | FrameOp::SaveRegisters
            ),
            Op::Call(_, kind) => self.returns_twice(inst, kind),
            _ => false,
        };
        let is_exposed =
            self.is_frame_exposed.unwrap_or_else(|| self.function.insts.iter().any(exposes));
        *self.is_frame_exposed.insert(is_exposed)
    }

    /// Reports a call that lacks a `byval` of its callee's, or whose callee has C's `error` or `warning`
    /// attribute.
    pub(super) fn complain_of(&mut self, call: &Inst, signature: &Signature) -> Result<()> {
        /// For one function. Each holds a copy of that function's name.
        const MAX_WARNINGS: usize = 100;
        let Some(callee) = self.function.direct_callee(call) else { return Ok(()) };
        let callee = self.symbols.source.data(callee);
        let name = || crate::text::excerpt(callee.name.as_bytes());
        let declared = callee.signature().map_or(&[][..], |declared| &declared.params);
        let mut params = declared.iter().zip(&signature.params);
        if params.any(|(declared, passed)| declared.is_by_value && !passed.is_by_value) {
            let error = error!(InvalidIr, "this call lacks the `byval` that `{}` has", name());
            return Err(error.on_line(call.line));
        }
        let Some(complaint) = &callee.complaint else { return Ok(()) };
        let attribute = if complaint.is_error { "dontcall-error" } else { "dontcall-warn" };
        let separator = if complaint.note.is_empty() { "" } else { ": " };
        let report = error!(
            InvalidIr,
            "a call of `{}`, which is marked `{attribute}`{separator}{}",
            name(),
            complaint.note
        );
        if complaint.is_error {
            return Err(report.on_line(call.line));
        }
        if self.mir.warnings.len() < MAX_WARNINGS {
            self.mir.warnings.push(report.on_line(call.line));
        }
        Ok(())
    }

    /// Whether `last` returns nothing or just the results of `call`, itself or by a block that only does.
    fn is_returned(&self, call: &Inst, last: &Inst) -> bool {
        let function = self.function;
        let (ret, params, args) = match last.op {
            Op::Jump(edge) => {
                let edge = function.edges[edge.start as usize];
                (
                    &function.insts_of(edge.target)[0],
                    function.params(edge.target),
                    function.list(edge.args),
                )
            }
            _ => (last, &[][..], &[][..]),
        };
        let passed = |&value: &Value| {
            params.iter().position(|&param| param == value).map_or(value, |index| args[index])
        };
        let returned = function.list(ret.operands);
        matches!(ret.op, Op::Return)
            && (returned.is_empty() || returned.iter().map(passed).eq(call.results()))
    }

    /// Calls a function of libgcc, libatomic or libc that takes and returns integers.
    pub(super) fn call_helper(
        &mut self,
        name: &'static str,
        arguments: &[(Type, Held)],
        result: Option<Type>,
    ) -> Held {
        let mut homes = Homes::new();
        let mut passing = Passing::new(Area::Outgoing);
        for &(ty, held) in arguments {
            self.pass(held, homes.next(ty, false), &mut passing);
        }
        self.mir.needs.outgoing = self.mir.needs.outgoing.max(homes.stack_size);
        let callee =
            passing.callee(self.symbols.helper(name), self.symbols.source.calls_through_got);
        let presets = self.hand_over(passing);
        let held = result.map_or(Held::new(Src::Zero, Known::BOTH), |ty| {
            let (low, high) = Homes::new().next(ty, false);
            self.arriving(low, high, ty.into())
        });
        self.push_call(Kind::Call(callee, presets));
        held
    }

    fn push_call(&mut self, kind: Kind) {
        self.mir.push(kind);
        self.mir.needs.saves_return_address = true;
        // Making these again is cheaper than keeping them across the call.
        self.recent.clear();
    }
}
