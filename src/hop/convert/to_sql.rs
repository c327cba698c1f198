//! Prints the formula of a Hop condition as a Spark SQL predicate.

use super::regex::enclose;
use super::spelling;
use crate::coerce::Coercer;
use crate::hop::coercion::Conversion;
use crate::hop::context::Context;
use crate::hop::flatten::parse;
use crate::hop::formula::{Formula, Joint, Origin, Question, Term, Test, Use};
use crate::hop::meaning::{LINE_ENDS, Meaning, WILDCARDS};
use crate::hop::vocabulary::HopType;
use crate::ir::Comparison;
use crate::syntax::Diagnostic;
use crate::value::decimal::MAX_PRECISION;
use crate::value::{Type, Value, recurse};

/// A longer predicate gets a line for each of its outermost terms.
const LINE_WIDTH: usize = 100;

/// A predicate for WHERE that is true for the rows for which `xml` is, and otherwise false or NULL.
pub(crate) fn to_sql(xml: &str, context: &dyn Context) -> Result<String, Diagnostic> {
    let (tree, leaves) = parse(xml, &context.coercer().settings)?;
    let meaning = Meaning::new(&leaves, 0, context).trusting_types_of_constants();
    let formula = meaning.of(&tree, false)?.relaxed(Use::Condition);
    let print = |space| {
        let mut printer =
            Printer { coercer: context.coercer(), sql: String::new(), notes: Vec::new() };
        printer.formula(&formula, space);
        printer
    };
    let printer =
        Some(print(" ")).filter(|it| it.sql.len() <= LINE_WIDTH).unwrap_or_else(|| print("\n    "));
    printer.notes.into_iter().for_each(|note| context.coercer().warn(note));
    Ok(printer.sql)
}

struct Printer<'b> {
    coercer: &'b Coercer,
    sql: String,
    notes: Vec<Diagnostic>,
}

