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
