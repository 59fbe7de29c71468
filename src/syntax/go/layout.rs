//! Assembles a function: its frame, its padding and its branches.

use alloc::vec::Vec;
use core::ops::Range;

use super::errors::Errors;
use super::flags::Flags;
use super::operand::{Arg, Target};
use super::parse::Mnemonic;
use super::program::{Function, Program, Statement};
use super::select::{Code, Frame, Piece, Role, Selector, with_offset};
use crate::emit::relax::{self, Relax};
use crate::error::{Result, error};
use crate::isa::go::As;
use crate::isa::{Inst, Opcode};
use crate::syntax::Options;

/// The alignment of functions and of loop heads.
pub(super) const CODE_ALIGN: u64 = 16;

/// Go keeps this much stack free, so a function that calls nothing may use it unchecked.
const FREE_STACK: i64 = 128;

/// The code of one statement.
#[derive(Default)]
pub(super) struct Step {
    /// Where its labels are, from the start of the function.
    pub(super) offset: u64,
    pub(super) is_loop_head: bool,
    /// What a PCALIGN asks for. Its padding comes after its labels.
    pub(super) align: Option<u64>,
    pub(super) code: Code,
    /// The step that its last word branches to.
    pub(super) target: Option<usize>,
}

/// A step for each statement of a function, and an empty one for its end.
pub(super) struct Body {
    pub(super) steps: Vec<Step>,
}

/// How far Go lets a branch go. It does not use all that `beqz` and `bnez` can reach.
pub(super) fn reach(opcode: Opcode) -> Range<i64> {
    let bits = match opcode {
        Opcode::B | Opcode::BL => 27,
        Opcode::BCEQZ | Opcode::BCNEZ => 22,
        _ => 17,
    };
    -1 << bits..1 << bits
}

fn frame(function: &Function, name: &str) -> Result<Frame> {
    let Function { flags, locals, .. } = *function;
    let is_call = |statement: &Statement| statement.mnemonic == Mnemonic::Machine(As::AJAL);
    let has_calls = function.statements.iter().any(is_call);
    let size = match locals {
        ..0 => {
            return Err(error!(Operand, "the frame size is negative")
                .with_help("for no frame, use NOFRAME and `$0`"));
        }
        0 if flags.has(Flags::NOFRAME) || !has_calls => 0,
        _ if flags.has(Flags::NOFRAME) => {
            return Err(error!(Operand, "with NOFRAME, the frame size must be 0"));
        }
        0x7fff_0000.. => return Err(error!(Operand, "a frame must be smaller than 2 GiB")),
        // Go adds the return address, and pads an odd number of words to whole doublewords.
        _ => locals + 8 + (locals & 4),
    };
    if !flags.has(Flags::NOSPLIT) && (has_calls || size >= FREE_STACK) {
        return Err(error!(
            Unsupported,
            "`{name}` needs a stack-split prologue, which only Go's assembler can write"
        )
        .with_help("mark it NOSPLIT"));
    }
    Ok(Frame { size, has_calls })
}

impl Body {
    pub(super) fn new(
        function: &Function,
        program: &Program,
        options: &Options,
        errors: &mut Errors,
    ) -> Self {
        let is_thread_local = |name| program.variables.is_thread_local(name);
        let mut selector = Selector::new(options.cpu);
        selector.fixes_erratum = options.fixes_erratum;
        selector.is_thread_local = &is_thread_local;
        let name = function.name.map_or("", |name| program.names.name(name));
        selector.frame = frame(function, name).unwrap_or_else(|error| {
            errors.report(&function.statements[0].origin, error);
            Frame::default()
        });
        let mut steps = Vec::with_capacity(function.statements.len() + 1);
        for (index, statement) in function.statements.iter().enumerate() {
            let step = step(statement, &mut selector).and_then(|step| {
                Ok(Step { target: target(&step, index, function, program)?, ..step })
            });
            steps.push(step.unwrap_or_else(|error| {
                errors.report(&statement.origin, error);
                Step::default()
            }));
            if errors.is_full() {
                return Self { steps: Vec::new() };
            }
        }
        steps.push(Step::default());
        let mut body = Self { steps };
        if let Err((index, error)) = body.resolve() {
            errors.report(&function.statements[index].origin, error);
        }
        body
    }

    pub(super) fn size(&self) -> u64 {
        self.steps.last().map_or(0, |end| end.offset)
    }

    pub(super) fn align(&self) -> u64 {
        self.steps.iter().filter_map(|step| step.align).fold(CODE_ALIGN, u64::max)
    }

