//! Checksums and cryptographic digests.

use hmac::{EagerHash, Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use crate::coerce::Bound;
use crate::functions::text::transfer::to_hex;
use crate::functions::{Call, Function};
use crate::ir::Kernel;
use crate::value::{Fault, Scratch, Type, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "crc32(binary)",
        aliases: &[],
        about: "The CRC-32 checksum.",
        example: ("crc32('Spark')", "1557323817"),
        bind: |call| {
            let kernel =
                Kernel::new::<&[u8], i64>("crc32", |_, bytes| crc32fast::hash(bytes).into());
            call.apply(&[Type::Binary], Type::BigInt, kernel)
        },
    },
    Function {
        signature: "md5(binary)",
        aliases: &[],
        about: "The MD5 digest, in hexadecimal.",
        example: ("md5('Spark')", "8cde774d6f7333752ed72cacddb05126"),
        bind: |call| {
            call.apply(
                &[Type::Binary],
                Type::String,
                Kernel::new::<&[u8], &str>("md5", digest::<Md5>),
            )
        },
    },
    Function {
        signature: "sha1(binary)",
        aliases: &["sha"],
        about: "The SHA-1 digest, in hexadecimal.",
        example: ("sha1('Spark')", "85f5955f4b27a9a4c2aab6ffe5d7189fc298b92c"),
        bind: |call| {
            call.apply(
                &[Type::Binary],
                Type::String,
                Kernel::new::<&[u8], &str>("sha1", digest::<Sha1>),
            )
        },
    },
    Function {
        signature: "sha2(binary, bits)",
        aliases: &[],
        about: "The SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal; NULL for any other size.",
        example: ("left(sha2('Spark', 256), 8)", "529bc3b0"),
        bind: |call| {
            let kernel =
                Kernel::new::<(&[u8], i64), Option<&str>>("sha2", |scratch, (bytes, bits)| {
                    match bits {
                        224 => Some(digest::<Sha224>(scratch, bytes)),
                        0 | 256 => Some(digest::<Sha256>(scratch, bytes)),
                        384 => Some(digest::<Sha384>(scratch, bytes)),
                        512 => Some(digest::<Sha512>(scratch, bytes)),
                        _ => None,
                    }
                });
            call.apply(&[Type::Binary, Type::Int], Type::String, kernel)
        },
    },
    Function {
        signature: "hmac(key, message[, algorithm])",
        aliases: &[],
        about: "The message's authentication code, as a binary, by SHA-256 or else MD5, SHA-1, SHA-224, SHA-384 or SHA-512.",
        example: ("left(hex(hmac('key', 'message')), 8)", "6E9EF29B"),
        bind: hmac,
    },
];

fn digest<'a, D: Digest>(scratch: &'a Scratch, bytes: &'a [u8]) -> &'a str {
    to_hex(scratch, &D::digest(bytes), b"0123456789abcdef")
}

fn hmac(call: &Call<'_>) -> Bound {
    let kernel = Kernel::fallible::<(&[u8], &[u8], &str), &[u8]>(
        "hmac",
        |scratch, (key, message, algorithm)| {
            let is =
                |names: [&str; 2]| names.iter().any(|name| name.eq_ignore_ascii_case(algorithm));
            match () {
                () if is(["SHA-256", "SHA256"]) => authenticate::<Sha256>(scratch, key, message),
                () if is(["SHA-224", "SHA224"]) => authenticate::<Sha224>(scratch, key, message),
                () if is(["SHA-384", "SHA384"]) => authenticate::<Sha384>(scratch, key, message),
                () if is(["SHA-512", "SHA512"]) => authenticate::<Sha512>(scratch, key, message),
                () if is(["SHA-1", "SHA1"]) => authenticate::<Sha1>(scratch, key, message),
                () if algorithm.eq_ignore_ascii_case("MD5") => {
                    authenticate::<Md5>(scratch, key, message)
                }
                () => Err(fault!(
                    "INVALID_PARAMETER_VALUE",
                    "the algorithm must be MD5, SHA-1, SHA-224, SHA-256, SHA-384 or SHA-512"
                )),
            }
        },
    );
    let (key, message) = (call.arg_as(0, &Type::Binary)?, call.arg_as(1, &Type::Binary)?);
    Ok(kernel.call([key, message, call.arg_or(2, &Type::String, "SHA-256")?], Type::Binary))
}

fn authenticate<'a, D: EagerHash>(
    scratch: &'a Scratch,
    key: &[u8],
    message: &[u8],
) -> Result<&'a [u8], Fault> {
    let code = Hmac::<D>::new_from_slice(key).ok().filter(|_| !key.is_empty());
    let code = code.ok_or_else(|| fault!("INVALID_PARAMETER_VALUE", "the key of hmac is empty"))?;
    Ok(scratch.slice(&code.chain_update(message).finalize().into_bytes()))
}
