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
//! A [`Job`] names the inputs, and [`Destinations`] says where each stream goes.

// From the bottom up: `inputs` lists the files, `read` gives their bytes, `route` decides where rows
// go, and `write` stores them. `text` and `parquet` are the formats, which `table` describes, and
// `pipeline` drives all of these.
mod actions;
mod compression;
mod destinations;
mod error;
mod explain;
mod hive;
mod inputs;
mod job;
mod parquet;
mod pipeline;
mod place;
mod read;
mod review;
mod route;
mod run;
mod table;
mod text;
mod turns;
mod unfinished;
mod watcher;
mod write;

pub use compression::Compression;
pub use destinations::Destinations;
pub use error::Error;
pub use explain::Explanation;
pub use job::Job;
pub use pipeline::Lookup;
pub use place::Place;
pub use read::{Format, Quote};
pub use review::{Change, Differences, Mismatch, Move, TestReport};
pub use route::{Cause, Notation, Summary};
pub use watcher::Watcher;

pub use crate::router::Part;
