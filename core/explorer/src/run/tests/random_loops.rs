//! Writes functions at random: loops and branches around loads, stores, divisions and calls,
//! through pointers that may or may not alias.

use std::fmt::Write;

use fastrand::Rng;

const DECLARATIONS: &str = "\
@g = global i32 0
@table = global [8 x i32] zeroinitializer
@fixed = constant i32 7
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @anything()
declare void @keep(ptr)
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare i32 @inspect(ptr captures(none)) nounwind willreturn memory(argmem: read)
declare i32 @peek() nounwind willreturn memory(read)
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @total(i32) nounwind willreturn memory(none) speculatable
declare void @may_stop(i32) nounwind memory(none)
declare void @may_throw() willreturn nosync memory(inaccessiblemem: readwrite)
declare void @use(i32) nounwind willreturn nosync nofree memory(inaccessiblemem: readwrite)
!0 = !{}
!1 = !{!\"branch_weights\", i32 1, i32 1000}
";

const POINTER_ATTRIBUTES: &[&str] = &[
    "",
    "noalias",
    "dereferenceable(8) align 4",
    "noalias dereferenceable(8) align 4",
    "noalias writable dereferenceable(8) align 4",
];

const ENTRY: &str = "\
entry:
  %sum = alloca i32
  %local = alloca [2 x i32]
  %heap = call noalias align 4 dereferenceable(8) ptr @malloc(i64 8)
  %p.next = getelementptr inbounds i8, ptr %p, i64 4
  store i32 0, ptr %sum
  store i64 0, ptr %local, align 4
  store i64 0, ptr %heap, align 4
  %constant = load i32, ptr %fixed, !invariant.load !0
";

const POINTERS: &[&str] = &["%p", "%q", "%p.next", "@g", "%local", "%heap"];
const DEEPEST: u32 = 3;

/// What an instruction at some place can use.
#[derive(Clone)]
struct Scope {
    integers: Vec<String>,
    /// The counter and the exit of the innermost loop.
    enclosing_loop: Option<(String, String)>,
    depth: u32,
}

struct Writer {
    random: Rng,
    text: String,
    names: u32,
    /// A function uses only a few, so that its accesses meet.
    pointers: Vec<&'static str>,
}

pub fn module(seed: u64) -> String {
    let mut writer =
        Writer { random: Rng::with_seed(seed), text: DECLARATIONS.into(), names: 0, pointers: Vec::new() };
    writer.pointers = (0..3).map(|_| *writer.pick(POINTERS)).collect();
    let (p, q, own) = (
        writer.pick(POINTER_ATTRIBUTES),
        writer.pick(POINTER_ATTRIBUTES),
        writer.pick(&["", "nofree nosync"]),
    );
    let params =
        format!("ptr {p} %p, ptr {q} %q, ptr dereferenceable(4) align 4 %fixed, i32 %n, i32 %x, i1 %c");
    write!(writer.text, "define i32 @f({params}) {own} {{\n{ENTRY}").unwrap();
    let integers = ["%n", "%x", "%constant", "2"].map(String::from).to_vec();
    let mut scope = Scope { integers, enclosing_loop: None, depth: 0 };
    writer.statements(&mut scope, 0..2);
    writer.counted_loop(&scope);
    writer.statements(&mut scope, 0..3);
    writer.text + "  %result = load i32, ptr %sum\n  ret i32 %result\n}\n"
}

impl Writer {
    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.random.u32(..choices.len() as u32) as usize]
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, text: &str) {
        writeln!(self.text, "{}{text}", if text.ends_with(':') { "" } else { "  " }).unwrap();
    }

    fn value(&mut self, text: &str) -> String {
        let name = self.name("%v");
        self.line(&format!("{name} = {text}"));
        name
    }

    fn pointer(&mut self, scope: &Scope) -> String {
        let base = *self.pick(&self.pointers.clone());
        match (self.random.u8(..8), &scope.enclosing_loop) {
            (0, Some((counter, _))) => {
                let base = self.pick(&["%p", "%q", "@table"]);
                self.value(&format!("getelementptr inbounds i32, ptr {base}, i32 {counter}"))
            }
            (1, _) => self.value(&format!("select i1 %c, ptr {base}, ptr %q")),
            _ => base.into(),
        }
    }

    fn condition(&mut self, scope: &Scope) -> String {
        let counter =
            scope.enclosing_loop.as_ref().map(|(counter, _)| counter).filter(|_| self.random.bool());
        let (left, right) = (counter.unwrap_or(self.pick(&scope.integers)), self.pick(&scope.integers));
        let predicate = self.pick(&["eq", "ne", "ult", "sgt"]);
        if self.random.u8(..4) == 0 {
            "%c".into()
        } else {
            self.value(&format!("icmp {predicate} i32 {left}, {right}"))
        }
    }

    fn statements(&mut self, scope: &mut Scope, count: std::ops::Range<u8>) {
        for _ in 0..self.random.u8(count) {
            match self.random.u8(..20) {
                0..3 if scope.depth < DEEPEST => self.branch(scope),
                3 if scope.depth < DEEPEST - 1 => self.counted_loop(scope),
                4 => self.early_exit(scope),
                5..7 => self.call(scope),
                7..12 => self.store(scope),
                _ => self.compute(scope),
            }
        }
    }

    fn compute(&mut self, scope: &mut Scope) {
        let (left, right) = (self.pick(&scope.integers), self.pick(&scope.integers));
        let text = match self.random.u8(..16) {
            0 => format!(
                "load atomic i32, ptr {} {}, align 4",
                self.pointer(scope),
                self.pick(&["unordered", "acquire"])
            ),
            1 => format!("call i32 @{}(i32 {left})", self.pick(&["pure", "total"])),
            2 if self.random.bool() => "call i32 @peek()".into(),
            2 => format!("call i32 @inspect(ptr {})", self.pointer(scope)),
            3..7 => format!(
                "{} i32 {left}, {right}",
                self.pick(&["add", "add nsw", "mul nuw", "xor", "udiv", "srem"])
            ),
            _ => format!("load i32, ptr {}", self.pointer(scope)),
        };
        let (value, sum) = (self.value(&text), self.value("load i32, ptr %sum"));
        let sum = self.value(&format!("add i32 {sum}, {value}"));
        self.line(&format!("store i32 {sum}, ptr %sum"));
        scope.integers.push(value);
    }

    fn store(&mut self, scope: &Scope) {
        let (pointer, value) = (self.pointer(scope), self.pick(&scope.integers));
        let text = match self.random.u8(..12) {
            0 => format!("store i8 1, ptr {pointer}"),
            1 => format!("store volatile i32 {value}, ptr {pointer}"),
            2..7 => {
                let old = self.value(&format!("load i32, ptr {pointer}"));
                format!("store i32 {}, ptr {pointer}", self.value(&format!("add i32 {old}, {value}")))
            }
            _ => format!("store i32 {value}, ptr {pointer}"),
        };
        self.line(&text);
    }

    fn call(&mut self, scope: &Scope) {
        let (pointer, value) = (self.pointer(scope), self.pick(&scope.integers));
        let call = match self.random.u8(..10) {
            0 => "anything()".into(),
            1 => "may_throw()".into(),
            2 => format!("may_stop(i32 {value})"),
            3 => format!("keep(ptr {pointer})"),
            4 => format!("fill(ptr {pointer})"),
            5 if scope.depth > 1 => format!("free(ptr {})", self.pick(&["%heap", "%fixed"])),
            _ => format!("use(i32 {value})"),
        };
        self.line(&format!("call void @{call}"));
    }

    /// Half the time both arms start alike, which gives them something to share.
    fn branch(&mut self, scope: &Scope) {
        let (condition, [yes, no, join]) =
            (self.condition(scope), ["then", "else", "join"].map(|stem| self.name(stem)));
        let weights = self.pick(&["", ", !prof !1"]);
        self.line(&format!("br i1 {condition}, label %{yes}, label %{no}{weights}"));
        let common = self.random.bool().then(|| self.random.u64(..));
        for (label, own) in [(yes, 1..3), (no, 0..2)] {
            let mut arm = Scope { depth: scope.depth + 1, ..scope.clone() };
            self.line(&format!("{label}:"));
            if let Some(seed) = common {
                self.statements(&mut arm.clone(), 0..2);
                let random = std::mem::replace(&mut self.random, Rng::with_seed(seed));
                self.statements(&mut arm, 1..3);
                self.random = random;
            }
            self.statements(&mut arm, own);
            self.line(&format!("br label %{join}"));
        }
        self.line(&format!("{join}:"));
    }

    fn early_exit(&mut self, scope: &Scope) {
        let Some((_, exit)) = &scope.enclosing_loop else { return };
        let (condition, rest) = (self.condition(scope), self.name("rest"));
        self.line(&format!("br i1 {condition}, label %{exit}, label %{rest}"));
        self.line(&format!("{rest}:"));
    }

    /// It tests its counter at the top or at the bottom.
    fn counted_loop(&mut self, scope: &Scope) {
        let [before, header, body, latch, exit] =
            ["before", "header", "body", "latch", "exit"].map(|stem| self.name(stem));
        let (counter, bound, at_top) = (self.name("%i"), self.pick(&["%n", "%n", "3"]), self.random.bool());
        let test = |tested: &str, next: &str| {
            format!(
                "{tested}.more = icmp slt i32 {tested}, {bound}\n  br i1 {tested}.more, label %{next}, label %{exit}"
            )
        };
        self.line(&format!("br label %{before}\n{before}:\n  br label %{header}\n{header}:"));
        self.line(&format!("{counter} = phi i32 [ 0, %{before} ], [ {counter}.next, %{latch} ]"));
        self.line(&if at_top { test(&counter, &body) } else { format!("br label %{body}") });
        self.line(&format!("{body}:"));
        let mut inner = Scope {
            enclosing_loop: Some((counter.clone(), exit.clone())),
            depth: scope.depth + 1,
            ..scope.clone()
        };
        inner.integers.push(counter.clone());
        self.statements(&mut inner, 1..5);
        self.line(&format!("br label %{latch}\n{latch}:\n  {counter}.next = add nsw i32 {counter}, 1"));
        self.line(&if at_top {
            format!("br label %{header}")
        } else {
            test(&format!("{counter}.next"), &header)
        });
        self.line(&format!("{exit}:"));
    }
}
