//! Sets the scene for a step of a lesson, and answers its question from what the pass did.

use passlens_ir::InstId;
use passlens_passes::Event;
use passlens_views::lesson::{Answer, Fate, Request, Response, Scene, Step};
use passlens_views::listing::Change;
use passlens_views::run::ForcedMove;
use passlens_views::{Item, Place, Problem, Side, View};

use crate::listing::entries;
use crate::overview::changed_callees;
use crate::{Session, Sides, why};

pub(crate) fn answer(session: &Session, Request::Scene(query): Request) -> Result<Response, Problem> {
    scene(session, &query.step).map(Response::Scene)
}

fn scene(session: &Session, step: &Step) -> Result<Scene, Problem> {
    let place = place_of(session, step)?;
    let sides = session.sides(&place)?;
    let selection =
        step.select.as_deref().map(|start| find_line(&sides, start)).transpose()?.map(|(item, _)| item);
    let forced = match (step.force, selection) {
        (false, _) => None,
        (true, Some(Item::Inst(inst))) => {
            Some(ForcedMove { function: place.function.clone(), step: place.step, inst })
        }
        (true, _) => return Err(Problem::new("`force` needs an instruction in `select`")),
    };
    let decisions = why::decisions(session, &place)?;
    let answer = |start: &String, fate: Fate| {
        let (item, text) = find_line(&sides, start)?;
        let about =
            decisions.iter().filter(|decision| decision.subject == item || decision.touched.contains(&item));
        let telling =
            about.min_by_key(|it| (it.routine, it.verdict.is_refusal() != meets(&sides, item, Fate::Stays)));
        Ok(Answer {
            item,
            text,
            is_so: meets(&sides, item, fate),
            reason: telling.map(|it| it.headline.clone()),
        })
    };
    let asked =
        step.ask.iter().flat_map(|question| question.of.iter().map(|start| answer(start, question.which)));
    let answers = asked.collect::<Result<Vec<_>, Problem>>()?;
    let mut false_claims = Vec::new();
    for (start, &fate) in &step.claims {
        if !answer(start, fate)?.is_so {
            false_claims
                .push(format!("the claim about `{start}` is not true of {}", session.step_name(place.step)));
        }
    }
    let shown = if answers.is_empty() { place.step } else { place.step.saturating_sub(1) };
    let (function, graphs) = (Some(place.function.clone()), step.graphs.clone());
    let mut view = View { function, step: Some(shown), tab: step.tab, selection, graphs, ..View::default() };
    view.run.inputs.extend(step.input.clone().map(|input| (place.function, input)));
    Ok(Scene { view, pass_step: place.step, forced, answers, false_claims })
}

fn place_of(session: &Session, step: &Step) -> Result<Place, Problem> {
    let input = &session.modules()[0];
    let first = || input.functions().next().map(|func| input.name_of(func.id()).into_owned());
    let function =
        step.function.clone().or_else(first).ok_or_else(|| Problem::new("the IR defines no function"))?;
    let steps = 0..session.modules().len();
    let Some(pass) = &step.pass else { return Ok(Place { function, step: steps.end - 1, decision: None }) };
    let (name, run) = pass.split_once('#').unwrap_or((pass, "1"));
    let earlier_runs = run.parse::<usize>().ok().and_then(|run| run.checked_sub(1));
    let found =
        earlier_runs.and_then(|earlier| steps.filter(|&index| session.step_name(index) == name).nth(earlier));
    let step = found.ok_or_else(|| Problem::new(format!("the pipeline has no `{pass}`")))?;
    Ok(Place { function, step, decision: None })
}

/// The one line that starts with `start`, before the pass or else after it.
fn find_line(sides: &Sides, start: &str) -> Result<(Item, String), Problem> {
    let (before, after) = (&sides[Side::Before], &sides[Side::After]);
    let callees = changed_callees(&before.module, &after.module, &after.func);
    for side in Side::BOTH {
        let lines =
            entries(sides, side, &sides[side].printer(false), &callees).into_iter().map(|entry| entry.line);
        let mut matches = lines.filter(|line| line.text.starts_with(start));
        match (matches.next(), matches.next()) {
            (Some(line), None) => return Ok((line.item, line.text)),
            (Some(_), Some(_)) => return Err(Problem::new(format!("several lines start with `{start}`"))),
            (None, _) => {}
        }
    }
    Err(Problem::new(format!("no line starts with `{start}`")))
}

fn meets(sides: &Sides, item: Item, fate: Fate) -> bool {
    let (before, after) = (sides[Side::Before].inst(item), sides[Side::After].inst(item));
    let Some(inst) = before.or(after) else { return false };
    let change = sides.changes.of_inst(inst);
    let depth = |side: Side, inst: InstId| sides[side].facts().loops().depth(sides[side].func.block_of(inst));
    let is_merged = |event: &Event| matches!(*event, Event::Merged { inst: merged, .. } if merged == inst);
    match fate {
        Fate::LeavesLoop => before
            .is_some_and(|inst| depth(Side::Before, inst) > after.map_or(0, |inst| depth(Side::After, inst))),
        Fate::Moves => change == Change::Moved || sides.lineage.iter().any(is_merged),
        Fate::Disappears => change == Change::Removed,
        Fate::Appears => change == Change::Added,
        Fate::Stays => matches!(change, Change::Same | Change::Changed),
    }
}
