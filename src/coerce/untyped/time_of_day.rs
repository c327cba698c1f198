//! Times of day such as `9:00` and `5:30 PM`, which have another order than their text.

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// The nanoseconds since midnight. Hours may go past 23, as they do in timetables and durations.
pub(super) fn parse_time_of_day(text: &str) -> Option<u64> {
    let text = text.trim_ascii();
    let (clock, half) =
        text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let (clock, fraction) =
        clock.trim_ascii_end().split_once('.').unwrap_or((clock.trim_ascii_end(), "0"));
    let number = |digits: &str, lengths: std::ops::RangeInclusive<usize>| {
        let is_valid =
            lengths.contains(&digits.len()) && digits.bytes().all(|it| it.is_ascii_digit());
        digits.parse::<u64>().ok().filter(|_| is_valid)
    };
    let sixtieths = |digits| number(digits, 2..=2).filter(|&count| count < 60);
    let mut parts = clock.splitn(3, ':');
    let (hours, minutes) = (number(parts.next()?, 1..=3)?, sixtieths(parts.next()?)?);
    let seconds = parts.next().map_or(Some(0), sixtieths)?;
    let hours = match hours {
        _ if half.is_empty() => hours,
        1..=12 if half.eq_ignore_ascii_case("am") => hours % 12,
        1..=12 if half.eq_ignore_ascii_case("pm") => hours % 12 + 12,
        _ => return None,
    };
    let nanos = number(fraction, 1..=9)? * 10_u64.pow(9 - fraction.len() as u32);
    Some(((hours * 60 + minutes) * 60 + seconds) * NANOS_PER_SECOND + nanos)
}
