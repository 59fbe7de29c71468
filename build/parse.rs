//! Reads the text of the tables.

use crate::table::{
    Behaviour, Condition, DataType, Field, FieldKind, GoName, Implicit, Operand, Operation, Row,
    Span, Table,
};

pub struct File {
    pub name: String,
    pub text: String,
}

/// The names that a heading may have. It must begin with the first.
const COLUMNS: [&str; 14] = [
    "mnemonic",
    "bits/mask",
    "operands",
    "implicit",
    "isa",
    "feature",
    "operation",
    "types",
    "lanes",
    "condition",
    "flow",
    "memory",
    "address",
    "Go",
];

const ISAS: [(&str, &str); 3] = [("la32r", "LA32R"), ("la32s", "LA32S"), ("la64", "LA64")];

const KINDS: [(&str, FieldKind); 9] = [
    ("gpr", FieldKind::Register("Gpr")),
    ("fpr", FieldKind::Register("Fpr")),
    ("vr", FieldKind::Register("Vr")),
    ("xr", FieldKind::Register("Xr")),
    ("fcc", FieldKind::Register("Fcc")),
    ("fcsr", FieldKind::Register("Fcsr")),
    ("scr", FieldKind::Register("Scr")),
    ("signed", FieldKind::Signed),
    ("unsigned", FieldKind::Unsigned),
];

const FEATURES: [(&str, &str); 11] = [
    ("f", "F"),
    ("d", "D"),
    ("lsx", "Lsx"),
    ("lasx", "Lasx"),
    ("lbt", "Lbt"),
    ("lvz", "Lvz"),
    ("frecipe", "Frecipe"),
    ("lam-bh", "LamBh"),
    ("lamcas", "Lamcas"),
    ("llacq-screl", "LlacqScrel"),
    ("scq", "Scq"),
];

const LANES: [(&str, &str); 5] =
    [("low", "Low"), ("high", "High"), ("even", "Even"), ("odd", "Odd"), ("pairs", "Pairs")];

const ACCESSES: [(&str, &str); 8] = [
    ("load", "Load"),
    ("store", "Store"),
    ("rmw", "Rmw"),
    ("rmw_db", "RmwDb"),
    ("ll", "LoadLinked"),
    ("llacq", "LoadLinkedAcquire"),
    ("sc", "StoreConditional"),
    ("screl", "StoreConditionalRelease"),
];

const UNSIZED_EFFECTS: [(&str, &str); 3] =
    [("prefetch", "Prefetch"), ("dbar", "DataBarrier"), ("ibar", "InstructionBarrier")];

const IMPLICIT_REGISTERS: [(&str, &str); 5] = [
    ("ra", "`$ra`"),
    ("fcsr", "`$fcsr0`"),
    ("csr", "a control and status register"),
    ("scr0", "`$scr0`"),
    ("scr1", "`$scr1`"),
];

const DATA_CLASSES: [(&str, &str); 3] = [("i", "Signed"), ("u", "Unsigned"), ("f", "Float")];

const FLOWS: [(&str, &str); 7] = [
    ("branch", "Branch"),
    ("jump", "Jump"),
    ("call", "Call"),
    ("indirect", "Indirect"),
    ("syscall", "SystemCall"),
    ("ertn", "ExceptionReturn"),
    ("trap", "Trap"),
];

const ADDRESSES: [(&str, &str); 5] = [
    ("rj", "Base"),
    ("rj+imm", "Offset"),
    ("rj+rk", "Index"),
    ("rj>rk", "AboveBound"),
    ("rj<=rk", "UpToBound"),
];

/// Whether a register is read, and whether it is written.
const ROLES: [(&str, (bool, bool)); 3] =
    [("r", (true, false)), ("w", (false, true)), ("rw", (true, true))];

pub fn table(fields: &File, go_names: &File, extensions: &[File]) -> Result<Table, String> {
    let fields = each_line(fields, |_, columns| field(columns))?;
    let mut rows = Vec::new();
    for file in extensions {
        rows.extend(rows_of(file, &fields)?);
    }
    let go_names =
        each_line(go_names, |_, names| Ok(names.iter().map(go_name).collect::<Vec<_>>()))?;
    Ok(Table { rows, go_names: go_names.into_iter().flatten().collect() })
}

