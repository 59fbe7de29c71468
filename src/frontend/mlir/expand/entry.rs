//! A public function, under the C convention.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::memory::{load_private, store_private};
use super::pure::dynamic_shape;
use super::tensor::{Tensor, checked_count};
use super::value::{Handle, Item, Origin, Val};
use super::variable::{Variable, Variables};
use super::{Expander, Unit};
use crate::error::{Result, error};
use crate::frontend::mlir::Options;
use crate::frontend::mlir::header::{Declarator, Header, Passing};
use crate::frontend::mlir::syntax::{Argument, File, Function, Ty};
use crate::frontend::mlir::types::TensorType;
use crate::ir::{Graph, Module, Signature, Type};
use crate::module::Binding;

/// How often a function is expanded, at most, to settle the shapes of its variables.
const MAX_PASSES: usize = 8;

/// What an argument is.
enum Parameter {
    Input(TensorType),
    /// Holds its variable.
    Resource(u32),
}

impl<'a> Unit<'a> {
    pub(crate) fn new(file: &'a File<'a>, options: &'a Options) -> Self {
        let module = Module::new();
        let header = Header::default();
        Self {
            file,
            options,
            module,
            header,
            warnings: Vec::new(),
            warned: HashSet::new(),
            symbols: HashMap::new(),
            size: 0,
            instructions: 0,
        }
    }

    /// An op that reads a variable may come before the one that shows its shape. The function is then
    /// expanded with a guess, and again with what that has shown.
    pub(crate) fn define(&mut self, function: &'a Function, symbol: &str) -> Result<()> {
        let (params, mut known) = self.parameters(function)?;
        let at_name = |error: crate::Error| error.at(function.name_span.range());
        for passes_left in (0..MAX_PASSES).rev() {
            let declared = self.header.len();
            let mut expander = Expander::new(self, function, &params, known.clone());
            let results = expander.run(function, &params);
            if let Err(excess) = expander.check_size() {
                return Err(at_name(results.err().unwrap_or(excess)));
            }
            let size = expander.size();
            let Expander { graph, variables, lacks_op, .. } = expander;
            self.size += size;
            let Some(guess) = variables.guess.clone() else {
                let results = results.map_err(at_name)?;
                self.declare(function, symbol, &params, &variables, results).map_err(at_name)?;
                self.instructions += graph.builder.function.insts.len();
                let global = self.module.global(symbol);
                return self.module.define_graph(global, Binding::Global, graph).map_err(at_name);
            };
            let count_shapes = |variables: &[Variable]| {
                variables.iter().filter(|variable| variable.shape.is_some()).count()
            };
            let has_learned = count_shapes(&variables.all[..known.len()]) != count_shapes(&known);
            if passes_left == 0 || !has_learned {
                return Err(match results {
                    // What no type could mend is the better thing to report.
                    Err(error) if lacks_op => error,
                    _ => guess,
                });
            }
            known = variables.all[..known.len()].into();
            self.header.truncate(declared);
        }
        unreachable!("the last pass returns")
    }

    fn parameters(&self, function: &Function) -> Result<(Vec<Parameter>, Vec<Variable>)> {
        let mut params = Vec::new();
        let mut variables = Variables::default();
        let mut by_id = HashMap::new();
        for (index, argument) in function.arguments.iter().enumerate() {
            let param = self.parameter(argument, index, &mut variables, &mut by_id);
            params.push(param.map_err(|error| error.at(argument.span.range()))?);
        }
        for (index, ty) in &self.options.resources {
            let Some(&Parameter::Resource(variable)) = params.get(*index) else {
                let resources = (0..params.len())
                    .filter(|&index| matches!(params[index], Parameter::Resource(_)));
                return Err(error!(Operand, "argument {index} is no resource")
                    .with_help(alloc::format!(
                        "counting from 0, the resources are {:?}",
                        Vec::from_iter(resources)
                    ))
                    .at(function.name_span.range()));
            };
            variables
                .learn(variable, ty.dtype, Some(&ty.shape))
                .map_err(|error| error.at(function.arguments[*index].span.range()))?;
        }
        Ok((params, variables.all))
    }

