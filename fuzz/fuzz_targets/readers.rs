//! Any text as CSV or as JSON Lines, read as the reference crates read it. Its first byte picks the
//! format, the escape character and the size of the buffer.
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
    if choice & 1 == 0 {
        references::check_csv(text, (choice & 2 != 0).then_some(b'\\'), sizes);
    } else {
        references::check_json(&text.split(['\n', '\r']).collect::<Vec<_>>(), "\n", sizes);
    }
});
