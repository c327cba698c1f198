//! Routes the rows of CSV, JSON Lines and Parquet files.
//!
//! ```
//! use rowshunt::Builder;
//! use rowshunt::files::Job;
//!
//! let folder = tempfile::tempdir()?;
//! let (input, out) = (folder.path().join("orders.csv"), folder.path().join("out"));
//! std::fs::write(&input, "id,total\n1,250.00\n2,8.50\n")?;
//!
//! let rules = Builder::default().stream("big", "total > 100");
//! let summary = Job::new([input]).split(&rules, &out)?;
//!
//! assert_eq!(summary.streams, [("big".to_owned(), 1)]);
//! assert_eq!(std::fs::read_to_string(out.join("big.csv"))?, "id,total\n1,250.00\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each thread takes a piece of the input and does all the work for it, so the piece stays in that
//! core's cache. Threads meet only to take turns, which is what keeps the rows in input order.

mod error;
mod explain;
mod input;
mod job;
mod parquet;
mod read;
mod route;
mod run;
mod text;
mod turns;
mod write;

pub use error::Error;
pub use explain::{Explanation, Part};
pub use job::{Job, Watcher};
pub use read::{Format, Quote};
pub use route::{Cause, Notation, Place, Summary};
