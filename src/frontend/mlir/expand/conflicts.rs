//! TensorFlow's side-effect analysis: an op follows each earlier one that touches the same variable,
//! if either writes it and the two are not in parallel branches.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::value::Handle;
use super::{Expanded, Expander};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::OpKind;
use crate::frontend::mlir::syntax::Op;
use crate::ir::Effect;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Access {
    variable: u32,
    is_read: bool,
}

/// A variable that every access reads. So an op that writes it conflicts with all of them.
const WORLD: u32 = u32::MAX;

/// The attribute that says which branches an op is in, as in `r0:1,p2:0`.
const IDS: &str = "_parallel_execution_ids";
const MAX_GROUPS: usize = 64;

/// A `parallel_execute` such as `p0`, or a `replicate` such as `r0`.
type Group = (char, u64);

#[derive(Clone, Copy, PartialEq)]
struct Branch {
    group: Group,
    number: u64,
}

/// The branches that an op is in.
type Branches = Vec<Branch>;

/// An access that a later op may need an edge from.
#[derive(Clone, Copy)]
struct OpenAccess {
    /// The position of its op in the list.
    position: usize,
    exit: Effect,
}

#[derive(Default)]
struct OpenAccesses {
    writes: Vec<OpenAccess>,
    reads: Vec<OpenAccess>,
}

/// The analysis of one list of ops.
pub(super) struct Conflicts {
    /// By position in the list.
    branches: Vec<Branches>,
    /// The last position that has each group.
    ends: HashMap<Group, usize>,
    /// By variable.
    open: HashMap<u32, OpenAccesses>,
}

impl Expander<'_, '_> {
    pub(super) fn note_access(&mut self, handle: Handle, is_write: bool) {
        let is_opaque = self.variables.all[handle.variable as usize].is_opaque;
        self.accesses.push(Access { variable: WORLD, is_read: !is_opaque });
        self.accesses.push(Access { variable: handle.variable, is_read: !is_write });
    }

    pub(super) fn note_unknown_effect(&mut self) {
        self.accesses.push(Access { variable: WORLD, is_read: false });
    }

    pub(super) fn conflicts(&self, ops: &[u32]) -> Result<Conflicts> {
        let branches = ops
            .iter()
            .map(|&op| self.branches(&self.file.ops[op as usize]))
            .collect::<Result<Vec<_>>>()?;
        let mut ends = HashMap::new();
        for (position, own) in branches.iter().enumerate() {
            ends.extend(own.iter().map(|branch| (branch.group, position)));
        }
        Ok(Conflicts { ends, branches, open: HashMap::new() })
    }

    /// The op whose ids hold for `op`: itself, or the one that an island wraps.
    pub(super) fn tagged<'o>(&'o self, op: &'o Op) -> Option<&'o Op> {
        let wrapped = match (op.kind, &op.regions[..]) {
            (OpKind::Island, [region]) if region.ops.len() == 1 => {
                Some(&self.file.ops[region.ops[0] as usize])
            }
            _ => None,
        };
        [Some(op), wrapped].into_iter().flatten().find(|op| self.file.has(op.attributes, IDS))
    }

    fn branches(&self, op: &Op) -> Result<Branches> {
        let Some(op) = self.tagged(op) else { return Ok(Vec::new()) };
        let ids = self.file.string(op.attributes, IDS)?.unwrap_or_default();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let branches = ids.split(',').map(parse_branch).collect::<Option<Branches>>();
        branches.filter(|branches| branches.len() <= MAX_GROUPS).ok_or_else(|| {
            error!(Syntax, "`{}` is not valid as `{IDS}`", text::excerpt(ids.as_bytes()))
                .with_help("write up to 64 pairs, such as `r0:1,p2:0`")
                .at(op.name.range())
        })
    }

    /// Orders the op at `position` after the earlier ones that it conflicts with.
    pub(super) fn add_conflicts(
        &mut self,
        conflicts: &mut Conflicts,
        position: usize,
        op: &Expanded,
    ) -> Result<()> {
        let mut accesses = Vec::from(&self.accesses[op.accesses.clone()]);
        self.work += accesses.len();
        // A write sorts before a read, and so is the one that is kept for its variable.
        accesses.sort_unstable();
        accesses.dedup_by_key(|access| access.variable);
        let Conflicts { branches, ends, open } = conflicts;
        let own = &branches[position];
        let is_parallel = |other: &Branches| {
            own.iter().any(|a| other.iter().any(|b| a.group == b.group && a.number != b.number))
        };
        // This op can stand for an earlier one if no later op is parallel to this one alone.
        let covers = |other: &Branches| {
            own.iter().all(|branch| ends[&branch.group] == position || other.contains(branch))
        };
        for Access { variable, is_read } in accesses {
            let OpenAccesses { writes, reads } = open.entry(variable).or_default();
            let mut follow = |conflicting: &mut Vec<OpenAccess>| {
                if !own.is_empty() {
                    self.join_alike(conflicting, branches);
                }
                self.work += conflicting.len();
                conflicting.retain(|earlier| {
                    let theirs = &branches[earlier.position];
                    if is_parallel(theirs) {
                        return true;
                    }
                    self.graph.must_precede(earlier.exit, op.entry);
                    is_read || !covers(theirs)
                });
            };
            let access = OpenAccess { position, exit: op.exit };
            follow(writes);
            if is_read {
                reads.push(access);
            } else {
                follow(reads);
                writes.push(access);
            }
        }
        self.check_size()
    }

    /// An op in a branch leaves many accesses open, so neighbours in the same branches become one.
    fn join_alike(&mut self, accesses: &mut Vec<OpenAccess>, branches: &[Branches]) {
        accesses.dedup_by(|next, kept| {
            let are_alike = branches[next.position] == branches[kept.position];
            if are_alike {
                let both = self.graph.join();
                self.graph.must_precede(kept.exit, both);
                self.graph.must_precede(next.exit, both);
                kept.exit = both;
            }
            are_alike
        });
    }
}

/// `p2:0` is branch 0 of the group `p2`.
fn parse_branch(text: &str) -> Option<Branch> {
    let number = |digits: &str| if digits.starts_with('+') { None } else { digits.parse().ok() };
    let letter = text.chars().next()?;
    let (group, branch) = text.strip_prefix(['p', 'r'])?.split_once(':')?;
    Some(Branch { group: (letter, number(group)?), number: number(branch)? })
}
