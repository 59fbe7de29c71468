//! The error of everything above `isa`.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;
use core::ops::Range;

use crate::atomic::InvalidAtomic;
use crate::isa::{EncodeError, EncodeErrorKind};

/// What went wrong, where, and what would be valid.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    function: Option<String>,
    line: Option<u32>,
    span: Option<Range<usize>>,
    /// The name of the file, and the line as it was read.
    quote: Option<(String, Box<[u8]>)>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text that does not parse.
    Syntax,
    /// Operands that an instruction or a sequence cannot take.
    Operand,
    /// Something that the chosen CPU cannot do.
    MissingFeature,
    /// A label that is unbound, bound twice, foreign or out of reach.
    Label,
    /// A symbol that is undefined, defined twice or foreign.
    Symbol,
    /// An included file that cannot be found or read.
    Include,
    /// An ELF file or an archive that is truncated or corrupt.
    Corrupt,
    /// Another program that cannot be run.
    Tool,
    /// IR that breaks the IR's own rules.
    InvalidIr,
    /// IR that, when interpreted, does something that has no meaning, or traps.
    Undefined,
    /// Valid input that loongasm cannot handle.
    Unsupported,
    /// An atomic operation that has no inline sequence on the chosen CPU.
    NeedsLibraryCall,
    /// Input beyond one of the stated limits.
    Limit,
    /// Simulated code that does what a CPU would refuse, or what the simulator cannot follow.
    Fault,
    /// A fault in loongasm itself, caught before it could yield wrong code.
    Internal,
}

pub(crate) type Result<T, E = Error> = core::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            kind,
            message,
            help: None,
            function: None,
            line: None,
            span: None,
            quote: None,
        }))
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Says where in the text, unless something closer to the cause has said so already.
    pub(crate) fn at(mut self, span: Range<usize>) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// Names the line, unless something closer to the cause has done so already. Line 0 stands for none.
    pub(crate) fn on_line(mut self, line: u32) -> Self {
        if line != 0 {
            self.0.line.get_or_insert(line);
        }
        self
    }

    /// Puts the error on a line of a file, which it quotes. `span` is within that line.
    pub(crate) fn quoting(
        mut self,
        file: &str,
        line: u32,
        text: &[u8],
        span: Range<usize>,
    ) -> Self {
        self.0.quote = Some((file.into(), text.into()));
        self.0.line = Some(line);
        self.0.span = Some(span);
        self
    }

    /// Gives the file that it quotes another name.
    pub(crate) fn in_file(mut self, name: &str) -> Self {
        if let Some((file, _)) = &mut self.0.quote {
            *file = name.into();
        }
        self
    }

    /// The same fault, with `subject` in front of its message and with no place in a text.
    #[cold]
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        let mut error = Self::new(self.kind(), alloc::format!("{subject}: {}", self.message()));
        error.0.help = self.0.help;
        error
    }

    /// Names the function, unless something closer to the cause has done so already.
    pub(crate) fn in_function(mut self, name: &str) -> Self {
        self.0.function.get_or_insert_with(|| name.into());
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without the place or the help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What would be valid, where the message does not say.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The function that the fault is in.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The line of the input text, counting from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// The file that the fault is in, where the input may include other files.
    pub fn file(&self) -> Option<&str> {
        self.0.quote.as_ref().map(|(file, _)| file.as_str())
    }

    /// The line at fault, after any macro expansion. An error has one if it has a [`file`](Self::file).
    pub fn quote(&self) -> Option<&[u8]> {
        self.0.quote.as_ref().map(|(_, text)| &**text)
    }

    /// The bytes that are at fault: of the [`quote`](Self::quote) if there is one, or else of the
    /// input text.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.clone()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (_, Some(line)) => write!(f, "line {line}: ")?,
            _ => {}
        }
        if let Some(function) = self.function() {
            write!(f, "in function `{function}`: ")?;
        }
        f.write_str(self.message())?;
        if let Some(help) = self.help() {
            write!(f, "; {help}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {}

impl From<EncodeError> for Error {
    fn from(error: EncodeError) -> Self {
        let kind = match error.kind() {
            EncodeErrorKind::MissingFeature => ErrorKind::MissingFeature,
            _ => ErrorKind::Operand,
        };
        Self::new(kind, error.to_string())
    }
}

impl From<InvalidAtomic> for Error {
    fn from(error: InvalidAtomic) -> Self {
        Self::new(ErrorKind::InvalidIr, error.to_string())
    }
}

/// Builds an [`Error`] from a kind and the arguments of `format!`.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, ::alloc::format!($($message)+))
    };
}
pub(crate) use error;

/// Refuses a CPU of LA32 for `job`.
pub(crate) fn require_la64(cpu: crate::isa::Cpu, job: &str) -> Result<()> {
    if cpu.has(crate::isa::Feature::La64) {
        return Ok(());
    }
    Err(error!(Unsupported, "{job} is only for LA64, not for LA32"))
}
