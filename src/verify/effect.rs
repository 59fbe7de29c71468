//! Whether some words do what a vector asks, judged by running both in `sim`.
//!
//! An immediate that is too large for its field still has a meaning if it is an offset or an operand of
//! plain arithmetic, and an encoder may reach that with several instructions.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Vector;
use super::symptom::Symptom;
use crate::isa::{Cpu, Gpr, Inst, MemoryKind, Opcode};
use crate::sim::{Bus, Core, Fault};

/// How many sets of random registers the two are run on.
const TRIALS: u64 = 24;
/// The address of the first word.
const START: u64 = 0x1_2000_0000;
const MAX_STEPS: usize = 256;

pub(super) enum Comparison {
    Same,
    Differs(Difference),
    /// The vector asks for nothing that a machine could do.
    Meaningless,
    /// The simulator lacks this opcode, which one of the two has.
    Unknown(Opcode),
}

/// What some words do otherwise than they should.
pub(super) struct Difference {
    /// What the words do, as a phrase.
    pub(super) behaviour: String,
    pub(super) symptom: Symptom,
    /// How far off an address or a result is.
    pub(super) distance: Option<u64>,
}

impl Difference {
    fn new(symptom: Symptom, behaviour: impl Into<String>) -> Self {
        Self { behaviour: behaviour.into(), symptom, distance: None }
    }

    fn between(self, right: u64, wrong: u64) -> Self {
        Self { distance: Some((wrong.wrapping_sub(right) as i64).unsigned_abs()), ..self }
    }
}

/// Memory that holds a function of the address, and notes what is done to it.
#[derive(Default)]
struct Trace {
    stores: Vec<(u64, usize, u128)>,
    /// The kind, the size and the address of each access. A barrier has its word for an address.
    accesses: Vec<(MemoryKind, usize, u64)>,
}

struct Outcome {
    core: Core,
    trace: Trace,
    fault: Option<Fault>,
    /// Where control goes, if not to the next instruction.
    jump: Option<u64>,
}

/// Whether a machine could do what the vector asks, though perhaps not in one instruction.
pub(super) fn has_meaning(vector: &Vector) -> bool {
    meaning(vector, &registers(vector, 0)).is_some()
}

pub(super) fn compare(vector: &Vector, words: &[u32]) -> Comparison {
    for seed in 0..TRIALS {
        let start = registers(vector, seed);
        let Some(wanted) = meaning(vector, &start) else { return Comparison::Meaningless };
        let found = run(words, start.clone());
        for fault in [wanted.fault, found.fault] {
            if let Some(Fault::Unsimulated(opcode)) = fault {
                return Comparison::Unknown(opcode);
            }
        }
        // The simulator's faults do not say which code a trap has.
        let is_trap = wanted.fault.is_some() && vector.opcode.memory().is_none();
        if is_trap && vector.inst().is_ok_and(|inst| !words.contains(&inst.word())) {
            return Comparison::Differs(Difference::new(
                Symptom::Fault,
                "does not trap as it should",
            ));
        }
        if let Some(difference) = difference(vector, &start, &wanted, &found, words.len()) {
            return Comparison::Differs(difference);
        }
    }
    Comparison::Same
}

/// Random registers. Some hold the immediate, or each other's value, so that comparisons go both ways.
fn registers(vector: &Vector, seed: u64) -> Core {
    let mut core = Core::new(Cpu::LA664);
    let mut rng = fastrand::Rng::with_seed(seed);
    let last = vector.numbers.last().copied().unwrap_or(0);
    core.gpr[1..].fill_with(|| match (vector.opcode.memory(), seed % 3) {
        // An address that is aligned for any access, and that no offset makes wrap around.
        (Some(_), _) => rng.u64(1 << 40..1 << 41) & !0xf_ffff,
        (_, 0) => last.wrapping_add(rng.i64(-1..=1)) as u64,
        (_, 1) => rng.i64(-1..=1) as u64,
        _ => rng.u64(..),
    });
    core.vr.fill_with(|| rng.u128(..));
    core.xr_high.fill_with(|| rng.u128(..));
    core.fcc.fill_with(|| rng.bool());
    core.pc = START;
    core
}

