//! The readers of adapter and baseline files, and of names.

#![no_main]

use loongasm::isa::{Cpu, FeatureChanges, Reg, go};
use loongasm::verify::{Adapter, Baseline};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for error in [Adapter::parse(text).err(), Baseline::parse(text).err()].into_iter().flatten() {
        assert!(error.span().is_none_or(|span| span.end <= text.len()), "{error}");
    }
    let Ok(name) = str::from_utf8(text) else { return };
    let _ = (name.parse::<Cpu>(), name.parse::<FeatureChanges>(), name.parse::<go::As>());
    let _ = loongasm::syntax::opcodes_named(name);
    if let Ok(register) = name.parse::<Reg>() {
        assert_eq!(register.to_string().parse(), Ok(register));
    }
});
