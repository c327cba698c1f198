//! Conditions on the columns of `rows.rs`.

use super::{Choices, TEXTS};

const DATES: &[&str] = &["1969-12-31", "1970-01-01", "1970-01-08", "1970-04-11", "1971-01-01"];
const REGEXES: &[&str] = &[
    "ab+a",
    "^a",
    "a.*e$",
    "[0-9]",
    "^[ab]{2}$",
    "(?i)ab",
    "(?i)^abc",
    "(?i)k",
    "(?i)ab+c",
    "ba|ss|7",
    "(abc|str)[a-z]",
    "(?i)(a lo|abcd).*[eg]",
    "^(a|b)b?$",
    "(?m)^a?$",
    r"\\bab\\b",
    r"^\\w+#\\d{9}$",
    "a.{3}$",
];
const COMPARISONS: &[&str] = &["=", "=", "<>", "<", "<=", ">", ">="];

impl Choices<'_> {
    fn list(
        &mut self,
        most: usize,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..=self.below(most)).map(|_| item(self)).collect::<Vec<_>>().join(separator)
    }

    fn number(&mut self) -> String {
        match self.below(8) {
            0 => self
                .pick(&["1.5", "-2.50", "0.005", "7.0", "double('NaN')", "1e300", "-0.0D", "NULL"])
                .to_owned(),
            _ => self.int().to_string(),
        }
    }

    fn numeric(&mut self, risky: bool) -> &'static str {
        if self.few_subjects {
            return self.pick(if risky { &["cell", "i + 1"] } else { &["i", "x", "coded"] });
        }
        match self.below(if risky { 9 } else { 7 }) {
            0..5 => self.pick(&["i", "i", "l", "x", "m", "coded"]),
            5 | 6 => self.pick(&[
                "length(s)",
                "year(d)",
                "coalesce(i, l)",
                "if(b, x, m)",
                "length(tag)",
                "m * 2",
                "month(d)",
                "hour(t)",
                "i % 7",
                "o.n % 3",
                "m * m",
                "o.n",
                "o.inner.x",
                "size(items)",
                "get(items, 1)",
                "size(pairs)",
                "pairs['a']",
                "many",
                "many",
                "m - 1.25",
                "0.5 + m",
                "2 - m",
                "x * 1.5 + 1",
                "x * -2",
                "x / 4",
                "round(x, 1)",
                "round(x, -1)",
                "length(view)",
                "instr(s, 'b')",
                "locate('', view)",
                "coalesce(x, 0)",
                "least(i, 7)",
                "nullif(l, 1)",
                "year(current_date()) * 0.0D + x",
            ]),
            _ => self.pick(&[
                "cell",
                "cell",
                "loose",
                "l - i",
                "100 / i",
                "i + 1",
                "i * 2",
                "i * l",
                "abs(i)",
                "coded + 1",
                "int(s)",
                "nullif(i % l, 1)",
            ]),
        }
    }

    fn text(&mut self) -> &'static str {
        if self.few_subjects {
            return self.pick(&["s", "tag"]);
        }
        self.pick(&[
            "s",
            "s",
            "view",
            "tag",
            "upper(s)",
            "lower(s)",
            "lower(view)",
            "initcap(s)",
            "upper(tag)",
            "s || tag",
            "o.t",
            "lower(o.inner.tag)",
            "get(words, 0)",
            "label",
            "label",
            "upper(view)",
            "left(s, 2)",
            "substring(upper(view), 1, 1)",
            "right(s, 1)",
            "coalesce(s, view, 'a')",
            "lower(trim(s))",
        ])
    }

    fn test(&mut self, risky: bool) -> String {
        let (not, comparison) = (self.pick(&["", "", "", "NOT "]), self.pick(COMPARISONS));
        let quoted = |this: &mut Self| format!("'{}'", this.pick(TEXTS));
        match self.below(15) {
            0..3 => format!("{} {comparison} {}", self.numeric(risky), self.number()),
            3 => format!(
                "{} {not}BETWEEN {} AND {}",
                self.numeric(risky),
                self.number(),
                self.number()
            ),
            4 => format!("{} {not}IN ({})", self.numeric(risky), self.list(16, ", ", Self::number)),
            5 => format!("{} {comparison} {}", self.numeric(risky), self.numeric(risky)),
            6 if self.below(4) == 0 => format!("{} {comparison} {}", self.text(), self.text()),
            6 => format!("{} {comparison} {}", self.text(), quoted(self)),
            7 => format!("{} {not}IN ({})", self.text(), self.list(14, ", ", quoted)),
            8 | 9 => {
                let [before, between, after] =
                    ["%", "", "%"].map(|usual| self.pick(&[usual, usual, "", "%", "_"]));
                let (first, second) = (self.pick(TEXTS), self.pick(&["", "", "a", "S"]));
                format!("{} {not}LIKE '{before}{first}{between}{second}{after}'", self.text())
            }
            10 => format!("{} RLIKE '{}'", self.text(), self.pick(REGEXES)),
            11 => format!(
                "{} IS {not}NULL",
                if self.below(2) == 0 { self.text() } else { self.numeric(risky) }
            ),
            12 => format!("d {comparison} DATE '{}'", self.pick(DATES)),
            13 => {
                let time = self.pick(&["00:00:00", "00:00:00.000007", "19:00:00"]);
                let subject = self.pick(&["t", "t", "date(t)", "date_trunc('hour', t)", "d"]);
                format!("{subject} {comparison} TIMESTAMP '{} {time}'", self.pick(DATES))
            }
            _ if risky && self.below(2) == 0 => {
                let others =
                    ["= 'a'", "LIKE '%b%'", "IS NULL", "= cell", "> DATE '1970-01-05'", "AND b"];
                format!("loose {}", self.pick(&others))
            }
            _ if risky => {
                self.pick(&["exists(array(i, l), v -> 6 / v > coded)", "b", "NULL = i"]).to_owned()
            }
            _ => self
                .pick(&[
                    "b",
                    "b = false",
                    "true",
                    "b <=> NULL",
                    "array_contains(words, 'a')",
                    "array_contains(items, 7)",
                    "array_contains(words, 'abcdefgh')",
                    "o.inner IS NULL",
                    "if(b, o, NULL).n > 1",
                ])
                .to_owned(),
        }
    }

    fn condition(&mut self, depth: usize, risky: bool) -> String {
        let mut inner = |this: &mut Self| format!("({})", this.condition(depth - 1, risky));
        match if depth == 0 { 0 } else { self.below(12) } {
            0..4 => self.test(risky),
            4..7 => self.list(4, " AND ", &mut inner),
            7..9 => self.list(4, " OR ", &mut inner),
            9 => format!("NOT {}", inner(self)),
            10 => {
                format!("{} IS {}", inner(self), self.pick(&["TRUE", "NOT TRUE", "FALSE", "NULL"]))
            }
            _ => format!("CASE WHEN {} THEN {} ELSE {} END", inner(self), inner(self), inner(self)),
        }
    }

    /// A Hop `<condition>`, after the operator that joins it to the one before.
    fn hop_condition(&mut self, depth: usize, operator: &str) -> String {
        let body = if depth > 0 && self.below(2) == 0 {
            let operators = ["AND", "OR", "AND NOT", "OR NOT", "XOR"];
            let inner = |this: &mut Self| {
                let operator = this.pick(&operators);
                this.hop_condition(depth - 1, operator)
            };
            let first = self.hop_condition(depth - 1, "-");
            format!("<conditions>{first}{}</conditions>", self.list(2, "", inner))
        } else {
            self.hop_leaf()
        };
        let negated = self.pick(&["N", "N", "Y"]);
        format!(
            "<condition><negated>{negated}</negated><operator>{operator}</operator>{body}</condition>"
        )
    }

    fn hop_leaf(&mut self) -> String {
        let ordering = ["=", "&lt;&gt;", "&lt;", "&gt;=", "IS NULL", "IS NOT NULL"];
        let on_text =
            ["=", "&lt;&gt;", "CONTAINS", "STARTS WITH", "ENDS WITH", "IN LIST", "IS NULL"];
        let (field, function, ty, text) = match self.below(2) {
            0 => (
                self.pick(&["i", "l", "x", "m"]),
                self.pick(&ordering),
                "Integer",
                self.int().to_string(),
            ),
            _ => (
                self.pick(&["s", "tag"]),
                self.pick(&on_text),
                "String",
                self.pick(TEXTS).to_owned(),
            ),
        };
        format!(
            "<leftvalue>{field}</leftvalue><function>{function}</function>\
             <value><type>{ty}</type><text>{text}</text><isnull>N</isnull></value>"
        )
    }

    pub fn rules(&mut self, count: usize) -> Vec<String> {
        let (depth, risk) = (self.below(4), self.pick(&[0, 1, 10]));
        let rule = |_| {
            let risky = self.below(10) < risk;
            if self.below(8) == 0 {
                self.hop_condition(depth, "-")
            } else {
                self.condition(depth, risky)
            }
        };
        (0..count).map(rule).collect()
    }
}
