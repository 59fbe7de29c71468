//! `.file` and `.loc`: the line table, for `.debug_line`.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use gimli::LineEncoding;
use gimli::write::{
    Address, DebugLine, FileId, FileInfo, LineProgram, LineString, LineStringTable, StringTable,
};

use super::assembler::Assembler;
use super::chunk::Position;
use super::cursor::Place;
use super::dwarf::{self, Output};
use super::expr::integer;
use super::layout::at;
use super::symbol::Definition;
use crate::error::{Result, error};

/// Numbers that are skipped still take an entry in the table.
const MAX_FILE_NUMBER: i64 = 1 << 20;

#[derive(Default)]
pub(super) struct Lines {
    files: BTreeMap<u32, File>,
    /// Where each of them is declared.
    file_places: BTreeMap<u32, Place>,
    rows: Vec<Row>,
    /// The indices of the rows in order of address, once laid out.
    order: Vec<u32>,
    /// A row without a view belongs to the next instruction, wherever that ends up.
    pending: Option<Row>,
    /// `is_stmt` and `isa` last from one `.loc` to the next.
    is_not_statement: bool,
    isa: u32,
}

#[derive(Clone, Default, PartialEq)]
struct File {
    folder: Vec<u8>,
    name: Vec<u8>,
    md5: Option<[u8; 16]>,
    source: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Row {
    position: Position,
    file: u32,
    line: u32,
    column: u32,
    discriminator: u32,
    isa: u32,
    is_statement: bool,
    is_basic_block: bool,
    is_prologue_end: bool,
    is_epilogue_begin: bool,
    /// `view -0`: numbering starts again, although the address may be the same.
    resets_view: bool,
    /// How many rows before it have its address.
    view: u32,
}

impl Lines {
    pub(super) fn has_pending_row(&self) -> bool {
        self.pending.is_some()
    }

    pub(super) fn row_count(&self) -> usize {
        self.rows.len() + self.files.len()
    }

    pub(super) fn view(&self, row: u32) -> i64 {
        self.rows.get(row as usize).map_or(0, |row| row.view.into())
    }
}

impl Assembler<'_> {
    /// `"name"`, or `number ["folder"] "name" [md5 digest] [source "text"]`
    pub(super) fn file_directive(&mut self) -> Result<()> {
        if self.cursor.peek() == b'"' {
            let name = alloc::string::String::from_utf8_lossy(&self.path()?).into_owned();
            self.symbols.file.get_or_insert(self.arena.alloc_str(&name));
            return Ok(());
        }
        let place = self.cursor.place();
        let number = self.bounded("a file's number", 0..=MAX_FILE_NUMBER)? as u32;
        let mut file = File { name: self.path()?, ..File::default() };
        if self.cursor.peek() == b'"' {
            file.folder = core::mem::replace(&mut file.name, self.path()?);
        }
        if self.cursor.eat_word("md5") {
            let before = self.cursor;
            file.md5 = Some(
                integer(self.cursor.word())
                    .ok_or_else(|| before.expected("a digest of 128 bits"))?
                    .to_be_bytes(),
            );
        }
        file.source = self.cursor.eat_word("source").then(|| self.path()).transpose()?;
        if file.name.is_empty() {
            file.name = b"<stdin>".into();
        }
        self.lines.file_places.entry(number).or_insert(place);
        match self.lines.files.entry(number).or_insert_with(|| file.clone()) {
            known if *known == file => Ok(()),
            _ => Err(error!(Symbol, "file {number} is already another")),
        }
    }

    /// The table is a list, so a file that rows may name cannot come after a gap.
    pub(super) fn check_file_numbers(&mut self) {
        let mut files = self.lines.file_places.range(1..).zip(1..);
        if !self.lines.rows.is_empty()
            && let Some(((_, &place), missing)) = files.find(|&((&number, _), next)| number != next)
        {
            self.report(at(error!(Symbol, "there is no `.file {missing}`"), place));
        }
    }

