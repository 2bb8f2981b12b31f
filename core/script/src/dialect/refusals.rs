//! What monty would accept, and then ignore or run otherwise than CPython.

use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_python_ast::{Expr, ExprCall, ExprGenerator, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::PRELUDE;
use super::rewrite::{TEMPORARIES, makes_closure, stops_early};

const MODULES: [&str; 7] =
    ["__future__", "collections", "dataclasses", "functools", "itertools", "math", "typing"];
const SPECIAL_METHODS: [&str; 11] =
    ["init", "eq", "hash", "repr", "str", "iter", "next", "contains", "index", "enter", "exit"];
/// Monty makes a list of a generator expression at once, which is the same to whatever reads it all first.
const READERS: [&str; 9] = ["list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "min", "max"];
const READING_METHODS: [&str; 5] = ["join", "union", "intersection", "difference", "issubset"];
/// The prelude shares the script's globals, and needs these built-ins to stay what they are.
const NEEDED: &str =
    "all any bool dict frozenset hasattr int isinstance iter len list next range set sorted str tuple type";
const MAX_DEPTH: usize = 100;

pub fn check(body: &[Stmt]) -> Result<(), (TextSize, String)> {
    let mut search = Search::default();
    search.visit_body(body);
    search.found.map_or(Ok(()), Err)
}

#[derive(Default)]
struct Search {
    found: Option<(TextSize, String)>,
    depth: usize,
    /// The generator expressions that stand where they can be run rightly.
    allowed: Vec<TextRange>,
    generators_around: usize,
    /// Functions and classes.
    scopes_around: usize,
}

impl Search {
    fn refuse(&mut self, node: &dyn Ranged, message: String) {
        self.found.get_or_insert((node.start(), message));
    }

    fn lacks(&mut self, node: &dyn Ranged, feature: &str) {
        self.refuse(node, format!("this Python lacks {feature}"));
    }

    fn check_name(&mut self, node: &dyn Ranged, name: &str) {
        let defines = |line: &str| {
            let line = line.strip_prefix("def ").or(line.strip_prefix("class ")).unwrap_or(line);
            line.strip_prefix(name).is_some_and(|rest| rest.starts_with([' ', '(', ':']))
        };
        if name.starts_with('_') && (TEMPORARIES.contains(&name) || PRELUDE.lines().any(defines)) {
            self.refuse(node, format!("the name `{name}` is passlens's own; choose another"));
        }
    }

    fn check_global(&mut self, node: &dyn Ranged, name: &str) {
        if NEEDED.split(' ').any(|needed| needed == name) {
            self.refuse(
                node,
                format!("a global cannot be named `{name}`, as the built-in is needed; choose another"),
            );
        }
    }

    fn check_definition(&mut self, node: &dyn Ranged, name: &str) {
        self.check_name(node, name);
        if self.scopes_around == 0 {
            self.check_global(node, name);
        }
    }

    fn check_module(&mut self, node: &dyn Ranged, name: &str) {
        if !MODULES.contains(&name) {
            let modules = MODULES[1..].join("`, `");
            self.refuse(node, format!("a script cannot import `{name}`, only `{modules}`"));
        }
    }

    fn check_methods(&mut self, body: &[Stmt]) {
        for member in body {
            let name = match member {
                Stmt::FunctionDef(method) => Some(method.name.as_str()),
                Stmt::Assign(assign) => assign.targets[0].as_name_expr().map(|it| it.id.as_str()),
                _ => None,
            };
            if let Some(special) = name.and_then(|name| name.strip_prefix("__")?.strip_suffix("__"))
                && !SPECIAL_METHODS.contains(&special)
            {
                self.lacks(member, &format!("the special method `__{special}__`"));
            }
        }
    }

    fn allow_generator_in(&mut self, call: &ExprCall) {
        let reads_all = match &*call.func {
            Expr::Name(name) => READERS.contains(&name.id.as_str()),
            Expr::Attribute(method) => READING_METHODS.contains(&method.attr.as_str()),
            _ => false,
        };
        if reads_all || stops_early(call).is_some() {
            self.allowed
                .extend(call.arguments.args.first().and_then(Expr::as_generator_expr).map(Ranged::range));
        }
    }

    fn check_generator(&mut self, generator: &ExprGenerator) {
        if !self.allowed.contains(&generator.range) {
            let feature = "generator expressions, except directly inside `any`, `all`, `next`, `sum`, `set` \
                and the like; write a list, in `[ ]`";
            self.lacks(generator, feature);
        }
    }

    /// Monty overlooks what a closure captures in a few places.
    fn check_no_closure<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Option<Box<Expr>>>, place: &str) {
        if self.found.is_none()
            && let Some(expr) = exprs.into_iter().flatten().find(|expr| makes_closure(expr))
        {
            self.lacks(
                &**expr,
                &format!("`lambda` and generator expressions in {place}; name the value first"),
            );
        }
    }

    /// Walks into a node, unless that could overflow the stack.
    fn descend(&mut self, node: &dyn Ranged, walk: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            return self.refuse(node, format!("a script may be nested at most {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }
}

impl<'a> SourceOrderVisitor<'a> for Search {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::FunctionDef(function) if function.is_async => self.lacks(stmt, "`async`"),
            Stmt::FunctionDef(function) => self.check_definition(&function.name, &function.name),
            Stmt::ClassDef(class) => {
                self.check_definition(&class.name, &class.name);
                self.check_methods(&class.body);
            }
            Stmt::Import(import) => import.names.iter().for_each(|it| self.check_module(stmt, &it.name)),
            Stmt::ImportFrom(import) => self.check_module(stmt, import.module.as_deref().unwrap_or(".")),
            Stmt::Global(global) => global.names.iter().for_each(|name| self.check_global(stmt, name)),
            _ => {}
        }
        let is_scope = usize::from(stmt.is_function_def_stmt() || stmt.is_class_def_stmt());
        self.scopes_around += is_scope;
        self.descend(stmt, |search| source_order::walk_stmt(search, stmt));
        self.scopes_around -= is_scope;
        match stmt {
            Stmt::Raise(raise) => self.check_no_closure([&raise.exc, &raise.cause], "`raise`"),
            Stmt::Assert(assert) => self.check_no_closure([&assert.msg], "the message of `assert`"),
            _ => {}
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if name.ctx.is_store() => self.check_definition(expr, &name.id),
            Expr::Name(name) => self.check_name(expr, &name.id),
            Expr::Await(_) => self.lacks(expr, "`await`"),
            Expr::Named(_) if self.generators_around > 0 => {
                self.lacks(expr, "`:=` in a generator expression")
            }
            Expr::Call(call) => self.allow_generator_in(call),
            Expr::Starred(starred) => {
                self.allowed.extend(starred.value.as_generator_expr().map(Ranged::range))
            }
            Expr::Generator(generator) => self.check_generator(generator),
            _ => {}
        }
        let is_generator = usize::from(expr.is_generator_expr());
        self.generators_around += is_generator;
        self.descend(expr, |search| source_order::walk_expr(search, expr));
        self.generators_around -= is_generator;
        if let Expr::Slice(slice) = expr {
            self.check_no_closure([&slice.lower, &slice.upper, &slice.step], "a slice");
        }
    }
}
