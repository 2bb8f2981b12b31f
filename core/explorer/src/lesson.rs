//! Sets the scene for a step of a lesson, and answers its question from what the pass did.

use passlens_analysis::Loops;
use passlens_ir::InstId;
use passlens_passes::Event;
use passlens_views::bookmark::Reference;
use passlens_views::lesson::{Answer, Fate, Question, Request, Response, Scene, Step as LessonStep};
use passlens_views::listing::Change;
use passlens_views::run::ForcedMove;
use passlens_views::{Item, Place, Problem, Side, Tab, View};

use crate::listing::entries;
use crate::overview::changed_callees;
use crate::{Printer, Session, Step, graphs, why};

/// Checks the board of a step in the Dataflow tab, and answers its question about a set.
type Marker = fn(&Session, &Place, &View, Option<&Question>) -> Result<Vec<Answer>, Problem>;

/// The worker of the first picture has no `marker`, and so none of the Dataflow tab.
pub(crate) fn answer(
    session: &Session,
    request: Request,
    marker: Option<Marker>,
) -> Result<Response, Problem> {
    let Request::Scene(query) = request;
    scene(session, &query.step, marker).map(Response::Scene)
}

fn scene(session: &Session, wanted: &LessonStep, marker: Option<Marker>) -> Result<Scene, Problem> {
    if let Tab::Graph(name) = &wanted.tab {
        graphs::find(name)?;
    }
    let place = place_of(session, wanted)?;
    let step = session.step(&place)?;
    let selection =
        wanted.select.as_deref().map(|start| find_line(&step, start)).transpose()?.map(|(item, _)| item);
    let forced = match (wanted.force, selection) {
        (false, _) => None,
        (true, Some(item @ Item::Inst(_))) => step.lines().name(item).map(|line| ForcedMove {
            function: place.function.clone(),
            step: Reference::Text(step.label.clone()),
            inst: Reference::Text(line),
        }),
        (true, _) => return Err(Problem::new("`force` needs an instruction in `select`")),
    };
    let decisions = why::decisions(session, &place)?;
    let answer = |start: &String, fate: Fate| {
        let (item, text) = find_line(&step, start)?;
        let about =
            decisions.iter().filter(|decision| decision.subject == item || decision.touched.contains(&item));
        let telling =
            about.min_by_key(|it| (it.routine, it.ruling.is_refusal() != meets(&step, item, Fate::Stays)));
        Ok(Answer {
            item: Some(item),
            text,
            is_so: meets(&step, item, fate),
            reason: telling.map(|it| it.headline.clone()),
        })
    };
    let asked = wanted.ask.iter().filter_map(|question| Some((question.which?, &question.of)));
    let asked = asked.flat_map(|(fate, starts)| starts.iter().map(move |start| answer(start, fate)));
    let mut answers = asked.collect::<Result<Vec<_>, Problem>>()?;
    let mut false_claims = Vec::new();
    for (start, &fate) in &wanted.claims {
        if !answer(start, fate)?.is_so {
            false_claims.push(format!("the claim about `{start}` is not true of {}", step.name));
        }
    }
    let shown = if answers.is_empty() { place.step } else { place.step.saturating_sub(1) };
    let (function, graphs) = (Some(place.function.clone()), wanted.graphs.clone());
    let mut view =
        View { function, step: Some(shown), tab: wanted.tab.clone(), selection, graphs, ..View::default() };
    (view.dataflow, view.textbook) = (wanted.dataflow.clone(), wanted.textbook);
    let mut solved = None;
    if let Some(mark) = marker.filter(|_| wanted.tab == Tab::Dataflow) {
        answers.extend(mark(session, &place, &view, wanted.ask.as_ref())?);
        if let Some(Question { at: Some(at), set: Some(set), .. }) = &wanted.ask {
            solved = Some((view.dataflow.clone(), [at.clone(), set.clone()]));
            view.dataflow.go_to_step(Some(0));
        }
    }
    view.run.inputs.extend(wanted.input.clone().map(|input| (place.function, input)));
    Ok(Scene { view, solved, pass_step: place.step, forced, answers, false_claims })
}

fn place_of(session: &Session, wanted: &LessonStep) -> Result<Place, Problem> {
    let input = session.module();
    let first = || input.functions().next().map(|func| input.name_of(func.id()).into_owned());
    let function =
        wanted.function.clone().or_else(first).ok_or_else(|| Problem::new("the IR defines no function"))?;
    let timeline = session.timeline(&function)?;
    let Some(pass) = &wanted.pass else { return Ok(Place::new(function, timeline.last_step())) };
    let step = timeline.find(pass).ok_or_else(|| Problem::new(format!("the pipeline has no `{pass}`")))?;
    Ok(Place::new(function, step))
}

/// The one line that starts with `start`, before the pass or else after it. Unnamed values may have the
/// numbers that `opt` would print there or, failing that, those that the page shows.
pub fn find_line(step: &Step, start: &str) -> Result<(Item, String), Problem> {
    let (before, after) = (&step[Side::Before], &step[Side::After]);
    let callees = changed_callees(&before.module, &after.module, &after.func);
    for (afresh, side) in [true, false].into_iter().flat_map(|afresh| Side::BOTH.map(|side| (afresh, side))) {
        let lines =
            |printer: Printer| entries(step, side, &printer, &callees).into_iter().map(|entry| entry.line);
        let shown = || step[side].printer(false);
        let spelled = lines(if afresh { shown().numbering_afresh() } else { shown() });
        let mut matches = spelled.zip(lines(shown())).filter(|(spelled, _)| spelled.text.starts_with(start));
        match (matches.next(), matches.next()) {
            (Some((_, line)), None) => return Ok((line.item, line.text)),
            (Some(_), Some(_)) => return Err(Problem::new(format!("several lines start with `{start}`"))),
            (None, _) => {}
        }
    }
    Err(Problem::new(format!("no line starts with `{start}`")))
}

fn meets(step: &Step, item: Item, fate: Fate) -> bool {
    let (before, after) = (step[Side::Before].inst(item), step[Side::After].inst(item));
    let Some(inst) = before.or(after) else { return false };
    let change = step.changes.of_inst(inst);
    let depth =
        |side: Side, inst: InstId| step[side].facts().get::<Loops>().depth(step[side].func.block_of(inst));
    let is_merged = |event: &Event| matches!(*event, Event::Merged { inst: merged, .. } if merged == inst);
    match fate {
        Fate::LeavesLoop => before
            .is_some_and(|inst| depth(Side::Before, inst) > after.map_or(0, |inst| depth(Side::After, inst))),
        Fate::Moves => change == Change::Moved || step.record.lineage.iter().any(is_merged),
        Fate::Disappears => change == Change::Removed,
        Fate::Appears => change == Change::Added,
        Fate::Stays => matches!(change, Change::Same | Change::Changed),
    }
}