impl Printer<'_> {
    /// Prints a formula, with `space` before each of its outermost operators.
    fn formula(&mut self, formula: &Formula, space: &str) {
        let (joint, terms) = match formula {
            Formula::Constant(truth) => {
                return self.sql.push_str(if *truth { "TRUE" } else { "FALSE" });
            }
            Formula::Test(test) => {
                let test = self.test(test);
                return self.sql.push_str(&test);
            }
            Formula::Joined(joint, terms) => (*joint, &terms.list),
        };
        for (at, term) in terms.iter().enumerate() {
            if at > 0 {
                self.sql.push_str(space);
                self.sql.push_str(match joint {
                    Joint::And => "AND ",
                    Joint::Or => "OR ",
                    Joint::Xor => "<> ",
                });
            }
            let is_bracketed = joint == Joint::Xor || matches!(term, Formula::Joined(..));
            self.sql.push_str(if is_bracketed { "(" } else { "" });
            recurse(|| self.formula(term, " "));
            self.sql.push_str(if is_bracketed { ")" } else { "" });
        }
    }

    fn test(&mut self, test: &Test) -> String {
        let (first, last) = (&test.operands[0], &test.operands[test.operands.len() - 1]);
        let operands: Vec<_> =
            test.operands.iter().map(|term| self.term(term, first.expr.ty())).collect();
        let (left, right) = (&operands[0], &operands[operands.len() - 1]);
        let not = if test.negated { "NOT " } else { "" };
        let holding = |how: Comparison| if test.negated { how.opposite() } else { how };
        match test.question {
            Question::Null => {
                format!("{} IS {not}NULL", self.term(before_casts(first), &Type::Null))
            }
            // `length` takes a field of any type.
            Question::Empty if *before_casts(first).expr.ty() == Type::Any => {
                format!("length({left}) {} 0", holding(Comparison::Equal).symbol())
            }
            Question::Empty => format!("{left} {} ''", holding(Comparison::Equal).symbol()),
            Question::Compare(how) => {
                self.note_rounding(first, last);
                format!(
                    "{} {} {right}",
                    as_text(self.coercer, first, left, &test.operands[1..]),
                    holding(how).symbol()
                )
            }
            Question::CompareAsJava(how) => as_java(left, holding(how), right, last),
            Question::OneOf => {
                format!(
                    "{} {not}IN ({})",
                    as_text(self.coercer, first, left, &test.operands[1..]),
                    operands[1..].join(", ")
                )
            }
            Question::Listed => {
                let items =
                    format!(r"split(regexp_replace({right}, r'(?<!\\);\z', ''), r'(?<!\\);')");
                let items = format!(r"transform({items}, item -> replace(item, '\\', ''))");
                let left = as_text(self.coercer, first, left, &test.operands[1..]);
                format!("{not}(length({right}) > 0 AND array_contains({items}, {left}))")
            }
            Question::Function("like") => format!("{left} {not}LIKE {right}"),
            Question::Function(name) => format!("{not}{name}({left}, {right})"),
            Question::Matches => match last.expr.text() {
                Some(regex) => {
                    format!(
                        "{left} {not}RLIKE {}",
                        spelling::text(&enclose("^", regex, "\\z", self.coercer))
                    )
                }
                None => format!(r"{left} {not}RLIKE concat('^(?:', {right}, ')\\z')"),
            },
            Question::HasLineEnd => {
                format!(
                    "{left} {not}RLIKE {}",
                    spelling::text(&format!("[{}]", String::from_iter(LINE_ENDS)))
                )
            }
        }
    }

    /// The SQL for an operand that is compared with a value of type `other`.
    fn term(&mut self, term: &Term, other: &Type) -> String {
        let mut inner = |term: &Term| self.term(term, other);
        match &term.origin {
            Origin::Field(name) => spelling::name(name),
            Origin::Constant => spelling::constant(
                term.expr.value().unwrap_or_default(),
                other,
                self.coercer.settings.zone,
            ),
            Origin::Cast(operand) => match (operand.expr.ty(), term.expr.ty()) {
                (Type::Any, _) => inner(operand),
                (_, Type::String) => format!("CAST({} AS STRING)", inner(operand)),
                (Type::Float, _) => format!("CAST({} AS DOUBLE)", inner(operand)),
                _ => inner(operand),
            },
            Origin::Converted(conversion, operand) => {
                let (sql, note) = converted(*conversion, &inner(operand));
                self.note(note, term);
                sql
            }
            Origin::Required(operand) => {
                format!("coalesce({}, raise_error('an operand is null'))", inner(operand))
            }
            Origin::Wildcards(pattern) => {
                WILDCARDS.iter().fold(inner(pattern), |all, (from, to)| {
                    format!("replace({all}, '{from}', '{to}')")
                })
            }
        }
    }

    fn note_rounding(&mut self, left: &Term, right: &Term) {
        let digits = |term| before_casts(term).expr.ty().as_decimal();
        let exact = |term: &Term| term.expr.value()?.as_exact().map(|it| it.normalized());
        let of_right = exact(right).map(|it| (it.precision(), it.scale())).or(digits(right));
        let is_rounded = digits(left).zip(of_right).is_some_and(|((a, a_scale), (b, b_scale))| {
            (a - a_scale).max(b - b_scale) + a_scale.max(b_scale) > MAX_PRECISION
        });
        self.note(
            is_rounded.then_some("Spark rounds these numbers to 38 digits, and Hop does not"),
            left,
        );
    }

    fn note(&mut self, message: Option<&str>, term: &Term) {
        if let Some(message) =
            message.filter(|&new| self.notes.iter().all(|old| old.message != new))
        {
            self.notes.push(Diagnostic::new(message).at(term.expr.span()));
        }
    }
}

fn before_casts(mut term: &Term) -> &Term {
    while let Origin::Cast(operand) = &term.origin {
        term = operand;
    }
    term
}

