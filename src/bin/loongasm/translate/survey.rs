//! The atomic instructions of an x86-64 file, counted by form.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use loongasm::check::Severity;
use loongasm::isa::Cpu;
use loongasm::x86::{self, Site};

use crate::files;
use crate::findings::count;
use crate::report::{Failure, Report, Source};

pub fn run(path: &Path, cpu: Cpu, report: &mut Report) -> Result<(), Failure> {
    let (name, contents) = files::read(path)?;
    let sites =
        x86::sites(&contents).map_err(|error| report.error(Source::new(&name, b""), &error))?;
    let refused = Vec::from_iter(sites.iter().filter_map(|site| Some((site, site.obstacle(cpu)?))));
    if !refused.is_empty() {
        report.count(Severity::Warning);
    }
    let mut out = BufWriter::new(io::stdout().lock());
    print_forms(&mut out, &sites)?;
    for (site, obstacle) in &refused {
        let instruction = site.instruction();
        writeln!(
            out,
            "warning: {} at {:#x}: `{instruction}`: {obstacle}",
            site.place(),
            instruction.rip()
        )?;
    }
    writeln!(
        out,
        "{}, of which the CPU cannot run {} atomically",
        count(sites.len(), "atomic site"),
        refused.len()
    )?;
    Ok(out.flush()?)
}

fn print_forms(out: &mut impl Write, sites: &[Site]) -> io::Result<()> {
    let mut counts = BTreeMap::<String, usize>::new();
    for site in sites {
        *counts.entry(site.instruction().form().to_string()).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.iter().try_for_each(|(form, count)| writeln!(out, "{count:>7}  {form}"))
}
