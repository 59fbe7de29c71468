//! Reads the table of a test, and assembles each of its columns.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use super::tokens::Tokens;
use crate::error::{Error, Result, error};
use crate::isa::Inst;
use crate::module::SymbolId;
use crate::syntax::{Options, Syntax};

const MAX_THREADS: usize = 64;

/// The bytes of one thread's code.
const MAX_CODE: usize = 1 << 16;

/// Where a cell is in the text of the test.
type Cell = Range<usize>;

/// The code of each thread.
pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<Vec<Vec<Option<Inst>>>> {
    let mut columns: Vec<Vec<Cell>> = Vec::new();
    while columns.is_empty() || tokens.eat("|") {
        let name = format!("P{}", columns.len());
        if columns.len() == MAX_THREADS || !tokens.eat_word(&name) {
            return Err(tokens.expected(format_args!("`{name}`, of at most {MAX_THREADS} threads")));
        }
        columns.push(Vec::new());
    }
    tokens.expect(";")?;
    while !is_at_end_of_table(tokens) {
        let start = tokens.offset();
        let cells = row(tokens)?;
        if cells.len() != columns.len() {
            let counts = format!("{} cells, and the table {} threads", cells.len(), columns.len());
            return Err(error!(Syntax, "this row has {counts}").at(tokens.since(start)));
        }
        for (column, cell) in columns.iter_mut().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            column.push(cell);
        }
    }
    columns.iter().map(|cells| assemble(tokens.scanner.text(), cells)).collect()
}

fn is_at_end_of_table(tokens: &Tokens<'_>) -> bool {
    matches!(tokens.scanner.peek(), None | Some(b'~'))
        || matches!(tokens.peek_word(), "locations" | "filter" | "exists" | "forall")
}

fn row(tokens: &mut Tokens<'_>) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    loop {
        let start = tokens.offset();
        tokens.scanner.take_while(|byte| !matches!(byte, b'|' | b';' | b'\n'));
        let cell = tokens.since(start);
        tokens.skip_blanks();
        if tokens.eat(";") {
            cells.push(cell);
            return Ok(cells);
        }
        if !tokens.eat("|") {
            return Err(error!(Syntax, "this row does not end with `;`").at(cell));
        }
        cells.push(cell);
    }
}

fn assemble(text: &[u8], cells: &[Cell]) -> Result<Vec<Option<Inst>>> {
    let mut lines = Vec::new();
    for cell in cells {
        lines.extend(&text[cell.clone()]);
        lines.push(b'\n');
    }
    let outcome = Syntax::Gnu.outcome("", &lines, &Options::new());
    if let Some(error) = outcome.errors.iter().chain(&outcome.warnings).next() {
        return Err(in_cell(error, text, cells));
    }
    let module = &outcome.module;
    let (code, others) = module.sections.split_first().expect("there is always a text section");
    let mut symbols = code.relocations.iter().map(|relocation| relocation.symbol);
    if let Some(symbol) = symbols.find(|&symbol| symbol != SymbolId::NONE) {
        let name = &module.symbols[symbol.0 as usize].name;
        let has_name = |cell: &&Cell| {
            memchr::memmem::find(&text[Cell::clone(cell)], name.as_bytes()).is_some()
        };
        return Err(error!(Symbol, "`{name}` is no label that this thread can branch to")
            .at(cells.iter().rfind(has_name).unwrap_or(&cells[0]).clone())
            .with_help("a register gets an address in the initial state, as in `0:$a0=x`"));
    }
    match code.bytes.as_chunks::<4>() {
        (words, []) if others.is_empty() && code.bytes.len() <= MAX_CODE => {
            Ok(words.iter().map(|&word| Inst::decode(u32::from_le_bytes(word))).collect())
        }
        _ => {
            Err(error!(Unsupported, "a thread is up to {} instructions, and no more", MAX_CODE / 4)
                .at(cells[0].clone()))
        }
    }
}

/// An error in the lines of one column, as an error in the test.
fn in_cell(error: &Error, text: &[u8], cells: &[Cell]) -> Error {
    let line = error.line().and_then(|line| cells.get((line as usize).checked_sub(1)?));
    let cell = line.unwrap_or(&cells[0]).clone();
    let span = match (error.span(), error.quote()) {
        (Some(span), Some(quote)) if quote == &text[cell.clone()] => {
            cell.start + span.start..cell.start + span.end
        }
        _ => cell,
    };
    let moved = Error::new(error.kind(), error.message()).at(span);
    match error.help() {
        Some(help) => moved.with_help(help),
        None => moved,
    }
}
