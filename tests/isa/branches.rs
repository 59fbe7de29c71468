//! Branches to labels, judged by following the decoded code.

use loongasm::ErrorKind;
use loongasm::emit::{Assembler, Code, Label};
use loongasm::isa::{Cpu, Fcc, Gpr, Inst, Opcode};
use loongasm::module::Module;
use proptest::prelude::*;

use crate::properties::seeded;

#[derive(Clone, Copy, Debug)]
struct Branch {
    emit: fn(&mut Assembler, Label),
    /// Its text up to the offset, and the mnemonic with the opposite condition.
    text: &'static str,
    opposite: &'static str,
    /// It reaches this many words back, and one less forward.
    reach: usize,
}

const fn branch(
    emit: fn(&mut Assembler, Label),
    text: &'static str,
    opposite: &'static str,
    offset_bits: u32,
) -> Branch {
    Branch { emit, text, opposite, reach: 1 << (offset_bits - 1) }
}

const BRANCHES: [Branch; 10] = [
    branch(|asm, to| asm.beq(Gpr::A0, Gpr::S8, to), "beq $a0, $s8", "bne", 16),
    branch(|asm, to| asm.bne(Gpr::A0, Gpr::S8, to), "bne $a0, $s8", "beq", 16),
    branch(|asm, to| asm.blt(Gpr::A0, Gpr::S8, to), "blt $a0, $s8", "bge", 16),
    branch(|asm, to| asm.bge(Gpr::A0, Gpr::S8, to), "bge $a0, $s8", "blt", 16),
    branch(|asm, to| asm.bltu(Gpr::A0, Gpr::S8, to), "bltu $a0, $s8", "bgeu", 16),
    branch(|asm, to| asm.bgeu(Gpr::A0, Gpr::S8, to), "bgeu $a0, $s8", "bltu", 16),
    branch(|asm, to| asm.beqz(Gpr::S8, to), "beqz $s8", "bnez", 21),
    branch(|asm, to| asm.bnez(Gpr::S8, to), "bnez $s8", "beqz", 21),
    branch(|asm, to| asm.bceqz(Fcc::FCC7, to), "bceqz $fcc7", "bcnez", 21),
    branch(|asm, to| asm.bcnez(Fcc::FCC7, to), "bcnez $fcc7", "bceqz", 21),
];
const BEQ: Branch = BRANCHES[0];

impl Branch {
    /// Checks that the code at `from` goes to `to` on this condition. Returns its length in words.
    #[track_caller]
    fn follow(self, code: &Code, from: Label, to: Label) -> usize {
        let [from, to] = [from, to].map(|label| code.offset(label).unwrap());
        let text = |at: usize| Inst::decode(code.words()[at / 4]).unwrap().to_string();
        let distance = to as i64 - from as i64;
        if text(from) == format!("{}, {distance}", self.text) {
            return 1;
        }
        let registers = self.text.split_once(' ').unwrap().1;
        assert_eq!(text(from), format!("{} {registers}, 8", self.opposite));
        assert_eq!(text(from + 4), format!("b {}", distance - 4));
        2
    }
}

fn fill(asm: &mut Assembler, words: usize) {
    (0..words).for_each(|_| asm.nop());
}

/// Code in which one instruction refers to a label `words` away, and the places of the two.
fn spanning(
    emit: fn(&mut Assembler, Label),
    words: isize,
) -> Result<(Code, Label, Label), loongasm::Error> {
    let mut asm = Assembler::new(Cpu::GENERIC);
    let to = if words > 0 { asm.label() } else { asm.here() };
    fill(&mut asm, words.min(0).unsigned_abs());
    let from = asm.here();
    emit(&mut asm, to);
    if words > 0 {
        fill(&mut asm, words as usize - 1);
        asm.bind(to);
    }
    Ok((asm.finish()?, from, to))
}

#[test]
fn a_conditional_branch_widens_exactly_when_it_cannot_reach() {
    for branch in BRANCHES {
        let reach = branch.reach as isize;
        for (words, len) in [(-reach - 1, 2), (-reach, 1), (0, 1), (reach - 1, 1), (reach, 2)] {
            let (code, from, to) = spanning(branch.emit, words).unwrap();
            assert_eq!(branch.follow(&code, from, to), len, "{} over {words}", branch.text);
        }
    }
}

#[test]
fn what_cannot_widen_is_refused_beyond_its_reach() {
    let check = |emit, opcode, furthest: isize| {
        let (code, from, _) = spanning(emit, furthest).unwrap();
        let inst = Inst::decode(code.words()[code.offset(from).unwrap() / 4]).unwrap();
        assert_eq!((inst.opcode(), inst.target_offset()), (opcode, Some(furthest as i64 * 4)));
        drop(code);
        let error = spanning(emit, furthest + furthest.signum()).err().unwrap();
        assert!(error.kind() == ErrorKind::Label && error.message().contains("cannot reach"));
    };
    check(|asm, to| asm.b(to), Opcode::B, (1 << 25) - 1);
    check(|asm, to| asm.bl(to), Opcode::BL, -(1 << 25));
    check(|asm, to| asm.pcaddi(Gpr::A0, to), Opcode::PCADDI, (1 << 19) - 1);
    check(|asm, to| asm.pcaddi(Gpr::A0, to), Opcode::PCADDI, -(1 << 19));
}

