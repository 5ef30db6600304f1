//! Ranks documents of any kind against a query, by BM25F.

use std::collections::HashMap;

use super::words;

/// BM25's k1: how slowly repeats of a word stop counting.
const SATURATION: f32 = 1.2;

/// How much one part of every document counts.
pub(crate) struct Field {
    pub weight: f32,
    /// BM25's b, from 0 to 1: how much less a word counts in a longer text.
    pub dilution: f32,
}

pub(crate) struct Ranking {
    documents: usize,
    postings: HashMap<String, Vec<(usize, f32)>>,
}

impl Ranking {
    pub fn new<const N: usize>(fields: &[Field; N], documents: impl Iterator<Item = [String; N]>) -> Self {
        let (mut postings, mut count) = (HashMap::<String, Vec<(usize, f32)>>::new(), 0);
        for texts in documents {
            for (field, text) in fields.iter().zip(&texts) {
                let weight = field.weight / (1.0 + field.dilution * text.len() as f32 / 200.0);
                words::each(text, |word| {
                    let list = postings.entry(words::stem(word).into_owned()).or_default();
                    match list.last_mut() {
                        Some((document, frequency)) if *document == count => *frequency += weight,
                        _ => list.push((count, weight)),
                    }
                });
            }
            count += 1;
        }
        Self { documents: count, postings }
    }

    /// Each document's score, which is zero if it does not match.
    pub fn scores(&self, query: &str) -> Vec<f32> {
        let mut scores = vec![0.0; self.documents];
        words::each(query, |word| {
            let Some(list) = self.postings.get(&*words::stem(word)) else { return };
            let rarity = ((self.documents as f32 + 1.0) / (list.len() as f32 + 0.5)).ln();
            for &(document, frequency) in list {
                scores[document] += rarity * frequency / (frequency + SATURATION);
            }
        });
        scores
    }
}
