//! Addresses, and what is done with them.

use super::{Generator, Host};

const RMW: &str =
    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
const ORDERINGS: &str = "monotonic acquire release acq_rel seq_cst";

/// Around the limits of the offsets in `ld`, `ldptr`, `addu16i.d` and `lu12i.w`.
const DISTANCES: [i64; 8] = [16, 2032, 2048, 4096, 32752, 32768, 1 << 16, 1 << 31];

impl Generator<'_> {
    pub(super) fn alloca(&mut self) {
        let size = self.rng.pick(&[32, 2016, 2048, 40000, 300_000]);
        let align = self.rng.pick(&[16, 16, 64, 8192]);
        let slot = value!(self, "alloca [{size} x i8], align {align}");
        let pointer = value!(self, "getelementptr i8, ptr {slot}, i64 {}", size - 32);
        put!(
            self,
            "call void @llvm.memcpy.p0.p0.i64(ptr {pointer}, ptr @inputs, i64 32, i1 false)"
        );
        let address = value!(self, "ptrtoint ptr {slot} to i64");
        let misalignment = value!(self, "and i64 {address}, {}", align - 1);
        self.values.push((misalignment, 64));
        self.pointers.push(pointer);
    }

    pub(super) fn variable(&mut self) {
        let name = format!("@g{}", self.seed);
        let linkage = self.rng.one_of("internal dso_local weak");
        let [a, b] = [(); 2].map(|()| self.rng.edge(128));
        self.program.ir += &format!(
            "{name} = {linkage} global [3 x i128] [i128 0, i128 {a}, i128 {b}], align 16\n"
        );
        self.pointers.push(if self.rng.one_in(2) {
            name
        } else {
            format!("getelementptr (i8, ptr {name}, i64 16)")
        });
    }

    /// The address of 16 bytes that may be read and written.
    pub(super) fn address(&mut self, align: u32) -> String {
        let base = self.base();
        let offset = i64::from(self.rng.below(17) as u32 / align * align);
        match self.rng.below(8) {
            0..3 => self.displaced(&base, offset),
            3..6 => self.indexed(&base, align),
            _ => {
                let distance = self.rng.pick(&DISTANCES) * self.rng.pick(&[1, -1]);
                let far = self.displaced(&base, -distance);
                if self.rng.one_in(2) {
                    return self.displaced(&far, distance + offset);
                }
                let element = self.indexed(&far, align);
                self.displaced(&element, distance)
            }
        }
    }

    /// Now and then one that is not known until run time.
    fn base(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.rng.pick(&self.pointers));
        if !self.rng.one_in(6) {
            return a;
        }
        let condition = self.operand(1);
        value!(self, "select i1 {condition}, ptr {a}, ptr {b}")
    }

    fn displaced(&mut self, base: &str, offset: i64) -> String {
        value!(self, "getelementptr i8, ptr {base}, i64 {offset}")
    }

    /// Up to 16 bytes further, by an index that may count backwards from there.
    fn indexed(&mut self, base: &str, align: u32) -> String {
        let bits = self.rng.pick(&[8, 32, 64]);
        let stride = self.rng.pick(&[1, align]);
        let any = self.operand(bits);
        let index = value!(self, "and i{bits} {any}, {}", (16 - align) / stride);
        let (base, index, bits) = match self.rng.below(3) {
            0 => (self.displaced(base, 16), value!(self, "sub i{bits} 0, {index}"), bits),
            1 => (base.into(), self.resize(index, bits, 64), 64),
            _ => (base.into(), index, bits),
        };
        value!(self, "getelementptr [{stride} x i8], ptr {base}, i{bits} {index}")
    }

    /// Whole bytes only, since the padding of any other width is unspecified. A load that comes before
    /// a store must not sink below it into its user.
    pub(super) fn access(&mut self, bits: u32) -> (String, u32) {
        let bits = bits.next_multiple_of(8);
        let align = self.rng.pick(&[1, 2, 4, 8, 16]);
        let to = self.address(align);
        let from = self.address(align);
        let value = self.operand(bits);
        let store = format!("store i{bits} {value}, ptr {to}, align {align}");
        let [before, after] = self.rng.pick(&[[&*store, ""], ["", &store]]);
        put!(self, "{before}");
        let loaded = value!(self, "load i{bits}, ptr {from}, align {align}");
        put!(self, "{after}");
        (loaded, bits)
    }

    pub(super) fn transfer(&mut self) {
        let align = self.rng.pick(&[1, 4, 8]);
        let mut len = self.rng.below(17).to_string();
        if self.rng.one_in(5) {
            let any = self.operand(64);
            len = value!(self, "and i64 {any}, 15");
        }
        let (name, from) = match self.rng.below(3) {
            0 => ("memset.p0", format!("i8 {}", self.operand(8))),
            1 => ("memcpy.p0.p0", "ptr align 16 @inputs".into()),
            _ => ("memmove.p0.p0", format!("ptr align {align} {}", self.address(align))),
        };
        let to = self.address(align);
        put!(
            self,
            "call void @llvm.{name}.i64(ptr align {align} {to}, {from}, i64 {len}, i1 false)"
        );
    }

    pub(super) fn atomic(&mut self) -> (String, u32) {
        let widest = if self.program.host == Host::C { 128 } else { 64 };
        let bits = self.width().next_power_of_two().clamp(8, widest);
        let order = self.rng.one_of(ORDERINGS);
        let p = self.address(bits / 8);
        let a = self.operand(bits);
        let align = bits / 8;
        let old = match self.rng.below(7) {
            0 => {
                put!(self, "store atomic i{bits} {a}, ptr {p} seq_cst, align {align}");
                value!(self, "load atomic i{bits}, ptr {p} acquire, align {align}")
            }
            1 | 2 => {
                let current = value!(self, "load i{bits}, ptr {p}");
                let other = self.operand(bits);
                let expected = self.rng.pick(&[&a, &current, &other]);
                let pair = value!(
                    self,
                    "cmpxchg ptr {p}, i{bits} {expected}, i{bits} {a} {order} monotonic"
                );
                let flag = value!(self, "extractvalue {{ i{bits}, i1 }} {pair}, 1");
                self.values.push((flag, 1));
                value!(self, "extractvalue {{ i{bits}, i1 }} {pair}, 0")
            }
            3 if bits == 64 => {
                let before = value!(self, "atomicrmw xchg ptr {p}, ptr {p} {order}");
                value!(self, "cmpxchg ptr {p}, ptr {p}, ptr {before} {order} acquire");
                value!(self, "ptrtoint ptr {before} to i64")
            }
            _ => {
                let op = self.rng.one_of(RMW);
                value!(self, "atomicrmw {op} ptr {p}, i{bits} {a} {order}")
            }
        };
        (old, bits)
    }
}
