//! `loongasm decode`.

mod fields;
mod paste;
mod piece;
mod row;

use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::Range;

use loongasm::isa::{Cpu, Inst};
use loongasm::syntax::Syntax;

use crate::files::{self, Output};
use crate::findings::count;
use crate::options::{self, AnyTarget, SyntaxName};
use crate::report::{Failure, Report, Source};
use paste::Reader;
use piece::Piece;

/// Print the instructions of words, of bytes or of a pasted dump, a line for each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm decode 0x386a148c 38720700
  loongasm decode --syntax go 0x386a148c
  loongasm decode 8c 14 6a 38
  loongasm decode --bytes 0x8c,0x14,0x6a,0x38
  dmesg | grep Code: | loongasm decode")]
pub struct Arguments {
    /// The assembly syntax
    #[arg(long, value_enum, default_value_t)]
    syntax: SyntaxName,

    #[command(flatten)]
    target: AnyTarget,

    /// Take plain hex for bytes in memory order, not for words
    #[arg(long)]
    bytes: bool,

    /// In hex: after 0x, or as exactly eight digits. Or bytes, or lines of a dump. Without any, standard input has them
    #[arg(value_name = "WORD")]
    words: Vec<OsString>,
}

pub const WORD_FORM: &str = "a word is 32 bits in hex: after `0x`, or as exactly eight digits";

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let mut decoder = Decoder {
        syntax: arguments.syntax.into(),
        cpu: arguments.target.or_everything(),
        reader: Reader::new(arguments.bytes),
        pending: Vec::new(),
        short_words: 0,
        has_headings: false,
        has_code: false,
    };
    files::each_item(&arguments.words, report, |source, out, report| {
        let text = String::from_utf8_lossy(files::without_mark(source.text));
        for (index, line) in text.lines().enumerate() {
            let lines_before = source.lines_before + index;
            let source = Source { text: line.as_bytes(), lines_before, ..source };
            decoder.line(line, &mut Sink { source, out, report })?;
        }
        Ok(())
    })?;
    if !decoder.pending.is_empty() {
        let left = count(decoder.pending.len(), "byte");
        report.plain_error(&format!("the input ends with {left} of a word, which has four"));
    } else if decoder.has_headings && !decoder.has_code && !report.has_failed() {
        report.plain_error("no line of the input has a word or a byte of code");
    }
    Ok(())
}

struct Decoder {
    syntax: Syntax,
    cpu: Cpu,
    reader: Reader,
    /// The first bytes of a word, which may go on in the next line or argument.
    pending: Vec<u8>,
    /// How many words so far look like bytes.
    short_words: usize,
    has_headings: bool,
    has_code: bool,
}

/// Where the answers to one line go. Its output is flushed before each complaint, to keep their order.
struct Sink<'a> {
    source: Source<'a>,
    out: &'a mut Output,
    report: &'a mut Report,
}

impl Sink<'_> {
    fn warn(&mut self, span: Range<usize>, message: &str) -> io::Result<()> {
        self.out.flush()?;
        self.report.warning_at(self.source, span, message);
        Ok(())
    }

    fn refuse(&mut self, span: Range<usize>, message: &str, help: &str) -> io::Result<()> {
        self.out.flush()?;
        self.report.error_at(self.source, span, message, help);
        Ok(())
    }
}

impl Decoder {
    fn line(&mut self, line: &str, sink: &mut Sink<'_>) -> io::Result<()> {
        match self.reader.read(line) {
            Ok(pieces) => pieces.into_iter().try_for_each(|piece| self.piece(piece, sink)),
            Err(refusal) => {
                self.pending.clear();
                sink.refuse(refusal.span, refusal.message, refusal.help)
            }
        }
    }

    fn piece(&mut self, piece: Piece, sink: &mut Sink<'_>) -> io::Result<()> {
        match piece {
            Piece::Word(word, span) => self.word(word, span, sink)?,
            Piece::ShortWord(word, span) => {
                self.word(word, span.clone(), sink)?;
                self.short_words += 1;
                if self.short_words == size_of::<u32>() {
                    sink.warn(
                        span,
                        "each of these is read as a word; `--bytes` reads them as bytes",
                    )?;
                }
            }
            Piece::Bytes(bytes, span) => {
                for byte in bytes {
                    self.pending.push(byte);
                    if let Ok(bytes) = self.pending[..].try_into() {
                        self.pending.clear();
                        self.word(u32::from_le_bytes(bytes), span.clone(), sink)?;
                    }
                }
            }
            Piece::Warning(message, span) => sink.warn(span, message)?,
            Piece::Heading => self.has_headings = true,
        }
        Ok(())
    }

    fn word(&mut self, word: u32, span: Range<usize>, sink: &mut Sink<'_>) -> io::Result<()> {
        if !self.pending.is_empty() {
            let message =
                format!("this word follows only {} of another", count(self.pending.len(), "byte"));
            self.pending.clear();
            sink.refuse(span.clone(), &message, WORD_FORM)?;
        }
        self.has_code = true;
        let (text, warning) = describe(word, self.syntax, self.cpu);
        writeln!(sink.out, "{text}")?;
        if let Some(warning) = warning {
            sink.warn(span, &warning.to_string())?;
        }
        Ok(())
    }
}

/// The text of a word, and any warning about it. To a CPU that lacks an instruction, its word is data.
fn describe(word: u32, syntax: Syntax, cpu: Cpu) -> (String, Option<loongasm::isa::EncodeError>) {
    let inst = Inst::decode(word);
    match inst.and_then(|inst| inst.opcode().require(cpu).err()) {
        Some(missing) => (syntax.data(word), Some(missing)),
        None => (syntax.decode(word), inst.and_then(|inst| inst.validate().err())),
    }
}

/// A word in hex: after `0x`, or as eight digits. Fewer bare digits might be meant as decimal.
pub fn parse_word(text: &[u8]) -> Option<u32> {
    let digits = match text {
        [b'0', b'x' | b'X', digits @ ..] => digits,
        _ if text.len() == 8 => text,
        _ => return None,
    };
    options::hex(str::from_utf8(digits).ok()?)?.try_into().ok()
}
