//! Each attribute and piece of metadata is honoured, refused, or ignored on purpose.

use loongasm::codegen::{self, Options};
use loongasm::frontend::llvm;
use loongasm::isa::Cpu;
use loongasm::{Error, ErrorKind, syntax};

use crate::common::{Folder, LOONGASM, text};

fn compiled(ir: &str, options: Options) -> Result<(String, Vec<Error>), Error> {
    let (module, warnings) = codegen::compile_with_warnings(&llvm::parse(ir)?, options)?;
    Ok((syntax::module_listing(&module).to_string(), warnings))
}

#[track_caller]
fn listing(ir: &str) -> String {
    let (listing, warnings) = compiled(ir, Options::new()).unwrap();
    assert_eq!(warnings, []);
    listing
}

/// The keywords of LLVM 22 that can stand on a function without an argument, from its `Attributes.td`.
const KEYWORDS: &str = "alwaysinline cold convergent coro_elide_safe coro_only_destroy_when_complete
    disable_sanitizer_instrumentation hot inlinehint jumptable minsize mustprogress nobuiltin nocallback
    nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat noinline nomerge
    nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync nounwind
    null_pointer_is_valid optdebug optforfuzzing optnone optsize returns_twice sanitize_address
    sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type skipprofile speculatable ssp
    sspreq sspstrong strictfp uwtable willreturn";

const REFUSED: &str = r#"alignstack(32) fn_ret_thunk_extern hybrid_patchable presplitcoroutine safestack
    shadowcallstack speculative_load_hardening "stackrealign" "probe-stack"="__probe" "split-stack"
    "zero-call-used-regs"="all" "patchable-function"="prologue-short-redirect" "patchable-function-entry-section"="s"
    "fentry-call"="true" "function-instrument"="xray-always" "instrument-function-entry"="f"
    "instrument-function-exit-inlined"="f" "use-soft-float"="true" "interrupt"="machine""#;

#[test]
fn every_keyword_of_llvm_22_has_a_row() {
    for keyword in KEYWORDS.split_whitespace() {
        let ir = format!("define void @f() #0 {{ ret void }}\nattributes #0 = {{ {keyword} }}");
        assert!(listing(&ir).contains("ret"), "{keyword}");
    }
}

#[test]
fn what_asks_for_code_that_we_lack_is_refused_by_name() {
    for attribute in REFUSED.split_whitespace() {
        let name = attribute.split(['=', '(']).next().unwrap();
        for ir in [
            format!("define void @f() {attribute} {{ ret void }}"),
            format!(
                "define void @f() #0 #1 {{ ret void }} attributes #0 = {{ {attribute} }} attributes #1 = {{ ssp }}"
            ),
        ] {
            let error = compiled(&ir, Options::new()).expect_err(&ir);
            assert_eq!((error.kind(), error.function()), (ErrorKind::Unsupported, Some("f")));
            assert!(error.message().contains(name), "{error}");
            // A specification may have it, but then cannot be compiled.
            let specification = llvm::parse_specification(&ir).unwrap();
            assert!(codegen::compile(&specification, Options::new()).is_err(), "{ir}");
        }
        // It says nothing of the code that calls such a function.
        listing(&format!(
            "declare void @g() {attribute}\ndefine void @f() {{ call void @g() {attribute}\nret void }}"
        ));
    }
}

#[test]
fn each_unknown_string_or_metadata_gets_one_warning() {
    let ir = r#"@v = global i8 0 "on-variable"
        define void @f(ptr "on-parameter" %p) "on-function"="1" !on.function !0 {
          store i8 0, ptr %p, !on.store !0
          store i8 1, ptr %p, !on.store !0
          call void @f(ptr %p) "on-call"
          ret void
        }
        !named = !{!0}
        !llvm.module.flags = !{!0}
        !0 = !{i32 1, !"a flag", i32 1}"#;
    let (_, warnings) = compiled(ir, Options::new()).unwrap();
    let expected = [
        (1, "on-variable"),
        (2, "on-parameter"),
        (2, "on-function"),
        (2, "on.function"),
        (3, "on.store"),
        (5, "on-call"),
        (8, "named"),
        (10, "a flag"),
    ];
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    for (warning, (line, name)) in warnings.iter().zip(expected) {
        assert!(warning.line() == Some(line) && warning.message().contains(name), "{warning}");
    }

    let folder = Folder::new();
    let denied = folder.attempt(&[LOONGASM, "compile", "--deny-warnings", "-", "-o", "out.o"], ir);
    assert_eq!(denied.status.code(), Some(1));
    assert!(text(&denied.stderr).contains("on-call") && !folder.path("out.o").exists());
}

