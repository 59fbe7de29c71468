//! Two domains that nothing in the definitions knows of: one that tracks dependencies, as an explorer
//! needs, and one of formulas, as a prover needs. `tests/sim` holds the concrete domain to QEMU.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::{array, fmt};

use super::*;
use crate::isa::{Barrier, Cpu, Fcc, Feature, Gpr, Opcode, Operand, Vr};

/// A value that comes from outside the instructions.
#[derive(Clone, Copy)]
enum Input {
    Register(Gpr),
    /// The answer to the event with this number.
    Answer(usize),
    Other(&'static str),
}

trait WithInputs: Domain {
    fn input(input: Input) -> Self;
}

#[derive(Debug, PartialEq)]
enum Event<V> {
    Load { address: V },
    Store { address: V, data: V },
    Reserve,
    StoreConditional { address: V, data: V },
    Modify { address: V, data: V, condition: Option<V> },
    Barrier(Barrier),
    Control(V),
}

/// A processor for any domain. It knows nothing of memory, and notes each event.
struct Recorder<V> {
    cpu: Cpu,
    gpr: [V; 32],
    vr: [[V; 2]; 32],
    events: Vec<Event<V>>,
    /// The conditions under which an exception would have been raised.
    exceptions: Vec<V>,
    open: Vec<(Open, V)>,
}

impl<V: WithInputs> Recorder<V> {
    fn new(cpu: Cpu) -> Self {
        let mut gpr = array::from_fn(|number| V::input(Input::Register(Gpr(number as u8))));
        gpr[0] = V::constant(0);
        let vr =
            array::from_fn(|_| [V::input(Input::Other("low")), V::input(Input::Other("high"))]);
        Self { cpu, gpr, vr, events: Vec::new(), exceptions: Vec::new(), open: Vec::new() }
    }

    /// Runs lines such as `ld.d $t0, $a0, 8`, which are separated by `;`. It falls through branches.
    fn run(cpu: Cpu, text: &str) -> Self {
        let mut recorder = Self::new(cpu);
        for line in text.split(';') {
            match execute(parse(line), &mut recorder).unwrap() {
                Next::Following => {}
                Next::Jump(value) | Next::Branch { is_taken: value, .. } => {
                    recorder.events.push(Event::Control(value))
                }
            }
        }
        recorder
    }

    /// What the next event will be answered with.
    fn answer(&self) -> V {
        V::input(Input::Answer(self.events.len()))
    }
}

fn parse(line: &str) -> Inst {
    let mut words = line.split([' ', ',', '\n']).filter(|word| !word.is_empty());
    let opcode = words.next().unwrap().parse().unwrap();
    let operand = |word: &str| {
        word.parse().map_or_else(|_| Operand::Reg(word.parse().unwrap()), Operand::Imm)
    };
    Inst::new(opcode, &words.map(operand).collect::<Vec<_>>()).unwrap()
}

impl<V: WithInputs> Registers for Recorder<V> {
    type Value = V;

    fn cpu(&self) -> Cpu {
        self.cpu
    }

    fn pc(&self) -> V {
        V::input(Input::Other("pc"))
    }

    fn gpr(&self, register: Gpr) -> V {
        self.gpr[usize::from(register.number())].clone()
    }

    fn fcc(&self, _: Fcc) -> V {
        V::input(Input::Other("fcc"))
    }

    fn choose(&mut self, reason: Open, mask: V, usual: V) -> V {
        self.open.push((reason, mask));
        usual
    }
}

impl<V: WithInputs> Processor for Recorder<V> {
    type Stop = &'static str;

    fn set_gpr(&mut self, register: Gpr, value: V) {
        self.gpr[usize::from(register.number())] = value;
    }

    fn vr(&self, register: Vr) -> [V; 2] {
        self.vr[usize::from(register.number())].clone()
    }

    fn set_vr(&mut self, register: Vr, value: [V; 2]) {
        self.vr[usize::from(register.number())] = value;
    }

    fn load(&mut self, access: &Access<V>) -> Result<[V; 2], Self::Stop> {
        let answer = self.answer();
        self.events.push(Event::Load { address: access.address.clone() });
        Ok([answer.clone(), answer])
    }

    fn store(&mut self, access: &Access<V>, [data, _]: [V; 2]) -> Result<(), Self::Stop> {
        self.events.push(Event::Store { address: access.address.clone(), data });
        Ok(())
    }

    fn reserve(&mut self, _: &Access<V>) {
        self.events.push(Event::Reserve);
    }

    fn store_conditional(
        &mut self,
        access: &Access<V>,
        [data, _]: [V; 2],
    ) -> Result<V, Self::Stop> {
        let answer = self.answer();
        self.events.push(Event::StoreConditional { address: access.address.clone(), data });
        Ok(answer)
    }

