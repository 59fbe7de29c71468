//! GNU syntax. A file is read once, and encoded as it is read, by four stages that each have their own state.
//!
//! | stage | job |
//! |---|---|
//! | `reader` | Decides which statements are read: macros, conditionals, included files. |
//! | `parser` | Reads the operands of one instruction or directive, and tells the builder. |
//! | `builder` | Holds the object so far. It guesses that every branch is short, and every unknown `.uleb128` one byte. |
//! | `finisher` | Corrects those guesses, fills in whatever depends on a label, and writes the tables. |

mod budget;
mod builder;
pub(super) mod comments;
mod cursor;
mod diagnostics;
mod expression;
mod finisher;
mod parser;
pub(super) mod preprocessor;
mod reader;
mod sources;
mod word;
mod word_map;

use alloc::vec::Vec;

use bumpalo::Bump;

pub(super) use parser::alias;

use super::options::{Options, Outcome};
use crate::error::{Result, error};
use crate::isa::Cpu;
use crate::module::{RelocKind, SymbolId};
use reader::Reader;
use sources::Sources;

/// What a file is assembled for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Object,
    /// Keeps every label and comment, and refuses the relocations that are not among these.
    Conversion(&'static [RelocKind]),
}

pub(super) fn assemble(name: &str, source: &[u8], options: &Options) -> Outcome {
    assemble_file(name, source, options, Purpose::Object)
}

/// Like `assemble`, but the module has a symbol for every label, and the file's comments. The other
/// syntax can express only `relocations`.
pub(super) fn assemble_for_conversion(
    name: &str,
    source: &[u8],
    options: &Options,
    relocations: &'static [RelocKind],
) -> Outcome {
    assemble_file(name, source, options, Purpose::Conversion(relocations))
}

fn assemble_file(name: &str, source: &[u8], options: &Options, purpose: Purpose) -> Outcome {
    let arena = Bump::new();
    let (Outcome { module, errors, warnings }, sources) =
        run_stages(&arena, name, source, options, purpose);
    Outcome { module, errors: sources.locate(errors), warnings: sources.locate(warnings) }
}

/// The spans of the errors are places in the sources that come with them.
fn run_stages<'a>(
    arena: &'a Bump,
    name: &'a str,
    source: &'a [u8],
    options: &'a Options,
    purpose: Purpose,
) -> (Outcome, Sources<'a>) {
    let (builder, diagnostics, sources) = Reader::read(arena, name, source, options, purpose);
    (finisher::finish(builder, diagnostics, purpose), sources)
}

/// The words of one line. An error's span is within that line.
pub(super) fn encode(line: &[u8], cpu: Cpu) -> Result<Vec<u32>> {
    let options = Options::new().cpu(cpu);
    let Outcome { module, errors, warnings } =
        run_stages(&Bump::new(), "", line, &options, Purpose::Object).0;
    if let Some(error) = errors.into_iter().chain(warnings).next() {
        return Err(error);
    }
    let (text, others) = module.sections.split_first().expect("there is always a text section");
    let mut symbols = text.relocations.iter().map(|relocation| relocation.symbol);
    let symbol = symbols.find(|&symbol| symbol != SymbolId::NONE);
    let error = match (text.bytes.as_chunks::<4>(), symbol) {
        ((words, []), None) if others.is_empty() && text.relocations.is_empty() => {
            return Ok(words.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect());
        }
        (_, Some(symbol)) => error!(
            Symbol,
            "`{}` is a symbol, whose address only a linker knows",
            module.symbols[symbol.0 as usize].name
        ),
        _ => error!(Unsupported, "this line is not just words of code"),
    };
    Err(error.with_help("assemble a whole file with `as`").at(0..line.len()))
}
