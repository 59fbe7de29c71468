//! The body of a function.
//!
//! [`Body`] reads operands. `instruction` picks the function that reads the rest of an instruction, from
//! the file for its family. Each of those starts after the instruction's keyword and flags.

mod aggregate;
mod assembly;
mod atomic;
mod budget;
mod call;
mod control;
mod exception;
mod float;
mod instruction;
mod integer;
mod intrinsic;
mod landing;
mod locals;
mod memory;
mod operand;
mod phi;
mod promise;
mod vector;

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::context::Context;
use super::diagnostics::Purpose;
use super::lexer::{Token, TokenKind};
use super::metadata::{Holder, skip_node};
use super::protector::Alloca;
use super::signature::{self, Piece};
use super::tokens::Mark;
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::debug::LocationId;
use crate::ir::exceptions::Exceptions;
use crate::ir::function::Function;
use crate::ir::legalize::Parts;
use crate::ir::{Block, Builder, Global, Signature};
pub(super) use budget::Budget;
use landing::LandingPads;
use locals::{Locals, Typed};
use operand::Body;
use phi::Phis;

/// A function's header, as far as its body needs it.
pub(super) struct Header<'a> {
    pub(super) global: Global,
    /// The module takes it, once the header has been read.
    pub(super) signature: Signature,
    /// The type of each parameter, and its name if it has one.
    pub(super) params: Vec<(Ty, Option<Token<'a>>)>,
    /// In a specification: the index in the signature of each parameter with a `range`, and where that is.
    pub(super) ranges: Vec<(usize, Mark)>,
    pub(super) result: Ty,
    pub(super) personality: Option<Global>,
    pub(super) location: Option<LocationId>,
}

/// Reads one body after another. The tables of names and phis are kept only for their memory.
pub(super) struct BodyReader<'a> {
    locals: Locals<'a>,
    phis: Phis<'a>,
    /// That of the whole module.
    budget: Budget,
    /// The last body's.
    pub(super) allocas: Vec<Alloca>,
}

impl<'a> BodyReader<'a> {
    pub(super) fn new(budget: Budget) -> Self {
        Self { locals: Locals::default(), phis: Phis::default(), budget, allocas: Vec::new() }
    }

    /// Reads `{ … }` into `function`, which has no blocks yet. Returns how many values and operands that makes.
    pub(super) fn read(
        &mut self,
        context: &mut Context<'a>,
        header: &Header<'a>,
        function: &mut Function,
    ) -> Result<usize> {
        self.locals.clear();
        self.phis.clear();
        self.allocas.clear();
        let mut body = Body {
            context,
            builder: Builder::filling(core::mem::take(function)),
            locals: &mut self.locals,
            phis: &mut self.phis,
            allocas: &mut self.allocas,
            pads: LandingPads::default(),
            budget: self.budget,
            lane_count: 0,
            global: header.global,
            result: header.result,
        };
        body.builder.function.exceptions = header.personality.map(|personality| {
            Box::new(Exceptions { personality, types: Vec::new(), handlers: Vec::new() })
        });
        define_parameters(&mut body, &header.params)?;
        promise::note_parameters(&mut body, &header.ranges);
        read_blocks(&mut body)?;
        body.locals.check_all_defined(&body.context.tokens)?;
        body.pads.check_all_defined()?;
        body.phis.connect(&mut body.builder.function, body.budget)?;
        body.check_budget()?;
        let size = body.expanded_size();
        body.locals.replace_placeholders(&mut body.builder.function);
        *function = body.builder.into_function()?;
        Ok(size)
    }
}

/// Gathers the scalars that have arrived into the parameters of the text.
fn define_parameters<'a>(
    body: &mut Body<'_, 'a>,
    params: &[(Ty, Option<Token<'a>>)],
) -> Result<()> {
    let mut arrived = Parts::from_slice(body.builder.params(Block::ENTRY)).into_iter();
    for &(ty, name) in params {
        let mut parts = Parts::new();
        for (piece, value) in signature::pieces(body.types(), ty)?.into_iter().zip(&mut arrived) {
            match piece {
                Piece::Single(..) => parts.push(value),
                Piece::Wide(bits) => parts.extend(body.builder.receive_wide(value, bits)),
            }
        }
        body.define(name, Typed { ty, parts })?;
        body.check_budget()?;
    }
    Ok(())
}

fn read_blocks(body: &mut Body<'_, '_>) -> Result<()> {
    body.tokens().expect(b'{')?;
    // The entry block is current already, and may have begun with the loads of wide arguments.
    let label = body.tokens().take(TokenKind::Label);
    body.locals.define_block(label, &body.context.tokens, || Block::ENTRY)?;
    loop {
        read_statement(body)?;
        if !has_ended_block(&body.builder) {
            continue;
        }
        if body.tokens().eat(b'}') {
            return Ok(());
        }
        let label = body.tokens().take(TokenKind::Label);
        let block =
            body.locals.define_block(label, &body.context.tokens, || body.builder.block(&[]))?;
        body.builder.switch_to(block);
    }
}

fn has_ended_block(builder: &Builder) -> bool {
    let insts = builder.function.insts_of(builder.current());
    insts.last().is_some_and(|last| last.op.edges().is_some())
}

/// Reads one instruction, with the name of its result and its metadata.
fn read_statement(body: &mut Body<'_, '_>) -> Result<()> {
    // Skips debug records, such as `#dbg_value(…)`.
    while body.tokens().take(TokenKind::Hash).is_some() {
        body.tokens().skip_brackets()?;
    }
    body.builder.line = body.tokens().peek().line;
    let name = body.tokens().assigned_name()?;

    let span = body.tokens().peek().span();
    let block = body.builder.current();
    let first_inst = body.builder.function.insts.len();
    let result = instruction::read(body).map_err(|error| error.at(span.clone()))?;
    body.check_budget().map_err(|error| error.at(span))?;
    if body.builder.current() != block {
        body.phis.note_continuation(block, body.builder.current());
    }

    let is_specification = body.context.diagnostics.purpose == Purpose::Specification;
    // Nearly every access has this one, which only a specification needs.
    if !is_specification && body.tokens().eat_comma_and(b" !tbaa ") {
        skip_node(body.tokens())?;
    }
    while body.tokens().eat(b',') {
        if is_specification {
            promise::note_attachment(body, first_inst);
        }
        if let Some(location) = body.context.attachment(Holder::Instruction)? {
            let insts = &mut body.builder.function.insts[first_inst..];
            insts.iter_mut().for_each(|inst| inst.location = Some(location));
        }
    }
    match name {
        _ if result.ty != Ty::VOID => body.define(name, result),
        Some(name) => {
            Err(error!(InvalidIr, "this instruction has no result to name").at(name.span()))
        }
        None => Ok(()),
    }
}
