use expect_test::{expect, expect_file};
use passlens_explorer::Session;
use passlens_views::View;
use passlens_views::lesson::read_toml;
use passlens_views::link::Link;
use passlens_views::overview::OverviewQuery;
use passlens_views::run::VerdictQuery;
use passlens_views::script::Outcome;
use serde_json::Value;

use super::*;

const NAMES: [&str; 4] = ["1-dead-code", "2-value-numbering", "3-liveness", "4-licm"];

fn assignment(name: &str) -> (Rubric, Value) {
    let text = file(&format!("assignments/{name}.toml"));
    (rubric(&text).unwrap(), read_toml(&text).unwrap())
}

fn wrong(name: &str) -> Submission {
    script(&file(&format!("assignments/{name}.wrong.py")))
}

#[test]
fn each_solution_earns_its_points() {
    let mut table = String::new();
    for name in NAMES {
        let (rubric, fields) = assignment(name);
        let [reference, starter] =
            [&fields["reference"]["script"], &fields["starter"]].map(|it| script(it.as_str().unwrap()));
        for (kind, submission) in [("reference", reference), ("wrong", wrong(name)), ("starter", starter)] {
            table += &format!("{name} {kind}: {}\n", summary(&rubric, &submission));
        }
    }
    expect![[r#"
        1-dead-code reference: 4/4 right, 4/4 right, 4/4 right, 4/4 right, 4/4 right
        1-dead-code wrong: 4/4 right, 0/4 wrong, 1/4 slower, 4/4 right, 0/4 wrong
        1-dead-code starter: 1/4 slower, 1/4 slower, 1/4 slower, 1/4 slower, 1/4 slower
        2-value-numbering reference: 4/4 right, 4/4 right, 4/4 right, 4/4 right, 1/1 right
        2-value-numbering wrong: 4/4 right, 1/4 slower, 0/4 wrong, 0/4 wrong, 0/1 wrong
        2-value-numbering starter: 1/4 slower, 1/4 slower, 1/4 slower, 1/4 slower, 1/1 right
        3-liveness reference: 2/2 right, 2/2 right, 2/2 right, 2/2 right, 2/2 right
        3-liveness wrong: 2/2 right, 0/2 wrong, 0/2 wrong, 0/2 wrong, 2/2 right
        3-liveness starter: 0/2 wrong, 0/2 wrong, 0/2 wrong, 0/2 wrong, 0/2 wrong
        4-licm reference: 4/4 right, 4/4 right, 4/4 right, 1/1 right, 4/4 right
        4-licm wrong: 4/4 right, 0/4 wrong, 4/4 right, 0/1 wrong, 4/4 right
        4-licm starter: 1/4 slower, 1/4 slower, 1/4 slower, 1/1 right, 1/4 slower
    "#]]
    .assert_eq(&table);
}

#[test]
fn the_link_of_a_wrong_pass_opens_on_its_counterexample() {
    let (rubric, _) = assignment("4-licm");
    let mark = rubric.mark(&rubric.exercises[1], &wrong("4-licm"));
    assert!(mark.outcome == Outcome::Wrong && mark.detail.contains("division by zero"), "{}", mark.detail);
    let (document, view): (_, View) = mark.scene.unwrap();
    let url = Link::new(document, view).url("").unwrap();
    let Link { document, view, .. } = Link::from_fragment(&url[1..]).unwrap();
    let session = Session::new(document.input.clone()).unwrap();
    let overview = session.ask(OverviewQuery { function: view.function.clone() }).unwrap();
    let verdict =
        session.ask(VerdictQuery { place: view.place(&overview, &document).unwrap(), typed: None }).unwrap();
    assert!(view.run.replay && verdict.counterexample().unwrap().difference.contains("division by zero"));
}

#[test]
fn the_sites_copies_are_up_to_date_and_hold_no_secret() {
    let card = |name: &str| {
        let (rubric, fields) = assignment(name);
        let handout = rubric.handout().to_json();
        let inputs = fields["input"].as_array().unwrap();
        for input in inputs {
            let function =
                input["ir"].as_str().unwrap().lines().find(|line| line.starts_with("define")).unwrap();
            let is_there = [function, input["name"].as_str().unwrap()].map(|text| handout.contains(text));
            assert_eq!(is_there, [input.get("hidden").is_none(); 2], "{function}");
        }
        let own = |line: &&str| !fields["starter"].as_str().unwrap().contains(line.trim()) && line.len() > 30;
        assert!(
            !fields["reference"]["script"]
                .as_str()
                .unwrap()
                .lines()
                .filter(own)
                .any(|line| handout.contains(line))
        );
        (rubric.title, rubric.summary, handout)
    };
    let cards = serde_json::to_string_pretty(&NAMES.map(card)).unwrap() + "\n";
    expect_file!["../../../../static/assignments.json"].assert_eq(&cards);
}
