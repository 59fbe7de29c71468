//! Pseudo-instructions that load a constant or an address, or that call.

use super::Parser;
use crate::emit::constant;
use crate::error::{Result, error, require_la64};
use crate::isa::{Feature, Gpr, Inst, Opcode, Reg, RegClass};
use crate::module::RelocKind;
use crate::module::address::{self, Paged, Recipe};
use crate::syntax::GnuOption;
use crate::syntax::gnu::builder::{Fixup, FixupKind};
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::Value;

pub(crate) enum Pseudo {
    LoadWord,
    LoadDoubleword,
    /// `rd, symbol`, or for the extreme code model `rd, scratch, symbol`.
    Paged(Paged),
    /// The same for a slot of the global offset table, with the recipe that an option may choose instead.
    Slot(Paged, Recipe),
    /// `la.global`, which an option may turn into another.
    Global,
    /// `la.local`, likewise.
    Local,
    /// `la`, which is `la.global` without the form that has a scratch register.
    Address,
    /// `rd, symbol`
    Absolute(Recipe),
    Descriptor,
    /// Without a recipe, it is the farthest that the CPU has.
    Call(Option<Recipe>),
    Tail(Option<Recipe>),
    /// Holds the instruction that takes any such constant, and the logarithm of an element's bytes.
    Replicate(Opcode, i64),
}

pub(super) static PSEUDOS: [(&str, Pseudo); 27] = [
    ("li.w", Pseudo::LoadWord),
    ("li.d", Pseudo::LoadDoubleword),
    ("la.local", Pseudo::Local),
    ("la.pcrel", Pseudo::Paged(address::PC_RELATIVE)),
    ("la", Pseudo::Address),
    ("la.global", Pseudo::Global),
    ("la.got", Pseudo::Slot(address::GOT, address::ABSOLUTE_GOT)),
    ("la.abs", Pseudo::Absolute(address::ABSOLUTE)),
    ("la.tls.le", Pseudo::Absolute(address::TLS_LOCAL_EXEC)),
    ("la.tls.ie", Pseudo::Slot(address::TLS_INITIAL_EXEC, address::ABSOLUTE_INITIAL_EXEC)),
    ("la.tls.ld", Pseudo::Slot(address::TLS_LOCAL_DYNAMIC, address::ABSOLUTE_LOCAL_DYNAMIC)),
    ("la.tls.gd", Pseudo::Slot(address::TLS_GENERAL_DYNAMIC, address::ABSOLUTE_GENERAL_DYNAMIC)),
    ("la.tls.desc", Pseudo::Descriptor),
    ("call36", Pseudo::Call(Some(address::CALL36))),
    ("call30", Pseudo::Call(Some(address::CALL30))),
    ("call", Pseudo::Call(None)),
    ("tail36", Pseudo::Tail(Some(address::CALL36))),
    ("tail30", Pseudo::Tail(Some(address::CALL30))),
    ("tail", Pseudo::Tail(None)),
    ("vrepli.b", Pseudo::Replicate(Opcode::VLDI, 0)),
    ("vrepli.h", Pseudo::Replicate(Opcode::VLDI, 1)),
    ("vrepli.w", Pseudo::Replicate(Opcode::VLDI, 2)),
    ("vrepli.d", Pseudo::Replicate(Opcode::VLDI, 3)),
    ("xvrepli.b", Pseudo::Replicate(Opcode::XVLDI, 0)),
    ("xvrepli.h", Pseudo::Replicate(Opcode::XVLDI, 1)),
    ("xvrepli.w", Pseudo::Replicate(Opcode::XVLDI, 2)),
    ("xvrepli.d", Pseudo::Replicate(Opcode::XVLDI, 3)),
];

/// `la.abs`, in place of a recipe for either code model.
const AS_CONSTANT: Paged = Paged { normal: address::ABSOLUTE, extreme: address::ABSOLUTE };

/// The operands of a pseudo-instruction that a recipe expands.
#[derive(Clone, Copy)]
struct Operands {
    rd: Gpr,
    scratch: Option<Gpr>,
    target: Value,
    /// Where the target is written.
    place: Place,
}

