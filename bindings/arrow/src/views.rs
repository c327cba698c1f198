//! Arrow lets a null's view of a string hold anything, but arrow-rs follows every view unchecked.

use arrow_data::ArrayData;
use arrow_schema::DataType;

/// A longer string's view points into a buffer.
const INLINE_BYTES: u32 = 12;

/// `data` with an empty view for each null whose view points somewhere, or `None` if there is none.
pub(crate) fn with_safe_views(data: &ArrayData) -> Option<ArrayData> {
    let builder = match data.data_type() {
        DataType::Utf8View | DataType::BinaryView => {
            let (nulls, views) = (data.nulls()?, &data.buffer::<u128>(0)[..data.len()]);
            let absent = !nulls.inner();
            absent.set_indices().find(|&row| views[row] as u32 > INLINE_BYTES)?;
            let mut views = views.to_vec();
            absent.set_indices().for_each(|row| views[row] = 0);
            let mut buffers = data.buffers().to_vec();
            buffers[0] = views.into();
            data.clone().into_builder().offset(0).buffers(buffers)
        }
        _ => {
            let children = data.child_data();
            let safe: Vec<_> = children.iter().map(with_safe_views).collect();
            safe.iter().find(|child| child.is_some())?;
            let children = safe.into_iter().zip(children);
            let children = children.map(|(safe, child)| safe.unwrap_or_else(|| child.clone()));
            data.clone().into_builder().child_data(children.collect())
        }
    };
    // SAFETY: only views that stand for nothing have changed, each to a valid one.
    Some(unsafe { builder.build_unchecked() })
}
