//! What the targets that compile text have in common.

use rowshunt::{Builder, Date, Decimal, Limits, Router, Schema, Timestamp, Value};

/// A builder with a field of most types, and limits low enough to keep each run short.
pub fn builder() -> Builder {
    let schema = "i int, l bigint, x double, m decimal(38,10), s string, b boolean, d date, \
        t timestamp, a array<int>, u any";
    let mut limits = Limits::default();
    (limits.value_bytes, limits.regex_bytes) = (1 << 18, 1 << 18);
    (limits.lambda_calls, limits.regex_steps, limits.work) = (2000, 20_000, 2_000_000);
    Router::builder(&Schema::parse(schema).unwrap())
        .limits(limits)
        .parameter("P", "7")
        .now(Timestamp(0))
}

/// Compiles with and without the optimizer, and routes some awkward rows, with `text` in some cells.
pub fn compile_and_route(builder: Builder, text: &str) {
    let routers = [false, true].map(|optimize| builder.clone().optimize(optimize).build());
    let [plain, optimized] = match routers {
        [Ok(plain), Ok(optimized)] => [plain, optimized],
        [Err(error), Err(_)] => return drop(error.to_string()),
        _ => panic!("only one of the two compiles"),
    };
    drop((optimized.bytecode().to_string(), format!("{:?}", optimized.warnings())));

    let items = [Value::Int(2), Value::Null, Value::Int(i32::MIN.into())];
    let row = |i: i32, l: i64, x: f64, units: i128, s, u| {
        let (m, d, t) = (Decimal::new(units, 10), Date(i), Timestamp(l));
        [
            i.into(),
            l.into(),
            x.into(),
            m.into(),
            Value::Text(s),
            (i > 0).into(),
            d.into(),
            t.into(),
            Value::Array(&items),
            u,
        ]
    };
    let largest = 10i128.pow(38) - 1;
    let rows = [
        row(1, 0, 1.5, 15_000_000_000, text, Value::Text(text)),
        row(i32::MAX, i64::MAX, f64::NAN, largest, "Größe 12", Value::Text("2020-02-29")),
        row(i32::MIN, i64::MIN, -1e308, -largest, "", Value::Float(0.1)),
        [Value::Null; 10],
    ];
    let mut vms = [plain.vm(), optimized.vm()];
    for row in &rows {
        let [plain, optimized] = vms.each_mut().map(|vm| {
            let outcome = vm.route(row);
            let codes: Vec<_> =
                outcome.failures().iter().map(|failure| failure.fault().code()).collect();
            (outcome.mask().clone(), codes)
        });
        // Sharing work changes how soon a limit is met.
        if !plain.1.iter().chain(&optimized.1).any(|&code| code == "LIMIT_EXCEEDED") {
            assert_eq!(plain, optimized, "on {row:?}");
        }
    }
}
