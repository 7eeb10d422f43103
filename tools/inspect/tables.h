/* A reply as tables for people. */
#ifndef INSPECT_TABLES_H
#define INSPECT_TABLES_H

#include "request.h"

void print_tables(const request *asked, const json_t *reply);

#endif
