use std::mem::size_of;
use std::sync::Arc;
use std::{fmt, ptr};

use crate::ffi::{c_string, text, Owned};
use crate::{sys, Result, Settings, Vocab};

/// The stages and the rules for stopping that some settings resolve to. It holds no sequence's
/// state, and its clones share it. It displays as each value with the layer that it came from.
#[derive(Clone, Debug)]
pub struct Chain(Arc<Owned<sys::sampler_chain>>);

/// A server's sources of settings, from the lowest to the highest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layers<'a> {
    /// `model_type` in the model's config.json.
    pub family: Option<&'a str>,
    /// From generation_config.json, or a GGUF file's `general.sampling.*`.
    pub model: Option<&'a Settings>,
    /// The server's flags, and its `ceilings` on what a request may ask for.
    pub operator: Option<&'a Settings>,
    /// What the client sent.
    pub request: Option<&'a Settings>,
    /// Whose defaults and order apply if no layer sets `dialect`, such as `"openai"`.
    pub default_dialect: Option<&'a str>,
}

impl Chain {
    /// Compiles a program's own settings.
    pub fn new(vocab: &Vocab, settings: &Settings) -> Result<Self> {
        // SAFETY: both objects are alive.
        let chain = unsafe {
            Owned::create(sys::sampler_chain_destroy, |chain, error| {
                sys::sampler_chain_compile(settings.as_ptr(), vocab.as_ptr(), chain, error)
            })
        };
        Ok(Self(Arc::new(chain?)))
    }

    /// Compiles settings in layers, of which the higher wins.
    pub fn from_layers(vocab: &Vocab, layers: Layers<'_>) -> Result<Self> {
        let family = c_string(layers.family.unwrap_or_default())?;
        let default_dialect = c_string(layers.default_dialect.unwrap_or("native"))?;
        let raw = |layer: Option<&Settings>| layer.map_or(ptr::null(), Settings::as_ptr);
        let layers = sys::sampler_layers {
            struct_size: size_of::<sys::sampler_layers>(),
            family: family.as_ptr(),
            model_settings: raw(layers.model),
            operator_settings: raw(layers.operator),
            request_settings: raw(layers.request),
            default_dialect: default_dialect.as_ptr(),
        };
        // SAFETY: each layer is alive or null.
        let chain = unsafe {
            Owned::create(sys::sampler_chain_destroy, |chain, error| {
                sys::sampler_chain_compile_layers(&layers, vocab.as_ptr(), chain, error)
            })
        };
        Ok(Self(Arc::new(chain?)))
    }

    /// What was given but has no effect, or was changed. Show these to whoever gave the settings.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        // SAFETY: the chain is alive.
        let count = unsafe { sys::sampler_chain_warning_count(self.as_ptr()) };
        // SAFETY: the index is in range, and the string belongs to the chain.
        (0..count).map(|index| unsafe { text(sys::sampler_chain_warning(self.as_ptr(), index)) })
    }

    /// For the calls of [`sys`].
    pub fn as_ptr(&self) -> *const sys::sampler_chain {
        self.0.as_ptr()
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the buffer comes with its capacity.
        let explain = |buffer: &mut [u8]| unsafe {
            sys::sampler_chain_explain(self.as_ptr(), buffer.as_mut_ptr().cast(), buffer.len())
        };
        let mut buffer = vec![0; explain(&mut []) + 1];
        let length = explain(&mut buffer);
        f.write_str(&String::from_utf8_lossy(&buffer[..length]))
    }
}