    fn modify(
        &mut self,
        access: &Access<V>,
        update: impl FnOnce(&V) -> Update<V>,
    ) -> Result<V, Self::Stop> {
        let old = self.answer();
        let Update { value: data, condition } = update(&old);
        self.events.push(Event::Modify { address: access.address.clone(), data, condition });
        Ok(old)
    }

    fn barrier(&mut self, barrier: Barrier) {
        self.events.push(Event::Barrier(barrier));
    }

    fn read_counter(&mut self, _: Inst) -> Result<Counter<V>, Self::Stop> {
        Ok(Counter { time: V::input(Input::Other("time")), id: V::input(Input::Other("id")) })
    }

    fn raise(&mut self, _: Exception<V>) -> Self::Stop {
        "an exception"
    }

    fn raise_if(&mut self, condition: V, _: Exception<V>) -> Result<(), Self::Stop> {
        self.exceptions.push(condition);
        Ok(())
    }

    fn execute_other(&mut self, _: Inst) -> Result<(), Self::Stop> {
        Err("no definition")
    }
}

/// The events that a value is computed from, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Dependencies(u32);

const NONE: Dependencies = Dependencies(0);

const fn on(event: usize) -> Dependencies {
    Dependencies(1 << event)
}

impl Domain for Dependencies {
    fn constant(_: u64) -> Self {
        NONE
    }

    fn unary(&self, _: Unary) -> Self {
        *self
    }

    fn binary(&self, _: Binary, other: &Self) -> Self {
        Self(self.0 | other.0)
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        Self(self.0 | if_one.0 | if_zero.0)
    }
}

impl WithInputs for Dependencies {
    fn input(input: Input) -> Self {
        match input {
            Input::Answer(event) => on(event),
            Input::Register(_) | Input::Other(_) => NONE,
        }
    }
}

fn dependencies(text: &str) -> Vec<Event<Dependencies>> {
    Recorder::run(Cpu::LA664, text).events
}

/// These are the idioms with which litmus tests make each kind of dependency.
#[test]
fn address_data_and_control_dependencies_survive_arithmetic_that_cancels_out() {
    let events = dependencies(
        "ld.w $t0, $a0, 0; xor $t1, $t0, $t0; ldx.w $t2, $a1, $t1;
         xor $t3, $t2, $t2; addi.w $t3, $t3, 1; st.w $t3, $a2, 0;
         bne $t0, $t0, 4; jirl $zero, $t2, 0",
    );
    let expected = [
        Event::Load { address: NONE },
        Event::Load { address: on(0) },
        Event::Store { address: NONE, data: on(1) },
        Event::Control(on(0)),
        Event::Control(on(1)),
    ];
    assert_eq!(events, expected);
}

#[test]
fn zero_and_an_overwritten_register_carry_no_dependency() {
    let events =
        dependencies("ld.d $zero, $a0, 0; ld.d $t0, $a0, 0; lu12i.w $t0, 1; stx.d $t0, $a1, $zero");
    assert_eq!(events[2], Event::Store { address: NONE, data: NONE });
}

#[test]
fn a_dependency_passes_through_a_vector_register() {
    let events = dependencies("vld $vr0, $a0, 0; vstelm.d $vr0, $a1, 0, 1");
    assert_eq!(events[1], Event::Store { address: NONE, data: on(0) });
}

#[test]
fn ll_has_its_barrier_before_it_and_sc_after_it() {
    let events =
        dependencies("ll.w $t0, $a0, 0; addi.w $t0, $t0, 1; sc.w $t0, $a0, 0; beqz $t0, -12");
    let expected = [
        Event::Barrier(Barrier::FULL),
        Event::Load { address: NONE },
        Event::Reserve,
        Event::StoreConditional { address: NONE, data: on(1) },
        Event::Barrier(Barrier::FULL),
        Event::Control(on(3)),
    ];
    assert_eq!(events, expected);
}

#[test]
fn only_the_db_forms_and_dbar_are_barriers() {
    let swap = || Event::Modify { address: NONE, data: NONE, condition: None };
    let full = || Event::Barrier(Barrier::FULL);
    assert_eq!(dependencies("amswap.d $t0, $a1, $a0"), [swap()]);
    assert_eq!(dependencies("amswap_db.d $t0, $a1, $a0"), [full(), swap(), full()]);
    assert_eq!(
        dependencies("llacq.w $t0, $a0; ibar 0"),
        [Event::Load { address: NONE }, Event::Reserve]
    );
    // A hint that the manual does not define acts as 0.
    assert_eq!(
        dependencies("dbar 20; dbar 1792; dbar 32"),
        [Barrier::ACQUIRE, Barrier::SAME_ADDRESS, Barrier::COMPLETION].map(Event::Barrier)
    );
}

/// A bit-vector formula. It prints much as in SMT-LIB.
#[derive(Clone)]
enum Formula {
    Constant(u64),
    Variable(Input),
    Apply(Rc<(String, Vec<Formula>)>),
}

impl Formula {
    fn apply(operator: impl fmt::Debug, operands: &[&Self]) -> Self {
        Self::Apply(Rc::new((format!("{operator:?}"), operands.iter().copied().cloned().collect())))
    }
}

impl Domain for Formula {
    fn constant(value: u64) -> Self {
        Self::Constant(value)
    }

