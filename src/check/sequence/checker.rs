//! The ways to start a check, and the search for each function's code.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use super::globals::Setting;
use super::prove::Solver;
use super::{Report, Subject, bare};
use crate::check::Options;
use crate::error::{Result, error};
use crate::ir::module::{Body, GlobalData};
use crate::ir::{Interpreter, Module};
use crate::module::Binding;
use crate::sim::Image;

/// Checks `code`, which starts with the function's first instruction, against the function `name` of
/// `spec`. The code takes its arguments and returns as a C function does.
///
/// [`operation`] checks a sequence on other registers.
pub fn code(code: &[u8], spec: &Module, name: &str, options: Options) -> Result<Report> {
    Checker::new(options).code(code, spec, name)
}

/// Checks each function of `spec` against the one of the same name in an ELF file. Each is checked as
/// the iterator reaches it. A function with internal linkage is left out if the file has no symbol for it.
pub fn file<'m>(
    elf: &[u8],
    spec: &'m Module,
    options: Options,
) -> Result<impl ExactSizeIterator<Item = Report> + use<'m>> {
    let loaded = Loaded::new(Image::load_high(elf)?, spec, options, &[])?;
    Ok(loaded.reports(|loaded, function| loaded.check_named(function, None)))
}

/// Checks a bare sequence, which runs from the first instruction of `code` to past the last.
///
/// `operation` prints as [`Atomic`](crate::atomic::Atomic) does, or as a partial fence such as `fence load-load`, `fence store-any`.
/// `registers` prints as `lower::Regs` does: `address=$s0,value=$t5,result=$t6,scratch=$t0+$t1`. Narrow
/// inputs have garbage above them, and so may the result. Every register but the outputs and the scratch
/// ones must survive.
///
/// ```
/// use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
/// use loongasm::isa::{Cpu, Gpr};
/// use loongasm::{check, emit::Assembler, sim::Image};
///
/// let mut asm = Assembler::new(Cpu::GENERIC);
/// asm.sub_d(Gpr::T4, Gpr::ZERO, Gpr::S2);
/// asm.amadd_db_d(Gpr::S3, Gpr::T4, Gpr::S1);
/// let code = Image::raw(&asm.finish()?.try_to_bytes()?);
///
/// let sub = Atomic::rmw(RmwOp::Sub, Width::W64, Ordering::SeqCst)?;
/// let report = check::operation(&code, sub, "address=$s1,value=$s2,result=$s3,scratch=$t4", check::Options::new())?;
/// assert_eq!(report.verdict(), check::Verdict::Ok, "{report}");
/// # Ok::<(), loongasm::Error>(())
/// ```
pub fn operation(
    code: &Image,
    operation: impl Display,
    registers: impl Display,
    options: Options,
) -> Result<Report> {
    Checker::new(options).operation(code, operation, registers)
}

/// Does what [`code`], [`file()`] and [`operation`] do, with values for variables or with a proof.
#[must_use]
pub struct Checker {
    options: Options,
    settings: Vec<(String, String)>,
    solver: Option<Box<Solver>>,
}

impl Checker {
    /// A checker that sets nothing and proves nothing.
    pub fn new(options: Options) -> Self {
        Self { options, settings: Vec::new(), solver: None }
    }

    /// Gives a file's variable a value, or an indirect function its choice. `place` is `SYMBOL` or
    /// `SYMBOL+OFFSET`, and `value` a number or a symbol.
    pub fn set(mut self, place: &str, value: &str) -> Self {
        self.settings.push((place.into(), value.into()));
        self
    }

    /// Tries to prove each function that passes its runs. `solver` is given a whole script in SMT-LIB, and
    /// returns what Z3 prints for it, or why it cannot.
    pub fn prove(self, solver: impl FnMut(&str) -> Result<String, String> + 'static) -> Self {
        Self { solver: Some(Box::new(solver)), ..self }
    }

    /// See [`code`].
    pub fn code(&mut self, code: &[u8], spec: &Module, name: &str) -> Result<Report> {
        let function = functions(spec).find(|function| function.name == name);
        let function = function
            .ok_or_else(|| error!(Symbol, "the specification defines no function `{name}`"))?;
        let mut loaded = Loaded::new(Image::raw(code), spec, self.options, &self.settings)?;
        Ok(loaded.check(function, Some(Image::RAW_START), self.solver.as_deref_mut()))
    }

