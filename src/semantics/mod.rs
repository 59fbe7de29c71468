//! What each integer, branch and atomic instruction does, written once.
//!
//! The definitions compute in a [`Domain`] of values, and never look at a value: they branch only on
//! the instruction and the CPU. So the same text runs on numbers, on numbers that remember which loads
//! they came from, on partial knowledge and on formulas. Whatever needs a decision goes to the caller.
//!
//! | to | implement | and call |
//! |---|---|---|
//! | run instructions, and see their accesses and barriers as events | [`Domain`], [`Processor`] | [`execute`] |
//! | learn what one instruction makes of registers that are partly known | [`partial::Partial`] | [`partial::result`], [`partial::is_taken`], [`address`] |
//!
//! An instruction's row names its operation and its types. `integer`, `control`, `access` and `system`
//! define the operations, `open` lists the results that the manual leaves open, and `order` says what
//! stays in order. Float and vector arithmetic is the simulator's own, but their loads and stores are here.

mod access;
mod control;
mod domain;
mod integer;
mod open;
pub(crate) mod order;
pub(crate) mod partial;
mod processor;
mod system;
#[cfg(test)]
mod tests;

pub(crate) use access::address;
pub(crate) use control::Next;
pub(crate) use domain::{Binary, Domain, Unary};
pub(crate) use open::{Open, boxed, estimate_mask};
pub(crate) use processor::{Access, Counter, Exception, Processor, Registers, Update};

use crate::isa::{Feature, Inst, Operation};

/// Does what `inst` does at the processor's `pc`, and says where control goes. It leaves `pc` itself to
/// the caller. Nothing has been written to a register when it fails.
#[inline]
pub(crate) fn execute<P: Processor>(
    inst: Inst,
    processor: &mut P,
) -> Result<Next<P::Value>, P::Stop> {
    admit(inst, processor)?;
    match inst.opcode().operation() {
        Some(Operation::Integer(operation)) => {
            let result = integer::result(operation, inst, processor);
            processor.write(inst.rd(), result);
        }
        Some(Operation::Transfer) => return Ok(control::transfer(inst, processor)),
        Some(Operation::Access) => access::load_or_store(inst, processor)?,
        Some(Operation::Atomic(operation)) => access::modify(operation, inst, processor)?,
        Some(Operation::Dbar) => access::barrier(inst.leading_barrier(), processor),
        // Neither changes a register, nor the order of loads and stores.
        Some(Operation::Ibar | Operation::Prefetch) => {}
        Some(Operation::Break) => return Err(processor.raise(Exception::Trap)),
        Some(Operation::Assert) => control::assert(inst, processor)?,
        Some(Operation::Cpucfg) => system::cpucfg(inst, processor),
        Some(Operation::Rdtime) => system::read_time(inst, 0, processor)?,
        Some(Operation::Rdtimeh) => system::read_time(inst, 32, processor)?,
        Some(
            Operation::Float(_)
            | Operation::Lane(_)
            | Operation::Narrow(_)
            | Operation::Vector(_)
            | Operation::Across(_),
        )
        | None => processor.execute_other(inst)?,
    }
    Ok(Next::Following)
}

/// Raises the exceptions that follow from the word and the CPU alone.
#[inline]
fn admit<P: Processor>(inst: Inst, processor: &mut P) -> Result<(), P::Stop> {
    let opcode = inst.opcode();
    // The definitions are those of LA64, so a CPU of LA32 runs nothing.
    let needed = opcode.feature_set() | Feature::La64.bit();
    if let Some(feature) = processor.cpu().first_missing(needed) {
        return Err(processor.raise(Exception::MissingFeature(feature)));
    }
    if opcode.rule().is_some() {
        // `ud` is an AM* instruction whose registers overlap on purpose.
        if inst.is_trap() {
            return Err(processor.raise(Exception::Trap));
        }
        if inst.validate().is_err() {
            return Err(processor.raise(Exception::ForbiddenOperands));
        }
    }
    Ok(())
}
