//! What both peers refuse, we refuse, and neither comments nor padding change a result.

use std::fs;

use loongasm::syntax::{Options, Syntax};

use crate::common::{Folder, GCC, GNU_AS, LOONGASM, repo, text};

const LLVM_MC: [&str; 4] = ["llvm-mc", "-triple=loongarch64", "-mattr=+d", "-filetype=obj"];

const REFUSED_BY_BOTH: &[&str] = &[
    "la $t3, 4096",
    "la.local $t3, 4096",
    "la.pcrel $t3, 4096",
    "la.got $t3, 4096",
    "la.tls.le $t3, 8",
    "la.tls.gd $t3, 8",
    "la $t3, $t4, x",
    "call36 4096",
    "tail36 $t0, 4096",
    "1x = 4",
    ".option pop",
    ".addrsig 1",
    ".cg_profile a, b",
    ".if 1\n.else\n.else\n.endif",
    ".if 0\n.else\n.elseif 1\n.endif",
    ".macro m a, a\n.endm",
    ".macro m a:vararg, b\n.endm",
    ".macro m a\n.endm\nm b=1",
    ".macro m a, b\n.endm\nm a=1, 2",
    ".equiv a, 1\n.set a, 2",
    ".comm c, 8\n.globl d\n.set d, c",
    ".symver a, a@@V1\nb a",
    ".section .x, \"a\", progbits",
    ".section .x, \"aM\", @progbits, 4\n.section .x, \"aM\", @progbits, 8",
    ".section .x, \"aw\"\n.section .x, \"a\"",
    ".file 1 \"a.c\"\n.loc 1 1 is_stmt 2\nnop",
    ".file 2 \"a.c\"\n.loc 2 1\nnop",
    ".cfi_startproc\n.cfi_undefined\n.cfi_endproc",
    ".cfi_escape 0",
];

#[test]
#[ignore = "needs the oracles"]
fn what_both_peers_refuse_is_refused() {
    let folder = Folder::new();
    let mut accepted = Vec::new();
    for source in REFUSED_BY_BOTH {
        folder.write("in.s", format!("{source}\n"));
        for tool in [&[GNU_AS][..], &LLVM_MC, &[LOONGASM, "as"]] {
            if folder.attempt(&[tool, &["in.s", "-o", "out.o"]].concat(), "").status.success() {
                accepted.push((tool[0], source));
            }
        }
    }
    assert_eq!(accepted, []);
}

#[test]
#[ignore = "needs the oracles"]
fn a_relocation_keeps_a_symbol_that_stands_for_a_number() {
    let folder = Folder::new();
    for load in ["la.global $a0, answer", "la.got $a0, answer", "la $a0, answer"] {
        for (before, after) in [(".set answer, 42", ""), ("", "answer = 42")] {
            folder.write(
                "in.s",
                format!(".globl main, answer\n{before}\nmain: {load}\nret\n{after}\n"),
            );
            folder.run(&[LOONGASM, "as", "in.s", "-o", "in.o"]);
            assert_eq!(
                folder.run(&["llvm-readelf", "-r", "in.o"]).matches("answer + 0").count(),
                2
            );
            folder.run(&[GCC, "-static", "in.o", "-o", "program"]);
            assert_eq!(
                folder.attempt(&["qemu-loongarch64", "program"], "").status.code(),
                Some(42)
            );
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_relocation_names_the_alias_that_another_object_may_replace() {
    let folder = Folder::new();
    folder.write(
        "in.s",
        ".weak alias\n.globl f\nf: ret\n.set alias, f\nla.got $a0, alias\nbl alias\n.data\n.dword alias\n",
    );
    folder.run(&[LOONGASM, "as", "in.s", "-o", "ours.o"]);
    folder.run(&[GNU_AS, "-mno-relax", "in.s", "-o", "gnu.o"]);
    let uses = |object| folder.run(&["llvm-readelf", "-r", object]).matches("alias + 0").count();
    assert_eq!((uses("ours.o"), uses("gnu.o")), (4, 4));
}

#[test]
fn comments_and_padding_change_nothing() {
    let assemble = |source: &str| {
        let assembled = Syntax::Gnu.assemble("in.s", source.as_bytes(), &Options::new());
        assembled.unwrap_or_else(|errors| panic!("{errors:?}")).object().to_vec()
    };
    let sources = [
        "nop\n.Lx:\n\taddi.d $a0, $a0, -1\n\tbnez $a0, .Lx\n.globl .Lx\n".into(),
        ".macro m a\n.ifc \\a, x\nnop\n.endif\n.endm\nm x\n.section .a\n.byte 1\n".into(),
        fs::read_to_string(repo("examples/lock.s")).unwrap(),
    ];
    for source in sources {
        let plain = assemble(&source);
        assert_eq!(assemble(&format!("{source}# {:0200}\n", 0)), plain);
        for end in [" # so\n", "// so\n", "/* so */\n", &format!("{:300}\n", "")] {
            assert_eq!(assemble(&source.replace('\n', end)), plain, "{end}");
        }
    }
}

#[test]
fn a_file_that_makes_too_many_records_is_refused_within_a_memory_cap() {
    let folder = Folder::new();
    folder.write("in.s", ".rept 6000000\n.word x\n.endr\n");
    let command = ["sh", "-c", "ulimit -v 2000000; exec \"$0\" as in.s -o in.o", LOONGASM];
    let output = folder.attempt(&command, "");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("more than"), "{}", text(&output.stderr));
}

#[test]
fn many_uses_of_one_page_convert_within_a_cap_on_time() {
    let folder = Folder::new();
    let uses = "ld.d $a1, $a0, %pc_lo12(v)\n".repeat(400_000);
    folder.write(
        "in.s",
        format!(".globl f\nf: pcalau12i $a0, %pc_hi20(v)\n{uses}ret\n.data\nv: .dword 0\n"),
    );
    folder.run(&[
        "sh",
        "-c",
        "ulimit -t 60; exec \"$0\" convert --to go in.s -o /dev/null",
        LOONGASM,
    ]);
}
