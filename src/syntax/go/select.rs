//! Chooses the machine instructions for one of Go's.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::form::{Fields, Slot, forms};
use super::names::NameId;
use super::operand::{Arg, Base, Target, general};
use crate::error::{Error, Result, error};
use crate::isa::go::As;
use crate::isa::{Cpu, Gpr, Inst, Opcode, Operand, RegClass};
use crate::module::RelocKind;

/// One word of code, and what is still to be done to it.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) word: u32,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Instruction,
    Data,
    /// A branch whose offset is yet to be filled in.
    Branch(Target),
    /// An instruction that the linker completes, from a symbol and an addend.
    Relocated(RelocKind, NameId, i64),
}

/// The words of one statement.
pub(super) type Code = SmallVec<[Piece; 1]>;

/// An error in an instruction.
pub(super) struct Fault {
    pub(super) error: Error,
    /// The position of the operand to blame, in Go's order.
    pub(super) operand: Option<usize>,
}

impl Fault {
    pub(super) fn in_operand(position: usize, error: Error) -> Self {
        Self { error, operand: Some(position) }
    }
}

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self { error: error.into(), operand: None }
    }
}

/// The stack frame of a function.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// Its size in bytes, with the saved return address.
    pub(super) size: i64,
    pub(super) has_calls: bool,
}

/// Appends the words of Go's instructions to `code`.
pub(super) struct Selector<'a> {
    cpu: Cpu,
    pub(super) fixes_erratum: bool,
    pub(super) frame: Frame,
    pub(super) is_thread_local: &'a dyn Fn(NameId) -> bool,
    pub(super) code: Code,
}

pub(super) fn reg(gpr: Gpr) -> Arg {
    Arg::Reg(gpr.into())
}

/// A branch with its offset filled in.
pub(super) fn with_offset(word: u32, offset: i64) -> Result<u32> {
    let field = Inst::decode(word).and_then(|inst| inst.opcode().fields().last());
    let field = field.ok_or_else(|| error!(Internal, "{word:#010x} is not a branch"))?;
    match field.encode(offset.into()) {
        Ok(bits) => Ok(word | bits),
        Err(_) => Err(error!(Label, "the target is {offset} bytes away")
            .with_help(format!("this branch's offset is {field}"))),
    }
}

impl Selector<'_> {
    pub(super) fn new(cpu: Cpu) -> Self {
        Self {
            cpu,
            fixes_erratum: false,
            frame: Frame::default(),
            is_thread_local: &|_| false,
            code: Code::new(),
        }
    }

    pub(super) fn instruction(&mut self, go: As, args: &[Arg]) -> Result<(), Fault> {
        let mut args: SmallVec<[Arg; 4]> = args.into();
        let go = normalize(go, &mut args);
        if let Some(outcome) = self.expansion(go, &args) {
            return outcome;
        }
        for (position, arg) in args.iter_mut().enumerate() {
            if let Arg::Memory(base @ (Base::Arguments | Base::Locals), offset) = *arg {
                let offset = self
                    .stack_offset(base, offset)
                    .map_err(|error| Fault::in_operand(position, error))?;
                *arg = Arg::Memory(Base::Reg(Gpr::SP), offset);
            }
        }
        if let Some(outcome) = self.access(go, &args) {
            return outcome;
        }
        let (opcode, fields) = find(go, &args).ok_or_else(|| mismatch(go))?;
        self.push_fields(opcode, &fields)?;
        if let Some(&Arg::Target(target)) = args.last() {
            self.set_role(Role::Branch(target));
        }
        Ok(())
    }

    /// The distance from R3 to what is at `offset` from FP or SP.
    pub(super) fn stack_offset(&self, base: Base, offset: i64) -> Result<i64> {
        // The caller keeps its own return address below the arguments.
        let start = self.frame.size + if base == Base::Arguments { 8 } else { 0 };
        offset.checked_add(start).ok_or_else(|| error!(Operand, "the offset does not fit 64 bits"))
    }

    pub(super) fn push_fields(&mut self, opcode: Opcode, fields: &Fields) -> Result<(), Fault> {
        opcode.require(self.cpu)?;
        let operands: SmallVec<[Operand; 4]> = fields.iter().map(|field| field.0).collect();
        let inst = Inst::new(opcode, &operands).map_err(|error| {
            let operand = error.operand_index().and_then(|index| fields[index].1);
            Fault { error: error.into(), operand }
        })?;
        let inst = if self.fixes_erratum { inst.with_barrier().unwrap_or(inst) } else { inst };
        self.code.push(Piece { word: inst.word(), role: Role::Instruction });
        Ok(())
    }

    pub(super) fn push(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<(), Fault> {
        self.push_fields(opcode, &operands.iter().map(|&operand| (operand, None)).collect())
    }

    /// Gives the last word a role.
    pub(super) fn set_role(&mut self, role: Role) {
        if let Some(piece) = self.code.last_mut() {
            piece.role = role;
        }
    }

    pub(super) fn prologue(&mut self) -> Result<(), Fault> {
        let size = self.frame.size;
        let stack = Base::Reg(Gpr::SP);
        if size == 0 {
            return Ok(());
        }
        // Go saves the return address on both sides of the move, for a signal that comes between.
        self.instruction(As::AMOVV, &[reg(Gpr::RA), Arg::Memory(stack, -size)])?;
        self.instruction(As::AADDV, &[Arg::Const(-size), reg(Gpr::SP)])?;
        self.instruction(As::AMOVV, &[reg(Gpr::RA), Arg::Memory(stack, 0)])
    }

    /// Pops the frame and jumps to `next`.
    pub(super) fn epilogue(&mut self, next: Arg) -> Result<(), Fault> {
        let Frame { size, has_calls } = self.frame;
        if size != 0 {
            if has_calls {
                self.instruction(As::AMOVV, &[Arg::Memory(Base::Reg(Gpr::SP), 0), reg(Gpr::RA)])?;
            }
            self.instruction(As::AADDV, &[Arg::Const(size), reg(Gpr::SP)])?;
        }
        self.instruction(As::AJMP, &[next])
    }
}

