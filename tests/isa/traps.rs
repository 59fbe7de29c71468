//! Uses of the API that would give wrong code, were they not refused.

use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr};
use loongasm::module::{Binding, Module};
use loongasm::{ErrorKind, syntax};

/// Emits `before`, a branch that must be widened and `after`, with a megabyte on either side.
fn around_wide_branch(before: fn(&mut Assembler), after: fn(&mut Assembler)) -> Option<ErrorKind> {
    let mut asm = Assembler::new(Cpu::GENERIC);
    let far = asm.here();
    (0..1 << 18).for_each(|_| asm.nop());
    before(&mut asm);
    asm.beq(Gpr::A0, Gpr::A1, far);
    after(&mut asm);
    (0..1 << 18).for_each(|_| asm.nop());
    asm.finish().err().map(|error| error.kind())
}

fn address(asm: &mut Assembler, high: i32, low: i32) {
    asm.pcaddu12i(Gpr::T0, high);
    asm.addi_d(Gpr::T0, Gpr::T0, low);
}

fn far_call(asm: &mut Assembler, high: i32, low: i32) {
    asm.pcaddu18i(Gpr::RA, high);
    asm.jirl(Gpr::RA, Gpr::RA, low);
}

#[test]
fn a_numeric_offset_across_a_widened_branch_is_refused() {
    let forwards: [fn(&mut Assembler); 7] = [
        |asm| address(asm, 0, 12),
        |asm| address(asm, 1, -8),
        |asm| far_call(asm, 0, 12),
        |asm| asm.pcaddu12i(Gpr::T0, 0),
        |asm| asm.pcalau12i(Gpr::T0, 5),
        |asm| asm.word(0x5000_0800), // b 8
        |asm| asm.word(0x1800_0044), // pcaddi $a0, 2
    ];
    for (index, emit) in forwards.into_iter().enumerate() {
        assert_eq!(around_wide_branch(emit, |_| ()), Some(ErrorKind::Label), "{index}");
    }
    let backwards: [fn(&mut Assembler); 3] =
        [|asm| address(asm, 0, -4), |asm| far_call(asm, -1, 0), |asm| asm.pcalau12i(Gpr::T0, 9)];
    for (index, emit) in backwards.into_iter().enumerate() {
        assert_eq!(around_wide_branch(|_| (), emit), Some(ErrorKind::Label), "{index}");
    }
}

#[test]
fn a_numeric_offset_on_one_side_of_it_is_kept() {
    assert_eq!(around_wide_branch(|asm| address(asm, 0, 8), |asm| address(asm, 0, 0)), None);
    assert_eq!(around_wide_branch(|asm| far_call(asm, -1, 0), |asm| far_call(asm, 1, 0)), None);
    assert_eq!(around_wide_branch(|asm| asm.pcalau12i(Gpr::T0, -9), |_| ()), None);
    assert_eq!(around_wide_branch(|asm| asm.data(0x5000_0800), |_| ()), None);
    let by_symbol = |asm: &mut Assembler| asm.la_local(Gpr::A0, Module::new().symbol("v"), 0);
    assert_eq!(around_wide_branch(by_symbol, by_symbol), None);
}

#[test]
fn padding_that_widening_changes_breaks_a_numeric_offset_too() {
    let over_padding = |asm: &mut Assembler| {
        asm.word(0x5000_3c00); // b 60
        asm.align(64);
    };
    assert_eq!(around_wide_branch(|_| (), over_padding), Some(ErrorKind::Label));
}

#[test]
fn code_that_needs_linking_gives_no_checked_bytes() {
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.ret();
    let code = asm.finish().unwrap();
    assert_eq!(code.try_to_bytes().unwrap(), [0x20, 0, 0, 0x4c]);

    let mut asm = code.recycle(Cpu::GENERIC);
    asm.call(Module::new().symbol("puts"));
    let code = asm.finish().unwrap();
    assert_eq!(code.try_to_bytes().unwrap_err().kind(), ErrorKind::Symbol);
    assert_eq!(code.try_words().unwrap_err().kind(), ErrorKind::Symbol);
}

#[test]
fn a_listing_takes_no_names_from_another_module() {
    let mut module = Module::new();
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.call_near(module.symbol("puts"));
    let code = asm.finish().unwrap();
    assert!(syntax::try_code_listing(&code, &module).unwrap().to_string().contains("puts"));

    let mut other = Module::new();
    other.symbol("abort");
    for other in [other, Module::new()] {
        assert!(syntax::try_code_listing(&code, &other).is_err());
        let listing = syntax::code_listing(&code, &other).to_string();
        assert_eq!(listing, "\t.error \"the symbol belongs to another module\"\n");
    }
}

#[test]
fn a_clone_shares_only_the_symbols_from_before_it() {
    let mut module = Module::new();
    let old = module.symbol("old");
    let mut clone = module.clone();
    let ours = module.symbol("ours");
    let theirs = clone.symbol("theirs");
    assert_eq!(clone.symbol("old"), old);
    assert!(clone.define_constant(old, Binding::Local, b"", 1).is_ok());
    assert!(clone.define_constant(ours, Binding::Local, b"", 1).is_err());
    assert!(module.define_constant(theirs, Binding::Local, b"", 1).is_err());
}
