//! Runs with plain moves, on the host CPU and, translated, in the simulator. `tests/model/tso` has their order.

use loongasm::emit::{Assembler, Code};
use loongasm::isa::{Cpu, Gpr, Opcode};
use loongasm::sim::{Image, Machine, Protection};
use loongasm::x86::{Flags, Options, Reg, RegisterMap, Run};
use object::{Object, ObjectSection};

use crate::common::{Folder, LOONGASM};
use crate::native::{Host, State, pages};
use crate::support::Rng;
use crate::{SCRATCH, gpr};

/// The host's register for each of the guest's, then those for the flags and the bases of FS and GS.
const HOSTS: [usize; 19] = [4, 5, 6, 7, 8, 9, 10, 11, 23, 24, 25, 26, 27, 28, 29, 30, 31, 21, 22];

fn map() -> RegisterMap<'static> {
    let map = RegisterMap::new().flags(gpr(31)).fs_base(gpr(21)).gs_base(gpr(22)).scratch(&SCRATCH);
    Reg::ALL.into_iter().zip(HOSTS).fold(map, |map, (guest, host)| map.guest(guest, gpr(host)))
}

fn translate(run: &Run, live: Flags) -> Code {
    let mut asm = Assembler::new(Cpu::LA464);
    run.translate(&mut asm, &map(), |_| Options::new().live_flags(live)).unwrap();
    asm.finish().unwrap()
}

/// The bytes of each text, from GNU as.
fn assemble(texts: &[String]) -> Vec<Vec<u8>> {
    let folder = Folder::new();
    let sections = texts.iter().enumerate().map(|(n, text)| format!(".section t{n}\n{text}\n"));
    folder.write("a.s", format!(".intel_syntax noprefix\n{}", sections.collect::<String>()));
    folder.sh("as a.s -o a.o");
    let bytes = folder.read("a.o");
    let file = object::File::parse(&bytes[..]).unwrap();
    let sections = file.sections().filter(|section| section.name().unwrap().starts_with('t'));
    sections.map(|section| section.data().unwrap().to_vec()).collect()
}

/// `rdi` and `rsp` point into `memory`, `r9` is 8, and GS has the base 64. Nothing else writes those three.
fn instruction(rng: &mut Rng, memory: u64) -> String {
    let sizes = ["byte", "word", "dword", "qword"];
    let registers = ["al bl sil r10b", "ax bx si r10w", "eax ebx esi r10d", "rax rbx rsi r10"];
    let size = rng.below(4);
    let wider = size + rng.below(4 - size);
    let [a, b, wide] = [size, size, wider].map(|size| rng.one_of(registers[size]));
    let fixed = memory + 2000 + rng.below(16) as u64;
    let addresses = [
        "[rdi]",
        "[rdi-5]",
        "[rdi+2047]",
        "[rdi+2048]",
        "[rdi+r9*4+3]",
        "[edi+r9d-9]",
        "gs:[rdi+1]",
        "[rsp+8]",
    ];
    let address = rng.pick(
        &[
            addresses.map(String::from).to_vec(),
            vec![format!("[{fixed}]"), format!("[r9*2+{fixed}]")],
        ]
        .concat(),
    );
    let operand = format!("{} ptr {address}", sizes[size]);
    let high = rng.one_of("ah bh al");
    let extend = if size == 2 { "movsxd" } else { rng.one_of("movzx movsx") };
    let constant = rng.edge(8 << size.min(2));
    match rng.below(18) {
        0 | 1 => format!("mov {a}, {operand}"),
        2 | 3 => format!("mov {operand}, {a}"),
        4 => format!("mov {operand}, {constant}"),
        5 => format!("mov {a}, {}", rng.edge(8 << size)),
        6 => format!("mov {a}, {b}"),
        7 | 8 if wider > size => format!("{extend} {wide}, {operand}"),
        9 if wider > size => format!("{extend} {wide}, {b}"),
        10 if size > 0 => format!(
            "lea {a}, {}",
            rng.one_of("[rax] [rbx+rsi*8-3000] [eax+ebx+5] [rsi-1] [-8] [rax+rax]")
        ),
        11 => format!(
            "mov {high}, [rdi]; mov [rdi+9], bh; mov bl, {high}; movsx eax, {high}; mov ah, {}",
            rng.edge(8)
        ),
        12 => format!("push {}", rng.one_of("rax r10 rsp -2 0x12345678")),
        13 => format!("pop {}", rng.one_of("rax r10")),
        14 => format!(
            "movabs {}, [{fixed}]; movabs [{}], eax",
            rng.one_of("al ax eax rax"),
            fixed + 1
        ),
        15 => {
            format!("lock {} {} ptr [rdi+8], {a}", rng.one_of("xadd adc sbb cmpxchg"), sizes[size])
        }
        16 => "push rsp; pop rsp; movnti [rdi+4], eax".into(),
        _ => rng.one_of("nop pause endbr64 mfence").into(),
    }
}

