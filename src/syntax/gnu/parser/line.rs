//! `.file` and `.loc`.

use alloc::string::String;
use alloc::vec::Vec;

use super::Parser;
use super::expression::integer;
use crate::error::{Result, error};
use crate::syntax::gnu::builder::lines::{File, Row};
use crate::syntax::gnu::builder::symbols::Definition;

/// Numbers that are skipped still take an entry in the table.
const MAX_FILE_NUMBER: i64 = 1 << 20;

impl Parser<'_> {
    /// `"name"`, or `number ["folder"] "name" [md5 digest] [source "text"]`
    pub(super) fn file(&mut self) -> Result<()> {
        if self.cursor.peek() == b'"' {
            let name = self.path()?;
            let name = self.arena.alloc_str(&String::from_utf8_lossy(&name));
            self.builder.symbols.file.get_or_insert(name);
            return Ok(());
        }
        let place = self.cursor.place();
        let number = self.bounded("a file's number", 0..=MAX_FILE_NUMBER)? as u32;
        let mut file = File { name: self.path()?, ..File::default() };
        if self.cursor.peek() == b'"' {
            file.folder = file.name;
            file.name = self.path()?;
        }
        if self.cursor.eat_word("md5") {
            let before = self.cursor;
            let digest = integer(self.cursor.word_text());
            file.md5 =
                Some(digest.ok_or_else(|| before.expected("a digest of 128 bits"))?.to_be_bytes());
        }
        if self.cursor.eat_word("source") {
            file.source = Some(self.path()?);
        }
        if file.name.is_empty() {
            file.name = b"<stdin>".into();
        }
        self.builder.lines.declare_file(number, file, place)
    }

    fn path(&mut self) -> Result<Vec<u8>> {
        let path = self.cursor.string()?;
        if path.contains(&0) {
            return Err(error!(Syntax, "this string cannot hold a NUL"));
        }
        Ok(path)
    }

    /// `file line [column] [options]`
    pub(super) fn loc(&mut self) -> Result<()> {
        self.builder.lines.place_pending_row(&self.builder.fragments);
        let file = self.loc_number()?;
        let line = self.loc_number()?;
        if !self.builder.lines.has_file(file) {
            return Err(error!(Symbol, "no `.file {file}` comes before this"));
        }
        let column = if self.cursor.peek().is_ascii_digit() { self.loc_number()? } else { 0 };
        let mut row =
            self.builder.lines.new_row(self.builder.fragments.position(), file, line, column);
        let mut has_view = false;
        while !self.cursor.is_at_end_of_statement() {
            let place = self.cursor.place();
            match self.cursor.word().text {
                b"view" => {
                    self.view(&mut row)?;
                    has_view = true;
                }
                b"is_stmt" => row.is_statement = self.loc_flag()?,
                b"discriminator" => row.discriminator = self.loc_number()?,
                b"isa" => row.isa = self.loc_number()?,
                b"basic_block" => row.is_basic_block = true,
                b"prologue_end" => row.is_prologue_end = true,
                b"epilogue_begin" => row.is_epilogue_begin = true,
                _ => {
                    let option = self.cursor.back_at(place);
                    return Err(option.expected("an option of `.loc`, such as `is_stmt` or `view`"));
                }
            }
        }
        self.builder.lines.add_row(row, has_view);
        Ok(())
    }

    /// One of the numbers of a `.loc`. Only blanks part them, so a word is all there is to each.
    #[inline(always)]
    fn loc_number(&mut self) -> Result<u32> {
        let place = self.cursor.place();
        let number = match self.cursor.short_number() {
            Some(number) => u32::try_from(number).ok(),
            None => integer(self.cursor.word_text()).and_then(|number| number.try_into().ok()),
        };
        number.ok_or_else(|| self.cursor.back_at(place).expected("a number"))
    }

    fn loc_flag(&mut self) -> Result<bool> {
        let place = self.cursor.place();
        match self.loc_number()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(self.cursor.back_at(place).expected("0 or 1")),
        }
    }

    /// `0`, `-0`, or a symbol that is to stand for the view of `row`, the next row of the table.
    fn view(&mut self, row: &mut Row) -> Result<()> {
        row.resets_view = self.cursor.eat(b'-');
        if self.cursor.eat_word("0") {
            return Ok(());
        }
        if row.resets_view {
            return Err(self.cursor.expected("0"));
        }
        let sym = self.symbol()?;
        self.builder.symbols.define(sym, Definition::View(self.builder.lines.rows.len() as u32))
    }
}
