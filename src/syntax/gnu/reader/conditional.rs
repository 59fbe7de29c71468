//! `.if` and its kin. A branch that is not taken is skipped at once.

use alloc::vec::Vec;

use super::Reader;
use super::control::{Control, Test};
use crate::error::{Error, Result, error};
use crate::syntax::gnu::diagnostics::{Place, at, span};

/// A conditional whose taken branch is being read.
pub(super) struct Conditional {
    place: Place,
    has_had_else: bool,
}

impl Conditional {
    fn blame(&self, error: Error) -> Error {
        error.at(span(self.place, ".if".len()))
    }

    pub(super) fn unclosed(&self) -> Error {
        self.blame(error!(Syntax, "this conditional has no `.endif`"))
    }
}

impl Reader<'_> {
    /// Starts the conditional at `place`, whose first branch is taken if `test` comes out as `wanted`.
    pub(super) fn conditional(&mut self, test: Test, wanted: bool, place: Place) -> Result<()> {
        let mut conditional = Conditional { place, has_had_else: false };
        let mut is_taken = self.test(test).map(|outcome| outcome == wanted);
        loop {
            match is_taken {
                Ok(true) => break,
                Ok(false) => {}
                // Neither branch is read, since either might be the wrong one.
                Err(error) => {
                    self.report(conditional.blame(error));
                    return self.skip_other_branches(conditional);
                }
            }
            is_taken = match self.skip_branch(&mut conditional)? {
                Control::ElseIf => self.test(Test::IsZero).map(|is_zero| !is_zero),
                Control::Else => break,
                _ => return Ok(()),
            };
        }
        self.conditionals.push(conditional);
        Ok(())
    }

    /// Reads a condition, which must be all the rest of the statement.
    fn test(&mut self, test: Test) -> Result<bool> {
        let outcome = match test {
            Test::IsZero => self.parser.absolute()? == 0,
            Test::IsNegative => self.parser.absolute()? < 0,
            Test::IsPositive => self.parser.absolute()? > 0,
            Test::IsDefined => {
                let name = self.parser.name()?;
                let symbols = &self.parser.builder.symbols;
                symbols.find(name.text).is_some_and(|sym| symbols[sym].is_defined())
            }
            Test::IsBlank => self.parser.cursor.skip_statement().is_empty(),
            Test::TextsAreEqual => self.are_texts_equal()?,
            Test::StringsAreEqual => {
                let first = self.parser.cursor.string()?;
                self.parser.cursor.expect(b',')?;
                first == self.parser.cursor.string()?
            }
        };
        self.parser.cursor.expect_end("condition")?;
        Ok(outcome)
    }

    fn are_texts_equal(&mut self) -> Result<bool> {
        let cursor = &mut self.parser.cursor;
        let start = cursor.place();
        while cursor.peek() != b',' && !cursor.is_at_end_of_statement() {
            cursor.skip_token();
        }
        let first = self.bare_text_since(start);
        self.parser.cursor.expect(b',')?;
        Ok(first == self.rest_of_statement())
    }

    /// `.else` or `.elseif`, at the end of the branch that was taken.
    pub(super) fn end_taken_branch(&mut self, boundary: Control) -> Result<()> {
        let mut conditional = self.conditionals.pop().ok_or_else(no_conditional)?;
        self.pass_else(boundary, &mut conditional.has_had_else);
        self.skip_other_branches(conditional)
    }

    pub(super) fn end_conditional(&mut self) -> Result<()> {
        self.conditionals.pop().ok_or_else(no_conditional)?;
        Ok(())
    }

    /// Checks the `.else` or `.elseif` whose name has just been read.
    fn pass_else(&mut self, boundary: Control, has_had_else: &mut bool) {
        let is_else = boundary == Control::Else;
        if *has_had_else {
            let error = error!(Syntax, "this conditional has had its `.else`");
            self.report(at(error, self.parser.cursor.place()));
        } else if is_else && let Err(error) = self.parser.cursor.expect_end("statement") {
            self.report(error);
            self.parser.cursor.skip_statement();
        }
        *has_had_else |= is_else;
    }

    fn skip_other_branches(&mut self, mut conditional: Conditional) -> Result<()> {
        while self.skip_branch(&mut conditional)? != Control::EndIf {}
        Ok(())
    }

    /// Goes to just after the name of the `.elseif`, `.else` or `.endif` that ends the current branch, and
    /// returns which it is.
    fn skip_branch(&mut self, conditional: &mut Conditional) -> Result<Control> {
        // For each conditional that is open inside the branch, whether it has had its `.else`.
        let mut inner: Vec<bool> = Vec::new();
        loop {
            let cursor = &mut self.parser.cursor;
            cursor.skip_statement();
            cursor.next_statement();
            if cursor.is_at_end() {
                return Err(conditional.unclosed());
            }
            // As in GNU as and LLVM, a directive after a label is not seen here.
            let Some(control) = Control::named(cursor.word_text()) else { continue };
            match (control, inner.last_mut()) {
                (Control::If(_) | Control::Unless(_), _) => inner.push(false),
                (Control::Else | Control::ElseIf, Some(has_had_else)) => {
                    self.pass_else(control, has_had_else);
                }
                (Control::Else | Control::ElseIf, None) => {
                    self.pass_else(control, &mut conditional.has_had_else);
                    return Ok(control);
                }
                (Control::EndIf, Some(_)) => _ = inner.pop(),
                (Control::EndIf, None) => return Ok(control),
                _ => {}
            }
        }
    }
}

fn no_conditional() -> Error {
    error!(Syntax, "no `.if` comes before this")
}
