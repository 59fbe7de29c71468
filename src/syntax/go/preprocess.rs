//! The preprocessor: turns a file, with all that it includes, into lines to parse.

use alloc::borrow::Cow;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::cursor::Cursor;
use super::expression::term;
use super::lex::{Line, raw_line};
use super::literal;
use super::macros::Macros;
use crate::error::{ErrorKind, Result, error};
use crate::syntax::{Options, Syntax};
use crate::text::{self, excerpt, limits::MAX_DEPTH};

/// Our own versions of the headers that come with Go, so that simple files need no `-I`.
const BUILT_IN: [(&str, &str); 2] =
    [("textflag.h", TEXT_FLAGS), ("funcdata.h", include_str!("funcdata.h"))];

const TEXT_FLAGS: &str = include_str!("textflag.h");

/// The macros that `go build` gives the assembler.
const PREDEFINED: [(&str, &str); 2] = [("GOARCH_loong64", "1"), ("GOOS_linux", "1")];

/// Whether `name` is a macro in every file that includes `textflag.h`.
pub(in crate::syntax) fn is_usual_macro(name: &str) -> bool {
    let flags =
        TEXT_FLAGS.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    flags.chain(PREDEFINED).any(|(defined, _)| defined == name)
}

/// The bytes of the expansion budget that opening a file again costs, beyond those of its text.
const REOPENING: usize = 8192;

/// The longest name that `#line` may give a file. Each error holds a copy.
const MAX_PATH: usize = 4096;

/// One line of a comment in the main file.
pub(super) struct Comment {
    /// The serial number of its [`Line`].
    pub(super) serial: usize,
    pub(super) text: String,
}

/// The main file, or one that is being included.
struct OpenFile<'a> {
    name: Rc<str>,
    text: Cow<'a, [u8]>,
    /// Where its next line starts.
    offset: usize,
    /// The number of that line.
    line_number: u32,
}

/// An `#ifdef` or `#ifndef` whose `#endif` is still to come.
struct Condition {
    opening: Rc<Line>,
    /// Whether the present arm is the one to assemble.
    is_met: bool,
    /// Whether every condition around this one is met.
    is_reached: bool,
    has_else: bool,
}

pub(super) struct Preprocessor<'a> {
    options: &'a Options,
    /// The main file, and then each file that the one before it is including.
    files: Vec<OpenFile<'a>>,
    conditions: Vec<Condition>,
    /// The path of every file that has been included.
    included: HashSet<String>,
    macros: Macros,
    /// The serial number of the last line that was read.
    serial: usize,
    /// The comments of the main file, or `None` if they are not wanted.
    pub(super) comments: Option<Vec<Comment>>,
}

