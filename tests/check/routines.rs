//! Specifications of more than one operation. Each case is right code, and changes that each break one thing.

use crate::common::Folder;
use crate::{check_json, column, outcome, outcome_of};

/// Each change is some text of the code, what replaces it, and the outcome.
#[track_caller]
fn assert_outcomes(spec: &str, code: &str, changes: &[(&str, &str, &str)]) {
    let outcome = |code: &str| outcome_of(&format!("f: {code}\n"), spec, "--cpu la664");
    assert_eq!(outcome(code), "ok", "{code}");
    for (old, new, expected) in changes {
        assert_eq!(code.matches(old).count(), 1, "{old}");
        assert_eq!(outcome(&code.replace(old, new)), *expected, "`{new}` for `{old}`");
    }
}

#[test]
fn data_is_stored_before_it_is_published() {
    let spec = "define void @f(ptr noalias %data, ptr noalias %flag, i32 %v) {
        store i32 %v, ptr %data \n store atomic i32 1, ptr %flag release, align 4 \n ret void }";
    assert_outcomes(
        spec,
        "li.w $t0, 1; st.w $a2, $a0, 0; dbar 0x12; st.w $t0, $a1, 0; ret",
        &[
            ("dbar 0x12; st.w $t0, $a1, 0", "amswap_db.w $zero, $t0, $a1", "ok"),
            (
                "st.w $a2, $a0, 0",
                "st.w $zero, $a0, 0; st.h $a2, $a0, 0; srli.d $a2, $a2, 16; st.h $a2, $a0, 2",
                "ok",
            ),
            ("st.w $a2, $a0, 0; dbar 0x12", "dbar 0x12; st.w $a2, $a0, 0", "missing-release"),
            ("0x12", "0x1a", "missing-release"),
            ("st.w $a2", "st.h $a2", "wrong-memory"),
            ("st.w $a2", "st.d $a2", "neighbour-changed"),
            (
                "st.w $a2, $a0, 0",
                "ld.d $t1, $a0, 0; bstrins.d $t1, $a2, 31, 0; st.d $t1, $a0, 0",
                "neighbour-changed",
            ),
            ("st.w $t0, $a1, 0", "st.w $t0, $a1, 0; st.w $t0, $a1, 0", "not-atomic"),
            ("st.w $t0, $a1, 0", "st.h $zero, $a1, 2; st.h $t0, $a1, 0", "wrong-memory"),
            ("; ret", "; st.w $a2, $a0, 0; ret", "missing-release"),
            ("; ret", "; st.w $t0, $a1, 64; ret", "wrong-memory"),
            ("li.w $t0, 1", "li.w $t0, 1; move $s0, $t0", "callee-saved"),
        ],
    );
}

#[test]
fn data_is_loaded_after_the_wait() {
    let spec = "define i64 @f(ptr noalias dereferenceable(8) %data, ptr noalias %flag) { br label %wait
        wait: %ready = load atomic i64, ptr %flag acquire, align 8 \n %go = icmp ne i64 %ready, 0 \n br i1 %go, label %read, label %wait
        read: %v = load i64, ptr %data \n ret i64 %v }";
    assert_outcomes(
        spec,
        "nop; 1: ld.d $t0, $a1, 0; dbar 0x14; beqz $t0, 1b; ld.d $t1, $a0, 0; move $a0, $t1; ret",
        &[
            ("dbar 0x14; beqz $t0, 1b", "beqz $t0, 1b; dbar 0x14", "ok"),
            ("nop", "ld.d $t2, $a0, 0", "ok"),
            ("0x14", "0x15", "missing-acquire"),
            (
                "dbar 0x14; beqz $t0, 1b; ld.d $t1, $a0, 0",
                "beqz $t0, 1b; ld.d $t1, $a0, 0; dbar 0x14",
                "missing-acquire",
            ),
            (
                "dbar 0x14; beqz $t0, 1b; ld.d $t1, $a0, 0",
                "ld.d $t1, $a0, 0; dbar 0x14; beqz $t0, 1b; ld.d $t2, $a0, 0",
                "missing-acquire",
            ),
            ("1: ld.d $t0, $a1, 0", "ld.d $t0, $a1, 0; 1:", "no-progress"),
            ("beqz $t0, 1b", "nop", "wrong-result"),
            ("ld.d $t0", "ld.w $t0", "no-progress"),
        ],
    );
}

