//! Installed assemblers as encoders.
//!
//! None of them writes code for a file that has an error, and some stop at the first or name no line.
//! So a file is tried again without the lines that were named, or else in halves.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::time::Duration;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::process::Command;

use super::Vector;
use super::answer::Answer;
use super::process::{self, Transcript};
use crate::elf::read::{ANY_LOONGARCH, Object};
use crate::error::{Result, error};
use crate::isa::Opcode;

/// The word that follows the code of each line, to tell one line's from the next. It is no instruction.
const SEPARATOR: u32 = u32::MAX;
const SOURCE: &str = "vectors.s";
const OBJECT: &str = "vectors.o";
/// How many lines that must be refused go in one file. GNU as needs a run for each.
const REJECTS_PER_FILE: usize = 64;

/// An assembler that [`Encoder::tool`](super::Encoder::tool) can drive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// `llvm-mc`.
    LlvmMc,
    /// `loongarch64-linux-gnu-as`.
    GnuAs,
    /// `go tool asm`.
    Go,
}

/// The index of a vector, and its line.
type Line = (usize, String);

struct Session {
    tool: Tool,
    command: Command,
    folder: tempfile::TempDir,
    timeout: Duration,
    answers: Vec<Answer>,
}

/// The vector in Go's syntax. A branch has none, since Go counts its distance in lines of source.
pub(super) fn go_line(vector: &Vector) -> Option<String> {
    let plain =
        Vector::plain(vector.opcode).inst().ok().filter(|inst| inst.target_offset().is_none())?;
    crate::syntax::go_line_like(plain, &vector.operands().collect::<Vec<_>>())
}

impl Tool {
    pub(super) fn answers(
        self,
        program: Option<&OsStr>,
        vectors: &[Vector],
        timeout: Duration,
    ) -> Result<Vec<Answer>> {
        let folder = tempfile::tempdir()
            .map_err(|error| error!(Tool, "cannot make a temporary folder: {error}"))?;
        let command = self.command(program, timeout)?;
        let answers = Vec::new();
        let mut session = Session { tool: self, command, folder, timeout, answers };
        session.command.current_dir(session.folder.path());
        let known = session.known_opcodes(vectors)?;
        session.answers = alloc::vec![Answer::Unasked; vectors.len()];
        let lines = vectors.iter().enumerate().filter(|(_, vector)| known.contains(&vector.opcode));
        let lines = lines.filter_map(|(index, vector)| Some((index, self.line(vector)?)));
        let (valid, invalid): (Vec<Line>, Vec<Line>) =
            lines.partition(|&(index, _)| vectors[index].inst().is_ok());
        session.assemble(valid)?;
        invalid.chunks(REJECTS_PER_FILE).try_for_each(|lines| session.assemble(lines.to_vec()))?;
        Ok(session.answers)
    }

    fn line(self, vector: &Vector) -> Option<String> {
        if self == Self::Go { go_line(vector) } else { Some(format!("{}", vector.assembly())) }
    }

    fn command(self, program: Option<&OsStr>, timeout: Duration) -> Result<Command> {
        let (usual, arguments): (_, &[&str]) = match self {
            Self::LlvmMc => (
                "llvm-mc",
                &["-triple=loongarch64", "-mcpu=la664", "-mattr=+lbt,+lvz", "-filetype=obj"],
            ),
            Self::GnuAs => ("loongarch64-linux-gnu-as", &["-mno-relax"]),
            Self::Go => ("go", &["-e", "-S", "-p", "vectors"]),
        };
        // The tool runs in a folder of its own.
        let is_path = |program: &&OsStr| std::path::Path::new(program).components().count() > 1;
        let path = program
            .filter(is_path)
            .and_then(|path| std::path::absolute(path).ok())
            .map(OsString::from);
        let mut command = Command::new(path.as_deref().or(program).unwrap_or(usual.as_ref()));
        if self == Self::Go {
            // `go tool` takes longer to start than the assembler takes to run.
            let found = process::run(command.args(["tool", "-n", "asm"]), Vec::new(), 1, timeout)?;
            let assembler = found
                .lines
                .first()
                .ok_or_else(|| error!(Tool, "`go tool -n asm` gave {}", found.ending()))?;
            command = Command::new(assembler.trim());
            command.env("GOOS", "linux").env("GOARCH", "loong64");
        }
        command.args(arguments).args(["-o", OBJECT, SOURCE]);
        Ok(command)
    }
}

impl Session {
    /// The opcodes that the tool has: those whose plain vector it takes.
    fn known_opcodes(&mut self, vectors: &[Vector]) -> Result<Vec<Opcode>> {
        let opcodes = vectors.chunk_by(|a, b| a.opcode == b.opcode).map(|same| same[0].opcode);
        // Every version has this one, which shows whether the tool works at all.
        let opcodes: Vec<Opcode> = [Opcode::ADD_D].into_iter().chain(opcodes).collect();
        let lines = opcodes
            .iter()
            .enumerate()
            .filter_map(|(index, &opcode)| Some((index, self.tool.line(&Vector::plain(opcode))?)));
        let mut lines: Vec<Line> = lines.collect();
        self.answers = alloc::vec![Answer::Unasked; opcodes.len()];
        let probe = self.attempt(&lines.drain(..1).collect::<Vec<_>>())?;
        if let Some(transcript) = probe {
            return Err(error!(
                Tool,
                "`{}` does not assemble for LoongArch: {}",
                self.command.get_program().display(),
                transcript.ending()
            ));
        }
        self.assemble(lines)?;
        let known = opcodes
            .into_iter()
            .zip(&self.answers)
            .filter(|(_, answer)| matches!(answer, Answer::Words(_)));
        Ok(known.map(|(opcode, _)| opcode).collect())
    }

