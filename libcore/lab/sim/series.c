/* Time series in buckets that widen. */
#include "lab/sim/series.h"

#include "base/base.h"

#include <string.h>

static void widen(struct time_series *series)
{
    double *buckets = series->buckets;
    for (int i = 0; i < SERIES_BUCKETS / 2; i++)
        buckets[i] = buckets[2 * i] + buckets[2 * i + 1];
    memset(buckets + SERIES_BUCKETS / 2, 0, sizeof series->buckets / 2);
    series->shift++;
}

void series_change(struct time_series *series, int64_t time, double change)
{
    while ((time - 1) >> series->shift >= SERIES_BUCKETS)
        widen(series);
    while (series->time < time) {
        int bucket = (int)(series->time >> series->shift);
        int64_t until = number_min(time, (int64_t)(bucket + 1) << series->shift);
        double area = series->level * (double)(until - series->time);
        series->buckets[bucket] += area;
        series->integral += area;
        series->time = until;
        if (series->level > series->peak)
            series->peak = series->level;
    }
    series->level += change;
}

int series_length(const struct time_series *series)
{
    return series->time ? (int)((series->time - 1) >> series->shift) + 1 : 0;
}

int64_t series_bucket_start(const struct time_series *series, int bucket)
{
    return number_min((int64_t)bucket << series->shift, series->time);
}

double series_mean(const struct time_series *series, int bucket)
{
    int64_t span = series_bucket_start(series, bucket + 1) - series_bucket_start(series, bucket);
    return series->buckets[bucket] / (double)span;
}
