use std::marker::PhantomData;
use std::mem::size_of;

use crate::sys;

/// The model's logits for one position, borrowed and never written. A slice, array or `Vec` of
/// `f32` converts to one.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Row<'a>(pub(crate) sys::sampler_row, PhantomData<&'a [u8]>);

// SAFETY: a row is only shared borrows of numbers.
unsafe impl Send for Row<'_> {}
// SAFETY: as above.
unsafe impl Sync for Row<'_> {}

impl<'a> Row<'a> {
    /// A row of single-precision logits.
    pub fn f32(logits: &'a [f32]) -> Self {
        Self::new(logits, sys::SAMPLER_F32)
    }

    /// A row of half-precision logits, as their bits: `reinterpret_cast()` in the crate `half`.
    pub fn f16(bits: &'a [u16]) -> Self {
        Self::new(bits, sys::SAMPLER_F16)
    }

    /// A row of bfloat16 logits, as their bits.
    pub fn bf16(bits: &'a [u16]) -> Self {
        Self::new(bits, sys::SAMPLER_BF16)
    }

    /// Allows token `t` only if bit `t % 32` of word `t / 32` is set, as llguidance and xgrammar do.
    #[must_use]
    pub fn with_mask(mut self, mask: &'a [u32]) -> Self {
        (self.0.mask, self.0.mask_words) = (mask.as_ptr(), mask.len());
        self
    }

    fn new<T>(logits: &'a [T], dtype: sys::sampler_dtype) -> Self {
        let row = sys::sampler_row {
            struct_size: size_of::<sys::sampler_row>(),
            logits: logits.as_ptr().cast(),
            dtype,
            length: logits.len(),
            ..Default::default()
        };
        Self(row, PhantomData)
    }
}

impl<'a, T: AsRef<[f32]> + ?Sized> From<&'a T> for Row<'a> {
    fn from(logits: &'a T) -> Self {
        Self::f32(logits.as_ref())
    }
}
