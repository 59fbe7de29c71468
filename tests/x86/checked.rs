//! The checker's rules of interference and of ordering, on translations.

use loongasm::check::{self, Verdict};
use loongasm::frontend::llvm;
use loongasm::isa::{Cpu, Gpr, Inst, Opcode};
use loongasm::x86::{Flags, Instruction, Options, Reg};

use crate::forms::{Form, Operands, Second, forms};
use crate::solver::{prover, sample};
use crate::{arguments, decode, function};

pub fn assert_meets(words: &[u32], spec: &str, cpu: Cpu) {
    let report = judge(words, spec, cpu);
    assert!(report.verdict() == Verdict::Ok && report.findings().is_empty(), "{spec}\n{report}");
}

fn judge(words: &[u32], spec: &str, cpu: Cpu) -> check::Report {
    let code = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let spec = llvm::parse_specification(spec).unwrap();
    check::code(&code, &spec, "f", check::Options::new().cpu(cpu)).unwrap()
}

/// `f(rdi, rsi, rax, rdx, rbx, rcx, flags)`, which returns the old contents.
fn specification(form: &Form, is_unaligned: bool) -> String {
    let bits = form.bits;
    let bytes = form.bits / 8;
    let ty = format!("i{bits}");
    let align = if is_unaligned { 1 } else { bytes };
    let half = if bits == 128 { 64 } else { 32 };
    let cut = |name: &str, from: &str| match bits {
        64 => format!("%{name} = add i64 %{from}, 0\n"),
        _ => format!("%{name} = trunc i64 %{from} to {ty}\n"),
    };
    let join = |name: &str, low: &str, high: &str| {
        format!("%{low}.0 = zext i64 %{low} to i128\n%{high}.0 = zext i64 %{high} to i128\n%{low}.1 = and i128 %{low}.0, {}
                 %{high}.1 = shl i128 %{high}.0, {half}\n%{name}.0 = or i128 %{low}.1, %{high}.1\n%{name} = {} i128 %{name}.0 to {ty}\n",
            (1u128 << half) - 1, if bits == 128 { "bitcast" } else { "trunc" })
    };
    let rmw = |op: &str, value: &str| {
        format!("%old = atomicrmw {op} ptr %p, {ty} {value} seq_cst, align {align}")
    };
    let cas = format!(
        "%pair = cmpxchg ptr %p, {ty} %e, {ty} %v seq_cst seq_cst, align {align}\n%old = extractvalue {{{ty}, i1}} %pair, 0"
    );
    let carried = format!("{}%c = and {ty} %f, 1\n%sum = add {ty} %v, %c\n", cut("f", "flags"));
    let bit = format!(
        "%n = and {ty} %v, {}\n%bit = shl {ty} 1, %n\n%others = xor {ty} %bit, -1\n",
        bits - 1
    );
    let source = match form.second {
        Second::Register => cut("v", "rsi"),
        Second::Fixed(..) => format!("%v = add {ty} 5, 0\n"),
    };
    let body = match form.name {
        "cmpxchg8b" | "cmpxchg16b" => join("e", "rax", "rdx") + &join("v", "rbx", "rcx") + &cas,
        "cmpxchg" => source + &cut("e", "rax") + &cas,
        "inc" => rmw("add", "1"),
        "dec" => rmw("sub", "1"),
        "not" | "neg" => rmw("xor", "-1"),
        "xadd" => source + &rmw("add", "%v"),
        "adc" => source + &carried + &rmw("add", "%sum"),
        "sbb" => source + &carried + &rmw("sub", "%sum"),
        "bts" => source + &bit + &rmw("or", "%bit"),
        "btr" => source + &bit + &rmw("and", "%others"),
        "btc" => source + &bit + &rmw("xor", "%bit"),
        op => source + &rmw(op, "%v"),
    };
    let (result, returned) = if bits == 128 {
        ("i64", "%low = trunc i128 %old to i64\nret i64 %low")
    } else {
        (&*ty, &*format!("ret {ty} %old"))
    };
    let offset = if form.has_bit_offset() {
        format!("%p = getelementptr {ty}, ptr %rdi, {ty} %units")
    } else {
        "%p = getelementptr i8, ptr %rdi, i64 0".into()
    };
    let unit = bytes.max(8);
    format!(
        "define {result} @f(ptr %rdi, i64 %rsi, i64 %rax, i64 %rdx, i64 %rbx, i64 %rcx, i64 %flags) {{
           {}%units = ashr i{narrow} %number, {}
           {offset}
           %at = ptrtoint ptr %p to i64
           %within = and i64 %at, {}
           %crosses = icmp ugt i64 %within, {}
           %bad = and i1 %crosses, {is_unaligned}
           br i1 %bad, label %never, label %access
         never:
           unreachable
         access:
           {body}
           {returned}
         }}",
        if bits < 64 { cut("number", "rsi") } else { "%number = add i64 %rsi, 0\n".into() },
        bits.ilog2(),
        unit - 1,
        unit - bytes,
        narrow = bits.min(64),
    )
}

