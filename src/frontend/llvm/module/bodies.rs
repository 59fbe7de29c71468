//! The bodies of an outline's functions. Each is read on its own, so any thread may read any, and then forget it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;

use super::function::{Definition, Definitions, locate_after};
use super::{contract, debug, nodes};
use crate::error::{Error, ErrorKind, Result};
use crate::frontend::llvm::body::{BodyReader, Budget};
use crate::frontend::llvm::context::Context;
use crate::frontend::llvm::diagnostics::{Purpose, Warning};
use crate::frontend::llvm::metadata::Reference;
use crate::frontend::llvm::protector;
use crate::ir::debug::DebugInfo;
use crate::ir::function::Function;
use crate::ir::module::Body;
use crate::ir::{self, Global};
use crate::text;

/// A module whose functions have their signatures and attributes, but no blocks yet.
pub(crate) struct Outline<'a> {
    pub(super) context: Context<'a>,
    pub(super) definitions: Definitions<'a>,
}

/// Reads bodies, in the order of the text, though it may leave some out.
pub(crate) struct Reader<'o> {
    module: &'o ir::Module,
    definitions: &'o Definitions<'o>,
    /// The nodes of the functions' own locations.
    outline_locations: &'o [Reference],
    context: Context<'o>,
    bodies: BodyReader<'o>,
    /// The last function, whose memory the next one takes.
    function: Function,
}

/// What one body adds to the module, besides its function.
#[derive(Default)]
pub(crate) struct Notes {
    /// The node of each of the function's locations.
    locations: Vec<Reference>,
    warnings: Vec<Warning>,
    /// How many values and operands it has expanded to.
    size: usize,
}

/// The notes of all the bodies so far.
pub(crate) struct Summary<'o> {
    context: Context<'o>,
    budget: Budget,
}

impl Outline<'_> {
    pub(crate) fn module(&self) -> &ir::Module {
        &self.context.globals.module
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        let bodies = BodyReader::new(self.budget());
        Reader {
            module: self.module(),
            definitions: &self.definitions,
            outline_locations: &self.context.metadata.locations,
            context: self.context.fork(),
            bodies,
            function: Function::default(),
        }
    }

    pub(crate) fn summary(&self) -> Summary<'_> {
        let mut context = self.context.fork();
        context.diagnostics.warnings.clone_from(&self.context.diagnostics.warnings);
        Summary { context, budget: self.budget() }
    }

    fn budget(&self) -> Budget {
        Budget::new(self.context.tokens.source().len())
    }

    /// A specification keeps a function that has something unsupported, as refused.
    fn tolerates(&self, error: &Error) -> bool {
        self.context.diagnostics.purpose == Purpose::Specification
            && error.kind() == ErrorKind::Unsupported
    }

    /// The module with all its bodies.
    pub(in crate::frontend::llvm) fn into_module(self) -> Result<ir::Module> {
        let mut reader = self.reader();
        let mut summary = self.summary();
        let mut notes = Notes::default();
        let mut bodies = Vec::new();
        for &global in &self.module().definitions {
            match reader.read(global, &mut notes) {
                Ok(None) => {}
                Ok(Some(function)) => {
                    let mut function = Box::new(function.clone());
                    function.shift_locations(summary.add(global, &mut notes)?);
                    bodies.push((global, Body::Function(function)));
                }
                Err(error) if self.tolerates(&error) => bodies.push((global, Body::Refused(error))),
                Err(error) => return Err(error),
            }
        }
        let access_types = nodes::access_types(&reader.context);
        let refusal_in_body = reader.context.diagnostics.refusal.take();
        drop(reader);
        let (debug, warnings) = summary.finish();

        let mut module = self.context.globals.module.into_owned();
        for (global, body) in bodies {
            module.data_mut(global).body = body;
        }
        module.access_types = access_types;
        module.debug = debug;
        module.warnings = warnings;
        module.refusal = refusal_in_body.or(self.context.diagnostics.refusal);
        Ok(module)
    }

    /// For an outline that an error has ended, and that so may lack any global, group or node.
    pub(super) fn first_error_in_bodies(&self) -> Option<Error> {
        let mut reader = self.reader();
        let mut budget = self.budget();
        self.module().definitions.iter().find_map(|&global| {
            let definition = self.definitions.get(&global)?;
            let outcome = reader.read_text(definition).and_then(|size| budget.spend(size));
            let error = outcome.err().filter(|error| !self.tolerates(error))?;
            Some(error.in_function(&self.module().data(global).name))
        })
    }
}

