//! Seeded rows like those that a host would hold, for the benchmarks.

use rowshunt::{Date, FieldRef, Row, Scratch, Value};

/// Few enough to stay in cache, and too many for the processor to learn their branches.
pub const ROWS: usize = 4096;

pub const STATES: [&str; 50] = [
    "CA", "TX", "FL", "NY", "PA", "IL", "OH", "GA", "NC", "MI", "NJ", "VA", "WA", "AZ", "TN", "MA",
    "IN", "MO", "MD", "WI", "CO", "MN", "SC", "AL", "LA", "KY", "OR", "OK", "CT", "UT", "IA", "NV",
    "AR", "KS", "MS", "NM", "NE", "ID", "WV", "HI", "NH", "ME", "MT", "RI", "DE", "SD", "ND", "AK",
    "VT", "WY",
];
pub const COUNTRIES: [&str; 12] = [
    "United States",
    "China",
    "Japan",
    "Germany",
    "India",
    "Canada",
    "United Kingdom",
    "France",
    "Brazil",
    "México",
    "Australia",
    "Türkiye",
];
pub const SERVICES: [&str; 12] = [
    "checkout",
    "billing",
    "gateway",
    "inventory",
    "shipping",
    "search",
    "catalog",
    "identity",
    "ledger",
    "pricing",
    "returns",
    "warehouse",
];

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    /// Low numbers are likelier.
    pub fn skewed(&mut self, limit: usize) -> usize {
        let bound = 1 + self.below(limit);
        self.below(bound)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn unless<T>(&mut self, percent_null: usize, make: impl FnOnce(&mut Dice) -> T) -> Option<T> {
        (self.below(100) >= percent_null).then(|| make(self))
    }
}

pub const ORDER_SCHEMA: &str = "ID bigint, State string, total double, accountId bigint, \
    message string, country string, transaction_date date, stateCode string, housenr int";

/// 1995-01-01, and the number of days from then on that orders fall in.
pub const ORDER_DAYS: (i32, usize) = (9131, 11_000);

pub struct Order {
    pub id: Option<i64>,
    pub state: Option<String>,
    pub total: Option<f64>,
    pub account: Option<i64>,
    pub message: Option<String>,
    pub country: Option<String>,
    pub day: Option<i32>,
    pub state_code: Option<String>,
    pub house: Option<i32>,
}

impl Row for Order {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
        match field.index() {
            0 => self.id.into(),
            1 => self.state.as_deref().into(),
            2 => self.total.into(),
            3 => self.account.into(),
            4 => self.message.as_deref().into(),
            5 => self.country.as_deref().into(),
            6 => self.day.map(Date).into(),
            7 => self.state_code.as_deref().into(),
            _ => self.house.into(),
        }
    }
}

pub fn orders() -> Vec<Order> {
    let dice = &mut Dice(1);
    let state = |dice: &mut Dice| STATES[dice.skewed(STATES.len())].to_owned();
    let country = |dice: &mut Dice| match (COUNTRIES[dice.skewed(COUNTRIES.len())], dice.below(10))
    {
        (name, 0 | 1) => name.to_lowercase(),
        (name, 2) => name.to_uppercase(),
        (name, _) => name.to_owned(),
    };
    let order = |id| Order {
        id: dice.unless(2, |_| id),
        state: dice.unless(1, state),
        total: dice.unless(1, |dice| (dice.skewed(200_000) as f64 - 8000.0) / 100.0),
        account: dice.unless(5, |dice| 500_000 + dice.skewed(20_000) as i64),
        message: dice.unless(3, log_line),
        country: dice.unless(2, country),
        day: dice.unless(1, |dice| ORDER_DAYS.0 + dice.below(ORDER_DAYS.1) as i32),
        state_code: dice.unless(1, state),
        house: dice.unless(3, |dice| 1 + dice.skewed(2000) as i32),
    };
    (0..ROWS as i64).map(order).collect()
}

fn log_line(dice: &mut Dice) -> String {
    let level = ["INFO", "DEBUG", "WARN", "ERROR", "info", "Error"][dice.skewed(6)];
    let (service, number, millis) = (dice.pick(&SERVICES), dice.below(1_000_000), dice.below(2000));
    let (version, status) = (1 + dice.below(3), [200, 201, 404, 503][dice.skewed(4)]);
    let host = format!(
        "{}.{}.{}",
        dice.pick(&["10.4", "192.168", "172.20", "100.64"]),
        number % 256,
        millis % 256
    );
    let text = match dice.below(100) {
        0..30 => format!(
            "GET /api/v{version}/items/{number} status={status} took {millis}ms from {host}"
        ),
        30..45 => format!("PUT /api/v{version}/baskets status={status} size={number}"),
        45..60 => format!("basket {number} holds {version} items, ready for dispatch"),
        60..70 => format!("payment {number} cleared after {millis}ms"),
        70..73 => format!("payment {number} has been declined by the card's bank"),
        73..82 => format!("session {number} opened from {host}"),
        82..85 => format!("call to the ledger timed out after {millis}ms"),
        85..87 => format!("ReadTimeout while waiting for {host}"),
        87..96 => format!("no cached entry for item {number}"),
        96 => format!("Échec de l'envoi {number}"),
        97 => format!("配送 {number} に失敗"),
        _ => format!("Lieferung {number} ist größer als erlaubt"),
    };
    format!("{level} [{service}] {text}")
}
