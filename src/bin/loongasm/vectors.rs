//! `loongasm vectors`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use loongasm::isa::{Feature, Opcode};
use loongasm::verify::{self, Format};

use crate::files;
use crate::options::AnyTarget;
use crate::report::{Failure, Report};

/// Print test vectors for an encoder
#[derive(Args)]
#[command(after_help = "Examples:
  loongasm vectors --mnemonic 'amcas*,ll.?'
  loongasm vectors --extension base --format c -o vectors.h
  loongasm vectors --extension lsx --format raw-be -o lsx.bin")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,

    /// How to write them
    #[arg(long, value_enum, default_value = "tsv")]
    format: FormatName,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

/// Which vectors.
#[derive(Args)]
pub struct Selection {
    /// Only these mnemonics. A list has commas, and * and ? are wildcards
    #[arg(long, value_name = "LIST", value_parser = parse_mnemonics)]
    mnemonic: Vec<Vec<Opcode>>,

    /// Only the instructions of these extensions: base, f, d, lsx, lasx, lbt, lvz, lamcas and so on
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_extension)]
    extension: Vec<Extension>,

    #[command(flatten)]
    target: AnyTarget,

    /// Chooses the random operands
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

/// `None` stands for the instructions that need no feature.
#[derive(Clone, Copy)]
struct Extension(Option<Feature>);

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    /// Columns with tabs between them
    Tsv,
    /// One JSON object
    Json,
    /// A C header
    C,
    /// Lines for the test data of Go's assembler
    Go,
    /// A test for llvm-mc and FileCheck
    LlvmMc,
    /// The valid words, little-endian
    Raw,
    /// The valid words, big-endian
    RawBe,
}

fn parse_mnemonics(list: &str) -> Result<Vec<Opcode>, String> {
    verify::opcodes_matching(list).map_err(|error| error.to_string())
}

fn parse_extension(name: &str) -> Result<Extension, String> {
    if name.eq_ignore_ascii_case("base") {
        return Ok(Extension(None));
    }
    name.parse()
        .map(|feature| Extension(Some(feature)))
        .map_err(|error| format!("{error}, or `base`"))
}

impl Selection {
    pub fn opcodes(&self, report: &mut Report) -> Result<Vec<Opcode>, Failure> {
        let is_in = |opcode: Opcode, Extension(feature): Extension| match feature {
            Some(feature) => opcode.features().any(|needed| needed == feature),
            None => opcode.features().next().is_none(),
        };
        let is_chosen = |&opcode: &Opcode| {
            opcode.require(self.target.or_everything()).is_ok()
                && (self.mnemonic.is_empty()
                    || self.mnemonic.iter().any(|list| list.contains(&opcode)))
                && (self.extension.is_empty()
                    || self.extension.iter().any(|&extension| is_in(opcode, extension)))
        };
        let opcodes = Vec::from_iter(Opcode::all().filter(is_chosen));
        if opcodes.is_empty() {
            return Err(report.plain_error("no instruction fits all of the options"));
        }
        Ok(opcodes)
    }
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let format = match arguments.format {
        FormatName::Tsv => Format::Tsv,
        FormatName::Json => Format::Json,
        FormatName::C => Format::C,
        FormatName::Go => Format::Go,
        FormatName::LlvmMc => Format::LlvmMc,
        FormatName::Raw => Format::RawLittleEndian,
        FormatName::RawBe => Format::RawBigEndian,
    };
    let opcodes = arguments.selection.opcodes(report)?;
    let seed = arguments.selection.seed;
    let vectors =
        Vec::from_iter(opcodes.into_iter().flat_map(|opcode| verify::vectors(opcode, seed)));
    let mut contents = Vec::new();
    verify::export(&vectors, seed, format, &mut contents)?;
    files::write(&arguments.output, &contents)
}
