use passlens_views::link::Link;
use passlens_views::script::Outcome;

use super::*;

fn guide() -> String {
    file("docs/assignments.md").split("```toml\n").nth(1).unwrap().split("```").next().unwrap().into()
}

fn by_hand(body: &str) -> Submission {
    Submission::read("mine.ll", &format!("define i32 @f(i32 %x) {{\n{body}\n}}")).unwrap()
}

#[test]
fn the_guides_assignment_reads_however_it_was_saved() {
    let saved = format!("\u{feff}{}", guide().replace('\n', "\r\n").replace("title = ", "title\t=   "));
    assert_eq!(rubric(&saved).unwrap(), rubric(&guide()).unwrap());
}

#[test]
fn ir_by_hand_earns_its_share_of_the_gain() {
    let rubric = rubric(&guide()).unwrap();
    assert_eq!(summary(&rubric, &by_hand("ret i32 %x")), "4/4 right, 0/4 failed");
    assert_eq!(summary(&rubric, &by_hand("%a = add i32 %x, 0\nret i32 %a")), "2.5/4 slower, 0/4 failed");
    assert_eq!(summary(&rubric, &by_hand("ret i32 7")), "0/4 wrong, 0/4 failed");
    assert_eq!(summary(&rubric, &by_hand("ret i32")), "0/4 failed, 0/4 failed");
}

#[test]
fn a_link_is_marked_as_the_work_in_it() {
    let rubric = rubric(&guide()).unwrap();
    let simplify =
        "def run(f):\n  for i in f.all_instructions():\n    if i.simplify(): i.replace_with(i.simplify())";
    for work in [script(simplify), by_hand("ret i32 7")] {
        let (document, view) = marks(&rubric, &work).remove(0).scene.unwrap();
        let url = Link::new(document, view).url("https://example.org/").unwrap();
        let handed_in = Submission::read("answer.txt", &format!("\u{feff}My answer:\r\n{url}.\r\n")).unwrap();
        assert_eq!(summary(&rubric, &handed_in), summary(&rubric, &work));
        assert!(Submission::read("", &url[..url.len() - 9]).unwrap_err().contains("cut off"));
    }
    assert_eq!(summary(&rubric, &script(simplify)), "4/4 right, 4/4 right");
}

#[test]
fn inconclusive_earns_nothing_and_says_so() {
    let rubric = rubric(&guide()).unwrap();
    let other_type = Submission::read("mine.ll", "define i64 @f(i64 %x) { ret i64 %x }").unwrap();
    let mark = marks(&rubric, &other_type).remove(0);
    assert_eq!((mark.points, mark.outcome), (0, Outcome::Inconclusive), "{}", mark.detail);
}

#[test]
fn one_of_our_analyses_can_be_the_reference() {
    let text = file("assignments/3-liveness.toml");
    let (head, rest) = text.split_once("[reference]\nscript = '''").unwrap();
    let (own, tail) = rest.split_once("'''").unwrap();
    let rubric = rubric(&format!("{head}reference.analysis = 'liveness'{tail}")).unwrap();
    assert_eq!(summary(&rubric, &script(own)), ["2/2 right"; 5].join(", "));
}

#[test]
fn faults_of_an_assignment_are_named() {
    let fault = |old: &str, new: &str| rubric(&guide().replacen(old, new, 1)).unwrap_err();
    assert!(fault("hidden", "hiden").contains("unknown field `hiden`"));
    assert!(fault("gain = 3", "gain = -1").contains("points must be from 0"));
    assert!(fault("%x = 5", "%y = 5").starts_with("the input `zeros`: The input cannot be used"));
    assert!(fault("ret i32 %b", "ret i32 %c").starts_with("the input `zeros`: line 4"));
    assert!(fault("\"instsimplify\"", "\"nothing\"").contains("the reference fails: there is no pass"));
    let unsound = "script = '''def run(f): f.entry.terminator.set_operand(0, f.constant('i32', 1))'''";
    assert!(
        fault("passes = \"instsimplify\"", unsound).contains("the checker does not accept the reference")
    );
}
