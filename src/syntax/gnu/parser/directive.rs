//! The table of directives, and those that belong to no larger family. The ones that decide which text is
//! read, such as `.if` and `.macro`, are the reader's.

use alloc::string::String;

use super::Parser;
use super::stabs::Stab;
use super::symbol::Reservation;
use crate::error::{Error, Result, error};
use crate::module::symbol::Visibility;
use crate::module::unwind::Rule;
use crate::module::{Binding, RelocKind, SectionFlags};
use crate::syntax::gnu::builder::sections::LAST_SUBSECTION;
use crate::syntax::gnu::diagnostics::Place;

type Row = (&'static str, fn(&mut Parser<'_>, Place) -> Result<()>);

macro_rules! directives {
    (|$parser:ident, $start:ident| $($($name:literal)|+ => $action:expr,)*) => {
        #[allow(unused_variables, reason = "few rows need the place of the name")]
        pub(super) static DIRECTIVES: &[Row] = &[$($(($name, |$parser, $start| $action),)+)*];
    };
}

directives! {
    |parser, start|
    ".byte" | ".dc.b" => parser.integers::<1>(),
    ".2byte" | ".half" | ".hword" | ".short" | ".dc" | ".dc.w" => parser.integers::<2>(),
    ".4byte" | ".word" | ".long" | ".int" | ".dc.l" => parser.integers::<4>(),
    ".8byte" | ".dword" | ".quad" => parser.integers::<8>(),
    ".dc.a" => if parser.is_la64() { parser.integers::<8>() } else { parser.integers::<4>() },
    ".uleb128" => parser.leb128s(false),
    ".sleb128" => parser.leb128s(true),
    ".octa" => parser.octas(),
    ".float" | ".single" | ".dc.s" => parser.floats(4),
    ".double" | ".dc.d" => parser.floats(8),
    ".dtprelword" => parser.relocated_data(RelocKind::TLS_DTPREL32, 4),
    ".dtpreldword" => parser.relocated_data(RelocKind::TLS_DTPREL64, 8),
    ".ascii" => parser.strings(b""),
    ".asciz" | ".string" | ".string8" => parser.strings(b"\0"),
    ".string16" => parser.wide_strings(2),
    ".string32" => parser.wide_strings(4),
    ".string64" => parser.wide_strings(8),
    ".dcb.b" | ".ds.b" => parser.block(1),
    ".dcb" | ".dcb.w" | ".ds" | ".ds.w" => parser.block(2),
    ".dcb.l" | ".ds.l" | ".ds.s" => parser.block(4),
    ".ds.d" => parser.block(8),
    ".dcb.s" => parser.block_of_floats(4),
    ".dcb.d" => parser.block_of_floats(8),
    ".nop" => parser.nops(),
    ".base64" => parser.base64(),
    ".zero" | ".space" | ".skip" => parser.block(1),
    ".fill" => parser.fill(),
    ".org" => parser.org(),
    ".align" | ".p2align" => parser.align_to_power(1),
    ".p2alignw" => parser.align_to_power(2),
    ".p2alignl" => parser.align_to_power(4),
    ".balign" => parser.align_to_bytes(1),
    ".balignw" => parser.align_to_bytes(2),
    ".balignl" => parser.align_to_bytes(4),

    ".text" => parser.standard_section(".text"),
    ".data" => parser.standard_section(".data"),
    ".bss" => parser.standard_section(".bss"),
    ".section" => parser.section(false),
    ".pushsection" => parser.section(true),
    ".popsection" => parser.builder.sections.pop(&mut parser.builder.fragments),
    ".previous" => parser.builder.sections.enter_previous(&mut parser.builder.fragments),
    ".subsection" => parser.subsection(),
    ".struct" | ".offset" => parser.structure(),
    ".attach_to_group" => parser.attach_to_group(),

    ".globl" | ".global" | ".xdef" => parser.bind(Binding::Global),
    ".weak" => parser.bind(Binding::Weak),
    ".local" => parser.bind(Binding::Local),
    ".hidden" => parser.visibility(Visibility::Hidden),
    ".protected" => parser.visibility(Visibility::Protected),
    ".internal" => parser.visibility(Visibility::Internal),
    ".type" => parser.symbol_type(),
    ".size" => parser.size(),
    ".set" | ".equ" => parser.set(),
    ".equiv" => parser.equiv(),
    ".eqv" => parser.eqv(),
    ".comm" | ".common" => parser.common(Reservation::Common),
    ".lcomm" => parser.common(Reservation::Local),
    ".tls_common" => parser.common(Reservation::ThreadLocal),
    ".symver" => parser.symver(),
    ".weakref" => parser.weakref(),
    ".reloc" => parser.reloc(),

    ".file" => parser.file(),
    ".loc" => parser.loc(),
    ".cfi_sections" => parser.frame_sections(),
    ".cfi_startproc" => parser.start_frame(start),
    ".cfi_endproc" => parser.builder.frames.end(parser.builder.fragments.position()),
    ".cfi_signal_frame" => parser.signal_frame(),
    ".cfi_return_column" => parser.return_column(),
    ".cfi_personality" => parser.personality(),
    ".cfi_lsda" => parser.lsda(),
    ".cfi_def_cfa" => parser.rule_with_offset(Rule::Cfa),
    ".cfi_def_cfa_register" => parser.rule_of_column(Rule::CfaRegister),
    ".cfi_def_cfa_offset" => parser.cfa_offset_from(0),
    ".cfi_adjust_cfa_offset" => parser.cfa_offset_from(parser.builder.frames.cfa_offset),
    ".cfi_offset" => parser.rule_with_offset(Rule::Offset),
    ".cfi_val_offset" => parser.rule_with_offset(Rule::ValOffset),
    ".cfi_rel_offset" => parser.relative_offset(),
    ".cfi_register" => parser.saved_in_register(),
    ".cfi_same_value" => parser.rule_of_column(Rule::SameValue),
    ".cfi_restore" => parser.rule_of_each_column(Rule::Restore),
    ".cfi_undefined" => parser.rule_of_each_column(Rule::Undefined),
    ".cfi_remember_state" => parser.add_rule(Rule::RememberState),
    ".cfi_restore_state" => parser.add_rule(Rule::RestoreState),
    ".cfi_escape" => parser.escape(),
    ".cfi_label" => parser.frame_label(),
    ".stabs" => parser.stab(Stab::WithString),
    ".stabn" => parser.stab(Stab::WithValue),
    ".stabd" => parser.stab(Stab::Here),

    ".ident" => parser.ident(),
    ".option" => parser.option(),
    ".err" | ".error" | ".abort" => Err(parser.message()?),
    ".warning" | ".print" => parser.warning(start),
    ".fail" => parser.fail(start),
    ".version" => parser.version_note(),
    ".gnu_attribute" => parser.attribute(),
    // These only inform a linker's optimisations or a listing, and an undefined symbol is external anyway.
    ".addrsig" | ".list" | ".nolist" | ".eject" | ".page" | ".nopage" | ".endfunc" => Ok(()),
    ".addrsig_sym" => parser.name().map(drop),
    ".cg_profile" => parser.call_graph_edge(),
    ".extern" | ".xref" | ".func" | ".linefile" | ".title" | ".ttl" | ".sbttl" | ".psize" | ".plen" | ".llen"
    | ".lflags" | ".spc" | ".format" | ".noformat" | ".name" | ".debug" => parser.ignore(),
}

