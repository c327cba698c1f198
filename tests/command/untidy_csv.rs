//! Titles, comments, padding and stray quotes give the clean file's result, or a refusal.

use std::num::NonZero;

use proptest::prelude::*;
use proptest::sample::select;
use rowshunt::files::Quote;
use serde_json::Value as Json;

use crate::readers::{config, sizes};
use crate::references::{job, values};
use crate::scratch::{Ran, Scratch};

fn run(command: &[&str], text: &str, options: &[&str]) -> Ran {
    Scratch::with("in.csv", text).run(&[command, &["in.csv"], options].concat())
}

fn filter(condition: &str, text: &str, options: &[&str]) -> Ran {
    run(&["filter", condition], text, options)
}

#[test]
fn a_line_that_could_be_a_row_is_never_a_title() {
    for above in ["a,5\n", "a,\n", "7,\n", "a,5,\n", "Report\na,5\n", "Jo Doe,\n"] {
        let text = format!("{above}tenant,total\nb,7\nc,\n");
        let help = format!("--header-line {}", above.lines().count() + 1);
        filter("tenant = 'b'", &text, &[]).prints("").refused_with(&help);
    }
    for above in ["1,Smith, John,250\n", "1,Li\n"] {
        filter("total > 1", &format!("{above}id,name,total\n2,Wu,8\n"), &[])
            .refused_with("--header-line 2");
    }
    filter("state = 'CA'", "State,California\nYear,2024\n\nid,state\n1,CA\n", &[])
        .refused_with("--header-line 4");
    filter("name = 'b'", "a\nname\nb\n", &[]).refused_with("--header-line 2");
    filter("c = 1", "x,y\na,b,c\n1,1,1\n", &["--short-rows"]).refused_with("--header-line 2");
    let scratch = Scratch::with("1.csv", "tenant,total\nb,1\n");
    scratch.write("2.csv", "b,2\ntenant,total\n");
    scratch.run(&["filter", "tenant = 'b'", "1.csv", "2.csv"]).refused_with("2.csv line 2");
}

#[test]
fn titles_are_named_even_if_they_hold_a_field() {
    for title in
        ["Region", "Region,,", "Region,North", "# id, region, qty", ",,\nSales by region,,"]
    {
        let head = format!("{title}\nid,region,qty\n");
        let header = format!("line {} as the header", head.lines().count());
        filter("region = 'N'", &format!("{head}1,N,5\n2,S,6\n"), &[])
            .prints(&format!("{head}1,N,5\n"))
            .says(&header);
    }
    filter("name = 'name'", ",name\n0,name\n", &[]).prints(",name\n0,name\n");
    filter("y > 1", "# x,y\n1,2\n3,0\n", &[]).prints("# x,y\n1,2\n");
    filter("unit = 'g'", "# id, unit\nid,units\n1,g\n", &[]).refused_with("did you mean `units`");
}

#[test]
fn the_header_line_may_be_given() {
    let text = "\"open\nx,y\n#a,b\n1,2\n#3,4\n";
    filter("b > 0", text, &["--header-line", "3", "--comment", "#"])
        .prints("\"open\nx,y\n#a,b\n1,2\n");
    filter("b > 0", text, &["--header-line", "9"]).refused_with("no header at line 9");
}

#[test]
fn following_a_hint_gives_the_right_rows() {
    for (text, hint, expected) in [
        ("n,a,b\n1,x,y\n2\n", &["--short-rows"][..], "x\nNULL\n"),
        ("n,a,b\n1,x,y\n# end\n", &["--comment", "#"], "x\n"),
        ("n,a,b\n1,\"x,y\"\n2,z,z\n", &["--quote", "none"], "\"x\nz\n"),
        ("n,a\n1,\"x\n2,\"y\n", &["--quote", "none"], "\"x\n\"y\n"),
        ("n,a\n1,\"a \\\"b\\\" c\"\n", &["--escape", "\\"], "a \"b\" c\n"),
        ("n,a\n1,\"5\\\"\"\n2,\"x\"\n", &["--escape", "\\"], "5\"\nx\n"),
        ("n\ta\n1\t\"x\n2\ty\"\n", &["--quote", "\""], "x\n2\ty\n"),
        ("n,a,b\n1,\"x,y\n2,y,y\n3,z\",y\n", &["--quote", "none"], "\"x\ny\nz\"\n"),
        ("n,a,b\n1,\",y\n2,\",y\n", &["--quote", "none"], "\"\n\"\n"),
        ("'n','a'\n1,'x'\n", &["--quote", "'"], "x\n"),
    ] {
        assert_ne!(run(&["eval", "a"], text, &[]).says(hint[0]).status, Some(0), "{text}");
        run(&["eval", "a"], text, hint).prints(expected).ends_with(0);
    }
}

