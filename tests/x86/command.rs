//! `loongasm translate` and `loongasm lower --target x86_64`.

use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr};
use loongasm::x86::{self, Options, Reg};

use crate::common::{Folder, LOONGASM, text};
use crate::forms::{Operands, forms};
use crate::support::Rng;
use crate::{arguments, gpr, lowered};

fn attempt(folder: &Folder, arguments: &[&str]) -> (i32, String) {
    let output = folder.attempt(&[&[LOONGASM], arguments].concat(), "");
    (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
}

#[test]
fn hex_may_be_written_in_the_usual_ways() {
    let folder = Folder::new();
    for hex in [
        &["f00107"][..],
        &["f0", "01", "07"],
        &["F0 01 07"],
        &["0xf0,0x01,0x07"],
        &["\\xf0\\x01\\x07"],
    ] {
        let (status, listing) = attempt(&folder, &[&["translate", "--flags=none"], hex].concat());
        let code = Vec::from_iter(
            listing
                .lines()
                .filter_map(|line| line.split('#').next())
                .flat_map(str::split_whitespace),
        );
        assert_eq!((status, code.join(" ")), (0, "amadd_db.w $zero, $a0, $a7".into()));
    }
}

#[test]
fn bad_input_is_refused_with_its_reason() {
    for (arguments, status, part) in [
        ("translate f0010", 1, "neither hex nor a file"),
        ("translate f0010790", 1, "takes only 3 of the 4 bytes"),
        ("translate 0107", 1, "`add dword ptr [rdi], eax` is not atomic"),
        ("translate f001", 1, "end within"),
        ("translate f0480fc70f", 1, "`scq`"),
        ("translate ./missing", 1, "cannot read"),
        ("translate f00107 --flags zf,df", 2, "no flag `df`"),
        ("lower --target x86_64 --cpu la664 fence seq_cst", 2, "for LoongArch"),
    ] {
        let (found, said) = attempt(&Folder::new(), &Vec::from_iter(arguments.split(' ')));
        assert!(found == status && said.contains(part), "{arguments}: {found}: {said}");
    }
}

/// Assembles listings with llvm-mc, each with labels of its own.
fn assemble(folder: &Folder, target: &str, listings: impl Iterator<Item = String>) -> Vec<u8> {
    folder.write(
        "all.s",
        String::from_iter(
            listings.zip(0..).map(|(text, n)| text.replace(".L", &format!(".L{n}_"))),
        ),
    );
    folder.sh(&format!("llvm-mc {target} -filetype=obj all.s -o all.o"));
    folder.sh("llvm-objcopy -O binary -j .text all.o all.bin");
    folder.read("all.bin")
}

#[test]
#[ignore = "needs the oracles"]
fn llvm_mc_makes_the_same_code_of_a_listing_as_the_library_does() {
    let folder = Folder::new();
    let mut rng = Rng::new(1);
    let mut asm = Assembler::new(Cpu::LA664);
    let scratch = Vec::from_iter((12..21).map(gpr));
    let map = arguments(&Reg::ALL[..8])
        .flags(Gpr::S8)
        .fs_base(Gpr::TP)
        .gs_base(Gpr::FP)
        .scratch(&scratch);
    let map = (8..16).fold(map, |map, n| map.guest(Reg::ALL[n], gpr(15 + n)));
    let listings = forms().into_iter().map(|form| {
        let bytes = form.encode(&Operands::random(&mut rng));
        x86::Instruction::decode(&bytes, 0x4000)
            .unwrap()
            .translate(&mut asm, &map, Options::new())
            .unwrap();
        let hex = String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
        folder.run(&[LOONGASM, "translate", "--cpu=la664", "--rip=0x4000", &hex])
    });
    assert_eq!(
        assemble(&folder, "-triple=loongarch64", listings),
        asm.finish().unwrap().to_bytes()
    );
    let unaligned = folder.run(&[LOONGASM, "translate", "--unaligned=split lock", "f0ff07"]);
    assemble(&folder, "-triple=loongarch64", [unaligned].into_iter());
    assert!(folder.sh("llvm-nm all.o").contains("U split lock"));
}

#[test]
#[ignore = "needs the oracles"]
fn llvm_mc_takes_every_x86_listing() {
    let folder = Folder::new();
    let listings = lowered::strongest()
        .map(|atomic| folder.run(&[LOONGASM, "lower", "--target=x86_64", &atomic.to_string()]));
    assemble(&folder, "-triple=x86_64", listings);
    let listed = folder.sh("llvm-objdump -d all.o");
    assert!(listed.contains("cmpxchg16b") && listed.contains("maxsd") && listed.contains("mfence"));
}

/// The lines of a disassembler's listing that start an atomic instruction.
fn count_in_listing(listing: &str) -> usize {
    let is_atomic = |line: &&str| match line.split_whitespace().nth(1).unwrap_or("") {
        "lock" | "mfence" | "lfence" | "sfence" => true,
        mnemonic => mnemonic == "xchg" && (line.contains('(') || line.contains("%fs:")),
    };
    listing.lines().filter(is_atomic).count()
}

#[test]
#[ignore = "needs the oracles"]
fn every_site_in_the_host_s_libraries_translates() {
    let folder = Folder::new();
    let scratch = crate::SCRATCH;
    let map = arguments(&Reg::ALL[..8]).fs_base(Gpr::TP).gs_base(Gpr::FP).scratch(&scratch);
    let map = (8..16).fold(map, |map, n| map.guest(Reg::ALL[n], gpr(15 + n)));
    for name in ["libc.so.6", "libstdc++.so.6", "libLLVM-22.so"] {
        let path = format!("/usr/lib/x86_64-linux-gnu/{name}");
        let sites = x86::sites(&std::fs::read(&path).unwrap()).unwrap();
        assert!(sites.len() > 100, "{name}");
        if name != "libLLVM-22.so" {
            assert_eq!(
                sites.len(),
                count_in_listing(&folder.run(&["objdump", "-d", "--no-show-raw-insn", &path]))
            );
        }
        for (site, cpu) in sites.iter().flat_map(|site| [(site, Cpu::LA464), (site, Cpu::LA664)]) {
            let mut asm = Assembler::new(cpu);
            let options = Options::new().unaligned(asm.here());
            let refusal = site.instruction().translate(&mut asm, &map, options).err();
            assert_eq!(
                refusal.map(|error| error.kind()),
                site.obstacle(cpu).map(|error| error.kind()),
                "{site:?}"
            );
            asm.finish().unwrap();
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_file_s_sites_are_counted_and_its_obstacles_named() {
    let folder = Folder::new();
    folder.write(
        "a.s",
        ".globl f; .type f, @function
         f: lock incl (%rdi); lock incl 4(%rsi); lock cmpxchg16b (%rdi); lock orw $1, odd(%rip); ret; .size f, . - f
         .type table, @object; table: .byte 0xf0, 0xff, 0x07, 0x48; .size table, 4
         g: xchg %al, (%rdi); xchg %eax, %ebx
         .data; .balign 8; .zero 7; odd: .short 0",
    );
    folder.sh("llvm-mc -triple=x86_64 -filetype=obj a.s -o a.o");
    folder.sh("ld.lld -shared a.o -o a.so");
    folder.sh("llvm-ar rc a.a a.o");
    let (status, said) = attempt(&folder, &["translate", "a.so"]);
    for part in [
        "2  lock inc m32\n",
        "1  xchg m8, r8\n",
        "warning: f at",
        "128 bits",
        "crosses",
        "5 atomic sites, of which the CPU cannot run 2",
    ] {
        assert!(status == 0 && said.contains(part), "{said}");
    }
    assert!(attempt(&folder, &["translate", "a.a"]).1.contains("warning: a.o: f at 0x7"));
    assert_eq!(attempt(&folder, &["translate", "a.o", "--deny-warnings"]).0, 1);
    assert_eq!(attempt(&folder, &["translate", "a.o", "--deny-warnings", "--cpu=la664"]).0, 0);
    let (status, said) = attempt(&folder, &["translate", "a.s"]);
    assert!(status == 1 && said.contains("not an ELF file"), "{said}");
}