impl Parser<'_> {
    fn ignore(&mut self) -> Result<()> {
        self.cursor.skip_statement();
        Ok(())
    }

    /// `caller, callee, count`
    fn call_graph_edge(&mut self) -> Result<()> {
        for _ in ["caller", "callee"] {
            self.name()?;
            self.cursor.expect(b',')?;
        }
        self.absolute()?;
        Ok(())
    }

    fn ident(&mut self) -> Result<()> {
        let text = self.cursor.string()?;
        let section = (".comment", SectionFlags::MERGE | SectionFlags::STRINGS);
        self.builder.in_section(section, LAST_SUBSECTION, |builder| {
            let subsection = builder.fragments.current();
            builder.sections.get_mut(subsection.section).entry_size = 1;
            // As in any table of strings, the first is the empty one.
            if subsection.len() == 0 {
                builder.fragments.append(b"\0")?;
            }
            builder.fragments.append(&text)?;
            builder.fragments.append(b"\0")
        })
    }

    /// `.option` only switches linker relaxation, which we never ask for.
    fn option(&mut self) -> Result<()> {
        let before = self.cursor;
        match self.cursor.word_text() {
            b"relax" | b"norelax" => {}
            b"push" => self.pushed_options += 1,
            b"pop" if self.pushed_options > 0 => self.pushed_options -= 1,
            b"pop" => return Err(error!(Syntax, "no `.option push` comes before this")),
            _ => return Err(before.expected("`push`, `pop`, `relax` or `norelax`")),
        }
        Ok(())
    }

    fn warning(&mut self, start: Place) -> Result<()> {
        let warning = self.message()?;
        self.diagnostics.warn(warning.at(self.cursor.since(start)));
        Ok(())
    }

    /// `number`. From 500 on it is only a warning.
    fn fail(&mut self, start: Place) -> Result<()> {
        let number = self.absolute()?;
        let failure = error!(Syntax, "the file asks to report the failure {number}");
        if number < 500 {
            return Err(failure);
        }
        self.diagnostics.warn(failure.at(self.cursor.since(start)));
        Ok(())
    }

    /// What `.error` or `.warning` has to say.
    fn message(&mut self) -> Result<Error> {
        if self.cursor.is_at_end_of_statement() {
            return Ok(error!(Syntax, "the file asks to report this line"));
        }
        Ok(error!(Syntax, "{}", String::from_utf8_lossy(&self.cursor.string()?)))
    }
}
