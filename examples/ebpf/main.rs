//! A small JIT for eBPF. Four threads run `program.c`, while a fifth replaces an instruction under them, twice.
//!
//! On LoongArch Linux the code runs natively, and elsewhere in the simulator. Only `arena` knows which.

#![allow(unsafe_code, reason = "it calls generated code")]

mod jit;
mod translate;

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::thread;

use loongasm::Error;
use loongasm::isa::Cpu;
use loongasm::jit::Arena;

use jit::Jit;
use translate::Insn;

const THREADS: usize = 4;

/// The program reports a constant, which is the first of these.
const VERSIONS: [i32; 3] = [1001, 1002, 1003];

/// How often each thread must report a version before it is replaced.
const ROUNDS: u64 = 1000;

/// How often each thread has reported each version.
static REPORTS: [[AtomicU64; 3]; THREADS] = [const { [const { AtomicU64::new(0) }; 3] }; THREADS];

/// The program's one helper. It goes on while this returns 1.
extern "C-unwind" fn report(thread: u64, version: u64) -> u64 {
    let index = VERSIONS.iter().position(|&known| known as u64 == version).expect("no torn code");
    let earlier = REPORTS[thread as usize][index].fetch_add(1, SeqCst);
    (index + 1 < VERSIONS.len() || earlier < ROUNDS).into()
}

fn arena() -> Result<Arena, Error> {
    const CAPACITY: usize = 1 << 20;
    Arena::new(CAPACITY).or_else(|_| Arena::simulated(CAPACITY, Cpu::LA464))
}

fn program() -> Vec<Insn> {
    let byte = |digits| u8::from_str_radix(digits, 16).expect("a line starts with 8 bytes");
    let line =
        |line: &'static str| Insn::decode(std::array::from_fn(|at| byte(&line[3 * at..][..2])));
    include_str!("program.hex").lines().map(line).collect()
}

/// The fifth thread.
fn replace_versions(jit: &Jit, program: &[Insn]) -> Result<(), Error> {
    let pc = program.iter().position(|insn| insn.imm == VERSIONS[0]).expect("it is there");
    let wait_for = |index: usize| {
        while REPORTS.iter().any(|reports| reports[index].load(SeqCst) < ROUNDS) {
            thread::yield_now();
        }
        println!("all {THREADS} threads run version {}", VERSIONS[index]);
    };
    wait_for(0);
    let first_place = jit.address_of_instruction(pc);
    for (index, &imm) in VERSIONS.iter().enumerate().skip(1) {
        // SAFETY: Every thread has reported from the newest block, so none is in an older one.
        unsafe { jit.replace(pc, Insn { imm, ..program[pc] }) }?;
        let is_reused = jit.address_of_instruction(pc) == first_place;
        let place = if is_reused { "the freed space of the first" } else { "new space" };
        println!("version {imm} is patched in, from {place}");
        wait_for(index);
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let program = program();
    let jit = Jit::new(arena()?, program.clone(), &[report])?;
    let shared = [const { AtomicI64::new(0) }; 3];
    let rounds = thread::scope(|scope| {
        let work = |number| {
            let jit = &jit;
            let shared = &shared;
            // SAFETY: The program takes the address of three `long`s, and the number of its thread.
            scope.spawn(move || unsafe {
                jit.run(shared.as_ptr().expose_provenance() as u64, number)
            })
        };
        let workers: Vec<_> = (0..THREADS as u64).map(work).collect();
        scope.spawn(|| replace_versions(&jit, &program)).join().expect("no panic")?;
        workers.into_iter().map(|worker| worker.join().expect("no panic")).sum::<Result<u64, _>>()
    })?;
    let [_, guarded, counted] = shared.map(AtomicI64::into_inner);
    let lost = [guarded, counted].map(|total| rounds as i64 - total);
    println!("updates lost: {} under the lock, and {} by atomic addition", lost[0], lost[1]);
    Ok(())
}
