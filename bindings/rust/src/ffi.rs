//! The C interface's conventions for errors, ownership and threads, each stated once.

use std::ffi::{c_char, CStr, CString};
use std::ptr::{self, NonNull};
use std::slice;

use crate::{sys, Error, ErrorKind, Result};

/// Makes a call that can fail.
pub(crate) fn check(
    call: impl FnOnce(*mut sys::sampler_error) -> sys::sampler_status,
) -> Result<()> {
    let mut error = sys::sampler_error::default();
    match call(&mut error) {
        sys::SAMPLER_OK => Ok(()),
        // SAFETY: the message ends in a NUL.
        status => Err(Error::new(ErrorKind::from_raw(status), unsafe {
            text(error.message.as_ptr())
        })),
    }
}

/// Makes a call that can fail, and that writes one result.
pub(crate) fn output<T>(
    mut result: T,
    call: impl FnOnce(*mut T, *mut sys::sampler_error) -> sys::sampler_status,
) -> Result<T> {
    check(|error| call(&mut result, error))?;
    Ok(result)
}

/// An object of the C library. It keeps alive those that it uses, so it needs no lifetime.
#[derive(Debug)]
pub(crate) struct Owned<T> {
    pointer: NonNull<T>,
    destroy: unsafe extern "C" fn(*mut T),
}

// SAFETY: the library has no thread-local state, and its reference counts are atomic.
unsafe impl<T> Send for Owned<T> {}
// SAFETY: threads may share an object that they all pass as const, which is all that `&self` gives.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Owned<T> {
    /// # Safety
    /// If `call` succeeds, it has written a new object that `destroy` destroys.
    pub(crate) unsafe fn create(
        destroy: unsafe extern "C" fn(*mut T),
        call: impl FnOnce(*mut *mut T, *mut sys::sampler_error) -> sys::sampler_status,
    ) -> Result<Self> {
        let pointer = NonNull::new_unchecked(output(ptr::null_mut(), call)?);
        Ok(Self { pointer, destroy })
    }

    pub(crate) fn as_ptr(&self) -> *const T {
        self.pointer.as_ptr()
    }

    pub(crate) fn as_mut_ptr(&mut self) -> *mut T {
        self.pointer.as_ptr()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `create`'s caller paired the two.
        unsafe { (self.destroy)(self.pointer.as_ptr()) }
    }
}

/// # Safety
/// `pointer` is a NUL-terminated string that lasts for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> &'a str {
    let text = CStr::from_ptr(pointer).to_str();
    text.expect("the library writes UTF-8")
}

/// # Safety
/// As for [`slice::from_raw_parts`], except that an empty array may be null.
pub(crate) unsafe fn array<'a, T>(pointer: *const T, length: usize) -> &'a [T] {
    match length {
        0 => &[],
        _ => slice::from_raw_parts(pointer, length),
    }
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::new(ErrorKind::Setting, format!("{text:?} holds a NUL")))
}
