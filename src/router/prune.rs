//! Tells from what is known of each field's values that no row can match or fail, so that a reader
//! can skip a row group or a file.

use std::cmp::Ordering;

use hashbrown::HashMap;

use super::Router;
use crate::ir::{Comparison, Expr, Hint, Node, Ranges, Test};
use crate::value::{Constant, Value, recurse};
use crate::vm::FieldRef;

/// What is known of one field's values in some rows.
#[derive(Clone)]
pub(crate) enum Extent {
    Unknown,
    /// Every row has this value, in the form in which it would arrive in a row.
    Exactly(Constant),
    Within(Bounds),
}

impl Extent {
    /// The extent of an untyped field that has this text, or NULL, in every row.
    pub(crate) fn of_text(text: Option<&str>) -> Extent {
        Extent::Exactly(Constant::new(text.map_or(Value::Null, Value::Text)))
    }
}

/// What statistics say of a field.
#[derive(Clone)]
pub(crate) struct Bounds {
    pub(crate) may_be_null: bool,
    pub(crate) may_be_present: bool,
    pub(crate) may_be_nan: bool,
    /// No value is less than the first or greater than the second, NaN aside.
    pub(crate) ends: Option<[Constant; 2]>,
}

impl Router {
    /// Whether every row whose fields lie within their extents is sure to go to `default`.
    pub(crate) fn rules_out(&self, extent_of: impl Fn(FieldRef<'_>) -> Extent) -> bool {
        let Some(conditions) = &self.0.prunable else { return false };
        let extents = self.fields().map(|field| (field.index(), extent_of(field))).collect();
        let mut judge = Judge { extents, folded: HashMap::new(), judged: HashMap::new() };
        conditions.iter().all(|terms| {
            let terms: Vec<_> = terms.iter().map(|term| judge.fold(term)).collect();
            // A term that can fail has to run, unless an earlier one has ended the evaluation.
            terms.iter().take_while(|term| !term.has_effect()).any(|term| !judge.may_be(true, term))
        })
    }
}

/// Conditions are graphs, so each node's answers are kept by its id.
struct Judge {
    extents: HashMap<usize, Extent>,
    /// Holding the folded nodes also keeps the ids in `judged` from being reused.
    folded: HashMap<usize, Expr>,
    judged: HashMap<(usize, bool), bool>,
}

impl Judge {
    /// Puts in the fields whose value is known, and computes what follows from them.
    fn fold(&mut self, expr: &Expr) -> Expr {
        if let Some(folded) = self.folded.get(&expr.id()) {
            return folded.clone();
        }
        let mapped = recurse(|| expr.map_children(|child| self.fold(child)));
        let ty = expr.ty().clone();
        let folded = match mapped.node() {
            &Node::Field(field) => match self.extents.get(&(field as usize)) {
                Some(Extent::Exactly(constant)) => Expr::constant(constant.value(), ty),
                _ => mapped,
            },
            _ if mapped.id() == expr.id() => mapped,
            Node::Call(kernel, arguments) => kernel.clone().call(arguments.clone(), ty),
            Node::Test(subject, test) => subject.clone().test(test.clone()),
            Node::Not(operand) => operand.clone().not(),
            Node::And(terms) => Expr::and(terms.clone()),
            Node::Or(terms) => Expr::or(terms.clone()),
            Node::Case(arms, otherwise) => Expr::case(arms.clone(), otherwise.clone()),
            _ => mapped,
        };
        self.folded.insert(expr.id(), folded.clone());
        folded
    }

    /// False only if `term` is `wanted` for no row.
    fn may_be(&mut self, wanted: bool, term: &Expr) -> bool {
        if let Some(&may) = self.judged.get(&(term.id(), wanted)) {
            return may;
        }
        let may = match term.node() {
            Node::Constant(constant) => constant.value() == Value::Bool(wanted),
            Node::Not(inner) => recurse(|| self.may_be(!wanted, inner)),
            Node::And(terms) | Node::Or(terms) => {
                let mut each = terms.iter().map(|term| recurse(|| self.may_be(wanted, term)));
                let needs_all = matches!(term.node(), Node::And(_)) == wanted;
                if needs_all { each.all(|may| may) } else { each.any(|may| may) }
            }
            Node::Field(_) => self.bounds(term).is_none_or(|bounds| bounds.may_be(wanted)),
            Node::Test(subject, test) => {
                self.bounds(subject).is_none_or(|bounds| bounds.may_give(wanted, test))
            }
            Node::Call(kernel, sides) => match (kernel.meaning(), &sides[..]) {
                (Hint::Compare(comparison), [left, right]) => {
                    let sides = [(left, comparison, right), (right, comparison.mirrored(), left)];
                    sides.into_iter().all(|(subject, comparison, constant)| {
                        let known = self.bounds(subject).zip(constant.text());
                        known.is_none_or(|(bounds, text)| {
                            bounds.may_compare(wanted, comparison, text)
                        })
                    })
                }
                _ => true,
            },
            _ => true,
        };
        self.judged.insert((term.id(), wanted), may);
        may
    }

    fn bounds(&self, subject: &Expr) -> Option<&Bounds> {
        let &Node::Field(field) = subject.before_retyping().node() else { return None };
        match self.extents.get(&(field as usize))? {
            Extent::Within(bounds) => Some(bounds),
            _ => None,
        }
    }
}

impl Bounds {
    /// Whether a boolean field may be `wanted`.
    fn may_be(&self, wanted: bool) -> bool {
        let is_other = |end: &Constant| end.value() == Value::Bool(!wanted);
        self.may_be_present && !self.ends.as_ref().is_some_and(|ends| ends.iter().all(is_other))
    }

    fn may_give(&self, wanted: bool, test: &Test) -> bool {
        match (test, self.text_ends().filter(|_| wanted)) {
            (Test::Null, _) if wanted => self.may_be_null,
            _ if !self.may_be_present => false,
            (Test::Ranges(ranges), _) if wanted => self.may_leave(&ranges.complement()),
            (Test::Ranges(ranges), _) => self.may_leave(ranges),
            (Test::Texts(set), Some((least, greatest))) => {
                set.iter().any(|text| (least..=greatest).contains(&text))
            }
            (Test::Like(like), Some((least, greatest))) => like.prefix().is_none_or(|prefix| {
                let prefix = prefix.as_str();
                least.starts_with(prefix) || (least..=greatest).contains(&prefix)
            }),
            _ => true,
        }
    }

    /// Whether a value may lie outside `ranges`.
    fn may_leave(&self, ranges: &Ranges) -> bool {
        let ordinal = |value| ranges.domain().ordinal(value);
        let ends = self
            .ends
            .as_ref()
            .and_then(|[least, greatest]| ordinal(least.value()).zip(ordinal(greatest.value())));
        let nan = ordinal(Value::Float(f64::NAN)).filter(|_| self.may_be_nan);
        ends.is_none_or(|ends| !ranges.covers(ends)) || nan.is_some_and(|nan| !ranges.contains(nan))
    }

    fn may_compare(&self, wanted: bool, comparison: Comparison, text: &str) -> bool {
        let Some((least, greatest)) = self.text_ends() else { return self.may_be_present };
        let possible = least.cmp(text)..=greatest.cmp(text);
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        orders
            .filter(|order| possible.contains(order))
            .any(|order| comparison.accepts(order) == wanted)
    }

    fn text_ends(&self) -> Option<(&str, &str)> {
        match self.ends.as_ref()?.each_ref().map(Constant::value) {
            [Value::Text(least), Value::Text(greatest)] => Some((least, greatest)),
            _ => None,
        }
    }
}
