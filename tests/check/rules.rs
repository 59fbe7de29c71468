//! Each rule on a sequence that breaks it, and on a near miss that does not.

use loongasm::check::{self, Options, Report, Verdict};
use loongasm::frontend::llvm;
use loongasm::isa::{Cpu, Feature};
use loongasm::syntax::{self, Syntax};

const IN_ANY_ORDER: Cpu = Cpu::LA664.without(Feature::LdSeqSa);

/// In `spec` a `|` ends a line, and in `code` a `;` does.
pub fn report(spec: &str, code: &str) -> Report {
    report_on(IN_ANY_ORDER, spec, code)
}

pub fn report_on(cpu: Cpu, spec: &str, code: &str) -> Report {
    let spec = llvm::parse_specification(spec.replace('|', "\n")).unwrap();
    let code = format!(".globl f\nf: {code}; ret\n");
    let object = Syntax::Gnu.assemble("f.s", code.as_bytes(), &syntax::Options::new()).unwrap();
    check::file(object.object(), &spec, Options::new().cpu(cpu)).unwrap().next().unwrap()
}

/// Each row has a sequence, and the rules of its findings.
#[track_caller]
pub fn assert_rules(spec: &str, rows: &[(&str, &str)]) {
    assert_rules_on(IN_ANY_ORDER, spec, rows);
}

#[track_caller]
pub fn assert_rules_on(cpu: Cpu, spec: &str, rows: &[(&str, &str)]) {
    for &(code, expected) in rows {
        let report = report_on(cpu, spec, code);
        let rules: Vec<_> = report.findings().iter().map(|finding| finding.rule()).collect();
        assert!(rules.join(" ") == expected && report.reason().is_none(), "{code}\n{report}");
    }
}

pub fn rmw(operation: &str, ty: &str, ordering: &str) -> String {
    format!(
        "define {ty} @f(ptr %p, {ty} %v) {{ %r = atomicrmw {operation} ptr %p, {ty} %v {ordering} | ret {ty} %r }}"
    )
}

fn store(ty: &str, ordering: &str) -> String {
    format!(
        "define void @f(ptr %p, {ty} %v) {{ store atomic {ty} %v, ptr %p {ordering} | ret void }}"
    )
}

fn load(ty: &str, ordering: &str) -> String {
    format!("define {ty} @f(ptr %p) {{ %r = load atomic {ty}, ptr %p {ordering} | ret {ty} %r }}")
}

