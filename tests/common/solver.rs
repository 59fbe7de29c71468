//! A checker that proves.

use loongasm::check::{Checker, Options};

use crate::common::{Folder, text};

pub fn prover(options: Options) -> Checker {
    let folder = Folder::new();
    Checker::new(options)
        .prove(move |script| Ok(text(&folder.attempt(&["z3", "-in", "-T:120"], script).stdout)))
}

/// `stride`, or 1 if `PROVE=all` asks for the long run.
pub fn sample(stride: usize) -> usize {
    if std::env::var("PROVE").is_ok_and(|which| which == "all") { 1 } else { stride }
}
