//! Changes to code that other threads may be running.

use core::ops::Range;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use super::{Arena, Block};
use crate::emit::{Label, LiteralSite, Site};
use crate::error::{Result, error};
use crate::isa::{Gpr, Inst, Opcode, Operand};

/// Each patch is one aligned store, so another thread finds the old contents or the new, and never a mixture.
/// It may go on running an old instruction until its next `ibar`, with which [`call`](Self::call) starts.
impl Arena {
    /// Replaces the first instruction of `site`.
    ///
    /// # Safety
    ///
    /// It must be sound for the calls that are under way to run the new instruction.
    pub unsafe fn patch(&self, block: &Block, site: Site, inst: Inst) -> Result<()> {
        inst.validate().and(inst.opcode().require(self.cpu))?;
        let address = self.site(block, site.label())?.start;
        self.word_at(address).store(inst.word(), Ordering::SeqCst);
        self.memory.publish(address..address + 4)
    }

    /// Makes the branch or call that `site` starts with go to `target`. A `jirl $ra` there becomes a `bl`,
    /// and any other instruction a `b`. A site with a call that takes more than that one word is refused.
    ///
    /// If that cannot reach, it fails with [`Limit`](crate::ErrorKind::Limit), and nothing changes.
    ///
    /// # Safety
    ///
    /// It must be sound for the calls that are under way to go there.
    pub unsafe fn patch_jump(&self, block: &Block, site: Site, target: u64) -> Result<()> {
        let Range { start: address, end } = self.site(block, site.label())?;
        if !target.is_multiple_of(4) {
            return Err(error!(
                Operand,
                "no instruction is at {target:#x}, which is no multiple of 4"
            ));
        }
        let inst_at = |address| Inst::decode(self.word_at(address).load(Ordering::SeqCst));
        let old = inst_at(address);
        let branch =
            old.filter(|old| old.target_offset().is_some() && old.opcode().transfer().is_some());
        let has_call =
            || (address..end).step_by(4).filter_map(inst_at).any(|inst| inst.link().is_some());
        let opcode = if let Some(branch) = branch {
            branch.opcode()
        } else if old.is_some_and(|old| old.link() == Some(Gpr::RA)) {
            Opcode::BL
        } else if has_call() {
            return Err(error!(
                Unsupported,
                "one store cannot redirect the call in the site at {address:#x}"
            )
            .with_help("call with `call_near_address`, or through `patchable_literal`"));
        } else {
            Opcode::B
        };
        // A branch keeps its registers, and the offset is the last operand.
        let count = opcode.fields().len();
        let mut operands = [Operand::Imm(target.wrapping_sub(address) as i64); 3];
        for (operand, register) in
            operands[..count - 1].iter_mut().zip(branch.into_iter().flat_map(Inst::operands))
        {
            *operand = register;
        }
        let inst = Inst::new(opcode, &operands[..count]).map_err(|cause| {
            error!(Limit, "the site at {address:#x} cannot reach {target:#x}: {cause}")
                .with_help("a jump through `patchable_literal` reaches any address")
        })?;
        // SAFETY: The caller vouches for it.
        unsafe { self.patch(block, site, inst) }
    }

    /// Replaces the literal of `site`.
    ///
    /// # Safety
    ///
    /// It must be sound for the calls that are under way to load the new value.
    pub unsafe fn patch_literal(&self, block: &Block, site: LiteralSite, value: u64) -> Result<()> {
        let address = self.site(block, site.label())?.start;
        // SAFETY: The literal is aligned, is in a live block, and is only accessed atomically.
        let literal = unsafe { AtomicU64::from_ptr(self.memory.writable(address).cast()) };
        // A load reads it, so the instruction cache has no part in this.
        literal.store(value, Ordering::SeqCst);
        Ok(())
    }

    fn site(&self, block: &Block, label: Label) -> Result<Range<u64>> {
        self.check_changeable(block)?;
        block.site(label)
    }

    /// `address` is from [`site`](Self::site).
    fn word_at(&self, address: u64) -> &AtomicU32 {
        // SAFETY: The word is aligned, is in a live block, and is only accessed atomically.
        unsafe { AtomicU32::from_ptr(self.memory.writable(address).cast()) }
    }
}