/// Each branch just reaches, until the next one widens. The last cannot reach at all.
#[test]
fn widening_cascades() {
    for count in [2, 5, 40] {
        let mut asm = Assembler::new(Cpu::GENERIC);
        let mut pairs = Vec::new();
        for _ in 0..count {
            let from = asm.here();
            let to = asm.label();
            (BEQ.emit)(&mut asm, to);
            if let Some(&(_, previous)) = pairs.last() {
                asm.bind(previous);
            }
            fill(&mut asm, BEQ.reach - 3);
            pairs.push((from, to));
        }
        fill(&mut asm, BEQ.reach);
        asm.bind(pairs[count - 1].1);
        let code = asm.finish().unwrap();
        assert!(pairs.iter().all(|&(from, to)| BEQ.follow(&code, from, to) == 2), "{count}");
    }
}

#[test]
fn a_numeric_offset_is_never_broken_silently() {
    let over = |word| {
        let mut asm = Assembler::new(Cpu::GENERIC);
        let far = asm.here();
        fill(&mut asm, BEQ.reach);
        asm.inst(Inst::decode(word).unwrap());
        (BEQ.emit)(&mut asm, far);
        asm.ret();
        asm.finish().map(drop).map_err(|error| error.kind())
    };
    // `b 4` goes to the widened branch, and `b 8` over it.
    assert_eq!([0x5000_0400, 0x5000_0800].map(over), [Ok(()), Err(ErrorKind::Label)]);
}

/// A label that stands before `align` is a place before the padding, however long that turns out.
#[test]
fn a_label_stays_before_padding_that_was_empty() {
    let mut asm = Assembler::new(Cpu::GENERIC);
    let start = asm.here();
    let end = asm.label();
    (BEQ.emit)(&mut asm, end);
    fill(&mut asm, BEQ.reach - 1);
    asm.bind(end);
    asm.align(64);
    let aligned = asm.here();
    let code = asm.finish().unwrap();
    assert_eq!(BEQ.follow(&code, start, end), 2);
    assert_eq!(code.offset(aligned).unwrap() % 64, 0);
    assert_eq!(code.offset(end), Some((BEQ.reach + 1) * 4));
}

/// Filler, padding, a marker word that a label is bound to, a call, and a branch to some marker.
#[derive(Debug)]
struct Block {
    filler: usize,
    align: u32,
    branch: Branch,
    target: prop::sample::Index,
}

fn block() -> impl Strategy<Value = Block> {
    let filler =
        prop_oneof![0..4_usize, BEQ.reach / 2 - 8..BEQ.reach / 2, BEQ.reach - 16..BEQ.reach];
    (filler, 0..7_u32, 0..BRANCHES.len(), any::<prop::sample::Index>()).prop_map(
        |(filler, log, branch, target)| Block {
            filler,
            align: 1 << log,
            branch: BRANCHES[branch],
            target,
        },
    )
}

proptest! {
    #![proptest_config(seeded(664, 500))]

    #[test]
    fn labels_padding_and_relocations_move_with_the_code(
        blocks in prop::collection::vec(block(), 1..12),
    ) {
        let mut asm = Assembler::new(Cpu::GENERIC);
let symbol = Module::new().symbol("f");
        let markers: Vec<Label> = blocks.iter().map(|_| asm.label()).collect();
        let mut branches = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            fill(&mut asm, block.filler);
            asm.align(block.align);
            asm.bind(markers[index]);
            asm.word(!(index as u32));
            asm.call_near(symbol);
            branches.push(asm.here());
            (block.branch.emit)(&mut asm, *block.target.get(&markers));
        }
        let code = asm.finish().unwrap();
let mut end = 0;
        for (index, block) in blocks.iter().enumerate() {
            let at = code.offset(markers[index]).unwrap();
            prop_assert_eq!(at, (end + block.filler * 4).next_multiple_of(block.align as usize));
            prop_assert!(code.words()[end / 4..at / 4].iter().all(|&word| word == 0x0340_0000));
            prop_assert_eq!(&code.words()[at / 4..][..2], [!(index as u32), 0x5400_0000]);
            prop_assert_eq!(code.relocations()[index].offset(), at as u64 + 4);
            let len = block.branch.follow(&code, branches[index], *block.target.get(&markers));
            end = at + 8 + len * 4;
        }
        prop_assert_eq!(code.words().len() * 4, end);
    }
}
