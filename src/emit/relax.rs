//! Fills in branch offsets, and widens the conditional branches that cannot reach.

use alloc::vec::Vec;
use core::iter;

use super::branch::{self, Branch, MAX_LABELS};
use super::label::UNBOUND;
use super::numeric::{self, Shifts};
use super::{Code, constant};
use crate::error::{Error, Result, error};
use crate::isa::Inst;

/// Code in which some pieces have a length that depends on where others end up.
pub(crate) trait Relax {
    /// Widening one branch can push another out of reach, and so on. After this many rounds, branches
    /// that are merely close to their limit are widened too, which bounds the number of rounds.
    const EXACT_ROUNDS: u32 = 8;

    /// Gives everything its address, from the lengths as they are.
    fn place(&mut self) -> Result<()>;

    /// Gives each piece the length that those addresses need, and tells whether any has changed. A branch
    /// must stay `margin` words short of its limit.
    fn resize(&mut self, margin: i64) -> Result<bool>;
}

/// The one loop of relaxation, for the `Assembler` and both syntaxes. Tells whether the lengths have settled,
/// as they always do if they only grow.
pub(crate) fn settle<R: Relax>(code: &mut R) -> Result<bool> {
    const MAX_ROUNDS: u32 = 64;
    for round in 0..=MAX_ROUNDS {
        code.place()?;
        // It doubles with each round, until it is beyond every branch's reach.
        let margin = (1 << round.saturating_sub(R::EXACT_ROUNDS).min(32)) - 1;
        if !code.resize(margin)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Places in the code are 32-bit numbers, with room to spare for widening and padding.
const MAX_WORDS: usize = 1 << 29;

#[inline(never)]
pub(super) fn resolved(mut code: Code) -> Result<Code> {
    let Code { words, labels, branches, .. } = &mut code;
    if words.len() > MAX_WORDS || labels.places.len() > MAX_LABELS {
        return Err(error!(Limit, "the code is longer than 2 GiB, or has more than 2^30 labels"));
    }
    for (done, branch) in branches.iter().enumerate() {
        let target = labels.places[branch.label()];
        // An unbound label is out of every reach.
        match branch.reach().bits(i64::from(target) - i64::from(branch.at)) {
            Some(bits) => words[branch.at as usize] |= bits,
            None => return widen(&mut code, done).map(|()| code),
        }
    }
    Ok(code)
}

/// Starts again on code whose first `patched` branches have been filled in.
#[cold]
fn widen(code: &mut Code, patched: usize) -> Result<()> {
    if let Some(branch) = code.branches.iter().find(|branch| target(code, branch) == UNBOUND) {
        return Err(error!(
            Label,
            "instruction {}: label {} is never bound",
            branch.at,
            branch.label()
        ));
    }
    for branch in &code.branches[..patched] {
        let distance = i64::from(target(code, branch)) - i64::from(branch.at);
        code.words[branch.at as usize] ^= branch.reach().bits(distance).unwrap_or(0);
    }
    code.labels_before_padding.sort_unstable();
    let mut widening = Widening {
        code,
        is_wide: alloc::vec![false; code.branches.len()],
        layout: Layout::default(),
    };
    settle(&mut widening)?;
    let Widening { is_wide, layout, .. } = widening;
    let steps = layout.changes.iter().map(|change| (change.end, change.shift));
    numeric::check(code, &Shifts::new(steps, code.words.len()))?;
    let words = rebuilt_words(code, &is_wide, &layout)?;
    code.words = words;
    code.labels.places =
        (0..code.labels.places.len()).map(|label| layout.place_of(code, label)).collect();
    for word in &mut code.data {
        *word = layout.moved(*word);
    }
    let offsets = code.relocations.iter_mut().map(|relocation| &mut relocation.offset);
    for offset in offsets.chain(code.comments.iter_mut().map(|(offset, _)| offset)) {
        *offset = u64::from(layout.moved((*offset / 4) as u32)) * 4;
    }
    Ok(())
}

fn target(code: &Code, branch: &Branch) -> u32 {
    code.labels.places[branch.label()]
}

/// The choice of the branches to widen.
struct Widening<'a> {
    code: &'a Code,
    /// By branch.
    is_wide: Vec<bool>,
    layout: Layout,
}

impl Relax for Widening<'_> {
    fn place(&mut self) -> Result<()> {
        self.layout = Layout::new(self.code, &self.is_wide);
        Ok(())
    }

    fn resize(&mut self, margin: i64) -> Result<bool> {
        let mut has_changed = false;
        for (branch, is_wide) in self.code.branches.iter().zip(&mut self.is_wide) {
            let distance = self.layout.distance(self.code, branch);
            let reaches = branch.reach().bits(distance + distance.signum() * margin).is_some();
            if !*is_wide && branch.reach().can_widen() && !reaches {
                *is_wide = true;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }
}

/// Where the old words go.
#[derive(Default)]
struct Layout {
    /// The runs of old words that change their length, in order.
    changes: Vec<Change>,
    /// Where each padding now starts.
    padding_starts: Vec<u32>,
}

struct Change {
    /// The old run.
    start: u32,
    end: u32,
    /// Its new length.
    len: u32,
    /// How far the words from `end` on move.
    shift: i64,
    /// Which branch it is, or `None` for padding.
    branch: Option<usize>,
}

impl Layout {
    fn new(code: &Code, is_wide: &[bool]) -> Self {
        let wide = code.branches.iter().enumerate().filter(|&(index, _)| is_wide[index]);
        let mut wide = wide.peekable();
        let mut paddings = code.paddings.iter().peekable();
        let mut changes = Vec::new();
        let mut padding_starts = Vec::new();
        let mut shift = 0;
        loop {
            let next_branch = wide.peek().map_or(u32::MAX, |(_, branch)| branch.at);
            let (start, old_len, len, branch) =
                if let Some(padding) = paddings.next_if(|padding| padding.at <= next_branch) {
                    let at = (i64::from(padding.at) + shift) as u32;
                    padding_starts.push(at);
                    (padding.at, padding.len, at.next_multiple_of(padding.align) - at, None)
                } else if let Some((index, branch)) = wide.next() {
                    (branch.at, 1, 2, Some(index))
                } else {
                    return Self { changes, padding_starts };
                };
            shift += i64::from(len) - i64::from(old_len);
            changes.push(Change { start, end: start + old_len, len, shift, branch });
        }
    }

    fn moved(&self, old: u32) -> u32 {
        let before = self.changes.partition_point(|change| change.end <= old);
        (i64::from(old) + self.changes[..before].last().map_or(0, |change| change.shift)) as u32
    }

    fn place_of(&self, code: &Code, label: usize) -> u32 {
        let before = &code.labels_before_padding;
        let entry = before.get(before.partition_point(|&(other, _)| other < label));
        if let Some(&(found, padding)) = entry
            && found == label
        {
            return self.padding_starts[padding];
        }
        match code.labels.places[label] {
            UNBOUND => UNBOUND,
            old => self.moved(old),
        }
    }

    fn distance(&self, code: &Code, branch: &Branch) -> i64 {
        i64::from(self.place_of(code, branch.label())) - i64::from(self.moved(branch.at))
    }
}

fn rebuilt_words(code: &Code, is_wide: &[bool], layout: &Layout) -> Result<Vec<u32>> {
    let mut words = Vec::with_capacity(layout.moved(code.words.len() as u32) as usize);
    let mut copied = 0;
    for change in &layout.changes {
        words.extend_from_slice(&code.words[copied..change.start as usize]);
        copied = change.end as usize;
        match change.branch.map(|index| &code.branches[index]) {
            None => words.extend(iter::repeat_n(constant::nop().word(), change.len as usize)),
            Some(branch) => {
                let distance = layout.distance(code, branch) - 1;
                let pair = branch::widened(code.words[branch.at as usize], distance);
                words.extend(pair.ok_or_else(|| out_of_reach(code, branch, distance))?);
            }
        }
    }
    words.extend_from_slice(&code.words[copied..]);
    for (branch, _) in code.branches.iter().zip(is_wide).filter(|(_, is_wide)| !**is_wide) {
        let distance = layout.distance(code, branch);
        let bits =
            branch.reach().bits(distance).ok_or_else(|| out_of_reach(code, branch, distance))?;
        words[layout.moved(branch.at) as usize] |= bits;
    }
    Ok(words)
}

fn out_of_reach(code: &Code, branch: &Branch, distance: i64) -> Error {
    let mnemonic =
        Inst::decode(code.words[branch.at as usize]).map_or("", |inst| inst.opcode().mnemonic());
    let at = branch.at;
    let label = branch.label();
    error!(
        Label,
        "instruction {at}: `{mnemonic}` cannot reach label {label}, {} bytes away",
        distance * 4
    )
    .with_help("a branch reaches 128 MiB each way, and `pcaddi` 2 MiB")
}
