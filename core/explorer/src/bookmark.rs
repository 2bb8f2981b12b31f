//! Turns what a view points at into text for a link, and back.

use passlens_views::bookmark::{
    Bookmark, BookmarkQuery, Reference, Request, Response, RestoreQuery, Restored,
};
use passlens_views::compare::Rival;
use passlens_views::graphs::Member;
use passlens_views::overview::OverviewQuery;
use passlens_views::run::ForcedMove;
use passlens_views::{After, Document, Edit, Item, Place, Problem, Side, View};

use crate::timeline::told_apart;
use crate::{Session, Step, overview, why};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Make(query) => Response::Make(bookmark(session, query)?),
        Request::Restore(query) => {
            Response::Restore(Restorer { session, lost: Vec::new(), unchecked: Vec::new() }.restore(query)?)
        }
    })
}

/// A decision is named by its subject.
fn decision_names(step: &Step) -> Vec<String> {
    let name = |subject| step.lines().name(why::subject(subject)).unwrap_or_else(|| "; passing".into());
    told_apart(step.record.decisions.iter().map(|decision| name(decision.subject)).collect())
}

fn bookmark(session: &Session, BookmarkQuery { place, view }: BookmarkQuery) -> Result<Bookmark, Problem> {
    let own = session.step(&Place::new(&place.function, place.step))?;
    // The user's version, or the second pipeline, may be half typed.
    let step = session.step(&place.clone().whole_step()).ok();
    let name = |item: Option<Item>| step.as_ref()?.lines().name(item?);
    let member = |member: &Member| [Some(member.inst), member.pointer].into_iter().map_while(name).collect();
    let label = |rival: Rival| {
        let timeline = session.rival(&place.function, &rival.passes).ok()?.timeline(&place.function).ok()?;
        Some(timeline.steps[rival.step?.min(timeline.last_step())].label.clone())
    };
    Ok(Bookmark {
        step: Some(own.label.clone()),
        compare: view.compare.and_then(label),
        decision: place.decision.and_then(|index| decision_names(step.as_ref()?).into_iter().nth(index)),
        selection: name(view.selection),
        spotlight: name(view.spotlight),
        within: name(view.graphs.within),
        folded: view.graphs.folded.iter().filter_map(|&header| name(Some(header))).collect(),
        members: view.graphs.members.iter().map(member).filter(|names: &Vec<_>| !names.is_empty()).collect(),
    })
}

struct Restorer<'a> {
    session: &'a Session,
    lost: Vec<String>,
    unchecked: Vec<String>,
}

impl Restorer<'_> {
    fn restore(
        mut self,
        RestoreQuery { mut view, bookmark, edits }: RestoreQuery,
    ) -> Result<Restored, Problem> {
        let session = self.session;
        let forced = session.input().forced.iter().filter_map(|forced| self.forced(forced)).collect();
        let edits: Vec<Edit> = edits
            .into_iter()
            .map(|edit| Edit { step: self.step_as_text(&edit.function, &edit.step), ..edit })
            .collect();
        if let Some(name) = view.function.take_if(|name| !session.defines(name)) {
            self.lost.push(format!("the function `@{name}`"));
            view.forget_items();
        } else {
            self.point(&mut view, &bookmark, &edits)?;
        }
        Ok(Restored { view, forced, edits, lost: self.lost, unchecked: self.unchecked })
    }

    fn found<T>(&mut self, kind: &str, name: &str, found: Option<T>) -> Option<T> {
        if found.is_none() {
            self.lost.push(format!("the {kind} `{name}`"));
        }
        found
    }

    fn step_as_text(&self, function: &str, step: &Reference) -> Reference {
        let &Reference::Number(index) = step else { return step.clone() };
        let label = self
            .session
            .timeline(function)
            .ok()
            .and_then(|it| Some(it.steps.get(index as usize)?.label.clone()));
        label.map_or(step.clone(), Reference::Text)
    }

    fn forced(&mut self, wanted: &ForcedMove) -> Option<ForcedMove> {
        let timeline = self.session.timeline(&wanted.function).ok();
        let found = timeline.iter().flat_map(|timeline| &timeline.steps).find_map(|step| {
            let item = Item::Inst(step.record.forced.iter().find(|(forced, _)| forced == wanted)?.1.as_u32());
            Some((item, step.lines().name(item)?))
        });
        let (item, line) = self.found("forced move of", &wanted.inst.to_string(), found)?;
        let inst = match &wanted.inst {
            Reference::Number(_) => {
                self.note_if_unchecked(&wanted.function, item, &line);
                Reference::Text(line)
            }
            text => text.clone(),
        };
        Some(ForcedMove {
            function: wanted.function.clone(),
            step: self.step_as_text(&wanted.function, &wanted.step),
            inst,
        })
    }

    /// The ids of the input's own lines depend on nothing but its text.
    fn note_if_unchecked(&mut self, function: &str, item: Item, line: &String) {
        let input = self.session.timeline(function).ok().map(|it| it.steps[0][Side::After].func.clone());
        let is_made = input.is_some_and(|func| match item {
            Item::Inst(id) => id as usize >= func.inst_capacity(),
            Item::Block(id) => id as usize >= func.block_capacity(),
            _ => false,
        });
        if is_made && !self.unchecked.contains(line) {
            self.unchecked.push(line.clone());
        }
    }

    fn point(&mut self, view: &mut View, at: &Bookmark, edits: &[Edit]) -> Result<(), Problem> {
        let session = self.session;
        let overview = overview::overview(session, OverviewQuery { function: view.function.clone() })?;
        let Some(function) = &overview.function else { return Ok(()) };
        if let (Some(label), Some(rival)) = (&at.compare, &mut view.compare) {
            let timeline = session.rival(function, &rival.passes).and_then(|rival| rival.timeline(function));
            rival.step = self.found("step", label, timeline.ok().and_then(|timeline| timeline.find(label)));
        }
        if let Some(label) = &at.step {
            view.step = self.found("step", label, session.timeline(function)?.find(label));
        }
        let Some(place) = view.place(&overview, &Document { edits: edits.to_vec(), ..Document::default() })
        else {
            return Ok(());
        };
        let own = Place { decision: None, after: After::Pass, ..place.clone() };
        let step = session.step(&place.clone().whole_step()).or_else(|_| session.step(&own))?;
        if let Some((item, line)) = view.selection.and_then(|item| Some((item, step.lines().name(item)?))) {
            self.note_if_unchecked(&place.function, item, &line);
        }
        if let Some(name) = &at.decision {
            view.decision =
                self.found("decision about", name, decision_names(&step).iter().position(|it| it == name));
        }
        let mut find = |name: &String| self.found("line", name, step.lines().find(name));
        let graphs = &mut view.graphs;
        for (item, name) in [
            (&mut view.selection, &at.selection),
            (&mut view.spotlight, &at.spotlight),
            (&mut graphs.within, &at.within),
        ] {
            *item = name.as_ref().map_or(*item, &mut find);
        }
        graphs.folded.extend(at.folded.iter().filter_map(&mut find));
        let member = |names: &Vec<String>| {
            Some(Member { inst: find(names.first()?)?, pointer: names.get(1).and_then(&mut find) })
        };
        graphs.members.extend(at.members.iter().filter_map(member));
        Ok(())
    }
}
