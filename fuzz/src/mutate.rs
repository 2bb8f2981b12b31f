//! Damage that often leaves a text valid, so that the fuzzer gets past the parser.

use fastrand::Rng;

const ODD_NUMBERS: [&str; 12] = [
    "0",
    "1",
    "-1",
    "undef",
    "poison",
    "65536",
    "2147483647",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
];

/// `None` leaves this turn to libFuzzer's mutation of bytes.
pub fn by_words(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    match random.u8(..8) {
        0..4 => replace_word(text, &mut random),
        4..6 => shuffle_lines(text, &mut random),
        _ => None,
    }
}

/// Puts a word of the same kind in the place of another: a name for a name, a number for a number.
fn replace_word(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#._-".contains(byte);
    let mut pieces: Vec<&[u8]> = text.chunk_by(|a, b| in_word(a) == in_word(b)).collect();
    let words: Vec<usize> = (0..pieces.len()).filter(|&index| in_word(&pieces[index][0])).collect();
    let old = pieces[*random.choice(&words)?];
    let alike: Vec<usize> = words.into_iter().filter(|&index| pieces[index][0] == old[0]).collect();
    let new = match old[0] {
        b'0'..=b'9' => random.choice(ODD_NUMBERS)?.as_bytes(),
        _ => pieces[*random.choice(&alike)?],
    };
    let places: Vec<usize> = alike.into_iter().filter(|&index| pieces[index] == old).collect();
    if random.u8(..4) == 0 {
        places.into_iter().for_each(|index| pieces[index] = new);
    } else {
        pieces[*random.choice(&places)?] = new;
    }
    Some(pieces.concat())
}

fn shuffle_lines(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let from = random.choice(0..lines.len())?;
    let line = if random.bool() { lines.remove(from) } else { lines[from] };
    if random.u8(..4) > 0 {
        lines.insert(random.usize(from.saturating_sub(8)..=lines.len().min(from + 8)), line);
    }
    Some(lines.concat())
}
