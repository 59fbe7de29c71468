//! Prints a run, with a column for each thread that has a step in it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::Step;

/// The most characters of a function's name in a heading.
const MAX_NAME: usize = 24;

/// `entries` has the function that each thread starts in.
pub(super) fn write(f: &mut fmt::Formatter<'_>, entries: &[String], steps: &[Step]) -> fmt::Result {
    let has_step = |thread: &usize| steps.iter().any(|step| step.thread() == *thread);
    let threads: Vec<usize> = (0..entries.len()).filter(has_step).collect();
    let headings =
        threads.iter().map(|&thread| format!("thread {thread}: {:.MAX_NAME$}", entries[thread]));
    let mut rows: Vec<Vec<String>> = Vec::new();
    rows.push(["step".into()].into_iter().chain(headings).chain(["source".into()]).collect());
    for (number, step) in (1usize..).zip(steps) {
        let cell = |&thread: &usize| {
            if thread == step.thread() { step.text().into() } else { String::new() }
        };
        let cells = [number.to_string()].into_iter().chain(threads.iter().map(cell));
        rows.push(cells.chain([step.source().into()]).collect());
    }
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..=threads.len()).map(width).collect();
    for row in &rows {
        write!(f, "{:>width$}", row[0], width = widths[0])?;
        for (cell, &width) in row.iter().zip(&widths).skip(1) {
            // A width in a format string has 16 bits.
            write!(f, " | {cell}{}", " ".repeat(width - cell.chars().count()))?;
        }
        writeln!(f, " | {}", row[widths.len()])?;
    }
    Ok(())
}
