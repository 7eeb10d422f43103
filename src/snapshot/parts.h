/* The parts of a snapshot's body. docs/snapshots.md has the format. */
#ifndef SMP_SNAPSHOT_PARTS_H
#define SMP_SNAPSHOT_PARTS_H

#include "sequence/sequence.h"
#include "snapshot/bytes.h"

SMP_INTERNAL void smp_put_chain(smp_byte_writer *writer, const sampler_chain *chain);

/* The caller destroys `chain` even if this fails. */
SMP_INTERNAL sampler_status smp_take_chain(smp_reader *reader, const sampler_vocab *vocab,
                                           sampler_chain **chain, sampler_error *error);

SMP_INTERNAL void smp_put_record(smp_byte_writer *writer, const smp_record *record);
SMP_INTERNAL sampler_status smp_take_sampler(smp_reader *reader, size_t version,
                                             const sampler_chain *chain, sampler_state **sampler,
                                             sampler_error *error);

SMP_INTERNAL void smp_put_loop(smp_byte_writer *writer, const sampler_loop *loop);

/* The loop's `rule` has been read already. */
SMP_INTERNAL sampler_loop smp_take_loop(smp_reader *reader, uint64_t rule, size_t output_length);

SMP_INTERNAL void smp_put_events(smp_byte_writer *writer, const smp_event_log *log);

/* Fills the log of a record that has its history and turns. The caller releases it either way. */
SMP_INTERNAL sampler_status smp_take_events(smp_reader *reader, size_t version,
                                            const sampler_vocab *vocab, smp_record *record,
                                            sampler_error *error);

#endif
