//! Which variable a handle names, and what is known of its type.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Expander;
use super::memory::store_private;
use super::tensor::{Tensor, checked_count};
use super::value::{Handle, Item};
use crate::error::{Error, Result, error};
use crate::frontend::mlir::header;
use crate::frontend::mlir::syntax::{Declared, Op, Ty};
use crate::frontend::mlir::types::{Dtype, Shape, TensorType};
use crate::ir::graph::Role;

/// The `shared_name` with which every handle is of a new variable.
const ANONYMOUS: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

#[derive(Clone, Default)]
pub(super) struct Variable {
    pub(super) dtype: Option<Dtype>,
    pub(super) shape: Option<Shape>,
    /// The argument that it comes from.
    pub(super) argument: Option<usize>,
    /// Whether it may be any other variable.
    pub(super) is_opaque: bool,
}

#[derive(Default)]
pub(super) struct Variables {
    /// The variables of the arguments come first.
    pub(super) all: Vec<Variable>,
    /// The variables of `VarHandleOp`s, each with its symbol, in the order of their first use.
    pub(super) named: Vec<(String, u32)>,
    by_symbol: HashMap<String, u32>,
    /// The error for the first shape that had to be guessed.
    pub(super) guess: Option<Error>,
}

/// What tells the variable of one `VarHandleOp` from that of another.
#[derive(Clone, PartialEq)]
pub(super) struct VariableKey {
    container: String,
    shared_name: String,
    device: String,
}

/// The variable that each symbol stands for.
pub(super) type Symbols = HashMap<String, VariableKey>;

impl Variables {
    pub(super) fn of_arguments(all: Vec<Variable>) -> Self {
        Self { all, ..Self::default() }
    }

    pub(super) fn add(&mut self, variable: Variable) -> u32 {
        self.all.push(variable);
        self.all.len() as u32 - 1
    }

    pub(super) fn learn_declared(&mut self, variable: u32, declared: &Declared) -> Result<()> {
        self.learn(variable, declared.dtype, declared.sizes.fixed().as_deref())
    }

    pub(super) fn learn(
        &mut self,
        variable: u32,
        dtype: Dtype,
        shape: Option<&[u64]>,
    ) -> Result<()> {
        let known = &mut self.all[variable as usize];
        if *known.dtype.get_or_insert(dtype) != dtype {
            return Err(error!(
                InvalidIr,
                "the variable holds {}, not {dtype}",
                known.dtype.unwrap_or(dtype)
            ));
        }
        match (shape, &known.shape) {
            (Some(shape), Some(own)) if **own != *shape => {
                Err(error!(InvalidIr, "the variable has the shape {own:?}, not {shape:?}")
                    .with_help("a variable cannot change its shape"))
            }
            (Some(shape), None) => {
                known.shape = Some(shape.into());
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl Expander<'_, '_> {
    /// The variable's type. If its shape is open, this goes on with `guess`, since a later op may yet
    /// settle it.
    pub(super) fn variable_type(
        &mut self,
        handle: Handle,
        dtype: Dtype,
        guess: &[u64],
    ) -> Result<TensorType> {
        self.variables.learn(handle.variable, dtype, None)?;
        if let Some(shape) = self.variables.all[handle.variable as usize].shape.clone() {
            return Ok(TensorType { dtype, shape });
        }
        if self.variables.guess.is_none() {
            self.variables.guess = Some(self.open_shape(handle, dtype, guess));
        }
        self.origin.is_guessed = true;
        Ok(TensorType { dtype, shape: guess.into() })
    }

    /// The error for a variable whose shape nothing settles.
    fn open_shape(&self, handle: Handle, dtype: Dtype, guess: &[u64]) -> Error {
        let name = self.op_name();
        let mut error = error!(
            Unsupported,
            "`{name}` needs the shape of its variable, which the file leaves open"
        );
        if let Some(n) = self.variables.all[handle.variable as usize].argument {
            let scalar = if guess.is_empty() {
                format!("`--resource {n}={dtype}` or ")
            } else {
                String::new()
            };
            error = error
                .with_help(format!("give its type, such as {scalar}`--resource {n}=8x{dtype}`"));
        }
        match self.op {
            Some(op) => error.at(op.name.range()),
            None => error,
        }
    }

    pub(super) fn var_handle(&mut self, op: &Op) -> Result<Item> {
        let text = |name| self.file.string(op.attributes, name).map(Option::unwrap_or_default);
        let key = VariableKey {
            container: text("container")?,
            shared_name: text("shared_name")?,
            device: text("device")?,
        };
        if key.shared_name == ANONYMOUS {
            return self.anonymous_variable(op);
        }
        let symbol = self.symbol_of(key)?;
        let variable = match self.variables.by_symbol.get(&symbol) {
            Some(&variable) => variable,
            None => {
                let variable = self.variables.add(Variable::default());
                self.variables.by_symbol.insert(symbol.clone(), variable);
                self.variables.named.push((symbol.clone(), variable));
                variable
            }
        };
        let global = self.unit.module.global(&symbol);
        Ok(Item::Resource(Handle { variable, address: self.graph.builder.address_of(global) }))
    }

    /// `container__shared_name`. The device is added only to tell two variables apart.
    fn symbol_of(&mut self, key: VariableKey) -> Result<String> {
        let VariableKey { container, shared_name: name, device } = &key;
        if name.is_empty() {
            return Err(error!(
                Unsupported,
                "a variable needs a `shared_name`, from which its symbol is made"
            ));
        }
        let plain =
            if container.is_empty() { name.clone() } else { format!("{container}__{name}") };
        for candidate in [plain.clone(), format!("{plain}__{device}")] {
            let symbol = header::identifier(&candidate);
            if *self.unit.symbols.entry_ref(&symbol).or_insert_with(|| key.clone()) == key {
                return Ok(symbol);
            }
        }
        Err(error!(Symbol, "two variables would have the symbol `{}`", plain.escape_debug()))
    }

    /// Nothing else can name it, and no handle is returned, so it lives in the frame. It starts as zeros.
    fn anonymous_variable(&mut self, op: &Op) -> Result<Item> {
        let (dtype, shape) = match self.file.types(op.types) {
            [Ty::Resource(Some(declared))] if let Some(shape) = declared.sizes.fixed() => {
                (declared.dtype, shape)
            }
            _ => return Err(error!(Unsupported, "an anonymous variable needs a static type")),
        };
        let len = checked_count(&shape)?;
        let builder = &mut self.graph.builder;
        let address =
            builder.stack_slot((len as u64 * u64::from(dtype.bytes())).next_multiple_of(8), 8);
        let zeros = Tensor::new(dtype, &shape, alloc::vec![builder.constant(dtype.ty, 0); len]);
        let (clearing, ()) = self.graph.node(Role::Private, |b| store_private(b, &zeros, address));
        self.step(clearing);
        Ok(Item::Resource(Handle { variable: self.variables.add(Variable::default()), address }))
    }
}
