//! Splits the names of tools and arguments into words, however their authors join them.

/// Returns the words of a name such as `toAddresses`, `bcc_list`, `chat-id` or `webhookURL`, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = '_';
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            let starts_word = !previous.is_alphanumeric() || (letter.is_uppercase() && !previous.is_uppercase());
            match words.last_mut() {
                Some(word) if !starts_word => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        previous = letter;
    }
    words
}

/// Returns the last part of a dotted key.
pub fn last_name(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or_default()
}

pub fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}
