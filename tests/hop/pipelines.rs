//! Hop and Kettle pipelines, and StreamSets exports.

use rowshunt::{Builder, Router, Rules};
use serde_json::{Value as Json, json};

use crate::xml::leaf;
use crate::{refusal, streams};

fn filter(name: &str, [on_true, on_false]: [&str; 2], condition: &str) -> String {
    format!(
        "<transform><name>{name}</name><type>FilterRows</type>
<send_true_to>{on_true}</send_true_to><send_false_to>{on_false}</send_false_to>
<compare>
  {condition}
</compare></transform>"
    )
}

fn big(targets: [&str; 2]) -> String {
    filter("Big?", targets, &leaf("total", ">", "Integer", "${LIMIT}"))
}

fn pipeline(filters: &str) -> String {
    let targets = ["Big", "Small", "Failed"]
        .map(|name| format!("<transform><name>{name}</name></transform>"));
    let limit = "<parameter><name>LIMIT</name><default_value>10</default_value></parameter>";
    format!(
        "<pipeline><info><parameters>{limit}</parameters></info>\n{filters}{}</pipeline>",
        targets.concat()
    )
}

fn builder(text: &str, step: Option<&str>) -> Builder {
    Builder::default().rules(&Rules::parse(text, "orders.hpl", step).unwrap())
}

/// Where totals of 11, 9, null and a word go.
fn routes(router: &Router) -> String {
    let totals = [json!(11), json!(9), Json::Null, json!("many")];
    totals.map(|total| streams(router, &json!({"total": total})).join("+")).join(", ")
}

#[test]
fn streams_are_named_after_the_targets() {
    for (targets, expected) in [
        (["Big", "Small"], "Big, Small, Small, failed"),
        (["", ""], "true, default, default, failed"),
        (["Big", "Deleted"], "Big, default, default, failed"),
        (["", "Small"], "true, Small, Small, failed"),
        (["Big", "Big"], "Big, Big (false), Big (false), failed"),
        (["Failed", ""], "Failed (true), default, default, failed"),
    ] {
        assert_eq!(routes(&builder(&pipeline(&big(targets)), None).build().unwrap()), expected);
    }
}

#[test]
fn kettle_and_the_clipboard_read_alike() {
    let copied = format!(
        "<pipeline-transforms><transforms>{}</transforms></pipeline-transforms>",
        big(["Big", "Small"])
    );
    let as_kettle =
        |xml: &str| xml.replace("transform", "step").replace("pipeline", "transformation");
    for text in [
        as_kettle(&pipeline(&big(["Big", "Small"]))),
        as_kettle(&copied),
        copied,
        big(["Big", "Small"]),
    ] {
        let router = builder(&text, None).parameter("LIMIT", "10").build().unwrap();
        assert_eq!(routes(&router), "Big, Small, Small, failed");
    }
}

#[test]
fn the_users_parameter_beats_the_default_in_either_order() {
    let rules = Rules::parse(&pipeline(&big(["", ""])), "f", None).unwrap();
    let (first, last) =
        (Builder::default().parameter("LIMIT", "1"), Builder::default().rules(&rules));
    for builder in [first.rules(&rules), last.parameter("LIMIT", "1")] {
        assert_eq!(routes(&builder.build().unwrap()), "true, true, default, failed");
    }
}

#[test]
fn a_step_chooses_among_filters() {
    let text =
        pipeline(&(big(["", ""]) + &filter("Nine", ["", ""], &leaf("total", "=", "Integer", "9"))));
    assert_eq!(
        routes(&builder(&text, Some("nine")).build().unwrap()),
        "default, true, default, failed"
    );
    for step in [None, Some("Ten")] {
        assert!(Rules::parse(&text, "f", step).unwrap_err().message().ends_with("`Big?`, `Nine`"));
    }
    assert!(
        Rules::parse(&pipeline(""), "f", None).unwrap_err().message().contains("no Filter Rows")
    );
}

#[test]
fn messages_point_into_the_file_once() {
    let file =
        |function| pipeline(&filter("f", ["Big", "Small"], &leaf("x", function, "String", "a.b")));
    assert!(refusal(&builder(&file("EQUALS"), None)).contains("orders.hpl:5:38"));
    let router = builder(&file("LIKE"), None).build().unwrap();
    assert_eq!(router.warnings().len(), 1);
    assert!(router.warnings()[0].to_string().contains("orders.hpl:5:"));
}

fn stage(label: &str, kind: &str, input: &str, configuration: Json) -> Json {
    json!({
        "instanceName": format!("{kind}_01"), "library": "streamsets-spark-basic-lib",
        "stageName": format!("com_streamsets_{kind}DTransform"), "uiInfo": {"label": label},
        "inputLanes": [input], "outputLanes": ["out"], "configuration": configuration,
    })
}

