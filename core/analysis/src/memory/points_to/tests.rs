use std::fmt::Write;

use fastrand::Rng;
use passlens_ir::Value;

use super::*;
use crate::dataflow::tests::with_facts;

const SLOTS: usize = 5;

/// Runs random assignments among a few pointers in a random order, and writes them as IR too.
#[test]
fn andersen_covers_every_run_and_steensgaard_covers_andersen() {
    let mut coarser = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut text = String::from("define void @f() {\n");
        (0..SLOTS).for_each(|slot| writeln!(text, "%s{slot} = alloca ptr").unwrap());
        // Each side is the address of a slot, loaded through so many times.
        let mut side = |most: u32| (rng.u32(..SLOTS as u32) as usize, rng.u32(..most));
        let statements: Vec<_> = (0..7).map(|_| [side(2), side(3)]).collect();
        for statement in &statements {
            let [target, source] = statement.map(|(slot, loads)| {
                (0..loads).fold(format!("%s{slot}"), |pointer, _| {
                    let name = format!("%v{}", text.len());
                    writeln!(text, "{name} = load ptr, ptr {pointer}").unwrap();
                    name
                })
            });
            writeln!(text, "store ptr {source}, ptr {target}").unwrap();
        }
        with_facts(&(text.clone() + "ret void\n}"), |facts| {
            let Constraints { nodes, all } = Constraints::of(facts);
            let (precise, coarse) = (andersen(nodes.len(), &all), Steensgaard::new(nodes.len(), &all));
            let node_of = |slot| {
                let object = Node::Object(Value::Inst(facts.func.all_insts().nth(slot).unwrap()));
                nodes.iter().position(|&node| node == object).unwrap()
            };
            let mut memory = [None; SLOTS];
            for _ in 0..200 {
                let statement = statements[rng.u32(..statements.len() as u32) as usize];
                let sides = statement.map(|(slot, loads)| (0..loads).try_fold(slot, |at, _| memory[at]));
                if let [Some(target), Some(source)] = sides {
                    memory[target] = Some(source);
                    assert!(precise[node_of(target)].contains(&node_of(source)), "{text}");
                }
            }
            for (node, set) in precise.iter().enumerate() {
                assert!(set.is_subset(&coarse.points_to(node)), "{text}");
                coarser += usize::from(*set != coarse.points_to(node));
            }
        });
    }
    assert!(coarser > 100);
}

#[test]
fn what_a_call_is_given_may_come_back_from_anywhere_outside() {
    let text = "declare void @keep(ptr)
        define void @f(ptr %arg) {
          %given = alloca ptr
          %own = alloca ptr
          %p = alloca ptr
          store ptr %own, ptr %p
          call void @keep(ptr %given)
          %back = load ptr, ptr %arg
          store i8 0, ptr %back
          ret void }";
    with_facts(text, |facts| {
        let Constraints { nodes, all } = Constraints::of(facts);
        let inst = |at| Value::Inst(facts.func.all_insts().nth(at).unwrap());
        let back = nodes.iter().position(|&node| node == Node::Value(inst(5))).unwrap();
        let targets: Vec<Node> = andersen(nodes.len(), &all)[back].iter().map(|&node| nodes[node]).collect();
        assert_eq!(targets, [Node::Outside, Node::Object(inst(0))]);
    });
}
