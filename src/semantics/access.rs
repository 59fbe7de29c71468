//! Loads, stores, atomic accesses and barriers (manual volume 1, sections 2.2.5 to 2.2.8).

use super::domain::{Binary, Domain};
use super::open::{above, boxed};
use super::processor::{Access, Exception, Processor, Update};
use crate::isa::{Addressing, AtomicOperation, Barrier, Feature, Gpr, Inst, MemoryKind, RegClass};

/// The address that `inst` accesses, given its general registers. A barrier or a prefetch has none.
#[inline]
pub(crate) fn address<V: Domain>(inst: Inst, gpr: impl Fn(Gpr) -> V) -> Option<V> {
    let base = || gpr(inst.rj());
    Some(match inst.opcode().addressing()? {
        Addressing::Offset => base().add(&V::constant(inst.value(2).cast_unsigned())),
        Addressing::Index => base().add(&gpr(inst.rk())),
        Addressing::Base | Addressing::AboveBound | Addressing::UpToBound => base(),
    })
}

/// Every access but AM*: plain ones to any register file, `ll` and `sc`.
#[inline]
pub(super) fn load_or_store<P: Processor>(inst: Inst, processor: &mut P) -> Result<(), P::Stop> {
    let access = checked_access(inst, processor)?;
    let bytes = access.effect.bytes();
    match access.effect.kind() {
        MemoryKind::Load => {
            let data = processor.load(&access)?;
            receive(inst, data, bytes, processor);
        }
        MemoryKind::Store => processor.store(&access, stored(inst, bytes, processor))?,
        MemoryKind::LoadLinked | MemoryKind::LoadLinkedAcquire => {
            barrier(inst.leading_barrier(), processor);
            let data = processor.load(&access)?;
            processor.reserve(&access);
            receive(inst, data, bytes, processor);
        }
        MemoryKind::StoreConditional | MemoryKind::StoreConditionalRelease => {
            let has_stored =
                processor.store_conditional(&access, stored(inst, bytes, processor))?;
            barrier(inst.trailing_barrier(), processor);
            processor.write(inst.rd(), has_stored);
        }
        kind => unreachable!("no row with the operation `access` is of the kind {kind:?}"),
    }
    Ok(())
}

/// An AM* instruction. Bits of `rk` and `rd` above its width count for nothing, and the old value
/// comes back sign-extended even from the unsigned forms.
pub(super) fn modify<P: Processor>(
    operation: AtomicOperation,
    inst: Inst,
    processor: &mut P,
) -> Result<(), P::Stop> {
    let access = checked_access(inst, processor)?;
    let ty = inst.opcode().source_type();
    let operand = processor.gpr(inst.rk()).extend(ty);
    let expected = match operation {
        AtomicOperation::Cas => Some(processor.gpr(inst.rd()).extend(ty)),
        _ => None,
    };
    let update = |old: &P::Value| {
        let old = old.extend(ty);
        let value = match operation {
            AtomicOperation::Swap | AtomicOperation::Cas => operand.clone(),
            AtomicOperation::Add => old.add(&operand),
            AtomicOperation::And => old.and(&operand),
            AtomicOperation::Or => old.or(&operand),
            AtomicOperation::Xor => old.xor(&operand),
            AtomicOperation::Max => old.is_less(&operand, ty).select(&operand, &old),
            AtomicOperation::Min => old.is_less(&operand, ty).select(&old, &operand),
        };
        let condition = expected.as_ref().map(|expected| old.equals(expected));
        Update { value: value.zero_extend(ty.bits()), condition }
    };
    barrier(inst.leading_barrier(), processor);
    let old = processor.modify(&access, update)?;
    barrier(inst.trailing_barrier(), processor);
    processor.write(inst.rd(), old.extend(inst.opcode().result_type()));
    Ok(())
}

#[inline]
pub(super) fn barrier(barrier: Option<Barrier>, processor: &mut impl Processor) {
    if let Some(barrier) = barrier {
        processor.barrier(barrier);
    }
}

/// The access of `inst`, unless its address is misaligned or out of its bound.
#[inline]
fn checked_access<P: Processor>(
    inst: Inst,
    processor: &mut P,
) -> Result<Access<P::Value>, P::Stop> {
    let opcode = inst.opcode();
    let effect = opcode.memory().expect("a row that accesses memory has an effect on it");
    let address = address(inst, |register| processor.gpr(register))
        .expect("a row that accesses memory has an address");

    let is_above_bound = || processor.gpr(inst.rk()).binary(Binary::LessUnsigned, &address);
    let is_out_of_bound = match opcode.addressing() {
        Some(Addressing::AboveBound) => Some(is_above_bound().is_zero()),
        Some(Addressing::UpToBound) => Some(is_above_bound()),
        _ => None,
    };
    // Atomic accesses and those with a bound must be aligned on every CPU (section 2.1.8).
    let may_be_misaligned =
        effect.kind().is_plain() && is_out_of_bound.is_none() && processor.cpu().has(Feature::Ual);
    if !may_be_misaligned {
        let is_aligned = address.masked(effect.bytes() as u64 - 1).is_zero();
        processor.raise_if(is_aligned.is_zero(), Exception::Misaligned(address.clone()))?;
    }
    if let Some(is_out_of_bound) = is_out_of_bound {
        processor.raise_if(is_out_of_bound, Exception::Trap)?;
    }
    Ok(Access { address, effect })
}

/// The register file that an access loads to or stores from.
#[inline]
fn data_class(inst: Inst) -> Option<RegClass> {
    inst.opcode().fields()[0].class()
}

/// Puts what `inst` has loaded into its register.
#[inline]
fn receive<P: Processor>(inst: Inst, [low, high]: [P::Value; 2], bytes: usize, processor: &mut P) {
    let ty = inst.opcode().result_type();
    match data_class(inst) {
        Some(RegClass::Gpr) => processor.write(inst.rd(), low.extend(ty)),
        Some(RegClass::Fpr) => processor.write_float(inst.vd(), boxed(&low, ty.bits()), ty.bits()),
        _ if bytes == 16 => processor.set_vr(inst.vd(), [low, high]),
        _ => {
            // `vldrepl`. The quotient has a 1 in each lane, so the product has the element in each.
            let ones = u64::MAX / !above(ty.bits());
            let lanes = low.mul(&P::Value::constant(ones));
            processor.set_vr(inst.vd(), [lanes.clone(), lanes]);
        }
    }
}

/// What `inst` stores.
#[inline]
fn stored<P: Processor>(inst: Inst, bytes: usize, processor: &P) -> [P::Value; 2] {
    let bits = inst.opcode().result_type().bits();
    let low = match data_class(inst) {
        // `sc.q`.
        Some(RegClass::Gpr) if bytes == 16 => {
            return [processor.gpr(inst.rd()), processor.gpr(inst.rk())];
        }
        Some(RegClass::Gpr) => processor.gpr(inst.rd()),
        Some(RegClass::Fpr) => processor.vr(inst.vd())[0].clone(),
        _ if bytes == 16 => return processor.vr(inst.vd()),
        _ => {
            // `vstelm`, whose last operand is the number of the lane.
            let lsb = inst.immediate() as u32 * bits;
            processor.vr(inst.vd())[lsb as usize / 64].shift_right(lsb % 64)
        }
    };
    [low.zero_extend(bits), P::Value::constant(0)]
}
