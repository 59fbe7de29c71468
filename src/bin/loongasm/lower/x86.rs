//! `loongasm lower --target x86_64`.

use loongasm::atomic::{Atomic, Width};
use loongasm::x86::{self, Location, Lowering, Reg, Regs, Xmm};

use super::Heading;

/// The sequence, after comment lines that say which register is what.
pub fn lower(atomic: Atomic) -> Result<String, loongasm::Error> {
    let lowering = Lowering::new(atomic);
    let mut heading = Heading::new(atomic);
    let scratch = &[Reg::R10][..lowering.scratch_count()];
    let overwritten = scratch.iter().chain(lowering.fixed()).map(Reg::to_string);
    let float_scratch = atomic.is_float().then(|| xmm(2).to_string());
    let overwritten = Vec::from_iter(overwritten.chain(float_scratch)).join(", ");
    heading.note("scratch", if overwritten.is_empty() { "none" } else { &overwritten });
    let mut regs = Regs::new().scratch(scratch).float_scratch(xmm(2));
    if atomic.width().is_some() {
        regs = regs.address(heading.noted("address", Reg::RDI));
    }
    let mut place = |role, float, [low, high]: [Reg; 2]| -> Location {
        if atomic.is_float() {
            heading.noted(role, xmm(float)).into()
        } else if atomic.width() == Some(Width::W128) {
            heading.noted_pair(role, [low, high]).into()
        } else {
            heading.noted(role, low).into()
        }
    };
    if atomic.is_cmpxchg() {
        regs = regs.expected(place("expected", 0, [Reg::RAX, Reg::RDX]));
    }
    if atomic.takes_value() {
        regs = regs.value(place("value", 0, [Reg::RSI, Reg::R8]));
    }
    if atomic.has_result() {
        regs = regs.result(place("result", 1, [Reg::RAX, Reg::RDX]));
    }
    if atomic.is_cmpxchg() {
        regs = regs.success(heading.noted("success", Reg::R9));
    }
    let mut code = Vec::new();
    lowering.emit(&mut code, &regs)?;
    Ok(format!("{}{}", heading.0, x86::listing(&code)))
}

fn xmm(number: u8) -> Xmm {
    Xmm::new(number).expect("an operation has three floats")
}
