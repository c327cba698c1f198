//! The fixed texts in a pattern, which are much faster to look for than the pattern is.

use super::Matcher;
use super::anchor::{Anchor, LINE_ENDS};
use super::tree::Node;
use crate::pattern::{Like, Needle};

/// More alternatives than this are found sooner by an automaton than one by one.
const MOST_SEARCHES: usize = 4;
/// The most alternatives that are spelt out where each is a whole text, which one look-up finds.
const MOST_TEXTS: usize = 64;
/// The longest alternative that is spelt out, which keeps the texts about as large as the pattern.
const LONGEST_CHOICE: usize = 64;

/// Fixed text, in which either every ASCII letter stands for both its cases or none does.
#[derive(Clone, Default)]
struct Literal {
    text: String,
    /// `None` until there is a letter.
    blind: Option<bool>,
}

impl Literal {
    fn of_step(step: &Node) -> Option<Literal> {
        let Node::Set(set) = step else { return None };
        let (char, blind) = match set.ranges() {
            ranges if ranges.iter().any(|range| range.start() != range.end()) => return None,
            [only] => (only.start(), false),
            [upper, lower] if upper.start().eq_ignore_ascii_case(&lower.start()) => {
                (lower.start(), true)
            }
            _ => return None,
        };
        Some(Literal { text: char.into(), blind: char.is_ascii_alphabetic().then_some(blind) })
    }

    /// Appends `next`, unless the two treat letter case differently.
    fn push(&mut self, next: &Literal) -> Option<()> {
        self.blind.zip(next.blind).is_none_or(|(own, other)| own == other).then(|| {
            self.text.push_str(&next.text);
            self.blind = self.blind.or(next.blind);
        })
    }

    fn needle(&self) -> Option<Needle> {
        let needle = (!self.text.is_empty()).then(|| Needle::new(&self.text))?;
        if self.blind == Some(true) { needle.blind() } else { Some(needle) }
    }

    fn like(&self, build: fn(&str) -> Like) -> Option<Like> {
        let like = build(&self.text);
        if self.blind == Some(true) { like.blind() } else { Some(like) }
    }
}

fn steps_of(node: &Node) -> Vec<&Node> {
    let mut steps = Vec::new();
    node.steps(&mut steps);
    steps
}

/// All that the steps match, if that is a few fixed texts.
fn spell_out(steps: &[&Node]) -> Option<Vec<Literal>> {
    let mut so_far = vec![Literal::default()];
    for step in steps {
        let mut choices = Vec::new();
        match step {
            Node::Alternatives(_) | Node::Repeat { min: 0, max: Some(1), .. } => {
                choices.extend(matches!(step, Node::Repeat { .. }).then(Literal::default));
                for child in step.children() {
                    choices.extend(spell_out(&steps_of(child))?);
                    (choices.len() * so_far.len() <= MOST_TEXTS).then_some(())?;
                }
            }
            _ => choices.push(Literal::of_step(step)?),
        }
        let (last, others) = choices.split_last()?;
        let mut longer = Vec::new();
        for choice in others {
            for mut literal in so_far.iter().cloned() {
                literal.push(choice)?;
                longer.push(literal);
            }
        }
        so_far.iter_mut().try_for_each(|literal| literal.push(last))?;
        so_far.append(&mut longer);
        (so_far.len() == 1 || so_far.iter().all(|it| it.text.len() <= LONGEST_CHOICE))
            .then_some(())?;
    }
    Some(so_far)
}

/// A matcher without an automaton, if the pattern needs none.
pub(super) fn matcher(tree: &Node) -> Option<Matcher> {
    let steps = steps_of(tree);
    let mut steps = steps.as_slice();
    let (mut at_start, mut end) = (false, None);
    // At an open end, what is optional changes nothing: `.*a.*` is found wherever `a` is.
    while let [first, rest @ ..] = steps {
        match first {
            Node::Anchor(Anchor::Start) => at_start = true,
            Node::Repeat { min: 0, .. } if !at_start => {}
            _ => break,
        }
        steps = rest;
    }
    while let [rest @ .., last] = steps {
        match last {
            Node::Anchor(anchor @ (Anchor::End | Anchor::LastLineEnd { unix: false })) => {
                if end.is_some_and(|end| end != Anchor::End) {
                    return None;
                }
                end = end.or(Some(*anchor));
            }
            Node::Repeat { min: 0, .. } if end.is_none() => {}
            _ => break,
        }
        steps = rest;
    }
    let literals = spell_out(steps)?;
    let build = match (at_start, end) {
        (false, None) => Like::containing,
        (true, None) => Like::starting_with,
        (false, Some(Anchor::End)) => Like::ending_with,
        (false, Some(_)) => return None,
        (true, Some(end)) => return whole_texts(&literals, end),
    };
    let likes = literals.iter().map(|literal| literal.like(build));
    (likes.len() <= MOST_SEARCHES).then(|| likes.collect::<Option<_>>())?.map(Matcher::Likes)
}

fn whole_texts(literals: &[Literal], end: Anchor) -> Option<Matcher> {
    let mut texts = Vec::new();
    for Literal { text, blind } in literals {
        (*blind != Some(true)).then_some(())?;
        let ended = [""].iter().chain(&LINE_ENDS).map(|last| format!("{text}{last}"));
        texts.extend(ended.filter(|ended| end.holds(ended, text.len())));
    }
    Some(Matcher::Texts(texts))
}

/// The longest fixed text that every match contains.
pub(super) fn required(tree: &Node) -> Option<Needle> {
    longest(tree).needle()
}

fn longest(node: &Node) -> Literal {
    let (mut runs, mut run) = (Vec::new(), Literal::default());
    for step in steps_of(node) {
        let next = Literal::of_step(step);
        if next.as_ref().and_then(|next| run.push(next)).is_none() {
            runs.push(std::mem::replace(&mut run, next.unwrap_or_default()));
        }
        if let Node::Repeat { body, min: 1.., .. } = step {
            runs.push(longest(body));
        }
    }
    runs.into_iter()
        .fold(run, |best, run| if run.text.len() > best.text.len() { run } else { best })
}

#[cfg(test)]
mod tests {
    use super::super::simulation::Simulation;
    use super::super::{Extent, Matcher, compile};
    use crate::value::{Limits, Scratch};

    #[test]
    fn shortcuts_match_what_the_automaton_does() {
        let starts = ["", "^", "(?i)", "(?i)^", ".*"];
        let middles = ["", "a", "ab", "[aA]b", "(a|ab)", "(b|)", "b?", "(?i:a)B", "a+", "1|é"];
        let texts =
            ["", "a", "A", "ab", "AB", "Ab", "aB", "ba", "abab", "ab\n", "a\u{2028}", "1", "É"];
        let limits = Limits::default();
        let scratch = Scratch::new(limits, None);
        for (start, end) in starts.iter().flat_map(|start| ["", "$", r"\z"].map(|end| (start, end)))
        {
            for (first, second) in middles.iter().flat_map(|first| middles.map(|it| (first, it))) {
                let pattern = format!("{start}{first}{second}{end}");
                let matcher = Matcher::new(&pattern, Extent::Part, &limits).unwrap();
                let plain = compile(&pattern, &limits, |tree, _| Simulation::new(&tree, &limits));
                let plain = plain.unwrap();
                for text in texts {
                    let expected = plain.find(text, 0, &mut []);
                    assert_eq!(
                        matcher.is_match(text, &scratch),
                        Ok(expected),
                        "{pattern} on {text:?}"
                    );
                }
            }
        }
    }
}
