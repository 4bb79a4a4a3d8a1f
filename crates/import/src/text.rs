//! What the text formats have in common.

use std::borrow::Cow;

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines, numbered from 1, whichever of the three ways they end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// The words of a line before any comment.
pub(crate) fn words(line: &str) -> std::str::SplitWhitespace<'_> {
    line.split_once('#').map_or(line, |it| it.0).split_whitespace()
}

/// The start of a word, for a message.
pub(crate) fn quoted(word: &str) -> String {
    format!("`{}`", &word[..word.floor_char_boundary(40)])
}

pub(crate) fn number(word: Option<&str>) -> Result<f64, String> {
    let word = word.ok_or("a number is missing")?;
    fast_float2::parse(word).map_err(|_| format!("{} is not a number", quoted(word)))
}

/// The line on which `part`, a slice of `text`, starts.
pub(crate) fn line_of(text: &str, part: &str) -> usize {
    line_at(text.as_bytes(), part.as_ptr().addr().saturating_sub(text.as_ptr().addr()))
}

/// The line that a byte is on.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    let ends_line =
        |&i: &usize| text[i] == b'\n' || text[i] == b'\r' && text.get(i + 1) != Some(&b'\n');
    1 + (0..offset.min(text.len())).filter(ends_line).count()
}

/// The number that `bytes` start with and its length, if what follows `is_end`.
#[inline]
pub(crate) fn leading_number(bytes: &[u8], is_end: fn(u8) -> bool) -> Option<(f64, usize)> {
    let (value, length) = fast_float2::parse_partial(bytes).ok()?;
    bytes.get(length).is_none_or(|&next| is_end(next)).then_some((value, length))
}

/// Why `bytes` do not start with a number.
#[cold]
pub(crate) fn no_number(bytes: &[u8]) -> String {
    match first_word(bytes) {
        word if word == "``" => "a number is missing".into(),
        word => format!("{word} is not a number"),
    }
}

/// For a message.
pub(crate) fn first_word(bytes: &[u8]) -> String {
    let word = bytes[..bytes.len().min(80)].split(u8::is_ascii_whitespace).next();
    quoted(&String::from_utf8_lossy(word.unwrap_or_default()))
}

/// The whole number of at most 15 digits that `bytes` start with, and what follows it.
#[inline]
pub(crate) fn leading_digits(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let (mut value, mut rest) = (0u64, bytes);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (value, rest) = (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), after);
    }
    (1..=15).contains(&(bytes.len() - rest.len())).then_some((value, rest))
}
