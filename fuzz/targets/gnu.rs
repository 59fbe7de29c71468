//! The reader of GNU syntax.

#![no_main]

mod assembly;

use loongasm::syntax::Syntax;

libfuzzer_sys::fuzz_target!(|source: &[u8]| assembly::read(source, Syntax::Gnu, Syntax::Go));
