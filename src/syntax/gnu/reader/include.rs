//! `.include` and `.incbin`.

use alloc::string::String;
use alloc::vec::Vec;

use super::Reader;
use crate::error::Result;
use crate::syntax::Syntax;
use crate::text;

impl Reader<'_> {
    pub(super) fn include(&mut self) -> Result<()> {
        /// What opening a file counts as, in bytes of text.
        const OPENING: u64 = 2048;
        let (path, contents) = self.included_file()?;
        text::check(&contents)?;
        self.charge(OPENING + contents.len() as u64)?;
        let arena = self.parser.arena;
        self.read_file(arena.alloc_str(&path), arena.alloc_slice_copy(&contents))
    }

    pub(super) fn include_bytes(&mut self) -> Result<()> {
        let (_, contents) = self.included_file()?;
        self.parser.included_bytes(&contents)
    }

    /// Reads the name of a file, and returns that file's path and contents.
    fn included_file(&mut self) -> Result<(String, Vec<u8>)> {
        let place = self.parser.cursor.place();
        let name = self.parser.text()?;
        let file = self.options.read_included(name, self.sources.file_of(place), Syntax::Gnu);
        file.map_err(|error| error.at(self.parser.cursor.since(place)))
    }
}
