//! What a sampler or a detector hands back.

use std::ffi::c_char;
use std::fmt;

use crate::ffi::{array, text};
use crate::sys;

/// One token's worth of progress.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The token that was drawn and accepted.
    pub token: u32,
    /// The text that has become safe to show. There is none while text is held back.
    pub deltas: Vec<Delta>,
    /// Why the output has ended, if it has.
    pub finish: Option<Finish>,
}

/// Text that is safe to show, all in one span and without its markers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delta {
    /// The part of the reply that it belongs to.
    pub span: Span,
    /// Tells one tool call from the next. It is 0 in a [`TextDetector`](crate::TextDetector)'s.
    pub span_index: usize,
    /// Never empty.
    pub text: String,
}

/// A part of a reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Span {
    /// What the user reads.
    #[default]
    Answer = sys::SAMPLER_SPAN_ANSWER as _,
    /// A thought.
    Reasoning = sys::SAMPLER_SPAN_REASONING as _,
    /// A tool call's name and arguments.
    ToolCall = sys::SAMPLER_SPAN_TOOL_CALL as _,
}

/// Why an output ended. It displays as its [`Wire::Native`] name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Finish {
    /// The model chose to end.
    EndToken = sys::SAMPLER_FINISH_END_TOKEN as _,
    /// The text reached one of `stop`.
    StopString = sys::SAMPLER_FINISH_STOP_STRING as _,
    /// The output reached `max_tokens`, or the host cut it.
    Length = sys::SAMPLER_FINISH_LENGTH as _,
    /// The output ran away.
    Loop = sys::SAMPLER_FINISH_LOOP as _,
}

/// Whose names for a [`Finish`] to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wire {
    /// `end_token`, `stop_string`, `length`, `loop`
    Native = sys::SAMPLER_WIRE_NATIVE as _,
    /// `stop`, `stop`, `length`, `repetition`
    Vllm = sys::SAMPLER_WIRE_VLLM as _,
    /// `stop`, `stop`, `length`, `length`
    OpenAi = sys::SAMPLER_WIRE_OPENAI as _,
}

/// A loop that was found. A sampler counts in tokens of the output, and a
/// [`TextDetector`](crate::TextDetector) in bytes of the reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loop {
    /// How the output ran away.
    pub kind: LoopKind,
    /// The part of the reply in which it was found.
    pub span: Span,
    /// Where the first copy begins.
    pub start: usize,
    /// The length of one copy.
    pub period: usize,
    /// How many whole copies there were.
    pub count: usize,
    /// Cut the output to this length to keep one copy.
    pub keep: usize,
    /// The output's length when the loop was found.
    pub found_at: usize,
    /// False if the copies differ, and then `start`, `period` and `count` are estimates.
    pub exact: bool,
    /// Bits of `sys::SAMPLER_EVIDENCE_*`.
    pub evidence: u32,
}

/// How an output ran away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoopKind {
    /// A block comes again and again, word for word or with changing numbers.
    Repeat,
    /// The same thing is reworded without end.
    Paraphrase,
    /// The words have stopped making sentences.
    WordSalad,
    /// The characters come from many scripts.
    Garbage,
}

impl Delta {
    /// # Safety
    /// `text` has `length` bytes.
    pub(crate) unsafe fn new(
        span: sys::sampler_span,
        span_index: usize,
        text: *const c_char,
        length: usize,
    ) -> Self {
        Self {
            span: Span::from_raw(span),
            span_index,
            text: String::from_utf8_lossy(array(text.cast(), length)).into_owned(),
        }
    }

    /// # Safety
    /// `step` is a sampler's latest.
    pub(crate) unsafe fn all_of(step: &sys::sampler_step) -> Vec<Self> {
        array(step.deltas, step.delta_count)
            .iter()
            .map(|delta| Self::new(delta.span, delta.span_index, delta.text, delta.length))
            .collect()
    }
}

impl Span {
    fn from_raw(span: sys::sampler_span) -> Self {
        match span {
            sys::SAMPLER_SPAN_REASONING => Self::Reasoning,
            sys::SAMPLER_SPAN_TOOL_CALL => Self::ToolCall,
            _ => Self::Answer,
        }
    }
}

impl Finish {
    pub(crate) fn from_raw(finish: sys::sampler_finish) -> Option<Self> {
        [Self::EndToken, Self::StopString, Self::Length, Self::Loop]
            .into_iter()
            .find(|known| *known as sys::sampler_finish == finish)
    }

    /// The name to send as `finish_reason`.
    pub fn name(self, wire: Wire) -> &'static str {
        // SAFETY: every finish has a static name.
        unsafe { text(sys::sampler_finish_name(self as _, wire as _)) }
    }
}

impl fmt::Display for Finish {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name(Wire::Native))
    }
}

impl Loop {
    pub(crate) fn from_raw(raw: &sys::sampler_loop) -> Self {
        Self {
            kind: match raw.kind {
                sys::SAMPLER_LOOP_KIND_PARAPHRASE => LoopKind::Paraphrase,
                sys::SAMPLER_LOOP_KIND_WORD_SALAD => LoopKind::WordSalad,
                sys::SAMPLER_LOOP_KIND_GARBAGE => LoopKind::Garbage,
                _ => LoopKind::Repeat,
            },
            span: Span::from_raw(raw.span),
            start: raw.start,
            period: raw.period,
            count: raw.count,
            keep: raw.keep,
            found_at: raw.found_at,
            exact: raw.exact,
            evidence: raw.evidence,
        }
    }
}
