//! Hand-written assembly.

use std::fs;

use loongasm::syntax::{Options, Syntax};

use crate::common::{Folder, GNU_AS, LOONGASM, repo};
use crate::compare::{assert_same_object, section};
use crate::tables::tables;

fn sample() -> String {
    fs::read_to_string(repo("tests/data/by-hand.s")).unwrap()
}

fn assemble(source: impl AsRef<[u8]>) -> Vec<u8> {
    Syntax::Gnu.assemble("test.s", source.as_ref(), &Options::new()).unwrap().object().into()
}

#[test]
#[ignore = "needs the oracles"]
fn agrees_with_both_peers() {
    let folder = Folder::new();
    folder.write("test.s", sample());
    folder.run(&[LOONGASM, "as", "test.s", "-o", "ours.o"]);
    folder.run(&[GNU_AS, "-mno-relax", "test.s", "-o", "gnu.o"]);
    folder.run(&[
        "llvm-mc",
        "-triple=loongarch64",
        "-mattr=+d",
        "-filetype=obj",
        "test.s",
        "-o",
        "llvm.o",
    ]);
    for theirs in ["gnu.o", "llvm.o"] {
        assert_same_object(theirs, &folder.read("ours.o"), &folder.read(theirs));
        assert_eq!(tables(&folder, "ours.o"), tables(&folder, theirs));
    }
}

#[test]
#[ignore = "needs the oracles"]
fn far_branches_are_widened_as_gnu_as_does() {
    let folder = Folder::new();
    for nops in 32763..32769 {
        let source = format!(
            "1: beq $a0, $a1, 3f\nblt $a0, $a1, 2f\n.fill {nops}, 4, 0x03400000\n2: bgeu $a0, $a1, 1b\n.p2align 4\n3: bnez $a0, 1b\n"
        );
        folder.write("test.s", &source);
        folder.run(&[GNU_AS, "-mno-relax", "test.s", "-o", "gnu.o"]);
        assert_same_object(&source, &assemble(&source), &folder.read("gnu.o"));
    }
}

#[test]
fn text_as_people_save_it_gives_the_same_object() {
    let clean = sample();
    let expected = assemble(sample());
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        clean.trim_end().into(),
        clean.replace('\t', "   ").into_bytes(),
        clean.replace("addi.d\t$a0, $a0", "ADDI.D\t$A0, A0").replace(".rept", ".REPT").into_bytes(),
        [b"# caf\xe9 \xff\n/* \x80 */ // \xb5\n", clean.as_bytes()].concat(),
    ];
    for (index, variant) in variants.into_iter().enumerate() {
        assert!(assemble(variant) == expected, "variant {index}");
    }
}

/// The words are llvm-mc's for the same operands in decimal.
#[test]
fn a_shift_in_an_operand_keeps_the_sign_as_gcc_needs() {
    let object =
        assemble("lu12i.w $r12, -2147483648>>12\nlu52i.d $r12, $r12, 0xfff0000000000000>>52");
    assert_eq!(
        section(&object, ".text"),
        [0x1500_000c_u32, 0x033f_fd8c].map(u32::to_le_bytes).as_flattened()
    );
}

#[test]
fn a_count_may_depend_on_later_labels() {
    let object = assemble(".data\n.fill 2f - 1f, 1, 7\n1: .ascii \"abc\"\n2: .base64 \"aGk=\"");
    assert_eq!(section(&object, ".data"), b"\x07\x07\x07abchi");
}

#[test]
fn includes_and_definitions_come_from_the_command_line() {
    let folder = Folder::new();
    fs::create_dir(folder.path("inc")).unwrap();
    folder.write("inc/bytes.s", "\u{feff}.byte SIZE, FLAG\r\n.incbin \"raw\", 1, 2");
    folder.write("inc/raw", "wxyz");
    folder.write("test.s", ".data\n.include \"bytes.s\"\n");
    folder
        .run(&[LOONGASM, "as", "-I", "inc", "-D", "SIZE=2*4", "-DFLAG", "test.s", "-o", "test.o"]);
    assert_eq!(section(&folder.read("test.o"), ".data"), b"\x08\x01xy");
}

