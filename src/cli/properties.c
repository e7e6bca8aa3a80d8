#include "cli/properties.h"

#include <string.h>
#include <yaml.h>

enum { DEEPEST_PROPERTY = 32 };

/* `path` is the keys that lead to the value, joined by slashes, which OCCA also takes within a key.
 */
static void apply_value(Arena *arena, const char *path, const char *value, Request *request)
{
    if (starts_with(path, "/defines/"))
        PUSH(arena, request->input.defines,
             arena_printf(arena, "%s=%s", path + strlen("/defines/"), value));
    else if (strcmp(path, "/includes") == 0)
        PUSH(arena, request->input.includes, value);
    else if (strcmp(path, "/headers") == 0)
        PUSH(arena, request->input.headers, value);
    else if (strcmp(path, "/okl/include_paths") == 0)
        PUSH(arena, request->input.include_paths, value);
    else if (strcmp(path, "/okl/add_barriers") == 0)
        request->options.omits_barriers = is_one_of(value, "false 0");
    else if (strcmp(path, "/okl/restrict") == 0)
        request->options.normalise.ignores_restrict = strcmp(value, "disabled") == 0;
}

typedef struct {
    const char *path, *key; /* a mapping has a key from there to its value */
    bool is_mapping;
} Nesting;

static const char *read_events(Arena *arena, yaml_parser_t *parser, Request *request)
{
    Nesting levels[DEEPEST_PROPERTY] = {{.path = ""}}, *level = levels;
    for (yaml_event_t event; yaml_parser_parse(parser, &event);) {
        yaml_event_type_t type = event.type;
        const char *text = type == YAML_SCALAR_EVENT
                               ? arena_printf(arena, "%s", (const char *)event.data.scalar.value)
                               : NULL;
        const char *path =
            level->key ? arena_printf(arena, "%s/%s", level->path, level->key) : level->path;
        bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            return NULL;
        if ((text || opens) && level == levels && type != YAML_MAPPING_START_EVENT)
            return "they must be an object, in braces";
        if (opens && level == levels + DEEPEST_PROPERTY - 1)
            return "they nest too deeply";
        if (text && level->is_mapping && !level->key) {
            level->key = text;
            continue;
        }
        level->key = NULL;
        if (text && path)
            apply_value(arena, path, text, request);
        else if (opens)
            *++level = (Nesting){.path = path, .is_mapping = type == YAML_MAPPING_START_EVENT};
        else if (level > levels &&
                 (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT))
            --level;
    }
    return arena_printf(arena, "%s at character %zu",
                        parser->problem ? parser->problem : "no memory",
                        parser->problem_mark.index + 1);
}

/* YAML needs a space after the colon of a bare key, which OCCA does not. */
static const char *spaced(Arena *arena, const char *json)
{
    Text text = {.arena = arena};
    for (char quote = 0; *json; ++json) {
        size_t length = quote && json[0] == '\\' && json[1] ? 2 : 1;
        text_add_bytes(&text, json, length);
        json += length - 1;
        if (length == 1 && (*json == '"' || *json == '\'') && (!quote || quote == *json))
            quote ^= *json;
        else if (!quote && json[0] == ':' && json[1] != ' ')
            text_add(&text, " ");
    }
    return text_string(&text);
}

oklc_status apply_properties(Arena *arena, const char *json, Request *request)
{
    yaml_parser_t parser;
    const char *text = spaced(arena, json);
    if (!yaml_parser_initialize(&parser))
        return out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    const char *problem = read_events(arena, &parser, request);
    yaml_parser_delete(&parser);
    return problem ? fail(OKLC_BAD_ARGUMENT, "cannot read the kernel properties: %s", problem)
                   : OKLC_OK;
}
