//! Words, which are runs of the bytes of names, and maps that look them up without reading them again.
//!
//! Nearly all of a compiler's output is short words. So a word is found with one look at 16 bytes, and is then
//! kept as one number, which is quick to hash and to compare.

use hashbrown::HashMap;

/// How many bytes are looked at in one step.
const WINDOW: usize = 16;

/// Symbols may be in any script. The operators do not short-circuit, so that the test can be vectorised.
#[inline(always)]
pub(super) fn is_in_name(byte: u8) -> bool {
    // Setting this bit turns an upper-case letter into lower case.
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_digit = byte.wrapping_sub(b'0') < 10;
    is_letter | is_digit | (byte == b'_') | (byte == b'.') | (byte == b'$') | (byte >= 0x80)
}

/// The first bytes of `text`. Past its end they are newlines, which end every run.
#[inline(always)]
fn window(text: &[u8]) -> [u8; WINDOW] {
    match text.first_chunk() {
        Some(&window) => window,
        None => padded(text),
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; WINDOW] {
    let mut window = [b'\n'; WINDOW];
    window[..text.len()].copy_from_slice(text);
    window
}

/// How many bytes at the start of `window` pass the test. In this shape it compiles to a few vector
/// instructions and no branch, where a loop that stops early would be mispredicted once for each word.
#[inline(always)]
fn leading(window: [u8; WINDOW], is_part: impl Fn(u8) -> bool) -> usize {
    let mut ends = [0; WINDOW];
    for index in 0..WINDOW {
        ends[index] = if is_part(window[index]) { 0 } else { u8::MAX };
    }
    u128::from_le_bytes(ends).trailing_zeros() as usize / 8
}

/// How many bytes at the start of `text` pass the test, which a newline must fail.
#[inline(always)]
pub(super) fn run_len(text: &[u8], is_part: impl Fn(u8) -> bool) -> usize {
    let mut len = 0;
    loop {
        let found = leading(window(&text[len..]), &is_part);
        len += found;
        if found < WINDOW {
            return len;
        }
    }
}

/// By a count of bytes: a number with that many low bytes of ones.
static LOW_BYTES: [u128; WINDOW] = {
    let mut masks = [0; WINDOW];
    let mut count = 0;
    while count < WINDOW {
        masks[count] = (1 << (8 * count)) - 1;
        count += 1;
    }
    masks
};

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub(super) text: &'a [u8],
    /// The bytes as a little-endian number, unless there are too many or one is zero.
    packed: Option<u128>,
}

impl<'a> Word<'a> {
    /// Any bytes, such as a quoted name has.
    pub(super) fn new(text: &'a [u8]) -> Self {
        let fits = text.len() < WINDOW && !text.contains(&0);
        let packed = fits.then(|| u128::from_le_bytes(padded(text)) & LOW_BYTES[text.len()]);
        Self { text, packed }
    }

    /// The word that `text` starts with, which may be empty.
    #[inline(always)]
    pub(super) fn at_start_of(text: &'a [u8]) -> Self {
        let window = window(text);
        let len = leading(window, is_in_name);
        match LOW_BYTES.get(len) {
            Some(mask) => {
                Self { text: &text[..len], packed: Some(u128::from_le_bytes(window) & mask) }
            }
            None => Self { text: &text[..long_word_len(text)], packed: None },
        }
    }

    /// The word less its last byte, and that byte's value, if it is a digit.
    #[inline]
    pub(super) fn split_last_digit(self) -> Option<(Self, usize)> {
        let (&last, stem) = self.text.split_last().filter(|(last, _)| last.is_ascii_digit())?;
        let packed = self.packed.map(|packed| packed & LOW_BYTES[stem.len() % WINDOW]);
        Some((Self { text: stem, packed }, usize::from(last - b'0')))
    }
}

#[inline(never)]
fn long_word_len(text: &[u8]) -> usize {
    WINDOW + run_len(&text[WINDOW..], is_in_name)
}

/// What each word that has been met means.
pub(super) struct WordMap<'a, T> {
    /// The key is the halves of the packed word, which need less alignment than the whole.
    short: HashMap<(u64, u64), T>,
    long: HashMap<&'a [u8], T>,
}

impl<T> Default for WordMap<'_, T> {
    fn default() -> Self {
        Self { short: HashMap::new(), long: HashMap::new() }
    }
}

fn halves(packed: u128) -> (u64, u64) {
    (packed as u64, (packed >> 64) as u64)
}

impl<'a, T: Copy> WordMap<'a, T> {
    #[inline(always)]
    pub(super) fn get(&self, word: Word<'_>) -> Option<T> {
        match word.packed {
            Some(packed) => self.short.get(&halves(packed)).copied(),
            None => self.get_long(word.text),
        }
    }

    #[inline(never)]
    fn get_long(&self, text: &[u8]) -> Option<T> {
        self.long.get(text).copied()
    }

    #[inline(never)]
    pub(super) fn insert(&mut self, word: Word<'a>, meaning: T) {
        match word.packed {
            Some(packed) => self.short.insert(halves(packed), meaning),
            None => self.long.insert(word.text, meaning),
        };
    }

    /// The meaning of `word`. Only the first time does `look_up` have to find it.
    #[inline(always)]
    pub(super) fn get_or_look_up(
        &mut self,
        word: Word<'a>,
        look_up: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        if let Some(meaning) = self.get(word) {
            return Some(meaning);
        }
        core::hint::cold_path();
        let meaning = look_up(word.text)?;
        self.insert(word, meaning);
        Some(meaning)
    }
}
