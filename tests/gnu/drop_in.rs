//! The options and the rarer directives of GNU as, against GNU as.

use crate::common::{Folder, GNU_AS, LOONGASM, text};
use crate::compare::assert_same_object;
use crate::tables::tables;

/// Leaves `ours.o` and `gnu.o` in the folder.
fn assert_agree(options: &str, source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("in.s", format!("{source}\n"));
    folder.sh(&format!("{GNU_AS} -mno-relax {options} in.s -o gnu.o"));
    folder.sh(&format!("{LOONGASM} as {options} in.s -o ours.o"));
    assert_same_object(source, &folder.read("ours.o"), &folder.read("gnu.o"));
    folder
}

const SOURCES: &[&str] = &[
    ".globl a\n.set a, elsewhere\nbl a\n.quad a + 8",
    ".tls_common a, 8, 8\n.tls_common b, 3",
    ".gnu_attribute 5, \"x\"\n.gnu_attribute 4, 300\n.gnu_attribute 6, 0",
    ".section .a, \"a\"\n.attach_to_group g\n.byte 1",
    ".globl g, h, i\ng: .symver g, g@V1, local\nh: .symver h, h@V1, hidden\ni: .symver i, i@@V1, remove\n.quad i",
    ".macro field name, size\n\\name: .space \\size\n.endm\n.struct 4\nfield a, 3\n.p2align 2\nb: .word 0\nsize = .
    .offset 100\n.globl c\nc:\n.text\nld.w $a0, $a1, b\n.word a, size, c\n.data\n.globl d\nd: .quad d",
    "x = 1\n.eqv y, x + 1\nz == y * 2\n.word y, z\nx = 5\n.word y, z",
    "copy = elsewhere\nli.w $a0, 0\nli.d $a1, 1 << 32",
    "move $v0, $v1\nfmov.d $fv0, $fv1",
    ".dc 1\n.dcb 2, 5\n.ds 2\n.ds.l 2, 1\n.dcb.d 2, 1.5\n.dc.s 2.5\n.string16 \"ab\"\n.string64 \"c\"\n.p2align 2\n.nop\n.nop 9",
    ".version \"ab\"\n.title \"t\"\n.eject\n.psize 60, 80\n.xdef f\n.func f\nf: ret\n.endfunc",
    ".irep n, 1, 2\n.if \\n - 1\n.byte 7\n.elsec\n.byte 9\n.endc\n.endr",
    ".altmacro\n.macro count n, last\n.byte n\n.if last - n\ncount %(n + 1), last\n.endif\n.endm\ncount 1, 5",
    ".altmacro\n.macro spin reg\nLOCAL again, out\nagain: beqz reg, out\nb again\nout:\n.endm\nspin $a0\nspin $a1",
    ".altmacro\n.macro name a, b, c\n.globl x&a&y, z\\b\nx&a&y: z\\b: .ascii c\n.endm\nname one, %6 * 7, \"q r\"",
    ".altmacro\n.macro say text\n.ascii \"text\"\n.endm\nsay <a,<b>!>c>\n.noaltmacro\n.macro plain n\n.ascii \"n\"\n.endm\nplain 1",
    ".altmacro\n.macro m a, b\n.ascii \"a&z a&6 a&&b x&a&&y\"\n.endm\nm 5, 3",
    ".macro save n\nst.d $r\\n, $sp, \\n * 8\n.endm\n.altmacro\ni = 4\n.rept 3\nsave %i\ni = i + 1\n.endr",
];

