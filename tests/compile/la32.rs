//! The atomic sequences of LA32. QEMU runs no program for LA32, so they run as LA64 code.

use loongasm::atomic::Extension;
use loongasm::emit::Assembler;
use loongasm::frontend::llvm::parse_atomic;
use loongasm::isa::{Cpu, Fcc, Feature, Fpr, Gpr, RegClass};
use loongasm::lower::{Lowering, Options, Regs};

use crate::common::{Folder, GCC, LOONGASM, repo};

const INTEGER: &str =
    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat cmpxchg";
const FLOAT: &str = "fadd fsub fmax fmin fmaximum fminimum";
const SCRATCH: [Gpr; 8] = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6, Gpr::T7];

/// A function for `tests/data/la32.c`.
fn function(name: &str, bits: u32, extension: Extension) -> Vec<u8> {
    let cpu = Cpu::LA32R.with(Feature::F);
    let is_float = name.starts_with('f');
    let text = match name {
        "cmpxchg" => format!("cmpxchg i{bits} seq_cst acquire"),
        _ if is_float => format!("atomicrmw {name} float seq_cst"),
        _ => format!("atomicrmw {name} i{bits} seq_cst"),
    };
    let lowering = Lowering::new(parse_atomic(&text).unwrap(), Options::new(cpu)).unwrap();
    let lowering = lowering.operand_extension(extension).result_extension(extension);
    let regs =
        Regs::new().address(Gpr::A0).scratch(&SCRATCH[..lowering.scratch_count(RegClass::Gpr)]);
    let regs = match name {
        "cmpxchg" => regs.value(Gpr::A1).expected(Gpr::A2).success(Gpr::A4).result(Gpr::A0),
        _ if is_float => {
            regs.value(Fpr::FA0).result(Fpr::FA0).float_scratch(Fpr::FT0).flag_scratch(Fcc::FCC0)
        }
        _ => regs.value(Gpr::A1).result(Gpr::A0),
    };
    let mut asm = Assembler::new(cpu);
    asm.movgr2fr_w(Fpr::FA0, Gpr::A1);
    lowering.emit(&mut asm, &regs).unwrap();
    if is_float {
        asm.movfr2gr_s(Gpr::A0, Fpr::FA0);
    }
    asm.st_w(Gpr::A4, Gpr::A3, 0);
    asm.ret();
    asm.finish().unwrap().to_bytes()
}

#[test]
#[ignore = "needs the oracles"]
fn every_sequence_computes_what_c_does() {
    let integers = INTEGER.split(' ').flat_map(|name| [8, 16, 32].map(|bits| (name, bits)));
    let mut source = String::from(".data\n.globl sequences\nsequences:\n");
    for (name, bits) in integers.chain(FLOAT.split(' ').map(|name| (name, 32))) {
        for (number, extension) in
            [Extension::Any, Extension::Sign, Extension::Zero].into_iter().enumerate()
        {
            let code = format!("{:?}", function(name, bits, extension)).replace(['[', ']'], "");
            source += &format!(
                ".quad {bits}, {number}, 1f, 2f\n.text\n1: .asciz \"{name}\"\n.p2align 2\n2: .byte {code}\n.data\n"
            );
        }
    }
    let folder = Folder::new();
    folder.write("sequences.s", source + ".quad 0\n");
    folder.run(&[
        GCC,
        "-O1",
        "-static",
        repo("tests/data/la32.c").to_str().unwrap(),
        "sequences.s",
        "-o",
        "program",
    ]);
    assert_eq!(folder.run(&["qemu-loongarch64", "-cpu", "la464", "program"]), "162 are right\n");
}

#[test]
fn each_loop_stands_between_its_barriers() {
    let folder = Folder::new();
    for (operation, shape) in [
        ("atomicrmw add i32 monotonic", "ll.w sc.w 0x700"),
        ("atomicrmw add i8 acquire", "ll.w sc.w 0x14"),
        ("atomicrmw or i16 release", "0x12 ll.w sc.w 0x700"),
        ("atomicrmw xchg i32 acq_rel", "0x12 ll.w sc.w 0x14"),
        ("atomicrmw max i32 seq_cst", "0x10 ll.w sc.w 0x10"),
        ("cmpxchg i32 release acquire", "0x12 ll.w sc.w 0x14"),
        ("cmpxchg i8 monotonic seq_cst", "0x10 ll.w sc.w 0x10"),
        ("store i32 seq_cst", "0x12 st.w 0x18"),
    ] {
        let listing = folder.run(&[LOONGASM, "lower", "--cpu", "la32r", operation]);
        let steps =
            listing.lines().filter_map(|line| match Vec::from_iter(line.split_whitespace())[..] {
                ["dbar", hint, ..] => {
                    Some(hint.parse::<u32>().map_or(hint.into(), |hint| format!("{hint:#x}")))
                }
                [access @ ("ll.w" | "sc.w" | "st.w"), ..] => Some(access.into()),
                _ => None,
            });
        assert_eq!(Vec::from_iter(steps).join(" "), shape, "{listing}");
    }
}
