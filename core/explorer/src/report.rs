//! A miscompilation as Markdown for a bug tracker.

use passlens_ir::{GlobalId, Module};
use passlens_views::link::Link;
use passlens_views::run::{Counterexample, Outcomes, OutcomesQuery};
use passlens_views::{Document, Place, Tab, View, pair_text};

use crate::Session;
use crate::export::{DEPTHS, opt_alone, print_part};

/// No run of backquotes in `text` can end the block.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_matches('\n'))
}

/// The two modules with as few callees as still show the fault.
struct Reproducer {
    texts: [String; 2],
    document: Document,
    outcomes: Option<Outcomes>,
}

fn reproducer(modules: [&Module; 2], name: &str, pass: &str, input: &str) -> Reproducer {
    let at_depth = |depth| {
        let texts = modules
            .map(|module| print_part(module.clone(), &Vec::from_iter(module.find_global(name)), depth));
        let document = Document::new(&pair_text(pass, name, &texts[0], &texts[1]), "");
        let run = OutcomesQuery { place: Place::new(name, 1), input: input.into() };
        let outcomes = Session::new(document.input.clone()).and_then(|session| session.ask(run)).ok();
        Reproducer { texts, document, outcomes }
    };
    let shows_fault =
        |it: &Reproducer| it.outcomes.as_ref().is_some_and(|it| it.verdict.counterexample().is_some());
    DEPTHS.into_iter().map(at_depth).find(shows_fault).unwrap_or_else(|| at_depth(usize::MAX))
}

/// `pass` is spelled as `-passes` takes it, `flags` are the others that LLVM had, and `base_url` is where the
/// site is served.
pub fn of_pair(
    before: &Module,
    after: &Module,
    function: GlobalId,
    pass: &str,
    flags: &[&str],
    example: &Counterexample,
    base_url: &str,
) -> String {
    let name = before.name_of(function);
    let Reproducer { texts: [old, new], document, outcomes } =
        reproducer([before, after], &name, pass, &example.input);
    let mut view = View { function: Some(name.to_string()), step: Some(1), tab: Tab::Run, ..View::default() };
    view.run.inputs.insert(name.to_string(), example.input.clone());
    let link = Link::new(document, view).url(base_url).map_or_else(
        |error| format!("There is no link: {error}."),
        |url| {
            format!(
                "[Open it in passlens](<{}>)",
                url.replace('<', "%3C").replace('>', "%3E").replace(char::is_whitespace, "%20")
            )
        },
    );
    let mut results = format!("pass: {pass}\nfunction: @{name}\nfault: {}\n", example.difference);
    results.extend(example.site.iter().chain(&example.circumstances).map(|detail| format!("  {detail}\n")));
    if let Some(Outcomes { sides, .. }) = outcomes {
        results += &format!(
            "before the pass: it {}\nafter the pass: it {}\n",
            sides.before.ending, sides.after.ending
        );
    }
    let command =
        format!("{} before.ll -o after.ll\npasslens check before.ll after.ll", opt_alone(pass, flags));
    let sections = [
        format!("## Miscompilation\n\n{}", fenced("text", &results)),
        format!("On this input:\n\n{}", fenced("text", &example.input)),
        format!("To reproduce it:\n\n{}", fenced("sh", &command)),
        format!("`before.ll`:\n\n{}", fenced("llvm", &old)),
        format!("`after.ll`:\n\n{}", fenced("llvm", &new)),
        link,
    ];
    sections.join("\n\n") + "\n"
}
