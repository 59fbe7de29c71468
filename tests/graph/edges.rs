//! Derived edges against those of TensorFlow's passes, by their closures.

use std::collections::{BTreeMap, BTreeSet};

use loongasm::frontend::mlir::{self, Options};
use serde_json::Value;

use crate::read;

pub type Edges = BTreeSet<(String, String)>;

fn closure(mut edges: Edges) -> Edges {
    let nodes = BTreeSet::from_iter(edges.iter().map(|(from, _)| from.clone()));
    for middle in nodes {
        let into = edges.iter().filter(|(_, to)| *to == middle);
        let out = edges.iter().filter(|(from, _)| *from == middle);
        let through = Vec::from_iter(
            into.flat_map(|(from, _)| out.clone().map(move |(_, to)| (from.clone(), to.clone()))),
        );
        edges.extend(through);
    }
    edges
}

/// The names of the effects in a drawing, and its closure on those. A repeated name gets `#1`.
pub fn drawn(text: &str, options: &Options) -> (BTreeSet<String>, Edges) {
    let dot = mlir::parse(text, options).unwrap().module().dot().to_string();
    let labelled = dot.lines().filter_map(|line| line.trim().split_once(" [label = \""));
    let mut nodes =
        Vec::from_iter(labelled.map(|(id, rest)| (id, rest.split('"').next().unwrap())));
    nodes.sort_by_key(|(id, _)| id[3..].parse::<u32>().unwrap());
    let names = BTreeMap::from_iter(nodes.iter().enumerate().map(|(index, &(id, name))| {
        let repeats = nodes[..index].iter().filter(|(_, other)| *other == name).count();
        (id.to_owned(), if repeats == 0 { name.to_owned() } else { format!("{name}#{repeats}") })
    }));
    let edges = dot.lines().filter_map(|line| line.trim().strip_suffix(';')?.split_once(" -> "));
    let edges = closure(edges.map(|(from, to)| (from.into(), to.into())).collect());
    let named = edges
        .iter()
        .filter_map(|(from, to)| Some((names.get(from)?.clone(), names.get(to)?.clone())));
    let named = named.collect();
    (names.into_values().collect(), named)
}

#[test]
fn derived_edges_are_tensorflow_s() {
    let files = [
        ("01_read_write_unknown", "update"),
        ("02_handles_and_aliases", "update"),
        ("03_parallel_execute", "breakup"),
        ("04_parallel_ids", "update"),
        ("05_control_trigger", "prune"),
        ("06_multi_op_island", "breakup"),
        ("07_replicate", "breakup"),
        ("08_cluster_and_op_effects", "update"),
    ];
    let externals = ["tf.OpA", "tf.OpB", "tf.OpC", "tf.OpD", "tf.OpHandle"];
    let options = externals.into_iter().fold(Options::new().derive_edges(true), Options::external);
    for (file, pass) in files {
        let json: Value =
            serde_json::from_str(&read(&format!("graph-edges/{file}.edges.json"))).unwrap();
        for (function, theirs) in json[pass]["functions"].as_object().unwrap() {
            let text = |value: &Value| value.as_str().unwrap().to_owned();
            let direct =
                ["control", "data"].into_iter().flat_map(|kind| theirs[kind].as_array().unwrap());
            let mut direct = Edges::from_iter(direct.map(|edge| (text(&edge[0]), text(&edge[1]))));
            if function == "interleaved" {
                // TensorFlow loses these, against its own documentation.
                direct.extend(
                    [("b0_1", "b0_2"), ("b1_1", "b1_2")].map(|(from, to)| (from.into(), to.into())),
                );
            }
            let is_effect = |name: &String| {
                !["fetch", "trigger", "c0", "c1"].contains(&&**name)
                    && !name.starts_with("h_")
                    && !name.starts_with("tf.NoOp")
            };
            let effects = BTreeSet::from_iter(
                theirs["ops"].as_array().unwrap().iter().map(text).filter(is_effect),
            );
            let edges = Edges::from_iter(
                closure(direct).into_iter().filter(|(from, to)| is_effect(from) && is_effect(to)),
            );
            let source = read(&format!("graph-edges/{file}.mlir"));
            let options = options.clone().entry(function);
            assert_eq!(drawn(&source, &options), (effects, edges), "{file} @{function}");
            crate::object(&source, &options, Default::default()).unwrap();
        }
    }
}

#[test]
fn a_plain_block_keeps_the_order_of_its_text() {
    let (effects, edges) =
        drawn(&read("graph-edges/02_handles_and_aliases.mlir"), &Options::new().entry("main"));
    assert_eq!((effects.len(), edges.len()), (6, 15));
}

#[test]
fn a_path_through_a_constant_is_an_edge() {
    let count =
        |name: &str| drawn(&read(&format!("graphs/{name}.executor.mlir")), &Options::new()).1.len();
    assert_eq!([count("publish_flag"), count("publish_unordered")], [1, 0]);
}