/// No operation of the IR negates. So the one instruction that does becomes one that inverts, which
/// leaves the accesses and the branches as they are.
fn inverted(word: u32) -> u32 {
    let inst = Inst::decode(word).unwrap();
    let operands = Vec::from_iter(inst.operands());
    if inst.opcode() == Opcode::SUB_D && operands[1] == Gpr::ZERO.into() {
        Inst::new(Opcode::NOR, &operands).unwrap().word()
    } else {
        word
    }
}

fn translation(form: &Form, cpu: Cpu, is_unaligned: bool) -> Vec<u32> {
    let guest = Instruction::decode(&form.encode(&Operands::plain(5)), 0).unwrap();
    let map =
        arguments(&[Reg::RDI, Reg::RSI, Reg::RAX, Reg::RDX, Reg::RBX, Reg::RCX]).flags(Gpr::A6);
    let options = Options::new().defer_flags(Gpr::A7, Default::default());
    let code = function(&guest, cpu, &map, options, is_unaligned, Gpr::A7);
    code.words()
        .iter()
        .map(|&word| if form.name == "neg" { inverted(word) } else { word })
        .collect()
}

/// Each translation, with its specification and its CPU.
fn translations() -> Vec<(Vec<u32>, String, Cpu)> {
    let mut all = Vec::new();
    let mut forms = forms();
    forms.dedup_by_key(|form| (form.name, form.bits, form.second == Second::Register));
    for form in &forms {
        // An immediate changes only how the operand is made, so it is tried on one CPU.
        let has_immediate = matches!(form.second, Second::Fixed(_, 1..));
        for cpu in [Cpu::LA664, Cpu::LA464].into_iter().take(if has_immediate || form.bits == 128 {
            1
        } else {
            2
        }) {
            // That policy has the aligned sequence too, and the checker notes a way that no run takes.
            let is_unaligned = form.bits > 8 && !has_immediate;
            all.push((
                translation(form, cpu, is_unaligned),
                specification(form, is_unaligned),
                cpu,
            ));
        }
    }
    all
}

#[test]
fn every_form_is_atomic_and_sequentially_consistent() {
    for (words, spec, cpu) in translations() {
        assert_meets(&words, &spec, cpu);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn translations_are_proved() {
    let all = translations();
    println!("{} translations", all.len());
    for (words, text, cpu) in all.into_iter().step_by(sample(23)) {
        let code = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let spec = llvm::parse_specification(&text).unwrap();
        let report = prover(check::Options::new().cpu(cpu)).code(&code, &spec, "f").unwrap();
        assert!(report.is_proved(), "{text}\n{report}");
    }
}

#[test]
fn the_checker_sees_unaligned_addresses() {
    let form = forms().into_iter().find(|form| (form.name, form.bits) == ("xadd", 32)).unwrap();
    let spec = specification(&form, true);
    let aligned_only = judge(&translation(&form, Cpu::LA464, false), &spec, Cpu::LA464);
    assert_eq!(aligned_only.findings()[0].rule(), "fault");

    let mut no_retry = translation(&form, Cpu::LA464, true);
    let anywhere = spec.replace("%crosses, true", "%crosses, false");
    assert_ne!(judge(&no_retry, &anywhere, Cpu::LA464).verdict(), Verdict::Ok);
    let sc = no_retry.iter().position(|&word| Inst::decode(word).unwrap().opcode() == Opcode::SC_D);
    no_retry.swap(sc.unwrap() + 1, sc.unwrap() + 2);
    assert_eq!(judge(&no_retry, &spec, Cpu::LA464).verdict(), Verdict::Faulty);

    let refusal =
        loongasm::codegen::compile(&llvm::parse_specification(&spec).unwrap(), Default::default());
    assert!(refusal.unwrap_err().message().contains("less aligned"));
}

#[test]
fn fences_order_what_they_do_on_x86() {
    // Bit 4 is clear in each hint, since uncached memory must be ordered too.
    for (bytes, ordering, hint) in
        [("0f ae f0", "seq_cst", 0), ("0f ae e8", "acquire", 4), ("0f ae f8", "release", 2)]
    {
        let options = Options::new().live_flags(Flags::NONE);
        let code = function(&decode(bytes), Cpu::LA664, &arguments(&[]), options, false, Gpr::A0);
        assert!(code.words().contains(&Inst::new(Opcode::DBAR, &[hint.into()]).unwrap().word()));
        assert_meets(
            code.words(),
            &format!("define void @f() {{ fence {ordering}\n ret void }}"),
            Cpu::LA664,
        );
    }
}
