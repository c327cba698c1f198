//! Any text, as a condition and as the operand of one. Its length picks the mode and the zone.
#![no_main]

use rowshunt::Dialect;
use rowshunt_fuzz::{builder, compile_and_route};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let zone = if text.len() % 4 < 2 { "UTC" } else { "America/New_York" };
    let builder = builder().legacy(text.len() % 2 == 1).zone(zone);
    drop(builder.convert(text, Dialect::Hop));
    compile_and_route(builder.clone().stream("condition", text), "abc");
    compile_and_route(builder.stream("value", format!("length(string({text})) > 1")), "abc");
});
