//! The typed methods have an encoder of their own, which must agree with the tables' encoder.

use std::collections::HashSet;

use loongasm::Error;
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Fcc, Fcsr, Feature, Fpr, Gpr, Inst, Opcode, Scr, Vr, Xr};

use crate::assert_none;
use crate::samples::{Sample, number};

type Method = fn(&mut Assembler, &mut dyn Iterator<Item = i64>);

macro_rules! methods {
    (@ i64, $value:expr) => { $value };
    (@ $class:ident, $value:expr) => { $class::new($value as u8).unwrap() };
    ($($name:ident($($type:ident)*))*) => {
        const METHODS: &[(&str, Method)] = &[$((stringify!($name), |asm, _values| {
            asm.$name($(methods!(@ $type, _values.next().unwrap())),*)
        })),*];
    };
}

// One for each combination of fields, features and rule.
methods! {
    amswap_b(Gpr Gpr Gpr) amswap_w(Gpr Gpr Gpr) amcas_b(Gpr Gpr Gpr) ll_w(Gpr Gpr i64)
    llacq_w(Gpr Gpr) sc_q(Gpr Gpr Gpr) dbar(i64) alsl_w(Gpr Gpr Gpr i64) add_w(Gpr Gpr Gpr)
    slti(Gpr Gpr i64) andi(Gpr Gpr i64) addu16i_d(Gpr Gpr i64) lu12i_w(Gpr i64) slli_w(Gpr Gpr i64)
    slli_d(Gpr Gpr i64) clo_w(Gpr Gpr) bytepick_w(Gpr Gpr Gpr i64) bytepick_d(Gpr Gpr Gpr i64)
    bstrins_w(Gpr Gpr i64 i64) bstrins_d(Gpr Gpr i64 i64) jirl(Gpr Gpr i64) preld(i64 Gpr i64)
    preldx(i64 Gpr Gpr) asrtle_d(Gpr Gpr) break_(i64) fadd_s(Fpr Fpr Fpr) fadd_d(Fpr Fpr Fpr)
    fabs_s(Fpr Fpr) fabs_d(Fpr Fpr) frecipe_s(Fpr Fpr) frecipe_d(Fpr Fpr) fmadd_s(Fpr Fpr Fpr Fpr)
    fmadd_d(Fpr Fpr Fpr Fpr) fcmp_caf_s(Fcc Fpr Fpr) fcmp_caf_d(Fcc Fpr Fpr) movgr2fr_w(Fpr Gpr)
    movgr2fr_d(Fpr Gpr) movfr2gr_s(Gpr Fpr) movfr2gr_d(Gpr Fpr) movgr2fcsr(Fcsr Gpr)
    movfcsr2gr(Gpr Fcsr) movfr2cf(Fcc Fpr) movcf2fr(Fpr Fcc) movgr2cf(Fcc Gpr) movcf2gr(Gpr Fcc)
    fsel(Fpr Fpr Fpr Fcc) fld_s(Fpr Gpr i64) fld_d(Fpr Gpr i64) fldx_s(Fpr Gpr Gpr)
    fldx_d(Fpr Gpr Gpr) csrrd(Gpr i64) csrxchg(Gpr Gpr i64) cacop(i64 Gpr i64) lddir(Gpr Gpr i64)
    ldpte(Gpr i64) tlbclr() idle(i64) invtlb(i64 Gpr Gpr) vld(Vr Gpr i64) vldrepl_d(Vr Gpr i64)
    vldrepl_w(Vr Gpr i64) vldrepl_h(Vr Gpr i64) vstelm_d(Vr Gpr i64 i64) vstelm_w(Vr Gpr i64 i64)
    vstelm_h(Vr Gpr i64 i64) vstelm_b(Vr Gpr i64 i64) vldx(Vr Gpr Gpr) vfmadd_s(Vr Vr Vr Vr)
    vfcmp_caf_s(Vr Vr Vr) vflogb_s(Vr Vr) vfrecipe_s(Vr Vr) vreplve_b(Vr Vr Gpr) vseqi_b(Vr Vr i64)
    vslei_bu(Vr Vr i64) vseteqz_v(Fcc Vr) vreplgr2vr_b(Vr Gpr) vrotri_b(Vr Vr i64)
    vrotri_h(Vr Vr i64) vrotri_d(Vr Vr i64) vinsgr2vr_b(Vr Gpr i64) vinsgr2vr_h(Vr Gpr i64)
    vinsgr2vr_w(Vr Gpr i64) vinsgr2vr_d(Vr Gpr i64) vpickve2gr_b(Gpr Vr i64)
    vpickve2gr_h(Gpr Vr i64) vpickve2gr_w(Gpr Vr i64) vpickve2gr_d(Gpr Vr i64) vreplvei_w(Vr Vr i64)
    vreplvei_d(Vr Vr i64) vsrlni_d_q(Vr Vr i64) vextrins_d(Vr Vr i64) vldi(Vr i64) xvld(Xr Gpr i64)
    xvldrepl_d(Xr Gpr i64) xvldrepl_w(Xr Gpr i64) xvldrepl_h(Xr Gpr i64) xvstelm_d(Xr Gpr i64 i64)
    xvstelm_w(Xr Gpr i64 i64) xvstelm_h(Xr Gpr i64 i64) xvstelm_b(Xr Gpr i64 i64) xvldx(Xr Gpr Gpr)
    xvfmadd_s(Xr Xr Xr Xr) xvfcmp_caf_s(Xr Xr Xr) xvflogb_s(Xr Xr) xvfrecipe_s(Xr Xr)
    xvreplve_b(Xr Xr Gpr) xvseqi_b(Xr Xr i64) xvslei_bu(Xr Xr i64) xvseteqz_v(Fcc Xr)
    xvreplgr2vr_b(Xr Gpr) xvrotri_b(Xr Xr i64) xvrotri_h(Xr Xr i64) xvrotri_d(Xr Xr i64)
    xvinsgr2vr_w(Xr Gpr i64) xvinsgr2vr_d(Xr Gpr i64) xvpickve2gr_w(Gpr Xr i64)
    xvpickve2gr_d(Gpr Xr i64) xvrepl128vei_w(Xr Xr i64) xvrepl128vei_d(Xr Xr i64)
    xvsrlni_d_q(Xr Xr i64) xvextrins_d(Xr Xr i64) xvldi(Xr i64) movgr2scr(Scr Gpr)
    movscr2gr(Gpr Scr) x86mttop(i64) x86mftop(Gpr) setx86loope(Gpr Gpr) x86inc_b(Gpr) x86settm()
    rotr_b(Gpr Gpr Gpr) addu12i_w(Gpr Gpr i64) armmove(Gpr Gpr i64) setx86j(Gpr i64)
    armadd_w(Gpr Gpr i64) armslli_w(Gpr i64 i64) x86mul_b(Gpr Gpr) armnot_w(Gpr i64)
    rotri_b(Gpr Gpr i64) rotri_h(Gpr Gpr i64) rcri_w(Gpr Gpr i64) rcri_d(Gpr Gpr i64)
    x86slli_b(Gpr i64) x86slli_h(Gpr i64) x86slli_w(Gpr i64) x86slli_d(Gpr i64)
    x86settag(Gpr i64 i64) x86mfflag(Gpr i64) fcvt_ld_d(Fpr Fpr) fcvt_d_ld(Fpr Fpr Fpr)
    ldl_w(Gpr Gpr i64) jiscr0(i64) hvcl(i64) gcsrrd(Gpr i64) gcsrxchg(Gpr Gpr i64) gtlbflush()
}

