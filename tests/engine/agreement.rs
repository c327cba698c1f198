//! Neither the optimizer, the index nor the choice of VM changes an outcome.
//!
//! `ROUNDS=100` runs that many times as many cases.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rowshunt::Router;

use crate::generated::{Choices, check_agreement};

fn check(cases: u64, rules: usize, rows: usize, few_subjects: bool) -> Vec<Router> {
    let rounds = std::env::var("ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let case = |case: u64| {
        let seed = [case, rules as u64, rows as u64, 0].map(u64::to_le_bytes).concat();
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        let source = &mut |limit| random.random_range(0..limit);
        check_agreement(&mut Choices { source, few_subjects }, rules, rows)
    };
    (0..cases * rounds).map(case).collect()
}

#[test]
fn on_a_few_rules() {
    check(150, 5, 70, false);
}

#[test]
fn on_several_blocks_of_rows() {
    check(3, 10, 4500, false);
}

#[test]
fn on_indexed_rule_sets() {
    // These sizes take one word of clauses, several words, and only keys that streams share.
    for routers in [check(24, 20, 70, false), check(12, 100, 70, false), check(2, 1200, 30, false)]
    {
        assert!(
            routers
                .iter()
                .any(|router| router.bytecode().to_string().starts_with("index for rows"))
        );
    }
}

#[test]
fn on_more_clauses_than_a_table_holds() {
    check(1, 4200, 8, true);
}

#[test]
fn on_rule_sets_that_are_indexed_for_batches() {
    // The first are too few rows to be looked up together.
    for routers in [check(4, 800, 12, true), check(4, 800, 200, true)] {
        assert!(routers.iter().any(|router| router.bytecode().to_string().contains("in a batch")));
    }
}
