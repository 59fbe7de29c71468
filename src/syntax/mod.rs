//! Assembly text, in and out.
//!
//! ```
//! use loongasm::isa::{Cpu, Inst};
//! use loongasm::syntax::Syntax;
//!
//! let words = Syntax::Gnu.encode("amadd_db.w $t0, $a1, $a0", Cpu::GENERIC)?;
//! assert_eq!(words, [0x386a_148c]);
//! assert_eq!(Syntax::Go.decode(words[0]), "AMADDDBW R5, (R4), R12");
//! # Ok::<(), loongasm::Error>(())
//! ```

mod dis;
mod gnu;
mod go;
pub(crate) mod listing;
mod options;
mod to_go;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

pub(crate) use go::print::line_like as go_line_like;
pub use listing::{code_listing, module_listing, try_code_listing};
pub use options::{Assembled, GnuOption, Options};

use crate::error::{Error, Result, error, require_la64};
use crate::isa::go::As;
use crate::isa::{Cpu, Inst, Opcode};
use crate::text;
pub(crate) use options::Outcome;

/// An assembly language for LoongArch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// That of the manual, GNU as and LLVM: `amadd_db.w $t0, $a1, $a0`.
    #[default]
    Gnu,
    /// That of Go's assembler: `AMADDDBW R5, (R4), R12`.
    Go,
}

impl Syntax {
    /// The words of one line of instructions that need no labels or symbols.
    pub fn encode(self, line: impl AsRef<[u8]>, cpu: Cpu) -> Result<Vec<u32>> {
        let line = line.as_ref();
        text::check(line)?;
        let words = match self {
            Self::Gnu => gnu::encode(line, cpu),
            Self::Go => go::parse::line(line, cpu),
        };
        words.map_err(|error| text::locate(error, line))
    }

    /// Assembles a whole file, or returns all of its errors. `name` is its path: errors show it, and
    /// included files are looked for beside it.
    pub fn assemble(
        self,
        name: &str,
        source: &[u8],
        options: &Options,
    ) -> Result<Assembled, Vec<Error>> {
        if self == Self::Go {
            require_la64(options.cpu, "Go's syntax").map_err(|error| [error])?;
        }
        let abi = options.chosen_abi().map_err(|error| [error])?;
        Assembled::new(self.outcome(name, source, options), abi)
    }

    /// Assembles a file as [`assemble`](Self::assemble) does, straight into the simulator, and also returns
    /// its warnings. It needs the cargo feature `sim`.
    #[cfg(feature = "sim")]
    pub fn load(
        self,
        name: &str,
        source: &[u8],
        options: &Options,
    ) -> Result<(crate::sim::Image, Vec<Error>), Vec<Error>> {
        require_la64(options.cpu, "the simulator").map_err(|error| [error])?;
        let Outcome { module, errors, warnings } = self.outcome(name, source, options);
        if !errors.is_empty() {
            return Err(errors);
        }
        let image = crate::sim::Image::from_module(&module).map_err(|error| [error])?;
        Ok((image, warnings))
    }

    pub(crate) fn outcome(self, name: &str, source: &[u8], options: &Options) -> Outcome {
        if let Err(error) = text::check(source) {
            return Outcome { errors: [error].into(), ..Outcome::default() };
        }
        match self {
            Self::Gnu => gnu::assemble(name, source, options),
            Self::Go => go::assemble(name, source, options),
        }
    }

    /// A file in this syntax as one in the syntax `to`, with its labels and comments.
    /// `docs/assemble.md` says what carries over.
    pub fn convert(
        self,
        name: &str,
        source: &[u8],
        options: &Options,
        to: Self,
    ) -> Result<String, Vec<Error>> {
        text::check(source).map_err(|error| [error])?;
        require_la64(options.cpu, "conversion").map_err(|error| [error])?;
        match (self, to) {
            (Self::Gnu, Self::Go) => to_go::convert(name, source, options),
            (Self::Go, Self::Gnu) => go::to_gnu(name, source, options),
            _ => Err([error!(Unsupported, "the text is in that syntax already")].into()),
        }
    }

