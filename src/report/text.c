#include "report/page.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void print_window(const struct hl_page *page) {
    const struct hl_summary *summary = page->summary;
    const struct hl_profile *first = summary->first;
    size_t forks = arrlenu(summary->tallies);
    if (!first->fork->has_markers)
        return;
    hl_print(page, HL_PLAIN, "%s, %u thread%s, %zu fork%s, %zu %siteration%s",
             first->strings[first->fork->mode], first->fork->threads, plural(first->fork->threads),
             forks, plural(forks), summary->iterations,
             summary->window_kind == HL_WINDOW_CHOSEN ? "" : "measured ",
             plural(summary->iterations));
    if (summary->iterations) {
        hl_print(page, HL_PLAIN, ", mean score ");
        hl_print_quantity(page, HL_PLAIN, 0, summary->score);
        hl_print(page, HL_PLAIN, " %s", first->strings[first->fork->score_unit]);
    }
    hl_end_line(page);
}

static void print_sampling(const struct hl_page *page) {
    const struct hl_summary *summary = page->summary;
    const struct hl_profile *first = summary->first;
    const char *event = first->strings[summary->event->name];
    hl_print(page, HL_PLAIN, "%" PRIu64 " sample%s of %s by the %s sampler",
             summary->total.amount.samples, plural(summary->total.amount.samples), event,
             first->strings[first->fork->sampler]);
    if (!isnan(summary->rate_hz))
        hl_print(page, HL_PLAIN, " at %.0f Hz", summary->rate_hz);
    hl_print(page, HL_PLAIN, " (%u asked)%s; %" PRIu64 " lost, %" PRIu64 " unnamed",
             summary->event->frequency_hz,
             summary->event->excludes_kernel ? ", user mode only" : "", summary->lost,
             summary->unnamed);
    if (first->fork->has_stacks)
        hl_print(page, HL_PLAIN, "; stacks: %" PRIu64 " truncated, %" PRIu64 " broken",
                 summary->stack_ends[HL_END_TRUNCATED], summary->stack_ends[HL_END_BROKEN]);
    hl_end_line(page);
}

static void print_capture(const struct hl_page *page) {
    const struct hl_summary *summary = page->summary;
    const struct hl_profile *first = summary->first;
    print_sampling(page);
    if (!isnan(summary->total.per_op)) {
        hl_print_quantity(page, HL_PLAIN, 0, summary->total.per_op);
        hl_print(page, HL_PLAIN, " %s/op sampled in all threads, over %.0f operations",
                 first->strings[summary->event->unit], summary->basis.operations);
        hl_end_line(page);
    }
    HL_FOREACH (other, first->events) {
        if (other == summary->event)
            continue;
        hl_print(page, HL_FAINT, "Also recorded: --event %s", first->strings[other->name]);
        hl_end_line(page);
    }
}

static void print_title(const struct hl_page *page, const char *title, const char *columns) {
    hl_end_line(page);
    hl_print(page, HL_BOLD, "%s", title);
    hl_end_line(page);
    hl_print_cost(page, NULL);
    hl_print(page, HL_FAINT, "%s", columns);
    hl_end_line(page);
}

static void print_module(const struct hl_page *page, const char *module) {
    if (*module)
        hl_print(page, HL_FAINT, "  %s", hl_base_name(module));
}

static void print_regions_table(const struct hl_page *page) {
    const struct hl_summary *summary = page->summary;
    size_t shown = HL_MIN(arrlenu(summary->regions), (size_t)summary->settings.top);
    print_title(page, "Hottest regions", "  kind         region");
    for (size_t i = 0; i < shown; i++) {
        const struct hl_region *region = &summary->regions[i];
        const struct hl_profile *profile = region->body->profile;
        const struct hl_code *code = region->body->code;
        struct hl_cost of_all_forks = hl_cost_of(region->cost.amount, summary->basis);
        hl_print_cost(page, &of_all_forks);
        hl_print(page, HL_PLAIN, "  %-11s  ", hl_kind_name(code->kind));
        hl_print_function(page, HL_PLAIN, profile->strings[profile->functions[code->function].name],
                          HL_PAGE_COLUMNS);
        if (region->body->listing)
            hl_print(page, HL_FAINT, " +0x%" PRIx64 "..0x%" PRIx64, region->start - code->start,
                     region->end - code->start);
        if (arrlen(region->body->forks) < arrlen(summary->tallies)) {
            hl_print(page, HL_FAINT, ": ");
            hl_print_cost_phrase(page, HL_FAINT, region->cost, region->body);
        }
        hl_end_line(page);
    }
    if (shown < arrlenu(summary->regions)) {
        hl_print_blank_cost(page);
        hl_print(page, HL_FAINT, "  and %zu more", arrlenu(summary->regions) - shown);
        hl_end_line(page);
    }
}

static void print_name(const struct hl_page *page, const struct hl_row *row) {
    hl_print(page, HL_PLAIN, "%s", row->is_approximate ? "~" : "");
    hl_print_function(page, HL_PLAIN, row->name, HL_PAGE_COLUMNS);
    hl_print_function(page, HL_PLAIN, row->is_overloaded ? row->signature : "", HL_PAGE_COLUMNS);
    print_module(page, row->module);
}

static void print_method(const struct hl_page *page, const struct hl_row *row) {
    hl_print(page, HL_PLAIN, "%-11s  ", hl_kind_name(row->kind));
    print_name(page, row);
}

