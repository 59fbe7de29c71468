//! The tables that point into a function's code. They can be written only once its every place is known,
//! which for a function with inline assembly is at the very end.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::data;
use super::encode::Buffers;
use super::exceptions::{self, CallSite, INDIRECT};
use super::lines::{Lines, Sequence};
use super::mir::Mir;
use super::symbols::Symbols;
use crate::emit::{Code, Label};
use crate::ir::debug::LocationId;
use crate::ir::exceptions::Exceptions;
use crate::ir::function::Function;
use crate::ir::{self, Global};
use crate::module::unwind::{Frame, RELATIVE};
use crate::module::{SectionId, SymbolId};

/// The tables of one function. Each place in them is an offset from its entry.
pub(super) struct Tables {
    pub(super) function: Global,
    pub(super) len: u32,
    /// The symbol of each jump table, and where its entries lead.
    jumps: Vec<(SymbolId, Vec<u32>)>,
    calls: Vec<CallSite<u32>>,
    /// Set if the function's personality has something to do.
    exceptions: Option<Box<Exceptions>>,
    /// The variable that has the personality's address, and the area that it reads.
    handling: Option<[SymbolId; 2]>,
    /// Empty, or the function's own place and then those of its instructions.
    rows: Vec<(u32, LocationId)>,
    /// How many `nop`s stand before the entry, and how many after it.
    patchable: [u16; 2],
}

impl Tables {
    /// Takes the calls and the locations out of `encoding`.
    pub(super) fn new(
        global: Global,
        function: &Function,
        mir: &Mir,
        code: &Code,
        encoding: &mut Buffers,
        source: &ir::Module,
    ) -> Self {
        let offset =
            |label: Label| code.offset(label).expect("the encoder binds its labels") as u32;
        let entries = |span: crate::ir::Span| mir.table_entries[span.range()].iter();
        let jumps = (mir.tables.iter())
            .map(|&(table, span)| {
                (table, entries(span).map(|it| offset(encoding.labels[it.index()])).collect())
            })
            .collect();
        let calls =
            encoding.marks.calls.drain(..).map(|CallSite { start, end, landing_pad, handler }| {
                CallSite {
                    start: offset(start),
                    end: offset(end),
                    landing_pad: offset(landing_pad),
                    handler,
                }
            });
        let calls = Vec::from_iter(calls);
        // The personalities of C, C++ and Rust do nothing in a frame without a landing pad, but another may.
        let is_idle = |personality: Global| {
            let name = &source.data(personality).name;
            calls.is_empty()
                && (name.ends_with("_personality_v0") || name.ends_with("rust_eh_personality"))
        };
        let exceptions =
            function.exceptions.as_ref().filter(|it| !is_idle(it.personality)).cloned();
        let marked =
            encoding.marks.locations.drain(..).map(|(label, location)| (offset(label), location));
        let rows = match function.location {
            Some(own) => [(0, own)].into_iter().chain(marked).collect(),
            None => Vec::new(),
        };
        let len = 4 * code.words().len() as u32;
        let patchable = function.patchable;
        Self { function: global, len, jumps, calls, exceptions, handling: None, rows, patchable }
    }

    /// Gives the tables their symbols. `resolved` has those that the code refers to.
    pub(super) fn name(&mut self, resolved: &[SymbolId], symbols: &mut Symbols<'_>) {
        for (table, _) in &mut self.jumps {
            *table = resolved[table.0 as usize];
        }
        let personality = self.exceptions.as_ref().map(|it| it.personality);
        self.handling = personality.map(|it| [symbols.pointer_to(it), symbols.local("exceptions")]);
    }

    /// Makes the function's locations the module's, where they come after `count` others.
    pub(super) fn shift_locations(&mut self, count: usize) {
        for (_, location) in &mut self.rows {
            *location = location.shifted(count);
        }
    }

    /// What the unwind table says of the function, which starts `addend` bytes after `start`.
    pub(super) fn frame(&self, start: SymbolId, addend: i64) -> Frame<SymbolId> {
        Frame {
            personality: self.handling.map(|[pointer, _]| (INDIRECT, pointer)),
            lsda: self.handling.map(|[_, area]| (RELATIVE, area)),
            ..Frame::new(start, addend, self.len)
        }
    }

    /// Every offset in the function that the tables hold, so that assembly can move them.
    pub(super) fn offsets(&mut self) -> impl Iterator<Item = &mut u32> {
        let jumps = self.jumps.iter_mut().flat_map(|(_, entries)| entries);
        let calls =
            self.calls.iter_mut().flat_map(|it| [&mut it.start, &mut it.end, &mut it.landing_pad]);
        jumps
            .chain(calls)
            .chain(self.rows.iter_mut().map(|(offset, _)| offset))
            .chain([&mut self.len])
    }

    /// The function is at `offset` in `section`.
    pub(super) fn write(
        self,
        section: SectionId,
        offset: u64,
        symbols: &mut Symbols<'_>,
        lines: &mut Lines,
    ) {
        let start = symbols.start_of(section);
        for (table, entries) in self.jumps {
            let places = entries.into_iter().map(|entry| offset as i64 + i64::from(entry));
            data::jump_table(symbols, self.function, table, start, places);
        }
        if let Some([_, area]) = self.handling
            && let Some(exceptions) = &self.exceptions
        {
            exceptions::write_area(symbols, self.function, self.len, exceptions, &self.calls, area);
        }
        if self.patchable != [0, 0] {
            data::patchable_entry(symbols, section, offset - 4 * u64::from(self.patchable[0]));
        }
        if !self.rows.is_empty() {
            lines.push(Sequence { start, offset, len: self.len, rows: self.rows });
        }
    }
}
