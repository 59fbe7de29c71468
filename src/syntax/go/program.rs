//! Reads a whole file into functions and variables.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::data::{Variables, single};
use super::lex::Line;
use super::names::{NameId, Names, Scope};
use super::operand::{Arg, Base};
use super::parse::{self, Mnemonic, Operands};
use super::preprocess::{Comment, Preprocessor};
use super::scan::Scanner;
use crate::error::{Error, ErrorKind, Result, error};
use crate::isa::go::As;
use crate::module::Binding;
use crate::text::limits::MAX_ERRORS;

/// Where a statement is.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) line: Rc<Line>,
    pub(super) span: Range<usize>,
}

/// The flags of `textflag.h`.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags(i64);

pub(super) struct Statement {
    pub(super) mnemonic: Mnemonic,
    pub(super) operands: Operands,
    pub(super) origin: Origin,
}

pub(super) struct Label {
    pub(super) name: NameId,
    /// The index of the statement that follows it.
    pub(super) index: usize,
    pub(super) serial: usize,
}

pub(super) struct Function {
    /// `None` if its TEXT is at fault: the body is still read, for its own errors.
    pub(super) name: Option<NameId>,
    pub(super) flags: Flags,
    pub(super) locals: i64,
    /// The first is the TEXT.
    pub(super) statements: Vec<Statement>,
    pub(super) labels: Vec<Label>,
    pub(super) label_indices: HashMap<NameId, usize>,
}

/// Errors, each with the serial number of its line.
#[derive(Default)]
pub(super) struct Errors {
    list: Vec<(usize, Error)>,
    has_hit_limit: bool,
}

#[derive(Default)]
pub(super) struct Program {
    pub(super) names: Names,
    pub(super) functions: Vec<Function>,
    pub(super) variables: Variables,
    pub(super) comments: Vec<Comment>,
    pub(super) defined: HashSet<NameId>,
}

impl Flags {
    pub(super) const DUPOK: Self = Self(2);
    pub(super) const NOSPLIT: Self = Self(4);
    pub(super) const RODATA: Self = Self(8);
    pub(super) const TLSBSS: Self = Self(256);
    pub(super) const NOFRAME: Self = Self(512);

    pub(super) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

impl Errors {
    fn push(&mut self, serial: usize, error: Error) {
        if !self.is_full() {
            self.has_hit_limit = error.kind() == ErrorKind::Limit;
            self.list.push((serial, error));
        }
    }

    pub(super) fn report(&mut self, origin: &Origin, error: Error) {
        self.push(origin.line.serial, origin.line.blame(error, origin.span.clone()));
    }

    /// Whether to give up.
    pub(super) fn is_full(&self) -> bool {
        self.has_hit_limit || self.list.len() >= MAX_ERRORS
    }

    /// Fails with the errors in the order of the source, if there are any.
    pub(super) fn check(mut self) -> Result<(), Vec<Error>> {
        self.list.sort_by_key(|&(serial, _)| serial);
        let errors: Vec<Error> = self.list.into_iter().map(|(_, error)| error).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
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
        match flags.has(Flags::DUPOK) {
            _ if self.names.is_local(name) => Binding::Local,
            true => Binding::Weak,
            false => Binding::Global,
        }
    }

    fn line(&mut self, line: &Rc<Line>, errors: &mut Errors) {
        let mut scanner = Scanner::new(&line.text);
        while scanner.peek().is_some() && !errors.is_full() {
            if scanner.eat(";") {
                continue;
            }
            let start = scanner.place();
            let mut ahead = scanner;
            let is_label = !ahead.word().is_empty() && ahead.eat(":");
            if !is_label {
                ahead.skip_statement();
            }
            let origin = Origin { line: line.clone(), span: ahead.since(start) };
            let outcome = if is_label {
                self.label(&mut scanner, line.serial)
            } else {
                self.statement(&mut scanner, &origin)
            };
            outcome.unwrap_or_else(|error| errors.report(&origin, error));
            scanner = ahead;
        }
    }

    fn function(&mut self) -> Result<&mut Function> {
        self.functions.last_mut().ok_or_else(|| {
            error!(Syntax, "this is outside any function")
                .with_help("start one with `TEXT ·name(SB), NOSPLIT, $0`")
        })
    }

