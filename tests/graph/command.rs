//! `loongasm compile` of MLIR, as a user runs it.

use loongasm::frontend::mlir::{self, Options};

use crate::common::{Folder, GCC, LOONGASM, text};
use crate::{data, read};

/// The exit status, and all that it prints.
fn compile(source: &str, arguments: &str) -> (i32, String) {
    let command = [vec![LOONGASM, "compile", "-"], arguments.split_whitespace().collect()].concat();
    let output = Folder::new().attempt(&command, source);
    (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
}

/// The instructions that touch or order memory.
fn accesses(file: &str, options: &str) -> String {
    let (status, listing) =
        compile(&read(&format!("graphs/{file}.mlir")), &format!("-S -o - {options}"));
    assert_eq!(status, 0, "{listing}");
    let lines = listing.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let accesses = lines.filter_map(|words| match words[..] {
        ["dbar", hint, ..] => Some(format!("dbar {hint}")),
        [name, ..] => ["am", "ld", "st.", "ll.", "sc."]
            .iter()
            .any(|start| name.starts_with(start))
            .then(|| name.into()),
        [] => None,
    });
    Vec::from_iter(accesses).join("; ")
}

#[test]
fn small_graphs_get_just_the_barriers_that_they_need() {
    let bare = "--boundary relaxed --no-erratum-workaround";
    assert_eq!(accesses("counter_inc", "--boundary relaxed"), "amadd_db.w");
    assert_eq!(accesses("counter_inc", "--no-erratum-workaround"), "amadd_db.w");
    assert_eq!(
        accesses("counters_independent.executor", bare).replace(".d", ".w"),
        "amadd.w; amadd.w; amadd.w"
    );
    assert_eq!(accesses("publish_flag.executor", bare), "st.d; amswap_db.w");
    assert!(!accesses("publish_unordered.executor", bare).contains("db"));
    assert_eq!(accesses("store_then_load.saved-model", bare), "amswap_db.w; ld.w; st.b");
    assert!(accesses("consume_flag.saved-model", bare).starts_with("ld.w; dbar 0x15; ld.d"));
    assert_eq!(accesses("table_subscript.saved-model", bare), "ld.w; amswap_db.w; st.w");
}

fn on_two_variables(body: &str) -> String {
    format!(
        "!r = tensor<!tf_type.resource<tensor<i32>>>\n!i = tensor<i32>\nfunc.func @f(%x: !i, %a: !r, %b: !r) {{\n{body}\nreturn\n}}"
    )
}

#[test]
fn an_island_that_passes_a_value_on_passes_its_tokens_too() {
    let text = on_two_variables(
        r#"tf_executor.graph {
             %first = tf_executor.island wraps "tf.AssignVariableOp"(%a, %x) {name = "a"} : (!r, !i) -> ()
             %v, %token = tf_executor.island(%first) { tf_executor.yield %x : !i }
             %last = tf_executor.island wraps "tf.AssignVariableOp"(%b, %v) {name = "b"} : (!r, !i) -> ()
             tf_executor.fetch %last : !tf_executor.control
           }"#,
    );
    assert_eq!(
        Vec::from_iter(crate::edges::drawn(&text, &Options::new()).1),
        [("a".into(), "b".into())]
    );
}

#[test]
fn parallel_regions_run_in_turn_with_no_barrier() {
    let text = on_two_variables(
        r#""tf_device.parallel_execute"() ({
             "tf.AssignVariableOp"(%a, %x) : (!r, !i) -> ()
             tf_device.return
           }, {
             %v = "tf.ReadVariableOp"(%a) : (!r) -> !i
             tf_device.return
           }) : () -> ()"#,
    );
    let (_, listing) = compile(&text, "--boundary relaxed -S -o -");
    assert!(
        listing.find("st.w").unwrap() < listing.find("ld.w").unwrap() && !listing.contains("db"),
        "{listing}"
    );
}