    fn parameter(
        &self,
        argument: &Argument,
        index: usize,
        variables: &mut Variables,
        by_id: &mut HashMap<i64, u32>,
    ) -> Result<Parameter> {
        let declared = match &argument.ty {
            Ty::Resource(declared) => declared,
            Ty::Tensor(declared) => {
                let shape = declared
                    .sizes
                    .fixed()
                    .ok_or_else(|| dynamic_shape(format_args!("argument {index} has one")))?;
                return Ok(Parameter::Input(TensorType { dtype: declared.dtype, shape }));
            }
            &Ty::Other(span) => return Err(self.file.unsupported_type(span)),
            Ty::Token => return Err(error!(InvalidIr, "a token cannot be an argument")),
        };
        let mut new = || variables.add(Variable { argument: Some(index), ..Variable::default() });
        let variable = match self.file.integer(argument.attributes, "tf._resource_arg_unique_id")? {
            Some(id) => *by_id.entry(id).or_insert_with(new),
            None => new(),
        };
        if let Ok(name) = self.file.symbol(argument.attributes, &["tf_saved_model.bound_input"])
            && let Some(global) = self.file.global(&name)
            && let Some(Ty::Tensor(bound)) = self.file.type_attribute(global, "type")?
        {
            variables.learn_declared(variable, &bound)?;
        }
        if let Some(declared) = declared {
            variables.learn_declared(variable, declared)?;
        }
        Ok(Parameter::Resource(variable))
    }

    /// Adds the function, and the variables that it names, to the header.
    fn declare(
        &mut self,
        function: &Function,
        symbol: &str,
        params: &[Parameter],
        variables: &Variables,
        results: Vec<TensorType>,
    ) -> Result<()> {
        for (symbol, variable) in &variables.named {
            let Variable { dtype, shape, .. } = &variables.all[*variable as usize];
            self.header.variable(symbol, *dtype, shape.as_deref())?;
        }
        let tensor = |passing, ty: &TensorType, name| Declarator {
            passing,
            dtype: Some(ty.dtype),
            shape: Some(ty.shape.clone()),
            name,
        };
        let mut declarators = Vec::new();
        for (param, argument) in params.iter().zip(&function.arguments) {
            let name =
                self.file.string(argument.attributes, "tf._user_specified_name").ok().flatten();
            declarators.push(match param {
                Parameter::Input(ty) => tensor(Passing::Input, ty, name),
                &Parameter::Resource(variable) => {
                    let Variable { dtype, shape, .. } = variables.all[variable as usize].clone();
                    Declarator { passing: Passing::Resource, dtype, shape, name }
                }
            });
        }
        declarators.extend(results.iter().map(|ty| tensor(Passing::Output, ty, None)));
        self.header.function(symbol, &declarators)
    }
}

impl<'u, 'a> Expander<'u, 'a> {
    fn new(
        unit: &'u mut Unit<'a>,
        function: &Function,
        params: &[Parameter],
        variables: Vec<Variable>,
    ) -> Self {
        let inputs = params.iter().map(|param| match param {
            Parameter::Input(ty) if ty.shape.is_empty() => ty.dtype.param(),
            _ => Type::PTR.into(),
        });
        let outputs = function.results.range().map(|_| Type::PTR.into());
        let signature = inputs.chain(outputs).fold(Signature::new(), Signature::param);
        let mut graph = Graph::new(signature.result(Type::I32.signext()));
        graph.is_fenced = !unit.options.has_relaxed_boundary;
        Self {
            file: unit.file,
            unit,
            last: graph.join(),
            graph,
            variables: Variables::of_arguments(variables),
            snapshots: Vec::new(),
            accesses: Vec::new(),
            op: None,
            name: None,
            origin: Origin::default(),
            steps: 0,
            depth: 0,
            work: 0,
            lacks_op: false,
        }
    }

    /// Expands the whole function, and returns the types of its results.
    fn run(&mut self, function: &'a Function, params: &[Parameter]) -> Result<Vec<TensorType>> {
        let values = Vec::from(self.graph.params());
        let mut arguments = Vec::new();
        for ((param, &value), argument) in params.iter().zip(&values).zip(&function.arguments) {
            let item = match param {
                &Parameter::Resource(variable) => {
                    Item::Resource(Handle { variable, address: value })
                }
                Parameter::Input(ty) if ty.shape.is_empty() => {
                    Item::Tensor(Tensor::new(ty.dtype, &[], [value]))
                }
                Parameter::Input(ty) => {
                    let at_argument = |error: crate::Error| error.at(argument.span.range());
                    self.check_size().map_err(at_argument)?;
                    let len = checked_count(&ty.shape).map_err(at_argument)?;
                    let elements =
                        self.compute_each(0..len, |b, n| load_private(b, ty.dtype, value, n));
                    Item::Tensor(Tensor::new(ty.dtype, &ty.shape, elements))
                }
            };
            arguments.push(Val { item, origin: Origin::default() });
        }
        let results = self.inline(function, &arguments)?;
        let results =
            results.iter().map(|result| self.tensor(result)).collect::<Result<Vec<_>>>()?;
        self.graph.leave(0, |b| {
            for (tensor, &output) in results.iter().zip(&values[params.len()..]) {
                store_private(b, tensor, output);
            }
            let ok = b.constant(Type::I32, 0);
            b.ret(&[ok]);
        });
        Ok(results.into_iter().map(|tensor| tensor.ty).collect())
    }
}
