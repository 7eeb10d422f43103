/* The same workload in llama.cpp, loaded at run time so that nothing here depends on it. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "workload.h"

/* `path` is libllama's, of build 9222. Prints the cause and returns false if it does not load. */
bool load_peer(const char *path);

typedef struct peer peer;

/* Null if the peer is not loaded, or lacks one of the decoder's stages. */
peer *open_peer(const workload *load, const decoder *ours);
void close_peer(peer *closed);

/* Each step fills the candidate array, applies the chain and accepts, as llama_sampler_sample does.
 */
job peer_job(peer *from);

#endif