/// What the vector asks for, run from `start`. If only its last immediate is too large, that is worked
/// out with a valid instruction of the same meaning.
fn meaning(vector: &Vector, start: &Core) -> Option<Outcome> {
    let error = match vector.inst() {
        Ok(inst) => return Some(run(&[inst.word()], start.clone())),
        Err(error) => error,
    };
    let fields = vector.opcode.fields();
    let opcode = vector.opcode;
    let last = error
        .operand_index()
        .filter(|&index| index + 1 == fields.len() && fields[index].class().is_none())?;
    let immediate = vector.numbers[last];
    if fields[last].is_pc_relative() && opcode != Opcode::PCADDI && immediate % 4 == 0 {
        let mut outcome = run(&[vector.with(last, 8).inst().ok()?.word()], start.clone());
        outcome.jump = outcome.jump.map(|_| START.wrapping_add_signed(immediate));
        return Some(outcome);
    }
    // A register that the vector does not name holds the immediate, or the whole address.
    let spare = (12..32).find(|number| !vector.numbers[..last].contains(number))?;
    let (inst, value) = match (opcode.memory(), by_register(opcode)) {
        (Some(effect), _) if last == 2 && effect.bytes() > 0 => {
            let address = start.gpr[vector.numbers[1] as usize].wrapping_add_signed(immediate);
            (vector.with(1, spare).with(2, 0).inst().ok()?, address)
        }
        (_, Some(opcode)) => {
            (Vector { opcode, ..vector.with(2, spare) }.inst().ok()?, immediate as u64)
        }
        _ => return None,
    };
    let mut core = start.clone();
    core.gpr[spare as usize] = value;
    let mut outcome = run(&[inst.word()], core);
    outcome.core.gpr[spare as usize] = start.gpr[spare as usize];
    Some(outcome)
}

/// The instruction that takes a register where this one takes an immediate.
fn by_register(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        Opcode::ADDI_W => Opcode::ADD_W,
        Opcode::ADDI_D => Opcode::ADD_D,
        Opcode::ANDI => Opcode::AND,
        Opcode::ORI => Opcode::OR,
        Opcode::XORI => Opcode::XOR,
        Opcode::SLTI => Opcode::SLT,
        Opcode::SLTUI => Opcode::SLTU,
        _ => return None,
    })
}

/// Runs the words until control leaves them, or they fault.
fn run(words: &[u32], mut core: Core) -> Outcome {
    let mut trace = Trace::default();
    let mut fault = None;
    let end = START + 4 * words.len() as u64;
    let mut has_branched = false;
    for _ in 0..MAX_STEPS {
        // A branch to the first word is one whose offset is zero, and it counts as a jump.
        if has_branched && core.pc == START {
            break;
        }
        let Some(word) = word_at(words, core.pc) else { break };
        let pc = core.pc;
        fault = Inst::decode(word)
            .ok_or(Fault::Undefined(word))
            .and_then(|inst| trace.step(&mut core, inst))
            .err();
        has_branched = core.pc != pc + 4;
        if fault.is_some() {
            break;
        }
    }
    let jump = if core.pc == end || fault.is_some() { None } else { Some(core.pc) };
    Outcome { core, trace, fault, jump }
}

fn word_at(words: &[u32], pc: u64) -> Option<u32> {
    let offset = pc.checked_sub(START)?;
    if offset % 4 != 0 {
        return None;
    }
    words.get((offset / 4) as usize).copied()
}

