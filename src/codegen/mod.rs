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
#[cfg(feature = "syntax")]
mod assembly;
mod data;
mod demand;
mod encode;
mod exceptions;
mod frame;
mod lines;
mod mir;
mod probe;
mod schedule;
mod select;
mod statement;
mod symbols;
mod tables;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use regalloc2::{Ctx, MachineEnv, RegAllocError, RegallocOptions};

use crate::emit::Code;
use crate::emit::constant::nop;
use crate::error::{Error, Result, error};
use crate::ir::function::Function;
use crate::ir::graph::{Edges, Graph};
use crate::ir::legalize::pass;
use crate::ir::module::Body;
use crate::ir::{self, Global};
use crate::isa::{Cpu, Feature, FeatureChanges};
use crate::lower;
use crate::module::section::EH_FRAME;
use crate::module::unwind::Format;
use crate::module::{Module, SectionFlags, SymbolKind};
use symbols::Symbols;
use tables::Tables;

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

    /// Compiles every function for `cpu`, whatever CPU its source names. A feature that the source
    /// turns off by name, such as `-ual`, stays off, unless it is `lsx` or `lasx`.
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
    compile_with_warnings(source, options).map(|(module, _)| module)
}

/// As [`compile`], and also returns the warnings: of attributes and metadata that are unknown, and those
/// that the source asks for.
pub fn compile_with_warnings(
    source: &ir::Module,
    options: Options,
) -> Result<(Module, Vec<Error>)> {
    if let Some(refusal) = &source.refusal {
        return Err(refusal.clone());
    }
    crate::error::require_la64(options.cpu.unwrap_or_default(), "the compiler")?;
    let mut compiler = Compiler {
        options,
        symbols: Symbols::new(source),
        selection: select::Buffers::default(),
        registers: [false, true].map(abi::allocatable),
        allocator: Ctx::default(),
        encoding: encode::Buffers::default(),
        code: Code::default(),
        lines: Vec::new(),
        #[cfg(feature = "syntax")]
        assembly: assembly::Text::new(source),
        warnings: source.warnings.clone(),
    };
    #[cfg(not(feature = "syntax"))]
    if let Some(&(line, _)) = source.assembly.first() {
        return Err(needs_assembler().on_line(line));
    }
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
    let module = &mut compiler.symbols.module;
    if !module.unwind.is_empty() {
        module.append_unwind_table(module.unwind.encode(Format::GENERATED)?);
    }
    #[cfg(feature = "syntax")]
    compiler.assembly.finish(&mut compiler.symbols, &mut compiler.lines, &mut compiler.warnings)?;
    for &global in &source.definitions {
        data::alias(&mut compiler.symbols, global)
            .map_err(|error| error.on_line(source.data(global).line))?;
    }
    lines::write(&mut compiler.symbols, &compiler.lines)?;
    Ok((compiler.symbols.finish(), compiler.warnings))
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
    /// The registers to allocate from: first with `$fp` among them, and then without.
    registers: [MachineEnv; 2],
    allocator: Ctx,
    encoding: encode::Buffers,
    code: Code,
    lines: lines::Lines,
    #[cfg(feature = "syntax")]
    assembly: assembly::Text,
    warnings: Vec<Error>,
}