/// Parses the columns of each line that has any, and adds the place to a complaint.
fn each_line<T>(
    file: &File,
    mut parse: impl FnMut(&str, &[&str]) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let mut items = Vec::new();
    for (line, number) in file.text.lines().zip(1..) {
        let columns: Vec<&str> = line.split('#').take(1).flat_map(str::split_whitespace).collect();
        if !columns.is_empty() {
            let place = format!("{}:{number}", file.name);
            items.push(parse(&place, &columns).map_err(|why| format!("{place}: {why}"))?);
        }
    }
    Ok(items)
}

fn field(columns: &[&str]) -> Result<Field, String> {
    let [id, kind, spans, options @ ..] = columns else {
        return Err("expected a name, a kind and bits".into());
    };
    let mut field = Field {
        id: (*id).into(),
        kind: choose(&KINDS, kind)?,
        spans: spans.split(',').map(span).collect::<Result<_, _>>()?,
        scale: 1,
        bias: 0,
        lowest_register: 0,
        is_label: false,
        is_msb: false,
    };
    if field.spans.len() > 2 {
        return Err("a field has at most two parts".into());
    }
    for option in options {
        match option.split_once('=').unwrap_or((option, "")) {
            ("scale", value @ ("2" | "4" | "8")) => field.scale = number(value)?.into(),
            ("bias", value) => field.bias = number(value)?.into(),
            ("min", value) => field.lowest_register = number(value)?.into(),
            ("label", "") => field.is_label = true,
            ("msb", "") => field.is_msb = true,
            _ => return Err(format!("unknown option `{option}`")),
        }
    }
    Ok(field)
}

fn span(text: &str) -> Result<Span, String> {
    let (msb, lsb) = text.split_once(':').ok_or(format!("expected MSB:LSB, not `{text}`"))?;
    match (number(msb)?, number(lsb)?) {
        (msb @ ..32, lsb) if lsb <= msb => {
            Ok(Span { lsb: lsb.into(), len: (msb - lsb + 1).into() })
        }
        _ => Err(format!("`{text}` is not a range of bits in a word")),
    }
}

fn rows_of(file: &File, fields: &[Field]) -> Result<Vec<Row>, String> {
    let mut heading = Vec::new();
    let rows = each_line(file, |place, columns| {
        if columns[0] == COLUMNS[0] {
            heading = column_names(columns)?;
            return Ok(None);
        }
        row(place, &Cells::new(&heading, columns)?, fields).map(Some)
    })?;
    Ok(rows.into_iter().flatten().collect())
}

fn column_names(heading: &[&str]) -> Result<Vec<&'static str>, String> {
    let mut names = Vec::new();
    for name in heading {
        let name = choose(&COLUMNS.map(|name| (name, name)), name)?;
        if names.contains(&name) {
            return Err(format!("the heading has `{name}` twice"));
        }
        names.push(name);
    }
    Ok(names)
}

/// The cells of one row, under the names of their columns.
struct Cells<'a> {
    heading: &'a [&'static str],
    cells: &'a [&'a str],
}

impl<'a> Cells<'a> {
    fn new(heading: &'a [&'static str], cells: &'a [&'a str]) -> Result<Self, String> {
        if heading.is_empty() {
            return Err("expected a heading before the first row".into());
        }
        if cells.len() != heading.len() {
            return Err(format!("expected {} columns, found {}", heading.len(), cells.len()));
        }
        Ok(Self { heading, cells })
    }

    /// A column that the heading leaves out is empty in every row.
    fn get(&self, column: &str) -> &'a str {
        self.heading.iter().position(|name| *name == column).map_or("-", |index| self.cells[index])
    }

    fn optional<T>(
        &self,
        column: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        match self.get(column) {
            "-" => Ok(None),
            text => parse(text).map(Some),
        }
    }

    fn list<T>(
        &self,
        column: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        self.get(column).split(',').filter(|item| *item != "-").map(parse).collect()
    }
}

