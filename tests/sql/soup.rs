//! Text that is made of SQL's pieces in any order compiles or is refused, and never panics.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rowshunt::{Router, Schema};

const PIECES: &str = r#"( ( ) ) [ ] , , . :: -> => - + * ! < > >> = || ; ' " ` \ r' ${ ${P} } /* */ -- é 😀
    n s a.b 1 .5 1e 2147483648 'a' '\u00' NULL NOT AND IS IN LIKE ANY ESCAPE BETWEEN CASE WHEN THEN END
    FROM FOR AS TO BOTH INTERVAL DAY DATE X int array< struct< cast( trim( substring( position( struct(
    extract( overlay( mask( exists( array( map( builtin. timestampadd("#;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_refusal_points_into_the_text(
        pieces in prop::collection::vec(
            (prop::sample::select(Vec::from_iter(PIECES.split_whitespace())), prop::bool::weighted(0.7)),
            1..8,
        )
    ) {
        let text: String =
            pieces.iter().flat_map(|&(piece, spaced)| [piece, if spaced { " " } else { "" }]).collect();
        let builder = Router::builder(&Schema::untyped()).parameter("P", "é");
        if let Err(error) = builder.build_expression(&text) {
            prop_assert!(error.span().is_none_or(|span| text.get(span).is_some()), "{text}");
            prop_assert!(error.to_string().starts_with("error: "));
        }
    }
}
