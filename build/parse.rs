//! Reads the text of the tables.

use crate::table::{Field, GoName, Kind, Operand, Row, Span, Table};

pub struct File {
    pub name: String,
    pub text: String,
}

const KINDS: [(&str, Kind); 9] = [
    ("gpr", Kind::Register("Gpr")),
    ("fpr", Kind::Register("Fpr")),
    ("vr", Kind::Register("Vr")),
    ("xr", Kind::Register("Xr")),
    ("fcc", Kind::Register("Fcc")),
    ("fcsr", Kind::Register("Fcsr")),
    ("scr", Kind::Register("Scr")),
    ("signed", Kind::Signed),
    ("unsigned", Kind::Unsigned),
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

const ROLES: [(&str, (bool, bool)); 3] =
    [("r", (true, false)), ("w", (false, true)), ("rw", (true, true))];

pub fn table(fields: &File, go_names: &File, extensions: &[File]) -> Result<Table, String> {
    let fields = each_line(fields, |_, columns| field(columns))?;
    let mut rows = Vec::new();
    for file in extensions {
        rows.extend(each_line(file, |place, columns| row(place, columns, &fields))?);
    }
    let go_names =
        each_line(go_names, |_, names| Ok(names.iter().map(go_name).collect::<Vec<_>>()))?;
    Ok(Table { rows, go_names: go_names.into_iter().flatten().collect() })
}

/// Parses the columns of each line that has any, and adds the place to a complaint.
fn each_line<T>(
    file: &File,
    parse: impl Fn(&str, &[&str]) -> Result<T, String>,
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

fn row(place: &str, columns: &[&str], fields: &[Field]) -> Result<Row, String> {
    let [mnemonic, pattern, operands, features, memory, go] = columns else {
        return Err(format!("expected 6 columns, found {}", columns.len()));
    };
    let hex = |text| u32::from_str_radix(text, 16).ok();
    let (bits, mask) = (pattern.split_once('/'))
        .and_then(|(bits, mask)| hex(bits).zip(hex(mask)))
        .ok_or(format!("expected BITS/MASK in hex, not `{pattern}`"))?;
    Ok(Row {
        place: place.into(),
        mnemonic: (*mnemonic).into(),
        bits,
        mask,
        operands: list(operands).map(|text| operand(text, fields)).collect::<Result<_, _>>()?,
        features: list(features).map(|name| choose(&FEATURES, name)).collect::<Result<_, _>>()?,
        memory: (*memory != "-").then(|| memory_effect(memory)).transpose()?,
        go: list(go).map(String::from).collect(),
    })
}

fn operand(text: &str, fields: &[Field]) -> Result<Operand, String> {
    let (id, role) = text.split_once(':').unwrap_or((text, ""));
    let field =
        fields.iter().find(|field| field.id == id).ok_or(format!("unknown field `{id}`"))?;
    let (read, written) = match (field.kind, role) {
        (Kind::Register(_), "") => return Err(format!("register `{id}` needs a role")),
        (Kind::Register(_), _) => choose(&ROLES, role)?,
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

fn go_name(text: &&str) -> GoName {
    GoName { name: text.trim_end_matches('*').into(), is_ours: text.ends_with('*') }
}

fn list(column: &str) -> impl Iterator<Item = &str> {
    column.split(',').filter(|item| *item != "-")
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
