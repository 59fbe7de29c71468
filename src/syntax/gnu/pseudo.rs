//! Pseudo-instructions that load a constant or an address, or that call.

use super::assembler::Assembler;
use super::cursor::Place;
use super::expr::Value;
use super::fixup::{Fixup, FixupKind};
use crate::emit::constant;
use crate::error::{Result, error};
use crate::isa::{Gpr, Inst, Opcode, Operand, Reg, RegClass};
use crate::module::RelocKind as R;

#[derive(Clone, Copy)]
enum Pseudo {
    LoadWord,
    LoadDoubleword,
    /// A page, then an offset in it that the instruction adds or loads from. The relocations are
    /// those of bits 31:12, 11:0, 51:32 and 63:52; the last two serve the form with a scratch register.
    Page(Opcode, [R; 4]),
    /// `la`, which is `la.global` without the form that has a scratch register.
    Address,
    /// An absolute value, in two or four parts.
    Absolute(&'static [R]),
    Descriptor,
    Call,
    Tail,
    /// Holds the instruction that takes any such constant, and the bits that choose this kind.
    Replicate(Opcode, i64),
}

const PC: [R; 4] = [R::PCALA_HI20, R::PCALA_LO12, R::PCALA64_LO20, R::PCALA64_HI12];
const GOT: [R; 4] = [R::GOT_PC_HI20, R::GOT_PC_LO12, R::GOT64_PC_LO20, R::GOT64_PC_HI12];
const IE: [R; 4] = [R::TLS_IE_PC_HI20, R::TLS_IE_PC_LO12, R::TLS_IE64_PC_LO20, R::TLS_IE64_PC_HI12];
const DESC: [R; 4] =
    [R::TLS_DESC_PC_HI20, R::TLS_DESC_PC_LO12, R::TLS_DESC64_PC_LO20, R::TLS_DESC64_PC_HI12];

const PSEUDOS: [(&str, Pseudo); 25] = [
    ("li.w", Pseudo::LoadWord),
    ("li.d", Pseudo::LoadDoubleword),
    ("la.local", Pseudo::Page(Opcode::ADDI_D, PC)),
    ("la.pcrel", Pseudo::Page(Opcode::ADDI_D, PC)),
    ("la", Pseudo::Address),
    ("la.global", Pseudo::Page(Opcode::LD_D, GOT)),
    ("la.got", Pseudo::Page(Opcode::LD_D, GOT)),
    ("la.abs", Pseudo::Absolute(&[R::ABS_HI20, R::ABS_LO12, R::ABS64_LO20, R::ABS64_HI12])),
    ("la.tls.le", Pseudo::Absolute(&[R::TLS_LE_HI20, R::TLS_LE_LO12])),
    ("la.tls.ie", Pseudo::Page(Opcode::LD_D, IE)),
    ("la.tls.ld", Pseudo::Page(Opcode::ADDI_D, [R::TLS_LD_PC_HI20, GOT[1], GOT[2], GOT[3]])),
    ("la.tls.gd", Pseudo::Page(Opcode::ADDI_D, [R::TLS_GD_PC_HI20, GOT[1], GOT[2], GOT[3]])),
    ("la.tls.desc", Pseudo::Descriptor),
    ("call36", Pseudo::Call),
    ("call", Pseudo::Call),
    ("tail36", Pseudo::Tail),
    ("tail", Pseudo::Tail),
    ("vrepli.b", Pseudo::Replicate(Opcode::VLDI, 0)),
    ("vrepli.h", Pseudo::Replicate(Opcode::VLDI, 1)),
    ("vrepli.w", Pseudo::Replicate(Opcode::VLDI, 2)),
    ("vrepli.d", Pseudo::Replicate(Opcode::VLDI, 3)),
    ("xvrepli.b", Pseudo::Replicate(Opcode::XVLDI, 0)),
    ("xvrepli.h", Pseudo::Replicate(Opcode::XVLDI, 1)),
    ("xvrepli.w", Pseudo::Replicate(Opcode::XVLDI, 2)),
    ("xvrepli.d", Pseudo::Replicate(Opcode::XVLDI, 3)),
];

pub(super) fn mnemonics() -> impl Iterator<Item = &'static str> {
    PSEUDOS.iter().map(|&(mnemonic, _)| mnemonic)
}

/// A symbolic operand, and where it is written.
type Target = (Value, Place);

const ZERO: Operand = Operand::Imm(0);

