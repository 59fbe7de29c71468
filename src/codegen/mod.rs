//! Compiles an [`ir::Module`] to position-independent machine code for the LP64D ABI.
//!
//! ```
//! use loongasm::codegen::{self, Options};
//! use loongasm::isa::Cpu;
//!
//! let ir = loongasm::frontend::llvm::parse(
//!     "define i64 @next(ptr %p) { %old = atomicrmw add ptr %p, i64 1 monotonic \n ret i64 %old }",
//! )?;
//! let module = codegen::compile(&ir, Options::new().cpu(Cpu::LA664))?;
//! # Ok::<(), loongasm::Error>(())
//! ```

mod abi;
mod addressing;
mod data;
mod demand;
mod encode;
mod frame;
mod mir;
mod schedule;
mod select;
mod symbols;
mod unwind;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use regalloc2::{Block, Ctx, MachineEnv, RegallocOptions};

use crate::emit::Code;
use crate::error::{Result, error};
use crate::ir::function::Function;
use crate::ir::graph::{Edges, Graph};
use crate::ir::module::Body;
use crate::ir::{self, Global};
use crate::isa::{Cpu, Feature, FeatureChanges};
use crate::lower;
use crate::module::{Module, SymbolKind};
use symbols::Symbols;

/// How to compile.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Options {
    cpu: Option<Cpu>,
    features: FeatureChanges,
    erratum_workaround: bool,
    keeps_comments: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: None,
            features: FeatureChanges::default(),
            erratum_workaround: true,
            keeps_comments: false,
        }
    }
}

impl Options {
    /// Each function is compiled for the CPU that its source names, or else for [`Cpu::GENERIC`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles every function for `cpu`, whatever its source names.
    pub fn cpu(self, cpu: Cpu) -> Self {
        Self { cpu: Some(cpu), ..self }
    }

    /// Changes the features of each function's CPU.
    pub fn features(self, features: FeatureChanges) -> Self {
        Self { features, ..self }
    }

    /// See [`lower::Options::erratum_workaround`]. It is on by default.
    pub fn erratum_workaround(self, on: bool) -> Self {
        Self { erratum_workaround: on, ..self }
    }

    /// Whether to record the comments on atomic sequences that a listing shows.
    pub fn keep_comments(self, on: bool) -> Self {
        Self { keeps_comments: on, ..self }
    }
}

/// Compiles every function and variable of `source`.
pub fn compile(source: &ir::Module, options: Options) -> Result<Module> {
    let mut compiler = Compiler {
        options,
        symbols: Symbols::new(source),
        selection: select::Buffers::default(),
        registers: [false, true].map(abi::allocatable),
        allocator: Ctx::default(),
        encoding: encode::Buffers::default(),
        code: Code::default(),
    };
    for &global in &source.definitions {
        let data = source.data(global);
        let outcome = match &data.body {
            Body::Function(function) => {
                compiler.function(global, function).map_err(|error| error.in_function(&data.name))
            }
            Body::Graph(body) => (options.scheduled(source, body))
                .and_then(|(function, _)| compiler.function(global, &function))
                .map_err(|error| error.in_function(&data.name)),
            Body::Variable(variable) => data::variable(&mut compiler.symbols, global, variable),
            &Body::Common(size) => data::common(&mut compiler.symbols, global, size),
            Body::Refused(refusal) => Err(refusal.clone()),
            Body::External(_) | Body::Alias { .. } | Body::Indirect(_) => Ok(()),
        };
        outcome.map_err(|error| error.on_line(data.line))?;
    }
    for &global in &source.definitions {
        data::alias(&mut compiler.symbols, global)
            .map_err(|error| error.on_line(source.data(global).line))?;
    }
    Ok(compiler.symbols.module)
}

/// Lists the barriers that [`compile`] gives each [`Graph`], and the edges that each is for.
pub fn explain(source: &ir::Module, options: Options) -> Result<impl fmt::Display + use<>> {
    let mut text = String::new();
    for data in source.definitions.iter().map(|&global| source.data(global)) {
        let Body::Graph(body) = &data.body else { continue };
        let (_, reasons) =
            options.scheduled(source, body).map_err(|error| error.in_function(&data.name))?;
        let plural = if reasons.len() == 1 { "" } else { "s" };
        writeln!(text, "{}: {} barrier{plural}", data.name.escape_debug(), reasons.len())
            .and_then(|()| {
                reasons.iter().try_for_each(|reason| reason.describe(&body.0, &mut text))
            })
            .expect("a string takes any text");
    }
    Ok(text)
}

/// Everything here is reused from one function to the next, since most functions are tiny.
struct Compiler<'a> {
    options: Options,
    symbols: Symbols<'a>,
    selection: select::Buffers,
    /// Without a frame pointer, and with one.
    registers: [MachineEnv; 2],
    allocator: Ctx,
    encoding: encode::Buffers,
    code: Code,
}

impl Compiler<'_> {
    fn function(&mut self, global: Global, function: &Function) -> Result<()> {
        let cpu = self.options.cpu_of(function)?;
        let section = self.symbols.text_section(global)?;
        let atomics = self.options.atomics(cpu);
        let mir =
            select::select(function, global, cpu, atomics, &mut self.symbols, &mut self.selection)?;

        let checks =
            RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
        let registers = &self.registers[usize::from(mir.needs.frame_pointer)];
        let allocation = regalloc2::run_with_ctx(mir, registers, &checks, &mut self.allocator)
            .map_err(|error| error!(Internal, "register allocation failed: {error}"))?;

        let mut asm = core::mem::take(&mut self.code).recycle(cpu);
        if self.options.keeps_comments {
            asm.keep_comments();
        }
        let frame = frame::Frame::new(mir, allocation)?;
        encode::encode(mir, allocation, &frame, &mut asm, &mut self.encoding)?;
        self.code = asm.finish()?;

        self.symbols.module.section_mut(section).align_to(self.symbols.source.data(global).align);
        let offset = self.code.append_to(&mut self.symbols.module, section);
        self.symbols.place(global, SymbolKind::Function, section, offset);
        let start = self.symbols.start_of(section);
        self.encoding.unwind.finish(&self.code, (start, offset as i64), &mut self.symbols.module);
        for &(table, entries) in &mir.tables {
            let place = |block: &Block| self.code.offset(self.encoding.labels[block.index()]);
            let places = mir.table_entries[entries.range()].iter().filter_map(place);
            data::jump_table(
                &mut self.symbols.module,
                table,
                start,
                places.map(|place| (offset as usize + place) as i64),
            );
        }
        Ok(())
    }
}

impl Options {
    fn atomics(self, cpu: Cpu) -> lower::Options {
        lower::Options::new(cpu).erratum_workaround(self.erratum_workaround)
    }

    fn scheduled(
        self,
        source: &ir::Module,
        (graph, edges): &(Graph, Edges),
    ) -> Result<(Function, Vec<schedule::Reason>)> {
        let atomics = self.atomics(self.cpu_of(&graph.builder.function)?);
        let (function, reasons) = schedule::schedule(graph, edges, atomics)?;
        ir::verify::function(&function, source.globals.len()).map(|()| (function, reasons))
    }

    fn cpu_of(self, function: &Function) -> Result<Cpu> {
        let cpu = self.cpu.or(function.cpu).unwrap_or_default().changed(self.features);
        if cpu.has(Feature::D) {
            return Ok(cpu);
        }
        let error = error!(
            MissingFeature,
            "the LP64D ABI needs the feature `{}`, which the CPU lacks",
            Feature::D
        );
        Err(error.with_help(format!("only LP64D is supported: compile with `+{}`", Feature::D)))
    }
}
