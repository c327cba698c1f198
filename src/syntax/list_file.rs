//! The items of a list file: a value on each line, however the file was saved.
//!
//! A blocklist whose items are misread matches nothing and so fails open. So the marks that
//! spreadsheets and scripts add are taken off, and a file with two readings is refused.

use std::borrow::Cow;

use serde_json::Value as Json;

use super::diagnostic::Diagnostic;

type Items<'t> = Box<dyn Iterator<Item = Cow<'t, str>> + 't>;

/// Messages call the file `origin`.
pub(crate) fn list_items<'t>(text: &'t str, origin: &str) -> Result<Items<'t>, Diagnostic> {
    if let Some(items) = json_array(text) {
        return Ok(Box::new(items.into_iter().map(Cow::Owned)));
    }
    if starts_as_json(text) {
        let message =
            format!("{origin} seems to be JSON, but is not one array of strings or integers");
        return Err(Diagnostic::new(message).help("put each value on a line of its own"));
    }
    // Files that were joined keep their byte-order marks.
    let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}';
    let lines = text.lines().map(move |line| line.trim_matches(is_padding));
    let lines = lines.filter(|line| !line.is_empty());
    // A spreadsheet's empty columns, or a script, may end each line but the last with a delimiter.
    let ends_all = |&delimiter: &char| {
        let mut backwards = lines.clone().rev();
        let (last, mut others) = (backwards.next().unwrap_or_default(), backwards.peekable());
        (last.ends_with(delimiter) || others.peek().is_some())
            && others.all(|it| it.ends_with(delimiter))
    };
    let delimiter = [',', ';'].into_iter().find(ends_all);
    let lines = lines.map(move |line| line.trim_end_matches(|c| Some(c) == delimiter).trim_end());
    let lines = lines.filter(|line| !line.is_empty());
    if has_several_values_on_a_line(lines.clone()) {
        let message = format!("{origin} seems to have several values on a line");
        let help = "put each value on a line of its own, in double quotes if it holds a comma";
        return Err(Diagnostic::new(message).help(help));
    }
    // A writer that quotes every value may leave the header bare.
    let header = usize::from(lines.clone().nth(1).is_some());
    let quotes_all =
        |&quote: &char| lines.clone().skip(header).all(|line| inside_quotes(line, quote).is_some());
    let quote = ['"', '\''].into_iter().find(quotes_all);
    Ok(Box::new(lines.map(move |line| match inside_quotes(line, quote.unwrap_or('"')) {
        // A spreadsheet quotes only the values that need it.
        Some(inside) if quote.is_some() || inside.contains([',', ';', '\t', '"']) => {
            let quote = quote.unwrap_or('"').to_string();
            inside.replace(&quote.repeat(2), &quote).into()
        }
        _ => line.into(),
    })))
}

/// The items, if all of `text` is a JSON array of strings and numbers.
fn json_array(text: &str) -> Option<Vec<String>> {
    let item = |item| match item {
        Json::String(text) => Some(text),
        Json::Number(number) if !number.is_f64() => Some(number.to_string()),
        _ => None,
    };
    serde_json::from_str::<Vec<Json>>(text).ok()?.into_iter().map(item).collect()
}

/// Whether `text` opens an array or an object, unlike an item such as `[::1]` or `{5F2B-...}`.
fn starts_as_json(text: &str) -> bool {
    let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}';
    let rest = text.trim_start_matches(is_padding).strip_prefix(['[', '{']);
    rest.is_some_and(|it| it.trim_start_matches(' ').starts_with(['"', '\'', '{', '[', '\r', '\n']))
}

/// What stands between the quotes of a line that is one quoted value, in which a quote is doubled.
fn inside_quotes(line: &str, quote: char) -> Option<&str> {
    let inside = line.strip_prefix(quote)?.strip_suffix(quote)?;
    let mut between_quotes = inside.split(quote).skip(1).step_by(2);
    (between_quotes.all(str::is_empty) && inside.matches(quote).count() % 2 == 0).then_some(inside)
}

/// Whether the only line is a row of values, or every line is a row of a table. Among several lines,
/// `Doe, Jo` is a name and `1,5` a number.
fn has_several_values_on_a_line<'t>(mut lines: impl Iterator<Item = &'t str> + Clone) -> bool {
    let is_row = |line: &str, is_alone: bool| {
        let is_number = line.split_once(',').is_some_and(|(whole, fraction)| {
            whole.parse::<i64>().is_ok() && fraction.parse::<u64>().is_ok()
        });
        let mut cells = line.split([',', ';', '\t']).skip(1);
        cells.any(|cell| is_alone || !cell.starts_with(' ') && !is_number)
            && ['"', '\''].into_iter().all(|quote| inside_quotes(line, quote).is_none())
    };
    match lines.clone().take(2).count() {
        0 => false,
        count => lines.all(|line| is_row(line, count == 1)),
    }
}
