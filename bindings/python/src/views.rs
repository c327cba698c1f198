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
        // The members of other nested values are read one by one, and only if they are not null.
        DataType::Dictionary(..) | DataType::RunEndEncoded(..) => {
            let mut children = data.child_data().to_vec();
            let values = children.last_mut()?;
            *values = with_safe_views(values)?;
            data.clone().into_builder().child_data(children)
        }
        _ => return None,
    };
    // SAFETY: only views that stand for nothing have changed, each to a valid one.
    Some(unsafe { builder.build_unchecked() })
}
