//! A value for a host to keep.

use std::fmt;

use super::{Constant, Value};

/// A [`Value`] that owns its contents, and so outlives its row. It is cheap to clone.
///
/// ```
/// use rowshunt::{OwnedValue, Value};
///
/// let owned = OwnedValue::from(Value::Text(&String::from("CA")));
/// assert_eq!(owned.value(), Value::Text("CA"));
/// ```
#[derive(Clone)]
pub struct OwnedValue(Constant);

impl OwnedValue {
    /// The value, borrowed from this one.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        self.0.value()
    }
}

impl From<Value<'_>> for OwnedValue {
    fn from(value: Value<'_>) -> OwnedValue {
        OwnedValue(Constant::new(value))
    }
}

impl PartialEq for OwnedValue {
    fn eq(&self, other: &OwnedValue) -> bool {
        self.value() == other.value()
    }
}

impl fmt::Debug for OwnedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.value(), f)
    }
}

impl fmt::Display for OwnedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.value(), f)
    }
}
