//! Walks over nested Arrow types. Their leaves come in the order of Parquet's columns.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef};

/// The parts of a nested type; a leaf has none.
pub(super) fn children(ty: &DataType) -> &[FieldRef] {
    use DataType::*;
    match ty {
        Struct(members) => members,
        Map(item, _)
        | List(item)
        | LargeList(item)
        | ListView(item)
        | LargeListView(item)
        | FixedSizeList(item, _) => std::slice::from_ref(item),
        _ => &[],
    }
}

/// The same kind of type, with as many other parts.
pub(super) fn with_children(ty: &DataType, mut children: Vec<FieldRef>) -> DataType {
    use DataType::*;
    match ty {
        Struct(_) => Struct(children.into()),
        Map(_, is_sorted) => Map(children.remove(0), *is_sorted),
        List(_) => List(children.remove(0)),
        LargeList(_) => LargeList(children.remove(0)),
        ListView(_) => ListView(children.remove(0)),
        LargeListView(_) => LargeListView(children.remove(0)),
        FixedSizeList(_, size) => FixedSizeList(children.remove(0), *size),
        leaf => leaf.clone(),
    }
}

pub(super) fn leaves(field: &Field) -> Vec<&Field> {
    match children(field.data_type()) {
        [] => vec![field],
        parts => parts.iter().flat_map(|part| leaves(part)).collect(),
    }
}

/// The same field, with what `replace` gives for each of its leaves in turn.
pub(super) fn map_leaves(field: &Field, replace: &mut dyn FnMut(Field) -> Field) -> Field {
    match children(field.data_type()) {
        [] => replace(field.clone()),
        parts => {
            let parts = parts.iter().map(|part| Arc::new(map_leaves(part, replace)));
            field.clone().with_data_type(with_children(field.data_type(), parts.collect()))
        }
    }
}
