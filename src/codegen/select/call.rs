//! Parameters, calls and returns.

use regalloc2::{Operand, PReg, RegClass, VReg};
use smallvec::SmallVec;

use super::Selector;
use super::insts::Src;
use super::memory::Place;
use super::value::{Known, ValueRegs};
use crate::atomic::Extension;
use crate::codegen::abi::{self, Home, Homes};
use crate::codegen::demand::is_in_block;
use crate::codegen::mir::{Area, CALL_TARGET, Callee, InstKind, Remat};
use crate::error::{Result, error};
use crate::ir::function::{Def, Inst};
use crate::ir::{Block, CallKind, FrameOp, Op, Param, Signature, Span, Type, Value};
use crate::isa::{Feature, Gpr, Opcode};
use crate::module::SymbolId;

/// What a call or a return puts in particular registers.
struct Passing {
    allocated: SmallVec<[(VReg, PReg); 8]>,
    /// Constants and addresses are made in place, where they cost the allocator nothing.
    presets: SmallVec<[(Gpr, Remat); 8]>,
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
        self.presets.push((CALL_TARGET, Remat::Far(symbol)));
        Callee::Indirect
    }
}

fn is_fpr(home: Home) -> bool {
    matches!(home, Home::Reg(register) if register.class() == RegClass::Float)
}

/// Each parameter, and whether it is variadic.
fn params_of(signature: &Signature) -> impl Iterator<Item = (Param, bool)> {
    let is_variadic = |index: usize| signature.named.is_some_and(|named| index >= named as usize);
    signature.params.iter().enumerate().map(move |(index, &param)| (param, is_variadic(index)))
}

impl Selector<'_, '_> {
    /// Takes the function's parameters.
    pub(super) fn enter(&mut self) {
        let function = self.function;
        let mut homes = Homes::new();
        let params = function.params(Block::ENTRY).iter().zip(&function.signature.params);
        // One instruction must define every register that arrives, before any instruction can overwrite one.
        let mut needing_instructions = SmallVec::<[_; 2]>::new();
        for (&value, &param) in params {
            let (low, high) = homes.next(param.ty, false);
            if !self.demand.is_needed(value) {
                continue;
            }
            let regs = self.arriving(low, high, param);
            self.define(value, regs);
            let ends_on_stack = matches!(high.unwrap_or(low), Home::Stack(_));
            let is_float_in_gpr = param.ty.is_float() && !is_fpr(low);
            if ends_on_stack || is_float_in_gpr {
                needing_instructions.push((value, regs, low, high));
            }
        }
        self.mir.push(InstKind::Define);
        self.mir.needs.incoming = homes.stack_size;
        self.free_gprs = homes.free_gprs();
        for (value, mut regs, low, high) in needing_instructions {
            let ty = function.ty(value);
            if ty.is_vector()
                && let Home::Stack(offset) = low
            {
                regs.low = self.load_vector(Place::Frame(Area::Incoming, offset as i32), ty);
                self.define(value, regs);
                continue;
            }
            regs.low = self.fetched(low, regs.low);
            if let Some(high) = high {
                regs.high = self.fetched(high, regs.high);
            }
            if ty.is_float() {
                regs.low = self.float_from_bits(regs.low, ty);
            }
            self.define(value, regs);
        }
    }

    /// Makes the next instruction define those halves of a value that come in registers.
    fn arriving(&mut self, low: Home, high: Option<Home>, param: Param) -> ValueRegs {
        let [low, high] = [Some(low), high].map(|home| match home {
            Some(Home::Reg(register)) => {
                let vreg = self.vreg(register.class());
                self.mir.operand(Operand::reg_fixed_def(vreg, register));
                Src::Reg(vreg)
            }
            _ => Src::Zero,
        });
        ValueRegs { low, high, known: param.extension.into() }
    }

