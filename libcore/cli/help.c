/* --help: the usage, a line for each flag, and the exit codes. */
#include "cli/arguments.h"

enum { HELP_COLUMN = 29, HELP_WIDTH = 80 };

/* Ends the line, which has `width` bytes so far, with words that wrap within their column. */
static void write_words(struct buffer *out, size_t width, const char *words)
{
    const char *word;
    size_t length;
    while ((word = words_next(&words, &length))) {
        if (width + 1 + length > HELP_WIDTH) {
            buffer_byte(out, '\n');
            width = 0;
        }
        size_t gap = width < HELP_COLUMN ? HELP_COLUMN - width : 1;
        buffer_format(out, "%*s%.*s", (int)gap, "", (int)length, word);
        width += gap + length;
    }
    buffer_byte(out, '\n');
}

static void write_flag(struct buffer *out, const struct flag *flag, struct arena *arena)
{
    size_t start = out->size;
    if (flag->letter)
        buffer_format(out, "  -%c, --%s", flag->letter, flag->name);
    else
        buffer_format(out, "      --%s", flag->name);
    if (flag->value)
        buffer_format(out, " %s", flag->value);
    write_words(out, out->size - start,
                flag->verbs ? arena_format(arena, "(%s) %s", flag->verbs, flag->help) : flag->help);
    if (flag->type->choices)
        write_words(out, 0, arena_format(arena, "one of: %s", flag->type->choices));
}

void help_write(struct buffer *out, const struct arguments *arguments)
{
    const struct program *program = arguments->program;
    buffer_format(out, "Usage: %s %s\n\n%s\n\nOptions:\n", program->name, program->usage,
                  program->summary);
    LIST_EACH(argument, arguments)
        write_flag(out, &argument->flag, arguments->arena);
    if (program->epilogue)
        buffer_format(out, "\n%s\n", program->epilogue);
    buffer_format(out,
                  "\nExit status: 0 yes, 1 no, 2 bad usage or input, 3 trouble with the state or\n"
                  "the system, 4 undecided. See %s(1) and resmatch(7).\n",
                  program->name);
}
