//! The sequences for an address on LA32, made from those of LA64.

use super::Parser;
use crate::error::Result;
use crate::isa::{Feature, Inst, Opcode};
use crate::module::RelocKind as R;
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::Value;

/// LA32R has no `pcalau12i`. A row has the relocation of a `pcalau12i`, that of the `pcaddu12i` which
/// replaces it, and that of the instruction after it.
const PC_ADDED: [(R, R, R); 6] = [
    (R::PCALA_HI20, R::PCADD_HI20, R::PCADD_LO12),
    (R::GOT_PC_HI20, R::GOT_PCADD_HI20, R::GOT_PCADD_LO12),
    (R::TLS_IE_PC_HI20, R::TLS_IE_PCADD_HI20, R::TLS_IE_PCADD_LO12),
    (R::TLS_LD_PC_HI20, R::TLS_LD_PCADD_HI20, R::TLS_LD_PCADD_LO12),
    (R::TLS_GD_PC_HI20, R::TLS_GD_PCADD_HI20, R::TLS_GD_PCADD_LO12),
    (R::TLS_DESC_PC_HI20, R::TLS_DESC_PCADD_HI20, R::TLS_DESC_PCADD_LO12),
];

/// The relocations that fill in the upper half of an absolute address.
const UPPER_HALF: [R; 8] = [
    R::ABS64_LO20,
    R::ABS64_HI12,
    R::GOT64_LO20,
    R::GOT64_HI12,
    R::TLS_IE64_LO20,
    R::TLS_IE64_HI12,
    R::TLS_DESC64_LO20,
    R::TLS_DESC64_HI12,
];

impl Parser<'_> {
    /// An instruction that has no twin on LA32 stays, and is refused.
    pub(super) fn expand_for_la32(
        &mut self,
        mut steps: impl Iterator<Item = (Inst, Option<R>)>,
        target: Value,
        place: Place,
    ) -> Result<()> {
        while let Some((inst, relocation)) = steps.next() {
            if relocation.is_some_and(|kind| UPPER_HALF.contains(&kind)) {
                continue;
            }
            let pair = PC_ADDED.into_iter().find(|&(page, ..)| Some(page) == relocation);
            match pair {
                Some((_, high, low)) if !self.cpu.has(Feature::La32s) => {
                    let anchor = Value::symbol(self.builder.here(place));
                    self.emit_relocated(
                        with_opcode(inst, Opcode::PCADDU12I),
                        Some(high),
                        target,
                        place,
                    )?;
                    let (next, _) = steps.next().expect("the offset follows its page");
                    self.emit_relocated(on_words(next), Some(low), anchor, place)?;
                }
                _ => self.emit_relocated(on_words(inst), relocation, target, place)?,
            }
        }
        Ok(())
    }
}

fn on_words(inst: Inst) -> Inst {
    match inst.opcode() {
        Opcode::ADDI_D => with_opcode(inst, Opcode::ADDI_W),
        Opcode::LD_D => with_opcode(inst, Opcode::LD_W),
        _ => inst,
    }
}

fn with_opcode(inst: Inst, opcode: Opcode) -> Inst {
    let operands = smallvec::SmallVec::<[_; 4]>::from_iter(inst.operands());
    Inst::new(opcode, &operands).expect("the two have the same fields")
}
