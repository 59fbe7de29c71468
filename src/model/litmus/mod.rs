//! Litmus tests in herd7's format, with LoongArch instructions.
//!
//! ```
//! use loongasm::isa::Cpu;
//! use loongasm::model::Model;
//! use loongasm::model::litmus::Test;
//!
//! let test = Test::parse(
//!     br"LoongArch SB
//!     { 0:$a0=x; 0:$a1=y; 0:$t0=1; 1:$a0=x; 1:$a1=y; 1:$t0=1; }
//!      P0               | P1               ;
//!      st.w $t0, $a0, 0 | st.w $t0, $a1, 0 ;
//!      dbar 0x10        | dbar 0x10        ;
//!      ld.w $t1, $a1, 0 | ld.w $t1, $a0, 0 ;
//!     exists (0:$t1=0 /\ 1:$t1=0)",
//! )?;
//! let report = test.run(Model::new(Cpu::GENERIC))?;
//! assert!(!report.holds());
//! assert_eq!(report.states().count(), 3);
//! # Ok::<(), loongasm::Error>(())
//! ```
//!
//! The method is plain enumeration. Each thread is run alone with every value that its loads could
//! return, and the axioms judge each way of fitting such runs together.

mod condition;
mod drawing;
mod enumerate;
mod hardware;
mod layout;
mod parse;
mod report;
mod runs;

use alloc::string::String;
use alloc::vec::Vec;

use condition::{Condition, Observed, Proposition};
pub use hardware::hardware_program;
use layout::Layout;
pub use report::{FinalValue, Report};

use super::Model;
use crate::error::Result;
use crate::isa::{Gpr, Inst};
use crate::text;

/// A few threads, their initial state, and a condition on their final one.
#[derive(Clone, Debug)]
pub struct Test {
    name: String,
    threads: Vec<Column>,
    layout: Layout,
    /// What a final state consists of, in the order of printing.
    shown: Vec<Observed>,
    /// Executions in which this is false do not count.
    filter: Proposition,
    condition: Condition,
}

/// One thread of a test.
#[derive(Clone, Debug, Default)]
struct Column {
    /// `None` is a word that is no instruction.
    code: Vec<Option<Inst>>,
    /// The registers that do not start as zero.
    registers: Vec<(Gpr, u64)>,
}

impl Test {
    /// Reads a test.
    pub fn parse(source: &[u8]) -> Result<Self> {
        text::check(source)?;
        parse::test(source).map_err(|error| text::locate(error, source))
    }

    /// The name on its first line.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Finds every final state that the model allows.
    ///
    /// It is an error if an allowed execution faults, or turns a loop more often than is followed.
    pub fn run(&self, model: Model) -> Result<Report<'_>> {
        let runs = runs::all(self, model)?;
        let mut report = Report::new(self, &runs);
        enumerate::executions(self, model, &runs, &mut |execution, runs| {
            report.add(execution, runs)
        })?;
        Ok(report)
    }

    /// Whatever the final state shows or the filter asks about.
    fn observed(&self) -> impl Iterator<Item = Observed> {
        self.shown.iter().copied().chain(self.filter.observed())
    }
}
