//! A text input as the pipeline sees it.

use std::any::Any;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::chunks::supply_line_end;
use super::cursor::{Shared, TextCursor};
use super::head::{Head, RowLayout};
use super::position::Position;
use super::tag::Tagger;
use crate::files::read::{InputBytes, encode};
use crate::files::run::Run;
use crate::files::table::{Additions, Findings, PieceCursor, Request, Shape, Table};
use crate::files::turns::lock;
use crate::files::{Error, Format};
use crate::value::is_same_name;
use crate::{Builder, Field, Schema};

pub(in crate::files) struct TextTable<'r> {
    shared: Shared<'r>,
    /// The keys of the first JSON row, if the run has partition fields that they might hide.
    first_keys: Vec<String>,
}

struct TextShape {
    head: Head,
    /// The head as outputs have it: tagged, and in the input's encoding.
    bytes: Vec<u8>,
}

impl<'r> TextTable<'r> {
    pub(in crate::files) fn open(
        mut source: InputBytes,
        wanted: &[String],
        run: &'r Run<'r>,
    ) -> Result<TextTable<'r>, Error> {
        let head = Head::read(&mut source, wanted, run)?;
        let mut first_keys = Vec::new();
        if matches!(head.layout, RowLayout::Json) && !run.inputs.keys.is_empty() {
            let limit = run.limits.record_bytes;
            source.read_until(|text| {
                text.trim_ascii_start().contains(&b'\n') || text.len() > limit
            })?;
            let mut rows = serde_json::Deserializer::from_slice(&source.buffered).into_iter();
            let first: Option<serde_json::Map<_, _>> = rows.next().and_then(Result::ok);
            first_keys.extend(first.into_iter().flatten().map(|(key, _)| key));
        }
        let shared = Shared {
            run,
            source: Mutex::new(source),
            position: Mutex::new(Position::new(head.end())),
            is_inside_record: AtomicBool::new(false),
            oddities: Mutex::default(),
            keys_seen: Mutex::default(),
            head,
        };
        Ok(TextTable { shared, first_keys })
    }
}

impl Table for TextTable<'_> {
    fn format(&self) -> Format {
        match &self.shared.head.layout {
            RowLayout::Json => Format::JsonLines,
            RowLayout::Csv(header) if header.dialect.delimiter == b'\t' => Format::Tsv,
            RowLayout::Csv(_) | RowLayout::Empty => Format::Csv,
        }
    }

    /// A JSON document comes out as JSON Lines.
    fn extension<'p>(&self, input: &'p Path) -> &'p str {
        self.format().extension_for(if self.shared.head.is_document {
            Path::new("")
        } else {
            input
        })
    }

    fn is_empty(&self) -> bool {
        matches!(self.shared.head.layout, RowLayout::Empty)
    }

    fn has_field(&self, name: &str) -> bool {
        let names = match &self.shared.head.layout {
            RowLayout::Csv(header) => &header.columns[..],
            RowLayout::Json | RowLayout::Empty => &self.first_keys,
        };
        names.iter().any(|own| is_same_name(own, name))
    }

    fn header(&self) -> &[String] {
        match &self.shared.head.layout {
            RowLayout::Csv(header) => &header.columns,
            RowLayout::Json | RowLayout::Empty => &[],
        }
    }

    fn schema(&self, declared: &[Field]) -> Result<Schema, Error> {
        self.shared.head.schema(declared, self.shared.run.job.has_header)
    }

    fn adjust(&self, rules: &mut Builder) {
        rules.settings.fields_are_cells = matches!(self.shared.head.layout, RowLayout::Csv(_));
        rules.settings.nulls.clone_from(&self.shared.run.nulls);
    }

    fn describe_fields(&self) -> Option<String> {
        self.shared.head.describe(self.shared.run.job.has_header)
    }

    fn shape(&self, additions: Additions<'_>) -> Result<Box<dyn Shape>, Error> {
        let Shared { head, run, .. } = &self.shared;
        let mut text = head.text.clone();
        if run.job.has_header
            && run.inputs.files.len() > 1
            && matches!(head.layout, RowLayout::Csv(_))
        {
            supply_line_end(&mut text, &head.line_end);
        }
        if let Some(column) = additions.tag {
            let tagger = Tagger::new(head, column, additions.names.iter().map(String::as_str))?;
            tagger.write_head(&std::mem::take(&mut text), run.job.has_header, &mut text);
        }
        Ok(Box::new(TextShape {
            head: head.clone(),
            bytes: encode(&text, head.encoding).into_owned(),
        }))
    }

    fn difference(&self, shape: &dyn Shape) -> Option<String> {
        match (shape as &dyn Any).downcast_ref::<TextShape>() {
            _ if self.is_empty() => None,
            Some(shape) => shape.head.difference(&self.shared.head),
            None => {
                Some(format!("{} is not Parquet, but the first input is", self.shared.head.input))
            }
        }
    }

    fn cursor<'c>(&'c self, request: &'c Request<'c>) -> Box<dyn PieceCursor + 'c> {
        Box::new(TextCursor::new(&self.shared, request))
    }

    fn findings(&self, request: &Request<'_>) -> Findings {
        let Shared { head, oddities, keys_seen, .. } = &self.shared;
        let oddities = std::mem::take(&mut *lock(oddities));
        let mut unseen = lock(keys_seen).unseen(request.projection);
        let is_constant = |path: &str| {
            let mut constants =
                request.constants.iter().filter_map(|(at, _)| request.schema.fields().get(*at));
            constants.any(|field| field.name() == path)
        };
        unseen.retain(|(path, _)| !is_constant(path));
        Findings {
            warnings: head.warning().into_iter().chain(oddities.warnings()).collect(),
            unseen,
        }
    }
}

impl Shape for TextShape {
    fn head(&self) -> &[u8] {
        &self.bytes
    }
}
