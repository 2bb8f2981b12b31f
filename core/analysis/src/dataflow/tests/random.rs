//! Small functions on any CFG, with both variables and SSA values.

use std::fmt::Write;

use fastrand::Rng;

const VARIABLES: [&str; 3] = ["%x", "%y", "%z"];

pub fn function(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let count = rng.u32(2..7) as usize;
    let mut target = |_| rng.u32(1..count as u32) as usize;
    let mut successors: Vec<Vec<usize>> = (0..count).map(|_| (0..2).map(&mut target).collect()).collect();
    for (block, targets) in successors.iter_mut().enumerate() {
        targets.truncate(if block == count - 1 { rng.u32(0..2) } else { rng.u32(1..4) } as usize);
    }
    // Each block defines `%lastN` and, if it has predecessors, `%phiN` and `%psiN`.
    let edges_to =
        |block| (0..count).flat_map(|from| vec![from; count_of(&successors[from], block)]).collect();
    let predecessors: Vec<Vec<usize>> = (0..count).map(edges_to).collect();
    let available_in = |block: usize| -> Vec<String> {
        let above = (0..count).filter(|&above| above != block && dominates(&successors, above, block));
        let results = above.flat_map(|above| {
            [format!("%last{above}"), if above == 0 { "3".into() } else { format!("%phi{above}") }]
        });
        ["%a", "%b", "1", "2", "100"].map(String::from).into_iter().chain(results).collect()
    };
    let mut text = String::from("define void @f(i8 %a, i8 %b) {\n");
    for block in 0..count {
        writeln!(text, "b{block}:").unwrap();
        let mut pool = available_in(block);
        if block == 0 {
            VARIABLES.iter().for_each(|name| writeln!(text, "{name} = alloca i8").unwrap());
        } else if !predecessors[block].is_empty() {
            for phi in ["phi", "psi"] {
                let choice = rng.u32(..) as usize;
                let pair = |&from: &usize| {
                    let mut values = [available_in(from), vec![format!("%last{from}"); 3]].concat();
                    if dominates(&successors, block, from) {
                        values.extend(["phi", "psi", "phi", "psi"].map(|phi| format!("%{phi}{block}")));
                    }
                    format!("[ {}, %b{from} ]", values[(choice >> from) % values.len()])
                };
                let pairs: Vec<_> = predecessors[block].iter().map(pair).collect();
                writeln!(text, "%{phi}{block} = phi i8 {}", pairs.join(", ")).unwrap();
                pool.push(format!("%{phi}{block}"));
            }
        }
        let mut body = Body { text: &mut text, rng: &mut rng, pool };
        body.statements(block);
        body.terminator(&successors[block]);
    }
    text + "}\n"
}

fn count_of(targets: &[usize], block: usize) -> usize {
    targets.iter().filter(|&&target| target == block).count()
}

/// An unreachable block has no dominators here, so that it uses only its own values.
fn dominates(successors: &[Vec<usize>], above: usize, below: usize) -> bool {
    let reaches_avoiding = |avoided: Option<usize>| {
        let (mut seen, mut work) = (Vec::new(), vec![0]);
        while let Some(block) = work.pop() {
            if Some(block) != avoided && !seen.contains(&block) {
                seen.push(block);
                work.extend(&successors[block]);
            }
        }
        seen.contains(&below)
    };
    reaches_avoiding(None) && !reaches_avoiding(Some(above))
}

struct Body<'a> {
    text: &'a mut String,
    rng: &'a mut Rng,
    pool: Vec<String>,
}

impl Body<'_> {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize].clone()
    }

    fn define(&mut self, operation: &str) -> String {
        let name = format!("%v{}", self.text.len());
        writeln!(self.text, "{name} = {operation}").unwrap();
        name
    }

    fn operand(&mut self) -> String {
        if self.rng.bool() {
            return self.pick(&self.pool.clone());
        }
        let variable = self.pick(&VARIABLES);
        let load = self.define(&format!("load i8, ptr {variable}"));
        self.pool.push(load.clone());
        load
    }

    fn computation(&mut self) -> String {
        let op = self.pick(&["add", "add", "sub", "mul", "and"]);
        format!("{op} i8 {}, {}", self.operand(), self.operand())
    }

    fn statements(&mut self, block: usize) {
        for _ in 0..self.rng.u32(0..4) {
            let computation = self.computation();
            let value =
                if self.rng.bool() { self.define(&computation) } else { self.pick(&self.pool.clone()) };
            let variable = self.pick(&VARIABLES);
            writeln!(self.text, "store i8 {value}, ptr {variable}").unwrap();
        }
        let computation = self.computation();
        writeln!(self.text, "%last{block} = {computation}").unwrap();
    }

    fn terminator(&mut self, targets: &[usize]) {
        let line = match targets {
            [] => "ret void".into(),
            [only] => format!("br label %b{only}"),
            _ => {
                let predicate = self.pick(&["slt", "sge", "ult", "eq", "ne"]);
                let compare = format!("icmp {predicate} i8 {}, {}", self.operand(), self.operand());
                format!("br i1 {}, label %b{}, label %b{}", self.define(&compare), targets[0], targets[1])
            }
        };
        writeln!(self.text, "{line}").unwrap();
    }
}
