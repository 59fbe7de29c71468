//! How to assemble a file, and what comes of it.

use alloc::string::String;
use alloc::vec::Vec;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Syntax;
use crate::error::{Error, Result, error};
use crate::isa::{Cpu, Feature};
use crate::module::{Abi, Module};
use crate::text::limits::MAX_OUTPUT;

/// The options of [`Syntax::assemble`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(super) cpu: Cpu,
    abi: Option<Abi>,
    gnu: Vec<GnuOption>,
    include_folders: Vec<PathBuf>,
    pub(super) defines: Vec<(String, String)>,
    pub(super) is_syso: bool,
    pub(super) fixes_erratum: bool,
}

/// An option of GNU as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GnuOption {
    /// `-mla-global-with-pcrel`: `la.global` and `la` are `la.pcrel`.
    GlobalWithPcrel,
    /// `-mla-global-with-abs`: they are `la.abs`, and slots of the global offset table are found by their
    /// absolute addresses. The option above overrides this one.
    GlobalWithAbs,
    /// `-mla-local-with-abs`: `la.local` is `la.abs`.
    LocalWithAbs,
    /// `--keep-locals`: labels that start with `.L` stay in the object.
    KeepLocals,
    /// `--alternate`: the file starts with `.altmacro`.
    Alternate,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: Cpu::LA664,
            abi: None,
            gnu: Vec::new(),
            include_folders: Vec::new(),
            defines: Vec::new(),
            is_syso: false,
            fixes_erratum: false,
        }
    }
}

impl Options {
    /// Takes every instruction, and marks the object as LP64D.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses the instructions that `cpu` lacks.
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu, ..self }
    }

    /// The ABI to mark the object with, which must be as wide as the CPU. For LA32 the default is ILP32, with
    /// the floating-point registers that the CPU has.
    pub fn abi(self, abi: Abi) -> Self {
        Self { abi: Some(abi), ..self }
    }

    /// Switches an option of GNU as on.
    pub fn gnu(mut self, option: GnuOption) -> Self {
        self.gnu.push(option);
        self
    }

    pub(super) fn has(&self, option: GnuOption) -> bool {
        self.gnu.contains(&option)
    }

    pub(super) fn chosen_abi(&self) -> Result<Abi> {
        let is_64_bit = self.cpu.has(Feature::La64);
        match self.abi {
            Some(abi) if abi.is_64_bit() == is_64_bit => Ok(abi),
            Some(_) => Err(error!(Unsupported, "LA64 takes an LP64 ABI, and LA32 an ILP32 one")),
            None if is_64_bit => Ok(Abi::Lp64d),
            None if self.cpu.has(Feature::D) => Ok(Abi::Ilp32d),
            None if self.cpu.has(Feature::F) => Ok(Abi::Ilp32f),
            None => Ok(Abi::Ilp32s),
        }
    }

    /// Whether an object from Go's syntax is for Go's own linker, which applies no relocations in a
    /// static program. Those that can be are then resolved, and any other gets a warning.
    pub fn syso(self, is_syso: bool) -> Self {
        Self { is_syso, ..self }
    }

    /// Whether each plain AM* instruction gets its `_db`, with which an LA664 loses no update. Words that are
    /// written as data stay as they are.
    pub fn fix_erratum(self, on: bool) -> Self {
        Self { fixes_erratum: on, ..self }
    }

    /// Adds a folder to look for included files in, after those added before.
    pub fn include_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Defines a symbol in GNU syntax, or a preprocessor macro in Go's.
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.defines.push((name.into(), value.into()));
        self
    }

    /// The path and the contents of the file that `includer` calls `name`. The search goes through the
    /// folder of `includer`, the current folder and the include folders, in the order that `syntax` has.
    pub(super) fn read_included(
        &self,
        name: &str,
        includer: &str,
        syntax: Syntax,
    ) -> Result<(String, Vec<u8>)> {
        let beside = Path::new(includer).parent().unwrap_or(Path::new(""));
        let current = Path::new("");
        let (first, last) =
            if syntax == Syntax::Go { (beside, current) } else { (current, beside) };
        let folders = [first]
            .into_iter()
            .chain(self.include_folders.iter().map(PathBuf::as_path))
            .chain([last]);
        // What a fuzzer finds must not depend on the host's files.
        let is_found = |path: &PathBuf| !cfg!(fuzzing) && path.is_file();
        let path = folders.map(|folder| folder.join(name)).find(is_found);
        let path = path.ok_or_else(|| {
            error!(Include, "cannot find the file `{name}`").with_help(match name {
                "go_asm.h" => {
                    "Go makes it in the folder that `go build -work` keeps: name that with `-I`"
                }
                _ => "name its folder with `-I`",
            })
        })?;
        let mut contents = Vec::new();
        let outcome = std::fs::File::open(&path)
            .and_then(|file| file.take(MAX_OUTPUT + 1).read_to_end(&mut contents));
        let len =
            outcome.map_err(|error| error!(Include, "cannot read {}: {error}", path.display()))?;
        if len as u64 > MAX_OUTPUT {
            return Err(error!(
                Limit,
                "{} is larger than {} MiB",
                path.display(),
                MAX_OUTPUT >> 20
            ));
        }
        Ok((path.to_string_lossy().into(), contents))
    }
}

/// What an assembler makes of a file. The module means nothing if there are errors.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) module: Module,
    pub(crate) errors: Vec<Error>,
    pub(crate) warnings: Vec<Error>,
}

/// An assembled file.
#[derive(Clone, Debug)]
pub struct Assembled {
    object: Vec<u8>,
    warnings: Vec<Error>,
}

impl Assembled {
    pub(super) fn new(outcome: Outcome, abi: Abi) -> Result<Self, Vec<Error>> {
        let Outcome { mut module, errors, warnings } = outcome;
        if !errors.is_empty() {
            return Err(errors);
        }
        module.abi = abi;
        Ok(Self {
            object: crate::elf::write(&module).map_err(|error| alloc::vec![error])?,
            warnings,
        })
    }

    /// The ELF object.
    pub fn object(&self) -> &[u8] {
        &self.object
    }

    /// What is doubtful in the file, though not wrong.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }
}