#[test]
fn a_barrier_is_explained_by_its_edge() {
    let (_, said) = compile(
        &read("graph-edges/06_multi_op_island.mlir"),
        "--explain --derive-edges --boundary relaxed --no-erratum-workaround -o f.o",
    );
    assert!(
        said.contains("for `write_a` (line 6) -> `read_a` (line 8)")
            || said.contains("`write_a` (line 6) serves"),
        "{said}"
    );
    assert!(
        said.contains("-> `write_flag` (line 12)") && said.starts_with("main: 2 barriers"),
        "{said}"
    );
}

#[test]
fn only_a_drawing_needs_no_output_file() {
    let text = read("graphs/counter_inc.mlir");
    assert!(compile(&text, "--emit dot").1.starts_with("digraph {"));
    assert_eq!(["", "--emit obj", "-S"].map(|options| compile(&text, options).0), [2; 3]);
}

#[test]
fn lost_updates_and_dropped_effects_get_warnings() {
    let warnings = |file: &str, options: &Options| {
        mlir::parse(read(file), options)
            .unwrap()
            .warnings()
            .iter()
            .map(|warning| warning.line().unwrap())
            .collect::<Vec<_>>()
    };
    let scalars =
        Options::new().resource(1, "f32".parse().unwrap()).resource(2, "f32".parse().unwrap());
    assert_eq!(warnings("graphs/keras_mean.mlir", &scalars), [6, 9]);
    assert_eq!(warnings("graphs/exchange.mlir", &Options::new()), [0; 0]);
    assert_eq!(warnings("graph-edges/05_control_trigger.mlir", &Options::new()), [21]);
    assert_eq!(
        compile(&read("graph-edges/05_control_trigger.mlir"), "--deny-warnings -o f.o").0,
        1
    );
}

#[test]
fn what_cannot_be_compiled_is_refused_with_its_line() {
    let function = |body: &str| {
        format!(
            "!r = tensor<!tf_type.resource<tensor<i32>>>\nfunc.func @f(%x: tensor<i32>, %v: !r) {{\n{body}\nreturn\n}}"
        )
    };
    let island = |token: &str, after: &str| {
        format!("%{token} = tf_executor.island(%{after}) wraps \"tf.NoOp\"() : () -> ()\n")
    };
    let nested = "\"tf_device.launch\"() ({".repeat(100_000);
    let call = |name: &str| format!("\"tf.PartitionedCall\"(%x, %v) {{f = @{name}}} : () -> ()");
    for (source, part, line) in [
        (read("graphs/graphdef_with_locs.executor.mlir"), "`tf.Placeholder` is not supported", 9),
        (read("graphs/keras_mean.mlir"), "--resource 2=f32", 4),
        (read("graphs/histogram.mlir"), "--resource 1=8xi32", 4),
        (read("graphs/ema_and_sgd.saved-model.mlir"), "--elementwise", 10),
        (
            function(&format!(
                "tf_executor.graph {{\n{}{}tf_executor.fetch\n}}",
                island("a", "b"),
                island("b", "a")
            )),
            "cycle",
            4,
        ),
        (function("%y = \"tf.Exp\"(%x) : () -> tensor<i32>"), "--extern tf.Exp", 3),
        (function("").replace("%x: tensor<", "%x: tensor<?x"), "dynamic shape", 2),
        (function("%y = \"tf.Reshape\"(%x, %x) : () -> tensor<*xi32>"), "dynamic shape", 3),
        (function("%y = \"tf.Cast\"(%x) : () -> tensor<f16>"), "tensor<f16>", 3),
        (function("%y = \"tf.Neg\"(%z) : () -> tensor<i32>"), "`%z` is not defined", 3),
        (function("%y = \"tf.Neg\"(%x) : () -> tensor<i64>"), "declared type", 3),
        (
            function("%y = \"tf.Const\"() {value = dense<256> : tensor<i8>} : () -> tensor<i8>"),
            "of type i8",
            3,
        ),
        (
            function(
                "%y = \"tf.Const\"() {value = dense<0> : tensor<5000xi8>} : () -> tensor<*xi8>",
            ),
            "at most 4096",
            3,
        ),
        (
            function(
                "%y = \"tf.Pack\"(%x) : () -> tensor<1xi32>\n\"tf.AssignVariableOp\"(%v, %y) {validate_shape = false} : () -> ()",
            ),
            "cannot change its shape",
            4,
        ),
        (
            function("\"tf.NoOp\"() {_parallel_execution_ids = \"group0:branch0\"} : () -> ()"),
            "_parallel_execution_ids",
            3,
        ),
        (function(&call("f")), "calls itself", 3),
        (function("%y = \"tf.ToBool\"(%v) : () -> tensor<i1>"), "expected a tensor", 3),
        (function(&nested), "nest at most", 3),
        (
            function(&call("g")) + &function(&call("g")).replace("@f", "private @g"),
            "calls itself",
            7,
        ),
    ] {
        let (status, said) = compile(&source, "--derive-edges -o f.o");
        assert!(
            status == 1 && said.contains(part) && said.contains(&format!("<stdin>:{line}:")),
            "{part}: {said:.2000}"
        );
    }
}

