//! Sequences that are no functions: `--op` and `--regs`.

use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
use loongasm::check::{self, Verdict};
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Fcc, Fpr, Gpr, RegClass};
use loongasm::lower::{self, Location, Lowering, Regs};
use loongasm::sim::Image;

use crate::common::{Folder, LOONGASM, text};
use crate::outcome;

fn check_bare(code: &str, operation: &str, registers: &str) -> Result<String, String> {
    let command = [
        LOONGASM,
        "check",
        "-",
        "--cpu=la664",
        "--format=json",
        "--op",
        operation,
        "--regs",
        registers,
    ];
    let output = Folder::new().attempt(&command, code);
    let report = serde_json::from_slice(&output.stdout).map_err(|_| text(&output.stderr))?;
    Ok(outcome(&report).into())
}

#[test]
fn only_outputs_and_scratch_registers_may_change() {
    let roles = "address=$s1,value=$s2,result=$s3";
    for (code, scratch, expected) in [
        ("sub.d $t4, $zero, $s2; amadd_db.d $s3, $t4, $s1", "$t4", "ok"),
        ("sub.d $t4, $zero, $s2; amadd_db.d $s3, $t4, $s1", "$t5", "clobbered"),
        ("sub.d $s2, $zero, $s2; amadd_db.d $s3, $s2, $s1", "$t4", "clobbered"),
        ("sub.d $s2, $zero, $s2; amadd_db.d $s3, $s2, $s1", "$s2", "ok"),
        ("sub.d $ra, $zero, $s2; amadd_db.d $s3, $ra, $s1", "$ra", "ok"),
        ("sub.d $t4, $zero, $s2; amadd_db.d $s3, $t4, $s1; fmov.d $ft0, $ft0", "$t4", "clobbered"),
        ("sub.d $t4, $zero, $s2; amadd_db.d $s3, $t4, $s1; fmov.d $ft0, $ft0", "$t4+$ft0", "ok"),
        (
            "sub.d $t4, $zero, $s2; amadd_db.d $s3, $t4, $s1; movgr2cf $fcc3, $zero",
            "$t4",
            "clobbered",
        ),
        ("amadd_db.d $s3, $s2, $s1", "$t4", "wrong-memory"),
        ("sub.d $t4, $zero, $s2; amadd.d $s3, $t4, $s1", "$t4", "missing-release"),
    ] {
        let outcome =
            check_bare(code, "atomicrmw sub i64 seq_cst", &format!("{roles},scratch={scratch}"));
        assert_eq!(outcome.as_deref(), Ok(expected), "{code}");
    }
}

#[test]
fn a_narrow_input_has_garbage_above_it_and_a_flag_has_none() {
    let roles = "address=$a0,expected=$a1,value=$a2,result=$t0,success=$t1";
    let exchange = "move $t0, $a1; amcas_db.w $t0, $a2, $a0";
    for (flag, expected) in [
        ("sub.w $t1, $t0, $a1; sltui $t1, $t1, 1", "ok"),
        ("sub.d $t1, $t0, $a1; sltui $t1, $t1, 1", "wrong-result"),
        ("sub.w $t1, $t0, $a1; sltui $t1, $t1, 1; sub.d $t1, $zero, $t1", "wrong-extension"),
    ] {
        let outcome =
            check_bare(&format!("{exchange}; {flag}"), "cmpxchg i32 seq_cst seq_cst", roles);
        assert_eq!(outcome.as_deref(), Ok(expected), "{flag}");
    }
}

/// Linux's `smp_rmb()`, `smp_wmb()` and their kin.
#[test]
fn a_partial_fence_needs_just_its_pairs() {
    for (hint, enough, too_much) in [
        ("0x15", "load-load", "load-any"),
        ("0x1a", "store-store", "any-store"),
        ("0x14", "load-any", "store-load"),
        ("0x19", "store-load", "load-load"),
    ] {
        let check =
            |sides| check_bare(&format!("dbar {hint}"), &format!("fence {sides}"), "").unwrap();
        assert_eq!([check(enough), check(too_much)], ["ok", "weak-fence"], "{hint}");
    }
    assert_eq!(check_bare("", "fence load-load", "").unwrap(), "weak-fence");
}

