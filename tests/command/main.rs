//! The command, and the file routing beneath it.

mod corpus;
mod folders;
mod json_documents;
mod limits;
mod manual;
mod nothing_lost;
mod other_writers;
mod outputs;
mod parquet_files;
mod parquet_meaning;
mod partitions;
mod plain_blocks;
mod pruning;
mod readers;
mod real_files;
mod references;
mod reports;
mod reviews;
mod scratch;
mod untidy_csv;
mod untyped_values;
