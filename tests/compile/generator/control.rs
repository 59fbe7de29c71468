//! Branches, switches and loops.

use super::Generator;

impl Generator<'_> {
    /// A branch or a switch, whose edges meet again with an integer and a float.
    pub(super) fn fork(&mut self, bits: u32, depth: u32) -> String {
        let join = self.name();
        let ty = self.float_type();
        let width = self.width();
        let direct = self.incoming(bits, ty);
        let targets = if width < 4 || self.rng.one_in(2) {
            self.branch(&join)
        } else {
            self.switch(width, &join)
        };
        let mut incoming = vec![direct; targets.iter().filter(|&target| *target == join).count()];
        let mut arms: Vec<_> = targets.into_iter().filter(|target| *target != join).collect();
        arms.sort();
        arms.dedup();
        for arm in arms {
            let (integers, floats) = self.scope();
            let count = self.rng.below(4);
            self.start(&arm);
            self.statements(count, depth);
            incoming.push(self.incoming(bits, ty));
            put!(self, "br label %{join}");
            self.values.truncate(integers);
            self.floats.truncate(floats);
        }
        self.start(&join);
        let (integers, floats): (Vec<_>, Vec<_>) = incoming.into_iter().unzip();
        let float = value!(self, "phi {ty} {}", floats.join(", "));
        self.floats.push((float, ty));
        value!(self, "phi i{bits} {}", integers.join(", "))
    }

    fn incoming(&mut self, bits: u32, ty: &'static str) -> (String, String) {
        let integer = self.operand(bits);
        let float = self.float(ty);
        (format!("[{integer}, %{}]", self.block), format!("[{float}, %{}]", self.block))
    }

    /// Returns the target of each edge.
    fn branch(&mut self, join: &str) -> Vec<String> {
        let mut targets =
            vec![self.name(), if self.rng.one_in(3) { self.name() } else { join.into() }];
        targets.rotate_left(self.rng.below(2));
        let condition = self.condition();
        put!(self, "br i1 {condition}, label %{}, label %{}", targets[0], targets[1]);
        targets
    }

    /// Returns the target of each edge. Cases come in runs, so a switch is dense, sparse or both.
    fn switch(&mut self, bits: u32, join: &str) -> Vec<String> {
        let mut cases = Vec::new();
        let mut key = self.operand(bits);
        let wrapped = |number: i128| number << (128 - bits) >> (128 - bits);
        let (runs, len) = self.rng.pick(&[(1, 6), (1, 30), (3, 8), (12, 1), (2, 1)]);
        for _ in 0..runs {
            let first = if self.rng.one_in(4) { 0 } else { self.rng.edge(bits) };
            let kept = (0..len).filter(|&index| index == 0 || !self.rng.one_in(5));
            cases.extend(kept.map(|index| wrapped(first.wrapping_add(index))));
        }
        if !self.rng.one_in(4) {
            let low = value!(self, "and i{bits} {key}, {}", wrapped(self.rng.pick(&[1, 7, 31])));
            key = value!(
                self,
                "add i{bits} {low}, {}",
                wrapped(self.rng.pick(&cases).wrapping_sub(1))
            );
        }
        cases.sort_unstable();
        cases.dedup();
        let turn = self.rng.below(cases.len());
        cases.rotate_left(turn);
        let blocks = [join.into(), self.name(), self.name(), self.name(), self.name()];
        let targets: Vec<_> = (0..=cases.len()).map(|_| self.rng.pick(&blocks)).collect();
        put!(self, "switch i{bits} {key}, label %{} [", targets[0]);
        for (case, target) in cases.iter().zip(&targets[1..]) {
            put!(self, "i{bits} {case}, label %{target}");
        }
        put!(self, "]");
        targets
    }

    /// Three rounds of a loop whose two integers change places.
    pub(super) fn repeat(&mut self, bits: u32, depth: u32) -> String {
        let [head, latch, exit] = [(); 3].map(|()| self.name());
        let before = self.block.clone();
        let a = self.operand(bits);
        let b = self.operand(bits);
        let ty = self.float_type();
        let x = self.float(ty);
        put!(self, "br label %{head}");
        self.start(&head);
        put!(self, "%{head}.i = phi i8 [3, %{before}], [%{head}.left, %{latch}]");
        put!(self, "%{head}.a = phi i{bits} [{a}, %{before}], [%{head}.next, %{latch}]");
        put!(self, "%{head}.b = phi i{bits} [{b}, %{before}], [%{head}.a, %{latch}]");
        put!(self, "%{head}.x = phi {ty} [{x}, %{before}], [%{head}.y, %{latch}]");
        self.floats.push((format!("%{head}.x"), ty));
        self.values.extend([(format!("%{head}.a"), bits), (format!("%{head}.b"), bits)]);
        self.statements(5, depth);
        let y = self.float(ty);
        put!(self, "%{head}.y = freeze {ty} {y}");
        let next = if self.rng.one_in(3) { format!("%{head}.b") } else { self.operand(bits) };
        put!(self, "%{head}.next = freeze i{bits} {next}\nbr label %{latch}");
        self.start(&latch);
        put!(self, "%{head}.left = add i8 %{head}.i, -1");
        let (cond, then, otherwise) =
            self.rng.pick(&[("ne", &head, &exit), ("sgt", &head, &exit), ("eq", &exit, &head)]);
        let test = value!(self, "icmp {cond} i8 %{head}.left, 0");
        put!(self, "br i1 {test}, label %{then}, label %{otherwise}");
        self.start(&exit);
        format!("%{head}.b")
    }
}
