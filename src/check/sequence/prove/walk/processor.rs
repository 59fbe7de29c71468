//! A path as the processor that `semantics` runs on, and the float and vector instructions that it lacks.

use alloc::format;

use super::{End, Reservation, Walk};
use crate::check::sequence::prove::entry::Cell;
use crate::check::sequence::prove::float;
use crate::check::sequence::prove::term::Term;
use crate::isa::{
    Barrier, Cpu, Fcc, FloatOperation, Gpr, Inst, Opcode, Operation, RegClass, VectorOperation, Vr,
};
use crate::semantics::{Access, Counter, Domain, Exception, Open, Processor, Registers, Update};

impl Registers for Walk<'_, '_> {
    type Value = Term;

    fn cpu(&self) -> Cpu {
        self.cpu
    }

    fn pc(&self) -> Term {
        Term::constant(self.pc)
    }

    fn gpr(&self, register: Gpr) -> Term {
        self.cells[&Cell::Gpr(register.0)].clone()
    }

    fn fcc(&self, flag: Fcc) -> Term {
        self.cells[&Cell::Fcc(flag.0)].clone()
    }

    fn choose(&mut self, _: Open, mask: Term, usual: Term) -> Term {
        usual.and(&mask.complement()).or(&Term::variable(64).and(&mask))
    }
}

fn doublewords(value: &Term) -> [Term; 2] {
    let high = if value.bits() > 64 { value.slice(64, 64) } else { Term::constant(0) };
    [value.resized(64, false), high]
}

fn stored(access: &Access<Term>, [low, high]: [Term; 2]) -> Term {
    high.join(&low).slice(0, 8 * access.effect.bytes() as u32)
}

impl Processor for Walk<'_, '_> {
    type Stop = End;

    fn set_gpr(&mut self, register: Gpr, value: Term) {
        self.cells.insert(Cell::Gpr(register.0), value);
    }

    fn vr(&self, register: Vr) -> [Term; 2] {
        [0, 1].map(|half| self.cells[&Cell::Vr(register.0, half)].clone())
    }

    fn set_vr(&mut self, Vr(number): Vr, [low, high]: [Term; 2]) {
        let above = Cell::XrHigh(number);
        self.cells.extend([
            (Cell::Vr(number, 0), low),
            (Cell::Vr(number, 1), high),
            (above, above.unknown()),
        ]);
    }

    fn load(&mut self, access: &Access<Term>) -> Result<[Term; 2], End> {
        Ok(doublewords(&self.read(access)?))
    }

    fn store(&mut self, access: &Access<Term>, data: [Term; 2]) -> Result<(), End> {
        self.write_plain(access, &stored(access, data))
    }

    fn reserve(&mut self, access: &Access<Term>) {
        self.reservation = Reservation::Held(
            self.contacts.len() - 1,
            access.address.clone(),
            access.effect.bytes(),
        );
    }

    fn store_conditional(&mut self, access: &Access<Term>, data: [Term; 2]) -> Result<Term, End> {
        Ok(Term::constant(self.write_conditional(access, &stored(access, data))?.into()))
    }

    fn modify(
        &mut self,
        access: &Access<Term>,
        update: impl Fn(&Term) -> Update<Term>,
    ) -> Result<Term, End> {
        self.update(access, update)
    }

    /// The order of a path is judged at its end, from its instructions.
    fn barrier(&mut self, _: Barrier) {}

    fn read_counter(&mut self, _: Inst) -> Result<Counter<Term>, End> {
        Ok(Counter { time: Term::variable(64), id: Term::variable(64) })
    }

    fn raise(&mut self, _: Exception<Term>) -> End {
        self.rule_out("traps")
    }

    fn raise_if(&mut self, condition: Term, _: Exception<Term>) -> Result<(), End> {
        self.require(condition.is_nonzero().not(), "traps");
        Ok(())
    }

