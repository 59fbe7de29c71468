//! A driver for `loongasm verify`, around a small encoder. Put calls of your own in `encode`.
//!
//!     cargo build --example driver && loongasm verify -- target/debug/examples/driver

use std::io::{self, Write};

fn encode(mnemonic: &str, operands: &[i64]) -> Result<i64, &'static str> {
    match (mnemonic, operands) {
        ("sub.d", &[rd, rj, rk]) => Ok(0x0011_8000 | rk << 10 | rj << 5 | rd),
        ("addi.d", &[rd, rj, si12 @ -2048..2048]) => {
            Ok(0x02c0_0000 | (si12 & 0xfff) << 10 | rj << 5 | rd)
        }
        ("addi.d", _) => Err("reject"),
        _ => Err("unsupported"),
    }
}

fn main() -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let line = line?;
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((&line, ""));
        let operands: Vec<i64> = operands.split_whitespace().flat_map(str::parse).collect();
        match encode(mnemonic, &operands) {
            Ok(word) => writeln!(out, "{word:08x}")?,
            Err(reply) => writeln!(out, "{reply}")?,
        }
    }
    out.flush()
}