    fn place_steps(&mut self) {
        let mut end = 0u64;
        for step in &mut self.steps {
            step.offset = if step.is_loop_head { end.next_multiple_of(CODE_ALIGN) } else { end };
            end =
                step.offset.next_multiple_of(step.align.unwrap_or(4)) + 4 * step.code.len() as u64;
        }
    }

    /// How far the last word of a step has to branch.
    fn distance(&self, index: usize) -> Option<i64> {
        let step = &self.steps[index];
        let to = self.steps[step.target?].offset;
        Some(to as i64 - (step.offset + 4 * (step.code.len() as u64 - 1)) as i64)
    }

    /// Fails with the index of a statement whose target is out of reach.
    fn resolve(&mut self) -> Result<(), (usize, crate::Error)> {
        let indices = 0..self.steps.len();
        self.place_steps();
        for index in indices.clone() {
            if let (Some(target), Some(..0)) = (self.steps[index].target, self.distance(index)) {
                self.steps[target].is_loop_head = true;
            }
        }
        relax::settle(self).map_err(|error| (0, error))?;
        for index in indices {
            if let (Some(distance), Some(last)) =
                (self.distance(index), self.steps[index].code.last_mut())
            {
                last.word = with_offset(last.word, distance).map_err(|error| (index, error))?;
            }
        }
        Ok(())
    }

    /// Whether a step is a conditional branch that must be widened. With `is_any_far`, every one must.
    fn is_far(&self, index: usize, is_any_far: bool) -> bool {
        let (Some(distance), [only]) = (self.distance(index), &self.steps[index].code[..]) else {
            return false;
        };
        Inst::decode(only.word).map(Inst::opcode).is_some_and(|opcode| {
            let is_conditional = !matches!(opcode, Opcode::B | Opcode::BL);
            is_conditional && (is_any_far || !reach(opcode).contains(&distance))
        })
    }
}

impl Relax for Body {
    /// Go itself never stops being exact, so this goes on for longer, and then widens every branch.
    const EXACT_ROUNDS: u32 = 31;

    fn place(&mut self) -> Result<()> {
        self.place_steps();
        Ok(())
    }

    fn resize(&mut self, margin: i64) -> Result<bool> {
        let far =
            Vec::from_iter((0..self.steps.len()).filter(|&index| self.is_far(index, margin > 0)));
        for &index in &far {
            widen(&mut self.steps[index].code)?;
        }
        Ok(!far.is_empty())
    }
}

/// Go keeps the condition: the branch goes to a jump to the target, over a jump to what follows.
fn widen(code: &mut Code) -> Result<()> {
    let branch = code[0];
    let jump = Inst::new(Opcode::B, &[0.into()])?.word();
    let skip = |word| with_offset(word, 8).map(|word| Piece { word, role: Role::Instruction });
    *code = [skip(branch.word)?, skip(jump)?, Piece { word: jump, ..branch }].into_iter().collect();
    Ok(())
}

fn step(statement: &Statement, selector: &mut Selector<'_>) -> Result<Step> {
    let operands = &statement.operands;
    let outcome = match (statement.mnemonic, &operands.args[..]) {
        (Mnemonic::Machine(go), args) => selector.instruction(go, args),
        (Mnemonic::Text, _) => selector.prologue(),
        (Mnemonic::Align, &[Arg::Const(align @ 8..=2048)]) if align.count_ones() == 1 => {
            return Ok(Step { align: Some(align as u64), ..Step::default() });
        }
        (Mnemonic::Align, _) => {
            Err(error!(Operand, "PCALIGN takes a power of two from $8 to $2048").into())
        }
        _ => Ok(()),
    };
    let code = core::mem::take(&mut selector.code);
    outcome.map(|()| Step { code, ..Step::default() }).map_err(|fault| operands.blame(fault))
}

fn target(
    step: &Step,
    index: usize,
    function: &Function,
    program: &Program,
) -> Result<Option<usize>> {
    let found = match step.code.last().map(|last| last.role) {
        Some(Role::Branch(Target::Label(name))) => {
            function.label_indices.get(&name).copied().ok_or_else(|| {
                error!(Label, "this function has no label `{}`", program.names.name(name))
                    .with_help("another function is written `name(SB)`, and a register `(R4)`")
            })
        }
        Some(Role::Branch(Target::Relative(count))) => (index as u64)
            .checked_add_signed(count)
            .filter(|&target| target <= function.statements.len() as u64)
            .map(|target| target as usize)
            .ok_or_else(|| error!(Label, "{count}(PC) is outside the function")),
        _ => return Ok(None),
    };
    found.map(Some)
}
