//! What an SSA value of the source stands for.

use alloc::string::{String, ToString};

use smallvec::SmallVec;

use super::Expander;
use super::tensor::Tensor;
use crate::error::{Result, error};
use crate::frontend::mlir::syntax::{Op, Ty};
use crate::frontend::mlir::types::TensorType;
use crate::ir::{Effect, Value};

#[derive(Clone)]
pub(super) struct Val {
    pub(super) item: Item,
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Item {
    Tensor(Tensor),
    /// A read of several elements, of which only those that are used get loaded. Holds its index.
    Snapshot(usize),
    Resource(Handle),
    Token,
}

#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub(super) variable: u32,
    pub(super) address: Value,
}

/// What a value follows from.
#[derive(Clone, Default)]
pub(super) struct Origin {
    /// The node that its users must follow.
    pub(super) node: Option<Effect>,
    /// No effect or check that its data depend on was made after this node.
    pub(super) since: u32,
    /// Whether its shape rests on a guess at that of a variable.
    pub(super) is_guessed: bool,
    /// The latest few variables that it was read from.
    pub(super) reads: SmallVec<[u32; 4]>,
}

const MAX_READS: usize = 16;

impl Origin {
    pub(super) fn absorb(&mut self, other: &Self) {
        self.since = self.since.max(other.since);
        self.is_guessed |= other.is_guessed;
        other.reads.iter().for_each(|&variable| self.add_read(variable));
    }

    pub(super) fn add_read(&mut self, variable: u32) {
        if !self.reads.contains(&variable) {
            if self.reads.len() == MAX_READS {
                self.reads.remove(0);
            }
            self.reads.push(variable);
        }
    }
}

impl Val {
    pub(super) fn token() -> Self {
        Self { item: Item::Token, origin: Origin::default() }
    }

    pub(super) fn handle(&self) -> Result<Handle> {
        match self.item {
            Item::Resource(handle) => Ok(handle),
            _ => Err(error!(InvalidIr, "expected a resource as the operand")),
        }
    }
}

impl Expander<'_, '_> {
    /// All the elements of a value.
    pub(super) fn tensor(&mut self, value: &Val) -> Result<Tensor> {
        match &value.item {
            Item::Tensor(tensor) => {
                self.work += tensor.elements.len();
                self.check_size()?;
                Ok(tensor.clone())
            }
            &Item::Snapshot(index) => self.whole_snapshot(index),
            Item::Resource(_) | Item::Token => Err(error!(
                InvalidIr,
                "expected a tensor of numbers, found {}",
                self.describe(&value.item)
            )),
        }
    }

    pub(super) fn type_of<'s>(&'s self, item: &'s Item) -> Option<&'s TensorType> {
        match item {
            Item::Tensor(tensor) => Some(&tensor.ty),
            &Item::Snapshot(index) => Some(&self.snapshots[index].ty),
            Item::Resource(_) | Item::Token => None,
        }
    }

    fn describe(&self, item: &Item) -> String {
        match (self.type_of(item), item) {
            (Some(ty), _) => alloc::format!("tensor<{ty}>"),
            (_, Item::Token) => "a token".to_string(),
            _ => "a resource".to_string(),
        }
    }

    pub(super) fn check_results(&mut self, op: &Op, results: &[Val]) -> Result<()> {
        // An op with a region may leave all its results without names.
        let are_unnamed = op.results.len() == 0 && !op.regions.is_empty();
        if results.len() != op.results.len() && !are_unnamed {
            return Err(error!(
                InvalidIr,
                "the op yields {} values, not {}",
                results.len(),
                op.results.len()
            ));
        }
        self.check_types(self.file.types(op.types), results)
    }

    /// Holds values to the types that the file gives them, and learns of variables from those.
    pub(super) fn check_types(&mut self, types: &[Ty], values: &[Val]) -> Result<()> {
        for (ty, Val { item, origin }) in types.iter().zip(values) {
            let fits = match (ty, item, self.type_of(item)) {
                (&Ty::Other(span), ..) => return Err(self.file.unsupported_type(span)),
                (Ty::Tensor(declared), _, Some(found)) => {
                    declared.dtype == found.dtype
                        && (origin.is_guessed || declared.sizes.admits(&found.shape))
                }
                (Ty::Resource(declared), Item::Resource(handle), _) => {
                    if let Some(declared) = declared {
                        self.variables.learn_declared(handle.variable, declared)?;
                    }
                    true
                }
                _ => matches!((ty, item), (Ty::Token, Item::Token)),
            };
            if !fits {
                return Err(error!(
                    InvalidIr,
                    "a value is {}, which its declared type is not",
                    self.describe(item)
                ));
            }
        }
        Ok(())
    }
}
