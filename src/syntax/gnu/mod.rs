//! GNU syntax.
//!
//! The assembler reads a file once, and encodes as it goes. It assumes that every branch is short and
//! every unknown `.uleb128` one byte. `layout` then corrects those guesses, which in most files all
//! hold, and `fixup` fills in whatever depends on a label.

mod assembler;
mod budget;
mod cfi;
mod chunk;
pub(super) mod comments;
mod conditional;
mod cursor;
mod data;
mod directive;
mod dwarf;
mod eval;
mod export;
mod expr;
mod fast;
mod fixup;
mod instruction;
mod layout;
mod line;
mod macros;
pub(super) mod preprocessor;
mod pseudo;
mod relocation;
mod section;
mod sources;
mod symbol;
mod symbol_directive;

use alloc::vec::Vec;

use bumpalo::Bump;

pub(super) use instruction::alias;

use super::options::{Options, Outcome};
use crate::error::{Result, error};
use crate::isa::Cpu;
use crate::module::SymbolId;
use assembler::{Assembler, Purpose};

pub(super) fn assemble(name: &str, source: &[u8], options: &Options) -> Outcome {
    Assembler::new(&Bump::new(), options, Purpose::Object).file(name, source)
}

/// Like `assemble`, but the module has a symbol for every label, and the file's comments.
pub(super) fn assemble_for_conversion(name: &str, source: &[u8], options: &Options) -> Outcome {
    Assembler::new(&Bump::new(), options, Purpose::Conversion).file(name, source)
}

/// The words of one line.
pub(super) fn encode(line: &[u8], cpu: Cpu) -> Result<Vec<u32>> {
    let arena = Bump::new();
    let options = Options::new().cpu(cpu);
    let Outcome { module, errors, .. } =
        Assembler::new(&arena, &options, Purpose::Words).file("", line);
    errors.into_iter().next().map_or(Ok(()), Err)?;
    let (text, others) = module.sections.split_first().expect("there is always a text section");
    let symbol = text
        .relocations
        .iter()
        .map(|relocation| relocation.symbol)
        .find(|&symbol| symbol != SymbolId::NONE);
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
