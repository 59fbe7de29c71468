//! Passes the arguments, and reads the results, by the LP64D calling convention.

use loongasm::Error;
use loongasm::ir::Signature;
use loongasm::isa::{Fpr, Gpr};
use loongasm::sim::{Machine, Protection, Thread};

use super::Arguments;
use super::argument::{Argument, Buffer};
use super::scalar::{NumberKind, Scalar};
use crate::findings::count;

const GPRS: [Gpr; 8] = [Gpr::A0, Gpr::A1, Gpr::A2, Gpr::A3, Gpr::A4, Gpr::A5, Gpr::A6, Gpr::A7];
const FPRS: [Fpr; 8] =
    [Fpr::FA0, Fpr::FA1, Fpr::FA2, Fpr::FA3, Fpr::FA4, Fpr::FA5, Fpr::FA6, Fpr::FA7];

pub struct Call<'a> {
    arguments: &'a Arguments,
    passed: Vec<Passed<'a>>,
    results: Vec<Scalar>,
}

struct Passed<'a> {
    argument: &'a Argument,
    scalar: Scalar,
    is_variadic: bool,
    /// A number, extended as its registers hold it, or a buffer's address once it has one.
    value: u128,
}

/// The words of a call, by where they go.
#[derive(Default)]
struct Words {
    fprs: Vec<u64>,
    /// The words for the general registers, and after them those for the stack.
    rest: Vec<u64>,
}

impl<'a> Call<'a> {
    /// Fails, with a message, if the arguments do not suit the signature.
    pub fn new(arguments: &'a Arguments, signature: Option<&Signature>) -> Result<Self, String> {
        let params = signature.map_or(&[][..], Signature::params);
        if let Some(signature) = signature {
            check_types(arguments, signature)?;
            check_count(arguments, signature)?;
        }
        let passed = arguments.values.iter().enumerate().map(|(index, argument)| {
            let declared = params.get(index).map(Scalar::from);
            Passed::new(argument, declared, signature.is_some() && declared.is_none())
                .map_err(|message| format!("argument {}: {message}", index + 1))
        });
        let results = match (&arguments.returns, signature) {
            (Some(results), _) => results.to_vec(),
            (None, Some(signature)) => signature.results().iter().map(Scalar::from).collect(),
            (None, None) => vec![Scalar::I64],
        };
        Ok(Self { arguments, passed: passed.collect::<Result<_, _>>()?, results })
    }

    /// Allocates the buffers, and spawns the threads.
    pub fn start(&mut self, machine: &mut Machine, entry: u64) -> Result<(), Error> {
        for passed in &mut self.passed {
            if let Argument::Memory(Buffer { contents, protection, .. }) = passed.argument {
                passed.value = machine.allocate(contents, *protection)?.into();
            }
        }
        for number in 0..self.arguments.threads {
            let mut words = Words::default();
            self.passed.iter().for_each(|passed| words.push(passed, number));
            words.spawn(machine, entry)?;
        }
        Ok(())
    }

    /// The lines to print: each thread's results, and then each writable buffer.
    pub fn outcome(&self, machine: &Machine) -> Result<Vec<String>, Error> {
        let mut lines = match machine.threads() {
            _ if self.results.is_empty() => Vec::new(),
            [thread] => vec![self.results_of(thread)],
            threads => (threads.iter().enumerate())
                .map(|(number, thread)| format!("thread {number}: {}", self.results_of(thread)))
                .collect(),
        };
        for (passed, position) in self.passed.iter().zip(1..) {
            if let Argument::Memory(buffer) = passed.argument
                && buffer.protection == Protection::Writable
            {
                let mut contents = vec![0; buffer.contents.len()];
                machine.read(passed.value as u64, &mut contents)?;
                let shown = buffer.show(&contents, self.arguments.hex);
                lines.push(format!("argument {position}: {shown}"));
            }
        }
        Ok(lines)
    }

    fn results_of(&self, thread: &Thread) -> String {
        let mut fprs = FPRS.into_iter().map(|fpr| u128::from(thread.fpr(fpr)));
        let mut gprs = GPRS.into_iter().map(|gpr| u128::from(thread.gpr(gpr)));
        let shown = self.results.iter().filter_map(|scalar| {
            let value = match scalar.bits {
                _ if scalar.is_float() => fprs.next()?,
                ..=64 => gprs.next()?,
                _ => gprs.next()? | gprs.next()? << 64,
            };
            Some(scalar.show(value, self.arguments.hex))
        });
        shown.collect::<Vec<_>>().join(" ")
    }
}

