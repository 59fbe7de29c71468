//! Compiles one function, apart from all others.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;

use super::allocate::Allocators;
use super::frame::Frame;
use super::references::References;
use super::statement::Statement;
use super::tables::Tables;
use super::{Options, encode, schedule, select};
use crate::emit::Code;
use crate::emit::constant::nop;
use crate::error::{Error, Result, error};
use crate::ir::function::Function;
use crate::ir::graph::{Edges, Graph};
use crate::ir::legalize::pass;
use crate::ir::module::Body;
use crate::ir::{self, Global};

/// A function's code, and all else that the module needs of it.
#[derive(Default)]
pub(super) struct Compiled {
    /// It has a `nop` for each statement of assembly.
    pub(super) code: Code,
    pub(super) references: References,
    /// The words before the entry.
    pub(super) prefix: Vec<u32>,
    pub(super) statements: Vec<Statement>,
    /// `None` for a definition that is no function.
    pub(super) tables: Option<Tables>,
    pub(super) warnings: Vec<Error>,
}

/// Its buffers are reused from one function to the next, since most functions are tiny.
pub(super) struct Compiler<'a> {
    source: &'a ir::Module,
    options: Options,
    selection: select::Buffers,
    allocators: Box<Allocators>,
    encoding: encode::Buffers,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(source: &'a ir::Module, options: Options) -> Self {
        Self {
            source,
            options,
            selection: select::Buffers::default(),
            allocators: Box::default(),
            encoding: encode::Buffers::default(),
        }
    }

    /// Compiles `global` if it is a function or a graph.
    pub(super) fn definition(&mut self, global: Global, out: &mut Compiled) -> Result<()> {
        match &self.source.data(global).body {
            Body::Function(function) => self.function(global, function, out),
            Body::Graph(body) => {
                let (function, _) = scheduled(self.source, body, self.options)
                    .map_err(|error| self.blame(global, error))?;
                self.function(global, &function, out)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn function(
        &mut self,
        global: Global,
        function: &Function,
        out: &mut Compiled,
    ) -> Result<()> {
        self.run(global, function, out).map_err(|error| self.blame(global, error))?;
        let name = &self.source.data(global).name;
        out.warnings =
            mem::take(&mut out.warnings).into_iter().map(|it| it.in_function(name)).collect();
        Ok(())
    }

    fn blame(&self, global: Global, error: Error) -> Error {
        let data = self.source.data(global);
        error.in_function(&data.name).on_line(data.line)
    }

    fn run(&mut self, global: Global, function: &Function, out: &mut Compiled) -> Result<()> {
        let Self { source, options, .. } = *self;
        let cpu = options.cpu_of(function)?;
        let function = &*pass::run(function, pass::Target::Machine(cpu))?;
        out.references.clear();
        let atomics = options.atomics(cpu);
        let mir = select::select(
            function,
            global,
            cpu,
            atomics,
            source,
            &mut out.references,
            &mut self.selection,
        )?;
        out.warnings.clone_from(&mir.warnings);

        let assignment = self.allocators.allocate(mir, options.is_quick)?;
        let frame = Frame::new(function, mir, assignment)?;
        if let Some(limit) = function.warned_frame_size.filter(|&limit| frame.size() > limit) {
            let warning =
                error!(Limit, "the stack frame has {} bytes, more than {limit}", frame.size());
            out.warnings.push(warning.on_line(source.data(global).line));
        }

        let mut asm = mem::take(&mut out.code).recycle(cpu);
        if options.keeps_comments {
            asm.keep_comments();
        }
        encode::encode(function, mir, assignment, &frame, &mut asm, &mut self.encoding)?;
        out.code = asm.finish()?;

        out.tables =
            Some(Tables::new(global, function, mir, &out.code, &mut self.encoding, source));
        out.statements = mem::take(&mut self.encoding.marks.statements);
        out.prefix.clone_from(&function.prefix);
        out.prefix.extend((0..function.patchable[0]).map(|_| nop().word()));
        Ok(())
    }
}

/// A graph as an ordinary function, and the reason for each of its barriers.
pub(super) fn scheduled(
    source: &ir::Module,
    (graph, edges): &(Graph, Edges),
    options: Options,
) -> Result<(Function, Vec<schedule::Reason>)> {
    let atomics = options.atomics(options.cpu_of(&graph.builder.function)?);
    let (function, reasons) = schedule::schedule(graph, edges, atomics)?;
    source.verify(&function)?;
    Ok((function, reasons))
}
