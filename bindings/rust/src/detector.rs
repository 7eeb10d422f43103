use std::iter;
use std::mem::size_of;

use crate::ffi::{check, Owned};
use crate::{sys, Delta, Loop, Result, Span};

/// Finds runaway replies and stuck agents in plain text, with no tokenizer. Give it the
/// conversation, and then the reply as it comes. A clone serves another reply to the conversation.
///
/// ```
/// use libsampler::{Role, Span, TextDetector};
///
/// let mut detector = TextDetector::new(Default::default())?;
/// detector.add_message(Role::User, [(Span::Answer, "Is the shop open?")])?;
///
/// let mut shown = String::new();
/// while detector.stopped().is_none() {
///     let deltas = detector.feed(Span::Answer, "Let me check that for you. ")?;
///     shown.extend(deltas.into_iter().map(|delta| delta.text));
/// }
/// assert!(shown.matches("Let me check").count() <= 3);
/// # Ok::<(), libsampler::Error>(())
/// ```
#[derive(Debug)]
pub struct TextDetector(Owned<sys::sampler_text_detector>);

/// How a [`TextDetector`] behaves.
#[derive(Clone, Copy, Debug, Default)]
pub struct DetectorOptions {
    /// What to do about a loop in the reply.
    pub on_loop: OnLoop,
    /// How long a repeat may go on.
    pub patience: Patience,
    /// Whether to look for a [stuck agent](TextDetector::is_stuck) in the conversation.
    pub find_stuck: bool,
}

/// What a [`TextDetector`] does about a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnLoop {
    /// Hold back what may be a loop's repeats, and stop at a loop.
    #[default]
    Hide = sys::SAMPLER_TEXT_HIDE as _,
    /// Hold nothing back, and stop at a loop.
    Stop = sys::SAMPLER_TEXT_STOP as _,
    /// List the loops, and never stop.
    Report = sys::SAMPLER_TEXT_REPORT as _,
    /// Look for no loops.
    Ignore = sys::SAMPLER_TEXT_IGNORE as _,
}

/// The values of the setting `loop_patience`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Patience {
    /// For any traffic.
    #[default]
    Normal = sys::SAMPLER_PATIENCE_NORMAL as _,
    /// For transcripts and other brief outputs.
    Short = sys::SAMPLER_PATIENCE_SHORT as _,
    /// For bulk data.
    Long = sys::SAMPLER_PATIENCE_LONG as _,
}

/// Who a message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Also OpenAI's `developer`.
    System = sys::SAMPLER_ROLE_SYSTEM as _,
    /// The person.
    User = sys::SAMPLER_ROLE_USER as _,
    /// The model.
    Assistant = sys::SAMPLER_ROLE_ASSISTANT as _,
    /// A call's result.
    Tool = sys::SAMPLER_ROLE_TOOL as _,
}

impl TextDetector {
    /// A detector with an empty conversation.
    pub fn new(options: DetectorOptions) -> Result<Self> {
        let def = sys::sampler_text_detector_def {
            struct_size: size_of::<sys::sampler_text_detector_def>(),
            action: options.on_loop as _,
            patience: options.patience as _,
            options: if options.find_stuck {
                sys::SAMPLER_TEXT_FIND_STUCK as _
            } else {
                0
            },
            ..Default::default()
        };
        // SAFETY: a null allocator means malloc.
        unsafe {
            Owned::create(sys::sampler_text_detector_destroy, |detector, error| {
                sys::sampler_text_detector_create(&def, detector, error)
            })
        }
        .map(Self)
    }

    /// Adds a message to the conversation, and discards the reply so far. Its parts are its content,
    /// its reasoning, and each tool call's name and arguments. If one is past the limit on a
    /// conversation's size, those before it stay.
    pub fn add_message(
        &mut self,
        role: Role,
        parts: impl IntoIterator<Item = (Span, impl AsRef<[u8]>)>,
    ) -> Result<()> {
        let detector = self.as_mut_ptr();
        // SAFETY: the detector is alive.
        check(|error| unsafe {
            sys::sampler_text_detector_begin_message(detector, role as _, error)
        })?;
        parts.into_iter().try_for_each(|(span, text)| {
            let text = text.as_ref();
            // SAFETY: the text comes with its length.
            check(|error| unsafe {
                sys::sampler_text_detector_add_text(
                    detector,
                    span as _,
                    text.as_ptr().cast(),
                    text.len(),
                    error,
                )
            })
        })
    }

