//! Sentences that refer to IR by id, so that the page can make each reference a link.

use std::borrow::Cow;

use passlens_ir::{ArgId, BlockId, ConstId, GlobalId, InstId, TypeId, Value};

/// `prose!("{} may write {}", store, pointer)`. An argument is an id, a number, a string or more
/// prose. Text between backticks in the template is code.
#[macro_export]
macro_rules! prose {
    ($template:expr $(, $argument:expr)* $(,)?) => {
        $crate::Prose::format($template, vec![$($crate::Prose::from($argument)),*])
    };
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prose(pub Vec<Span>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Span {
    Text(Cow<'static, str>),
    Code(Cow<'static, str>),
    /// A value as an operand: `%x`, `@g`, `7`.
    Value(Value),
    /// An instruction as something that acts: "the load %x", "the store to %p", "the call to @f".
    Inst(InstId),
    Block(BlockId),
    Global(GlobalId),
    Type(TypeId),
}

impl Prose {
    pub fn format(template: &'static str, arguments: Vec<Prose>) -> Self {
        debug_assert_eq!(template.matches("{}").count(), arguments.len(), "{template}");
        let mut spans = Vec::with_capacity(if template.is_empty() { 0 } else { 1 + 2 * arguments.len() });
        let (mut arguments, mut rest, mut in_code) = (arguments.into_iter(), template, false);
        while !rest.is_empty() {
            let is_mark = |&at: &usize| matches!(rest.as_bytes()[at..], [b'`', ..] | [b'{', b'}', ..]);
            let (text, marked) = rest.split_at((0..rest.len()).find(is_mark).unwrap_or(rest.len()));
            let styled = |text| if in_code { Span::Code(text) } else { Span::Text(text) };
            if !text.is_empty() {
                spans.push(styled(text.into()));
            }
            if let Some(after) = marked.strip_prefix("{}") {
                let argument = arguments.next().unwrap_or_default().0.into_iter();
                spans.extend(
                    argument.map(|span| if let Span::Text(text) = span { styled(text) } else { span }),
                );
                rest = after;
            } else {
                (in_code, rest) = (!in_code, marked.get(1..).unwrap_or_default());
            }
        }
        Self(spans)
    }

    /// "a", "a and b", "a, b and c"; a long list ends in "and 7 more".
    pub fn list(items: impl IntoIterator<Item = impl Into<Prose>>) -> Self {
        const LONGEST: usize = 6;
        let mut items: Vec<Prose> = items.into_iter().map(Into::into).collect();
        if items.len() > LONGEST {
            let hidden = items.split_off(LONGEST - 1).len();
            items.push(prose!("{} more", hidden));
        }
        let count = items.len();
        let mut spans = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                spans.push(Span::Text(if index + 1 == count { " and " } else { ", " }.into()));
            }
            spans.extend(item.0);
        }
        Self(spans)
    }
}

impl From<&'static str> for Prose {
    fn from(template: &'static str) -> Self {
        Self::format(template, Vec::new())
    }
}

impl<T: Into<Span>> From<T> for Prose {
    fn from(span: T) -> Self {
        Self(vec![span.into()])
    }
}

macro_rules! spans_from {
    ($($source:ty => $make:expr),* $(,)?) => {
        $(impl From<$source> for Span {
            fn from(source: $source) -> Self {
                $make(source)
            }
        })*
    };
}

fn number(number: impl ToString) -> Span {
    Span::Text(number.to_string().into())
}

spans_from! {
    String => |text: String| Span::Text(text.into()),
    Value => Span::Value,
    ArgId => |arg| Span::Value(Value::Arg(arg)),
    ConstId => |constant| Span::Value(Value::Const(constant)),
    InstId => Span::Inst,
    BlockId => Span::Block,
    GlobalId => Span::Global,
    TypeId => Span::Type,
    u32 => number,
    u64 => number,
    i64 => number,
    usize => number,
}
