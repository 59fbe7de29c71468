//! The options that several subcommands share.

use std::ffi::OsString;
use std::time::Duration;

use clap::{Args, ValueEnum};
use loongasm::isa::{Cpu, Feature, FeatureChanges};
use loongasm::model::Model;
use loongasm::syntax::Syntax;

/// The target of a command that knows LA32 too.
pub type AnyTarget = Target<true>;

#[derive(Args)]
pub struct Target<const TAKES_LA32: bool = false> {
    #[arg(long, value_parser = Self::checked_cpu, help = Self::CPUS)]
    pub cpu: Option<Cpu>,

    /// Features to add or remove, under LLVM's names: +lamcas,-lsx
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, value_parser = checked_features)]
    features: Vec<String>,
}

fn checked_features(list: &str) -> Result<String, loongasm::isa::UnknownName> {
    list.parse::<FeatureChanges>().map(|_| list.into())
}

impl<const TAKES_LA32: bool> Target<TAKES_LA32> {
    const CPUS: &'static str = if TAKES_LA32 {
        "The CPU: generic, la464, la664, la32r or la32s"
    } else {
        "The CPU: generic, la464 or la664"
    };

    fn checked_cpu(name: &str) -> Result<Cpu, String> {
        let cpu = name.parse::<Cpu>().map_err(|error| error.to_string())?;
        if !TAKES_LA32 && !cpu.has(Feature::La64) {
            return Err("this command is only for LA64, not for LA32".into());
        }
        Ok(cpu)
    }

    /// All the `--features` options together.
    pub fn changes(&self) -> FeatureChanges {
        self.features.join(",").parse().expect("each list has parsed alone")
    }

    pub fn is_given(&self) -> bool {
        self.cpu.is_some() || !self.features.is_empty()
    }

    /// The CPU to generate code for, which by default has only what every CPU has.
    pub fn or_generic(&self) -> Cpu {
        self.cpu.unwrap_or(Cpu::GENERIC).changed(self.changes())
    }

    /// The CPU to read code for, which by default is the LA664, since that has every instruction.
    pub fn or_everything(&self) -> Cpu {
        self.cpu.unwrap_or(Cpu::LA664).changed(self.changes())
    }

    /// What makes a C compiler define this target's macros, such as `__loongarch_asx`.
    pub fn compiler_options(&self) -> Vec<OsString> {
        if !self.is_given() {
            return Vec::new();
        }
        let cpu = self.or_generic();
        if !cpu.has(Feature::La64) {
            let architecture =
                if cpu.has(Feature::La32s) { "-march=la32v1.0" } else { "-march=la32rv1.0" };
            return vec!["--target=loongarch32-linux-gnu".into(), architecture.into()];
        }
        let architecture = match self.cpu {
            Some(Cpu::LA664) => "-march=la664",
            Some(Cpu::LA464) => "-march=la464",
            _ => "-march=loongarch64",
        };
        let vectors = if cpu.has(Feature::Lasx) {
            ["-mlsx", "-mlasx"]
        } else if cpu.has(Feature::Lsx) {
            ["-mlsx", "-mno-lasx"]
        } else {
            ["-mno-lsx", "-mno-lasx"]
        };
        [architecture].into_iter().chain(vectors).map(OsString::from).collect()
    }
}

/// The settings of the memory model.
#[derive(Args)]
pub struct Doubts {
    #[command(flatten)]
    pub target: Target,

    /// An assumption of the model to do without
    #[arg(long, value_enum, value_name = "ASSUMPTION")]
    without: Vec<Assumption>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Assumption {
    /// A store reaches all other cores at once
    MultiCopyAtomicity,
}

impl Doubts {
    pub fn model(&self) -> Model {
        Model::new(self.target.or_generic())
            .multi_copy_atomicity(!self.without.contains(&Assumption::MultiCopyAtomicity))
    }
}

#[derive(Args)]
pub struct Erratum {
    /// Let relaxed operations use the plain AM* forms, with which an LA664 can lose updates
    #[arg(long)]
    no_erratum_workaround: bool,
}

impl Erratum {
    pub fn has_workaround(&self) -> bool {
        !self.no_erratum_workaround
    }
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum SyntaxName {
    /// amadd_db.w $t0, $a1, $a0
    #[default]
    Gnu,
    /// AMADDDBW R5, (R4), R12
    Go,
}

impl From<SyntaxName> for Syntax {
    fn from(name: SyntaxName) -> Self {
        match name {
            SyntaxName::Gnu => Self::Gnu,
            SyntaxName::Go => Self::Go,
        }
    }
}

/// The number that is written with these digits, and with no sign, which `from_str_radix` would take.
pub fn hex(digits: &str) -> Option<u64> {
    if digits.starts_with('+') { None } else { u64::from_str_radix(digits, 16).ok() }
}

pub fn address(text: &str) -> Result<u64, &'static str> {
    let address = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => hex(digits),
        // With a zero in front, it is likely hex copied from a listing.
        None => text.parse().ok().filter(|&address| address == 0 || !text.starts_with('0')),
    };
    address.ok_or("an address has 64 bits, and is in decimal or in hex after `0x`")
}

/// Ends with status 2, for options that clap cannot tell to be in conflict.
pub fn wrong_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("a time is a number of seconds, such as 600 or 0.5")
}
