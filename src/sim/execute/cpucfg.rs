//! The words that `cpucfg` reads (manual volume 1, section 2.2.10.5).

use crate::isa::{Cpu, Feature};

/// What every simulated CPU has, in words 1 to 3: LA64 and CRC; LAM; LLEXC, SCDLY and LLDBAR.
const ALWAYS: [u32; 3] = [2 | 1 << 25, 1 << 22, 0b111 << 3];

/// The word and the bits that announce each feature.
const ANNOUNCED: [(Feature, u64, u32); 13] = [
    (Feature::Ual, 1, 1 << 20),
    // FP, FP_SP and version 1.
    (Feature::F, 2, 0b1011),
    (Feature::D, 2, 1 << 2),
    (Feature::Lsx, 2, 1 << 6),
    (Feature::Lasx, 2, 1 << 7),
    (Feature::Lvz, 2, 1 << 10),
    (Feature::Lbt, 2, 0b111 << 18),
    (Feature::Frecipe, 2, 1 << 25),
    (Feature::LamBh, 2, 1 << 27),
    (Feature::Lamcas, 2, 1 << 28),
    (Feature::LlacqScrel, 2, 1 << 29),
    (Feature::Scq, 2, 1 << 30),
    (Feature::LdSeqSa, 3, 1 << 23),
];

pub(super) fn word(cpu: Cpu, number: u64) -> u32 {
    let 1..=3 = number else { return 0 };
    let present =
        ANNOUNCED.iter().filter(|&&(feature, word, _)| word == number && cpu.has(feature));
    present.fold(ALWAYS[number as usize - 1], |word, (_, _, bits)| word | bits)
}
