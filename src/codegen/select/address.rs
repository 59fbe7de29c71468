//! Constants, and the addresses of globals.

use regalloc2::VReg;
use smallvec::SmallVec;

use super::Selector;
use super::insts::{In, Src};
use super::value::{Held, Known};
use crate::atomic::Extension;
use crate::codegen::mir::{Kind, Source};
use crate::ir::function::Def;
use crate::ir::module::TlsModel;
use crate::ir::{Global, Type, Value};
use crate::isa::{Gpr, Opcode};

/// How many are kept for reuse. Each holds a register until its last use.
const KEPT: usize = 6;

/// What has lately been made, at places that every path to the current one passes.
pub(super) type Recent = SmallVec<[(Source, VReg); KEPT]>;

/// A constant of type `ty` as a register holds it.
pub(super) fn extended_constant(ty: Type, bits: u128, wanted: Extension) -> i128 {
    let is_zero_extended = wanted == Extension::Zero || wanted == Extension::Any && ty == Type::I1;
    if is_zero_extended { bits as i128 } else { ty.signed(bits) }
}

impl Selector<'_, '_> {
    pub(super) fn made(&mut self, source: Source) -> Src {
        if source == Source::Constant(0) {
            return Src::Zero;
        }
        if let Some(&(_, vreg)) = self.recent.iter().find(|(known, _)| *known == source) {
            return Src::Reg(vreg);
        }
        let vreg = self.defining(Kind::Make(source));
        if self.recent.len() == KEPT {
            self.recent.remove(0);
        }
        self.recent.push((source, vreg));
        Src::Reg(vreg)
    }

    pub(super) fn constant(&mut self, value: i64) -> Src {
        self.made(Source::Constant(value))
    }

    /// How to make `value` in a general register from nothing, if that can be done.
    pub(super) fn source_of(&mut self, value: Value, extension: Extension) -> Option<Source> {
        let ty = self.function.ty(value);
        match self.function.def(value) {
            Def::Param(_) | Def::Result(_) => None,
            Def::Slot(slot, offset) => self.slot_offset(slot, offset, 0).map(Source::Slot),
            Def::Global(global, offset) => match self.near_addend(global, offset) {
                Some(addend) => Some(Source::Near(self.symbols.for_code(global), addend)),
                None if offset == 0 && !self.is_thread_local(global) => {
                    Some(Source::Far(self.symbols.for_code(global)))
                }
                None => None,
            },
            _ => {
                let bits =
                    self.function.constant(value).filter(|_| !ty.is_float() && ty.bits() <= 64)?;
                Some(Source::Constant(extended_constant(ty, bits, extension) as i64))
            }
        }
    }

    fn is_thread_local(&self, global: Global) -> bool {
        self.symbols.source.data(global).linkage.tls_model.is_some()
    }

    /// `offset`, if the linker can add it to a global that is near. A large one could carry the sum out
    /// of the reach that the symbol itself is within.
    pub(super) fn near_addend(&self, global: Global, offset: i64) -> Option<i32> {
        let is_near = self.symbols.source.data(global).is_near() && !self.is_thread_local(global);
        (is_near && (-0x10_0000..0x10_0000).contains(&offset)).then_some(offset as i32)
    }

    pub(super) fn global_address(&mut self, global: Global, offset: i64) -> Src {
        let symbol = self.symbols.for_code(global);
        let base = match (self.symbols.tls_model(global), self.near_addend(global, 0)) {
            (Some(TlsModel::LocalExec), _) => self.in_thread(Source::LocalExec(symbol)),
            (Some(TlsModel::InitialExec), _) => self.in_thread(Source::InitialExec(symbol)),
            (Some(TlsModel::GeneralDynamic), _) => {
                let index = Held::new(self.made(Source::GeneralDynamic(symbol)), Known::BOTH);
                self.call_helper("__tls_get_addr", &[(Type::PTR, index)], Some(Type::PTR)).low
            }
            (None, Some(_)) => self.made(Source::Near(symbol, 0)),
            (None, None) => self.made(Source::Far(symbol)),
        };
        self.displaced(base, offset)
    }

    fn in_thread(&mut self, offset: Source) -> Src {
        let offset = self.made(offset);
        self.op(Opcode::ADD_D, &[offset.into(), In::Fixed(Gpr::TP)])
    }
}
