//! What has to be known before any row is routed: which inputs are read, and that the conditions fit.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::planner::{Binding, Planner, contains, contains_field};
use crate::Builder;
use crate::files::Error;
use crate::files::inputs::{Input, value_in};
use crate::files::route::{Plan, Task};
use crate::files::run::Run;
use crate::files::table::Table;
use crate::files::turns::lock;
use crate::router::Extent;
use crate::value::is_same_name;

pub(crate) struct Survey<'r> {
    pub(super) planner: Planner<'r>,
    /// The inputs that are read. There is at least one.
    pub(super) inputs: Vec<&'r Input>,
    /// The position of the first input that is not empty, or else of the last.
    pub(super) first: usize,
    first_binding: Arc<Binding>,
    first_header: Vec<String>,
    /// The tables that are open already, by their positions.
    opened: Mutex<HashMap<usize, Box<dyn Table + 'r>>>,
}

impl<'r> Survey<'r> {
    /// With `may_skip`, a file is left out if its folders rule out any match and any failure.
    pub(crate) fn new(
        run: &'r Run<'r>,
        rules: &Builder,
        task: Task<'r>,
        may_skip: bool,
    ) -> Result<Survey<'r>, Error> {
        let mut planner = Planner::new(run, rules, task);
        let inputs =
            if may_skip { without_ruled_out(&planner) } else { run.inputs.files.iter().collect() };
        let (mut first, mut opened) = (0, HashMap::new());
        let mut table = planner.open(inputs[0])?;
        while table.is_empty() && first + 1 < inputs.len() {
            if !inputs[first].can_reopen() {
                opened.insert(first, table);
            }
            first += 1;
            table = planner.open(inputs[first])?;
        }
        // Where the files have a key as a column too, their folders do not tell its value.
        let is_own = |key: &String| {
            table.has_field(key) && planner.untyped().is_some_and(|plan| plan.reads(key))
        };
        if inputs.len() < run.inputs.files.len() && run.inputs.keys.iter().any(is_own) {
            return Survey::new(run, rules, task, false);
        }
        let (binding, first_header) =
            (bind_first(&mut planner, &*table, inputs[first])?, table.header().to_vec());
        let read = binding.plan.fields.iter().map(|(_, name)| name.as_str());
        for name in read.chain(planner.declared.iter().map(|field| field.name())) {
            if !contains(&planner.known, name) {
                planner.known.push(name.to_owned());
            }
        }
        run.job.watcher.compiled(&binding.plan.warnings());
        opened.insert(first, table);
        Ok(Survey {
            planner,
            inputs,
            first,
            first_binding: Arc::new(binding),
            first_header,
            opened: Mutex::new(opened),
        })
    }

    /// The plan for the first input.
    pub(crate) fn plan(&self) -> &Plan {
        &self.first_binding.plan
    }

    /// Looks at the first input's table, before the run has taken it.
    pub(super) fn with_first<T>(&self, look: impl FnOnce(&dyn Table) -> T) -> T {
        look(&*lock(&self.opened)[&self.first])
    }

    /// A piece that `split` has cut from a file has no header. Its first row would be taken for one, and
    /// be in no output.
    fn check_header(&self, table: &dyn Table, input: &Input) -> Result<(), Error> {
        let (own, first) = (table.header(), &self.first_header);
        if own.is_empty()
            || own.len() != first.len()
            || own.iter().any(|name| contains(first, name))
        {
            return Ok(());
        }
        let (first, own) = (self.inputs[self.first].name(), input.name());
        Err(Error::with_help(
            format!("the headers of {first} and {own} have no name in common, so one may be a row"),
            "give each file a header, or route them in separate runs",
        ))
    }

    /// Opens the input at `position` for the run, which does that once.
    pub(super) fn take(
        &self,
        position: usize,
    ) -> Result<(Box<dyn Table + 'r>, Arc<Binding>), Error> {
        let (input, opened) = (self.inputs[position], lock(&self.opened).remove(&position));
        let table = opened.map_or_else(|| self.planner.open(input), Ok)?;
        if position == self.first || table.is_empty() {
            return Ok((table, Arc::clone(&self.first_binding)));
        }
        self.check_header(&*table, input)?;
        let binding = self.planner.bind(&*table, input).map_err(|error| match error {
            Error::Compile { error, .. } => Error::Compile {
                error,
                note: Some(format!("that is for the fields of {}", input.name())),
            },
            other => other,
        })?;
        Ok((table, Arc::new(binding)))
    }
}

fn without_ruled_out<'r>(planner: &Planner<'r>) -> Vec<&'r Input> {
    let inputs = &planner.run.inputs;
    let has_partitions = !inputs.folders.is_empty() && !inputs.keys.is_empty();
    let router = has_partitions.then(|| planner.untyped()).flatten().map(|plan| &plan.router);
    let is_ruled_out = |input: &Input| {
        let partition = input.partition();
        router.is_some_and(|router| {
            router.rules_out(|field| {
                match partition.iter().any(|(key, _)| is_same_name(key, field.name())) {
                    true => Extent::of_text(value_in(&partition, field.name())),
                    false => Extent::Unknown,
                }
            })
        })
    };
    let kept: Vec<_> = inputs.files.iter().filter(|input| !is_ruled_out(input)).collect();
    // Even an output without rows needs a header.
    if kept.is_empty() { vec![&inputs.files[0]] } else { kept }
}

/// A field that the first input lacks is an error only if all the others lack it too.
fn bind_first(
    planner: &mut Planner<'_>,
    table: &dyn Table,
    input: &Input,
) -> Result<Binding, Error> {
    let refusal = match planner.bind(table, input) {
        Ok(binding) => return Ok(binding),
        Err(refusal) => refusal,
    };
    let own = table.schema(&[])?;
    let named =
        planner.compile_open(own.fields().to_vec(), false).into_iter().flat_map(|plan| plan.fields);
    let declared = planner.declared.iter().map(|field| field.name().to_owned());
    let mut missing: Vec<_> = named.map(|(_, name)| name).chain(declared).collect();
    let is_declared_column =
        |name: &str| !planner.run.job.has_header && contains_field(&planner.declared, name);
    missing.retain(|name| {
        !contains_field(own.fields(), name)
            && !contains(&planner.known, name)
            && !is_declared_column(name)
    });
    if missing.is_empty() {
        return Err(refusal);
    }
    let run = planner.run;
    run.without_progress(|| {
        for other in
            run.inputs.files.iter().filter(|other| other.can_reopen() && other.path != input.path)
        {
            // An input that cannot be opened says so in its turn.
            let table = planner.open(other).ok().filter(|table| !table.is_empty());
            let Some(Ok(schema)) = table.map(|table| table.schema(&[])) else { continue };
            let found = missing
                .extract_if(.., |name| schema.is_open() || contains_field(schema.fields(), name));
            planner.known.extend(found);
            if missing.is_empty() || run.control.check().is_err() {
                break;
            }
        }
    });
    planner.bind(table, input).map_err(|error| match error {
        Error::Compile { error, .. } if !missing.is_empty() => {
            Error::Compile { error, note: table.describe_fields() }
        }
        other => other,
    })
}
