//! The words that `cpucfg` reads (manual volume 1, section 2.2.10.5).

use super::{Cpu, Feature};

/// In word 2: the AM* instructions exist.
const LAM: u32 = 1 << 22;

/// In word 3: `ll` has a barrier of its own.
const LLDBAR: u32 = 1 << 5;

/// What every simulated CPU has, in words 1 to 3: LA64 and CRC; LAM; LLEXC, SCDLY and LLDBAR.
const ALWAYS: [u32; 3] = [2 | 1 << 25, LAM, 0b11 << 3 | LLDBAR];

/// In word 2. It is a number and not a flag, so it has no part in detecting floating point.
const FP_VERSION_1: u32 = 1 << 3;

/// The word and the bits that announce each feature.
const ANNOUNCED: [(Feature, u64, u32); 14] = [
    (Feature::Ual, 1, 1 << 20),
    // FP and FP_SP.
    (Feature::F, 2, 0b11),
    (Feature::D, 2, 1 << 2),
    (Feature::Lsx, 2, 1 << 6),
    (Feature::Lasx, 2, 1 << 7),
    (Feature::Lvz, 2, 1 << 10),
    (Feature::Lbt, 2, 0b111 << 18),
    (Feature::Frecipe, 2, 1 << 25),
    (Feature::Div32, 2, 1 << 26),
    (Feature::LamBh, 2, 1 << 27),
    (Feature::Lamcas, 2, 1 << 28),
    (Feature::LlacqScrel, 2, 1 << 29),
    (Feature::Scq, 2, 1 << 30),
    (Feature::LdSeqSa, 3, 1 << 23),
];

/// What a simulated `cpu` answers.
pub(crate) fn word(cpu: Cpu, number: u64) -> u32 {
    let 1..=3 = number else { return 0 };
    let version = if number == 2 && cpu.has(Feature::F) { FP_VERSION_1 } else { 0 };
    let present =
        ANNOUNCED.iter().filter(|&&(feature, word, _)| word == number && cpu.has(feature));
    present.fold(ALWAYS[number as usize - 1] | version, |word, (_, _, bits)| word | bits)
}

/// The bits of a word that [`word`] vouches for. A real core has its own values in the others.
pub(crate) fn known_bits(number: u64) -> u32 {
    const ARCH: u32 = 0b11;
    word(Cpu::LA664, number) | if number == 1 { ARCH } else { 0 }
}

/// The CPU that answers with these words 1 to 3.
///
/// Every [`Cpu`] has LAM and LLDBAR, which the manual makes optional. The error names the one that is missing.
pub(crate) fn cpu(words: [u32; 3]) -> Result<Cpu, &'static str> {
    if words[1] & LAM == 0 {
        return Err("LAM");
    }
    if words[2] & LLDBAR == 0 {
        return Err("LLDBAR");
    }
    // `LA664` has every feature, and taking one away takes those that build on it too.
    let absent =
        ANNOUNCED.iter().filter(|&&(_, word, bits)| words[word as usize - 1] & bits != bits);
    Ok(absent.fold(Cpu::LA664, |cpu, &(feature, ..)| cpu.without(feature)))
}
