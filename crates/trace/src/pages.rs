//! Zeroed, aligned memory for a tree, and with it all of this crate's `unsafe`.

use bytemuck::Pod;

/// An array on huge pages where the system offers them. Rays jump all over a tree, and on ordinary
/// pages most of their jumps miss the address cache too.
pub(crate) struct Pages<T> {
    /// Plain bytes come from the system already zeroed and untouched; aligned ones would not.
    bytes: Vec<u8>,
    used: std::ops::Range<usize>,
    element: std::marker::PhantomData<T>,
}

const HUGE_PAGE: usize = 2 << 20;

impl<T: Pod> Pages<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        let size = len * size_of::<T>();
        let align = if size < HUGE_PAGE { align_of::<T>() } else { HUGE_PAGE };
        let mut bytes = vec![0u8; size + align];
        let start = bytes.as_ptr().addr().wrapping_neg() % align;
        if align == HUGE_PAGE {
            ask_for_huge_pages(&mut bytes[start..start + size]);
        }
        Self { bytes, used: start..start + size, element: std::marker::PhantomData }
    }
}

impl<T: Pod> std::ops::Deref for Pages<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.used.clone()])
    }
}

impl<T: Pod> std::ops::DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes[self.used.clone()])
    }
}

#[allow(unsafe_code)]
fn ask_for_huge_pages(_memory: &mut [u8]) {
    #[cfg(target_os = "linux")]
    // SAFETY: the range is ours, and this advice changes how it is mapped but not what it holds.
    // If it is refused, the pages stay ordinary ones.
    unsafe {
        libc::madvise(_memory.as_mut_ptr().cast(), _memory.len(), libc::MADV_HUGEPAGE);
    }
}
