//! What a specification promises of its values and its accesses, and the code that is held to it may rely on.

use core::num::NonZeroU16;

use super::operand::Body;
use crate::frontend::llvm::metadata::{Node, RangeSource, RangeUse, Reference};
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
        (b"tbaa", [first, ..]) if let Node::Numbered(number) = reference.node => {
            if let Op::Load(access) | Op::Store(access) = &mut first.op {
                access.type_tag = NonZeroU16::new((number % u32::from(u16::MAX)) as u16 + 1);
            }
        }
        (b"range", [only]) if matches!(only.op, Op::Load(_)) => {
            let loaded = only.result();
            note_range(body, loaded, RangeSource::Node(reference));
        }
        _ => {}
    }
}

/// The numbers are filled in once the text has been read.
fn note_range(body: &mut Body<'_, '_>, value: Value, source: RangeSource) {
    if body.builder.ty(value).is_vector() {
        return;
    }
    let index = body.builder.function.ranges.len();
    body.builder.function.ranges.push(Ranges::new());
    body.builder.push(Op::InRange(index as u32), [value], []);
    body.context.metadata.ranges.push(RangeUse { function: body.global, index, source });
}
