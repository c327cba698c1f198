//! Compiles the conditions for the fields that each input turns out to have.

use std::sync::{Arc, Mutex, OnceLock};

use super::formats;
use crate::files::inputs::{Input, Partition, value_in};
use crate::files::route::{Plan, Task};
use crate::files::run::Run;
use crate::files::table::{Additions, Request, Table};
use crate::files::turns::lock;
use crate::files::{Error, Format};
use crate::value::is_same_name;
use crate::{Builder, Field, Schema, Timestamp, Type};

/// The files of a folder have a few schemas. Where they have more, the oldest plan makes room.
const KEPT_PLANS: usize = 16;

pub(super) struct Planner<'r> {
    pub(super) run: &'r Run<'r>,
    pub(super) task: Task<'r>,
    rules: Builder,
    /// The types that the user has given to fields.
    pub(super) declared: Vec<Field>,
    /// The fields that some input has. They are NULL in an input that lacks them.
    pub(super) known: Vec<String>,
    untyped: OnceLock<Option<Plan>>,
    wanted: OnceLock<Vec<String>>,
    plans: Mutex<Vec<(Format, Schema, Arc<Plan>)>>,
}

/// A plan, and where one input's values for it come from.
pub(super) struct Binding {
    pub(super) plan: Arc<Plan>,
    /// The fields that are read from the file.
    pub(super) fields: Vec<(usize, String)>,
    /// The fields that are the same in all rows: those of its folders, and those that it lacks.
    pub(super) constants: Vec<(usize, Option<String>)>,
    pub(super) lacking: Vec<String>,
}

impl Binding {
    /// A request for the fields alone.
    pub(super) fn request(&self) -> Request<'_> {
        Request {
            fields: &self.fields,
            projection: &self.plan.projection,
            schema: &self.plan.rules.schema,
            constants: &self.constants,
            pruner: None,
            additions: Additions::default(),
            copies: false,
            is_followed: false,
        }
    }
}

impl<'r> Planner<'r> {
    pub(super) fn new(run: &'r Run<'r>, rules: &Builder, task: Task<'r>) -> Planner<'r> {
        let declared = rules.schema.fields().iter();
        let mut rules = rules.clone().now(rules.now.unwrap_or_else(Timestamp::now));
        if let Task::Print(..) = task {
            rules.streams.clear();
        }
        Planner {
            run,
            task,
            rules,
            declared: declared
                .map(|field| Field::declared(field.name(), field.ty().clone()))
                .collect(),
            known: run.inputs.keys.clone(),
            untyped: OnceLock::new(),
            wanted: OnceLock::new(),
            plans: Mutex::default(),
        }
    }

    pub(super) fn open(&self, input: &Input) -> Result<Box<dyn Table + 'r>, Error> {
        formats::open(input, self.run, || self.wanted())
    }

    /// The plan for inputs in which any name is a field. What does not compile so is refused when it
    /// is compiled for the real fields.
    pub(super) fn untyped(&self) -> Option<&Plan> {
        let compile = || self.compile_open(self.declared.clone(), !self.run.inputs.keys.is_empty());
        self.untyped.get_or_init(compile).as_ref()
    }

    pub(super) fn compile_open(&self, fields: Vec<Field>, optimize: bool) -> Option<Plan> {
        let rules = self.rules.clone().schema(&Schema::new(fields).open());
        Plan::compile(rules.optimize(optimize), self.task).ok()
    }

    /// The fields that a header must hold.
    fn wanted(&self) -> &[String] {
        self.wanted.get_or_init(|| {
            // A cell has no members, so `user.name` asks for a column of that very name.
            let mut rules = self.rules.clone().schema(&Schema::new(self.declared.clone()).open());
            rules.settings.fields_are_cells = true;
            let plan = Plan::compile(rules.optimize(false), self.task);
            let named = plan.into_iter().flat_map(|plan| plan.fields).map(|(_, name)| name);
            named.filter(|name| !contains(&self.run.inputs.keys, name)).collect()
        })
    }

    /// The fields that an input's folders give it. A column of the file's own hides such a field.
    pub(super) fn partition(&self, table: &dyn Table, input: &Input) -> Partition {
        let mut partition = input.partition();
        partition.retain(|(key, _)| !table.has_field(key));
        partition
    }

    pub(super) fn bind(&self, table: &dyn Table, input: &Input) -> Result<Binding, Error> {
        let partition = self.partition(table, input);
        let is_in_path = |name: &str| partition.iter().any(|(key, _)| is_same_name(key, name));
        // Without a header, declared fields give their names to the columns.
        let is_elsewhere = |name: &str| {
            self.run.job.has_header && contains(&self.known, name) && !table.has_field(name)
        };
        let (foreign, own): (Vec<_>, Vec<_>) = (self.declared.iter().cloned())
            .partition(|field| is_in_path(field.name()) || is_elsewhere(field.name()));
        let schema = table.schema(&own)?;
        let (mut fields, own_count) = (schema.fields().to_vec(), schema.fields().len());
        let added = |name: &str| {
            let declared = foreign.iter().find(|field| is_same_name(field.name(), name));
            declared.cloned().unwrap_or_else(|| Field::new(name, Type::Any))
        };
        for name in &self.known {
            let is_listed = is_in_path(name) || !schema.is_open() || contains_field(&foreign, name);
            if is_listed && !contains_field(&fields, name) {
                fields.push(added(name));
            }
        }
        let listed = Schema::new(fields);
        let plan = self.plan(table, if schema.is_open() { listed.open() } else { listed })?;

        let (mut fields, mut constants, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
        for (at, name) in &plan.fields {
            if is_in_path(name) {
                constants.push((*at, value_in(&partition, name).map(str::to_owned)));
            } else if *at < own_count || schema.is_open() {
                fields.push((*at, name.clone()));
            } else {
                constants.push((*at, None));
                lacking.push(name.clone());
            }
        }
        Ok(Binding { plan, fields, constants, lacking })
    }

    fn plan(&self, table: &dyn Table, schema: Schema) -> Result<Arc<Plan>, Error> {
        let mut plans = lock(&self.plans);
        let is_same =
            |(format, own, _): &&(Format, Schema, _)| *format == table.format() && *own == schema;
        if let Some((.., plan)) = plans.iter().find(is_same) {
            return Ok(Arc::clone(plan));
        }
        let mut rules = self.rules.clone().schema(&schema);
        table.adjust(&mut rules);
        let plan = Arc::new(Plan::compile(rules, self.task)?);
        if plans.len() == KEPT_PLANS {
            plans.remove(0);
        }
        plans.push((table.format(), schema, Arc::clone(&plan)));
        Ok(plan)
    }
}

pub(super) fn contains(names: &[String], name: &str) -> bool {
    names.iter().any(|known| is_same_name(known, name))
}

pub(super) fn contains_field(fields: &[Field], name: &str) -> bool {
    fields.iter().any(|field| is_same_name(field.name(), name))
}
