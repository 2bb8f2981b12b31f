use passlens_analysis::dataflow::solve;
use passlens_analysis::{Analyses, Facts};

use super::*;

/// IN of each block.
fn solved(script: &str) -> Result<Vec<String>, String> {
    let (module, analyses) = (parse_module(LOOP.as_bytes()).unwrap(), Analyses::default());
    let func = module.functions().next().unwrap();
    let analysis =
        passlens_script::load(script).and_then(|it| it.analysis(Facts::new(&module, func, &analyses)));
    let solution =
        solve(func, &analysis.map_err(|fault| fault.to_string())?).map_err(|why| why.to_string())?;
    Ok(func.blocks().map(|block| solution.at_start(block).members.join(" ")).collect())
}

const DOMINATORS: &str = "direction = 'forward'
def initial(function): return set(function.blocks)
def boundary(function): return set()
def merge(one, other):
    one &= other
    return one
def transfer(block, above):
    above.add(block)
    return above
";

#[test]
fn the_parts_may_change_what_they_are_given() {
    assert_eq!(solved(DOMINATORS).unwrap(), ["", "%entry", "%entry %before", "%entry"]);
}

#[test]
fn widening_ends_a_rising_chain() {
    let counter = "direction = 'forward'
initial = lambda function: {'blocks': 0}
merge = lambda one, other: {'blocks': max(one['blocks'], other['blocks'])}
transfer = lambda block, fact: {'blocks': fact['blocks'] + 1}
";
    let widened = format!("{counter}widen = lambda old, new: {{'blocks': float('inf')}}");
    assert_eq!(solved(&widened).unwrap(), ["blocks = 0", "blocks = 1", "blocks = inf", "blocks = inf"]);
    assert!(solved(counter).is_err());
}

#[test]
fn faults_are_named() {
    let fault = |old: &str, new: &str| solved(&DOMINATORS.replace(old, new)).unwrap_err();
    assert!(fault("def merge", "def meet").ends_with("defines no `merge`"));
    assert!(fault("'forward'", "'up'").starts_with("`direction` must be"));
    assert!(fault("return above", "pass").contains("`transfer` returned None"));
    assert!(
        fault("above.add(block)", "block.terminator.erase()")
            .starts_with("line 8: ValueError: an analysis cannot")
    );
}
