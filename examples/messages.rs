//! Routes JSON messages, as a consumer of a queue would: `cargo run --example messages`.

use rowshunt::{Router, Schema};

fn main() -> Result<(), rowshunt::CompileError> {
    let router = Router::builder(&Schema::untyped())
        .stream("eu", "user.region = 'EU'")
        .stream("bulk", "exists(items, item -> item.count >= 100)")
        .build()?;

    let messages: [&[u8]; 3] = [
        br#"{"user": {"region": "EU"}, "items": [{"sku": "a1", "count": 250}]}"#,
        br#"{"user": {"region": "US"}, "items": []}"#,
        br#"{"user": {"region": "EU"#,
    ];
    let mut vm = router.vm();
    for (offset, message) in messages.into_iter().enumerate() {
        let outcome = vm.route_json(message);
        for stream in outcome.matched() {
            println!("{offset} goes to {}", router.streams()[stream]);
        }
        if let Some(failure) = outcome.failures().first() {
            println!("{offset} is a dead letter: {}", failure.fault());
        } else if outcome.is_default() {
            println!("{offset} matches nothing");
        }
    }
    Ok(())
}
