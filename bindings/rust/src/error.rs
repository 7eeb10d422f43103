use std::fmt;

use crate::sys;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. It displays as one line that names the cause, fit to send to a client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A short row, a malformed tokenizer, or a call out of turn.
    Argument,
    /// A setting is unknown, malformed, out of range or in conflict.
    Setting,
    /// An id lies outside the vocabulary.
    Token,
    /// A logit is NaN.
    Nan,
    /// Every token is banned.
    NoCandidates,
    /// The output has already finished.
    Finished,
    /// Memory ran out.
    Memory,
    /// The input is past one of the library's limits.
    Limit,
    /// A snapshot is damaged, newer, or for another vocabulary.
    Snapshot,
    /// The C library was compiled with unsound arithmetic.
    Build,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl ErrorKind {
    pub(crate) fn from_raw(status: sys::sampler_status) -> Self {
        match status {
            sys::SAMPLER_ERROR_SETTING => Self::Setting,
            sys::SAMPLER_ERROR_TOKEN => Self::Token,
            sys::SAMPLER_ERROR_NAN => Self::Nan,
            sys::SAMPLER_ERROR_NO_CANDIDATES => Self::NoCandidates,
            sys::SAMPLER_ERROR_FINISHED => Self::Finished,
            sys::SAMPLER_ERROR_MEMORY => Self::Memory,
            sys::SAMPLER_ERROR_LIMIT => Self::Limit,
            sys::SAMPLER_ERROR_SNAPSHOT => Self::Snapshot,
            sys::SAMPLER_ERROR_BUILD => Self::Build,
            _ => Self::Argument,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
