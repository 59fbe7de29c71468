//! Compares our machine code, in the simulator, with the IR interpreter.

use loongasm::frontend::llvm;
use loongasm::ir::Interpreter;
use loongasm::isa::{Cpu, Feature, Fpr, Gpr};
use loongasm::sim::{Image, Machine, Protection, Thread};
use loongasm::{Error, codegen, elf};

use crate::generator::{INPUTS, OUTPUTS};
use crate::support::Rng;

/// How many inputs each function gets in the simulator.
const ROUNDS: usize = 6;
/// The bytes of the outputs and the digest, and of the inputs and the cells.
const OUTPUT_LEN: usize = 16 * OUTPUTS + 16;
const INPUT_LEN: usize = 16 * INPUTS + 32;

pub fn cpu_for(seed: u64) -> Cpu {
    let reduced = [Feature::Ual, Feature::Lsx].map(|feature| Cpu::GENERIC.without(feature));
    [Cpu::GENERIC, Cpu::LA664, Cpu::LA464, reduced[0], reduced[1]][seed as usize % 5]
}

/// Runs a `Program::bare` in the interpreter, and compiled at both levels. `seed` chooses the CPU and the inputs.
pub fn first_difference(seed: u64, ir: &str) -> Result<Option<String>, Error> {
    let module = llvm::parse(ir)?;
    let cpu = cpu_for(seed);
    let [usual, quick] = [false, true].map(|is_quick| {
        elf::write(&codegen::compile(&module, codegen::Options::new().cpu(cpu).quick(is_quick))?)
    });
    let (usual, quick) = (usual?, quick?);
    match difference_in(seed, &module, &usual)? {
        None if quick != usual => {
            Ok(difference_in(seed, &module, &quick)?.map(|it| format!("at -O0, {it}")))
        }
        found => Ok(found),
    }
}

fn difference_in(
    seed: u64,
    module: &loongasm::ir::Module,
    object: &[u8],
) -> Result<Option<String>, Error> {
    let cpu = cpu_for(seed);
    let mut rng = Rng::new(!seed);
    let image = Image::load(object)?;
    let run = image.symbol("run").unwrap();
    let mut machine = Machine::new(image, cpu).step_limit(10_000_000);
    machine.spawn(run)?;
    let mut interpreter = Interpreter::new(module)?;
    for round in 0..ROUNDS {
        let inputs = inputs(&mut rng);
        let expected = interpreted(&mut interpreter, &inputs)?;
        let found = simulated(&mut machine, run, &inputs, &mut rng)?;
        let [expected, found] = [expected, found].map(|bytes| numbers(&bytes));
        if let Some(index) = (0..expected.len()).find(|&index| expected[index] != found[index]) {
            let expected = expected[index];
            let found = found[index];
            return Ok(Some(format!(
                "round {round}, output {index}: {found:#x}, not {expected:#x}"
            )));
        }
    }
    Ok(None)
}

fn inputs(rng: &mut Rng) -> Vec<u8> {
    let number = |_| {
        let bits = rng.pick(&[8, 16, 32, 64, 128, 128]);
        rng.edge(bits).to_le_bytes()
    };
    (0..INPUT_LEN / 16).flat_map(number).collect()
}

fn numbers(bytes: &[u8]) -> Vec<u128> {
    bytes.as_chunks().0.iter().map(|&number| u128::from_le_bytes(number)).collect()
}

/// What the outputs, the digest, the inputs and the cells hold afterwards.
fn interpreted(interpreter: &mut Interpreter<'_>, inputs: &[u8]) -> Result<Vec<u8>, Error> {
    let address = interpreter.allocate(inputs)?;
    let outputs = interpreter.call("run", &[address.into()])?[0] as u64;
    Ok([interpreter.read(outputs, OUTPUT_LEN)?, interpreter.read(address, INPUT_LEN)?].concat())
}

/// Likewise. Registers start with junk, which those that a callee saves must still hold at the end.
fn simulated(
    machine: &mut Machine,
    run: u64,
    inputs: &[u8],
    rng: &mut Rng,
) -> Result<Vec<u8>, Error> {
    let address = machine.allocate(inputs, Protection::Writable)?;
    let thread = machine.threads_mut()[0].jump_to(run);
    for number in 0..32 {
        thread.set_fpr(Fpr::new(number).unwrap(), rng.word());
    }
    for number in Gpr::A1.number()..32 {
        thread.set_gpr(Gpr::new(number).unwrap(), rng.word());
    }
    let before = saved(thread.set_gpr(Gpr::A0, address));
    machine.run()?;
    let thread = &machine.threads()[0];
    let mut bytes = vec![0; OUTPUT_LEN + INPUT_LEN];
    assert_eq!(saved(thread), before, "a saved register has changed");
    machine.read(thread.gpr(Gpr::A0), &mut bytes[..OUTPUT_LEN])?;
    machine.read(address, &mut bytes[OUTPUT_LEN..])?;
    Ok(bytes)
}

/// `$tp`, `$sp`, `$r21` to `$s8`, and `$fs0` to `$fs7`.
fn saved(thread: &Thread) -> Vec<u64> {
    let gprs = (2..4).chain(21..32).map(|number| thread.gpr(Gpr::new(number).unwrap()));
    gprs.chain((24..32).map(|number| thread.fpr(Fpr::new(number).unwrap()))).collect()
}
