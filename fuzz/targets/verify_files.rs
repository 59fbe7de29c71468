//! The readers of adapter and baseline files.

#![no_main]

use loongasm::verify::{Adapter, Baseline};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for error in [Adapter::parse(text).err(), Baseline::parse(text).err()].into_iter().flatten() {
        assert!(!error.to_string().is_empty());
    }
});