impl<'a> OpenFile<'a> {
    fn new(name: &str, text: Cow<'a, [u8]>) -> Self {
        Self { name: name.into(), offset: text::start(&text), text, line_number: 1 }
    }
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(name: &str, source: &'a [u8], options: &'a Options) -> Result<Self> {
        let mut macros = Macros::default();
        let given = options.defines.iter().map(|(name, value)| (&name[..], &value[..]));
        for (name, value) in PREDEFINED.into_iter().chain(given) {
            // The last definition wins.
            _ = macros.undefine(name);
            let definition = format!("{name} {value}");
            if let Err(error) = macros.define(&mut Cursor::new(definition.as_bytes())) {
                let name = excerpt(name.as_bytes());
                return Err(error!(Syntax, "cannot define `{name}`: {}", error.message()));
            }
        }
        Ok(Self {
            options,
            files: alloc::vec![OpenFile::new(name, source.into())],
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

    /// Whether the conditions let the present line be assembled.
    fn is_active(&self) -> bool {
        self.conditions.last().is_none_or(|last| last.is_reached && last.is_met)
    }

    /// Obeys a directive, or expands the macros of a line that has statements and returns that.
    fn process(&mut self, mut line: Line) -> Result<Option<Rc<Line>>> {
        match line.text.trim_ascii_start() {
            [b'#', ..] => {
                let line = Rc::new(line);
                self.directive(&line).map_err(|error| line.blame(error, line.whole()))?;
                Ok(None)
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
        while self.files.last().is_some_and(|file| file.offset == file.text.len()) {
            self.files.pop();
        }
        let keeps_comments = self.files.len() == 1 && self.is_active();
        let file = self.files.last_mut()?;
        self.serial += 1;
        let mut line =
            Line { file: file.name.clone(), number: 0, serial: self.serial, text: Vec::new() };
        let mut is_directive = false;
        loop {
            let raw = raw_line(&file.text, file.offset);
            let number_at = |offset: usize| {
                let passed = &file.text[file.offset..offset];
                let newlines = passed.iter().filter(|&&byte| byte == b'\n').count();
                file.line_number.saturating_add(newlines as u32)
            };
            if line.text.is_empty() {
                line.number = number_at(raw.start);
                is_directive = raw.code.trim_ascii_start().starts_with(b"#");
            }
            file.line_number = number_at(raw.end);
            file.offset = raw.end;
            if keeps_comments && let Some(comments) = &mut self.comments {
                for text in raw.comments.iter().flat_map(|text| text.split(|&byte| byte == b'\n')) {
                    let text = String::from_utf8_lossy(text).trim_end().into();
                    comments.push(Comment { serial: line.serial, text });
                }
            }
            line.text.extend(&raw.code);
            if let Err(error) = raw.check() {
                let opening = line.text.len() - "/*".len()..line.text.len();
                return Some(Err(line.blame(error, opening)));
            }
            match line.text.last_mut() {
                Some(last @ b'\\') if is_directive => *last = b';',
                _ => return Some(Ok(line)),
            }
        }
    }

    fn directive(&mut self, line: &Rc<Line>) -> Result<()> {
        let mut cursor = Cursor::new(&line.text);
        cursor.expect("#")?;
        let start = cursor.token_start();
        let name = cursor.word();
        let stray = || error!(Syntax, "#{} has no #ifdef or #ifndef", excerpt(name));
        match name {
            b"ifdef" | b"ifndef" => {
                let is_defined = self.macros.is_defined(cursor.name("the name of a macro")?);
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
            b"endif" => {
                self.conditions.pop().ok_or_else(stray)?;
            }
            _ if !self.is_active() => return Ok(()),
            b"define" => return self.macros.define(&mut cursor),
            b"undef" => self.macros.undefine(cursor.name("the name of a macro")?)?,
            b"include" => {
                let name = literal::string(&mut cursor)?;
                self.include(&String::from_utf8_lossy(&name), &line.file)?;
            }
            b"line" => self.renumber(&mut cursor)?,
            b"pragma" => return Ok(()),
            _ => {
                return Err(error!(Syntax, "unknown directive `#{}`", excerpt(name))
                    .with_help("Go has #include, #define, #undef, #ifdef, #ifndef, #else, #endif and #line; a comment starts with `//`")
                    .at(cursor.span_since(start)));
            }
        }
        if cursor.peek().is_some() { Err(cursor.expected("the end of the line")) } else { Ok(()) }
    }

    /// Reads what follows `#line`.
    fn renumber(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let number = u32::try_from(term(cursor)?).map_err(|_| error!(Syntax, "no such line"))?;
        let name = literal::string(cursor)?;
        if name.len() > MAX_PATH {
            return Err(error!(Limit, "the name of a file is longer than {MAX_PATH} bytes"));
        }
        if let Some(file) = self.files.last_mut() {
            file.line_number = number;
            file.name = String::from_utf8_lossy(&name).into();
        }
        Ok(())
    }

    fn include(&mut self, name: &str, includer: &str) -> Result<()> {
        if self.files.len() > MAX_DEPTH as usize {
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
        let file = OpenFile::new(&path, text);
        let is_first_time = self.included.insert(path);
        if !is_first_time {
            self.macros.budget.spend(REOPENING + file.text.len())?;
        }
        self.files.push(file);
        Ok(())
    }
}
