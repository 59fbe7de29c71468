//! The differences that a user already knows of.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use hashbrown::HashSet;

use super::lines::{self, VERSION};
use super::{Finding, judge::Rule};
use crate::error::{Result, error};
use crate::isa::Opcode;

/// Known differences, which are counted but are no findings. `docs/verify.md` has the format.
#[derive(Clone, Debug, Default)]
pub struct Baseline(HashSet<(Rule, Opcode, String)>);

impl Baseline {
    /// Reads a baseline file.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        let mut baseline = Self::default();
        lines::read(text.as_ref(), |words| {
            let [rule, fields, mnemonics] = words else {
                return Err(error!(Syntax, "expected a rule, its fields or `-`, and mnemonics")
                    .with_help("a reason goes after `#`"));
            };
            let rule =
                Rule::ALL.into_iter().find(|known| known.name() == rule.text).ok_or_else(|| {
                    let names: Vec<&str> = Rule::ALL.into_iter().map(Rule::name).collect();
                    error!(Syntax, "there is no rule `{}`", rule.text)
                        .with_help(alloc::format!("the rules are {}", names.join(", ")))
                })?;
            for opcode in mnemonics.opcodes()? {
                baseline.0.insert((rule, opcode, fields.text.into()));
            }
            Ok(())
        })?;
        Ok(baseline)
    }

    /// The text of a baseline file that has these findings, with their messages for reasons.
    pub fn text_of<'a>(
        findings: impl IntoIterator<Item = &'a Finding> + Clone,
    ) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            writeln!(f, "version {VERSION}")?;
            for finding in findings.clone() {
                writeln!(f, "\n# {}", finding.message().replace(['\n', '\r'], " "))?;
                for same in
                    finding.sites.chunk_by(|a, b| a.1 == b.1).flat_map(|same| same.chunks(6))
                {
                    let mnemonics: Vec<&str> =
                        same.iter().map(|(opcode, _)| opcode.mnemonic()).collect();
                    writeln!(f, "{} {} {}", finding.rule(), same[0].1, mnemonics.join(","))?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn has(&self, rule: Rule, opcode: Opcode, fields: &str) -> bool {
        [fields, "*"].into_iter().any(|fields| self.0.contains(&(rule, opcode, fields.into())))
    }
}