#[test]
fn what_a_lock_guards_is_read_anew_and_written_inside() {
    let section = |n: u32| {
        format!("%got{n} = atomicrmw xchg ptr %lock, i32 1 acquire \n %old{n} = load i64, ptr %count
            %new{n} = add i64 %old{n}, 1 \n store i64 %new{n}, ptr %count \n store atomic i32 0, ptr %lock release, align 4")
    };
    let spec = format!(
        "define void @f(ptr noalias %lock, ptr noalias %count) {{ {} \n {} \n ret void }}",
        section(1),
        section(2)
    );
    let code = "li.w $t0, 1
        amswap_db.w $zero, $t0, $a0; ld.d $t1, $a1, 0; addi.d $t2, $t1, 1; st.d $t2, $a1, 0; amswap_db.w $t4, $zero, $a0
        amswap_db.w $t5, $t0, $a0; ld.d $t2, $a1, 0; addi.d $t3, $t2, 1; st.d $t3, $a1, 0; dbar 0x12; st.w $zero, $a0, 0; ret";
    assert_outcomes(
        &spec,
        code,
        &[
            ("ld.d $t2, $a1, 0", "nop", "missing-acquire"),
            (
                "st.d $t2, $a1, 0; amswap_db.w $t4, $zero, $a0",
                "amswap_db.w $t4, $zero, $a0; st.d $t2, $a1, 0",
                "missing-release",
            ),
            (
                "amswap_db.w $zero, $t0, $a0; ld.d $t1, $a1, 0",
                "ld.d $t1, $a1, 0; amswap_db.w $zero, $t0, $a0",
                "missing-acquire",
            ),
            ("amswap_db.w $t5", "amswap.w $t5", "missing-acquire"),
        ],
    );
}

#[test]
fn a_compare_exchange_loop_may_be_any_sequence_with_its_effect() {
    let spec = "define signext i32 @f(ptr %p) { start: %first = load atomic i32, ptr %p monotonic, align 4 \n br label %test
        test: %seen = phi i32 [%first, %start], [%found, %try] \n %dead = icmp eq i32 %seen, 0 \n br i1 %dead, label %end, label %try
        try: %more = add i32 %seen, 1 \n %pair = cmpxchg weak ptr %p, i32 %seen, i32 %more acquire monotonic
          %found = extractvalue {i32, i1} %pair, 0 \n %done = extractvalue {i32, i1} %pair, 1 \n br i1 %done, label %end, label %test
        end: ret i32 %seen }";
    let linked = "1: ll.w $t0, $a0, 0; beqz $t0, 2f; addi.w $t1, $t0, 1; sc.w $t1, $a0, 0; beqz $t1, 1b; 2: move $a0, $t0; ret";
    assert_outcomes(
        spec,
        linked,
        &[
            ("beqz $t1, 1b", "nop", "wrong-result"),
            ("beqz $t0, 2f", "blez $t0, 2f", "wrong-memory"),
            ("sc.w $t1, $a0, 0; beqz $t1, 1b", "st.w $t1, $a0, 0; dbar 0", "wrong-result"),
            ("move $a0, $t0", "bstrpick.d $a0, $t0, 31, 0", "wrong-extension"),
        ],
    );
    let swapped = "ld.w $t0, $a0, 0; 1: beqz $t0, 2f; move $t2, $t0; addi.w $t1, $t0, 1; amcas_db.w $t0, $t1, $a0; bne $t0, $t2, 1b
        2: move $a0, $t0; ret";
    assert_outcomes(
        spec,
        swapped,
        &[
            ("amcas_db", "amcas", "missing-acquire"),
            ("1: beqz $t0, 2f;", "beqz $t0, 2f; 1:", "not-atomic"),
            (
                "amcas_db.w $t0, $t1, $a0; bne $t0, $t2, 1b",
                "li.w $t1, 1; amadd_db.w $t0, $t1, $a0",
                "not-atomic",
            ),
        ],
    );
}

