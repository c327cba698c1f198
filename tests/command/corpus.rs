//! Small files of kinds that filtering tools get wrong, and where their rows must go.

use serde_json::Value;

use crate::scratch::Scratch;

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

#[test]
fn every_case_goes_where_it_must() {
    for line in include_str!("../corpus/files/cases.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| case[key].as_str().unwrap_or_default();
        println!("case {}", text("id"));
        let (file, rows) = (text("file"), texts(&case["rows"]));
        let scratch = Scratch::with(file, text("head").to_owned() + &rows.concat());
        let stream = format!("match={}", text("condition"));
        let arguments =
            [vec!["route", file, "--stream", &stream, "--out", "out"], texts(&case["options"])];
        let ran = scratch.run(&arguments.concat());
        let may_refuse = case["or_refused"].is_string() && ran.status == Some(2);
        let ran = ran.says(text(if may_refuse { "or_refused" } else { "says" }));
        if let Some(never) = case["never_says"].as_str() {
            assert!(!ran.err.to_lowercase().contains(&never.to_lowercase()), "{ran:?}");
        }
        if case["refused"] == true || may_refuse {
            ran.ends_with(2);
            assert_eq!(scratch.names("."), [file]);
            continue;
        }
        let routes = text("routes");
        ran.ends_with(routes.contains('F').into());
        let extension = file.rsplit('.').next().unwrap();
        for (letter, name) in [('M', "match"), ('D', "default"), ('F', "failed")] {
            let path = format!("out/{name}.{extension}");
            let own = rows.iter().zip(routes.chars()).filter(|&(_, route)| route == letter);
            let expected: String =
                [text("head")].into_iter().chain(own.map(|(row, _)| *row)).collect();
            match letter == 'F' && !routes.contains('F') {
                true => assert!(!scratch.path(&path).exists()),
                false => assert_eq!(scratch.text(&path), expected, "{path}"),
            }
        }
    }
}
