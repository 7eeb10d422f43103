use std::mem::size_of;
use std::ptr;

use crate::ffi::{array, check, output, Owned};
use crate::{sys, Chain, Delta, Error, ErrorKind, Finish, Loop, Result, Row, Step, Vocab};

/// One sequence: its history, its text and its finish. A clone draws what the original does, until
/// it is [reseeded](Self::reseed).
#[derive(Debug)]
pub struct Sampler(Owned<sys::sampler_state>);

impl Sampler {
    /// The library has no entropy, so give each request its own seed. The setting `seed` wins.
    pub fn new(chain: &Chain, seed: u64) -> Result<Self> {
        // SAFETY: the chain is alive.
        unsafe {
            Owned::create(sys::sampler_destroy, |sampler, error| {
                sys::sampler_create(chain.as_ptr(), seed, sampler, error)
            })
        }
        .map(Self)
    }

    /// Adds to the prompt. After some output, that starts the next turn.
    pub fn accept_prompt(&mut self, tokens: &[u32]) -> Result<()> {
        // SAFETY: the tokens come with their count.
        check(|error| unsafe {
            sys::sampler_accept_prompt(
                self.as_mut_ptr(),
                tokens.as_ptr().cast(),
                tokens.len(),
                error,
            )
        })
    }

    /// Draws a token, accepts it, and hands over the text that has become safe to show.
    pub fn next<'a>(&mut self, row: impl Into<Row<'a>>) -> Result<Step> {
        let row = row.into();
        // SAFETY: the row is borrowed for the call, and the step lasts until the sampler's next.
        unsafe {
            let step = &*output(ptr::null(), |step, error| {
                sys::sampler_next(self.as_mut_ptr(), &row.0, step, error)
            })?;
            Ok(Step {
                token: step.token as _,
                deltas: Delta::all_of(step),
                finish: Finish::from_raw(step.finish),
            })
        }
    }

    /// Draws a token without accepting it.
    pub fn sample<'a>(&mut self, row: impl Into<Row<'a>>) -> Result<u32> {
        let row = row.into();
        // SAFETY: the row is borrowed for the call.
        output(0u32, |token, error| unsafe {
            sys::sampler_sample(self.as_mut_ptr(), &row.0, token.cast(), error)
        })
    }

    /// Adds a token to the output, whether or not it is the one drawn.
    pub fn accept(&mut self, token: u32) -> Result<()> {
        // SAFETY: the sampler is alive.
        check(|error| unsafe { sys::sampler_accept(self.as_mut_ptr(), token as _, error) })
    }

    /// The new safe text after [`accept`](Self::accept), [`speculate`](Self::speculate) or
    /// [`cut`](Self::cut).
    pub fn take_text(&mut self) -> Result<Vec<Delta>> {
        // SAFETY: the step lasts until the sampler's next.
        unsafe {
            let step = output(ptr::null(), |step, error| {
                sys::sampler_take_text(self.as_mut_ptr(), step, error)
            })?;
            Ok(Delta::all_of(&*step))
        }
    }

    /// Finishes the output when the host cannot go on, as when its context is full.
    pub fn cut(&mut self) -> Result<()> {
        // SAFETY: the sampler is alive.
        check(|error| unsafe { sys::sampler_cut_output(self.as_mut_ptr(), error) })
    }

    /// Why the output has ended, if it has.
    pub fn finish(&self) -> Option<Finish> {
        // SAFETY: the sampler is alive.
        Finish::from_raw(unsafe { sys::sampler_finish_reason(self.as_ptr()) })
    }

    /// This turn's loops, oldest first.
    pub fn loops(&self) -> impl Iterator<Item = Loop> + '_ {
        // SAFETY: a loop is null past the end, and else lasts until the sampler changes.
        (0..)
            .map_while(|index| unsafe { sys::sampler_loop_at(self.as_ptr(), index).as_ref() })
            .map(Loop::from_raw)
    }

    /// The prompt and output of every turn.
    pub fn history(&self) -> &[u32] {
        let sampler = self.as_ptr();
        // SAFETY: the history lasts until the sampler changes.
        unsafe {
            array(
                sys::sampler_history(sampler).cast(),
                sys::sampler_history_length(sampler),
            )
        }
    }

    /// This turn's output, which is the end of the history.
    pub fn output(&self) -> &[u32] {
        let history = self.history();
        // SAFETY: the sampler is alive.
        &history[history.len() - unsafe { sys::sampler_output_length(self.as_ptr()) }..]
    }

    /// Takes back the last `count` tokens as if they had never been accepted, also past a finish.
    pub fn rewind(&mut self, count: usize) -> Result<()> {
        // SAFETY: the sampler is alive.
        check(|error| unsafe { sys::sampler_rewind(self.as_mut_ptr(), count, error) })
    }

    /// For an engine that can shorten its cache, to call after each step. Takes back the repeats of
    /// a loop that has just begun an escape, and returns how many tokens went.
    pub fn rewind_loop(&mut self) -> Result<usize> {
        // SAFETY: the sampler is alive.
        output(0, |count, error| unsafe {
            sys::sampler_rewind_loop(self.as_mut_ptr(), count, error)
        })
    }

    /// Makes the sampler as good as new for the next request, keeping its memory.
    pub fn reset(&mut self, seed: u64) -> Result<()> {
        // SAFETY: the sampler is alive.
        check(|error| unsafe { sys::sampler_reset(self.as_mut_ptr(), seed, error) })
    }

    /// Changes the seed and nothing else.
    pub fn reseed(&mut self, seed: u64) -> Result<()> {
        // SAFETY: the sampler is alive.
        check(|error| unsafe { sys::sampler_reseed(self.as_mut_ptr(), seed, error) })
    }

    /// Guesses up to `most` next tokens from the history, as far as that pays. The setting
    /// `draft_cost` turns it on, and `cost` replaces its value with one that the host has measured.
    pub fn propose(&mut self, most: usize, cost: Option<f64>) -> Result<Vec<u32>> {
        let mut draft = vec![0u32; most];
        // SAFETY: the buffer comes with its capacity.
        let count = output(0, |count, error| unsafe {
            sys::sampler_propose(
                self.as_mut_ptr(),
                cost.unwrap_or(-1.0),
                draft.as_mut_ptr().cast(),
                most,
                count,
                error,
            )
        })?;
        draft.truncate(count);
        Ok(draft)
    }

    /// Accepts what plain decoding would have drawn: a prefix of the draft, and one token more.
    /// Returns those tokens. `rows[i]` is the model's row after the first `i` drafted tokens, so
    /// there is one row more than tokens.
    pub fn speculate(&mut self, draft: &[u32], rows: &[Row<'_>]) -> Result<Vec<u32>> {
        let count = draft.len();
        if rows.len() != count + 1 {
            let message = format!(
                "a draft of {count} tokens needs {} rows, not {}",
                count + 1,
                rows.len()
            );
            return Err(Error::new(ErrorKind::Argument, message));
        }
        let draft = sys::sampler_draft {
            struct_size: size_of::<sys::sampler_draft>(),
            tokens: draft.as_ptr().cast(),
            count,
            rows: rows.as_ptr().cast(),
            ..Default::default()
        };
        let mut accepted = vec![0u32; rows.len()];
        // SAFETY: a `Row` is a `sampler_row`, and there are `count + 1` of them and of `accepted`.
        let count = output(0, |count, error| unsafe {
            sys::sampler_speculate(
                self.as_mut_ptr(),
                &draft,
                accepted.as_mut_ptr().cast(),
                count,
                error,
            )
        })?;
        accepted.truncate(count);
        Ok(accepted)
    }

    /// Saves the sampler with its chain, in a form that every platform and language restores.
    pub fn snapshot(&self) -> Result<Vec<u8>> {
        let write = |buffer: *mut u8, capacity| {
            // SAFETY: the buffer has this capacity, or is null to ask for the size.
            output(0, |size, error| unsafe {
                sys::sampler_snapshot(self.as_ptr(), buffer.cast(), capacity, size, error)
            })
        };
        let mut bytes = vec![0; write(ptr::null_mut(), 0)?];
        write(bytes.as_mut_ptr(), bytes.len())?;
        Ok(bytes)
    }

    /// Makes a sampler that goes on exactly as the saved one would have.
    pub fn restore(vocab: &Vocab, snapshot: &[u8]) -> Result<Self> {
        // SAFETY: the snapshot comes with its size, and the sampler keeps its chain alive.
        unsafe {
            Owned::create(sys::sampler_destroy, |sampler, error| {
                let (bytes, mut chain) = (snapshot.as_ptr().cast(), ptr::null_mut());
                let status = sys::sampler_restore(
                    vocab.as_ptr(),
                    bytes,
                    snapshot.len(),
                    &mut chain,
                    sampler,
                    error,
                );
                sys::sampler_chain_destroy(chain);
                status
            })
        }
        .map(Self)
    }

    /// For the calls of [`sys`].
    pub fn as_ptr(&self) -> *const sys::sampler_state {
        self.0.as_ptr()
    }

    /// For the calls of [`sys`].
    pub fn as_mut_ptr(&mut self) -> *mut sys::sampler_state {
        self.0.as_mut_ptr()
    }
}

impl Clone for Sampler {
    fn clone(&self) -> Self {
        // SAFETY: the sampler is alive.
        let clone = unsafe {
            Owned::create(sys::sampler_destroy, |clone, error| {
                sys::sampler_clone(self.as_ptr(), clone, error)
            })
        };
        Self(clone.expect("out of memory"))
    }
}
