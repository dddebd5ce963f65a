/* A shorthand for the trees that say which fields are worth parsing. */
#ifndef FORMAT_KUBE_KEEP_H
#define FORMAT_KUBE_KEEP_H

#include "input/input.h"

#define KEEP(...) ((const struct keep[]){__VA_ARGS__, {NULL, NULL}})
#define ALL(key)                                                                                   \
    {                                                                                              \
        key, NULL                                                                                  \
    }
#define SOME(key, ...)                                                                             \
    {                                                                                              \
        key, KEEP(__VA_ARGS__)                                                                     \
    }

#endif
