//! What `.file` and `.loc` have said: the rows of the line table.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::fragments::{Fragments, Position};
use crate::error::{Result, error};
use crate::syntax::gnu::diagnostics::Place;

#[derive(Default)]
pub(crate) struct Lines {
    /// By number: the file, and where it is declared.
    pub(crate) files: BTreeMap<u32, (File, Place)>,
    /// How many files are declared from number 1 on, without a gap.
    unbroken_files: u32,
    pub(crate) rows: Vec<Row>,
    /// A row without a view belongs to the next instruction, wherever that ends up.
    pending: Option<Row>,
    /// `is_stmt` and `isa` last from one `.loc` to the next.
    is_not_statement: bool,
    isa: u32,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct File {
    pub(crate) folder: Vec<u8>,
    pub(crate) name: Vec<u8>,
    pub(crate) md5: Option<[u8; 16]>,
    pub(crate) source: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub(crate) position: Position,
    pub(crate) file: u32,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) discriminator: u32,
    pub(crate) isa: u32,
    pub(crate) is_statement: bool,
    pub(crate) is_basic_block: bool,
    pub(crate) is_prologue_end: bool,
    pub(crate) is_epilogue_begin: bool,
    /// `view -0`: numbering starts again, although the address may be the same.
    pub(crate) resets_view: bool,
    /// How many rows before it have its address. Layout works this out.
    pub(crate) view: u32,
}

impl Lines {
    pub(super) fn record_count(&self) -> usize {
        self.rows.len() + self.files.len()
    }

    #[inline]
    pub(super) fn view(&self, row: u32) -> i64 {
        self.rows.get(row as usize).map_or(0, |row| row.view.into())
    }

    /// A file may be declared again, in the same words.
    pub(crate) fn declare_file(&mut self, number: u32, file: File, place: Place) -> Result<()> {
        if self.files.get(&number).is_some_and(|(known, _)| *known != file) {
            return Err(error!(Symbol, "file {number} is already another"));
        }
        self.files.entry(number).or_insert((file, place));
        while self.files.contains_key(&(self.unbroken_files + 1)) {
            self.unbroken_files += 1;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn has_file(&self, number: u32) -> bool {
        (1..=self.unbroken_files).contains(&number) || self.files.contains_key(&number)
    }

    /// The first number that is missing, and the place of a file with a higher one.
    pub(crate) fn first_gap(&self) -> Option<(u32, Place)> {
        let missing = self.unbroken_files + 1;
        self.files.range(missing..).next().map(|(_, &(_, place))| (missing, place))
    }

    /// A row that has no options of its own yet.
    #[inline]
    pub(crate) fn new_row(&self, position: Position, file: u32, line: u32, column: u32) -> Row {
        Row {
            position,
            file,
            line,
            column,
            discriminator: 0,
            isa: self.isa,
            is_statement: !self.is_not_statement,
            is_basic_block: false,
            is_prologue_end: false,
            is_epilogue_begin: false,
            resets_view: false,
            view: 0,
        }
    }

    #[inline]
    pub(crate) fn add_row(&mut self, row: Row, has_view: bool) {
        self.isa = row.isa;
        self.is_not_statement = !row.is_statement;
        if has_view {
            self.rows.push(row);
        } else {
            self.pending = Some(row);
        }
    }

    #[inline(always)]
    pub(crate) fn place_pending_row(&mut self, fragments: &Fragments) {
        if let Some(row) = &self.pending {
            self.rows.push(Row { position: fragments.position(), ..*row });
            self.pending = None;
        }
    }
}
