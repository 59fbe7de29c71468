//! Loads, stores and atomic accesses.

use super::vector::Lanes;
use super::{Bus, Core, Fault, float, rd, rj, rk, signed, trap_unless, unsigned};
use crate::isa::{Cpu, Feature, Inst, MemoryEffect, MemoryKind, Opcode as Op, RegClass};

/// How an address must compare with the bound in `rk`.
enum Bound {
    Above,
    AtMost,
}

impl Core {
    /// The address that `inst` would access now. Barriers and prefetches access none.
    #[inline]
    pub(crate) fn address_of(&self, inst: Inst) -> Option<u64> {
        let effect = inst.opcode().memory().filter(|effect| effect.bytes() != 0)?;
        let is_plain = matches!(effect.kind(), MemoryKind::Load | MemoryKind::Store);
        let offset = match inst.opcode().fields().get(2) {
            Some(field) if field.class().is_none() => field.value(inst.word()) as u64,
            _ if is_plain && bound(inst.opcode()).is_none() => self.gpr[rk(inst)],
            _ => 0,
        };
        Some(self.gpr[rj(inst)].wrapping_add(offset))
    }

    #[inline]
    pub(super) fn access(
        &mut self,
        inst: Inst,
        effect: MemoryEffect,
        bus: &mut impl Bus,
    ) -> Result<(), Fault> {
        let Some(address) = self.address_of(inst) else { return Ok(()) };
        let bytes = effect.bytes();
        if !is_simulated(inst.opcode()) {
            return Err(Fault::Unsimulated(inst.opcode()));
        }
        self.check_address(inst, effect, address)?;
        match effect.kind() {
            MemoryKind::Load => self.receive(inst, bus.load(address, bytes)?, bytes),
            MemoryKind::Store => bus.store(address, bytes, self.stored(inst, bytes))?,
            MemoryKind::LoadLinked | MemoryKind::LoadLinkedAcquire => {
                self.receive(inst, bus.load(address, bytes)?, bytes);
                self.linked = Some((address, bytes));
                bus.reserve(address);
            }
            MemoryKind::StoreConditional | MemoryKind::StoreConditionalRelease => {
                self.store_conditional(inst, address, bytes, bus)?;
            }
            MemoryKind::Rmw | MemoryKind::RmwDb => self.modify(inst, address, bytes, bus)?,
            MemoryKind::Prefetch | MemoryKind::DataBarrier | MemoryKind::InstructionBarrier => {}
        }
        Ok(())
    }

    #[inline]
    fn check_address(&self, inst: Inst, effect: MemoryEffect, address: u64) -> Result<(), Fault> {
        let bound = bound(inst.opcode());
        let is_plain = matches!(effect.kind(), MemoryKind::Load | MemoryKind::Store);
        let may_be_misaligned = is_plain && bound.is_none() && self.cpu.has(Feature::Ual);
        if !may_be_misaligned && address & (effect.bytes() as u64 - 1) != 0 {
            return Err(Fault::Misaligned(address));
        }
        match bound {
            Some(Bound::Above) => trap_unless(address > self.gpr[rk(inst)]),
            Some(Bound::AtMost) => trap_unless(address <= self.gpr[rk(inst)]),
            None => Ok(()),
        }
    }

    /// Puts what `inst` has loaded into its register.
    #[inline]
    fn receive(&mut self, inst: Inst, value: u128, bytes: usize) {
        let opcode = inst.opcode();
        let low = value as u64;
        let bits = 8 * bytes as u32;
        match opcode.fields()[0].class() {
            Some(RegClass::Gpr) if is_unsigned_load(opcode) => self.set_gpr(rd(inst), low),
            Some(RegClass::Gpr) => self.set_gpr(rd(inst), signed(low, bits) as u64),
            Some(RegClass::Fpr) => self.set_fpr(rd(inst), float::boxed(low, bits)),
            _ if bytes == 16 => self.vr[rd(inst)] = value,
            _ => self.vr[rd(inst)] = Lanes::new(bits).splat(low),
        }
    }

    /// What `inst` stores.
    #[inline]
    fn stored(&self, inst: Inst, bytes: usize) -> u128 {
        let gpr = self.gpr[rd(inst)];
        let vr = self.vr[rd(inst)];
        let bits = 8 * bytes as u32;
        match inst.opcode().fields()[0].class() {
            Some(RegClass::Gpr) if bytes == 16 => {
                u128::from(self.gpr[rk(inst)]) << 64 | u128::from(gpr)
            }
            Some(RegClass::Gpr) => unsigned(gpr, bits).into(),
            Some(RegClass::Fpr) => unsigned(vr as u64, bits).into(),
            _ if bytes == 16 => vr,
            _ => Lanes::new(bits).get(vr, inst.value(3) as u32).into(),
        }
    }

