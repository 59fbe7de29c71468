//! Parameters, calls and returns.

use regalloc2::{Operand, PReg, RegClass, VReg};
use smallvec::SmallVec;

use super::Selector;
use super::insts::Src;
use super::memory::Place;
use super::value::{Held, Known};
use crate::atomic::Extension;
use crate::codegen::abi::{Home, Homes};
use crate::codegen::mir::{Area, Callee, Kind};
use crate::error::Result;
use crate::ir::function::{Def, Inst};
use crate::ir::{Block, Op, Param, Signature, Type, Value};
use crate::isa::{Feature, Opcode};

/// The values that an instruction needs in particular registers.
type InRegisters = SmallVec<[(VReg, PReg); 8]>;

fn is_fpr(home: Home) -> bool {
    matches!(home, Home::Reg(register) if register.class() == RegClass::Float)
}

impl Selector<'_, '_> {
    /// Takes the function's parameters.
    pub(super) fn enter(&mut self) {
        let (function, mut homes) = (self.function, Homes::new());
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
        self.mir.sizes.incoming = homes.stack_size;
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
    fn pass(&mut self, held: Held, (low, high): (Home, Option<Home>), registers: &mut InRegisters) {
        for (half, home) in [(held.low, Some(low)), (held.high, high)] {
            match home {
                Some(Home::Reg(register)) => registers.push((self.allocatable(half), register)),
                Some(Home::Stack(offset)) => {
                    self.write_to(Opcode::ST_D, Place::Frame(Area::Outgoing, offset as i32), half)
                }
                None => {}
            }
        }
    }

    fn pass_value(
        &mut self,
        value: Value,
        extension: Extension,
        homes: (Home, Option<Home>),
        registers: &mut InRegisters,
    ) {
        let held = match self.function.ty(value).is_float() && !is_fpr(homes.0) {
            true => Held::new(self.bits_of_float(value), Known::SIGN),
            false => self.extended(value, extension),
        };
        self.pass(held, homes, registers);
    }

    fn use_in_registers(&mut self, registers: &InRegisters) {
        for &(vreg, register) in registers {
            self.mir.operand(Operand::reg_fixed_use(vreg, register));
        }
    }

    pub(super) fn ret(&mut self, values: &[Value]) -> Result<()> {
        let signature = &self.function.signature;
        let (mut homes, mut registers) = (Homes::for_results(signature)?, InRegisters::new());
        for (&value, result) in values.iter().zip(&signature.results) {
            self.untie(value, result.extension);
            self.pass_value(value, result.extension, homes.next(result.ty, false), &mut registers);
        }
        self.use_in_registers(&registers);
        self.end_block(Kind::Return, &[]);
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

    pub(super) fn call(&mut self, inst: &Inst, signature: &Signature) -> Result<()> {
        let (operands, source) = (self.function.list(inst.operands), self.symbols.source);
        let direct = match self.function.def(operands[0]) {
            Def::Global(global, 0) => Some(global),
            _ => None,
        };
        let declared = direct
            .and_then(|global| source.data(global).signature())
            .map_or(&[][..], |callee| &callee.params);
        let (mut homes, mut result_homes, mut registers) =
            (Homes::new(), Homes::for_results(signature)?, InRegisters::new());
        for (index, (&value, param)) in operands[1..].iter().zip(&signature.params).enumerate() {
            // As in LLVM, an extension counts whether the call or the callee's declaration states it.
            let declared = declared
                .get(index)
                .filter(|declared| declared.ty == param.ty && param.extension == Extension::Any);
            let is_variadic = signature.named.is_some_and(|named| index >= named as usize);
            self.pass_value(
                value,
                declared.unwrap_or(param).extension,
                homes.next(param.ty, is_variadic),
                &mut registers,
            );
        }
        let callee = match direct {
            Some(global) if self.symbols.is_neighbour(self.global, global) => {
                Callee::Neighbour(self.symbols.of(global))
            }
            Some(global) => Callee::Symbol(self.symbols.of(global)),
            None => {
                let address = self.src(operands[0]);
                let address = self.allocatable(address);
                self.mir.operand(Operand::reg_use(address));
                Callee::Indirect
            }
        };
        self.use_in_registers(&registers);
        for (value, &result) in inst.results().zip(&signature.results) {
            let (low, high) = result_homes.next(result.ty, false);
            let held = self.arriving(low, high, result);
            self.define(value, held);
        }
        self.push_call(callee, &homes);
        Ok(())
    }

    /// Calls a function of libgcc or libatomic that takes and returns integers.
    pub(super) fn call_helper(
        &mut self,
        name: &'static str,
        arguments: &[(Type, Held)],
        result: Option<Type>,
    ) -> Held {
        let (mut homes, mut registers) = (Homes::new(), InRegisters::new());
        for &(ty, held) in arguments {
            self.pass(held, homes.next(ty, false), &mut registers);
        }
        self.use_in_registers(&registers);
        let held = result.map_or(Held::new(Src::Zero, Known::BOTH), |ty| {
            let (low, high) = Homes::new().next(ty, false);
            self.arriving(low, high, ty.into())
        });
        let callee = Callee::Symbol(self.symbols.helper(name));
        self.push_call(callee, &homes);
        held
    }

    fn push_call(&mut self, callee: Callee, homes: &Homes) {
        self.mir.push(Kind::Call(callee));
        self.mir.has_calls = true;
        self.mir.sizes.outgoing = self.mir.sizes.outgoing.max(homes.stack_size);
    }
}