impl Parser<'_> {
    pub(super) fn pseudo(&mut self, pseudo: &Pseudo) -> Result<()> {
        match *pseudo {
            Pseudo::LoadWord => self.load_constant(true),
            Pseudo::LoadDoubleword => {
                require_la64(self.cpu, "`li.d`")?;
                self.load_constant(false)
            }
            Pseudo::Paged(paged) => self.paged(paged).map(drop),
            Pseudo::Slot(paged, absolute) => self.paged(self.slot(paged, absolute)).map(drop),
            Pseudo::Address => self.address(),
            Pseudo::Global => self.paged(self.global()).map(drop),
            Pseudo::Local if self.options.has(GnuOption::LocalWithAbs) => {
                self.paged(AS_CONSTANT).map(drop)
            }
            Pseudo::Local => self.paged(address::PC_RELATIVE).map(drop),
            Pseudo::Absolute(recipe) => self.unpaged(recipe),
            Pseudo::Descriptor => self.descriptor(),
            Pseudo::Call(recipe) => {
                let operands = self.target(Gpr::RA, Some(Gpr::RA))?;
                self.expand(recipe.unwrap_or(self.farthest_call()), operands)
            }
            Pseudo::Tail(recipe) => {
                let scratch = self.leading_gpr()?;
                let operands = self.target(Gpr::ZERO, Some(scratch))?;
                self.expand(recipe.unwrap_or(self.farthest_call()), operands)
            }
            Pseudo::Replicate(opcode, element) => self.replicate(opcode, element),
        }
    }

    pub(super) fn is_la64(&self) -> bool {
        self.cpu.has(Feature::La64)
    }

    fn farthest_call(&self) -> Recipe {
        if self.is_la64() { address::CALL36 } else { address::CALL30 }
    }

    fn slot(&self, paged: Paged, absolute: Recipe) -> Paged {
        let is_absolute = self.options.has(GnuOption::GlobalWithAbs)
            && !self.options.has(GnuOption::GlobalWithPcrel);
        if is_absolute { Paged { normal: absolute, ..paged } } else { paged }
    }

    fn global(&self) -> Paged {
        if self.options.has(GnuOption::GlobalWithPcrel) {
            address::PC_RELATIVE
        } else if self.options.has(GnuOption::GlobalWithAbs) {
            AS_CONSTANT
        } else {
            address::GOT
        }
    }

    /// `rd, symbol`
    fn unpaged(&mut self, recipe: Recipe) -> Result<()> {
        let rd = self.leading_gpr()?;
        let operands = self.target(rd, None)?;
        self.expand(recipe, operands)
    }

    /// A register of `class`, and the comma after it.
    fn leading_register(&mut self, class: RegClass) -> Result<Reg> {
        let before = self.cursor;
        let Some(register) = self.register().filter(|register| register.class() == class) else {
            return Err(before.expected(format_args!("a {class}")));
        };
        self.cursor.expect(b',')?;
        Ok(register)
    }

    fn leading_gpr(&mut self) -> Result<Gpr> {
        self.leading_register(RegClass::Gpr).map(|register| Gpr(register.number()))
    }

    /// A register that may come before the last operand. Only the comma tells it from a symbol.
    fn optional_gpr(&mut self) -> Result<Option<Gpr>> {
        let mut ahead = self.cursor;
        if ahead.word_text().is_empty() || ahead.peek() != b',' {
            return Ok(None);
        }
        self.leading_gpr().map(Some)
    }

    /// Reads the last operand.
    fn target(&mut self, rd: Gpr, scratch: Option<Gpr>) -> Result<Operands> {
        let place = self.cursor.place();
        Ok(Operands { rd, scratch, target: self.symbolic_operand()?, place })
    }

    fn expand(&mut self, recipe: Recipe, operands: Operands) -> Result<()> {
        let Operands { rd, scratch, target, place } = operands;
        let mut steps = recipe.expand(rd, scratch.unwrap_or(rd));
        if !self.is_la64() {
            return self.expand_for_la32(steps, target, place);
        }
        steps
            .try_for_each(|(inst, relocation)| self.emit_relocated(inst, relocation, target, place))
    }

    pub(super) fn emit_relocated(
        &mut self,
        inst: Inst,
        relocation: Option<RelocKind>,
        value: Value,
        place: Place,
    ) -> Result<()> {
        let position = self.builder.fragments.position();
        self.emit(inst)?;
        if let Some(kind) = relocation.map(FixupKind::Relocation) {
            self.builder.fixups.push(Fixup { position, kind, value, place });
        }
        Ok(())
    }

    fn load_constant(&mut self, is_word: bool) -> Result<()> {
        let rd = self.leading_gpr()?;
        let place = self.cursor.place();
        let value = self.operand_expression()?;
        let mut number = self.number_now(value, place)?;
        if is_word {
            if !(i32::MIN.into()..=u32::MAX.into()).contains(&number) {
                let error =
                    error!(Operand, "{number} does not fit 32 bits").with_help("use `li.d`");
                return Err(self.spanning(error, place));
            }
            number = (number as i32).into();
        }
        // To clear a register GNU as takes `or`, where LLVM takes `ori`.
        let by_ori = Inst::new(Opcode::ORI, &[rd.into(), Gpr::ZERO.into(), 0.into()])?;
        let by_or = Inst::new(Opcode::OR, &[rd, Gpr::ZERO, Gpr::ZERO].map(Into::into))?;
        constant::load(rd, number)
            .try_for_each(|inst| self.emit(if inst == by_ori { by_or } else { inst }))
    }

    fn paged(&mut self, paged: Paged) -> Result<Operands> {
        let rd = self.leading_gpr()?;
        let scratch = self.optional_gpr()?;
        let operands = self.target(rd, scratch)?;
        if scratch.is_some_and(|scratch| scratch == rd || scratch == Gpr::ZERO) {
            return Err(error!(
                Operand,
                "the scratch register must differ from the destination and from $zero"
            ));
        }
        self.expand(if scratch.is_some() { paged.extreme } else { paged.normal }, operands)?;
        Ok(operands)
    }

    fn address(&mut self) -> Result<()> {
        let rd = self.leading_gpr()?;
        if self.optional_gpr()?.is_some() {
            return Err(
                error!(Operand, "`la` takes no scratch register").with_help("use `la.global`")
            );
        }
        let operands = self.target(rd, None)?;
        self.expand(self.global().normal, operands)
    }

    fn descriptor(&mut self) -> Result<()> {
        let operands =
            self.paged(self.slot(address::TLS_DESCRIPTOR, address::ABSOLUTE_DESCRIPTOR))?;
        if operands.rd != Gpr::A0 {
            return Err(error!(
                Operand,
                "a TLS descriptor's function takes its argument in $a0, not in {}", operands.rd
            ));
        }
        self.expand(address::TLS_DESCRIPTOR_CALL, operands)
    }

    fn replicate(&mut self, opcode: Opcode, element: i64) -> Result<()> {
        let class = if opcode == Opcode::VLDI { RegClass::Vr } else { RegClass::Xr };
        let vector = self.leading_register(class)?;
        let number = self.bounded("the element", -512..=511)?;
        // The immediate has the element's size above ten bits of its value.
        let immediate = element << 10 | number & 0x3ff;
        self.emit(Inst::new(opcode, &[vector.into(), immediate.into()])?)
    }
}
