//! Calls compiled functions in the simulator.

use loongasm::isa::{Cpu, Gpr};
use loongasm::sim::{Image, Machine};

/// A function that takes up to two integers, and returns one.
pub fn callable(object: &[u8], name: &str) -> impl FnMut(u64, u64) -> u64 + use<> {
    let image = Image::load(object).unwrap();
    let entry = image.symbol(name).unwrap();
    let mut machine = Machine::new(image, Cpu::LA664).step_limit(u64::MAX);
    machine.spawn(entry).unwrap();
    let exit = machine.threads()[0].gpr(Gpr::RA);
    move |a, b| {
        machine.threads_mut()[0]
            .jump_to(entry)
            .end_at(exit)
            .set_gpr(Gpr::A0, a)
            .set_gpr(Gpr::A1, b);
        machine.run().unwrap();
        machine.threads()[0].gpr(Gpr::A0)
    }
}
