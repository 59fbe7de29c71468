//! x86-64 atomics in and out, against the host's own CPU.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/code.rs"]
mod support;

#[path = "../common/solver.rs"]
mod solver;

mod checked;
mod command;
mod contract;
mod forms;
mod lowered;
mod native;
mod runs;
mod threads;
mod translated;

use loongasm::emit::{Assembler, Code};
use loongasm::isa::{Cpu, Gpr};
use loongasm::x86::{Instruction, Options, Reg, RegisterMap};

const SCRATCH: [Gpr; 7] = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6];

fn gpr(number: usize) -> Gpr {
    Gpr::new(number as u8).unwrap()
}

fn decode(hex: &str) -> Instruction {
    let bytes = Vec::from_iter(hex.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()));
    Instruction::decode(&bytes, 0).unwrap()
}

/// The first eight registers in `$a0` to `$a7`, in the order given, and the flags in `$t8`.
fn arguments(order: &[Reg]) -> RegisterMap<'static> {
    let map = RegisterMap::new().flags(Gpr::T8).scratch(&SCRATCH);
    order.iter().zip(4..).fold(map, |map, (&guest, host)| map.guest(guest, gpr(host)))
}

/// A function that does `guest`, and traps if the access crosses.
fn function(
    guest: &Instruction,
    cpu: Cpu,
    map: &RegisterMap<'_>,
    options: Options,
    is_unaligned: bool,
    result: Gpr,
) -> Code {
    let mut asm = Assembler::new(cpu);
    let crossing = asm.label();
    let options = if is_unaligned { options.unaligned(crossing) } else { options };
    guest.translate(&mut asm, map, options).unwrap();
    asm.move_(Gpr::A0, result);
    asm.ret();
    asm.bind(crossing);
    asm.ud(0);
    asm.finish().unwrap()
}
