/* Batch scripts. As sbatch does, it reads #SBATCH lines up to the first command. */
#include "format/slurm/options.h"

#include <inttypes.h>

#define DIRECTIVE "#SBATCH"

enum { LATE_LINES = 200, COMMENT_LINES = 10000, WORDS_MOST = 4096 };

/* What claim_line() has seen. */
enum { SAW_INTERPRETER = 1, SAW_COMMAND = 2 };

struct script_text {
    uint64_t place;
    struct job_options job;
    struct directive_words words;
    struct strings warnings;
    bool past_directives;
    bool past_first_part; /* of a heterogeneous job */
};

static bool starts_with(struct slice line, const char *prefix)
{
    return line.size >= strlen(prefix) && memcmp(line.data, prefix, strlen(prefix)) == 0;
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\v' || byte == '\f';
}

static struct slice unindented(struct slice line)
{
    while (line.size > 0 && is_blank(*(const char *)line.data))
        line = (struct slice){(const char *)line.data + 1, line.size - 1};
    return line;
}

static bool is_command(struct slice line)
{
    line = unindented(line);
    return line.size > 0 && !starts_with(line, "#");
}

/* YAML has comments too, so only a file that names an interpreter is read past its first other
 * line. */
static enum line_claim claim_line(struct slice line, long number, unsigned *memo)
{
    if (number == 1 && (starts_with(line, "#!/") || starts_with(line, "#! /")))
        *memo |= SAW_INTERPRETER;
    if (starts_with(*memo & SAW_INTERPRETER ? unindented(line) : line, DIRECTIVE))
        return CLAIM_YES;
    if (is_command(line))
        *memo |= SAW_COMMAND;
    if (*memo & SAW_COMMAND)
        return *memo & SAW_INTERPRETER && number < LATE_LINES ? CLAIM_NOT_YET : CLAIM_NO;
    return number < COMMENT_LINES ? CLAIM_NOT_YET : CLAIM_NO;
}

