//! The time from `ir::Builder` to callable code, for a function of 20 instructions.
//!
//! Off LoongArch the arena is the simulator's, which links and copies in the same way but has no caches to flush and
//! no unwinder to tell.

#![allow(unsafe_code, reason = "it calls and frees generated code")]

use std::time::Instant;

use loongasm::Error;
use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
use loongasm::codegen::{self, Options};
use loongasm::ir::{BinOp, Builder, Module, Signature, Type};
use loongasm::isa::Cpu;
use loongasm::jit::{Arena, Block};
use loongasm::module::Binding;

const ROUNDS: usize = 20_000;

/// Counts its call at the first argument, and mixes the old count into the second with 18 operations.
fn source() -> Result<Module, Error> {
    let mut builder =
        Builder::new(Signature::new().param(Type::PTR).param(Type::I64).result(Type::I64));
    let &[counter, mut hash] = builder.params(builder.entry()) else { unreachable!("it has two") };
    let one = builder.constant(Type::I64, 1);
    let count =
        builder.atomic(Atomic::rmw(RmwOp::Add, Width::W64, Ordering::SeqCst)?, &[counter, one])[0];
    for shift in 1..=6 {
        let shift = builder.constant(Type::I64, shift);
        let shifted = builder.binary(BinOp::LShr, hash, shift);
        let mixed = builder.binary(BinOp::Xor, hash, shifted);
        hash = builder.binary(BinOp::Add, mixed, count);
    }
    builder.ret(&[hash]);
    let mut module = Module::new();
    let global = module.global("mix");
    module.define_function(global, Binding::Global, builder)?;
    Ok(module)
}

/// The block, and the microseconds of building, of compiling and of placing it.
fn make(arena: &Arena, options: Options) -> Result<(Block, [f64; 3]), Error> {
    let start = Instant::now();
    let source = source()?;
    let built = Instant::now();
    let module = codegen::compile(&source, options)?;
    let compiled = Instant::now();
    let block = arena.add_module(&module, |_| None)?;
    let times = [built - start, compiled - built, compiled.elapsed()];
    Ok((block, times.map(|time| time.as_secs_f64() * 1e6)))
}

fn main() -> Result<(), Error> {
    let arena = Arena::new(1 << 20).or_else(|_| Arena::simulated(1 << 20, Cpu::LA464))?;
    println!("builder: a function of 20 instructions, median of {ROUNDS} rounds, in microseconds");
    for (level, is_quick) in [("-O0", true), ("default", false)] {
        let mut samples = Vec::new();
        for _ in 0..ROUNDS {
            let (block, times) = make(&arena, Options::new().cpu(arena.cpu()).quick(is_quick))?;
            let mut counter = 7_u64;
            // SAFETY: The function has this signature, and is not called again.
            let hash: u64 = unsafe {
                let hash = arena.call(block.address(), (&raw mut counter, 1000_u64))?;
                arena.free(block)?;
                hash
            };
            assert_eq!(
                (counter, hash),
                (8, (1..=6).fold(1000, |hash, shift| (hash ^ hash >> shift) + 7))
            );
            samples.push(times);
        }
        samples.sort_by(|a, b| a.iter().sum::<f64>().total_cmp(&b.iter().sum()));
        let [build, compile, place] = samples[ROUNDS / 2];
        let total = build + compile + place;
        println!(
            "  {level:<10}{total:6.1}: {build:.1} to build, {compile:.1} to compile, {place:.1} to link and place"
        );
    }
    Ok(())
}
