//! Labels, and the directives that define symbols or give them attributes.

use super::Parser;
use crate::error::{Result, error};
use crate::module::symbol::Visibility;
use crate::module::{Binding, SectionFlags, SymbolKind};
use crate::syntax::gnu::builder::fragments::{Fill, Pattern};
use crate::syntax::gnu::builder::sections::LAST_SUBSECTION;
use crate::syntax::gnu::builder::symbols::{Common, Original};
use crate::syntax::gnu::diagnostics::{Place, utf8};
use crate::syntax::gnu::expression::{Sym, Value};
use crate::syntax::gnu::word::Word;
use crate::text::limits::MAX_RESERVED;

/// The directives that reserve zeros under a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reservation {
    Common,
    Local,
    ThreadLocal,
}

impl<'a> Parser<'a> {
    /// Defines `name`, which is at `place`, as where the next byte goes.
    #[inline(always)]
    pub(crate) fn label(&mut self, name: Word<'a>, place: Place) -> Result<()> {
        let sym = self.builder.symbols.named(name, place);
        self.builder.define_label(sym)
    }

    /// A label such as `1:`, of which a file may have many.
    pub(crate) fn numbered_label(&mut self, digits: &'a [u8], place: Place) -> Result<()> {
        let Some(number) = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok())
        else {
            return Err(error!(
                Syntax,
                "a label that starts with a digit must be a decimal number"
            ));
        };
        let label = self.builder.label();
        self.builder.symbols.define_numbered(number, digits, place, label);
        Ok(())
    }

    /// What follows `name =`, which may be a second `=`, where the name is at `start`.
    pub(crate) fn assignment(&mut self, name: Word<'a>, start: Place) -> Result<()> {
        let sym = self.builder.symbols.named(name, start);
        if self.cursor.eat(b'=') { self.define_formula(sym) } else { self.assign(sym) }
    }

    /// `symbol, expression`
    pub(super) fn set(&mut self) -> Result<()> {
        let sym = self.leading_symbol()?;
        self.assign(sym)
    }

    fn assign(&mut self, sym: Sym) -> Result<()> {
        let symbol = &self.builder.symbols[sym];
        let is_origin = symbol.name == b".";
        // GCC writes most labels of its debug information as `name = .`, which then needs no equate.
        if !is_origin && !symbol.is_defined() && self.eat_lone_dot() {
            self.builder.symbols[sym].is_variable = true;
            return self.builder.define_label(sym);
        }
        let place = self.cursor.place();
        let value = self.expression()?;
        if is_origin {
            return self.builder.fill(Fill { value, place, pattern: Pattern::ZERO, is_origin });
        }
        self.builder.symbols.set(sym, value, place)
    }

    /// Passes a `.` that is all the rest of the statement.
    fn eat_lone_dot(&mut self) -> bool {
        let mut ahead = self.cursor;
        let is_lone_dot = ahead.eat(b'.') && ahead.is_at_end_of_statement();
        if is_lone_dot {
            self.cursor = ahead;
        }
        is_lone_dot
    }

    /// `symbol, expression`
    pub(super) fn equiv(&mut self) -> Result<()> {
        let sym = self.leading_symbol()?;
        if self.builder.symbols[sym].name == b"." {
            return self.assign(sym);
        }
        let place = self.cursor.place();
        let value = self.expression()?;
        self.builder.symbols.set_once(sym, value, place)
    }

    /// `symbol, expression`
    pub(super) fn eqv(&mut self) -> Result<()> {
        let sym = self.leading_symbol()?;
        self.define_formula(sym)
    }

    fn define_formula(&mut self, sym: Sym) -> Result<()> {
        let text = self.cursor;
        let value = self.expression()?;
        self.builder.symbols.set_once(sym, value, text.place())?;
        self.formulas.insert(sym, text.up_to(self.cursor.place()));
        Ok(())
    }

    /// What a mention of `sym` stands for, once the file has a formula.
    #[cold]
    pub(super) fn mention_among_formulas(&mut self, sym: Sym) -> Result<Value> {
        let needs_name = self.keeps_names && !self.builder.symbols[sym].is_local();
        let text = match self.formulas.get(&sym) {
            Some(&text) if !needs_name => text,
            _ => return Ok(self.builder.symbols.mention(sym, self.keeps_names)),
        };
        // Each level has an expression's worth of stack.
        if self.formula_depth >= 16 {
            return Err(error!(
                Limit,
                "a symbol of `.eqv` is defined in terms of itself, or through more than 16 others"
            ));
        }
        self.builder.budget.charge_text(16 + text.rest().len() as u64)?;
        let outer = core::mem::replace(&mut self.cursor, text);
        self.formula_depth += 1;
        let value = self.expression();
        self.formula_depth -= 1;
        self.cursor = outer;
        value
    }

    /// `alias, target`
    pub(super) fn weakref(&mut self) -> Result<()> {
        let alias = self.leading_symbol()?;
        let place = self.cursor.place();
        let target = self.symbol()?;
        self.builder.symbols.weak_references.push((alias, target));
        self.builder.symbols.set_once(alias, Value::symbol(target), place)
    }

    /// A symbol, and the comma after it.
    fn leading_symbol(&mut self) -> Result<Sym> {
        let sym = self.symbol()?;
        self.cursor.expect(b',')?;
        Ok(sym)
    }

    pub(super) fn bind(&mut self, binding: Binding) -> Result<()> {
        self.each(|parser| {
            let sym = parser.symbol()?;
            let symbol = &mut parser.builder.symbols[sym];
            match (symbol.binding, binding) {
                // `.globl` does not undo `.weak`.
                (Some(Binding::Weak | Binding::Unique), Binding::Global) => {}
                _ => symbol.binding = Some(binding),
            }
            Ok(())
        })
    }

    pub(super) fn visibility(&mut self, visibility: Visibility) -> Result<()> {
        self.each(|parser| {
            let sym = parser.symbol()?;
            parser.builder.symbols[sym].visibility = visibility;
            Ok(())
        })
    }

    /// `symbol[,] @type`
    pub(super) fn symbol_type(&mut self) -> Result<()> {
        let sym = self.symbol()?;
        self.cursor.eat(b',');
        let before = self.cursor;
        if matches!(self.cursor.peek(), b'@' | b'%') {
            self.cursor.advance(1);
        }
        let name = self.name()?.text;
        let symbol = &mut self.builder.symbols[sym];
        symbol.kind = match name {
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"STT_OBJECT" | b"common" | b"STT_COMMON" => SymbolKind::Object,
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolKind::Indirect,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Unknown,
            b"gnu_unique_object" => {
                symbol.binding = Some(Binding::Unique);
                SymbolKind::Object
            }
            _ => return Err(before.expected("a symbol type such as `@function` or `@object`")),
        };
        Ok(())
    }

    /// `symbol, expression`
    pub(super) fn size(&mut self) -> Result<()> {
        let sym = self.leading_symbol()?;
        let place = self.cursor.place();
        let size = self.expression()?;
        self.builder.symbols.sizes.push((sym, size, place));
        Ok(())
    }

    /// `symbol, size`, and unless it is local, perhaps `, alignment`.
    pub(super) fn common(&mut self, reservation: Reservation) -> Result<()> {
        let is_local = reservation == Reservation::Local;
        let sym = self.leading_symbol()?;
        let place = self.cursor.place();
        let size = self.bounded("the size", 0..=MAX_RESERVED as i64)? as u64;
        if is_local && self.cursor.peek() == b',' {
            return Err(error!(Syntax, "`.lcomm` takes no alignment")
                .with_help("use `.local`, and then `.comm`"));
        }
        // These are the alignments that GNU as gives.
        let natural =
            if is_local { size.clamp(1, 8) } else { size.clamp(1, 16).next_power_of_two() };
        let log2_align = self.optional(Self::alignment)?.unwrap_or(natural.ilog2() as u8);

        let symbol = &mut self.builder.symbols[sym];
        let was_typed = symbol.kind == SymbolKind::Object;
        let (kind, section) = match reservation {
            Reservation::ThreadLocal => (SymbolKind::ThreadLocal, ".tbss"),
            _ => (SymbolKind::Object, ".bss"),
        };
        symbol.kind = kind;
        if !is_local && symbol.binding != Some(Binding::Local) {
            return self.builder.symbols.define_common(sym, Common { size, log2_align });
        }
        self.builder.symbols.sizes.push((sym, Value::number(size as i64), place));
        // LLVM puts it where `.bss` has got to, and GNU as after everything else. Either is right. Only
        // clang gives the symbol a type first, so each compiler can have the layout that it is used to.
        let subsection = if was_typed { 0 } else { LAST_SUBSECTION };
        self.builder.in_section((section, SectionFlags::DATA), subsection, |builder| {
            builder.align(log2_align, None, u32::MAX)?;
            builder.define_label(sym)?;
            builder.fragments.fill(Pattern::ZERO, size)
        })
    }

    /// `symbol, name@version[, what becomes of the symbol]`
    pub(super) fn symver(&mut self) -> Result<()> {
        let sym = self.leading_symbol()?;
        let before = self.cursor;
        let versioned = utf8(self.cursor.field())?;
        if !versioned.contains('@') {
            return Err(before.expected("a name with a version, such as `f@V1`"));
        }
        let original = self.optional(|parser| {
            let before = parser.cursor;
            match parser.cursor.word_text() {
                b"local" => Ok(Original::Local),
                b"hidden" => Ok(Original::Hidden),
                b"remove" => Ok(Original::Removed),
                _ => Err(before.expected("`local`, `hidden` or `remove`")),
            }
        })?;
        self.builder.symbols.versions.push((sym, versioned, original.unwrap_or(Original::Kept)));
        Ok(())
    }
}
