//! The input steers the tests' generator of IR. Our code must do what the interpreter says.

#![no_main]

#[path = "../../tests/compile/differential.rs"]
mod differential;
#[allow(dead_code, reason = "only programs that need no C are made")]
#[path = "../../tests/compile/generator/mod.rs"]
mod generator;
#[path = "../../tests/common/rng.rs"]
mod support;

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8])| {
    let seed = input.0.into();
    let tape = input.1;
    let ir = generator::Program::bare(seed, tape);
    match differential::first_difference(seed, &ir) {
        Ok(None) => {}
        Ok(Some(difference)) => panic!("{ir}\n{difference}"),
        Err(error) => panic!("{ir}\n{error}"),
    }
});
