//! The atomics and the barriers.

use loongasm::isa::{Barrier, EncodeErrorKind, Inst, MemoryKind, Opcode};

use crate::samples::Sample;
use crate::{assert_none, llvm};

fn am_opcodes() -> impl Iterator<Item = Opcode> {
    Opcode::all().filter(|opcode| opcode.mnemonic().starts_with("am"))
}

/// Every `[rd, rk, rj]`.
fn triples() -> impl Iterator<Item = [u32; 3]> {
    (0..1 << 15).map(|n| [n & 31, n >> 5 & 31, n >> 10])
}

fn sample(opcode: Opcode, triple: [u32; 3]) -> Sample {
    Sample::new(opcode, |index, _| triple[index].into())
}

/// `amswap.w $rN, $ra, $rN` is the deliberate trap, which LLVM takes only as `ud N`.
fn is_ud(opcode: Opcode, [rd, rk, rj]: [u32; 3]) -> bool {
    opcode == Opcode::AMSWAP_W && rk == 1 && rd == rj
}

#[test]
fn the_61_atomics_come_first_and_then_the_barriers() {
    let stems = ["am", "ll.", "llacq.", "sc.", "screl."];
    let is_atomic = |opcode: &Opcode| stems.iter().any(|stem| opcode.mnemonic().starts_with(stem));
    assert!(Opcode::all().filter(is_atomic).eq(Opcode::all().take(61)));
    assert!(Opcode::all().skip(61).take(2).eq([Opcode::DBAR, Opcode::IBAR]));
}

#[test]
fn the_mnemonic_tells_the_width_the_barrier_and_the_feature() {
    for opcode in am_opcodes() {
        let (stem, suffix) = opcode.mnemonic().split_once('.').unwrap();
        let bytes = 1 << "bhwd".find(&suffix[..1]).unwrap();
        let kind = if stem.ends_with("_db") { MemoryKind::RmwDb } else { MemoryKind::Rmw };
        let feature = match bytes {
            _ if stem.starts_with("amcas") => "lamcas",
            1 | 2 => "lam-bh",
            _ => "",
        };
        let memory = opcode.memory().unwrap();
        assert_eq!((memory.kind(), memory.bytes()), (kind, bytes), "{opcode}");
        assert_eq!(opcode.features().map(|f| f.to_string()).collect::<String>(), feature);
    }
}

#[test]
fn every_register_triple_follows_the_manual() {
    for opcode in am_opcodes() {
        let bits = sample(opcode, [0; 3]).word().unwrap();
        for triple @ [rd, rk, rj] in triples() {
            let word = bits | rk << 10 | rj << 5 | rd;
            let is_valid = rd == 0 || rd != rj && rd != rk || is_ud(opcode, triple);
            let built = Inst::new(opcode, &sample(opcode, triple).operands);
            let expected = if is_valid { Ok(word) } else { Err(EncodeErrorKind::Rule) };
            assert_eq!(
                built.map(Inst::word).map_err(|e| e.kind()),
                expected,
                "{opcode} {triple:?}"
            );
            let decoded = Inst::decode(word).unwrap();
            assert_eq!((decoded.opcode(), decoded.validate().is_ok()), (opcode, is_valid));
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn every_register_triple_matches_llvm() {
    for opcode in am_opcodes().chain([Opcode::SC_Q]) {
        let text = |triple @ [rd, rk, rj]: [u32; 3]| {
            if is_ud(opcode, triple) {
                format!("ud {rd}")
            } else {
                format!("{opcode} $r{rd},$r{rk},$r{rj}")
            }
        };
        let words = llvm::assemble(&triples().map(text).collect::<Vec<_>>());
        let faults = triples().zip(words).filter_map(|(triple, theirs)| {
            let ours = sample(opcode, triple).word();
            (ours != theirs)
                .then(|| format!("{}: ours {ours:x?}, LLVM's {theirs:x?}", text(triple)))
        });
        assert_none(1 << 15, faults);
    }
}

#[test]
fn barriers_have_the_documented_hints() {
    for (barrier, hint, meaning) in [
        (
            Barrier::COMPLETION,
            0,
            "completes earlier loads and stores before later loads and stores",
        ),
        (Barrier::FULL, 0x10, "orders earlier loads and stores before later loads and stores"),
        (Barrier::RELEASE, 0x12, "orders earlier loads and stores before later stores"),
        (Barrier::ACQUIRE, 0x14, "orders earlier loads before later loads and stores"),
        (Barrier::LOAD_LOAD, 0x15, "orders earlier loads before later loads"),
        (Barrier::STORE_ANY, 0x18, "orders earlier stores before later loads and stores"),
        (Barrier::STORE_STORE, 0x1a, "orders earlier stores before later stores"),
        (Barrier::SAME_ADDRESS, 0x700, "orders loads of the same address"),
    ] {
        assert_eq!((i64::from(barrier), barrier.to_string()), (hint, meaning.into()));
        assert_eq!(Barrier::from_hint(hint), Some(barrier));
    }
    assert_eq!([-1, 0x20, 0x701, 0x1_0010].map(Barrier::from_hint), [None; 4]);
    assert_eq!([0xf, 0x1f].map(Barrier::from_hint), [Some(Barrier::COMPLETION); 2]);
}
