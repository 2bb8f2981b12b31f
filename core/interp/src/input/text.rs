//! The text form of an input, one binding to a line:
//!
//! ```text
//! %n = 3
//! %p = &a+4
//! %s = "text"
//! a = 1000 x i32 [1, 2, 3] readonly
//! @total = i32 [7]
//! earlier = @set [7]
//! stdin = "3 4\n"
//! outside = 12 write free
//! ```
//!
//! A value without a name is for the next argument, and a buffer may stand in place of its address.

use std::fmt::{self, Display, Write};

use num_bigint::BigInt;
use passlens_ir::{Function, Module};

use super::{Buffer, Call, Conduct, Element, Input, Literal, quoted};
use crate::machine::arg_names;

const DEEPEST_LIST: usize = 32;
const LONGEST_NUMBER: usize = 20_000;
const PUNCTUATION: &str = "[],=&+\";";

/// The name with the characters escaped that would end it.
pub fn label(name: &str) -> String {
    let escape = |letter: char| match letter.is_whitespace() || PUNCTUATION.contains(letter) {
        true => format!("\\{:02X}", u32::from(letter)),
        false => letter.to_string(),
    };
    name.chars().map(escape).collect()
}

/// The names by which an input gives the arguments of a function.
pub fn argument_labels(module: &Module, func: &Function) -> Vec<String> {
    arg_names(module, func).iter().map(|name| label(name)).collect()
}

fn write_list(out: &mut fmt::Formatter<'_>, values: &[Literal]) -> fmt::Result {
    write!(out, "[{}]", values.iter().map(Literal::to_string).collect::<Vec<_>>().join(", "))
}

impl Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(out, "{value}"),
            Self::Float(bits) => write!(out, "{:?}", f64::from_bits(*bits)),
            Self::Poison => out.write_str("poison"),
            Self::Undef => out.write_str("undef"),
            Self::Null => out.write_str("null"),
            Self::Address(name, offset) => {
                write!(out, "{}{name}", if name.starts_with('@') { "" } else { "&" })?;
                if *offset == 0 { Ok(()) } else { write!(out, "+{offset}") }
            }
            Self::List(members) => write_list(out, members),
        }
    }
}

impl Display for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.args {
            writeln!(out, "{name} = {value}")?;
        }
        for buffer in &self.buffers {
            write!(out, "{} = ", buffer.name)?;
            if buffer.len != buffer.values.len() as u64 && !buffer.is_global() {
                write!(out, "{} x ", buffer.len)?;
            }
            match buffer.element {
                Element::Int(width) => write!(out, "i{width} ")?,
                Element::Float(kind) => write!(out, "{} ", <&str>::from(kind))?,
                Element::Pointer => out.write_str("ptr ")?,
            }
            write_list(out, &buffer.values)?;
            out.write_str(if buffer.read_only { " readonly" } else { "" })?;
            writeln!(out, "{}", if buffer.adjacent { " adjacent" } else { "" })?;
        }
        for call in &self.earlier {
            write!(out, "earlier = {} ", call.function)?;
            write_list(out, &call.args)?;
            out.write_char('\n')?;
        }
        if let Some(text) = &self.stdin {
            writeln!(out, "stdin = \"{}\"", text.escape_ascii())?;
        }
        if self.conduct != Conduct::default() {
            write!(out, "outside = {}", self.conduct.seed)?;
            self.conduct.acts.iter().try_for_each(|&act| write!(out, " {}", <&str>::from(act)))?;
            out.write_char('\n')?;
        }
        Ok(())
    }
}

