//! Which line of source each instruction is from, by the object's DWARF.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use gimli::{AttributeValue, DebugLine, DebugLineOffset, EndianSlice, LittleEndian};

use crate::module::Module;
use crate::sim::Image;

const TABLE: &str = ".debug_line";

/// The most bytes of a file's name that are shown.
const MAX_NAME: usize = 256;

/// Whether the section of this name holds line tables or the names in them.
pub(super) fn is_needed(section: &[u8]) -> bool {
    [TABLE, ".debug_line_str", ".debug_str"].iter().any(|name| name.as_bytes() == section)
}

struct Row {
    address: u64,
    /// The index of the file, and the line. `None` ends a sequence, or stands for no line.
    source: Option<(usize, u64)>,
}

#[derive(Default)]
pub(super) struct Lines {
    files: Vec<String>,
    /// In order of address.
    rows: Vec<Row>,
}

impl Lines {
    /// Lines only help a reader, so whatever cannot be read is left out.
    pub(super) fn read(module: &Module, image: &Image) -> Self {
        let mut lines = Self::default();
        for (number, section) in
            module.sections.iter().enumerate().filter(|(_, it)| it.name == TABLE)
        {
            let mut table = section.bytes.clone();
            if image.section(number).is_some_and(|start| image.read_into(start, &mut table).is_ok())
            {
                let mut offset = 0;
                while let Ok(end) = lines.add_program(&table, offset, image) {
                    offset = end;
                }
            }
        }
        lines.rows.sort_by_key(|row| (row.address, row.source.is_some()));
        lines
    }

    /// Adds the rows of the program at `offset`, and returns where it ends.
    fn add_program(&mut self, table: &[u8], offset: usize, image: &Image) -> gimli::Result<usize> {
        let program =
            DebugLine::new(table, LittleEndian).program(DebugLineOffset(offset), 8, None, None)?;
        let header = program.header();
        let end =
            offset + usize::from(header.format().initial_length_size()) + header.unit_length();
        let first_file = self.files.len();
        // Before DWARF 5, the files count from 1.
        let numbers = 0..=header.file_names().len() as u64;
        let name = |number| header.file(number).map(|file| file_name(file.path_name(), image));
        self.files.extend(numbers.map(|number| name(number).unwrap_or_default()));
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

    /// `queue.c:12`.
    pub(super) fn at(&self, pc: u64) -> Option<String> {
        let (file, line) =
            self.rows[..self.rows.partition_point(|row| row.address <= pc)].last()?.source?;
        Some(format!("{}:{line}", self.files.get(file)?))
    }
}

/// The last part of a path.
fn file_name(path: AttributeValue<EndianSlice<'_, LittleEndian>>, image: &Image) -> String {
    // The strings are loaded too, so an offset among them has been linked to an address.
    let path = match path {
        AttributeValue::String(bytes) => bytes.to_string_lossy().into_owned(),
        AttributeValue::DebugLineStrRef(offset) => {
            image.read_string(offset.0 as u64, 16 * MAX_NAME)
        }
        AttributeValue::DebugStrRef(offset) => image.read_string(offset.0 as u64, 16 * MAX_NAME),
        _ => String::new(),
    };
    path.rsplit('/').next().unwrap_or_default().chars().take(MAX_NAME).collect()
}
