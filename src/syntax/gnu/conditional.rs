//! `.if` and its kin. A branch that is not taken is skipped at once.

use alloc::vec::Vec;

use super::assembler::Assembler;
use super::cursor::Place;
use super::directive::lower_case;
use super::layout::at;
use crate::error::{Error, Result, error};

/// A conditional whose taken branch is being read.
pub(super) struct Conditional {
    place: Place,
    is_in_else: bool,
}

impl Conditional {
    pub(super) fn unclosed(&self) -> Error {
        error!(Syntax, "this conditional has no `.endif`")
            .at(self.place as usize..self.place as usize + 3)
    }
}

/// What may follow `.if` in a directive's name.
const KINDS: [&str; 16] = [
    "", "ne", "eq", "lt", "le", "gt", "ge", "def", "ndef", "notdef", "b", "nb", "c", "nc", "eqs",
    "nes",
];

/// The directives that end a branch.
#[derive(PartialEq)]
enum Boundary {
    ElseIf,
    Else,
    EndIf,
}

impl<'a> Assembler<'a> {
    /// `kind` is what follows `.if` in the directive's name. `None` if there is no such directive.
    pub(super) fn conditional(&mut self, kind: &str, place: Place) -> Option<Result<()>> {
        let condition = match kind {
            "" | "ne" => self.absolute().map(|number| number != 0),
            "eq" => self.absolute().map(|number| number == 0),
            "lt" => self.absolute().map(|number| number < 0),
            "le" => self.absolute().map(|number| number <= 0),
            "gt" => self.absolute().map(|number| number > 0),
            "ge" => self.absolute().map(|number| number >= 0),
            "def" | "ndef" | "notdef" => self.name().map(|name| {
                self.symbols.find_mut(name).is_some_and(|symbol| symbol.is_defined())
                    == (kind == "def")
            }),
            "b" | "nb" => Ok(self.cursor.skip_statement().is_empty() == (kind == "b")),
            "c" | "nc" => self.are_texts_equal().map(|are_equal| are_equal == (kind == "c")),
            "eqs" | "nes" => self.are_strings_equal().map(|are_equal| are_equal == (kind == "eqs")),
            _ => return None,
        };
        Some(self.choose_branch(condition, Conditional { place, is_in_else: false }))
    }

    fn choose_branch(
        &mut self,
        mut condition: Result<bool>,
        mut conditional: Conditional,
    ) -> Result<()> {
        loop {
            match condition.and_then(|holds| self.at_end_of_condition().map(|()| holds)) {
                Ok(true) => break,
                Ok(false) => {}
                // Neither branch is read, since either might be the wrong one.
                Err(error) => {
                    self.report(
                        error.at(conditional.place as usize..conditional.place as usize + 3),
                    );
                    return self.skip_other_branches(conditional);
                }
            }
            condition = match self.skip_branch(&mut conditional)? {
                Boundary::EndIf => return Ok(()),
                Boundary::ElseIf => self.absolute().map(|number| number != 0),
                Boundary::Else => break,
            };
        }
        self.conditionals.push(conditional);
        Ok(())
    }

    fn at_end_of_condition(&self) -> Result<()> {
        if self.cursor.is_at_end_of_statement() {
            Ok(())
        } else {
            Err(self.cursor.expected("the end of the condition"))
        }
    }

    /// `.else`, or else `.elseif`, at the end of the branch that was taken.
    pub(super) fn else_branch(&mut self, is_else: bool) -> Result<()> {
        let Some(mut conditional) = self.conditionals.pop() else {
            return Err(error!(Syntax, "no `.if` comes before this"));
        };
        self.pass_else(&mut conditional.is_in_else, is_else);
        self.skip_other_branches(conditional)
    }

    /// Checks the `.else`, or else the `.elseif`, whose name has just been read.
    fn pass_else(&mut self, is_in_else: &mut bool, is_else: bool) {
        if *is_in_else {
            let error = error!(Syntax, "this conditional has had its `.else`");
            self.report(at(error, self.cursor.place()));
        } else if is_else && !self.cursor.is_at_end_of_statement() {
            self.report(self.cursor.expected("the end of the statement"));
            self.cursor.skip_statement();
        }
        *is_in_else |= is_else;
    }

    pub(super) fn end_conditional(&mut self) -> Result<()> {
        self.conditionals
            .pop()
            .map(drop)
            .ok_or_else(|| error!(Syntax, "no `.if` comes before this"))
    }

    fn skip_other_branches(&mut self, mut conditional: Conditional) -> Result<()> {
        while self.skip_branch(&mut conditional)? != Boundary::EndIf {}
        Ok(())
    }

    /// Goes to just after the name of the directive that ends the current branch.
    fn skip_branch(&mut self, conditional: &mut Conditional) -> Result<Boundary> {
        // For each conditional that is open inside the branch, whether it has had its `.else`.
        let mut inner: Vec<bool> = Vec::new();
        loop {
            self.cursor.skip_statement();
            self.cursor.next_statement();
            if self.cursor.is_at_end() {
                return Err(conditional.unclosed());
            }
            // As in GNU as and LLVM, a directive after a label is not seen here.
            let mut buffer = [0; 32];
            let name = lower_case(self.cursor.word(), &mut buffer);
            let is_else = name == ".else";
            match (name, inner.last_mut()) {
                (".else" | ".elseif", Some(is_in_else)) => self.pass_else(is_in_else, is_else),
                (".else" | ".elseif", None) => {
                    self.pass_else(&mut conditional.is_in_else, is_else);
                    return Ok(if is_else { Boundary::Else } else { Boundary::ElseIf });
                }
                (".endif", Some(_)) => _ = inner.pop(),
                (".endif", None) => return Ok(Boundary::EndIf),
                _ if name.strip_prefix(".if").is_some_and(|kind| KINDS.contains(&kind)) => {
                    inner.push(false)
                }
                _ => {}
            }
        }
    }

    fn are_texts_equal(&mut self) -> Result<bool> {
        let start = self.cursor.place();
        while self.cursor.peek() != b',' && !self.cursor.is_at_end_of_statement() {
            self.cursor.skip_token();
        }
        let first = self.without_comments(self.cursor.text_since(start));
        self.cursor.expect(b',').map(|()| first == self.rest_of_statement())
    }

    fn are_strings_equal(&mut self) -> Result<bool> {
        let first = self.cursor.string()?;
        self.cursor.expect(b',')?;
        Ok(first == self.cursor.string()?)
    }
}
