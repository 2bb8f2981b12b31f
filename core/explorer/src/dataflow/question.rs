//! Marks a lesson's question about a set, from the table of the topic on show.

use passlens_views::dataflow::{Board, BoardQuery};
use passlens_views::graphs::Extent;
use passlens_views::lesson::{Answer, Question};
use passlens_views::{Place, Problem, View};

use super::board;
use crate::Session;

const MOST_CHOICES: usize = 40;

/// `view` is the one that shows the answer. Without a question, this only checks that the board can be shown.
pub(crate) fn mark(
    session: &Session,
    place: &Place,
    view: &View,
    question: Option<&Question>,
) -> Result<Vec<Answer>, Problem> {
    let solve = |pick: Option<[&str; 3]>| -> Result<Board, Problem> {
        let (place, mut settings) = (place.clone(), view.dataflow.clone());
        settings.pick(pick);
        let query = BoardQuery {
            place,
            settings,
            selection: view.selection,
            textbook: view.textbook,
            extent: Extent::Whole,
        };
        let board = board(session, &query)?;
        board.refusal.clone().map_or(Ok(board), |refusal| Err(Problem::new(refusal)))
    };
    let Board { table, captions, .. } = solve(None)?;
    let members = |at: &str, set: &str| {
        let missing = |what: &str, name: &str, all: Vec<&str>| {
            Problem::new(format!("the table has no {what} `{name}`; it has {}", all.join(", ")))
        };
        let columns: Vec<&str> = table.columns[1..].iter().map(String::as_str).collect();
        let column = columns.iter().position(|&it| it == set).ok_or_else(|| missing("set", set, columns))?;
        let titles = || table.rows.iter().map(|row| row.title.as_str()).collect();
        let row =
            table.rows.iter().find(|row| row.title == at).ok_or_else(|| missing("row", at, titles()))?;
        Ok::<Vec<&String>, Problem>(
            row.cells[column].iter().filter(|it| it.1.is_member()).map(|it| &it.0).collect(),
        )
    };
    if let Some([at, set, fact]) = view.dataflow.picked()
        && !members(at, set)?.iter().any(|&member| member == fact)
    {
        return Err(Problem::new(format!("`{fact}` is not in {set} of `{at}`")));
    }
    let Some(Question { set: Some(set), at: Some(at), of, .. }) = question else { return Ok(Vec::new()) };
    let (right, mut choices) = (members(at, set)?, of.clone());
    if choices.is_empty() {
        let entries = table.rows.iter().flat_map(|row| row.cells.iter().flatten());
        choices.extend(entries.filter(|it| it.1.is_member()).map(|it| it.0.clone()));
        choices.sort();
        choices.dedup();
    }
    if choices.len() > MOST_CHOICES {
        return Err(Problem::new(format!(
            "the question has more than {MOST_CHOICES} choices; list some in `of`"
        )));
    }
    let answer = |text: String| {
        let remark =
            Some(solve(Some([at, set, &text]))?.captions.after).filter(|remark| *remark != captions.after);
        Ok(Answer {
            item: None,
            is_so: right.contains(&&text),
            text,
            reason: remark.map(|remark| remark.summary),
        })
    };
    choices.into_iter().map(answer).collect()
}
