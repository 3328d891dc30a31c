// Measures ticks.
#include "perf/measure.h"

#include "perf/output.h"
#include "perf/scenes/arena.h"
#include "perf/timing.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

bool measure_begin(measurement *taken, weft_sched *sched, uint64_t ticks) {
    *taken = (measurement){
        .tick_ms = calloc(ticks + 1, sizeof *taken->tick_ms),
        .systems = calloc(weft_sched_count(sched) + 1, sizeof *taken->systems),
    };
    if (!taken->tick_ms || !taken->systems) return complain("out of memory; try fewer --ticks");
    return weft_sched_compile(sched) == WEFT_OK;
}

static void add_report(measurement *taken, const weft_tick_report *report) {
    taken->total.work += (double)report->work_ns / 1e6;
    taken->total.serial += (double)report->serial_ns / 1e6;
    taken->total.commands += (double)report->commands_ns / 1e6;
    taken->total.critical_path += (double)report->critical_path_ns / 1e6;
    taken->commands += report->commands_applied;
    if (report->fell_back && taken->fallback_ticks++ == 0) {
        taken->first_fallback = report->tick;
        snprintf(taken->fallback_reason, sizeof taken->fallback_reason, "%s",
                 report->fallback_reason);
    }
}

bool measure_tick(measurement *taken, weft_sched *sched, weft_recorder *recorder) {
    const uint64_t start = now_ns();
    const weft_status status = recorder ? weft_recorder_tick(recorder, ARENA_DT, NULL, 0)
                                        : weft_sched_tick(sched, ARENA_DT);
    if (status != WEFT_OK) return false;
    const double ms = (double)(now_ns() - start) / 1e6;
    taken->tick_ms[taken->ticks++] = ms;
    taken->total.wall += ms;
    add_report(taken, weft_sched_last_tick(sched));
    for (size_t i = 0; i < weft_sched_count(sched); i++) {
        const weft_system_report *const system = weft_sched_system_at(sched, i);
        if (system->outcome != WEFT_RAN) continue;
        taken->systems[i].work_ns += system->work_ns;
        taken->systems[i].rows += system->rows;
        taken->systems[i].runs++;
    }
    return true;
}

void measure_free(measurement *taken) {
    free(taken->tick_ms);
    free(taken->systems);
}

tick_costs measure_means(const measurement *taken) {
    const tick_costs total = taken->total;
    const double ticks = (double)taken->ticks;
    return (tick_costs){total.wall / ticks, total.work / ticks, total.serial / ticks,
                        total.commands / ticks, total.critical_path / ticks};
}

void tick_costs_json(json_writer *json, const tick_costs *costs) {
    json_number(json, "ms_per_tick", costs->wall);
    json_number(json, "work_ms", costs->work);
    json_number(json, "critical_path_ms", costs->critical_path);
    json_number(json, "serial_ms", costs->serial);
    json_number(json, "commands_ms", costs->commands);
    json_number(json, "serial_share", costs->serial / costs->work);
}

void show_progress(const char *label, uint64_t done, uint64_t total) {
    static uint64_t shown_ns;
    if (done < total && now_ns() - shown_ns < 100000000) return;
    shown_ns = now_ns();
    if (!isatty(STDERR_FILENO)) return;
    fputs("\r\033[K", stderr);
    if (done >= total) return;
    fprintf(stderr, "%s %" PRIu64, label, done);
    if (total != UNKNOWN_TOTAL) fprintf(stderr, "/%" PRIu64, total);
    fputc('\r', stderr);
}