#[test]
#[rustfmt::skip]
fn values() {
    assert_rules(&rmw("umax", "i32", "seq_cst"), &[
        ("ammax_db.wu $t0, $a1, $a0; move $a0, $t0", ""),
        ("ammax_db.w $t0, $a1, $a0; move $a0, $t0", "wrong-memory"),
        ("ammax_db.wu $t0, $a1, $a0; move $a0, $a1", "wrong-result"),
        ("ammax_db.wu $s0, $a1, $a0; move $a0, $s0", "callee-saved"),
        ("ammax_db.wu $t0, $a1, $a0; move $a0, $t0; fmov.d $fs7, $fa0", "callee-saved"),
        ("ammax_db.wu $t0, $a1, $a0; move $a0, $t0; addi.d $sp, $sp, -16", "callee-saved"),
        ("addi.d $sp, $sp, -16; st.d $s0, $sp, 8; ammax_db.wu $s0, $a1, $a0; move $a0, $s0
          ld.d $s0, $sp, 8; addi.d $sp, $sp, 16", ""),
        ("ammax_db.wu $t0, $a1, $a0; move $a0, $t0; st.d $zero, $sp, 0", "fault"),
        ("addi.w $a0, $a0, 0; ammax_db.wu $t0, $a1, $a0; move $a0, $t0", "fault"),
        ("ammax_db.wu $t0, $a1, $a0; or $a0, $t0, $t8", "wrong-result"),
    ]);
}

#[test]
#[rustfmt::skip]
fn lanes_and_neighbours() {
    let or = "andi $t1, $a0, MASK; slli.d $t1, $t1, 3; bstrins.d $a0, $zero, 1, 0; CLEAN; sll.w $a1, $a1, $t1
              amor_db.w $t0, $a1, $a0; srl.w $a0, $t0, $t1";
    let or = |mask, clean| or.replace("MASK", mask).replace("CLEAN", clean);
    assert_rules(&rmw("or", "i8", "seq_cst"), &[
        (&or("3", "andi $a1, $a1, 255"), ""),
        (&or("3", "nop"), "neighbour-changed"),
        (&or("1", "andi $a1, $a1, 255"), "neighbour-changed"),
    ]);
    assert_rules(&store("i32", "monotonic"), &[
        ("st.w $a1, $a0, 0", ""),
        ("st.w $a1, $a0, 0; ld.b $t0, $a0, 0; st.b $t0, $a0, 0", "not-atomic"),
        ("st.h $a1, $a0, 0; srli.w $a1, $a1, 16; st.h $a1, $a0, 2", "not-atomic"),
        ("st.w $a1, $a0, 0; xori $a0, $a0, 4; ld.w $t0, $a0, 0; st.w $t0, $a0, 0", "neighbour-changed"),
        ("nop", "wrong-memory"),
    ]);
}

#[test]
#[rustfmt::skip]
fn atomicity_and_progress() {
    assert_rules(&rmw("add", "i64", "monotonic"), &[
        ("1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; beqz $t1, 1b; move $a0, $t0", ""),
        ("ld.d $t0, $a0, 0; add.d $t1, $t0, $a1; st.d $t1, $a0, 0; dbar 0; move $a0, $t0", "not-atomic"),
        ("1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; bnez $t1, 1b; move $a0, $t0", "no-progress"),
        ("ll.d $t0, $a0, 0; 1: add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; beqz $t1, 1b; move $a0, $t0", "no-progress"),
        ("1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.w $t1, $a0, 0; beqz $t1, 1b; move $a0, $t0", "sc-mismatch"),
        // It gives up after 50 attempts.
        ("li.w $t2, 50; 1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; bnez $t1, 2f
          addi.d $t2, $t2, -1; bnez $t2, 1b; 2: move $a0, $t0", "not-atomic"),
    ]);
    // Reading the low half twice misses a write and its undoing.
    assert_rules(&load("i128", "monotonic"), &[
        ("1: ld.d $t0, $a0, 0; dbar 0; ld.d $a1, $a0, 8; dbar 0; ld.d $t1, $a0, 0; dbar 0; bne $t0, $t1, 1b
          move $a0, $t0", "torn-read"),
    ]);
}

#[test]
#[rustfmt::skip]
fn only_a_weak_compare_exchange_may_fail_and_only_when_disturbed() {
    let strong = "define i1 @f(ptr %p, i64 %a, i64 %b) { %x = cmpxchg ptr %p, i64 %a, i64 %b acquire acquire
                  %r = extractvalue { i64, i1 } %x, 1 | ret i1 %r }";
    let once = "ll.d $t0, $a0, 0; li.w $t1, 0; bne $t0, $a1, 1f; move $t1, $a2; sc.d $t1, $a0, 0
                1: dbar 0x14; move $a0, $t1";
    assert_rules(strong, &[(once, "not-atomic")]);
    assert_rules(&strong.replace("cmpxchg", "cmpxchg weak"), &[
        (once, ""),
        ("ld.d $t0, $a0, 0; dbar 0x14; li.w $a0, 0", "wrong-result"),
    ]);
}

#[test]
#[rustfmt::skip]
fn barriers() {
    assert_rules(&load("i64", "acquire"), &[
        ("ld.d $a0, $a0, 0; dbar 0x4", ""),
        ("llacq.d $a0, $a0", ""),
        ("ll.d $a0, $a0, 0", "missing-acquire"),
        ("ld.d $a0, $a0, 0; dbar 0x15", "missing-acquire"),
        ("ld.d $a0, $a0, 0; dbar 0x15; dbar 0x16", ""),
        ("ld.d $a0, $a0, 0; dbar 0x700", "missing-acquire"),
        ("ld.d $a0, $a0, 0; dbar 0x701", "unknown-hint"),
        ("dbar 0; ld.d $a0, $a0, 0", "missing-acquire"),
        ("ld.d $t0, $a0, 0; dbar 0x14; ld.d $a0, $a0, 0", "missing-acquire"),
    ]);
    assert_rules(&store("i64", "seq_cst"), &[
        ("dbar 0x12; st.d $a1, $a0, 0; dbar 0x19", ""),
        ("dbar 0x12; st.d $a1, $a0, 0; dbar 0x14", "missing-store-load"),
        ("dbar 0x14; st.d $a1, $a0, 0; dbar 0x10", "missing-release"),
        ("amswap.d $zero, $a1, $a0; dbar 0", "erratum missing-release"),
    ]);
    let pair = "1: llacq.d $t0, $a0; move $t1, $a1; screl.d $t1, $a0; beqz $t1, 1b; move $a0, $t0";
    assert_rules(&rmw("xchg", "i64", "acq_rel"), &[(pair, "")]);
    assert_rules(&rmw("xchg", "i64", "seq_cst"), &[(pair, "missing-store-load")]);
    assert_rules(&rmw("max", "i64", "release"), &[
        ("ld.d $t0, $a0, 0; dbar 0x700; bge $t0, $a1, 1f; ammax_db.d $t0, $a1, $a0; 1: move $a0, $t0", "missing-release"),
    ]);
}

#[test]
#[rustfmt::skip]
fn one_report_names_every_missing_barrier() {
    assert_rules(&rmw("add", "i64", "seq_cst"), &[
        ("amadd.d $t0, $a1, $a0; move $a0, $t0", "erratum missing-release missing-acquire missing-store-load"),
    ]);
    assert_rules(&store("i64", "seq_cst"), &[
        ("st.d $a1, $a0, 0", "missing-release missing-store-load"),
        ("bltz $a1, 1f; st.d $a1, $a0, 0; dbar 0; ret; 1: dbar 0; st.d $a1, $a0, 0", "missing-release missing-store-load"),
    ]);
    // One read, and a barrier missing on each of two ways out.
    assert_rules(&load("i64", "acquire"), &[("ld.d $a0, $a0, 0; bltz $a0, 1f; ret; 1:", "missing-acquire missing-acquire")]);
    let fence = report("define void @f() { fence seq_cst | ret void }", "dbar 0x14");
    assert_eq!(fence.findings()[0].message(), "a later store can pass an earlier store; a later load can pass an earlier store");
}

#[test]
fn large_inputs_take_linear_time() {
    let many = "amor.d $zero, $zero, $a0; ".repeat(3000) + "ld.d $a0, $a0, 0; dbar 0";
    let report_of_many = report(&load("i64", "acquire"), &(many + "; move $a0, $zero; break 0"));
    let erratum = report_of_many.findings().iter().filter(|finding| finding.rule() == "erratum");
    assert_eq!(erratum.count(), 100);

    let parameters = ", i64".repeat(10_000);
    let wide = store("i64", "monotonic").replace("%v)", &format!("%v{parameters})"));
    assert!(report(&wide, "st.d $a1, $a0, 0").reason().unwrap().contains("127 parameters"));
}

#[test]
fn every_hint_as_every_fence() {
    // By bit: earlier loads, earlier stores, later loads, later stores. A set bit exempts them.
    let hints = |ordering: &str| -> Vec<u32> {
        let spec = format!("define void @f() {{ fence {ordering} | ret void }}");
        let passes = |hint: &u32| report(&spec, &format!("dbar {hint}")).verdict() == Verdict::Ok;
        (0x10..0x20).chain([0x700]).filter(passes).collect()
    };
    assert_eq!(hints("acquire"), [0x10, 0x14, 0x1f]);
    assert_eq!(hints("release"), [0x10, 0x12, 0x1f]);
    assert_eq!(hints("acq_rel"), [0x10, 0x1f]);
    assert_eq!(hints("seq_cst"), [0x10, 0x1f]);
    // The manual reserves the two that would exempt everything, and has them act as 0.
    assert_rules(
        "define void @f() { fence seq_cst | ret void }",
        &[("dbar 0xf", ""), ("dbar 0x1f", "")],
    );
}

#[test]
fn a_path_that_only_one_value_takes_is_found() {
    let code = "st.d $a1, $a0, 0; li.d $t0, 0x123456789abc; sub.d $t0, $a1, $t0; beqz $t0, 1f; dbar 0x18; 1: nop";
    assert_rules(&store("i64", "seq_cst"), &[(&format!("dbar 0; {code}"), "missing-store-load")]);
    let report = report(&store("i64", "monotonic"), "beq $sp, $ra, 1f; st.d $a1, $a0, 0; 1: nop");
    assert_eq!(
        report.notes(),
        ["`beq $sp, $ra, 8` at 0x0 was never taken, so its other way is not judged"]
    );
}

#[test]
#[rustfmt::skip]
fn what_the_specification_promises_may_be_relied_on() {
    let in_low_lane = "andi $a1, $a1, 255; amor_db.w $t0, $a1, $a0; move $a0, $t0";
    assert_rules(&rmw("or", "i8", "seq_cst"), &[(in_low_lane, "fault")]);
    assert_rules(&rmw("or", "i8", "seq_cst, align 4"), &[(in_low_lane, "")]);
    assert_rules(&rmw("or", "i8", "seq_cst").replace("(ptr", "(ptr align 4"), &[(in_low_lane, "")]);
    let flag = "define zeroext i1 @f(ptr %p) { %b = load atomic i8, ptr %p acquire
                %r = trunc i8 %b to i1 | ret i1 %r }";
    assert_rules(flag, &[("ld.bu $a0, $a0, 0; dbar 0x14", "wrong-extension")]);
    assert_rules(&flag.replace("trunc", "trunc nuw"), &[("ld.bu $a0, $a0, 0; dbar 0x14", "")]);
}

#[test]
#[rustfmt::skip]
fn floats() {
    let code = |opcode: &str| format!(
        "1: ll.d $t0, $a0, 0; movgr2fr.d $ft0, $t0; {opcode} $ft1, $fa0, $ft0; movfr2gr.d $t0, $ft1
         sc.d $t0, $a0, 0; beqz $t0, 1b; fmov.d $fa0, $ft0");
    assert_rules(&rmw("fadd", "double", "seq_cst"), &[(&code("fadd.d"), ""), (&code("fadd.s"), "wrong-memory")]);
    assert_rules(&rmw("fmax", "double", "seq_cst"), &[(&code("fmax.d"), ""), (&code("fmaxa.d"), "wrong-memory")]);
    let sum = rmw("fadd", "double", "seq_cst").replace("ret double %r", "%s = fadd double %r, %v | ret double %s");
    let then = |last: &str| code("fadd.d").replace("fmov.d $fa0, $ft0", last);
    assert_rules(&sum, &[(&then("fmov.d $fa0, $ft1"), ""), (&then("fmov.d $fa0, $ft0"), "wrong-result")]);
    assert_rules(&rmw("fmaximum", "double", "seq_cst"), &[(&code("fmax.d"), "wrong-memory")]);
    // QEMU's ones above a 32-bit result would make it a NaN of 64 bits, but the manual promises none.
    let nan_by = |opcode: &str| code(&format!("fmax.d $ft1, $fa0, $ft0; fcmp.cun.d $fcc0, $fa0, $ft0; bceqz $fcc0, 8; {opcode}"));
    assert_rules(&rmw("fmaximum", "double", "seq_cst"), &[(&nan_by("fadd.d"), ""), (&nan_by("fadd.s"), "wrong-memory")]);
}

#[test]
#[rustfmt::skip]
fn what_cannot_be_judged_is_no_pass() {
    let right = "st.d $a1, $a0, 0";
    let plain = store("i64", "monotonic");
    let with = |extra: &str| format!("declare void @g() | {}", plain.replace("ret void", &format!("{extra} | ret void")));
    for (spec, code, reason) in [
        (plain.clone(), "b store_elsewhere", "uses `store_elsewhere`"),
        (plain.clone(), "syscall 0", "`syscall`, which is not simulated"),
        (plain.replace("@f", "@g"), right, "no such symbol"),
        (with("%x = load <vscale x 2 x i8>, ptr %p"), right, "on line 3 of the specification, `vscale`"),
        (plain.replace("{ ", "{ br i1 false, label %a, label %b | b: ret void | a: "), "nop", "no input takes"),
        (with("call void @g()"), right, "on line 3 of the specification, it calls `g`"),
        (with("%l = alloca i8 | store ptr %l, ptr %p"), "st.d $sp, $a0, 0", "address of a local variable"),
        (with("%x = udiv i64 %v, 0"), right, "undefined for nearly every input"),
        (plain.replace("ptr %p m", "ptr null m"), right, "undefined or takes too long"),
        (plain.replace("{ ", "{ br label %a | a: ").replace("ret void", "br label %a"), "1: st.d $a1, $a0, 0; b 1b", "takes too long"),
    ] {
        let report = report(&spec, code);
        assert!(report.verdict() == Verdict::Unsupported && report.reason().unwrap().contains(reason), "{report}");
    }
}

#[test]
fn a_comparison_may_overlook_no_bit() {
    let spec = "define void @f(ptr %p, i64 %a, i64 %b) { cmpxchg ptr %p, i64 %a, i64 %b seq_cst seq_cst | ret void }";
    for bit in 0..64 {
        let code = format!(
            "1: ll.d $t0, $a0, 0; xor $t0, $t0, $a1; bstrins.d $t0, $zero, {bit}, {bit}; bnez $t0, 2f
             move $t0, $a2; sc.d $t0, $a0, 0; beqz $t0, 1b; 2: dbar 0x14"
        );
        assert_eq!(report(spec, &code).verdict(), Verdict::Faulty, "{bit}");
    }
}

#[test]
#[rustfmt::skip]
fn the_specification_may_test_for_null() {
    let spec = "define void @f(ptr %p) { %z = icmp eq ptr %p, null | br i1 %z, label %b, label %a
                a: atomicrmw or ptr %p, i64 0 seq_cst | br label %b | b: ret void }";
    assert_rules(spec, &[("beqz $a0, 1f; amor_db.d $zero, $zero, $a0; 1:", ""), ("amor_db.d $zero, $zero, $a0", "fault")]);
}

#[test]
#[rustfmt::skip]
fn undefined_bits_of_a_result_are_open_and_the_rest_is_judged() {
    let padded = "define i64 @f(ptr %p) { %s = alloca i64 | %b = load atomic i8, ptr %p acquire
                  store i8 %b, ptr %s | %r = load i64, ptr %s | ret i64 %r }";
    assert_rules(padded, &[("ld.b $a0, $a0, 0; dbar 0", ""), ("ld.b $a0, $a0, 0; dbar 0; andi $a0, $a0, 127", "wrong-result")]);
    let pair = "define { i64, i64 } @f(ptr %p) { %v = load atomic i64, ptr %p acquire
                %r = insertvalue { i64, i64 } { i64 1, i64 undef }, i64 %v, 0 | ret { i64, i64 } %r }";
    assert_rules(pair, &[("ld.d $a0, $a0, 0; dbar 0", "")]);
    let sum = rmw("add", "i64", "seq_cst").replace("ret i64 %r", "%s = add nuw i64 %r, %v | ret i64 %s");
    let saturating = "1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sltu $t0, $t1, $a1; masknez $t0, $t1, $t0
                      sc.d $t0, $a0, 0; beqz $t0, 1b; move $a0, $t1";
    assert_rules(&sum, &[(saturating, "wrong-memory")]);
}

