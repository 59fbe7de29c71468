//! Shuffles. Each is taken as one of bytes, and then matched against what instructions do at every width.
//!
//! Nearly all of LASX's shuffles stay within each half of the register. So one of 256 bits first brings the
//! halves that it needs to the same side, and is then like one of LSX.

use smallvec::SmallVec;

use super::{COPY_LANE, REPLICATE_LANE, is_lasx, sized};
use crate::codegen::select::Selector;
use crate::codegen::select::insts::{In, Src};
use crate::ir::{Span, Type, Value};
use crate::isa::Opcode as O;

/// For each lane of a result: which of the two operands' it is, counting on from the first into the second.
type Picks = SmallVec<[Option<usize>; 32]>;

/// The bytes of each half of a register.
const HALF: usize = 16;

/// The lane that an instruction `op vd, vj, vk` puts in each place, given that place and the number of lanes.
/// It counts on from `vk` into `vj`.
type Pattern = fn(usize, usize) -> usize;

#[rustfmt::skip]
const PATTERNS: [([O; 4], Pattern); 6] = [
    ([O::VILVL_B, O::VILVL_H, O::VILVL_W, O::VILVL_D], |lane, count| lane / 2 + lane % 2 * count),
    ([O::VILVH_B, O::VILVH_H, O::VILVH_W, O::VILVH_D], |lane, count| (count + lane) / 2 + lane % 2 * count),
    ([O::VPACKEV_B, O::VPACKEV_H, O::VPACKEV_W, O::VPACKEV_D], |lane, count| (lane & !1) + lane % 2 * count),
    ([O::VPACKOD_B, O::VPACKOD_H, O::VPACKOD_W, O::VPACKOD_D], |lane, count| (lane | 1) + lane % 2 * count),
    ([O::VPICKEV_B, O::VPICKEV_H, O::VPICKEV_W, O::VPICKEV_D], |lane, _| 2 * lane),
    ([O::VPICKOD_B, O::VPICKOD_H, O::VPICKOD_W, O::VPICKOD_D], |lane, _| 2 * lane + 1),
];

/// The same shuffle on lanes of `size` bytes, unless it parts the bytes of one.
fn in_lanes_of(bytes: &[Option<usize>], size: usize) -> Option<Picks> {
    let lane = |bytes: &[Option<usize>]| {
        let lane = bytes.iter().flatten().next().map(|byte| byte / size);
        follows(bytes, |place| lane.unwrap_or(0) * size + place).then_some(lane)
    };
    bytes.chunks(size).map(lane).collect()
}

/// Whether each pick that matters is what `pattern` has for its place.
fn follows(picks: &[Option<usize>], pattern: impl Fn(usize) -> usize) -> bool {
    picks.iter().enumerate().all(|(place, pick)| pick.is_none_or(|pick| pick == pattern(place)))
}

/// Two bits for each pick, the first lowest.
fn immediate_of(picks: &[Option<usize>]) -> In {
    In::Imm(picks.iter().rfold(0, |bits, pick| bits << 2 | (pick.unwrap_or(0) % 4) as i32))
}

/// The one list that agrees with each of the runs of `len` picks, if there is one.
fn common_run(picks: &[Option<usize>], len: usize) -> Option<Picks> {
    let column = |place: usize| picks.iter().skip(place).step_by(len).find_map(|&pick| pick);
    let common: Picks = (0..len).map(column).collect();
    follows(picks, |place| common[place % len].unwrap_or(0)).then_some(common)
}

impl Selector<'_, '_> {
    pub(super) fn vector_shuffle(&mut self, a: Value, b: Value, picks: Span) -> Src {
        let ty = self.function.ty(a);
        let size = ty.lane().bytes() as usize;
        let lanes = self.function.picks[picks.range()].iter();
        let bytes = lanes.flat_map(|pick| {
            (0..size).map(move |byte| pick.map(|lane| usize::from(lane) * size + byte))
        });
        let bytes: Picks = bytes.collect();
        let first = self.src(a);
        let second = if a == b { first } else { self.src(b) };
        self.shuffle_bytes([first, second], &bytes, ty)
    }

    pub(super) fn swap_lanes_bytes(&mut self, vector: Value) -> Src {
        let ty = self.function.ty(vector);
        let last = ty.lane().bytes() as usize - 1;
        let bytes: Picks = (0..ty.bytes() as usize).map(|byte| Some(byte ^ last)).collect();
        let register = self.src(vector);
        self.shuffle_bytes([register; 2], &bytes, ty)
    }

    /// `old`, with the lane `index` of `new`.
    pub(super) fn blend_lane(&mut self, old: Src, new: Src, ty: Type, index: u32) -> Src {
        let source =
            |byte: u32| if byte / ty.lane().bytes() == index { ty.bytes() + byte } else { byte };
        let bytes: Picks = (0..ty.bytes()).map(|byte| Some(source(byte) as usize)).collect();
        self.shuffle_bytes([old, new], &bytes, ty)
    }

