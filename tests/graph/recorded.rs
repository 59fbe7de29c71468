//! Exported programs, in each of their forms, against the runs that TensorFlow recorded.

use std::fmt::Write;

use serde_json::Value;

use crate::common::{Folder, GCC, LOONGASM};
use crate::data;
use crate::support::{GENERIC, LA664};

fn c_type(dtype: &Value) -> String {
    match dtype.as_str().unwrap() {
        "i1" => "bool".into(),
        "f32" => "float".into(),
        "f64" => "double".into(),
        name => format!("{}_t", name.replace('i', "int")),
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn bits(tensor: &Value) -> String {
    Vec::from_iter(list(&tensor["bits"]).iter().map(|bits| bits.as_str().unwrap())).join(", ")
}

/// An array that is also seen as bits.
fn array(name: &str, declared: &Value, initial: &str) -> String {
    let ty = c_type(&declared["dtype"]);
    let len = list(&declared["shape"]).iter().map(|size| size.as_u64().unwrap()).product::<u64>();
    let bits = declared["dtype"]
        .as_str()
        .unwrap()
        .trim_start_matches(['u', 'i', 'f'])
        .parse::<u32>()
        .unwrap()
        .max(8);
    format!(
        "union {{ uint{bits}_t bits[{len}]; {ty} values[{len}]; }} {name} = {{{{{initial}}}}};\n"
    )
}

/// C that makes one recorded run.
fn run(function: &str, program: &Value, case: &Value) -> String {
    let mut before = String::new();
    let mut arguments = Vec::new();
    let mut after = String::new();
    let mut expect = |name: &str, tensor: &Value| {
        writeln!(after, "EXPECT(\"{function}\", {name}, {});", bits(tensor)).unwrap()
    };
    for (argument, n) in list(&program["args"]).iter().zip(0..) {
        let name = argument["name"].as_str().unwrap();
        let is_input = argument["kind"] == "input";
        let own = format!("a{n}");
        before +=
            &array(&own, argument, &bits(&case[if is_input { "inputs" } else { "initial" }][name]));
        arguments.push(format!(
            "{own}.values{}",
            if is_input && list(&argument["shape"]).is_empty() { "[0]" } else { "" }
        ));
        (!is_input).then(|| expect(&own, &case["final"][name]));
    }
    for (result, n) in list(&program["results"]).iter().zip(0..) {
        before += &array(&format!("r{n}"), result, "0");
        arguments.push(format!("r{n}.values"));
        list(&case["results"]).get(n).inspect(|tensor| expect(&format!("r{n}"), tensor));
    }
    let status = [("InvalidArgument", 3), ("OutOfRange", 11)]
        .iter()
        .find(|(name, _)| case["error"] == *name)
        .map_or(0, |(_, status)| *status);
    format!(
        "{{\n{before}if ({function}({}) != {status}) puts(\"{function}: status\");\n{after}runs++;\n}}\n",
        arguments.join(", ")
    )
}

/// A NaN stands for any other.
const PRELUDE: &str = r#"
#include <stdio.h>
#define EXPECT(function, array, ...) do { \
    __typeof__(array) wanted = {{__VA_ARGS__}}; \
    for (unsigned n = 0; n < sizeof array.bits / sizeof *array.bits; n++) \
        if (array.bits[n] != wanted.bits[n] && (array.values[n] == array.values[n] || wanted.values[n] == wanted.values[n])) \
            printf("%s: %s[%u] is %#lx\n", function, #array, n, (unsigned long)array.bits[n]); \
} while (0)
"#;

#[test]
#[ignore = "needs the oracles"]
fn every_form_gives_tensorflow_s_results() {
    let settings =
        [(GENERIC, ""), (LA664, "--no-erratum-workaround --derive-edges --boundary relaxed")];
    for ((cpu, qemu), flags) in settings {
        let folder = Folder::new();
        let mut includes = String::new();
        let mut body = String::new();
        let mut objects = String::new();
        for json in data("graphs", ".json") {
            let program: Value = serde_json::from_slice(&std::fs::read(&json).unwrap()).unwrap();
            let resources = list(&program["args"])
                .iter()
                .enumerate()
                .filter(|(_, argument)| argument["kind"] == "resource");
            let resources = String::from_iter(resources.map(|(n, argument)| {
                let sizes = String::from_iter(
                    list(&argument["shape"]).iter().map(|size| format!("{size}x")),
                );
                format!(" --resource {n}={sizes}{}", argument["dtype"].as_str().unwrap())
            }));
            let name = program["name"].as_str().unwrap();
            let dense = if name == "ema_and_sgd" { "--elementwise" } else { "" };
            for form in ["mlir", "executor.mlir", "saved-model.mlir", "regions.mlir"] {
                let path = json.with_extension(form);
                let function = format!("{name}_{}", &form[..1]);
                if path.exists() {
                    let resources = if form.starts_with(['s', 'r']) { "" } else { &resources };
                    std::fs::copy(path, folder.path("in.mlir")).unwrap();
                    let options = format!(
                        "{cpu} {flags} {dense}{resources} --entry {function} --header {function}.h -o {function}.o"
                    );
                    folder.run(
                        &[
                            vec![LOONGASM, "compile", "in.mlir"],
                            options.split_whitespace().collect(),
                        ]
                        .concat(),
                    );
                    includes += &format!("#include \"{function}.h\"\n");
                    objects += &format!(" {function}.o");
                    body.extend(
                        list(&program["cases"]).iter().map(|case| run(&function, &program, case)),
                    );
                }
            }
        }
        folder.write("main.c", format!("{includes}{PRELUDE}int main(void) {{ int runs = 0;\n{body}printf(\"%d runs\\n\", runs); }}"));
        folder.sh(&format!("{GCC} -Wall -Werror main.c {objects} -o main"));
        assert_eq!(folder.qemu(qemu, &["./main"]), "192 runs\n");
    }
}
