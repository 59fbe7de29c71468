//! Vectors as files, for the tests of other projects.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::io::{self, Write};

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use super::Vector;
use super::tool::go_line;
use crate::isa::{Cpu, Inst};
use crate::syntax::Syntax;

/// The version of the formats. Every format that can says so in its first line.
const VERSION: u32 = 1;

/// A format for [`export`]. `docs/verify.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A line for each vector, with tabs between its columns.
    Tsv,
    /// One JSON object.
    Json,
    /// A C header.
    C,
    /// Lines for the end-to-end test of Go's assembler. It has only the valid vectors that Go can spell.
    Go,
    /// A test for llvm-mc and FileCheck.
    LlvmMc,
    /// The words of the valid vectors, as they lie in a LoongArch's memory.
    RawLittleEndian,
    /// The words of the valid vectors, with the most significant byte first.
    RawBigEndian,
}

/// Writes vectors that were made with `seed`.
pub fn export(
    vectors: &[Vector],
    seed: u64,
    format: Format,
    out: &mut impl Write,
) -> io::Result<()> {
    let title = format!("loongasm vectors, version {VERSION}, seed {seed}");
    match format {
        Format::Tsv => tsv(vectors, &title, out),
        Format::Json => json(vectors, seed, out),
        Format::C => c(vectors, &title, out),
        Format::Go => go(vectors, &title, out),
        Format::LlvmMc => llvm_mc(vectors, &title, out),
        Format::RawLittleEndian => raw::<LittleEndian>(vectors, out),
        Format::RawBigEndian => raw::<BigEndian>(vectors, out),
    }
}

fn valid(vectors: &[Vector]) -> impl Iterator<Item = (&Vector, Inst)> {
    vectors.iter().filter_map(|vector| Some((vector, vector.inst().ok()?)))
}

fn numbers(vector: &Vector, separator: &str) -> String {
    vector.numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}

const WORD_ORDER: &str = "A word is a number: in memory, its least significant byte comes first.";

fn tsv(vectors: &[Vector], title: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# {title}. {WORD_ORDER}\n# mnemonic\toperands\tword\tassembly")?;
    vectors.iter().try_for_each(|vector| {
        let word = vector.inst().map_or("reject".into(), |inst| format!("{:#010x}", inst.word()));
        writeln!(out, "{}\t{}\t{word}\t{}", vector.opcode, numbers(vector, " "), vector.assembly())
    })
}

/// No mnemonic, assembly or error has a character that JSON would have to escape.
fn json(vectors: &[Vector], seed: u64, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#"{{"version": {VERSION}, "seed": {seed}, "byte_order": "little", "vectors": ["#)?;
    for (index, vector) in vectors.iter().enumerate() {
        let outcome = match vector.inst() {
            Ok(inst) => format!(r#""word": {}"#, inst.word()),
            Err(error) => format!(r#""reject": "{error}""#),
        };
        let comma = if index == 0 { "" } else { "," };
        let operands = numbers(vector, ", ");
        write!(
            out,
            "{comma}\n  {{\"mnemonic\": \"{}\", \"operands\": [{operands}], ",
            vector.opcode
        )?;
        write!(out, r#""assembly": "{}", {outcome}}}"#, vector.assembly())?;
    }
    writeln!(out, "\n]}}")
}

fn c(vectors: &[Vector], title: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "/* {title}. {WORD_ORDER} */
#ifndef LOONGASM_VECTORS_VERSION
#define LOONGASM_VECTORS_VERSION {VERSION}
#include <stdint.h>

static const struct loongasm_vector {{
    const char *mnemonic;
    int operand_count;
    int64_t operands[4];
    int is_valid;
    uint32_t word;
}} loongasm_vectors[] = {{"
    )?;
    for vector in vectors {
        let (is_valid, word) = vector.inst().map_or((0, 0), |inst| (1, inst.word()));
        let operands = if vector.numbers.is_empty() { "0".into() } else { numbers(vector, ", ") };
        writeln!(
            out,
            r#"    {{"{}", {}, {{{operands}}}, {is_valid}, {word:#010x}}},"#,
            vector.opcode,
            vector.numbers.len()
        )?;
    }
    writeln!(out, "}};\n\n#define LOONGASM_VECTOR_COUNT {}\n#endif", vectors.len())
}

fn go(vectors: &[Vector], title: &str, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "// {title}. Bytes are in the order of memory.\n\nTEXT vectors(SB), 516, $0")?;
    for (vector, inst) in valid(vectors) {
        let Some(line) = go_line(vector) else { continue };
        // Go reads some lines as another instruction with the same effect.
        if Syntax::Go.encode(&line, Cpu::LA664).is_ok_and(|words| words == [inst.word()]) {
            writeln!(out, "\t{line}\t// {:08x}", inst.word().swap_bytes())?;
        }
    }
    Ok(())
}

fn llvm_mc(vectors: &[Vector], title: &str, out: &mut impl Write) -> io::Result<()> {
    let command = "llvm-mc -triple=loongarch64 -mcpu=la664 -mattr=+lbt,+lvz";
    writeln!(out, "# {title}. Bytes are in the order of memory.")?;
    writeln!(out, "# RUN: {command} -show-encoding %s | FileCheck %s")?;
    if vectors.iter().any(|vector| vector.inst().is_err()) {
        let check = "FileCheck %s --check-prefix=ERR";
        writeln!(out, "# RUN: not {command} -defsym=REJECT=1 %s 2>&1 >/dev/null | {check}")?;
    }
    writeln!(out)?;
    for (vector, inst) in valid(vectors) {
        let [a, b, c, d] = inst.word().to_le_bytes();
        writeln!(
            out,
            "{} # CHECK: encoding: [{a:#04x},{b:#04x},{c:#04x},{d:#04x}]",
            vector.assembly()
        )?;
    }
    writeln!(out, "\n.ifdef REJECT")?;
    for vector in vectors.iter().filter(|vector| vector.inst().is_err()) {
        writeln!(out, "{} # ERR: :[[#@LINE]]:[[#]]: error:", vector.assembly())?;
    }
    writeln!(out, ".endif")
}

fn raw<Order: ByteOrder>(vectors: &[Vector], out: &mut impl Write) -> io::Result<()> {
    valid(vectors).try_for_each(|(_, inst)| {
        let mut bytes = [0; 4];
        Order::write_u32(&mut bytes, inst.word());
        out.write_all(&bytes)
    })
}
