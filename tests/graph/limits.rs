//! Small files that expand to much, and handles of another graph.

use loongasm::ErrorKind;
use loongasm::frontend::mlir::{self, Options};
use loongasm::ir::{Graph, Module, Signature};
use loongasm::module::Binding;

/// A function that applies `op` to a tensor of the largest size, `count` times over.
fn chain(name: &str, op: &str, count: usize) -> String {
    let ty = "tensor<4096xi32>";
    let step = |n| format!("%v{} = \"tf.{op}\"(%v{n}, %v0) : ({ty}, {ty}) -> {ty}\n", n + 1);
    let steps = String::from_iter((0..count).map(step));
    format!("func.func @{name}(%v0: {ty}) -> {ty} {{\n{steps}return %v{count} : {ty}\n}}\n")
}

fn refusal(text: &str) -> Option<ErrorKind> {
    mlir::parse(text, &Options::default()).err().map(|error| error.kind())
}

#[test]
fn what_a_module_expands_to_is_limited() {
    assert_eq!(refusal(&chain("f", "AddV2", 30)), None);
    assert_eq!(refusal(&chain("f", "FloorDiv", 60)), Some(ErrorKind::Limit));
    let many = String::from_iter((0..10).map(|n| chain(&format!("f{n}"), "AddV2", 30)));
    assert_eq!(refusal(&many), Some(ErrorKind::Limit));
}

#[test]
fn an_effect_of_another_graph_is_refused() {
    let foreign = Graph::new(Signature::new()).join();
    let mut graph = Graph::new(Signature::new());
    graph.join();
    let own = graph.join();
    graph.must_precede(foreign, own);
    graph.ret(&[]);
    let mut module = Module::new();
    let global = module.global("f");
    let error = module.define_graph(global, Binding::Global, graph).unwrap_err();
    assert!(error.message().contains("another graph"), "{error}");
}

#[test]
fn a_slice_of_an_empty_tensor_does_not_list_its_other_axes() {
    let text = r#"func.func @f(%t: tensor<1048576x1048576x0xi32>, %i: tensor<2xi32>) -> tensor<0xi32> {
      %one = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
      %r = "tf.StridedSlice"(%t, %i, %i, %one) {shrink_axis_mask = 3 : i64}
        : (tensor<1048576x1048576x0xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<0xi32>
      return %r : tensor<0xi32>
    }"#;
    assert_eq!(refusal(text), None);
}
