//! Time zones, named as Java names them.

#[derive(Clone, Debug)]
pub(crate) struct Zone(jiff::tz::TimeZone);

impl Zone {
    pub(crate) const UTC: Zone = Zone(jiff::tz::TimeZone::UTC);

    pub(crate) fn parse(name: &str) -> Option<Zone> {
        jiff::tz::TimeZone::get(name).ok().map(Zone)
    }
}
