//! Every 32-bit word through the decoder and back through the encoder, and against LLVM's disassembler.

mod chunk;
mod journal;
mod llvm;

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, mpsc};
use std::{env, fs, thread};

use clap::Parser;
use indicatif::ProgressBar;

use chunk::{CHUNKS, Chunk, WORDS};
use journal::Journal;
use llvm::Llvm;

/// Compare every word with LLVM's disassembler. Exits with 1 on any difference
#[derive(Parser)]
struct Arguments {
    /// The file of results so far. A sweep that is stopped resumes from it
    journal: PathBuf,

    /// Sweep only part K of N, counting from 0. N is at most 4096
    #[arg(long, value_name = "K/N", default_value = "0/1", value_parser = parse_shard)]
    shard: (u32, u32),

    /// How many threads to use, if not one for each core
    #[arg(long)]
    jobs: Option<NonZero<usize>>,

    /// LLVM's shared library
    #[arg(long, default_value = "libLLVM-22.so")]
    llvm: PathBuf,
}

/// LLVM's disassembler knows no rules between operands, so only this count vouches for ours. `bstrins`
/// and `bstrpick` break one with `msb < lsb`. The 52 AM* break one where `rd` is not zero and is `rj` or
/// `rk`, except in the 31 forms of `ud`.
const RULE_BREAKERS: u64 = 2 * 32 * 32 * (64 * 63 / 2 + 32 * 31 / 2) + 52 * 31 * 63 - 31;

fn parse_shard(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers =
        text.split_once('/').and_then(|(part, count)| part.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|&(part, count)| part < count && count <= CHUNKS)
        .ok_or("a shard is such as 0/8 or 7/8")
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Returns the number of differences.
fn run(arguments: &Arguments) -> Result<u64, Box<dyn Error>> {
    let llvm = Llvm::load(&arguments.llvm)
        .map_err(|error| format!("cannot load {}: {error:?}", arguments.llvm.display()))?;
    let journal = Journal::open(&arguments.journal, &header(&llvm)?);
    let mut journal =
        journal.map_err(|error| format!("cannot use {}: {error}", arguments.journal.display()))?;
    // Shards take turns, since some chunks have no instructions and so are quick.
    let (part, count) = arguments.shard;
    let shard = (part..CHUNKS).step_by(count as usize);
    let pending =
        Vec::from_iter(shard.clone().filter(|number| !journal.chunks.contains_key(number)));
    sweep(
        &llvm,
        pending,
        arguments.jobs.map_or_else(thread::available_parallelism, Ok)?,
        &mut journal,
    )?;
    let chunks: Option<Vec<&Chunk>> = shard.map(|number| journal.chunks.get(&number)).collect();
    Ok(summarize(&chunks.ok_or("LLVM has no disassembler for the la664")?))
}

fn header(llvm: &Llvm) -> std::io::Result<String> {
    let mut build = DefaultHasher::new();
    let [major, minor, patch] = llvm.version;
    build.write(&fs::read(env::current_exe()?)?);
    Ok(format!("sweep {:016x} against LLVM {major}.{minor}.{patch}", build.finish()))
}

fn sweep(
    llvm: &Llvm,
    pending: Vec<u32>,
    jobs: NonZero<usize>,
    journal: &mut Journal,
) -> std::io::Result<()> {
    let bar = ProgressBar::new(pending.len() as u64);
    let pending = &Mutex::new(pending);
    thread::scope(|scope| {
        let (sender, finished) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, jobs.get()) {
            scope.spawn(move || {
                let mut disassembler = llvm.disassembler()?;
                loop {
                    let number = pending.lock().ok()?.pop()?;
                    if sender.send(Chunk::sweep(number, &mut disassembler)).is_err() {
                        return Some(());
                    }
                }
            });
        }
        bar.wrap_iter(finished.into_iter()).try_for_each(|chunk| journal.add(chunk))
    })
}

fn summarize(chunks: &[&Chunk]) -> u64 {
    let total = |count: fn(&Chunk) -> u64| chunks.iter().map(|chunk| count(chunk)).sum::<u64>();
    for chunk in chunks.iter().filter(|chunk| chunk.differences > 0) {
        println!("{}", chunk.example);
    }
    println!(
        "{} words: {} instructions, of which {} break a rule; {} differences; {} CPU-seconds",
        total(|_| WORDS.into()),
        total(|chunk| chunk.instructions),
        total(|chunk| chunk.rule_breakers),
        total(|chunk| chunk.differences),
        total(|chunk| chunk.milliseconds) / 1000,
    );
    let is_whole = chunks.len() == CHUNKS as usize;
    let misses_rules = is_whole && total(|chunk| chunk.rule_breakers) != RULE_BREAKERS;
    if misses_rules {
        println!("by the manual, {RULE_BREAKERS} words break a rule");
    }
    total(|chunk| chunk.differences) + u64::from(misses_rules)
}
