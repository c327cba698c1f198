//! What is done with each row, and that work compiled for one schema.

use std::sync::{Arc, Mutex};

use super::notation::Notation;
use crate::files::Error;
use crate::files::turns::lock;
use crate::json::Projection;
use crate::value::is_same_name;
use crate::{Builder, CompileError, Expression, FieldRef, Router, Schema, Warning};

#[derive(Clone, Copy)]
pub(crate) enum Task<'t> {
    /// Routes each row, and evaluates the named expressions that choose its folder.
    Route { by: &'t [(String, String)] },
    /// Prints an expression's value for each row.
    Print(&'t str, Notation),
}

pub(crate) struct Plan {
    /// The conditions and settings, with the schema.
    pub(crate) rules: Builder,
    /// A task that prints has a router without streams.
    pub(crate) router: Router,
    /// The task's expressions. The lock lets threads take their copies.
    expressions: Mutex<Vec<Expression>>,
    /// The position and name of each field that is read, in order.
    pub(crate) fields: Vec<(usize, String)>,
    /// The same fields, with only those of their members that are read.
    pub(crate) projection: Arc<Projection>,
}

impl Plan {
    pub(crate) fn compile(mut rules: Builder, task: Task<'_>) -> Result<Plan, CompileError> {
        let texts: Vec<&str> = match task {
            Task::Route { by } => by.iter().map(|(_, text)| text.as_str()).collect(),
            Task::Print(text, _) => vec![text],
        };
        // An open schema gains fields as they are named. Listing those of the expressions first
        // gives each field one position in all the programs.
        if rules.schema.is_open() {
            for text in &texts {
                let expression = rules.build_expression(text)?;
                let listed = rules.schema.fields();
                let gained = expression.fields().filter(|field| field.index() >= listed.len());
                let fields = listed.iter().cloned().chain(gained.map(|field| (*field).clone()));
                rules.schema = Schema::new(fields).open();
            }
        }
        let router = rules.build()?;
        let expressions: Vec<_> =
            texts.iter().map(|text| rules.build_expression(text)).collect::<Result<_, _>>()?;
        let read = router.fields().chain(expressions.iter().flat_map(Expression::fields));
        let mut read: Vec<FieldRef> = read.collect();
        read.sort_unstable_by_key(|field| field.index());
        read.dedup_by_key(|field| field.index());
        let projection = match &expressions[..] {
            [] => router.projection(),
            [only] if router.streams().is_empty() => only.projection(),
            _ => Arc::new(whole(&read)),
        };
        let fields = read.iter().map(|field| (field.index(), field.name().to_owned())).collect();
        Ok(Plan { rules, router, expressions: Mutex::new(expressions), fields, projection })
    }

    /// The router's fields with all their members, as they are shown to a person.
    pub(crate) fn whole_fields(&self) -> Arc<Projection> {
        Arc::new(whole(&self.router.fields().collect::<Vec<_>>()))
    }

    pub(crate) fn reads(&self, field: &str) -> bool {
        self.fields.iter().any(|(_, read)| is_same_name(read, field))
    }

    /// Refuses a tag that would repeat a field of `input`.
    pub(crate) fn check_tag(&self, tag: Option<&str>, input: &str) -> Result<(), Error> {
        let is_taken = |tag: &&str| {
            self.rules.schema.fields().iter().any(|field| is_same_name(field.name(), tag))
        };
        tag.filter(is_taken).map_or(Ok(()), |tag| {
            let message = format!("{input} has a field `{tag}` already");
            Err(Error::with_help(message, "give the setting `tag` another name"))
        })
    }

    pub(super) fn expressions(&self) -> Vec<Expression> {
        lock(&self.expressions).clone()
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        let expressions = lock(&self.expressions);
        let of_expressions = expressions.iter().flat_map(Expression::warnings);
        self.router.warnings().iter().chain(of_expressions).cloned().collect()
    }
}

fn whole(fields: &[FieldRef<'_>]) -> Projection {
    Projection::of_fields(fields.iter().map(|field| (field.index(), &**field)))
}
