//! `loongasm decode`.

use std::ffi::OsString;
use std::io::Write;
use std::ops::Range;

use loongasm::isa::{Cpu, Inst};
use loongasm::syntax::Syntax;

use crate::files;
use crate::options::{SyntaxName, Target};
use crate::report::{Failure, Report};

/// Print the instructions of words, a line for each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm decode 0x386a148c 38720700
  loongasm decode --syntax go 0x386a148c")]
pub struct Arguments {
    /// The assembly syntax
    #[arg(long, value_enum, default_value_t)]
    syntax: SyntaxName,

    #[command(flatten)]
    target: Target,

    /// In hex: after 0x, or as exactly eight digits. Without any, standard input has them
    #[arg(value_name = "WORD")]
    words: Vec<OsString>,
}

pub const WORD_FORM: &str = "a word is 32 bits in hex: after `0x`, or as exactly eight digits";

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let (syntax, cpu) = (Syntax::from(arguments.syntax), arguments.target.or_everything());
    files::each_item(&arguments.words, |source, out| {
        for span in fields(source.text) {
            let Some(word) = parse_word(&source.text[span.clone()]) else {
                out.flush()?;
                report.error_at(source, span, "this is not a word", WORD_FORM);
                continue;
            };
            let (text, warning) = describe(word, syntax, cpu);
            writeln!(out, "{text}")?;
            if let Some(warning) = warning {
                out.flush()?;
                report.warning_at(source, span, &warning.to_string());
            }
        }
        Ok(())
    })
}

/// To a CPU that lacks an instruction, its word is undefined.
fn describe(word: u32, syntax: Syntax, cpu: Cpu) -> (String, Option<loongasm::isa::EncodeError>) {
    let inst = Inst::decode(word);
    match inst.and_then(|inst| inst.opcode().require(cpu).err()) {
        Some(missing) => (syntax.data(word), Some(missing)),
        None => (syntax.decode(word), inst.and_then(|inst| inst.validate().err())),
    }
}

/// Where the words of a line are. Blanks or commas part them, and a comment may follow.
fn fields(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = if line.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let is_gap = |byte: &&u8| byte.is_ascii_whitespace() || **byte == b',';
    std::iter::from_fn(move || {
        let start = at + line[at..].iter().take_while(is_gap).count();
        at =
            start + line[start..].iter().take_while(|byte| !is_gap(byte) && **byte != b'#').count();
        (start < at && !line[start..].starts_with(b"//")).then_some(start..at)
    })
}

/// Fewer than eight bare digits might be meant as decimal.
pub fn parse_word(text: &[u8]) -> Option<u32> {
    let digits = match text {
        [b'0', b'x' | b'X', digits @ ..] => digits,
        _ if text.len() == 8 => text,
        _ => return None,
    };
    u32::from_str_radix(str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?, 16)
        .ok()
}
