//! The files that the paths on the command line stand for.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use loongasm::check;
use walkdir::WalkDir;

/// How much of a file `check::may_hold_code` looks at.
pub const START: u64 = 128 << 10;

pub struct Inputs {
    /// Each file once. What cannot be read is here too, so that reading it gives the error.
    pub paths: Vec<Input>,
    /// How many entries of folders are links, or hold no code.
    pub skipped: usize,
}

pub struct Input {
    pub path: PathBuf,
    /// The path from the folder that was named, or else the file's own name. It does not change if the folder moves.
    pub relative: String,
}

impl Input {
    fn new(path: &Path, folder: Option<&Path>) -> Self {
        let relative = folder.or(path.parent()).and_then(|folder| path.strip_prefix(folder).ok());
        Self { path: path.into(), relative: relative.unwrap_or(path).display().to_string() }
    }
}

impl Inputs {
    pub fn find(named: &[PathBuf]) -> Self {
        let mut inputs = Self { paths: Vec::new(), skipped: 0 };
        for path in named {
            if path.is_dir() && path.as_os_str() != "-" {
                inputs.add_folder(path);
            } else {
                inputs.paths.push(Input::new(path, None));
            }
        }
        let mut seen = HashSet::new();
        inputs.paths.retain(|Input { path, .. }| {
            seen.insert(fs::canonicalize(path).unwrap_or(path.clone()))
        });
        inputs
    }

    fn add_folder(&mut self, folder: &Path) {
        for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && may_have_code(entry.path()) => {
                    self.paths.push(Input::new(entry.path(), Some(folder)));
                }
                Ok(_) => self.skipped += 1,
                Err(error) => {
                    self.paths.push(Input::new(error.path().unwrap_or(folder), Some(folder)))
                }
            }
        }
    }
}

fn may_have_code(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(START).read_to_end(&mut start));
    read.is_err() || check::may_hold_code(&path.to_string_lossy(), &start)
}
