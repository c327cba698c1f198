//! The workloads on orders.
//!
//! wirefilter has no NULL, double or function, so it gets flags, cents and case-blind regexes. Its
//! conditions and CEL's compare day numbers where the SQL calls `year`.

use criterion::Criterion;
use regex::Regex;
use wirefilter::{ExecutionContext, Scheme};

use crate::common::{ORDER_SCHEMA, Order, STATES, orders};
use crate::engines::{self, Variable};
use crate::{Workload, mask};

const FIRST_DAY_OF_2000: i32 = 10_957;

fn text(field: &Option<String>) -> &str {
    field.as_deref().unwrap_or_default()
}

fn cents(order: &Order) -> i32 {
    order.total.map_or(i32::MIN, |total| (total * 100.0) as i32)
}

fn variable<'r>(order: &'r Order, name: &str) -> Variable<'r> {
    match name {
        "total" => Variable::Double(order.total.unwrap_or(0.0)),
        "has_total" => Variable::Bool(order.total.is_some()),
        "stateCode" => Variable::Text(text(&order.state_code)),
        "housenr" => Variable::Int(order.house.unwrap_or(0).into()),
        "message" => Variable::Text(text(&order.message)),
        "country" => Variable::Text(text(&order.country)),
        "State" => Variable::Text(text(&order.state)),
        "day" => Variable::Int(order.day.unwrap_or(0).into()),
        "no_id" => Variable::Bool(order.id.is_none()),
        _ => Variable::Bool(order.account.is_none()),
    }
}

fn set<'r>(
    context: &mut ExecutionContext<'r>,
    name: &str,
    value: impl Into<wirefilter::LhsValue<'r>>,
) {
    context.set_field_value(name, value).unwrap();
}

pub fn workloads(criterion: &mut Criterion) {
    let rows = orders();
    let scheme = Scheme! {
        cents: Int, stateCode: Bytes, housenr: Int, State: Bytes, no_id: Bool, no_account: Bool,
        day: Int, message: Bytes, country: Bytes,
    };
    one_compare(&mut Workload::new(criterion, "one_compare", &rows), &scheme);
    two_terms(&mut Workload::new(criterion, "two_terms", &rows), &scheme);
    seed8(&mut Workload::new(criterion, "seed8", &rows), &scheme);
    text8(&mut Workload::new(criterion, "text8", &rows), &scheme);
    states50(&mut Workload::new(criterion, "states50", &rows), &scheme);
}

fn one_compare<'w>(workload: &mut Workload<'w, Order>, scheme: &'w Scheme) {
    workload
        .time("rowshunt", engines::rowshunt(ORDER_SCHEMA, &["total > 0"]))
        .time(
            "wirefilter",
            engines::wirefilter(scheme, &["cents > 0"], |order, to| set(to, "cents", cents(order))),
        )
        .time("cel", engines::cel(&["total > 0.0"], variable))
        .time("by_hand", |order| mask([order.total.is_some_and(|total| total > 0.0)]));
}

fn hop_leaf(operator: &str, field: &str, function: &str, ty: &str, text: &str) -> String {
    format!(
        "<condition><operator>{operator}</operator><leftvalue>{field}</leftvalue>\
         <function>{function}</function><value><type>{ty}</type><text>{text}</text></value></condition>"
    )
}

fn two_terms<'w>(workload: &mut Workload<'w, Order>, scheme: &'w Scheme) {
    let hop = format!(
        "<condition><conditions>{}{}</conditions></condition>",
        hop_leaf("-", "stateCode", "=", "String", "FL"),
        hop_leaf("AND", "housenr", "&gt;", "Integer", "100"),
    );
    let c_like = [r#"stateCode == "FL" && housenr > 100"#];
    let hand_over = |order: &'w Order, to: &mut ExecutionContext<'w>| {
        set(to, "stateCode", text(&order.state_code));
        set(to, "housenr", order.house.unwrap_or(0));
    };
    workload
        .time("rowshunt", engines::rowshunt(ORDER_SCHEMA, &["stateCode = 'FL' AND housenr > 100"]))
        .time("rowshunt_hop", engines::rowshunt(ORDER_SCHEMA, &[hop]))
        .time("wirefilter", engines::wirefilter(scheme, &c_like, hand_over))
        .time("cel", engines::cel(&c_like, variable))
        .time("by_hand", |order| {
            mask([text(&order.state_code) == "FL" && order.house > Some(100)])
        });
}

fn initcap(text: &str) -> String {
    let mut capitalized = String::with_capacity(text.len());
    for char in text.chars() {
        if capitalized.is_empty() || capitalized.ends_with(' ') {
            capitalized.extend(char.to_uppercase());
        } else {
            capitalized.extend(char.to_lowercase());
        }
    }
    capitalized
}

