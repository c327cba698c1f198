//! Any text as CSV, JSON Lines or a JSON document, read as the reference crates read it. Its first
//! byte picks the format, the escape character and the size of the buffer.
#![no_main]

#[path = "../../tests/command/references.rs"]
mod references;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, Ok(text))) =
        input.split_first().map(|(first, rest)| (first, str::from_utf8(rest)))
    else {
        return;
    };
    let sizes = ([5, 61, 1 << 16, 130][usize::from(choice >> 2) % 4], 1);
    if choice & 3 == 3 {
        references::check_document(text, sizes);
    } else if choice & 1 == 1 {
        let lines = text.split(['\n', '\r']).filter(|line| !is_beyond_serde_json(line));
        references::check_json(&lines.collect::<Vec<_>>(), "\n", sizes);
    } else {
        // The `csv` crate would drop a byte-order mark, which here stands below the header.
        let body = text.trim_start_matches('\u{feff}');
        references::check_csv(body, (choice & 2 != 0).then_some(b'\\'), sizes);
    }
});

/// serde_json is no judge of a key in another letter case, nor of JSON that it has no value for.
fn is_beyond_serde_json(line: &str) -> bool {
    let causes = ["number out of range", "recursion limit", "surrogate", "end of hex escape"];
    match serde_json::from_str::<serde_json::Value>(line) {
        Ok(value) => value.get("A").is_some(),
        Err(error) => causes.iter().any(|cause| error.to_string().contains(cause)),
    }
}
