//! The simulator, and `loongasm run`.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod cases;
mod command;
mod faults;
mod loader;
mod qemu;
mod threads;

use loongasm::isa::{Cpu, Gpr};
use loongasm::sim::{Image, Machine};
use loongasm::syntax::{Options, Syntax};

fn assemble(source: &str) -> Vec<u8> {
    let options = Options::new().cpu(Cpu::LA664);
    Syntax::Gnu.assemble("test.s", source.as_bytes(), &options).unwrap().object().into()
}

/// A machine for assembly text, and the address of its label `f`.
fn machine(source: &str, cpu: Cpu) -> (Machine, u64) {
    let image = Image::load(&assemble(source)).unwrap();
    let entry = image.symbol("f").unwrap();
    (Machine::new(image, cpu), entry)
}

/// Calls a function of an ELF file with one argument.
fn call(file: &[u8], name: &str, argument: u64) -> Result<u64, loongasm::Error> {
    let image = Image::load(file)?;
    let entry = image.symbol(name).unwrap_or(0);
    let mut machine = Machine::new(image, Cpu::LA664).step_limit(100_000);
    machine.spawn(entry)?.set_gpr(Gpr::A0, argument);
    machine.run().map(|()| machine.threads()[0].gpr(Gpr::A0))
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
