//! The preprocessor: turns a file, with all that it includes, into lines to parse.

use alloc::borrow::Cow;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::lex::{Line, raw_line};
use super::macros::Macros;
use super::scan::Scanner;
use crate::error::{ErrorKind, Result, error};
use crate::syntax::{Options, Syntax};
use crate::text::{self, excerpt, limits::MAX_DEPTH};

/// Stand-ins for the headers that come with Go, so that simple files need no `-I`.
const BUILT_IN: [(&str, &str); 2] =
    [("textflag.h", include_str!("textflag.h")), ("funcdata.h", include_str!("funcdata.h"))];

/// What opening a file again counts for, beyond its text.
const REOPENING: usize = 8192;

/// The longest name that `#line` may give a file. Each error holds a copy.
const MAX_PATH: usize = 4096;

/// One line of a comment in the main file.
pub(super) struct Comment {
    /// That of its [`Line`].
    pub(super) serial: usize,
    pub(super) text: String,
}

struct Source<'a> {
    name: Rc<str>,
    text: Cow<'a, [u8]>,
    at: usize,
    number: u32,
}

struct Condition {
    opening: Rc<Line>,
    is_met: bool,
    is_reached: bool,
    has_else: bool,
}

pub(super) struct Preprocessor<'a> {
    options: &'a Options,
    sources: Vec<Source<'a>>,
    conditions: Vec<Condition>,
    included: HashSet<String>,
    macros: Macros,
    serial: usize,
    /// `None` unless they are wanted.
    pub(super) comments: Option<Vec<Comment>>,
}

impl<'a> Source<'a> {
    fn new(name: &str, text: Cow<'a, [u8]>) -> Self {
        Self { name: name.into(), at: text::start(&text), text, number: 1 }
    }
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(name: &str, source: &'a [u8], options: &'a Options) -> Result<Self> {
        let mut macros = Macros::default();
        let given = options.defines.iter().map(|(name, value)| (&name[..], &value[..]));
        for (name, value) in [("GOARCH_loong64", "1"), ("GOOS_linux", "1")].into_iter().chain(given)
        {
            // The last definition wins.
            _ = macros.undefine(name);
            macros.define(&mut Scanner::new(format!("{name} {value}").as_bytes())).map_err(
                |error| {
                    error!(
                        Syntax,
                        "cannot define `{}`: {}",
                        excerpt(name.as_bytes()),
                        error.message()
                    )
                },
            )?;
        }
        Ok(Self {
            options,
            sources: alloc::vec![Source::new(name, source.into())],
            conditions: Vec::new(),
            included: HashSet::new(),
            macros,
            serial: 0,
            comments: None,
        })
    }

    pub(super) fn serial(&self) -> usize {
        self.serial
    }

    /// The next line that has statements, or the next error.
    pub(super) fn next_line(&mut self) -> Option<Result<Rc<Line>>> {
        while let Some(line) = self.read() {
            match line.and_then(|line| self.process(line)) {
                Ok(None) => {}
                outcome => return outcome.transpose(),
            }
        }
        let opening = self.conditions.pop()?.opening;
        Some(Err(opening.blame(error!(Syntax, "this condition has no #endif"), opening.whole())))
    }

    fn is_active(&self) -> bool {
        self.conditions.last().is_none_or(|last| last.is_reached && last.is_met)
    }

    fn process(&mut self, mut line: Line) -> Result<Option<Rc<Line>>> {
        match line.text.trim_ascii_start() {
            [b'#', ..] => {
                let line = Rc::new(line);
                self.directive(&line)
                    .map(|()| None)
                    .map_err(|error| line.blame(error, line.whole()))
            }
            [_, ..] if self.is_active() => {
                let expanded = self.macros.expand(&line.text);
                line.text = expanded.map_err(|error| line.blame(error, line.whole()))?;
                Ok(Some(Rc::new(line)))
            }
            _ => Ok(None),
        }
    }