    /// One half of a parameter: the register that it came in, or else a load from the stack.
    fn fetched(&mut self, home: Home, in_register: Src) -> Src {
        match home {
            Home::Reg(_) => in_register,
            Home::Stack(offset) => {
                self.read_from(Opcode::LD_D, Place::Frame(Area::Incoming, offset as i32))
            }
        }
    }

    /// Stores the halves of an argument that go on the stack, and notes where the others go.
    fn pass(&mut self, regs: ValueRegs, (low, high): (Home, Option<Home>), passing: &mut Passing) {
        for (half, home) in [(regs.low, Some(low)), (regs.high, high)] {
            match (home, half) {
                (Some(Home::Reg(register)), Src::Reg(vreg)) => {
                    passing.allocated.push((vreg, register))
                }
                (Some(Home::Reg(register)), Src::Zero) => {
                    passing.presets.push((Gpr(register.hw_enc() as u8), Remat::Constant(0)))
                }
                (Some(Home::Stack(offset)), _) => {
                    self.write_to(Opcode::ST_D, Place::Frame(passing.area, offset as i32), half)
                }
                (None, _) => {}
            }
        }
    }

    /// Passes an IR value in this extension.
    fn pass_value(
        &mut self,
        value: Value,
        extension: Extension,
        homes: (Home, Option<Home>),
        passing: &mut Passing,
    ) {
        if let (Home::Reg(register), None) = homes
            && let Some(remat) = self.remat_of(value, extension)
        {
            return passing.presets.push((Gpr(register.hw_enc() as u8), remat));
        }
        if let (Home::Stack(offset), _) = homes
            && self.function.ty(value).is_vector()
        {
            return self.store_vector(Place::Frame(passing.area, offset as i32), value);
        }
        let regs = if self.function.ty(value).is_float() && !is_fpr(homes.0) {
            ValueRegs::new(self.bits_of_float(value), Known::SIGN)
        } else {
            self.extended(value, extension)
        };
        self.pass(regs, homes, passing);
    }

    /// Makes the registers operands of the next instruction, and returns its presets.
    fn hand_over(&mut self, passing: Passing) -> Span {
        for (vreg, register) in passing.allocated {
            self.mir.operand(Operand::reg_fixed_use(vreg, register));
        }
        Span::append(&mut self.mir.presets, passing.presets)
    }

    pub(super) fn ret(&mut self, values: &[Value]) {
        self.check_stack_guard();
        let signature = &self.function.signature;
        let mut homes = Homes::new();
        let mut passing = Passing::new(Area::Outgoing);
        for (&value, result) in values.iter().zip(&signature.results) {
            self.untie(value, result.extension);
            self.pass_value(value, result.extension, homes.next(result.ty, false), &mut passing);
        }
        let presets = self.hand_over(passing);
        self.end_block(InstKind::Leave(None, presets), &[]);
    }

    /// `amcas` leaves its result where the expected value was. Asked for that very value in `$a0`,
    /// which tends to hold the address, the allocator swaps the two in three moves. A copy is one.
    fn untie(&mut self, value: Value, extension: Extension) {
        let is_old_value = |inst: &Inst| {
            inst.result() == value && matches!(inst.op, Op::Atomic(atomic) if atomic.is_cmpxchg())
        };
        let is_tied = self.function.producer(value).is_some_and(|(index, inst)| {
            is_old_value(inst) && is_in_block(self.function, index, self.block)
        });
        if is_tied
            && self.cpu.has(Feature::Lamcas)
            && self.function.ty(value).bits() <= 64
            && self.is_extended(value, extension)
        {
            let regs = self.extended(value, extension);
            let copy = self.rr(Opcode::OR, regs.low, Src::Zero);
            self.define(value, ValueRegs { low: copy, ..regs });
        }
    }