/// Refuses a signature with values that the command line cannot give or print.
fn check_types(arguments: &Arguments, signature: &Signature) -> Result<(), String> {
    let mut passed = signature.params().iter().chain(signature.results());
    let registers: u32 =
        signature.results().iter().map(|result| result.ty().bits().div_ceil(64)).sum();
    let obstacle = match passed.find(|param| param.ty().is_vector() || param.holds_float_bits()) {
        Some(param) if param.ty().is_vector() => "takes or returns a vector",
        Some(_) => "takes or returns a float of 16 or 128 bits",
        None if registers > 2 => "returns more than two registers hold",
        None => return Ok(()),
    };
    Err(format!(
        "`{}` {obstacle}: call it from a function that passes numbers and pointers",
        arguments.call
    ))
}

fn check_count(arguments: &Arguments, signature: &Signature) -> Result<(), String> {
    let given = arguments.values.len();
    let wanted = signature.params().len();
    if given == wanted || given > wanted && signature.is_variadic() {
        return Ok(());
    }
    let types: Vec<_> = signature.params().iter().map(|param| param.ty().to_string()).collect();
    Err(format!(
        "`{}({})` takes {}, not {given}",
        arguments.call,
        types.join(", "),
        count(wanted, "argument")
    ))
}

impl<'a> Passed<'a> {
    fn new(
        argument: &'a Argument,
        declared: Option<Scalar>,
        is_variadic: bool,
    ) -> Result<Self, String> {
        let given = match (argument, declared) {
            (Argument::Number(Some(scalar), _), _) => *scalar,
            (Argument::Number(None, text), _) => declared.unwrap_or(Scalar::of_literal(text)),
            (Argument::ThreadNumber, Some(scalar)) if !scalar.is_float() && scalar.bits > 8 => {
                scalar
            }
            _ => Scalar::I64,
        };
        let scalar = declared.unwrap_or(given);
        if (scalar.bits, scalar.is_float()) != (given.bits, given.is_float()) {
            return Err(format!("the function takes {scalar} here, not {given}"));
        }
        let value = match argument {
            Argument::Number(_, text) => scalar.parse(text)?,
            _ => 0,
        };
        // The psABI sign-extends even C's `unsigned`, though IR may ask for something else.
        let is_signed =
            scalar.kind == NumberKind::Signed || declared.is_none() && scalar.bits == 32;
        let value = if is_signed { scalar.sign_extend(value) as u128 } else { value };
        Ok(Self { argument, scalar, is_variadic, value })
    }
}

impl Words {
    fn push(&mut self, passed: &Passed<'_>, thread: u16) {
        let value = match passed.argument {
            Argument::ThreadNumber => thread.into(),
            _ => passed.value,
        };
        if passed.scalar.is_float() && !passed.is_variadic && self.fprs.len() < FPRS.len() {
            self.fprs.push(value as u64);
        } else if passed.scalar.bits <= 64 {
            self.rest.push(value as u64);
        } else {
            // A 128-bit value starts at an even word if it is variadic or wholly on the stack.
            if passed.is_variadic || self.rest.len() >= GPRS.len() {
                self.rest.resize(self.rest.len().next_multiple_of(2), 0);
            }
            self.rest.extend([value as u64, (value >> 64) as u64]);
        }
    }

    fn spawn(&self, machine: &mut Machine, entry: u64) -> Result<(), Error> {
        let thread = machine.spawn(entry)?;
        for (fpr, &word) in FPRS.into_iter().zip(&self.fprs) {
            thread.set_fpr(fpr, word);
        }
        for (gpr, &word) in GPRS.into_iter().zip(&self.rest) {
            thread.set_gpr(gpr, word);
        }
        let stack: Vec<_> =
            self.rest.iter().skip(GPRS.len()).flat_map(|w| w.to_le_bytes()).collect();
        if stack.is_empty() {
            return Ok(());
        }
        let sp = thread.gpr(Gpr::SP) - stack.len().next_multiple_of(16) as u64;
        thread.set_gpr(Gpr::SP, sp);
        machine.write(sp, &stack)
    }
}
