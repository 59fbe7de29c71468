//! What a reader is told of addresses, failures and doubts.

use alloc::format;
use alloc::string::{String, ToString};

use super::failure::{Cause, Doubt, Obstacle};
use super::memory::Region;
use super::program::Program;
use crate::model::event::Event;
use crate::sim::Fault;

/// The most bytes of an assertion that are shown.
const MAX_ASSERTION: usize = 200;

fn plus(name: &str, offset: u64) -> String {
    if offset == 0 { name.into() } else { format!("{name}+{offset}") }
}

impl Program {
    /// `count`, `heap1.0+8` for the first allocation of thread 1, `stack1-24` or `tls1+8`.
    fn name_of(&self, address: u64) -> Option<String> {
        Some(match Region::of(address) {
            Region::Image => self.image.holder(address).map(|(name, offset)| plus(name, offset))?,
            Region::Allocation { thread, number, offset } => {
                plus(&format!("heap{thread}.{number}"), offset)
            }
            Region::Stack { thread, depth } => format!("stack{thread}-{depth}"),
            Region::ThreadLocals { thread, offset } => plus(&format!("tls{thread}"), offset),
        })
    }

    pub(super) fn location(&self, address: u64) -> String {
        self.name_of(address).unwrap_or_else(|| format!("{address:#x}"))
    }

    pub(super) fn value(&self, event: &Event) -> String {
        let pointee = if event.place.bytes == 8 { self.name_of(event.value as u64) } else { None };
        pointee.map_or_else(|| event.shown_value(), |name| format!("&{name}"))
    }

    /// `worker+0x1c`.
    fn offset(&self, pc: u64) -> String {
        match self.image.holder(pc) {
            Some((function, offset)) => format!("{function}+{offset:#x}"),
            None => format!("{pc:#x}"),
        }
    }

    /// The line of an instruction, or else its offset.
    pub(super) fn source(&self, pc: u64) -> String {
        self.line_at(pc).unwrap_or_else(|| self.offset(pc))
    }

    /// `queue.c:12 (worker+0x1c)`.
    pub(super) fn site(&self, pc: u64) -> String {
        match self.line_at(pc) {
            Some(line) => format!("{line} ({})", self.offset(pc)),
            None => self.offset(pc),
        }
    }
}

impl Cause {
    pub(super) fn rule(self) -> &'static str {
        match self {
            Self::Assertion(_) => "assertion",
            Self::Abort => "abort",
            Self::ExitStatus(_) => "exit-status",
            Self::Fault(_) => "fault",
            Self::UseAfterFree { .. } => "use-after-free",
            Self::DoubleFree { .. } => "double-free",
            Self::InvalidFree { .. } => "invalid-free",
            Self::NotLocked { .. } => "invalid-unlock",
            Self::InvalidThread => "invalid-join",
            Self::Hang => "hang",
            Self::Deadlock => "deadlock",
        }
    }

    /// A phrase whose subject is the thread.
    pub(super) fn describe(self, program: &Program) -> String {
        let name = |address| program.location(address);
        match self {
            Self::Assertion(text) => {
                format!("fails the assertion `{}`", program.image.read_string(text, MAX_ASSERTION))
            }
            Self::Abort => "aborts".into(),
            Self::ExitStatus(status) => format!("ends the program with status {status}"),
            Self::Fault(Fault::Unmapped(address)) if Region::of(address) != Region::Image => {
                format!("accesses `{}`, which is out of bounds or gone", name(address))
            }
            Self::Fault(Fault::Undefined(word)) => {
                format!("runs the undefined instruction {word:#010x}")
            }
            Self::Fault(fault @ (Fault::UnpairedSc | Fault::RegisterOverlap)) => {
                format!("runs an instruction that {fault}")
            }
            Self::Fault(fault) => fault.to_string(),
            Self::UseAfterFree { address } => format!("uses `{}` after it is freed", name(address)),
            Self::DoubleFree { address } => format!("frees `{}` a second time", name(address)),
            Self::InvalidFree { address } => {
                format!("frees `{}`, which is no allocation", name(address))
            }
            Self::NotLocked { mutex } => {
                format!("unlocks `{}`, which it does not hold", name(mutex))
            }
            Self::InvalidThread => "joins a thread that does not exist, or does so twice".into(),
            Self::Hang => "loops forever".into(),
            Self::Deadlock => "waits forever".into(),
        }
    }
}

impl Doubt {
    pub(super) fn describe(self, program: &Program) -> String {
        let deed = match self.obstacle {
            Obstacle::Undefined(address) => {
                let name = program.image.undefined_at(address).unwrap_or_default();
                let hint = if name.starts_with("__atomic_") {
                    "; clang inlines the atomic operations on an aligned `__int128` with `--cpu la664`"
                } else {
                    ""
                };
                format!("uses `{name}`, which is neither defined nor built in{hint}")
            }
            Obstacle::Instruction(fault) => format!("comes to an instruction that {fault}"),
            Obstacle::Unsupported(deed) => deed.into(),
            Obstacle::Limit(count, what) => format!("goes past the limit of {count} {what}"),
        };
        format!("at {}, thread {} {deed}", program.site(self.pc), self.thread)
    }
}
