//! Turns each `phi` into parameters of its block, with arguments on each edge that leads there.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::budget::Budget;
use crate::error::{Error, Result, error};
use crate::frontend::llvm::lexer::Token;
use crate::ir::function::Function;
use crate::ir::legalize::Parts;
use crate::ir::{Block, Span, Value};

/// The phis of one function, split into scalars.
#[derive(Default)]
pub(super) struct Phis<'a> {
    /// In the order of the text, so the parameters of one block are adjacent.
    params: Vec<Param<'a>>,
    incoming: Vec<Incoming>,
    /// An expansion may split a block of the text. For each later piece: the first, which phis name.
    first_pieces: HashMap<Block, Block>,
}

struct Param<'a> {
    block: Block,
    value: Value,
    /// The word `phi`.
    keyword: Token<'a>,
}

struct Incoming {
    key: IncomingKey,
    argument: Value,
}

/// An edge and one parameter of its target, by their indices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct IncomingKey {
    from: u32,
    to: u32,
    param: u32,
}

impl IncomingKey {
    fn new(from: Block, to: Block, param: Value) -> Self {
        Self { from: from.0, to: to.0, param: param.0 }
    }
}

impl<'a> Phis<'a> {
    pub(super) fn clear(&mut self) {
        self.params.clear();
        self.incoming.clear();
        self.first_pieces.clear();
    }

    pub(super) fn incoming_count(&self) -> usize {
        self.incoming.len()
    }

    pub(super) fn add_params(&mut self, block: Block, params: &[Value], keyword: Token<'a>) {
        self.params.extend(params.iter().map(|&value| Param { block, value, keyword }));
    }

    pub(super) fn add_incoming(
        &mut self,
        from: Block,
        to: Block,
        params: &[Value],
        arguments: &[Value],
    ) {
        for (&param, &argument) in params.iter().zip(arguments) {
            self.incoming.push(Incoming { key: IncomingKey::new(from, to, param), argument });
        }
    }

    /// Notes that the block of the text that `block` belongs to goes on in `continuation`.
    pub(super) fn note_continuation(&mut self, block: Block, continuation: Block) {
        self.first_pieces.insert(continuation, self.first_piece_of(block));
    }

    pub(super) fn first_piece_of(&self, block: Block) -> Block {
        self.first_pieces.get(&block).copied().unwrap_or(block)
    }

    /// Gives blocks their parameters and edges their arguments, now that every phi has been read.
    pub(super) fn connect(&mut self, function: &mut Function, budget: Budget) -> Result<()> {
        if self.params.is_empty() {
            return Ok(());
        }
        for params in self.params.chunk_by(|a, b| a.block == b.block) {
            function.blocks[params[0].block.index()].params =
                Span::append(&mut function.operands, params.iter().map(|param| param.value));
        }
        self.incoming.sort_by_key(|incoming| incoming.key);
        for block in (0..function.blocks.len() as u32).map(Block::at) {
            let Some(&terminator) = function.insts_of(block).last() else { continue };
            let from = self.first_piece_of(block);
            for edge in terminator.op.edges().unwrap_or_default().range() {
                let to = function.edges[edge].target;
                if function.params(to).is_empty() {
                    continue;
                }
                let mut arguments = Parts::new();
                for &param in function.params(to) {
                    let argument = self.argument(IncomingKey::new(from, to, param));
                    arguments.push(argument.ok_or_else(|| self.missing(param, terminator.line))?);
                }
                function.edges[edge].args = Span::append(&mut function.operands, arguments);
                budget.check(function.operands.len())?;
            }
        }
        Ok(())
    }

    /// `incoming` has been sorted.
    fn argument(&self, key: IncomingKey) -> Option<Value> {
        let index = self.incoming.binary_search_by_key(&key, |incoming| incoming.key).ok()?;
        Some(self.incoming[index].argument)
    }

    #[cold]
    fn missing(&self, param: Value, branch_line: u32) -> Error {
        let phi = self.params.iter().find(|phi| phi.value == param);
        error!(InvalidIr, "this phi has no value for the branch on line {branch_line}")
            .at(phi.map(|phi| phi.keyword.span()).unwrap_or_default())
    }
}
