//! Go's assembly syntax, against Go's own assembler and linker.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod convert;
mod encodings;
mod errors;
mod files;
mod limits;
mod link;
mod oracle;
mod printing;
#[path = "../common/properties.rs"]
mod properties;

use loongasm::Error;
use loongasm::isa::Cpu;
use loongasm::syntax::{Options, Syntax};
use object::{Object, ObjectSection, ObjectSymbol};

fn encode(line: &str) -> Result<Vec<u32>, Error> {
    Syntax::Go.encode(line, Cpu::LA664)
}

fn assemble(source: impl AsRef<[u8]>) -> Result<Vec<u8>, Vec<Error>> {
    let assembled = Syntax::Go.assemble("test.s", source.as_ref(), &Options::new())?;
    Ok(assembled.object().into())
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn section(object: &[u8], name: &str) -> Vec<u8> {
    let file = object::File::parse(object).unwrap();
    file.section_by_name(name).map_or(Vec::new(), |section| section.data().unwrap().into())
}

/// The code of each function, in order.
fn functions(object: &[u8]) -> Vec<Vec<u32>> {
    let file = object::File::parse(object).unwrap();
    let text = section(object, ".text");
    let symbols = file.symbols().filter(|symbol| symbol.kind() == object::SymbolKind::Text);
    let mut extents: Vec<_> = symbols.map(|s| (s.address() as usize, s.size() as usize)).collect();
    extents.sort_unstable();
    extents.into_iter().map(|(start, size)| words(&text[start..start + size])).collect()
}
