//! Final states, against those that herd7 finds with `tests/data/model/rules.cat`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::common::repo;
use crate::{digits, models, parse};

#[test]
fn the_catalogue_and_random_tests_have_herds_states() {
    let mut recorded_files = BTreeSet::new();
    let mut telling = [0; 3];
    for line in fs::read_to_string(repo("tests/data/model/herd.jsonl")).unwrap().lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        let text = match record["file"].as_str() {
            Some(file) => {
                recorded_files.insert(file.to_string());
                fs::read_to_string(repo("litmus").join(file)).unwrap()
            }
            None => record["text"].as_str().unwrap().into(),
        };
        let test = parse(&text);
        for (setting, model) in models().into_iter().enumerate() {
            let ours = Vec::from_iter(digits(&test.run(model).unwrap())).join(" ");
            assert_eq!(ours, record["states"][setting], "{model:?}\n{text}");
            telling[setting] += usize::from(record["states"][setting] != record["states"][0]);
        }
    }
    assert!(telling[1] > 5 && telling[2] > 5, "each switch must make a difference: {telling:?}");

    let names =
        repo("litmus").read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    assert_eq!(
        names.filter(|name| name.ends_with(".litmus")).collect::<BTreeSet<_>>(),
        recorded_files
    );
}

/// herd7 cannot run these. Each states one assumption of `docs/model.md`.
#[test]
fn each_condition_on_mixed_sizes_and_reservations_holds() {
    let files: Vec<_> =
        repo("litmus/extended").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    assert!(files.len() > 15);
    for file in files {
        let test = parse(&fs::read_to_string(&file).unwrap());
        let [generic, _, not_atomic] = models();
        for model in [generic, not_atomic] {
            let report = test.run(model).unwrap();
            assert!(report.holds() && report.executions() > 0, "{model:?}\n{report}");
        }
    }
}
