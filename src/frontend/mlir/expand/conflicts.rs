//! TensorFlow's side-effect analysis: an op follows each earlier one that touches the same variable,
//! if either writes it and the two are not in parallel branches.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::value::Handle;
use super::{Expanded, Expander};
use crate::error::{Result, error};
use crate::frontend::mlir::ops::Kind;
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

/// Groups such as `p0`, each with the branch of it that an op is in.
type Branches = Vec<((char, u64), u64)>;

/// The analysis of one list of ops.
pub(super) struct Conflicts {
    /// By position in the list.
    branches: Vec<Branches>,
    /// The last position that has each group.
    ends: HashMap<(char, u64), usize>,
    /// By variable: the writes, and the reads, that a later op may need an edge from. Each has its
    /// position and its exit.
    open: HashMap<u32, [Vec<(usize, Effect)>; 2]>,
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
        let groups = branches
            .iter()
            .enumerate()
            .flat_map(|(position, own)| own.iter().map(move |&(group, _)| (group, position)));
        Ok(Conflicts { ends: groups.collect(), branches, open: HashMap::new() })
    }

    /// The op whose ids hold for `op`: itself, or the one that an island wraps.
    pub(super) fn tagged<'o>(&'o self, op: &'o Op) -> Option<&'o Op> {
        let wrapped = match (op.kind, &op.regions[..]) {
            (Kind::Island, [region]) if region.ops.len() == 1 => {
                Some(&self.file.ops[region.ops[0] as usize])
            }
            _ => None,
        };
        [Some(op), wrapped].into_iter().flatten().find(|op| self.file.has(op.attributes, IDS))
    }

    fn branches(&self, op: &Op) -> Result<Branches> {
        let Some(op) = self.tagged(op) else { return Ok(Vec::new()) };
        let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
        let branch = |pair: &str| {
            let kind = pair.chars().next()?;
            let (group, branch) = pair.strip_prefix(['p', 'r'])?.split_once(':')?;
            Some(((kind, number(group)?), number(branch)?))
        };
        let ids = self.file.string(op.attributes, IDS)?.unwrap_or_default();
        let branches =
            ids.split(',').filter(|_| !ids.is_empty()).map(branch).collect::<Option<Branches>>();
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
        accesses.sort_unstable();
        accesses.dedup_by_key(|access| access.variable);
        let Conflicts { branches, ends, open } = conflicts;
        let own = &branches[position];
        let is_parallel =
            |other: &Branches| own.iter().any(|a| other.iter().any(|b| a.0 == b.0 && a.1 != b.1));
        // This op can stand for an earlier one if no later op is parallel to this one alone.
        let covers = |other: &Branches| {
            own.iter().all(|branch| ends[&branch.0] == position || other.contains(branch))
        };
        for Access { variable, is_read } in accesses {
            let lists = open.entry(variable).or_default();
            for list in &mut lists[..if is_read { 1 } else { 2 }] {
                if !own.is_empty() {
                    self.join_alike(list, branches);
                }
                self.work += list.len();
                list.retain(|&(earlier, exit)| {
                    let is_ordered = !is_parallel(&branches[earlier]);
                    is_ordered.then(|| self.graph.must_precede(exit, op.entry));
                    is_read || !is_ordered || !covers(&branches[earlier])
                });
            }
            lists[usize::from(is_read)].push((position, op.exit));
        }
        self.check_size()
    }

    /// An op in a branch leaves many entries open, so neighbours in the same branches become one.
    fn join_alike(&mut self, list: &mut Vec<(usize, Effect)>, branches: &[Branches]) {
        list.dedup_by(|next, kept| {
            let are_alike = branches[next.0] == branches[kept.0];
            if are_alike {
                let both = self.graph.join();
                [kept.1, next.1].into_iter().for_each(|exit| self.graph.must_precede(exit, both));
                kept.1 = both;
            }
            are_alike
        });
    }
}

const IDS: &str = "_parallel_execution_ids";
const MAX_GROUPS: usize = 64;
