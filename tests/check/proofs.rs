//! `--prove`.

use loongasm::check::Options;
use loongasm::frontend::llvm;
use loongasm::isa::Cpu;

use crate::common::{Folder, LOONGASM, text};
use crate::solver::{prover, sample};
use crate::support::{LLC, full_matrix};
use crate::{ADD, check_json, outcome};

/// "proved", the rule of an error, or why there is no proof.
fn proof_of(code: &str, spec: &str, arguments: &str) -> String {
    let folder = Folder::new();
    folder.write("code.s", code);
    folder.write("spec.ll", spec);
    let (status, report) =
        check_json(&folder, &format!("code.s --spec spec.ll --prove {arguments}"));
    let function = &report["functions"][0];
    assert_eq!(function["proved"], status == 0, "{report:#}");
    match outcome(&report) {
        _ if status == 0 => "proved".into(),
        "ok" => function["reason"].as_str().unwrap().into(),
        other => other.into(),
    }
}

#[track_caller]
fn assert_proofs(spec: &str, arguments: &str, cases: &[(&str, &str)]) {
    for (code, expected) in cases {
        let proof = proof_of(&format!("f: {code}\n"), spec, arguments);
        assert!(proof.contains(expected), "{code}\n{proof}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_matrix_is_proved() {
    let folder = Folder::new();
    let matrix = full_matrix(&folder);
    folder.write("matrix.ll", &matrix);
    for (name, cpu) in [("la464", Cpu::LA464), ("la664", Cpu::LA664)] {
        folder.compile(&format!("--cpu {name} matrix.ll -o ours.o"));
        folder.sh(&format!("{LLC} -O2 -mcpu={name} matrix.ll -o llvm.o"));
        // The LA464 has 128 bits only through libatomic, and LLVM's own are wrong or calls.
        for (file, has_128_bits, stride) in
            [("ours.o", cpu == Cpu::LA664, sample(41)), ("llvm.o", false, 83)]
        {
            let functions =
                matrix.split_inclusive("\n}\n").filter(|it| has_128_bits || !it.contains("i128"));
            let functions = functions.filter(|it| file == "ours.o" || !it.contains("imum"));
            let spec = llvm::parse(String::from_iter(functions.step_by(stride))).unwrap();
            let reports = prover(Options::new().cpu(cpu)).file(&folder.read(file), &spec).unwrap();
            println!("{name}, {file}: {} functions", reports.len());
            assert!(reports.len() > 8);
            reports.for_each(|report| assert!(report.is_proved(), "{name}, {file}: {report}"));
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_fault_that_no_run_draws_is_found_and_replayed() {
    let add = "amadd_db.d $t0, $a1, $a0; move $a0, $t0; ret";
    // A product, which no input can be steered through.
    let rare = |register: &str| {
        format!(
            "li.d $t2, 0x10001; mul.d $t2, $t2, {register}; li.d $t3, 0x1234567; xor $t2, $t2, $t3"
        )
    };
    assert_proofs(ADD, "", &[
        (add, "proved"),
        (&format!("{}; maskeqz $a1, $a1, $t2; {add}", rare("$a1")), "wrong-memory"),
        (&format!("amadd_db.d $t0, $a1, $a0; {}; maskeqz $a0, $t0, $t2; ret", rare("$t0")), "wrong-result"),
        (&format!("{}; maskeqz $s0, $s0, $t2; {add}", rare("$a1")), "callee-saved"),
        (&format!("{}; beqz $t2, 1f; {add}; 1: amadd.d $t0, $a1, $a0; move $a0, $t0; ret", rare("$a1")), "missing-release"),
        (&format!("{}; beqz $t2, 1f; {add}; 1: break 0", rare("$a1")), "fault"),
        (&format!("{}; 1: beqz $t2, 1b; {add}", rare("$a1")), "nothing shows that the loop at 0x"),
        // Only a retry goes wrong, and only for one value.
        (
            &format!("{}; 1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; maskeqz $a1, $a1, $t2; beqz $t1, 1b; move $a0, $t0; ret", rare("$a1")),
            "not-atomic",
        ),
        (
            "li.w $t3, 1000; 1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; addi.d $t3, $t3, -1
             sltui $t4, $t3, 1; or $t1, $t1, $t4; beqz $t1, 1b; move $a0, $t0; ret",
            "not-atomic",
        ),
        (
            "li.d $t3, 1 << 40; 1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; addi.d $t3, $t3, -1
             sltui $t4, $t3, 1; or $t1, $t1, $t4; beqz $t1, 1b; move $a0, $t0; ret",
            "cannot rule out",
        ),
    ]);
}

#[test]
#[ignore = "needs the oracles"]
fn loops_calls_tables_and_flags_are_proved() {
    let jump = |last: &str| {
        format!(
            "li.d $t2, 0x10001; mul.d $t2, $t2, $a1; li.d $t3, 0x1234567; xor $t2, $t2, $t3; sltui $t2, $t2, 1
             la.local $t3, 3f; alsl.d $t3, $t2, $t3, 3; ld.d $t3, $t3, 0; jr $t3
             1: amadd_db.d $t0, $a1, $a0; move $a0, $t0; ret
             2: {last} $t0, $a1, $a0; move $a0, $t0; ret
             .section .rodata; 3: .dword 1b, 2b"
        )
    };
    let flag = "la.local $t0, fast; ld.bu $t0, $t0, 0; beqz $t0, 2f; ld.d $t0, $a0, 0
        1: move $t2, $t0; add.d $t1, $t0, $a1; amcas_db.d $t0, $t1, $a0; bne $t0, $t2, 1b; b 3f
        2: amadd_db.d $t0, $a1, $a0; 3: move $a0, $t0; ret; .data; fast: .byte 0";
    assert_proofs(ADD, "--cpu la464", &[
        // A back-off that doubles.
        (
            "li.w $t3, 1; 1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; bnez $t1, 3f
             move $t4, $t3; 2: addi.w $t4, $t4, -1; bnez $t4, 2b; slli.w $t3, $t3, 1; andi $t3, $t3, 1023; ori $t3, $t3, 1; b 1b
             3: move $a0, $t0; ret",
            "proved",
        ),
        (
            "addi.d $sp, $sp, -16; st.d $ra, $sp, 8; st.d $s0, $sp, 0; bl 1f; move $a0, $s0; ld.d $s0, $sp, 0; ld.d $ra, $sp, 8
             addi.d $sp, $sp, 16; ret; 1: amadd_db.d $s0, $a1, $a0; ret",
            "proved",
        ),
        (&jump("amadd_db.d"), "proved"),
        (&jump("amadd.d"), "missing-release"),
        (flag, "proved"),
        ("vmul.d $vr0, $vr1, $vr2; amadd_db.d $t0, $a1, $a0; move $a0, $t0; ret", "`vmul.d` has no symbolic meaning"),
    ]);
}

#[test]
#[ignore = "needs the oracles"]
fn the_code_may_rely_on_the_specifications_promises_and_on_no_more() {
    let spec = |flag: &str| {
        format!(
            "define i64 @f(ptr %p, i64 %v) {{ %w = shl {flag} i64 %v, 1 \n %u = lshr i64 %w, 1
                   %old = atomicrmw or ptr %p, i64 %u seq_cst \n ret i64 %old }}"
        )
    };
    let code = "amor_db.d $t0, $a1, $a0; move $a0, $t0; ret";
    assert_proofs(&spec("nuw"), "", &[(code, "proved")]);
    assert_proofs(&spec(""), "", &[(code, "wrong-memory")]);
    assert_proofs(
        &spec("").replace("i64 %v)", "i64 range(i64 0, 100) %v)"),
        "",
        &[(code, "proved")],
    );
}

#[test]
#[ignore = "needs the oracles"]
fn bare_sequences_are_proved_and_routines_say_that_they_are_not() {
    let folder = Folder::new();
    folder.write("sub.s", "sub.d $t4, $zero, $s2\namadd_db.d $s3, $t4, $s1\n");
    let roles = "address=$s1,value=$s2,result=$s3,scratch=$t4";
    let printed = folder.run(&[
        LOONGASM,
        "check",
        "sub.s",
        "--prove",
        "--op",
        "atomicrmw sub i64 seq_cst",
        "--regs",
        roles,
    ]);
    assert!(printed.starts_with("1 function: 1 ok (1 proved)"), "{printed}");
    let two = "define void @f() { fence acquire \n fence release \n ret void }";
    assert_proofs(two, "", &[("dbar 0x10; ret", "this is a routine")]);
}

#[test]
fn a_missing_solver_is_an_error_and_an_unsure_one_no_proof() {
    let folder = Folder::new();
    folder.write("code.s", "f: amadd_db.d $t0, $a1, $a0; move $a0, $t0; ret\n");
    folder.write("spec.ll", ADD);
    let output = folder
        .attempt(&["env", "PATH=", LOONGASM, "check", "code.s", "--spec=spec.ll", "--prove"], "");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("needs the program `z3`"));

    let code = [0x386a_948c_u32, 0x0015_0184, 0x4c00_0020].map(u32::to_le_bytes).concat();
    let spec = llvm::parse(ADD).unwrap();
    for answer in ["unknown", "", "sat", "(error \"line 1\")\nunsat"] {
        let mut checker =
            loongasm::check::Checker::new(Options::new()).prove(move |_| Ok(answer.into()));
        let report = checker.code(&code, &spec, "f").unwrap();
        assert!(!report.is_proved() && report.why_unproved().is_some(), "{answer}: {report}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_later_turn_of_a_loop_is_judged_as_the_first_is() {
    let rare = "li.d $t2, 0x10001; mul.d $t2, $t2, $a1; li.d $t3, 0x1234567; xor $t2, $t2, $t3";
    let attempt = "ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; bnez $t1, 3f; maskeqz $a1, $a1, $t2";
    let done = "3: move $a0, $t0";
    for code in [
        format!(
            "{rare}; la.local $t4, 2f; 1: jr $t4; 2: {attempt}; la.local $t4, 2b; addi.d $t4, $t4, 4; addi.d $t4, $t4, -4; b 1b; {done}; ret"
        ),
        format!(
            "{rare}; move $t4, $sp; 1: addi.d $sp, $sp, -16; {attempt}; b 1b; {done}; move $sp, $t4; ret"
        ),
        format!(
            "{rare}; 1: ll.d $t0, $a0, 0; 2: add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; bnez $t1, 3f; bnez $t2, 1b; b 2b; {done}; ret"
        ),
    ] {
        assert_ne!(proof_of(&format!("f: {code}\n"), ADD, ""), "proved", "{code}");
    }
    let load = "define i64 @f(ptr %p, i64 %v) { %x = load atomic i64, ptr %p acquire, align 8 \n ret i64 %x }";
    let writes = format!("{rare}; sltui $t4, $t2, 1; slli.d $t4, $t4, 2
        1: li.w $t5, 3; bne $t4, $t5, 2f; amor_db.d $zero, $zero, $a0; 2: addi.d $t4, $t4, -1; bgez $t4, 1b
        ld.d $a0, $a0, 0; dbar 0x14; ret");
    assert_proofs(load, "", &[(&writes, "load-writes")]);
}
