//! The workload on rows shaped like TPC-H's line items.
//!
//! Only rowshunt and the plain Rust have exact decimals. The others get cents, and wirefilter, which
//! has no arithmetic and cannot compare two fields, gets those answers from its host.

use criterion::Criterion;
use rowshunt::{Date, FieldRef, Row, Scratch, Value};
use rust_decimal::Decimal;
use wirefilter::{ExecutionContext, Scheme};

use crate::common::{Dice, ROWS};
use crate::engines::{self, Variable};
use crate::{Workload, mask};

const SCHEMA: &str = "l_suppkey bigint, l_quantity decimal(15,2), l_extendedprice decimal(15,2), \
    l_discount decimal(15,2), l_tax decimal(15,2), l_returnflag string, l_shipdate date, \
    l_commitdate date, l_receiptdate date, l_shipinstruct string, l_shipmode string, l_comment string";

const SUPPLIERS: [i64; 16] =
    [7, 42, 113, 256, 399, 512, 640, 777, 901, 1024, 1200, 1333, 1492, 1555, 1600, 1666];

struct LineItem {
    supplier: i64,
    quantity: Decimal,
    price: Decimal,
    discount: Decimal,
    tax: Decimal,
    return_flag: String,
    shipped: i32,
    committed: i32,
    received: i32,
    instruction: String,
    mode: String,
    comment: String,
}

impl Row for LineItem {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
        match field.index() {
            0 => self.supplier.into(),
            1 => self.quantity.into(),
            2 => self.price.into(),
            3 => self.discount.into(),
            4 => self.tax.into(),
            5 => Value::Text(&self.return_flag),
            6 => Date(self.shipped).into(),
            7 => Date(self.committed).into(),
            8 => Date(self.received).into(),
            9 => Value::Text(&self.instruction),
            10 => Value::Text(&self.mode),
            _ => Value::Text(&self.comment),
        }
    }
}

fn line_item(dice: &mut Dice) -> LineItem {
    const WORDS: [&str; 12] = [
        "special", "requests", "quick", "parcels", "among", "the", "final", "deposits", "sleep",
        "bold", "accounts", "pending",
    ];
    let hundredths = |count: usize| Decimal::new(count as i64, 2);
    let (quantity, ordered) = (1 + dice.below(50), 8035 + dice.below(2400) as i32);
    let shipped = ordered + 1 + dice.below(121) as i32;
    LineItem {
        supplier: 1 + dice.below(1670) as i64,
        quantity: hundredths(100 * quantity),
        price: hundredths(quantity * (90_000 + dice.below(100_000))),
        discount: hundredths(dice.below(11)),
        tax: hundredths(dice.below(9)),
        return_flag: dice.pick(&["N", "N", "R", "A"]).to_owned(),
        shipped,
        committed: ordered + 30 + dice.below(61) as i32,
        received: shipped + 1 + dice.below(30) as i32,
        instruction: dice
            .pick(&["DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"])
            .to_owned(),
        mode: dice.pick(&["REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"]).to_owned(),
        comment: (0..2 + dice.below(5)).map(|_| dice.pick(&WORDS)).collect::<Vec<_>>().join(" "),
    }
}

fn cents(amount: Decimal) -> i64 {
    amount.mantissa() as i64
}

fn variable<'r>(item: &'r LineItem, name: &str) -> Variable<'r> {
    match name {
        "shipped" => Variable::Int(item.shipped.into()),
        "committed" => Variable::Int(item.committed.into()),
        "received" => Variable::Int(item.received.into()),
        "supplier" => Variable::Int(item.supplier),
        "quantity" => Variable::Int(cents(item.quantity)),
        "price" => Variable::Int(cents(item.price)),
        "discount" => Variable::Int(cents(item.discount)),
        "tax" => Variable::Int(cents(item.tax)),
        "flag" => Variable::Text(&item.return_flag),
        "instruction" => Variable::Text(&item.instruction),
        "mode" => Variable::Text(&item.mode),
        _ => Variable::Text(&item.comment),
    }
}

