//! Monty runs a few things with another meaning than CPython. Each is rewritten here, or refused by name.

mod refusals;
mod rewrite;

use passlens_passes::script::Fault;
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::TextSize;

pub const PRELUDE: &str = concat!(
    include_str!("../python/language.py"),
    include_str!("../python/ir.py"),
    include_str!("../python/serve.py"),
);

/// What a script can define for passlens to use.
const PARTS: [&str; 8] = ["run", "direction", "initial", "boundary", "merge", "transfer", "along", "widen"];

pub struct Program {
    /// Each line of it is the script's line of that number.
    pub code: String,
    parts: Vec<&'static str>,
}

impl Program {
    pub fn read(text: &str) -> Result<Program, Fault> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let parsed = ruff_python_parser::parse_module(&text).map_err(|error| {
            fault_at(&text, error.location.start(), format!("SyntaxError: {}", error.error))
        })?;
        let body = &parsed.syntax().body;
        refusals::check(body).map_err(|(at, message)| fault_at(&text, at, message))?;
        let parts = PARTS.into_iter().filter(|part| body.iter().any(|stmt| binds(stmt, part))).collect();
        Ok(Program { code: rewrite::rewritten(&text, body), parts })
    }

    pub fn defines(&self, part: &str) -> bool {
        self.parts.contains(&part)
    }

    /// The code that hands the script's parts to the prelude.
    pub fn epilogue(&self) -> String {
        let entries: String = self.parts.iter().map(|part| format!("'{part}': {part}, ")).collect();
        format!("_serve({{{entries}}})")
    }
}

fn binds(stmt: &Stmt, name: &str) -> bool {
    let is_named = |target: &Expr| target.as_name_expr().is_some_and(|it| it.id == name);
    match stmt {
        Stmt::FunctionDef(function) => function.name.id == name,
        Stmt::Assign(assign) => assign.targets.iter().any(is_named),
        Stmt::AnnAssign(assign) => is_named(&assign.target) && assign.value.is_some(),
        _ => false,
    }
}

fn fault_at(text: &str, at: TextSize, message: String) -> Fault {
    let before = &text.as_bytes()[..at.to_usize().min(text.trim_end().len())];
    Fault { line: Some(1 + before.iter().filter(|&&byte| byte == b'\n').count() as u32), message }
}
