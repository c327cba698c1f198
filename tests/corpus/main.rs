//! Answers recorded from real Spark and real Hop, which every engine here must give.
//!
//! `CASES=cast/` runs only the cases whose id contains that text, and `CASES_FILE=x.jsonl` runs that
//! file instead of the stored cases. Mismatches are listed in `target/tmp/`.

mod conjuncts;
mod convert;
mod harness;
mod hop;
mod spark;
mod untyped;
