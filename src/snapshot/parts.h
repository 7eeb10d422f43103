/* The parts of a snapshot's body. docs/snapshots.md has the format. */
#ifndef SMP_SNAPSHOT_PARTS_H
#define SMP_SNAPSHOT_PARTS_H

#include "sequence/sequence.h"
#include "snapshot/bytes.h"

SMP_INTERNAL void smp_put_chain(smp_byte_writer *writer, const sampler_chain *chain);

/* The caller destroys `chain` even if this fails. */
SMP_INTERNAL sampler_status smp_take_chain(smp_reader *reader, const sampler_vocab *vocab,
                                           sampler_chain **chain, sampler_error *error);

SMP_INTERNAL void smp_put_sampler(smp_byte_writer *writer, const sampler_state *sampler);
SMP_INTERNAL sampler_status smp_take_sampler(smp_reader *reader, size_t version,
                                             const sampler_chain *chain, sampler_state **sampler,
                                             sampler_error *error);

SMP_INTERNAL void smp_put_turns_and_events(smp_byte_writer *writer,
                                           const smp_transcript *transcript);

/* Each fills a transcript that has its tokens, and returns false if there is no memory. */
SMP_INTERNAL bool smp_take_turns_and_events(smp_reader *reader, const sampler_vocab *vocab,
                                            smp_transcript *transcript);
SMP_INTERNAL bool smp_take_old_turns_and_events(smp_reader *reader, size_t version,
                                                const sampler_vocab *vocab,
                                                smp_transcript *transcript);

/* The fields that all formats share. A choice is one byte, from 0 to `last`. */
SMP_INTERNAL size_t smp_take_position(smp_reader *reader);
SMP_INTERNAL unsigned smp_take_choice(smp_reader *reader, unsigned last);
SMP_INTERNAL sampler_loop smp_take_extent(smp_reader *reader, unsigned rule);
SMP_INTERNAL void smp_take_evidence(smp_reader *reader, sampler_loop *loop);

/* Adds a turn, with its finish and its text's end, to a transcript that has room for one more. */
SMP_INTERNAL void smp_take_turn(smp_reader *reader, smp_transcript *transcript, bool is_last);

#endif
