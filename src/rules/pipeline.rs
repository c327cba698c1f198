//! Filter Rows and Switch / Case in a Hop pipeline, a Kettle transformation or the clipboard, and a
//! condition alone.

use super::content::Content;
use super::steps::{Names, choose};
use super::switch;
use crate::hop::xml::{Element, Xml};
use crate::syntax::{Diagnostic, Source};
use crate::value::is_same_name;

pub(super) fn read(file: &Source, step: Option<&str>) -> Result<Content, Diagnostic> {
    let xml = Xml::parse(&file.text)?;
    let root = xml.root();
    let (transforms, is_whole): (Vec<_>, _) = match &*root.name().to_ascii_lowercase() {
        "pipeline" => (root.children("transform").collect(), true),
        "transformation" => (root.children("step").collect(), true),
        "pipeline-transforms" => (root.all(&["transforms", "transform"]).collect(), false),
        "transformation-steps" => (root.all(&["steps", "step"]).collect(), false),
        "transform" | "step" => (vec![root], false),
        "condition" if step.is_some() => {
            return Err(Diagnostic::new(format!(
                "{} is one condition, with no steps",
                file.origin
            )));
        }
        "condition" => return Ok(streams(file, root, [None, None])),
        other => {
            let message = format!("{} holds a <{other}>, and not a pipeline", file.origin);
            let help = "expected <pipeline>, <transformation>, a copied transform or a <condition>";
            return Err(Diagnostic::new(message).help(help));
        }
    };
    let is_filter = |transform: &Element<'_>| transform.text_of("type") == Some("FilterRows");
    // Without a step, a file's only filter is taken even if the file also has switches.
    let has_one_filter =
        step.is_none() && transforms.iter().filter(|it| is_filter(it)).count() == 1;
    let routers = transforms.iter().filter(|transform| {
        is_filter(transform) || !has_one_filter && transform.text_of("type") == Some("SwitchCase")
    });
    let routers = routers.map(|&each| (vec![each.text_of("name").unwrap_or_default()], each));
    let filter =
        choose(routers.collect(), step, file, "Filter Rows transform, and no Switch / Case")?;
    if !is_filter(&filter) {
        return Ok(Content { from_pipeline: true, ..switch::read(file, filter)? });
    }

    // Hop ignores a target that is not there, but a copied transform leaves its targets behind.
    let exists = |name: &&str| {
        let mut names = transforms.iter().filter_map(|transform| transform.text_of("name"));
        !is_whole || names.any(|known| is_same_name(known, name))
    };
    let targets = ["send_true_to", "send_false_to"].map(|side| filter.text_of(side).filter(exists));
    let missing = || Diagnostic::new("this filter has no <condition>").at(filter.span());
    let condition = filter.all(&["compare", "condition"]).next().ok_or_else(missing)?;
    Ok(Content {
        parameters: parameter_defaults(root),
        from_pipeline: true,
        ..streams(file, condition, targets)
    })
}

fn streams(file: &Source, condition: Element<'_>, targets: [Option<&str>; 2]) -> Content {
    let range = condition.span().range();
    let line = 1 + file.text[..range.start].matches('\n').count();
    let holds = file.excerpt(range, line);
    let mut names = Names::new();
    let mut streams = vec![(names.claim(targets[0].unwrap_or("true"), "true"), holds.clone())];
    if let Some(target) = targets[1] {
        // Hop's logic has two values, so a row that is not true for one side is true for the other.
        let negation = format!(
            "<condition><negated>Y</negated><conditions>{}</conditions></condition>",
            holds.text
        );
        streams.push((names.claim(target, "false"), Source { text: negation.into(), ..holds }));
    }
    Content { streams, ..Content::default() }
}

fn parameter_defaults(root: Element<'_>) -> Vec<(String, String)> {
    let defaults = root.all(&["info", "parameters", "parameter"]).filter_map(|parameter| {
        let value = parameter.text_of("default_value").unwrap_or_default();
        Some((parameter.text_of("name")?.to_owned(), value.to_owned()))
    });
    defaults.collect()
}