#[test]
fn the_expected_value_is_written_back_only_on_a_failure() {
    let spec = "define zeroext i1 @f(ptr noalias %p, ptr noalias %guess, i64 %new) { %old = load i64, ptr %guess
          %pair = cmpxchg ptr %p, i64 %old, i64 %new seq_cst seq_cst
          %found = extractvalue {i64, i1} %pair, 0 \n %done = extractvalue {i64, i1} %pair, 1 \n br i1 %done, label %end, label %tell
        tell: store i64 %found, ptr %guess \n br label %end
        end: ret i1 %done }";
    let code = "ld.d $t2, $a1, 0; 1: ll.d $t0, $a0, 0; bne $t0, $t2, 2f; move $t1, $a2; sc.d $t1, $a0, 0; beqz $t1, 1b; li.w $a0, 1; ret
        2: dbar 0x14; st.d $t0, $a1, 0; li.w $a0, 0; ret";
    assert_outcomes(
        spec,
        code,
        &[
            ("li.w $a0, 1", "st.d $t0, $a1, 0; li.w $a0, 1", "wrong-memory"),
            ("st.d $t0, $a1, 0", "nop", "wrong-memory"),
            ("dbar 0x14", "dbar 0x700", "missing-acquire"),
            ("beqz $t1, 1b", "beqz $t1, 2f", "not-atomic"),
        ],
    );
}

#[test]
fn fences_order_what_is_around_them() {
    let spec = |order: &str, between: &str| {
        format!("define i64 @f(ptr noalias %a, ptr noalias %b) {{ store atomic i64 1, ptr %a {order}, align 8 \n {between}
            %v = load atomic i64, ptr %b {order}, align 8 \n ret i64 %v }}")
    };
    assert_outcomes(
        &spec("monotonic", "fence seq_cst"),
        "li.w $t0, 1; st.d $t0, $a0, 0; dbar 0x10; ld.d $a0, $a1, 0; ret",
        &[
            ("st.d $t0, $a0, 0; dbar 0x10", "amswap_db.d $zero, $t0, $a0", "ok"),
            ("dbar 0x10", "dbar 0x12; dbar 0x14", "missing-store-load"),
            ("st.d $t0, $a0, 0; dbar 0x10", "dbar 0x10; st.d $t0, $a0, 0", "missing-release"),
        ],
    );
    assert_outcomes(
        &spec("seq_cst", ""),
        "li.w $t0, 1; dbar 0x12; st.d $t0, $a0, 0; dbar 0x10; ld.d $a0, $a1, 0; dbar 0x14; ret",
        &[("dbar 0x10; ld.d $a0, $a1, 0", "ld.d $a0, $a1, 0; dbar 0x10", "missing-store-load")],
    );
    assert_outcomes(
        &spec("monotonic", ""),
        "li.w $t0, 1; st.d $t0, $a0, 0; ld.d $t1, $a1, 0; move $a0, $t1; ret",
        &[("st.d $t0, $a0, 0; ld.d $t1, $a1, 0", "ld.d $t1, $a1, 0; st.d $t0, $a0, 0", "ok")],
    );
}

#[test]
fn a_result_goes_through_sret_and_a_helper_need_not_be_in_the_code() {
    let spec = "define internal i64 @half(ptr %p) { %v = load atomic i64, ptr %p acquire, align 8 \n ret i64 %v }
        define void @f(ptr noalias sret([3 x i64]) %out, ptr noalias %p) { %a = call i64 @half(ptr %p) \n %b = call i64 @half(ptr %p)
          store i64 %a, ptr %out \n %second = getelementptr i64, ptr %out, i64 1 \n store i64 %b, ptr %second \n ret void }";
    let code = "ld.d $t0, $a1, 0; dbar 0x14; ld.d $t1, $a1, 0; dbar 0x14; st.d $t1, $a0, 8; st.d $t0, $a0, 0; ret";
    assert_outcomes(
        spec,
        code,
        &[(
            "st.d $t1, $a0, 8; st.d $t0, $a0, 0",
            "st.d $t0, $a0, 8; st.d $t1, $a0, 0",
            "wrong-memory",
        )],
    );
}

