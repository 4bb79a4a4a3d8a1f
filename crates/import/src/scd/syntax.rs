//! The text of an SCD09 file as nested lists.

use super::expression::evaluate;
use crate::text::quoted;

/// Real files go three deep.
const DEEPEST: usize = 32;

/// Where in the text something is wrong, and what.
pub(super) type Fault<'a> = (&'a str, String);

/// `(keyword items)`.
pub(super) struct List<'a> {
    pub(super) keyword: &'a str,
    /// Names and file names, and numbers as they are written.
    pub(super) words: Vec<&'a str>,
    /// Those of the words that are numbers, and the values of expressions.
    pub(super) numbers: Vec<f64>,
    pub(super) lists: Vec<List<'a>>,
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|it: char| it.is_whitespace() || it == '\x1a');
        if !text.starts_with('#') {
            return text;
        }
        text = text.trim_start_matches(|it| it != '\n' && it != '\r');
    }
}

fn take_word<'a>(text: &mut &'a str) -> &'a str {
    let word;
    (word, *text) = text.split_at(
        text.find(|it: char| it.is_whitespace() || "(){#\"".contains(it)).unwrap_or(text.len()),
    );
    word
}

/// Takes the next statement off the text, if there is one.
pub(super) fn statement<'a>(text: &mut &'a str) -> Result<Option<List<'a>>, Fault<'a>> {
    *text = skip_blanks(text);
    match text.chars().next() {
        None => Ok(None),
        Some('(') => list(text, 0).map(Some),
        Some(_) => Err((
            text,
            format!(
                "{} is not inside a statement",
                quoted(text.split_whitespace().next().unwrap_or_default())
            ),
        )),
    }
}

fn list<'a>(text: &mut &'a str, depth: usize) -> Result<List<'a>, Fault<'a>> {
    let start = *text;
    if depth == DEEPEST {
        return Err((start, format!("parentheses are nested more than {DEEPEST} deep")));
    }
    *text = skip_blanks(&text[1..]);
    let mut own = List {
        keyword: take_word(text),
        words: Vec::new(),
        numbers: Vec::new(),
        lists: Vec::new(),
    };
    loop {
        *text = skip_blanks(text);
        match text.chars().next() {
            None => return Err((start, "this parenthesis is never closed".into())),
            Some(')') => {
                *text = &text[1..];
                return Ok(own);
            }
            Some('(') => own.lists.push(list(text, depth + 1)?),
            Some('"') => {
                let name;
                (name, *text) = text[1..]
                    .split_once('"')
                    .ok_or((*text, "this quotation is never closed".into()))?;
                own.words.push(name);
            }
            Some('{') => own.numbers.push(braced(text)?),
            Some(_) => {
                let word = take_word(text);
                own.numbers.extend(fast_float2::parse::<f64, _>(word));
                own.words.push(word);
            }
        }
    }
}

fn braced<'a>(text: &mut &'a str) -> Result<f64, Fault<'a>> {
    let (start, mut formula) = (*text, String::new());
    *text = &text[1..];
    loop {
        let end = text.find(['}', '#']).ok_or((start, "this brace is never closed".into()))?;
        formula.extend([&text[..end], " "]);
        *text = skip_blanks(&text[end..]);
        if let Some(rest) = text.strip_prefix('}') {
            *text = rest;
            return evaluate(&formula).map_err(|cause| (start, cause));
        }
    }
}
