//! Names that are spelt alike and mean different things, so that one is no misspelling of the other.

#[rustfmt::skip]
const PAIRS: [(&str, &str); 31] = [
    ("min", "max"), ("minimum", "maximum"), ("in", "out"), ("up", "down"), ("on", "off"), ("to", "from"),
    ("en", "dis"), ("en", "de"), ("in", "ex"), ("ingress", "egress"), ("import", "export"), ("pre", "post"),
    ("allow", "deny"), ("read", "write"), ("ro", "rw"), ("get", "set"), ("get", "put"), ("push", "pull"),
    ("pub", "sub"), ("public", "private"), ("src", "dst"), ("old", "new"), ("first", "last"), ("start", "stop"),
    ("start", "end"), ("low", "high"), ("lower", "upper"), ("east", "west"), ("north", "south"), ("dev", "prod"),
    ("http", "https"),
];

const NEGATIONS: [&str; 9] = ["a", "no", "non", "not", "un", "dis", "de", "in", "anti"];

/// Whether they differ in a whole word, in a negation, or in the number or letter that tells them apart.
pub fn are_opposed(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(words);
    let [ours, theirs] = [(&one, &other), (&other, &one)]
        .map(|(own, rest)| Vec::from_iter(own.iter().filter(|word| !rest.contains(word)).map(String::as_str)));
    let is_against = |ours: &[&str], theirs: &[&str]| {
        let negates = |word: &str| NEGATIONS.contains(&word) && !theirs.iter().any(|it| it.contains(word));
        ours.iter().any(|a| negates(a) || theirs.iter().any(|b| is_opposite(a, b)))
    };
    let has_own_word = |ours: &[&str], theirs: &[&str]| ours.iter().any(|a| !theirs.iter().any(|b| is_slip(a, b)));
    let is_other_word =
        has_own_word(&ours, &theirs) && has_own_word(&theirs, &ours) && !is_slip(&ours.concat(), &theirs.concat());
    is_other_word || is_against(&ours, &theirs) || is_against(&theirs, &ours)
}

/// Whether one word is the other, mistyped. No list of opposites is ever whole, so any other word counts as one.
fn is_slip(one: &str, other: &str) -> bool {
    const SHORT: usize = 3;
    const LONG: usize = 10;
    let is_short = one.len() <= SHORT && one.len() == other.len();
    let is_other_letter = is_short && strsim::hamming(one, other) == Ok(1);
    !is_other_letter && strsim::osa_distance(one, other) <= 1 + usize::from(one.len().min(other.len()) >= LONG)
}

fn is_opposite(one: &str, other: &str) -> bool {
    let swaps = |(a, b): &(&str, &str)| {
        let rests = |strip: fn(&str, &str) -> Option<usize>| strip(one, a).zip(strip(other, b));
        let after = rests(|word, start| word.starts_with(start).then_some(start.len()));
        let before = rests(|word, end| word.strip_suffix(end).map(str::len));
        after.is_some_and(|(i, j)| strsim::osa_distance(&one[i..], &other[j..]) <= usize::from(one.len() > i + 3))
            || before.is_some_and(|(i, j)| one[..i] == other[..j])
    };
    let is_mark = |word: &str| word.chars().count() == 1 || word.chars().all(|it| it.is_ascii_digit());
    PAIRS.iter().any(swaps)
        || NEGATIONS.iter().any(|negation| one.strip_prefix(negation) == Some(other))
        || is_mark(one) && is_mark(other)
}

/// In lower case. A capital and a run of digits each start one too.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), '_');
    for character in name.chars() {
        let starts = !last.is_alphanumeric()
            || last.is_ascii_digit() != character.is_ascii_digit()
            || last.is_lowercase() && character.is_uppercase();
        match words.last_mut() {
            _ if !character.is_alphanumeric() => {}
            Some(word) if !starts => word.extend(character.to_lowercase()),
            _ => words.push(character.to_lowercase().collect()),
        }
        last = character;
    }
    words
}
