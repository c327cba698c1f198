//! Tells from a JSON input's first value whether it is JSON Lines, a document or a wrapper.

use hashbrown::HashSet;
use jiter::{Jiter, JiterResult, Peek};

use crate::files::Error;
use crate::files::read::{InputBytes, decode, extension};
use crate::files::run::Run;
use crate::files::text::lines::{last_line_end, reread_at};
use crate::files::text::names::{root_name, root_names};

/// Wrappers are shallow: Elasticsearch's `hits.hits` is among the deepest.
const SEARCHED_LEVELS: usize = 8;

/// What the first object shows about the conditions' fields.
struct Outline<'w> {
    wanted: &'w [String],
    /// The wanted names among its own keys.
    own: HashSet<String>,
    /// The path of each array whose objects have a wanted name, and that name as they spell it.
    inside: Vec<(String, String)>,
}

/// Whether the rows of `source` are not a line each. Refuses a single object that only wraps the
/// rows, as no condition would match it.
pub(in crate::files::text) fn is_document(
    source: &mut InputBytes,
    wanted: &[String],
    run: &Run,
) -> Result<bool, Error> {
    let first_line = source.first_line()?.trim_ascii_end();
    if run.job.rows.is_some() || !first_line.starts_with(b"{") {
        return Ok(run.job.rows.is_some() || first_line.starts_with(b"["));
    }
    let is_opened = first_line == b"{";
    let is_named_json = extension(&source.path).is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let doubts_own_fields = run.job.format.is_none() && (is_opened || is_named_json);
    let (wanted, limit) = (&root_names(wanted), run.limits.record_bytes);
    loop {
        let length = source.buffered.len();
        let is_all = source.has_ended || length > limit;
        let decoded = decode(&source.buffered, source.encoding);
        let end = if is_all { decoded.len() } else { last_line_end(&decoded).unwrap_or(0) };
        let text = decoded[..end].trim_ascii_start();

        let mut outline = Outline { wanted, own: HashSet::new(), inside: Vec::new() };
        let mut parser = Jiter::new(text).with_allow_inf_nan();
        let walked = parser.peek().and_then(|_| outline.read_object(&mut parser, "", 0));
        let (object, rest) = text.split_at(parser.current_index().min(text.len()));
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let is_cut_short = walked.as_ref().is_err_and(|error| error.index >= text.len());
        let is_alone = match walked {
            Ok(()) => rest.trim_ascii().is_empty() || rest.starts_with(b"{"),
            Err(_) => length > limit,
        };
        match outline.wrapped_rows(doubts_own_fields).filter(|_| is_alone) {
            Some((path, field)) if is_all || !rest.trim_ascii().is_empty() => {
                let message = format!(
                    "{} is one JSON object, and `{field}` is a field of the objects in its array \
                     `{path}`",
                    source.name
                );
                let mut help = format!("to route those objects, use the setting `rows={path}`");
                if outline.wrapped_rows(false).is_none() {
                    help += "; to route the file as one row, use the setting `format=jsonl`";
                }
                return Err(Error::with_help(message, help));
            }
            None if is_all || !is_cut_short => {
                return Ok(is_opened || walked.is_ok() && object.iter().any(is_line_end));
            }
            _ => source.read_until(|text| text.len() >= reread_at(length).min(limit + 1))?,
        }
    }
}

impl Outline<'_> {
    fn read_object(&mut self, parser: &mut Jiter, prefix: &str, level: usize) -> JiterResult<()> {
        let mut next = parser.known_object()?.map(|key| format!("{prefix}{key}"));
        while let Some(path) = next {
            if level == 0 {
                self.own.extend(self.wanted_root(&path));
            }
            match parser.peek()? {
                Peek::Object if level < SEARCHED_LEVELS => {
                    self.read_object(parser, &format!("{path}."), level + 1)?;
                }
                Peek::Array => self.read_array(parser, &path)?,
                other => parser.known_skip(other)?,
            }
            next = parser.next_key()?.map(|key| format!("{prefix}{key}"));
        }
        Ok(())
    }

    fn read_array(&mut self, parser: &mut Jiter, path: &str) -> JiterResult<()> {
        let (mut next, mut found) = (parser.known_array()?, HashSet::new());
        while let Some(peek) = next {
            if peek == Peek::Object && found.len() < self.wanted.len() {
                let mut next_key = parser.known_object()?;
                while let Some(key) = next_key {
                    if self.wanted_root(key).is_some_and(|root| found.insert(root)) {
                        self.inside.push((path.to_owned(), key.to_owned()));
                    }
                    parser.next_skip()?;
                    next_key = parser.next_key()?;
                }
            } else {
                parser.known_skip(peek)?;
            }
            next = parser.array_step()?;
        }
        Ok(())
    }

    fn wanted_root(&self, key: &str) -> Option<String> {
        Some(root_name(key)).filter(|root| self.wanted.binary_search(root).is_ok())
    }

    /// An array that no condition reads itself, and that has a field which the object lacks. With
    /// `doubts_own_fields`, having all the fields is enough.
    fn wrapped_rows(&self, doubts_own_fields: bool) -> Option<&(String, String)> {
        let is_own = |name: &str| self.own.contains(&root_name(name));
        let mut arrays = self.inside.chunk_by(|a, b| a.0 == b.0).collect::<Vec<_>>();
        arrays.sort_by_key(|fields| std::cmp::Reverse(fields.len()));
        arrays.into_iter().filter(|fields| !is_own(&fields[0].0)).find_map(|fields| {
            let has_all = doubts_own_fields && fields.len() == self.wanted.len();
            fields.iter().find(|(_, field)| has_all || !is_own(field))
        })
    }
}
