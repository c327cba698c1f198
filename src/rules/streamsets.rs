//! The Stream Selector and Filter stages of a StreamSets Transformer pipeline or fragment.

use hashbrown::HashMap;
use serde_json::Value as Json;

use super::content::Content;
use super::steps::{Names, choose};
use crate::syntax::{Diagnostic, Source};

pub(super) fn read(file: &Source, step: Option<&str>) -> Result<Content, Diagnostic> {
    let origin = &file.origin;
    let export: Json = serde_json::from_str(&file.text)
        .map_err(|error| Diagnostic::new(format!("{origin} is not valid JSON: {error}")))?;
    let envelopes = ["pipelineConfig", "pipelineFragmentConfig"].map(|key| &export[key]);
    let pipeline = envelopes.into_iter().find(|it| it.is_object()).unwrap_or(&export);
    let stages = pipeline["stages"].as_array().ok_or_else(|| {
        Diagnostic::new(format!("{origin} is JSON, but not a StreamSets export: it has no stages"))
            .help("a rules file has a line `name: condition` for each stream")
    })?;
    if stages.iter().any(|stage| text(&stage["library"]).starts_with("streamsets-datacollector")) {
        let message = format!("{origin} is a Data Collector export, whose conditions are not SQL");
        let help = "use a Transformer export, or write the conditions in Spark SQL in a rules file";
        return Err(Diagnostic::new(message).help(help));
    }
    let filters = stages.iter().filter(|stage| {
        let kind = text(&stage["stageName"]);
        kind.ends_with("_SelectorDTransform") || kind.ends_with("_FilterDTransform")
    });
    let filters = filters.map(|stage| (vec![label(stage), text(&stage["instanceName"])], stage));
    let filter = choose(filters.collect(), step, file, "Stream Selector or Filter stage")?;

    let spark: HashMap<_, _> = pairs(pipeline, "sparkConfigs").collect();
    let ansi = spark.get("spark.sql.ansi.enabled");
    Ok(Content {
        streams: streams(filter, stages, file)?,
        parameters: pairs(pipeline, "constants").collect(),
        legacy: Some(!ansi.is_some_and(|ansi| ansi.trim().eq_ignore_ascii_case("true"))),
        zone: spark.get("spark.sql.session.timeZone").cloned(),
        ..Content::default()
    })
}

fn streams(
    filter: &Json,
    stages: &[Json],
    file: &Source,
) -> Result<Vec<(String, Source)>, Diagnostic> {
    let mut lanes: Vec<_> = items(setting(filter, "lanePredicates"))
        .map(|lane| (text(&lane["outputLane"]), text(&lane["predicate"])))
        .collect();
    lanes.pop_if(|(_, predicate)| predicate.trim().eq_ignore_ascii_case("default"));
    if let Some(condition) = setting(filter, "condition").as_str() {
        lanes.push((text(&filter["outputLanes"][0]), condition));
    }
    if lanes.is_empty() {
        return Err(Diagnostic::new(format!(
            "`{}` in {} has no condition",
            label(filter),
            file.origin
        )));
    }
    // From the last stage to the first, so that the first reader of a lane names it.
    let readers: HashMap<_, _> = (stages.iter().rev())
        .flat_map(|stage| items(&stage["inputLanes"]).map(|lane| (text(lane), label(stage))))
        .collect();
    let mut names = Names::new();
    let streams = (1..).zip(lanes).map(|(number, (lane, condition)): (usize, _)| {
        let name = readers.get(lane).copied().unwrap_or(label(filter));
        let origin = format!("{}, condition {number} of `{}`", file.origin, label(filter));
        (names.claim(name, &number.to_string()), Source::new(&origin, condition))
    });
    Ok(streams.collect())
}

fn label(stage: &Json) -> &str {
    let label = stage["uiInfo"]["label"].as_str().filter(|label| !label.trim().is_empty());
    label.unwrap_or_else(|| text(&stage["instanceName"]))
}

/// A setting of a pipeline or a stage; null if it has none.
fn setting<'j>(owner: &'j Json, name: &str) -> &'j Json {
    let setting = items(&owner["configuration"]).find(|setting| setting["name"] == name);
    setting.map_or(&Json::Null, |setting| &setting["value"])
}

/// The keys and values of a setting that lists them.
fn pairs(owner: &Json, name: &str) -> impl Iterator<Item = (String, String)> {
    items(setting(owner, name)).map(|pair| {
        let value = match &pair["value"] {
            other @ (Json::Bool(_) | Json::Number(_)) => other.to_string(),
            value => text(value).to_owned(),
        };
        (text(&pair["key"]).to_owned(), value)
    })
}

fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}
