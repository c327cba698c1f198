//! Rule sets and rows chosen by the input, on which all engines must agree.
#![no_main]

#[path = "../../tests/engine/generated.rs"]
mod generated;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The input is read round and round, shifted each time, so a short one still gives many rules.
    let mut at = 0;
    let mut choose = |limit: usize| {
        at += 1;
        let byte =
            |at: usize| usize::from(input.get(at % input.len().max(1)).copied().unwrap_or(0));
        let round = at / input.len().max(1);
        (byte(at)
            + round * (1 + byte(at + round))
            + if limit > 256 { byte(at + 1) << 8 } else { 0 })
            % limit
    };
    let rules = [1, 2, 3, 6, 12, 40, 90][choose(7)];
    generated::check_agreement(&mut generated::Choices(&mut choose), rules, 20);
});