/// An untyped field that Hop reads as text needs a cast where `others` suggest another type.
fn as_text(coercer: &Coercer, term: &Term, sql: &str, others: &[Term]) -> String {
    let is_cast = matches!(&term.origin, Origin::Cast(field) if *field.expr.ty() == Type::Any);
    let is_plain =
        |other: &Term| other.expr.text().is_some_and(|it| coercer.is_text_against(it, true));
    if is_cast && !others.iter().all(is_plain) {
        format!("CAST({sql} AS STRING)")
    } else {
        sql.to_owned()
    }
}

fn as_java(left: &str, how: Comparison, right: &str, right_term: &Term) -> String {
    let symbol = how.symbol();
    if *right_term.expr.ty() == Type::String {
        return format!("encode({left}, 'UTF-16BE') {symbol} encode({right}, 'UTF-16BE')");
    }
    // In SQL only the text of -0.0 tells it from 0.0, so the nearest negative double stands in for it.
    let apart =
        |number: &str| format!("if(CAST({number} AS STRING) = '-0.0', -4.9E-324D, {number})");
    match right_term.expr.value() {
        Some(Value::Float(zero)) if zero.is_sign_negative() => {
            format!("{} {symbol} -4.9E-324D", apart(left))
        }
        Some(_) => format!("{} {symbol} {right}", apart(left)),
        None => format!("{} {symbol} {}", apart(left), apart(right)),
    }
}

/// The SQL for Hop's conversion of a field, and how it differs if it does.
fn converted(Conversion { from, to }: Conversion, field: &str) -> (String, Option<&'static str>) {
    const READING: &str = "Spark and Hop disagree on which unusual texts are numbers or dates";
    const RANGE: &str = "Spark fails on a number past the range of an Integer, and Hop does not";
    const DIGITS: &str = "Spark compares these numbers as doubles, and Hop by their digits";
    let (text, mask) = (format!("nullif({field}, '')"), |ty: HopType| ty.default_mask());
    let digits = format!("replace({text}, ',', '')");
    let sql = match (from, to) {
        (HopType::String, HopType::Boolean) => {
            format!("(lower({text}) IN ('y', 'yes', 'true', '1'))")
        }
        (HopType::String, HopType::Binary) => format!("CAST({field} AS BINARY)"),
        (HopType::String, _) => {
            let parsed = format!("to_timestamp({text}, '{}')", mask(to));
            let sql = match to {
                HopType::Integer => format!("CAST(CAST({digits} AS DECIMAL(38, 18)) AS BIGINT)"),
                HopType::Number => format!("CAST({digits} AS DOUBLE)"),
                HopType::BigNumber => format!("CAST({digits} AS DECIMAL(38, 10))"),
                HopType::Date => parsed,
                _ => format!(
                    "coalesce(try_to_timestamp({field}, 'yyyy-MM-dd HH:mm:ss[.SSSSSSSSS]'), {parsed})"
                ),
            };
            return (sql, Some(READING));
        }
        (HopType::Boolean, HopType::String) => {
            format!("CASE {field} WHEN TRUE THEN 'Y' WHEN FALSE THEN 'N' END")
        }
        (HopType::Binary, _) => format!("nullif(make_valid_utf8(CAST({field} AS STRING)), '')"),
        (HopType::Date | HopType::Timestamp, HopType::String) => {
            format!("date_format({field}, '{}')", mask(from))
        }
        (_, HopType::String) => {
            format!(
                "format_number({field}, '{}')",
                mask(from).split(';').next().unwrap_or_default()
            )
        }
        (HopType::Timestamp, _) => format!("date_trunc('MILLISECOND', {field})"),
        (HopType::Date, _) => format!("unix_millis(CAST({field} AS TIMESTAMP))"),
        (HopType::Boolean, _) => format!("CAST({field} AS INT)"),
        (HopType::Number, HopType::Boolean) => format!("(abs(nanvl({field}, 0D)) >= 1)"),
        (_, HopType::Boolean) => format!("({field} <> 0)"),
        (_, HopType::Integer) => return (format!("CAST({field} AS BIGINT)"), Some(RANGE)),
        _ => return (field.to_owned(), Some(DIGITS)),
    };
    (sql, None)
}
