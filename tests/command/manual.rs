//! The manual's examples of the command, run as they are written.
#![cfg(unix)]

use crate::scratch::Scratch;

/// The closing table ends with the time that the run took.
fn without_times(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.split(" read in ").next().unwrap().trim_end()).collect()
}

#[test]
fn the_manuals_examples_print_what_it_shows() {
    let scratch = Scratch::with("examples/orders.csv", include_str!("../../examples/orders.csv"));
    scratch.write("examples/orders.rules", include_str!("../../examples/orders.rules"));
    scratch.write("examples/orders.hpl", include_str!("../../examples/orders.hpl"));
    let pages = [
        include_str!("../../docs/command.md"),
        include_str!("../../docs/pipelines.md"),
        include_str!("../../docs/formats.md"),
        include_str!("../../docs/hop.md"),
        include_str!("../../docs/recipes.md"),
        include_str!("../../README.md"),
    ];
    let blocks = pages.iter().flat_map(|page| page.split("```console").skip(1));
    let examples: Vec<_> =
        blocks.flat_map(|block| block.split("```").next().unwrap().split("\n$ ").skip(1)).collect();
    assert!(examples.len() > 5);
    for example in examples {
        let (script, shown) = example.split_once('\n').unwrap_or((example, ""));
        let ran = scratch.shell(&format!("exec 2>&1; {script}"));
        assert_eq!(without_times(&ran.out), without_times(shown), "{script}");
    }
}
