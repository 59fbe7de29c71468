//! An instruction comes back the same from its operands, from its GNU text, and from any Go text.

#![no_main]

use loongasm::isa::{Cpu, Inst};
use loongasm::syntax::Syntax;

libfuzzer_sys::fuzz_target!(|word: u32| {
    let Some(inst) = Inst::decode(word) else { return };
    let again = Inst::new(inst.opcode(), &Vec::from_iter(inst.operands()));
    assert_eq!(again, inst.validate().map(|()| inst));
    if again.is_err() {
        return;
    }
    for syntax in [Syntax::Gnu, Syntax::Go] {
        let text = syntax.decode(word);
        // Data is no instruction, and Go's branches need a function around them.
        if syntax == Syntax::Gnu || text != syntax.data(word) && inst.target_offset().is_none() {
            assert_eq!(syntax.encode(&text, Cpu::LA664).ok(), Some(vec![word]), "{text}");
        }
    }
});
