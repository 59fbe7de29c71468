//! The reader of LLVM IR. What it accepts must compile, or be refused for a reason of the input's.

#![no_main]

use loongasm::frontend::llvm;
use loongasm::{ErrorKind, codegen, elf};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let object = llvm::parse(text)
        .and_then(|module| codegen::compile(&module, codegen::Options::new()))
        .and_then(|module| elf::write(&module));
    let errors =
        [object.err(), llvm::parse_specification(text).err(), llvm::parse_atomic(text).err()];
    for error in errors.into_iter().flatten() {
        assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    }
});
