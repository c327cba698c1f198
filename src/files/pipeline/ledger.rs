//! Adds up the results of the inputs in their order, however they were read.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};

use crate::files::route::{Spool, Totals, spool, write_json_string};
use crate::files::table::Findings;
use crate::files::write::Sink;
use crate::files::{Summary, Watcher};

/// A thousand files may each deserve the same warning. Further ones are only counted.
const MOST_WARNINGS: usize = 20;

/// What one input came to.
pub(super) struct Report {
    pub(super) input: String,
    pub(super) totals: Totals,
    /// The input's lines for `failed.log`.
    pub(super) log: Option<Spool>,
    pub(super) findings: Findings,
    /// The fields that it lacks, and that other inputs have.
    pub(super) lacking: Vec<String>,
}

pub(super) struct Ledger {
    /// The name of each output.
    names: Vec<String>,
    /// The reports that have come before their turn, by the positions of their inputs.
    waiting: BTreeMap<usize, Report>,
    next: usize,
    totals: Totals,
    log: Option<Sink<'static>>,
    /// A JSON object for each input, if a summary is written.
    inputs: Option<Spool>,
    warnings: Vec<String>,
    unshown_warnings: usize,
    /// The fields that no row has had, once any input has had rows.
    unseen: Option<Vec<(String, String)>>,
    /// For each field that some inputs lack, the first of these and their number.
    lacking: BTreeMap<String, (String, usize)>,
}

impl Ledger {
    pub(super) fn new(names: &[String], log: Option<Sink<'static>>, lists_inputs: bool) -> Ledger {
        Ledger {
            names: names.to_vec(),
            waiting: BTreeMap::new(),
            next: 0,
            totals: Totals::new(names.len()),
            log,
            inputs: lists_inputs.then(spool),
            warnings: Vec::new(),
            unshown_warnings: 0,
            unseen: None,
            lacking: BTreeMap::new(),
        }
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn add(&mut self, position: usize, report: Report) -> io::Result<()> {
        self.waiting.insert(position, report);
        while let Some(report) = self.waiting.remove(&self.next) {
            self.add_next(report)?;
            self.next += 1;
        }
        Ok(())
    }

    fn add_next(
        &mut self,
        Report { input, totals, log, findings, lacking }: Report,
    ) -> io::Result<()> {
        if let (Some(lines), Some(log)) = (log, &mut self.log) {
            copy(lines, log)?;
        }
        if let Some(inputs) = &mut self.inputs {
            let mut object = Vec::from(if self.next == 0 {
                "\n    {\"input\": "
            } else {
                ",\n    {\"input\": "
            });
            write_json_string(&input, &mut object);
            write!(object, ", \"rows\": {}, \"streams\": ", totals.rows)?;
            write_counts(&self.names, &totals.counts, &mut object)?;
            object.push(b'}');
            inputs.write_all(&object)?;
        }
        for warning in findings.warnings {
            match self.warnings.len() < MOST_WARNINGS {
                _ if self.warnings.contains(&warning) => {}
                true => self.warnings.push(warning),
                false => self.unshown_warnings += 1,
            }
        }
        if totals.rows > 0 {
            let is_unseen =
                |name| lacking.contains(name) || findings.unseen.iter().any(|(own, _)| own == name);
            let earlier = self.unseen.as_ref().unwrap_or(&findings.unseen);
            self.unseen =
                Some(earlier.iter().filter(|(name, _)| is_unseen(name)).cloned().collect());
        }
        for field in lacking {
            self.lacking.entry(field).or_insert_with(|| (input.clone(), 0)).1 += 1;
        }
        self.totals.merge(totals);
        Ok(())
    }

    /// Gives the summary and the log, if any row has failed. `report` gets the summary as JSON, with
    /// the warnings of the compiler too.
    pub(super) fn close(
        self,
        warning: Option<String>,
        report: Option<(&mut Sink<'static>, Vec<String>, &dyn Watcher)>,
    ) -> io::Result<(Summary, Option<Sink<'static>>)> {
        let counts = self.totals.counts.clone();
        let mut summary = self.totals.into_summary(&self.names[..self.names.len() - 2]);
        let unseen = self.unseen.into_iter().flatten().map(|(_, warning)| warning);
        let lacking = self.lacking.into_iter().map(|(field, (first, count))| match count {
            1 => format!("{first} has no field `{field}`, so it is NULL there"),
            _ => format!(
                "{count} inputs have no field `{field}`, so it is NULL there; the first is {first}"
            ),
        });
        let unshown = self.unshown_warnings;
        let unshown = (unshown > 0).then(|| format!("later inputs have {unshown} more warnings"));
        summary.warnings =
            unseen.chain(lacking).chain(warning).chain(self.warnings).chain(unshown).collect();

        if let (Some((file, of_compiler, watcher)), Some(inputs)) = (report, self.inputs) {
            write!(file, "{{\n  \"rows\": {},\n  \"streams\": ", summary.rows)?;
            write_counts(&self.names, &counts, file)?;
            write!(file, ",\n  \"inputs\": [")?;
            copy(inputs, file)?;
            let warnings = of_compiler.into_iter().chain(summary.warnings.iter().cloned());
            let warnings: Vec<_> = warnings.map(|warning| watcher.respell(warning)).collect();
            writeln!(file, "\n  ],\n  \"warnings\": {}\n}}", serde_json::to_string(&warnings)?)?;
        }
        let log = self.log.filter(|_| summary.failed > 0);
        Ok((summary, log))
    }
}

fn write_counts(names: &[String], counts: &[u64], out: &mut impl Write) -> io::Result<()> {
    for (at, (name, count)) in names.iter().zip(counts).enumerate() {
        write!(
            out,
            "{}{}: {count}",
            if at == 0 { "{" } else { ", " },
            serde_json::to_string(name)?
        )?;
    }
    write!(out, "}}")
}

fn copy(spool: Spool, out: &mut Sink<'_>) -> io::Result<()> {
    let mut file = spool.into_inner()?;
    file.rewind()?;
    io::copy(&mut file, out).map(drop)
}
