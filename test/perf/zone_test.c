// `weft-bench run zone`, in a smaller zone than its default.
#include "test/perf/shell.h"
#include <stdint.h>
#include <stdlib.h>

TestSuite(zone, .init = enter_temporary_folder, .fini = remove_temporary_folder);

#define ZONE "run zone --json --entities 2000 --clients 10 --ticks 70 --reorder 0.05 --latency 200 "

static const char *value_of(const char *key) {
    const char *const at = strstr(file_text("out"), key);
    cr_assert_not_null(at, "no %s", key);
    return strchr(at, ':') + 1;
}

static double number_of(const char *key) {
    return strtod(value_of(key), NULL);
}

static uint64_t packets_of(const char *arguments) {
    bench(0, arguments);
    cr_assert(strstr(value_of("\"converged\""), "true") ==
              value_of("\"converged\"") + strspn(value_of("\"converged\""), " "));
    return strtoull(strchr(value_of("\"packet_hash\""), '"') + 1, NULL, 16);
}

Test(zone, converges_with_the_same_packets_at_any_worker_count) {
    const uint64_t linear = packets_of(ZONE "--loss 0.05 --linear");
    cr_assert(number_of("\"packet_bytes_max\"") <= 1200 && number_of("\"packet_bytes_mean\"") > 30);
    cr_assert(number_of("\"fresh_share\"") > 0.85 && number_of("\"fresh_share\"") < 0.95);
    cr_assert(number_of("\"visible_mean\"") > 10 && number_of("\"wait_ticks_p99\"") <= 3);
    cr_assert(number_of("\"cpu_ratio\"") > 0 && number_of("\"mispredicted_share\"") < 0.05);
    parsed("json", "out");
    cr_assert_eq(packets_of(ZONE "--loss 0.05 --workers 3"), linear);
    cr_assert_neq(packets_of(ZONE "--loss 0.5 --linear"), linear);
}

Test(zone, does_not_converge_over_a_dead_link) {
    bench(0, "run zone --entities 100 --clients 1 --ticks 5 --loss 1 --linear");
    EXPECT_TEXT(file_text("out"), "converged  no");
}

Test(zone, its_flags_are_its_own) {
    bench(2, "run arena --loss 0.1");
    EXPECT_TEXT(file_text("err"), "does not take --loss");
    bench(2, "run zone --record log");
    EXPECT_TEXT(file_text("err"), "drop --record");
    bench(2, "run zone --latency 3001");
    EXPECT_TEXT(file_text("err"), "--latency");
}
