//! Many LIKE patterns, of which a text must match any one.
//!
//! Whole texts, prefixes and suffixes are looked up by hash, and substrings are found in one pass.
//! Any other pattern is tried only on texts that hold its longest literal.

use super::like::Like;
use super::needle_set::NeedleSet;
use crate::value::{Fault, List, Scratch};

pub(crate) struct LikeSet {
    whole: List,
    prefixes: Ends,
    suffixes: Ends,
    substrings: Option<NeedleSet>,
    literals: Option<NeedleSet>,
    /// The other patterns, by the position of their longest literal among `literals`.
    by_literal: Vec<Vec<Like>>,
    /// The patterns that are only wildcards.
    without_literal: Vec<Like>,
}

/// Prefixes or suffixes.
struct Ends {
    texts: List,
    /// The distinct lengths, in ascending order.
    lengths: Vec<usize>,
}

impl Ends {
    fn new(texts: Vec<&str>) -> Ends {
        let mut lengths: Vec<_> = texts.iter().map(|text| text.len()).collect();
        lengths.sort_unstable();
        lengths.dedup();
        lengths.shrink_to_fit();
        let texts = List::new("", texts);
        texts.prepare();
        Ends { texts, lengths }
    }

    /// Whether `cut`, which gives a text's end of some length, ever gives a member.
    fn holds_any<'t>(&self, longest: usize, cut: impl Fn(usize) -> &'t [u8]) -> bool {
        let mut lengths = self.lengths.iter().take_while(|&&length| length <= longest);
        lengths.any(|&length| self.texts.contains(cut(length)))
    }
}

impl LikeSet {
    /// Fails with the position of a pattern that is not valid, or with none if the set is too large.
    pub(crate) fn new<'p>(
        patterns: impl Iterator<Item = &'p str>,
    ) -> Result<LikeSet, Option<(usize, Fault)>> {
        let [mut whole, mut prefixes, mut suffixes, mut substrings] = [const { Vec::new() }; 4];
        let (mut others, mut without_literal) = (Vec::new(), Vec::new());
        for (position, pattern) in patterns.enumerate() {
            let literal = pattern.trim_matches('%');
            if literal.is_empty() || literal.contains(['%', '_', '\\']) {
                let like = Like::parse(pattern, '\\').map_err(|fault| (position, fault))?;
                let kind =
                    if longest(&like).is_empty() { &mut without_literal } else { &mut others };
                kind.push(like);
                continue;
            }
            match (pattern.starts_with('%'), pattern.ends_with('%')) {
                (false, false) => whole.push(literal),
                (false, true) => prefixes.push(literal),
                (true, false) => suffixes.push(literal),
                (true, true) => substrings.push(literal),
            }
        }
        let literals = needles(others.iter().map(longest).collect())?;
        let mut by_literal = vec![Vec::new(); literals.as_ref().map_or(0, NeedleSet::len)];
        for like in others {
            let position = literals.as_ref().and_then(|set| set.position((longest(&like), false)));
            by_literal[position.ok_or(None)?].push(like);
        }
        let whole = List::new("", whole);
        whole.prepare();
        Ok(LikeSet {
            whole,
            prefixes: Ends::new(prefixes),
            suffixes: Ends::new(suffixes),
            substrings: needles(substrings)?,
            literals,
            by_literal,
            without_literal,
        })
    }

    pub(crate) fn matches(&self, text: &str, scratch: &Scratch) -> Result<bool, Fault> {
        let (bytes, length) = (text.as_bytes(), text.len());
        let mut is_found = self.whole.contains(bytes)
            || self.prefixes.holds_any(length, |kept| &bytes[..kept])
            || self.suffixes.holds_any(length, |kept| &bytes[length - kept..]);
        if !is_found && let Some(substrings) = &self.substrings {
            substrings.find(text, |at| {
                is_found = is_found
                    || substrings.finds_exactly(at)
                    || text.contains(substrings.needle(at));
            });
        }
        if is_found {
            return Ok(true);
        }
        let mut found = scratch.vec(0);
        self.literals.iter().for_each(|literals| literals.find(text, |at| found.push(at)));
        found.sort_unstable();
        found.dedup();
        for like in found.iter().flat_map(|&at| &self.by_literal[at]).chain(&self.without_literal) {
            scratch.spend(like.work_on(text))?;
            if like.matches(text) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn longest(like: &Like) -> &str {
    like.literals().map(|needle| needle.as_str()).max_by_key(|text| text.len()).unwrap_or_default()
}

fn needles(texts: Vec<&str>) -> Result<Option<NeedleSet>, Option<(usize, Fault)>> {
    let build = || NeedleSet::new(texts.iter().map(|&text| (text, false))).ok_or(None);
    (!texts.is_empty()).then(build).transpose()
}
