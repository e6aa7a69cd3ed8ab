#include "report/page.h"

#define SHOWN_SHARE 0.005

static bool is_shown(const struct hl_summary *summary, const struct hl_node *node) {
    return node->total.weight >= SHOWN_SHARE * summary->basis.weight;
}

// Children come heaviest first, so a node has several to show if its second one is shown.
static bool branches(const struct hl_summary *summary, const struct hl_node *node) {
    const struct hl_node *end = summary->tree + arrlen(summary->tree);
    for (const struct hl_node *next = node + 2; next < end && next[-1].depth > node->depth; next++)
        if (next->depth == node->depth + 1)
            return is_shown(summary, next);
    return false;
}

void hl_print_tree(const struct hl_page *page) {
    const struct hl_summary *summary = page->summary;
    hl_end_line(page);
    hl_print(page, HL_BOLD, "%s",
             summary->settings.reverses_tree ? "Functions and their callers" : "Call tree");
    hl_end_line(page);
    hl_print_cost(page, NULL);
    hl_print(page, HL_FAINT, "     self  function");
    hl_end_line(page);
    // For each depth: how far it is indented, and whether it is one of several there.
    HL_AUTO_ARRAY struct level {
        int indent;
        bool has_siblings;
    } *levels = NULL;
    arrput(levels, ((struct level){2, true}));
    HL_FOREACH (node, summary->tree) {
        if (!is_shown(summary, node))
            continue;
        struct level level = levels[node->depth];
        struct hl_cost cost = hl_cost_of(node->total, summary->basis);
        double self_share = hl_cost_of(node->self, summary->basis).share;
        hl_print_cost(page, &cost);
        if (node->self.samples)
            hl_print(page, HL_PLAIN, "%8.2f%%", 100 * self_share);
        hl_print(page, HL_FAINT, "%*s", (node->self.samples ? 2 : 11) + level.indent,
                 level.has_siblings ? "- " : "");
        hl_print_function(page, HL_PLAIN, node->name, HL_PAGE_COLUMNS);
        hl_end_line(page);
        bool has_several = branches(summary, node);
        arrsetlen(levels, node->depth + 1);
        arrput(levels, ((struct level){level.indent + 2 * has_several, has_several}));
    }
    hl_end_line(page);
    hl_print_paragraph(
        page, HL_FAINT, "",
        "A line without a dash continues the chain above it. Branches under 0.5 % are left out.");
}
