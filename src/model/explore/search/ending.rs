//! Judges a state in which no thread can go on, and no read is postponed.

use alloc::vec::Vec;

use crate::model::explore::failure::{Cause, Failure, Pause};
use crate::model::explore::runner;
use crate::model::explore::turn::Turn;
use crate::model::explore::world::World;

pub(super) enum Judgement {
    Passed,
    /// Some thread would go on, and another path of the search has it do so.
    Unfinished,
    Failed(Failure),
}

/// What a thread is left doing. Of several threads, the greatest is the one to blame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wait {
    ForThread,
    ForMutex,
    InLoop,
}

pub(super) fn judge(world: &mut World<'_>) -> Judgement {
    if let Some(failure) = world.failure {
        return Judgement::Failed(failure);
    }
    let mut waiting = Vec::new();
    let mut has_exited = false;
    for (thread, pause) in (0..).zip(&world.pauses) {
        let would_repeat = |from, to| Turn::new(world, thread, from, to).would_repeat();
        match *pause {
            Some(Pause::Ended(_)) => {}
            Some(Pause::Exited) => has_exited = true,
            Some(Pause::Joining(_)) => waiting.push((thread, Wait::ForThread)),
            Some(Pause::Locked(read)) if would_repeat(read, read + 1) => {
                waiting.push((thread, Wait::ForMutex))
            }
            Some(Pause::Idle { from, to }) if would_repeat(from, to) => {
                waiting.push((thread, Wait::InLoop))
            }
            _ => return Judgement::Unfinished,
        }
    }
    // The end of the process ends every wait.
    if has_exited {
        return Judgement::Passed;
    }
    // Of equals the last is taken, so this takes the lowest number.
    let culprit = waiting.iter().rev().max_by_key(|(_, wait)| *wait);
    let Some(&(thread, wait)) = culprit else { return Judgement::Passed };
    if waiting.iter().any(|&(thread, _)| lets_another_out(world, thread, &waiting)) {
        return Judgement::Unfinished;
    }
    let stuck = &world.task(thread).thread;
    let cause = if wait == Wait::InLoop { Cause::Hang } else { Cause::Deadlock };
    Judgement::Failed(Failure { thread, pc: stuck.site, accesses: stuck.history.accesses, cause })
}

/// Whether another of the `waiting` threads would get out at some point of this one's turn, as when a
/// loop gives up a lock and takes it again. A scheduler is trusted to let that happen in the end.
fn lets_another_out(world: &mut World<'_>, thread: u8, waiting: &[(u8, Wait)]) -> bool {
    let Some(Pause::Idle { from, to }) = world.pauses[usize::from(thread)] else { return false };
    let writes = Turn::new(world, thread, from, to).writes();
    let mut others =
        waiting.iter().filter(|&&(other, wait)| other != thread && wait != Wait::ForThread);
    others.any(|&(other, _)| {
        (1..writes.len()).any(|made| runner::would_escape(world, other, &writes[..made]))
    })
}
