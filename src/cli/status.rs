//! How a command ended, as its exit status.

#[derive(Clone, Copy)]
pub(super) enum Status {
    Decided = 0,
    RowsFailed = 1,
    Refused = 2,
    /// The condition of `--fail-if` holds.
    Rejected = 3,
}