#[test]
fn what_cannot_be_followed_is_no_pass_and_hides_no_fault() {
    let spec = "declare void @wake(ptr)
        define void @f(ptr %p) { %old = atomicrmw xchg ptr %p, i64 0 release \n %waits = icmp eq i64 %old, 2 \n br i1 %waits, label %slow, label %end
        slow: call void @wake(ptr %p) \n br label %end
        end: ret void }";
    let code = |swap: &str| {
        format!("f: {swap} $t0, $zero, $a0; li.w $t1, 2; beq $t0, $t1, 1f; ret; 1: b wake\n")
    };
    assert_eq!(outcome_of(&code("amswap_db.d"), spec, ""), "unsupported");
    assert_eq!(outcome_of(&code("amswap.d"), spec, ""), "missing-release");
}

#[test]
#[ignore = "needs the oracles"]
fn a_narrowed_expected_value_must_be_extended() {
    let folder = Folder::new();
    let source = |operand: &str| {
        format!(
            r#"unsigned replace(unsigned *cell, unsigned long wide, unsigned next) {{
                unsigned found = wide;
            #ifdef SPEC
                __atomic_compare_exchange_n(cell, &found, next, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
            #else
                long copy;
                __asm__ volatile("1: ll.w %0, %2, 0; bne %0, %3, 2f; move %1, %4; sc.w %1, %2, 0; beqz %1, 1b; 2:"
                    : "=&r"(found), "=&r"(copy) : "r"(cell), "r"({operand}), "r"(next) : "memory");
            #endif
                return found;
            }}"#
        )
    };
    folder.write("main.c", "unsigned replace(unsigned *, unsigned long, unsigned);
        int main(void) { unsigned cell = 5; replace(&cell, 1ul << 32 | 5, 6); return __builtin_printf(\"%u\", cell) < 0; }");
    for (operand, verdict, left) in
        [("(unsigned)wide", "faulty", "5"), ("(long)(int)wide", "ok", "6")]
    {
        folder.write("replace.c", source(operand));
        folder.clang(&["-O2", "-c", "replace.c"]);
        let (_, report) = check_json(&folder, "replace.o --spec replace.c -DSPEC");
        assert_eq!(column(&report["functions"], "verdict"), [verdict], "{}", outcome(&report));
        folder.run(&[crate::common::GCC, "-static", "main.c", "replace.o", "-o", "program"]);
        assert_eq!(folder.qemu("la464", &["./program"]), left);
    }
}

#[test]
fn any_bit_of_a_hoisted_load_counts() {
    for (use_in_ir, use_in_code) in [
        ("lshr i64 %v, 32", "srli.d $a0, $t1, 32"),
        ("lshr i64 %v, 63", "srli.d $a0, $t1, 63"),
        ("and i64 %v, 256", "andi $a0, $t1, 256"),
    ] {
        let spec = format!("define i64 @f(ptr noalias %data, ptr noalias %flag) {{ %ready = load atomic i64, ptr %flag acquire, align 8
            %v = load i64, ptr %data \n %r = {use_in_ir} \n ret i64 %r }}");
        let code = format!("ld.d $t0, $a1, 0; dbar 0x14; ld.d $t1, $a0, 0; {use_in_code}; ret");
        assert_outcomes(
            &spec,
            &code,
            &[("dbar 0x14; ld.d $t1, $a0, 0", "ld.d $t1, $a0, 0; dbar 0x14", "missing-acquire")],
        );
    }
}

#[test]
fn a_fence_orders_every_access_before_it_however_many() {
    let load = |n| {
        format!(
            "%p{n} = getelementptr i64, ptr %p, i64 {n} \n %v{n} = load atomic i64, ptr %p{n} monotonic, align 8\n"
        )
    };
    let spec = format!(
        "define i64 @f(ptr %p) {{ {} fence acquire \n ret i64 %v0 }}",
        String::from_iter((0..12).map(load))
    );
    let others = String::from_iter((1..12).map(|n| format!("ld.d $t1, $a0, {}; ", 8 * n)));
    assert_outcomes(
        &spec,
        &format!("{others}ld.d $a0, $a0, 0; dbar 0x14; ret"),
        &[("ld.d $a0, $a0, 0; dbar 0x14", "dbar 0x14; ld.d $a0, $a0, 0", "missing-acquire")],
    );
}

