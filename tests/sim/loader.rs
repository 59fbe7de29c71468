//! Files from each compiler and linker, and damaged ones.

use loongasm::ErrorKind;
use loongasm::isa::{Cpu, Gpr};
use loongasm::sim::{Image, Machine};
use loongasm::syntax::{Options, Syntax};

use crate::common::{Folder, GCC, GNU_AS, LOONGASM};
use crate::{assemble, assert_has, call};

const CLANG: &str = "clang --target=loongarch64-linux-gnu";

/// Runs commands that turn `program.c` into `out`.
fn build(commands: &str) -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    folder.write("program.c", include_str!("program.c"));
    for command in commands.split(" && ") {
        let words = command.split(' ').map(|word| if word == "loongasm" { LOONGASM } else { word });
        folder.run(&words.collect::<Vec<_>>());
    }
    let file = folder.read("out");
    (folder, file)
}

fn check(builds: &[String]) {
    let (folder, _) = build(&format!("{GCC} -DMAIN program.c -o out"));
    let expected: u64 = folder.qemu("la464", &["out"]).parse().unwrap();
    for commands in builds {
        let (_, file) = build(commands);
        assert_eq!(call(&file, "mix", 50), Ok(expected), "{commands}");
        assert_has(call(&file, "greet", 0).unwrap_err().message(), "calls `puts`");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn objects_run_as_under_qemu() {
    let flags = [
        "-O0 -fno-pic -fcommon",
        "-O2 -fPIC -g -ffunction-sections -fdata-sections",
        "-O2 -mcmodel=medium -mrelax",
        "-O2 -mcmodel=extreme -fPIC -fno-plt",
        "-O2 -mcmodel=extreme -fno-pic -fno-plt",
        "-O2 -fPIC -ftls-model=initial-exec",
        "-O2 -fPIC -mtls-dialect=desc -mrelax -falign-functions=64 -falign-loops=32",
    ];
    let with = |compiler| flags.map(|flags| format!("{compiler} {flags} -c program.c -o out"));
    let ours = [
        format!("{GCC} -O2 -S program.c && loongasm as program.s -o out"),
        format!(
            "{CLANG} -O2 -D__thread= -DFACTOR=7/4 -S -emit-llvm program.c && loongasm compile program.ll -o out"
        ),
    ];
    check(&[&with(GCC)[..], &with(CLANG), &ours].concat());
}

#[test]
#[ignore = "needs the oracles"]
fn executables_and_libraries_run_as_under_qemu() {
    let lld = format!("{CLANG} -O2 -fPIC -c program.c && ld.lld -shared program.o -o out");
    check(&[
        format!("{GCC} -O2 -DMAIN -no-pie program.c -o out"),
        format!("{GCC} -O2 -DMAIN -fPIE -pie program.c -o out"),
        format!("{GCC} -O2 -fPIC -shared -s program.c -o out"),
        format!("{GCC} -O2 -fPIC -mtls-dialect=desc -shared program.c -o out"),
        format!("{lld} --pack-dyn-relocs=relr"),
        lld,
    ]);
}

/// `f(n)` gives the nth of several distances, each of which spans some padding.
const ALIGNED: &str = "
    call36 f # LLVM marks no padding before the first instruction that may shrink.
    .globl f; .p2align 8
    f: bl 1f; 1: ret
    .globl get; get: la.local $t0, table; alsl.d $t0, $a0, $t0, 3; ld.d $a0, $t0, 0; b 2f
    .p2align 4; a: nop
    .p2align 6; b: nop
    .p2align 5, , 8; c: nop; nop; nop; nop; nop
    .p2align 5, , 8; d: nop
    .p2align 3; e: nop
    .balign 128; 2: ret
    .data; table: .dword a - f, b - a, c - b, d - c, e - d, 2b - e
    .byte c - a; .half d - a; .word e - a; .byte 0
    .uleb128 2b - f; .zero 8";

#[test]
#[ignore = "needs the oracles"]
fn alignment_markers_are_applied_as_both_linkers_do() {
    let folder = Folder::new();
    // The linkers are to delete padding alone, and so get no sequence that they could shorten.
    let address = "pcalau12i $t1, %pc_hi20(table); nop; addi.d $t0, $t1, %pc_lo12(table)";
    folder.write("a.s", ALIGNED.replace("la.local $t0, table", address));
    let distances = |name: &str| {
        let file = folder.read(name);
        Vec::from_iter((0..8).map(|index| call(&file, "get", index).unwrap()))
    };
    let assemblers: [&[&str]; 2] = [
        &[GNU_AS, "-mrelax"],
        &["llvm-mc", "--triple=loongarch64", "-mattr=+d,+relax", "--filetype=obj"],
    ];
    for assembler in assemblers {
        folder.run(&[assembler, &["a.s", "-o", "a.o"]].concat());
        assert_has(&folder.run(&["llvm-objdump", "-r", "a.o"]), "R_LARCH_ALIGN");
        for linker in ["loongarch64-linux-gnu-ld", "ld.lld"] {
            folder.run(&[linker, "-e", "f", "a.o", "-o", "linked"]);
            assert_eq!(distances("a.o"), distances("linked"), "{assembler:?} {linker}");
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_fault_after_deleted_padding_has_its_address_in_the_listing() {
    let folder = Folder::new();
    folder.write("a.s", "f: call36 g; g: nop; .p2align 4; .size f, . - f; h: break 0; .size h, 4");
    folder.run(&[GNU_AS, "-mrelax", "a.s", "-o", "a.o"]);
    let error = call(&folder.read("a.o"), "f", 0).unwrap_err().to_string();
    assert_has(&error, "`break 0` at 0x18");
    assert_has(&error, "`h`");
}

#[test]
fn a_relocation_that_cannot_be_applied_matters_only_where_it_is_reached() {
    let file = assemble("f: beqz $a0, 1f; la.tls.desc $a0, undefined; 1: ret");
    assert_eq!(call(&file, "f", 0), Ok(0));
    assert_has(call(&file, "f", 1).unwrap_err().message(), "R_LARCH_TLS_DESC_PC_HI20");
}

#[test]
fn huge_zeros_cost_nothing_until_they_are_written() {
    let file = assemble(
        "f: la.pcrel $t0, $t1, far; ld.d $t1, $t0, 0; sub.d $t2, $t0, $a0; st.d $t0, $t2, 0; ld.d $a0, $t2, 0
        sub.d $a0, $a0, $t0; add.d $a0, $a0, $t1; ret
        near: la.pcrel $t0, far; ret
        .bss; .zero 0x8fffff900; far: .zero 8",
    );
    assert_eq!(call(&file, "f", 0x8_ffff_f900), Ok(0));
    assert_has(call(&file, "f", 0).unwrap_err().message(), "1 GiB");
    assert_has(call(&file, "near", 0).unwrap_err().message(), "R_LARCH_PCALA_HI20");
}

#[test]
fn assembly_loads_at_the_addresses_of_its_object() {
    // A global symbol comes before the local ones here, and after them in the object's symbol table.
    let source = ".globl f, v; f: la.got $t0, v; la.tls.desc $a0, t; add.d $a0, $a0, $tp; ld.d $a0, $a0, 0
        pcalau12i $a1, %got_pc_hi20(v); addi.d $a1, $a1, %got_pc_lo12(v); la.got $a2, absent
        ld.d $t0, $t0, 0; add.d $a0, $a0, $t0; break 0
        .data; v: .dword 40; w: .dword w; .comm c, 8, 8; .section .tdata, \"awT\"; .dword 0; t: .dword 2";
    let run = |image: Image| {
        let symbols = ["f", "v", "w", "c", "absent"].map(|name| image.symbol(name).unwrap());
        let mut machine = Machine::new(image, Cpu::LA664);
        machine.spawn(symbols[0]).unwrap();
        assert_has(machine.run().unwrap_err().message(), "break 0");
        (symbols, [Gpr::A0, Gpr::A1, Gpr::A2].map(|register| machine.threads()[0].gpr(register)))
    };
    let (image, _) = Syntax::Gnu.load("test.s", source.as_bytes(), &Options::new()).unwrap();
    let (symbols, registers) = run(image);
    assert_eq!(registers[0], 42);
    assert_eq!((symbols, registers), run(Image::load(&assemble(source)).unwrap()));
}

fn small_object() -> Vec<u8> {
    assemble(
        "mix: la.got $t0, v; la.tls.ie $t1, t; ld.d $a0, $t0, 0; call36 g; b g
        .data; v: .dword mix; .comm c, 8, 8; .section .tdata, \"awT\"; t: .dword 1",
    )
}

#[test]
fn every_truncation_is_refused() {
    let file = small_object();
    for len in 4..file.len() {
        assert_eq!(Image::load(&file[..len]).unwrap_err().kind(), ErrorKind::Corrupt, "{len}");
    }
    assert_has(Image::load(b"text").unwrap_err().message(), "not an ELF file");
    assert_has(Image::load(b"!<arch>\n").unwrap_err().message(), "archive");
}

/// Gives each field its extremes, and then changes a few bytes at a time.
fn mutate(file: &[u8]) {
    let mut refused = 0;
    let mut attempt = |file: &[u8]| {
        refused += usize::from(call(file, "mix", 1).is_err_and(|e| e.kind() == ErrorKind::Corrupt));
    };
    for at in (0..file.len() - 7).step_by(4) {
        for value in [0, 1 << 40, 1 << 63, u64::MAX - 2] {
            attempt(&[&file[..at], &value.to_le_bytes(), &file[at + 8..]].concat());
        }
    }
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..1000 {
        let mut mutant = file.to_vec();
        (0..3).for_each(|_| mutant[random.usize(..file.len())] = random.u8(..) >> random.u8(..7));
        attempt(&mutant);
    }
    assert!(refused > 100);
}

#[test]
fn mutated_objects_are_survived() {
    mutate(&small_object());
}

#[test]
#[ignore = "needs the oracles"]
fn mutated_libraries_are_survived() {
    let link = "ld.lld -shared -s --pack-dyn-relocs=relr program.o -o out";
    mutate(&build(&format!("{CLANG} -Os -fPIC -c program.c && {link}")).1);
}