#[test]
fn text_as_people_save_it_gives_the_same_object() {
    for path in data("graphs", ".saved-model.mlir") {
        let clean = std::fs::read_to_string(path).unwrap();
        let options = Options::new().elementwise(true);
        let saved = [
            b"\xef\xbb\xbf// caf\xe9\r\n",
            clean.replace('\n', "\r\n").replace("  ", "\t").trim_end().as_bytes(),
        ]
        .concat();
        let object = |text: &[u8]| {
            loongasm::elf::write(&loongasm::codegen::compile(
                mlir::parse(text, &options)?.module(),
                Default::default(),
            )?)
        };
        assert_eq!(object(&saved).unwrap(), object(clean.as_bytes()).unwrap());
    }
}

#[test]
#[ignore = "needs the oracles"]
fn external_ops_and_named_variables_link_with_c() {
    let folder = Folder::new();
    folder.write(
        "f.mlir",
        r#"!r = type tensor<!tf.resource<tensor<i64>>>
           func @"odd \"name\""(%x: tensor<2xf32> {tf._user_specified_name = "int"}, %n: tensor<ui8>) -> tensor<i1> {
             %v = "tf.VarHandleOp"() {container = "", shared_name = "layer/total"} : () -> !r
             %y:2 = "tf.Measure"(%x, %n) : (tensor<2xf32>, tensor<ui8>) -> (tensor<i64>, tensor<i1>)
             "tf.AssignAddVariableOp"(%v, %y#0) : (!r, tensor<i64>) -> ()
             return %y#1 : tensor<i1>
           }"#,
    );
    folder.compile("f.mlir --extern tf.Measure --header f.h -o f.o");
    folder.write(
        "main.c",
        r#"#include "f.h"
           int64_t layer_2Ftotal = 100;
           int32_t tf_Measure(const float x[2], uint8_t n, int64_t *sum, bool *is_odd) {
               return *sum = x[0] + x[1] + n, *is_odd = n & 1, n ? 0 : 9;
           }
           int main(void) {
               bool is_odd = false;
               return odd_20_22name_22((float[]){1, 2}, 201, &is_odd) || !is_odd || odd_20_22name_22((float[]){1, 2}, 0, &is_odd) != 9 || layer_2Ftotal != 304;
           }"#,
    );
    folder.clang(&["-c", "main.c", "-o", "clang.o"]);
    for main in ["clang.o", "main.c"] {
        folder.sh(&format!("{GCC} -Wall -Werror {main} f.o -o main"));
        folder.qemu("la464", &["./main"]);
    }
}

#[test]
fn the_header_and_the_output_are_two_files() {
    let source = "func.func @f() { return }";
    assert_eq!(compile(source, "-o f.o --header f.h"), (0, String::new()));
    let (status, complaint) = compile(source, "-o f.o --header ./f.o");
    assert!(status == 2 && complaint.contains("the same file"), "{complaint}");
}