/* Takes one word, as a shell would but with no expansion. NULL at the end or at a comment. */
static const char *take_word(struct script_text *script, char **text, long line)
{
    char *from = *text;
    while (is_blank(*from))
        from++;
    char *word = from;
    char *to = from;
    char quote = '\0';
    for (; *from && (quote || !(is_blank(*from) || *from == '#')); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = '\0';
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    struct job_options *job = &script->job;
    if (quote && !job->error)
        job->error = arena_format(job->arena, "%s:%ld: a %c is not closed", job->file, line, quote);
    *text = from;
    return from == word ? NULL : arena_substring(job->arena, word, (size_t)(to - word));
}

static void read_directive(struct script_text *script, struct slice line, long number)
{
    struct job_options *job = &script->job;
    char *text = arena_substring(job->arena, line.data, line.size) + strlen(DIRECTIVE);
    for (const char *word;
         !script->past_first_part && !job->error && (word = take_word(script, &text, number));) {
        if (slurm_lists("hetjob,packjob", word)) {
            script->past_first_part = true;
            *LIST_PUSH(job->arena, &job->unchecked) = "hetjob: the parts after the first";
        } else if (script->words.count == WORDS_MOST) {
            job->error =
                arena_format(job->arena, "%s:%ld: over the limit of %d words in directives",
                             job->file, number, WORDS_MOST);
        } else {
            *LIST_PUSH(job->arena, &script->words) = (struct directive_word){word, number};
        }
    }
}

static bool take_line(void *context, struct slice line, const char *file, long number,
                      struct error *error)
{
    struct sbatch_reading *reading = context;
    struct arena *arena = reading->arena;
    (void)error;
    if (number == 1) {
        struct script_text *script = ARENA_NEW(arena, struct script_text, 1);
        script->place = reading->requests->count;
        script->job = (struct job_options){.arena = arena, .file = arena_string(arena, file)};
        *LIST_PUSH(arena, reading) = script;
        (void)LIST_PUSH(arena, reading->requests);
    }
    struct script_text *script = reading->items[reading->count - 1];
    script->past_directives |= is_command(line);
    if (!script->past_directives && starts_with(line, DIRECTIVE))
        read_directive(script, line, number);
    else if (starts_with(unindented(line), DIRECTIVE) && script->warnings.count == 0)
        *LIST_PUSH(arena, &script->warnings) =
            arena_format(arena, "%s:%ld: sbatch ignores a " DIRECTIVE " line that %s", file, number,
                         script->past_directives ? "follows a command" : "is indented");
    return true;
}

void sbatch_begin(struct sbatch_reading *reading, struct requests *requests, struct arena *arena)
{
    *reading = (struct sbatch_reading){
        .lines = {.claims_line = claim_line, .line = take_line, .context = reading},
        .arena = arena,
        .requests = requests,
    };
}

static void apply_flag(struct job_options *job, enum job_option option, const char *value)
{
    if (value) {
        job->values[option] = value;
        job->lines[option] = 0;
    }
}

/* Each task is a request of its own. Under a limit of K at once, each follows the Kth before it. */
static void add_tasks(struct job_options *job, const struct slurm_site *site,
                      const struct array_tasks *tasks, struct request request,
                      struct requests *requests)
{
    int64_t size;
    uint32_t last = tasks->items[tasks->count - 1];
    if (slurm_count_parse(site_setting(site, "MaxArraySize"), &size) && last >= size)
        request.notes.denial = job_denial(
            job->arena,
            (struct reason){
                .code = REASON_LIMIT, .key = "MaxArraySize", .limit = size, .count = last},
            arena_format(job->arena,
                         "index %" PRIu32 " is not below MaxArraySize, which is %" PRId64, last,
                         size));
    if (request.notes.denial) {
        request.notes.otherwise = NULL;
        *LIST_PUSH(job->arena, requests) = request;
        return;
    }
    const char *slash = strrchr(job->file, '/');
    const char *name = text_or(request.group, slash ? slash + 1 : job->file);
    for (uint32_t i = 0; i < tasks->count; i++) {
        request.group = arena_format(job->arena, "%s_%" PRIu32, name, tasks->items[i]);
        if (tasks->at_once && i >= tasks->at_once)
            request.notes.follows = requests->items[i - tasks->at_once].group;
        *LIST_PUSH(job->arena, requests) = request;
    }
}

const struct requests *sbatch_end(struct sbatch_reading *reading, uint64_t place,
                                  const struct sbatch_flags *flags, const struct fact_source *facts)
{
    if (reading->count == 0 || reading->items[0]->place != place)
        return NULL;
    struct script_text *script = *reading->items++;
    struct job_options *job = &script->job;
    reading->count--;
    reading->capacity = 0;
    options_parse(job, &script->words);
    apply_flag(job, JOB_PARTITION, flags->queue);
    apply_flag(job, JOB_RESERVATION, flags->window);
    struct array_tasks tasks = {0};
    if (job->values[JOB_ARRAY] && !array_parse(job->values[JOB_ARRAY], &tasks, job->arena))
        options_fail(job, JOB_ARRAY, "%.60s is not a list of indexes such as 0-15:4%%2",
                     job->values[JOB_ARRAY]);
    struct slurm_site site = site_load(facts, job->values[JOB_DEPENDENCY] != NULL, job->arena);
    struct request request = job_request_on(job, &site, flags);
    request.group = text_equal(job->values[JOB_NAME], "") ? NULL : job->values[JOB_NAME];
    request.notes.origin = job->file;
    request.notes.warnings = script->warnings;
    struct requests *requests = ARENA_NEW(job->arena, struct requests, 1);
    if (tasks.count > 0 && !job->error)
        add_tasks(job, &site, &tasks, request, requests);
    else
        *LIST_PUSH(job->arena, requests) = request;
    return requests;
}
