/* A level that changes over time, in constant room.
 *
 * Time is cut into buckets, each of which keeps the level's integral. When time
 * outgrows them, neighbours merge. A zeroed series is at level 0 and time 0.
 */
#ifndef LAB_SIM_SERIES_H
#define LAB_SIM_SERIES_H

#include <stdint.h>

enum { SERIES_BUCKETS = 512 };

struct time_series {
    double level;
    double peak; /* of the levels that lasted */
    double integral;
    int64_t time;
    int shift; /* a bucket is 1 << shift seconds */
    double buckets[SERIES_BUCKETS];
};

/* Runs on to `time`, which never goes back, and then changes the level by `change`. */
void series_change(struct time_series *series, int64_t time, double change);

/* Series that have reached one time have the same buckets. */
int series_length(const struct time_series *series);
int64_t series_bucket_start(const struct time_series *series, int bucket);
double series_mean(const struct time_series *series, int bucket);

#endif