    fn path(&mut self) -> Result<Vec<u8>> {
        Some(self.cursor.string()?)
            .filter(|path| !path.contains(&0))
            .ok_or_else(|| error!(Syntax, "this string cannot hold a NUL"))
    }

    /// One of the numbers of a `.loc`. Only blanks part them, so a word is all there is to each.
    fn loc_number(&mut self) -> Result<u32> {
        let before = self.cursor;
        integer(self.cursor.word())
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| before.expected("a number"))
    }

    /// `file line [column] [options]`
    pub(super) fn loc(&mut self) -> Result<()> {
        self.place_pending_row();
        let file = self.loc_number()?;
        let line = self.loc_number()?;
        if !self.lines.files.contains_key(&file) {
            return Err(error!(Symbol, "no `.file {file}` comes before this"));
        }
        let column = if self.cursor.peek().is_ascii_digit() { self.loc_number()? } else { 0 };
        let mut row = Row {
            position: self.chunks.position(),
            file,
            line,
            column,
            discriminator: 0,
            isa: self.lines.isa,
            is_statement: !self.lines.is_not_statement,
            is_basic_block: false,
            is_prologue_end: false,
            is_epilogue_begin: false,
            resets_view: false,
            view: 0,
        };
        let has_view = self.loc_options(&mut row)?;
        self.lines.isa = row.isa;
        self.lines.is_not_statement = !row.is_statement;
        if has_view {
            self.lines.rows.push(row)
        } else {
            self.lines.pending = Some(row)
        }
        Ok(())
    }

    /// Tells whether one of them is a view.
    fn loc_options(&mut self, row: &mut Row) -> Result<bool> {
        let mut has_view = false;
        while !self.cursor.is_at_end_of_statement() {
            let before = self.cursor;
            match self.cursor.word() {
                b"view" => has_view = self.view(row).map(|()| true)?,
                b"is_stmt" => {
                    let value = self.cursor;
                    row.is_statement = match self.loc_number()? {
                        0 => false,
                        1 => true,
                        _ => return Err(value.expected("0 or 1")),
                    }
                }
                b"discriminator" => row.discriminator = self.loc_number()?,
                b"isa" => row.isa = self.loc_number()?,
                b"basic_block" => row.is_basic_block = true,
                b"prologue_end" => row.is_prologue_end = true,
                b"epilogue_begin" => row.is_epilogue_begin = true,
                _ => {
                    return Err(before.expected("an option of `.loc`, such as `is_stmt` or `view`"));
                }
            }
        }
        Ok(has_view)
    }

    fn view(&mut self, row: &mut Row) -> Result<()> {
        row.resets_view = self.cursor.eat(b'-');
        if self.cursor.eat_word("0") {
            return Ok(());
        }
        if row.resets_view {
            return Err(self.cursor.expected("0"));
        }
        let sym = self.symbol()?;
        self.symbols.define(sym, Definition::View(self.lines.rows.len() as u32))
    }

    #[inline]
    pub(super) fn place_pending_row(&mut self) {
        if self.lines.pending.is_some() {
            let position = self.chunks.position();
            self.lines.rows.extend(self.lines.pending.take().map(|row| Row { position, ..row }));
        }
    }

    pub(super) fn number_views(&mut self) {
        let Lines { rows, order, .. } = &mut self.lines;
        *order = (0..rows.len() as u32).collect();
        order.sort_by_key(|&index| self.chunks.address(rows[index as usize].position));
        let mut last = None;
        for &index in order.iter() {
            let row = &mut rows[index as usize];
            let address = self.chunks.address(row.position);
            row.view = last
                .filter(|&(at, _)| at == address && !row.resets_view)
                .map_or(0, |(_, view)| view + 1);
            last = Some((address, row.view));
        }
    }

    pub(super) fn write_lines(&mut self) -> Result<()> {
        if self.lines.files.is_empty() {
            return Ok(());
        }
        // A compiler that writes the table itself uses no `.loc`.
        let is_written = self
            .module
            .sections
            .iter()
            .any(|section| section.name == ".debug_line" && section.size() > 0);
        match (is_written, self.lines.rows.is_empty()) {
            (true, true) => return Ok(()),
            (true, false) => {
                return Err(error!(
                    Operand,
                    "the file has both `.loc` and contents of its own in `.debug_line`"
                ));
            }
            (false, _) => {}
        }
        let (mut program, ids) = file_table(&self.lines.files);
        let rows = core::mem::take(&mut self.lines.rows);
        let order = core::mem::take(&mut self.lines.order);
        let section_of = |index: &u32| self.chunks.address(rows[*index as usize].position).0;
        let sequences: Vec<&[u32]> =
            order.chunk_by(|a, b| section_of(a) == section_of(b)).collect();
        for sequence in sequences {
            self.sequence(&mut program, &ids, sequence.iter().map(|&index| rows[index as usize]));
        }
        let mut output = DebugLine(Output::new());
        let encoding = program.encoding();
        program
            .write(
                &mut output,
                encoding,
                &mut LineStringTable::default(),
                &mut StringTable::default(),
            )
            .map_err(dwarf::failure)?;
        self.append_dwarf(".debug_line", 1, output.0).map(drop)
    }

    /// The rows of one section.
    fn sequence(
        &mut self,
        program: &mut LineProgram,
        ids: &BTreeMap<u32, FileId>,
        rows: impl Iterator<Item = Row>,
    ) {
        let mut base = 0;
        let mut last = None;
        let mut end = 0;
        for row in rows {
            let (section, offset) = self.chunks.address(row.position);
            if last.replace(offset).is_none_or(|last| last == offset && row.resets_view) {
                let address: Address =
                    dwarf::address(self.symbols.anonymous(b"", 0, Definition::Label(row.position)));
                program.set_address(address);
                base = offset;
                end = self.module.section_mut(section).size();
            }
            let next = program.row();
            next.address_offset = offset - base;
            next.file = ids[&row.file];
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
        program.end_sequence(end - base);
    }
}

