//! Findings as SARIF 2.1.0.

use std::collections::BTreeMap;

use loongasm::check::Finding;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::findings::object;

/// What a path cannot have as it is in a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// `findings` has each with its file. `failures` says what was not judged, and makes the run unsuccessful.
pub fn log<'a>(
    findings: impl Iterator<Item = (String, &'a Finding)>,
    failures: &[String],
) -> Value {
    let mut repairs = BTreeMap::new();
    let mut results = Vec::new();
    for (file, finding) in findings {
        repairs.insert(finding.rule(), finding.repair());
        results.push(result(&file, finding));
    }
    let rule = |(id, repair)| json!({ "id": id, "help": { "text": repair } });
    let notification = |text| json!({ "level": "error", "message": { "text": text } });
    json!({
        "version": "2.1.0",
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "runs": [{
            "tool": { "driver": {
                "name": "loongasm",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(repairs.into_iter().map(rule)),
            } },
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": Vec::from_iter(failures.iter().map(notification)),
            }],
            "results": results,
        }],
    })
}

fn result(file: &str, finding: &Finding) -> Value {
    let physical = object([
        ("artifactLocation", json!({ "uri": utf8_percent_encode(file, ESCAPED).to_string() })),
        ("address", finding.address().map(|address| json!({ "absoluteAddress": address })).into()),
    ]);
    let logical = finding.symbol().map(|name| json!([{ "name": name, "kind": "function" }]));
    let source = |(path, line)| {
        let artifact = json!({ "uri": utf8_percent_encode(path, ESCAPED).to_string() });
        json!({ "physicalLocation": { "artifactLocation": artifact, "region": { "startLine": line } } })
    };
    let properties = object([
        ("instruction", finding.inst().map(|inst| inst.to_string()).into()),
        ("counterExample", finding.counter_example().into()),
    ]);
    json!({
        "ruleId": finding.rule(),
        "level": finding.severity().to_string(),
        "message": { "text": finding.message() },
        "locations": [object([("physicalLocation", physical), ("logicalLocations", logical.into())])],
        "relatedLocations": Vec::from_iter(finding.source_line().map(source)),
        "properties": properties,
    })
}