#[test]
#[ignore = "needs the oracles"]
fn moves_do_what_the_host_does() {
    let host = Host::new();
    let memory = pages(true);
    let start = memory.as_ptr() as u64;
    let mut rng = Rng::new(20);
    let mut text = || Vec::from_iter((0..4).map(|_| instruction(&mut rng, start))).join("\n");
    let texts = Vec::from_iter((0..1500).map(|_| text()));
    for (text, bytes) in texts.iter().zip(assemble(&texts)) {
        let mut state =
            State { eflags: 0x202 | rng.word() & 0x8d5, bases: [0, 64], ..State::default() };
        state.gpr.fill_with(|| rng.word());
        state.gpr[4] = start + 512;
        state.gpr[7] = start + 1024;
        state.gpr[9] = 8;
        memory.fill_with(|| rng.word() as u8);

        // With no live flags, `adc` must still get its carry from an earlier instruction.
        let live = rng.pick(&[Flags::ALL, Flags::NONE]);
        let code = translate(&Run::decode(&bytes, 0).unwrap(), live).try_to_bytes().unwrap();
        let mut machine = Machine::new(Image::raw(&code), Cpu::LA464);
        machine.map(start, memory, Protection::Writable).unwrap();
        let thread =
            machine.spawn(Image::RAW_START).unwrap().end_at(Image::RAW_START + code.len() as u64);
        for (host, value) in
            HOSTS.into_iter().zip([&state.gpr[..], &[state.eflags], &state.bases].concat())
        {
            thread.set_gpr(gpr(host), value);
        }
        machine.run().unwrap_or_else(|error| panic!("{text}\n{error}"));

        let expected = host.run(&host.routine(true, |_| bytes), state, memory);
        let found = HOSTS.map(|host| machine.threads()[0].gpr(gpr(host)));
        assert_eq!(found[..16], expected.gpr, "{text}");
        assert!(live == Flags::NONE || found[16] & 0x8d5 == expected.eflags & 0x8d5, "{text}");
        let mut simulated = [0; 4096];
        machine.read(start, &mut simulated).unwrap();
        assert!(simulated == *memory, "{text}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn only_what_is_based_on_a_private_register_loses_its_barriers() {
    let cases = [
        ("push rax; mov [rsp+rax], eax; mov eax, [rsp]; pop rax", 0),
        ("mov eax, [rbp]; mov eax, [rax+rbp]; mov eax, fs:[rsp]", 3),
        ("mov [rdi], eax; push rax; mov eax, [rsi]; pop rax; mov [rdi], eax", 2),
    ];
    for ((text, expected), bytes) in
        cases.into_iter().zip(assemble(&cases.map(|case| case.0.into())))
    {
        let code = translate(&Run::decode(&bytes, 0).unwrap().private(Reg::RSP), Flags::ALL);
        let is_barrier =
            |word: &&u32| loongasm::isa::Inst::decode(**word).unwrap().opcode() == Opcode::DBAR;
        assert_eq!(code.words().iter().filter(is_barrier).count(), expected, "{text}");
    }
}

#[test]
fn any_other_instruction_is_refused_by_name_and_place() {
    let cases = [
        ("90 01 07", "at byte 1: `add dword ptr [rdi], eax` is neither"),
        ("8c 1f", "`mov word ptr [rdi], ds`"),
        ("8e d8", "`mov ds, ax`"),
        ("0f 20 c0", "`mov rax, cr0`"),
        ("0f 11 07", "`movups"),
        ("ff 37", "`push qword ptr [rdi]`"),
        ("66 50", "`push ax`"),
        ("f3 49 90", "is neither"),
        ("90 8b", "at byte 1: the bytes end"),
        ("f0 89 07", "no x86-64 instruction"),
    ];
    for (hex, expected) in cases {
        let output = Folder::new().attempt(&[LOONGASM, "translate", "--tso", hex], "");
        let message = crate::common::text(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(expected), "{message}");
    }
}

#[test]
fn an_error_late_in_a_run_appends_nothing() {
    // mov eax, [rdi]; lock add [rdi], eax; lock adc [rdi], eax
    let run = Run::decode(&[0x8b, 0x07, 0xf0, 0x01, 0x07, 0xf0, 0x11, 0x07], 0).unwrap();
    let mut asm = Assembler::new(Cpu::LA464);
    let deferred = Options::new().defer_flags(Gpr::T8, loongasm::atomic::Extension::Any);
    let error = run.translate(&mut asm, &map(), |_| deferred).unwrap_err();
    assert!(error.message().contains("the run reads cf"), "{error}");
    assert_eq!(asm.offset(), 0);
}

#[test]
fn the_translations_cover_the_barriers() {
    // mov [rdi], eax; mov eax, [rsi]; mov ecx, [rsi]
    let run = Run::decode(&[0x89, 0x07, 0x8b, 0x06, 0x8b, 0x0e], 0).unwrap();
    let mut asm = Assembler::new(Cpu::LA664);
    let translations = run.translate(&mut asm, &map(), |_| Options::new()).unwrap();
    let code = asm.finish().unwrap();
    let ranges = translations.iter().map(|it| it.labels().map(|label| code.offset(label).unwrap()));
    assert_eq!(Vec::from_iter(ranges), [[0, 8], [8, 12], [12, 24]]);
}
