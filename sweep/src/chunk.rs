//! A range of words, and what came of comparing them.

use std::fmt::{self, Write};
use std::str::FromStr;

use loongasm::isa::{Inst, Operand};
use rustix::time::{ClockId, clock_gettime};

use crate::llvm::Disassembler;

pub const CHUNKS: u32 = 1 << 12;
pub const WORDS: u32 = 1 << 20;

/// A line of the journal.
#[derive(Default)]
pub struct Chunk {
    pub number: u32,
    pub instructions: u64,
    /// How many words decode, but are refused by the encoder since they break a rule between operands.
    pub rule_breakers: u64,
    pub differences: u64,
    pub milliseconds: u64,
    /// The first difference, or nothing.
    pub example: String,
}

impl Chunk {
    pub fn sweep(number: u32, llvm: &mut Disassembler<'_>) -> Self {
        let mut chunk = Self { number, ..Self::default() };
        let mut ours = String::new();
        let start = milliseconds();
        for word in (0..WORDS).map(|low| number * WORDS + low) {
            ours.clear();
            let inst = Inst::decode(word);
            if let Some(inst) = inst {
                write!(ours, "{inst}").expect("a string takes any text");
                chunk.instructions += 1;
                chunk.rule_breakers += u64::from(inst.validate().is_err());
            }
            let theirs = llvm.text(word).unwrap_or_default();
            if theirs != ours.as_bytes() {
                chunk.differs(format_args!(
                    "{word:#010x}: `{ours}`, but LLVM has `{}`",
                    theirs.escape_ascii()
                ));
            } else if inst.is_some_and(|inst| !encodes_again(inst)) {
                chunk.differs(format_args!("{word:#010x}: `{ours}` does not encode as it decodes"));
            }
        }
        Self { milliseconds: milliseconds() - start, ..chunk }
    }

    fn differs(&mut self, how: fmt::Arguments<'_>) {
        self.differences += 1;
        if self.example.is_empty() {
            self.example = how.to_string();
        }
    }
}

/// The encoder must give the word back, or refuse it for just the rule that the decoder says it breaks.
fn encodes_again(inst: Inst) -> bool {
    let mut operands = [Operand::Imm(0); 4];
    for (slot, operand) in operands.iter_mut().zip(inst.operands()) {
        *slot = operand;
    }
    let count = inst.operands().len();
    Inst::new(inst.opcode(), &operands[..count]) == inst.validate().map(|()| inst)
}

/// The CPU time that this thread has taken so far.
fn milliseconds() -> u64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as u64 * 1000 + time.tv_nsec as u64 / 1_000_000
}

impl fmt::Display for Chunk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, instructions, rule_breakers, differences, milliseconds, example } = self;
        write!(
            f,
            "{number}\t{instructions}\t{rule_breakers}\t{differences}\t{milliseconds}\t{example}"
        )
    }
}

impl FromStr for Chunk {
    type Err = ();

    fn from_str(line: &str) -> Result<Self, ()> {
        let mut fields = line.splitn(6, '\t');
        let mut number = || fields.next().and_then(|field| field.parse::<u64>().ok()).ok_or(());
        Ok(Self {
            number: number()?.try_into().map_err(drop)?,
            instructions: number()?,
            rule_breakers: number()?,
            differences: number()?,
            milliseconds: number()?,
            example: fields.next().ok_or(())?.into(),
        })
    }
}
