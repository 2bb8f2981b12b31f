//! The analyses that come with passlens, and how their facts are spelled.

use passlens_analysis::dataflow::{
    self as solved, Bounds, Constants, Dataflow, Direction, Domain, Environment,
};
use passlens_analysis::dataflow::{Fact, GenKill, Intervals, Paths, Set, State, Unsolved};
use passlens_ir::{BlockId, Function, InstId, Op, Value};

use super::worked::equations;
use super::{Plan, Presented, Text, Worked, work};
use crate::Notation;

pub struct Analysis {
    pub name: &'static str,
    pub title: &'static str,
    pub work: fn(&Notation, Plan) -> Result<Worked, Unsolved>,
}

pub const ANALYSES: &[Analysis] = &[
    Analysis {
        name: "liveness",
        title: "Liveness of SSA values",
        work: |names, plan| {
            let about = "GEN: read before any definition in b. KILL: defined in b. \
                         A phi's operand is read at the end of its predecessor.";
            Sets::new(names, &solved::live_values(names.facts)?, about).work(plan)
        },
    },
    Analysis {
        name: "live-variables",
        title: "Live variables",
        work: |names, plan| {
            let about = "GEN: loaded before any store in b. KILL: written in b. \
                         A variable is a stack slot that is only loaded and stored, as before mem2reg.";
            Sets::new(names, &solved::live_variables(names.facts)?, about).work(plan)
        },
    },
    Analysis {
        name: "reaching-definitions",
        title: "Reaching definitions",
        work: |names, plan| {
            let about =
                "GEN: the stores of b that last to its end. KILL: the other stores to the same bytes.";
            Sets::new(names, &solved::reaching_definitions(names.facts)?, about).work(plan)
        },
    },
    Analysis {
        name: "available-expressions",
        title: "Available expressions",
        work: |names, plan| {
            let about =
                "GEN: computed in b, with no operand written after. KILL: an operand is written in b.";
            Sets::new(names, &solved::available_expressions(names.facts)?, about).work(plan)
        },
    },
    Analysis {
        name: "very-busy-expressions",
        title: "Very busy expressions",
        work: |names, plan| {
            let about =
                "GEN: computed in b, with no operand written before. KILL: an operand is written in b.";
            Sets::new(names, &solved::very_busy_expressions(names.facts)?, about).work(plan)
        },
    },
    Analysis {
        name: "constants",
        title: "Constant propagation",
        work: |names, plan| {
            let spell = |names: &Notation, constant| format!("= {}", names.value(constant));
            let about = &["A name stays constant only if it is the same constant on every edge."];
            Values::<Constants>::work(names, spell, about, plan)
        },
    },
    Analysis {
        name: "intervals",
        title: "Intervals, with widening",
        work: |names, plan| {
            let about = &[
                "The merge is the least interval around both. An edge adds what its branch has tested.",
                "At a loop's header, an end that has moved is widened to ∞, the end of the signed type.",
            ];
            Values::<Intervals>::work(names, |_, bounds| spell_interval(bounds), about, plan)
        },
    },
    Analysis {
        name: "dominators",
        title: "Dominators",
        work: |names, plan| {
            let about = "GEN is b itself, so OUT is the blocks that dominate b.";
            Sets::new(names, &solved::dominators(names.facts)?, about).work(plan)
        },
    },
];

fn spell_interval(bounds: Bounds) -> String {
    let [low, high] = bounds.ends().map(|end| end.map(|number| number.to_string()));
    format!("∈ [{}, {}]", low.as_deref().unwrap_or("-∞"), high.as_deref().unwrap_or("∞"))
}

pub(super) struct Sets<'a> {
    func: &'a Function,
    sets: &'a GenKill,
    texts: Vec<Text>,
    about: &'static str,
    /// For GEN, KILL, IN and OUT.
    pub columns: [&'static str; 4],
}

impl<'a> Sets<'a> {
    pub fn new(names: &'a Notation, sets: &'a GenKill, about: &'static str) -> Self {
        let func = names.facts.func();
        let mut times_seen = rustc_hash::FxHashMap::<String, usize>::default();
        let spell = |(number, fact): (usize, &Fact)| {
            let text = match fact {
                Fact::Value(value) => names.value(*value),
                Fact::Block(block) => names.block(*block),
                Fact::Store(store) => format!("d{}:{}", number + 1, names.value(func.operands(*store)[1])),
                Fact::Expression { first, operands } => {
                    names.expression(*first, &operands.iter().map(|&it| names.value(it)).collect::<Vec<_>>())
                }
            };
            // Two expressions may differ only in their types.
            let times = times_seen.entry(text.clone()).or_default();
            *times += 1;
            Text::from(if *times == 1 { text } else { format!("{text} #{times}") })
        };
        let texts = sets.facts.iter().enumerate().map(spell).collect();
        Sets { func, sets, texts, about, columns: ["GEN", "KILL", "IN", "OUT"] }
    }