/// The first way in which `found`, the outcome of `count` words, is not the one that is `wanted`.
fn difference(
    vector: &Vector,
    start: &Core,
    wanted: &Outcome,
    found: &Outcome,
    count: usize,
) -> Option<Difference> {
    let shapes = |outcome: &Outcome| {
        outcome.trace.accesses.iter().map(|&(kind, bytes, _)| (kind, bytes)).collect::<Vec<_>>()
    };
    // One access of the right kind and size, which is no barrier, at another address.
    if let [(_, 1.., right)] = &wanted.trace.accesses[..]
        && let [(_, _, wrong)] = &found.trace.accesses[..]
        && right != wrong
        && shapes(wanted) == shapes(found)
    {
        let behaviour =
            format!("has an address that is off by {}", wrong.wrapping_sub(*right) as i64);
        return Some(Difference::new(Symptom::Address, behaviour).between(*right, *wrong));
    }
    if found.fault != wanted.fault {
        let behaviour =
            found.fault.map_or("does not fault as it should".into(), |fault| format!("{fault}"));
        return Some(Difference::new(Symptom::Fault, behaviour));
    }
    if found.trace.accesses != wanted.trace.accesses {
        return Some(Difference::new(Symptom::Access, "makes other accesses or barriers"));
    }
    if found.trace.stores != wanted.trace.stores {
        return Some(Difference::new(Symptom::StoredValue, "stores another value"));
    }
    if found.jump != wanted.jump {
        return Some(Difference::new(Symptom::Jump, "goes on at the wrong place"));
    }
    if wanted.fault.is_none()
        && let Some(number) = wrong_register(vector, start, wanted, found, count)
    {
        let symptom = if is_named(vector, number) { Symptom::Result } else { Symptom::Clobber };
        let behaviour = format!("leaves the wrong value in {}", Gpr(number as u8));
        let difference = Difference::new(symptom, behaviour);
        return Some(difference.between(wanted.core.gpr[number], found.core.gpr[number]));
    }
    let right = &wanted.core;
    let actual = &found.core;
    if right.vr != actual.vr
        || right.xr_high != actual.xr_high
        || right.fcc != actual.fcc
        || right.fcsr != actual.fcsr
    {
        let behaviour = "leaves the wrong value in a float or vector register";
        return Some(Difference::new(Symptom::Result, behaviour));
    }
    None
}

/// The number of a general register that ends with the wrong value. An expansion may have one such
/// register as its scratch, but not two.
fn wrong_register(
    vector: &Vector,
    start: &Core,
    wanted: &Outcome,
    found: &Outcome,
    count: usize,
) -> Option<usize> {
    let right = &wanted.core.gpr;
    let actual = &found.core.gpr;
    // A call returns to after the last word, so a longer one has another return address.
    let is_return_address = |number: usize| {
        wanted.jump.is_some()
            && right[number] == START + 4
            && actual[number] == START + 4 * count as u64
    };
    let is_scratch = |number: usize| {
        count > 1 && may_be_scratch(vector, number) && right[number] == start.gpr[number]
    };
    let mut wrong =
        (0..32).filter(|&number| right[number] != actual[number] && !is_return_address(number));
    wrong.clone().find(|&number| !is_scratch(number)).or_else(|| wrong.nth(1))
}

/// An expansion may overwrite one register that the request does not name, from `$a0` up. Go's is `$s7`.
fn may_be_scratch(vector: &Vector, number: usize) -> bool {
    number > usize::from(Gpr::SP.0) && !is_named(vector, number)
}

fn is_named(vector: &Vector, number: usize) -> bool {
    vector.operands().any(|operand| operand == Gpr(number as u8).into())
}

impl Trace {
    fn step(&mut self, core: &mut Core, inst: Inst) -> Result<(), Fault> {
        if let Some(effect) = inst.opcode().memory() {
            self.accesses.push((
                effect.kind(),
                effect.bytes(),
                core.address_of(inst).unwrap_or(inst.word().into()),
            ));
        }
        core.execute(inst, self)
    }
}

impl Bus for Trace {
    fn load(&mut self, address: u64, bytes: usize) -> Result<u128, Fault> {
        Ok(fastrand::Rng::with_seed(address).u128(..) >> (128 - 8 * bytes))
    }

    fn store(&mut self, address: u64, bytes: usize, value: u128) -> Result<(), Fault> {
        self.stores.push((address, bytes, value << (128 - 8 * bytes)));
        Ok(())
    }

    fn check_writable(&mut self, _: u64, _: usize) -> Result<(), Fault> {
        Ok(())
    }

    fn reserve(&mut self, _: u64) {}

    fn take_reservation(&mut self) -> bool {
        true
    }
}
