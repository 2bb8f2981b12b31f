//! Makes one small change to the text of a function. Many are not valid IR, and the parser refuses those.

use fastrand::Rng;

/// Words that can stand in for each other.
const ALTERNATIVES: [&str; 17] = [
    "add sub mul and or xor shl lshr ashr udiv sdiv urem srem",
    "eq ne ugt uge ult ule sgt sge slt sle",
    "oeq ogt oge olt ole one ord uno ueq une",
    "fadd fsub fmul fdiv frem",
    "zext sext",
    "sitofp uitofp",
    "fptosi fptoui",
    "nsw nuw",
    "true false",
    "undef poison null zeroinitializer 0",
    "i8 i16 i32 i64",
    "smin smax umin umax",
    "sadd uadd ssub usub smul umul",
    "minnum maxnum minimum maximum copysign",
    "ctlz cttz abs",
    "memcpy memmove",
    "unordered monotonic acquire release seq_cst",
];

/// Words that promise or demand something, each with the words that it may follow.
const PROMISES: [(&str, &[&str]); 14] = [
    ("add sub mul shl trunc", &["nsw", "nuw"]),
    ("udiv sdiv lshr ashr", &["exact"]),
    ("or", &["disjoint"]),
    ("zext uitofp", &["nneg"]),
    ("icmp", &["samesign"]),
    ("getelementptr", &["inbounds", "nuw", "nusw"]),
    ("fadd fsub fmul fdiv frem fneg fcmp select phi call", &["nnan", "ninf", "nsz"]),
    ("load store", &["volatile"]),
    ("define call", &["noundef", "nonnull", "noalias", "range(i32 0, 100)", "nofpclass(nan)"]),
    ("i1 i8 i16 i32 i64 float double", &["noundef", "returned", "range(i32 0, 100)", "nofpclass(inf)"]),
    ("ptr", &["noundef", "nonnull", "align 16", "dereferenceable(8)", "dereferenceable_or_null(8)"]),
    ("ptr", &["noalias", "readonly", "writeonly", "readnone", "captures(none)", "nofree", "writable"]),
    ("ptr", &["returned", "initializes((0, 4))", "dead_on_unwind", "dead_on_return", "byval(i32)"]),
    ("call", &["fastcc"]),
];

const FUNCTION_ATTRIBUTES: [&str; 12] = [
    "nounwind",
    "willreturn",
    "noreturn",
    "mustprogress",
    "nofree",
    "nosync",
    "memory(none)",
    "memory(read)",
    "memory(write)",
    "memory(argmem: readwrite)",
    "memory(inaccessiblemem: readwrite)",
    "null_pointer_is_valid",
];

/// From the fourth on, only for pointers.
const METADATA: [&str; 6] = [
    "!noundef !{}",
    "!invariant.load !{}",
    "!range !{i32 0, i32 100}",
    "!nonnull !{}",
    "!align !{i64 16}",
    "!dereferenceable !{i64 8}",
];

fn pick<T: Copy>(random: &mut Rng, choices: impl IntoIterator<Item = T>) -> Option<T> {
    let choices: Vec<T> = choices.into_iter().collect();
    (!choices.is_empty()).then(|| choices[random.u32(..choices.len() as u32) as usize])
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// Words, and the single characters between them. An intrinsic's name is cut at its dots.
fn tokens(line: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let is_inner = |c: char| {
            c.is_alphanumeric()
                || "_-%@#".contains(c)
                || (c == '.' && !rest.starts_with("@llvm") && !first.is_alphabetic())
        };
        let end = rest.find(|c| !is_inner(c) || first == '.').unwrap_or(rest.len()).max(first.len_utf8());
        tokens.push(&rest[..end]);
        rest = &rest[end..];
    }
    tokens
}

/// `function` runs from `define` to the closing brace. `None` if the chosen change does not apply.
pub fn mutate(function: &str, random: &mut Rng) -> Option<String> {
    let mut lines: Vec<String> = function.lines().map(String::from).collect();
    let at = pick(random, 0..lines.len() - 1)?;
    let line = lines[at].clone();
    let near = pick(random, at.saturating_sub(8).max(1)..(at + 9).min(lines.len() - 1))?;
    match random.u8(..16) {
        0 => _ = lines.remove(at),
        1..4 => {
            lines.remove(at);
            lines.insert(near, line);
        }
        4 => lines.insert(pick(random, [near, 2])?, line),
        5 => lines[at] = with_suffix(&line, random)?,
        6 => lines.insert(near, store_back(&line)?),
        _ => lines[at] = with_other_word(&line, function, random)?,
    }
    Some(lines.join("\n") + "\n")
}

fn with_suffix(line: &str, random: &mut Rng) -> Option<String> {
    let attribute = pick(random, FUNCTION_ATTRIBUTES)?;
    match line.strip_suffix('{') {
        Some(header) => Some(format!("{header}{attribute} {{")),
        None if line.contains("call ") => Some(format!("{line} {attribute}")),
        None if line.contains("load ptr") => Some(format!("{line}, {}", pick(random, METADATA)?)),
        None if line.contains("load ") => Some(format!("{line}, {}", pick(random, &METADATA[..3])?)),
        None => Some(format!("{} unreachable", line.strip_prefix("  br ").map(|_| "")?)),
    }
}

/// A store of what `line` has loaded, which only another thread can notice.
fn store_back(line: &str) -> Option<String> {
    let (name, load) = line.split_once(" = load ")?;
    let (ty, address) = load.split_once(", ")?;
    Some(format!("store {ty} {name}, {}", address.split(", !").next()?))
}

fn with_other_word(line: &str, function: &str, random: &mut Rng) -> Option<String> {
    let mut words = tokens(line);
    let at =
        pick(random, (0..words.len()).filter(|&at| words[at].len() > 1 || words[at].parse::<u8>().is_ok()))?;
    let word = words[at];
    let promises = PROMISES.iter().filter(|row| is_among(word, row.0)).flat_map(|row| row.1);
    let is_promise = PROMISES.iter().any(|row| row.1.contains(&word));
    let new = match (random.u8(..4), word.parse::<i128>()) {
        (0..3, Ok(number)) => {
            pick(random, [number + 1, number - 1, -number, number * 2, number / 2, 0])?.to_string()
        }
        (0, _) if word.starts_with('%') => {
            pick(random, ["0", "1", "undef", "poison", "null", "true"])?.into()
        }
        // Two operands, or the two targets of a branch, change places.
        (1, _) if word.starts_with('%') => {
            let other = pick(random, (0..words.len()).filter(|&at| words[at].starts_with('%')))?;
            words.swap(at, other);
            return Some(words.concat());
        }
        _ if word.starts_with(['%', '@']) => {
            pick(random, tokens(function).into_iter().filter(|other| other.starts_with(&word[..1])))?.into()
        }
        (0..3, _) if is_promise || word.starts_with('#') => String::new(),
        (0..2, _) => format!("{word} {}", pick(random, promises)?),
        _ => pick(random, ALTERNATIVES.iter().find(|row| is_among(word, row))?.split(' '))?.into(),
    };
    words[at] = &new;
    Some(words.concat())
}
