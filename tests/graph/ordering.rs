//! The checker's rules of ordering, on what a function does in the simulator.

use std::ops::ControlFlow;

use loongasm::check::Trace;
use loongasm::isa::{Cpu, Gpr};
use loongasm::sim::{Image, Machine, Protection};

/// Variables are this far apart, from an address of the simulator's choice.
pub const STRIDE: u64 = 16;

/// The accesses to variables, in order, each with the number of its variable.
pub struct Run {
    pub trace: Trace,
    pub accesses: Vec<(usize, usize)>,
}

/// `arguments` is given the address of the first variable. Every byte of the variables is `fill`.
pub fn run(code: &[u32], cpu: Cpu, fill: u8, arguments: impl FnOnce(u64) -> Vec<u64>) -> Run {
    let bytes = Vec::from_iter(code.iter().flat_map(|word| word.to_le_bytes()));
    let mut machine = Machine::new(Image::raw(&bytes), cpu);
    let memory = machine.allocate(&[fill; 64 * STRIDE as usize], Protection::Writable).unwrap();
    let thread = machine.spawn(Image::RAW_START).unwrap();
    arguments(memory)
        .into_iter()
        .zip(4..)
        .for_each(|(value, n)| _ = thread.set_gpr(Gpr::new(n).unwrap(), value));
    let mut run = Run { trace: Trace::new(), accesses: Vec::new() };
    let outcome = machine.trace(|step| {
        let access = run.trace.record(step);
        let variable = step
            .access()
            .map(|address| address.wrapping_sub(memory) / STRIDE)
            .filter(|&variable| variable < 64);
        run.accesses
            .extend(access.zip(variable).map(|(access, variable)| (access, variable as usize)));
        ControlFlow::Continue(())
    });
    outcome.map(|()| run).unwrap()
}

impl Run {
    /// The access in which the one operation on a variable takes effect: its last.
    pub fn effect_on(&self, variable: usize) -> usize {
        self.accesses.iter().rfind(|access| access.1 == variable).unwrap().0
    }
}
