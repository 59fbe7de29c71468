//! A list of known findings, so that CI fails only on new ones. `docs/audit.md` has the format.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::names;
use super::package::Site;

const VERSION: u64 = 1;
const FIELDS: [&str; 5] = ["file", "rule", "severity", "symbol", "mnemonic"];

/// A value for each of [`FIELDS`]. It has no address, and no number of a version.
type Key = [String; 5];

/// How many findings of each kind are known.
#[derive(Default)]
pub struct Baseline(BTreeMap<Key, u64>);

fn key(site: &Site<'_>) -> Key {
    let name = site.file_name();
    let inside = name.strip_prefix(&site.package.name).unwrap_or_default();
    let finding = site.finding;
    [
        without_versions(&format!("{}{inside}", without_release(&site.package.relative))),
        finding.rule().into(),
        finding.severity().to_string(),
        finding.symbol().map(names::lasting).unwrap_or_default(),
        finding.inst().map(|inst| inst.opcode().mnemonic().into()).unwrap_or_default(),
    ]
}

/// `libc6_2.41-3_loong64.deb` is `libc6.deb`, and `glibc-2.41-3.fc42.loongarch64.rpm` is `glibc.rpm`.
fn without_release(path: &str) -> String {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let before_last = |dashes: usize| name.rsplitn(dashes + 1, '-').nth(dashes);
    let short = match name.rsplit_once('.') {
        Some((_, "deb" | "udeb")) => name.split_once('_').map(|(stem, _)| format!("{stem}.deb")),
        Some((_, "rpm")) => before_last(2).map(|stem| format!("{stem}.rpm")),
        _ if name.contains(".pkg.tar") => before_last(3).map(|stem| format!("{stem}.pkg.tar")),
        _ => None,
    };
    format!("{folder}{}", short.as_deref().unwrap_or(name))
}

/// Puts `*` for each run of numbers with dots between: `libz.so.1.3.1` is `libz.so.*`.
fn without_versions(path: &str) -> String {
    let mut text = String::new();
    let mut rest = path;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, from) = rest.split_at(start);
        let run = from
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .next()
            .unwrap_or(from)
            .trim_end_matches('.');
        text += before;
        text += if run.contains('.') || before.ends_with(".so.") { "*" } else { run };
        rest = &from[run.len()..];
    }
    text + rest
}

impl Baseline {
    pub fn of(sites: &[Site<'_>]) -> Self {
        let mut counts = BTreeMap::new();
        for site in sites {
            *counts.entry(key(site)).or_default() += 1;
        }
        Self(counts)
    }

    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let whole: Value = serde_json::from_slice(crate::files::without_mark(text))
            .map_err(|error| format!("it is not JSON in UTF-8: {error}"))?;
        match whole["version"].as_u64() {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!(
                    "it has version {other}, and this release reads version {VERSION}"
                ));
            }
            None => return Err("it has no `version`".into()),
        }
        let mut counts = BTreeMap::<Key, u64>::new();
        for (entry, number) in
            whole["findings"].as_array().ok_or("it has no list of `findings`")?.iter().zip(1..)
        {
            let missing = |field| format!("finding {number} has no `{field}`");
            let mut key = Key::default();
            for (part, field) in key.iter_mut().zip(FIELDS) {
                *part = entry[field].as_str().ok_or_else(|| missing(field))?.into();
            }
            let known = counts.entry(key).or_default();
            *known = known.saturating_add(entry["count"].as_u64().ok_or_else(|| missing("count"))?);
        }
        Ok(Self(counts))
    }

    /// It has a line for each kind of finding, so that a change makes a short diff.
    pub fn to_text(&self) -> String {
        let line = |(key, count): (&Key, &u64)| {
            let fields =
                FIELDS.iter().zip(key).map(|(field, part)| (field.to_string(), json!(part)));
            format!(
                "\n  {}",
                Value::Object(fields.chain([("count".into(), json!(count))]).collect())
            )
        };
        format!(
            "{{\"version\": {VERSION}, \"findings\": [{}\n]}}\n",
            Vec::from_iter(self.0.iter().map(line)).join(",")
        )
    }

    /// Drops the known findings, and returns how many of those that it lists are gone. If a kind has more than are
    /// known, all stay, since nothing tells which is new.
    pub fn excuse(&self, sites: &mut Vec<Site<'_>>) -> u64 {
        let found = Self::of(sites).0;
        sites.retain(|site| {
            let key = key(site);
            self.0.get(&key).is_none_or(|&known| found[&key] > known)
        });
        let gone = self
            .0
            .iter()
            .map(|(key, known)| known.saturating_sub(found.get(key).copied().unwrap_or(0)));
        gone.fold(0, u64::saturating_add)
    }
}
