//! `loongasm audit`, and `check::audit` behind it.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod containers;
mod damaged;
mod fix;
mod guards;
mod oracle;
mod packages;
mod reach;
mod report;
mod rules;
mod values;
mod wide;

use loongasm::check::{Finding, Options, audit};
use loongasm::syntax::{self, Syntax};

/// `amadd_db.d $a0, $a1, $a0`, which assemblers refuse.
const OVERLAP: &str = ".word 0x386a9484";

fn assemble(text: &str) -> Vec<u8> {
    let file = Syntax::Gnu.assemble("test.s", text.as_bytes(), &syntax::Options::new());
    file.unwrap_or_else(|errors| panic!("{text}: {errors:?}")).object().to_vec()
}

fn function(body: &str) -> String {
    format!(".globl f\n.type f, @function\nf: {body}\n.size f, .-f\n")
}

fn findings(file: &[u8], options: Options) -> Vec<Finding> {
    let [object] = &audit(file, options)[..] else { panic!("expected one object") };
    object.findings().unwrap().to_vec()
}

/// The findings as `error torn-read, warning erratum`.
fn verdict(file: &[u8], options: Options) -> String {
    let brief = |finding: &Finding| format!("{} {}", finding.severity(), finding.rule());
    Vec::from_iter(findings(file, options).iter().map(brief)).join(", ")
}

#[track_caller]
fn expect_with(options: Options, expected: &str, body: &str) {
    assert_eq!(verdict(&assemble(&function(body)), options), expected, "{body}");
}

#[track_caller]
fn expect(expected: &str, body: &str) {
    expect_with(Options::new(), expected, body);
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = b"!<arch>\n".to_vec();
    for (name, contents) in members {
        archive.extend(format!("{:48}{:<10}`\n", format!("{name}/"), contents.len()).bytes());
        archive.extend(*contents);
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    archive
}
