//! What every search field of the page means by a match.

/// Words that must all occur, in any order and in either case.
pub struct Words(String);

impl Words {
    pub fn new(typed: &str) -> Self {
        Words(typed.to_ascii_lowercase())
    }

    pub fn is_empty(&self) -> bool {
        self.0.trim_ascii().is_empty()
    }

    /// A number must be whole, so `%5` does not find `%53`, nor `4` find `44`.
    pub fn are_in(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        let is_digit = |letter: char| letter.is_ascii_digit();
        let splits_number = |at| text[..at].ends_with(is_digit) && text[at..].starts_with(is_digit);
        self.0.split_ascii_whitespace().all(|word| {
            text.match_indices(word).any(|(at, _)| !splits_number(at) && !splits_number(at + word.len()))
        })
    }
}

#[test]
fn words_match_in_any_order_and_numbers_whole() {
    let finds = |typed| Words::new(typed).are_in("the load %53 stays in Loop %22");
    assert!(finds("") && finds(" LOOP  load ") && finds("%53") && finds("%22"));
    assert!(!finds("%5") && !finds("3") && !finds("load store"));
}
