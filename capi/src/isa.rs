//! One instruction at a time: as numbers, and as text.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

use loongasm::isa::{Inst, Opcode, Operand, Reg, RegClass};
use loongasm::syntax::Syntax;

use crate::arguments::{array, choice, deliver, out_of_range, required, text};
use crate::cpu::{cpu_of, loongasm_cpu, unknown};
use crate::error::{Result, c_string, guard, loongasm_error, loongasm_status};

/// What an operand is.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum loongasm_class {
    LOONGASM_CLASS_GPR,
    LOONGASM_CLASS_FPR,
    LOONGASM_CLASS_FCC,
    LOONGASM_CLASS_FCSR,
    LOONGASM_CLASS_VR,
    LOONGASM_CLASS_XR,
    LOONGASM_CLASS_SCR,
    LOONGASM_CLASS_IMMEDIATE,
}

#[allow(dead_code, reason = "it is only for the header")]
#[repr(C)]
pub enum loongasm_syntax {
    LOONGASM_SYNTAX_GNU,
    LOONGASM_SYNTAX_GO,
}

const SYNTAXES: [Syntax; 2] = [Syntax::Gnu, Syntax::Go];

/// A decoded instruction. Its operands are in the manual's order, and a register is its number.
#[repr(C)]
pub struct loongasm_inst {
    pub mnemonic: [c_char; 32],
    pub operand_count: usize,
    pub operands: [i64; 4],
    pub classes: [loongasm_class; 4],
}

fn class_of(class: RegClass) -> Result<loongasm_class> {
    use loongasm_class::*;
    Ok(match class {
        RegClass::Gpr => LOONGASM_CLASS_GPR,
        RegClass::Fpr => LOONGASM_CLASS_FPR,
        RegClass::Fcc => LOONGASM_CLASS_FCC,
        RegClass::Fcsr => LOONGASM_CLASS_FCSR,
        RegClass::Vr => LOONGASM_CLASS_VR,
        RegClass::Xr => LOONGASM_CLASS_XR,
        RegClass::Scr => LOONGASM_CLASS_SCR,
        _ => {
            let message = format!("the C interface lacks the class {class}");
            return Err(loongasm_error::new(loongasm_status::LOONGASM_ERROR_INTERNAL, message));
        }
    })
}

/// The operand with this index. Beyond the opcode's own, it is only there to be counted.
fn operand(opcode: Opcode, index: usize, number: i64) -> Result<Operand> {
    let Some(field) = opcode.fields().get(index) else { return Ok(number.into()) };
    let Some(class) = field.class() else { return Ok(number.into()) };
    let register = u8::try_from(number).ok().and_then(|number| Reg::new(class, number));
    register.map(Operand::Reg).ok_or_else(|| out_of_range(field.name(), number))
}

/// The word of an instruction. Its operands are in the manual's order, and a register is its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_encode(
    cpu: Option<&loongasm_cpu>,
    mnemonic: *const c_char,
    operands: *const i64,
    operand_count: usize,
    word: Option<&mut MaybeUninit<u32>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        // SAFETY: The caller vouches for the pointers.
        let mnemonic = unsafe { text(mnemonic, "mnemonic") }?;
        let opcode: Opcode = mnemonic.parse().map_err(|cause| unknown(mnemonic, cause))?;
        opcode.require(cpu_of(cpu)?)?;
        // SAFETY: The caller vouches for the pointers.
        let numbers = unsafe { array(operands, operand_count, "operands") }?;
        let operands =
            numbers.iter().enumerate().map(|(index, &number)| operand(opcode, index, number));
        let inst = Inst::new(opcode, &operands.collect::<Result<Vec<_>>>()?)?;
        required(word, "word")?.write(inst.word());
        Ok(())
    })
}

/// It fails with `LOONGASM_ERROR_SYNTAX` if the word is no instruction.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_decode(
    word: u32,
    inst: Option<&mut MaybeUninit<loongasm_inst>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let out = required(inst, "inst")?;
        let inst = Inst::decode(word).ok_or_else(|| {
            let message = format!("{word:#010x} is no instruction");
            loongasm_error::new(loongasm_status::LOONGASM_ERROR_SYNTAX, message)
        })?;
        let mut decoded = loongasm_inst {
            mnemonic: [0; 32],
            operand_count: inst.operands().len(),
            operands: [0; 4],
            classes: [loongasm_class::LOONGASM_CLASS_IMMEDIATE; 4],
        };
        for (index, byte) in inst.opcode().mnemonic().bytes().enumerate() {
            decoded.mnemonic[index] = byte as c_char;
        }
        for (index, operand) in inst.operands().enumerate() {
            if let Operand::Reg(register) = operand {
                decoded.operands[index] = register.number().into();
                decoded.classes[index] = class_of(register.class())?;
            } else if let Operand::Imm(value) = operand {
                decoded.operands[index] = value;
            }
        }
        out.write(decoded);
        Ok(())
    })
}

/// The words of one line of text in a `loongasm_syntax`. A pseudo-instruction may have several.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_parse(
    cpu: Option<&loongasm_cpu>,
    syntax: c_int,
    line: *const c_char,
    words: *mut u32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        // SAFETY: The caller vouches for the pointers.
        let line = unsafe { text(line, "line") }?;
        let encoded = choice(&SYNTAXES, syntax, "syntax")?.encode(line, cpu_of(cpu)?)?;
        // SAFETY: The caller vouches for the pointers.
        unsafe { deliver(&encoded, (words, capacity), count, "words") }
    })
}

/// The text of a word in a `loongasm_syntax`: an instruction, or else data. `count` includes the NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_format(
    word: u32,
    syntax: c_int,
    text: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let line = c_string(choice(&SYNTAXES, syntax, "syntax")?.decode(word));
        // SAFETY: The caller vouches for the pointers.
        unsafe { deliver(line.as_bytes_with_nul(), (text.cast(), capacity), count, "text") }
    })
}
