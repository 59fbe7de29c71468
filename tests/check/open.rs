//! Code that relies on a result which the manual leaves open, beside code that does not.

use loongasm::isa::{Cpu, Feature};

use crate::rules::{assert_rules, assert_rules_on, report_on, rmw};

/// Stores what `body` computes from `%v`, as `%x`.
fn storing(ty: &str, body: &str) -> String {
    format!(
        "define void @f(ptr %p, {ty} %v) {{ {body} | store atomic {ty} %x, ptr %p monotonic | ret void }}"
    )
}

#[test]
fn a_32_bit_division_needs_extended_operands_unless_the_cpu_has_div32() {
    for (operation, opcode) in
        [("sdiv", "div.w"), ("udiv", "div.wu"), ("srem", "mod.w"), ("urem", "mod.wu")]
    {
        let spec = storing("i32", &format!("%x = {operation} i32 %v, 3"));
        let after =
            |setup: &str| format!("li.w $t0, 3; {setup}; {opcode} $a1, $a1, $t0; st.w $a1, $a0, 0");
        assert_rules_on(Cpu::LA464, &spec, &[(&after("addi.w $a1, $a1, 0"), "")]);
        // Even the unsigned forms want the sign, and of both operands.
        for setup in ["nop", "bstrpick.d $a1, $a1, 31, 0", "addi.w $a1, $a1, 0; lu32i.d $t0, 1"] {
            assert_rules_on(Cpu::LA464, &spec, &[(&after(setup), "wrong-memory")]);
            assert_rules_on(Cpu::LA664, &spec, &[(&after(setup), "")]);
        }
        let with_div32 = Cpu::GENERIC.changed("+div32".parse().unwrap());
        assert_rules_on(with_div32, &spec, &[(&after("nop"), "")]);
    }
}

#[test]
fn a_division_by_zero_gives_anything_and_does_not_trap() {
    for (ty, store, suffixes) in [("i64", "st.d", ["d", "du"]), ("i32", "st.w", ["w", "wu"])] {
        let spec = storing(ty, &format!("%x = add {ty} %v, 0"));
        for suffix in suffixes {
            let then_store = |code: String| format!("{code}; {store} $a1, $a0, 0");
            let quotient = then_store(format!("div.{suffix} $a1, $a1, $zero"));
            let remainder = then_store(format!("mod.{suffix} $t0, $a1, $zero; or $a1, $a1, $t0"));
            let unused = then_store(format!("div.{suffix} $t0, $a1, $zero"));
            let rows = [(&*quotient, "wrong-memory"), (&remainder, "wrong-memory"), (&unused, "")];
            assert_rules(&spec, &rows);
        }
    }
}

#[test]
#[rustfmt::skip]
fn a_float_result_leaves_the_rest_of_its_register_open() {
    let through = |code: &str| format!("vreplgr2vr.d $vr0, $a1; {code}; st.d $a1, $a0, 0");
    assert_rules(&storing("i64", "%x = add i64 %v, 0"), &[
        (&through("vpickve2gr.d $a1, $vr0, 1"), ""),
        (&through("fmov.d $fa0, $fa0; vpickve2gr.d $a1, $vr0, 0"), ""),
        (&through("fmov.d $fa0, $fa0; vpickve2gr.d $a1, $vr0, 1"), "wrong-memory"),
        (&through("movgr2fr.d $fa0, $zero; vpickve2gr.d $a1, $vr0, 1"), "wrong-memory"),
        (&through("fld.d $fa0, $tp, 0; vpickve2gr.d $a1, $vr0, 1"), "wrong-memory"),
        (&through("movgr2fr.w $fa0, $a1; movfr2gr.d $a1, $fa0"), "wrong-memory"),
        (&through("movgr2fr.w $fa0, $a1; srli.d $t0, $a1, 32; movgr2frh.w $fa0, $t0; movfr2gr.d $a1, $fa0"), ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_estimate_is_not_exact() {
    let spec = "define double @f(double %v) { %x = fdiv double 1.0, %v | ret double %x }";
    assert_rules(spec, &[("frecip.d $fa0, $fa0", ""), ("frecipe.d $fa0, $fa0", "wrong-result")]);
    let quarter = "define double @f() { ret double 0.25 }";
    assert_rules(quarter, &[("lu52i.d $t0, $zero, 0x401; movgr2fr.d $fa0, $t0; frecipe.d $fa0, $fa0", "")]);
}

#[test]
#[rustfmt::skip]
fn what_the_caller_left_behind_is_open() {
    assert_rules(&storing("i64", "%x = add i64 %v, 0"), &[
        ("movfcsr2gr $t0, $fcsr2; or $a1, $a1, $t0; st.d $a1, $a0, 0", "wrong-memory"),
        ("addi.d $sp, $sp, -16; ld.d $t0, $sp, 0; maskeqz $a1, $a1, $t0; addi.d $sp, $sp, 16; st.d $a1, $a0, 0", "wrong-memory"),
        ("sc.d $t0, $a0, 0; st.d $a1, $a0, 0", "sc-mismatch"),
        // `bstrpick.d $t0, $t0, 0, 1`, which no assembler takes.
        (".word 0x00c0058c; st.d $a1, $a0, 0", "fault"),
    ]);
}

#[test]
fn code_that_asks_cpucfg_is_judged_on_later_cores_too() {
    let spec = rmw("xchg", "i8", "seq_cst, align 4");
    let choosing = |bit: u32, fast: &str| {
        format!(
            "li.w $t0, 2; cpucfg $t0, $t0; bstrpick.d $t0, $t0, {bit}, {bit}; beqz $t0, 1f
             {fast} $t0, $a1, $a0; move $a0, $t0; ret
             1: ll.w $t0, $a0, 0; move $t1, $t0; bstrins.w $t1, $a1, 7, 0; sc.w $t1, $a0, 0; beqz $t1, 1b
             move $a0, $t0"
        )
    };
    const LAM_BH: u32 = 27;
    assert_eq!(report_on(Cpu::LA464, &spec, &choosing(LAM_BH, "amswap_db.b")).to_string(), "f: ok");
    assert_rules_on(Cpu::LA464, &spec, &[(&choosing(LAM_BH, "amadd_db.b"), "wrong-memory")]);
    // Another feature's bit, and one that the manual does not define.
    for bit in [28, 31] {
        let cpu = Cpu::LA664.without(Feature::LamBh);
        assert_rules_on(cpu, &spec, &[(&choosing(bit, "amswap_db.b"), "missing-feature")]);
    }
}
