//! What a specification promises of its values and its accesses, and the code that is held to it may rely on.

use core::num::NonZeroU16;

use super::operand::Body;
use crate::error::Result;
use crate::frontend::llvm::metadata::{RangeSource, RangeUse, Reference};
use crate::frontend::llvm::tokens::Mark;
use crate::ir::function::Ranges;
use crate::ir::{Block, Op, Value};

/// Each of `ranges` is the index of a parameter, and where its `range` is.
pub(super) fn note_parameters(body: &mut Body<'_, '_>, ranges: &[(usize, Mark)]) {
    for &(index, brackets) in ranges {
        if let Some(&parameter) = body.builder.params(Block::ENTRY).get(index) {
            note_range(body, parameter, RangeSource::Attribute(brackets));
        }
    }
}

/// Looks at the attachment that is next. Its statement has added the instructions from `first_inst` on.
pub(super) fn note_attachment(body: &mut Body<'_, '_>, first_inst: usize) {
    let mut tokens = body.tokens().clone();
    let name = tokens.advance().text;
    let reference = Reference::next_in(&tokens);
    match (name, &mut body.builder.function.insts[first_inst..]) {
        (b"tbaa", [first, ..]) => {
            if let Op::Load(access) | Op::Store(access) = &mut first.op {
                let index = body.context.metadata.type_tag_index(reference);
                access.type_tag = u16::try_from(index + 1).ok().and_then(NonZeroU16::new);
            }
        }
        (b"range", [only]) if matches!(only.op, Op::Load(_)) => {
            let loaded = only.result();
            note_range(body, loaded, RangeSource::Node(reference));
        }
        _ => {}
    }
}

/// `(i1 CONDITION)`, the argument of `llvm.assume`.
pub(super) fn read_assumption(body: &mut Body<'_, '_>) -> Result<()> {
    body.tokens().expect(b'(')?;
    let ty = body.context.ty()?;
    body.context.value_attributes()?;
    let condition = body.value(ty)?;
    let index = body.builder.function.ranges.len() as u32;
    body.builder.function.ranges.push(alloc::vec![[1, 2]]);
    body.builder.push(Op::InRange(index), [condition], []);
    body.tokens().expect(b')')
}

/// The numbers are filled in once the body has been read.
fn note_range(body: &mut Body<'_, '_>, value: Value, source: RangeSource) {
    if body.builder.ty(value).is_vector() {
        return;
    }
    let index = body.builder.function.ranges.len();
    body.builder.function.ranges.push(Ranges::new());
    body.builder.push(Op::InRange(index as u32), [value], []);
    body.context.metadata.ranges.push(RangeUse { index, source });
}
