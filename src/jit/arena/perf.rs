//! The map in which `perf report` finds the names of generated functions.

use alloc::format;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::process;

use crate::error::{Result, error};

#[derive(Debug)]
pub(super) struct PerfMap(File);

impl PerfMap {
    /// Other arenas and other JITs in the process append to the same file.
    pub(super) fn open() -> Result<Self> {
        // perf looks here, whatever TMPDIR says.
        let path = format!("/tmp/perf-{}.map", process::id());
        let file = OpenOptions::new().append(true).create(true).open(&path);
        file.map(Self).map_err(|cause| error!(Tool, "cannot write {path}: {cause}"))
    }

    pub(super) fn add(&self, name: &str, address: u64, size: u64) -> Result<()> {
        let name = name.replace(char::is_control, " ");
        // One write keeps the line whole.
        (&self.0)
            .write_all(format!("{address:x} {size:x} {name}\n").as_bytes())
            .map_err(|cause| error!(Tool, "cannot write perf's map: {cause}"))
    }
}
