//! GNU syntax.

pub(super) mod listing;
pub(super) mod parse;

pub(super) fn assemble(_: &str, _: &[u8], _: &super::Options) -> super::options::Outcome {
    unimplemented!()
}
