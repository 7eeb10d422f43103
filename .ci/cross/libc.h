/* What the library takes from libc, declared for clang-cl where Microsoft's headers are missing. */
#pragma once
#include <stdarg.h>
#include <stddef.h>

#define INFINITY __builtin_inff()

void *malloc(size_t), free(void *);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t), *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
char *strchr(const char *, int), *strstr(const char *, const char *);
size_t strlen(const char *), strspn(const char *, const char *);
size_t strcspn(const char *, const char *);
int snprintf(char *, size_t, const char *, ...), vsnprintf(char *, size_t, const char *, va_list);
