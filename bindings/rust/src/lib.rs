//! From logits to the next token, and knowing when to stop.
//!
//! A [`Vocab`] and some [`Settings`] make a [`Chain`], which any number of [`Sampler`]s share, one
//! for each sequence. A [`TextDetector`] finds loops and stuck agents in plain text, with no
//! tokenizer. After a call that fails, every object is as it was.
//!
//! ```
//! use libsampler::{Chain, Finish, Sampler, Vocab};
//!
//! let vocab = Vocab::builder().end_tokens(&[2]).pieces(["Hello", " there", ""])?;
//! let chain = Chain::new(&vocab, &"top_p=0.9 loop_detection=auto".parse()?)?;
//! let mut sampler = Sampler::new(&chain, 42)?;
//! sampler.accept_prompt(&[0])?;
//!
//! assert_eq!(sampler.next(&[0.0, 9.0, 1.0])?.deltas[0].text, " there");
//! assert_eq!(sampler.next(&[0.0, 1.0, 9.0])?.finish, Some(Finish::EndToken));
//! # Ok::<(), libsampler::Error>(())
//! ```

mod chain;
mod detector;
mod error;
mod ffi;
#[cfg(feature = "serde_json")]
mod json;
mod report;
mod row;
mod sampler;
mod settings;
mod vocab;

/// The whole C interface, which the headers document. Start a struct from `Default::default()`,
/// and set its `struct_size`.
#[allow(non_camel_case_types, missing_docs, clippy::undocumented_unsafe_blocks)]
pub mod sys;

pub use chain::{Chain, Layers};
pub use detector::{DetectorOptions, OnLoop, Patience, Role, TextDetector};
pub use error::{Error, ErrorKind, Result};
pub use report::{Delta, Finish, Loop, LoopKind, Span, Step, Wire};
pub use row::Row;
pub use sampler::Sampler;
pub use settings::Settings;
pub use vocab::{PieceFormat, Vocab, VocabBuilder};

/// Checks that this build computes the same bits as every other, whatever `CFLAGS` it was given.
pub fn self_test() -> Result<()> {
    // SAFETY: a null allocator means malloc.
    ffi::check(|error| unsafe { sys::sampler_self_test(std::ptr::null(), error) })
}
