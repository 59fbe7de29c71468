//! An argument of the simulated function, as it is written on the command line.

use std::str::FromStr;

use loongasm::sim::Protection;

use super::scalar::Scalar;

const MAX_BUFFER: usize = 1 << 24;

#[derive(Clone)]
pub enum Argument {
    /// A number stays text until the function's signature has decided its type.
    Number(Option<Scalar>, String),
    Memory(Buffer),
    ThreadNumber,
}

#[derive(Clone)]
pub struct Buffer {
    pub protection: Protection,
    pub contents: Vec<u8>,
    /// `None` for text.
    element: Option<Scalar>,
}

impl FromStr for Argument {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text.trim_start().split_once(':') {
            Some(("mem", rest)) => Self::Memory(Buffer::parse(rest, Protection::Writable)?),
            Some(("ro", rest)) => Self::Memory(Buffer::parse(rest, Protection::ReadOnly)?),
            Some((scalar, value)) => Self::Number(Some(scalar.parse()?), value.into()),
            None if text == "tid" => Self::ThreadNumber,
            None => Self::Number(None, text.trim().into()),
        })
    }
}

impl Buffer {
    /// Reads `TYPE[xCOUNT][=VALUES]`.
    fn parse(text: &str, protection: Protection) -> Result<Self, String> {
        let (shape, values) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
        let (name, count) = shape.split_once('x').map_or((shape, None), |(a, b)| (a, Some(b)));
        let element = (name != "str").then(|| name.parse::<Scalar>()).transpose()?;
        let mut contents = match (element, values) {
            (None, text) => [text.unwrap_or("").as_bytes(), &[0]].concat(),
            (Some(element), values) => elements(element, values.unwrap_or("0"))?,
        };
        if let Some(count) = count {
            let bytes = element.unwrap_or(Scalar::U8).bytes();
            let least = contents.len() / bytes;
            let most = MAX_BUFFER / bytes;
            let fitting = count.parse().ok().filter(|count| (least..=most).contains(count));
            let count = fitting.ok_or(format!("the count must be from {least} to {most}"))?;
            contents.resize(count * bytes, 0);
        }
        Ok(Self { protection, contents, element })
    }

    /// These contents, in the terms that the buffer was given in.
    pub fn show(&self, contents: &[u8], in_hex: bool) -> String {
        let Some(element) = self.element else {
            let text = contents.split(|&byte| byte == 0).next().unwrap_or_default();
            return format!("{:?}", String::from_utf8_lossy(text));
        };
        let value =
            |bytes: &[u8]| bytes.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte));
        let values =
            contents.chunks(element.bytes()).map(|bytes| element.show(value(bytes), in_hex));
        values.collect::<Vec<_>>().join(",")
    }
}

fn elements(element: Scalar, values: &str) -> Result<Vec<u8>, String> {
    let mut contents = Vec::new();
    for value in values.split(',') {
        contents.extend(&element.parse(value.trim())?.to_le_bytes()[..element.bytes()]);
    }
    Ok(contents)
}
