//! `Assembler`, from Rust and from C, beside dynasm's aarch64 emitter and a hand-written `Vec<u32>`.
//!
//! Each emits the same kinds of instruction on registers that are known only at run time, with a
//! label and a branch in every eight, and resolves the branches.

mod from_c;

use std::hint::black_box;
use std::time::{Duration, Instant};

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr};

const BLOCKS: usize = 1024;
const ROUNDS: usize = 3000;

/// Four different registers and an offset.
#[derive(Clone, Copy)]
#[repr(C)]
struct Block<R> {
    registers: [R; 4],
    offset: u32,
}

fn blocks<R>(register: impl Fn(u8) -> R) -> Vec<Block<R>> {
    let block = |n: usize| Block {
        registers: [0, 3, 7, 12].map(|step| register(4 + ((n * 5 + step) % 17) as u8)),
        offset: (n * 37 % 256 * 8) as u32,
    };
    (0..BLOCKS).map(block).collect()
}

#[inline(never)]
fn with_loongasm(blocks: &[Block<Gpr>]) -> loongasm::emit::Code {
    let mut asm = Assembler::new(Cpu::GENERIC);
    for &Block { registers: [a, b, c, d], offset } in blocks {
        let skip = asm.label();
        asm.ld_d(a, d, offset);
        asm.add_d(b, a, c);
        asm.beqz(b, skip);
        asm.amadd_db_d(a, b, d);
        asm.xor(c, a, b);
        asm.st_d(c, d, offset);
        asm.bind(skip);
        asm.addi_d(d, d, 8);
        asm.sub_d(c, c, a);
    }
    asm.finish().expect("the operands are valid")
}

#[inline(never)]
#[allow(clippy::useless_conversion, reason = "dynasm! converts each run-time register")]
fn with_dynasm(blocks: &[Block<u8>]) -> Vec<u8> {
    let mut asm = VecAssembler::<Aarch64Relocation>::new(0);
    for &Block { registers: [a, b, c, d], offset } in blocks {
        let skip = asm.new_dynamic_label();
        dynasm!(asm
            ; .arch aarch64
            ; ldr X(a), [X(d), offset]
            ; add X(b), X(a), X(c)
            ; cbz X(b), =>skip
            ; ldaddal X(b), X(a), [X(d)]
            ; eor X(c), X(a), X(b)
            ; str X(c), [X(d), offset]
            ; =>skip
            ; add XSP(d), XSP(d), 8
            ; sub X(c), X(c), X(a)
        );
    }
    asm.finalize().expect("the labels are bound")
}

/// The same words from constants and shifts, with no check of any operand.
#[inline(never)]
fn by_hand(blocks: &[Block<u32>]) -> Vec<u32> {
    let mut words = Vec::<u32>::new();
    let mut labels = Vec::<u32>::new();
    let mut fixups = Vec::<(u32, u32)>::new();
    for &Block { registers: [a, b, c, d], offset } in blocks {
        let skip = labels.len();
        labels.push(0);
        words.push(0x28c0_0000 | a | d << 5 | offset << 10);
        words.push(0x0010_8000 | b | a << 5 | c << 10);
        fixups.push((words.len() as u32, skip as u32));
        words.push(0x4000_0000 | b << 5);
        words.push(0x386a_8000 | a | d << 5 | b << 10);
        words.push(0x0015_8000 | c | a << 5 | b << 10);
        words.push(0x29c0_0000 | c | d << 5 | offset << 10);
        labels[skip] = words.len() as u32;
        words.push(0x02c0_0000 | d | d << 5 | 8 << 10);
        words.push(0x0011_8000 | c | c << 5 | a << 10);
    }
    for (at, label) in fixups {
        let distance = labels[label as usize].wrapping_sub(at);
        // `beqz` has the low 16 bits of its distance at bit 10, and the high 5 at bit 0.
        words[at as usize] |= (distance & 0xffff) << 10 | (distance >> 16) & 0x1f;
    }
    words
}

fn time<T>(run: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(run());
    start.elapsed()
}

fn main() {
    let gprs = blocks(|n| Gpr::new(n).expect("it is below 32"));
    let bytes = blocks(|n| n);
    let words = blocks(u32::from);
    assert_eq!(with_loongasm(&gprs).words(), by_hand(&words));
    let library = from_c::Library::build();
    assert_eq!(library.emit(&bytes), by_hand(&words).iter().fold(0, |all, word| all ^ word));

    // In turns, so that a slow spell of the machine falls on all alike.
    let mut samples = [const { Vec::new() }; 4];
    for _ in 0..ROUNDS {
        samples[0].push(time(|| with_loongasm(black_box(&gprs))));
        samples[1].push(time(|| with_dynasm(black_box(&bytes))));
        samples[2].push(time(|| by_hand(black_box(&words))));
        samples[3].push(time(|| library.emit_and_drop(black_box(&bytes))));
    }
    let [ours, dynasm, hand, c] = samples.map(|mut times| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1e9 / (8 * BLOCKS) as f64
    });
    println!("emit: {} instructions, median of {ROUNDS} rounds, ns per instruction", 8 * BLOCKS);
    println!("  loongasm      {ours:5.2}");
    println!("  dynasm        {dynasm:5.2}   loongasm is {:.2} times as fast", dynasm / ours);
    println!("  hand-written  {hand:5.2}   loongasm takes {:.2} times as long", ours / hand);
    println!("  loongasm in C {c:5.2}   it takes {:.2} times as long as from Rust", c / ours);
    library.print_sizes();
}