    pub(super) fn upper_half(&mut self, vector: Src) -> Src {
        self.with_halves([vector; 2], [Some(1), None])
    }

    fn shuffle_bytes(&mut self, sources: [Src; 2], bytes: &[Option<usize>], ty: Type) -> Src {
        if !is_lasx(ty) {
            return self.within_halves(sources, bytes, ty);
        }
        if let Some(halves) = in_lanes_of(bytes, HALF) {
            return self.with_halves(sources, [halves[0], halves[1]]);
        }
        let is_of_first = bytes.iter().flatten().all(|&byte| byte < 2 * HALF);
        let crosses = bytes
            .iter()
            .enumerate()
            .any(|(place, byte)| byte.is_some_and(|it| it / HALF != place / HALF));
        if is_of_first
            && crosses
            && let Some(result) = self.across_halves(sources[0], bytes)
        {
            return result;
        }
        self.by_halves(sources, bytes, ty)
    }

    /// The few instructions that take any lane of one register to any other.
    fn across_halves(&mut self, source: Src, bytes: &[Option<usize>]) -> Option<Src> {
        for (opcode, size) in [O::XVREPLVE0_B, O::XVREPLVE0_H, O::XVREPLVE0_W, O::XVREPLVE0_D]
            .into_iter()
            .zip([1, 2, 4, 8])
        {
            if follows(bytes, |place| place % size) {
                return Some(self.unary(opcode, source));
            }
        }
        if let Some(lanes) = in_lanes_of(bytes, 8) {
            return Some(self.op(O::XVPERMI_D, &[source.into(), immediate_of(&lanes)]));
        }
        let lanes = in_lanes_of(bytes, 4)?;
        let numbers = lanes.iter().map(|lane| lane.unwrap_or(0) as u64);
        let numbers = self.constant_lanes(numbers, Type::I32.with_lanes(8));
        Some(self.rr(O::XVPERM_W, source, numbers))
    }

    /// A register that has these two of the four halves of `sources`.
    fn with_halves(&mut self, sources: [Src; 2], halves: [Option<usize>; 2]) -> Src {
        for (source, first) in sources.into_iter().zip([0, 2]) {
            if follows(&halves, |place| first + place) {
                return source;
            }
            if halves.iter().flatten().all(|half| half / 2 == first / 2) {
                let doublewords =
                    [0, 1, 2, 3].map(|place| halves[place / 2].map(|half| 2 * half + place % 2));
                return self.op(O::XVPERMI_D, &[source.into(), immediate_of(&doublewords)]);
            }
        }
        let immediate = immediate_of(&[halves[0], None, halves[1]]);
        self.op_in_place(O::XVPERMI_Q, sources[1], &[sources[0].into(), immediate])
    }

    /// Brings up to two halves to each side, and shuffles within the sides.
    fn by_halves(&mut self, sources: [Src; 2], bytes: &[Option<usize>], ty: Type) -> Src {
        // By operand of the last shuffle, and then by side.
        let mut chosen = [[None; 2]; 2];
        for (side, picks) in bytes.chunks(HALF).enumerate() {
            let is_needed = |&half: &usize| picks.iter().flatten().any(|byte| byte / HALF == half);
            match SmallVec::<[usize; 4]>::from_iter((0..4).filter(is_needed))[..] {
                [] => {}
                [only] => chosen[only / 2][side] = Some(only),
                [first, second] => {
                    chosen[0][side] = Some(first);
                    chosen[1][side] = Some(second);
                }
                _ => return self.by_sources(sources, bytes, ty),
            }
        }
        let pick = |(place, byte): (usize, &Option<usize>)| {
            byte.map(|byte| {
                byte % HALF + if chosen[0][place / HALF] == Some(byte / HALF) { 0 } else { HALF }
            })
        };
        let picks: Picks = bytes.iter().enumerate().map(pick).collect();
        let operands = chosen.map(|halves| self.with_halves(sources, halves));
        self.within_halves(operands, &picks, ty)
    }

    /// Puts each source's bytes in their places, and then merges the two.
    fn by_sources(&mut self, sources: [Src; 2], bytes: &[Option<usize>], ty: Type) -> Src {
        let placed = [0, 1].map(|source| {
            let own = |byte: &Option<usize>| {
                byte.filter(|it| it / (2 * HALF) == source).map(|it| it % (2 * HALF))
            };
            self.shuffle_bytes([sources[source]; 2], &bytes.iter().map(own).collect::<Picks>(), ty)
        });
        let merge = |(place, byte): (usize, &Option<usize>)| {
            byte.map(|it| it / (2 * HALF) * HALF + place % HALF)
        };
        self.within_halves(placed, &bytes.iter().enumerate().map(merge).collect::<Picks>(), ty)
    }

