//! Takes conditions through every stage: check, optimize, emit.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashSet;

use super::Builder;
use crate::bytecode::{Address, Emitter, KeySource, Program};
use crate::check::Checker;
use crate::coerce::CastMode;
use crate::ir::{Expr, Node};
use crate::json::Projection;
use crate::optimize::{self, index::Index};
use crate::syntax::{CompileError, Source, Warning};
use crate::value::{Limits, Timestamp, Type};
use crate::vm::FieldsRead;

/// More streams hardly ever all miss a row group, and their conditions take much memory.
#[cfg(feature = "files")]
const MOST_PRUNABLE_STREAMS: usize = 256;

pub(super) struct Compiled {
    pub(super) program: Program,
    /// The routine of each stream.
    pub(super) starts: Vec<Address>,
    pub(super) index: Option<(Index, Vec<KeySource>)>,
    /// The simplified conditions, by which [`Router::rules_out`](super::Router::rules_out) judges.
    #[cfg(feature = "files")]
    pub(super) prunable: Option<Vec<optimize::Conjuncts>>,
    pub(super) names: Vec<String>,
    pub(super) sources: Vec<Source>,
    pub(super) fields_read: Vec<usize>,
    pub(super) projection: Arc<Projection>,
    pub(super) warnings: Vec<Warning>,
    pub(super) first_match: bool,
    pub(super) now: Option<Timestamp>,
    pub(super) limits: Limits,
}

impl Compiled {
    pub(super) fn streams(
        builder: &Builder,
        streams: &[(String, Source)],
    ) -> Result<Compiled, CompileError> {
        let checker = builder.checker()?;
        let mut compiled = Compiled::empty(builder, streams);
        let mut conditions = Vec::with_capacity(streams.len());
        for (at, (_, source)) in (0..).zip(streams) {
            let condition = checker.condition(at, &source.text);
            conditions.push(condition.map_err(|error| CompileError::new(error, source))?);
            compiled.take_warnings(&checker, source);
        }
        compiled.note_reads(&conditions, &checker);
        let mut conditions: Vec<_> = conditions.iter().map(Expr::conjuncts).collect();
        let mut index = None;
        if builder.optimize {
            let simplified = optimize::simplify(&conditions);
            for (stream, warning) in
                optimize::lint(&simplified, &compiled.names, builder.first_match)
            {
                compiled.warnings.push(Warning::new(warning, &streams[stream].1));
            }
            (conditions, index) = optimize::plan(&simplified);
            #[cfg(feature = "files")]
            if simplified.len() <= MOST_PRUNABLE_STREAMS {
                compiled.prunable = Some(simplified);
            }
        }
        let roots = conditions.iter().chain(index.iter().map(|(_, keys)| keys)).flatten();
        let mut emitter = Emitter::new(checker.fields(), roots, builder.optimize);
        compiled.starts = conditions.iter().map(|conjuncts| emitter.condition(conjuncts)).collect();
        compiled.index =
            index.map(|(index, keys)| (index, keys.iter().map(|key| emitter.key(key)).collect()));
        compiled.finish(emitter, &checker);
        Ok(compiled)
    }

    /// Two routines: one gives the expression's value, and the other that value as text.
    pub(super) fn expression(
        builder: &Builder,
        source: Source,
    ) -> Result<(Compiled, Type), CompileError> {
        let checker = builder.checker()?;
        let mut compiled = Compiled::empty(builder, &[("expression".to_owned(), source.clone())]);
        let refuse = |error| CompileError::new(error, &source);
        let value = checker.expression(0, &source.text).map_err(refuse)?;
        let text = checker.coercer().cast(value.clone(), &Type::String).map_err(refuse)?;
        compiled.take_warnings(&checker, &source);
        let ty = value.ty().clone();
        let mut roots = vec![value, text];
        compiled.note_reads(&roots, &checker);
        if builder.optimize {
            roots = optimize::expressions(&roots);
        }
        let mut emitter = Emitter::new(checker.fields(), &roots, builder.optimize);
        compiled.starts = roots.iter().map(|root| emitter.expression(root)).collect();
        compiled.finish(emitter, &checker);
        Ok((compiled, ty))
    }

    fn empty(builder: &Builder, streams: &[(String, Source)]) -> Compiled {
        let (names, sources) = streams.iter().cloned().unzip();
        Compiled {
            program: Program::default(),
            starts: Vec::new(),
            index: None,
            #[cfg(feature = "files")]
            prunable: None,
            names,
            sources,
            fields_read: Vec::new(),
            projection: Arc::default(),
            warnings: Vec::new(),
            first_match: builder.first_match,
            now: builder.now,
            limits: builder.settings.limits,
        }
    }

    /// `roots` are not yet optimised, so what is read does not depend on the optimizer.
    fn note_reads(&mut self, roots: &[Expr], checker: &Checker) {
        self.fields_read = fields_read(roots);
        let fields = checker.fields();
        let read = self.fields_read.iter().map(|&position| (position, &fields[position]));
        self.projection = Arc::new(Projection::of_fields(read).narrowed_to(roots));
    }

    fn take_warnings(&mut self, checker: &Checker, source: &Source) {
        let warnings = checker.coercer().take_warnings().into_iter();
        // The two sides of a Hop filter come from one place, which needs its warnings once.
        if !self.warnings.last().is_some_and(|last| last.is_about(source)) {
            self.warnings.extend(warnings.map(|warning| Warning::new(warning, source)));
        }
    }

    fn finish(&mut self, mut emitter: Emitter, checker: &Checker) {
        let fields = checker.fields();
        for &index in &self.fields_read {
            let (untyped, ty) = (Expr::variable(0, Type::Any), fields[index].arriving_ty());
            if let Ok(conversion) = checker.coercer().cast_in(CastMode::Ansi, untyped, ty) {
                emitter.converter(index, &conversion);
            }
        }
        self.program = emitter.finish();
    }

    #[inline(always)]
    pub(super) fn read(&self) -> FieldsRead<'_> {
        FieldsRead { positions: &self.fields_read, fields: &self.program.fields }
    }

    pub(super) fn disassemble(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let streams = self.names.iter().map(|name| format!("stream {name}"));
        let mut headings: Vec<_> = self.starts.iter().copied().zip(streams).collect();
        if let Some((index, keys)) = &self.index {
            let keys = keys.iter().enumerate().map(|(at, key)| match *key {
                KeySource::Field(field) => self.program.fields[field as usize].name().to_owned(),
                KeySource::Routine(start) => {
                    headings.push((start, format!("key {at}")));
                    format!("key {at}")
                }
            });
            index.describe(keys, &self.names, f)?;
        }
        self.program.disassemble(headings.into_iter(), f)
    }
}

fn fields_read(roots: &[Expr]) -> Vec<usize> {
    let (mut seen, mut fields) = (HashSet::new(), Vec::new());
    let mut pending: Vec<_> = roots.iter().collect();
    while let Some(expr) = pending.pop() {
        match expr.node() {
            _ if !seen.insert(expr.id()) => {}
            Node::Field(index) => fields.push(*index as usize),
            node => node.for_each_child(|child| pending.push(child)),
        }
    }
    fields.sort_unstable();
    fields.dedup();
    fields
}
