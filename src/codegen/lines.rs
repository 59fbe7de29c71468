//! The line table, and the entries by which a backtrace names functions and inlined calls.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use gimli::write::{
    self, Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, RangeList, Sections,
    UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding};

use super::symbols::Symbols;
use crate::error::Result;
use crate::ir::debug::{DebugInfo, File, LocationId};
use crate::module::dwarf::{Output, Pointer, Target, unwritable};
use crate::module::{Relocation, SectionFlags, SymbolId};

pub(super) type Lines = Vec<Sequence>;

/// The lines of one function, which is `offset` bytes after the symbol `start`.
pub(super) struct Sequence {
    pub(super) start: SymbolId,
    pub(super) offset: u64,
    pub(super) len: u32,
    /// Each place in the source, with the offset from which it holds. The first is the function's own.
    pub(super) rows: Vec<(u32, LocationId)>,
}

impl Sequence {
    fn address(&self, offset: u32) -> Address {
        Address::Symbol {
            symbol: self.start.0 as usize,
            addend: self.offset as i64 + i64::from(offset),
        }
    }

    fn range(&self, range: &Range<u32>) -> write::Range {
        write::Range::StartLength { begin: self.address(range.start), length: range.len() as u64 }
    }

    /// Each row that holds for any bytes: its number, its location and those bytes.
    fn spans(&self) -> impl Iterator<Item = (usize, LocationId, Range<u32>)> {
        self.rows.iter().enumerate().filter_map(|(number, &(start, location))| {
            let end = self.rows.get(number + 1).map_or(self.len, |next| next.0);
            (start < end).then_some((number, location, start..end))
        })
    }
}

/// A call that has been inlined, and the function that it called.
type Inlining = (usize, u32);

struct Writer<'a> {
    info: &'a DebugInfo,
    dwarf: DwarfUnit,
    /// By file.
    files: Vec<FileId>,
    /// By subprogram: the entry that describes it apart from any code, once it has been inlined.
    origins: Vec<Option<UnitEntryId>>,
}

pub(super) fn write(symbols: &mut Symbols<'_>, info: &DebugInfo, lines: &[Sequence]) -> Result<()> {
    let functions = || lines.iter().filter(|function| function.len > 0);
    if functions().next().is_none() {
        return Ok(());
    }
    let mut writer = Writer::new(info);
    for function in functions() {
        writer.rows(function);
        writer.entries(function);
    }
    let root = writer.dwarf.unit.root();
    writer
        .set_ranges(root, functions().map(|function| function.range(&(0..function.len))).collect());
    let mut sections = Sections::new(Output::new());
    writer.dwarf.write(&mut sections).map_err(unwritable)?;
    sections
        .for_each_mut(|id, output| append(symbols, id, core::mem::replace(output, Output::new())))
}

fn append(symbols: &mut Symbols<'_>, name: gimli::SectionId, output: Output) -> Result<()> {
    let mut table = output.finish(|number| symbols.module.symbol_id(number))?;
    if table.bytes.is_empty() {
        return Ok(());
    }
    let id = symbols.module.section(name.name(), SectionFlags::default());
    for Pointer { offset, kind, target, addend } in table.pointers {
        let symbol = match target {
            Target::Symbol(symbol) => symbol,
            Target::Section(other) => {
                let other = symbols.module.section(other.name(), SectionFlags::default());
                symbols.start_of(other)
            }
        };
        symbols.module.section_mut(id).relocations.push(Relocation {
            offset,
            kind,
            symbol,
            addend,
        });
    }
    let section = symbols.module.section_mut(id);
    section.verbatim_from = Some(0);
    section.bytes.append(&mut table.bytes);
    Ok(())
}

/// gimli takes no empty name.
fn name_of(file: &File) -> LineString {
    LineString::String(if file.name.is_empty() { b"<unknown>".into() } else { file.name.clone() })
}