    fn execute_other(&mut self, inst: Inst) -> Result<(), End> {
        let has_class =
            |class| inst.opcode().fields().iter().any(|field| field.class() == Some(class));
        let executed = match inst.opcode().operation() {
            _ if has_class(RegClass::Xr) => None,
            Some(Operation::Float(operation)) if !has_class(RegClass::Vr) => {
                self.execute_float(operation, inst)
            }
            Some(Operation::Vector(operation)) => self.execute_move(operation, inst),
            _ if inst.opcode() == Opcode::VORI_B && inst.immediate() == 0 => {
                self.set_vr(inst.vd(), self.vr(inst.vj()));
                Some(())
            }
            _ => None,
        };
        executed.ok_or_else(|| self.give_up(format!("`{}` has no symbolic meaning", inst.opcode())))
    }
}

impl Walk<'_, '_> {
    /// `None` if it has no symbolic meaning.
    fn execute_float(&mut self, operation: FloatOperation, inst: Inst) -> Option<()> {
        let opcode = inst.opcode();
        let bits = opcode.source_type().bits();
        let [whole_j, whole_k, whole_d] =
            [inst.vj(), inst.vk(), inst.vd()].map(|register| self.vr(register)[0].clone());
        let [j, k] = [&whole_j, &whole_k].map(|whole| whole.resized(bits, false));
        let flag = |index| self.fcc(Fcc(inst.value(index) as u8));
        let result = match operation {
            FloatOperation::Add => float::sum(&j, &k),
            FloatOperation::Sub => float::difference(&j, &k),
            FloatOperation::Mul => float::product(&j, &k),
            FloatOperation::Div => float::quotient(&j, &k),
            FloatOperation::Max => float::extreme_number(&j, &k, true),
            FloatOperation::Min => float::extreme_number(&j, &k, false),
            FloatOperation::Abs => float::with_sign_of(&j, &j.like(0)),
            FloatOperation::Neg => float::negated(&j),
            FloatOperation::Copysign => float::with_sign_of(&j, &k),
            FloatOperation::Cmp => float::compare(opcode.condition()?, &j, &k).to_number(64),
            FloatOperation::Mov | FloatOperation::Movfr2gr | FloatOperation::Movfr2cf => whole_j,
            FloatOperation::Movfrh2gr => whole_j.slice(32, 32),
            FloatOperation::Sel => flag(3).select(&whole_k, &whole_j),
            FloatOperation::Movgr2fr | FloatOperation::Movgr2cf => self.gpr(inst.rj()),
            FloatOperation::Movgr2frh => whole_d.with(32, &self.gpr(inst.rj()).slice(0, 32)),
            FloatOperation::Movcf2fr | FloatOperation::Movcf2gr => flag(1),
            _ => return None,
        };
        let result_bits = opcode.result_type().bits();
        match opcode.fields()[0].class()? {
            RegClass::Fcc => {
                _ = self.cells.insert(Cell::Fcc(inst.value(0) as u8), result.zero_extend(1))
            }
            RegClass::Gpr if operation == FloatOperation::Movcf2gr => self.write(inst.rd(), result),
            RegClass::Gpr => self.write(
                inst.rd(),
                result.resized(result_bits.min(result.bits()), false).resized(64, true),
            ),
            _ => self.write_float(inst.vd(), result.resized(64, false), result_bits),
        }
        Some(())
    }

    fn execute_move(&mut self, operation: VectorOperation, inst: Inst) -> Option<()> {
        let ty = inst.opcode().source_type();
        let whole = |register| Term::joined(self.vr(register));
        let low = || inst.immediate() as u32 * ty.bits();
        let element = || self.gpr(inst.rj()).slice(0, ty.bits());
        let vector = match operation {
            VectorOperation::Pickve2gr => {
                let lane = whole(inst.vj()).slice(low(), ty.bits());
                self.write(inst.rd(), lane.resized(64, ty.is_signed()));
                return Some(());
            }
            VectorOperation::Insgr2vr => whole(inst.vd()).with(low(), &element()),
            VectorOperation::Replgr2vr => Term::joined((0..128 / ty.bits()).map(|_| element())),
            _ => return None,
        };
        self.set_vr(inst.vd(), doublewords(&vector));
        Some(())
    }
}
