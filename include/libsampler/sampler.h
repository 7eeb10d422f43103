/* libsampler: from logits to the next token, and knowing when to stop.
 *
 *     vocabulary + settings -> chain -> one sampler per sequence (or sampler_create_from_string)
 *     sampler_accept_prompt, then sampler_sample and sampler_accept until it finishes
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

#include "base.h"
#include "chain.h"
#include "control.h"
#include "decode.h"
#include "detector.h"
#include "edits.h"
#include "loop.h"
#include "settings.h"
#include "state.h"
#include "step.h"
#include "text_detector.h"
#include "tree.h"

#endif
