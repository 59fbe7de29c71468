//! What makes a report fit to act on: its table, names, lines and baseline.

use loongasm::check;

use crate::command::{audit, column};
use crate::common::{Folder, GCC, LOONGASM, text};
use crate::{assemble, function};

const LOST_UPDATE: &str = "ll.w $t0, $a0, 0; addi.w $t0, $t0, 1; sc.w $t0, $a0, 0";

#[test]
fn many_files_get_a_table_and_then_the_errors() {
    let folder = Folder::new();
    for number in 0..9 {
        folder.write(&format!("{number}.o"), assemble(&function("amadd.w $zero, $a1, $a0; ret")));
    }
    let named = |name: &str| {
        format!(".type {name}, @function; {name}: {LOST_UPDATE}; ret; .size {name}, . - {name}\n")
    };
    folder.write(
        "z.o",
        assemble(&(named("_ZN4lock7acquireEPi") + &named("_ZN4lock7release17h0123456789abcdefE"))),
    );
    let printed = |arguments: &[&str]| {
        text(&folder.attempt(&[&[LOONGASM, "audit", "."], arguments].concat(), "").stdout)
    };
    let brief = printed(&[]);
    assert!(
        brief.starts_with(
            "errors  warnings  rule        package\n     2         0  sc-ignored  ./z.o\n"
        ),
        "{brief}"
    );
    assert!(
        brief.contains("in lock::acquire(int*): sc.w") && brief.contains("in lock::release: sc.w"),
        "{brief}"
    );
    assert!(!brief.contains("amadd.w") && brief.contains("lists the 9 warnings"), "{brief}");
    assert_eq!(printed(&["--all"]).matches("amadd.w").count(), 9);
    assert_eq!(column(&audit(&folder, &["z.o"]).1["findings"], "symbol")[0], "_ZN4lock7acquireEPi");
}

#[test]
#[ignore = "needs the oracles"]
fn lines_come_from_dwarf_wherever_that_is() {
    let folder = Folder::new();
    folder.write("count.c", "int other(int x) { return x + 1; }\nvoid count(int *p) {\n    __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);\n}\n");
    folder.clang(&["-O2", "-g", "-c", "count.c", "-o", "clang.o"]);
    let script = format!(
        "{GCC} -O2 -g -c count.c; {GCC} -O2 -gdwarf-4 -shared -Wl,--build-id=0xabcdef0123 count.c -o full.so
         mkdir -p debug/.build-id/ab; llvm-objcopy --only-keep-debug --compress-debug-sections=zlib full.so debug/.build-id/ab/cdef0123.debug
         llvm-objcopy --strip-all full.so stripped.so"
    );
    folder.run(&["bash", "-ec", &script]);
    for arguments in
        [&["count.o"][..], &["clang.o"], &["full.so"], &["stripped.so", "--debug-dir", "debug"]]
    {
        let finding = &audit(&folder, arguments).1["findings"][0];
        assert_eq!(
            finding["source"],
            serde_json::json!({ "file": "count.c", "line": 3 }),
            "{arguments:?}"
        );
        assert_eq!(
            (&finding["section"], &finding["is_code"]),
            (&".text".into(), &"certain".into())
        );
        let word =
            &folder.read(arguments[0])[finding["file_offset"].as_u64().unwrap() as usize..][..4];
        assert_eq!(
            loongasm::isa::Inst::decode(u32::from_le_bytes(word.try_into().unwrap()))
                .unwrap()
                .opcode()
                .mnemonic(),
            "amadd.w"
        );
    }
    assert!(audit(&folder, &["stripped.so"]).1["findings"][0]["source"].is_null());
}

#[test]
#[ignore = "needs the oracles"]
fn a_debug_file_gives_lines_only_if_it_has_the_same_build_id() {
    let folder = Folder::new();
    folder.write("count.c", "void count(int *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }");
    let gets_lines = |own_id: &str, debug_id: &str| {
        let build = format!("{GCC} -O2 -g -shared count.c");
        folder.sh(&format!("{build} -Wl,--build-id={own_id} -s -o stripped.so"));
        folder.sh(&format!("{build} -Wl,--build-id={debug_id} -o debug.so"));
        let stripped = folder.read("stripped.so");
        let mut audit = check::audit(&stripped, check::Options::new()).remove(0);
        audit.add_source_lines(&folder.read("debug.so"));
        audit.findings().unwrap()[0].source_line().is_some()
    };
    assert!(gets_lines("0xabcdef01", "0xabcdef01"));
    assert!(!gets_lines("0xabcdef01", "0xabcdef02"));
    assert!(!gets_lines("none", "none"));
}

#[test]
fn a_baseline_survives_a_rebuild_and_fails_on_what_is_new() {
    let folder = Folder::new();
    let build = |name: &str, library: &str, body: &str| {
        folder.write(library, assemble(&function(&format!("{body}; ret"))));
        folder.run(&["tar", "cf", name, library]);
    };
    build("p_1.0-1_loong64.deb", "libp.so.1.0", LOST_UPDATE);
    build("p_1.1-2_loong64.deb", "libp.so.1.1", &format!("nop; nop; {LOST_UPDATE}"));
    build("p_1.2-1_loong64.deb", "libp.so.1.2", &format!("{LOST_UPDATE}; {LOST_UPDATE}"));
    build("p_1.3-1_loong64.deb", "libp.so.1.3", "nop");
    build("q_1.0-1_loong64.deb", "libp.so.1.0", LOST_UPDATE);
    assert_eq!(audit(&folder, &["p_1.0-1_loong64.deb", "--write-baseline", "known"]).0, 0);
    // Version 1 of the format, as it must be read for ever.
    let stored = "{\"version\": 1, \"findings\": [\n  {\"file\":\"p.deb!/libp.so.*\",\"rule\":\"sc-ignored\",\"severity\":\"error\",\"symbol\":\"f\",\"mnemonic\":\"sc.w\",\"count\":1}\n]}\n";
    assert_eq!(text(&folder.read("known")), stored);
    for (package, errors, gone) in
        [("p_1.1-2", 0, 0), ("p_1.2-1", 2, 0), ("p_1.3-1", 0, 1), ("q_1.0-1", 1, 1)]
    {
        let (status, report, _) =
            audit(&folder, &[&format!("{package}_loong64.deb"), "--baseline", "known"]);
        let summary = &report["summary"];
        assert_eq!(
            (status, &summary["errors"], &summary["gone_from_baseline"]),
            (i32::from(errors > 0), &errors.into(), &gone.into())
        );
    }
    for (wrong, cause) in [
        (stored.replace(": 1,", ": 2,"), "version 2"),
        (stored.replace("rule", "rules"), "no `rule`"),
        ("version 1".into(), "not JSON"),
    ] {
        folder.write("known", wrong);
        let output = folder.attempt(&[LOONGASM, "audit", "libp.so.1.3", "--baseline", "known"], "");
        assert!(output.status.code() == Some(1) && text(&output.stderr).contains(cause), "{cause}");
    }
}
