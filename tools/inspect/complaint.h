/* Failures. They share the library's error, so that one message serves the whole request. */
#ifndef INSPECT_COMPLAINT_H
#define INSPECT_COMPLAINT_H

#include <jansson.h>
#include <sampler_json.h>

enum { EXIT_REQUEST_FAILED = 1, EXIT_WRONG_CALL = 2 };

void set_complaint(sampler_error *error, const char *format, ...)
    JANSSON_ATTRS((format(printf, 2, 3)));

/* Is false, so that a function can return it. */
#define COMPLAIN(error, ...) (set_complaint(error, __VA_ARGS__), false)

/* Puts "context: " before the message, and returns false. */
bool complain_of(const char *context, sampler_error *error);

/* For memory that the reply cannot do without: it ends the program if there is none. */
void *allocate_or_exit(size_t size);

#endif
