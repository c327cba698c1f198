//! Checks rules against rows that name the streams they belong in.

use hashbrown::HashMap;

use super::rule_sets::{fitted, output_names, outputs, read_for};
use crate::files::pipeline::{Visited, Visitor};
use crate::files::route::Plan;
use crate::files::{Error, Explanation, Job, Place};
use crate::router::Part;
use crate::syntax::Source;
use crate::value::is_same_name;
use crate::{Builder, Fault, Router, Row, Scratch, Value, Vm, folded_name};

/// Explaining a row compiles each part of a condition, and more would not be read.
const MOST_EXPLAINED: usize = 20;

/// What [`Job::test`] finds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TestReport {
    /// The rows of all inputs.
    pub examples: u64,
    /// The rows that do not go where they say.
    pub mismatched: u64,
    /// The first few of those rows.
    pub mismatches: Vec<Mismatch>,
    /// The streams that took no row.
    pub unmatched: Vec<String>,
}

/// One example that does not go where it says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mismatch {
    /// The outputs that the example names. There are none if the row is malformed.
    pub expected: Vec<String>,
    /// The names among those that the rules do not have.
    pub unknown: Vec<String>,
    /// Where the row goes, with the conditions of the streams that differ.
    pub explanation: Explanation,
}

impl Job {
    /// Routes each row, and compares its outputs with those that its field `column` names. The field
    /// has the form that [`Job::tag`] writes, in any order; an empty one stands for `default`.
    ///
    /// ```
    /// use rowshunt::{Builder, files::Job};
    ///
    /// let examples = Job::from_reader("examples.csv", &b"n,to\n1,default\n9,big\n"[..]);
    /// let report = examples.test(&Builder::default().stream("big", "n > 5"), "to")?;
    /// assert_eq!((report.examples, report.mismatched), (2, 0));
    /// # Ok::<(), rowshunt::files::Error>(())
    /// ```
    pub fn test(&self, rules: &Builder, column: &str) -> Result<TestReport, Error> {
        let mut of_column = Builder::default();
        let reads_column = format!("`{}` IS NULL", column.replace('`', "``"));
        of_column.streams.push((String::new(), Source::new("the expected streams", &reads_column)));
        let names = output_names(rules);
        let mut tester = Tester {
            rules,
            column,
            positions: names.iter().enumerate().map(|(at, name)| (folded_name(name), at)).collect(),
            is_matched: vec![false; names.len()],
            names,
            compiled: None,
            explained: 0,
            has_expectation: None,
            report: TestReport::default(),
        };
        read_for(self, &[rules, &of_column], &mut tester)?;
        if tester.has_expectation == Some(false) {
            let help = "correct the field's name, or write `default` in it";
            return Err(Error::with_help(format!("no example has a value in `{column}`"), help));
        }
        let streams = tester.names.into_iter().zip(tester.is_matched).take(rules.streams.len());
        let unmatched = streams.filter(|(_, is_matched)| !is_matched).map(|(name, _)| name);
        Ok(TestReport { unmatched: unmatched.collect(), ..tester.report })
    }
}

struct Tester<'t> {
    rules: &'t Builder,
    column: &'t str,
    /// The outputs' names, and the position of each by its folded name.
    names: Vec<String>,
    positions: HashMap<String, usize>,
    is_matched: Vec<bool>,
    compiled: Option<Compiled>,
    explained: usize,
    /// Whether any row has a value in the column. `None` until a row has been read.
    has_expectation: Option<bool>,
    report: TestReport,
}

/// The rules for the fields of one input.
struct Compiled {
    rules: Builder,
    vm: Vm,
    /// A router that reads the column too.
    all_fields: Router,
}

enum Finding {
    Malformed(Fault),
    /// The expected names, the unknown ones, the outputs, and the conditions that differ.
    Differs([Vec<String>; 3], Vec<(String, Part)>),
}