    /// A line without its comments. In a directive, `\` joins the next line as another statement.
    fn read(&mut self) -> Option<Result<Line>> {
        while self.sources.pop_if(|source| source.at == source.text.len()).is_some() {}
        let keeps_comments = self.sources.len() == 1 && self.is_active();
        let source = self.sources.last_mut()?;
        self.serial += 1;
        let mut line =
            Line { file: source.name.clone(), number: 0, serial: self.serial, text: Vec::new() };
        let mut is_directive = false;
        loop {
            let raw = raw_line(&source.text, source.at);
            let newlines =
                |end| source.text[source.at..end].iter().filter(|&&b| b == b'\n').count();
            if line.text.is_empty() {
                line.number = source.number.saturating_add(newlines(raw.start) as u32);
                is_directive = raw.code.trim_ascii_start().starts_with(b"#");
            }
            source.number = source.number.saturating_add(newlines(raw.end) as u32);
            source.at = raw.end;
            if let Some(comments) = self.comments.as_mut().filter(|_| keeps_comments) {
                let texts = raw.comments.iter().flat_map(|text| text.split(|&b| b == b'\n'));
                let comment = |text| String::from_utf8_lossy(text).trim_end().into();
                comments
                    .extend(texts.map(|text| Comment { serial: line.serial, text: comment(text) }));
            }
            line.text.extend(&raw.code);
            if let Err(error) = raw.check() {
                return Some(Err(line.blame(error, line.text.len() - 2..line.text.len())));
            }
            match line.text.last_mut() {
                Some(last @ b'\\') if is_directive => *last = b';',
                _ => return Some(Ok(line)),
            }
        }
    }

    fn directive(&mut self, line: &Rc<Line>) -> Result<()> {
        let mut scanner = Scanner::new(&line.text);
        scanner.expect("#")?;
        let start = scanner.place();
        let name = scanner.word();
        let stray = || error!(Syntax, "#{} has no #ifdef or #ifndef", excerpt(name));
        match name {
            b"ifdef" | b"ifndef" => {
                let is_defined = self.macros.is_defined(scanner.name("the name of a macro")?);
                let is_met = is_defined == (name == b"ifdef");
                let is_reached = self.is_active();
                self.conditions.push(Condition {
                    opening: line.clone(),
                    is_met,
                    is_reached,
                    has_else: false,
                });
            }
            b"else" => {
                let last =
                    self.conditions.last_mut().filter(|last| !last.has_else).ok_or_else(stray)?;
                last.is_met = !last.is_met;
                last.has_else = true;
            }
            b"endif" => drop(self.conditions.pop().ok_or_else(stray)?),
            _ if !self.is_active() => return Ok(()),
            b"define" => return self.macros.define(&mut scanner),
            b"undef" => self.macros.undefine(scanner.name("the name of a macro")?)?,
            b"include" => {
                self.include(&String::from_utf8_lossy(&scanner.quoted(b'"')?), &line.file)?
            }
            b"line" => self.renumber(&mut scanner)?,
            b"pragma" => return Ok(()),
            _ => {
                return Err(error!(Syntax, "unknown directive `#{}`", excerpt(name))
                    .with_help("Go has #include, #define, #undef, #ifdef, #ifndef, #else, #endif and #line; a comment starts with `//`")
                    .at(scanner.since(start)));
            }
        }
        if scanner.peek().is_some() { Err(scanner.expected("the end of the line")) } else { Ok(()) }
    }

    fn renumber(&mut self, scanner: &mut Scanner<'_>) -> Result<()> {
        let number = u32::try_from(scanner.term()?).map_err(|_| error!(Syntax, "no such line"))?;
        let name = scanner.quoted(b'"')?;
        if name.len() > MAX_PATH {
            return Err(error!(Limit, "the name of a file is longer than {MAX_PATH} bytes"));
        }
        if let Some(source) = self.sources.last_mut() {
            source.number = number;
            source.name = String::from_utf8_lossy(&name).into();
        }
        Ok(())
    }

    fn include(&mut self, name: &str, includer: &str) -> Result<()> {
        if self.sources.len() > MAX_DEPTH as usize {
            return Err(error!(Limit, "included files nest more than {MAX_DEPTH} deep")
                .with_help(format!("does `{name}` include itself?")));
        }
        let built_in = BUILT_IN.iter().find(|(known, _)| *known == name);
        let (path, text) = match (self.options.read_included(name, includer, Syntax::Go), built_in)
        {
            (Ok((path, text)), _) => (path, Cow::Owned(text)),
            (Err(error), Some((_, text))) if error.kind() == ErrorKind::Include => {
                (name.into(), text.as_bytes().into())
            }
            (Err(error), _) => return Err(error),
        };
        text::check(&text)?;
        let source = Source::new(&path, text);
        if !self.included.insert(path) {
            self.macros.budget.spend(REOPENING + source.text.len())?;
        }
        self.sources.push(source);
        Ok(())
    }
}
