//! Finds the end of a run of bytes with one look at 16 of them.

/// How many bytes are looked at in one step.
pub(crate) const WINDOW: usize = 16;

/// The first bytes of `text`. Past its end they are newlines, which end every run.
#[inline(always)]
fn window(text: &[u8]) -> [u8; WINDOW] {
    match text.first_chunk() {
        Some(&window) => window,
        None => padded(text),
    }
}

/// `text`, which must fit a window, with newlines after it.
#[cold]
pub(crate) fn padded(text: &[u8]) -> [u8; WINDOW] {
    let mut window = [b'\n'; WINDOW];
    window[..text.len()].copy_from_slice(text);
    window
}

/// How many bytes at the start of `window` pass the test. In this shape it compiles to a few vector
/// instructions and no branch, where a loop that stops early would be mispredicted once for each word.
#[inline(always)]
pub(crate) fn leading(window: [u8; WINDOW], is_part: impl Fn(u8) -> bool) -> usize {
    let mut ends = [0; WINDOW];
    for index in 0..WINDOW {
        ends[index] = if is_part(window[index]) { 0 } else { u8::MAX };
    }
    u128::from_le_bytes(ends).trailing_zeros() as usize / 8
}

/// How many bytes at the start of `text` pass the test, which a newline must fail.
#[inline(always)]
pub(crate) fn run_len(text: &[u8], is_part: impl Fn(u8) -> bool) -> usize {
    let mut len = 0;
    loop {
        let found = leading(window(&text[len..]), &is_part);
        len += found;
        if found < WINDOW {
            return len;
        }
    }
}
