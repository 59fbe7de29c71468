//! Reads a whole file into functions and variables.

use alloc::rc::Rc;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::cursor::Cursor;
use super::data::{Variables, single};
use super::errors::{Errors, Origin};
use super::expression::{expression, term};
use super::flags::Flags;
use super::lex::Line;
use super::names::{NameId, Names, Scope};
use super::operand::{Arg, Base};
use super::parse::{self, Mnemonic, Operands};
use super::preprocess::{Comment, Preprocessor};
use crate::error::{Result, error};
use crate::isa::go::As;
use crate::module::Binding;

pub(super) struct Statement {
    pub(super) mnemonic: Mnemonic,
    pub(super) operands: Operands,
    pub(super) origin: Origin,
}

pub(super) struct Label {
    pub(super) name: NameId,
    /// The index of the statement that follows it.
    pub(super) index: usize,
    /// The serial number of its line.
    pub(super) serial: usize,
}

pub(super) struct Function {
    /// `None` if its TEXT is at fault: the body is still read, for its own errors.
    pub(super) name: Option<NameId>,
    pub(super) flags: Flags,
    /// The bytes of its local variables, as its TEXT gives them.
    pub(super) locals: i64,
    /// Never empty, since the first is the TEXT.
    pub(super) statements: Vec<Statement>,
    pub(super) labels: Vec<Label>,
    /// For each label, the index of the statement that follows it.
    pub(super) label_indices: HashMap<NameId, usize>,
}

#[derive(Default)]
pub(super) struct Program {
    pub(super) names: Names,
    pub(super) functions: Vec<Function>,
    pub(super) variables: Variables,
    pub(super) comments: Vec<Comment>,
    /// The names that have a TEXT or a GLOBL, and the floating-point constants.
    pub(super) defined: HashSet<NameId>,
}

impl Statement {
    /// A statement without operands.
    fn bare(mnemonic: Mnemonic, origin: &Origin) -> Self {
        Self { mnemonic, operands: Operands::default(), origin: origin.clone() }
    }
}

impl Program {
    pub(super) fn read(mut preprocessor: Preprocessor<'_>, errors: &mut Errors) -> Self {
        let mut program = Self::default();
        while !errors.is_full()
            && let Some(line) = preprocessor.next_line()
        {
            match line {
                Ok(line) => program.line(&line, errors),
                Err(error) => errors.push(preprocessor.serial(), error),
            }
        }
        Self { comments: preprocessor.comments.unwrap_or_default(), ..program }
    }

    pub(super) fn binding(&self, name: NameId, flags: Flags) -> Binding {
        if self.names.is_local(name) {
            Binding::Local
        } else if flags.has(Flags::DUPOK) {
            Binding::Weak
        } else {
            Binding::Global
        }
    }

    fn line(&mut self, line: &Rc<Line>, errors: &mut Errors) {
        let mut cursor = Cursor::new(&line.text);
        while cursor.peek().is_some() && !errors.is_full() {
            if cursor.eat(";") {
                continue;
            }
            let start = cursor.token_start();
            // The end is found first, so that reading can go on from there after an error.
            let mut ahead = cursor;
            let is_label = !ahead.word().is_empty() && ahead.eat(":");
            if !is_label {
                ahead.skip_statement();
            }
            let origin = Origin { line: line.clone(), span: ahead.span_since(start) };
            let outcome = if is_label {
                self.label(&mut cursor, line.serial)
            } else {
                self.statement(&mut cursor, &origin)
            };
            if let Err(error) = outcome {
                errors.report(&origin, error);
            }
            cursor = ahead;
        }
    }

    fn current_function(&mut self) -> Result<&mut Function> {
        self.functions.last_mut().ok_or_else(|| {
            error!(Syntax, "this is outside any function")
                .with_help("start one with `TEXT ·name(SB), NOSPLIT, $0`")
        })
    }

    fn label(&mut self, cursor: &mut Cursor<'_>, serial: usize) -> Result<()> {
        let spelling = cursor.name("a label")?;
        let name = self.names.intern(spelling.into(), Scope::Label);
        let function = self.current_function()?;
        let index = function.statements.len();
        if function.label_indices.insert(name, index).is_some() {
            return Err(error!(Label, "the label `{spelling}` is defined twice"));
        }
        function.labels.push(Label { name, index, serial });
        Ok(())
    }

