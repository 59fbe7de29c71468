//! Asks Z3 whether a mutant does what its original does, for all values. It shares nothing with the
//! checker or the simulator but the decoder.
//!
//! Before each of the mutant's accesses memory may change at will, and any `sc` may fail. On each path
//! that passes no instruction more than twice, only the last access may change memory, and what it
//! stores and what the function returns must be what the original makes of the memory that it found.
//! Floating-point operations are unknown functions.

use std::fmt::Write;

use loongasm::isa::{Inst, MemoryKind, Operand};

pub const PRELUDE: &str = "
(define-sort W () (_ BitVec 64))
(define-sort Q () (_ BitVec 128))
(define-fun sx ((a W) (n W)) W (bvashr (bvshl a (bvsub (_ bv64 64) n)) (bvsub (_ bv64 64) n)))
(define-fun zx ((a W) (n W)) W (bvlshr (bvshl a (bvsub (_ bv64 64) n)) (bvsub (_ bv64 64) n)))
(define-fun lo ((a Q)) W ((_ extract 63 0) a))
(define-fun hi ((a Q)) W ((_ extract 127 64) a))
(define-fun wide ((a W)) Q ((_ zero_extend 64) a))
(define-fun flag ((a Bool)) W (ite a (_ bv1 64) (_ bv0 64)))
(declare-fun float (W W W) W)
";

fn number(value: i64) -> String {
    format!("#x{value:016x}")
}

fn sx(a: &str, bits: i64) -> String {
    format!("(sx {a} {})", number(bits))
}

fn zx(a: &str, bits: i64) -> String {
    format!("(zx {a} {})", number(bits))
}

#[derive(Clone)]
struct Path {
    /// By the register's name. A float or vector register has its high half under `name'`.
    registers: std::collections::BTreeMap<String, String>,
    visits: Vec<u8>,
    is_taken: String,
    /// Whether every access has been aligned and in the block, and none but the last changed it.
    is_sound: String,
    is_reserved: String,
    /// The block around the location, before and after the last access.
    before: String,
    after: String,
}

struct Prover {
    text: String,
    names: usize,
    is_disturbed: bool,
    /// The bytes of the block: those of the location, or of the word that holds it.
    size: i64,
}

/// A question whose answer is `unsat` if they are equivalent. `name` is that of a matrix function.
pub fn query(name: &str, original: &[Inst], mutant: &[Inst]) -> String {
    let ty = name.split('.').nth(2).unwrap();
    let bits = match ty {
        "float" => 32,
        "double" => 64,
        _ => ty[1..].parse().unwrap(),
    };
    let mut prover =
        Prover { text: "(push)\n".into(), names: 0, is_disturbed: false, size: bits.max(32) / 8 };
    let start = prover.entry(ty, bits);
    let results: &[_] = match ty {
        _ if name.starts_with("void") || name.starts_with("store") => &[],
        "float" => &[("$fa0", 32)],
        "double" => &[("$fa0", 64)],
        "i128" if !name.starts_with("cas.ok") => &[("$a0", 64), ("$a1", 64)],
        _ => &[("$a0", 64)],
    };
    let meanings = prover.paths(original, start.clone(), 0);
    prover.is_disturbed = true;
    let wrong = prover.paths(mutant, start.clone(), 0).into_iter().map(|path| {
        let agrees = |meaning: &Path| {
            let same = |&(name, bits): &(&str, i64)| {
                format!(
                    "(= {} {})",
                    zx(&path.registers[name], bits),
                    zx(&meaning.registers[name], bits)
                )
            };
            format!(
                "(and {} (= {} {}) {})",
                meaning.is_taken,
                meaning.after,
                path.after,
                String::from_iter(results.iter().map(same))
            )
        };
        let is_right = format!(
            "(and {} (or false {}))",
            path.is_sound,
            String::from_iter(meanings.iter().map(agrees))
        );
        format!("(and {} (= {} {}) (not {is_right}))", path.is_taken, path.before, start.before)
    });
    format!(
        "{}(assert (or false {}))\n(check-sat-using qfufbv)\n(pop)\n",
        prover.text,
        String::from_iter(wrong)
    )
}

