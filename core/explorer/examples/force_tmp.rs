use passlens_explorer::Session;
use passlens_views::{run::*, why::DecisionsQuery, *};
fn main() {
    for path in std::env::args().skip(1) {
        let ir = std::fs::read_to_string(&path).unwrap();
        let passes = ir.split("-passes=").nth(1).unwrap().split_whitespace().next().unwrap().trim_matches(['\'', '"']);
        let name = path.rsplit('/').next().unwrap();
        let doc = Document::new(&ir, passes);
        let session = match Session::new(doc.input.clone()) { Ok(s) => s, Err(e) => { println!("ERR {name} {e}"); continue } };
        let (mut any, mut caught, mut lines) = (false, false, vec![]);
        for step in 1..session.modules().len() {
            let place = Place { function: "trap".into(), step, decision: None };
            for d in session.ask(DecisionsQuery { place: place.clone() }).unwrap() {
                let (true, Item::Inst(inst)) = (d.forcible, d.subject) else { continue };
                let mut input = (*doc.input).clone();
                input.forced.push(ForcedMove { function: "trap".into(), step, inst });
                let forced = Session::new(input.into()).unwrap();
                let valid = passlens_ir::verify::verify_module(&forced.modules()[step]).map_err(|e| e.to_string());
                let was = forced.ask(DecisionsQuery { place: place.clone() }).unwrap().iter().any(|d| d.verdict == why::Verdict::Forced);
                let v = forced.ask(VerdictQuery { subject: Subject { place: place.clone(), edited: None } }).unwrap();
                any = true;
                caught |= v.counterexample().is_some();
                lines.push(format!("    {}{} [{}] {v}", if was { "" } else { "NOTFORCED " }, valid.err().unwrap_or_default(), d.headline));
            }
        }
        println!("{} {name}", if caught { "CAUGHT" } else if any { "MISSED" } else { "UNFORCIBLE" });
        for l in lines { println!("{l}") }
    }
}
