//! Writes the line table, `.debug_line`.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use gimli::write::{
    Address, DebugLine, FileId, FileInfo, LineProgram, LineString, LineStringTable, StringTable,
};
use gimli::{Encoding, Format, LineEncoding};
use hashbrown::HashSet;

use super::Finisher;
use crate::error::{Result, error};
use crate::module::dwarf::{Output, unwritable};
use crate::module::{Section, SectionFlags};
use crate::syntax::gnu::builder::lines::{File, Row};
use crate::syntax::gnu::builder::symbols::Definition;
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::Sym;

impl Finisher<'_> {
    /// `order` has the indices of the rows, in order of address.
    pub(super) fn write_lines(&mut self, order: &[u32]) -> Result<()> {
        if self.object.lines.files.is_empty() {
            return Ok(());
        }
        // A compiler that writes the table itself uses no `.loc`.
        let is_table = |section: &Section| section.name == ".debug_line" && section.size() > 0;
        if self.module.sections.iter().any(is_table) {
            if order.is_empty() {
                return Ok(());
            }
            return Err(error!(
                Operand,
                "the file has both `.loc` and contents of its own in `.debug_line`"
            ));
        }
        let (mut program, ids) = file_table(&self.object.lines.files, self.object.address_size);
        let rows = core::mem::take(&mut self.object.lines.rows);
        let section_of =
            |&index: &u32| self.object.fragments.section(rows[index as usize].position);
        let sequences = Vec::from_iter(order.chunk_by(|a, b| section_of(a) == section_of(b)));
        for sequence in sequences {
            self.sequence(&mut program, &ids, sequence.iter().map(|&index| &rows[index as usize]));
        }
        let mut output = DebugLine(Output::new());
        let encoding = program.encoding();
        let mut line_strings = LineStringTable::default();
        let written =
            program.write(&mut output, encoding, &mut line_strings, &mut StringTable::default());
        written.map_err(unwritable)?;
        let table = output.0.finish(|number| Sym(number as u32))?;
        self.append_table(".debug_line", SectionFlags::default(), 1, table)
    }

    /// Adds the rows of one section. `ids` are by the number of a file.
    fn sequence<'r>(
        &mut self,
        program: &mut LineProgram,
        ids: &[Option<FileId>],
        rows: impl Iterator<Item = &'r Row>,
    ) {
        let mut base = 0;
        let mut section_size = 0;
        let mut previous = None;
        for row in rows {
            let location = self.locate(row.position);
            // Setting the address is also how a table says that views start again at the same address.
            if previous.is_none_or(|previous| previous == location.offset && row.resets_view) {
                let label = self.object.symbols.anonymous(b"", 0, Definition::Label(row.position));
                program.set_address(Address::Symbol { symbol: label.0 as usize, addend: 0 });
                base = location.offset;
                section_size = self.module.section_mut(location.section).size();
            }
            previous = Some(location.offset);
            let next = program.row();
            next.address_offset = location.offset - base;
            next.file =
                ids[row.file as usize].expect("a `.loc` names only a file that is declared");
            next.line = row.line.into();
            next.column = row.column.into();
            next.discriminator = row.discriminator.into();
            next.isa = row.isa.into();
            next.is_statement = row.is_statement;
            next.basic_block = row.is_basic_block;
            next.prologue_end = row.is_prologue_end;
            next.epilogue_begin = row.is_epilogue_begin;
            program.generate_row();
        }
        program.end_sequence(section_size - base);
    }
}

/// A program whose files have the numbers that the text gives them, since `.debug_info` uses those too. It
/// comes with gimli's ID for each number.
fn file_table(
    files: &BTreeMap<u32, (File, Place)>,
    address_size: u8,
) -> (LineProgram, Vec<Option<FileId>>) {
    let text = |bytes: &[u8]| LineString::String(bytes.into());
    let info = |file: &File| FileInfo {
        md5: file.md5.unwrap_or_default(),
        source: Some(text(file.source.as_deref().unwrap_or_default())),
        ..FileInfo::default()
    };
    let file_numbered = |number: u32| files.get(&number).map(|(file, _)| file);
    // Only DWARF 5 has a file 0.
    let version = if files.contains_key(&0) { 5 } else { 4 };
    let primary = file_numbered(0).cloned().unwrap_or_default();
    // gimli merges equal entries, and GCC makes file 1 the same as file 0. File 0 then gets another spelling.
    let is_repeated = files.range(1..).any(|(_, (file, _))| {
        file.name == primary.name && (file.folder.is_empty() || file.folder == primary.folder)
    });
    let primary_name = if is_repeated { respelled(&primary.name, 1) } else { primary.name.clone() };
    let mut program = LineProgram::new(
        Encoding { address_size, format: Format::Dwarf32, version },
        LineEncoding::default(),
        text(&primary.folder),
        None,
        text(&primary_name),
        Some(info(&primary)),
    );
    program.file_has_md5 = files.values().all(|(file, _)| file.md5.is_some());
    program.file_has_source = files.values().any(|(file, _)| file.source.is_some());

    let mut ids = alloc::vec![program.files().next().map(|(id, ..)| id)];
    let mut entries: HashSet<_> = HashSet::from([(primary_name, program.default_directory())]);
    let mut respellings = 0;
    for number in 1..=files.last_key_value().map_or(0, |(&last, _)| last) {
        let unused = File { name: alloc::format!("<unused {number}>").into(), ..File::default() };
        let file = file_numbered(number).unwrap_or(&unused);
        let folder = if file.folder.is_empty() {
            program.default_directory()
        } else {
            program.add_directory(text(&file.folder))
        };
        let mut name = file.name.clone();
        while !entries.insert((name.clone(), folder)) {
            respellings += 1;
            name = respelled(&file.name, respellings);
        }
        ids.push(Some(program.add_file(text(&name), folder, Some(info(file)))));
    }
    (program, ids)
}

/// Another path to the same file, which differs for each `serial` from 1 up.
fn respelled(path: &[u8], serial: u32) -> Vec<u8> {
    let (folder, name) =
        path.split_at(path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1));
    // The number is written in binary, which keeps the path short however often a file is repeated.
    let digit = |bit: u32| if serial >> bit & 1 == 1 { "./" } else { ".//" };
    let detour: alloc::string::String = (0..=serial.ilog2()).map(digit).collect();
    [folder, detour.as_bytes(), name].concat()
}
