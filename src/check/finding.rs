//! What a check or an audit finds.

use alloc::boxed::Box;
use alloc::string::String;
use core::fmt;

use crate::isa::Inst;

/// How sure and how grave a [`Finding`] is. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The code may be wrong, or is wrong only on some machines.
    Warning,
    /// The code is wrong.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// A kind of fault. Users filter on its name, so that never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    pub(super) name: &'static str,
    pub(super) repair: &'static str,
}

/// The rules that a check and an audit share.
impl Rule {
    pub(super) const SHARED: &[Self] = &[
        Self::REGISTER_OVERLAP,
        Self::ERRATUM,
        Self::MISSING_FEATURE,
        Self::SC_MISMATCH,
        Self::TORN_READ,
        Self::UNORDERED_HALVES,
        Self::LOAD_WRITES,
        Self::NEIGHBOUR_CHANGED,
    ];

    pub(super) const REGISTER_OVERLAP: Self = Self {
        name: "register-overlap",
        repair: "put the result in a third register, or in $zero",
    };
    pub(super) const ERRATUM: Self = Self {
        name: "erratum",
        repair: "use the `_db` form or an LL/SC loop, unless every LA664 has the firmware fix",
    };
    pub(super) const MISSING_FEATURE: Self = Self {
        name: "missing-feature",
        repair: "use a sequence that this CPU has, or choose one at run time by CPUCFG",
    };
    pub(super) const SC_MISMATCH: Self = Self {
        name: "sc-mismatch",
        repair: "give `sc` the address and the width of its `ll`; `sc.q` pairs with `ll.d`",
    };
    pub(super) const LOAD_WRITES: Self = Self {
        name: "load-writes",
        repair: "use a plain load, `vld` for 128 bits: `sc` and AM* fault on a read-only page",
    };
    pub(super) const NEIGHBOUR_CHANGED: Self = Self {
        name: "neighbour-changed",
        repair: "merge only the location's bits into the word, as `old ^ (old ^ new) & mask`, within the LL/SC loop",
    };
    pub(super) const TORN_READ: Self = Self {
        name: "torn-read",
        repair: "read with one aligned access, `vld` for 128 bits, or write the halves back with `sc.q` and retry if that fails",
    };
    pub(super) const UNORDERED_HALVES: Self = Self {
        name: "unordered-halves",
        repair: "put `dbar 0x700` between the `ll` and the other load",
    };
}

/// One fault at one place. It prints as a report of several lines.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) rule: Rule,
    pub(super) severity: Severity,
    pub(super) message: String,
    pub(super) symbol: Option<String>,
    pub(super) address: Option<u64>,
    pub(super) inst: Option<Inst>,
    pub(super) example: Option<String>,
    /// Only an audit has it.
    pub(super) site: Option<Box<Site>>,
}

/// Where an instruction is in its file.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) section: String,
    pub(super) section_number: usize,
    pub(super) file_offset: u64,
    pub(super) is_surely_code: bool,
    pub(super) source: Option<(String, u64)>,
}

impl Finding {
    /// The name of the kind of fault, as listed in `docs/check.md` and `docs/audit.md`.
    pub fn rule(&self) -> &'static str {
        self.rule.name
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, on one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The function that it is in.
    pub fn symbol(&self) -> Option<&str> {
        self.symbol.as_deref()
    }

    /// Where the instruction is: its address in a linked file, and otherwise its offset in its section
    /// or its slice.
    pub fn address(&self) -> Option<u64> {
        self.address
    }

    /// In an audit, the name of the instruction's section.
    pub fn section(&self) -> Option<&str> {
        Some(&self.site.as_ref()?.section)
    }

    /// In an audit, the instruction's offset in its file, or in its member of an archive.
    pub fn file_offset(&self) -> Option<u64> {
        Some(self.site.as_ref()?.file_offset)
    }

    /// False if an audit has seen nothing reach the word, which then only looks like code.
    pub fn is_surely_code(&self) -> bool {
        self.site.as_ref().is_none_or(|site| site.is_surely_code)
    }

    /// In an audit, the path and the line of the source, if DWARF gives them.
    pub fn source_line(&self) -> Option<(&str, u64)> {
        let (path, line) = self.site.as_ref()?.source.as_ref()?;
        Some((path, *line))
    }

    /// The instruction at fault, or the one where the fault shows.
    pub fn inst(&self) -> Option<Inst> {
        self.inst
    }

    /// A run that shows the fault: the inputs, each step, and what should have come of it.
    pub fn counter_example(&self) -> Option<&str> {
        self.example.as_deref()
    }

    /// The usual way to mend it.
    pub fn repair(&self) -> &'static str {
        self.rule.repair
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}\n  -->", self.severity, self.rule.name, self.message)?;
        if let Some(symbol) = &self.symbol {
            write!(f, " {}", symbol.escape_debug())?;
        }
        if let Some((address, inst)) = self.address.zip(self.inst) {
            write!(f, " at {address:#x}: {inst}")?;
        }
        for line in self.example.iter().flat_map(|example| example.lines()) {
            write!(f, "\n   | {line}")?;
        }
        write!(f, "\n   = repair: {}", self.rule.repair)
    }
}
