//! The command, and the file routing beneath it.

mod corpus;
mod json_documents;
mod limits;
mod manual;
mod nothing_lost;
mod other_writers;
mod parquet_files;
mod readers;
mod real_files;
mod references;
mod reports;
mod scratch;
mod untidy_csv;
