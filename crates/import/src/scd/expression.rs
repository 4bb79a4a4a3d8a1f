//! The formulas that may stand for numbers, at frame 0.

use crate::text::quoted;
use std::f64::consts::PI;

const DEEPEST: usize = 100;

const CONSTANTS: [(&str, f64); 5] =
    [("dgr", PI / 180.0), ("pi", PI), ("Pi", PI), ("PI", PI), ("t", 0.0)];

type Function = fn(f64) -> f64;

const FUNCTIONS: [(&[&str], Function); 10] = [
    (&["sin"], libm::sin),
    (&["cos"], libm::cos),
    (&["tan", "tg"], libm::tan),
    (&["asin", "arcsin"], libm::asin),
    (&["acos", "arccos"], libm::acos),
    (&["atan", "atg", "arctan", "arctg"], libm::atan),
    (&["sqrt"], f64::sqrt),
    (&["abs"], f64::abs),
    (&["exp"], libm::exp),
    (&["ln", "log"], libm::log),
];

pub(super) fn evaluate(formula: &str) -> Result<f64, String> {
    let mut parser = Parser { rest: formula, depth: 0 };
    let value = parser.sum()?;
    if parser.peek().is_none() { Ok(value) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn takes(&mut self, start: &str) -> bool {
        self.rest.trim_start().strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "a formula ends too soon".into(),
            rest => format!("a formula makes no sense from {} on", quoted(rest)),
        }
    }

    fn sum(&mut self) -> Result<f64, String> {
        let mut sum = self.product()?;
        // The sign is left for the term to read.
        while matches!(self.peek(), Some('+' | '-')) {
            sum += self.product()?;
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<f64, String> {
        let mut product = self.signed(Self::power)?;
        loop {
            if self.takes("/") {
                product /= self.signed(Self::power)?;
            } else if self.takes("*")
                || self.peek().is_some_and(|it| it.is_ascii_alphanumeric() || "(.".contains(it))
            {
                product *= self.signed(Self::power)?;
            } else {
                return Ok(product);
            }
        }
    }

    /// Every recursion passes through here.
    fn signed(&mut self, value: fn(&mut Self) -> Result<f64, String>) -> Result<f64, String> {
        let mut sign = 1.0;
        while let Some(next @ ('+' | '-')) = self.peek() {
            (self.rest, sign) = (&self.rest[1..], if next == '-' { -sign } else { sign });
        }
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("a formula is nested more than {DEEPEST} deep"));
        }
        let value = value(self)?;
        self.depth -= 1;
        Ok(sign * value)
    }

    fn power(&mut self) -> Result<f64, String> {
        let mut value = self.scaled()?;
        while self.takes("^") {
            value = libm::pow(value, self.signed(Self::scaled)?);
        }
        Ok(value)
    }

    fn scaled(&mut self) -> Result<f64, String> {
        let value = self.atom()?;
        Ok(if self.takes("E") { value * libm::pow(10.0, self.signed(Self::atom)?) } else { value })
    }

    fn atom(&mut self) -> Result<f64, String> {
        if self.takes("(") {
            let value = self.sum()?;
            return self.closed(value);
        }
        if let Some((names, function)) =
            FUNCTIONS.into_iter().find(|it| it.0.iter().any(|name| self.takes(name)))
        {
            if !self.takes("(") {
                return self.signed(Self::power).map(function);
            }
            let first = self.sum()?;
            let value = if names[0] == "atan" && self.takes(",") {
                libm::atan2(first, self.sum()?)
            } else {
                function(first)
            };
            return self.closed(value);
        }
        if let Some((_, value)) = CONSTANTS.into_iter().find(|it| self.takes(it.0)) {
            return Ok(value);
        }
        let start = self.rest.trim_start();
        let (digits, rest) = start.split_at(
            start.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(start.len()),
        );
        let value = digits.parse().map_err(|_| self.unexpected())?;
        self.rest = rest;
        Ok(value)
    }

    fn closed(&mut self, value: f64) -> Result<f64, String> {
        if self.takes(")") { Ok(value) } else { Err(self.unexpected()) }
    }
}