impl Assembler<'_> {
    /// `None` if the mnemonic is not that of a pseudo-instruction.
    pub(super) fn pseudo(&mut self, mnemonic: &[u8]) -> Option<Result<()>> {
        let &(_, pseudo) =
            PSEUDOS.iter().find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(mnemonic))?;
        Some(match pseudo {
            Pseudo::LoadWord => self.load_constant(true),
            Pseudo::LoadDoubleword => self.load_constant(false),
            Pseudo::Page(opcode, relocations) => self.page(opcode, relocations).map(drop),
            Pseudo::Address => self.address(),
            Pseudo::Absolute(relocations) => self.absolute_address(relocations),
            Pseudo::Descriptor => self.descriptor(),
            Pseudo::Call => self.far_jump(Gpr::RA),
            Pseudo::Tail => self.far_jump(Gpr::ZERO),
            Pseudo::Replicate(opcode, element) => self.replicate(opcode, element),
        })
    }

    /// A register of `class`, and the comma after it.
    fn leading_register(&mut self, class: RegClass) -> Result<Reg> {
        let before = self.cursor;
        let register = self
            .register()
            .filter(|register| register.class() == class)
            .ok_or_else(|| before.expected(format_args!("a {class}")))?;
        self.cursor.expect(b',').map(|()| register)
    }

    fn leading_gpr(&mut self) -> Result<Gpr> {
        self.leading_register(RegClass::Gpr).map(|register| Gpr(register.number()))
    }

    /// A register that may come before the last operand. Only the comma tells it from a symbol.
    fn optional_gpr(&mut self) -> Result<Option<Gpr>> {
        let mut ahead = self.cursor;
        (!ahead.word().is_empty() && ahead.peek() == b',').then(|| self.leading_gpr()).transpose()
    }

    fn emit_new(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<()> {
        self.emit(Inst::new(opcode, operands)?)
    }

    fn emit_relocated(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        kind: R,
        (value, place): Target,
    ) -> Result<()> {
        let position = self.chunks.position();
        self.emit_new(opcode, operands)?;
        self.fixups.push(Fixup { position, kind: FixupKind::Relocation(kind), value, place });
        Ok(())
    }

    fn load_constant(&mut self, is_word: bool) -> Result<()> {
        let rd = self.leading_gpr()?;
        let place = self.cursor.place();
        let value = self.operand_expression()?;
        let number = self.number_now(value, place)?;
        if is_word && !(i32::MIN.into()..=u32::MAX.into()).contains(&number) {
            return Err(error!(Operand, "{number} does not fit 32 bits")
                .with_help("use `li.d`")
                .at(self.cursor.since(place)));
        }
        constant::load(rd, if is_word { (number as i32).into() } else { number })
            .try_for_each(|inst| self.emit(inst))
    }

    fn page(
        &mut self,
        opcode: Opcode,
        [page, low, higher, highest]: [R; 4],
    ) -> Result<(Gpr, Target)> {
        let rd = self.leading_gpr()?;
        let scratch = self.optional_gpr()?;
        let target = self.symbolic_operand()?;
        if scratch.is_some_and(|scratch| scratch == rd || scratch == Gpr::ZERO) {
            return Err(error!(
                Operand,
                "the scratch register must differ from the destination and from $zero"
            ));
        }
        self.emit_relocated(Opcode::PCALAU12I, &[rd.into(), ZERO], page, target)?;
        let Some(scratch) = scratch.map(Operand::from) else {
            return self
                .emit_relocated(opcode, &[rd.into(), rd.into(), ZERO], low, target)
                .map(|()| (rd, target));
        };
        self.emit_relocated(Opcode::ADDI_D, &[scratch, Gpr::ZERO.into(), ZERO], low, target)?;
        self.emit_relocated(Opcode::LU32I_D, &[scratch, ZERO], higher, target)?;
        self.emit_relocated(Opcode::LU52I_D, &[scratch, scratch, ZERO], highest, target)?;
        let indexed = if opcode == Opcode::LD_D { Opcode::LDX_D } else { Opcode::ADD_D };
        self.emit_new(indexed, &[rd.into(), rd.into(), scratch]).map(|()| (rd, target))
    }

    fn address(&mut self) -> Result<()> {
        let operands = self.cursor;
        self.leading_gpr()?;
        if self.optional_gpr()?.is_some() {
            return Err(
                error!(Operand, "`la` takes no scratch register").with_help("use `la.global`")
            );
        }
        self.cursor = operands;
        self.page(Opcode::LD_D, GOT).map(drop)
    }

    fn absolute_address(&mut self, relocations: &[R]) -> Result<()> {
        let rd = Operand::from(self.leading_gpr()?);
        let target = self.symbolic_operand()?;
        let steps: [(Opcode, &[Operand]); 4] = [
            (Opcode::LU12I_W, &[rd, ZERO]),
            (Opcode::ORI, &[rd, rd, ZERO]),
            (Opcode::LU32I_D, &[rd, ZERO]),
            (Opcode::LU52I_D, &[rd, rd, ZERO]),
        ];
        steps.into_iter().zip(relocations).try_for_each(|((opcode, operands), &kind)| {
            self.emit_relocated(opcode, operands, kind, target)
        })
    }

    fn descriptor(&mut self) -> Result<()> {
        let (rd, target) = self.page(Opcode::ADDI_D, DESC)?;
        let ra = Operand::from(Gpr::RA);
        if rd != Gpr::A0 {
            return Err(error!(
                Operand,
                "a TLS descriptor's function takes its argument in $a0, not in {rd}"
            ));
        }
        self.emit_relocated(Opcode::LD_D, &[ra, rd.into(), ZERO], R::TLS_DESC_LD, target)?;
        self.emit_relocated(Opcode::JIRL, &[ra, ra, ZERO], R::TLS_DESC_CALL, target)
    }

    /// `call36 target`, or `tail36 scratch, target`.
    fn far_jump(&mut self, link: Gpr) -> Result<()> {
        let scratch = if link == Gpr::RA { link } else { self.leading_gpr()? };
        let target = self.symbolic_operand()?;
        self.emit_relocated(Opcode::PCADDU18I, &[scratch.into(), ZERO], R::CALL36, target)?;
        self.emit_new(Opcode::JIRL, &[link.into(), scratch.into(), ZERO])
    }

    fn replicate(&mut self, opcode: Opcode, element: i64) -> Result<()> {
        let vector = self.leading_register(if opcode == Opcode::VLDI {
            RegClass::Vr
        } else {
            RegClass::Xr
        })?;
        let number = self.bounded("the element", -512..=511)?;
        self.emit_new(opcode, &[vector.into(), (element << 10 | number & 0x3ff).into()])
    }
}
