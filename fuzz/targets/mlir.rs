//! The reader of MLIR. What it accepts must compile. The text's length chooses the options.

#![no_main]

use loongasm::frontend::mlir::{self, Options};
use loongasm::{ErrorKind, codegen};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let is_on = |bit: usize| text.len() >> bit & 1 == 1;
    let options =
        Options::new().elementwise(is_on(0)).derive_edges(is_on(1)).relax_boundary(is_on(2));
    let options = ["tf.OpA", "tf.OpB", "tf.OpHandle"].into_iter().fold(options, Options::external);
    match mlir::parse(text, &options) {
        Ok(program) => {
            let options = codegen::Options::new().erratum_workaround(is_on(3));
            if let Err(error) = codegen::compile(program.module(), options) {
                assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
            }
            assert!(program.module().dot().to_string().ends_with("}\n"));
        }
        Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
    }
});
