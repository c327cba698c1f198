//! Visits every row in order on one thread, for work that routes a row more than once.

use std::sync::Arc;

use super::survey::Survey;
use crate::Fault;
use crate::files::route::Plan;
use crate::files::run::without_panic;
use crate::files::table::{Additions, Request};
use crate::files::{Error, Place};
use crate::vm::batch::Columns;

/// A row as its number among some columns, or why it is malformed.
pub(crate) type Visited<'v, 'b> = Result<(&'v Columns<'b>, usize), &'v Fault>;

pub(crate) trait Visitor {
    /// What is worth reporting about one row.
    type Finding;

    /// The rows that follow have the fields of `plan`.
    fn enter(&mut self, plan: &Plan) -> Result<(), Error>;

    fn visit(&mut self, row: Visited<'_, '_>) -> Option<Self::Finding>;

    /// Takes back a finding, once the place and the text of its row are known.
    fn report(&mut self, finding: Self::Finding, place: Place, text: Option<String>);
}

pub(crate) fn walk(survey: &Survey<'_>, visitor: &mut impl Visitor) -> Result<(), Error> {
    let (run, mut entered) = (survey.planner.run, None);
    for (position, input) in survey.inputs.iter().enumerate() {
        let (table, binding) = survey.take(position)?;
        if !entered.as_ref().is_some_and(|plan| Arc::ptr_eq(plan, &binding.plan)) {
            visitor.enter(entered.insert(Arc::clone(&binding.plan)))?;
        }
        let projection = binding.plan.whole_fields();
        let request = Request {
            projection: &projection,
            fields: &binding.fields,
            schema: &binding.plan.rules.schema,
            constants: &binding.constants,
            pruner: None,
            additions: Additions::default(),
            copies: false,
            is_followed: false,
        };
        let (mut cursor, mut findings) = (table.cursor(&request), Vec::new());
        let mut read_piece = || {
            run.control.check()?;
            let is_last = cursor.advance()?;
            cursor.enter();
            cursor.scan(&mut |block| {
                block.with_constants(&binding.constants, |block| {
                    for (row, fault) in block.rows() {
                        let finding = visitor.visit(fault.map_or(Ok((&block.columns, row)), Err));
                        findings.extend(finding.map(|finding| (block.first + row, finding)));
                    }
                });
            })?;
            for (row, finding) in findings.drain(..) {
                visitor.report(finding, cursor.place(row), cursor.text(row));
            }
            cursor.leave()?;
            run.report_progress();
            Ok(is_last)
        };
        while !without_panic(|| input.name(), &mut read_piece)? {}
    }
    run.control.check()
}