#[test]
fn a_wait_for_either_of_two_polls_both() {
    let spec = "define void @f(ptr noalias %a, ptr noalias %b) { br label %wait
        wait: %x = load atomic i64, ptr %a monotonic, align 8 \n %y = load atomic i64, ptr %b monotonic, align 8
          %any = or i64 %x, %y \n %go = icmp ne i64 %any, 0 \n br i1 %go, label %end, label %wait
        end: ret void }";
    let code = "1: ld.d $t0, $a0, 0; ld.d $t1, $a1, 0; or $t1, $t0, $t1; beqz $t1, 1b; ret";
    assert_outcomes(spec, code, &[("1: ld.d $t0, $a0, 0;", "ld.d $t0, $a0, 0; 1:", "no-progress")]);
}

#[test]
fn a_plain_load_of_what_is_also_an_atomic_keeps_its_place() {
    let spec = "define i64 @f(ptr noalias %lock, ptr noalias %word) { %got = atomicrmw xchg ptr %lock, i64 1 acquire
        %v = load i64, ptr %word \n store atomic i64 0, ptr %word monotonic, align 8 \n ret i64 %v }";
    let code = "li.w $t0, 1; amswap_db.d $zero, $t0, $a0; ld.d $t1, $a1, 0; st.d $zero, $a1, 0; move $a0, $t1; ret";
    assert_outcomes(
        spec,
        code,
        &[(
            "amswap_db.d $zero, $t0, $a0; ld.d $t1, $a1, 0",
            "ld.d $t1, $a1, 0; amswap_db.d $zero, $t0, $a0",
            "missing-acquire",
        )],
    );
}

#[test]
#[ignore = "needs the oracles"]
fn c_is_judged_by_what_it_promises() {
    let folder = Folder::new();
    folder.write("right.c", "struct guarded { _Bool held; char data; };
        int bump(struct guarded *g) {
            while (__atomic_exchange_n(&g->held, 1, __ATOMIC_ACQUIRE)) {}
            int old = g->data++;
            __atomic_store_n(&g->held, 0, __ATOMIC_RELEASE);
            return old;
        }
        static int is_done;
        int once(int *ready) { if (is_done) return 1; is_done = 1; __atomic_store_n(ready, 1, __ATOMIC_RELEASE); return 0; }");
    assert_eq!(check_json(&folder, "right.c --spec right.c").0, 0);

    // A `char` may overlap anything, so these runs count.
    folder.write("bytes.c", "void f(long *restrict p, int *restrict ready) { *p = 0x101; ((char *)p)[*ready & 1] = 2; __atomic_store_n(ready, 1, __ATOMIC_RELEASE); }");
    folder.write("bytes.s", "f: li.w $t0, 0x101; st.d $t0, $a0, 0; ld.w $t1, $a1, 0; andi $t1, $t1, 1; li.w $t0, 2; stx.b $t0, $a0, $t1
        li.w $t0, 1; st.w $t0, $a1, 0; ret\n");
    assert_eq!(outcome(&check_json(&folder, "bytes.s --spec bytes.c").1), "missing-release");
}

#[test]
fn a_blank_asm_goto_falls_through() {
    let spec = r#"define i32 @f(ptr %p) {
          callbr void asm sideeffect "", "!i"() to label %a [label %b]
        a: %v = load atomic i32, ptr %p acquire, align 4
          ret i32 %v
        b: ret i32 0
        }"#;
    assert_eq!(crate::outcome_of("f: ld.w $a0, $a0, 0; dbar 0x14; ret", spec, ""), "ok");
    assert_eq!(crate::outcome_of("f: ld.w $a0, $a0, 0; ret", spec, ""), "missing-acquire");
}
