//! Routes a host's own structs: `cargo run --example derive`.

use rowshunt::{Router, Row};
use rust_decimal::Decimal;

#[derive(Row)]
enum Tier {
    Gold,
    Plain,
}

#[derive(Row)]
struct Order<'a> {
    #[row(rename = "State")]
    region: &'a str,
    total: Option<Decimal>,
    tier: Tier,
    tags: Vec<&'a str>,
}

fn main() -> Result<(), rowshunt::CompileError> {
    let router = Router::builder(&Order::schema())
        .stream("california", "State = 'CA'")
        .stream("big", "total > 1000 OR tier = 'Gold'")
        .stream("gifts", "array_contains(tags, 'gift')")
        .build()?;

    let orders = [
        Order {
            region: "CA",
            total: Some(Decimal::new(125_050, 2)),
            tier: Tier::Plain,
            tags: vec![],
        },
        Order { region: "NY", total: None, tier: Tier::Gold, tags: vec!["gift"] },
    ];
    let mut vm = router.vm();
    for order in &orders {
        let streams: Vec<_> = vm.route(order).matched().map(|at| &router.streams()[at]).collect();
        println!("{} goes to {streams:?}", order.region);
    }
    Ok(())
}
