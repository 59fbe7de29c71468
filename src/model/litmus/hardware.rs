//! Writes the C program that runs tests on a real machine. `hardware.c` is the part that never changes.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::condition::Observed;
use super::layout::{Layout, START, STRIDE};
use super::{Report, Test};
use crate::error::{Result, error};
use crate::isa::{Gpr, Inst, Opcode, Reg, RegClass};
use crate::model::code::registers;
use crate::model::event::{BLOCK, Place};

/// What a C function cannot lend to a piece of assembly.
const RESERVED: [Gpr; 4] = [Gpr::TP, Gpr::SP, Gpr(21), Gpr::FP];

/// One C program, for LoongArch Linux, that runs each test many times. It prints the states that it
/// sees, and exits with 1 if the test's report does not allow one of them.
pub fn hardware_program(reports: &[Report<'_>]) -> Result<String> {
    let mut program =
        format!("#define MEMORY ((char *){START:#x})\n{}", include_str!("hardware.c"));
    for (number, report) in reports.iter().enumerate() {
        let test = report.test;
        for thread in 0..test.threads.len() {
            let function =
                thread_function(test, thread).map_err(|error| error.about(&test.name))?;
            program += &format!(
                "\nstatic void test{number}_thread{thread}(uint64_t *registers) {function}\n"
            );
        }
        program += &description(number, report);
    }
    let tests = list((0..reports.len()).map(|number| format!("&test{number}")));
    Ok(program + &format!("\nconst struct test *const tests[] = {{{tests}NULL}};\n"))
}

/// The body of a function that runs one thread, and leaves the registers that are shown in `registers`.
fn thread_function(test: &Test, thread: usize) -> Result<String> {
    let column = &test.threads[thread];
    let code: Option<Vec<Inst>> = column.code.iter().copied().collect();
    let code =
        code.ok_or_else(|| error!(Unsupported, "P{thread} has a word that is no instruction"))?;
    let shown = test.shown.iter().filter_map(|observed| match *observed {
        Observed::Register { thread: owner, register, .. } if owner == thread => Some(register),
        _ => None,
    });
    let operands = code.iter().flat_map(|&inst| registers(inst)).map(|(register, _)| register);
    let links = code.iter().filter_map(|inst| inst.link());
    let used = operands.chain(links.chain(shown.clone()).map(Reg::from));

    let mut lines = Vec::new();
    let mut clobbers = BTreeSet::from(["memory".to_string()]);
    for register in used.filter(|&register| register != Gpr::ZERO.into()) {
        let (clobber, setting) = initial_setting(register, &column.registers)?;
        clobbers.insert(clobber);
        if !lines.contains(&setting) {
            lines.push(setting);
        }
    }
    // Words, since the user's assembler may be older than an instruction.
    lines.extend(code.iter().map(|inst| format!(".word {:#010x} # {inst}", inst.word())));
    lines.extend(
        shown.map(|register| format!("st.d {register}, %0, {}", 8 * u32::from(register.number()))),
    );
    let lines: String = lines.iter().map(|line| format!("        \"{line}\\n\"\n")).collect();
    let clobbers: Vec<String> = clobbers.iter().map(|clobber| literal(clobber)).collect();
    let operands = format!(": : \"r\"(registers) : {}", clobbers.join(", "));
    Ok(format!("{{\n    __asm__ volatile(\n{lines}        \"\" {operands});\n}}"))
}

/// The name under which a C compiler is told that `register` changes, and what gives it its first value.
fn initial_setting(register: Reg, values: &[(Gpr, u64)]) -> Result<(String, String)> {
    let number = register.number();
    let cleared = |opcode| {
        let word = Inst::new(opcode, &[register.into(); 3])?.word();
        Ok((format!("$f{number}"), format!(".word {word:#010x}")))
    };
    match register.class() {
        RegClass::Gpr if !RESERVED.contains(&Gpr(number)) => {
            let value = values.iter().find(|(register, _)| register.number() == number);
            let bits = value.map_or(0, |&(_, bits)| bits);
            Ok((format!("$r{number}"), format!("li.d {register}, {}", bits.cast_signed())))
        }
        RegClass::Fpr => Ok((format!("$f{number}"), format!("movgr2fr.d {register}, $zero"))),
        RegClass::Vr => cleared(Opcode::VXOR_V),
        RegClass::Xr => cleared(Opcode::XVXOR_V),
        RegClass::Fcc => Ok((register.to_string(), format!("movgr2cf {register}, $zero"))),
        _ => Err(error!(Unsupported, "a test on hardware cannot use `{register}`")),
    }
}

/// The definition of a `struct test`.
fn description(number: usize, report: &Report<'_>) -> String {
    let test = report.test;
    let threads =
        list((0..test.threads.len()).map(|thread| format!("test{number}_thread{thread}")));
    let end = Layout::address(test.layout.locations.len());
    let blocks = (START..end).step_by(BLOCK as usize).map(|address| Place { address, bytes: 16 });
    let blocks = blocks.filter(|&block| test.layout.contains(block));
    let blocks = list(blocks.map(|block| {
        format!("{{{}, {}}}", block.address - START, wide(test.layout.initial(block)))
    }));
    let parts = list(report.names().iter().zip(&test.shown).map(|(name, &observed)| {
        let ty = report.type_of(observed);
        let (thread, offset) = match observed {
            Observed::Register { thread, register, .. } => {
                (thread as i64, register.number().into())
            }
            Observed::Memory { location, element } => {
                (-1, report.place(location, element).address - START)
            }
        };
        format!(
            "{{{}, {thread}, {offset}, {}, {}}}",
            literal(name),
            ty.bytes,
            u8::from(ty.is_signed)
        )
    }));
    let allowed = list(report.states.keys().flatten().map(|number| wide(number.cast_unsigned())));
    format!(
        "
static const struct test test{number} = {{
    .name = {},
    .threads = (void (*const[])(uint64_t *)){{{threads}NULL}},
    .memory_size = {},
    .blocks = (const struct block[]){{{blocks}{{-1, 0}}}},
    .parts = (const struct part[]){{{parts}{{NULL, 0, 0, 0, 0}}}},
    .allowed_count = {},
    .allowed = (const value[]){{{allowed}0}},
}};
",
        literal(&test.name),
        end - START + STRIDE,
        report.states.len(),
    )
}

/// Each item, followed by a comma.
fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| item + ", ").collect()
}

fn wide(bits: u128) -> String {
    match u32::try_from(bits) {
        Ok(small) => small.to_string(),
        Err(_) => format!("WIDE({:#x}u, {:#x}u)", bits >> 64, bits as u64),
    }
}

/// A string in C. An escape in octal cannot swallow the character after it, as one in hex can.
fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
