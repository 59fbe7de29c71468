//! Symbols and relocations, as other tools see them.

use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr, Inst, Opcode};
use loongasm::module::{Binding, Module, RelocKind};
use loongasm::{Error, ErrorKind, elf};
use object::{Object, ObjectSection, RelocationFlags};

use crate::common::Folder;
use crate::llvm;
use crate::samples::Sample;

/// The types of the relocations that llvm-mc makes of `lines`.
fn relocation_numbers(lines: &[String]) -> Vec<u32> {
    let folder = Folder::new();
    folder.write("a.s", lines.join("\n") + "\n");
    folder.run(&[&llvm::MC[..], &["-mattr=-relax", "-filetype=obj", "a.s", "-o", "a.o"]].concat());
    let bytes = folder.read("a.o");
    let file = object::File::parse(&bytes[..]).unwrap();
    let relocations = file.section_by_name(".text").unwrap().relocations();
    let number = |(_, relocation): (u64, object::Relocation)| match relocation.flags() {
        RelocationFlags::Elf { r_type } => r_type.0,
        _ => unreachable!(),
    };
    relocations.map(number).collect()
}

#[test]
#[ignore = "needs the oracles"]
fn relocation_names_have_llvms_numbers() {
    let lines: Vec<_> = RelocKind::all().map(|kind| format!(".reloc ., {kind}, x; nop")).collect();
    let ours: Vec<_> = RelocKind::all().map(RelocKind::number).collect();
    assert_eq!(ours, relocation_numbers(&lines));
    println!("{} cases", ours.len());
}

/// LLVM checks only the kind of operand, so it takes these, of which a linker makes nonsense.
const MEANINGLESS: [&str; 3] =
    ["beq $a0, $a1, %pc_lo12(x)", "beq $a0, $a1, %desc_call(x)", "addi.d $a0, $a0, %desc_ld(x)"];

/// Tries each operator on each instruction that might take one.
#[test]
#[ignore = "needs the oracles"]
fn operators_give_llvms_relocations() {
    let sites = "beq $a0, $a1,; beqz $a0,; b; lu12i.w $a0,; lu32i.d $a0,; lu52i.d $a0, $a0,; \
        ori $a0, $a0,; addi.d $a0, $a0,; ld.d $a0, $a0,; pcalau12i $a0,; pcaddi $a0,; \
        pcaddu12i $a0,; pcaddu18i $a0,; jirl $ra, $ra,; add.d $a0, $a0, $tp,";
    let mut cases = Vec::new();
    for (kind, operator) in RelocKind::all().filter_map(|kind| Some((kind, kind.operator()?))) {
        let lines: Vec<_> =
            sites.split("; ").map(|site| format!("{site} %{operator}(x)")).collect();
        let (_, errors) = llvm::mc(&[], &lines);
        let before = cases.len();
        cases.extend(
            lines.into_iter().filter(|line| !errors.contains(line)).map(|line| (kind, line)),
        );
        assert!(cases.len() > before, "LLVM takes %{operator} nowhere");
    }
    let lines: Vec<_> = cases.iter().map(|(_, line)| line.clone()).collect();
    let numbers = relocation_numbers(&lines);
    assert_eq!(numbers.len(), cases.len());
    let faults = cases.iter().zip(numbers).filter_map(|((kind, line), number)| {
        let opcode: Opcode = line.split(' ').next().unwrap().parse().unwrap();
        let inst = Inst::new(opcode, &Sample::lowest(opcode).operands).unwrap();
        let mut asm = Assembler::new(Cpu::GENERIC);
        asm.relocated(inst, *kind, Module::new().symbol("x"), 0);
        let ours = asm.finish().map(|code| code.relocations()[0].kind().number());
        (ours.as_ref().ok() != (!MEANINGLESS.contains(&line.as_str())).then_some(&number))
            .then(|| format!("{line}: ours {ours:?}, LLVM's {number}"))
    });
    crate::assert_none(cases.len(), faults);
}

/// Counts to two and prints `sum=2`, through a `print` that another object defines.
fn program() -> Result<Module, Error> {
    let mut module = Module::new();
    let [start, bump, label, count, print, relay] =
        ["_start", "bump", "label", "count", "print", "relay"].map(|name| module.symbol(name));
    module.define_constant(label, Binding::Local, b"checksum=", 1)?;
    module.define_variable(count, Binding::Global, &u64::from(b'0').to_le_bytes(), 8)?;

    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.la_global(Gpr::T0, count);
    asm.li(Gpr::T1, 1);
    asm.amadd_db_d(Gpr::ZERO, Gpr::T1, Gpr::T0);
    asm.ret();
    asm.finish()?.define(&mut module, bump, Binding::Local)?;

    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.tail_call(Gpr::T0, print);
    asm.finish()?.define(&mut module, relay, Binding::Weak)?;

    // The branch widens, which moves every relocation after it.
    let mut asm = Assembler::new(Cpu::GENERIC);
    let far = asm.label();
    asm.beq(Gpr::ZERO, Gpr::ZERO, far);
    (0..40_000).for_each(|_| asm.ud(0));
    asm.align(64);
    asm.bind(far);
    asm.call(bump);
    asm.call_near(bump);
    for (symbol, addend, len) in [(label, 5, 4), (count, 0, 1)] {
        asm.la_local(Gpr::A1, symbol, addend);
        asm.li(Gpr::A2, len);
        asm.call(relay);
    }
    asm.li(Gpr::A0, 0);
    asm.li(Gpr::A7, 93); // exit
    asm.syscall(0);
    asm.finish()?.define(&mut module, start, Binding::Global)?;
    Ok(module)
}

#[test]
#[ignore = "needs the oracles"]
fn a_module_links_with_both_linkers_and_runs() {
    let folder = Folder::new();
    folder.write("main.o", elf::write(&program().unwrap()).unwrap());
    folder.write("print.s", ".globl print; print: li.w $a0, 1; li.w $a7, 64; syscall 0; ret\n");
    folder.run(&[crate::common::GNU_AS, "print.s", "-o", "print.o"]);
    for linker in ["loongarch64-linux-gnu-ld", "ld.lld"] {
        folder.run(&[linker, "--fatal-warnings", "main.o", "print.o", "-o", "program"]);
        assert_eq!(folder.qemu("la464", &["./program"]), "sum=2", "{linker}");
    }
}

#[test]
fn a_symbol_is_defined_once() {
    let mut module = program().unwrap();
    let bump = module.symbol("bump");
    let error = module.define_variable(bump, Binding::Global, &[0], 1).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Symbol, "`bump` is defined twice"));
}

#[test]
fn a_symbol_of_another_module_is_refused() {
    let mut module = Module::new();
    let own = module.symbol("f");
    let foreign = Module::new().symbol("g");
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.call(foreign);
    let outcome = asm.finish().unwrap().define(&mut module, own, Binding::Global);
    assert_eq!(outcome.map_err(|error| error.kind()), Err(ErrorKind::Symbol));
}
