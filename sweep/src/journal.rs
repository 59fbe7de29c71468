//! The file of finished chunks, from which a sweep resumes.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::chunk::Chunk;

const FOREIGN: &str = "it is not from this build and this LLVM: name another file";

pub struct Journal {
    file: File,
    pub chunks: BTreeMap<u32, Chunk>,
}

impl Journal {
    /// `header` says what is being compared. The results of another comparison are not taken over.
    pub fn open(path: &Path, header: &str) -> Result<Self, Box<dyn Error>> {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let mut text = String::new();
        file.try_lock().map_err(|_| "another sweep is using it")?;
        file.read_to_string(&mut text)?;
        // A sweep that was killed may have left half a line, even of the header.
        let whole = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
        if whole.lines().next().map_or(!header.starts_with(&text), |first| first != header) {
            return Err(FOREIGN.into());
        }
        let chunks = chunks(whole, header)?;
        file.set_len(whole.len() as u64)?;
        if whole.is_empty() {
            file.write_all(format!("{header}\n").as_bytes())?;
        }
        Ok(Self { file, chunks })
    }

    pub fn add(&mut self, chunk: Chunk) -> io::Result<()> {
        self.file.write_all(format!("{chunk}\n").as_bytes())?;
        self.chunks.insert(chunk.number, chunk);
        Ok(())
    }
}

/// The journals of several shards may have been joined, so the header and chunks can recur.
fn chunks(text: &str, header: &str) -> Result<BTreeMap<u32, Chunk>, String> {
    let mut chunks = BTreeMap::<u32, Chunk>::new();
    for (line, number) in text.lines().zip(1..).filter(|&(line, _)| line != header) {
        let chunk: Chunk = line.parse().map_err(|()| format!("line {number}: {FOREIGN}"))?;
        let counts = |chunk: &Chunk| (chunk.instructions, chunk.rule_breakers, chunk.differences);
        if chunks.get(&chunk.number).is_some_and(|earlier| counts(earlier) != counts(&chunk)) {
            return Err(format!("line {number} contradicts an earlier line"));
        }
        chunks.insert(chunk.number, chunk);
    }
    Ok(chunks)
}

#[cfg(test)]
mod tests {
    use super::chunks;

    #[test]
    fn joined_journals_must_be_of_one_comparison() {
        let part = |header: &str, number: u32, differences: u32| {
            format!("{header}\n{number}\t9\t0\t{differences}\t5\t\n")
        };
        let joined = |second: String| chunks(&(part("LLVM 22.1.1", 0, 3) + &second), "LLVM 22.1.1");
        assert_eq!(joined(part("LLVM 22.1.1", 1, 0)).unwrap().len(), 2);
        assert!(joined(part("LLVM 22.1.10", 1, 0)).is_err());
        assert!(joined(part("LLVM 22.1.1", 0, 0)).is_err());
    }
}