    /// Passes the arguments. Returns the callee, and the presets of the instruction that comes next.
    fn prepare_call(&mut self, inst: &Inst, signature: &Signature, area: Area) -> (Callee, Span) {
        let operands = self.function.list(inst.operands);
        let source = self.source;
        let runtime = match self.function.def(operands[0]) {
            Def::Runtime(name) => Some(name),
            _ => None,
        };
        let direct = runtime.map_or(self.function.direct_callee(inst), |name| source.find(name));
        let declared = direct
            .and_then(|global| source.data(global).signature())
            .map_or(&[][..], |callee| &callee.params);
        let mut homes = Homes::new();
        let mut passing = Passing::new(area);
        for (index, (&value, (param, is_variadic))) in
            operands[1..].iter().zip(params_of(signature)).enumerate()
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
            Some(global) if self.source.is_neighbour(self.global, global) => {
                Callee::Neighbour(self.references.global(global))
            }
            Some(global) => {
                let data = source.data(global);
                let avoids_plt = data.is_called_through_got || source.calls_through_got;
                let symbol = self.references.global(global);
                passing.callee(symbol, avoids_plt && !data.is_near())
            }
            None if let Some(name) = runtime => {
                passing.callee(self.references.helper(name), source.calls_through_got)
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
            || callee.is_some_and(|global| self.source.data(global).returns_twice)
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
                .with_help("it must come just before `ret`, in a function that is not variadic, and pass no more on the stack than that gets"));
        }
        let (callee, presets) = self.prepare_call(inst, signature, Area::Outgoing);
        self.take_results(inst, signature);
        if self.returns_twice(inst, kind) {
            // The allocator may reuse a spill's place once the first return is done with it. So the
            // spills are copied before the call, and copied back after each return.
            self.push_call(InstKind::CallTwice(callee, presets, self.mir.needs.snapshots));
            self.mir.needs.snapshots += 1;
        } else {
            self.push_call(InstKind::Call(callee, presets));
        }
        Ok(())
    }

    /// Makes the next instruction define the results of a call. Returns what is in `$a0` and `$a1`.
    fn take_results(&mut self, call: &Inst, signature: &Signature) -> SmallVec<[Src; 2]> {
        let mut homes = Homes::new();
        let mut general = SmallVec::new();
        for (value, &result) in call.results().zip(&signature.results) {
            let (low, high) = homes.next(result.ty, false);
            let regs = self.arriving(low, high, result);
            self.define(value, regs);
            if !is_fpr(low) {
                general.extend(regs.halves(result.ty));
            }
        }
        general
    }

    /// Ends the block with a call that may unwind along the second of `edges`.
    ///
    /// The unwinder restores what a callee must preserve, and passes the exception in `$a0` and `$a1`. So
    /// that edge is like a return, and one pair of registers serves both.
    pub(super) fn invoke(
        &mut self,
        call: &Inst,
        signature: &Signature,
        kind: CallKind,
        edges: Span,
    ) -> Result<()> {
        if self.returns_twice(call, kind) {
            return Err(error!(
                Unsupported,
                "`invoke` of a function that returns twice is not supported"
            ));
        }
        let function = self.function;
        let (callee, presets) = self.prepare_call(call, signature, Area::Outgoing);
        let returned = self.take_results(call, signature);
        let catch = &function.insts_of(function.edges[edges.start as usize + 1].target)[0];
        let Op::Catch(handler) = catch.op else { unreachable!("an `Invoke` unwinds to a `Catch`") };
        for (index, (value, register)) in catch.results().zip([Gpr::A0, Gpr::A1]).enumerate() {
            let caught = match returned.get(index) {
                Some(&shared) => shared,
                None => self.arriving(Home::Reg(abi::gpr(register)), None, Type::PTR.into()).low,
            };
            self.define(value, ValueRegs::new(caught, Known::NOTHING));
        }
        self.note_call();
        self.end_block(InstKind::Invoke(callee, presets, handler), &self.sole_targets(edges));
        Ok(())
    }

    /// Whether the call `inst` may take this function's place, and `terminator` only returns its results.
    pub(super) fn can_tail_call(
        &mut self,
        inst: &Inst,
        signature: &Signature,
        kind: CallKind,
        terminator: &Inst,
    ) -> bool {
        if !matches!(kind, CallKind::Tail | CallKind::MustTail) {
            return false;
        }
        let function = self.function;
        let mut homes = Homes::new();
        for (param, is_variadic) in params_of(signature) {
            homes.next(param.ty, is_variadic);
        }
        // The callee's arguments on the stack take the place of ours.
        let arguments_fit = homes.stack_size <= self.mir.needs.incoming;
        let is_extended_enough = |(ours, theirs): (&Param, &Param)| {
            ours.extension == Extension::Any || ours.extension == theirs.extension
        };
        arguments_fit
            && self.is_returned(inst, terminator)
            && function.signature.results.iter().zip(&signature.results).all(is_extended_enough)
            && !self.returns_twice(inst, kind)
            && match kind {
                CallKind::MustTail => function.signature.named.is_none(),
                _ => !function.forbids_tail_calls && !self.is_frame_exposed(),
            }
    }

    /// Ends the block with a call in place of `terminator`.
    pub(super) fn tail_call(&mut self, inst: &Inst, signature: &Signature, terminator: &Inst) {
        for edge in terminator.op.edges().unwrap_or_default().range() {
            self.drop_edge(edge as u32);
        }
        self.check_stack_guard();
        let (callee, presets) = self.prepare_call(inst, signature, Area::Incoming);
        self.end_block(InstKind::Leave(Some(callee), presets), &[]);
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
        /// The most warnings for one function. Each holds a copy of that function's name.
        const MAX_WARNINGS: usize = 100;
        let Some(callee) = self.function.direct_callee(call) else { return Ok(()) };
        let callee = self.source.data(callee);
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

    /// Whether `terminator` returns nothing or just the results of `call`, itself or by a block that only does.
    fn is_returned(&self, call: &Inst, terminator: &Inst) -> bool {
        let function = self.function;
        let mut ret = terminator;
        let mut params: &[Value] = &[];
        let mut arguments: &[Value] = &[];
        if let Op::Jump(edge) = terminator.op {
            let edge = function.edges[edge.start as usize];
            ret = &function.insts_of(edge.target)[0];
            params = function.params(edge.target);
            arguments = function.list(edge.args);
        }
        let before_jump = |&value: &Value| {
            params.iter().position(|&param| param == value).map_or(value, |index| arguments[index])
        };
        let returned = function.list(ret.operands);
        matches!(ret.op, Op::Return)
            && (returned.is_empty() || returned.iter().map(before_jump).eq(call.results()))
    }

    /// Calls a function of libgcc, libatomic or libc with arguments that are in registers already.
    pub(super) fn call_helper(
        &mut self,
        name: &'static str,
        arguments: &[(Type, ValueRegs)],
        result: Option<Type>,
    ) -> ValueRegs {
        let mut homes = Homes::new();
        let mut passing = Passing::new(Area::Outgoing);
        for &(ty, regs) in arguments {
            self.pass(regs, homes.next(ty, false), &mut passing);
        }
        self.mir.needs.outgoing = self.mir.needs.outgoing.max(homes.stack_size);
        let callee = passing.callee(self.references.helper(name), self.source.calls_through_got);
        let presets = self.hand_over(passing);
        let regs = result.map_or(ValueRegs::ZERO, |ty| {
            let (low, high) = Homes::new().next(ty, false);
            self.arriving(low, high, ty.into())
        });
        self.push_call(InstKind::Call(callee, presets));
        regs
    }

    fn push_call(&mut self, kind: InstKind) {
        self.mir.push(kind);
        self.note_call();
    }

    fn note_call(&mut self) {
        self.mir.needs.saves_return_address = true;
        // Making constants and addresses again is cheaper than keeping them across the call.
        self.recent.clear();
        self.recent_vectors.clear();
    }
}
