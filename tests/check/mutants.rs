//! The small changes that a slip in an emitter would make to a sequence.

use loongasm::isa::{Gpr, Inst, Opcode, Operand, RegClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    DropBarrier,
    MoveBarrier,
    WeakenBarrier,
    Opcode,
    Width,
    Register,
    Mask,
    Retry,
}

pub struct Mutant {
    pub change: Change,
    /// The index of the first instruction that differs.
    pub at: usize,
    pub code: Vec<Inst>,
}

/// Each may be mistaken for the next of its group.
const STEMS: [&[&str]; 14] = [
    &["add", "sub"],
    &["and", "or", "xor", "nor", "andn", "orn"],
    &["andi", "ori", "xori"],
    &["sll", "srl", "sra"],
    &["slli", "srli", "srai"],
    &["slt", "sltu"],
    &["slti", "sltui"],
    &["maskeqz", "masknez"],
    &["beq", "bne", "blt", "bltu", "bgeu", "bge"],
    &["beqz", "bnez"],
    &["bceqz", "bcnez"],
    &["fadd", "fsub", "fmax", "fmin"],
    &["amswap", "amadd", "amand", "amor", "amxor", "ammax", "ammin"],
    &["amswap_db", "amadd_db", "amand_db", "amor_db", "amxor_db", "ammax_db", "ammin_db"],
];
const SUFFIXES: [&str; 9] = ["b", "bu", "h", "hu", "w", "wu", "d", "du", "s"];

pub fn nop() -> Inst {
    Inst::new(Opcode::ANDI, &[Gpr::ZERO.into(), Gpr::ZERO.into(), 0.into()]).unwrap()
}

fn renamed(inst: Inst, mnemonic: &str) -> Option<Inst> {
    Inst::new(mnemonic.parse().ok()?, &inst.operands().collect::<Vec<_>>()).ok()
}

fn with_operand(inst: Inst, index: usize, operand: Operand) -> Option<Inst> {
    let mut operands: Vec<_> = inst.operands().collect();
    operands[index] = operand;
    Inst::new(inst.opcode(), &operands).ok()
}

fn barriers(inst: Inst) -> Vec<(Change, Option<Inst>)> {
    if inst.opcode() != Opcode::DBAR {
        return vec![(
            Change::DropBarrier,
            renamed(inst, &inst.opcode().mnemonic().replace("_db", "")),
        )];
    }
    let hint = i64::from(inst.word() & 0x7fff);
    // Each of a hint's low four bits takes one kind of access out of the barrier.
    let mut hints =
        if hint == 0x700 { Vec::new() } else { vec![hint | 1, hint | 2, hint | 4, hint | 8] };
    hints.push(0x700);
    let weaker =
        hints.into_iter().map(|hint| (Change::WeakenBarrier, with_operand(inst, 0, hint.into())));
    weaker.chain([(Change::DropBarrier, Some(nop()))]).collect()
}

fn opcodes(inst: Inst) -> Vec<(Change, Option<Inst>)> {
    let mnemonic = inst.opcode().mnemonic();
    let (stem, rest) = mnemonic.split_at(mnemonic.find('.').unwrap_or(mnemonic.len()));
    let group = STEMS.into_iter().find(|group| group.contains(&stem)).unwrap_or_default();
    let next = group.iter().cycle().skip_while(|other| **other != stem).nth(1);
    let mut all =
        Vec::from_iter(next.map(|next| (Change::Opcode, renamed(inst, &format!("{next}{rest}")))));
    if let Some((name, _)) = mnemonic.rsplit_once('.') {
        all.extend(
            SUFFIXES.map(|suffix| (Change::Width, renamed(inst, &format!("{name}.{suffix}")))),
        );
    }
    all
}

/// A register is mistaken for the next one that the function uses.
fn operands(inst: Inst, registers: &[Operand]) -> Vec<(Change, Option<Inst>)> {
    let changed = |(index, operand)| match operand {
        Operand::Reg(register) if register.class() == RegClass::Gpr => {
            let next = registers.iter().cycle().skip_while(|other| **other != operand).nth(1);
            vec![(Change::Register, next.and_then(|&next| with_operand(inst, index, next)))]
        }
        Operand::Imm(value) if inst.target_offset().is_none() && inst.opcode() != Opcode::DBAR => {
            let others = [value ^ inst.opcode().fields()[index].step(), value >> 1];
            others.map(|other| (Change::Mask, with_operand(inst, index, other.into()))).into()
        }
        _ => Vec::new(),
    };
    inst.operands().enumerate().flat_map(changed).collect()
}

fn retries(inst: Inst) -> Vec<(Change, Option<Inst>)> {
    let Some(offset @ ..0) = inst.target_offset() else { return Vec::new() };
    let to = |offset: i64| with_operand(inst, inst.operands().len() - 1, offset.into());
    [Some(nop()), to(offset + 4), to(offset - 4)].map(|inst| (Change::Retry, inst)).into()
}

pub fn mutants(code: &[Inst]) -> Vec<Mutant> {
    let is_body = |inst: &&Inst| inst.opcode() != Opcode::JIRL && **inst != nop();
    let mut registers = Vec::new();
    for operand in code.iter().filter(is_body).flat_map(|inst| inst.operands()) {
        let is_new = matches!(operand, Operand::Reg(register) if register.class() == RegClass::Gpr)
            && !registers.contains(&operand);
        registers.extend(is_new.then_some(operand));
    }
    let mut all = Vec::new();
    for (at, &inst) in code.iter().enumerate().filter(|(_, inst)| is_body(inst)) {
        let changes = [barriers(inst), opcodes(inst), operands(inst, &registers), retries(inst)];
        for (change, new) in changes.concat() {
            if let Some(new) = new.filter(|&new| new != inst) {
                all.push(Mutant {
                    change,
                    at,
                    code: [&code[..at], &[new], &code[at + 1..]].concat(),
                });
            }
        }
        // A barrier changes places with the access beside it.
        let pair = &code[at..code.len().min(at + 2)];
        if pair.iter().filter(|inst| inst.opcode().memory().is_some()).count() == 2
            && pair.iter().any(|inst| inst.opcode() == Opcode::DBAR)
        {
            let code = [&code[..at], &[pair[1], pair[0]], &code[at + 2..]].concat();
            all.push(Mutant { change: Change::MoveBarrier, at, code });
        }
    }
    all
}