fn seed8<'w>(workload: &mut Workload<'w, Order>, scheme: &'w Scheme) {
    let sql = [
        "State like 'CA'",
        "ID is NULL",
        "year(transaction_date) >= 2000",
        "total > 0",
        "total <= 0",
        "accountId is NULL",
        "upper(message) like '%ERROR%'",
        "initcap(country) like 'China' OR initcap(country) like 'Japan'",
    ];
    let wirefilter = [
        r#"State == "CA""#,
        "no_id",
        "day >= 10957",
        "cents > 0",
        "cents in {-2147483647..0}",
        "no_account",
        r#"message matches "(?i)error""#,
        r#"country matches "(?i)^(china|japan)$""#,
    ];
    let hand_over = |order: &'w Order, to: &mut ExecutionContext<'w>| {
        set(to, "State", text(&order.state));
        set(to, "no_id", order.id.is_none());
        set(to, "day", order.day.unwrap_or(0));
        set(to, "cents", cents(order));
        set(to, "no_account", order.account.is_none());
        set(to, "message", text(&order.message));
        set(to, "country", text(&order.country));
    };
    let cel = [
        "State == 'CA'",
        "no_id",
        "day >= 10957",
        "total > 0.0",
        "total <= 0.0 && has_total",
        "no_account",
        "message.contains('ERROR') || message.contains('Error')",
        "country in ['China', 'china', 'CHINA', 'Japan', 'japan', 'JAPAN']",
    ];
    let by_hand = |order: &Order| {
        mask([
            text(&order.state) == "CA",
            order.id.is_none(),
            order.day >= Some(FIRST_DAY_OF_2000),
            order.total.is_some_and(|total| total > 0.0),
            order.total.is_some_and(|total| total <= 0.0),
            order.account.is_none(),
            text(&order.message).to_uppercase().contains("ERROR"),
            matches!(&*initcap(text(&order.country)), "China" | "Japan"),
        ])
    };
    workload
        .time("rowshunt", engines::rowshunt(ORDER_SCHEMA, &sql))
        .time("wirefilter", engines::wirefilter(scheme, &wirefilter, hand_over))
        .time("cel", engines::cel(&cel, variable))
        .time("by_hand", by_hand);
}

fn text8<'w>(workload: &mut Workload<'w, Order>, scheme: &'w Scheme) {
    const SERVER_ERROR: &str = "status=5[0-9]{2}";
    const INTERNAL: &str = "from (10|192[.]168)[.][0-9]+[.][0-9]+";
    let sql = [
        "lower(message) LIKE '%error%'",
        "contains(lower(message), 'timeout') OR contains(lower(message), 'timed out')",
        "message LIKE 'WARN%'",
        &format!("message RLIKE '{SERVER_ERROR}'"),
        "message LIKE '%payment%declined%'",
        &format!("message RLIKE '{INTERNAL}'"),
        "contains(message, '/api/v2/') AND message NOT LIKE '%status=200%'",
        "lower(message) LIKE '%échec%' OR message LIKE '%失敗%'",
    ];
    let wirefilter = [
        r#"message matches "(?i)error""#,
        r#"message matches "(?i)time(out|d out)""#,
        r#"message matches "^WARN""#,
        &format!(r#"message matches "{SERVER_ERROR}""#),
        r#"message matches "payment.*declined""#,
        &format!(r#"message matches "{INTERNAL}""#),
        r#"message contains "/api/v2/" && not message contains "status=200""#,
        r#"message matches "(?iu)échec|失敗""#,
    ];
    let cel = [
        "message.contains('ERROR') || message.contains('Error')",
        "message.contains('Timeout') || message.contains('timed out')",
        "message.startsWith('WARN')",
        &format!("message.matches('{SERVER_ERROR}')"),
        "message.matches('payment.*declined')",
        &format!("message.matches('{INTERNAL}')"),
        "message.contains('/api/v2/') && !message.contains('status=200')",
        "message.contains('Échec') || message.contains('失敗')",
    ];
    let (server_error, internal) =
        (Regex::new(SERVER_ERROR).unwrap(), Regex::new(INTERNAL).unwrap());
    let by_hand = |order: &Order| {
        let message = text(&order.message);
        let lower = message.to_lowercase();
        mask([
            lower.contains("error"),
            lower.contains("timeout") || lower.contains("timed out"),
            message.starts_with("WARN"),
            server_error.is_match(message),
            message.split_once("payment").is_some_and(|(_, rest)| rest.contains("declined")),
            internal.is_match(message),
            message.contains("/api/v2/") && !message.contains("status=200"),
            lower.contains("échec") || message.contains("失敗"),
        ])
    };
    let hand_over =
        |order: &'w Order, to: &mut ExecutionContext<'w>| set(to, "message", text(&order.message));
    workload
        .time("rowshunt", engines::rowshunt(ORDER_SCHEMA, &sql))
        .time("wirefilter", engines::wirefilter(scheme, &wirefilter, hand_over))
        .time("cel", engines::cel(&cel, variable))
        .time("by_hand", by_hand);
}

fn states50<'w>(workload: &mut Workload<'w, Order>, scheme: &'w Scheme) {
    let sql = STATES.map(|state| format!("stateCode = '{state}'"));
    let hop = STATES.map(|state| hop_leaf("-", "stateCode", "=", "String", state));
    let c_like = STATES.map(|state| format!(r#"stateCode == "{state}""#));
    let hand_over = |order: &'w Order, to: &mut ExecutionContext<'w>| {
        set(to, "stateCode", text(&order.state_code))
    };
    workload
        .time("rowshunt", engines::rowshunt(ORDER_SCHEMA, &sql))
        .time("rowshunt_hop", engines::rowshunt(ORDER_SCHEMA, &hop))
        .time("wirefilter", engines::wirefilter(scheme, &c_like, hand_over))
        .time("cel", engines::cel(&c_like, variable))
        .time("by_hand", |order| {
            mask(STATES.iter().map(|&state| text(&order.state_code) == state))
        });
}
