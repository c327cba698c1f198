//! Looks up one row, with the values of the fields that are read.

use std::num::NonZero;
use std::sync::Arc;

use super::planner::Binding;
use super::survey::Survey;
use crate::files::route::{Block, Plan};
use crate::files::run::without_panic;
use crate::files::table::{PieceCursor, Request};
use crate::files::{Error, Place};
use crate::value::Constant;
use crate::{Fault, Row, Scratch};

/// Which row [`Job::explain_at`](crate::files::Job::explain_at) is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// Rows count from 1, below the header.
    Row(NonZero<u64>),
    /// A line of a text file, as messages cite it. It may be any line of its row.
    Line(NonZero<u64>),
}

pub(crate) struct Sample {
    pub(crate) plan: Arc<Plan>,
    pub(crate) place: Place,
    pub(crate) text: Option<String>,
    /// The values of the router's fields, in their order.
    pub(crate) values: Result<Vec<Constant>, Fault>,
}

pub(crate) fn sample(survey: &Survey<'_>, lookup: Lookup) -> Result<Sample, Error> {
    if matches!(lookup, Lookup::Line(_)) && survey.inputs.len() > 1 {
        return Err(Error::with_help(
            "each input has lines of its own",
            "name the one file that has the line",
        ));
    }
    let mut seen = 0;
    for position in 0..survey.inputs.len() {
        let (table, binding) = survey.take(position)?;
        let projection = binding.plan.whole_fields();
        let request = Request { projection: &projection, ..binding.request() };
        let mut cursor = table.cursor(&request);
        let found = without_panic(
            || survey.inputs[position].name(),
            || {
                if let Lookup::Row(wanted) = lookup {
                    seen += cursor.skip(wanted.get() - 1 - seen)?;
                }
                loop {
                    survey.planner.run.control.check()?;
                    let is_last = cursor.advance()?;
                    cursor.enter();
                    if let Some(sample) = find(&mut *cursor, &binding, lookup, &mut seen)? {
                        return Ok(Some(sample));
                    }
                    cursor.leave()?;
                    survey.planner.run.report_progress();
                    if is_last {
                        return Ok(None);
                    }
                }
            },
        )?;
        if let Some(sample) = found {
            return Ok(sample);
        }
    }
    Err(Error::unusable(match lookup {
        Lookup::Row(row) => format!("there is no row {row}: the input has {seen}"),
        Lookup::Line(line) => format!("there is no row at line {line}"),
    }))
}

/// The wanted row, if it is in the cursor's piece. `seen` counts the rows.
fn find(
    cursor: &mut dyn PieceCursor,
    binding: &Binding,
    lookup: Lookup,
    seen: &mut u64,
) -> Result<Option<Sample>, Error> {
    let at_line = match lookup {
        Lookup::Row(_) => None,
        Lookup::Line(line) => row_at(cursor, line.get())?,
    };
    let mut found = None;
    cursor.scan(&mut |block| {
        let is_wanted = |&row: &usize| {
            *seen += 1;
            matches!(lookup, Lookup::Row(wanted) if wanted.get() == *seen) || at_line == Some(row)
        };
        let wanted = block.rows().map(|(row, _)| block.first + row).find(is_wanted);
        if let Some(row) = wanted {
            block.with_constants(&binding.constants, |block| {
                found = Some((row, values_of(&block, row, &binding.plan)))
            });
        }
    })?;
    let plan = Arc::clone(&binding.plan);
    Ok(found.map(|(row, values)| Sample {
        plan,
        place: cursor.place(row),
        text: cursor.text(row),
        values,
    }))
}

/// The row of the cursor's piece that has this line.
fn row_at(cursor: &mut dyn PieceCursor, line: u64) -> Result<Option<usize>, Error> {
    let mut rows = Vec::new();
    cursor.scan(&mut |block| rows.extend(block.rows().map(|(row, _)| block.first + row)))?;
    if rows.first().is_some_and(|&row| cursor.place(row).unit() != "line") {
        return Err(Error::with_help(
            "the input has no lines",
            "the setting `row` takes a row's number",
        ));
    }
    let started = rows.partition_point(|&row| cursor.place(row).number() <= line);
    Ok(rows[..started].last().copied().filter(|&row| {
        let text = cursor.text(row).unwrap_or_default();
        let breaks = text.replace("\r\n", "\n").matches(['\n', '\r']).count();
        line <= cursor.place(row).number() + breaks as u64
    }))
}

fn values_of(block: &Block<'_>, row: usize, plan: &Plan) -> Result<Vec<Constant>, Fault> {
    let row = row - block.first;
    if let Some((_, Some(fault))) = block.skipped.iter().find(|(at, _)| *at == row) {
        return Err(fault.clone());
    }
    let (scratch, row) = (Scratch::new(*plan.router.limits(), None), block.columns.row(row));
    Ok(plan.router.fields().map(|field| Constant::new(row.value(field, &scratch))).collect())
}