/// Rewrites what Go takes as another way to write an instruction.
fn normalize(mut go: As, args: &mut SmallVec<[Arg; 4]>) -> As {
    use As::*;
    let zero = reg(Gpr::ZERO);
    match (go, &mut args[..]) {
        (ASUB | ASUBW | ASUBV | ASUBVU, [Arg::Const(value), ..]) => {
            *value = value.wrapping_neg();
            go = if matches!(go, ASUB | ASUBW) { AADD } else { AADDV };
        }
        (AMOVF | AMOVD, [first @ Arg::Float(_), Arg::Reg(to)]) if to.class() == RegClass::Fpr => {
            if matches!(*first, Arg::Float(value) if value.to_bits() == 0) {
                *first = zero;
                go = if go == AMOVF { AMOVW } else { AMOVV };
            }
        }
        // A comparison with R0 is `beqz` or `bnez`.
        (ABEQ | ABNE, [left, right, _]) if *left == zero || *right == zero => {
            let position = if *right == zero { 1 } else { 0 };
            args.remove(position);
        }
        _ => {}
    }
    // Go reads `$0` as R0 wherever a register may stand.
    if args.first() == Some(&Arg::Const(0)) && may_start_with_register(go) {
        args[0] = zero;
    }
    go
}

fn may_start_with_register(go: As) -> bool {
    go.opcodes().iter().any(|&opcode| {
        let is_general = |index: usize| opcode.fields()[index].class() == Some(RegClass::Gpr);
        let mut forms = forms(go, opcode).iter();
        forms.any(|form| matches!(form.slots, [Slot::Plain(index), ..] if is_general(*index)))
    })
}

/// The one instruction that takes operands of these kinds.
pub(super) fn find(go: As, args: &[Arg]) -> Option<(Opcode, Fields)> {
    go.opcodes().iter().find_map(|&opcode| {
        forms(go, opcode).iter().find_map(|form| Some((opcode, form.read(opcode, args)?)))
    })
}

pub(super) fn as_general(arg: Arg) -> Option<Gpr> {
    if let Arg::Reg(reg) = arg { general(reg) } else { None }
}

/// The error for operands of the wrong kinds, which lists the right ones.
pub(super) fn mismatch(go: As) -> Error {
    let mut patterns: Vec<String> = Vec::new();
    for &opcode in go.opcodes() {
        for pattern in forms(go, opcode).iter().map(|form| form.describe(opcode)) {
            if !patterns.contains(&pattern) {
                patterns.push(pattern);
            }
        }
    }
    let expanded: &[&str] = match go {
        As::AWORD => &["$n"],
        As::ARET => &["", "name(SB)"],
        As::ATEQ | As::ATNE => &["$n, R, R", "$n, R"],
        As::APRELDX => &["n(R), $n, $n"],
        As::AJMP | As::AJAL => &["name(SB)"],
        _ => &[],
    };
    let patterns = patterns.iter().map(String::as_str).chain(expanded.iter().copied());
    let quote =
        |pattern: &str| if pattern.is_empty() { "none".into() } else { format!("`{pattern}`") };
    let list = patterns.map(quote).collect::<Vec<String>>().join(" or ");
    if list.is_empty() {
        return error!(Unsupported, "`{go}` stands for no instruction");
    }
    error!(Operand, "`{go}` does not take these operands").with_help(format!("it takes {list}"))
}
