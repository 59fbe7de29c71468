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

    /// A line without its end, and the part of it that `span` covers, or else all of it.
    fn line(&self, line: usize, span: Option<Range<usize>>) -> (&'a [u8], Range<usize>) {
        let earlier = self.text.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1));
        let start = match earlier.map(<[u8]>::len).sum() {
            0 if self.text.starts_with("\u{feff}".as_bytes()) => 3,
            start => start,
        };
        let bytes = self.text[start..]
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default()
            .trim_ascii_end();
        let indentation = bytes.len() - bytes.trim_ascii_start().len();
        let span = span.unwrap_or(start + indentation..usize::MAX);
        let [from, to] = [span.start, span.end].map(|at| at.saturating_sub(start).min(bytes.len()));
        (bytes, from..to)
    }
}

/// How many warnings quote their line. Finding a line means reading the text up to it, so the later
/// ones do not.
const MAX_QUOTED_WARNINGS: usize = 100;

/// Reading of standard input stops after so many errors.
const MAX_ERRORS: usize = 1000;

/// The bytes of a line that are quoted before a span, within it, and after it.
const MAX_CONTEXT: usize = 500;

pub struct Report {
    denies_warnings: bool,
    errors: usize,
    warnings: usize,
}

impl Report {
    pub fn new(denies_warnings: bool) -> Self {
        Self { denies_warnings, errors: 0, warnings: 0 }
    }

    pub fn has_too_many_errors(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    pub fn has_failed(&self) -> bool {
        self.errors != 0 || self.warnings != 0 && self.denies_warnings
    }

    /// Lets something that was printed elsewhere count toward the exit status.
    pub fn count(&mut self, severity: Severity) {
        match severity {
            Severity::Warning => self.warnings += 1,
            _ => self.errors += 1,
        }
    }

    pub fn error(&mut self, source: Source<'_>, error: &loongasm::Error) -> Failure {
        self.errors += 1;
        print_error(Level::ERROR, source, error);
        Failure::Reported
    }

    /// An error that is not at any place in a file.
    pub fn plain_error(&mut self, message: &str) -> Failure {
        self.errors += 1;
        show(Group::with_title(Level::ERROR.primary_title(message)));
        Failure::Reported
    }

    pub fn plain_warning(&mut self, message: &str) {
        self.warnings += 1;
        show(Group::with_title(Level::WARNING.primary_title(message)));
    }

    pub fn errors(&mut self, source: Source<'_>, errors: &[loongasm::Error]) -> Failure {
        for error in errors {
            self.error(source, error);
        }
        Failure::Reported
    }

    fn warning(&mut self, source: Source<'_>, warning: &loongasm::Error) {
        self.warnings += 1;
        if self.warnings <= MAX_QUOTED_WARNINGS {
            return print_error(Level::WARNING, source, warning);
        }
        let line = source.lines_before + warning.line().unwrap_or(0) as usize;
        warn_briefly(warning.file().unwrap_or(source.name), line, warning.message());
    }

    pub fn warnings(&mut self, source: Source<'_>, warnings: &[loongasm::Error]) {
        for warning in warnings {
            self.warning(source, warning);
        }
    }

    pub fn error_at(
        &mut self,
        source: Source<'_>,
        span: Range<usize>,
        message: &str,
        help: &str,
    ) -> Failure {
        self.errors += 1;
        print(Level::ERROR, message, source, Some(source.line_of(&span)), Some(span), Some(help));
        Failure::Reported
    }

    /// An error about a file as a whole.
    pub fn error_in(&mut self, source: Source<'_>, message: &str, help: &str) -> Failure {
        self.errors += 1;
        print(Level::ERROR, message, source, None, None, Some(help));
        Failure::Reported
    }

    /// A warning about a part of a source that is one line.
    pub fn warning_at(&mut self, line: Source<'_>, span: Range<usize>, message: &str) {
        self.warnings += 1;
        if self.warnings <= MAX_QUOTED_WARNINGS {
            print(Level::WARNING, message, line, Some(1), Some(span), None);
        } else {
            warn_briefly(line.name, line.lines_before + 1, message);
        }
    }

    pub fn finish(mut self, outcome: Result<(), Failure>) -> ExitCode {
        // A reader that has gone away, as `head` does, wanted no more.
        if let Err(Failure::Io(what, error)) = outcome
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.plain_error(&format!("{what}: {error}"));
        }
        if self.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

fn print_error(level: Level<'_>, source: Source<'_>, error: &loongasm::Error) {
    let title = match error.function() {
        Some(function) => format!("in function `{function}`: {}", error.message()),
        None => error.message().into(),
    };
    let line = error.line().map(|line| line as usize);
    if let Some(name) = error.file()
        && let Some(text) = error.quote()
        && let Some(line) = line
    {
        // The error has its own copy of the line, which may be from another file or from a macro.
        let lines_before = source.lines_before + line.saturating_sub(1);
        let quoted = Source { name, text, lines_before };
        return print(level, &title, quoted, Some(1), error.span(), error.help());
    }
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
            let (bytes, span) = source.line(line, span);
            let number = source.lines_before + line;
            let (text, marked) = quotation(bytes, span.clone());
            let snippet = Snippet::source(text)
                .line_start(number)
                .annotation(AnnotationKind::Primary.span(marked));
            if span.start <= MAX_CONTEXT {
                group.element(snippet.path(source.name))
            } else {
                // The quotation lacks the start of the line, so it cannot give the column.
                let column = String::from_utf8_lossy(&bytes[..span.start]).chars().count() + 1;
                let origin = Origin::path(source.name).line(number).char_column(column);
                group.element(origin).element(snippet)
            }
        }
    };
    show(group.elements(help.map(|help| Level::HELP.message(help))));
}

/// The part of a line around `span`, and where the span is in that part.
fn quotation(line: &[u8], span: Range<usize>) -> (String, Range<usize>) {
    let end = span.end.min(span.start + MAX_CONTEXT);
    let before = String::from_utf8_lossy(&line[span.start.saturating_sub(MAX_CONTEXT)..span.start]);
    let inside = String::from_utf8_lossy(&line[span.start..end]);
    let after = String::from_utf8_lossy(&line[end..line.len().min(end + MAX_CONTEXT)]);
    (format!("{before}{inside}{after}"), before.len()..before.len() + inside.len())
}

fn warn_briefly(file: &str, line: usize, message: &str) {
    show(Group::with_title(Level::WARNING.primary_title(format!("{file}:{line}: {message}"))));
}

fn show(group: Group<'_>) {
    // Standard error has no buffer, and each change of style that is stripped would cost a write.
    let is_plain = anstream::AutoStream::choice(&io::stderr()) == anstream::ColorChoice::Never;
    let renderer = if is_plain { Renderer::plain() } else { Renderer::styled() };
    let text = renderer.render(&[group]) + "\n";
    // With standard error gone there is nowhere left to complain.
    let _ = anstream::stderr().write_all(text.as_bytes());
}
