//! An expression's values for the rows of a batch.

use std::ops::Range;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::ArrowError;
use arrow_select::concat::concat;

use super::blocks;
use crate::router::expression::{TEXT, VALUE};
use crate::router::{Expression, Failure, Vm};
use crate::value::{Constant, Value, to_arrow};
use crate::vector::Rows;
use crate::vm::batch::{BlockVm, Columns, OverBudget};

type Text = Result<Option<String>, Failure>;

/// Each failure with its row, in the order of rows.
type Failures = Vec<(usize, Failure)>;

impl Expression {
    /// The expression's value for each row of `batch`, and the rows that failed, whose values are null.
    ///
    /// The array's type is the one that [`Schema::from_arrow`](crate::Schema::from_arrow) reads as
    /// [`Expression::ty`]. An untyped expression has none, and must be cast.
    ///
    /// ```
    /// use rowshunt::arrow_array::{Float64Array, record_batch};
    /// use rowshunt::{Router, Schema};
    ///
    /// let batch = record_batch!(("n", Int32, [4, 0]))?;
    /// let builder = Router::builder(&Schema::from_arrow(&batch.schema()));
    /// let (values, failures) = builder.build_expression("10 / n")?.value_batch(&batch)?;
    /// assert_eq!(&*values, &Float64Array::from(vec![Some(2.5), None]));
    /// assert_eq!((failures[0].0, failures[0].1.fault().code()), (1, "DIVIDE_BY_ZERO"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn value_batch(&mut self, batch: &RecordBatch) -> Result<(ArrayRef, Failures), ArrowError> {
        let (ty, router) = (self.ty().clone(), self.vm.router.clone());
        let (columns, len) = (Columns::new(batch, router.fields())?, batch.num_rows());
        let (mut arrays, mut failures) = (vec![to_arrow(&ty, &[])?], Vec::new());
        self.vm
            .with_clock_stopped(|vm| {
                for rows in blocks(len) {
                    let mut kept = Vec::with_capacity(rows.len());
                    vm.visit_block(VALUE, &columns, rows, &mut |row, value| {
                        let value = value.map_err(|failure| failures.push((row, failure.clone())));
                        kept.push(Constant::new(value.unwrap_or_default()));
                    });
                    arrays.push(to_arrow(
                        &ty,
                        &kept.iter().map(Constant::value).collect::<Vec<_>>(),
                    )?);
                }
                concat(&arrays.iter().map(|array| &**array).collect::<Vec<_>>())
            })
            .map(|values| (values, failures))
    }

    /// The expression's value for each row of `batch`, cast to string; `None` is NULL.
    pub fn text_batch(&mut self, batch: &RecordBatch) -> Result<Vec<Text>, ArrowError> {
        let router = self.vm.router.clone();
        let columns = Columns::new(batch, router.fields())?;
        let mut texts = Vec::with_capacity(batch.num_rows());
        self.for_each_text(&columns, batch.num_rows(), |_, text| {
            texts.push(text.map(|text| text.map(str::to_owned)).map_err(Failure::clone));
        });
        Ok(texts)
    }

    /// The expression's value for one row of `batch`, cast to string; `None` is NULL.
    ///
    /// # Panics
    /// If the batch has no such row.
    pub fn text_batch_row(&mut self, batch: &RecordBatch, row: usize) -> Result<Text, ArrowError> {
        let router = self.vm.router.clone();
        let columns = Columns::new(batch, router.fields())?;
        Ok(self.text(&columns.row(row)).map(|text| text.map(str::to_owned)))
    }

    /// Visits each of the `len` rows in order, with its value cast to string.
    pub(crate) fn for_each_text(
        &mut self,
        columns: &Columns<'_>,
        len: usize,
        mut visit: impl FnMut(usize, Result<Option<&str>, &Failure>),
    ) {
        self.vm.with_clock_stopped(|vm| {
            for rows in blocks(len) {
                vm.visit_block(TEXT, columns, rows, &mut |row, value| {
                    visit(row, value.map(text_of))
                });
            }
        });
    }
}

impl Vm {
    /// Visits `rows` in order, each with the value of `routine`.
    fn visit_block(
        &mut self,
        routine: usize,
        columns: &Columns<'_>,
        rows: Range<usize>,
        visit: &mut impl FnMut(usize, Result<Value<'_>, &Failure>),
    ) {
        if columns.suit_a_block(rows.clone(), &self.router.0.decoded_fields)
            && self.visit_at_once(routine, columns, rows.clone(), visit).is_ok()
        {
            return;
        }
        for row in rows {
            visit(row, self.evaluate(routine, &columns.row(row)).as_ref().copied());
        }
    }

    /// Runs the batch VM, and visits no row unless the whole block is within its budget.
    fn visit_at_once(
        &mut self,
        routine: usize,
        columns: &Columns<'_>,
        rows: Range<usize>,
        visit: &mut impl FnMut(usize, Result<Value<'_>, &Failure>),
    ) -> Result<(), OverBudget> {
        self.scratch.reset();
        let compiled = &*self.router.0;
        let mut machine = BlockVm::new(&compiled.program, columns, rows.clone(), &self.scratch);
        let (_, values) = machine.evaluate(compiled.starts[routine], Rows::first(rows.len()))?;
        machine.stops.sort_by_key(|(row, _)| *row);
        let mut stops = machine.stops.into_iter().peekable();
        for row in 0..rows.len() {
            match stops.next_if(|(at, _)| *at == row) {
                None => visit(rows.start + row, Ok(values.get(row))),
                Some((_, stop)) => visit(rows.start + row, Err(&Failure::new(compiled, 0, stop))),
            }
        }
        Ok(())
    }
}

fn text_of(value: Value<'_>) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}
