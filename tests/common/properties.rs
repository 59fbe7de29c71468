//! The settings of property tests.

use proptest::test_runner::{Config, RngSeed};

/// Makes a property test try the same cases on every run.
pub fn seeded(seed: u64, cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(seed);
    Config { cases, rng_seed, failure_persistence: None, ..Config::default() }
}
