//! Tells whether a server might take two different spellings for the same text, number or path.

use std::path::{Component, Path};
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use wicket_base::places::{Place, System};

/// Removes the differences that servers commonly ignore: case, Unicode form, accents, invisible characters, the
/// amount of white space, and quotation marks at the ends.
pub fn fold(text: &str) -> String {
    static IGNORED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\p{Cf}\p{Default_Ignorable_Code_Point}\x{300}-\x{36f}]").expect("a valid pattern")
    });
    let upper = if text.is_ascii() {
        text.to_ascii_uppercase()
    } else {
        // Going through both cases also joins ẞ, ß and ss.
        IGNORED.replace_all(&text.nfkd().collect::<String>().to_lowercase().to_uppercase(), "").into_owned()
    };
    let words = upper.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").trim_matches(['"', '\'', ' ']).to_owned()
}

pub fn may_be_same_text(one: &str, other: &str) -> bool {
    let one = fold(one);
    let other = fold(other);
    one == other || number(&one).zip(number(&other)).is_some_and(|(one, other)| one == other)
}

/// The number that folded text spells, such as `070`, `+7E1` or `0X46`.
fn number(folded: &str) -> Option<f64> {
    let digits = folded.replace('_', "");
    let prefixed = [("0X", 16), ("0O", 8), ("0B", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| u64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok());
    prefixed.map(|whole| whole as f64).or_else(|| digits.parse().ok()).filter(|number| number.is_finite())
}

/// A server may read every number as a float, or round a fraction where it expects a whole number.
pub fn may_be_same_number(given: f64, wanted: f64) -> bool {
    given == wanted || (wanted.fract() == 0.0 && (given - wanted).abs() < 1.0)
}

/// Whether `path` is `folder` or lies below it, on a disk that ignores how names are spelled.
pub fn may_be_within(path: &Path, folder: &Path, system: System) -> bool {
    // Some disks drop the dots at the end of a name.
    let name = |name: &str| fold(name).trim_end_matches(['.', ' ']).to_owned();
    if system == System::Unix {
        let name = |part: Component| name(&part.as_os_str().to_string_lossy());
        let mut parts = path.components();
        return folder
            .components()
            .all(|wanted| parts.next().is_some_and(|it| it == wanted || name(it) == name(wanted)));
    }
    let (Some(path), Some(folder)) = (Place::of(path, system), Place::of(folder, system)) else { return true };
    let may_be_same = |(one, other): (&String, &String)| {
        name(one) == name(other) || system.may_be_short_name(one) || system.may_be_short_name(other)
    };
    path.root == folder.root
        && path.names.len() >= folder.names.len()
        && path.names.iter().zip(&folder.names).all(may_be_same)
}
