use std::mem::size_of;
use std::sync::Arc;

use crate::ffi::Owned;
use crate::{sys, Result};

/// A model's tokens. Make one for each model; its clones share it.
#[derive(Clone, Debug)]
pub struct Vocab(Arc<Owned<sys::sampler_vocab>>);

/// How the pieces given to [`VocabBuilder::pieces`] are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PieceFormat {
    /// Each token's bytes as they are.
    #[default]
    Bytes = sys::SAMPLER_PIECES_BYTES as _,
    /// Byte-level BPE's own strings, in which `Ġ` is a space.
    ByteLevel = sys::SAMPLER_PIECES_BYTE_LEVEL as _,
    /// SentencePiece's own strings, in which `▁` is a space and `<0x0A>` is one byte.
    SentencePiece = sys::SAMPLER_PIECES_SENTENCEPIECE as _,
}

/// Describes a [`Vocab`]. End with [`pieces`](Self::pieces),
/// [`tokenizer_json`](Self::tokenizer_json) or [`ids_only`](Self::ids_only).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct VocabBuilder<'a> {
    end_tokens: &'a [u32],
    special_tokens: &'a [u32],
    format: PieceFormat,
}

impl Vocab {
    /// Starts the description of a vocabulary.
    pub fn builder<'a>() -> VocabBuilder<'a> {
        VocabBuilder::default()
    }

    /// How many tokens there are. A row's further columns are padding, and are never drawn.
    pub fn size(&self) -> usize {
        // SAFETY: the vocabulary is alive.
        unsafe { sys::sampler_vocab_size(self.as_ptr()) }
    }

    /// For the calls of [`sys`].
    pub fn as_ptr(&self) -> *const sys::sampler_vocab {
        self.0.as_ptr()
    }
}

impl<'a> VocabBuilder<'a> {
    /// The tokens that end an output: `eos_token_id` in generation_config.json.
    pub fn end_tokens(self, end_tokens: &'a [u32]) -> Self {
        Self { end_tokens, ..self }
    }

    /// The pieces that are spellings, such as `<|im_start|>`, and are left out of the text.
    pub fn special_tokens(self, special_tokens: &'a [u32]) -> Self {
        Self {
            special_tokens,
            ..self
        }
    }

    /// How the pieces are written.
    pub fn format(self, format: PieceFormat) -> Self {
        Self { format, ..self }
    }

    /// Makes the vocabulary from each token's piece, in the order of their ids.
    pub fn pieces(self, pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Vocab> {
        let pieces: Vec<_> = pieces.into_iter().collect();
        let (pointers, lengths): (Vec<_>, Vec<_>) = pieces
            .iter()
            .map(AsRef::as_ref)
            .map(|piece| (piece.as_ptr(), piece.len()))
            .unzip();
        let def = sys::sampler_vocab_def {
            pieces: pointers.as_ptr().cast(),
            piece_lengths: lengths.as_ptr(),
            piece_count: pieces.len(),
            ..self.def(pieces.len())
        };
        // SAFETY: each array of `def` comes with its own length.
        unsafe { create(|vocab, error| sys::sampler_vocab_create(&def, vocab, error)) }
    }

    /// Makes the vocabulary from the text of a tokenizer.json, which has its own format and special
    /// tokens. Give `row_length` if the model's rows may be shorter than the tokenizer.
    pub fn tokenizer_json(
        self,
        text: impl AsRef<[u8]>,
        row_length: Option<usize>,
    ) -> Result<Vocab> {
        let (text, def) = (text.as_ref(), self.def(row_length.unwrap_or(0)));
        // SAFETY: the text and each array of `def` come with their own lengths.
        unsafe {
            create(|vocab, error| {
                sys::sampler_vocab_from_tokenizer_json(
                    text.as_ptr().cast(),
                    text.len(),
                    &def,
                    vocab,
                    error,
                )
            })
        }
    }

    /// Makes a vocabulary without bytes, whose samplers have no text and no stop strings.
    pub fn ids_only(self, size: usize) -> Result<Vocab> {
        // SAFETY: each array of the definition comes with its own length.
        unsafe { create(|vocab, error| sys::sampler_vocab_create(&self.def(size), vocab, error)) }
    }

    fn def(&self, size: usize) -> sys::sampler_vocab_def {
        sys::sampler_vocab_def {
            struct_size: size_of::<sys::sampler_vocab_def>(),
            size,
            end_tokens: self.end_tokens.as_ptr().cast(),
            end_token_count: self.end_tokens.len(),
            special_tokens: self.special_tokens.as_ptr().cast(),
            special_token_count: self.special_tokens.len(),
            piece_format: self.format as _,
            ..Default::default()
        }
    }
}

/// # Safety
/// As for [`Owned::create`].
unsafe fn create(
    call: impl FnOnce(*mut *mut sys::sampler_vocab, *mut sys::sampler_error) -> sys::sampler_status,
) -> Result<Vocab> {
    Ok(Vocab(Arc::new(Owned::create(
        sys::sampler_vocab_destroy,
        call,
    )?)))
}