impl Prover {
    fn unknown(&mut self, sort: &str) -> String {
        self.names += 1;
        writeln!(self.text, "(declare-const x{} {sort})", self.names).unwrap();
        format!("x{}", self.names)
    }

    fn named(&mut self, sort: &str, term: String) -> String {
        self.names += 1;
        writeln!(self.text, "(define-fun x{} () {sort} {term})", self.names).unwrap();
        format!("x{}", self.names)
    }

    fn unknown_block(&mut self) -> String {
        let bits = 8 * self.size;
        format!("((_ zero_extend {}) {})", 128 - bits, self.unknown(&format!("(_ BitVec {bits})")))
    }

    fn entry(&mut self, ty: &str, bits: i64) -> Path {
        let mut registers = std::collections::BTreeMap::from(
            ["$zero", "$ra"].map(|name| (name.to_string(), number(0))),
        );
        for name in (0..9).flat_map(|n| {
            [
                format!("$a{n}"),
                format!("$t{n}"),
                format!("$fa{n}"),
                format!("$fa{n}'"),
                format!("$ft{n}"),
                format!("$fcc{n}"),
            ]
        }) {
            let garbage = self.unknown("W");
            let value = match (&*name, ty) {
                ("$a0", _) => format!("(bvand {garbage} {})", number(-bits / 8)),
                ("$a1" | "$a2", "i8" | "i16") => zx(&garbage, bits),
                ("$a1" | "$a2", "i32") => sx(&garbage, bits),
                _ => garbage,
            };
            registers.insert(name, value);
        }
        registers.insert("location".into(), registers["$a0"].clone());
        let before = self.unknown_block();
        let [is_taken, is_sound, is_reserved] = ["true", "true", "false"].map(String::from);
        Path {
            registers,
            visits: Vec::new(),
            is_taken,
            is_sound,
            is_reserved,
            after: before.clone(),
            before,
        }
    }

    /// The paths from the instruction at index `at` to a return.
    fn paths(&mut self, code: &[Inst], mut path: Path, at: usize) -> Vec<Path> {
        path.visits.resize(code.len(), 0);
        path.visits[at] += 1;
        if path.visits[at] > if self.is_disturbed { 2 } else { 1 } {
            return Vec::new();
        }
        let inst = code[at];
        let mnemonic = code[at].opcode().mnemonic();
        let names = Vec::from_iter(
            inst.operands().map(|operand| operand.to_string().replace("$vr", "$fa")),
        );
        let values =
            Vec::from_iter(inst.operands().zip(&names).map(|(operand, name)| match operand {
                Operand::Imm(value) => number(value),
                _ => path.registers[name].clone(),
            }));
        if let Some(offset) = inst.target_offset() {
            let taken = condition(mnemonic, &values);
            let ways = [
                (taken.clone(), at.strict_add_signed(offset as isize / 4)),
                (format!("(not {taken})"), at + 1),
            ];
            let ways = ways.into_iter().take(if mnemonic == "b" { 1 } else { 2 });
            return Vec::from_iter(ways.flat_map(|(holds, next)| {
                let is_taken = self.named("Bool", format!("(and {} {holds})", path.is_taken));
                self.paths(code, Path { is_taken, ..path.clone() }, next)
            }));
        }
        let result = match (mnemonic, inst.opcode().memory()) {
            ("jirl", _) => return vec![path],
            ("dbar", _) => None,
            (_, Some(_)) => self.access(&mut path, inst, &names, &values),
            ("vpickve2gr.d" | "vpickve2gr.du", _) => {
                Some(path.registers[&half(&names[1], &names[2])].clone())
            }
            ("vinsgr2vr.d", _) => {
                path.registers.insert(half(&names[0], &names[2]), values[1].clone()).and(None)
            }
            _ => Some(self.computed(inst, &values)),
        };
        if let Some(result) = result
            && names[0] != "$zero"
        {
            path.registers.insert(names[0].clone(), self.named("W", result));
        }
        self.paths(code, path, at + 1)
    }

