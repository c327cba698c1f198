//! Switch / Case. The expected streams follow from Hop's `SwitchCase` class.

use rowshunt::{Builder, Router, Rules, Schema};
use serde_json::{Value as Json, json};

use crate::streams;

fn switch(settings: &str, cases: &[(&str, &str)]) -> String {
    let case = |(value, target)| {
        format!("<case><value>{value}</value><target_transform>{target}</target_transform></case>")
    };
    let cases: String = cases.iter().copied().map(case).collect();
    format!(
        "<transform><name>Route</name><type>SwitchCase</type>
        <fieldname>x</fieldname>{settings}<cases>{cases}</cases></transform>"
    )
}

fn routes(builder: Builder, xml: &str, values: Json) -> String {
    let router = builder.rules(&Rules::parse(xml, "a.hpl", None).unwrap()).build().unwrap();
    let route = |value| streams(&router, &json!({ "x": value })).join("+");
    values.as_array().unwrap().iter().map(route).collect::<Vec<_>>().join(" ")
}

const REST: &str = "<default_target_transform>Rest</default_target_transform>";

#[test]
fn a_row_goes_to_every_target_that_lists_its_value_or_else_to_the_default_one() {
    let cases = [("a", "A"), ("a", "B"), ("b&amp;${C}", "B"), ("2024-01-05", "A"), ("r", "Rest")];
    let values = json!(["a", "b&${C}", "A", "2024-01-05", "2024-01-05 00:00", "r", "", null]);
    let with_default = routes(Builder::default(), &switch(REST, &cases), values.clone());
    assert_eq!(with_default, "A+B B Rest A Rest Rest Rest Rest");
    let with_null =
        switch("", &[("a", "A"), ("", "Null")]).replace("target_transform", "target_step");
    assert_eq!(
        routes(Builder::default(), &with_null, json!(["a", "b", "", null])),
        "A default Null Null"
    );
}

#[test]
fn with_contains_the_first_value_decides() {
    let settings = format!("<use_contains>Y</use_contains>{REST}");
    let xml =
        switch(&settings, &[("or", "A"), ("err", "B"), ("x", "Rest"), ("e", "A"), ("", "Null")]);
    let values = json!(["error", "errand", "e", "ex", "z", null]);
    assert_eq!(routes(Builder::default(), &xml, values), "A B A Rest Rest Null");
}

#[test]
fn the_field_takes_the_type_of_the_cases() {
    let integers =
        switch("<case_value_type>Integer</case_value_type>", &[("7", "A"), ("1,000", "B")]);
    let text = || Router::builder(&Schema::parse("x string").unwrap());
    for builder in [Builder::default(), text()] {
        assert_eq!(
            routes(builder, &integers, json!(["007", "1000", "8", "x"])),
            "A B default failed"
        );
    }
    let numbers = switch(
        "<case_value_type>Number</case_value_type><case_value_format>#,##0.00</case_value_format>
        <case_value_decimal>,</case_value_decimal><case_value_group>.</case_value_group>",
        &[("1.250,50", "A")],
    );
    assert_eq!(routes(Builder::default(), &numbers, json!([1250.5, 1.25])), "A default");
    let dates = switch(
        "<case_value_type>Date</case_value_type><case_value_format>dd.MM.yyyy</case_value_format>",
        &[("05.01.2024", "A")],
    );
    assert_eq!(
        routes(Builder::default(), &dates, json!(["2024-01-05", "2024-05-01"])),
        "A default"
    );
}

#[test]
fn a_files_only_filter_needs_no_step_even_beside_a_switch() {
    let filter = "<transform><name>Keep</name><type>FilterRows</type>
        <compare><condition><function>TRUE</function></condition></compare></transform>";
    let file = format!("<pipeline>{}{filter}</pipeline>", switch("", &[("a", "A")]));
    let first =
        |step| Rules::parse(&file, "a.hpl", step).unwrap().streams().next().unwrap().0.to_owned();
    assert_eq!([first(None), first(Some("Route"))], ["true", "A"]);
}
