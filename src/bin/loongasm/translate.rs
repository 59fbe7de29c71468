//! `loongasm translate`.

mod survey;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use loongasm::emit::{Assembler, Label};
use loongasm::isa::{Barrier, Gpr, Inst, Opcode};
use loongasm::module::{Module, RelocKind};
use loongasm::x86::{Flags, Instruction, Options, Reg, RegisterMap, Run};
use loongasm::{Error, syntax};

use crate::options::Target;
use crate::report::{Failure, Report, Source};

/// Translate x86-64's atomics, alone or among plain moves, or count those in an ELF file
#[derive(clap::Args)]
#[command(after_help = "Registers:
  rax rcx rdx rbx rsp rbp rsi rdi   $a0 to $a7
  r8 to r15                         $s0 to $s7
  the flags, as in EFLAGS           $s8
  the bases of FS and GS            $tp and $fp
  scratch                           $t0 to $t8

Examples:
  loongasm translate f00107 --flags none
  loongasm translate f0 0f b1 17 --cpu la664 --flags zf
  loongasm translate 'f0 ff 4f 08' --unaligned split_lock
  loongasm translate --tso 'f0 0f b1 17 8b 06 89 07' --private-stack
  loongasm translate /lib/x86_64-linux-gnu/libc.so.6")]
pub struct Arguments {
    #[command(flatten)]
    target: Target,

    /// The flags that are live afterwards: all, none, or a list such as zf,cf
    #[arg(long, value_name = "LIST", default_value = "all")]
    flags: Flags,

    /// The instruction's own address, for a RIP-relative operand
    #[arg(long, value_name = "ADDRESS", default_value = "0", value_parser = crate::options::address)]
    rip: u64,

    /// Handle an unaligned access within 8 aligned bytes, and jump to SYMBOL for any other
    #[arg(long, value_name = "SYMBOL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    unaligned: Option<String>,

    /// Take a run of instructions, with plain moves among them, and keep x86's order
    #[arg(long)]
    tso: bool,

    /// With --tso, give no barriers to `push`, `pop` and moves that are based on rsp
    #[arg(long, requires = "tso")]
    private_stack: bool,

    /// With --private-stack, do the same for rbp, which must be the frame pointer
    #[arg(long, requires = "private_stack")]
    frame_pointer: bool,

    /// The bytes of one instruction in hex, or an x86-64 ELF file or archive (as ./NAME, if that is hex too)
    #[arg(required = true, value_name = "HEX|FILE")]
    input: Vec<OsString>,
}

/// The host register for each of x86's, by number.
const GUEST: [Gpr; 16] = {
    use Gpr as G;
    [
        G::A0,
        G::A1,
        G::A2,
        G::A3,
        G::A4,
        G::A5,
        G::A6,
        G::A7,
        G::S0,
        G::S1,
        G::S2,
        G::S3,
        G::S4,
        G::S5,
        G::S6,
        G::S7,
    ]
};
const SCRATCH: [Gpr; 9] =
    [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6, Gpr::T7, Gpr::T8];

pub fn run(arguments: &Arguments, report: &mut Report) -> Result<(), Failure> {
    let words = Vec::from_iter(arguments.input.iter().map(|word| word.to_string_lossy()));
    let text = words.join(" ");
    let source = Source::new("<argument>", text.as_bytes());
    let bytes = match (parse_hex(&text), &arguments.input[..]) {
        (Some(bytes), _) => bytes,
        (None, [path]) if path == "-" || text.contains(['/', '.']) || Path::new(path).exists() => {
            if arguments.flags != Flags::ALL
                || arguments.rip != 0
                || arguments.unaligned.is_some()
                || arguments.tso
            {
                crate::options::wrong_usage(
                    "`--flags`, `--rip`, `--tso` and `--unaligned` do not apply to a file",
                );
            }
            return survey::run(Path::new(path), arguments.target.or_generic(), report);
        }
        _ => {
            let help = "write two hex digits for each byte, as in `f0 01 07`";
            return Err(report.error_at(
                source,
                0..text.len(),
                "this is neither hex nor a file",
                help,
            ));
        }
    };
    if arguments.tso {
        let listing =
            translate_run(&bytes, arguments).map_err(|error| report.error(source, &error))?;
        return Ok(io::stdout().lock().write_all(listing.as_bytes())?);
    }
    let guest =
        Instruction::decode(&bytes, arguments.rip).map_err(|error| report.error(source, &error))?;
    if guest.size() < bytes.len() {
        let message = format!("`{guest}` takes only {} of the {} bytes", guest.size(), bytes.len());
        return Err(report.error_at(
            source,
            0..text.len(),
            &message,
            "give one instruction, or a run of them with `--tso`",
        ));
    }
    let listing = translate(&guest, arguments).map_err(|error| report.error(source, &error))?;
    Ok(io::stdout().lock().write_all(listing.as_bytes())?)
}

