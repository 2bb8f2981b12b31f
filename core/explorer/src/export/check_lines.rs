//! Writes FileCheck lines for a printed function. Names become variables, so that renaming breaks no test.

use passlens_views::syntax::{Token, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

const NAME_PATTERN: &str = "[-a-zA-Z0-9$._]+";

/// `name` is the function's, as an operand.
pub(super) fn for_function(module_text: &str, name: &str) -> String {
    let opening = format!("{name}(");
    let mut lines =
        module_text.lines().skip_while(|line| !(line.starts_with("define") && line.contains(&opening)));
    let Some((head, parameters)) = lines.next().and_then(|header| header.split_once(&opening)) else {
        return String::new();
    };
    let mut variables = Variables::default();
    let mut checks = format!("; CHECK-LABEL: {}\n", literal(&format!("{head}{opening}")));
    checks += &format!("; CHECK-SAME: {}\n", variables.pattern(parameters));
    let mut follows_gap = false;
    for line in lines.take_while(|line| *line != "}") {
        if line.is_empty() {
            follows_gap = true;
            continue;
        }
        let directive = if std::mem::take(&mut follows_gap) { "CHECK:     " } else { "CHECK-NEXT:" };
        let pattern = match line.split_once(':').filter(|_| !line.starts_with([' ', '"'])) {
            Some((label, _)) => format!("{}:", variables.name(label)),
            None => variables.pattern(line.split("  ; preds = ").next().unwrap_or(line).trim_end()),
        };
        checks += &format!("; {directive} {pattern}\n");
    }
    checks
}

#[derive(Default)]
struct Variables {
    of_name: FxHashMap<String, String>,
    taken: FxHashSet<String>,
}

impl Variables {
    fn pattern(&mut self, line: &str) -> String {
        let is_number = |text: &str| text.parse::<u32>().is_ok();
        let is_plain = |name: &str| name.is_ascii() && !name.is_empty() && !name.contains(['"', '%']);
        let piece = |(token, text): (Token, &str)| match (token, text.split_at_checked(1)) {
            (Token::Local, Some((_, name))) if is_plain(name) => format!("%{}", self.name(name)),
            (Token::Metadata, Some((sigil, number))) if is_number(number) => format!("{sigil}{{{{[0-9]+}}}}"),
            _ => literal(text),
        };
        tokens(line).into_iter().map(piece).collect()
    }

    /// Defines a variable where a name first occurs, and uses it from then on.
    fn name(&mut self, name: &str) -> String {
        if let Some(variable) = self.of_name.get(name) {
            return format!("[[{variable}]]");
        }
        let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "TMP" } else { "" };
        let mut variable =
            prefix.to_owned() + &name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while !self.taken.insert(variable.clone()) {
            variable.push('_');
        }
        self.of_name.insert(name.into(), variable.clone());
        format!("[[{variable}:{NAME_PATTERN}]]")
    }
}

/// FileCheck gives doubled braces and brackets a meaning of their own.
fn literal(text: &str) -> String {
    let mut escaped = String::new();
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        match c {
            '{' | '[' if rest.peek() == Some(&c) => escaped += &format!("{{{{\\{c}}}}}"),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn names_become_variables_and_brackets_stay_literal() {
        let text = "define void @g() {\n}\n\ndefine i8 @f(i8 %a.b, i8 %a_b) #0 {\n  br label %1\n\n\
                    1:    ; preds = %0\n  %\"{{x\" = call i8 @g([1 x [1 x i8]] [[1 x i8] undef]), !dbg !7\n}\n";
        expect![[r#"
            ; CHECK-LABEL: define i8 @f(
            ; CHECK-SAME: i8 %[[A_B:[-a-zA-Z0-9$._]+]], i8 %[[A_B_:[-a-zA-Z0-9$._]+]]) #{{[0-9]+}} {
            ; CHECK-NEXT:   br label %[[TMP1:[-a-zA-Z0-9$._]+]]
            ; CHECK:      [[TMP1]]:
            ; CHECK-NEXT:   %"{{\{}}{x" = call i8 @g([1 x [1 x i8]] {{\[}}[1 x i8] undef]), !dbg !{{[0-9]+}}
        "#]]
        .assert_eq(&for_function(text, "@f"));
    }
}
