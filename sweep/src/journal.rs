//! The file of finished chunks, from which a sweep resumes.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::chunk::Chunk;

pub struct Journal {
    file: File,
    pub chunks: BTreeMap<u32, Chunk>,
}

impl Journal {
    /// `header` says what is being compared. The results of another comparison are not taken over.
    pub fn open(path: &Path, header: &str) -> Result<Self, Box<dyn Error>> {
        let (mut file, mut text) =
            (File::options().read(true).append(true).create(true).open(path)?, String::new());
        file.try_lock().map_err(|_| "another sweep is using it")?;
        file.read_to_string(&mut text)?;
        if text.is_empty() {
            text = format!("{header}\n");
            file.write_all(text.as_bytes())?;
        }
        let lines = text
            .strip_prefix(header)
            .ok_or("it is not from this build and this LLVM: name another file")?;
        // A sweep that was killed may have left half a line.
        let whole = &lines[..lines.rfind('\n').map_or(0, |end| end + 1)];
        file.set_len((header.len() + whole.len()) as u64)?;
        let chunks = whole.lines().filter_map(|line| line.parse::<Chunk>().ok());
        Ok(Self { file, chunks: chunks.map(|chunk| (chunk.number, chunk)).collect() })
    }

    pub fn add(&mut self, chunk: Chunk) -> io::Result<()> {
        self.file.write_all(format!("{chunk}\n").as_bytes())?;
        self.chunks.insert(chunk.number, chunk);
        Ok(())
    }
}
