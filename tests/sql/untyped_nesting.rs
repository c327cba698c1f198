//! Arrays and objects in untyped fields.

use rowshunt::{Router, Schema};
use serde_json::json;

use super::answer;

fn check(legacy: bool, cases: &[(&str, &str)]) {
    let row = json!({
        "customer": {"Name": "Ann", "sales": {"2019": {"01": 5, "1st": 6, "total": 12.5}}},
        "items": [{"sku": "A1", "qty": 2, "price": 9.99}, {"sku": "B2", "qty": 1}, null],
        "ids": [10, 9, 2.5],
        "digits": ["10", "9"],
        "tags": ["vip", "new"],
        "mixed": ["10", "n/a"],
        "grid": [[1, 2], [3]],
        "twins": {"id": 1, "ID": 2},
        "word": "abc",
        "one": 1,
    });
    let builder = Router::builder(&Schema::untyped()).legacy(legacy).parameter("ID", "9");
    for (expression, expected) in cases {
        let answer = answer(&builder, expression, &row);
        let is_failure = answer.starts_with("failed") && answer.contains(&format!("[{expected}]"));
        assert!(answer == *expected || is_failure, "{expression}: {answer}, not {expected}");
    }
}

#[test]
fn members_and_elements() {
    check(
        false,
        &[
            ("customer.name", "Ann"),
            ("customer['NAME']", "Ann"),
            ("customer.sales.2019.total > 12", "true"),
            ("customer.sales.2019.01 + customer.sales[2019].1st", "11"),
            ("customer.missing.deeper", "NULL"),
            ("items[one].sku", "B2"),
            ("items.sku", "[A1, B2, null]"),
            ("grid[0][1]", "2"),
            ("element_at(tags, -1) || element_at(customer, 'name')", "newAnn"),
            ("try_element_at(tags, 3)", "NULL"),
            ("twins.ID", "2"),
            ("twins.Id", "AMBIGUOUS_REFERENCE_TO_FIELDS"),
            ("tags[2]", "INVALID_ARRAY_INDEX"),
            ("word.length", "INVALID_EXTRACT_BASE_FIELD_TYPE"),
            ("size(word)", "CAST_INVALID_INPUT"),
        ],
    );
    check(true, &[("tags[2]", "NULL"), ("word.length", "NULL"), ("size(missing)", "-1")]);
}

#[test]
fn the_use_decides_how_elements_are_read() {
    check(
        false,
        &[
            ("size(tags) + size(customer)", "4"),
            ("array_contains(tags, 'vip')", "true"),
            ("array_contains(digits, 9.0)", "true"),
            ("array_contains(ids, ${ID})", "true"),
            ("array_contains(array('abc', 'x'), word)", "true"),
            ("array_contains(tags, 1)", "CAST_INVALID_INPUT"),
            ("array_intersect(ids, array(9, 1))", "[9]"),
            ("arrays_overlap(tags, array('new'))", "true"),
            ("map_contains_key(customer.sales, 2019)", "true"),
            ("map_keys(customer.sales)", "[2019]"),
            ("array_join(ids, '+')", "10+9+2.5"),
            ("flatten(grid)", "[1, 2, 3]"),
            ("sequence(one, 3)", "[1, 2, 3]"),
            ("vector_norm(grid[1])", "3.0"),
        ],
    );
}

#[test]
fn numbers_are_not_ordered_as_text() {
    check(
        false,
        &[
            ("sort_array(ids)", "[2.5, 9, 10]"),
            ("array_max(digits)", "10"),
            ("array_min(tags)", "new"),
            ("array_max(mixed)", "CAST_INVALID_INPUT"),
            ("array_sort(ids, (a, b) -> b - a)", "[10, 9, 2.5]"),
        ],
    );
}

#[test]
fn lambdas_take_untyped_parameters() {
    check(
        false,
        &[
            ("exists(items, item -> item.qty > 1 AND item.sku LIKE 'A%')", "true"),
            ("filter(items, item -> item.price IS NOT NULL).sku", "[A1]"),
            ("aggregate(ids, 0, (sum, id) -> sum + id)", "21.5"),
            ("aggregate(ids, 0D, (sum, id) -> sum + id)", "21.5"),
            ("aggregate(tags, 0, (sum, tag) -> sum + length(tag))", "6"),
            ("transform_values(twins, (key, id) -> id * 2)['ID']", "4"),
        ],
    );
}

#[test]
fn concat_and_reverse_give_text_unless_used_as_arrays() {
    check(
        false,
        &[
            ("reverse(word) || one", "cba1"),
            ("reverse(tags)[0]", "new"),
            ("size(tags || reverse(digits) || ids)", "7"),
            ("concat(tags, array('x'))", "[vip, new, x]"),
        ],
    );
}