    /// Reads the reply's next chunk, which may end inside a character, and returns the text that has
    /// become safe to show.
    pub fn feed(&mut self, span: Span, chunk: impl AsRef<[u8]>) -> Result<Vec<Delta>> {
        let chunk = chunk.as_ref();
        // SAFETY: the chunk comes with its length.
        check(|error| unsafe {
            sys::sampler_text_detector_feed(
                self.as_mut_ptr(),
                span as _,
                chunk.as_ptr().cast(),
                chunk.len(),
                error,
            )
        })?;
        Ok(self.take_text())
    }

    /// Ends the reply, and returns the text that was held back. If a length limit `cut` the reply
    /// in what looks like a loop, the repeats stay hidden and the detector stops.
    pub fn finish(&mut self, cut: bool) -> Result<Vec<Delta>> {
        // SAFETY: the detector is alive.
        check(|error| unsafe { sys::sampler_text_detector_finish(self.as_mut_ptr(), cut, error) })?;
        Ok(self.take_text())
    }

    /// The loop that has stopped the reply. The host should then end the generation.
    pub fn stopped(&self) -> Option<Loop> {
        // SAFETY: the loop is null, or lasts until the detector changes.
        unsafe { sys::sampler_text_detector_stopped(self.as_ptr()).as_ref() }.map(Loop::from_raw)
    }

    /// The reply's loops, oldest first.
    pub fn loops(&self) -> impl Iterator<Item = Loop> + '_ {
        // SAFETY: a loop is null past the end, and else lasts until the detector changes.
        (0..)
            .map_while(|index| unsafe {
                sys::sampler_text_detector_loop_at(self.as_ptr(), index).as_ref()
            })
            .map(Loop::from_raw)
    }

    /// How near the reply is to being a loop: 0 for no sign of one, and 100 or more for a loop.
    pub fn score(&self) -> i32 {
        // SAFETY: the detector is alive.
        unsafe { sys::sampler_text_detector_score(self.as_ptr()) }
    }

    /// Whether the conversation's last steps have brought nothing new. It needs
    /// [`DetectorOptions::find_stuck`].
    pub fn is_stuck(&self) -> bool {
        // SAFETY: the detector is alive.
        unsafe { sys::sampler_text_detector_is_stuck(self.as_ptr()) }
    }

    /// The first step after which the conversation was stuck, though it may have recovered. A step
    /// is an assistant's message with its results, and they count from 1.
    pub fn stuck_at(&self) -> Option<usize> {
        // SAFETY: the detector is alive.
        Some(unsafe { sys::sampler_text_detector_stuck_at(self.as_ptr()) }).filter(|step| *step > 0)
    }

    /// For the calls of [`sys`].
    pub fn as_ptr(&self) -> *const sys::sampler_text_detector {
        self.0.as_ptr()
    }

    /// For the calls of [`sys`].
    pub fn as_mut_ptr(&mut self) -> *mut sys::sampler_text_detector {
        self.0.as_mut_ptr()
    }

    fn take_text(&mut self) -> Vec<Delta> {
        let (mut span, mut length) = (0, 0);
        // SAFETY: the text is null, or has `length` bytes and lasts until the next call.
        iter::from_fn(|| unsafe {
            let text = sys::sampler_text_detector_take(self.as_mut_ptr(), &mut span, &mut length);
            (!text.is_null()).then(|| Delta::new(span, 0, text, length))
        })
        .collect()
    }
}

impl Clone for TextDetector {
    fn clone(&self) -> Self {
        // SAFETY: the detector is alive.
        let clone = unsafe {
            Owned::create(sys::sampler_text_detector_destroy, |clone, error| {
                sys::sampler_text_detector_clone(self.as_ptr(), clone, error)
            })
        };
        Self(clone.expect("out of memory"))
    }
}
