//! The current time, and the words for it that can be cast to a date or timestamp.

use super::{Bound, Coercer};
use crate::ir::{Expr, Kernel, Purity};
use crate::time::Zone;
use crate::value::{Date, Timestamp, Type};

impl Coercer {
    /// The current time, cast to `ty`.
    pub(crate) fn now_as(&self, ty: &Type) -> Bound {
        let kernel = Kernel::new::<(), Timestamp>("now", |scratch, ()| scratch.now());
        self.cast(kernel.with_purity(Purity::ReadsClock).call([], Type::Timestamp), ty)
    }

    /// `epoch`, `now`, `today`, `yesterday` or `tomorrow` as a date or timestamp of type `ty`.
    /// Spark reads these words only in constants.
    pub(crate) fn named_time(&self, text: &str, ty: &Type) -> Option<Bound> {
        let text = text.trim();
        let end = text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len());
        let (word, zone) = (text[..end].to_ascii_lowercase(), text[end..].trim());
        // Spark allows a zone after the word, and ignores it.
        if !zone.is_empty() && (word == "now" || Zone::parse(zone).is_none()) {
            return None;
        }
        let days_ahead = match word.as_str() {
            "epoch" if *ty == Type::Date => return Some(Ok(Expr::constant(Date(0), Type::Date))),
            "epoch" => return Some(Ok(Expr::constant(Timestamp(0), ty.clone()))),
            "now" => return Some(self.now_as(ty)),
            "yesterday" => -1,
            "today" => 0,
            "tomorrow" => 1,
            _ => return None,
        };
        let zone = self.settings.zone;
        let day = Kernel::new::<(), Date>("today", move |scratch, ()| {
            Date(zone.wall_clock(scratch.now()).date.0 + days_ahead)
        });
        Some(self.cast(day.with_purity(Purity::ReadsClock).call([], Type::Date), ty))
    }
}
