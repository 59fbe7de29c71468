//! Seeded choices, which a fuzzer can steer.

/// SplitMix64, after the choices on a tape.
pub struct Rng {
    state: u64,
    tape: std::vec::IntoIter<u8>,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self::with_tape(seed, &[])
    }

    /// A byte of `tape` makes one choice, so a small change to it changes little of the result.
    pub fn with_tape(seed: u64, tape: &[u8]) -> Self {
        Self { state: seed, tape: Vec::from(tape).into_iter() }
    }

    pub fn word(&mut self) -> u64 {
        self.taped(8)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.taped(limit.ilog2() as usize / 8 + 1) as usize % limit
    }

    fn taped(&mut self, bytes: usize) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let taped = self.tape.by_ref().take(bytes).map(u64::from).reduce(|all, low| all << 8 | low);
        let mix = |z: u64, shift: u32, by| (z ^ z >> shift).wrapping_mul(by);
        let drawn = mix(mix(self.state, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb);
        taped.unwrap_or(mix(drawn, 31, 1))
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn one_of(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    /// A signed number of `bits` bits, most often close to zero or to a power of two.
    pub fn edge(&mut self, bits: u32) -> i128 {
        let near = match self.below(5) {
            0 => 0,
            1 => 1 << self.pick(&[bits - 1, 11, 12, 31, 32]),
            2 | 3 => 1 << self.below(bits as usize),
            _ => i128::from(self.word()) << 64 | i128::from(self.word()),
        };
        let number = near.wrapping_add(self.pick(&[-1, 0, 0, 1]));
        number.wrapping_mul(self.pick(&[1, 1, -1])) << (128 - bits) >> (128 - bits)
    }
}
