//! Does what was deferred until every label has its final place.

use super::deferred::Task;
use super::{Code, Label};
use crate::error::{Result, error};
use crate::module::{RelocKind, Relocation, SymbolId};

impl Code {
    /// Does the tasks, now that every label has its final place.
    pub(super) fn complete(mut self) -> Result<Self> {
        let Some(mut deferred) = self.deferred.take() else { return Ok(self) };
        for task in deferred.tasks.drain(..) {
            self.carry_out(task)?;
        }
        self.relocations.sort_by_key(|relocation| relocation.offset);
        self.deferred = Some(deferred);
        Ok(self)
    }

    fn carry_out(&mut self, task: Task) -> Result<()> {
        const KEEP_SHORT: &str = "or keep conditional branches within 128 KiB";
        match task {
            Task::KeepOffset(label, told) => {
                if self.bound_offset(label)? == told {
                    return Ok(());
                }
                Err(error!(Label, "widening a branch moves the offset {told}, which was read")
                    .with_help(alloc::format!("use a label and `Code::offset`, {KEEP_SHORT}")))
            }
            Task::KeepSize { start, end, size } => {
                let start = self.bound_offset(start)?;
                if self.bound_offset(end)? - start == size {
                    return Ok(());
                }
                Err(error!(Label, "widening a branch resizes the patchable site at offset {start}")
                    .with_help(alloc::format!("use `b` in the site, {KEEP_SHORT}")))
            }
            Task::Distance { at, target, base } => {
                let distance = self.bound_offset(target)? as i64 - self.bound_offset(base)? as i64;
                let distance = i32::try_from(distance)
                    .map_err(|_| error!(Label, "two labels are more than 2 GiB apart"))?;
                let at = self.bound_offset(at)?;
                self.words[at / 4] = distance as u32;
                Ok(())
            }
            Task::Address { at, target } => {
                self.relocations.push(Relocation {
                    offset: self.bound_offset(at)? as u64,
                    kind: RelocKind::ABS64,
                    symbol: SymbolId::CODE_START,
                    addend: self.bound_offset(target)? as i64,
                });
                Ok(())
            }
        }
    }

    fn bound_offset(&self, label: Label) -> Result<usize> {
        self.offset(label).ok_or_else(|| {
            error!(Label, "data refers to a label that is never bound, or is another assembler's")
        })
    }
}
