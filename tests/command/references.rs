//! The fast readers beside the `csv` and `serde_json` crates. A fuzz target uses this too.

use std::fs;
use std::num::NonZero;

use rowshunt::Builder;
use rowshunt::files::{Error, Job, Notation, Quote};
use serde_json::Value as Json;
use tempfile::TempDir;

/// A job with this buffer size and thread count, on one file in a new folder.
pub fn job(name: &str, text: &str, (buffer, threads): (usize, usize)) -> (TempDir, Job) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let mut job = Job::new([folder.path().join(name)]);
    (job.buffer_bytes, job.threads) = (NonZero::new(buffer), NonZero::new(threads));
    (folder, job)
}

/// Each row's value of `expression`, or `None` if the row fails.
pub fn values(job: &Job, expression: &str) -> Result<Vec<Option<Json>>, Error> {
    let mut out = Vec::new();
    job.evaluate(&Builder::default(), expression, Notation::Json, &mut out)?;
    let lines = serde_json::Deserializer::from_slice(&out).into_iter::<Json>();
    Ok(lines.map(|line| Some(line.unwrap()).filter(|line| !line.is_object())).collect())
}

/// Such a line is not a row of JSON Lines.
fn is_blank(line: &str) -> bool {
    line.chars().all(|char| matches!(char, ' ' | '\t' | '\r' | '\n'))
}

/// Each record's cells and text, or `None` if a quote is still open at the end.
fn reference_records(text: &str, escape: Option<u8>) -> Option<Vec<(Vec<String>, &str)>> {
    let read = |text: &str| -> Vec<_> {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).escape(escape).from_reader(text.as_bytes());
        reader.into_records().map(Result::unwrap).collect()
    };
    // The crate does not report an open quote, but that swallows whatever follows.
    if read(&format!("{text}\nEND")).last()?.get(0) != Some("END") {
        return None;
    }
    let records = read(text);
    let is_line_end = |c| c == '\r' || c == '\n';
    let start = |record: &csv::StringRecord| {
        let rest = &text[record.position().unwrap().byte() as usize..];
        text.len() - rest.trim_start_matches(is_line_end).len()
    };
    let ends = records.iter().skip(1).map(start).chain([text.len()]);
    let with_text = records.iter().zip(ends).map(|(record, end)| {
        let with_blanks = &text[start(record)..end];
        let content = with_blanks.trim_end_matches(is_line_end).len();
        let line_end = if with_blanks[content..].starts_with("\r\n") { 2 } else { 1 };
        let own = &with_blanks[..with_blanks.len().min(content + line_end)];
        (record.iter().map(str::to_owned).collect(), own)
    });
    Some(with_text.filter(|(_, own)| !own.trim_ascii().is_empty()).collect())
}

/// The positions at which a cell goes on behind its closing quote, each with the cell's start.
fn after_closing_quotes(text: &str, escape: Option<u8>) -> Vec<(usize, usize)> {
    let (bytes, mut found) = (text.as_bytes(), Vec::new());
    let ends_cell = |at: usize| matches!(bytes.get(at), None | Some(b',' | b'\n' | b'\r'));
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        if bytes[at] == b'"' {
            at += 1;
            while at < bytes.len() && (bytes[at] != b'"' || bytes.get(at + 1) == Some(&b'"')) {
                at += if bytes[at] == b'"' || Some(bytes[at]) == escape { 2 } else { 1 };
            }
            at += 1;
            found.extend((!ends_cell(at)).then_some((start, at)));
        }
        at = (at..).find(|&at| ends_cell(at)).unwrap() + 1;
    }
    found
}

