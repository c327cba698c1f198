//! Rule sets and rows chosen by the input, on which all engines must agree.
#![no_main]

#[path = "../../tests/engine/generated/mod.rs"]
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
    let (rules, rows) =
        [(1, 140), (2, 140), (3, 20), (6, 20), (12, 20), (40, 20), (90, 20), (200, 70)][choose(8)];
    let few_subjects = choose(2) == 0;
    generated::check_agreement(
        &mut generated::Choices { source: &mut choose, few_subjects },
        rules,
        rows,
    );
});
