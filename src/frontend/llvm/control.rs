//! Terminators, and `phi`, which becomes a block parameter with an argument on each edge.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::body::{Body, Parts, Typed};
use super::constant::Constant;
use super::lexer::Token;
use super::parser::Parser;
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::function::{Def, Span};
use crate::ir::{Block, Value};

/// The phis of one function, split into scalars.
#[derive(Default)]
pub(super) struct Phis<'a> {
    /// Those of one block are adjacent.
    params: Vec<(Block, Value, Token<'a>)>,
    incoming: Vec<Incoming>,
    /// For each block that goes on with one of the text's: the one that phis know it by.
    heads: HashMap<Block, Block>,
}

#[derive(Clone, Copy)]
struct Incoming {
    /// The edge's source and target, and the parameter.
    key: (u32, u32, u32),
    argument: Value,
}

impl Phis<'_> {
    pub(super) fn len(&self) -> usize {
        self.incoming.len()
    }

    pub(super) fn clear(&mut self) {
        self.params.clear();
        self.incoming.clear();
        self.heads.clear();
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn ret(&mut self) -> Result<Typed> {
        self.p.expect_type(self.result)?;
        let parts = if self.result == Ty::VOID { Parts::new() } else { self.parts(self.result)? };
        self.b.ret(&parts);
        Ok(Typed::void())
    }

    pub(super) fn br(&mut self) -> Result<Typed> {
        if self.p.word() == b"label" {
            let target = self.label()?;
            self.b.jump(target, &[]);
            return Ok(Typed::void());
        }
        let condition = self.value_of_type(Ty::I1)?;
        let then = self.next_label()?;
        let otherwise = self.next_label()?;
        // Unoptimised code keeps calls that must not remain behind `llvm.is.constant`.
        match self.b.function.constant(condition) {
            Some(0) => self.b.jump(otherwise, &[]),
            Some(_) => self.b.jump(then, &[]),
            None => self.b.branch(condition, (then, &[]), (otherwise, &[])),
        }
        Ok(Typed::void())
    }

    pub(super) fn switch(&mut self) -> Result<Typed> {
        let (ty, value) = self.typed_value()?;
        let default = self.next_label()?;
        self.p.expect(b'[')?;
        let mut cases = Vec::new();
        while !self.p.eat(b']') {
            self.p.expect_type(ty)?;
            let Constant::Bits(case) = self.p.constant(ty)? else {
                return Err(error!(InvalidIr, "a case must be an integer"));
            };
            cases.push((case as i128, self.next_label()?));
        }
        self.b.switch(value, &cases, default);
        Ok(Typed::void())
    }

    /// A block's address is a small number, so this is a switch that needs no test of its range.
    pub(super) fn indirectbr(&mut self) -> Result<Typed> {
        let address = self.value_of_type(Ty::PTR)?;
        self.p.expect(b',')?;
        self.p.expect(b'[')?;
        let mut cases = Vec::new();
        while !self.p.eat(b']') {
            if !cases.is_empty() {
                self.p.expect(b',')?;
            }
            self.p.expect_word("label")?;
            cases.push((self.p.block_address(self.global, self.p.token).into(), self.block()?));
        }
        cases.sort_unstable_by_key(|&(number, _)| number);
        cases.dedup();
        let nowhere = self.b.block(&[]);
        self.b.switch(address, &cases, nowhere);
        self.b.switch_to(nowhere);
        self.b.unreachable();
        Ok(Typed::void())
    }

    /// Makes `block` the current one, as the rest of the text's current block.
    pub(super) fn continue_in(&mut self, block: Block) {
        let heads = &mut self.p.locals.phis.heads;
        heads.insert(block, heads.get(&self.b.current()).copied().unwrap_or(self.b.current()));
        self.b.switch_to(block);
    }

    fn label(&mut self) -> Result<Block> {
        self.p.expect_word("label")?;
        self.block()
    }

    fn next_label(&mut self) -> Result<Block> {
        self.p.expect(b',')?;
        self.label()
    }

    pub(super) fn phi(&mut self, keyword: Token<'a>) -> Result<Typed> {
        let block = self.b.current();
        let ty = self.p.ty()?;
        if block == Block::ENTRY || !self.b.function.insts_of(block).is_empty() {
            return Err(error!(
                InvalidIr,
                "a phi must be at the top of a block, and not of the entry block"
            ));
        }
        let params: Parts = self
            .p
            .types
            .leaves(ty)?
            .iter()
            .map(|&(ty, _)| self.b.value(ty, Def::Param(block)))
            .collect();
        self.p.locals.phis.params.extend(params.iter().map(|&param| (block, param, keyword)));
        let mut has_more = self.p.is_at(b'[');
        while has_more {
            self.p.expect(b'[')?;
            let arguments = self.parts(ty)?;
            self.p.expect(b',')?;
            let from = self.block()?;
            self.p.expect(b']')?;
            let incoming = params
                .iter()
                .zip(arguments)
                .map(|(param, argument)| Incoming { key: (from.0, block.0, param.0), argument });
            self.p.locals.phis.incoming.extend(incoming);
            self.check_expansion()?;
            has_more = self.p.eat_operand_comma();
        }
        Ok(Typed(ty, params))
    }

    /// Gives blocks their parameters and edges their arguments, now that every phi has been read.
    pub(super) fn connect_phis(&mut self) -> Result<()> {
        let most_operands = self.p.expansion_left;
        let Phis { params, incoming, heads } = &mut self.p.locals.phis;
        let function = &mut self.b.function;
        if params.is_empty() {
            return Ok(());
        }
        for of_block in params.chunk_by(|a, b| a.0 == b.0) {
            function.blocks[of_block[0].0.index()].params =
                Span::append(&mut function.operands, of_block.iter().map(|phi| phi.1));
        }
        incoming.sort_by_key(|incoming| incoming.key);
        for from in 0..function.blocks.len() as u32 {
            let last = function.insts_of(Block::at(from)).last().copied();
            let from = heads.get(&Block::at(from)).map_or(from, |head| head.0);
            for edge in last.and_then(|last| last.op.edges()).unwrap_or_default().range() {
                let target = function.edges[edge].target;
                let argument = |param: &Value| {
                    let found = incoming
                        .binary_search_by_key(&(from, target.0, param.0), |incoming| incoming.key);
                    found.map(|index| incoming[index].argument).map_err(|_| *param)
                };
                let arguments = function
                    .params(target)
                    .iter()
                    .map(argument)
                    .collect::<Result<Parts, Value>>()
                    .map_err(|param| {
                        let phi = params.iter().find(|phi| phi.1 == param).map(|phi| phi.2.span());
                        error!(
                            InvalidIr,
                            "this phi has no value for the branch on line {}",
                            last.map_or(0, |last| last.line)
                        )
                        .at(phi.unwrap_or_default())
                    })?;
                function.edges[edge].args = Span::append(&mut function.operands, arguments);
                if function.operands.len() > most_operands {
                    return Err(Parser::too_much_expansion());
                }
            }
        }
        Ok(())
    }
}
