//! What the targets for the two syntaxes share.

use loongasm::ErrorKind;
use loongasm::isa::Cpu;
use loongasm::syntax::{Options, Syntax};

/// Any text assembles to an object that can be read back, and converts, or is refused for a fault
/// of its own.
pub fn read(source: &[u8], syntax: Syntax, other: Syntax) {
    let last_line = source.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let options = Options::new().syso(source.len() % 2 == 1);
    let options = match str::from_utf8(last_line).ok().and_then(|line| line.split_once('=')) {
        Some((name, value)) => options.define(name, value),
        None => options,
    };
    let assembled = syntax.assemble("input.s", source, &options);
    if let Ok(assembled) = &assembled {
        let listed = syntax.disassemble(assembled.object(), None, Cpu::LA664, &mut std::io::sink());
        assert_eq!(listed.expect("a sink takes all"), []);
    }
    let refusals = [
        syntax.encode(source, Cpu::LA664).err().map(|error| vec![error]),
        assembled.err(),
        syntax.convert("input.s", source, &options, other).err(),
    ];
    for errors in refusals.into_iter().flatten() {
        assert!(!errors.is_empty());
        for error in errors {
            assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
        }
    }
}