#[test]
#[rustfmt::skip]
fn weak_spots_of_single_instructions() {
    let cas = "define void @f(ptr %p, i64 %a, i64 %b) { cmpxchg ptr %p, i64 %a, i64 %b acquire acquire | ret void }";
    // A failed `amcas` is no store, so a barrier after stores does not cover it.
    assert_rules(cas, &[("amcas.d $a1, $a2, $a0; dbar 0x18", "erratum missing-acquire"), ("amcas.d $a1, $a2, $a0; dbar 0x14", "erratum")]);
    assert_rules(&rmw("add", "i64", "monotonic"), &[
        ("1: ll.d $zero, $a0, 0; ld.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; beqz $t1, 1b; move $a0, $t0", "unordered-halves"),
        ("amadd_db.d $t0, $a1, $a0; move $a0, $t0; li.w $t0, 0x100; movgr2fcsr $fcsr0, $t0", "callee-saved"),
    ]);
    let indexed = "define void @f(i64 %i, i64 %base) { %o = shl i64 %i, 3 | %a = add i64 %o, %base
                   %p = inttoptr i64 %a to ptr | store atomic i64 0, ptr %p monotonic | ret void }";
    assert_rules(indexed, &[("alsl.d $a0, $a0, $a1, 3; st.d $zero, $a0, 0", "")]);
}

#[test]
fn an_access_of_32_bytes_to_the_location_does_not_pass() {
    let spec = "define i64 @f(ptr %p) { | %v = load atomic i64, ptr %p monotonic, align 32 | ret i64 %v | }";
    for code in [
        "xvld $xr0, $a0, 0; xvpickve2gr.d $a0, $xr0, 0",
        "xvld $xr0, $a0, -16; xvpickve2gr.d $a0, $xr0, 2",
    ] {
        let report = report_on(Cpu::LA664, spec, code);
        assert!(
            report.verdict() == Verdict::Unsupported
                && report.reason().unwrap().contains("32 bytes"),
            "{report}"
        );
    }
}
