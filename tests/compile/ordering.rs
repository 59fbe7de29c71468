//! Barriers and `_db` forms, which QEMU on an x86 host cannot tell right from wrong.

use loongasm::codegen::{self, Options};
use loongasm::isa::{Cpu, Inst, Opcode};
use loongasm::{elf, frontend::llvm};

use crate::support::functions;

/// The memory accesses and barriers in a function that consists of `body`.
fn skeleton(options: Options, attributes: &str, body: &str) -> String {
    let ir = format!("define void @f(ptr %p) {attributes} {{\n{body}\nret void\n}}");
    let module = codegen::compile(&llvm::parse(ir).unwrap(), options).unwrap();
    let show = |inst: &Inst| match inst.opcode() {
        Opcode::DBAR => Some(format!("D{:x}", inst.word() & 0x7fff)),
        _ if inst.to_string().contains("$sp") => None,
        Opcode::PCADDU18I | Opcode::BL => Some("call".into()),
        opcode => opcode.memory().map(|_| opcode.mnemonic().into()),
    };
    functions(&elf::write(&module).unwrap())["f"]
        .iter()
        .filter_map(show)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each row has an operation, and its skeletons on the LA464 and on the LA664.
fn check(options: Options, rows: &[(&str, &str, &str)]) {
    for &(body, old, new) in rows {
        let found = [Cpu::LA464, Cpu::LA664].map(|cpu| skeleton(options.cpu(cpu), "", body));
        assert_eq!(found, [old, new], "{body}");
    }
}

#[test]
#[rustfmt::skip]
fn loads_stores_and_fences() {
    check(Options::new(), &[
        ("load atomic i64, ptr %p monotonic, align 8",      "ld.d D700",    "ld.d"),
        ("load atomic i64, ptr %p acquire, align 8",        "ld.d D14",     "ld.d D14"),
        ("load atomic i64, ptr %p seq_cst, align 8",        "ld.d D10",     "ld.d D10"),
        ("load atomic i128, ptr %p acquire, align 16",      "call",         "vld D14"),
        ("store atomic i32 1, ptr %p monotonic, align 4",   "st.w",         "st.w"),
        ("store atomic i32 1, ptr %p release, align 4",     "amswap_db.w",  "amswap_db.w"),
        ("store atomic i64 1, ptr %p seq_cst, align 8",     "amswap_db.d",  "amswap_db.d"),
        ("store atomic i8 1, ptr %p release, align 1",      "D12 st.b",     "amswap_db.b"),
        ("store atomic i16 1, ptr %p seq_cst, align 2",     "D12 st.h D18", "amswap_db.h"),
        ("store atomic i128 1, ptr %p monotonic, align 16", "call",         "vst"),
        ("store atomic i128 1, ptr %p release, align 16",   "call",         "D12 vst"),
        ("store atomic i128 1, ptr %p seq_cst, align 16",   "call",         "D12 vst D18"),
        ("fence acquire",                                   "D14",          "D14"),
        ("fence release",                                   "D12",          "D12"),
        ("fence acq_rel",                                   "D10",          "D10"),
        ("fence seq_cst",                                   "D10",          "D10"),
        ("fence syncscope(\"singlethread\") seq_cst",       "",             ""),
    ]);
}

#[test]
fn only_relaxed_operations_without_the_workaround_lose_their_db() {
    for ordering in ["monotonic", "acquire", "release", "acq_rel", "seq_cst"] {
        for workaround in [true, false] {
            let db = if workaround || ordering != "monotonic" { "_db" } else { "" };
            for (operation, old, new) in [
                ("atomicrmw sub ptr %p, i64 1 @", "amadd?.d", "amadd?.d"),
                ("atomicrmw umax ptr %p, i32 1 @", "ammax?.wu", "ammax?.wu"),
                ("atomicrmw or ptr %p, i8 1 @", "amor?.w", "amor?.w"),
                ("atomicrmw xchg ptr %p, i16 1 @", "ll.w sc.w", "amswap?.h"),
                ("atomicrmw nand ptr %p, i64 1 @", "ll.d sc.d", "ld.d amcas?.d"),
                ("atomicrmw fadd ptr %p, double 1.0 @", "ll.d sc.d", "ld.d amcas?.d"),
                ("atomicrmw add ptr %p, i128 1 @", "call", "ll.d ld.d sc.q"),
                ("cmpxchg ptr %p, i8 1, i8 2 @ monotonic", "ll.w sc.w D700", "amcas?.b"),
                ("cmpxchg weak ptr %p, i32 1, i32 2 @ acquire", "ll.w sc.w D14", "amcas_db.w"),
                ("cmpxchg ptr %p, i64 1, i64 2 @ seq_cst", "ll.d sc.d D10", "amcas_db.d"),
                ("cmpxchg ptr %p, i32 1, i32 2 @ seq_cst", "ll.w sc.w D10", "amcas_db.w"),
                ("cmpxchg ptr %p, i16 1, i16 2 @ seq_cst", "ll.w sc.w D10", "amcas_db.h"),
                ("cmpxchg weak ptr %p, i8 1, i8 2 @ seq_cst", "ll.w sc.w D10", "amcas_db.b"),
                ("cmpxchg ptr %p, i128 1, i128 2 @ acquire", "call", "ll.d ld.d sc.q sc.q"),
            ] {
                let row = (
                    &*operation.replace('@', ordering),
                    &*old.replace('?', db),
                    &*new.replace('?', db),
                );
                check(Options::new().erratum_workaround(workaround), &[row]);
            }
        }
    }
}

#[test]
fn the_high_half_waits_where_loads_can_be_reordered() {
    let options = Options::new().features("+scq".parse().unwrap());
    assert_eq!(
        skeleton(options, "", "atomicrmw or ptr %p, i128 1 monotonic"),
        "ll.d D700 ld.d sc.q"
    );
}

#[test]
fn the_irs_target_counts_unless_a_cpu_is_given() {
    let add = "atomicrmw add ptr %p, i8 1 seq_cst";
    let plain = Options::new();
    for (options, attributes, expected) in [
        (plain, "", "ll.w sc.w"),
        (plain, r#""target-cpu"="la664""#, "amadd_db.b"),
        (plain, r#""target-features"="+64bit,+d,+lam-bh""#, "amadd_db.b"),
        (plain, r#""target-cpu"="la664" "target-features"="-lam-bh,-lamcas""#, "ll.w sc.w"),
        (
            plain.cpu(Cpu::GENERIC),
            r#""target-cpu"="la664" "target-features"="+lam-bh""#,
            "ll.w sc.w",
        ),
        (plain.features("-lam-bh".parse().unwrap()), r#""target-cpu"="la664""#, "ld.b amcas_db.b"),
    ] {
        assert_eq!(skeleton(options, attributes, add), expected, "{attributes}");
    }
}
