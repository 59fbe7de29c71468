//! The operations to try, each as a function from three `i128` to one.

const WIDTHS: [u32; 11] = [1, 2, 8, 16, 21, 32, 48, 64, 80, 99, 128];
const FLOATS: [&str; 3] = ["float", "double", "fp128"];

pub struct Operation {
    /// The type of `%a`, `%b` and `%c`.
    pub from: String,
    /// The type of `%r`.
    to: String,
    /// `;` ends an instruction. `$T` is `from` and `$U` is `to`; `$t` and `$u` are those within a name.
    pub body: String,
    /// Whether it calls what the interpreter does not have.
    pub needs_library: bool,
}

pub fn width(ty: &str) -> u32 {
    match ty {
        "float" => 32,
        "double" => 64,
        _ => ty.trim_start_matches(char::is_alphabetic).parse().unwrap(),
    }
}

fn in_name(ty: &str) -> String {
    format!("{}{}", if ty.starts_with('i') { 'i' } else { 'f' }, width(ty))
}

impl Operation {
    /// Which NaN comes out is unspecified, so all give the same.
    pub fn function(&self, index: usize) -> String {
        let from = width(&self.from);
        let to = width(&self.to);
        let resize = |cast, bits| if bits == 128 { "bitcast" } else { cast };
        let unpack = ["a", "b", "c"].map(|x| {
            format!(
                "%{x}1 = {} i128 %{x}0 to i{from}; %{x} = bitcast i{from} %{x}1 to $T",
                resize("trunc", from)
            )
        });
        let number = if self.to.starts_with('i') {
            "%r1 = bitcast $U %r to $U"
        } else {
            "%nan = fcmp uno $U %r, %r; %r1 = select i1 %nan, $U zeroinitializer, $U %r"
        };
        // Each extension shows another wrong belief about the upper bits.
        let extend = resize(["zext", "sext"][index.count_ones() as usize % 2], to);
        format!(
            "define i128 @f{index}(i128 %a0, i128 %b0, i128 %c0) {{; {}; {}; {number}
            %r2 = bitcast $U %r1 to i{to}; %r3 = {extend} i{to} %r2 to i128; ret i128 %r3; }};",
            unpack.join(";"),
            self.body,
        )
        .replace(';', "\n")
        .replace("$T", &self.from)
        .replace("$U", &self.to)
        .replace("$t", &in_name(&self.from))
        .replace("$u", &in_name(&self.to))
    }
}

#[derive(Default)]
struct List(Vec<Operation>);

pub fn all() -> Vec<Operation> {
    let mut list = List::default();
    for bits in WIDTHS {
        list.integer(bits);
        FLOATS.iter().for_each(|float| list.conversions(float, bits));
    }
    for float in FLOATS {
        list.instructions(float);
        list.intrinsics(float);
        list.libm(float);
    }
    list.transfers();
    list.others();
    list.0
}

impl List {
    /// One for each of `names`, which stands where `body` has `$N`.
    fn add(&mut self, [from, to]: [&str; 2], names: &str, body: &str) -> &mut [Operation] {
        let first = self.0.len();
        self.0.extend(names.split(' ').map(|name| Operation {
            from: from.into(),
            to: to.into(),
            body: body.replace("$N", name),
            needs_library: from == "fp128" || to == "fp128",
        }));
        &mut self.0[first..]
    }

    fn add_calling(&mut self, types: [&str; 2], names: &str, body: &str) {
        self.add(types, names, body).iter_mut().for_each(|it| it.needs_library = true);
    }

    fn integer(&mut self, bits: u32) {
        let ty = &*format!("i{bits}");
        let same = [ty, ty];
        let call = |arguments| format!("%r = call $T @llvm.$N.$t({arguments})");
        self.add(same, "ctlz cttz abs", &call("$T %a, i1 false"));
        let unary =
            if bits.is_multiple_of(16) { "ctpop bitreverse bswap" } else { "ctpop bitreverse" };
        self.add(same, unary, &call("$T %a"));
        self.add(same, "sadd.sat uadd.sat ssub.sat usub.sat", &call("$T %a, $T %b"));
        for rest in ["%b, $T %c", "%a, $T %c", "%b, $T -1", "%a, $T 1", "%b, $T 0"] {
            self.add(same, "fshl fshr", &format!("%r = call $T @llvm.$N.$t($T %a, $T {rest})"));
        }
        let shift = format!("%n = urem $T %b, {bits}; {}", call("$T %a, $T %n"));
        self.add(same, "sshl.sat ushl.sat", &shift);
        self.add([ty, "i32"], "scmp ucmp", "%r = call $U @llvm.$N.$u.$t($T %a, $T %b)");
        let checked = "%p = call {$T, i1} @llvm.$N.with.overflow.$t($T %a, $T %b)
            %v = extractvalue {$T, i1} %p, 0; %o = extractvalue {$T, i1} %p, 1
            %w = xor $T %v, -1; %r = select i1 %o, $T %w, $T %v";
        self.add(same, "sadd uadd ssub usub smul umul", checked);
    }

    fn conversions(&mut self, float: &str, bits: u32) {
        let int = &*format!("i{bits}");
        self.add([int, float], "sitofp uitofp", "%r = $N $T %a to $U");
        // For a signalling NaN, llc's `fptoui.sat` yields the greatest number instead of zero.
        let saturating = "%q = call $T @llvm.canonicalize.$t($T %a)
            %r = call $U @llvm.$N.sat.$u.$t($T %q)";
        self.add([float, int], "fptosi fptoui", saturating);
    }