    fn statement(&mut self, cursor: &mut Cursor<'_>, origin: &Origin) -> Result<()> {
        let outcome = match parse::mnemonic(cursor) {
            Ok(Mnemonic::Text) => return self.text(cursor, origin),
            Ok(Mnemonic::Global) => return self.global(cursor, origin),
            Ok(Mnemonic::Data) => {
                self.variables.data(cursor, &mut self.names, origin)?;
                return cursor.expect_end_of_statement();
            }
            Ok(mnemonic) => self.instruction(cursor, mnemonic, origin),
            Err(error) => Err(error),
        };
        // A faulty statement keeps its place, so that an `n(PC)` across it gives no further error.
        if outcome.is_err()
            && let Some(function) = self.functions.last_mut()
        {
            function.statements.push(Statement::bare(Mnemonic::Nothing, origin));
        }
        outcome
    }

    fn instruction(
        &mut self,
        cursor: &mut Cursor<'_>,
        mnemonic: Mnemonic,
        origin: &Origin,
    ) -> Result<()> {
        let mut operands = parse::operands(cursor, &mut self.names, mnemonic)?;
        if let Mnemonic::Machine(go @ (As::AMOVF | As::AMOVD)) = mnemonic
            && let [source, _] = &mut operands.args[..]
            && let Arg::Float(value) = *source
            && value.to_bits() != 0
        {
            *source = self.float_constant(go, value, origin)?;
        }
        let statement = Statement { mnemonic, operands, origin: origin.clone() };
        self.current_function()?.statements.push(statement);
        Ok(())
    }

    /// No instruction holds a float, so the operand becomes a constant in memory.
    fn float_constant(&mut self, go: As, value: f64, origin: &Origin) -> Result<Arg> {
        let (bits, size) = match go {
            As::AMOVF => (single(value)?.into(), 4),
            _ => (value.to_bits(), 8),
        };
        let name = self.variables.literal(bits, size, &mut self.names, origin);
        self.defined.insert(name);
        // A tiny value may round to zero in single precision, and zero comes from R0.
        Ok(if bits == 0 { Arg::Float(0.0) } else { Arg::Memory(Base::Symbol(name), 0) })
    }

    /// `name(SB), flags, $`, with which TEXT and GLOBL start. The flags may be left out.
    fn definition(&mut self, cursor: &mut Cursor<'_>) -> Result<(NameId, Flags)> {
        let start = cursor.token_start();
        let (Base::Symbol(name), 0) = parse::symbolic(cursor, &mut self.names)? else {
            return Err(error!(Syntax, "expected `name(SB)`").at(cursor.span_since(start)));
        };
        if !self.defined.insert(name) {
            let error = error!(Symbol, "`{}` is defined twice", self.names.name(name));
            return Err(error.at(cursor.span_since(start)));
        }
        cursor.expect(",")?;
        if cursor.eat("$") {
            return Ok((name, Flags::default()));
        }
        let flags = Flags(expression(cursor)?);
        cursor.expect(",")?;
        cursor.expect("$")?;
        Ok((name, flags))
    }

    /// Reads what follows TEXT. It starts a function even if it is at fault.
    fn text(&mut self, cursor: &mut Cursor<'_>, origin: &Origin) -> Result<()> {
        let mut function = Function {
            name: None,
            flags: Flags::NOSPLIT,
            locals: 0,
            statements: alloc::vec![Statement::bare(Mnemonic::Text, origin)],
            labels: Vec::new(),
            label_indices: HashMap::new(),
        };
        let outcome = self.header(cursor, &mut function);
        self.functions.push(function);
        outcome
    }

    /// `name(SB), flags, $locals-arguments`. It changes `function` only if all of that is valid.
    fn header(&mut self, cursor: &mut Cursor<'_>, function: &mut Function) -> Result<()> {
        let (name, flags) = self.definition(cursor)?;
        let locals = term(cursor)?;
        // The size of the arguments matters only to Go's run time.
        if cursor.eat("-") {
            term(cursor)?;
        }
        cursor.expect_end_of_statement()?;
        function.name = Some(name);
        function.flags = flags;
        function.locals = locals;
        Ok(())
    }

    fn global(&mut self, cursor: &mut Cursor<'_>, origin: &Origin) -> Result<()> {
        let (name, flags) = self.definition(cursor)?;
        let size = expression(cursor)?;
        let size = u64::try_from(size).map_err(|_| error!(Operand, "the size is negative"))?;
        self.variables.declare(name, flags, size, origin);
        cursor.expect_end_of_statement()
    }
}
