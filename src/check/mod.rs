//! Checks atomic sequences against their specification, and audits binaries that have none.
//!
//! A JIT's own tests can hand over the bytes that it emits. `docs/check.md` says what a pass proves.
//!
//! ```
//! use loongasm::check::{self, Options, Verdict};
//! use loongasm::emit::Assembler;
//! use loongasm::isa::{Cpu, Gpr};
//!
//! let spec = loongasm::frontend::llvm::parse(
//!     "define zeroext i8 @add(ptr %p, i8 %v) {
//!        %old = atomicrmw add ptr %p, i8 %v seq_cst
//!        ret i8 %old
//!      }",
//! )?;
//! let mut asm = Assembler::new(Cpu::LA664);
//! asm.amadd_db_b(Gpr::T0, Gpr::A1, Gpr::A0);
//! asm.move_(Gpr::A0, Gpr::T0);
//! asm.ret();
//!
//! let report = check::code(&asm.finish()?.try_to_bytes()?, &spec, "add", Options::new().cpu(Cpu::LA664))?;
//! assert_eq!(report.verdict(), Verdict::Faulty, "{report}");
//! assert_eq!(report.findings()[0].rule(), "wrong-extension");
//! # Ok::<(), loongasm::Error>(())
//! ```

mod audit;
mod finding;
mod options;
mod sequence;

pub use audit::{Audit, Fix, audit, fix, may_hold_code};
pub use finding::{Finding, Severity};
pub use options::Options;
pub use sequence::{Checker, Report, Trace, Verdict, code, file, operation};

use finding::Rule;

/// The rules of a check and those of an audit.
fn all_rules() -> impl Iterator<Item = Rule> {
    Rule::SHARED.iter().chain(sequence::RULES).copied().chain(audit::rules())
}
