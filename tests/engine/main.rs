//! The library as hosts use it: outcomes, settings, Arrow layouts, limits.

mod agreement;
mod allocation;
mod blocks;
mod expressions;
mod generated;
mod layouts;
mod limits;
mod outcomes;