    /// A single-precision result leaves the rest of its register undefined.
    fn single(&mut self, low: &str) -> String {
        format!("(bvor {} (bvshl {} {}))", zx(low, 32), self.unknown("W"), number(32))
    }

    fn computed(&mut self, inst: Inst, values: &[String]) -> String {
        let mnemonic = inst.opcode().mnemonic();
        let (stem, suffix) = mnemonic.split_once('.').unwrap_or((mnemonic, "d"));
        let bits = if matches!(suffix, "w" | "s") || suffix.ends_with(".s") { 32 } else { 64 };
        let old = &values[0];
        let a = &values[1];
        let b = values.get(2).unwrap_or(&values[1]);
        let immediate =
            |index| inst.operands().nth(index).unwrap().to_string().parse::<i64>().unwrap();
        let amount = format!("(bvand {b} {})", number(bits - 1));
        let result = match stem {
            "add" | "addi" => format!("(bvadd {a} {b})"),
            "sub" | "nor" => format!("(bv{stem} {a} {b})"),
            "and" | "or" | "xor" | "andi" | "ori" | "xori" => {
                format!("(bv{} {a} {b})", stem.trim_end_matches('i'))
            }
            "andn" | "orn" => format!("(bv{} {a} (bvnot {b}))", &stem[..stem.len() - 1]),
            "slt" | "slti" => format!("(flag (bvslt {a} {b}))"),
            "sltu" | "sltui" => format!("(flag (bvult {a} {b}))"),
            "maskeqz" => format!("(ite (= {b} {0}) {0} {a})", number(0)),
            "masknez" => format!("(ite (= {b} {0}) {a} {0})", number(0)),
            "sll" | "slli" => format!("(bvshl {a} {amount})"),
            "srl" | "srli" => format!("(bvlshr {} {amount})", zx(a, bits)),
            "sra" | "srai" => format!("(bvashr {} {amount})", sx(a, bits)),
            "rotr" => format!(
                "(bvor (bvlshr {} {amount}) (bvshl {a} (bvsub {} {amount})))",
                zx(a, bits),
                number(bits)
            ),
            "lu12i" => number(immediate(1) << 12),
            "ext" => sx(a, if suffix == "w.b" { 8 } else { 16 }),
            "bstrpick" => format!("(bvlshr {} {})", zx(a, immediate(2) + 1), values[3]),
            "bstrins" => {
                let mask = number(
                    ((u64::MAX >> (63 - immediate(2) + immediate(3))) << immediate(3)) as i64,
                );
                format!(
                    "(bvor (bvand {old} (bvnot {mask})) (bvand (bvshl {a} {}) {mask}))",
                    values[3]
                )
            }
            "movfr2gr" | "movgr2fr" | "fmov" => a.clone(),
            "fadd" | "fsub" | "fmax" | "fmin" | "fcmp" => {
                format!(
                    "(float {} {} {})",
                    number((inst.word() >> 15).into()),
                    zx(a, bits),
                    zx(b, bits)
                )
            }
            // To take it for any value can only make a proof harder.
            "vpickve2gr" => self.unknown("W"),
            _ => panic!("the prover lacks `{inst}`"),
        };
        let is_single = bits == 32 && inst.opcode().fields()[0].name() == "fd";
        if is_single { self.single(&result) } else { sx(&result, bits) }
    }

