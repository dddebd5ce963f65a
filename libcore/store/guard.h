/* The way out of a transaction that cannot go on.
 *
 * LMDB trusts its pages, so a damaged one can make it fault. While a guard is
 * armed, such a fault unwinds like any other damage; a fault elsewhere is a
 * bug, and still ends the process.
 */
#ifndef STORE_GUARD_H
#define STORE_GUARD_H

#include "base/base.h"

#include <setjmp.h>
#include <signal.h>

/* What sigsetjmp() returns. The error is filled in for each. */
enum unwinding {
    UNWIND_NONE,
    UNWIND_FAILED,
    UNWIND_DAMAGED,
    UNWIND_AGAIN, /* another run may succeed */
};

struct guard {
    sigjmp_buf landing;
    struct error *error;
    const char *path;
    volatile sig_atomic_t exposed; /* set while LMDB runs */
};

/* Takes over SIGSEGV and SIGBUS, for one guard at a time. */
void guard_arm(struct guard *guard);
void guard_disarm(void);

_Noreturn void guard_damaged(struct guard *guard, const char *what);
/* "cannot ACTION the state PATH: " and the cause, from an errno or one of LMDB's codes. */
_Noreturn void guard_failed(struct guard *guard, const char *action, int code);
/* "the state PATH " and the text. */
_Noreturn void guard_refuse(struct guard *guard, const char *format, ...) PRINTF_LIKE(2);
/* `why` is the error if no run succeeds. */
_Noreturn void guard_again(struct guard *guard, const char *why);

#endif
