//! Writes a row as IR, for one choice of types and flags.

use std::fmt::Write;

use passlens_ir::BinOp::{Add, Mul, Shl, Sub};
use passlens_ir::{CastOp, Flags, Intrinsic, Op};
use passlens_passes::rows::{BOOLEAN, Head, Row};

const FLAGS: [(Flags, &str); 5] = [
    (Flags::NUW, " nuw"),
    (Flags::NSW, " nsw"),
    (Flags::EXACT, " exact"),
    (Flags::DISJOINT, " disjoint"),
    (Flags::NNEG, " nneg"),
];

#[derive(Clone)]
pub struct Instance {
    pub row: &'static Row,
    /// By class. 0 stands for `ptr`.
    widths: [u32; BOOLEAN + 1],
    /// The flags with a `?` that are there.
    kept: Flags,
}

/// Each way to give the row's types some of `widths`, with each set of its optional flags.
pub fn instances(row: &'static Row, widths: &[u32]) -> Vec<Instance> {
    let mut all = vec![Instance { row, widths: [1; BOOLEAN + 1], kept: Flags::empty() }];
    for class in (0..BOOLEAN).filter(|&class| row.terms.iter().any(|term| term.class == class)) {
        let mut members = row.terms.iter().filter(|term| term.class == class);
        let pointer =
            members.all(|term| matches!(term.head, Head::Anything | Head::Op(Op::Select))).then_some(0);
        let with = |instance: &Instance, width| {
            let mut instance = instance.clone();
            instance.widths[class] = width;
            instance
        };
        all = all
            .iter()
            .flat_map(|it| widths.iter().copied().chain(pointer).map(|width| with(it, width)))
            .collect();
    }
    for (flag, _) in
        FLAGS.into_iter().filter(|&(flag, _)| row.terms.iter().any(|it| it.optional.contains(flag)))
    {
        all.extend(
            all.clone().into_iter().map(|instance| Instance { kept: instance.kept | flag, ..instance }),
        );
    }
    all.retain(Instance::is_well_typed);
    all
}

impl Instance {
    fn width(&self, term: usize) -> u32 {
        self.widths[self.row.terms[term].class]
    }

    fn is_well_typed(&self) -> bool {
        self.row.terms.iter().enumerate().all(|(index, term)| match term.head {
            Head::Op(Op::Cast(CastOp::Trunc)) => self.width(index) < self.width(term.operands[0]),
            Head::Op(Op::Cast(_)) => self.width(index) > self.width(term.operands[0]),
            Head::Intrinsic(Intrinsic::Scmp | Intrinsic::Ucmp) => self.width(index) > 1,
            _ => true,
        })
    }

    fn ty(&self, term: usize) -> String {
        if self.width(term) == 0 { "ptr".into() } else { format!("i{}", self.width(term)) }
    }

    fn variables(&self) -> impl Iterator<Item = usize> {
        (0..self.row.terms.len()).filter(|&term| self.row.terms[term].head.is_variable())
    }

    /// `@src` and `@tgt`. Constants are arguments, and where a condition is false both are undefined.
    ///
    /// An analysis speaks of a value "unless it is poison". So a variable of a condition comes as a number
    /// and a bit that poisons it, and then the condition counts as true. An instruction of the pattern
    /// that the replacement keeps has such a bit too, since it may have more flags than the row says.
    pub fn pair(&self) -> String {
        let row = self.row;
        let tested: Vec<usize> = row.conditions.iter().flat_map(|&it| row.variables(it)).collect();
        let is_kept = |&term: &usize| {
            let mut later = row.terms.iter().take(row.replacement + 1).skip(row.pattern + 1);
            !row.terms[term].operands.is_empty()
                && (term == row.replacement || later.any(|it| it.operands.contains(&term)))
        };
        let poisoned: Vec<usize> =
            (0..row.pattern).filter(|term| tested.contains(term) || is_kept(term)).collect();
        let mut params: Vec<String> =
            poisoned.iter().map(|term| format!("i1 noundef %poison{term}")).collect();
        params.extend(self.variables().map(|term| {
            let is_plain = row.terms[term].head == Head::Constant || tested.contains(&term);
            format!("{} {}%t{term}", self.ty(term), if is_plain { "noundef " } else { "" })
        }));
        let mut guard = Body::new(self, &[]);
        for &condition in &row.conditions {
            let mut holds = guard.value(condition);
            for (index, variable) in row.variables(condition).into_iter().enumerate() {
                let next = format!("%holds{condition}.{index}");
                guard.line(format!("{next} = select i1 %poison{variable}, i1 true, i1 {holds}"));
                holds = next;
            }
            guard.line(format!("call void @llvm.assume(i1 {holds})"));
        }
        let function = |name, root| {
            let mut body = Body { text: guard.text.clone(), ..Body::new(self, &poisoned) };
            let result = body.value(root);
            self.function(name, &params, &body.text, &result)
        };
        function("src", row.pattern) + &function("tgt", row.replacement)
    }

