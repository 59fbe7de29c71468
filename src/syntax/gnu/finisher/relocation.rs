//! Makes relocations, and chooses the symbol that each names.
//!
//! An address is usually as good as any symbol that has it. But a slot of the GOT belongs to one symbol,
//! and another object may replace a symbol that is not local. In those cases the relocation names the
//! symbol that the text names, even if that only stands for a number or for another symbol.

use super::{Finisher, Location};
use crate::error::{Result, error};
use crate::module::{Place, RelocKind, Relocation, SectionFlags, SymbolId, SymbolKind};
use crate::syntax::gnu::Purpose;
use crate::syntax::gnu::builder::Fixup;
use crate::syntax::gnu::builder::symbols::{Address, Linear};
use crate::syntax::gnu::diagnostics::at;
use crate::syntax::gnu::expression::Value;
use crate::text;

/// The low part of a `pcaddu12i` pair names the label of the high part, and not the variable.
fn is_thread_local(kind: RelocKind) -> bool {
    kind.short_name().starts_with("TLS_") && !kind.short_name().ends_with("PCADD_LO12")
}

/// Whether the linker looks up something of the symbol's own, rather than taking its address.
fn needs_symbol(kind: RelocKind) -> bool {
    kind.short_name().starts_with("GOT") || is_thread_local(kind)
}

impl Finisher<'_> {
    /// Relocates against the expression of `fixup`, which comes to `target`.
    pub(super) fn relocate_as_written(
        &mut self,
        location: Location,
        kind: RelocKind,
        fixup: &Fixup,
        target: Linear,
    ) -> Result<()> {
        let target = self.with_written_symbol(kind, fixup.value, target)?;
        if target.plus.is_none() && needs_symbol(kind) {
            return Err(error!(Operand, "{kind} needs a symbol, not a number"));
        }
        if target.number != 0 && [RelocKind::GOT_PC_HI20, RelocKind::GOT_HI20].contains(&kind) {
            let warning =
                error!(Operand, "a slot of the GOT holds a symbol's address, with no offset")
                    .with_help("load the address, and then add the offset");
            self.diagnostics.warn(at(warning, fixup.place));
        }
        self.relocate(location, kind, target)
    }

    /// `target`, which is what `value` comes to, in terms of the symbol that the relocation must name.
    fn with_written_symbol(&self, kind: RelocKind, value: Value, target: Linear) -> Result<Linear> {
        let Some(sym) = self.object.leading_equate(value) else { return Ok(target) };
        if self.object.symbols[sym].is_local() && !needs_symbol(kind) {
            return Ok(target);
        }
        let own = self.object.evaluate(Value::symbol(sym))?;
        let can_be_exported = own.known().is_some() || own.anchor().is_some();
        let base = |linear: Linear| linear.plus.map(|plus| plus.sym);
        if !can_be_exported || base(own) != base(target) {
            return Ok(target);
        }
        Ok(Linear {
            plus: Some(Address { sym, anchor: own.anchor() }),
            number: target.number.wrapping_sub(own.number),
            ..target
        })
    }

    pub(super) fn relocate(
        &mut self,
        location: Location,
        kind: RelocKind,
        target: Linear,
    ) -> Result<()> {
        let Location { section, offset } = location;
        if target.minus.is_some() {
            return Err(error!(Operand, "{kind} cannot express a difference of addresses"));
        }
        if let Purpose::Conversion(expressible) = self.purpose
            && self.module.section_mut(section).flags.has(SectionFlags::ALLOC)
            && !expressible.contains(&kind)
        {
            return Err(error!(
                Unsupported,
                "this cannot be converted: Go has nothing like {kind}"
            ));
        }
        let mut symbol = SymbolId::NONE;
        if let Some(plus) = target.plus {
            symbol = self.export(plus.sym)?;
            if is_thread_local(kind) {
                self.mark_thread_local(symbol, kind)?;
            }
        }
        let relocation = Relocation { offset, kind, symbol, addend: target.number };
        self.module.section_mut(section).relocations.push(relocation);
        Ok(())
    }

    /// A symbol of another object learns from its relocations that it is thread-local.
    fn mark_thread_local(&mut self, id: SymbolId, kind: RelocKind) -> Result<()> {
        let symbol = &mut self.module.symbols[id.0 as usize];
        let is_placed = matches!(symbol.place, Place::Section { .. } | Place::Absolute(_));
        if is_placed && symbol.kind != SymbolKind::ThreadLocal {
            let name = text::excerpt(symbol.name.as_bytes());
            return Err(error!(
                Symbol,
                "{kind} needs a thread-local symbol, and `{name}` is not one"
            ));
        }
        symbol.kind = SymbolKind::ThreadLocal;
        Ok(())
    }
}