static void print_source_line(const struct hl_page *page, const struct hl_row *row) {
    hl_print(page, HL_PLAIN, "%s%s:%u", row->is_approximate ? "~" : "", hl_base_name(row->file),
             row->line);
    hl_print(page, HL_FAINT, "  ");
    hl_print_function(page, HL_FAINT, row->name, HL_PAGE_COLUMNS);
}

struct table {
    const char *title, *heading;
    const struct hl_row *rows;
    void (*print_row)(const struct hl_page *page, const struct hl_row *row);
};

static void print_table(const struct hl_page *page, struct table table) {
    const struct hl_summary *summary = page->summary;
    bool has_margins = arrlen(summary->tallies) > 1;
    size_t shown = HL_MIN(arrlenu(table.rows), (size_t)summary->settings.top);
    HL_AUTO_FREE char *columns =
        hl_format("%s  %s", has_margins ? "  +-points" : "", table.heading);
    if (!shown)
        return;
    print_title(page, table.title, columns);
    struct hl_amount rest = {0};
    HL_FOREACH (row, table.rows) {
        if (row >= table.rows + shown) {
            hl_amount_add(&rest, row->cost.amount);
            continue;
        }
        hl_print_cost(page, &row->cost);
        if (has_margins)
            hl_print(page, HL_FAINT, "%10.1f", 100 * row->share_margin);
        hl_print(page, HL_PLAIN, "  ");
        table.print_row(page, row);
        hl_end_line(page);
    }
    if (rest.samples) {
        struct hl_cost cost = hl_cost_of(rest, summary->basis);
        hl_print_cost(page, &cost);
        hl_print(page, HL_FAINT, "%*s  in %zu more", has_margins ? 10 : 0, "",
                 arrlenu(table.rows) - shown);
        hl_end_line(page);
    }
}

static void print_legend(const struct hl_page *page, bool shows_lines) {
    const struct hl_summary *summary = page->summary;
    bool is_approximate = false;
    HL_FOREACH (row, shows_lines ? summary->tables.lines : summary->tables.inlined)
        is_approximate |= row->is_approximate;
    if (is_approximate || arrlen(summary->tallies) > 1)
        hl_end_line(page);
    if (is_approximate)
        hl_print_paragraph(page, HL_FAINT, "~  ",
                           "Approximate: the JIT interleaves inlined methods and describes only "
                           "some instructions. Shares of compiled methods and instructions are not "
                           "affected.");
    if (arrlen(summary->tallies) > 1)
        hl_print_paragraph(page, HL_FAINT, "+- ",
                           "The share's 95 % interval, from the spread between forks.");
}

static void print_tables(const struct hl_page *page) {
    const struct hl_tables *tables = &page->summary->tables;
    bool shows_lines = page->report->view == HL_VIEW_FLAT;
    print_regions_table(page);
    print_table(page, (struct table){"Hottest methods, with what was inlined into them",
                                     "kind         method", tables->methods, print_method});
    if (tables->has_inlining)
        print_table(page, (struct table){"Hottest methods, with inlined ones apart", "method",
                                         tables->inlined, print_name});
    if (shows_lines)
        print_table(page,
                    (struct table){"Hottest lines", "line", tables->lines, print_source_line});
    if (page->summary->settings.splits_threads)
        print_table(page, (struct table){"Threads", "name", tables->threads, print_name});
    print_table(page, (struct table){"Kinds of code", "kind", tables->kinds, print_name});
    print_legend(page, shows_lines);
}

static void print_assembly(const struct hl_page *page) {
    const struct hl_summary *summary = page->summary;
    const char *skid =
        summary->settings.keeps_skid
            ? "Samples stand at their raw addresses, which is usually just after the slow "
              "instruction."
            : "A sample lands after the slow instruction, so it is charged to the one that ran "
              "before, except after a call and where paths join. Among quick instructions it can "
              "still be a place or two late. --raw-addresses shows samples as taken.";
    if (!summary->event->is_precise && !summary->settings.skips_assembly)
        hl_print_paragraph(page, HL_FAINT, "", skid);
    if (summary->regions[0].cost.share < summary->settings.hot_threshold) {
        hl_print(page, HL_PLAIN, "No region reaches hotThreshold, %g %%. This is the hottest.",
                 100 * summary->settings.hot_threshold);
        hl_end_line(page);
    }
    for (size_t i = 0; i < arrlenu(summary->regions); i++)
        hl_print_region(page, &summary->regions[i], i + 1);
}

static void print_warnings(const struct hl_page *page) {
    if (page->summary->warnings || page->report->damage)
        hl_end_line(page);
    HL_FOREACH (message, page->report->damage)
        hl_print_paragraph(page, HL_WARM, "warning: ", *message);
    HL_FOREACH (warning, page->summary->warnings)
        hl_print_paragraph(page, HL_WARM, "warning: ", warning->message);
}

void hl_write_brief(FILE *out, const struct hl_report *report) {
    HL_FOREACH (summary, report->summaries) {
        fputs("hotlens: ", out);
        print_sampling(&(struct hl_page){out, report, summary});
    }
}

void hl_write_text(FILE *out, const struct hl_report *report) {
    HL_FOREACH (summary, report->summaries) {
        struct hl_page page = {out, report, summary};
        if (summary != report->summaries)
            fputs("\n\n", out);
        hl_print(&page, HL_BOLD, "== %s", summary->benchmark->label);
        hl_end_line(&page);
        print_window(&page);
        print_capture(&page);
        if (summary->regions && report->view == HL_VIEW_ASM)
            print_assembly(&page);
        if (summary->tree)
            hl_print_tree(&page);
        else if (summary->regions)
            print_tables(&page);
        print_warnings(&page);
    }
}
