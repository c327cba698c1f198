//! An output's footer, and the entry that each row group waits as until then.
//!
//! An entry holds only the numbers that differ between row groups, as there can be millions: the
//! count of rows, and then a [`ChunkEntry`] for each leaf.

use parquet::basic::Encoding;
use parquet::file::metadata::KeyValue;

use super::pages::Codec;
use crate::files::parquet::column::Leaf;
use crate::files::parquet::thrift::{
    BINARY, FieldWriter, I32, RawStruct, STRUCT, read_varint, write_binary, write_int,
    write_struct, write_varint,
};

/// What a Parquet file starts and ends with.
pub(in crate::files) const MAGIC: &[u8] = b"PAR1";

const FORMAT_VERSION: i32 = 1;
const CREATED_BY: &str = concat!("rowshunt version ", env!("CARGO_PKG_VERSION"));

pub(super) struct ChunkEntry<'e> {
    pub(super) levels: u64,
    pub(super) bytes: u64,
    pub(super) uncompressed_bytes: u64,
    /// The bytes of the dictionary's page, which comes first. Zero if there is none.
    pub(super) dictionary_bytes: u64,
    /// Thrift's `Statistics`.
    pub(super) statistics: &'e [u8],
}

impl<'e> ChunkEntry<'e> {
    pub(super) fn write(&self, entry: &mut Vec<u8>) {
        let numbers = [self.levels, self.bytes, self.uncompressed_bytes, self.dictionary_bytes];
        numbers.into_iter().for_each(|number| write_varint(number, entry));
        write_binary(self.statistics, entry);
    }

    fn read(entry: &mut &'e [u8]) -> ChunkEntry<'e> {
        let [levels, bytes, uncompressed_bytes, dictionary_bytes, length] =
            [(); 5].map(|()| read_number(entry));
        let statistics;
        (statistics, *entry) = entry.split_at(length as usize);
        ChunkEntry { levels, bytes, uncompressed_bytes, dictionary_bytes, statistics }
    }
}

fn read_number(entry: &mut &[u8]) -> u64 {
    read_varint(entry).expect("an entry is as `Template::encode` wrote it")
}

/// Writes Thrift's `FileMetaData`, its length and the magic. Each of `groups` is the position of a
/// row group in the file, and its entry.
pub(super) fn footer(
    schema: &[RawStruct],
    leaves: &[Leaf],
    key_values: &[KeyValue],
    codec: Codec,
    groups: &[(u64, Box<[u8]>)],
) -> Vec<u8> {
    let mut out = Vec::new();
    write_struct(&mut out, |file| {
        file.i32(1, FORMAT_VERSION);
        file.list(2, STRUCT, schema.iter(), RawStruct::write);
        file.i64(3, groups.iter().map(|(_, entry)| read_number(&mut &entry[..])).sum());
        file.list(4, STRUCT, groups.iter(), |(position, entry), out| {
            write_struct(out, |group| write_row_group(group, leaves, codec, *position, entry));
        });
        if !key_values.is_empty() {
            file.list(5, STRUCT, key_values.iter(), |KeyValue { key, value }, out| {
                write_struct(out, |pair| {
                    pair.binary(1, key.as_bytes());
                    value.iter().for_each(|value| pair.binary(2, value.as_bytes()));
                });
            });
        }
        file.binary(6, CREATED_BY.as_bytes());
        // Every column has `TypeDefinedOrder`, the one sort order that all readers know.
        file.list(7, STRUCT, leaves.iter(), |_, out| write_struct(out, |it| it.nested(1, |_| ())));
    });
    out.extend((out.len() as u32).to_le_bytes());
    out.extend(MAGIC);
    out
}

fn write_row_group(
    group: &mut FieldWriter<'_>,
    leaves: &[Leaf],
    codec: Codec,
    start: u64,
    mut entry: &[u8],
) {
    let (rows, mut position, mut uncompressed_bytes) = (read_number(&mut entry), start, 0);
    group.list(1, STRUCT, leaves.iter(), |leaf, out| {
        let chunk = ChunkEntry::read(&mut entry);
        write_struct(out, |column| {
            // The format requires this offset, and asks for 0 in it.
            column.i64(2, 0);
            column.nested(3, |metadata| write_chunk(metadata, leaf, codec, position, &chunk));
        });
        position += chunk.bytes;
        uncompressed_bytes += chunk.uncompressed_bytes;
    });
    group.i64(2, uncompressed_bytes);
    group.i64(3, rows);
    group.i64(5, start);
    group.i64(6, position - start);
}

/// Writes Thrift's `ColumnMetaData`.
fn write_chunk(
    metadata: &mut FieldWriter<'_>,
    leaf: &Leaf,
    codec: Codec,
    position: u64,
    chunk: &ChunkEntry<'_>,
) {
    let has_dictionary = chunk.dictionary_bytes > 0;
    let encodings = [Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY];
    let encodings = encodings[..2 + usize::from(has_dictionary)].iter();
    let path = leaf.descriptor.path().parts().iter();
    metadata.i32(1, leaf.descriptor.physical_type() as i32);
    metadata.list(2, I32, encodings, |&encoding, out| write_int(encoding as i64, out));
    metadata.list(3, BINARY, path, |name, out| write_binary(name.as_bytes(), out));
    metadata.i32(4, codec as i32);
    metadata.i64(5, chunk.levels);
    metadata.i64(6, chunk.uncompressed_bytes);
    metadata.i64(7, chunk.bytes);
    metadata.i64(9, position + chunk.dictionary_bytes);
    if has_dictionary {
        metadata.i64(11, position);
    }
    metadata.start(12, STRUCT).extend(chunk.statistics);
}