#[test]
fn roles_that_make_no_sense_are_refused() {
    for (registers, message) in [
        ("address=$a0", "needs its `value` register"),
        ("address=,value=", "single quotes"),
        ("address=$a0,value=$a1,sum=$a2", "no role `sum`"),
        ("address=$a0,value=$a1,value=$a2", "twice"),
        ("address=$a0,value=$a1+$a2", "one general register"),
        ("address=$sp,value=$a1", "$sp cannot have a role"),
        ("address=$a0,value=$q1", "`$q1` is no register"),
    ] {
        let error = check_bare("nop", "atomicrmw add i32 seq_cst", registers).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn what_lower_prints_for_some_registers_passes_for_them() {
    let folder = Folder::new();
    let operation = "cmpxchg i16 acq_rel acquire";
    let registers = "address=$s0,expected=$s1,value=$s2,result=$s1,success=$s3,scratch=$t0+$t1+$t2+$t3+$t4+$t5+$t6+$t7";
    let code = folder.run(&[LOONGASM, "lower", operation, "--regs", registers]);
    assert!(code.contains("$s3") && !code.contains("$a0"), "{code}");
    assert_eq!(check_bare(&code, operation, registers).unwrap(), "ok");
}

#[test]
fn a_jit_checks_its_sequences_in_one_call() {
    let order = Ordering::AcqRel;
    let pair = |low, high| Location::from([low, high]);
    let cases = [
        (Atomic::rmw(RmwOp::Nand, Width::W8, order), Gpr::S1.into(), Gpr::S1.into()),
        (Atomic::rmw(RmwOp::Max, Width::W16, order), Gpr::ZERO.into(), Gpr::S0.into()),
        (Atomic::rmw(RmwOp::Xchg, Width::W32, order), Gpr::S0.into(), Gpr::A3.into()),
        (Atomic::rmw(RmwOp::FAdd, Width::W64, order), Fpr::FS0.into(), Fpr::FS1.into()),
        (
            Atomic::rmw(RmwOp::Add, Width::W128, order),
            pair(Gpr::S1, Gpr::S1),
            pair(Gpr::A1, Gpr::A0),
        ),
        (
            Atomic::rmw(RmwOp::Sub, Width::W128, order),
            pair(Gpr::S1, Gpr::ZERO),
            pair(Gpr::S1, Gpr::S2),
        ),
    ];
    for (atomic, value, result) in cases {
        let atomic = atomic.unwrap();
        let lowering = Lowering::new(atomic, lower::Options::new(Cpu::LA664)).unwrap();
        let scratch = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6, Gpr::T7];
        let regs = Regs::new().address(Gpr::S0).value(value).result(result);
        let regs = regs
            .scratch(&scratch[..lowering.scratch_count(RegClass::Gpr)])
            .float_scratch(Fpr::FT0)
            .flag_scratch(Fcc::FCC0);
        let mut asm = Assembler::new(Cpu::LA664);
        lowering.emit(&mut asm, &regs).unwrap();
        let code = Image::raw(&asm.finish().unwrap().try_to_bytes().unwrap());
        let verdict = |atomic| {
            check::operation(&code, atomic, regs, check::Options::new().cpu(Cpu::LA664)).unwrap()
        };
        let report = verdict(atomic);
        assert_eq!(report.verdict(), Verdict::Ok, "{regs}\n{report}");
        let other = if atomic.is_float() { RmwOp::FSub } else { RmwOp::Xor };
        assert_eq!(
            verdict(Atomic::rmw(other, atomic.width().unwrap(), order).unwrap()).verdict(),
            Verdict::Faulty
        );
    }
}

#[test]
fn a_setting_is_not_ignored() {
    let code = Image::raw(&0x3872_0000_u32.to_le_bytes());
    let checker = || check::Checker::new(check::Options::new());
    assert_eq!(checker().operation(&code, "fence seq_cst", "").unwrap().verdict(), Verdict::Ok);
    assert!(checker().set("flag", "1").operation(&code, "fence seq_cst", "").is_err());
}
