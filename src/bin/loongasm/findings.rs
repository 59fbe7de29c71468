//! What the subcommands that report findings share: their options, their JSON and their progress bar.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use loongasm::check::{Finding, Options};
use serde_json::{Map, Value, json};

use crate::options::Target;

#[derive(Args)]
pub struct Judging<const TAKES_LA32: bool = false> {
    #[command(flatten)]
    pub target: Target<TAKES_LA32>,

    /// Do not warn of the plain AM* forms, with which an LA664 can lose updates
    #[arg(long)]
    no_erratum_workaround: bool,

    /// Drop the findings of a rule
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule)]
    allow: Vec<String>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: FindingsFormat,
}

fn rule(name: &str) -> Result<String, loongasm::Error> {
    Options::new().allow(name).map(|_| name.into())
}

impl<const TAKES_LA32: bool> Judging<TAKES_LA32> {
    pub fn options(&self) -> Options {
        let options = Options::new()
            .features(self.target.changes())
            .erratum_workaround(!self.no_erratum_workaround);
        let allow = |options: Options, rule: &String| options.allow(rule).expect("each has parsed");
        let options = self.allow.iter().fold(options, allow);
        self.target.cpu.map_or(options, |cpu| options.cpu(cpu))
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One object, for programs
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum FindingsFormat {
    /// For people
    #[default]
    Text,
    /// One object, for programs
    Json,
    /// SARIF 2.1, for services that scan code
    Sarif,
}

/// An object without the keys that do not apply.
pub fn object<const N: usize>(pairs: [(&str, Value); N]) -> Value {
    let present = pairs.into_iter().filter(|(_, value)| !value.is_null());
    present.map(|(key, value)| (key.into(), value)).collect::<Map<_, _>>().into()
}

pub fn to_json(file: &str, finding: &Finding) -> Value {
    object([
        ("rule", finding.rule().into()),
        ("severity", finding.severity().to_string().into()),
        ("message", finding.message().into()),
        ("file", file.into()),
        ("symbol", finding.symbol().into()),
        ("address", finding.address().into()),
        ("section", finding.section().into()),
        ("file_offset", finding.file_offset().into()),
        (
            "is_code",
            finding
                .section()
                .map(|_| if finding.is_surely_code() { "certain" } else { "likely" })
                .into(),
        ),
        (
            "source",
            finding.source_line().map(|(file, line)| json!({ "file": file, "line": line })).into(),
        ),
        ("mnemonic", finding.inst().map(|inst| inst.opcode().mnemonic()).into()),
        ("counter_example", finding.counter_example().into()),
        ("repair", finding.repair().into()),
    ])
}

pub fn print_json(report: &Value) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    writeln!(out, "{report:#}")?;
    out.flush()
}

/// A bar on standard error, if that is a terminal. It clears itself when dropped.
pub fn progress(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
    ProgressBar::new(steps as u64).with_style(style.expect("the template is valid"))
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The name with its control characters escaped. A name from a file must not drive the terminal, nor
/// pass for a line of the report.
pub fn printable(name: &str) -> String {
    let mut text = String::new();
    for c in name.chars() {
        if c.is_control() { text.extend(c.escape_default()) } else { text.push(c) }
    }
    text
}
