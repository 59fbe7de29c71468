//! The `.cfi_*` directives.

use gimli::{DW_EH_PE_omit, DwEhPe, Register};

use super::Parser;
use crate::error::{Result, error};
use crate::isa::RegClass;
use crate::module::unwind::{self, Rule};
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::Sym;

impl Parser<'_> {
    /// `[simple]`
    pub(super) fn start_frame(&mut self, place: Place) -> Result<()> {
        let symbol = self.builder.here(self.cursor.place());
        let is_simple = self.cursor.eat_word("simple");
        self.builder.frames.start(place, symbol, self.builder.fragments.position(), is_simple)
    }

    pub(super) fn frame_sections(&mut self) -> Result<()> {
        self.builder.frames.omits_eh_frame = true;
        self.builder.frames.wants_debug_frame = false;
        self.each(|parser| {
            let before = parser.cursor;
            match parser.cursor.word_text() {
                b".eh_frame" => parser.builder.frames.omits_eh_frame = false,
                b".debug_frame" => parser.builder.frames.wants_debug_frame = true,
                _ => return Err(before.expected("`.eh_frame` or `.debug_frame`")),
            }
            Ok(())
        })
    }

    pub(super) fn signal_frame(&mut self) -> Result<()> {
        self.builder.frames.open_frame()?.header.is_signal_frame = true;
        Ok(())
    }

    pub(super) fn return_column(&mut self) -> Result<()> {
        self.builder.frames.open_frame()?.header.return_column = self.column()?;
        Ok(())
    }

    pub(super) fn personality(&mut self) -> Result<()> {
        self.builder.frames.open_frame()?.header.personality = self.pointer()?;
        Ok(())
    }

    pub(super) fn lsda(&mut self) -> Result<()> {
        self.builder.frames.open_frame()?.header.lsda = self.pointer()?;
        Ok(())
    }

    pub(super) fn add_rule(&mut self, rule: Rule) -> Result<()> {
        self.builder.frames.add_rule(self.builder.fragments.position(), rule)
    }

    /// `register`
    #[inline]
    pub(super) fn rule_of_column(&mut self, rule: fn(Register) -> Rule) -> Result<()> {
        let column = self.column()?;
        self.add_rule(rule(column))
    }

    /// `register, …`
    #[inline]
    pub(super) fn rule_of_each_column(&mut self, rule: fn(Register) -> Rule) -> Result<()> {
        if self.cursor.is_at_end_of_statement() {
            return Err(self.cursor.expected("a register"));
        }
        self.each(|parser| parser.rule_of_column(rule))
    }

    /// `register, offset`
    #[inline]
    pub(super) fn rule_with_offset(
        &mut self,
        rule: impl FnOnce(Register, i32) -> Rule,
    ) -> Result<()> {
        let column = self.column()?;
        self.cursor.expect(b',')?;
        let offset = self.frame_offset()?;
        self.add_rule(rule(column, offset))
    }

    /// `register, offset`, where the offset is from the frame's register rather than from its address.
    pub(super) fn relative_offset(&mut self) -> Result<()> {
        let cfa_offset = self.builder.frames.cfa_offset;
        self.rule_with_offset(|column, offset| {
            Rule::Offset(column, offset.saturating_sub(cfa_offset))
        })
    }

    /// `offset`, which is added to `base`.
    pub(super) fn cfa_offset_from(&mut self, base: i32) -> Result<()> {
        let offset = self.frame_offset()?;
        self.add_rule(Rule::CfaOffset(base.saturating_add(offset)))
    }

    /// `saved, holder`
    pub(super) fn saved_in_register(&mut self) -> Result<()> {
        let saved = self.column()?;
        self.cursor.expect(b',')?;
        let holder = self.column()?;
        self.add_rule(Rule::Register(saved, holder))
    }

    /// A register, by its name or by its number in DWARF.
    fn column(&mut self) -> Result<Register> {
        let before = self.cursor;
        let register = if before.peek().is_ascii_digit() { None } else { self.register() };
        match register {
            Some(register) if matches!(register.class(), RegClass::Gpr | RegClass::Fpr) => {
                Ok(unwind::column(register))
            }
            Some(_) => Err(before.expected("a general or floating-point register")),
            None => Ok(Register(self.bounded("a register's number", 0..=u16::MAX.into())? as u16)),
        }
    }

    fn frame_offset(&mut self) -> Result<i32> {
        Ok(self.bounded("the offset", (-i32::MAX).into()..=i32::MAX.into())? as i32)
    }

    /// `encoding, symbol`, or just the encoding that means none.
    fn pointer(&mut self) -> Result<Option<(DwEhPe, Sym)>> {
        use gimli::{
            DW_EH_PE_absptr, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_sdata8, DW_EH_PE_udata4,
            DW_EH_PE_udata8,
        };
        let encoding = DwEhPe(self.bounded("the encoding", 0..=255)? as u8);
        if encoding == DW_EH_PE_omit {
            return Ok(None);
        }
        let applications = [DW_EH_PE_absptr, DW_EH_PE_pcrel];
        let formats =
            [DW_EH_PE_absptr, DW_EH_PE_udata4, DW_EH_PE_udata8, DW_EH_PE_sdata4, DW_EH_PE_sdata8];
        if !applications.contains(&encoding.application()) || !formats.contains(&encoding.format())
        {
            return Err(error!(
                Unsupported,
                "the pointer encoding {:#x} is not supported", encoding.0
            )
            .with_help("a pointer is absolute or relative, in 4 or 8 bytes"));
        }
        self.cursor.expect(b',')?;
        Ok(Some((encoding, self.symbol()?)))
    }

    /// glibc uses `.cfi_label` only to keep the rules after it out of the common entry, where we never put any.
    pub(super) fn frame_label(&mut self) -> Result<()> {
        self.builder.frames.open_frame()?;
        let label = self.symbol()?;
        self.builder.frames.labels.push(label);
        Ok(())
    }
}
