//! A regex, date or number pattern on the first line, and a text for it on the rest.
#![no_main]

use rowshunt_fuzz::{builder, compile_and_route};

const USES: [&str; 9] = [
    "s RLIKE '${PATTERN}' OR regexp_replace(s, '${PATTERN}', '$0') = s",
    "size(split(s, '${PATTERN}')) > 1 AND regexp_extract(s, '${PATTERN}', 1) = ''",
    "s LIKE '${PATTERN}' OR upper(s) LIKE '${PATTERN}'",
    "try_to_timestamp(s, '${PATTERN}') < t OR date_format(t, '${PATTERN}') = s",
    "try_to_number(s, '${PATTERN}') > 1 OR to_char(m, '${PATTERN}') = s",
    "format_number(x, '${PATTERN}') = format_number(m, '${PATTERN}')",
    "format_string('${PATTERN}', i, x, s, m) = s",
    "get_json_object(s, '${PATTERN}') = parse_url(s, 'QUERY', '${PATTERN}')",
    "u > 1 OR timestamp(s) > t OR date(s) > d",
];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut chars = input.chars();
    let Some(choice) = chars.next().map(|first| first as usize % (USES.len() + 2)) else { return };
    let (pattern, text) = chars.as_str().split_once('\n').unwrap_or((chars.as_str(), ""));
    let hop_mask = |field, ty| {
        let [text, mask] =
            [text, pattern].map(|text| text.replace('&', "&amp;").replace('<', "&lt;"));
        format!(
            "<condition><leftvalue>{field}</leftvalue><value><type>{ty}</type><text>{text}</text>\
             <mask>{mask}</mask></value></condition>"
        )
    };
    let condition = match choice.checked_sub(USES.len()) {
        None => USES[choice].to_owned(),
        Some(0) => hop_mask("s", "Number"),
        Some(_) => hop_mask("s", "Date"),
    };
    compile_and_route(builder().parameter("PATTERN", pattern).stream("a", condition), text);
});
