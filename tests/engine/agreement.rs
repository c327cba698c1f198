//! Neither the optimizer, the index nor the choice of VM changes an outcome.
//!
//! `ROUNDS=100` runs that many times as many cases.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rowshunt::Router;

use crate::generated::{Choices, check_agreement};

fn check(cases: u64, rules: usize, rows: usize) -> Vec<Router> {
    let rounds = std::env::var("ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let case = |case: u64| {
        let seed = [case, rules as u64, rows as u64, 0].map(u64::to_le_bytes).concat();
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        check_agreement(&mut Choices(&mut |limit| random.random_range(0..limit)), rules, rows)
    };
    (0..cases * rounds).map(case).collect()
}

#[test]
fn on_a_few_rules() {
    check(150, 5, 70);
}

#[test]
fn on_several_blocks_of_rows() {
    check(3, 6, 4500);
}

#[test]
fn on_indexed_rule_sets() {
    for routers in [check(16, 60, 70), check(3, 1200, 60)] {
        assert!(routers.iter().any(|router| router.bytecode().to_string().starts_with("index:")));
    }
}
