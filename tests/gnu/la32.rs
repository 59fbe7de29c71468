//! LA32 and ELF32, against llvm-mc and lld.

use crate::common::{Folder, LOONGASM, text};

const PROGRAM: &str = ".globl _start, far
_start: .cfi_startproc
    la.local $a0, data; la.global $a0, data; la.abs $a0, data; li.w $a1, 0x12345678; li.w $a1, -5
    la.tls.le $a0, own; la.tls.ie $a0, own; la.tls.gd $a0, own; la.tls.ld $a0, own; la.tls.desc $a0, own
    lu12i.w $a0, %le_hi20_r(own); add.w $a0, $a0, $tp, %le_add_r(own)
1:  pcaddu12i $a0, %pcadd_hi20(data + 4); ld.w $a0, $a0, %pcadd_lo12(1b)
    .cfi_def_cfa_offset 16; .cfi_escape 0x81, 1
    call far; call30 far; tail $t0, far
    .cfi_endproc
far: ret
.data; .globl data; data: .dc.a far, 7
.section .tbss, \"awT\", @nobits; .globl own; own: .zero 4
";

#[test]
#[ignore = "needs the oracles"]
fn a_program_links_to_what_llvms_does() {
    let folder = Folder::new();
    folder.write("in.s", PROGRAM);
    for (ours, llvm) in [
        ("--cpu la32r", "-target-abi=ilp32s"),
        ("--cpu la32s --features +f", "-mattr=+32s,+f -target-abi=ilp32f"),
        ("-mabi=ilp32d", "-mattr=+32s,+d -target-abi=ilp32d"),
    ] {
        folder.sh(&format!("{LOONGASM} as {ours} in.s -o ours.o"));
        folder.sh(&format!("llvm-mc -triple=loongarch32 {llvm} -filetype=obj in.s -o llvm.o"));
        let [ours, llvm] = ["ours.o", "llvm.o"].map(|object| {
            folder.run(&[
                "ld.lld",
                "-Ttext=0x20000",
                "-Tdata=0x30ffc",
                "--strip-all",
                object,
                "-o",
                "linked",
            ]);
            let header = folder.run(&["llvm-readelf", "--file-header", object]);
            let kind =
                header.lines().filter(|line| line.contains("Class") || line.contains("Flags"));
            let contents = folder.run(&["llvm-objdump", "-s", "-j.text", "-j.data", "linked"]);
            (String::from_iter(kind), contents, crate::tables::tables(&folder, "linked"))
        });
        assert_eq!(ours, llvm);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn elf32_is_listed_and_audited() {
    let folder = Folder::new();
    let source = ".globl _start\n.type _start, @function
        _start: ll.w $t0, $a0, 0; sc.w $t0, $a0, 0; andn $a0, $a1, $a2; .word 0x3869148c; bl _start; ret\n";
    folder.write("in.s", source);
    folder.sh("llvm-mc -triple=loongarch32 -filetype=obj in.s -o in.o");
    folder.sh("ld.lld in.o -o linked");
    for file in ["in.o", "linked"] {
        let complaint = text(&folder.attempt(&[LOONGASM, "run", file, "--call=_start"], "").stderr);
        assert!(complaint.contains("is for 32-bit LoongArch"), "{complaint}");
        let listing = folder.run(&[LOONGASM, "dis", "--cpu", "la32s", file]);
        assert!(
            listing.contains("_start") && listing.contains("andn") && !listing.contains("  amswap"),
            "{listing}"
        );
        for (options, missing) in [(&[][..], 1), (&["--cpu", "la32r"], 2), (&["--cpu", "la464"], 0)]
        {
            let report =
                text(&folder.attempt(&[&[LOONGASM, "audit", file], options].concat(), "").stdout);
            assert_eq!(report.matches("error[missing-feature]").count(), missing, "{report}");
            assert!(report.contains("[sc-ignored]"), "{report}");
        }
    }
}

#[test]
fn what_la32_lacks_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("in.s", "f: ret\n");
    for (arguments, input, cause) in [
        ("as --cpu la32s", "add.d $a0, $a0, $a0", "`64bit`"),
        ("as --cpu la32r", "beqz $a0, 0", "`32s`"),
        ("as --cpu la32s", "la.local $a0, $a1, x", "`64bit`"),
        ("as --cpu la32s", "x = 1 << 32", "ELF32"),
        ("as --cpu la32s --abi lp64d", "", "ILP32"),
        ("as --cpu la32s --syntax go", "", "LA32"),
        ("lower --cpu la32s load i64 acquire", "", "library call"),
        ("run --cpu la32s in.s", "", "not for LA32"),
        ("compile --cpu la32r in.ll", "", "not for LA32"),
        ("check --cpu la32r in.s --spec in.ll", "", "not for LA32"),
    ] {
        let command = Vec::from_iter([LOONGASM].into_iter().chain(arguments.split(' ')));
        let output = folder.attempt(&command, input);
        let complaint = text(&output.stderr);
        assert!(!output.status.success() && complaint.contains(cause), "{arguments}: {complaint}");
    }
}
