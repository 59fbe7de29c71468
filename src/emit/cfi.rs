//! Unwind rules, under the names of GNU's `.cfi_` directives.

use super::{Assembler, Code};
use crate::error::{Result, error};
use crate::isa::{Gpr, Reg, RegClass};
use crate::module::unwind::{self, Format, Frame, Rule, Table};
use crate::module::{Module, SymbolId};

/// Each rule holds from the next instruction on. At the start, the frame's address, which is the caller's
/// `$sp`, is in `$sp`, and the return address is in `$ra`. A panic or an exception can pass only through
/// code that has a rule. These methods need the cargo feature `unwind`, which `jit` includes.
impl Assembler {
    /// The frame's address is `base` plus `offset`.
    pub fn cfi_def_cfa(&mut self, base: Gpr, offset: i32) {
        if offset < 0 {
            return self.fail(error!(Operand, "a frame's address cannot be below {base}"));
        }
        self.note_rules([unwind::frame_at(base, offset.into())]);
    }

    /// The caller's value of a general or float register is at `offset`, a multiple of 8, from the frame's
    /// address.
    pub fn cfi_offset(&mut self, register: impl Into<Reg>, offset: i32) {
        if offset % 8 != 0 {
            return self.fail(error!(Operand, "a saved register's offset must be a multiple of 8"));
        }
        self.note_register(register.into(), |register| unwind::saved_at(register, offset.into()));
    }

    /// A general or float register has the caller's value again.
    pub fn cfi_restore(&mut self, register: impl Into<Reg>) {
        self.note_register(register.into(), unwind::restored);
    }

    /// Sets the rules aside, as before an epilogue that more code follows.
    pub fn cfi_remember_state(&mut self) {
        self.deferred().remembered_states += 1;
        self.note_rules([Rule::RememberState]);
    }

    /// Goes back to the rules that were last set aside.
    pub fn cfi_restore_state(&mut self) {
        let Some(left) = self.deferred().remembered_states.checked_sub(1) else {
            return self.fail(error!(Operand, "`cfi_restore_state` has no state to restore"));
        };
        self.deferred().remembered_states = left;
        self.note_rules([Rule::RestoreState]);
    }

    fn note_register(&mut self, register: Reg, rule: impl FnOnce(Reg) -> Rule) {
        match register.class() {
            RegClass::Gpr | RegClass::Fpr => self.note_rules([rule(register)]),
            _ => self.fail(error!(Operand, "unwind tables have no number for {register}")),
        }
    }

    pub(crate) fn note_rules(&mut self, rules: impl IntoIterator<Item = Rule>) {
        let here = self.here();
        self.code.rules.extend(rules.into_iter().map(|rule| (here, rule)));
    }
}

impl Code {
    pub(crate) fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Each rule, with the offset from which it holds.
    pub(crate) fn unwind_rules(&self) -> impl Iterator<Item = (u32, Rule)> {
        let len = 4 * self.words.len();
        // A rule after the last instruction describes nothing.
        self.rules.iter().filter_map(move |(label, rule)| {
            let offset = self.offset(*label).filter(|&offset| offset < len)?;
            Some((offset as u32, rule.clone()))
        })
    }

    /// Gives the code, which `module` has at the symbol `start`, its entry in `.eh_frame`.
    pub(super) fn describe_frame(&self, module: &mut Module, start: SymbolId) -> Result<()> {
        let frame = Frame::new(start, 0, 4 * self.words.len() as u32);
        let mut table = Table::default();
        table.push(frame, self.unwind_rules());
        module.append_unwind_table(table.encode(Format::GENERATED)?);
        module.unwind.push(frame, self.unwind_rules());
        Ok(())
    }
}
