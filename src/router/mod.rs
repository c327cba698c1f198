//! The public face: compiling conditions, and routing rows with the result.

#[cfg(feature = "arrow")]
mod batch;
mod builder;
mod compile;
mod convert;
mod decide;
#[cfg(feature = "files")]
mod explain;
mod expression;
mod failure;
mod filter;
mod message;
#[cfg(feature = "files")]
mod prune;
mod route;
mod settings;
mod stream_names;

use std::fmt;
use std::sync::Arc;

#[cfg(feature = "arrow")]
pub use batch::{BatchMatches, BatchOutcome};
pub use builder::Builder;
use compile::Compiled;
pub use convert::{Converted, Dialect};
#[cfg(feature = "files")]
pub use explain::Part;
pub use expression::Expression;
pub use failure::Failure;
pub use filter::Filter;
#[cfg(feature = "files")]
pub(crate) use prune::{Bounds, Extent};
pub use route::{Outcome, Vm};
pub use settings::{Setting, Takes};

use crate::syntax::Warning;
use crate::value::{Limits, Schema, Timestamp};
use crate::vm::FieldRef;

/// Compiled streams. It is immutable and cheap to clone; each thread routes with its own [`Vm`].
///
/// ```
/// use rowshunt::{Router, Schema, Value};
///
/// let schema = Schema::parse("State string, ID bigint")?;
/// let router = Router::builder(&schema)
///     .stream("california", "State like 'CA'")
///     .stream("no_id", "ID is NULL")
///     .build()?;
///
/// let mut vm = router.vm();
/// let outcome = vm.route(&["CA".into(), Value::Null]);
/// assert_eq!(outcome.matched().collect::<Vec<_>>(), [0, 1]);
/// # Ok::<(), rowshunt::CompileError>(())
/// ```
#[derive(Clone)]
pub struct Router(Arc<Compiled>);

impl Router {
    /// Starts a router for rows of `schema`.
    pub fn builder(schema: &Schema) -> Builder {
        Builder::default().schema(schema)
    }

    /// The scratch space for routing rows on one thread.
    pub fn vm(&self) -> Vm {
        Vm::new(self.clone())
    }

    /// The streams' names. A stream's position here is its bit in a [`StreamMask`](crate::StreamMask).
    pub fn streams(&self) -> &[String] {
        &self.0.names
    }

    /// The fields that the conditions read, in the schema's order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldRef<'_>> {
        let fields = &self.0.program.fields;
        self.0.fields_read.iter().map(move |&index| FieldRef { index, fields })
    }

    /// The fields and nested members that the conditions read.
    #[cfg(feature = "files")]
    pub(crate) fn projection(&self) -> Arc<crate::json::Projection> {
        Arc::clone(&self.0.projection)
    }

    /// What compiled but is probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// The limits that its rows are held to.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The time that [`Builder::now`] fixed, or else the clock's.
    pub fn now(&self) -> Timestamp {
        self.0.now.unwrap_or_else(Timestamp::now)
    }

    /// A listing of the bytecode and the index, for people. Its form may change in any release.
    pub fn bytecode(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.0.disassemble(f))
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("streams", &self.streams()).finish_non_exhaustive()
    }
}