#[test]
#[ignore = "needs the oracles"]
fn the_rarer_directives() {
    for source in SOURCES {
        assert_agree("", source);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn options_choose_how_an_address_is_loaded() {
    let source = "la.global $a0, x\nla.local $a0, x\nla $a0, x\nla.global $a0, $a1, x\nla.local $a0, $a1, x\nla.got $a0, x
        la.got $a0, $a1, x; la.pcrel $a0, x; la.tls.ie $a0, t; la.tls.gd $a0, t; la.tls.ld $a0, t; la.tls.desc $a0, t";
    let options = ["-mla-global-with-pcrel", "-mla-global-with-abs", "-mla-local-with-abs"];
    for option in options.into_iter().chain([options.join(" ").as_str()]) {
        assert_agree(option, source);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn other_options() {
    let folder =
        assert_agree("-L -W --warn --alternate", ".macro m a\n.L&a: nop\n.endm\nm kept\n1: nop");
    let [ours, gnu] =
        ["ours.o", "gnu.o"].map(|object| folder.run(&["llvm-nm", "--special-syms", object]));
    assert!(ours == gnu && ours.contains(".Lkept"), "{ours}");
    folder.sh(&format!("ln -s {LOONGASM} as"));
    let version = folder.run(&["./as", "-mabi=lp64d", "--version"]);
    assert!(version.starts_with("GNU assembler (loongasm ") && version.ends_with(") 2.44\n"));
}

#[test]
#[ignore = "needs the oracles"]
fn stabs() {
    let source = "f: .stabs \"a.c\", 100, 0, 2, f\n.stabn 68, 0, 3, 1f - f\nnop\n1: .stabd 68, 0, 4\n.stabs \"\", 100, 0, 0, 0";
    let folder = assert_agree("", source);
    let [ours, gnu] = ["ours.o", "gnu.o"].map(|object| {
        let dump = folder.run(&["loongarch64-linux-gnu-objdump", "--stabs", object]);
        dump.split_once("Contents").unwrap().1.to_owned()
    });
    assert_eq!(ours, gnu);
}

#[test]
#[ignore = "needs the oracles"]
fn escapes_and_labels_in_frames() {
    let folder = assert_agree(
        "",
        ".cfi_startproc\n.cfi_label .Lmark\n.cfi_undefined 1\nnop\n.cfi_escape 0x0e, 32, 0x96, 2, 0\nnop
        .cfi_escape 0x11, 23\n.cfi_escape 0x7f, 0x0a, 0x09, 24, 25\nnop\n.cfi_escape 0x0b, 0xd6, 0x12, 22, 0x7e\nnop
        .cfi_adjust_cfa_offset 8\nnop\n.cfi_endproc",
    );
    assert_eq!(tables(&folder, "ours.o"), tables(&folder, "gnu.o"));
}

#[test]
fn an_addend_may_follow_the_low_bits() {
    let folder = Folder::new();
    let assemble = |operand: &str| {
        folder.write("in.s", format!("ld.w $a0, $a0, {operand}\n"));
        folder.run(&[LOONGASM, "as", "in.s", "-o", "out.o"]);
        folder.read("out.o")
    };
    assert_eq!(assemble("%pc_lo12(x) - 4 + 12"), assemble("%pc_lo12(x + 8)"));
}

#[test]
fn what_would_be_wrong_is_refused() {
    let folder = Folder::new();
    for (source, cause) in [
        ("pcalau12i $a0, %pc_hi20(x) + 4", "inside the parentheses"),
        (".cfi_startproc\n.cfi_label mark\n.quad mark\n.cfi_endproc", "`.cfi_label`"),
        (".cfi_startproc\n.cfi_escape 0x0e\n.cfi_endproc", "ends within a rule"),
        (".cfi_startproc\n.cfi_escape 0x41\n.cfi_endproc", "cannot move the location"),
        (".eqv a, a + 1\n.word a", "itself"),
        (".struct 0\nnop", "error"),
        (".altmacro\n.macro m a\n.endm\nm <open", "has no `>`"),
        (".fail 3", "failure 3"),
    ] {
        let output = folder.attempt(&[LOONGASM, "as", "-o", "out.o"], format!("{source}\n"));
        let complaint = text(&output.stderr);
        assert!(
            output.status.code() == Some(1) && complaint.contains(cause),
            "{source}: {complaint}"
        );
    }
}
