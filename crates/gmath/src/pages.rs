//! Zeroed, aligned memory for large tables.

use bytemuck::Pod;

/// An array on huge pages where the system offers them. Rays and texture lookups jump all over their
/// tables, and on ordinary pages most such jumps miss the address cache too.
///
/// ```
/// let mut table = gmath::Pages::<u32>::zeroed(3);
/// table[1] = 7;
/// assert_eq!(*table, [0, 7, 0]);
/// ```
pub struct Pages<T> {
    /// Plain bytes come from the system already zeroed and untouched; aligned ones would not.
    bytes: Vec<u8>,
    used: std::ops::Range<usize>,
    element: std::marker::PhantomData<T>,
}

const HUGE_PAGE: usize = 2 << 20;

impl<T: Pod> Pages<T> {
    /// `len` zeros, from the start of a cache line.
    pub fn zeroed(len: usize) -> Self {
        let size = len * size_of::<T>();
        let align = if size < HUGE_PAGE { align_of::<T>().max(64) } else { HUGE_PAGE };
        let mut bytes = vec![0u8; size + align];
        let start = bytes.as_ptr().addr().wrapping_neg() % align;
        if align == HUGE_PAGE {
            ask_for_huge_pages(&mut bytes[start..start + size]);
        }
        Self { bytes, used: start..start + size, element: std::marker::PhantomData }
    }
}

impl<T: Pod> Clone for Pages<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl<T: Pod> Default for Pages<T> {
    fn default() -> Self {
        Self::zeroed(0)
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

/// `len` zeros, on huge pages where they fit. Those fill several times sooner than ordinary ones.
///
/// ```
/// assert_eq!(gmath::zeroed_vec::<u32>(2), [0, 0]);
/// ```
pub fn zeroed_vec<T: Pod>(len: usize) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(len);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
    let start = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    if let Some(aligned) = bytes.get_mut(start..).filter(|it| it.len() >= HUGE_PAGE) {
        ask_for_huge_pages(aligned);
    }
    values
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