    /// See [`file()`].
    pub fn file<'m>(
        mut self,
        elf: &[u8],
        spec: &'m Module,
    ) -> Result<impl ExactSizeIterator<Item = Report> + use<'m>> {
        let loaded = Loaded::new(Image::load_high(elf)?, spec, self.options, &self.settings)?;
        Ok(loaded.reports(move |loaded, function| {
            loaded.check_named(function, self.solver.as_deref_mut())
        }))
    }

    /// See [`operation`]. A bare sequence has no variables, so this fails if any was [`set`](Self::set).
    pub fn operation(
        &mut self,
        code: &Image,
        operation: impl Display,
        registers: impl Display,
    ) -> Result<Report> {
        if let Some((place, _)) = self.settings.first() {
            return Err(error!(Unsupported, "`{place}` cannot be set for a bare sequence"));
        }
        bare::check(code, operation, registers, self.options, self.solver.as_deref_mut())
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker").field("options", &self.options).finish_non_exhaustive()
    }
}

/// The functions that `module` defines, including those that could not be read.
fn functions(module: &Module) -> impl Iterator<Item = &GlobalData> {
    let definitions = module.definitions.iter().map(|&global| module.data(global));
    definitions.filter(|data| matches!(data.body, Body::Function(_) | Body::Refused(_)))
}

/// Code and its specification, with their variables at the same addresses.
struct Loaded<'m> {
    image: Image,
    module: &'m Module,
    interpreter: Interpreter<'m>,
    options: Options,
    settings: Vec<Setting>,
}

impl<'m> Loaded<'m> {
    fn new(
        image: Image,
        module: &'m Module,
        options: Options,
        settings: &[(String, String)],
    ) -> Result<Self> {
        let interpreter = Interpreter::placing(module, |global| match global.linkage.tls_model {
            Some(_) => image.thread_offset(&global.name),
            // An optimiser may have given a static variable another form, in either of the two.
            None => image.symbol(&global.name).filter(|&start| {
                let sizes = global.size().zip(image.size_at(start));
                global.linkage.binding != Binding::Local
                    || sizes.is_none_or(|(own, other)| own == other)
            }),
        })?;
        let settings = settings.iter().map(|(place, value)| Setting::new(&image, place, value));
        let settings = settings.collect::<Result<_>>()?;
        Ok(Self { image, module, interpreter, options, settings })
    }

    fn reports<F: FnMut(&mut Self, &GlobalData) -> Report>(
        mut self,
        mut check: F,
    ) -> impl ExactSizeIterator<Item = Report> + use<'m, F> {
        // A helper that the code has inlined is checked as a part of its callers.
        let is_inlined = |function: &GlobalData| {
            function.linkage.binding == Binding::Local && self.start_of(&function.name).is_none()
        };
        let mut wanted = Vec::from_iter(functions(self.module));
        if !wanted.iter().all(|function| is_inlined(function)) {
            wanted.retain(|function| !is_inlined(function));
        }
        wanted.into_iter().map(move |function| check(&mut self, function))
    }

    /// Where a function starts, or its resolver does.
    fn start_of(&self, name: &str) -> Option<u64> {
        let image = &self.image;
        let defined =
            |name| image.symbol(name).filter(|&start| image.undefined_at(start).is_none());
        // Go's linker puts the package before a name, and marks a routine that has its arguments on the stack.
        let in_go = || {
            let is_named = |full: &&str| {
                full.strip_suffix(name)
                    .is_some_and(|package| package.is_empty() || package.ends_with('.'))
            };
            let marked = image
                .functions()
                .filter(|full| full.strip_suffix(".abi0").as_ref().is_some_and(is_named));
            let mut found: Vec<&str> = marked.collect();
            if found.is_empty() {
                found.extend(image.functions().filter(is_named));
            }
            if let [only] = found[..] { defined(only) } else { None }
        };
        let go = if self.options.follows_go { in_go() } else { None };
        go.or_else(|| image.resolver(name)).or_else(|| defined(name))
    }

    fn check_named(&mut self, function: &GlobalData, solver: Option<&mut Solver>) -> Report {
        self.check(function, self.start_of(&function.name), solver)
    }

    fn check(
        &mut self,
        data: &GlobalData,
        start: Option<u64>,
        solver: Option<&mut Solver>,
    ) -> Report {
        let subject = match (&data.body, start) {
            (Body::Refused(refusal), _) => Err(format!(
                "on line {} of the specification, {}",
                refusal.line().unwrap_or(0),
                refusal.message()
            )),
            (Body::Function(function), Some(start)) => {
                Subject::new(&data.name, &self.image, start, self.module, function, self.options)
            }
            _ => Err("the file defines no such symbol".into()),
        };
        match subject {
            Ok(subject) if subject.results.len() > 2 && !self.options.follows_go => {
                Report::unsupported(&data.name, "its results need more than two registers".into())
            }
            Ok(subject) => {
                Subject { settings: &self.settings, ..subject }.check(&mut self.interpreter, solver)
            }
            Err(reason) => Report::unsupported(&data.name, reason),
        }
    }
}
