/* The engine's own header, which happens to share libsampler's name and former guard. */
#ifndef SAMPLER_H
#define SAMPLER_H

int engine_vocab_size(void);

#endif
