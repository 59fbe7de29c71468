//! Whether a specification can call out of its module, on any path at all.

use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::check::sequence::run::is_idle;
use crate::ir::function::Function;
use crate::ir::module::Body;
use crate::ir::{Block, Module, Op};

/// The name of a function that `function` may come to call, and whose effects are not known. One that never
/// returns does not count.
pub(super) fn unknown_callee<'m>(module: &'m Module, function: &'m Function) -> Option<&'m str> {
    let mut seen = HashSet::new();
    let mut pending = Vec::from([function]);
    while let Some(function) = pending.pop() {
        let blocks =
            (0..function.blocks.len() as u32).map(|block| function.insts_of(Block::at(block)));
        let returning = blocks
            .filter(|insts| insts.last().is_some_and(|last| !matches!(last.op, Op::Unreachable)));
        let calls = returning.flatten().filter(|inst| matches!(inst.op, Op::Call(..)));
        for (callee, _) in calls.filter_map(|call| module.resolved(function.direct_callee(call)?)) {
            let data = module.data(callee);
            match &data.body {
                Body::Function(callee) if seen.insert(data.name.as_str()) => pending.push(callee),
                Body::Function(_) => {}
                _ if is_idle(&data.name)
                    || matches!(&*data.name, "memcpy" | "memmove" | "memset") => {}
                _ => return Some(&data.name),
            }
        }
    }
    None
}
