//! Any text, as a rules file, a Hop condition or pipeline, or a StreamSets export.
#![no_main]

use rowshunt::{Dialect, Rules};
use rowshunt_fuzz::{builder, compile_and_route};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Rules::parse(text, "file", None) {
        Ok(rules) => compile_and_route(builder().rules(&rules), "12"),
        Err(error) => drop(error.to_string()),
    }
    drop(builder().convert(text, Dialect::Sql));
});
