//! Compile errors as users see them. To add a case, add a line and run `cargo insta review`.

use rowshunt::{Router, Schema};

const SCHEMA: &str = "State string, ID bigint, total decimal(10,2), shipped boolean, `a.b` int, \
                      tags array<string>, address struct<city string>, code int, CODE int";

fn assert_errors(name: &str, conditions: &[&str]) {
    let builder = Router::builder(&Schema::parse(SCHEMA).unwrap()).parameter("LIMIT", "5");
    let errors = conditions.iter().map(|condition| match builder.build_filter(condition) {
        Ok(_) => panic!("{condition} is accepted"),
        Err(error) => format!("{error}\n\n"),
    });
    insta::assert_snapshot!(name, errors.collect::<String>());
}

#[test]
fn syntax() {
    assert_errors(
        "syntax",
        &[
            "-- nothing",
            "total >",
            "total > > 0",
            "(total > 0",
            "total > 0)",
            "total > 0\n  ADN shipped",
            "first name = 'Ann'",
            "shipped && total > 0",
            "total => 0",
            "State = 'CA",
            "State = “CA”",
            "größe > 1",
            "State IS 'CA'",
            "State NOT NULL",
            "State IN 'CA'",
            "total BETWEEN 1 OR 2",
            "CASE WHEN shipped THEN 1",
            "cast(ID) = 1",
            "total > 1.5x",
            "shipped; shipped",
            "shipped /* note",
            "ID = :id",
            "exists(tags, 1 -> true)",
        ],
    );
}

#[test]
fn names() {
    assert_errors(
        "names",
        &[
            "Stat = 'CA'",
            "code = 1",
            "a.c = 1",
            "address.cty = 'Oslo'",
            "uper(State) = 'CA'",
            "my.udf(ID)",
            "total > ${LIMT}",
            "State LIKE 'a${PREFIX}%'",
            "cast(ID AS strng) = '1'",
        ],
    );
}

#[test]
fn types() {
    assert_errors(
        "types",
        &[
            "total + 1",
            "upper(State, 1) = 'CA'",
            "ID = 128Y",
            "cast(total AS decimal(5,6)) > 0",
            "total[0] = 1",
            "tags['a'] = 'b'",
            "array_contains(State, 'C')",
            "array_contains(tags, 1)",
            "exists(tags, t -> length(t))",
            "exists(tags, (t, i) -> i > 0)",
            "upper(x -> x) = 'A'",
        ],
    );
}

#[test]
fn refusals() {
    assert_errors(
        "refusals",
        &[
            "sum(total) > 0",
            "count(*) > 0",
            "count(DISTINCT ID) > 0",
            "row_number() OVER (ORDER BY ID) = 1",
            "ID IN (SELECT id FROM other)",
            "rand() < 0.1",
            "State = current_user",
        ],
    );
}

#[test]
fn schemas() {
    let schemas = ["id", "id int note string", "id integr", "tags array<int", "zip varchar"];
    let errors = schemas.map(|ddl| Schema::parse(ddl).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n\n"));
}