    /// The text of a word. One that this syntax has no instruction for is written as data.
    pub fn decode(self, word: u32) -> String {
        let text = Inst::decode(word).and_then(|inst| match self {
            Self::Gnu => Some(inst.to_string()),
            Self::Go => go::print::inst(inst, None),
        });
        text.unwrap_or_else(|| self.data(word))
    }

    /// The text of a word as data: `.word 0x…` or `WORD $0x…`.
    pub fn data(self, word: u32) -> String {
        match self {
            Self::Gnu => format!(".word {word:#010x}"),
            Self::Go => format!("WORD ${word:#010x}"),
        }
    }
}

/// The opcodes that a name stands for, be it the manual's, an alias or Go's, in either letter case.
/// An unknown name gets an error that suggests the nearest.
pub fn opcodes_named(name: &str) -> Result<Vec<Opcode>> {
    let bytes = name.as_bytes();
    if let Some(opcode) = Opcode::from_mnemonic(bytes) {
        return Ok(alloc::vec![opcode]);
    }
    if let Some(alias) = gnu::alias(bytes) {
        return Ok(alloc::vec![alias.opcode]);
    }
    if let Some(go) = As::from_name(bytes)
        && !go.opcodes().is_empty()
    {
        return Ok(go.opcodes().to_vec());
    }
    let go_names = As::all().filter(|go| !go.opcodes().is_empty()).map(As::name);
    Err(unknown_mnemonic(bytes, Opcode::all().map(Opcode::mnemonic).chain(go_names)))
}

/// The error for a name that is not among `known`. It suggests the nearest, if edits to a third of the
/// name are enough to reach that.
pub(crate) fn unknown_mnemonic(name: &[u8], known: impl Iterator<Item = &'static str>) -> Error {
    let name = text::excerpt(name);
    let lower = name.to_ascii_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&lower, &candidate.to_ascii_lowercase());
    // Distances are slow to find, so most names are ruled out first by their letters.
    let length = lower.chars().count();
    let own = Letters::of(&lower);
    let mut nearest = None;
    let mut too_far = length.div_ceil(3) + 1;
    for candidate in known {
        if candidate.len().abs_diff(length) >= too_far
            || own.fewest_edits(length, candidate) >= too_far
        {
            continue;
        }
        let edits = distance(candidate);
        if edits < too_far {
            nearest = Some(candidate);
            too_far = edits;
        }
    }
    let error = error!(Syntax, "unknown mnemonic `{name}`");
    match nearest {
        Some(name) => error.with_help(format!("did you mean `{name}`?")),
        None => error,
    }
}

/// How often each letter occurs. The index is a character's low five bits, in which the two cases of a
/// letter agree. Other characters share those counts, which only weakens the bound.
#[derive(Clone, Copy)]
struct Letters([u8; 32]);

impl Letters {
    fn of(name: &str) -> Self {
        let mut counts = [0u8; 32];
        for letter in name.chars() {
            counts[letter as usize % 32] = counts[letter as usize % 32].saturating_add(1);
        }
        Self(counts)
    }

    /// A lower bound on the edits that turn these `length` letters into `name`, which is ASCII.
    fn fewest_edits(mut self, length: usize, name: &str) -> usize {
        let mut shared = 0;
        for letter in name.bytes() {
            let count = &mut self.0[usize::from(letter) % 32];
            shared += usize::from(*count > 0);
            *count = count.saturating_sub(1);
        }
        length.max(name.len()) - shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_never_loses_the_nearest_name() {
        let names = || Opcode::all().map(Opcode::mnemonic);
        for (index, name) in names().enumerate().step_by(37) {
            let mut typo = Vec::from(name);
            let at = index % typo.len();
            match index % 4 {
                0 => typo.insert(at, b'q'),
                1 => typo[at] = b'Z',
                2 => typo.swap(at, at.saturating_sub(1)),
                _ => typo.extend(b"_xyzzy"),
            }
            let lower = String::from_utf8_lossy(&typo).to_lowercase();
            let distance = |name: &&str| strsim::osa_distance(&lower, name);
            let nearest = names().min_by_key(distance);
            let help = nearest.filter(|name| distance(name) <= typo.len().div_ceil(3));
            let help = help.map(|name| format!("did you mean `{name}`?"));
            assert_eq!(unknown_mnemonic(&typo, names()).help(), help.as_deref(), "{lower}");
        }
    }
}
