//! The reader of ELF files and archives, as `dis`, `audit` and the simulator use it.

#![no_main]

use loongasm::isa::Cpu;
use loongasm::syntax::Syntax;
use loongasm::{check, sim};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for syntax in [Syntax::Gnu, Syntax::Go] {
        syntax.disassemble(file, None, Cpu::LA664, &mut std::io::sink()).expect("a sink takes all");
    }
    check::audit(file, check::Options::new());
    let Ok(image) = sim::Image::load(file) else { return };
    let entry = image.functions().next().and_then(|name| image.symbol(name));
    let mut machine = sim::Machine::new(image, Cpu::LA664).step_limit(200);
    if entry.is_some_and(|entry| machine.spawn(entry).is_ok()) {
        // Most such code faults.
        machine.run().ok();
    }
});
