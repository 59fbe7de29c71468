//! The language-specific data area of a function: the table, in GCC's format, from which its personality
//! routine learns where each call unwinds to and which exceptions are wanted there.

use alloc::vec::Vec;

use gimli::leb128::write::Leb128;
use gimli::{DW_EH_PE_indirect, DW_EH_PE_omit, DW_EH_PE_uleb128, DwEhPe};
use hashbrown::HashMap;

use super::symbols::Symbols;
use crate::ir::Global;
use crate::ir::exceptions::{Clause, Exceptions, Handler};
use crate::module::unwind::RELATIVE;
use crate::module::{SectionFlags, SymbolId, SymbolKind};

/// Encodes a pointer as a distance of 32 bits to a variable that holds it.
pub(super) const INDIRECT: DwEhPe = DwEhPe(DW_EH_PE_indirect.0 | RELATIVE.0);

/// A call that has a landing pad. `P` is a place in the code.
#[derive(Clone, Copy)]
pub(super) struct CallSite<P> {
    pub(super) start: P,
    pub(super) end: P,
    pub(super) landing_pad: P,
    /// An index into `Exceptions::handlers`.
    pub(super) handler: u32,
}

fn push_unsigned(bytes: &mut Vec<u8>, number: u32) {
    bytes.extend_from_slice(Leb128::unsigned(number.into()).bytes());
}

/// The lists of clauses, and the lists of types that filters point at.
#[derive(Default)]
struct Actions<'e> {
    records: Vec<u8>,
    filters: Vec<u8>,
    known: HashMap<&'e Handler, u32>,
}

impl<'e> Actions<'e> {
    /// One more than the offset of the first record for `handler`, or 0 if it only cleans up.
    fn of(&mut self, handler: &'e Handler) -> u32 {
        if handler.clauses.is_empty() {
            return 0;
        }
        if let Some(&known) = self.known.get(handler) {
            return known;
        }
        let first = self.records.len() as u32 + 1;
        let mut selectors =
            Vec::from_iter(handler.clauses.iter().map(|clause| self.selector(clause)));
        selectors.extend(handler.is_cleanup.then_some(0));
        for (index, &selector) in selectors.iter().enumerate() {
            self.records.extend_from_slice(Leb128::signed(selector).bytes());
            // The distance from this byte to the next record, or 0 after the last.
            self.records.push((index + 1 < selectors.len()).into());
        }
        self.known.insert(handler, first);
        first
    }

    /// The number for a clause in its record. A filter's is negative, and counts the bytes up to its list.
    fn selector(&mut self, clause: &Clause) -> i64 {
        match clause {
            &Clause::Catch(selector) => selector.into(),
            Clause::Filter(types) => {
                let selector = -1 - self.filters.len() as i64;
                types.iter().chain(&[0]).for_each(|&ty| push_unsigned(&mut self.filters, ty));
                selector
            }
        }
    }
}

/// Defines `area` as the table of `function`, which has `len` bytes and these calls, in order.
pub(super) fn write_area(
    symbols: &mut Symbols<'_>,
    function: Global,
    len: u32,
    exceptions: &Exceptions,
    calls: &[CallSite<u32>],
    area: SymbolId,
) {
    let mut actions = Actions::default();
    let mut sites = Vec::new();
    // A call that no entry covers would end the program, so the code between those with pads has entries too.
    let mut add_site = |start: u32, end: u32, landing_pad: u32, action: u32| {
        if start < end {
            [start, end - start, landing_pad, action]
                .into_iter()
                .for_each(|it| push_unsigned(&mut sites, it));
        }
    };
    let mut covered = 0;
    for call in calls {
        add_site(covered, call.start, 0, 0);
        add_site(
            call.start,
            call.end,
            call.landing_pad,
            actions.of(&exceptions.handlers[call.handler as usize]),
        );
        covered = call.end;
    }
    add_site(covered, len, 0, 0);

    let mut body = alloc::vec![DW_EH_PE_uleb128.0];
    push_unsigned(&mut body, sites.len() as u32);
    body.extend(sites);
    body.extend(actions.records);
    // Landing pads count from the start of the function.
    let mut header = alloc::vec![DW_EH_PE_omit.0];
    if exceptions.types.is_empty() && actions.filters.is_empty() {
        header.push(DW_EH_PE_omit.0);
    } else {
        // The types are counted backwards from their end, and the filters forwards from there.
        header.push(INDIRECT.0);
        push_unsigned(&mut header, (body.len() + 4 * exceptions.types.len()) as u32);
    }

    let pointers =
        Vec::from_iter(exceptions.types.iter().rev().map(|ty| ty.map(|it| symbols.pointer_to(it))));
    let id = symbols.section_beside(function, ".gcc_except_table", SectionFlags::ALLOC);
    let section = symbols.module.section_mut(id);
    let start = section.align_to(4);
    section.bytes.extend(header.into_iter().chain(body));
    for pointer in pointers {
        match pointer {
            Some(pointer) => section.append_distance(pointer, 0),
            // A null type catches everything.
            None => section.bytes.extend([0; 4]),
        }
    }
    section.bytes.extend(actions.filters);
    symbols.module.place(area, SymbolKind::Object, id, start);
}
