//! `decode`, on what other tools print; and input without an end.

use crate::common::{Folder, LOONGASM, text};
use crate::{assert_has, piped, run};

const TWO: &str = "amadd_db.w $t0, $a1, $a0\nret\n";

#[test]
fn each_form_gives_its_instructions_and_nothing_else() {
    for input in [
        "8c 14 6a 38 20 00 00 4c",
        "8c 14 6a\r\n38 20 00 00 4c\r\n",
        "  1c:\t386a148c \tamadd_db.w  \t$t0, $a1, $a0\n12000a10:\t4c000020 \tret",
        "      1c: 8c 14 6a 38  \tamadd_db.w\t$t0, $a1, $a0\n 20: 20 00 00 4c  \tret",
        "0x120000a10 <f+8>:\t0x386a148c\t0x4c000020",
        "0x12000a10 <std::v<int>::f(int, char)+8>:\t0x4c000020386a148c",
        "0x12000a10:\t0x8c\t0x14\t0x6a\t0x38\t0x20\t0x00\t0x00\t0x4c",
        "0x12000a10:\t0x148c\t0x386a\t0x0020\t0x4c00",
        "Dump of assembler code for function f:\n=> 0x0000000120000a10 <+0>:\t386a148c\tamadd_db.w\n   \
         0x0000000120000a14 <+4>:\t20 00 00 4c\tret\nEnd of assembler dump.",
        "[   12.345678] Code: <386a148c>  4c000020 ",
        "0000000000000000 <f> (File Offset: 0x40):\nf():\n/src/a.s:1\n  0:\t386a148c \tamadd_db.w\n\
         ; /src/a.s:2\n  4:\t4c000020 \tret",
        "Jan 01 10:00:00 host kernel: Code: 386a148c <4c000020>",
        "TEXT main.f(SB) /f.go\n  f.go:5\t0x11000\t\t386a148c\t\tAMADDDBW R5, (R4), R12\t\n  \
         f.go:6\t0x11004\t\t4c000020\t\tRET\t",
        " 12000a10 8c146a38 2000004c  ..j8 ..L",
        "00000000  8c 14 6a 38 20 00 00 4c  |..j8 ..L|\n00000008",
        "0000000 148c 386a 0020 4c00\n0000008",
        "00000000: 8c14 6a38 2000 004c  ..j8 ..L",
        "00000000: 386a148c 4c000020  ..j8 ..L",
        "00000000: 8c146a38 2000004c  ..j8 ..L",
        "unsigned char a[] = {\n  0x8c, 0x14, 0x6a, 0x38, 0x20, 0x00, 0x00, 0x4c\n};",
        "[0x8c,0x14,0x6a,0x38]\n.word 0x4c000020",
        "\"\\x8c\\x14\\x6a\\x38\"\n\\x20\\x00\\x00\\x4c",
        "b'\\x8c\\x14j8 \\x00\\x00L'",
    ] {
        assert_eq!(piped(&["decode"], input).success(), TWO, "{input}");
        assert_eq!(run(&["decode", input]).success(), TWO, "{input}");
    }
}

#[test]
fn bytes_after_0x_are_words_unless_the_flag_says_otherwise() {
    let words = run(&["decode", "0x8c,0x14,0x6a,0x38"]);
    assert_eq!((words.status, words.out.lines().count()), (Some(0), 4));
    assert_has(&words.err, "`--bytes`");
    for input in ["0x8c,0x14,0x6a,0x38,0x20,0x0,0x0,0x4c", "8c146a382000004c", "8c146a38 2000004c"]
    {
        assert_eq!(run(&["decode", "--bytes", input]).success(), TWO);
    }
    assert_has(&run(&["decode", "--bytes", "0x386a148c"]).refusal(), "not a byte");
}

#[test]
fn a_line_that_leaves_doubt_is_refused() {
    for (input, cause) in [
        ("=> 0x12000a10 <f+8>:\tamadd_db.w\t$t0, $a1, $a0", "not its encoding"),
        ("12000a10:\tb\t12000000", "not its encoding"),
        ("12000a10 amadd_db.w $t0, $a1, $a0", "not a word"),
        ("0x12000a10 <f>:\t94647412\t12345678", "decimal"),
        (" 0000 8c146a38 2000004c", "memory order"),
        ("00000000: 01020304  ....", "memory order"),
        ("0x120000a10 <f+8>:\t20\t20\t10\t56", "decimal"),
        ("8c146a382000004c", "`--bytes`"),
        ("8c 14 6a", "3 bytes of a word"),
        ("b f # encoding: [A,A,A,0b010100AA]", "not complete"),
        ("0000000000000000 <f>:", "no line of the input"),
    ] {
        assert_has(&piped(&["decode"], input).refusal(), cause);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_whole_output_of_real_tools_is_read() {
    let folder = Folder::new();
    let code = "amadd_db.w $t0, $a1, $a0\nfadd.d $fa0, $fa1, $fa2\nb 8\nst.d $sp, $ra, 8\nret\n";
    folder.write("a.s", format!(".text\nf:\n{code}"));
    folder.run(&["llvm-mc", "-triple=loongarch64", "-filetype=obj", "a.s", "-o", "a.o"]);
    folder.run(&["llvm-objcopy", "-O", "binary", "-j", ".text", "a.o", "a.bin"]);
    for tool in [
        "loongarch64-linux-gnu-objdump -dr a.o",
        "loongarch64-linux-gnu-objdump -d --prefix-addresses --show-raw-insn a.o",
        "loongarch64-linux-gnu-objdump -s -j .text a.o",
        "loongarch64-linux-gnu-readelf -x .text a.o",
        "llvm-objdump -d a.o",
        "llvm-objdump -d --adjust-vma=0x12000000 a.o",
        "llvm-objdump -d --no-leading-addr a.o",
        "llvm-objdump -s -j .text a.o",
        "llvm-mc -triple=loongarch64 -show-encoding a.s",
        "od -tx4 a.bin",
        "od -tx4z a.bin",
        "od -Ax -tx1z a.bin",
        "od -An -tx1 a.bin",
        "od -x a.bin",
        &format!("{LOONGASM} dis a.o"),
    ] {
        let dump = folder.run(&Vec::from_iter(tool.split(' ')));
        assert_eq!(piped(&["decode"], &dump).success(), code, "{dump}");
    }
}

#[test]
fn warnings_on_one_line_take_room_in_proportion() {
    let run = piped(&["decode"], "0x386a1484 ".repeat(5000));
    assert_eq!((run.status, run.err.matches("must differ").count()), (Some(0), 5000));
    assert!(run.err.len() < 5000 * 200, "{}", run.err.len());
    let far = piped(&["decode"], "0x386a148c ".repeat(5000) + "oops").refusal();
    assert!(far.contains("<stdin>:1:55001") && far.contains("oops") && far.len() < 2000, "{far}");
}

#[test]
#[cfg(unix)]
fn endless_input_is_refused() {
    for (script, cause) in [
        ("$0 decode </dev/zero", "longer than 16 MiB"),
        ("$0 encode </dev/zero", "longer than 16 MiB"),
        ("yes | $0 decode", "too many errors"),
    ] {
        let output = Folder::new().attempt(&["sh", "-c", script, LOONGASM], "");
        assert_eq!(output.status.code(), Some(1));
        assert_has(&text(&output.stderr), cause);
    }
}
