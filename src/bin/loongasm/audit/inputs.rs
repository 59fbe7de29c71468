//! The files that the paths on the command line stand for.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const MAGIC_NUMBERS: [&[u8]; 3] = [b"\x7fELF", b"!<arch>\n", b"!<thin>\n"];

pub struct Inputs {
    /// Each file once. What cannot be read is here too, so that reading it gives the error.
    pub paths: Vec<PathBuf>,
    /// How many entries of folders are links, or are neither ELF files nor archives.
    pub skipped: usize,
}

impl Inputs {
    pub fn find(named: &[PathBuf]) -> Self {
        let mut inputs = Self { paths: Vec::new(), skipped: 0 };
        for path in named {
            match path.is_dir() && path.as_os_str() != "-" {
                true => inputs.add_folder(path),
                false => inputs.paths.push(path.clone()),
            }
        }
        let mut seen = HashSet::new();
        inputs.paths.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or(path.clone())));
        inputs
    }

    fn add_folder(&mut self, folder: &Path) {
        for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && may_have_code(entry.path()) => {
                    self.paths.push(entry.into_path());
                }
                Ok(_) => self.skipped += 1,
                Err(error) => self.paths.push(error.path().unwrap_or(folder).into()),
            }
        }
    }
}

fn may_have_code(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(8).read_to_end(&mut start));
    read.is_err() || MAGIC_NUMBERS.iter().any(|magic| start.starts_with(magic))
}
