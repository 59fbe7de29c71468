//! The reader of Go's syntax.

#![no_main]

mod assembly;

use loongasm::syntax::Syntax;

libfuzzer_sys::fuzz_target!(|source: &[u8]| assembly::read(source, Syntax::Go, Syntax::Gnu));
