//! How to compile.

use alloc::format;
use core::num::NonZeroUsize;

use crate::error::{Result, error, require_la64};
use crate::ir::function::Function;
use crate::isa::{Cpu, Feature, FeatureChanges};
use crate::lower;

/// How to compile.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    pub(super) cpu: Option<Cpu>,
    features: FeatureChanges,
    erratum_workaround: bool,
    pub(super) keeps_comments: bool,
    pub(super) is_quick: bool,
    pub(super) threads: NonZeroUsize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: None,
            features: FeatureChanges::default(),
            erratum_workaround: true,
            keeps_comments: false,
            is_quick: false,
            threads: NonZeroUsize::MIN,
        }
    }
}

impl Options {
    /// Each function is compiled for the CPU that its source names, or else for [`Cpu::GENERIC`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles every function for `cpu`, whatever CPU its source names. A feature that the source
    /// turns off by name, such as `-ual`, stays off, unless it is `lsx` or `lasx`.
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu: Some(cpu), ..self }
    }

    /// Changes the features of each function's CPU.
    pub fn features(self, features: FeatureChanges) -> Self {
        Self { features, ..self }
    }

    /// See [`lower::Options::erratum_workaround`]. It is on by default.
    pub fn erratum_workaround(self, on: bool) -> Self {
        Self { erratum_workaround: on, ..self }
    }

    /// Whether to record the comments on atomic sequences that a listing shows.
    pub fn keep_comments(self, on: bool) -> Self {
        Self { keeps_comments: on, ..self }
    }

    /// Whether to spend no time on better registers, as `-O0` asks. Instructions are selected in the same way, and
    /// atomic sequences are the same.
    pub fn quick(self, on: bool) -> Self {
        Self { is_quick: on, ..self }
    }

    /// How many threads compile the functions. The result is the same for any number. It needs the cargo feature
    /// `threads`.
    #[cfg(feature = "threads")]
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }
}

impl Options {
    pub(super) fn atomics(self, cpu: Cpu) -> lower::Options {
        lower::Options::new(cpu).erratum_workaround(self.erratum_workaround)
    }

    pub(super) fn cpu_of(self, function: &Function) -> Result<Cpu> {
        let chosen = self.cpu.map(|cpu| restricted(cpu, function.features));
        let cpu = chosen.or(function.cpu).unwrap_or_default().changed(self.features);
        require_la64(cpu, "the compiler")?;
        if cpu.has(Feature::D) {
            return Ok(cpu);
        }
        let error = error!(
            MissingFeature,
            "the LP64D ABI needs the feature `{}`, which the CPU lacks",
            Feature::D
        );
        Err(error.with_help(format!("only LP64D is supported: compile with `+{}`", Feature::D)))
    }
}

/// `cpu` without the features that `source` removes. The vectors stay, since users remove those only to
/// keep clang from vectorising.
fn restricted(cpu: Cpu, source: FeatureChanges) -> Cpu {
    let left = cpu.changed(source);
    Feature::all_in(!0)
        .filter(|&feature| !left.has(feature) && !matches!(feature, Feature::Lsx | Feature::Lasx))
        .fold(cpu, Cpu::without)
}
