//! The differences that a user already knows of.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use hashbrown::{HashMap, HashSet};

use super::cause::{BaselineLine, Entry};
use super::failure::Rule;
use super::lines::{self, VERSION, Word};
use super::report::Report;
use crate::error::{Result, error};
use crate::isa::{Field, Opcode};

/// Known differences, which are counted but are no findings. `docs/verify.md` has the format.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    limits: HashMap<Key, Limit>,
    /// The lines that excuse something, as they are written.
    lines: Vec<String>,
    /// What the encoder must go on supporting.
    supported: HashSet<Opcode>,
}

type Key = (Rule, Opcode, Fields);

#[derive(Clone, Copy, Debug)]
struct Limit {
    /// How many of the fixed vectors may fail.
    count: usize,
    /// The index of the line that sets it.
    line: usize,
}

/// The bits of the fields at fault, or `None` for any.
type Fields = Option<u32>;

/// How many mnemonics a written line has.
const PER_LINE: usize = 6;

impl Baseline {
    /// Reads a baseline file.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        let mut baseline = Self::default();
        lines::read(text.as_ref(), |words| match words {
            [Word { text: "has", .. }, mnemonics] => {
                baseline.supported.extend(mnemonics.opcodes()?);
                Ok(())
            }
            [rule, fields, mnemonics] => baseline.add(rule, fields, mnemonics, usize::MAX),
            [rule, fields, mnemonics, limit] => {
                let limit = limit.text.parse().map_err(|_| {
                    error!(Syntax, "expected a count of vectors").at(limit.span.clone())
                })?;
                baseline.add(rule, fields, mnemonics, limit)
            }
            _ => Err(error!(
                Syntax,
                "expected a rule, its fields or `-`, mnemonics and perhaps a count"
            )
            .with_help("a reason goes after `#`")),
        })?;
        Ok(baseline)
    }

    fn add(
        &mut self,
        rule: &Word<'_>,
        fields: &Word<'_>,
        mnemonics: &Word<'_>,
        limit: usize,
    ) -> Result<()> {
        let limit = Limit { count: limit, line: self.lines.len() };
        self.lines.push([rule.text, fields.text, mnemonics.text].join(" "));
        let rule = rule_named(rule.text)?;
        let keys = mnemonics.opcodes()?.into_iter();
        let keys: Vec<_> = keys
            .filter_map(|opcode| Some((rule, opcode, fields_named(opcode, fields.text)?)))
            .collect();
        if keys.is_empty() {
            return Err(error!(Operand, "`{}` has no `{}`", mnemonics.text, fields.text)
                .with_help("`loongasm info` shows the names of the fields")
                .at(fields.span.clone()));
        }
        self.limits.extend(keys.into_iter().map(|key| (key, limit)));
        Ok(())
    }

    /// The text of a baseline file that has what the encoder supports, and each of its differences with
    /// the message for a reason.
    pub fn text_of(report: &Report) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            writeln!(f, "version {VERSION}")?;
            for finding in report.findings.iter().chain(&report.known) {
                writeln!(f, "\n# {}", finding.message().replace(['\n', '\r'], " "))?;
                let lines = Vec::from_iter(
                    finding.occurrences.iter().filter_map(|occurrence| occurrence.line),
                );
                if lines.is_empty() {
                    writeln!(f, "# The line for another difference counts this one too.")?;
                }
                let alike = lines.chunk_by(|a, b| (names(a), a.fixed) == (names(b), b.fixed));
                for lines in alike.flat_map(|lines| lines.chunks(PER_LINE)) {
                    let mnemonics = Vec::from_iter(lines.iter().map(|line| line.opcode.mnemonic()));
                    let rule = lines[0].rule.name();
                    let fields = names(&lines[0]);
                    writeln!(f, "{rule} {fields} {} {}", mnemonics.join(","), lines[0].fixed)?;
                }
            }
            writeln!(f, "\n# What the encoder supports.")?;
            report.supported.chunks(PER_LINE).try_for_each(|opcodes| {
                writeln!(
                    f,
                    "has {}",
                    Vec::from_iter(opcodes.iter().map(|opcode| opcode.mnemonic())).join(",")
                )
            })
        })
    }

    /// The limits that apply to an entry: the one for its very fields, and the one for `*`.
    fn limits_of(&self, Entry { line, .. }: &Entry) -> impl Iterator<Item = &Limit> {
        let bits = line.fields().fold(0, |bits, field| bits | field.mask());
        let keys = [Some(bits), None].map(|fields| (line.rule, line.opcode, fields));
        keys.into_iter().filter_map(|key| self.limits.get(&key))
    }

    /// Whether the baseline excuses the entry.
    pub(super) fn has(&self, entry: &Entry) -> bool {
        self.limits_of(entry).any(|limit| entry.line.fixed <= limit.count)
    }

    pub(super) fn requires(&self, opcode: Opcode) -> bool {
        self.supported.contains(&opcode)
    }

    /// The lines whose instructions were all tested, and that none of `entries` is about.
    pub(super) fn stale(&self, tested: &[Opcode], entries: &[Entry]) -> Vec<String> {
        let tested = HashSet::<_>::from_iter(tested);
        let untested =
            self.limits.iter().filter(|(key, _)| !tested.contains(&key.1)).map(|(_, limit)| limit);
        let used = entries.iter().flat_map(|entry| self.limits_of(entry));
        let kept = HashSet::<_>::from_iter(untested.chain(used).map(|limit| limit.line));
        (0..self.lines.len())
            .filter(|line| !kept.contains(line))
            .map(|line| self.lines[line].clone())
            .collect()
    }
}

fn rule_named(name: &str) -> Result<Rule> {
    Rule::ALL.into_iter().find(|rule| rule.name() == name).ok_or_else(|| {
        error!(Syntax, "there is no rule `{name}`")
            .with_help(alloc::format!("the rules are {}", Rule::ALL.map(Rule::name).join(", ")))
    })
}

/// The fields in a list of names, or `None` if the opcode lacks one of them.
fn fields_named(opcode: Opcode, names: &str) -> Option<Fields> {
    let add = |bits: u32, name: &str| {
        let field = opcode.fields().iter().find(|field| field.name().eq_ignore_ascii_case(name))?;
        Some(bits | field.mask())
    };
    match names {
        "*" => Some(None),
        "-" => Some(Some(0)),
        names => names.split(',').try_fold(0, add).map(Some),
    }
}

/// The fields at fault, as a baseline file lists them.
fn names(line: &BaselineLine) -> String {
    let names: Vec<&str> = line.fields().map(Field::name).collect();
    if names.is_empty() { "-".into() } else { names.join(",") }
}