fn row(place: &str, cells: &Cells<'_>, fields: &[Field]) -> Result<Row, String> {
    let pattern = cells.get("bits/mask");
    let hex = |text| u32::from_str_radix(text, 16).ok();
    let (bits, mask) = pattern
        .split_once('/')
        .and_then(|(bits, mask)| hex(bits).zip(hex(mask)))
        .ok_or(format!("expected BITS/MASK in hex, not `{pattern}`"))?;
    Ok(Row {
        place: place.into(),
        mnemonic: cells.get("mnemonic").into(),
        bits,
        mask,
        operands: cells.list("operands", |text| operand(text, fields))?,
        isa: choose(&ISAS, cells.get("isa"))?,
        features: cells.list("feature", |name| choose(&FEATURES, name))?,
        memory: cells.optional("memory", memory_effect)?,
        behaviour: Behaviour {
            implicit: cells.optional("implicit", implicit)?,
            operation: cells.optional("operation", operation)?,
            types: cells.list("types", data_type)?,
            lanes: cells.optional("lanes", |name| choose(&LANES, name))?,
            condition: cells.optional("condition", condition)?,
            flow: cells.optional("flow", |name| choose(&FLOWS, name))?,
            addressing: cells.optional("address", |name| choose(&ADDRESSES, name))?,
        },
        go: cells.list("Go", |name| Ok(name.into()))?,
    })
}

fn operand(text: &str, fields: &[Field]) -> Result<Operand, String> {
    let (id, role) = text.split_once(':').unwrap_or((text, ""));
    let field =
        fields.iter().find(|field| field.id == id).ok_or(format!("unknown field `{id}`"))?;
    let (read, written) = match (field.kind, role) {
        (FieldKind::Register(_), "") => return Err(format!("register `{id}` needs a role")),
        (FieldKind::Register(_), _) => choose(&ROLES, role)?,
        (_, "") => (false, false),
        _ => return Err(format!("immediate `{id}` cannot have a role")),
    };
    Ok(Operand { field: field.clone(), read, written })
}

fn memory_effect(text: &str) -> Result<(&'static str, u8), String> {
    match text.split_once(':') {
        Some((access, bytes)) => Ok((choose(&ACCESSES, access)?, number(bytes)?)),
        None => Ok((choose(&UNSIZED_EFFECTS, text)?, 0)),
    }
}

fn implicit(text: &str) -> Result<Implicit, String> {
    let (name, role) = text.split_once(':').ok_or(format!("register `{text}` needs a role"))?;
    let (register, description) = choose(&IMPLICIT_REGISTERS.map(|entry| (entry.0, entry)), name)?;
    let (read, written) = choose(&ROLES, role)?;
    Ok(Implicit { register, description, read, written })
}

fn operation(text: &str) -> Result<Operation, String> {
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    match text.split_once(':') {
        Some((group, name)) if is_name(group) && is_name(name) => {
            Ok(Operation { group: Some(group.into()), name: name.into() })
        }
        None if is_name(text) => Ok(Operation { group: None, name: text.into() }),
        _ => Err(format!("expected NAME or GROUP:NAME, not `{text}`")),
    }
}

fn data_type(text: &str) -> Result<DataType, String> {
    match text.split_at_checked(1) {
        Some((class, bits @ ("8" | "16" | "32" | "64" | "128"))) => {
            Ok(DataType { class: choose(&DATA_CLASSES, class)?, bits: number(bits)? })
        }
        _ => Err(format!("expected a type such as i32, u8 or f64, not `{text}`")),
    }
}

fn condition(text: &str) -> Result<Condition, String> {
    let mut condition = Condition::default();
    for item in text.split(',') {
        match item {
            "never" => {}
            "lt" => condition.less = true,
            "eq" => condition.equal = true,
            "gt" => condition.greater = true,
            "un" => condition.unordered = true,
            "signal" => condition.signals = true,
            _ => return Err(format!("`{item}` is none of never, lt, eq, gt, un, signal")),
        }
    }
    Ok(condition)
}

fn go_name(text: &&str) -> GoName {
    GoName { name: text.trim_end_matches('*').into(), is_ours: text.ends_with('*') }
}

fn number(text: &str) -> Result<u8, String> {
    text.parse().map_err(|_| format!("`{text}` is not a small number"))
}

fn choose<T: Copy>(choices: &[(&str, T)], name: &str) -> Result<T, String> {
    let found = choices.iter().find(|(choice, _)| *choice == name);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(choice, _)| choice).collect();
        format!("`{name}` is none of {}", names.join(", "))
    })
}
