//! Puts calls of `python/language.py` in the place of what monty gets wrong. Every line keeps its number.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_python_ast::{
    CmpOp, Expr, ExprCall, ExprCompare, ExprGenerator, Operator, Stmt, StmtAssert, StmtAugAssign,
};
use ruff_text_size::{Ranged, TextRange, TextSize};

/// The names that rewritten code and the prelude use without defining them at the top level.
pub const TEMPORARIES: [&str; 4] = ["_owner", "_place", "_give", "_host"];

pub fn rewritten(text: &str, body: &[Stmt]) -> String {
    let mut rewriter = Rewriter { text, done: TextSize::new(0), code: String::new() };
    rewriter.visit_body(body);
    rewriter.copy_until(TextSize::of(text));
    rewriter.code
}

/// The name and the generator of `any(...)`, `all(...)` or `next(...)`, which may not read all of it.
pub fn stops_early(call: &ExprCall) -> Option<(&str, &ExprGenerator)> {
    let name = call.func.as_name_expr()?.id.as_str();
    let fits = matches!((name, call.arguments.args.len()), ("any" | "all", 1) | ("next", 1 | 2));
    let is_plain =
        call.arguments.keywords.is_empty() && !call.arguments.args.iter().any(Expr::is_starred_expr);
    Some((name, call.arguments.args.first()?.as_generator_expr()?)).filter(|_| fits && is_plain)
}

/// Whether it has a `lambda` once it is rewritten.
pub fn makes_closure(expr: &Expr) -> bool {
    any_over_expr(expr, &|it: &Expr| it.is_lambda_expr() || it.as_call_expr().and_then(stops_early).is_some())
}

struct Rewriter<'a> {
    text: &'a str,
    /// How much of the text `code` stands for.
    done: TextSize,
    code: String,
}

impl Rewriter<'_> {
    fn copy_until(&mut self, end: TextSize) {
        self.code += &self.text[TextRange::new(self.done, end)];
        self.done = end;
    }

    /// Drops the text up to `end` but for its line breaks, so the code must be inside brackets here.
    fn skip_until(&mut self, end: TextSize) {
        self.code.extend(self.text[TextRange::new(self.done, end)].matches('\n'));
        self.done = end;
    }

    /// Goes on with `before(expr)`.
    fn then(&mut self, before: &str, expr: &Expr) {
        self.code.extend([before, "("]);
        self.skip_until(expr.start());
        self.visit_expr(expr);
        self.copy_until(expr.end());
        self.code.push(')');
    }

    /// What keeps a new name apart from a keyword, as in `if(a) < b`.
    fn separator(&self) -> &'static str {
        if self.code.ends_with(char::is_alphanumeric) { " " } else { "" }
    }

    fn close_at(&mut self, end: TextSize) {
        self.skip_until(end);
        self.code.push(')');
    }

    /// `a[k] |= b` becomes `_owner = a; _place = k; _owner[_place] = _update(_owner[_place], '|', b)`.
    fn update(&mut self, assign: &StmtAugAssign) {
        self.copy_until(assign.start());
        let target = match &*assign.target {
            Expr::Attribute(attribute) => {
                self.then("_owner = _writable", &attribute.value);
                self.code += "; ";
                format!("_owner.{}", attribute.attr)
            }
            Expr::Subscript(subscript) => {
                self.then("_owner = ", &subscript.value);
                self.then("; _place = ", &subscript.slice);
                self.code += "; ";
                "_owner[_place]".into()
            }
            name => self.text[name.range()].into(),
        };
        self.then(&format!("{target} = _update({target}, '{}', ", assign.op.as_str()), &assign.value);
        self.close_at(assign.end());
    }

    /// `assert test` becomes `_owner = test; assert _owner`, as monty overlooks the closures in an `assert`.
    fn assert(&mut self, assert: &StmtAssert) {
        self.copy_until(assert.start());
        self.then("_owner = ", &assert.test);
        self.code += "; assert (_owner";
        assert.msg.iter().for_each(|message| self.then("), (", message));
        self.close_at(assert.end());
    }

    /// `a <= b` becomes `_compare(a, '<=', b)`.
    fn compare(&mut self, compare: &ExprCompare) {
        self.copy_until(compare.start());
        self.then(&format!("{}_compare(", self.separator()), &compare.left);
        self.then(&format!(", '{}', ", compare.ops[0].as_str()), &compare.comparators[0]);
        self.close_at(compare.end());
    }

    /// `f(x)` becomes `(0 or f)(x)`. Monty would hand the call of a misspelt name to its host, with a copy of all
    /// that the arguments lead to, once for each path through the function's graph.
    fn look_up_first(&mut self, call: &ExprCall) {
        self.copy_until(call.func.start());
        self.then("(0 or ", &call.func);
        self.code.push(')');
        self.visit_arguments(&call.arguments);
    }

    /// `any(e for x in xs)` becomes `_until(any, lambda _give: [_give(e) for x in xs])`.
    fn until(&mut self, call: &ExprCall, name: &str, generator: &ExprGenerator) {
        self.copy_until(call.start());
        self.then(&format!("{}_until({name}, lambda _give: [_give", self.separator()), &generator.elt);
        for clause in &generator.generators {
            self.code.push(' ');
            self.skip_until(clause.start());
            self.visit_comprehension(clause);
            self.copy_until(clause.end());
        }
        self.code.push(']');
        call.arguments.args[1..].iter().for_each(|default| self.then(", ", default));
        self.close_at(call.end());
    }
}

/// Whether it may be meant to change a set, a dictionary or a list that has other names too.
fn may_be_in_place(assign: &StmtAugAssign) -> bool {
    use Operator::*;
    let is_of_slice = assign.target.as_subscript_expr().is_some_and(|it| it.slice.is_slice_expr());
    let needs_collection = matches!(assign.op, Add | Sub | BitOr | BitAnd | BitXor);
    !is_of_slice && (assign.op == Mult || needs_collection && !assign.value.is_number_literal_expr())
}

fn may_compare_sets(compare: &ExprCompare) -> bool {
    matches!(*compare.ops, [CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE])
        && !compare.left.is_number_literal_expr()
        && !compare.comparators[0].is_number_literal_expr()
}

impl<'a> SourceOrderVisitor<'a> for Rewriter<'_> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::AugAssign(assign) if may_be_in_place(assign) => self.update(assign),
            Stmt::Assert(assert) if makes_closure(&assert.test) => self.assert(assert),
            _ => source_order::walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Compare(compare) if may_compare_sets(compare) => self.compare(compare),
            Expr::Call(call) if let Some((name, generator)) = stops_early(call) => {
                self.until(call, name, generator);
            }
            Expr::Call(call) if call.func.is_name_expr() => self.look_up_first(call),
            Expr::Attribute(attribute) if attribute.ctx.is_store() => {
                self.copy_until(attribute.value.start());
                self.then(&format!("{}_writable", self.separator()), &attribute.value);
            }
            _ => source_order::walk_expr(self, expr),
        }
    }
}
