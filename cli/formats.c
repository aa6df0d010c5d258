#include "formats.h"

#include <string.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define PIPE(format, tool)                                                                                   \
    "compressed with " format "; unpack it, or pipe '" tool " -dc FILE' to banp with - as the file's name"
#define FRAME(format, reader)                                                                                \
    format "; convert it with pandas." reader                                                                \
           "(FILE).to_csv(NEW), or give that data frame to banp's Python package"

static const struct signature {
    size_t offset;
    const char *bytes;
    size_t size;
    const char *advice;
} signatures[] = {
    {0, MAGIC("PAR1\x15"), FRAME("a Parquet file", "read_parquet")},
    {0, MAGIC("ARROW1\0"), FRAME("an Arrow or Feather file", "read_feather")},
    {0, MAGIC("\xff\xff\xff\xff"),
     "an Arrow stream; convert it with polars.read_ipc_stream(FILE).write_csv(NEW)"},
    {0, MAGIC("ORC\n"), FRAME("an ORC file", "read_orc")},
    {0, MAGIC("\x89HDF"), FRAME("an HDF5 file", "read_hdf")},
    {0, MAGIC("<stata_dta>"), FRAME("a Stata file", "read_stata")},
    {0, MAGIC("$FL2"), FRAME("an SPSS file", "read_spss")},
    {0, MAGIC("HEADER RECORD*"), FRAME("a SAS transport file", "read_sas")},
    {12, MAGIC("\xc2\xea\x81\x60"), FRAME("a SAS file", "read_sas")},
    {0, MAGIC("\x93NUMPY"), "a NumPy array; save it as CSV, with a header that names its columns"},
    {0, MAGIC("X\n\0\0\0"), "an R object; convert it with write.csv(readRDS(FILE), NEW)"},
    {0, MAGIC("RDX"), "an R workspace; load it in R, and save the table with write.csv"},
    {0, MAGIC("SQLite format 3"),
     "an SQLite database; export a table with sqlite3 -csv -header FILE 'SELECT * FROM TABLE'"},
    {8, MAGIC("DUCK"), "a DuckDB database; export a table with COPY TABLE TO 'NEW.csv'"},
    {8, MAGIC("{\"__metadata__\""), "a safetensors file, such as a model, where a CSV table belongs"},
    {0, MAGIC("PK\3\4"), "a workbook or a zip archive; save the sheet as CSV, or unzip it"},
    {0, MAGIC("\xd0\xcf\x11\xe0"), "an Excel workbook; save the sheet as CSV"},
    {257, MAGIC("ustar"), "a tar archive; unpack it with 'tar -xf FILE'"},
    {0, MAGIC("7z\xbc\xaf"), "a 7-Zip archive; unpack it"},
    {0, MAGIC("\3757zXZ"), PIPE("xz", "xz")},
    {0, MAGIC("\x28\xb5\x2f\xfd"), PIPE("Zstandard", "zstd")},
    {4, MAGIC("1AY&SY"), PIPE("bzip2", "bzip2")},
    {0, MAGIC("\x04\x22\x4d\x18"), PIPE("LZ4", "lz4")},
    {0, MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the table with 'git lfs pull'"},
};

/* The first `count` bytes that are no white space, nor of a byte order mark. */
static void first_marks(const char *bytes, size_t size, char *marks, size_t count) {
    for (size_t i = 0; i < size && count; i++)
        if (!strchr(" \t\r\n\xef\xbb\xbf", bytes[i])) {
            *marks++ = bytes[i];
            count--;
        }
}

const char *foreign_format(const char *bytes, size_t size) {
    for (const struct signature *each = signatures;
         each < signatures + sizeof signatures / sizeof *signatures; each++)
        if (size >= each->offset + each->size && memcmp(bytes + each->offset, each->bytes, each->size) == 0)
            return each->advice;
    char marks[3] = "";
    first_marks(bytes, size, marks, 2);
    if (!strcmp(marks, "{\"") || !strcmp(marks, "[{") || !strcmp(marks, "[["))
        return "JSON or JSON Lines; convert it with pandas.read_json(FILE).to_csv(NEW), adding lines=True "
               "for JSON Lines";
    return !strcmp(marks, "<!") || !strcmp(marks, "<?") || !strcmp(marks, "<h")
               ? "a web page or XML; save or download the table as CSV"
               : NULL;
}