/// The rest of a line.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn eat(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let word;
        (word, self.0) = text.split_at(
            text.find(|it: char| it.is_whitespace() || PUNCTUATION.contains(it)).unwrap_or(text.len()),
        );
        word
    }

    fn eat_word(&mut self, wanted: &str) -> bool {
        let mut ahead = *self;
        (ahead.word() == wanted).then(|| *self = ahead).is_some()
    }

    fn is_done(mut self) -> bool {
        self.0.trim().is_empty() || self.eat(';')
    }

    fn expected<T>(self, what: &str) -> Result<T, String> {
        Err(match self.0.trim().chars().take(24).collect::<String>() {
            found if found.is_empty() => format!("expected {what} at the end of the line"),
            found => format!("expected {what}, but found `{found}`"),
        })
    }

    fn literal(&mut self, depth: usize) -> Result<Literal, String> {
        let start = *self;
        if depth < DEEPEST_LIST && self.eat('[') {
            return self.list(depth + 1).map(Literal::List);
        }
        let (referenced, word) = (self.eat('&'), self.word());
        Ok(match word {
            _ if referenced || word.starts_with('@') => {
                let offset = if self.eat('+') {
                    self.word().parse().or_else(|_| start.expected("an offset in bytes"))?
                } else {
                    0
                };
                Literal::Address(word.into(), offset)
            }
            "poison" => Literal::Poison,
            "undef" => Literal::Undef,
            "null" => Literal::Null,
            "true" | "false" => Literal::int(u8::from(word == "true")),
            _ => number(word).map_or_else(|| start.expected("a value, such as 5, 1.5, null or &a"), Ok)?,
        })
    }

    /// The values up to the closing bracket.
    fn list(&mut self, depth: usize) -> Result<Vec<Literal>, String> {
        let mut values = Vec::new();
        while !self.eat(']') {
            if !values.is_empty() && !self.eat(',') {
                return self.expected("`,` or `]`");
            }
            values.push(self.literal(depth)?);
        }
        Ok(values)
    }

    /// The bytes up to the closing quote.
    fn string(&mut self) -> Result<Vec<u8>, String> {
        quoted::read(self.0).map(|(bytes, rest)| {
            self.0 = rest;
            bytes
        })
    }

    /// A buffer, if one starts here.
    fn buffer(&mut self, name: &str) -> Result<Option<Buffer>, String> {
        let mut ahead = *self;
        let (element, len, values) = if ahead.eat('"') {
            (Element::Int(8), None, ahead.string()?.into_iter().chain([0]).map(Literal::int).collect())
        } else {
            let len = ahead.word().parse::<u64>().ok().filter(|_| ahead.eat_word("x"));
            ahead = if len.is_some() { ahead } else { *self };
            let at_type = ahead;
            match (element(ahead.word()), len) {
                (Some(element), _) if ahead.eat('[') => (element, len, ahead.list(1)?),
                (Some(element), Some(_)) => (element, len, Vec::new()),
                (None, Some(_)) => return at_type.expected("a type, such as i32, double or ptr"),
                // The type of an argument may be written before its value, as in a call.
                (Some(_), None) => return Ok(None).inspect(|_| *self = ahead),
                (None, None) => return Ok(None),
            }
        };
        *self = ahead;
        if len.is_some_and(|len| len < values.len() as u64) {
            return Err(format!("{} values are too many for that length", values.len()));
        }
        let (len, read_only) = (len.unwrap_or(values.len() as u64), self.eat_word("readonly"));
        Ok(Some(Buffer {
            name: name.into(),
            element,
            len,
            values,
            read_only,
            adjacent: self.eat_word("adjacent"),
        }))
    }
}

fn number(word: &str) -> Option<Literal> {
    let int = match word.strip_prefix("0x") {
        _ if word.len() > LONGEST_NUMBER => return None,
        Some(digits) => BigInt::parse_bytes(digits.as_bytes(), 16),
        None => word.parse().ok(),
    };
    int.map(Literal::Int).or_else(|| Some(Literal::Float(word.parse::<f64>().ok()?.to_bits())))
}

fn element(word: &str) -> Option<Element> {
    let int =
        || word.strip_prefix('i')?.parse().ok().filter(|width| (1..=4096).contains(width)).map(Element::Int);
    if word == "ptr" { Some(Element::Pointer) } else { word.parse().ok().map(Element::Float).or_else(int) }
}