#[test]
fn a_node_that_looks_like_a_flag_is_none_unless_it_is_listed() {
    let variable = "@t = dso_local thread_local global i8 0
        define ptr @f() { ret ptr @t }
        !0 = !{i32 7, !\"PIE Level\", i32 2}\n";
    assert!(listing(variable).contains("__tls_get_addr"));
    assert!(listing(&format!("{variable}!llvm.module.flags = !{{!0}}")).contains("%le_hi20"));
}

#[test]
fn calls_that_must_not_remain_are_reported() {
    let ir = |attribute: &str, condition: &str| {
        format!(
            "declare void @never() \"{attribute}\"=\"too small\"\ndefine void @f(i1 %c) {{
             br i1 {condition}, label %bad, label %good\nbad: tail call void @never()\nret void\ngood: ret void }}"
        )
    };
    let error = compiled(&ir("dontcall-error", "%c"), Options::new()).unwrap_err();
    let (_, warnings) = compiled(&ir("dontcall-warn", "%c"), Options::new()).unwrap();
    assert_eq!(warnings.len(), 1);
    for report in [&error, &warnings[0]] {
        assert_eq!((report.function(), report.line()), (Some("f"), Some(4)));
        assert!(report.message().contains("`never`") && report.message().contains("too small"));
    }
    assert!(!listing(&ir("dontcall-error", "false")).contains("never"));
}

#[test]
fn a_frame_above_the_threshold_gets_a_warning() {
    for (threshold, count) in [(100, 1), (1000, 0)] {
        let ir = format!(
            "define ptr @f() \"warn-stack-size\"=\"{threshold}\" {{ %a = alloca [200 x i8]\nret ptr %a }}"
        );
        assert_eq!(compiled(&ir, Options::new()).unwrap().1.len(), count);
    }
}

#[test]
fn no_tail_call_leaves_a_pointer_into_the_frame() {
    let is_tail_call = |header: &str, before: &str| {
        let ir = format!(
            "declare void @g(ptr) declare i32 @setjmp(ptr) returns_twice
             define void @f{header} {{\n{before}\ntail call void @g(ptr %p)\nret void }}"
        );
        listing(&ir).contains("jr ")
    };
    assert!(is_tail_call("(ptr %p, ...)", ""));
    assert!(is_tail_call("(ptr %p) \"disable-tail-calls\"=\"false\"", ""));
    assert!(!is_tail_call("(ptr %p) \"disable-tail-calls\"=\"true\"", ""));
    assert!(!is_tail_call("(ptr %p, ...)", "call void @llvm.va_start.p0(ptr %p)"));
    assert!(!is_tail_call("(ptr %p)", "call i32 @setjmp(ptr %p)"));
    assert!(!is_tail_call("()", "%p = call ptr @llvm.frameaddress.p0(i32 0)"));
    assert!(!is_tail_call("()", "%p = call ptr @llvm.eh.dwarf.cfa(i32 0)"));
    assert!(!is_tail_call("()", "%p = call ptr @llvm.stacksave.p0()"));
}

#[test]
fn no_jump_tables_holds_for_switches_and_computed_gotos() {
    let labels = || (0..8).map(|n| format!("label %b{n}"));
    let cases: String = labels().zip(0..).map(|(label, n)| format!("i64 {n}, {label} ")).collect();
    let blocks: String = (0..8).map(|n| format!("b{n}: ret i64 {}\n", n * n)).collect();
    for branch in [
        format!("switch i64 %n, label %b0 [{cases}]"),
        format!("indirectbr ptr %p, [{}]", Vec::from_iter(labels()).join(", ")),
    ] {
        for (value, has_table) in [("true", false), ("false", true)] {
            let ir = format!(
                "define i64 @f(i64 %n, ptr %p) \"no-jump-tables\"=\"{value}\" {{ {branch}\n{blocks} }}"
            );
            assert_eq!(listing(&ir).contains(".rodata"), has_table, "{ir}");
        }
    }
}

#[test]
fn noimplicitfloat_keeps_128_bit_atomics_out_of_vector_registers() {
    let ir = |body: &str| {
        format!(
            "define void @f(ptr %p, i128 %v) noimplicitfloat \"target-cpu\"=\"la664\" {{ {body}\nret void }}"
        )
    };
    let store = listing(&ir("store atomic i128 %v, ptr %p release, align 16"));
    assert!(store.contains("sc.q") && !store.contains("$vr"), "{store}");
    let load = compiled(&ir("load atomic i128, ptr %p acquire, align 16"), Options::new());
    assert!(load.unwrap_err().message().contains("noimplicitfloat"));
}