    pub fn work(&self, plan: Plan) -> Result<Worked, Unsolved> {
        work(self.func, self, plan)
    }
}

impl Presented for Sets<'_> {
    type Analysis = GenKill;

    fn analysis(&self) -> &GenKill {
        self.sets
    }

    fn facts(&self, set: &Set) -> Vec<Text> {
        set.ones().map(|fact| self.texts[fact].clone()).collect()
    }

    fn equations(&self) -> Vec<String> {
        let ([generated, killed, start, end], direction) = (self.columns, self.sets.direction());
        let boundary = match direction {
            Direction::Forward => format!("{start} of the entry"),
            Direction::Backward => format!("{end} of an exit"),
        };
        let (merge, initial) = match self.sets.paths {
            Paths::Some => ("⋃", "Every set starts empty.".into()),
            Paths::All => ("⋂", format!("{boundary} is empty, and every other set starts full.")),
        };
        let transfer = format!("{generated}(b) ∪ ({{}} − {killed}(b))");
        [equations(direction, [start, end], merge, &transfer), vec![initial, self.about.into()]].concat()
    }

    fn columns(&self) -> &[&'static str] {
        &self.columns
    }

    fn local_sets(&self, block: BlockId) -> Vec<Vec<Text>> {
        vec![self.facts(self.sets.generated(block)), self.facts(self.sets.killed(block))]
    }

    fn makers(&self, block: BlockId, _: &Set) -> Vec<(Text, InstId)> {
        let made = |fact: usize| Some((self.texts[fact].clone(), self.sets.maker(block, fact)?));
        self.sets.generated(block).ones().filter_map(made).collect()
    }

    fn labels(&self) -> Vec<(InstId, String)> {
        let label = |(number, fact): (usize, &Fact)| match *fact {
            Fact::Store(store) => Some((store, format!("d{}", number + 1))),
            _ => None,
        };
        self.sets.facts.iter().enumerate().filter_map(label).collect()
    }

    fn paths(&self) -> Option<Paths> {
        Some(self.sets.paths)
    }
}

struct Values<'n, 'a, D: Domain> {
    names: &'n Notation<'a>,
    environment: Environment<'a, D>,
    spell: fn(&Notation, D::Known) -> String,
    about: &'static [&'static str],
}

impl<D: Domain> Values<'_, '_, D> {
    fn work(
        names: &Notation,
        spell: fn(&Notation, D::Known) -> String,
        about: &'static [&'static str],
        plan: Plan,
    ) -> Result<Worked, Unsolved> {
        work(
            names.facts.func(),
            &Values::<D> { names, environment: Environment::new(names.facts)?, spell, about },
            plan,
        )
    }

    fn text(&self, name: Value, known: D::Known) -> Text {
        format!("{} {}", self.names.value(name), (self.spell)(self.names, known)).into()
    }

    /// Whether it only carries a value from a variable, or to one, within its block.
    fn is_temporary(&self, name: Value) -> bool {
        let (func, variables) = (self.names.facts.func(), &self.environment.variables);
        let Some(inst) = name.as_inst().filter(|&inst| !matches!(func[inst].op, Op::Alloca { .. })) else {
            return false;
        };
        let is_stored = func.only_use(inst).is_some_and(|site| variables.written_by(site.user).is_some());
        (is_stored || variables.read_by(inst).is_some())
            && func.users(inst).all(|user| func.block_of(user) == func.block_of(inst))
    }
}

impl<'a, D: Domain> Presented for Values<'_, 'a, D> {
    type Analysis = Environment<'a, D>;

    fn analysis(&self) -> &Environment<'a, D> {
        &self.environment
    }

    fn facts(&self, state: &State<D::Known>) -> Vec<Text> {
        let Some(state) = state else { return vec!["not reached".into()] };
        state
            .iter()
            .filter(|(name, _)| !self.is_temporary(**name))
            .map(|(&name, &it)| self.text(name, it))
            .collect()
    }

    fn equations(&self) -> Vec<String> {
        let mut lines =
            equations(Direction::Forward, ["IN", "OUT"], "merge of", "{} after the instructions of b");
        let common = "A phi takes its value on the edge. Nothing is known of a name that is not listed, \
                      and an SSA value is dropped once it is dead.";
        lines.extend(self.about.iter().chain([&common]).map(|&line| line.into()));
        lines
    }

    fn makers(&self, block: BlockId, output: &State<D::Known>) -> Vec<(Text, InstId)> {
        let func = self.names.facts.func();
        let made = |inst: InstId| {
            let name = self.environment.variables.written_by(inst).unwrap_or(inst.into());
            Some((self.text(name, *output.as_ref()?.get(&name)?), inst))
        };
        func.insts_backward(block).filter_map(made).collect()
    }
}
