//! Follows the paths from one instruction, nearest first, at a bounded cost.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::iter;

use super::code::{Code, Flow, PlacedInst};
use super::reach::Reach;
use crate::elf::read::Place;

/// How many instructions one walk may visit. The longest real LL/SC loops have a few dozen.
pub(super) const STEPS: usize = 256;

/// How many instructions before one are read, to learn how its registers are related.
const LEAD_IN: usize = 32;

/// In how many states a walk may jump to one place, so that a counted loop does not use up its steps.
const STATES: usize = 4;

/// What a visitor makes of a path.
pub(super) enum Path<S> {
    Ends,
    Continues,
    /// At a conditional branch: the state if it is taken and if not, or `None` for what cannot happen.
    Forks {
        taken: Option<S>,
        not_taken: Option<S>,
    },
}

impl<S> Path<S> {
    /// At a conditional branch that can go only one way.
    pub(super) fn decided(is_taken: bool, state: S) -> Self {
        if is_taken {
            Self::Forks { taken: Some(state), not_taken: None }
        } else {
            Self::Forks { taken: None, not_taken: Some(state) }
        }
    }

    pub(super) fn map<T>(self, change: impl Fn(S) -> T) -> Path<T> {
        match self {
            Self::Ends => Path::Ends,
            Self::Continues => Path::Continues,
            Self::Forks { taken, not_taken } => {
                Path::Forks { taken: taken.map(&change), not_taken: not_taken.map(&change) }
            }
        }
    }
}

/// Visits the instructions that can follow `from`, stepping over calls. Returns whether it saw each
/// path to its end, or to a jump out of the known code.
pub(super) fn walk<S: Clone + PartialEq>(
    code: &Code<'_>,
    from: PlacedInst,
    state: S,
    mut visit: impl FnMut(PlacedInst, Flow, &mut S) -> Path<S>,
) -> bool {
    let mut paths = Paths { queue: VecDeque::new(), jumps: Vec::new(), is_complete: true };
    paths.queue.push_back((from.place.next(), state));
    for _ in 0..STEPS {
        let Some((place, state)) = paths.queue.front_mut() else { break };
        let Some(site) = code.at(*place) else {
            paths.is_complete = false;
            paths.queue.pop_front();
            continue;
        };
        let flow = code.flow(site);
        match (visit(site, flow, state), flow) {
            (Path::Continues, Flow::Next | Flow::Call(_)) => *place = place.next(),
            (Path::Continues, Flow::Switch) => {
                let (_, state) = paths.queue.pop_front().expect("it is the first path");
                code.cases(site)
                    .into_iter()
                    .flatten()
                    .for_each(|case| paths.jump(case, state.clone()));
            }
            (path, _) => paths.leave_block(site, flow, path),
        }
    }
    paths.is_complete && paths.queue.is_empty()
}

struct Paths<S> {
    queue: VecDeque<(Place, S)>,
    /// Where paths have jumped to. Every loop has a jump, so there is no need to remember more.
    jumps: Vec<(Place, S)>,
    is_complete: bool,
}

impl<S: Clone + PartialEq> Paths<S> {
    /// Replaces the first path with those that it leads to.
    fn leave_block(&mut self, site: PlacedInst, flow: Flow, path: Path<S>) {
        let state = self.queue.pop_front().map(|(_, state)| state);
        let (target, taken, not_taken) = match (path, flow) {
            (Path::Continues, Flow::Jump(target)) => (target, state, None),
            (Path::Continues, Flow::Branch(target)) => (target, state.clone(), state),
            (Path::Forks { taken, not_taken }, Flow::Branch(target)) => (target, taken, not_taken),
            _ => return,
        };
        self.queue.extend(not_taken.map(|state| (site.place.next(), state)));
        if let Some((target, state)) = target.zip(taken) {
            self.jump(target, state);
        }
    }

    fn jump(&mut self, target: Place, state: S) {
        let earlier = self.jumps.iter().filter(|(place, _)| *place == target);
        if earlier.clone().any(|(_, earlier)| *earlier == state) {
            return;
        }
        if earlier.count() == STATES {
            self.is_complete = false;
            return;
        }
        self.jumps.push((target, state.clone()));
        self.queue.push_back((target, state));
    }
}

/// The instructions before `site`, for control that falls into it.
pub(super) fn lead_in(code: &Code<'_>, reach: &Reach, site: PlacedInst) -> Vec<PlacedInst> {
    let previous = |site: &PlacedInst| {
        let place = site.place.plus(-4);
        let falls = |site: &PlacedInst| matches!(code.flow(*site), Flow::Next | Flow::Branch(_));
        let is_same_function = reach.is_code(place) && !reach.starts_function(site.place);
        if is_same_function { code.at(place).filter(falls) } else { None }
    };
    let mut sites: Vec<_> = iter::successors(previous(&site), previous).take(LEAD_IN).collect();
    sites.reverse();
    sites
}
