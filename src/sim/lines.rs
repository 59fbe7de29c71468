//! Which line of source each instruction is from, by a file's DWARF.
//!
//! Lines only help a reader, so whatever cannot be read is left out.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use gimli::{AttributeValue, DebugLine, DebugLineOffset, EndianSlice, LittleEndian};

use super::Image;
use crate::elf::read::{self, file::File};
use crate::error::Result;
use crate::module::{Module, SectionFlags};

pub(crate) const TABLE: &str = ".debug_line";
/// The sections that the names in a table may be in.
pub(crate) const NAMES: [&str; 2] = [".debug_line_str", ".debug_str"];

/// The most bytes of a name that are kept.
pub(crate) const MAX_NAME: usize = 1024;

struct Row {
    address: u64,
    /// The index of the file, and the line. `None` ends a sequence, or stands for no line.
    source: Option<(usize, u64)>,
}

#[derive(Default)]
pub(crate) struct Lines {
    files: Vec<String>,
    /// In order of address.
    rows: Vec<Row>,
}

/// The object, with its line tables marked as loaded, so that linking applies their relocations.
pub(crate) fn module_with_lines(file: &File<'_>) -> Result<Module> {
    read::module::with_flags(file, |section| {
        let is_named = |name: &[u8]| NAMES.iter().chain([&TABLE]).any(|it| it.as_bytes() == name);
        let is_lines =
            section.name().is_ok_and(is_named) && !section.flags().has(SectionFlags::COMPRESSED);
        if is_lines { SectionFlags::ALLOC } else { section.flags() }
    })
}

impl Lines {
    /// `image` is the loaded [`module_with_lines`].
    pub(crate) fn of_object(module: &Module, image: &Image) -> Self {
        let mut lines = Self::default();
        for (number, section) in
            module.sections.iter().enumerate().filter(|(_, it)| it.name == TABLE)
        {
            let mut table = section.bytes.clone();
            if image.section(number).is_some_and(|start| image.read_into(start, &mut table).is_ok())
            {
                // The names are loaded too, so an offset among them has been linked to an address.
                lines.add_table(&table, |_, address| image.read_string(address as u64, MAX_NAME));
            }
        }
        lines
    }

    /// `name_at` is given an index into [`NAMES`], and an offset in that section.
    pub(crate) fn add_table(&mut self, table: &[u8], name_at: impl Fn(usize, usize) -> String) {
        let mut offset = 0;
        while let Ok(end) = self.add_program(table, offset, &name_at) {
            offset = end;
        }
        self.rows.sort_by_key(|row| (row.address, row.source.is_some()));
    }

    /// Adds the rows of the program at `offset`, and returns where it ends.
    fn add_program(
        &mut self,
        table: &[u8],
        offset: usize,
        name_at: &impl Fn(usize, usize) -> String,
    ) -> gimli::Result<usize> {
        let program =
            DebugLine::new(table, LittleEndian).program(DebugLineOffset(offset), 8, None, None)?;
        let header = program.header();
        let end =
            offset + usize::from(header.format().initial_length_size()) + header.unit_length();
        let text = |value: AttributeValue<EndianSlice<'_, LittleEndian>>| match value {
            AttributeValue::String(bytes) => {
                bytes.to_string_lossy().chars().take(MAX_NAME).collect()
            }
            AttributeValue::DebugLineStrRef(offset) => name_at(0, offset.0),
            AttributeValue::DebugStrRef(offset) => name_at(1, offset.0),
            _ => String::new(),
        };
        let path = |number| {
            let file = header.file(number)?;
            let name = text(file.path_name());
            // Folder 0 is where the compiler ran, which means nothing to a reader elsewhere.
            let needs_folder = file.directory_index() != 0 && !name.starts_with('/');
            let folder = if needs_folder { file.directory(header) } else { None };
            Some(folder.map_or(name.clone(), |folder| format!("{}/{name}", text(folder))))
        };
        let first_file = self.files.len();
        // Before DWARF 5, the files count from 1.
        self.files.extend(
            (0..=header.file_names().len() as u64).map(|number| path(number).unwrap_or_default()),
        );
        let mut rows = program.rows();
        while let Some((_, row)) = rows.next_row()? {
            let file =
                usize::try_from(row.file_index()).ok().and_then(|it| it.checked_add(first_file));
            let source = match (file, row.line()) {
                (Some(file), Some(line)) if !row.end_sequence() => Some((file, line.get())),
                _ => None,
            };
            self.rows.push(Row { address: row.address(), source });
        }
        Ok(end)
    }

    /// The path and the line.
    pub(crate) fn at(&self, pc: u64) -> Option<(&str, u64)> {
        let (file, line) =
            self.rows[..self.rows.partition_point(|row| row.address <= pc)].last()?.source?;
        Some((self.files.get(file)?, line))
    }
}
