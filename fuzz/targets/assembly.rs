//! What the targets for the two syntaxes share.

use loongasm::isa::Cpu;
use loongasm::syntax::{Options, Syntax};

/// Any text assembles and converts, or gets an error that can be printed.
pub fn read(source: &[u8], syntax: Syntax, other: Syntax) {
    // An absolute path would read the host's files, and a finding could not be repeated elsewhere.
    if source.windows(2).any(|text| text == b"\"/") {
        return;
    }
    let options = Options::new();
    let errors = [
        syntax.encode(source, Cpu::LA664).err().map(|error| vec![error]),
        syntax.assemble("input.s", source, &options).err(),
        syntax.convert("input.s", source, &options, other).err(),
    ];
    for errors in errors.into_iter().flatten() {
        assert!(!errors.is_empty() && errors.iter().all(|error| !error.to_string().is_empty()));
    }
}