    fn label(&mut self, scanner: &mut Scanner<'_>, serial: usize) -> Result<()> {
        let spelling = scanner.name("a label")?;
        let name = self.names.intern(spelling.into(), Scope::Label);
        let function = self.function()?;
        let index = function.statements.len();
        if function.label_indices.insert(name, index).is_some() {
            return Err(error!(Label, "the label `{spelling}` is defined twice"));
        }
        function.labels.push(Label { name, index, serial });
        Ok(())
    }

    fn statement(&mut self, scanner: &mut Scanner<'_>, origin: &Origin) -> Result<()> {
        let parsed = match parse::mnemonic(scanner) {
            Ok(Mnemonic::Text) => return self.text(scanner, origin),
            Ok(Mnemonic::Global) => return self.global(scanner, origin),
            Ok(Mnemonic::Data) => {
                self.variables.data(scanner, &mut self.names, origin)?;
                return end(scanner);
            }
            Ok(mnemonic) => self.operands(scanner, mnemonic, origin).map(|args| (mnemonic, args)),
            Err(error) => Err(error),
        };
        // One that is at fault keeps its place, so that `n(PC)` around it gives no more errors.
        let ((mnemonic, operands), outcome) = match parsed {
            Ok(parsed) => (parsed, Ok(())),
            Err(error) => ((Mnemonic::Nothing, Operands::default()), Err(error)),
        };
        let statement = Statement { mnemonic, operands, origin: origin.clone() };
        outcome.and(self.function().map(|function| function.statements.push(statement)))
    }

    fn operands(
        &mut self,
        scanner: &mut Scanner<'_>,
        mnemonic: Mnemonic,
        origin: &Origin,
    ) -> Result<Operands> {
        let mut operands = parse::operands(scanner, &mut self.names, mnemonic)?;
        if let Mnemonic::Machine(go @ (As::AMOVF | As::AMOVD)) = mnemonic
            && let [first, _] = &mut operands.args[..]
            && let Arg::Float(value) = *first
            && value.to_bits() != 0
        {
            let (bits, size) = match go {
                As::AMOVF => (single(value)?.into(), 4),
                _ => (value.to_bits(), 8),
            };
            let name = self.variables.literal(bits, size, &mut self.names, origin);
            self.defined.insert(name);
            *first = if bits == 0 { Arg::Float(0.0) } else { Arg::Memory(Base::Symbol(name), 0) };
        }
        Ok(operands)
    }

    /// `name(SB), flags, $`, with which TEXT and GLOBL start. The flags may be left out.
    fn definition(&mut self, scanner: &mut Scanner<'_>) -> Result<(NameId, Flags)> {
        let start = scanner.place();
        let (Base::Symbol(name), 0) = parse::symbolic(scanner, &mut self.names)? else {
            return Err(error!(Syntax, "expected `name(SB)`").at(scanner.since(start)));
        };
        if !self.defined.insert(name) {
            let error = error!(Symbol, "`{}` is defined twice", self.names.name(name));
            return Err(error.at(scanner.since(start)));
        }
        scanner.expect(",")?;
        if scanner.eat("$") {
            return Ok((name, Flags::default()));
        }
        let flags = Flags(scanner.expression()?);
        scanner.expect(",").and_then(|()| scanner.expect("$")).map(|()| (name, flags))
    }

    fn text(&mut self, scanner: &mut Scanner<'_>, origin: &Origin) -> Result<()> {
        let header = self.definition(scanner).and_then(|(name, flags)| {
            let locals = scanner.term()?;
            // The size of the arguments matters only to Go's run time.
            if scanner.eat("-") {
                scanner.term()?;
            }
            end(scanner).map(|()| (Some(name), flags, locals))
        });
        let (name, flags, locals) = header.clone().unwrap_or((None, Flags::NOSPLIT, 0));
        let text = Statement {
            mnemonic: Mnemonic::Text,
            operands: Operands::default(),
            origin: origin.clone(),
        };
        self.functions.push(Function {
            name,
            flags,
            locals,
            statements: alloc::vec![text],
            labels: Vec::new(),
            label_indices: HashMap::new(),
        });
        header.map(drop)
    }

    fn global(&mut self, scanner: &mut Scanner<'_>, origin: &Origin) -> Result<()> {
        let (name, flags) = self.definition(scanner)?;
        let size = scanner.expression()?;
        let size = u64::try_from(size).map_err(|_| error!(Operand, "the size is negative"))?;
        self.variables.declare(name, flags, size, origin);
        end(scanner)
    }
}

fn end(scanner: &mut Scanner<'_>) -> Result<()> {
    if scanner.is_at_end_of_statement() {
        Ok(())
    } else {
        Err(scanner.expected("the end of the line"))
    }
}