struct Reader {
    input: Input,
    names: Vec<String>,
    values: Vec<Option<Literal>>,
}

impl Reader {
    fn line(&mut self, line: &mut Cursor) -> Result<(), String> {
        let mut ahead = *line;
        let name = Some(ahead.word()).filter(|_| ahead.eat('='));
        *line = if name.is_some() { ahead } else { *line };
        match name {
            Some("outside") => self.conduct(line),
            Some("stdin") if line.eat('"') => {
                line.string().map(|text| self.input.stdin.get_or_insert_default().extend(text))
            }
            Some("earlier") if line.0.trim_start().starts_with('@') => {
                let function = line.word().into();
                let args = if line.eat('[') { line.list(1)? } else { Vec::new() };
                self.input.earlier.push(Call { function, args });
                Ok(())
            }
            Some(name) if !name.starts_with('%') => match line.buffer(name)? {
                _ if self.input.buffers.iter().any(|buffer| buffer.name == name) => {
                    Err(format!("{name} is given twice"))
                }
                Some(buffer) => {
                    self.input.buffers.push(buffer);
                    Ok(())
                }
                None if self.names.contains(&format!("%{name}")) => {
                    Err(format!("the argument is called %{name}"))
                }
                None => line.expected("a buffer, such as i32 [1, 2, 3]"),
            },
            _ => self.argument(name, line),
        }
    }

    fn argument(&mut self, name: Option<&str>, line: &mut Cursor) -> Result<(), String> {
        let index = match name {
            Some(name) => self
                .names
                .iter()
                .position(|it| it == name)
                .ok_or(format!("the function has no argument {name}")),
            None => self
                .values
                .iter()
                .position(Option::is_none)
                .ok_or("the function has no more arguments".into()),
        }?;
        let buffer_name = format!("{}.data", &self.names[index][1..]);
        let buffer = line.buffer(&buffer_name)?;
        let value = if buffer.is_some() { Literal::Address(buffer_name, 0) } else { line.literal(0)? };
        self.input.buffers.extend(buffer);
        self.values[index]
            .replace(value)
            .map_or(Ok(()), |_| Err(format!("{} is given twice", self.names[index])))
    }

    fn conduct(&mut self, line: &mut Cursor) -> Result<(), String> {
        let start = *line;
        self.input.conduct.seed = line.word().parse().or_else(|_| start.expected("a seed"))?;
        while !line.is_done() {
            let start = *line;
            self.input.conduct.acts.push(
                line.word()
                    .parse()
                    .or_else(|_| start.expected("write, free, throw, halt, poison or callback"))?,
            );
        }
        Ok(())
    }
}

impl Input {
    /// What a shell gives to `main` when the command has no arguments, if it has the type for that.
    pub fn of_program(module: &Module, main: &Function) -> Result<Self, String> {
        let argc_argv_envp = ["1", "ptr [&name, null]\nname = \"main\"", "ptr [null]"];
        Self::parse(&argc_argv_envp[..main.args().len().min(3)].join("\n"), module, main)
    }

    /// Reads an input for `func`. The error says what is wrong, and on which line.
    pub fn parse(text: &str, module: &Module, func: &Function) -> Result<Self, String> {
        let names = argument_labels(module, func);
        let mut reader = Reader { input: Self::default(), values: vec![None; names.len()], names };
        let lines = text.trim_start_matches('\u{feff}').lines().map(Cursor).enumerate();
        for (index, mut line) in lines.filter(|(_, line)| !line.is_done()) {
            let read = reader
                .line(&mut line)
                .and_then(|()| if line.is_done() { Ok(()) } else { line.expected("nothing more") });
            read.map_err(|problem| format!("line {}: {problem}", index + 1))?;
        }
        let given = |(name, value): (String, Option<Literal>)| {
            Ok((name.clone(), value.ok_or(format!("{name} has no value"))?))
        };
        let args = reader.names.into_iter().zip(reader.values).map(given).collect::<Result<_, String>>()?;
        Ok(Self { args, ..reader.input })
    }
}