    fn access(
        &mut self,
        path: &mut Path,
        inst: Inst,
        names: &[String],
        values: &[String],
    ) -> Option<String> {
        let effect = inst.opcode().memory().unwrap();
        let mnemonic = inst.opcode().mnemonic();
        let has_offset = !names[2].starts_with('$');
        let address = if has_offset {
            format!("(bvadd {} {})", values[1], values[2])
        } else {
            values[2].clone()
        };
        let bits = 8 * effect.bytes() as i64;
        self.arrive(path, &address, bits / 8);
        let lane = format!(
            "(wide (bvshl (bvand {address} {}) {}))",
            number((self.size - 1) & (-bits / 8)),
            number(3)
        );
        let found = self.named("Q", format!("(bvlshr {} {lane})", path.before));
        let old = sx(&format!("(lo {found})"), bits.min(64));
        let wide = |value: &str| format!("(wide {value})");
        let (new, result) = match (effect.kind(), mnemonic) {
            (_, "vld") => {
                path.registers.insert(half(&names[0], "1"), format!("(hi {found})"));
                return Some(old);
            }
            (_, "fld.s") => return Some(self.single(&old)),
            (MemoryKind::Load, _) => {
                return Some(if mnemonic.ends_with('u') { zx(&old, bits) } else { old });
            }
            (MemoryKind::LoadLinked, _) => {
                path.is_reserved = "true".into();
                return Some(old);
            }
            (_, "vst") => {
                (format!("(concat {} {})", path.registers[&half(&names[0], "1")], values[0]), None)
            }
            (MemoryKind::Store, _) => (wide(&values[0]), None),
            (MemoryKind::StoreConditional, _) => {
                let luck = if self.is_disturbed { self.unknown("Bool") } else { "true".into() };
                let stores = format!(
                    "(and {luck} {})",
                    std::mem::replace(&mut path.is_reserved, "false".into())
                );
                let new = if bits == 128 {
                    format!("(concat {} {})", values[1], values[0])
                } else {
                    wide(&values[0])
                };
                (format!("(ite {stores} {new} {found})"), Some(format!("(flag {stores})")))
            }
            _ => (
                wide(&combined(mnemonic, &old, &sx(&values[1], bits), &sx(&values[0], bits))),
                Some(old),
            ),
        };
        let changed = format!("(bvand (bvxor {new} {found}) #x{:032x})", u128::MAX >> (128 - bits));
        path.after = self.named("Q", format!("(bvxor {} (bvshl {changed} {lane}))", path.before));
        result
    }

    /// Lets other cores have their turn before an access.
    fn arrive(&mut self, path: &mut Path, address: &str, bytes: i64) {
        let block = format!("(bvand {} {})", path.registers["location"], number(-self.size));
        let zero = number(0);
        let is_inside = format!(
            "(= {zero} (bvand (bvxor {address} {block}) {}))",
            number(-self.size | (bytes - 1))
        );
        let is_inside = if bytes > self.size { "false".into() } else { is_inside };
        path.is_sound =
            format!("(and {} {is_inside} (= {} {}))", path.is_sound, path.before, path.after);
        let now = if self.is_disturbed { self.unknown_block() } else { path.after.clone() };
        path.is_reserved = format!("(and {} (= {now} {}))", path.is_reserved, path.after);
        path.before = now.clone();
        path.after = now;
    }
}

fn half(register: &str, index: &str) -> String {
    format!("{register}{}", if index == "1" { "'" } else { "" })
}

fn condition(mnemonic: &str, values: &[String]) -> String {
    let a = &values[0];
    let b = &values[values.len().min(2) - 1];
    match mnemonic {
        "b" => "true".into(),
        "beqz" | "bceqz" => format!("(= {a} {})", number(0)),
        "bnez" | "bcnez" => format!("(distinct {a} {})", number(0)),
        "beq" => format!("(= {a} {b})"),
        "bne" => format!("(distinct {a} {b})"),
        "blt" | "bge" => format!("(bvs{} {a} {b})", &mnemonic[1..]),
        _ => format!("(bvu{} {a} {b})", &mnemonic[1..3]),
    }
}

/// What an AM* instruction stores. All three values are sign-extended, which keeps both orders.
fn combined(mnemonic: &str, old: &str, value: &str, expected: &str) -> String {
    let less = format!("(bv{}lt {old} {value})", if mnemonic.ends_with('u') { 'u' } else { 's' });
    match &mnemonic[2..mnemonic.find(['_', '.']).unwrap()] {
        "swap" => value.into(),
        "cas" => format!("(ite (= {old} {expected}) {value} {old})"),
        "max" => format!("(ite {less} {value} {old})"),
        "min" => format!("(ite {less} {old} {value})"),
        name => format!("(bv{name} {old} {value})"),
    }
}
