//! What code may assume of addresses, the stack, the reserved registers and thread-local variables.

use loongasm::check::Verdict;

use crate::common::{Folder, GCC};
use crate::rules::{assert_rules, report, rmw};
use crate::{check_json, column};

const ADD: &str = "amadd_db.d $t0, $a1, $a0; move $a0, $t0";

/// Each row has code in which `ADD` stands for the operation, and the rules of its findings.
#[track_caller]
fn assert_around_add(rows: &[(&str, &str)]) {
    for (code, rules) in rows {
        assert_rules(&rmw("add", "i64", "seq_cst"), &[(&code.replace("ADD", ADD), rules)]);
    }
}

#[test]
fn no_bit_of_an_address_may_be_cleared_or_set() {
    for bit in 3..64 {
        for source in ["$zero", "$t1"] {
            let code = format!("li.w $t1, 1; bstrins.d $a0, {source}, {bit}, {bit}; {ADD}");
            let verdict = report(&rmw("add", "i64", "seq_cst"), &code).verdict();
            assert_eq!(verdict, Verdict::Faulty, "{code}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn no_address_may_be_cut_short() {
    assert_around_add(&[
        ("slli.d $a0, $a0, 16; srai.d $a0, $a0, 16; ADD", "fault"),
        ("blez $a0, 1f; ADD; 1:", "wrong-result"),
        ("addi.w $t0, $a0, 0; beqz $t0, 1f; ADD; 1:", "wrong-memory"),
        ("srli.d $t0, $a0, 32; beqz $t0, 1f; ADD; 1:", "wrong-memory"),
        ("ADD; bstrpick.d $ra, $ra, 47, 0", "fault"),
        ("ADD; bstrins.d $ra, $zero, 2, 2", "fault"),
        ("ADD; lu52i.d $t1, $zero, -2048; or $ra, $ra, $t1", "fault"),
        ("addi.d $sp, $sp, -16; bstrpick.d $t1, $sp, 47, 0; st.d $a1, $t1, 0; addi.d $sp, $sp, 16; ADD", "fault"),
    ]);
    let global = "@g = global i64 0 | define void @f(i64 %v) { atomicrmw add ptr @g, i64 %v seq_cst | ret void }";
    let at = |address: &str| format!(".data; g: .dword 0; .text; {address}; amadd_db.d $zero, $a0, $t0");
    assert_rules(global, &[
        (&at("la.pcrel $t0, g"), ""),
        (&at("la.got $t0, g"), ""),
        (&at("la.abs $t0, g"), ""),
        // A linker would refuse this at a high address, so it has none.
        (&at("lu12i.w $t0, %abs_hi20(g); ori $t0, $t0, %abs_lo12(g)"), ""),
        (&at("la.pcrel $t0, g; addi.w $t0, $t0, 0"), "fault"),
        (&at("la.got $t0, g; bstrpick.d $t0, $t0, 47, 0"), "fault"),
    ]);
}

#[test]
#[rustfmt::skip]
fn nothing_lives_below_the_stack_pointer() {
    assert_around_add(&[
        ("st.d $a1, $sp, -8; ld.d $a1, $sp, -8; ADD", "below-stack"),
        ("st.d $a1, $sp, -8; addi.d $sp, $sp, -16; ld.d $a1, $sp, 8; addi.d $sp, $sp, 16; ADD", "below-stack"),
        ("addi.d $sp, $sp, -16; st.d $s0, $sp, 0; ADD; addi.d $sp, $sp, 16; ld.d $s0, $sp, -16", "below-stack"),
        ("addi.d $sp, $sp, -16; st.d $a1, $sp, 0; addi.d $sp, $sp, 16
          addi.d $sp, $sp, -16; ld.d $a1, $sp, 0; addi.d $sp, $sp, 16; ADD", "below-stack"),
        ("addi.d $sp, $sp, -16; st.d $a1, $sp, -4; ld.d $a1, $sp, -4; addi.d $sp, $sp, 16; ADD", "below-stack"),
        ("addi.d $sp, $sp, -16; st.d $a1, $sp, 3; ld.d $a1, $sp, 3; addi.d $sp, $sp, 16; ADD", ""),
        // A probe keeps nothing there.
        ("st.d $zero, $sp, -2048; ADD", ""),
        ("li.w $t1, 0x100000; sub.d $sp, $sp, $t1; st.d $a1, $sp, 0; ld.d $a1, $sp, 0; add.d $sp, $sp, $t1; ADD", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_reserved_registers_are_valid_at_every_instruction() {
    for register in ["$sp", "$tp", "$r21"] {
        let code = format!("move $t5, {register}; move {register}, $a1; move {register}, $t5; ADD");
        assert_around_add(&[(&code, "reserved-register")]);
    }
    assert_around_add(&[
        ("addi.d $sp, $sp, 16; addi.d $sp, $sp, -16; ADD", "reserved-register"),
        ("addi.d $sp, $sp, -4; addi.d $sp, $sp, 4; ADD", "reserved-register"),
        // The psABI asks for 16 only at a function's entry.
        ("addi.d $sp, $sp, -8; addi.d $sp, $sp, 8; ADD", "odd-frame"),
        ("addi.d $sp, $sp, -8; move $t5, $ra; bl 1f; addi.d $sp, $sp, 8; jr $t5; 1: ADD", "odd-frame reserved-register"),
        ("move $t5, $sp; bstrins.d $sp, $zero, 5, 0; move $sp, $t5; ADD", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn thread_local_variables_may_be_read() {
    let one = r#".section .tdata, "awT"; .dword 5; one: .dword 1; .text"#;
    let times = |find: &str| format!("{one}; move $t6, $ra; move $t7, $a0; {find}
        ldx.d $t1, $t1, $tp; mul.d $a1, $a1, $t1; move $a0, $t7; move $ra, $t6; ADD");
    assert_around_add(&[
        (&times("la.tls.le $t1, one"), ""),
        (&times("la.tls.ie $t1, one"), ""),
        (&times("la.tls.desc $a0, one; move $t1, $a0"), ""),
        // Another file's variable may hold anything.
        (&times("la.tls.ie $t1, other"), "wrong-memory"),
        ("ld.d $t1, $tp, 16; ld.d $t2, $tp, 16; xor $t1, $t1, $t2; add.d $a1, $a1, $t1; ADD", ""),
        ("st.d $zero, $tp, 0; ADD", "fault"),
        // Unlike a descriptor's function, this one need not keep the temporaries.
        (&times("la.tls.gd $a0, one; bl __tls_get_addr; sub.d $t1, $a0, $tp"), "fault"),
    ]);
}

const READS_THREAD_LOCALS: &str = "
    static __thread volatile int own = 1;
    __thread volatile long exported;
    extern __thread volatile int foreign;
    long f(long *p, long v) {
        volatile char guarded[24];
        guarded[v & 7] = foreign;
        return __atomic_fetch_add(p, v * own + exported, __ATOMIC_SEQ_CST);
    }";

#[test]
#[ignore = "needs the oracles"]
fn compilers_may_use_every_tls_model_and_the_stack_protector() {
    let folder = Folder::new();
    folder.write("f.c", READS_THREAD_LOCALS);
    folder.write("spec.ll", rmw("add", "i64", "seq_cst").replace('|', "\n"));
    for compiler in [GCC, "clang --target=loongarch64-linux-gnu"] {
        for flags in [
            "-O0 -fno-pic -ftls-model=local-exec -fstack-protector-all",
            "-O2 -fPIC -ftls-model=initial-exec -fstack-clash-protection",
            "-O2 -fPIC -ftls-model=local-dynamic -mrelax",
            "-O0 -fPIC -fstack-protector-all",
            "-O2 -fPIC -mtls-dialect=desc -fstack-protector-all",
            "-O2 -fPIC -mtls-dialect=desc -mcmodel=extreme -fno-plt",
            "-O2 -fPIC -mcmodel=extreme -fno-plt",
        ] {
            folder.sh(&format!("{compiler} {flags} -c f.c -o f.o"));
            let mut files = vec!["f.o"];
            if flags.contains("-fPIC") {
                folder.sh(&format!("{GCC} -shared -nostdlib f.o -o f.so"));
                files.push("f.so");
            }
            for file in files {
                let (_, json) = check_json(&folder, &format!("{file} --spec spec.ll"));
                let verdicts = column(&json["functions"], "verdict");
                assert_eq!(verdicts, ["ok"], "{compiler} {flags} {file}: {json:#}");
            }
        }
    }
}
