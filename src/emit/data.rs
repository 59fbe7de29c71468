//! Data among the instructions: bytes, literal pools, and tables of labels.

use core::mem;

use super::deferred::Task;
use super::{Assembler, Label};
use crate::error::error;
use crate::isa::Gpr;

impl Assembler {
    /// Emits bytes that are never run, and zeros up to the next word.
    pub fn data_bytes(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(4) {
            let mut word = [0; 4];
            word[..chunk.len()].copy_from_slice(chunk);
            self.data(u32::from_le_bytes(word));
        }
    }

    /// Emits a word with the distance in bytes, which may be negative, from `base` to `target`.
    pub fn data_distance(&mut self, target: Label, base: Label) {
        let at = self.here();
        self.deferred().tasks.push(Task::Distance { at, target, base });
        self.data(0);
    }

    /// Emits 8 bytes with the address of `target`, so the code needs [linking](super::Code::link). They are
    /// not aligned unless [`align`](Self::align) comes first.
    ///
    /// To have that address in a register, [`pcaddi`](Self::pcaddi) takes a label, and needs no linking.
    pub fn data_address(&mut self, target: Label) {
        let at = self.here();
        self.deferred().tasks.push(Task::Address { at, target });
        self.data_bytes(&[0; 8]);
    }

    /// The label of a constant in the next [`pool`](Self::pool), where equal ones share a place. It is aligned
    /// to its size, up to 32 bytes.
    pub fn literal(&mut self, bytes: &[u8]) -> Label {
        if let Some(&label) = self.deferred().pool.shared.get(bytes) {
            return label;
        }
        let label = self.label();
        self.deferred().pool.shared.insert(bytes.into(), label);
        label
    }

    /// Sets `rd` to `value` by a load from the next [`pool`](Self::pool), in two instructions.
    pub fn load_literal(&mut self, rd: Gpr, value: u64) {
        let literal = self.literal(&value.to_le_bytes());
        self.load_from(rd, literal);
    }

    pub(super) fn load_from(&mut self, rd: Gpr, literal: Label) {
        if rd == Gpr::ZERO {
            return self.fail(error!(Operand, "a literal cannot be loaded through {rd}"));
        }
        self.pcaddi(rd, literal);
        self.ld_d(rd, rd, 0);
    }

    /// Emits the literals so far, which no instruction may run into. [`finish`](Self::finish) puts those that
    /// are left at the end, so this is needed only to keep them within the 2 MiB that `pcaddi` reaches.
    pub fn pool(&mut self) {
        let Some(deferred) = &mut self.code.deferred else { return };
        let literals = mem::take(&mut deferred.pool).into_literals();
        if let Some(first) = literals.first() {
            self.align(first.alignment as u32);
        }
        for literal in literals {
            self.bind(literal.label);
            self.data_bytes(&literal.bytes);
        }
    }

    /// Jumps to `targets[index]`, and overwrites `scratch`. The caller must have checked the index.
    pub fn jump_table(&mut self, index: Gpr, scratch: Gpr, targets: &[Label]) {
        if scratch == Gpr::ZERO || scratch == index {
            return self
                .fail(error!(Operand, "a jump table on {index} cannot use {scratch} as scratch"));
        }
        if targets.is_empty() {
            return self.fail(error!(Operand, "a jump table needs a target"));
        }
        // The entries are jumps, so one register does, and the code needs no linking.
        let table = self.label();
        self.pcaddi(scratch, table);
        self.alsl_d(scratch, index, scratch, 2);
        self.jr(scratch);
        self.bind(table);
        for &target in targets {
            self.b(target);
        }
    }
}
