#include "ops/policy/cohorts.h"

static int64_t kept_by(const struct lender *lender)
{
    return lender->lends == NO_CEILING ? 0 : number_max(lender->own - lender->lends, 0);
}

static int64_t available(const struct lender *tree, uint32_t place)
{
    const struct lender *lender = &tree[place];
    if (place == 0)
        return lender->own - lender->used;
    int64_t at_home = number_max(kept_by(lender) - lender->used, 0);
    int64_t most = number_add(at_home, available(tree, lender->parent));
    if (lender->borrows == NO_CEILING)
        return most;
    return number_min(most, number_add(lender->own, lender->borrows) - lender->used);
}

int64_t cohort_available(struct lender *tree, uint32_t count, uint32_t place)
{
    for (uint32_t i = count; i-- > 1;) {
        struct lender *parent = &tree[tree[i].parent];
        int64_t kept = kept_by(&tree[i]);
        parent->own = number_add(parent->own, tree[i].own - kept);
        parent->used = number_add(parent->used, number_max(tree[i].used - kept, 0));
    }
    return available(tree, place);
}
