//! Rewrites that make conditions cheaper and leave every outcome as it is.