pub fn check_csv(body: &str, escape: Option<u8>, sizes: (usize, usize)) {
    const HEAD: &str = "a,b,c\n";
    // A first row of the header's width shows that no delimiter ends the rows.
    let body = &format!("x,y,z\n{body}");
    let (folder, mut job) = job("in.csv", &(HEAD.to_owned() + body), sizes);
    (job.escape, job.quote) = (escape, Some(Quote::Character(b'"')));
    // A row that holds the field's name may look like a second header, which is refused.
    job.header_line = NonZero::new(1).filter(|_| body.contains(['b', 'B']));
    let out = folder.path().join("out");
    let split = job.split(&Builder::default().stream("some", "b IS NOT NULL"), &out);
    let afters = after_closing_quotes(body, escape);
    let is_stray = |&(start, after): &(usize, usize)| {
        let rest = body[after..].split([',', '\n', '\r']).next().unwrap();
        body[start..after].contains(['\n', '\r']) && !rest.trim_ascii().is_empty()
    };
    if afters.iter().any(is_stray) {
        return assert!(split.unwrap_err().to_string().contains("in the middle of a cell"));
    }
    // Such rows fail, where the crate reads on.
    if body.contains(HEAD.trim_end())
        || escape.is_none() && afters.iter().any(|&(_, after)| body[..after].ends_with("\\\""))
    {
        return;
    }
    let Some(records) = reference_records(body, escape) else {
        assert!(split.unwrap_err().to_string().contains("a quote is still open"));
        return assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    };

    let output_of = |cells: &[String]| match cells {
        [_, b, _] => {
            if b.is_empty() {
                "default"
            } else {
                "some"
            }
        }
        _ => "failed",
    };
    let summary = split.unwrap();
    assert_eq!(summary.rows, records.len() as u64);
    for name in ["some", "default"].into_iter().chain((summary.failed > 0).then_some("failed")) {
        let own = records.iter().filter(|(cells, _)| output_of(cells) == name);
        let expected: String = [HEAD].into_iter().chain(own.map(|(_, text)| *text)).collect();
        assert_eq!(fs::read_to_string(out.join(format!("{name}.csv"))).unwrap(), expected);
    }
    if let Some((_, text)) = records.iter().find(|(cells, _)| cells.len() != 3) {
        let before = &body[..text.as_ptr().addr() - body.as_ptr().addr()];
        let lines = before.replace("\r\n", "\n").matches(['\r', '\n']).count() as u64;
        assert_eq!(summary.causes[0].first.number(), 2 + lines);
    }

    let joined = |cells: &Vec<String>| (cells.len() == 3).then(|| Json::from(cells.join("|")));
    let expected: Vec<_> = records.iter().map(|(cells, _)| joined(cells)).collect();
    let expression = "concat(coalesce(a, ''), '|', coalesce(b, ''), '|', coalesce(c, ''))";
    assert_eq!(values(&job, expression).unwrap(), expected);
}

pub fn check_json(lines: &[impl AsRef<str>], line_end: &str, sizes: (usize, usize)) {
    let lines: Vec<_> = ["{}"].into_iter().chain(lines.iter().map(AsRef::as_ref)).collect();
    let (_folder, job) = job("in.jsonl", &lines.join(line_end), sizes);
    let found = values(&job, "a").unwrap();
    let rows: Vec<_> = lines.iter().filter(|line| !is_blank(line)).collect();
    assert_eq!(found.len(), rows.len());
    for (line, found) in rows.into_iter().zip(found) {
        let object = serde_json::from_str::<Json>(line).ok().filter(Json::is_object);
        assert_eq!(found.is_some(), object.is_some(), "{}", line);
        let (Some(object), Some(found)) = (object, found) else { continue };
        match &object["a"] {
            Json::Number(number) => {
                let read: f64 = found.as_str().unwrap().parse().unwrap();
                assert!((read - number.as_f64().unwrap()).abs() <= read.abs() * 1e-15, "{}", line);
            }
            Json::Bool(flag) => assert_eq!(found, flag.to_string()),
            Json::Array(_) | Json::Object(_) => assert!(found.is_string()),
            text_or_null => assert_eq!(&found, text_or_null),
        }
    }
}

/// Any text is read or refused. An array of objects gives its rows, in any layout and wrapper.
pub fn check_document(text: &str, sizes: (usize, usize)) {
    let rows_of = |text: &str, path: Option<&str>| {
        let (_folder, mut job) = job("in.json", text, sizes);
        job.rows = path.map(str::to_owned);
        let mut out = Vec::new();
        job.filter(&Builder::default().stream("all", "true"), &mut out, None, None)?;
        Ok::<_, Error>(String::from_utf8(out).unwrap())
    };
    let wrapped = format!("{{\"skipped\": {text}, \"data\": {{\"rows\": {text}}}}}");
    let mut found = vec![rows_of(text, None), rows_of(&wrapped, Some("data.rows"))];
    let Ok(rows) = serde_json::from_str::<Vec<serde_json::Map<String, Json>>>(text) else { return };
    let pretty = serde_json::to_string_pretty(&rows).unwrap();
    found.push(rows_of(&pretty, None));
    // A float need not be read back exactly, so each text is compared with its own reading.
    for (lines, text) in found.into_iter().zip([text, text, &pretty]) {
        let lines = lines.unwrap();
        let rows: Json = lines.lines().map(|line| line.parse::<Json>().unwrap()).collect();
        assert_eq!(rows, text.parse::<Json>().unwrap());
    }
}