#[test]
fn stray_quotes_are_reported_with_both_lines() {
    let text = format!("id,note\n1,\"5 inch\n{}2,\"7 inch\n", "3,ok\n".repeat(200_000));
    run(&["route", "--count", "--stream", "a=id > 0"], &text, &[])
        .refused_with("line 2:")
        .says("line 200003");
    filter("id > 0", "id,\"note\n1,\"x\n2,y\n", &[]).refused_with("line 2");
}

#[test]
fn a_tag_is_in_its_own_column() {
    let tag = |text, options| run(&["route", "--tag", "to", "--stream", "s=a > 1"], text, options);
    tag("a,b,c\n1,x,y\n2\n", &[]).prints("a,b,c,to\n1,x,y,default\n2,,,failed\n");
    tag("a,b,c\n1,x,y\n2\n", &["--short-rows"]).prints("a,b,c,to\n1,x,y,default\n2,,,s\n");
    tag("a,b\n1,x,\n2,y,\n", &[]).prints("a,b,to\n1,x,default\n2,y,s\n");
    tag("a,b,\n1,x\n2,y\n", &[]).prints("a,b,to\n1,x,default\n2,y,s\n");
    tag("a, b\n2, y\n", &[]).prints("a, b, to\n2, y, s\n");
    tag("a;b\n2;y\n", &["--quote", "'", "--stream", "it's=true"]).prints("a;b;to\n2;y;'s;it''s'\n");
    tag("a;b\n2;y\n", &["--quote", "none", "--stream", "t=true"]).refused_with("needs quotes");
}

#[test]
fn a_header_may_have_as_many_columns_as_the_limit() {
    let limit = ["--limit", "columns=3"];
    filter("a = 1", "a,b,c\n1,2,3\n", &limit).ends_with(0);
    filter("a = 1", "a,b,c,d\n1,2,3,4\n", &limit).refused_with("the limit columns");
    filter("a = 1", &",".repeat(3 << 20), &[]).refused_with("the limit columns");
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_dialect_reads_back_the_cells_that_were_written(
        rows in prop::collection::vec((["[x,;'\"#\n ]{0,30}"; 2], "[x,'\" ]{0,70}"), 1..25),
        delimiter in select(&[",", ", ", " | ", ";   "][..]),
        quote in select(&["\"", "'"][..]),
        (header_end, row_end) in select(&[(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)][..]),
        has_comments: bool,
        sizes in sizes(),
    ) {
        let quoted = |cell: &String| format!("{quote}{}{quote}", cell.replace(quote, &quote.repeat(2)));
        let mut text = format!("a{delimiter}b{}\n1{delimiter}2{}\n", delimiter.repeat(header_end), delimiter.repeat(row_end));
        let mut expected = vec![Some(Json::from("1/2"))];
        for (cells, comment) in &rows {
            text += &(cells.each_ref().map(quoted).join(delimiter) + &delimiter.repeat(row_end) + "\n");
            text.extend(has_comments.then(|| format!("#{comment}\n")));
            expected.push(Some(cells.join("/").into()));
        }
        let (_folder, mut job) = job("in.csv", &text, sizes);
        job.quote = Some(Quote::Character(quote.as_bytes()[0]));
        job.comment = has_comments.then_some(b'#');
        job.header_line = NonZero::new(sizes.1 as u64 % 2);
        let found = values(&job, "concat(coalesce(a, ''), '/', coalesce(b, ''))").unwrap();
        prop_assert_eq!(found, expected);
    }
}
