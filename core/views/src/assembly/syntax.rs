//! Colours for the operands of an instruction, in either syntax.

/// The pieces of `operands`, each with its CSS class if it has one.
pub fn tokens(operands: &str) -> Vec<(Option<&'static str>, &str)> {
    let (code, comment) = operands.split_at(operands.find('#').unwrap_or(operands.len()));
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%$._@".contains(byte);
    let (mut pieces, mut start) = (Vec::new(), 0);
    for run in code.as_bytes().chunk_by(|first, second| is_word(first) == is_word(second)) {
        let text = &code[start..start + run.len()];
        let is_symbol = text.contains('@')
            || code[..start].ends_with("rip + ")
            || code[start + run.len()..].starts_with("(%rip");
        pieces.push((is_word(&run[0]).then(|| class(text, is_symbol)), text));
        start += run.len();
    }
    pieces.extend((!comment.is_empty()).then_some((Some("tok-comment"), comment)));
    pieces
}

fn class(word: &str, is_symbol: bool) -> &'static str {
    match word {
        _ if word.starts_with(|first: char| first == '$' || first.is_ascii_digit()) => "tok-literal",
        _ if word.starts_with(".LBB") => "tok-label",
        _ if is_symbol => "tok-global",
        "byte" | "word" | "dword" | "qword" | "xmmword" | "ptr" => "tok-type",
        _ => "tok-local",
    }
}

#[test]
fn both_syntaxes_get_the_same_colours() {
    let words = |text| tokens(text).into_iter().filter_map(|(class, _)| class).collect::<Vec<_>>();
    assert_eq!(words("total(%rip), %eax"), ["tok-global", "tok-local", "tok-local"]);
    assert_eq!(
        words("dword ptr [rip + total], 5"),
        ["tok-type", "tok-type", "tok-local", "tok-global", "tok-literal"]
    );
    assert_eq!(
        tokens("f@PLT\t# rdi = v1").into_iter().map(|(_, text)| text).collect::<String>(),
        "f@PLT\t# rdi = v1"
    );
}