    /// Records an answer for each line, in as many runs of the tool as that takes.
    fn assemble(&mut self, mut lines: Vec<Line>) -> Result<()> {
        while !lines.is_empty()
            && let Some(transcript) = self.attempt(&lines)?
        {
            let count = lines.len();
            lines = self.reject_named(lines, &transcript);
            if lines.len() < count {
                continue;
            }
            if let [(index, _)] = lines[..] {
                let has_refused = transcript.status.is_some_and(|status| status.code() == Some(1));
                self.answers[index] =
                    if has_refused { Answer::Reject } else { Answer::failure(&transcript) };
                return Ok(());
            }
            self.assemble(lines.split_off(count / 2))?;
        }
        Ok(())
    }

    /// Records a refusal of each line that the tool complains of, and returns the other lines.
    fn reject_named(&mut self, lines: Vec<Line>, transcript: &Transcript) -> Vec<Line> {
        let named = named_lines(transcript);
        let mut others = Vec::new();
        // The file's first line is its header.
        for ((index, line), number) in lines.into_iter().zip(2..) {
            if named.binary_search(&number).is_ok() {
                self.answers[index] = Answer::Reject;
            } else {
                others.push((index, line));
            }
        }
        others
    }

    /// Records the words of each line, or else returns what the tool said.
    fn attempt(&mut self, lines: &[Line]) -> Result<Option<Transcript>> {
        let (header, separator) = if self.tool == Tool::Go {
            ("TEXT f(SB), 516, $0", "WORD $")
        } else {
            (".text", ".word ")
        };
        let mut source = format!("{header}\n");
        for (_, line) in lines {
            let _ = writeln!(source, "\t{line}; {separator}{SEPARATOR:#x}");
        }
        let failed = |error| error!(Tool, "cannot use a temporary file: {error}");
        fs::write(self.folder.path().join(SOURCE), source).map_err(failed)?;
        let transcript = process::run(&mut self.command, Vec::new(), usize::MAX, self.timeout)?;
        if !transcript.status.is_some_and(|status| status.success()) {
            return Ok(Some(transcript));
        }
        let code = match self.tool {
            Tool::Go => dumped_bytes(&transcript.lines),
            _ => text_of(&fs::read(self.folder.path().join(OBJECT)).map_err(failed)?)?,
        };
        let words: Vec<u32> =
            code.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
        if words.is_empty() {
            return Err(error!(Tool, "the tool succeeds, but gives no code"));
        }
        let groups: Vec<&[u32]> = words.split(|&word| word == SEPARATOR).collect();
        // Too many groups come of an operand that was so wrong as to fill its word with ones.
        if groups.len() != lines.len() + 1 && lines.len() > 1 {
            return Ok(Some(transcript));
        }
        for (&(index, _), group) in lines.iter().zip(groups) {
            // Such a word is taken for a separator, and leaves its group empty.
            self.answers[index] = Answer::Words(if group.is_empty() {
                words.iter().copied().take(1).collect()
            } else {
                group.into()
            });
        }
        Ok(None)
    }
}

/// The numbers of the lines that the tool complains of, in order.
fn named_lines(transcript: &Transcript) -> Vec<usize> {
    if transcript.status.is_some_and(|status| status.success()) {
        return Vec::new();
    }
    // Go reports what its back end refuses on standard output, among the listing.
    let reports =
        transcript.lines.iter().map(String::as_str).filter(|line| !line.starts_with('\t'));
    let complaints = transcript
        .complaints
        .lines()
        .chain(reports)
        .filter(|line| !line.to_ascii_lowercase().contains(": warning:"));
    let number = |line: &str| {
        let (_, after_file) = line.split_once(SOURCE)?;
        let digits = after_file.strip_prefix(':')?.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok()
    };
    let mut numbers: Vec<usize> = complaints.filter_map(number).collect();
    numbers.sort_unstable();
    numbers
}

fn text_of(object: &[u8]) -> Result<Vec<u8>> {
    let object = Object::parse(object, ANY_LOONGARCH)?;
    Ok(object.sections.iter().flat_map(|section| section.code).copied().collect())
}

/// The function's rows in Go's listing: an offset, the bytes, two blanks and their characters.
fn dumped_bytes(listing: &[String]) -> Vec<u8> {
    let function = listing.iter().skip_while(|line| !line.contains(" STEXT")).skip(1);
    let rows =
        function.take_while(|line| line.starts_with('\t')).filter(|line| line.starts_with("\t0x"));
    let bytes = rows.flat_map(|row| {
        row.split("  ").next().unwrap_or("").split(' ').skip(1).take_while(|byte| byte.len() == 2)
    });
    bytes.filter_map(|byte| u8::from_str_radix(byte, 16).ok()).collect()
}
