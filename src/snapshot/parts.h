/* The two halves of a snapshot's body. docs/snapshots.md has the format. */
#ifndef SMP_SNAPSHOT_PARTS_H
#define SMP_SNAPSHOT_PARTS_H

#include "sequence/sequence.h"
#include "snapshot/bytes.h"

SMP_INTERNAL void smp_put_chain(smp_byte_writer *writer, const sampler_chain *chain);

/* The caller destroys `chain` even if this fails. */
SMP_INTERNAL sampler_status smp_take_chain(smp_reader *reader, const sampler_vocab *vocab,
                                           sampler_chain **chain, sampler_error *error);

SMP_INTERNAL void smp_put_record(smp_byte_writer *writer, const smp_record *record);
SMP_INTERNAL sampler_status smp_take_sampler(smp_reader *reader, const sampler_chain *chain,
                                             sampler_state **sampler, sampler_error *error);

#endif
