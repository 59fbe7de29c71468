//! Directives that define symbols or give them attributes.

use core::cell::Cell;

use super::assembler::{Assembler, utf8};
use super::chunk::{Computed, Meaning, Pattern};
use super::cursor::Place;
use super::expr::{Term, Value};
use super::section::LAST_SUBSECTION;
use super::symbol::{Definition, Equate, Sym};
use crate::error::{Result, error};
use crate::module::symbol::Visibility;
use crate::module::{Binding, SectionFlags, SymbolKind};
use crate::text::limits::MAX_RESERVED;

impl<'a> Assembler<'a> {
    pub(super) fn bind(&mut self, binding: Binding) -> Result<()> {
        self.each(|this| {
            let sym = this.symbol()?;
            // `.globl` does not undo `.weak`.
            let is_weaker = binding == Binding::Global
                && matches!(this.symbols[sym].binding, Some(Binding::Weak | Binding::Unique));
            if !is_weaker {
                this.symbols[sym].binding = Some(binding);
            }
            Ok(())
        })
    }

    pub(super) fn hide(&mut self, visibility: Visibility) -> Result<()> {
        self.each(|this| this.symbol().map(|sym| this.symbols[sym].visibility = visibility))
    }

    pub(super) fn symbol_type(&mut self) -> Result<()> {
        let sym = self.symbol()?;
        self.cursor.eat(b',');
        let before = self.cursor;
        let _ = self.cursor.eat(b'@') || self.cursor.eat(b'%');
        self.symbols[sym].kind = match self.name()? {
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"STT_OBJECT" | b"common" | b"STT_COMMON" => SymbolKind::Object,
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolKind::Indirect,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Unknown,
            b"gnu_unique_object" => {
                self.symbols[sym].binding = Some(Binding::Unique);
                SymbolKind::Object
            }
            _ => return Err(before.expected("a symbol type such as `@function` or `@object`")),
        };
        Ok(())
    }

    /// `symbol, expression`
    fn symbol_and_value(&mut self) -> Result<(Sym, Value, Place)> {
        let sym = self.symbol()?;
        self.cursor.expect(b',')?;
        let place = self.cursor.place();
        Ok((sym, self.expression()?, place))
    }

    pub(super) fn size(&mut self) -> Result<()> {
        self.symbol_and_value().map(|size| self.symbols.sizes.push(size))
    }

    pub(super) fn set(&mut self, may_redefine: bool) -> Result<()> {
        let (sym, value, place) = self.symbol_and_value()?;
        self.equate(sym, value, place, may_redefine)
    }

    /// `name = expression`, from the `=`.
    pub(super) fn assignment(&mut self, name: &'a [u8], start: Place) -> Result<()> {
        self.cursor.advance(1);
        let sym = self.symbols.named(name, start);
        let place = self.cursor.place();
        let value = self.expression()?;
        self.equate(sym, value, place, true)
    }

    fn equate(
        &mut self,
        mut sym: Sym,
        mut value: Value,
        place: Place,
        may_redefine: bool,
    ) -> Result<()> {
        if self.symbols[sym].name == b"." {
            return self.repeat(
                Computed { value, place, meaning: Meaning::Origin(Pattern::ZERO) },
                Pattern::ZERO,
            );
        }
        let mut is_superseding = false;
        if let Definition::Equate(index) = self.symbols[sym].definition
            && may_redefine
            && !self.symbols.equates[index as usize].is_final
        {
            let old = &mut self.symbols.equates[index as usize];
            // So that a counter, stepped a million times, is neither a million symbols nor a chain.
            if value.term == Term::Symbol(sym) {
                value = old.value.plus(value.addend);
            }
            if old.value.known().is_some() && old.is_superseding {
                old.value = value;
                old.place = place;
                old.is_superseding = value.known().is_some();
                return Ok(());
            }
            sym = self.symbols.supersede(sym);
            is_superseding = value.known().is_some();
        }
        self.symbols.define(sym, Definition::Equate(self.symbols.equates.len() as u32))?;
        let is_final = !may_redefine;
        self.symbols.equates.push(Equate {
            value,
            place,
            is_superseding,
            is_final,
            cached: Cell::new(None),
        });
        Ok(())
    }

    /// `symbol, size`, and unless it is local, perhaps `, alignment`.
    pub(super) fn common(&mut self, is_local: bool) -> Result<()> {
        let sym = self.symbol()?;
        self.cursor.expect(b',')?;
        let place = self.cursor.place();
        let size = self.bounded("the size", 0..=MAX_RESERVED as i64)? as u64;
        let natural = if is_local {
            size.clamp(1, 8).ilog2()
        } else {
            size.clamp(1, 16).next_power_of_two().ilog2()
        };
        if is_local && self.cursor.peek() == b',' {
            return Err(error!(Syntax, "`.lcomm` takes no alignment")
                .with_help("use `.local`, and then `.comm`"));
        }
        let log2_align = self.optional(Self::alignment)?.unwrap_or(natural as u8);
        let is_typed = core::mem::replace(&mut self.symbols[sym].kind, SymbolKind::Object)
            == SymbolKind::Object;
        if !is_local && self.symbols[sym].binding != Some(Binding::Local) {
            let is_repeated = matches!(self.symbols[sym].definition, Definition::Common { size: known, .. } if known == size);
            return if is_repeated {
                Ok(())
            } else {
                self.symbols.define(sym, Definition::Common { size, log2_align })
            };
        }
        self.symbols.sizes.push((sym, Value::number(size as i64), place));
        // LLVM puts it where `.bss` has got to, and GNU as after everything else. Either is right. Only
        // clang gives the symbol a type first, so each compiler can have the layout that it is used to.
        self.in_section(
            ".bss",
            SectionFlags::DATA,
            if is_typed { 0 } else { LAST_SUBSECTION },
            |this| {
                this.align_to(log2_align, None, u32::MAX)?;
                this.symbols.define(sym, Definition::Label(this.chunks.position()))?;
                this.chunks.fill(Pattern::ZERO, size)
            },
        )
    }

    /// `symbol, name@version`
    pub(super) fn symver(&mut self) -> Result<()> {
        let sym = self.symbol()?;
        self.cursor.expect(b',')?;
        let before = self.cursor;
        let versioned = utf8(self.cursor.field())?;
        if !versioned.contains('@') {
            return Err(before.expected("a name with a version, such as `f@V1`"));
        }
        if self.cursor.peek() == b',' {
            return Err(error!(Unsupported, "a third operand of `.symver` is not supported"));
        }
        self.symbols.versions.push((sym, versioned));
        Ok(())
    }

    pub(super) fn weakref(&mut self) -> Result<()> {
        let alias = self.symbol()?;
        self.cursor.expect(b',')?;
        let place = self.cursor.place();
        let target = self.symbol()?;
        self.symbols.weak_references.push((alias, target));
        self.equate(alias, Value::symbol(target), place, false)
    }
}