    /// `@src` as the pass might meet it: with some constants, more flags and uses, and its conditions assumed.
    pub fn example(&self, random: &mut fastrand::Rng) -> String {
        let mut body = Body { promises_more: random.u8(..4) == 0, ..Body::new(self, &[]) };
        let mut params = Vec::new();
        for term in self.variables() {
            match self.row.terms[term].head {
                Head::Integer if random.u8(..5) == 0 => {
                    body.values[term] = Some(number(random, self.width(term)))
                }
                Head::Constant => body.values[term] = Some(number(random, self.width(term))),
                _ => params.push(format!("{} %t{term}", self.ty(term))),
            }
        }
        for term in (0..self.row.pattern).filter(|_| random.u8(..5) == 0) {
            let value = body.value(term);
            body.line(format!("call void (...) @use({} {value})", self.ty(term)));
        }
        for &condition in self.row.conditions.iter().filter(|&&it| !self.row.variables(it).is_empty()) {
            let holds = body.value(condition);
            body.line(format!("call void @llvm.assume(i1 {holds})"));
        }
        let result = body.value(self.row.pattern);
        self.function("src", &params, &body.text, &result) + "declare void @use(...)\n"
    }

    fn function(&self, name: &str, params: &[String], body: &str, result: &str) -> String {
        let ty = self.ty(self.row.pattern);
        format!("define {ty} @{name}({}) {{\n{body}  ret {ty} {result}\n}}\n", params.join(", "))
    }
}

fn number(random: &mut fastrand::Rng, width: u32) -> String {
    let bit = 1 << random.u32(..width);
    let number = [random.i64(-2..10), bit, bit - 1, random.i64(..)][random.usize(..4)];
    (number << (64 - width) >> (64 - width)).to_string()
}

struct Body<'a> {
    instance: &'a Instance,
    poisoned: &'a [usize],
    /// Whether the pattern's arithmetic has `nsw`, although the row does not ask for it.
    promises_more: bool,
    values: Vec<Option<String>>,
    text: String,
}

impl<'a> Body<'a> {
    fn new(instance: &'a Instance, poisoned: &'a [usize]) -> Self {
        Self {
            instance,
            poisoned,
            promises_more: false,
            values: vec![None; instance.row.terms.len()],
            text: String::new(),
        }
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn value(&mut self, term: usize) -> String {
        if self.values[term].is_none() {
            let mut value = self.computed(term);
            if self.poisoned.contains(&term) {
                let ty = self.instance.ty(term);
                self.line(format!("%p{term} = select i1 %poison{term}, {ty} poison, {ty} {value}"));
                value = format!("%p{term}");
            }
            self.values[term] = Some(value);
        }
        self.values[term].clone().unwrap()
    }

    fn computed(&mut self, index: usize) -> String {
        let instance = self.instance;
        let (term, ty, name) = (&instance.row.terms[index], instance.ty(index), format!("%t{index}"));
        let values: Vec<String> = term.operands.iter().map(|&operand| self.value(operand)).collect();
        let typed: Vec<String> = term
            .operands
            .iter()
            .zip(&values)
            .map(|(&it, value)| format!("{} {value}", instance.ty(it)))
            .collect();
        let mut present = term.flags | term.optional & instance.kept;
        if self.promises_more
            && index <= instance.row.pattern
            && matches!(term.head, Head::Op(Op::Binary(Add | Sub | Mul | Shl)))
        {
            present |= Flags::NSW;
        }
        let flags: String =
            FLAGS.iter().filter(|(flag, _)| present.contains(*flag)).map(|(_, word)| *word).collect();
        let operation = match term.head {
            Head::Integer | Head::Anything | Head::Constant => return name,
            Head::Literal(literal) => return literal.at_width(instance.width(index)).to_signed().to_string(),
            Head::Op(Op::ICmp(predicate)) => {
                format!("icmp {} {}, {}", <&str>::from(predicate), typed[0], values[1])
            }
            Head::Op(op @ Op::Binary(_)) => format!("{}{flags} {}, {}", op.mnemonic(), typed[0], values[1]),
            Head::Op(op @ Op::Cast(_)) => format!("{}{flags} {} to {ty}", op.mnemonic(), typed[0]),
            Head::Op(op) => format!("{} {}", op.mnemonic(), typed.join(", ")),
            Head::Intrinsic(it) => format!("call {ty} @llvm.{}.{ty}({})", <&str>::from(it), typed.join(", ")),
            // True, or else poison, which may not be assumed either.
            Head::Fits => format!("icmp eq {}, {}", typed[0], values[0]),
            Head::Disjoint => {
                self.line(format!("{name}.both = and {}, {}", typed[0], values[1]));
                format!("icmp eq {} {name}.both, 0", instance.ty(term.operands[0]))
            }
        };
        self.line(format!("{name} = {operation}"));
        name
    }
}