/// Takes `f00107`, `f0 01 07`, `0xf0,0x01,0x07` and `\xf0\x01\x07`.
fn parse_hex(text: &str) -> Option<Vec<u8>> {
    let text = text.to_ascii_lowercase().replace("\\x", " ");
    let words = text.split(|c: char| c == ',' || c.is_whitespace());
    let mut bytes = Vec::new();
    for digits in words.map(|word| word.strip_prefix("0x").unwrap_or(word)) {
        let (pairs, []) = digits.as_bytes().as_chunks::<2>() else { return None };
        for pair in pairs {
            let [high, low] = pair.map(|digit| char::from(digit).to_digit(16));
            bytes.push((high? << 4 | low?) as u8);
        }
    }
    Some(bytes)
}

fn register_map() -> RegisterMap<'static> {
    let map = RegisterMap::new().flags(Gpr::S8).fs_base(Gpr::TP).gs_base(Gpr::FP).scratch(&SCRATCH);
    Reg::ALL.into_iter().zip(GUEST).fold(map, |map, (guest, host)| map.guest(guest, host))
}

impl Arguments {
    fn assembler(&self) -> Assembler {
        let mut asm = Assembler::new(self.target.or_generic());
        asm.keep_comments();
        asm
    }

    fn options(&self, crossing: Label) -> Options {
        let options = Options::new().live_flags(self.flags);
        if self.unaligned.is_some() { options.unaligned(crossing) } else { options }
    }

    /// The code as text, with a way to the symbol of `--unaligned` from each of `exits`. An exit that has an
    /// address passes it on.
    fn listing(&self, mut asm: Assembler, exits: &[(Label, Option<u64>)]) -> Result<String, Error> {
        let mut module = Module::new();
        if !exits.is_empty()
            && let Some(name) = &self.unaligned
        {
            let done = asm.label();
            asm.b(done);
            for &(label, rip) in exits {
                asm.bind(label);
                if let Some(rip) = rip {
                    asm.comment("the instruction that crosses");
                    asm.li(SCRATCH[0], rip as i64);
                    asm.dbar(Barrier::FULL);
                }
                asm.relocated(
                    Inst::new(Opcode::B, &[0.into()])?,
                    RelocKind::B26,
                    module.symbol(name),
                    0,
                );
            }
            asm.bind(done);
        }
        Ok(syntax::try_code_listing(&asm.finish()?, &module)?.to_string())
    }
}

fn translate(guest: &Instruction, arguments: &Arguments) -> Result<String, Error> {
    let mut asm = arguments.assembler();
    let crossing = asm.label();
    let translation = guest.translate(&mut asm, &register_map(), arguments.options(crossing))?;
    let exit = translation.can_cross().then_some((crossing, None));
    Ok(heading(guest) + &arguments.listing(asm, exit.as_slice())?)
}

fn translate_run(bytes: &[u8], arguments: &Arguments) -> Result<String, Error> {
    let mut run = Run::decode(bytes, arguments.rip)?;
    if arguments.private_stack {
        run = run.private(Reg::RSP);
    }
    if arguments.frame_pointer {
        run = run.private(Reg::RBP);
    }
    let mut asm = arguments.assembler();
    let crossings: HashMap<u64, Label> = run.atomics().map(|it| (it.rip(), asm.label())).collect();
    let options = |atomic: &Instruction| arguments.options(crossings[&atomic.rip()]);
    let translations = run.translate(&mut asm, &register_map(), options)?;
    let crossing = translations.iter().filter(|translation| translation.can_cross());
    let exits = Vec::from_iter(crossing.map(|it| (crossings[&it.rip()], Some(it.rip()))));
    Ok(assumptions(&format!("{run:?}"), "the run starts", arguments.rip)
        + &arguments.listing(asm, &exits)?)
}

fn heading(guest: &Instruction) -> String {
    let text = guest.to_string();
    format!("# {text}\n{}", assumptions(&text, "the instruction is", guest.rip()))
}

/// A comment line for each thing that the code assumes: where the base of a segment is, and what `rip` is. It
/// goes by the operands in `text`, which has the guest's instructions in Intel's syntax.
fn assumptions(text: &str, subject: &str, rip: u64) -> String {
    let rip = format!("{subject} at {rip:#x}; `--rip` says otherwise");
    let notes = [
        ("fs:", "the base of FS is in $tp"),
        ("gs:", "the base of GS is in $fp"),
        ("ip+", &rip),
        ("ip-", &rip),
        ("ip]", &rip),
    ];
    let mut notes =
        Vec::from_iter(notes.iter().filter(|(sign, _)| text.contains(sign)).map(|(_, note)| note));
    notes.dedup();
    notes.iter().map(|note| format!("# {note}\n")).collect()
}