    /// Each pick counts the bytes of its own side: those of the first source, and then of the second.
    fn within_halves(
        &mut self,
        [first, second]: [Src; 2],
        bytes: &[Option<usize>],
        ty: Type,
    ) -> Src {
        let uses = |source: usize| bytes.iter().flatten().any(|byte| byte / HALF == source);
        let is_single = first == second || !uses(0) || !uses(1);
        let sources =
            if is_single { [if uses(0) { first } else { second }; 2] } else { [first, second] };
        let bytes: Picks = bytes
            .iter()
            .map(|byte| byte.map(|it| if is_single { it % HALF } else { it }))
            .collect();
        if let Some(both) = common_run(&bytes, HALF)
            && let Some(result) = self.by_immediate(sources, &both, ty)
        {
            return result;
        }
        let numbers = bytes.iter().map(|byte| byte.unwrap_or(0) as u64);
        let table = self.constant_lanes(numbers, Type::I8.with_lanes(ty.bytes()));
        self.vector_op(O::VSHUF_B, ty, &[sources[1].into(), sources[0].into(), table.into()])
    }

    /// One instruction that needs no table. `bytes` are for 128 bits.
    fn by_immediate(
        &mut self,
        sources: [Src; 2],
        bytes: &[Option<usize>],
        ty: Type,
    ) -> Option<Src> {
        if follows(bytes, |place| place) {
            return Some(sources[0]);
        }
        let widths = [3, 2, 1, 0].map(|log2| Some((log2, in_lanes_of(bytes, 1 << log2)?)));
        for (log2, lanes) in widths.iter().flatten() {
            if sources[0] == sources[1]
                && let Some((opcode, immediate)) = of_one_source(*log2, lanes, ty)
            {
                return Some(self.op(opcode, &[sources[0].into(), immediate]));
            }
            let count = lanes.len();
            // With one source, a pick of the first stands for one of the second too.
            let span = if sources[0] == sources[1] { count } else { 2 * count };
            for ((opcodes, pattern), k) in PATTERNS.into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
                if follows(lanes, |lane| (pattern(lane, count) + k * count) % span) {
                    return Some(self.vector_op(
                        opcodes[*log2],
                        ty,
                        &[sources[1 - k].into(), sources[k].into()],
                    ));
                }
            }
        }
        // These overwrite an operand, which may cost a move.
        let (opcode, kept, other, immediate) =
            widths.iter().flatten().find_map(|(log2, lanes)| in_place(*log2, lanes))?;
        Some(self.op_in_place(
            sized(opcode, ty),
            sources[kept],
            &[sources[other].into(), immediate],
        ))
    }
}

/// An instruction that picks these lanes of one register. Each has `1 << log2` bytes.
fn of_one_source(log2: usize, lanes: &[Option<usize>], ty: Type) -> Option<(O, In)> {
    let (place, first) =
        lanes.iter().enumerate().find_map(|(place, lane)| Some((place, (*lane)?)))?;
    if follows(lanes, |_| first) {
        let opcodes = if is_lasx(ty) {
            [O::XVREPL128VEI_B, O::XVREPL128VEI_H, O::XVREPL128VEI_W, O::XVREPL128VEI_D]
        } else {
            REPLICATE_LANE
        };
        return Some((opcodes[log2], In::Imm(first as i32)));
    }
    // The zeros that a shift brings in may only land where no pick matters.
    if follows(lanes, |other| (other + first).wrapping_sub(place)) {
        let opcode = if first > place { O::VBSRL_V } else { O::VBSLL_V };
        return Some((sized(opcode, ty), In::Imm((first.abs_diff(place) << log2) as i32)));
    }
    let opcode = *[O::VSHUF4I_B, O::VSHUF4I_H, O::VSHUF4I_W].get(log2)?;
    let in_own_group =
        |(place, lane): (usize, &Option<usize>)| lane.map(|lane| lane ^ (place & !3));
    let group = common_run(&lanes.iter().enumerate().map(in_own_group).collect::<Picks>(), 4)?;
    group.iter().flatten().all(|&lane| lane < 4).then(|| (sized(opcode, ty), immediate_of(&group)))
}

/// An instruction that picks these lanes by changing one source: that source, the one that it only reads,
/// and its immediate.
fn in_place(log2: usize, lanes: &[Option<usize>]) -> Option<(O, usize, usize, In)> {
    let count = lanes.len();
    for kept in [0, 1] {
        let mut changed = (0..count).filter_map(|place| {
            lanes[place].filter(|&lane| lane != kept * count + place).map(|lane| (place, lane))
        });
        if let Some((place, lane)) = changed.next()
            && changed.next().is_none()
        {
            let immediate = In::Imm((place << 4 | (lane % count)) as i32);
            return Some((COPY_LANE[log2], kept, lane / count, immediate));
        }
        // The lower two words are from the other source, and the upper two from the one that is changed.
        let is_from = |lanes: &[Option<usize>], source| {
            lanes.iter().flatten().all(|lane| lane / count == source)
        };
        if count == 4 && is_from(&lanes[..2], 1 - kept) && is_from(&lanes[2..], kept) {
            return Some((O::VPERMI_W, kept, 1 - kept, immediate_of(lanes)));
        }
    }
    (count == 2).then(|| (O::VSHUF4I_D, 0, 1, immediate_of(lanes)))
}