    fn store_conditional(
        &mut self,
        inst: Inst,
        address: u64,
        bytes: usize,
        bus: &mut impl Bus,
    ) -> Result<(), Fault> {
        bus.check_writable(address, bytes)?;
        // There is no `ll.q`: `sc.q` pairs with `ll.d`.
        if self.linked.is_some_and(|linked| linked != (address, bytes.min(8))) {
            return Err(Fault::UnpairedSc);
        }
        if bus.take_reservation() && self.linked.is_some() {
            bus.store(address, bytes, self.stored(inst, bytes))?;
            self.set_gpr(rd(inst), 1);
        } else {
            self.set_gpr(rd(inst), 0);
        }
        self.linked = None;
        Ok(())
    }

    fn modify(
        &mut self,
        inst: Inst,
        address: u64,
        bytes: usize,
        bus: &mut impl Bus,
    ) -> Result<(), Fault> {
        let bits = 8 * bytes as u32;
        bus.check_writable(address, bytes)?;
        let old = signed(bus.load(address, bytes)? as u64, bits);
        let [expected, operand] = [rd(inst), rk(inst)].map(|number| signed(self.gpr[number], bits));
        if let Some(new) = modified(inst.opcode(), old, operand, expected) {
            bus.store(address, bytes, unsigned(new as u64, bits).into())?;
        }
        self.set_gpr(rd(inst), old as u64);
        Ok(())
    }
}

/// What an AM* instruction stores, if anything. Sign extension keeps the unsigned order too.
#[rustfmt::skip]
fn modified(opcode: Op, old: i64, operand: i64, expected: i64) -> Option<i64> {
    Some(match opcode {
        Op::AMSWAP_B | Op::AMSWAP_H | Op::AMSWAP_W | Op::AMSWAP_D
        | Op::AMSWAP_DB_B | Op::AMSWAP_DB_H | Op::AMSWAP_DB_W | Op::AMSWAP_DB_D => operand,
        Op::AMADD_B | Op::AMADD_H | Op::AMADD_W | Op::AMADD_D
        | Op::AMADD_DB_B | Op::AMADD_DB_H | Op::AMADD_DB_W | Op::AMADD_DB_D => {
            old.wrapping_add(operand)
        }
        Op::AMCAS_B | Op::AMCAS_H | Op::AMCAS_W | Op::AMCAS_D
        | Op::AMCAS_DB_B | Op::AMCAS_DB_H | Op::AMCAS_DB_W | Op::AMCAS_DB_D => {
            return (old == expected).then_some(operand);
        }
        Op::AMAND_W | Op::AMAND_D | Op::AMAND_DB_W | Op::AMAND_DB_D => old & operand,
        Op::AMOR_W | Op::AMOR_D | Op::AMOR_DB_W | Op::AMOR_DB_D => old | operand,
        Op::AMXOR_W | Op::AMXOR_D | Op::AMXOR_DB_W | Op::AMXOR_DB_D => old ^ operand,
        Op::AMMAX_W | Op::AMMAX_D | Op::AMMAX_DB_W | Op::AMMAX_DB_D => old.max(operand),
        Op::AMMIN_W | Op::AMMIN_D | Op::AMMIN_DB_W | Op::AMMIN_DB_D => old.min(operand),
        Op::AMMAX_WU | Op::AMMAX_DU | Op::AMMAX_DB_WU | Op::AMMAX_DB_DU => {
            (old as u64).max(operand as u64) as i64
        }
        Op::AMMIN_WU | Op::AMMIN_DU | Op::AMMIN_DB_WU | Op::AMMIN_DB_DU => {
            (old as u64).min(operand as u64) as i64
        }
        _ => unreachable!("`{opcode}` is no AM* instruction"),
    })
}

/// Leaves out the page-table walks, the partial accesses of LBT, and LASX.
#[inline]
fn is_simulated(opcode: Op) -> bool {
    const SIMULATED: Cpu = Cpu::LA664.without(Feature::Lasx).without(Feature::Lbt);
    opcode.require(SIMULATED).is_ok() && !matches!(opcode, Op::LDDIR | Op::LDPTE)
}

#[inline]
fn is_unsigned_load(opcode: Op) -> bool {
    matches!(opcode, Op::LD_BU | Op::LD_HU | Op::LD_WU | Op::LDX_BU | Op::LDX_HU | Op::LDX_WU)
}

#[inline]
#[rustfmt::skip]
fn bound(opcode: Op) -> Option<Bound> {
    match opcode {
        Op::LDGT_B | Op::LDGT_H | Op::LDGT_W | Op::LDGT_D | Op::FLDGT_S | Op::FLDGT_D
        | Op::STGT_B | Op::STGT_H | Op::STGT_W | Op::STGT_D | Op::FSTGT_S | Op::FSTGT_D => {
            Some(Bound::Above)
        }
        Op::LDLE_B | Op::LDLE_H | Op::LDLE_W | Op::LDLE_D | Op::FLDLE_S | Op::FLDLE_D
        | Op::STLE_B | Op::STLE_H | Op::STLE_W | Op::STLE_D | Op::FSTLE_S | Op::FSTLE_D => {
            Some(Bound::AtMost)
        }
        _ => None,
    }
}
