//! The time to translate an x86-64 instruction, beside the time that iced takes only to decode it.

#![allow(unsafe_code, reason = "an allocator that counts")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use iced_x86::{Decoder, DecoderOptions};
use loongasm::emit::{Assembler, Code};
use loongasm::isa::{Cpu, Gpr};
use loongasm::x86::{Flags, Instruction, Options, Reg, RegisterMap};

const ROUNDS: usize = 2000;

/// The commonest forms in real programs: `xadd`, `cmpxchg`, `dec`, `xchg`, `inc`, `add` and `sub`.
const FORMS: [&[u8]; 8] = [
    &[0xf0, 0x0f, 0xc1, 0x47, 0x08],
    &[0xf0, 0x48, 0x0f, 0xb1, 0x17],
    &[0xf0, 0x0f, 0xb0, 0x4f, 0x10],
    &[0xf0, 0xff, 0x4b, 0x0c],
    &[0x87, 0x07],
    &[0xf0, 0x48, 0xff, 0x05, 0x39, 0x12, 0x00, 0x00],
    &[0xf0, 0x01, 0x07],
    &[0xf0, 0x48, 0x83, 0x2c, 0xc7, 0x01],
];
const COUNT: usize = 64 * FORMS.len();

struct Counting;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it hands everything to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn inputs() -> impl Iterator<Item = &'static [u8]> {
    FORMS.into_iter().cycle().take(COUNT).map(black_box)
}

fn translate(mut asm: Assembler, map: &RegisterMap<'_>, live: Flags) -> Code {
    for bytes in inputs() {
        let guest = Instruction::decode(bytes, 0x40_0000 - 1).expect("it is atomic");
        guest.translate(&mut asm, map, Options::new().live_flags(live)).expect("the map is whole");
    }
    asm.finish().expect("every label is bound")
}

fn decode() {
    for bytes in inputs() {
        black_box(Decoder::with_ip(64, bytes, 0x40_0000 - 1, DecoderOptions::NONE).decode());
    }
}

fn nanoseconds(run: impl FnOnce()) -> f64 {
    let start = Instant::now();
    run();
    start.elapsed().as_secs_f64() * 1e9 / COUNT as f64
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    let gpr = |number: u8| Gpr::new(number).expect("it is below 32");
    let scratch = [12, 13, 14, 15, 16, 17, 18].map(gpr);
    let map = RegisterMap::new().flags(Gpr::S8).scratch(&scratch);
    let map = Reg::ALL[..8].iter().fold(map, |map, &reg| map.guest(reg, gpr(4 + reg.number())));
    println!(
        "translate: {COUNT} instructions for la664, median of {ROUNDS} rounds, ns per instruction"
    );
    for live in [Flags::NONE, Flags::ZF, Flags::ALL] {
        let mut code = translate(Assembler::new(Cpu::LA664), &map, live);
        // These have their room before allocations are counted.
        let mut our_times = Vec::with_capacity(ROUNDS);
        let mut iced_times = Vec::with_capacity(ROUNDS);
        let before = ALLOCATIONS.load(Relaxed);
        for _ in 0..ROUNDS {
            our_times.push(nanoseconds(|| {
                code = translate(std::mem::take(&mut code).recycle(Cpu::LA664), &map, live)
            }));
            iced_times.push(nanoseconds(decode));
        }
        let allocations = ALLOCATIONS.load(Relaxed) - before;
        let ours = median(our_times);
        let iced = median(iced_times);
        println!(
            "  live {:<5} {ours:6.1}   iced's decoding alone {iced:5.1}   ratio {:.1}   {allocations} allocations",
            live.to_string(),
            ours / iced
        );
        assert_eq!(allocations, 0);
    }
}