impl Compiler<'_> {
    fn function(&mut self, global: Global, function: &Function) -> Result<()> {
        let data = self.symbols.source.data(global);
        let cpu = self.options.cpu_of(function)?;
        let function = &*pass::run(function, pass::Target::Machine(cpu))?;
        let section = self.symbols.text_section(global)?;
        let atomics = self.options.atomics(cpu);
        let mir =
            select::select(function, global, cpu, atomics, &mut self.symbols, &mut self.selection)?;
        let mut warn = |warning: Error| self.warnings.push(warning.in_function(&data.name));
        mir.warnings.iter().cloned().for_each(&mut warn);

        let checks =
            RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
        let reserves_fp = mir.needs.frame_pointer || mir.needs.reserves_fp;
        let registers = &self.registers[usize::from(reserves_fp)];
        let allocation = regalloc2::run_with_ctx(mir, registers, &checks, &mut self.allocator)
            .map_err(|error| {
                match (
                    error,
                    mir.assemblies.iter().max_by_key(|it| it.inputs.len() + it.outputs.len()),
                ) {
                    (RegAllocError::TooManyLiveRegs, Some(largest)) => {
                        error!(InvalidIr, "the assembly needs more registers than there are")
                            .on_line(largest.line)
                    }
                    (error, _) => error!(Internal, "register allocation failed: {error}"),
                }
            })?;

        let mut asm = core::mem::take(&mut self.code).recycle(cpu);
        if self.options.keeps_comments {
            asm.keep_comments();
        }
        let frame = frame::Frame::new(function, mir, allocation)?;
        if let Some(limit) = function.warned_frame_size.filter(|&limit| frame.size() > limit) {
            let size = frame.size();
            let warning = error!(Limit, "the stack frame has {size} bytes, more than {limit}");
            warn(warning.on_line(data.line));
        }
        encode::encode(function, mir, allocation, &frame, &mut asm, &mut self.encoding)?;
        self.code = asm.finish()?;

        let tables =
            Tables::new((global, function), mir, &self.code, &mut self.encoding, &mut self.symbols);
        let mut prefix = function.prefix.clone();
        prefix.extend((0..function.patchable[0]).map(|_| nop().word()));
        let rules = self.code.unwind_rules();
        if !self.encoding.marks.statements.is_empty() {
            #[cfg(not(feature = "syntax"))]
            return Err(needs_assembler().on_line(self.encoding.marks.statements[0].line));
            #[cfg(feature = "syntax")]
            return self.assembly.add_function(
                &mut self.symbols,
                assembly::Unfinished {
                    section,
                    prefix,
                    code: &self.code,
                    rules: rules.collect(),
                    statements: core::mem::take(&mut self.encoding.marks.statements),
                    tables,
                },
            );
        }

        let align = data.align.max(self.code.alignment() as u64);
        let end = self.symbols.module.section_mut(section).size();
        let entry = (end + 4 * prefix.len() as u64).next_multiple_of(align);
        self.symbols.account_for(entry - end + 4 * self.code.words().len() as u64)?;
        data::function_prefix(&mut self.symbols, section, &prefix, align);
        let offset = self.code.append_to(&mut self.symbols.module, section);
        self.symbols.place(global, SymbolKind::Function, section, offset);
        let start = self.symbols.start_of(section);
        let module = &mut self.symbols.module;
        if module.unwind.is_empty() {
            // This puts the table's section after that of the first function.
            module.section(EH_FRAME, SectionFlags::ALLOC);
        }
        module.unwind.push(tables.frame(start, offset as i64), rules);
        tables.write(section, offset, &mut self.symbols, &mut self.lines);
        Ok(())
    }
}

#[cfg(not(feature = "syntax"))]
fn needs_assembler() -> Error {
    error!(Unsupported, "assembly needs the cargo feature `syntax`")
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
        source.verify(&function)?;
        Ok((function, reasons))
    }

    fn cpu_of(self, function: &Function) -> Result<Cpu> {
        let chosen = self.cpu.map(|cpu| restricted(cpu, function.features));
        let cpu = chosen.or(function.cpu).unwrap_or_default().changed(self.features);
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

/// `cpu` without the features that `source` removes. The vectors stay, since users remove those only to
/// keep clang from vectorising.
fn restricted(cpu: Cpu, source: FeatureChanges) -> Cpu {
    let left = cpu.changed(source);
    Feature::all_in(!0)
        .filter(|&feature| !left.has(feature) && !matches!(feature, Feature::Lsx | Feature::Lasx))
        .fold(cpu, Cpu::without)
}
