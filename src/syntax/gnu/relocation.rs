//! Makes relocations, and chooses the symbol that each names.
//!
//! An address is usually as good as any symbol that has it. But a slot of the GOT belongs to one symbol,
//! and another object may replace a symbol that is not local. In those cases the relocation names the
//! symbol that the text names, even if that only stands for a number or for another symbol.

use super::assembler::{Assembler, Purpose};
use super::cursor::Place;
use super::eval::{Address, Linear};
use super::expr::{Node, Operator, Term, Value};
use super::fixup::Site;
use super::layout::at;
use super::symbol::Sym;
use crate::error::{Result, error};
use crate::module::{self, RelocKind, Relocation, SectionFlags, SymbolId, SymbolKind};
use crate::text;

fn is_thread_local(kind: RelocKind) -> bool {
    kind.short_name().starts_with("TLS_")
}

/// Whether the linker looks up something of the symbol's own, rather than taking its address.
fn needs_symbol(kind: RelocKind) -> bool {
    kind.short_name().starts_with("GOT") || is_thread_local(kind)
}

impl Assembler<'_> {
    /// Reads what a relocation refers to, with `read`. The result is a number only if it has no symbol.
    pub(super) fn keeping_names(&mut self, read: fn(&mut Self) -> Result<Value>) -> Result<Value> {
        self.symbols.keeps_names = true;
        let value = read(self);
        self.symbols.keeps_names = false;
        value
    }

    /// Reads an operand that must have a symbol, and returns it with its place.
    pub(super) fn symbolic_operand(&mut self) -> Result<(Value, Place)> {
        let place = self.cursor.place();
        let value = self.keeping_names(Self::operand_expression)?;
        if value.known().is_some() {
            return Err(error!(Operand, "a symbol is needed here, not a number")
                .with_help("to load a number, use `li.d`")
                .at(self.cursor.since(place)));
        }
        Ok((value, place))
    }

    /// The symbol that comes first in a sum, if it is equated to something.
    pub(super) fn leading_equate(&self, mut value: Value) -> Option<Sym> {
        loop {
            match value.term {
                Term::None => return None,
                Term::Symbol(sym) => return self.symbols.equate(sym).map(|_| sym),
                Term::Node(index) => match self.nodes[index as usize] {
                    Node { operator: Operator::Add | Operator::Sub, left, .. } => value = left,
                    _ => return None,
                },
            }
        }
    }

    /// `target`, which is what `value` comes to, in terms of the symbol that the relocation must name.
    fn as_written(&self, kind: RelocKind, value: Value, target: Linear) -> Result<Linear> {
        let Some(sym) = self.leading_equate(value) else { return Ok(target) };
        if self.symbols[sym].is_local() && !needs_symbol(kind) {
            return Ok(target);
        }
        let own = self.evaluate(Value::symbol(sym))?;
        let can_be_exported = own.known().is_some() || own.site().is_some();
        let base = |linear: Linear| linear.plus.map(|plus| plus.sym);
        if !can_be_exported || base(own) != base(target) {
            return Ok(target);
        }
        Ok(Linear {
            plus: Some(Address { sym, site: own.site() }),
            number: target.number.wrapping_sub(own.number),
            ..target
        })
    }

    /// Relocates against an expression of the file: `value`, which is at `place` and comes to `target`.
    pub(super) fn relocate_written(
        &mut self,
        site: Site,
        kind: RelocKind,
        (value, place): (Value, Place),
        target: Linear,
    ) -> Result<()> {
        let target = self.as_written(kind, value, target)?;
        if target.plus.is_none() && needs_symbol(kind) {
            return Err(error!(Operand, "{kind} needs a symbol, not a number"));
        }
        if target.number != 0 && [RelocKind::GOT_PC_HI20, RelocKind::GOT_HI20].contains(&kind) {
            let warning =
                error!(Operand, "a slot of the GOT holds a symbol's address, with no offset")
                    .with_help("load the address, and then add the offset");
            self.warn(at(warning, place));
        }
        self.relocate(site, kind, target)
    }

    pub(super) fn relocate(
        &mut self,
        (section, offset): Site,
        kind: RelocKind,
        target: Linear,
    ) -> Result<()> {
        if target.minus.is_some() {
            return Err(error!(Operand, "{kind} cannot express a difference of addresses"));
        }
        let is_loaded = self.module.section_mut(section).flags.has(SectionFlags::ALLOC);
        if self.purpose == Purpose::Conversion
            && is_loaded
            && !crate::syntax::to_go::RELOCATIONS.contains(&kind)
        {
            return Err(error!(
                Unsupported,
                "this cannot be converted: Go has nothing like {kind}"
            ));
        }
        let symbol = target.plus.map_or(Ok(SymbolId::NONE), |plus| self.exported(plus.sym))?;
        if is_thread_local(kind)
            && let Some(symbol) = self.module.symbols.get_mut(symbol.0 as usize)
        {
            let is_placed =
                matches!(symbol.place, module::Place::Section { .. } | module::Place::Absolute(_));
            if is_placed && symbol.kind != SymbolKind::ThreadLocal {
                return Err(error!(
                    Symbol,
                    "{kind} needs a thread-local symbol, and `{}` is not one",
                    text::excerpt(symbol.name.as_bytes())
                ));
            }
            symbol.kind = SymbolKind::ThreadLocal;
        }
        let relocation = Relocation { offset, kind, symbol, addend: target.number };
        self.module.section_mut(section).relocations.push(relocation);
        Ok(())
    }
}
