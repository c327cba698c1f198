//! Tests of one subject under one AND or OR become one test, and nested lists become one list.

use hashbrown::HashMap;

use super::Conjuncts;
use crate::ir::{Domain, Expr, Node, Ranges, Test};

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let (terms, any) = match expr.node() {
        Node::And(terms) => (terms, false),
        Node::Or(terms) => (terms, true),
        _ => return None,
    };
    let mut flat = Vec::with_capacity(terms.len());
    for term in terms {
        match (term.node(), any) {
            (Node::And(inner), false) | (Node::Or(inner), true) => {
                flat.extend(inner.iter().map(|inner| inner.clone().or_at(term.place())));
            }
            _ => flat.push(term.clone()),
        }
    }
    let merged = merge(flat, any);
    let changed = !merged.iter().map(Expr::id).eq(terms.iter().map(Expr::id));
    changed.then(|| if any { Expr::or(merged) } else { Expr::and(merged) })
}

pub(super) fn conjuncts(terms: Conjuncts) -> Conjuncts {
    let flat = terms.into_iter().flat_map(|term| match term.node() {
        // A NULL ends a list of conjuncts but not a nested AND, which only an effect could show.
        Node::And(inner) if !inner[1..].iter().any(Expr::has_effect) => term.conjuncts(),
        _ if term.value() == Some(true.into()) => Vec::new(),
        _ => vec![term],
    });
    merge(flat.collect(), false)
}

/// What a term says of its subject.
enum Claim<'e> {
    In(&'e Ranges),
    /// The subject is one of these texts, under OR, or none of them, under AND.
    Texts(Vec<&'e str>),
}

fn claim(term: &Expr, any: bool) -> Option<(&Expr, Claim<'_>)> {
    let (negated, positive) = match term.node() {
        Node::Not(operand) => (true, operand),
        _ => (false, term),
    };
    let Node::Test(subject, test) = positive.node() else { return None };
    match &**test {
        Test::Ranges(ranges) if !negated => Some((subject, Claim::In(ranges))),
        Test::Texts(texts) if negated != any => {
            Some((subject, Claim::Texts(texts.iter().collect())))
        }
        _ => None,
    }
}

fn merge(terms: Vec<Expr>, any: bool) -> Vec<Expr> {
    // A group is a term that stays, followed by the later terms that are merged into it.
    let mut groups: Vec<Vec<&Expr>> = Vec::new();
    let mut open: HashMap<usize, usize> = HashMap::new();
    for term in &terms {
        let subject = claim(term, any).map(|(subject, _)| subject.id());
        if let Some(&group) = subject.and_then(|subject| open.get(&subject)) {
            groups[group].push(term);
            continue;
        }
        // A term that moved up past an effect could decide the row before that happens.
        if term.has_effect() && !open.is_empty() {
            open = HashMap::new();
        }
        open.extend(subject.map(|subject| (subject, groups.len())));
        groups.push(vec![term]);
    }
    groups.iter().map(|group| combine(group, any).unwrap_or_else(|| group[0].clone())).collect()
}

fn combine(group: &[&Expr], any: bool) -> Option<Expr> {
    let (subject, _) = claim(group[0], any).filter(|_| group.len() > 1)?;
    let (mut ranges, mut texts) = (Vec::new(), Vec::new());
    // An intersection is the complement of the union of the complements.
    for (_, claim) in group.iter().filter_map(|term| claim(term, any)) {
        match claim {
            Claim::In(own) if any => ranges.extend(own.as_slice()),
            Claim::In(own) => ranges.extend(own.complement().as_slice()),
            Claim::Texts(own) => texts.extend(own),
        }
    }
    let union = Domain::of(subject.ty()).map(|domain| Ranges::new(domain, ranges));
    let subject = subject.clone();
    let combined = match union {
        Some(union) => subject.test(Test::Ranges(if any { union } else { union.complement() })),
        None if any => subject.test(Test::texts(texts)),
        None => subject.test(Test::texts(texts)).not(),
    };
    Some(combined.at(group[0].place()))
}
