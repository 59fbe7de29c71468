//! The assembler's errors, labels and reuse.

use loongasm::ErrorKind::{self, Label, MissingFeature, Operand};
use loongasm::emit::Assembler;
use loongasm::isa::{Barrier, Cpu, Gpr, Inst};
use loongasm::module::{Module, RelocKind};

const NOP: u32 = 0x0340_0000;

#[track_caller]
fn assert_fails(kind: ErrorKind, reason: &str, emit: impl FnOnce(&mut Assembler)) {
    let mut asm = Assembler::new(Cpu::LA464);
    emit(&mut asm);
    let error = asm.finish().unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(reason), "{error:?}");
}

fn decoded(word: u32) -> Inst {
    Inst::decode(word).unwrap()
}

#[test]
fn the_first_error_sticks() {
    assert_fails(Operand, "instruction 1: si12 of `addi.d` cannot be 2048", |asm| {
        let label = asm.here();
        asm.nop();
        asm.addi_d(Gpr::A0, Gpr::A0, 2048);
        asm.amcas_w(Gpr::A0, Gpr::A1, Gpr::A2);
        asm.bind(label);
        asm.align(3);
        asm.ret();
    });
}

#[test]
fn bad_operands_are_refused() {
    let symbol = Module::new().symbol("f");
    assert_fails(Operand, "must differ", |asm| asm.amadd_w(Gpr::A0, Gpr::A1, Gpr::A0));
    assert_fails(Operand, "must differ", |asm| asm.inst(decoded(0x386a_1484)));
    assert_fails(Operand, "use `ud`", |asm| asm.amswap_w(Gpr::A0, Gpr::RA, Gpr::A0));
    assert_fails(Operand, "from 0 to 31", |asm| asm.ud(32));
    assert_fails(Operand, "power of two", |asm| asm.align(0));
    assert_fails(Operand, "power of two", |asm| asm.align(12));
    assert_fails(Operand, "scratch", |asm| asm.tail_call(Gpr::RA, symbol));
    assert_fails(Operand, "not apply", |asm| {
        asm.relocated(decoded(NOP), RelocKind::B26, symbol, 0)
    });
}

#[test]
fn a_missing_feature_is_named() {
    assert_fails(MissingFeature, "`lam-bh`", |asm| asm.amadd_b(Gpr::A0, Gpr::A1, Gpr::A2));
    assert_fails(MissingFeature, "`lamcas`", |asm| asm.inst(decoded(0x3859_1885)));
}

#[test]
fn misused_labels_are_refused() {
    let foreign = Assembler::new(Cpu::LA464).here();
    assert_fails(Label, "another assembler", |asm| asm.bind(foreign));
    assert_fails(Label, "another assembler", |asm| {
        asm.here();
        asm.b(foreign);
    });
    assert_fails(Label, "never bound", |asm| {
        let label = asm.label();
        asm.beqz(Gpr::A0, label);
    });
    assert_fails(Label, "bound twice", |asm| {
        let label = asm.here();
        asm.bind(label);
    });
}

#[test]
fn only_its_own_bound_labels_have_offsets() {
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.nop();
    let labels = [asm.here(), asm.label(), Assembler::new(Cpu::GENERIC).here()];
    let code = asm.finish().unwrap();
    assert_eq!(labels.map(|label| code.offset(label)), [Some(4), None, None]);
}

#[test]
fn pseudo_instructions_have_llvms_words() {
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.move_(Gpr::A0, Gpr::A1);
    asm.jr(Gpr::A0);
    asm.ret();
    asm.ud(5);
    asm.dbar(Barrier::SAME_ADDRESS);
    asm.align(32);
    let code = asm.finish().unwrap();
    let words = [0x0015_00a4, 0x4c00_0080, 0x4c00_0020, 0x3860_04a5, 0x3872_0700, NOP, NOP, NOP];
    assert_eq!((code.words(), code.alignment()), (&words[..], 32));
    assert_eq!(code.to_bytes()[..4], [0xa4, 0x00, 0x15, 0x00]);
}

#[test]
fn recycling_keeps_the_buffer_and_nothing_else() {
    let mut asm = Assembler::new(Cpu::LA664);
    let old = asm.here();
    asm.call(Module::new().symbol("f"));
    asm.b(old);
    asm.align(64);
    let code = asm.finish().unwrap();
    let buffer = code.words().as_ptr();

    let mut asm = code.recycle(Cpu::LA464);
    assert_eq!(asm.cpu(), Cpu::LA464);
    asm.here();
    (0..3).for_each(|_| asm.nop());
    let code = asm.finish().unwrap();
    assert_eq!((code.words(), code.words().as_ptr()), (&[NOP; 3][..], buffer));
    assert_eq!((code.relocations(), code.alignment(), code.offset(old)), (&[][..], 4, None));
}
