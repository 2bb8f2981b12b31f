use passlens_views::{Document, Place};

use super::*;

/// A loop that combines `count` loads, none of which changes while it runs.
fn summing(count: usize) -> String {
    let terms = (0..count).map(|at| {
        // Were all operations the same, licm would fold the invariant operands into one.
        let (next, op) = (at + 1, ["mul", "xor"][at % 2]);
        format!("%p{at} = getelementptr i64, ptr %in, i64 {at}\n%k{at} = load i64, ptr %p{at}\n%s{next} = {op} i64 %s{at}, %k{at}\n")
    });
    let terms: String = terms.collect();
    format!(
        "define i64 @f(ptr %in, i64 %n) {{\nentry:\nbr label %loop\nloop:\n%s0 = phi i64 [1, %entry], [%s{count}, %loop]\n\
         {terms}%more = icmp ult i64 %s{count}, %n\nbr i1 %more, label %loop, label %exit\nexit:\nret i64 %s{count}\n}}"
    )
}

fn after_licm(ir: &str, settings: Settings) -> Pair<Result<Code, Problem>> {
    let session = Session::new(Document::new(ir, "licm").input).unwrap();
    let place = Place::new("f", session.last_step());
    session.ask(CodeQuery { place, settings }).unwrap()
}

#[test]
fn a_hoisted_load_becomes_a_register() {
    let Pair { before, after } =
        after_licm(&summing(1), Settings { live_ranges: true, ..Settings::default() });
    let (before, after) = (before.unwrap(), after.unwrap());
    assert_eq!((before.tally(1).loads, after.tally(1).loads, after.tally(0).loads), (1, 0, 1));
    let load = after.lines.iter().position(|line| line.role == Role::Load).unwrap();
    assert_eq!(after.lines[load].change, Change::Moved);
    let last_in_loop = after.lines.iter().rposition(|line| line.depth > 0).unwrap();
    let stays = after.lanes.iter().flat_map(|lane| &lane.stays);
    let held: Vec<_> =
        stays.filter(|stay| stay.value.as_ref().is_some_and(|(_, name)| name == "%k0")).collect();
    assert_eq!(
        held.iter().map(|stay| stay.lines.clone()).collect::<Vec<_>>(),
        vec![load..last_in_loop + 1; 1]
    );
}

#[test]
fn hoisting_too_much_costs_spills() {
    let Pair { before, after } =
        after_licm(&summing(40), Settings { live_ranges: true, ..Settings::default() });
    let (before, after) = (before.unwrap(), after.unwrap());
    assert_eq!(before.tally(0).spills, 0);
    assert!(after.tally(0).spills >= 25 && after.tally(1).reloads >= 25);
    assert!(
        after.lines.iter().filter(|line| line.role == Role::Spill).all(|line| line.note.starts_with('%'))
    );
    assert!(after.hidden_slots > 0);
}

#[test]
fn code_before_allocation_has_virtual_registers_and_no_spills() {
    let code =
        after_licm(&summing(40), Settings { before_allocation: true, intel: true, ..Settings::default() })
            .after
            .unwrap();
    assert_eq!(code.tally(0).spills + code.tally(0).reloads, 0);
    assert!(code.lines.iter().any(|line| line.text.starts_with("mov\tv3, qword ptr [v1]")));
}

#[test]
fn a_refusal_names_the_function_and_the_construct() {
    let code = after_licm("define bfloat @f(bfloat %x) {\nret bfloat %x\n}", Settings::default());
    assert!(
        code.after
            .unwrap_err()
            .to_string()
            .contains("in @f: the x86-64 backend cannot compile the type `bfloat`")
    );
}

#[test]
fn a_callee_goes_by_its_demangled_name() {
    let ir =
        "declare void @_ZN6shapes4drawEv()\ndefine void @f() {\ncall void @_ZN6shapes4drawEv()\nret void\n}";
    let code = after_licm(ir, Settings::default()).after.unwrap();
    let call = code.lines.iter().find(|line| line.symbol.is_some()).unwrap();
    assert_eq!((&*call.text, call.symbol.as_deref()), ("call\tshapes::draw@PLT", Some("_ZN6shapes4drawEv")));
}

#[test]
fn so_does_one_that_is_called_by_an_alias() {
    let symbol = "_ZN4core3ptr13drop$LT$T$GT$17h0123456789abcdefE";
    let ir =
        format!("declare void @\"{symbol}\"()\ndefine void @f() {{\ncall void @\"{symbol}\"()\nret void\n}}");
    let code = after_licm(&ir, Settings::default()).after.unwrap();
    let call = code.lines.iter().find(|line| line.symbol.as_deref() == Some(symbol)).unwrap();
    assert!(call.text.contains("core::ptr::drop<…>"), "{}", call.text);
}