/// A program whose files have the numbers that the text gives them, since `.debug_info` uses those too.
fn file_table(files: &BTreeMap<u32, File>) -> (LineProgram, BTreeMap<u32, FileId>) {
    let text = |bytes: &[u8]| LineString::String(bytes.into());
    let info = |file: &File| FileInfo {
        md5: file.md5.unwrap_or_default(),
        source: Some(text(file.source.as_deref().unwrap_or_default())),
        ..FileInfo::default()
    };
    let primary = files.get(&0).cloned().unwrap_or_default();
    let first = u32::from(!files.contains_key(&0));
    // gimli merges equal entries, and GCC makes file 1 the same as file 0. File 0 then gets another spelling.
    let is_repeated = files.range(1..).any(|(_, file)| {
        file.name == primary.name && (file.folder.is_empty() || file.folder == primary.folder)
    });
    let name = if is_repeated { respelled(&primary.name, 1) } else { primary.name.clone() };
    let mut program = LineProgram::new(
        dwarf::encoding(if first == 0 { 5 } else { 4 }),
        LineEncoding::default(),
        text(&primary.folder),
        None,
        text(&name),
        Some(info(&primary)),
    );
    program.file_has_md5 = files.values().all(|file| file.md5.is_some());
    program.file_has_source = files.values().any(|file| file.source.is_some());
    let mut ids: BTreeMap<u32, FileId> = program.files().map(|(id, ..)| (0, id)).collect();
    let mut seen: hashbrown::HashSet<_> =
        [(name, program.default_directory())].into_iter().collect();
    let mut respellings = 0;
    for number in 1..=files.last_key_value().map_or(0, |(&last, _)| last) {
        let unused = File { name: alloc::format!("<unused {number}>").into(), ..File::default() };
        let file = files.get(&number).unwrap_or(&unused);
        let folder = if file.folder.is_empty() {
            program.default_directory()
        } else {
            program.add_directory(text(&file.folder))
        };
        let mut name = file.name.clone();
        while !seen.insert((name.clone(), folder)) {
            respellings += 1;
            name = respelled(&file.name, respellings);
        }
        ids.insert(number, program.add_file(text(&name), folder, Some(info(file))));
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
