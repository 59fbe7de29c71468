//! Random programs must do what llc's code does, and what the interpreter says.

use loongasm::frontend::llvm;
use loongasm::ir::Interpreter;
use loongasm::isa::{Cpu, Feature, Fpr, Gpr};
use loongasm::sim::{Image, Machine, Protection, Thread};
use loongasm::{Error, codegen, elf};

use crate::common::{Folder, GCC};
use crate::generator::{INPUTS, OUTPUTS, Program};
use crate::support::{GENERIC, LA664, LLC, Rng, seeds};

/// How many inputs each function gets in the simulator.
const ROUNDS: usize = 6;
/// The bytes of the outputs and the digest, and of the inputs and the cells.
const OUTPUT_LEN: usize = 16 * OUTPUTS + 16;
const INPUT_LEN: usize = 16 * INPUTS + 32;

/// The program of a seed that fails is left in `target/tmp`.
#[test]
fn machine_code_agrees_with_the_interpreter() {
    let failures = seeds(0..200).filter_map(|seed| {
        let ir = Program::bare(seed);
        let fault = first_difference(seed, &ir).unwrap_or_else(|error| Some(error.to_string()))?;
        let path = format!("{}/seed-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, ir).unwrap();
        Some(format!("{path}, for {:?}: {fault}", cpu_for(seed)))
    });
    let failures: Vec<_> = failures.take(10).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn cpu_for(seed: u64) -> Cpu {
    [Cpu::GENERIC, Cpu::LA664, Cpu::GENERIC.without(Feature::Ual)][seed as usize % 3]
}

fn first_difference(seed: u64, ir: &str) -> Result<Option<String>, Error> {
    let (module, cpu, mut rng) = (llvm::parse(ir)?, cpu_for(seed), Rng(!seed));
    let object = elf::write(&codegen::compile(&module, codegen::Options::new().cpu(cpu))?)?;
    let image = Image::load(&object)?;
    let run = image.symbol("run").unwrap();
    let mut machine = Machine::new(image, cpu).step_limit(10_000_000);
    machine.spawn(run)?;
    let mut interpreter = Interpreter::new(&module)?;
    for round in 0..ROUNDS {
        let inputs = inputs(&mut rng);
        let (expected, found) = (
            interpreted(&mut interpreter, &inputs)?,
            simulated(&mut machine, run, &inputs, &mut rng)?,
        );
        let [expected, found] = [expected, found].map(|bytes| numbers(&bytes));
        if let Some(index) = (0..expected.len()).find(|&index| expected[index] != found[index]) {
            let (expected, found) = (expected[index], found[index]);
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
    let (thread, mut bytes) = (&machine.threads()[0], vec![0; OUTPUT_LEN + INPUT_LEN]);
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

#[test]
#[ignore = "needs the oracles"]
fn random_programs_agree_with_llvm() {
    Vec::from_iter(seeds(0..60)).chunks(150).for_each(compare);
}

fn compare(seeds: &[u64]) {
    let (folder, program) = (Folder::new(), Program::new(seeds));
    folder.write("random.ll", &program.ir);
    folder.write("random.h", &program.c);
    folder.import("random.c");
    folder.import("reference.h");
    folder.sh(&format!("{GCC} -O1 -c random.c -o driver.o"));
    let run = |cpu| {
        folder.sh(&format!("{GCC} driver.o code.o -latomic -o random"));
        folder.qemu(cpu, &["./random"])
    };
    folder.sh(&format!("{LLC} -O1 -mattr=+d,-lsx random.ll -o code.o"));
    let expected = run("la464");
    assert_eq!(expected.lines().count(), seeds.len());
    for (options, cpu) in [GENERIC, LA664, ("--cpu la664 --features=-ual,-lam-bh,-scq", "max")] {
        folder.compile(&format!("{options} random.ll -o code.o"));
        let found = run(cpu);
        let digests = seeds.iter().zip(expected.lines().zip(found.lines()));
        let wrong: Vec<_> = digests.filter(|(_, (a, b))| a != b).map(|(seed, _)| seed).collect();
        assert!(found == expected, "{options}: these seeds differ: {wrong:?}");
    }
}
