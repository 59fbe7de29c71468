//! `loongasm info`.

use std::io::{self, Write};

use loongasm::isa::go::As;
use loongasm::isa::{Barrier, Cpu, Field, Inst, Opcode, Operand, Reg};
use loongasm::syntax::{self, Syntax};

use crate::decode::{WORD_FORM, parse_word};
use crate::options::AnyTarget;
use crate::report::{Failure, Report, Source};

/// Describe an instruction: its bit fields, operands, names, effect and rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loongasm info amcas_db.w
  loongasm info AMADDDBV
  loongasm info 0x386a148c")]
pub struct Arguments {
    /// A mnemonic of the manual or of Go, or a word in hex
    #[arg(value_name = "NAME|WORD")]
    subject: String,

    #[command(flatten)]
    target: AnyTarget,
}

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let subject = arguments.subject.trim();
    let source = Source::new("<argument>", subject.as_bytes());
    let whole = 0..subject.len();
    let cpu = arguments.target.or_everything();
    let out = &mut io::stdout().lock();
    if let Some(word) = parse_word(source.text) {
        let undefined = || {
            report.error_at(
                source,
                whole,
                "no instruction has this encoding",
                "bytes in memory order must be reversed",
            )
        };
        let inst = Inst::decode(word).ok_or_else(undefined)?;
        return Ok(describe(out, inst.opcode(), Some(inst), cpu)?);
    }
    if subject.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(report.error_at(source, whole, "this is not a word", WORD_FORM));
    }
    let opcodes = syntax::opcodes_named(subject).map_err(|error| report.error(source, &error))?;
    for (index, opcode) in opcodes.into_iter().enumerate() {
        if index != 0 {
            writeln!(out)?;
        }
        describe(out, opcode, None, cpu)?;
    }
    Ok(())
}

fn describe(out: &mut impl Write, opcode: Opcode, inst: Option<Inst>, cpu: Cpu) -> io::Result<()> {
    match inst {
        Some(inst) => writeln!(out, "{:#010x}  {inst}\n\n{}\n", inst.word(), inst.diagram())?,
        None => writeln!(out, "{opcode}\n\n{}\n", opcode.diagram())?,
    }
    let mut row = |heading: &str, text: String| writeln!(out, "{heading:<10}{text}");
    row("GNU", opcode.syntax().to_string())?;
    row("Go", go_spelling(opcode, inst))?;
    for (index, field) in opcode.fields().iter().enumerate() {
        row(field.name(), operand(field, inst.and_then(|inst| inst.operands().nth(index))))?;
    }
    row("memory", opcode.memory().map_or("no effect".into(), |memory| memory.to_string()))?;
    if let Some(barrier) = inst.and_then(barrier) {
        row("barrier", barrier.to_string())?;
    }
    row("feature", features(opcode))?;
    if let Some(rule) = opcode.rule() {
        row("rule", rule.to_string())?;
    }
    if let Err(error) = opcode.require(cpu) {
        row("MISSING", error.to_string())?;
    }
    if let Some(Err(error)) = inst.map(Inst::validate) {
        row("INVALID", error.to_string())?;
    }
    Ok(())
}

fn go_spelling(opcode: Opcode, inst: Option<Inst>) -> String {
    let Some(name) = As::from_opcode(opcode) else { return "none: Go 1.26 needs WORD".into() };
    let shown = inst.or_else(|| example(opcode)).map(Inst::word);
    let spelled = shown.filter(|&word| Syntax::Go.decode(word) != Syntax::Go.data(word));
    let text = match (spelled, inst) {
        (Some(word), Some(_)) => Syntax::Go.decode(word),
        (Some(word), None) => {
            format!("{}  for  {}", Syntax::Go.decode(word), Syntax::Gnu.decode(word))
        }
        (None, _) => name.to_string(),
    };
    text + if name.is_extension() { "  (our name: Go 1.26 has none)" } else { "" }
}

/// An instruction whose operands all differ, to show their order.
fn example(opcode: Opcode) -> Option<Inst> {
    let operand = |(field, number): (&Field, u8)| match field.class() {
        Some(class) => Reg::new(class, number).or(Reg::new(class, 1)).map(Operand::Reg),
        None => Some(Operand::Imm((16 * field.step()).min(*field.range().end()))),
    };
    Inst::new(opcode, &opcode.fields().iter().zip(4..).map(operand).collect::<Option<Vec<_>>>()?)
        .ok()
}

fn operand(field: &Field, value: Option<Operand>) -> String {
    let role = match (field.is_read(), field.is_written()) {
        (true, true) => "; read and written",
        (true, false) => "; read",
        (false, true) => "; written",
        (false, false) if field.is_pc_relative() => "; relative to this instruction",
        (false, false) => "",
    };
    value.map_or(String::new(), |value| format!("{value}: ")) + &format!("{field}{role}")
}

fn barrier(inst: Inst) -> Option<Barrier> {
    match inst.operands().next() {
        Some(Operand::Imm(hint)) if inst.opcode() == Opcode::DBAR => Barrier::from_hint(hint),
        _ => None,
    }
}

fn features(opcode: Opcode) -> String {
    let names: Vec<String> = opcode.features().map(|feature| feature.to_string()).collect();
    let cpus = [
        ("generic", Cpu::GENERIC),
        ("la464", Cpu::LA464),
        ("la664", Cpu::LA664),
        ("la32r", Cpu::LA32R),
        ("la32s", Cpu::LA32S),
    ];
    let cpus: Vec<&str> = cpus
        .into_iter()
        .filter(|&(_, cpu)| opcode.require(cpu).is_ok())
        .map(|(name, _)| name)
        .collect();
    format!(
        "{} (CPUs: {})",
        if names.is_empty() { "none beyond LA64".into() } else { names.join(" and ") },
        cpus.join(", ")
    )
}