fn methods() -> impl Iterator<Item = (Opcode, Method)> {
    METHODS.iter().map(|&(name, method)| {
        let is_named = |op: &Opcode| op.mnemonic().replace('.', "_") == name.trim_end_matches('_');
        (Opcode::all().find(is_named).unwrap(), method)
    })
}

fn call(method: Method, sample: &Sample, cpu: Cpu) -> Result<Vec<u32>, Error> {
    let mut asm = Assembler::new(cpu);
    method(&mut asm, &mut sample.operands.iter().copied().map(number));
    Ok(asm.finish()?.words().to_vec())
}

#[test]
fn the_list_has_every_format_but_those_with_labels() {
    let format = |opcode: Opcode| {
        let fields = opcode.fields().iter().map(|f| (f.name(), f.class(), f.range(), f.step()));
        (fields.collect::<Vec<_>>(), opcode.features().collect::<Vec<_>>(), opcode.rule().is_some())
    };
    let listed: HashSet<_> = methods().map(|(opcode, _)| format(opcode)).collect();
    for opcode in Opcode::all().filter(|op| !op.fields().iter().any(|f| f.is_pc_relative())) {
        assert!(listed.contains(&format(opcode)), "no method like {opcode}");
    }
}

#[test]
fn methods_give_the_encoders_words_and_errors() {
    let mut count = 0;
    let mut faults = Vec::new();
    for (opcode, method) in methods() {
        for sample in [Sample::within_range(opcode), Sample::out_of_range(opcode)].concat() {
            let expected = Inst::new(opcode, &sample.operands).map(|inst| vec![inst.word()]);
            let found = call(method, &sample, Cpu::LA664).map_err(|error| error.to_string());
            if found != expected.map_err(|error| format!("instruction 0: {error}")) {
                faults.push(format!("{}: {found:x?}", sample.text()));
            }
            count += 1;
        }
    }
    assert_none(count, faults);
}

#[test]
fn methods_need_each_of_their_features_and_no_other() {
    for (opcode, method) in methods() {
        let sample = Sample::highest(opcode);
        let least = opcode.features().fold(Cpu::GENERIC.without(Feature::F), Cpu::with);
        assert!(call(method, &sample, least).is_ok(), "{opcode}");
        for feature in opcode.features() {
            let error = call(method, &sample, Cpu::LA664.without(feature)).unwrap_err();
            assert_eq!(error.kind(), loongasm::ErrorKind::MissingFeature, "{opcode}");
        }
    }
}
