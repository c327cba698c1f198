//! Reads a file's footer, and mends what some writers get wrong in it.

use parquet::errors::{ParquetError, Result};
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::ChunkReader;

use crate::files::parquet::thrift::{RawStruct, read_struct};

/// The ids of two fields of Thrift's `FileMetaData`.
const SCHEMA_FIELD: i16 = 2;
const ENCRYPTION_FIELD: i16 = 8;

/// Dremio kept a list of its own in the field that later became a chunk's `bloom_filter_length`, and
/// the library does not check wire types.
const BLOOM_FILTER_LENGTH_PATH: [i16; 4] = [4, 1, 3, 15];
const DREMIO_KEY: &[u8] = b"dremio.version";

/// Old versions of parquet-mr left the dictionary's page header out of a chunk's size. A chunk
/// ends with its last value in any case.
const CHUNK_SLACK_BYTES: i64 = 100;

pub(in crate::files::parquet) struct Footer {
    pub(in crate::files::parquet) metadata: ParquetMetaData,
    /// Thrift's list of `SchemaElement`s, as the file has it.
    encoded_schema: Vec<u8>,
}

impl Footer {
    /// `None` if the footer or any column is encrypted.
    pub(in crate::files::parquet) fn read(file: &impl ChunkReader) -> Result<Option<Footer>> {
        let missing = || ParquetError::General("it does not end with a footer".into());
        let end = file.len().checked_sub(FOOTER_SIZE as u64).ok_or_else(missing)?;
        let length = match file.get_bytes(end, FOOTER_SIZE)?.split_first_chunk() {
            Some((length, b"PAR1")) => u32::from_le_bytes(*length),
            Some((_, b"PARE")) => return Ok(None),
            _ => return Err(missing()),
        };
        let start = end.checked_sub(length.into()).ok_or_else(missing)?;
        let mut bytes = Vec::from(file.get_bytes(start, length as usize)?);
        if memchr::memmem::find(&bytes, DREMIO_KEY).is_some() {
            let mut fields = RawStruct::read(&mut &bytes[..]).ok_or_else(missing)?;
            fields.remove(&BLOOM_FILTER_LENGTH_PATH).ok_or_else(missing)?;
            bytes.clear();
            fields.write(&mut bytes);
        }
        let (mut encoded_schema, mut is_encrypted) = (Vec::new(), false);
        let visit = |id, _, value: &[u8]| match id {
            SCHEMA_FIELD => encoded_schema = value.to_vec(),
            _ => is_encrypted |= id == ENCRYPTION_FIELD,
        };
        read_struct(&mut &bytes[..], visit).ok_or_else(missing)?;
        if is_encrypted {
            return Ok(None);
        }
        let metadata = ParquetMetaDataReader::decode_metadata(&bytes)?;
        Ok(Some(Footer { metadata, encoded_schema }))
    }

    /// The nodes of the schema, each before its children.
    pub(in crate::files::parquet) fn schema_elements(&self) -> Vec<RawStruct> {
        RawStruct::list(&self.encoded_schema).unwrap_or_default()
    }

    /// The value of a key of the key-value metadata.
    pub(in crate::files::parquet) fn value(&self, key: &str) -> Option<&str> {
        let pairs = self.metadata.file_metadata().key_value_metadata()?;
        Some(pairs.iter().find(|pair| pair.key == key)?.value.as_deref().unwrap_or_default())
    }
}

/// The chunk with the range of bytes in which its pages can be found.
pub(super) fn located(chunk: &ColumnChunkMetaData) -> Result<ColumnChunkMetaData> {
    if let Some(path) = chunk.file_path().filter(|path| !path.is_empty()) {
        return Err(ParquetError::General(format!("its values are in another file, {path}")));
    }
    if chunk.data_page_offset() < 0 || chunk.compressed_size() < 0 {
        return Err(ParquetError::General("its place in the file is negative".into()));
    }
    (chunk.clone().into_builder())
        // Some writers give the offset 0 to a dictionary that does not exist.
        .set_dictionary_page_offset(chunk.dictionary_page_offset().filter(|&offset| offset > 0))
        .set_total_compressed_size(chunk.compressed_size().saturating_add(CHUNK_SLACK_BYTES))
        .build()
}
