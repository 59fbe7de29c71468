//! The kinds of fault that only a check finds.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::check::finding::{Rule, Severity};
use crate::isa::{Inst, Pairs};

macro_rules! rules {
    ($($constant:ident $name:literal $repair:literal)*) => {
        $(pub(super) const $constant: Rule = Rule { name: $name, repair: $repair };)*
        pub(in crate::check) const RULES: &[Rule] = &[$($constant),*];
    };
}

rules! {
    WRONG_RESULT "wrong-result"
        "follow the result back through the steps; often a lane is not shifted down, or the sides of a comparison are not extended alike"
    WRONG_EXTENSION "wrong-extension"
        "extend the result as the signature says; every narrow AM* and `ll.w` sign-extends"
    WRONG_MEMORY "wrong-memory"
        "check the opcode and its width, and extend both sides of a comparison alike: `ll.w` sign-extends"
    CALLEE_SAVED "callee-saved" "use a temporary register, or save this one and restore it"
    CLOBBERED "clobbered" "leave the register alone, or name it as `scratch`"
    LIBRARY_CALL "library-call" "call the function for the location's size, with its address and one of C's orderings"
    RESERVED_REGISTER "reserved-register"
        "leave $tp and $r21 alone, and move $sp only by multiples of 16, to make a frame"
    BELOW_STACK "below-stack" "lower $sp before the store, and raise it only after the last load"
    ODD_FRAME "odd-frame" "make the frame a multiple of 16 bytes"
    NOT_ATOMIC "not-atomic"
        "use one AM*, or go back to the read when `sc` or `amcas` fails, with every input intact: both overwrite `rd`"
    NO_PROGRESS "no-progress"
        "read the location again on each attempt, and leave the loop when `sc` gives 1"
    FAULT "fault"
        "take arguments and return as a C function does, and access only the location, by its aligned address, and the frame"
    MISSING_ACQUIRE "missing-acquire"
        "put `dbar 0x14` after the read, also on an exit that skips `sc`, or use the `_db` form"
    MISSING_RELEASE "missing-release" "put `dbar 0x12` before the write, or use the `_db` form"
    MISSING_STORE_LOAD "missing-store-load"
        "put `dbar 0x18` after the write, or use the `_db` form: the seq_cst loads of LLVM and Go have no barrier before them"
    WEAK_FENCE "weak-fence"
        "use `dbar 0x14` for acquire, `dbar 0x12` for release, and `dbar 0x10` for both or for seq_cst"
    SAME_ADDRESS_ORDER "same-address-order" "put `dbar 0x700` after the read"
    UNKNOWN_HINT "unknown-hint" "use a hint from 0 to 0x1e, or 0x700"
}

/// `rule`, with a repair that suits a function of more than one operation.
pub(super) fn for_routine(rule: Rule) -> Rule {
    let repair = match rule {
        WRONG_RESULT | WRONG_MEMORY => {
            "find the first step at which the run departs from what is expected"
        }
        MISSING_ACQUIRE => {
            "make the later access after the read, with `dbar 0x14` between them or the `_db` form"
        }
        MISSING_RELEASE => {
            "make the earlier access before the write, with `dbar 0x12` between them or the `_db` form"
        }
        MISSING_STORE_LOAD => {
            "make the load after the write, with `dbar 0x10` between them or the `_db` form"
        }
        NO_PROGRESS => {
            "read each location again in every turn, and leave the loop when the specification does"
        }
        _ => rule.repair,
    };
    Rule { repair, ..rule }
}

pub(super) const OLDER_VALUE: &str =
    "without `ld-seq-sa`, a later load of the same address can see an older value";
pub(super) const LOAD_FAULTS: &str = "the load writes, so it faults on read-only memory";
pub(super) const UNEXTENDED: &str = "the result is not extended as the signature says";

/// A finding, before it has its counter-example.
pub(super) struct Flaw {
    pub(super) rule: Rule,
    pub(super) severity: Severity,
    pub(super) site: Option<(u64, Inst)>,
    pub(super) message: String,
    /// Whether the run went wrong in itself, rather than being one that a weaker machine could spoil.
    pub(super) spoils_run: bool,
}

impl Flaw {
    /// A run that faults, or ends with the wrong values.
    pub(super) fn outcome(
        rule: Rule,
        site: Option<(u64, Inst)>,
        message: impl Into<String>,
    ) -> Self {
        Self { rule, severity: Severity::Error, site, message: message.into(), spoils_run: true }
    }
}

/// A rule that one instruction of a run breaks. It costs nothing to make, since most runs of a faulty
/// function repeat the same few.
#[derive(Clone, Copy)]
pub(super) struct Breach {
    pub(super) rule: Rule,
    pub(super) severity: Severity,
    pub(super) site: Option<(u64, Inst)>,
    pub(super) message: Message,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Message {
    Text(&'static str),
    /// A fence leaves these pairs of accesses unordered.
    Unordered(Pairs),
    /// In a routine, the later of two accesses can take effect first.
    Passes {
        earlier: Mention,
        later: Mention,
    },
}

/// An access, as a message names it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mention {
    /// "load", "store" or "update".
    pub(super) noun: &'static str,
    /// The address of its instruction in a listing. `None` for one of the caller's.
    pub(super) address: Option<u64>,
}

impl Breach {
    pub(super) fn error(rule: Rule, site: Option<(u64, Inst)>, message: &'static str) -> Self {
        Self { rule, severity: Severity::Error, site, message: Message::Text(message) }
    }

    pub(super) fn warning(rule: Rule, site: Option<(u64, Inst)>, message: &'static str) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, site, message) }
    }

    /// Whether a barrier is missing on the way from the site to the return.
    pub(super) fn depends_on_exit(&self) -> bool {
        !matches!(self.message, Message::Passes { .. })
            && [MISSING_ACQUIRE, MISSING_STORE_LOAD, SAME_ADDRESS_ORDER].contains(&self.rule)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Unordered(pairs) => f.write_str(&reorderings(*pairs).join("; ")),
            Self::Passes { earlier, later } => {
                let named = |mention: &Mention, when| match mention.address {
                    Some(address) => format!("the {} at {address:#x}", mention.noun),
                    None => format!("{when} {} of the caller's", mention.noun),
                };
                write!(f, "{} can pass {}", named(later, "a later"), named(earlier, "an earlier"))
            }
        }
    }
}

/// What can happen if these pairs are not kept in order.
fn reorderings(pairs: Pairs) -> Vec<&'static str> {
    let all = [
        (Pairs::LOAD_LOAD, "a later load can pass an earlier load"),
        (Pairs::LOAD_STORE, "a later store can pass an earlier load"),
        (Pairs::STORE_STORE, "a later store can pass an earlier store"),
        (Pairs::STORE_LOAD, "a later load can pass an earlier store"),
    ];
    all.into_iter().filter(|&(pair, _)| pairs.has_any(pair)).map(|(_, text)| text).collect()
}

impl From<Breach> for Flaw {
    fn from(Breach { rule, severity, site, message }: Breach) -> Self {
        Self { rule, severity, site, message: message.to_string(), spoils_run: false }
    }
}
