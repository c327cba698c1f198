//! Takes conditions through every stage: check, optimize, emit.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use hashbrown::HashSet;

use super::Builder;
use super::stream_names::StreamNames;
use crate::bytecode::{Address, Emitter, KeySource, Program, Prologue};
use crate::check::Checker;
use crate::coerce::CastMode;
use crate::index::{Index, Keyed, Subject, WordTable};
use crate::ir::{Expr, Node};
use crate::json::Projection;
use crate::optimize::{self, Conjuncts, Tuner};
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
    /// The index for single rows, whose keys the program's prologue computes.
    pub(super) index: Arc<Index>,
    /// A copy of that index's table of one word, which spares each row a load.
    pub(super) word_table: Option<WordTable>,
    /// The index for blocks of rows, if one pays, and the source of each of its keys.
    pub(super) block_index: Option<(Arc<Index>, Vec<KeySource>)>,
    /// The simplified conditions, by which [`Router::rules_out`](super::Router::rules_out) judges.
    #[cfg(feature = "files")]
    pub(super) prunable: Option<Vec<Conjuncts>>,
    pub(super) names: Vec<String>,
    pub(super) sources: Vec<Source>,
    pub(super) fields_read: Vec<usize>,
    pub(super) projection: Arc<Projection>,
    /// The fields in which a batch's text has to be valid UTF-8.
    #[cfg(feature = "arrow")]
    pub(super) decoded_fields: Vec<u32>,
    /// For each stream, the fields that its condition names.
    pub(super) fields_named: Vec<Box<[u32]>>,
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
        let (mut errors, mut names) = (builder.malformed_rules.clone(), StreamNames::default());
        for (at, (name, source)) in (0..).zip(streams) {
            errors.extend(names.claim(name).err().map(|error| CompileError::new(error, source)));
            match checker.condition(at, &source.text) {
                Ok(condition) => conditions.push(condition),
                Err(error) => errors.push(CompileError::new(error, source)),
            }
            compiled.take_warnings(&checker, source);
            if checker.coercer().is_over_limit() {
                break;
            }
        }
        CompileError::of_all(errors)?;
        let fields = compiled.note_fields(&conditions, &checker);
        let mut conditions: Vec<_> = conditions.iter().map(Expr::conjuncts).collect();
        let ((index, subjects), for_blocks) = match builder.optimize {
            true => compiled.optimize(&mut conditions),
            false => (Index::without_keys(streams.len()), None),
        };
        // The bytecode shares the value of a key that many streams test, and computes others again.
        let popular_keys = subjects.iter().filter(|it| it.is_popular() && !it.is_cheap());
        let keys = popular_keys.chain(for_blocks.iter().flat_map(|(_, subjects)| subjects));
        let roots = conditions.iter().flatten().chain(keys.map(|subject| &subject.expr));
        let mut emitter = Emitter::new(checker.fields(), roots, builder.optimize);
        compiled.starts = conditions.iter().map(|conjuncts| emitter.condition(conjuncts)).collect();
        compiled.block_index = for_blocks.map(|(index, subjects)| {
            (index, subjects.iter().map(|subject| emitter.key(&subject.expr)).collect())
        });
        let prologue = Prologue::emit(&mut emitter, &fields, (&index, &subjects));
        (compiled.word_table, compiled.index) = (index.word_table.clone(), index);
        compiled.finish(emitter, prologue, &checker);
        Ok(compiled)
    }

    /// Rewrites and lints the conditions, and gives their indexes for rows and for blocks.
    fn optimize(&mut self, conditions: &mut Vec<Conjuncts>) -> (Keyed, Option<Keyed>) {
        let (simplified, mut tuner) = (optimize::simplify(conditions), Tuner::new());
        let twins = optimize::twins(conditions, self.sources.iter().map(|source| &*source.text));
        for (stream, warning) in optimize::lint(&simplified, &self.names, &twins, self.first_match)
        {
            self.warnings.push(Warning::new(warning, &self.sources[stream]));
        }
        *conditions = tuner.conditions(&simplified);
        let (mut for_rows, mut for_blocks) = Index::build(&simplified, conditions);
        for (_, subjects) in for_blocks.iter_mut().chain([&mut for_rows]) {
            subjects.iter_mut().for_each(|it: &mut Subject| it.expr = tuner.expression(&it.expr));
        }
        #[cfg(feature = "files")]
        if simplified.len() <= MOST_PRUNABLE_STREAMS {
            self.prunable = Some(simplified);
        }
        (for_rows, for_blocks)
    }

    /// Records the fields that each root names, and gives the nodes of them all. `roots` are not
    /// yet optimised, so what is read does not depend on the optimizer.
    fn note_fields(&mut self, roots: &[Expr], checker: &Checker) -> Vec<Expr> {
        let mut all = BTreeMap::new();
        for root in roots {
            let own = fields_in(root);
            self.fields_named.push(own.keys().copied().collect());
            all.extend(own);
        }
        self.fields_read = all.keys().map(|&position| position as usize).collect();
        let fields = checker.fields();
        let read = self.fields_read.iter().map(|&position| (position, &fields[position]));
        self.projection = Arc::new(Projection::of_fields(read).narrowed_to(roots));
        #[cfg(feature = "arrow")]
        {
            self.decoded_fields = super::batch::decoding::decoded_fields(roots);
        }
        all.into_values().cloned().collect()
    }

    /// Compiles an expression to two routines: one gives its value, and the other that value as text.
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
        let fields = compiled.note_fields(&roots, &checker);
        if builder.optimize {
            roots = optimize::expressions(&roots);
        }
        let mut emitter = Emitter::new(checker.fields(), &roots, builder.optimize);
        compiled.starts = roots.iter().map(|root| emitter.expression(root)).collect();
        let prologue = Prologue::emit(&mut emitter, &fields, (&compiled.index, &[]));
        compiled.finish(emitter, prologue, &checker);
        Ok((compiled, ty))
    }

    fn empty(builder: &Builder, streams: &[(String, Source)]) -> Compiled {
        let (names, sources) = streams.iter().cloned().unzip();
        Compiled {
            program: Program::default(),
            starts: Vec::new(),
            index: Index::without_keys(0).0,
            word_table: None,
            block_index: None,
            #[cfg(feature = "arrow")]
            decoded_fields: Vec::new(),
            #[cfg(feature = "files")]
            prunable: None,
            names,
            sources,
            fields_read: Vec::new(),
            projection: Arc::default(),
            fields_named: Vec::new(),
            warnings: Vec::new(),
            first_match: builder.first_match,
            now: builder.now,
            limits: builder.settings.limits,
        }
    }

    fn take_warnings(&mut self, checker: &Checker, source: &Source) {
        let warnings = checker.coercer().take_warnings().into_iter();
        // The true and false streams of a Hop filter share one source, whose warnings are given once.
        if !self.warnings.last().is_some_and(|last| last.is_about(source)) {
            self.warnings.extend(warnings.map(|warning| Warning::new(warning, source)));
        }
    }

    fn finish(&mut self, mut emitter: Emitter, prologue: Prologue, checker: &Checker) {
        let fields = checker.fields();
        for &index in &self.fields_read {
            let ty = fields[index].arriving_ty();
            let untyped = checker.coercer().whole_if_integer(Expr::variable(0, Type::Any), ty);
            if let Ok(conversion) = checker.coercer().cast_in(CastMode::Ansi, untyped, ty) {
                emitter.converter(index, &conversion);
            }
        }
        self.program = Program { prologue, ..emitter.finish() };
    }

    #[inline(always)]
    pub(super) fn read(&self) -> FieldsRead<'_> {
        FieldsRead {
            positions: &self.fields_read,
            #[cfg(feature = "arrow")]
            decoded: &self.decoded_fields,
            fields: &self.program.fields,
        }
    }

    pub(super) fn disassemble(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let streams = self.names.iter().map(|name| format!("stream {name}"));
        let mut headings: Vec<_> = self.starts.iter().copied().zip(streams).collect();
        if self.index.spare_key() > 0 {
            self.index.describe("rows", &self.names, f)?;
        }
        if let Some((index, sources)) = &self.block_index {
            index.describe("batches", &self.names, f)?;
            for (at, (source, classifier)) in sources.iter().zip(&index.classifiers).enumerate() {
                let name = match *source {
                    KeySource::Field(field) => {
                        self.program.fields[field as usize].name().to_owned()
                    }
                    KeySource::Routine(start) => {
                        headings.push((start, format!("batch key {at}")));
                        format!("batch key {at}")
                    }
                };
                writeln!(f, "  {name} by {classifier}")?;
            }
        }
        self.program.disassemble(headings.into_iter(), f)
    }
}

/// The nodes of the fields that `root` names, by position.
fn fields_in(root: &Expr) -> BTreeMap<u32, &Expr> {
    let (mut seen, mut fields, mut pending) = (HashSet::new(), BTreeMap::new(), vec![root]);
    while let Some(expr) = pending.pop() {
        match expr.node() {
            Node::Constant(_) => {}
            Node::Field(position) => _ = fields.insert(*position, expr),
            node if seen.insert(expr.id()) => node.for_each_child(|child| pending.push(child)),
            _ => {}
        }
    }
    fields
}
