//! Constants, and the addresses of globals.

use regalloc2::VReg;
use smallvec::SmallVec;

use super::Selector;
use super::insts::{In, Src};
use super::value::{Known, ValueRegs, extended_constant};
use crate::atomic::Extension;
use crate::codegen::mir::{InstKind, Remat};
use crate::ir::function::Def;
use crate::ir::module::TlsModel;
use crate::ir::{Global, Type, Value};
use crate::isa::{Gpr, Opcode};

/// How many constants and addresses are kept for reuse. Each holds a register until its last use.
const KEPT: usize = 6;

/// What has lately been made, at places that every path to the current one passes.
pub(super) type Recent = SmallVec<[(Remat, VReg); KEPT]>;

impl Selector<'_, '_> {
    /// A register that holds `remat`: a recent one, or else a new one.
    pub(super) fn materialize(&mut self, remat: Remat) -> Src {
        if remat == Remat::Constant(0) {
            return Src::Zero;
        }
        if let Some(&(_, vreg)) = self.recent.iter().find(|(known, _)| *known == remat) {
            return Src::Reg(vreg);
        }
        let vreg = self.defining(InstKind::Make(remat));
        if self.recent.len() == KEPT {
            self.recent.remove(0);
        }
        self.recent.push((remat, vreg));
        Src::Reg(vreg)
    }

    pub(super) fn constant(&mut self, value: i64) -> Src {
        self.materialize(Remat::Constant(value))
    }

    /// How to make `value` in a general register from nothing, if that can be done.
    pub(super) fn remat_of(&mut self, value: Value, extension: Extension) -> Option<Remat> {
        let ty = self.function.ty(value);
        match self.function.def(value) {
            Def::Param(_) | Def::Result(_) => None,
            _ if ty.is_vector() => None,
            Def::Slot(slot, offset) => self.slot_offset(slot, offset, 0).map(Remat::Slot),
            Def::Global(global, offset) => match self.near_addend(global, offset) {
                Some(addend) => Some(Remat::Near(self.references.global(global), addend)),
                None if offset == 0 && !self.is_thread_local(global) => {
                    Some(Remat::Far(self.references.global(global)))
                }
                None => None,
            },
            _ if ty.is_float() || ty.bits() > 64 => None,
            _ => {
                let bits = self.function.constant(value)?;
                Some(Remat::Constant(extended_constant(ty, bits, extension) as i64))
            }
        }
    }

    fn is_thread_local(&self, global: Global) -> bool {
        self.source.data(global).linkage.tls_model.is_some()
    }

    /// `offset`, if the linker can add it to a global that is near. A large one could carry the sum out
    /// of the reach that the symbol itself is within.
    pub(super) fn near_addend(&self, global: Global, offset: i64) -> Option<i32> {
        let is_near = self.source.data(global).is_near() && !self.is_thread_local(global);
        (is_near && (-0x10_0000..0x10_0000).contains(&offset)).then_some(offset as i32)
    }

    pub(super) fn global_address(&mut self, global: Global, offset: i64) -> Src {
        let symbol = self.references.global(global);
        let base = match (self.source.tls_model(global), self.near_addend(global, 0)) {
            (Some(TlsModel::LocalExec), _) => self.in_thread(Remat::LocalExec(symbol)),
            (Some(TlsModel::InitialExec), _) => self.in_thread(Remat::InitialExec(symbol)),
            (Some(TlsModel::GeneralDynamic), _) => {
                let index =
                    ValueRegs::new(self.materialize(Remat::GeneralDynamic(symbol)), Known::BOTH);
                self.call_helper("__tls_get_addr", &[(Type::PTR, index)], Some(Type::PTR)).low
            }
            (None, Some(_)) => self.materialize(Remat::Near(symbol, 0)),
            (None, None) => self.materialize(Remat::Far(symbol)),
        };
        self.displaced(base, offset)
    }

    /// The address of a thread-local variable, from its offset.
    fn in_thread(&mut self, offset: Remat) -> Src {
        let offset = self.materialize(offset);
        self.op(Opcode::ADD_D, &[offset.into(), In::Fixed(Gpr::TP)])
    }
}
