/* libsampler: from logits to the next token, and knowing when to stop.
 *
 * A decode loop needs only base.h and step.h, which come first:
 *
 *     sampler_vocab_create                                    once for a model
 *     sampler_create_from_string, sampler_accept_prompt       once for a request
 *     sampler_next                                            for each row, until it has a finish
 *
 * These rules hold for every call, and the comments below do not repeat them:
 *
 * Errors     A call that can fail returns a status and takes a `sampler_error *` last, which may
 *            be null. After a failure every object is as it was, and an object that the call was
 *            to create is null.
 * Ownership  The caller destroys what it creates; destroying null does nothing. Arrays and strings
 *            are copied or used during the call, never kept. Objects may be destroyed in any
 *            order: each keeps alive those that it uses. An allocator must outlast them all.
 * Threads    There are no globals and no locks. Any number of threads may share an object that all
 *            of them pass as const; any other object belongs to one thread at a time.
 * Growth     A struct that the caller fills starts with `struct_size`, which its inline init
 *            function sets; in another language, zero the struct and set its size. A struct that
 *            the library owns is handed out by pointer. Both gain fields only at the end, and
 *            enums gain values. */
#ifndef LIBSAMPLER_H
#define LIBSAMPLER_H

/* A decode loop. */
#include "base.h"
#include "step.h"

/* Settings in layers, compiled into a chain that samplers share. */
#include "chain.h"
#include "settings.h"
#include "tree.h"

/* A step in parts, and what servers need: rewind, batches, drafts, snapshots, edits for a GPU. */
#include "control.h"
#include "decode.h"
#include "edits.h"
#include "state.h"

/* The loop detector alone, on tokens or on text. */
#include "detector.h"
#include "loop.h"
#include "text_detector.h"

#endif
