//! The instructions that ask the core about itself (manual volume 1, section 2.2.10).

use super::domain::Domain;
use super::open::{Open, configuration_masks};
use super::processor::Processor;
use crate::isa::{Inst, cpucfg};

/// `rd` gets the word of the configuration whose number is in `rj`.
pub(super) fn cpucfg<P: Processor>(inst: Inst, processor: &mut P) {
    let constant = P::Value::constant;
    let wanted = processor.gpr(inst.rj());
    let mut word = constant(0);
    let mut mask = constant(0);
    for (number, open_bits) in configuration_masks() {
        let is_wanted = wanted.equals(&constant(number));
        word = is_wanted.select(&constant(cpucfg::word(processor.cpu(), number).into()), &word);
        mask = is_wanted.select(&constant(open_bits.into()), &mask);
    }
    let word = processor.choose(Open::Configuration, mask, word);
    processor.write(inst.rd(), word.sign_extend(32));
}

/// `rd` gets the stable counter from `lowest_bit` up, and `rj` the counter's ID.
pub(super) fn read_time<P: Processor>(
    inst: Inst,
    lowest_bit: u32,
    processor: &mut P,
) -> Result<(), P::Stop> {
    let counter = processor.read_counter(inst)?;
    let time = counter.time.shift_right(lowest_bit).extend(inst.opcode().result_type());
    processor.write(inst.rj(), counter.id);
    processor.write(inst.rd(), time);
    Ok(())
}