fn hand_over<'r>(item: &'r LineItem, to: &mut ExecutionContext<'r>) {
    let charge = cents(item.price) * (100 - cents(item.discount)) * (100 + cents(item.tax));
    let values: [(&str, wirefilter::LhsValue<'r>); 11] = [
        ("shipped", item.shipped.into()),
        ("received", item.received.into()),
        ("supplier", (item.supplier as i32).into()),
        ("quantity", (cents(item.quantity) as i32).into()),
        ("discount", (cents(item.discount) as i32).into()),
        ("flag", item.return_flag.as_str().into()),
        ("instruction", item.instruction.as_str().into()),
        ("mode", item.mode.as_str().into()),
        ("comment", item.comment.as_str().into()),
        ("late", (item.committed < item.received && item.shipped < item.committed).into()),
        ("costly", (charge > 80_000_000_000).into()),
    ];
    values.into_iter().for_each(|(name, value)| to.set_field_value(name, value).unwrap());
}

fn by_hand(item: &LineItem) -> u64 {
    let between =
        |amount, low, high| (Decimal::new(low, 2)..=Decimal::new(high, 2)).contains(&amount);
    let charge = item.price * (Decimal::ONE - item.discount) * (Decimal::ONE + item.tax);
    mask([
        item.shipped <= 10_471,
        (8766..9131).contains(&item.shipped)
            && between(item.discount, 5, 7)
            && item.quantity < 24.into(),
        matches!(&*item.mode, "MAIL" | "SHIP")
            && item.committed < item.received
            && item.shipped < item.committed
            && (8766..9131).contains(&item.received),
        (9374..9404).contains(&item.shipped),
        matches!(&*item.mode, "AIR" | "AIR REG")
            && item.instruction == "DELIVER IN PERSON"
            && between(item.quantity, 100, 3000),
        item.comment.split_once("special").is_some_and(|(_, rest)| rest.contains("requests")),
        matches!(&*item.return_flag, "R" | "A") && SUPPLIERS.contains(&item.supplier),
        charge > 80_000.into(),
    ])
}

pub fn workloads(criterion: &mut Criterion) {
    let dice = &mut Dice(2);
    let rows: Vec<_> = (0..ROWS).map(|_| line_item(dice)).collect();
    let suppliers = |separator| SUPPLIERS.map(|supplier| supplier.to_string()).join(separator);
    let sql = [
        "l_shipdate <= DATE '1998-09-02'",
        "l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01' \
         AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24",
        "l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate \
         AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1995-01-01'",
        "l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-10-01'",
        "l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND (l_quantity \
         BETWEEN 1 AND 11 OR l_quantity BETWEEN 10 AND 20 OR l_quantity BETWEEN 20 AND 30)",
        "l_comment LIKE '%special%requests%'",
        &format!("l_returnflag IN ('R', 'A') AND l_suppkey IN ({})", suppliers(", ")),
        "l_extendedprice * (1 - l_discount) * (1 + l_tax) > 80000",
    ];
    let scheme = Scheme! {
        shipped: Int, received: Int, supplier: Int, quantity: Int, discount: Int, flag: Bytes,
        instruction: Bytes, mode: Bytes, comment: Bytes, late: Bool, costly: Bool,
    };
    let wirefilter = [
        "shipped <= 10471",
        "shipped in {8766..9130} && discount in {5..7} && quantity < 2400",
        r#"late && received in {8766..9130} && (mode == "MAIL" || mode == "SHIP")"#,
        "shipped in {9374..9403}",
        r#"(mode == "AIR" || mode == "AIR REG") && instruction == "DELIVER IN PERSON" && quantity in {100..3000}"#,
        r#"comment matches "special.*requests""#,
        &format!(r#"supplier in {{{}}} && (flag == "R" || flag == "A")"#, suppliers(" ")),
        "costly",
    ];
    let cel = [
        "shipped <= 10471",
        "shipped >= 8766 && shipped < 9131 && discount >= 5 && discount <= 7 && quantity < 2400",
        "mode in ['MAIL', 'SHIP'] && committed < received && shipped < committed && received >= 8766 && received < 9131",
        "shipped >= 9374 && shipped < 9404",
        "mode in ['AIR', 'AIR REG'] && instruction == 'DELIVER IN PERSON' && quantity >= 100 && quantity <= 3000",
        "comment.contains('special') && comment.matches('special.*requests')",
        &format!("flag in ['R', 'A'] && supplier in [{}]", suppliers(", ")),
        "price * (100 - discount) * (100 + tax) > 80000000000",
    ];
    Workload::new(criterion, "tpch8", &rows)
        .time("rowshunt", engines::rowshunt(SCHEMA, &sql))
        .time("wirefilter", engines::wirefilter(&scheme, &wirefilter, hand_over))
        .time("cel", engines::cel(&cel, variable))
        .time("by_hand", by_hand);
}
