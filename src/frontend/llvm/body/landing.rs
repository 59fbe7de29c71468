//! The landing pads of one function, which an `invoke` names before they are read.

use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;

use crate::error::{Result, error};
use crate::ir::function::Def;
use crate::ir::{Block, Builder, Type, Value};

#[derive(Default)]
pub(super) struct LandingPads {
    indices: HashMap<Block, usize>,
    /// In the order of `Exceptions::handlers`.
    pads: Vec<LandingPad>,
}

#[derive(Clone)]
pub(super) struct LandingPad {
    /// An index into `Exceptions::handlers`.
    pub(super) handler: u32,
    /// The exception and its selector, which are parameters of the block as a `phi` is.
    pub(super) params: [Value; 2],
    /// Where it is first named, for as long as its `landingpad` has not been read.
    early_use: Option<Range<usize>>,
}

impl LandingPads {
    /// The pad that is `block`, which the text names at `span`.
    pub(super) fn mention(
        &mut self,
        block: Block,
        span: Range<usize>,
        builder: &mut Builder,
    ) -> LandingPad {
        let index = *self.indices.entry(block).or_insert(self.pads.len());
        if index == self.pads.len() {
            let params = [Type::PTR, Type::I32].map(|ty| builder.value(ty, Def::Param(block)));
            self.pads.push(LandingPad { handler: index as u32, params, early_use: Some(span) });
        }
        self.pads[index].clone()
    }

    /// `None` if the block has a `landingpad` already.
    pub(super) fn define(&mut self, block: Block, builder: &mut Builder) -> Option<LandingPad> {
        let pad = self.mention(block, 0..0, builder);
        self.pads[pad.handler as usize].early_use.take().and(Some(pad))
    }

    pub(super) fn check_all_defined(&self) -> Result<()> {
        match self.pads.iter().find_map(|pad| pad.early_use.clone()) {
            Some(span) => {
                Err(error!(InvalidIr, "this block does not begin with `landingpad`").at(span))
            }
            None => Ok(()),
        }
    }
}