impl Visitor for Tester<'_> {
    type Finding = Finding;

    fn enter(&mut self, plan: &Plan) -> Result<(), Error> {
        let rules = fitted(self.rules, plan);
        let vm = rules.build()?.vm();
        self.compiled = Some(Compiled { rules, vm, all_fields: plan.router.clone() });
        Ok(())
    }

    fn visit(&mut self, row: Visited<'_, '_>) -> Option<Finding> {
        self.report.examples += 1;
        let row = match row {
            Ok((columns, row)) => columns.row(row),
            Err(fault) => return Some(Finding::Malformed(fault.clone())),
        };
        let (Compiled { rules, vm, all_fields }, streams) =
            (self.compiled.as_mut()?, self.rules.streams.len());
        let scratch = Scratch::new(*all_fields.limits(), None);
        let column = all_fields.fields().find(|field| is_same_name(field.name(), self.column))?;
        let outcome = vm.route(&row);
        let taken: Vec<_> = outputs(outcome, streams).collect();
        taken.iter().for_each(|&output| self.is_matched[output] = true);
        let actual: Vec<_> = taken.iter().map(|&output| self.names[output].clone()).collect();
        let tag = row.value(column, &scratch);
        *self.has_expectation.get_or_insert(false) |= !tag.is_null();
        // A stream's name may hold a semicolon, which a CSV tag cannot tell from its own.
        let expected = match tag {
            Value::Text(text) if text == actual.join(";") => return None,
            value => names_in(value),
        };
        let position = |name: &String| self.positions.get(&folded_name(name)).copied();
        let mut wanted: Vec<_> = expected.iter().filter_map(position).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let unknown: Vec<_> =
            expected.iter().filter(|name| position(name).is_none()).cloned().collect();
        if wanted == taken && unknown.is_empty() {
            return None;
        }
        self.report.mismatched += 1;
        self.explained += 1;
        if self.explained > MOST_EXPLAINED {
            return None;
        }
        let mut values = vec![Value::Null; rules.schema.fields().len()];
        all_fields.fields().for_each(|field| values[field.index()] = row.value(field, &scratch));
        let fails = |stream| outcome.failures().iter().any(|failure| failure.stream() == stream);
        let differs = |&stream: &usize| {
            wanted.contains(&stream) != taken.contains(&stream)
                || fails(stream) && !wanted.contains(&(streams + 1))
        };
        let explain =
            |stream: usize| Some((self.names[stream].clone(), rules.explain(stream, &values)?));
        let conditions = (0..streams).filter(differs).filter_map(explain).collect();
        Some(Finding::Differs([expected, unknown, actual], conditions))
    }

    fn report(&mut self, finding: Finding, place: Place, text: Option<String>) {
        let ([expected, unknown, outputs], conditions) = match finding {
            Finding::Differs(names, conditions) => (names, Ok(conditions)),
            // The cells of a malformed row cannot be told apart, but a tag is the last of them.
            Finding::Malformed(_)
                if text.as_ref().is_some_and(|it| it.trim_end().ends_with("failed")) =>
            {
                return;
            }
            Finding::Malformed(fault) => {
                self.report.mismatched += 1;
                ([Vec::new(), Vec::new(), vec!["failed".to_owned()]], Err(fault))
            }
        };
        if self.report.mismatches.len() < MOST_EXPLAINED {
            let explanation = Explanation { place, text, outputs, conditions };
            self.report.mismatches.push(Mismatch { expected, unknown, explanation });
        }
    }
}

/// The names in a tag: a list of them, or one text with semicolons between them.
fn names_in(tag: Value<'_>) -> Vec<String> {
    let text = |value: &Value<'_>| match value {
        Value::Text(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    let mut names: Vec<_> = match tag {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(text).collect(),
        one => text(&one).split(';').map(|name| name.trim().to_owned()).collect(),
    };
    names.retain(|name| !name.is_empty());
    if names.is_empty() { vec!["default".to_owned()] } else { names }
}