#[test]
#[ignore = "needs the oracles"]
fn corners_agree_with_gnu_as() {
    let sections = [
        ".init.data, \"aw\"",
        ".init.rodata, \"a\"",
        ".text.z, \"aw\"",
        ".data.x, \"ax\"",
        ".text.y, \"a\"",
        ".ctors, \"a\"",
        ".noinit",
        ".gnu.linkonce.b.x",
        ".data1",
        ".rodata1",
    ];
    let others = [
        "fcmp.sgt.d $fcc0, $f1, $f2\nfcmp.cuge.s $fcc1, $f3, $f4",
        "movfcsr2gr $r16, $r0\nmovgr2fcsr $r3, $r13",
        ".type f, @gnu_indirect_function\nf: ret\n.set h, g\n.set g, f\nbl g",
        ".type f, @function\nf: nop\nret\n.size f, 8\n.set g, f + 4",
        ".hidden h\nnop",
        "ori $a0, $zero, 1 + 2 << 3\nori $a0, $zero, (1 == 1) & 1",
    ];
    let folder = Folder::new();
    let sections = sections.map(|section| format!(".section {section}\nx: .zero 4"));
    for source in sections.into_iter().chain(others.map(String::from)) {
        folder.write("test.s", format!("{source}\n"));
        folder.run(&[GNU_AS, "-W", "-mno-relax", "test.s", "-o", "gnu.o"]);
        assert_same_object(&source, &assemble(&source), &folder.read("gnu.o"));
    }
}

#[test]
fn gcc_may_ask_for_nops_as_a_fill_byte() {
    let object = assemble("ret\n.align 3, 54525952, 4");
    assert_eq!(section(&object, ".text")[4..], 0x0340_0000_u32.to_le_bytes());
}

/// Plain lines take a faster path than those that end in `;`, even beside a macro.
#[test]
#[ignore = "needs the oracles"]
fn plain_lines_agree_with_gnu_as() {
    let folder = Folder::new();
    let block = |n| {
        format!(
            ".La{n}:\n\tll.w $t0, $a0, -{0}\n\tbeqz $t0, .La{n}\n\tbnez $t1, .La{n}\n\tori $t0, $zero, 010\n\t.p2align 4\n\
             \tblt $t0, $r5, .La{n}\n\tb .La{1}\n.Lb{n}:\n\tbl .Lb{n}\n",
            n * 4,
            (n + 1) % 40
        )
    };
    let plain = (0..40).map(block).collect::<String>();
    folder.write("test.s", &plain);
    folder.run(&[GNU_AS, "-mno-relax", "test.s", "-o", "gnu.o"]);
    // This macro has the name of an instruction, and changes what it does.
    let hidden = format!(".macro LL.W a, b, c\nldptr.w \\a, \\b, \\c\n.endm\n{plain}");
    assert_eq!(assemble(hidden), assemble(plain.replace("ll.w", "ldptr.w")));
    let endings =
        [";\n", " \t# $t0, .La0; nop\n", " \r\n", "\n"].map(|ending| plain.replace('\n', ending));
    for source in endings.into_iter().chain([format!(".macro unused\n.endm\n{plain}")]) {
        assert_same_object("plain lines", &assemble(source), &folder.read("gnu.o"));
    }
}

/// The psABI computes `S + A`, so the symbol's offset must not be in the addend too.
#[test]
fn a_thread_local_offset_keeps_its_addend() {
    use object::{Object, ObjectSection};
    let object =
        assemble(".section .tbss\n.zero 8\n.globl x\nx: .zero 8\n.data\n.dtpreldword x + 4");
    let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(&object[..]).unwrap();
    let (_, relocation) = file.section_by_name(".data").unwrap().relocations().next().unwrap();
    assert_eq!(relocation.addend(), 4);
}

/// Each line aims at something that the parser remembers, or takes a short cut for.
#[test]
#[ignore = "needs the oracles"]
fn what_is_remembered_of_words_never_goes_stale() {
    let source = "
        nop; NOP
        .macro nop; .word 7; .endm
        nop; NOP
        .purgem nop
        nop; NOP
        move $a0,$a1;move $a0 ,$a1/**/;move $r4,$r21
        a: a1: a10: a01: a_name_of_15_bytes1: a_name_of_15_bytes2: a_name_of_15_bytes: nop
        fifteen_bytes_1: fifteen_bytes_: sixteen_bytes__1: nop
        v = .; nop; .word v - a; v = .; .word v - a
        .data
        .byte a1 - a, a10 - a01, fifteen_bytes_1 - a_name_of_15_bytes2, sixteen_bytes__1 - a
        .dword 0, 00, 010, 0x10, 0b10, -0, - 1, -1 - 1, 999999999999999, 9999999999999999, 0xffffffffffffffff
        .uleb128 0, 127, 128, 0xffffffffffffffff >> 1, 2f - 1f; .sleb128 -1, 63, 64, -64, -65, 1f - 2f
        1: .zero 200; 2:
        .bss; .zero 3 << 30; b1: .zero 3 << 30; b2: .zero 8
        .data; .dword b2 - b1
    ";
    let folder = Folder::new();
    folder.write("test.s", source);
    folder.run(&[GNU_AS, "-mno-relax", "test.s", "-o", "gnu.o"]);
    for name in [".text", ".data"] {
        assert_eq!(
            section(&assemble(source), name),
            section(&folder.read("gnu.o"), name),
            "{name}"
        );
    }
}
