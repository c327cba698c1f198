//! Java's `DecimalFormat` with US symbols: Hop's number masks, and the patterns of `format_number`.

mod pattern;
mod read;
mod write;

pub(crate) use pattern::NumberMask;
pub(crate) use read::Masked;

#[cfg(test)]
mod tests {
    use super::NumberMask;
    use crate::value::{Decimal, Value};

    #[test]
    fn writes_as_java_does() {
        let cents = |units| Value::Decimal(Decimal::new(units, 2).unwrap());
        for (pattern, value, expected) in [
            ("#,##0.00", Value::Int(-1_234_567), "-1,234,567.00"),
            ("#.#", Value::Float(0.36), "0.4"),
            (".##", Value::Float(0.5), ".5"),
            ("0.0", Value::Float(0.25), "0.2"),
            ("0.0", Value::Float(0.15), "0.1"),
            ("0.0", Value::Float(0.45), "0.5"),
            ("0.0", cents(45), "0.4"),
            ("0.0", cents(999), "10.0"),
            ("#", Value::Float(-0.2), "-0"),
            ("#;(#)", Value::Int(-5), "(5)"),
            ("'#'0.#%", cents(36), "#36%"),
            ("0.###E0", Value::Int(12_346), "1.235E4"),
            ("##0.#E00", Value::Float(0.000_123_45), "123.4E-06"),
            ("¤0", Value::Float(f64::INFINITY), "$∞"),
        ] {
            let mut text = String::new();
            NumberMask::new(pattern).unwrap().write(&mut text, value).unwrap();
            assert_eq!(text, expected, "{value} as {pattern}");
        }
    }

    #[test]
    fn reads_all_of_a_text_or_nothing() {
        for (pattern, text, expected) in [
            ("#,##0", "9,118.25", Some(9118.25)),
            ("#,##0", "9,", None),
            ("#", "9,118", None),
            ("#", "1E-3", Some(0.001)),
            ("#", "1e3", None),
            ("#", "+1", None),
            ("#%", "36%", Some(0.36)),
            ("#;(#)", "(5)", Some(-5.0)),
            ("#;(#)", "-5", None),
            ("0;0-", "5-", Some(-5.0)),
        ] {
            let read = NumberMask::new(pattern).unwrap().read(text);
            assert_eq!(read.map(|number| number.to_double()), expected, "{text} as {pattern}");
        }
    }

    #[test]
    fn refuses_what_java_refuses() {
        for pattern in ["#.#.#", "0#0", "#,", "'0", "0E", "%0%", ";0", "0;0;0", "#.#0"] {
            assert!(NumberMask::new(pattern).is_err(), "{pattern}");
        }
    }
}
