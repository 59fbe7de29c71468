//! Turns a fault into an error that says which instruction is to blame, and where it is.

use alloc::format;
use alloc::string::{String, ToString};

use super::fault::Fault;
use super::image::Image;
use super::thread::{STACK_SIZE, Thread};
use crate::error::{Error, error};
use crate::isa::Gpr;

/// A thread that cannot go on.
pub(super) struct Stopped<'a> {
    pub(super) image: &'a Image,
    pub(super) thread: &'a Thread,
    /// The thread's number, unless it is the only thread.
    pub(super) number: Option<usize>,
}

impl Stopped<'_> {
    pub(super) fn by(&self, fault: Fault) -> Error {
        let pc = self.thread.core.pc;
        match (self.image.fetch(pc), self.thread.previous) {
            (Err(Fault::Unmapped(_) | Fault::Misaligned(_) | Fault::NotExecutable(_)), from) => {
                self.astray(from, fault)
            }
            _ => self.at(pc, fault),
        }
    }

    pub(super) fn by_limit(&self, limit: u64) -> Error {
        let pc = self.thread.core.pc;
        let place = self.subject(pc);
        let error = error!(Limit, "still running after {limit} steps, now with {place}");
        self.located(error, pc)
            .with_help("this is an endless loop or a deadlock, unless it needs a higher step limit")
    }

    fn at(&self, pc: u64, fault: Fault) -> Error {
        let error = match fault {
            Fault::Unmapped(address) if let Some(name) = self.image.undefined_at(address) => {
                return self.undefined(pc, "uses", name);
            }
            Fault::Unmapped(address) if self.is_below_stack(address) => {
                self.blame(pc, format!("overflows the stack of {} MiB", STACK_SIZE >> 20))
            }
            _ => self.blame(pc, fault.to_string()),
        };
        self.located(error, pc)
    }

    /// There is no code at `pc`, which is the fault of the instruction that led there.
    fn astray(&self, from: Option<u64>, fault: Fault) -> Error {
        let pc = self.thread.core.pc;
        let Some(from) = from else {
            return error!(Fault, "there is no code at {pc:#x}, where the thread starts");
        };
        let deed = match self.image.undefined_at(pc) {
            Some(name) if fault == Fault::Unmapped(pc) => {
                return self.undefined(from, "calls", name);
            }
            Some(name) => format!("calls `{name}`, which {fault}"),
            None if pc == from.wrapping_add(4) => "is the end of the code, with no return".into(),
            None => format!("jumps to {pc:#x}, where there is no code"),
        };
        self.located(self.blame(from, deed), from)
    }

    fn undefined(&self, pc: u64, verb: &str, name: &str) -> Error {
        let help = if is_128_bit_atomic(name) {
            "128-bit atomics need no library if they are compiled for the la664"
        } else {
            "no other file is loaded, and no indirect function is resolved"
        };
        let deed = format!("{verb} `{}`, which the file does not define", name.escape_debug());
        self.located(self.blame(pc, deed), pc).with_help(help)
    }

    fn is_below_stack(&self, address: u64) -> bool {
        let sp = self.thread.gpr(Gpr::SP);
        (sp..self.thread.stack).contains(&address)
    }

    fn blame(&self, pc: u64, deed: String) -> Error {
        error!(Fault, "{} {deed}", self.subject(pc))
    }

    fn subject(&self, pc: u64) -> String {
        if let Some(name) = self.image.undefined_at(pc) {
            return format!("a call of `{}`", name.escape_debug());
        }
        let what = self.image.fetch(pc).map_or("the word".into(), |inst| format!("`{inst}`"));
        let thread = self.number.map_or(String::new(), |number| format!(" on thread {number}"));
        format!("{what} at {:#x}{thread}", self.image.locate(pc).1)
    }

    fn located(&self, error: Error, pc: u64) -> Error {
        match self.image.locate(pc) {
            (Some(name), _) => error.in_function(name),
            (None, _) => error,
        }
    }
}

/// The generic forms, such as `__atomic_load`, take any size and stay calls on every CPU.
fn is_128_bit_atomic(name: &str) -> bool {
    (name.starts_with("__atomic_") || name.starts_with("__sync_")) && name.ends_with("_16")
}
