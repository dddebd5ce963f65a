/* Parts that know nothing of scheduling: memory, containers, errors, the codec and notations.
 *
 * Take memory from an arena, and rewind or free the arena as a whole. A function that can fail
 * returns false, with the cause in the caller's struct error. Running out of memory ends the
 * process.
 */
#ifndef BASE_BASE_H
#define BASE_BASE_H

#include "base/arena.h"
#include "base/bitmap.h"
#include "base/buffer.h"
#include "base/codec.h"
#include "base/cpu.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/heap.h"
#include "base/hostlist.h"
#include "base/idset.h"
#include "base/jsonout.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/quantity.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/times.h"

#endif