    fn instructions(&mut self, float: &str) {
        self.add([float; 2], "fadd fsub fmul fdiv frem", "%r = $N $T %a, %b");
        self.add([float; 2], "fneg", "%r = $N $T %a");
        let conditions = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
        self.add([float, "i1"], conditions, "%r = fcmp $N $T %a, %b");
        for to in FLOATS.into_iter().filter(|&to| to != float) {
            let cast = if width(to) > width(float) { "fpext" } else { "fptrunc" };
            self.add([float, to], cast, "%r = $N $T %a to $U");
        }
    }

    fn intrinsics(&mut self, float: &str) {
        let same = [float; 2];
        let call = |arguments| format!("%r = call $T @llvm.$N.$t({arguments})");
        self.add(same, "fabs sqrt floor ceil trunc rint nearbyint round roundeven", &call("$T %a"));
        self.add(same, "copysign minnum maxnum minimumnum maximumnum", &call("$T %a, $T %b"));
        self.add(same, "fma fmuladd", &call("$T %a, $T %b, $T %c"));
        self.add(same, "fma fmuladd", &format!("%n = fneg $T %c; {}", call("$T %a, $T %b, $T %n")));
        self.add(same, "minimum maximum", &call("$T %a, $T %b"));
        self.add(same, "canonicalize", &call("$T %a"));
        let masks = "0 1 2 4 8 16 32 64 128 256 512 3 264 504 516 1023 682";
        self.add([float, "i1"], masks, "%r = call i1 @llvm.is.fpclass.$t($T %a, i32 $N)");
        self.add(same, "1 2 7 12", "%r = call $T @llvm.powi.$t.i32($T %a, i32 $N)");
    }

    fn libm(&mut self, float: &str) {
        let same = [float; 2];
        let unary = "exp exp2 exp10 log log2 log10 sin cos tan asin acos atan sinh cosh tanh";
        self.add_calling(same, unary, "%r = call $T @llvm.$N.$t($T %a)");
        self.add_calling(same, "pow atan2", "%r = call $T @llvm.$N.$t($T %a, $T %b)");
        self.add_calling(
            [float, "i64"],
            "lrint llrint lround llround",
            "%r = call $U @llvm.$N.$u.$t($T %a)",
        );
        let scaled = "%m = trunc i128 %b0 to i4; %n = sext i4 %m to i32; %r = call $T @llvm.$N.$t.i32($T %a, i32 %n)";
        self.add_calling(same, "powi ldexp", scaled);
        for member in [0, 1] {
            let pair = format!(
                "%p = call {{$T, $T}} @llvm.$N.$t($T %a); %r = extractvalue {{$T, $T}} %p, {member}"
            );
            self.add_calling(same, "sincos modf", &pair);
        }
        let frexp =
            "%p = call {$T, i32} @llvm.frexp.$t.i32($T %a); %r = extractvalue {$T, i32} %p, $N";
        self.add_calling(same, "0", frexp);
        self.add_calling([float, "i32"], "1", frexp);
    }

    /// Each changes a buffer of 96 bytes, and yields a digest of it.
    fn transfers(&mut self) {
        let mut fill = String::from("%p = alloca [6 x i128]");
        let mut digest = String::new();
        for (i, x) in ["a", "b", "c", "b", "a", "c"].into_iter().enumerate() {
            fill += &format!(
                "; %p{i} = getelementptr i128, ptr %p, i64 {i}; store i128 %{x}, ptr %p{i}"
            );
            digest += &format!(
                "%w{i} = load i128, ptr %p{i}; %m{i} = mul i128 %d{i}, 31; %d{} = add i128 %m{i}, %w{i};",
                i + 1
            );
        }
        let lengths = "0 1 3 7 8 11 13 22 31 45";
        for (lengths, call) in [
            (lengths, "memcpy.p0.p0.i64(ptr %q, ptr %p3, i64 $N, i1 false)"),
            ("7 48", "memcpy.inline.p0.p0.i64(ptr %p, ptr %p3, i64 $N, i1 true)"),
            ("3 15 63 64 65", "memmove.p0.p0.i64(ptr %q, ptr %p, i64 $N, i1 false)"),
            ("3 15 63 64 65", "memmove.p0.p0.i64(ptr %p, ptr %q, i64 $N, i1 false)"),
            (lengths, "memset.p0.i64(ptr %q, i8 %byte, i64 $N, i1 false)"),
            ("6 90", "memset.inline.p0.i64(ptr %q, i8 -91, i64 $N, i1 false)"),
        ] {
            let body = format!(
                "{fill}; %q = getelementptr i8, ptr %p, i64 3; %byte = trunc i128 %c to i8
                call void @llvm.{call}; %d0 = freeze i128 0; {digest} %r = freeze i128 %d6"
            );
            self.add(["i128"; 2], lengths, &body);
        }
    }

    fn others(&mut self) {
        let literals = "0xL00000000000000013FFF800000000000 0xL0123456789ABCDEFC001FEDCBA987654";
        self.add(["fp128"; 2], literals, "%r = fadd $T %a, $N");
        let masked = "%p = inttoptr i64 %a to ptr; %q = call ptr @llvm.$N.p0.i64(ptr %p, i64 %b)
            %r = ptrtoint ptr %q to i64";
        self.add(["i64"; 2], "ptrmask", masked);
        self.add(
            ["i64"; 2],
            "expect",
            "%r = call $T @llvm.$N.with.probability.$t($T %a, $T 1, double 0.5)",
        );
    }
}