fn export(spark: Json) -> String {
    let lanes = [("a", "total > ${LIMIT}"), ("b", "total >= 9"), ("c", "default")]
        .map(|(lane, predicate)| json!({"outputLane": lane, "predicate": predicate}));
    let stages = [
        stage("Route", "Selector", "in", json!([{"name": "lanePredicates", "value": lanes}])),
        stage("Store", "Sort", "a", json!([])),
        stage("Store", "Sort", "b", json!([])),
        stage("Late", "Filter", "c", json!([{"name": "condition", "value": "hour(total) = 9"}])),
    ];
    let constants = json!({"name": "constants", "value": [{"key": "LIMIT", "value": 10}]});
    let configuration = [constants, json!({"name": "sparkConfigs", "value": spark})];
    json!({"pipelineConfig": {"configuration": configuration, "stages": stages}}).to_string()
}

#[test]
fn a_transformer_export_is_in_legacy_mode_unless_told_otherwise() {
    let legacy = builder(&export(json!([])), Some("Route"));
    assert_eq!(routes(&legacy.build().unwrap()), "Store+Store (2), Store (2), default, default");
    assert!(routes(&legacy.legacy(false).build().unwrap()).ends_with("failed"));
    let ansi = export(json!([{"key": "spark.sql.ansi.enabled", "value": "true"}]));
    assert!(routes(&builder(&ansi, Some("Selector_01")).build().unwrap()).ends_with("failed"));
}

#[test]
fn a_filter_stage_is_one_stream_in_the_pipelines_zone() {
    let text = export(json!([{"key": "spark.sql.session.timeZone", "value": "Asia/Tokyo"}]));
    let row = json!({"total": "2025-01-01T00:00:00Z"});
    assert_eq!(streams(&builder(&text, Some("Late")).build().unwrap(), &row), ["Late"]);
    assert_eq!(
        streams(&builder(&text, Some("Late")).zone("UTC").build().unwrap(), &row),
        ["default"]
    );
}

#[test]
fn a_data_collector_export_is_refused() {
    let text = export(json!([])).replace("streamsets-spark", "streamsets-datacollector");
    assert!(Rules::parse(&text, "f", None).unwrap_err().message().contains("not SQL"));
}

#[test]
fn a_constant_may_be_in_the_fixed_form_that_kettle_saves() {
    let route = |ty: &str, text: &str, details: &str, value: Json| {
        let condition = format!(
            "<condition><leftvalue>x</leftvalue><function>=</function>
            <value><type>{ty}</type><text>{text}</text>{details}</value></condition>"
        );
        let rules = Rules::parse(&pipeline(&filter("Same?", ["", ""], &condition)), "a.hpl", None);
        let router =
            Builder::default().rules(&rules.unwrap()).build().map_err(|e| e.to_string())?;
        Ok::<_, String>(streams(&router, &json!({ "x": value })))
    };
    for (ty, text, details, value) in [
        ("Date", "2016/01/02 00:00:00.000", "<mask>yyyy-MM-dd</mask>", json!("2016-01-02")),
        ("Date", "2016/01/02 00:00:00.000", "<mask>yyyy/MM/dd</mask>", json!("2016-01-02")),
        ("Integer", "100", "<length>9</length>", json!(100)),
        ("Integer", " 100", "<mask>#</mask>", json!(100)),
        ("Number", "1.5E7", "<mask>$#,##0.00</mask>", json!(15_000_000)),
    ] {
        assert_eq!(route(ty, text, details, value).unwrap(), ["true"], "{text} with {details}");
    }
    // By its mask this is the first of February, and in Kettle's form the second of January.
    let twofold = route("Date", "2016/01/02 00:00:00.000", "<mask>yyyy/dd/MM</mask>", json!(null));
    assert!(twofold.unwrap_err().contains("covers only the start"));
}

#[test]
fn a_streamsets_fragment_is_read_as_a_pipeline_is() {
    let stage = json!({
        "instanceName": "Keep",
        "stageName": "com_streamsets_pipeline_spark_transform_filter_FilterDTransform",
        "configuration": [{"name": "condition", "value": "total > 10"}],
    });
    let fragment = json!({"pipelineConfig": null, "pipelineFragmentConfig": {"stages": [stage]}});
    let rules = Rules::parse(&fragment.to_string(), "fragment.json", None).unwrap();
    assert_eq!(rules.streams().collect::<Vec<_>>(), [("Keep", "total > 10")]);
}
