use std::fmt::Display;
use std::ptr;
use std::str::FromStr;

use crate::ffi::{c_string, check, Owned};
use crate::{sys, Error, Result};

/// One layer of values by name. Each is absent until it is set, and then takes the value of the
/// layer below.
///
/// ```
/// let mut settings: libsampler::Settings = r#"top_p=0.95 stop="\n\n""#.parse()?;
/// settings.set("temperature", 0.7)?.add_bias(13, f64::NEG_INFINITY)?;
///
/// let error = settings.set("temprature", 0.7).unwrap_err();
/// assert!(error.to_string().contains("temperature"));
/// # Ok::<(), libsampler::Error>(())
/// ```
#[derive(Debug)]
pub struct Settings(pub(crate) Owned<sys::sampler_settings>);

impl Settings {
    /// A layer with nothing in it.
    pub fn new() -> Self {
        "".parse().expect("out of memory")
    }

    /// Sets a number, flag, choice or string. A value that is a string is read as a command line's
    /// would be, so an operator's flag can be passed on as it is.
    pub fn set(&mut self, name: &str, value: impl Display) -> Result<&mut Self> {
        let (name, value) = (c_string(name)?, c_string(&value.to_string())?);
        // SAFETY: both strings end in a NUL.
        check(|error| unsafe {
            sys::sampler_settings_set_string(
                self.as_mut_ptr(),
                name.as_ptr(),
                value.as_ptr(),
                error,
            )
        })?;
        Ok(self)
    }

    /// Replaces a set of ids, such as `stop_token_ids`.
    pub fn set_ids(&mut self, name: &str, ids: &[u32]) -> Result<&mut Self> {
        let name = c_string(name)?;
        // SAFETY: the name ends in a NUL, and the ids come with their count.
        check(|error| unsafe {
            sys::sampler_settings_set_ids(
                self.as_mut_ptr(),
                name.as_ptr(),
                ids.as_ptr().cast(),
                ids.len(),
                error,
            )
        })?;
        Ok(self)
    }

    /// Appends to a list of strings, such as `stop`.
    pub fn add_string(&mut self, name: &str, entry: impl AsRef<[u8]>) -> Result<&mut Self> {
        let (name, entry) = (c_string(name)?, entry.as_ref());
        // SAFETY: the name ends in a NUL, and the entry comes with its length.
        check(|error| unsafe {
            sys::sampler_settings_add_string(
                self.as_mut_ptr(),
                name.as_ptr(),
                entry.as_ptr().cast(),
                entry.len(),
                error,
            )
        })?;
        Ok(self)
    }

    /// Appends to `logit_bias`. Negative infinity bans the token.
    pub fn add_bias(&mut self, token: u32, bias: f64) -> Result<&mut Self> {
        // SAFETY: the settings are alive.
        check(|error| unsafe {
            sys::sampler_settings_add_bias(self.as_mut_ptr(), token as _, bias, error)
        })?;
        Ok(self)
    }

    /// For the calls of [`sys`].
    pub fn as_ptr(&self) -> *const sys::sampler_settings {
        self.0.as_ptr()
    }

    /// For the calls of [`sys`].
    pub fn as_mut_ptr(&mut self) -> *mut sys::sampler_settings {
        self.0.as_mut_ptr()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Settings {
    fn clone(&self) -> Self {
        let mut clone = Self::new();
        // SAFETY: both are alive.
        check(|error| unsafe {
            sys::sampler_settings_merge(clone.as_mut_ptr(), self.as_ptr(), error)
        })
        .expect("out of memory");
        clone
    }
}

/// Reads `name=value` pairs with spaces between them. A list gains an entry each time it is named.
impl FromStr for Settings {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = c_string(text)?;
        // SAFETY: the text ends in a NUL, and a null allocator means malloc.
        unsafe {
            Owned::create(sys::sampler_settings_destroy, |settings, error| {
                sys::sampler_settings_from_string(text.as_ptr(), ptr::null(), settings, error)
            })
        }
        .map(Self)
    }
}
