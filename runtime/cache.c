/* cache.c: an entry is its contents, then a trailer. */
#include "cache.h"

#include "status.h"
#include "support/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ENTRY_FORMAT_VERSION = 1,
    KEY_DIGITS = 32,
    DEFAULT_LIMIT_MB = 1024,
    TRIMS_PER_LIMIT = 32, /* how often the folder is measured while that much is written */
};

typedef struct {
    Hash checksum; /* covers the key too, so that no entry passes for another */
    uint64_t version;
} Trailer;

static const char *const endings[] = {[CACHE_MODULE] = ".module", [CACHE_TUNING] = ".tuning"};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* NULL if the user has no home. */
static const char *cache_folder(Arena *arena)
{
    const char *own = setting("OKLC_CACHE_DIR"), *shared = setting("XDG_CACHE_HOME"),
               *home = setting("HOME");
    if (own)
        return own;
    if (shared && shared[0] == '/')
        return arena_printf(arena, "%s/oklc", shared);
    return home ? arena_printf(arena, "%s/.cache/oklc", home) : NULL;
}

static size_t cache_limit(void)
{
    const char *given = setting("OKLC_CACHE_MB");
    double megabytes = given ? strtod(given, NULL) : 0;
    return (size_t)((megabytes > 0 && megabytes < 1e12 ? megabytes : DEFAULT_LIMIT_MB) * (1 << 20));
}

static const char *entry_path(Arena *arena, const char *folder, CacheKind kind, Hash key)
{
    return arena_printf(arena, "%s/%016llx%016llx%s", folder, (unsigned long long)key.high,
                        (unsigned long long)key.low, endings[kind]);
}

static Trailer trailer_of(Hash key, const void *bytes, size_t size)
{
    return (Trailer){hash_more(key, bytes, size), ENTRY_FORMAT_VERSION};
}

bool cache_read(CacheKind kind, Hash key, Text *contents)
{
    const char *folder = cache_folder(contents->arena);
    contents->length = 0;
    if (!folder ||
        !file_read(entry_path(contents->arena, folder, kind, key), INT32_MAX, contents) ||
        contents->length < sizeof(Trailer))
        return false;
    contents->length -= sizeof(Trailer);
    Trailer expected = trailer_of(key, contents->bytes, contents->length);
    bool is_whole = memcmp(&expected, contents->bytes + contents->length, sizeof expected) == 0;
    contents->bytes[contents->length] = '\0';
    return is_whole;
}

typedef struct {
    const char *path;
    CacheKind kind;
    size_t bytes;
    struct timespec used;
} StoredFile;

typedef struct {
    Arena *arena;
    const char *folder;
    DIR *open;
    LIST(StoredFile) files;
} Listing;

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

/* Entries, and the drafts of writers that were killed. The folder may hold other people's files. */
static void read_folder(void *context)
{
    Listing *listing = context;
    for (const struct dirent *file; (file = readdir(listing->open));) {
        const char *ending = file->d_name + strspn(file->d_name, "0123456789abcdef");
        struct stat status;
        if (ending - file->d_name != KEY_DIGITS ||
            !(starts_with(ending, endings[CACHE_MODULE]) ||
              starts_with(ending, endings[CACHE_TUNING])) ||
            fstatat(dirfd(listing->open), file->d_name, &status, 0) != 0)
            continue;
        PUSH(listing->arena, listing->files,
             (StoredFile){arena_printf(listing->arena, "%s/%s", listing->folder, file->d_name),
                          strcmp(ending, endings[CACHE_TUNING]) == 0 ? CACHE_TUNING : CACHE_MODULE,
                          (size_t)status.st_size,
                          is_before(status.st_atim, status.st_mtim) ? status.st_mtim
                                                                    : status.st_atim});
    }
}

static Listing list_files(Arena *arena)
{
    Listing listing = {.arena = arena, .folder = cache_folder(arena)};
    if (listing.folder && (listing.open = opendir(listing.folder))) {
        arena_run(arena, read_folder, &listing);
        closedir(listing.open);
    }
    return listing;
}

static int newest_first(const void *left, const void *right)
{
    const StoredFile *a = left, *b = right;
    return is_before(a->used, b->used) - is_before(b->used, a->used);
}

/* Leaves room for what is written before the next trim. */
static void trim(Arena *arena, size_t limit)
{
    Listing listing = list_files(arena);
    size_t kept = 0;
    if (listing.files.count)
        qsort(listing.files.items, (size_t)listing.files.count, sizeof(StoredFile), newest_first);
    EACH (file, listing.files)
        if (file.kind == CACHE_MODULE && (kept += file.bytes) > limit - limit / 4)
            unlink(file.path);
}

static void make_folders(Arena *arena, const char *folder)
{
    for (const char *end = folder; *end;) {
        end = strchrnul(end + 1, '/');
        mkdir(arena_printf(arena, "%.*s", (int)(end - folder), folder), 0700);
    }
}

bool cache_write(Arena *arena, CacheKind kind, Hash key, const void *bytes, size_t size)
{
    const char *folder = cache_folder(arena);
    if (!folder) {
        errno = ENOENT;
        return false;
    }
    Text entry = {.arena = arena};
    Trailer trailer = trailer_of(key, bytes, size);
    text_add_bytes(&entry, bytes, size);
    text_add_bytes(&entry, &trailer, sizeof trailer);
    make_folders(arena, folder);
    if (!file_replace(entry_path(arena, folder, kind, key), entry.bytes, entry.length, 0600))
        return false;
    /* The key serves as a die, so that no count has to be shared between processes. */
    size_t limit = cache_limit();
    if (key.low % (limit / TRIMS_PER_LIMIT + 1) < entry.length)
        trim(arena, limit);
    return true;
}

typedef struct {
    Arena arena;
    oklc_cache_usage usage;
    bool removes[2]; /* by kind */
    oklc_status status;
} Survey;

static void survey_files(void *context)
{
    Survey *survey = context;
    Listing listing = list_files(&survey->arena);
    snprintf(survey->usage.folder, sizeof survey->usage.folder, "%s",
             listing.folder ? listing.folder : "");
    survey->usage.limit = cache_limit();
    EACH (file, listing.files) {
        ++*(file.kind == CACHE_TUNING ? &survey->usage.tunings : &survey->usage.entries);
        survey->usage.bytes += file.bytes;
        if (survey->removes[file.kind] && unlink(file.path) != 0 && errno != ENOENT)
            survey->status = fail(OKLC_FAILED, "cannot remove '%s': %m", file.path);
    }
}

static oklc_status run_survey(Survey *survey)
{
    if (arena_run(&survey->arena, survey_files, survey) != ARENA_FINISHED)
        survey->status = out_of_memory();
    arena_free(&survey->arena);
    return survey->status;
}

oklc_status oklc_cache_measure(oklc_cache_usage *usage)
{
    Survey survey = {0};
    REQUIRE(usage);
    TRY(run_survey(&survey));
    *usage = survey.usage;
    return OKLC_OK;
}

oklc_status oklc_cache_clear(int clears_tunings)
{
    return run_survey(
        &(Survey){.removes = {[CACHE_MODULE] = true, [CACHE_TUNING] = clears_tunings != 0}});
}
