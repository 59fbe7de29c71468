//! Errors and warnings on standard error, and the exit status.

use std::io::{self, Write};
use std::ops::Range;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use loongasm::check::Severity;

/// What ends a subcommand early.
pub enum Failure {
    /// The cause has been reported.
    Reported,
    /// What could not be done, and why.
    Io(String, io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io("cannot write the output".into(), error)
    }
}

/// Some input text, and where it is from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a [u8],
    /// How many lines come before it.
    pub lines_before: usize,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a [u8]) -> Self {
        Self { name, text, lines_before: 0 }
    }

    fn line_of(&self, span: &Range<usize>) -> usize {
        self.text.iter().take(span.start).filter(|&&byte| byte == b'\n').count() + 1
    }

    /// A line as it is shown, and the part of it that `span` covers, or else all of it.
    fn shown(&self, line: usize, span: Option<Range<usize>>) -> (String, Range<usize>) {
        let start: usize =
            self.text.split_inclusive(|&byte| byte == b'\n').take(line - 1).map(<[u8]>::len).sum();
        let start =
            if start == 0 && self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { start };
        let bytes = self.text[start..]
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default()
            .trim_ascii_end();
        let span = span.unwrap_or(start + bytes.len() - bytes.trim_ascii_start().len()..usize::MAX);
        let [from, to] = [span.start, span.end].map(|at| at.saturating_sub(start).min(bytes.len()));
        let [before, inside, after] =
            [&bytes[..from], &bytes[from..to], &bytes[to..]].map(String::from_utf8_lossy);
        (format!("{before}{inside}{after}"), before.len()..before.len() + inside.len())
    }
}

const MAX_WARNINGS: usize = 100;

pub struct Report {
    denies_warnings: bool,
    has_errors: bool,
    has_warnings: bool,
}

impl Report {
    pub fn new(denies_warnings: bool) -> Self {
        Self { denies_warnings, has_errors: false, has_warnings: false }
    }

    pub fn has_failed(&self) -> bool {
        self.has_errors || self.has_warnings && self.denies_warnings
    }

    /// Lets something that was printed elsewhere count toward the exit status.
    pub fn count(&mut self, severity: Severity) {
        match severity {
            Severity::Warning => self.has_warnings = true,
            _ => self.has_errors = true,
        }
    }

    pub fn error(&mut self, source: Source<'_>, error: &loongasm::Error) -> Failure {
        self.has_errors = true;
        print_error(Level::ERROR, source, error);
        Failure::Reported
    }

    /// An error that is not at any place in a file.
    pub fn plain_error(&mut self, message: &str) {
        self.has_errors = true;
        show(Group::with_title(Level::ERROR.primary_title(message)));
    }

    pub fn errors(&mut self, source: Source<'_>, errors: &[loongasm::Error]) -> Failure {
        errors.iter().for_each(|error| _ = self.error(source, error));
        Failure::Reported
    }

    pub fn warning(&mut self, source: Source<'_>, warning: &loongasm::Error) {
        self.has_warnings = true;
        print_error(Level::WARNING, source, warning);
    }

    /// Finding a line means reading the text up to it, so only the first few are quoted.
    pub fn warnings(&mut self, source: Source<'_>, warnings: &[loongasm::Error]) {
        let (shown, rest) = warnings.split_at(warnings.len().min(MAX_WARNINGS));
        shown.iter().for_each(|warning| self.warning(source, warning));
        for warning in rest {
            let line = warning.line().unwrap_or(0);
            show(Group::with_title(Level::WARNING.primary_title(format!(
                "{}:{line}: {}",
                source.name,
                warning.message()
            ))));
        }
    }

    pub fn error_at(
        &mut self,
        source: Source<'_>,
        span: Range<usize>,
        message: &str,
        help: &str,
    ) -> Failure {
        self.has_errors = true;
        print(Level::ERROR, message, source, Some(source.line_of(&span)), Some(span), Some(help));
        Failure::Reported
    }

    /// An error about a file as a whole.
    pub fn error_in(&mut self, source: Source<'_>, message: &str, help: &str) -> Failure {
        self.has_errors = true;
        print(Level::ERROR, message, source, None, None, Some(help));
        Failure::Reported
    }

    pub fn warning_at(&mut self, source: Source<'_>, span: Range<usize>, message: &str) {
        self.has_warnings = true;
        print(Level::WARNING, message, source, Some(source.line_of(&span)), Some(span), None);
    }

    pub fn finish(mut self, outcome: Result<(), Failure>) -> ExitCode {
        match outcome {
            Err(Failure::Io(what, error)) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.plain_error(&format!("{what}: {error}"));
            }
            _ => {}
        }
        if self.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

fn print_error(level: Level<'_>, source: Source<'_>, error: &loongasm::Error) {
    let title = match error.function() {
        Some(function) => format!("in function `{function}`: {}", error.message()),
        None => error.message().into(),
    };
    let (source, line) =
        match (error.file().zip(error.quote()), error.line().map(|line| line as usize)) {
            (Some((name, text)), Some(line)) => (
                Source { name, text, lines_before: source.lines_before + line.saturating_sub(1) },
                Some(1),
            ),
            (_, line) => (source, line),
        };
    print(level, &title, source, line, error.span(), error.help());
}

fn print(
    level: Level<'_>,
    title: &str,
    source: Source<'_>,
    line: Option<usize>,
    span: Option<Range<usize>>,
    help: Option<&str>,
) {
    let group = Group::with_title(level.primary_title(title));
    let group = match line {
        None => group.element(Origin::path(source.name)),
        Some(line) => {
            let (text, span) = source.shown(line, span);
            let snippet =
                Snippet::source(text).path(source.name).line_start(source.lines_before + line);
            group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
        }
    };
    show(group.elements(help.map(|help| Level::HELP.message(help))));
}

fn show(group: Group<'_>) {
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}
