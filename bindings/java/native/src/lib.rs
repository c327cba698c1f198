//! The native methods of the Java class `rowshunt.Native`.
//!
//! Routers and VMs cross to Java as addresses. The Java classes that own them pass only live ones,
//! free each once, and let one call at a time use a VM. Every `unsafe` block here relies on that.

mod decode;
mod encode;
mod entry;
mod function;
mod recipe;
mod router;
mod stack;
mod vm;

const _: () =
    assert!(size_of::<*const u8>() == 8, "native methods take a Java `long` as a pointer");