impl<'o> Reader<'o> {
    /// Reads and verifies the body of `global`, if it has one.
    pub(crate) fn read(&mut self, global: Global, notes: &mut Notes) -> Result<Option<&Function>> {
        let Some(definition) = self.definitions.get(&global) else { return Ok(None) };
        notes.size = self.read_whole(definition).map_err(|error| self.place(error, definition))?;
        notes.locations.clone_from(&self.context.metadata.locations);
        if let Some(warning) = self.context.constants.unused_block_address(global) {
            self.context.diagnostics.warn(warning);
        }
        notes.warnings = mem::take(&mut self.context.diagnostics.warnings);
        Ok(Some(&self.function))
    }

    /// Returns how many values and operands the body has expanded to.
    fn read_whole(&mut self, definition: &Definition<'o>) -> Result<usize> {
        let size = self.read_text(definition)?;
        let Self { context, function, bodies, .. } = self;
        ir::verify::structure(function)?;
        contract::apply_to_calls(context, function)?;
        if let Some(protection) = definition.protection {
            protector::protect(function, &bodies.allocas, protection);
        }
        nodes::apply_to_body(context, function)?;
        Ok(size)
    }

    fn read_text(&mut self, definition: &Definition<'o>) -> Result<usize> {
        let context = &mut self.context;
        context.tokens = context.tokens.at(definition.body);
        context.groups.forget_uses();
        context.metadata.forget_uses();
        context.constants.expressions.clear();
        let header = &definition.header;
        let Body::Function(declared) = &self.module.data(header.global).body else {
            unreachable!("the outline has defined it as a function")
        };
        self.function.restart_as(declared);
        let own_node = header.location.map(|id| self.outline_locations[id.index()]);
        self.function.location = own_node.map(|node| context.metadata.location_id(node));
        self.bodies.read(context, header, &mut self.function)
    }

    /// Gives an error its function and its line.
    fn place(&self, error: Error, definition: &Definition<'_>) -> Error {
        let data = self.module.data(definition.header.global);
        let start = self.context.tokens.at(definition.body);
        let error = match error.span() {
            Some(span) if span.start >= start.peek().span().start => locate_after(&start, error),
            Some(_) => text::locate(error, start.source()),
            None => error.on_line(data.line),
        };
        error.in_function(&data.name)
    }
}

impl Summary<'_> {
    /// Takes the notes of the next body. Returns how many locations come before its own.
    pub(crate) fn add(&mut self, global: Global, notes: &mut Notes) -> Result<usize> {
        let Context { metadata, diagnostics, globals, .. } = &mut self.context;
        let data = globals.module.data(global);
        self.budget
            .spend(notes.size)
            .map_err(|error| error.in_function(&data.name).on_line(data.line))?;
        diagnostics.adopt(notes.warnings.drain(..));
        let count = metadata.locations.len();
        metadata.locations.extend_from_slice(&notes.locations);
        Ok(count)
    }

    /// The places in the user's source, and all the warnings in the order of the text.
    pub(crate) fn finish(mut self) -> (Option<Box<DebugInfo>>, Vec<Error>) {
        let is_for_code = self.context.diagnostics.purpose == Purpose::Compilation;
        let debug = if is_for_code { debug::read(&mut self.context) } else { None };
        let mut warnings =
            Vec::from_iter(self.context.diagnostics.warnings.into_iter().map(|it| it.error));
        warnings.sort_by_key(Error::line);
        (debug, warnings)
    }
}
