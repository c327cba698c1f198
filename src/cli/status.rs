//! How a command ended, as its exit status.

#[derive(Clone, Copy)]
pub(super) enum Status {
    Decided = 0,
    RowsFailed = 1,
    Refused = 2,
    /// The condition of `--fail-if` holds.
    Rejected = 3,
}

impl Status {
    /// `test` found a mismatch, `diff` a row that moves, or `check --strict` a warning.
    pub(super) const FOUND: Status = Status::RowsFailed;
}
