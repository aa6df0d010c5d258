#include "support/tables.h"

#include "support/check.h"
#include "table/rows.h"

#include <stdio.h>
#include <string.h>

banp_table *table_of(const char *text) {
    banp_table *table;
    assert_int_equal(banp_table_create("t.csv", &table, NULL), BANP_OK);
    for (size_t line = 1; *text; line++) {
        banp_cell cells[16];
        int count = 0;
        do {
            cells[count] = (banp_cell){text, strcspn(text, "|\n")};
            text += cells[count++].length;
        } while (*text++ == '|');
        for (int i = 0; line == 1 && i < count; i++) {
            char name[64];
            snprintf(name, sizeof name, "%.*s", (int)cells[i].length, cells[i].text);
            assert_int_equal(banp_table_add_texts(table, name, NULL, 0, NULL), BANP_OK);
        }
        assert_int_equal(count, banp_table_column_count(table));
        if (line > 1)
            assert_int_equal(banp_table_append(table, cells, line, NULL), BANP_OK);
    }
    return table;
}

banp_status fit_text(const char *text, const banp_roles *roles, banp_data **data, banp_error *error) {
    banp_table *table = table_of(text);
    banp_status status = banp_data_fit(table, roles, data, error);
    banp_table_free(table);
    return status;
}

void check_mentions(const char *message, const char *part, const char *file, int line) {
    if (!strstr(message, part)) {
        print_error("\"%s\" lacks \"%s\"\n", message, part);
        _fail(file, line);
    }
}