#[test]
fn a_chosen_cpu_keeps_what_the_source_turns_off_but_the_vectors() {
    let for_la664 = |features: &str, changes: &str, body: &str| {
        let ir = format!(
            "define void @f(ptr %p) \"target-features\"=\"{features}\" {{ {body}\nret void }}"
        );
        let options = Options::new().cpu(Cpu::LA664).features(changes.parse().unwrap());
        compiled(&ir, options).map(|(listing, _)| listing)
    };
    let unaligned = "load volatile i32, ptr %p, align 1";
    assert!(!for_la664("-ual", "", unaligned).unwrap().contains("ld.w"));
    assert!(for_la664("-ual", "+ual", unaligned).unwrap().contains("ld.w"));
    let exchange = "cmpxchg ptr %p, i64 1, i64 2 seq_cst seq_cst";
    assert!(for_la664("-lamcas", "", exchange).unwrap().contains("ll.d"));
    assert!(
        for_la664("-lsx", "", "load atomic i128, ptr %p acquire, align 16")
            .unwrap()
            .contains("vld")
    );
    for features in ["-d", "-f", "+f,-d,-lsx"] {
        assert_eq!(for_la664(features, "", "").unwrap_err().kind(), ErrorKind::MissingFeature);
    }
}

#[test]
fn a_reserved_frame_pointer_holds_no_value() {
    let loads: String = (0..40).map(|n| format!("%v{n} = load volatile i64, ptr %p\n")).collect();
    let stores: String = (0..40).map(|n| format!("store volatile i64 %v{n}, ptr %p\n")).collect();
    for (value, uses_it) in [("none", true), ("reserved", false), ("non-leaf", false)] {
        let ir = format!(
            "define void @f(ptr %p) \"frame-pointer\"=\"{value}\" {{ {loads}{stores}ret void }}"
        );
        assert_eq!(listing(&ir).contains("$fp"), uses_it, "{value}");
    }
}

#[test]
fn traps_call_the_function_that_is_named() {
    for (call, argument) in [("trap()", false), ("debugtrap()", false), ("ubsantrap(i8 200)", true)]
    {
        let ir = format!(
            "define void @f() {{ call void @llvm.{call} \"trap-func-name\"=\"on_trap\"\nret void }}"
        );
        let listing = listing(&ir);
        assert!(listing.contains("%call36(on_trap)") && !listing.contains("break"), "{listing}");
        assert_eq!(listing.contains("$a0, $zero, 200"), argument, "{listing}");
    }
}

#[test]
fn calls_avoid_the_plt_on_request() {
    let call = "define void @f(i128 %a) { call void @g()\n%q = udiv i128 1, %a\nstore i128 %q, ptr null\nret void }";
    let function = listing(&format!("declare void @g() nonlazybind\n{call}"));
    assert!(function.contains("%got_pc_hi20(g)") && function.contains("%call36(__udivti3)"));
    let flag = "!llvm.module.flags = !{!{i32 7, !\"RtLibUseGOT\", i32 1}}";
    assert!(!listing(&format!("declare void @g()\n{call}\n{flag}")).contains("%call36"));
}

#[test]
fn the_summary_for_link_time_optimisation_is_ignored() {
    let function = "define void @f() { ret void }\n";
    let summary = "^0 = module: (path: \"a.o\", hash: (0, 0, 0, 0, 0))\n^1 = flags: 8\n";
    assert_eq!(listing(&format!("{function}{summary}")), listing(function));
}

#[test]
fn a_call_without_its_callees_byval_is_refused() {
    let ir = "declare void @g(ptr byval(i64))\ndefine void @f(ptr %p) { call void @g(ptr %p)\nret void }";
    assert!(compiled(ir, Options::new()).unwrap_err().message().contains("`byval`"));
}

#[test]
fn a_pragmas_section_for_zeros_has_no_contents() {
    let ir =
        "@v = global [1000 x i8] zeroinitializer #0\nattributes #0 = { \"bss-section\"=\"mine\" }";
    assert!(listing(ir).contains("@nobits"), "{}", listing(ir));
}

#[test]
fn a_value_that_many_globals_would_copy_is_limited() {
    let ir =
        format!("@v = global i8 1 #0\nattributes #0 = {{ \"data-section\"=\"{:x<2000}\" }}", "");
    assert_eq!(compiled(&ir, Options::new()).unwrap_err().kind(), ErrorKind::Limit);
}
