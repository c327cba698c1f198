//! Thrift's compact protocol, in which footers and page headers are written.
//!
//! The `parquet` crate cannot write a logical type that it does not know, and gives float columns a
//! sort order that older readers refuse. So outputs take the input's schema as raw fields, and the
//! rest of a footer is written here.

use std::collections::BTreeMap;

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
pub(super) const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
pub(super) const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
pub(super) const STRUCT: u8 = 12;

/// No Parquet structure is nested half as deep.
const MOST_DEPTH: usize = 32;

/// A struct's fields by their ids, each with its wire type and its encoded value.
#[derive(Clone, Default, PartialEq)]
pub(super) struct RawStruct(pub(super) BTreeMap<i16, (u8, Vec<u8>)>);

impl RawStruct {
    pub(super) fn read(bytes: &mut &[u8]) -> Option<RawStruct> {
        let mut fields = BTreeMap::new();
        read_struct(bytes, |id, ty, value| _ = fields.insert(id, (ty, value.to_vec())))?;
        Some(RawStruct(fields))
    }

    /// The items of an encoded list of structs.
    pub(super) fn list(mut bytes: &[u8]) -> Option<Vec<RawStruct>> {
        let (_, len) = read_list_header(&mut bytes)?;
        (0..len).map(|_| RawStruct::read(&mut bytes)).collect()
    }

    /// Removes the field that a path of ids leads to, through structs and lists of structs.
    pub(super) fn remove(&mut self, path: &[i16]) -> Option<()> {
        let (id, rest) = path.split_first()?;
        let Some((ty, value)) = self.0.remove(id).filter(|_| !rest.is_empty()) else {
            return Some(());
        };
        let mut unread = &value[..];
        let len = if ty == LIST { read_list_header(&mut unread)?.1 } else { 1 };
        let mut edited = value[..value.len() - unread.len()].to_vec();
        for _ in 0..len {
            let mut item = RawStruct::read(&mut unread)?;
            item.remove(rest)?;
            item.write(&mut edited);
        }
        self.0.insert(*id, (ty, edited));
        Some(())
    }

    pub(super) fn set_i32(&mut self, id: i16, value: i32) {
        let mut bytes = Vec::new();
        write_int(value.into(), &mut bytes);
        self.0.insert(id, (I32, bytes));
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        write_struct(out, |fields| {
            self.0.iter().for_each(|(&id, (ty, value))| fields.start(id, *ty).extend(value));
        });
    }
}

/// Visits the id, wire type and encoded value of each field of the struct that `bytes` starts with.
pub(super) fn read_struct<'b>(
    bytes: &mut &'b [u8],
    mut visit: impl FnMut(i16, u8, &'b [u8]),
) -> Option<()> {
    let mut id = 0;
    while let Some(ty) = read_field_header(bytes, &mut id)? {
        let start = *bytes;
        skip(bytes, ty, MOST_DEPTH)?;
        visit(id, ty, &start[..start.len() - bytes.len()]);
    }
    Some(())
}

/// Moves `id` on to the next field, and gives its wire type unless the struct ends here.
fn read_field_header(bytes: &mut &[u8], id: &mut i16) -> Option<Option<u8>> {
    let header = *bytes.split_off_first()?;
    *id = match header >> 4 {
        _ if header == 0 => return Some(None),
        0 => read_varint(bytes).map(|zigzag| (zigzag >> 1) as i16 ^ -((zigzag & 1) as i16))?,
        delta => id.checked_add(delta.into())?,
    };
    Some(Some(header & 15))
}

fn read_list_header(bytes: &mut &[u8]) -> Option<(u8, u64)> {
    let header = *bytes.split_off_first()?;
    let len = if header >> 4 == 15 { read_varint(bytes)? } else { u64::from(header >> 4) };
    // A boolean takes a byte in a list, and none as a field.
    Some((if matches!(header & 15, TRUE | FALSE) { BYTE } else { header & 15 }, len))
}

fn skip(bytes: &mut &[u8], ty: u8, depth: usize) -> Option<()> {
    let depth = depth.checked_sub(1)?;
    let len = match ty {
        TRUE | FALSE => 0,
        BYTE => 1,
        DOUBLE => 8,
        I16 | I32 | I64 => return read_varint(bytes).map(drop),
        BINARY => usize::try_from(read_varint(bytes)?).ok()?,
        LIST | SET => {
            let (item, len) = read_list_header(bytes)?;
            return (0..len).try_for_each(|_| skip(bytes, item, depth));
        }
        STRUCT => {
            while let Some(member) = read_field_header(bytes, &mut 0)? {
                skip(bytes, member, depth)?;
            }
            0
        }
        _ => return None,
    };
    bytes.split_off(..len).map(drop)
}

/// Writes the fields of one struct.
pub(super) struct FieldWriter<'o> {
    out: &'o mut Vec<u8>,
    last_id: i16,
}

pub(super) fn write_struct(out: &mut Vec<u8>, write_fields: impl FnOnce(&mut FieldWriter<'_>)) {
    write_fields(&mut FieldWriter { out, last_id: 0 });
    out.push(0);
}

impl FieldWriter<'_> {
    /// Writes a field's header. The caller appends its value.
    pub(super) fn start(&mut self, id: i16, ty: u8) -> &mut Vec<u8> {
        match id.checked_sub(std::mem::replace(&mut self.last_id, id)) {
            Some(delta @ 1..=15) => self.out.push((delta as u8) << 4 | ty),
            _ => {
                self.out.push(ty);
                write_int(id.into(), self.out);
            }
        }
        self.out
    }

    pub(super) fn i32(&mut self, id: i16, value: i32) {
        write_int(value.into(), self.start(id, I32));
    }

    pub(super) fn i64(&mut self, id: i16, value: u64) {
        write_int(value as i64, self.start(id, I64));
    }

    pub(super) fn binary(&mut self, id: i16, value: &[u8]) {
        write_binary(value, self.start(id, BINARY));
    }

    pub(super) fn nested(&mut self, id: i16, write_fields: impl FnOnce(&mut FieldWriter<'_>)) {
        write_struct(self.start(id, STRUCT), write_fields);
    }

    pub(super) fn list<I: ExactSizeIterator>(
        &mut self,
        id: i16,
        ty: u8,
        items: I,
        mut write_item: impl FnMut(I::Item, &mut Vec<u8>),
    ) {
        let out = self.start(id, LIST);
        out.push((items.len().min(15) as u8) << 4 | ty);
        if items.len() >= 15 {
            write_varint(items.len() as u64, out);
        }
        items.for_each(|item| write_item(item, out));
    }
}

pub(super) fn write_binary(value: &[u8], out: &mut Vec<u8>) {
    write_varint(value.len() as u64, out);
    out.extend_from_slice(value);
}

pub(super) fn write_int(value: i64, out: &mut Vec<u8>) {
    write_varint((value << 1 ^ value >> 63) as u64, out);
}

pub(super) fn read_varint(bytes: &mut &[u8]) -> Option<u64> {
    let len = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    let groups = bytes.split_off(..len)?.iter().rev();
    Some(groups.fold(0, |number, byte| number << 7 | u64::from(byte & 0x7F)))
}

pub(super) fn write_varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