impl<'a> Writer<'a> {
    fn new(info: &'a DebugInfo) -> Self {
        let encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: info.version };
        let folder =
            if info.primary.folder.is_empty() { b".".into() } else { info.primary.folder.clone() };
        let mut program = LineProgram::new(
            encoding,
            LineEncoding::default(),
            LineString::String(folder.clone()),
            None,
            name_of(&info.primary),
            None,
        );
        let add_file = |file: &File| {
            let folder = if file.folder.is_empty() {
                program.default_directory()
            } else {
                program.add_directory(LineString::String(file.folder.clone()))
            };
            program.add_file(name_of(file), folder, None)
        };
        let files = info.files.iter().map(add_file).collect();
        let mut dwarf = DwarfUnit::new(encoding);
        dwarf.unit.line_program = program;
        let root = dwarf.unit.get_mut(dwarf.unit.root());
        root.set(gimli::DW_AT_producer, AttributeValue::String(info.producer.clone()));
        if let Some(language) = info.language {
            root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DwLang(language)));
        }
        root.set(gimli::DW_AT_name, AttributeValue::String(info.primary.name.clone()));
        root.set(gimli::DW_AT_comp_dir, AttributeValue::String(folder));
        root.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        Self { info, dwarf, files, origins: alloc::vec![None; info.subprograms.len()] }
    }

    fn rows(&mut self, function: &Sequence) {
        let program = &mut self.dwarf.unit.line_program;
        program.begin_sequence(Some(function.address(0)));
        let mut is_in_prologue = true;
        let mut previous = None;
        for (number, location, bytes) in function.spans() {
            let location = self.info.locations[location.index()];
            let row = program.row();
            row.address_offset = bytes.start.into();
            row.file = self.files[location.file as usize];
            row.line = location.line.into();
            row.column = location.column.into();
            // A debugger stops where a line begins, and for the function where its own code does.
            row.prologue_end = is_in_prologue && number > 0 && location.line != 0;
            row.is_statement = row.prologue_end || previous != Some((location.file, location.line));
            is_in_prologue &= !row.prologue_end;
            previous = Some((location.file, location.line));
            program.generate_row();
        }
        program.end_sequence(function.len.into());
    }

    /// The function's entry, and under it one for each call that has been inlined.
    fn entries(&mut self, function: &Sequence) {
        let info = self.info;
        let entry = self.dwarf.unit.add(self.dwarf.unit.root(), gimli::DW_TAG_subprogram);
        self.describe(entry, info.locations[function.rows[0].1.index()].subprogram);
        self.set_ranges(entry, [function.range(&(0..function.len))].into());

        let mut inlined: BTreeMap<Inlining, (UnitEntryId, Vec<Range<u32>>)> = BTreeMap::new();
        for (_, innermost, bytes) in function.spans() {
            let frames =
                core::iter::successors(Some(innermost), |it| info.locations[it.index()].inlined_at);
            let calls = frames
                .map(|it| info.locations[it.index()])
                .filter_map(|it| Some((it.inlined_at?.index(), it.subprogram)));
            let mut parent = entry;
            for call in Vec::from_iter(calls).into_iter().rev() {
                let (own, ranges) = inlined
                    .entry(call)
                    .or_insert_with(|| (self.inlined_call(parent, call), Vec::new()));
                match ranges.last_mut() {
                    Some(last) if last.end == bytes.start => last.end = bytes.end,
                    _ => ranges.push(bytes.clone()),
                }
                parent = *own;
            }
        }
        for (entry, ranges) in inlined.into_values() {
            self.set_ranges(entry, ranges.iter().map(|range| function.range(range)).collect());
        }
    }

    fn inlined_call(&mut self, parent: UnitEntryId, (call, callee): Inlining) -> UnitEntryId {
        let origin = self.origins[callee as usize].unwrap_or_else(|| {
            let origin = self.dwarf.unit.add(self.dwarf.unit.root(), gimli::DW_TAG_subprogram);
            self.describe(origin, callee);
            self.dwarf
                .unit
                .get_mut(origin)
                .set(gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
            origin
        });
        self.origins[callee as usize] = Some(origin);
        let call = self.info.locations[call];
        let id = self.dwarf.unit.add(parent, gimli::DW_TAG_inlined_subroutine);
        let entry = self.dwarf.unit.get_mut(id);
        entry.set(gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        entry.set(
            gimli::DW_AT_call_file,
            AttributeValue::FileIndex(Some(self.files[call.file as usize])),
        );
        entry.set(gimli::DW_AT_call_line, AttributeValue::Udata(call.line.into()));
        entry.set(gimli::DW_AT_call_column, AttributeValue::Udata(call.column.into()));
        id
    }

    fn describe(&mut self, entry: UnitEntryId, subprogram: u32) {
        let subprogram = &self.info.subprograms[subprogram as usize];
        let entry = self.dwarf.unit.get_mut(entry);
        for (attribute, name) in [
            (gimli::DW_AT_name, &subprogram.name),
            (gimli::DW_AT_linkage_name, &subprogram.linkage_name),
        ] {
            if !name.is_empty() {
                entry.set(attribute, AttributeValue::String(name.clone()));
            }
        }
        entry.set(
            gimli::DW_AT_decl_file,
            AttributeValue::FileIndex(Some(self.files[subprogram.file as usize])),
        );
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(subprogram.line.into()));
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<write::Range>) {
        let unit = &mut self.dwarf.unit;
        // The unit's own `low_pc` is what lists count from, so it stays zero.
        if let [write::Range::StartLength { begin, length }] = ranges[..]
            && entry != unit.root()
        {
            unit.get_mut(entry).set(gimli::DW_AT_low_pc, AttributeValue::Address(begin));
            unit.get_mut(entry).set(gimli::DW_AT_high_pc, AttributeValue::Udata(length));
            return;
        }
        let list = unit.ranges.add(RangeList(ranges));
        unit.get_mut(entry).set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }
}