    fn unary(&self, operator: Unary) -> Self {
        Self::apply(operator, &[self])
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        Self::apply(operator, &[self, other])
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        Self::apply(format_args!("Select"), &[self, if_one, if_zero])
    }
}

impl WithInputs for Formula {
    fn input(input: Input) -> Self {
        Self::Variable(input)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{}", value.cast_signed()),
            Self::Variable(Input::Register(register)) => write!(f, "{register}"),
            Self::Variable(Input::Answer(event)) => write!(f, "answer{event}"),
            Self::Variable(Input::Other(name)) => f.write_str(name),
            Self::Apply(application) => {
                let (operator, operands) = &**application;
                write!(f, "({operator}")?;
                operands.iter().try_for_each(|operand| write!(f, " {operand}"))?;
                f.write_str(")")
            }
        }
    }
}

/// The expected formulas are the manual's pseudocode.
#[test]
fn an_integer_result_is_a_formula_of_the_registers() {
    for (line, formula) in [
        ("addi.w $t0, $a0, -1", "(SignExtend(32) (Add $a0 -1))"),
        ("alsl.wu $t0, $a0, $a1, 3", "(ZeroExtend(32) (Add (ShiftLeft $a0 3) $a1))"),
        ("sltui $t0, $a0, -1", "(LessUnsigned $a0 -1)"),
        ("maskeqz $t0, $a0, $a1", "(Select (Equal $a1 0) 0 $a0)"),
        ("sra.d $t0, $a0, $a1", "(ShiftRightSigned $a0 (And $a1 63))"),
        ("pcalau12i $t0, 1", "(And (Add pc 4096) -4096)"),
        ("ld.bu $t0, $a0, 0", "(ZeroExtend(8) answer0)"),
        ("ammax.wu $t0, $a1, $a0", "(SignExtend(32) answer0)"),
    ] {
        let recorder = Recorder::<Formula>::run(Cpu::LA664, line);
        assert_eq!(recorder.gpr(Gpr::T0).to_string(), formula, "{line}");
    }
}

#[test]
fn whether_amcas_stores_or_faults_is_a_formula_too() {
    let recorder = Recorder::<Formula>::run(Cpu::LA664, "amcas.h $a1, $a2, $a0");
    let [Event::Modify { condition: Some(stores), .. }] = &recorder.events[..] else {
        panic!("expected one conditional update");
    };
    assert_eq!(stores.to_string(), "(Equal (SignExtend(16) answer0) (SignExtend(16) $a1))");
    assert_eq!(recorder.exceptions[0].to_string(), "(Equal (Equal (And $a0 1) 0) 0)");
}

#[test]
fn when_a_quotient_is_open_is_a_formula_too() {
    let open = |cpu, line| Recorder::<Formula>::run(cpu, line).open;
    let reasons = |cpu| {
        Vec::from_iter(open(cpu, "div.w $t0, $a0, $a1").into_iter().map(|(reason, _)| reason))
    };
    assert_eq!(reasons(Cpu::LA664), [Open::DivisionByZero]);
    assert_eq!(reasons(Cpu::LA464), [Open::DivisionByZero, Open::UnextendedDivision]);
    assert_eq!(
        open(Cpu::LA464, "mod.du $t0, $a0, $a1")[0].1.to_string(),
        "(Select (Equal $a1 0) -1 0)"
    );
}

/// This also holds each row to what its operation takes for granted of the other columns.
#[test]
fn every_integer_branch_and_atomic_instruction_runs_on_unknown_registers() {
    let integer_only = Cpu::LA664.without(Feature::F).without(Feature::Lbt).without(Feature::Lvz);
    let mut undefined = Vec::new();
    for opcode in Opcode::all() {
        let operands = opcode.fields().iter().zip(1..).map(|(field, number)| match field.class() {
            Some(_) => field.operand(number.max(*field.range().start())).unwrap(),
            None => Operand::Imm(*field.range().end()),
        });
        let inst = Inst::new(opcode, &operands.collect::<Vec<_>>()).unwrap();
        let outcome = execute(inst, &mut Recorder::<Formula>::new(Cpu::LA664));
        if outcome.is_err() && opcode.require(integer_only).is_ok() {
            undefined.push(opcode.mnemonic());
        }
    }
    // The first three trap, and the rest are privileged (manual volume 1, chapter 4).
    let expected = "break dbcl syscall csrrd csrxchg csrwr cacop lddir ldpte iocsrrd.b iocsrrd.h iocsrrd.w \
        iocsrrd.d iocsrwr.b iocsrwr.h iocsrwr.w iocsrwr.d tlbclr tlbflush tlbsrch tlbrd tlbwr tlbfill ertn \
        idle invtlb";
    assert_eq!(undefined.join(" "), expected);
}
