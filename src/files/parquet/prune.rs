//! Tells from a row group's statistics that none of its rows can match or fail.

use std::cmp::Ordering;

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::basic::{ColumnOrder, SortOrder, Type as Physical};

use super::file::Slice;
use crate::ir::{Comparison, Expr, Hint, Node, Ranges, Test};
use crate::optimize::{Conjuncts, simplify};
use crate::value::{Constant, recurse};
use crate::vm::batch::Columns;
use crate::{Builder, FieldRef, Limits, Router, Row, Scratch, Value};

/// More streams hardly ever all miss a row group.
const MOST_STREAMS: usize = 16;

/// A condition is a graph, whose walk as a tree may have no practical end.
const MOST_STEPS: usize = 1 << 16;

pub(super) struct Pruner {
    router: Router,
    conditions: Vec<Conjuncts>,
}

/// What the statistics say of one field.
struct Extent {
    may_be_null: bool,
    may_be_present: bool,
    /// No value is less than the first or greater than the second, NaN aside.
    bounds: Option<[Constant; 2]>,
    may_be_nan: bool,
}

struct Judge {
    extents: Vec<(usize, Extent)>,
    steps: usize,
}

impl Pruner {
    pub(super) fn new(rules: &Builder, router: &Router) -> Option<Pruner> {
        let checker = rules.checker().ok().filter(|_| rules.streams.len() <= MOST_STREAMS)?;
        let checked = (0..).zip(&rules.streams).map(|(at, (_, source))| {
            checker.condition(at, &source.text).ok().map(|condition| condition.conjuncts())
        });
        let conditions = simplify(&checked.collect::<Option<Vec<_>>>()?);
        Some(Pruner { router: router.clone(), conditions })
    }

    /// Whether every row of the slice goes to `default`.
    pub(super) fn rules_out(&self, slice: &Slice) -> bool {
        let extent = |field: FieldRef| Some((field.index(), Extent::of(slice, field)?));
        let mut judge =
            Judge { extents: self.router.fields().filter_map(extent).collect(), steps: 0 };
        // A term that can fail has to run, unless an earlier one has ended the evaluation.
        self.conditions.iter().all(|terms| {
            terms.iter().take_while(|term| !term.has_effect()).any(|term| !judge.may_be(true, term))
        })
    }
}

impl Extent {
    fn of(slice: &Slice, field: FieldRef) -> Option<Extent> {
        let (metadata, group) = (&slice.file.metadata, slice.group());
        let (stored, arrow) = (metadata.parquet_schema(), metadata.schema().field(field.index()));
        let leaf = (0..stored.num_columns())
            .find(|&at| stored.get_column_root_idx(at) == field.index())?;
        let chunk = Some(group.column(leaf)).filter(|_| !arrow.data_type().is_nested())?;
        let statistics = chunk.statistics()?;

        // Early writers compared everything as signed numbers, and bytes too.
        let order = metadata.metadata().file_metadata().column_order(leaf);
        let is_number =
            !matches!(chunk.column_type(), Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY);
        let is_trusted = match order {
            ColumnOrder::UNKNOWN => false,
            _ if slice.file.calendar.affects(arrow.data_type(), chunk.column_type()) => false,
            _ if order != ColumnOrder::UNDEFINED && !statistics.is_min_max_deprecated() => true,
            _ => is_number && chunk.column_descr().sort_order() != SortOrder::UNSIGNED,
        };
        let bounds = || {
            let converter = StatisticsConverter::from_column_index(leaf, arrow, stored).ok()?;
            let ends = [converter.row_group_mins([group]), converter.row_group_maxes([group])];
            let [least, greatest] = ends.map(|end| {
                let batch = RecordBatch::try_from_iter([(field.name(), end.ok()?)]).ok()?;
                let columns = Columns::new(&batch, [field].into_iter()).ok()?;
                match columns.row(0).value(field, &Scratch::new(Limits::default(), None)) {
                    Value::Null => None,
                    Value::Float(number) if number.is_nan() => None,
                    value => Some(Constant::new(value)),
                }
            });
            Some([least?, greatest?])
        };
        let nulls = statistics.null_count_opt();
        Some(Extent {
            may_be_null: nulls != Some(0),
            may_be_present: nulls != Some(group.num_rows() as u64),
            bounds: is_trusted.then(bounds).flatten(),
            may_be_nan: field.ty().is_floating() && statistics.nan_count_opt() != Some(0),
        })
    }

    fn may_give(&self, wanted: bool, test: &Test) -> bool {
        let texts = self.text_bounds().filter(|_| wanted);
        match (test, texts) {
            (Test::Null, _) => {
                if wanted {
                    self.may_be_null
                } else {
                    self.may_be_present
                }
            }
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
            .bounds
            .as_ref()
            .and_then(|[least, greatest]| ordinal(least.value()).zip(ordinal(greatest.value())));
        let nan = ordinal(Value::Float(f64::NAN)).filter(|_| self.may_be_nan);
        ends.is_none_or(|ends| !ranges.covers(ends)) || nan.is_some_and(|nan| !ranges.contains(nan))
    }

    fn may_compare(&self, wanted: bool, comparison: Comparison, text: &str) -> bool {
        let Some((least, greatest)) = self.text_bounds() else { return self.may_be_present };
        let possible = least.cmp(text)..=greatest.cmp(text);
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        orders
            .filter(|order| possible.contains(order))
            .any(|order| comparison.accepts(order) == wanted)
    }

    fn text_bounds(&self) -> Option<(&str, &str)> {
        match self.bounds.as_ref()?.each_ref().map(Constant::value) {
            [Value::Text(least), Value::Text(greatest)] => Some((least, greatest)),
            _ => None,
        }
    }
}

impl Judge {
    /// False only if `term` is `wanted` for no row.
    fn may_be(&mut self, wanted: bool, term: &Expr) -> bool {
        self.steps += 1;
        match term.node() {
            _ if self.steps > MOST_STEPS => true,
            Node::Constant(constant) => constant.value() == Value::Bool(wanted),
            Node::Not(inner) => recurse(|| self.may_be(!wanted, inner)),
            Node::And(terms) | Node::Or(terms) => {
                let mut each = terms.iter().map(|term| recurse(|| self.may_be(wanted, term)));
                let needs_all = matches!(term.node(), Node::And(_)) == wanted;
                if needs_all { each.all(|may| may) } else { each.any(|may| may) }
            }
            Node::Field(_) => self.extent(term).is_none_or(|extent| {
                let other = Value::Bool(!wanted);
                extent
                    .bounds
                    .as_ref()
                    .is_none_or(|ends| ends.iter().any(|end| end.value() != other))
            }),
            Node::Test(subject, test) => {
                self.extent(subject).is_none_or(|extent| extent.may_give(wanted, test))
            }
            Node::Call(kernel, sides) => match (kernel.meaning(), &sides[..]) {
                (Hint::Compare(comparison), [left, right]) => {
                    let sides = [(left, comparison, right), (right, comparison.mirrored(), left)];
                    sides.into_iter().all(|(subject, comparison, constant)| {
                        let known = self.extent(subject).zip(constant.text());
                        known.is_none_or(|(extent, text)| {
                            extent.may_compare(wanted, comparison, text)
                        })
                    })
                }
                _ => true,
            },
            _ => true,
        }
    }

    fn extent(&self, subject: &Expr) -> Option<&Extent> {
        let &Node::Field(field) = subject.before_retyping().node() else { return None };
        self.extents.iter().find(|(at, _)| *at == field as usize).map(|(_, extent)| extent)
    }
}
